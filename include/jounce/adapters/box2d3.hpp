/// \file
/// Runs a world inside Box2D 3.1.1 or later. See docs/engines.md.
#pragma once

#include <box2d/box2d.h>

#if !defined(B2_INLINE)
#error "jounce: box2d3.hpp needs Box2D 3.1.1 or later, but <box2d/box2d.h> is of Box2D 2"
#endif

#include <jounce/adapters/detail/piece_queries.hpp>
#include <jounce/backend/concept.hpp>

namespace jounce::inline JOUNCE_ISA {
namespace detail::hosted {

template <class ShapeId>
concept has_surface_material = requires(ShapeId shape) {
  b2Shape_GetSurfaceMaterial(shape);
};
static_assert(has_surface_material<b2ShapeId>, "jounce: box2d3.hpp needs Box2D 3.1.1 or later");

}  // namespace detail::hosted

/// For box2d3_backend.
struct box2d3_options {
  int substeps = 4;  ///< The count that you give to b2World_Step.
  allocator memory{};
};

/// A backend over a Box2D 3 world, which must outlive it. `Real` is the scalar of the world that
/// it serves: `double` keeps the positions of a BOX2D_DOUBLE_PRECISION build whole.
template <class Real>
class basic_box2d3_backend {
 public:
  static constexpr int dimension = 2;
  using real = Real;

  explicit basic_box2d3_backend(b2WorldId world, const box2d3_options& options = {})
      : world_(world), substeps_(options.substeps), pairs_(options.memory) {}

  static host_id id(b2BodyId body) { return b2StoreBodyId(body); }

  real step_share() const { return detail::hosted::velocity_first_share<real>(substeps_); }

  std::optional<host_body<2, real>> read(host_id name) const {
    const b2BodyId body = b2LoadBodyId(name);
    if (!is_present(body)) return std::nullopt;
    host_body<2, real> state{.position = centre_of(body),
                             .rotation = frame_of(body).rotation,
                             .velocity = from(b2Body_GetLinearVelocity(body)),
                             .spin = from(b2Body_GetAngularVelocity(body)),
                             .awake = b2Body_IsAwake(body)};
    if (b2Body_GetType(body) != b2_dynamicBody) return state;
    const locks locked = locks_of(body);
    state.inverse_mass = detail::inverse_or_zero(from(b2Body_GetMass(body)));
    if (!locked.turn)
      state.inverse_inertia = detail::inverse_or_zero(from(b2Body_GetRotationalInertia(body)));
    if (state.inverse_mass > 0 && !(locked.x && locked.y)) {
      const vec<2, real> gravity =
          from(b2World_GetGravity(world_)) * from(b2Body_GetGravityScale(body));
      state.acceleration = {locked.x ? 0 : gravity.x, locked.y ? 0 : gravity.y};
    } else if (state.inverse_inertia > 0) {
      state.inverse_mass = detail::hosted::pinned_inverse_mass<real>;
    } else {
      state.inverse_mass = 0;
    }
    return state;
  }

  static void apply(host_id name, vec<2, real> force, real torque) {
    const b2BodyId body = b2LoadBodyId(name);
    if (!is_present(body) || b2Body_GetType(body) != b2_dynamicBody) return;
    // These leave an awake body's sleep timer running.
    b2Body_ApplyForceToCenter(body, vec_cast<float>(force), true);
    b2Body_ApplyTorque(body, static_cast<float>(torque), true);
  }

  std::optional<cast_hit<2, real>> cast(const cast_query<2, real>& query) const {
    detail::hosted::cast_visitor<2, real> visitor(query);
    visit_shapes(visitor);
    return visitor.hit();
  }

  void contacts(const contact_query<2, real>& query, sink<contact<2, real>>& found) const {
    detail::hosted::contact_visitor<2, real> visitor(query, found);
    visit_shapes(visitor);
  }

  void supports(host_id name, sink<support<2, real>>& found) {
    const b2BodyId body = b2LoadBodyId(name);
    if (!is_present(body)) return;
    if (!pairs_.resize(static_cast<std::size_t>(b2Body_GetContactCapacity(body))))
      return found.mark_incomplete();
    const int count = b2Body_GetContactData(body, pairs_.data(), static_cast<int>(pairs_.size()));
    const vec<2, real> centre = centre_of(body);
    for (const b2ContactData& pair : pairs_.view().first(static_cast<std::size_t>(count))) {
      const bool is_a = id(b2Shape_GetBody(pair.shapeIdA)) == name;
      const vec<2, real> a_to_b = from(pair.manifold.normal);
      const host_id other = id(b2Shape_GetBody(is_a ? pair.shapeIdB : pair.shapeIdA));
      const real friction = detail::square_root(from(b2Shape_GetFriction(pair.shapeIdA)) *
                                                from(b2Shape_GetFriction(pair.shapeIdB)));
      for (int i = 0; i < pair.manifold.pointCount; ++i) {
        const b2ManifoldPoint& point = pair.manifold.points[i];
        found.add({centre + from(is_a ? point.anchorA : point.anchorB), is_a ? -a_to_b : a_to_b,
                   other, friction, from(point.separation)});
      }
    }
  }

 private:
  using position_type = decltype(b2BodyDef::position);  // Of doubles in a double-precision build.
  struct locks {
    bool x, y, turn;
  };

  static real from(float x) { return static_cast<real>(x); }
  template <class Vector>
  static vec<2, real> from(const Vector& v) {
    return {static_cast<real>(v.x), static_cast<real>(v.y)};
  }

  static bool is_present(b2BodyId body) { return b2Body_IsValid(body) && b2Body_IsEnabled(body); }
  static pose<2, real> frame_of(b2BodyId body) {
    const auto frame = b2Body_GetTransform(body);
    return {from(frame.p), {from(frame.q.c), from(frame.q.s)}};
  }
  static vec<2, real> centre_of(b2BodyId body) {
    return frame_of(body) * from(b2Body_GetMassData(body).center);
  }

  // The headers give no version number, so these two templates ask which calls exist.
  template <class BodyId>
  static locks locks_of(BodyId body) {
    if constexpr (requires { b2Body_GetMotionLocks(body); }) {
      const auto locked = b2Body_GetMotionLocks(body);
      return {locked.linearX, locked.linearY, locked.angularZ};
    } else {
      return {false, false, b2Body_IsFixedRotation(body)};
    }
  }

  template <class Visitor>
  void visit_shapes(Visitor& visitor) const {
    const auto each = [](b2ShapeId shape, void* context) {
      visit_shape(shape, *static_cast<Visitor*>(context));
      return true;
    };
    const auto [lower, upper] = visitor.region();
    // A query's filter has no group, so ask for all and filter them here.
    const b2QueryFilter all{~std::uint64_t{0}, ~std::uint64_t{0}};
    if constexpr (requires { b2World_OverlapAABB(world_, b2AABB{}, all, each, &visitor); }) {
      const b2AABB region{vec_cast<float>(lower), vec_cast<float>(upper)};
      b2World_OverlapAABB(world_, region, all, each, &visitor);
    } else {
      const position_type origin = vec_cast<decltype(position_type::x)>(lower);
      const b2AABB region{{0, 0}, vec_cast<float>(upper - lower)};
      b2World_OverlapAABB(world_, origin, region, all, each, &visitor);
    }
  }

  template <class Visitor>
  static void visit_shape(b2ShapeId shape, Visitor& visitor) {
    using namespace detail::hosted;
    const b2Filter bits = b2Shape_GetFilter(shape);
    if (b2Shape_IsSensor(shape)) return;
    if (!collides(visitor.filter(), {bits.categoryBits, bits.maskBits, bits.groupIndex})) return;

    const b2BodyId body = b2Shape_GetBody(shape);
    const b2SurfaceMaterial material = b2Shape_GetSurfaceMaterial(shape);
    const piece_owner<2, real> owner{
        .body = id(body),
        .centre = centre_of(body),
        .velocity = from(b2Body_GetLinearVelocity(body)),
        .spin = from(b2Body_GetAngularVelocity(body)),
        .surface = {.friction = from(material.friction),
                    .restitution = from(material.restitution),
                    .tag = static_cast<std::uint64_t>(material.userMaterialId)},
        .belt_speed = from(material.tangentSpeed)};
    const b2AABB box = b2Shape_GetAABB(shape);
    const pose<2, real> frame = frame_of(body);
    const auto show = [&](const auto& piece) {
      visitor.visit(owner, {from(box.lowerBound), from(box.upperBound)}, piece);
    };
    const auto show_segment = [&](b2Vec2 a, b2Vec2 b, float radius, bool one_sided) {
      // Reversed, because Box2D's segments face right.
      visit_facet<2, real>(visitor, owner, {frame * from(b), frame * from(a)}, from(radius),
                           one_sided);
    };

    const b2ShapeType type = b2Shape_GetType(shape);
    if (type == b2_circleShape) {
      const b2Circle circle = b2Shape_GetCircle(shape);
      show(ball_piece(frame * from(circle.center), from(circle.radius)));
    } else if (type == b2_capsuleShape) {
      const b2Capsule capsule = b2Shape_GetCapsule(shape);
      show_segment(capsule.center1, capsule.center2, capsule.radius, false);
    } else if (type == b2_segmentShape) {
      const b2Segment segment = b2Shape_GetSegment(shape);
      show_segment(segment.point1, segment.point2, 0, false);
    } else if (type == b2_chainSegmentShape) {
      const b2Segment segment = b2Shape_GetChainSegment(shape).segment;
      show_segment(segment.point1, segment.point2, 0, true);
    } else if (type == b2_polygonShape) {
      const b2Polygon polygon = b2Shape_GetPolygon(shape);
      const auto corner = [&](int i) { return from(polygon.vertices[i]); };
      show(polygon_piece<real, decltype(corner)>{frame, polygon.count, corner,
                                                 from(polygon.radius)});
    }
  }

  b2WorldId world_;
  int substeps_;
  detail::buffer<b2ContactData> pairs_;
};

/// The backend for a world of floats.
using box2d3_backend = basic_box2d3_backend<float>;

}  // namespace jounce::inline JOUNCE_ISA
