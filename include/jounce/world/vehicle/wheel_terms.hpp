/// \file
/// Turns a vehicle's settings, controls and casts into the numbers that its rows are made from.
#pragma once

#include <jounce/world/body/manager.hpp>
#include <jounce/world/settings.hpp>
#include <jounce/world/vehicle/batch.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// As a backend's step_share, for so many of our substeps.
template <class Real>
constexpr Real own_step_share(int substeps) {
  return static_cast<Real>(substeps + 1) / static_cast<Real>(2 * substeps);
}

/// `spin` is the driven wheels' mean, and `rolling` what it would be if they did not slip. The
/// gearbox believes a little slip, so that it can shift at the limiter, but no wheelspin or skid.
template <int Dim, class Real>
road_load<Real> road_load_of(const vehicle<Dim, Real>& v, Real spin, Real rolling) {
  road_load<Real> road{maximum(minimum(spin, rolling * Real(1.125)), rolling), 0, true};
  for (const wheel<Dim, Real>& w : v.wheels) {
    if (w.now.slot == no_index || !w.state.attached || !w.state.grounded) continue;
    const Real sine = dot(cross(w.now.axle, w.state.normal), v.skyward);
    const Real cosine = maximum(dot(w.state.normal, v.skyward), Real(0.5));
    road.climb += w.state.load * w.def.radius * sine / cosine;
    road.airborne = false;
  }
  return road;
}

template <int Dim, class Real>
void run_engine(vehicle<Dim, Real>& v, Real spin, Real rolling, Real step) {
  const drivetrain<Real>& d = *v.settings.drivetrain;
  const vehicle_controls<Dim, Real>& held = v.controls;
  if (v.settings.traction_control && !v.has_flywheel()) spin = rolling;
  run_gearbox(d, v.engine, held.throttle, held.gear, road_load_of(v, spin, rolling), step);
  if (v.has_flywheel()) {
    v.crank = engine_terms_of(d, v.engine, held.throttle, held.clutch, rolling);
    v.drive.torque = minimum(absolute(v.crank.torque), v.crank.clutch_torque) *
                     absolute(gear_ratio(d, v.engine.gear));
  } else {
    v.drive = run_light_engine(d, v.engine, held.throttle, spin);
    v.drive.torque *= 1 - held.clutch;
  }
}

/// Shares out the drive and the aids.
template <int Dim, class Real>
void apply_controls(const body_store<Dim, Real>& bodies, vehicle<Dim, Real>& v, Real step) {
  const vehicle_settings<Dim, Real>& set = v.settings;
  Real shares = 0;
  Real attached = 0;
  bool airborne = true;
  v.each_wheel([&](wheel<Dim, Real>& w) {
    w.now.aid = {};
    w.now.drive_share = w.now.speed = 0;
    if (!w.state.attached) return;
    shares += v.drive_part(w);
    attached += 1;
    airborne = airborne && !w.state.grounded;
  });
  v.drive = {};
  v.crank = {};
  if (attached <= 0) return;

  Real spin = 0;  // Means over the driven wheels.
  Real rolling = 0;
  Real top_spin = 0;
  const bool aided = set.drag + absolute(set.downforce) + set.air_control > 0;
  v.each_wheel([&](wheel<Dim, Real>& w) {
    if (!w.state.attached) return;
    const motion<Dim, Real>& velocity = bodies.velocity(w.now.slot);
    if (v.drive_part(w) > 0) {
      const Real share = w.now.drive_share = v.drive_part(w) / shares;
      if (set.traction_control || set.drivetrain)
        w.now.speed =
            dot(velocity_at(velocity, w.now.mount) - w.ground_velocity - w.state.surface.velocity,
                cross(w.now.axle, -w.now.down));
      spin += share * w.state.spin;
      rolling += share * w.now.speed / w.def.radius;
      top_spin += share * set.top_speed / w.def.radius;
    }
    if (!aided) return;
    const rotation<Dim, Real> turn = bodies.poses[w.now.slot].value.rotation;
    // However great the drag, it cannot do more in a step than stop the chassis.
    const Real drag = minimum(set.drag * length(velocity.linear),
                              inverse_or_zero(bodies.inverse_mass(w.now.slot) * step));
    const Real down = set.downforce * squared(dot(velocity.linear, turn * set.forward));
    w.now.aid =
        motion<Dim, Real>{velocity.linear * -drag - turn * set.up * down,
                          rotated_axis(turn, v.controls.tilt) * (airborne ? set.air_control : 0)} *
        (1 / attached);
  });
  if (set.drivetrain) return run_engine(v, spin, rolling, step);
  const Real throttle = v.controls.throttle;
  v.drive = {throttle < 0 ? -top_spin : top_spin, absolute(throttle) * set.torque};
}

/// The most that a differential's lock moves, while `torque` drives it.
template <class Real>
Real lock_torque_of(differential kind, Real lock_share, Real torque) {
  if (kind == differential::open) return 0;
  return kind == differential::locked ? Real(limits::magnitude) : lock_share * torque;
}

template <int Dim, class Real>
drive_row<Real> drive_of(const vehicle<Dim, Real>& v) {
  const vehicle_settings<Dim, Real>& set = v.settings;
  return {.spin = v.drive.spin,
          .torque = v.drive.torque,
          .traction_control = set.traction_control ? Real(1) : Real(0),
          .lock_torque = lock_torque_of(set.differential, set.lock_share, v.drive.torque),
          .impulse = v.drive_impulse,
          .ratio = set.drivetrain ? gear_ratio(*set.drivetrain, v.engine.gear) : 0,
          .engine_spin = v.engine.rpm * (1 / rpm_per_spin<Real>)};
}

/// The wheel at the other end of an anti-roll bar, or else the wheel itself.
template <int Dim, class Real>
index partner_of(const vehicle<Dim, Real>& v, index at) {
  const index other = v.wheels[at].def.partner.value_or(at);
  const bool joined = v.wheels[other].def.partner == at && v.wheels[at].state.attached &&
                      v.wheels[other].state.attached;
  return joined ? other : at;
}

template <int Dim, class Real>
JOUNCE_INLINE wheel_terms<Real> terms_of(const vehicle<Dim, Real>& v, const wheel<Dim, Real>& w,
                                         const wheel<Dim, Real>& partner) {
  const wheel_def<Dim, Real>& def = w.def;
  const Real attached = w.state.attached ? 1 : 0;
  const Real pedal = v.controls.brake * def.brake_torque;
  const Real other = v.controls.handbrake * def.handbrake_torque + w.controls.brake_torque;
  const std::optional<axle_def<Real>>& axle = v.settings.axles[def.axle];
  const Real drive = w.now.drive_share * v.drive.torque;
  return {.spring = def.strut,
          .bar = &partner == &w ? 0 : (def.anti_roll + partner.def.anti_roll) / 2,
          .partner_stiffness = partner.def.strut.stiffness,
          .partner_travel = partner.def.strut.travel,
          .tread = brush_of(def.tyre, w.now.ground ? w.now.ground.surface.friction : 0),
          .rolling_resistance = def.tyre.rolling_resistance,
          .radius = def.radius,
          .inertia = def.inertia,
          .force_height = def.force_height,
          .torque = w.controls.torque * attached,
          .brake_torque = (pedal + other) * attached,
          .anti_lock = v.settings.anti_lock && pedal > 0 && other <= 0 ? attached : 0,
          .drive_share = w.now.drive_share,
          .last_peak = def.tyre.grip * w.state.surface.friction * w.state.load,
          .axle = axle && w.state.attached ? static_cast<Real>(def.axle) : -1,
          .lock_torque = axle ? lock_torque_of(axle->differential, axle->lock_share, drive) : 0};
}

/// From the centre of `other` to the point at `lever` from that of `chassis`. A cell takes a
/// wheel's load at its centre.
template <int Dim, class Real>
JOUNCE_INLINE vec<Dim, Real> lever_on(const body_store<Dim, Real>& bodies, index other,
                                      index chassis, const vec<Dim, Real>& lever) {
  return bodies.is_free_cell(other) ? vec<Dim, Real>{} : bodies.between(other, chassis) + lever;
}

/// Where a point of the chassis is in the ground's axes.
template <int Dim, class Real>
vec<Dim, Real> on_ground(const body_store<Dim, Real>& bodies, const wheel_place<Dim, Real>& now,
                         const vec<Dim, Real>& on_chassis) {
  return inverse(bodies.poses[now.ground.slot].value.rotation) *
         (bodies.between(now.ground.slot, now.slot) +
          bodies.poses[now.slot].value.rotation * on_chassis);
}

/// A host moves its bodies a little otherwise than we expect. The tread takes that up, so that
/// it stays anchored to a point of the ground and a parked car cannot creep.
template <int Dim, class Real>
vec<Dim, Real> drift_from_stance(const body_manager<Dim, Real>& bodies, const wheel<Dim, Real>& w) {
  if (bodies.name_of(w.now.ground.slot) != w.state.ground ||
      bodies.inverse_mass(w.now.ground.slot) > 0)
    return {};
  const vec<Dim, Real> drift = bodies.poses[w.now.ground.slot].value.rotation *
                               (on_ground(bodies, w.now, w.stance->on_b) - w.stance->on_a);
  // Any more, and it was put somewhere else.
  return length(drift) > w.def.radius / 16 ? vec<Dim, Real>{} : drift;
}

template <int Dim, class Real>
JOUNCE_INLINE wheel_stand<Dim, Real> stand_of(const body_manager<Dim, Real>& bodies,
                                              const wheel<Dim, Real>& w) {
  const wheel_place<Dim, Real>& now = w.now;
  if (!now.ground) return {now.axle, now.aid, now.speed, w.def.strut.travel};
  const vec<Dim, Real> lever = now.mount + now.down * now.ground.length + now.ground.reach;
  return {.axle = now.axle,
          .aid = now.aid,
          .speed = now.speed,
          .length = now.ground.length,
          .grounded = 1,
          .facing = maximum(-dot(now.ground.normal, now.down), w.min_facing),
          .normal = now.ground.normal,
          .lever = lever,
          .ground_lever = lever_on(bodies, now.ground.slot, now.slot, lever),
          .belt = now.ground.surface.velocity,
          .drift = w.stance ? drift_from_stance(bodies, w) : vec<Dim, Real>{},
          .stop_room = now.stop_is_contact ? Real(limits::distance) : 0};
}

}  // namespace jounce::inline JOUNCE_ISA::detail
