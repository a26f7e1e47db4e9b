/// \file
/// Driving, tuning and reading a vehicle.
#pragma once

#include <jounce/world/reference.hpp>
#include <jounce/world/snapshot/single_body.hpp>
#include <jounce/world/vehicles.hpp>

namespace jounce::inline JOUNCE_ISA {

/// Wheels are numbered as they were given. Any change wakes the chassis.
template <int Dim, class Real>
class vehicle_ref : public detail::reference<Dim, Real, vehicle_id, detail::vehicle<Dim, Real>> {
  using vehicle = detail::vehicle<Dim, Real>;
  using wheel_data = detail::wheel<Dim, Real>;
  using base = detail::reference<Dim, Real, vehicle_id, vehicle>;
  using base::ask;
  using base::bodies;
  using base::command;
  using base::get;
  using base::world;

 public:
  /// Null if the chassis is soft.
  [[nodiscard]] body_id chassis() const { return get(&vehicle::chassis); }
  /// Null unless the chassis is soft.
  [[nodiscard]] soft_body_id soft_chassis() const { return get(&vehicle::soft_chassis); }
  [[nodiscard]] vehicle_controls<Dim, Real> controls() const { return get(&vehicle::controls); }
  /// Along its forward axis; negative in reverse.
  [[nodiscard]] Real speed() const {
    return ask([&](const vehicle& v) {
      Real sum = 0;
      Real count = 0;
      for (const wheel_data& w : v.wheels) {
        if (!w.state.attached) continue;
        const detail::index slot = bodies().slot_of(w.body);
        sum += dot(bodies().velocity(slot).linear,
                   bodies().poses[slot].value.rotation * v.settings.forward);
        count += 1;
      }
      return sum * detail::inverse_or_zero(count);
    });
  }
  [[nodiscard]] drivetrain_state<Real> engine() const { return get(&vehicle::engine); }
  [[nodiscard]] vehicle_settings<Dim, Real> settings() const { return get(&vehicle::settings); }
  [[nodiscard]] std::uint32_t wheel_count() const {
    return ask([](const vehicle& v) { return v.wheels.size(); });
  }
  [[nodiscard]] wheel_def<Dim, Real> wheel_settings(std::uint32_t at) const {
    return ask([&](const vehicle& v) { return has(v, at) ? v.wheels[at].def : wheel_data{}.def; });
  }
  /// For drawing between fixed steps, `alpha` is as for body_ref::pose.
  [[nodiscard]] wheel_state<Dim, Real> wheel(std::uint32_t at, Real alpha = 1) const {
    return ask([&](const vehicle& v) {
      if (!has(v, at)) return wheel_state<Dim, Real>{};
      const wheel_data& w = v.wheels[at];
      wheel_state<Dim, Real> state = w.state;
      if (w.body)
        state.pose = detail::hub_pose(bodies(), v, w, detail::lag_of(alpha), world().last_step);
      return state;
    });
  }

  /// Giving the same controls again lets it sleep.
  status drive(vehicle_controls<Dim, Real> to) {
    return command(detail::validate(to), [&](vehicle& v) {
      to.throttle = detail::clamped(to.throttle, Real(-1), Real(1));
      to.steer = detail::clamped(to.steer, Real(-1), Real(1));
      to.brake = detail::clamped(to.brake, Real(0), Real(1));
      to.handbrake = detail::clamped(to.handbrake, Real(0), Real(1));
      to.clutch = detail::clamped(to.clutch, Real(0), Real(1));
      to.tilt = to.tilt / detail::maximum(detail::magnitude(to.tilt), Real(1));
      const vehicle_controls<Dim, Real> old = std::exchange(v.controls, to);
      if (old.steer != to.steer) v.aim_wheels();
      v.changed = v.changed || old.brake != to.brake || old.handbrake != to.handbrake ||
                  old.tilt != to.tilt || old.gear != to.gear || old.clutch != to.clutch;
    });
  }
  status drive_wheel(std::uint32_t at, const wheel_controls<Real>& to) {
    return command(detail::validate(to), [&](vehicle& v) -> status {
      if (!has(v, at)) return no_wheel;
      if (std::exchange(v.wheels[at].controls, to) != to) v.aim_wheels();
      return {};
    });
  }

  status set_settings(const vehicle_settings<Dim, Real>& to) {
    return command(detail::validate(to), [&](vehicle& v) {
      v.settings = to;
      v.aim_wheels();
    });
  }
  /// On a soft chassis it stays on the cells that it was first mounted on.
  status set_wheel_settings(std::uint32_t at, const wheel_def<Dim, Real>& to) {
    return command({}, [&](vehicle& v) -> status {
      if (!has(v, at)) return no_wheel;
      if (const status valid = detail::validate(to, at, v.wheels.size()); !valid) return valid;
      v.wheels[at].define(to);
      v.aim_wheels();
      return {};
    });
  }
  /// Sets every wheel rolling at this speed, as after the chassis was given a new velocity.
  status set_rolling_speed(Real speed) {
    const status valid =
        detail::require({{detail::is_within(speed, limits::distance), "speed must be finite"}});
    return command(valid, [&](vehicle& v) {
      for (wheel_data& w : v.wheels) w.has.spin = w.state.spin = speed / w.def.radius;
    });
  }

  [[nodiscard]] std::size_t snapshot_size() const { return write({}); }
  /// Writes this vehicle and any soft chassis, and gives the bytes used.
  result<std::size_t> save(std::span<std::byte> to) const {
    return this->saved(write(to), to.size());
  }
  /// From a vehicle that was made alike, in any world. See docs/snapshots.md.
  status restore(std::span<const std::byte> from) {
    return command(
        {}, [&](vehicle& v) { return restore_single_body(world(), lattice_of(v), &v, from); });
  }

 private:
  template <int, class, class>
  friend class jounce::world;

  vehicle_ref(detail::world_state<Dim, Real>& s, vehicle_id id, detail::access mode)
      : base(s, s.vehicles.all, id, detail::stale_vehicle, mode) {}

  [[nodiscard]] std::size_t write(std::span<std::byte> to) const {
    return ask([&](const vehicle& v) { return save_single_body(world(), lattice_of(v), &v, to); });
  }

  static constexpr error no_wheel{error_code::bad_value, "the wheel must be under wheel_count"};

  [[nodiscard]] detail::lattice_instance<Dim, Real>* lattice_of(const vehicle& v) const {
    const auto* const where = bodies().soft_bodies.handles.find(v.soft_chassis);
    return where != nullptr ? &bodies().instance(where->instance) : nullptr;
  }

  [[nodiscard]] bool has(const vehicle& v, std::uint32_t at) const {
    if (at >= v.wheels.size()) world().last_error.set(no_wheel);
    return at < v.wheels.size();
  }
};

}  // namespace jounce::inline JOUNCE_ISA
