/// \file
/// The built-in backend: fixed and kinematic shapes for a world that has no host engine.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include <jounce/backend/concept.hpp>
#include <jounce/backend/scenery/changing_tree.hpp>
#include <jounce/backend/scenery/make_shape.hpp>
#include <jounce/core/pool.hpp>

namespace jounce::inline JOUNCE_ISA {

namespace detail {
template <int Dim, class Real>
class saved_scenery;
}

/// Each shape is a body of infinite mass. Only the `add_` calls allocate. See docs/scenery.md.
template <int Dim, class Real>
class scenery {
 public:
  using vector = vec<Dim, Real>;
  using settings = shape_settings<Dim, Real>;

  explicit scenery(const allocator& memory = {})
      : shapes_(memory), tree_(memory), moving_(memory) {}

  result<host_id> add_plane(const plane_def<Dim, Real>& plane, const settings& with = {}) {
    return add(plane, with);
  }
  result<host_id> add_ball(const ball_def<Dim, Real>& ball, const settings& with = {}) {
    return add(ball, with);
  }
  result<host_id> add_box(const box_def<Dim, Real>& box, const settings& with = {}) {
    return add(box, with);
  }
  result<host_id> add_capsule(const capsule_def<Dim, Real>& capsule, const settings& with = {}) {
    return add(capsule, with);
  }
  [[nodiscard]] result<host_id> add_heightfield(const heightfield_def<Dim, Real>& field,
                                                const settings& with = {}) {
    return add(field, with);
  }
  template <int Only = Dim>
  [[nodiscard]] result<host_id> add_polygon(const polygon_def<Real>& polygon,
                                            const settings& with = {}) requires(Only == 2) {
    return add(polygon, with);
  }
  template <int Only = Dim>
  [[nodiscard]] result<host_id> add_polyline(const polyline_def<Real>& line,
                                             const settings& with = {}) requires(Only == 2) {
    return add(line, with);
  }
  template <int Only = Dim>
  [[nodiscard]] result<host_id> add_mesh(const mesh_def<Real>& mesh,
                                         const settings& with = {}) requires(Only == 3) {
    return add(mesh, with);
  }

  status remove(host_id id) {
    if (!shapes_.contains(handle_of(id))) return stale;
    const index at = handle_of(id).index;
    if (shapes_[at].moves()) moving_.erase(at);
    tree_.remove(at);
    shapes_.remove(at);
    return {};
  }

  /// Puts a shape somewhere else at once. To carry or push things, give it a velocity instead.
  status set_pose(host_id id, const pose<Dim, Real>& to) {
    if (!shapes_.contains(handle_of(id))) return stale;
    const status valid = detail::require(
        {{detail::is_point(to.position), "position must be finite and within limits"},
         {detail::is_rotation(to.rotation), "rotation must be of unit length"}});
    if (!valid) return valid;
    // A rotation that came from `read` keeps its bits, so that a restored scene replays exactly.
    const bool unit =
        detail::absolute(detail::norm_squared(to.rotation) - 1) <= detail::rounding(Real(2));
    move(handle_of(id).index,
         {to.position, unit ? to.rotation : detail::renormalized(to.rotation)});
    return {};
  }

  /// Metres and radians a second. The spin is about the position of the shape's pose.
  status set_velocity(host_id id, const vector& velocity, const angular<Dim, Real>& spin = {}) {
    shape* found = shapes_.find(handle_of(id));
    if (found == nullptr) return stale;
    const status valid = detail::require({{detail::is_sane(velocity), "velocity must be finite"},
                                          {detail::is_sane(spin), "spin must be finite"}});
    if (!valid) return valid;
    const bool moved = found->moves();
    found->velocity = velocity;
    found->spin = spin;
    if (found->moves() && !moved) moving_.insert_sorted(handle_of(id).index);
    if (moved && !found->moves()) moving_.erase(handle_of(id).index);
    note_speed(*found);
    return {};
  }

  status set_surface(host_id id, const surface<Dim, Real>& to) {
    shape* found = shapes_.find(handle_of(id));
    if (found == nullptr) return stale;
    const status valid = detail::validate_surface(to);
    if (valid) found->settings.surface = to;
    return valid;
  }

  /// Newtons, over the last step. Zero for a stale id.
  [[nodiscard]] vector force_on(host_id id) const {
    const shape* found = shapes_.find(handle_of(id));
    return found != nullptr && found->loaded_in == step_ ? found->force : vector{};
  }
  /// Newton metres about the position of the shape's pose, over the last step.
  [[nodiscard]] angular<Dim, Real> torque_on(host_id id) const {
    const shape* found = shapes_.find(handle_of(id));
    return found != nullptr && found->loaded_in == step_ ? found->torque : angular<Dim, Real>{};
  }

  // The rest is what a world calls; see backend/concept.hpp.

  /// A shape is awake while it moves.
  [[nodiscard]] std::optional<host_body<Dim, Real>> read(host_id id) const {
    const shape* found = shapes_.find(handle_of(id));
    if (found == nullptr) return std::nullopt;
    return host_body<Dim, Real>{.position = found->pose.position,
                                .rotation = found->pose.rotation,
                                .velocity = found->velocity,
                                .spin = found->spin,
                                .awake = found->moves()};
  }

  [[nodiscard]] std::optional<cast_hit<Dim, Real>> cast(const cast_query<Dim, Real>& query) const {
    std::optional<cast_hit<Dim, Real>> best;
    if (!detail::is_sane(query.origin) || !detail::is_direction(query.direction) ||
        !detail::is_non_negative(query.radius) || !(query.length >= 0))
      return best;
    Real length = detail::minimum(query.length, static_cast<Real>(limits::magnitude));
    Real rank = detail::never<Real>;
    const auto offer = [&](index at) {
      const shape& each = shapes_[at];
      if (id_at(at) == query.ignored || !collides(query.filter, each.settings.filter)) return;
      const detail::touch<Dim, Real> found = each.cast(query, length);
      if (found.rank >= rank) return;
      rank = found.rank;
      best = {detail::minimum(found.distance, length), found.point, found.normal, id_at(at),
              each.settings.surface};
      length = detail::clamped(rank, Real(0), length);
    };
    detail::each_along(tree_, query.origin, query.direction, query.radius, length, offer);
    return best;
  }

  void contacts(const contact_query<Dim, Real>& query, sink<contact<Dim, Real>>& found) const {
    if (query.probes.empty()) return;
    tree_.each_within(detail::inflated(query.bounds, top_speed_ * query.step), [&](index at) {
      if (collides(query.filter, shapes_[at].settings.filter))
        shapes_[at].contacts(query, id_at(at), found);
      return true;
    });
  }

  void apply(host_id id, const vector& force, const angular<Dim, Real>& torque) {
    shape* found = shapes_.find(handle_of(id));
    if (found == nullptr) return;
    if (std::exchange(found->loaded_in, step_) != step_) {
      found->force = {};
      found->torque = {};
    }
    found->force += force;
    found->torque += torque;
  }

  void begin_step(Real /*step*/) { ++step_; }

  void end_step(Real step) {
    top_speed_ = 0;
    for (const index at : moving_) {
      const shape& each = shapes_[at];
      pose<Dim, Real> next{each.pose.position + each.velocity * step, each.pose.rotation};
      if (each.spin != angular<Dim, Real>{})
        next.rotation =
            detail::renormalized(rotation<Dim, Real>::by(each.spin * step) * next.rotation);
      move(at, next);
      note_speed(each);
    }
  }

 private:
  /// Whether nothing can be in a box within this step, so that a body there need not ask.
  friend bool is_clear(const scenery& all, const bounds<Dim, Real>& box, Real step) {
    return all.tree_.each_within(detail::inflated(box, all.top_speed_ * step),
                                 [&](index at) { return all.shapes_[at].is_clear_of(box); });
  }

  friend detail::saved_scenery<Dim, Real>;
  using index = detail::index;
  using shape = detail::scenery_shape<Dim, Real>;

  static constexpr error stale{error_code::bad_handle, "id names no shape of this scenery"};

  static constexpr handle<shape> handle_of(host_id id) {
    return {static_cast<std::uint32_t>(id), static_cast<std::uint32_t>(id >> 32U)};
  }
  host_id id_at(index at) const { return host_id{shapes_.handle_at(at).generation} << 32U | at; }

  template <class Definition>
  result<host_id> add(const Definition& definition, const settings& with) {
    if (const status valid = detail::validate_surface(with.surface); !valid) return valid.error();
    result<shape> made = detail::make_shape(definition, moving_.memory());
    if (!made) return made.error();
    made->settings = with;

    const index at = shapes_.next_index();
    const index count = detail::maximum(shapes_.extent(), at + 1);
    if (!shapes_.reserve() || !tree_.reserve(count) || !moving_.reserve(count))
      return detail::no_memory;
    tree_.insert(at, made->extent());
    shapes_.add(*std::move(made));
    return id_at(at);
  }

  void move(index at, const pose<Dim, Real>& to) {
    shapes_[at].pose = to;
    tree_.remove(at);
    tree_.insert(at, shapes_[at].extent());
  }

  void note_speed(const shape& each) {
    if (!each.is_plane()) top_speed_ = detail::maximum(top_speed_, each.top_speed());
  }

  detail::pool<shape, handle<shape>> shapes_;
  detail::changing_tree<Dim, Real> tree_;
  detail::buffer<index> moving_;  ///< Sorted.
  std::uint64_t step_ = 0;        ///< How many have begun.
  Real top_speed_ = 0;            ///< Of anything but a plane.
};

template <int Dim, class Real>
inline constexpr bool detail::has_dynamic_bodies<scenery<Dim, Real>> = false;

using scenery2 = scenery<2, float>;
using scenery3 = scenery<3, float>;

}  // namespace jounce::inline JOUNCE_ISA
