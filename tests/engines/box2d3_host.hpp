// A Box2D 3 scene behind the interface in host.hpp.
#pragma once

#include <jounce/adapters/box2d3.hpp>

#include "engines/host.hpp"

class box2d3_host {
 public:
  static constexpr int dimension = 2;
  using position_type = decltype(b2BodyDef::position);
  using real = decltype(position_type::x);
  using vector = jounce::vec<2, real>;
  using backend_type = jounce::basic_box2d3_backend<real>;
  static constexpr bool friction_must_be_finite = true;
  static constexpr int usual_substeps = 4;
  static constexpr jounce::conformance_options<2, real> abilities{
      .belts = true, .far_distance = sizeof(real) == 8 ? 1e7 : 500};

  explicit box2d3_host(int substeps = 4) : substeps_(substeps) { set_gravity({0, real(-9.81F)}); }
  box2d3_host(const box2d3_host&) = delete;
  box2d3_host& operator=(const box2d3_host&) = delete;
  ~box2d3_host() { b2DestroyWorld(world_); }

  static float to(real x) { return static_cast<float>(x); }
  static b2Vec2 to(const vector& v) { return {to(v.x), to(v.y)}; }

  b2WorldId engine() const { return world_; }
  backend_type& backend() { return backend_; }
  backend_type make_backend() const { return backend_type(world_, {.substeps = substeps_}); }

  jounce::host_id add(const jounce::conformance_body<2, real>& made) {
    return add(made, [&](b2BodyId body, const b2ShapeDef& shape) {
      if (made.radius > 0) {
        const b2Circle ball{{0, 0}, to(made.radius)};
        b2CreateCircleShape(body, &shape, &ball);
      } else {
        const b2Polygon box = b2MakeBox(to(made.half_extents.x), to(made.half_extents.y));
        b2CreatePolygonShape(body, &shape, &box);
      }
    });
  }

  template <class AddShapes>
  jounce::host_id add(const jounce::conformance_body<2, real>& made, AddShapes add_shapes) {
    const bool dynamic = made.motion == jounce::conformance_motion::dynamic;
    b2BodyDef definition = b2DefaultBodyDef();
    if (made.motion != jounce::conformance_motion::fixed)
      definition.type = dynamic ? b2_dynamicBody : b2_kinematicBody;
    definition.position = made.position;
    definition.rotation = {to(made.rotation.cos), to(made.rotation.sin)};
    definition.enableSleep = made.may_sleep;
    const b2BodyId body = b2CreateBody(world_, &definition);

    b2ShapeDef shape = b2DefaultShapeDef();
    shape.isSensor = made.sensor;
    shape.filter = {made.filter.category, made.filter.mask, made.filter.group};
    shape.material.friction = to(made.surface.friction);
    shape.material.restitution = to(made.surface.restitution);
    shape.material.tangentSpeed = to(inverse(made.rotation) * made.surface.velocity).x;
    shape.material.userMaterialId = static_cast<std::uint16_t>(made.surface.tag);
    add_shapes(body, shape);
    if (dynamic)
      b2Body_SetMassData(body, {to(made.mass), to(made.centre_of_mass), to(made.moments())});

    set_velocity(backend_type::id(body), made.velocity, made.spin);
    return backend_type::id(body);
  }

  void tie(jounce::host_id a, vector on_a, jounce::host_id b, vector on_b) const {
    b2DistanceJointDef rod = b2DefaultDistanceJointDef();
    rod.length = to(length(on_b - on_a));
    attach(rod, b2LoadBodyId(a), on_a, b2LoadBodyId(b), on_b);
    b2CreateDistanceJoint(world_, &rod);
  }

  static void destroy(jounce::host_id id) { b2DestroyBody(b2LoadBodyId(id)); }
  static void disable(jounce::host_id id) { b2Body_Disable(b2LoadBodyId(id)); }
  static void make_fixed(jounce::host_id id) { b2Body_SetType(b2LoadBodyId(id), b2_staticBody); }
  /// 3.1 has no motion locks.
  template <class BodyId = b2BodyId>
  static auto lock_position(jounce::host_id id) -> decltype(void(b2Body_GetMotionLocks(BodyId{}))) {
    const BodyId body = b2LoadBodyId(id);
    const b2MassData mass = b2Body_GetMassData(body);
    b2Body_SetMotionLocks(body, {true, true, false});
    b2Body_SetMassData(body, mass);  // Locking works it out afresh from the shapes.
  }
  /// For a body `a` of one shape, which touches nothing but `b`.
  void reject_contacts(jounce::host_id a, jounce::host_id /*b*/) const {
    b2ShapeId shape{};
    b2Body_GetShapes(b2LoadBodyId(a), &shape, 1);
    b2Shape_EnablePreSolveEvents(shape, true);
    reject_in_pre_solve(world_);
  }
  void set_gravity(vector gravity) const { b2World_SetGravity(world_, to(gravity)); }
  static void set_velocity(jounce::host_id id, vector velocity, real spin = 0) {
    b2Body_SetLinearVelocity(b2LoadBodyId(id), to(velocity));
    b2Body_SetAngularVelocity(b2LoadBodyId(id), to(spin));
  }
  static bool is_awake(jounce::host_id id) { return b2Body_IsAwake(b2LoadBodyId(id)); }
  void step(real seconds) const { b2World_Step(world_, to(seconds), substeps_); }

 private:
  // These are templates, because 3.1 and 3.2 differ.
  template <class WorldId>
  static void reject_in_pre_solve(WorldId world) {
    const auto refuse = [](b2ShapeId, b2ShapeId, b2Manifold*, void*) { return false; };
    const auto empty = [](b2ShapeId, b2ShapeId, b2Manifold* pair, void*) { pair->pointCount = 0; };
    if constexpr (requires { b2World_SetPreSolveCallback(world, refuse, nullptr); })
      b2World_SetPreSolveCallback(world, refuse, nullptr);
    else
      b2World_SetPreSolveCallback(world, empty, nullptr, nullptr);
  }
  template <class JointDef>
  static void attach(JointDef& joint, b2BodyId a, vector on_a, b2BodyId b, vector on_b) {
    if constexpr (requires { joint.base; }) {
      joint.base.bodyIdA = a;
      joint.base.bodyIdB = b;
      joint.base.localFrameA.p = b2Body_GetLocalPoint(a, on_a);
      joint.base.localFrameB.p = b2Body_GetLocalPoint(b, on_b);
    } else {
      joint.bodyIdA = a;
      joint.bodyIdB = b;
      joint.localAnchorA = b2Body_GetLocalPoint(a, on_a);
      joint.localAnchorB = b2Body_GetLocalPoint(b, on_b);
    }
  }

  int substeps_;
  b2WorldDef definition_ = b2DefaultWorldDef();
  b2WorldId world_ = b2CreateWorld(&definition_);
  backend_type backend_ = make_backend();
};

using engine_host = box2d3_host;
static_assert(host_fixture<engine_host>);
