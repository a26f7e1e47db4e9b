/// \file
/// What vehicles do before and after the substeps: cast, make their rows, and report.
#pragma once

#include <jounce/world/patches.hpp>
#include <jounce/world/wheel_cast.hpp>
#include <jounce/world/wheel_solve.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A host's body counts once it is in an island, where its last force stands in for its wheels.
template <int Dim, class Real>
bool is_dormant(scene<Dim, Real>& s, index slot) {
  if (const mirror<Dim, Real>* const host = s.mirrors.in_slot(slot, s.bodies))
    return host->island != 0;
  return s.slumber_of(slot) != nullptr && s.slumber_of(slot)->asleep();
}

/// As a backend's step_share, for so many of our substeps.
template <class Real>
constexpr Real own_step_share(int substeps) {
  return static_cast<Real>(substeps + 1) / static_cast<Real>(2 * substeps);
}

/// Places a vehicle's wheels for this step, and gives a box round all that they may reach.
template <int Dim, class Real>
bounds<Dim, Real> place_wheels(scene<Dim, Real>& s, vehicle<Dim, Real>& v, Real step) {
  bounds<Dim, Real> box;
  for (wheel<Dim, Real>& w : v.wheels) {
    wheel_rows<Dim, Real>& now = w.now = {};
    if (!w.body) continue;
    now.slot = s.rigids[w.body.index].slot;
    const rotation<Dim, Real> turn = s.bodies.poses[now.slot].value.rotation;
    const motion<Dim, Real>& velocity = s.bodies.velocity(now.slot);
    now.mount = turn * mount_of(s, v, w);
    now.down = turn * w.down;
    // Rows hold for the whole step, so the wheel points as it will half way through.
    now.axle = rotated_axis(turned<Dim, Real>(turn, velocity.angular * (step / 2)), w.axle);
    const vec<Dim, Real> top = s.bodies.position(now.slot) + now.mount;
    now.path = (velocity_at(velocity, now.mount) - w.ground_velocity) * step;
    box = merged(box, swept_bounds(top, top + now.down * w.def.strut.travel,
                                   w.def.radius * Real(1.125) +
                                       length(now.path) * (1 + absolute(v.head_start))));
  }
  return box;
}

/// Wakes a chassis that has reason to move, and the ground under one that is awake. True if
/// anything was asleep.
template <int Dim, class Real>
bool wake_for_wheel(scene<Dim, Real>& s, const vehicle<Dim, Real>& v, const wheel<Dim, Real>& w) {
  const footing<Dim, Real>& ground = w.now.ground;
  bool restless =
      v.changed || absolute(w.state.spin) * w.def.radius > s.in_units(s.settings.sleep_speed) ||
      (w.state.attached && absolute(v.controls.throttle) + absolute(w.controls.torque) > 0);
  if (is_dormant(s, w.now.slot)) {
    const Real compression = ground ? maximum(w.def.strut.travel - ground.length, Real(0)) : 0;
    restless = restless || absolute(compression - w.compression) > w.def.radius / 200 ||
               (w.state.grounded && ground &&
                (ground.surface.friction != w.state.surface.friction ||
                 ground.surface.velocity != w.state.surface.velocity ||
                 is_nonzero(s.bodies.velocity(ground.slot))));
    if (!restless) return false;
  }
  bool woke = false;
  const auto wake = [&](index slot) {
    woke = woke || is_dormant(s, slot);
    s.wake(slot);
  };
  if (restless) {
    wake(w.now.slot);
    mirror<Dim, Real>* const host = s.mirrors.in_slot(w.now.slot, s.bodies);
    if (host != nullptr && host->is_dynamic()) s.mirrors.rouse(*host, s.bodies);
  }
  for (const index slot : {ground.slot, w.now.wall.slot}) {
    if (slot != no_index && is_dormant(s, slot)) wake(slot);
  }
  return woke;
}

/// Casts every wheel, sleepers' too, so that they notice the ground go. It needs the colliders, and
/// finds our own contacts again if it wakes anything. False for want of memory.
template <int Dim, class Real, class Backend>
[[nodiscard]] bool cast_wheels(scene<Dim, Real>& s, Backend& backend, Real step, int substeps) {
  if (s.vehicles.size() == 0) return true;
  scratch<Dim, Real>& work = s.work;
  const index colliders = work.colliders.size();
  if (!work.boxes.reset(colliders + s.vehicles.size())) return false;
  for (index i = 0; i < colliders; ++i) work.boxes.add(work.colliders[i].box, i);

  s.vehicles.each([&](index at, vehicle<Dim, Real>& v) {
    const bool hosted = v.chassis && s.rigids[v.chassis.index].is == rigid<Dim, Real>::kind::host;
    v.host_rate = hosted ? 1 / step : 0;
    v.head_start = hosted ? own_step_share<Real>(substeps) - s.mirrors.step_share() : 0;
    work.boxes.add(place_wheels(s, v, step), colliders + at);
  });
  bool complete = true;
  work.pairs.clear();
  work.boxes.each_pair([&](index i, index j) {
    if ((i < colliders) == (j < colliders)) return;
    const body_pair pair{maximum(i, j) - colliders, minimum(i, j)};
    bool is_chassis = false;
    s.vehicles[pair.a].each_wheel([&](const wheel<Dim, Real>& w) {
      is_chassis = is_chassis || first_slot_of(s, w.now.slot) == work.colliders[pair.b].slot;
    });
    complete = complete && (is_chassis || work.pairs.push(pair));
  });
  table<index>& nearby = work.answers_by_probe;
  if (!complete || !nearby.build(s.vehicles.extent(), [&](auto add) {
        for (const body_pair& pair : work.pairs) add(pair.a, pair.b);
      }))
    return false;

  bool woke = false;
  s.vehicles.each([&](index at, vehicle<Dim, Real>& v) {
    v.each_wheel([&](wheel<Dim, Real>& w) {
      wheel_cast<Dim, Real, Backend>(s, backend, v, w, nearby[at]).run();
      woke = wake_for_wheel(s, v, w) || woke;
    });
  });
  return !woke || own_contacts<Dim, Real>(s, step).find();
}

/// Where a point of the chassis is in the ground's axes.
template <int Dim, class Real>
vec<Dim, Real> on_ground(const body_store<Dim, Real>& bodies, const wheel_rows<Dim, Real>& now,
                         const vec<Dim, Real>& on_chassis) {
  return inverse(bodies.poses[now.ground.slot].value.rotation) *
         (bodies.between(now.ground.slot, now.slot) +
          bodies.poses[now.slot].value.rotation * on_chassis);
}

/// A host moves its bodies a little otherwise than we expect. The tread takes that up, so that
/// it stays anchored to a point of the ground and a parked car cannot creep.
template <int Dim, class Real>
void follow_stance(const scene<Dim, Real>& s, wheel<Dim, Real>& w) {
  if (!w.stance || s.name_of(w.now.ground.slot) != w.state.ground ||
      s.bodies.inverse_mass(w.now.ground.slot) > 0)
    return;
  const vec<Dim, Real> drift = s.bodies.poses[w.now.ground.slot].value.rotation *
                               (on_ground(s.bodies, w.now, w.stance->on_b) - w.stance->on_a);
  if (length(drift) > w.def.radius / 16) return;  // It was put somewhere else.
  for (index k = 1; k < Dim; ++k)
    w.flex[static_cast<int>(k)] += dot(drift, w.now.rows[k].along.unit.linear);
}

/// A host moves the chassis for `coasting` seconds at its present velocity, whatever we do.
template <int Dim, class Real>
void make_wheel_rows(scene<Dim, Real>& s, wheel<Dim, Real>& w, Real coasting) {
  using vector = vec<Dim, Real>;
  wheel_rows<Dim, Real>& now = w.now;
  const mover<Dim, Real>& chassis = s.bodies.movers[now.slot].value;
  const auto row_at = [&](index other, const vector& lever, const vector& direction) {
    const bool is_cell = s.bodies.owners[other].is == slot_owner::kind::fabric;
    return s.bodies.axis_between(other, now.slot,
                                 is_cell ? vector{} : s.bodies.between(other, now.slot) + lever,
                                 lever, direction);
  };

  now.axle_turn = s.bodies.inverse_inertias[now.slot].value * now.axle;
  now.hub_inertia = 1 / (w.inverse_inertia + dot(now.axle, now.axle_turn));
  if (now.wall) {
    const mover<Dim, Real>& wall = s.bodies.movers[now.wall.slot].value;
    const axis<Dim, Real> row = row_at(now.wall.slot, now.mount + now.wall.reach, now.wall.normal);
    now.wall_row = {row, row.response(wall, chassis)};
    now.wall.length += row.rate(wall.velocity, chassis.velocity) * coasting;
  }
  if (!now.ground) return;

  const vector normal = now.ground.normal;
  const vector lever = now.mount + now.down * now.ground.length + now.ground.reach;
  const vector forward = normalized(cross(now.axle, normal));
  now.rows[0].along = row_at(now.ground.slot, lever, normal);
  // The forward force reaches the chassis at the hub; its moment about the axle turns the wheel.
  axis<Dim, Real>& rolling = now.rows[1].along = row_at(now.ground.slot, lever, forward);
  rolling.unit.about_b += now.axle * w.def.radius;
  rolling.turn_b += now.axle_turn * w.def.radius;
  if constexpr (Dim == 3)
    now.rows[2].along =
        row_at(now.ground.slot, lever + normal * w.def.force_height, cross(normal, forward));
  const underfoot<Dim, Real> ground(s.bodies, now);
  for (wheel_row<Dim, Real>& row : now.rows)
    row.response = row.along.response(ground.body, chassis);

  const Real facing = maximum(-dot(normal, now.down), w.min_facing);
  const Real parting = now.rows[0].along.rate(ground.body.velocity, chassis.velocity);
  now.per_facing = 1 / facing;

  now.stop_gap = now.ground.length * facing + parting * coasting;
  follow_stance(s, w);
}

/// Shares out the drive and the aids.
template <int Dim, class Real>
void apply_controls(scene<Dim, Real>& s, vehicle<Dim, Real>& v, Real step) {
  const vehicle_settings<Dim, Real>& set = v.settings;
  Real shares = 0;
  Real attached = 0;
  bool airborne = true;
  v.each_wheel([&](const wheel<Dim, Real>& w) {
    if (!w.state.attached) return;
    shares += w.def.drive_share;
    attached += 1;
    airborne = airborne && !w.state.grounded;
  });
  v.drive = {};
  if (attached <= 0) return;

  Real spin = 0;  // Means over the driven wheels.

  Real top_spin = 0;
  v.each_wheel([&](wheel<Dim, Real>& w) {
    if (!w.state.attached) return;
    const motion<Dim, Real>& velocity = s.bodies.velocity(w.now.slot);
    const Real share = w.now.drive_share = w.def.drive_share * inverse_or_zero(shares);
    w.now.speed =
        dot(velocity_at(velocity, w.now.mount) - w.ground_velocity - w.state.surface.velocity,
            cross(w.now.axle, -w.now.down));
    spin += share * (set.traction_control ? w.now.speed / w.def.radius : w.state.spin);
    top_spin += share * set.top_speed / w.def.radius;

    const rotation<Dim, Real> turn = s.bodies.poses[w.now.slot].value.rotation;
    // However great the drag, it cannot do more in a step than stop the chassis.
    const Real drag = minimum(set.drag * length(velocity.linear),
                              inverse_or_zero(s.bodies.inverse_mass(w.now.slot) * step));
    const Real down = set.downforce * squared(dot(velocity.linear, turn * set.forward));
    w.now.aid =
        motion<Dim, Real>{velocity.linear * -drag - turn * set.up * down,
                          rotated_axis(turn, v.controls.tilt) * (airborne ? set.air_control : 0)} *
        (1 / attached);
  });
  const Real throttle = v.controls.throttle;
  v.drive =
      set.drivetrain
          ? run_drivetrain(*set.drivetrain, v.engine, throttle, v.controls.gear, spin, step)
          : shaft_drive<Real>{throttle < 0 ? -top_spin : top_spin, absolute(throttle) * set.torque};
}

/// `warm` scales the impulses of the last substep.
template <int Dim, class Real>
void begin_vehicles(scene<Dim, Real>& s, Real step, Real warm) {
  const Real coasting = (1 - own_step_share<Real>(s.substeps)) * step;
  s.vehicles.each([&](index, vehicle<Dim, Real>& v) {
    v.changed = false;
    v.drive_impulse *= warm;
    v.each_wheel([&](wheel<Dim, Real>& w) {
      rigid<Dim, Real>& body = s.rigids[w.body.index];
      if (body.fabric != no_index) {
        collect_patch(s, body);  // It may just have woken.
        const index cell = s.fabrics[body.fabric].slot(body.cells[0]);
        w.state.attached = !v.soft_chassis || s.name_of(cell).soft_body == v.soft_chassis;
      }
      if (is_dormant(s, w.now.slot)) {
        w.now.slot = no_index;
        return;
      }
      if (v.host_rate > 0) s.mirrors.in_slot(body.slot, s.bodies)->stand_on_wheels();
      if (!w.now.ground) w.impulse = w.flex = {};
      w.impulse = w.impulse * warm;
      w.wall_impulse *= w.now.wall ? warm : 0;
      w.brake_impulse *= warm;
      const bool locks = v.settings.differential != differential::open && w.def.drive_share > 0;
      w.lock_impulse *= locks && w.state.attached ? warm : 0;
      make_wheel_rows(s, w, v.host_rate > 0 ? coasting : 0);
    });
    apply_controls(s, v, step);
  });
}

/// Tells the host's bodies what a wheel gave them, and fills in its report.
template <int Dim, class Real>
void finish_wheel(scene<Dim, Real>& s, wheel<Dim, Real>& w, Real step, Real head_start) {
  const wheel_rows<Dim, Real>& now = w.now;
  const auto record = [&](const wheel_row<Dim, Real>& row, index other) {
    const joint_impulse<Dim, Real> p = row.along.unit * row.total;
    s.mirrors.record(other, {-p.linear, -p.about_a}, s.bodies);
    s.mirrors.record(now.slot, {p.linear, p.about_b}, s.bodies);
    return p.linear;
  };
  s.mirrors.record(now.slot, now.aid * step - motion<Dim, Real>{{}, now.axle * now.hub_total},
                   s.bodies);
  if (now.wall) record(now.wall_row, now.wall.slot);
  w.angle -= 2 * pi<Real> * std::floor(w.angle / (2 * pi<Real>));
  wheel_state<Dim, Real>& state =
      w.state = {.spin = w.state.spin, .steer = w.state.steer, .attached = w.state.attached};
  w.stance.reset();
  w.ground_velocity = {};
  w.compression = 0;
  w.bound_for = now.bound_for;
  if (!now.ground) return;

  vec<Dim, Real> impulse;
  for (const wheel_row<Dim, Real>& row : now.rows) impulse += record(row, now.ground.slot);
  const underfoot<Dim, Real> ground(s.bodies, now);
  const auto extension = [&](const motion<Dim, Real>& of_ground, const motion<Dim, Real>& own) {
    return now.rows[0].along.rate(of_ground, own) * now.per_facing;
  };
  Real hit_length = now.ground.length + extension(ground.travel, s.bodies.travels[now.slot].value);
  w.compression = maximum(w.def.strut.travel - hit_length, Real(0));
  hit_length -= extension(ground.body.velocity, s.bodies.velocity(now.slot)) * head_start * step;
  const vec<Dim, Real> lever = now.mount + now.down * hit_length + now.ground.reach;
  w.ground_velocity =
      velocity_at(ground.body.velocity, s.bodies.between(now.ground.slot, now.slot) + lever);
  if (hit_length >= w.def.strut.travel && now.rows[0].total <= 0) return;

  state.compression = maximum(w.def.strut.travel - hit_length, Real(0));
  state.compression_ratio = compression_ratio(w.def.strut, hit_length);
  state.grounded = true;
  state.load = maximum(now.rows[0].total / step, Real(0));
  state.force = impulse / step;
  state.slip_ratio = now.slip_share.y;
  if constexpr (Dim == 3) state.slip_sine = now.slip_share.z;
  state.slip_speed = length(now.slip);
  state.point = s.bodies.position(now.slot) + lever;
  state.normal = now.ground.normal;
  state.ground = s.name_of(now.ground.slot);
  state.surface = now.ground.surface;
  if (absolute(w.spin) * w.def.radius + state.slip_speed > s.in_units(number<Real>(crawl_speed)))
    return;
  const vec<Dim, Real> on_chassis = inverse(s.bodies.poses[now.slot].value.rotation) * lever;
  w.stance = {on_ground(s.bodies, now, on_chassis), on_chassis};
}

template <int Dim, class Real>
void finish_vehicles(scene<Dim, Real>& s, Real step) {
  s.vehicles.each([&](index, vehicle<Dim, Real>& v) {
    v.each_wheel([&](wheel<Dim, Real>& w) { finish_wheel(s, w, step, v.head_start); });
  });
}

}  // namespace jounce::inline JOUNCE_ISA::detail
