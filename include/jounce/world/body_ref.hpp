/// \file
/// Reading and steering a rigid body.
#pragma once

#include <jounce/world/reference.hpp>

namespace jounce::inline JOUNCE_ISA {

/// A rigid body, a patch or a host's body, in world axes. A patch cannot be moved, only pushed; a
/// host's body is moved and pushed through the host.
template <int Dim, class Real>
class body_ref : public detail::reference<Dim, Real, body_id, detail::body_entry> {
  using base = detail::reference<Dim, Real, body_id, detail::body_entry>;
  using entry = detail::body_entry;
  using rigid = detail::rigid_body<Dim, Real>;
  using motion = detail::motion<Dim, Real>;
  using base::ask;
  using base::bodies;
  using base::command;
  using base::world;

 public:
  using vector = vec<Dim, Real>;

  /// Of the centre of mass. For drawing between fixed steps, `alpha` runs from 0 at the last step's
  /// start to 1 at its end.
  [[nodiscard]] jounce::pose<Dim, Real> pose(Real alpha = 1) const {
    return ask(
        [&](const entry& body) { return bodies().world_pose(body.slot, detail::lag_of(alpha)); });
  }
  [[nodiscard]] vector position() const { return pose().position; }
  [[nodiscard]] jounce::rotation<Dim, Real> rotation() const { return pose().rotation; }
  [[nodiscard]] vector velocity() const { return movement().linear; }
  [[nodiscard]] angular<Dim, Real> spin() const { return movement().angular; }
  [[nodiscard]] vector velocity_at(const vector& point) const {
    return detail::velocity_at(movement(), point - position());
  }
  /// 0 for one that is not dynamic.
  [[nodiscard]] Real mass() const {
    return ask([&](const entry& body) {
      const auto* const patch = bodies().patch_in(body.slot);
      return patch != nullptr ? patch->mass
                              : detail::inverse_or_zero(bodies().waking_inverse_mass(body.slot));
    });
  }
  [[nodiscard]] bool asleep() const {
    return ask([&](const entry& body) {
      const auto* const proxy = bodies().proxy_in(body.slot);
      return proxy != nullptr ? proxy->is_dynamic() && !proxy->state.awake
                              : bodies().is_asleep(body.slot);
    });
  }
  /// The piece that a patch is on now. Null for any other body.
  [[nodiscard]] soft_body_id soft_body() const {
    return ask([&](const entry& body) {
      const auto* const patch = bodies().patch_in(body.slot);
      return patch != nullptr ? bodies().name_of(bodies().cell_slot_of(*patch)).soft_body
                              : soft_body_id{};
    });
  }

  status set_pose(const jounce::pose<Dim, Real>& to) {
    return change_rigid_body(detail::validate_pose(to.position, to.rotation), [&](rigid& body) {
      bodies().place(body.slot, to);
      bodies().travels[body.slot] = {};
      detail::publish_mass(body, bodies());
      bodies().disturb(body);
    });
  }
  /// A fixed body stays still.
  status set_velocity(const vector& velocity, const angular<Dim, Real>& spin = {}) {
    const status valid = detail::validate_velocity<Dim, Real>(velocity, spin);
    return change_rigid_body(valid, [&](rigid& body) {
      if (body.def.type != body_type::fixed) bodies().velocity(body.slot) = {velocity, spin};
    });
  }
  status set_surface(const surface<Dim, Real>& to) {
    return change_rigid_body(detail::validate_surface(to),
                             [&](rigid& body) { body.def.surface = to; });
  }
  status set_linear_damping(Real per_second) {
    return change_rigid_body(detail::validate_linear_damping(per_second),
                             [&](rigid& body) { body.def.linear_damping = per_second; });
  }
  status set_gravity_scale(Real scale) {
    return change_rigid_body(detail::validate_gravity_scale(scale),
                             [&](rigid& body) { body.def.gravity_scale = scale; });
  }
  status set_filter(const filter& to) {
    return change_rigid_body({}, [&](rigid& body) { body.def.filter = to; });
  }
  status set_fluid(const fluid<Dim, Real>& to) {
    return change_rigid_body(detail::validate(to), [&](rigid& body) -> status {
      if (!body.is_sensor) return error{error_code::bad_value, "only a sensor holds a fluid"};
      body.fluid = to;
      return {};
    });
  }

  /// Forces and torques act throughout the next step, and only that one.
  status apply_force(const vector& force) { return apply_force(force, position()); }
  status apply_force(const vector& force, const vector& point) {
    return push(valid_at(force, detail::bad_force, point),
                detail::acting_at(force, point - position()), {});
  }
  status apply_torque(const angular<Dim, Real>& torque) {
    return push(detail::validate_push(torque, detail::bad_torque), {{}, torque}, {});
  }
  status apply_impulse(const vector& impulse) { return apply_impulse(impulse, position()); }
  status apply_impulse(const vector& impulse, const vector& point) {
    return push(valid_at(impulse, detail::bad_impulse, point), {},
                detail::acting_at(impulse, point - position()));
  }
  status apply_angular_impulse(const angular<Dim, Real>& impulse) {
    return push(detail::validate_push(impulse, detail::bad_impulse), {}, {{}, impulse});
  }

  status wake() {
    return command({}, [&](const entry&) { detail::wake_around(world(), this->id()); });
  }

 private:
  template <int, class, class>
  friend class jounce::world;

  body_ref(detail::world_state<Dim, Real>& s, body_id id, detail::access mode)
      : base(s, s.bodies.handles, id, detail::stale_body, mode) {}

  static status valid_at(const vector& amount, const char* message, const vector& point) {
    return detail::first_failure(
        {detail::validate_push(amount, message), detail::validate_ball(point, Real(0))});
  }

  [[nodiscard]] motion movement() const {
    return ask([&](const entry& body) { return bodies().velocity(body.slot); });
  }

  template <class Change>
  status change_rigid_body(status arguments, Change change) {
    return command(arguments, [&](const entry& named) -> status {
      rigid* const body = bodies().rigid_in(named.slot);
      if (body == nullptr)
        return error{
            error_code::bad_value,
            "this body is a patch or the host's: change the soft body or the host's body itself"};
      detail::wake_around(world(), this->id());
      return detail::as_status([&] { return change(*body); });
    });
  }

  status push(status arguments, const motion& force, const motion& impulse) {
    return command(arguments, [&](const entry& body) -> status {
      if (bodies().proxy_in(body.slot) != nullptr)
        return error{error_code::bad_value, "this body is the host's: push it through the host"};
      if (detail::is_nonzero(force) || detail::is_nonzero(impulse)) bodies().wake(body.slot);
      if (auto* const patch = bodies().patch_in(body.slot)) {
        patch->force += force;
        if (detail::is_nonzero(impulse)) bodies().instance(patch->instance).disturb();
        bodies().collect(*patch);
        bodies().apply(body.slot, impulse);
        bodies().spread(*patch);
        bodies().collect(*patch);
      } else if (bodies().is_own_dynamic(body.slot)) {
        bodies().rigid_in(body.slot)->force += force;
        bodies().apply(body.slot, impulse);
      }
      detail::keep_in_range(bodies().velocity(body.slot));
      return {};
    });
  }
};

}  // namespace jounce::inline JOUNCE_ISA
