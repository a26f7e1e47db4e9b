/// \file
/// Before the substeps: places and casts every wheel, and wakes what must move.
#pragma once

#include <jounce/world/vehicle/tyre_contacts.hpp>
#include <jounce/world/vehicle/wheel_terms.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Places a vehicle's wheels for this step, and gives a box round all that they may reach.
template <int Dim, class Real>
bounds<Dim, Real> place_wheels(const body_manager<Dim, Real>& bodies, vehicle<Dim, Real>& v,
                               Real step) {
  bounds<Dim, Real> box;
  index turned_slot = no_index;
  rotation<Dim, Real> half_way;  // Rows hold for the whole step, so a wheel points as it will then.
  for (wheel<Dim, Real>& w : v.wheels) {
    wheel_place<Dim, Real>& now = w.now;
    now.slot = w.body ? bodies.slot_of(w.body) : no_index;
    now.ground.slot = now.wall.slot = no_index;
    now.loaded_cell_count = 0;
    now.stop_is_contact = false;
    now.bound_for = now.climbing = std::nullopt;
    if (!w.body) continue;
    const rotation<Dim, Real> turn = bodies.poses[now.slot].value.rotation;
    const motion<Dim, Real>& velocity = bodies.velocity(now.slot);
    if (std::exchange(turned_slot, now.slot) != now.slot) {
      half_way = turned<Dim, Real>(turn, velocity.angular * (step / 2));
      v.collider_slot = bodies.first_slot_of(now.slot);
    }
    const vec<Dim, Real> mount = now.mount = turn * mount_of(bodies, v, w);
    const vec<Dim, Real> down = now.down = turn * w.down;
    const vec<Dim, Real> path = now.path =
        (velocity_at(velocity, mount) - w.ground_velocity) * step;
    now.axle = rotated_axis(half_way, w.axle);
    const vec<Dim, Real> top = bodies.position(now.slot) + mount;
    box = merged(box, swept_bounds(top, top + down * w.def.strut.travel,
                                   w.def.radius * Real(1.125) +
                                       taxicab(path) * (1 + absolute(v.head_start))));
  }
  return box;
}

/// Whether its engine has yet to come to idle, or its gearbox to finish a shift.
template <int Dim, class Real>
bool is_revving(const vehicle<Dim, Real>& v) {
  if (!v.has_flywheel()) return false;
  const drivetrain<Real>& d = *v.settings.drivetrain;
  return v.engine.shifting > 0 || absolute(v.engine.rpm - d.idle_rpm) > d.top_rpm / 1000;
}

/// Wakes a chassis that has reason to move, and the ground under one that is awake. True if
/// anything was asleep.
template <int Dim, class Real>
bool wake_for_wheel(body_manager<Dim, Real>& bodies, const world_settings<Dim, Real>& settings,
                    const vehicle<Dim, Real>& v, const wheel<Dim, Real>& w) {
  const wheel_hit<Dim, Real>& ground = w.now.ground;
  bool restless =
      v.changed || (w.state.attached && is_revving(v)) ||
      absolute(w.state.spin) * w.def.radius > in_units(settings, settings.sleep_speed) ||
      (w.state.attached && absolute(v.controls.throttle) + absolute(w.controls.torque) > 0);
  if (bodies.is_asleep(w.now.slot)) {
    const Real compression = ground ? maximum(w.def.strut.travel - ground.length, Real(0)) : 0;
    restless = restless || absolute(compression - w.compression) > w.def.radius / 200 ||
               (w.state.grounded && ground &&
                (ground.surface.friction != w.state.surface.friction ||
                 ground.surface.velocity != w.state.surface.velocity ||
                 is_nonzero(bodies.velocity(ground.slot))));
    if (!restless) return false;
  }
  bool woke = false;
  const auto wake = [&](index slot) {
    woke = woke || bodies.is_asleep(slot);
    bodies.wake(slot);
  };
  if (restless) {
    wake(w.now.slot);
    host_proxy<Dim, Real>* const host = bodies.proxy_in(w.now.slot);
    if (host != nullptr && host->is_dynamic()) bodies.hosts.wake(*host, bodies);
  }
  for (const index slot : {ground.slot, w.now.wall.slot}) {
    if (slot != no_index && bodies.is_asleep(slot)) wake(slot);
  }
  return woke;
}

/// Places every wheel, and lists the colliders near each vehicle. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool list_nearby_colliders(vehicle_set<Dim, Real>& vehicles,
                                         const collision_context<Dim, Real>& context) {
  const buffer<collider<Dim, Real>>& colliders = context.scratch.colliders;
  const index count = colliders.size();
  if (!vehicles.boxes.reset(count + vehicles.all.size())) return false;
  for (index i = 0; i < count; ++i) vehicles.boxes.add(colliders[i].box, i, 1);
  const vec<Dim, Real> skyward = normalized(-context.settings.gravity);
  vehicles.all.each([&](index at, vehicle<Dim, Real>& v) {
    const bool hosted =
        v.chassis && context.bodies.proxy_in(context.bodies.slot_of(v.chassis)) != nullptr;
    const int substeps = count_substeps(context.settings, v.substep_rate, context.step);
    v.skyward = skyward;
    v.host_rate = hosted ? 1 / context.step : 0;
    v.head_start = hosted ? own_step_share<Real>(substeps) - context.bodies.hosts.step_share() : 0;
    vehicles.boxes.add(place_wheels(context.bodies, v, context.step), count + at, -1);
  });
  bool complete = true;
  vehicles.pairs.clear();
  vehicles.boxes.each_pair([&](index i, index j) {
    const body_pair pair{maximum(i, j) - count, minimum(i, j)};
    const bool is_chassis = vehicles.all[pair.a].collider_slot == colliders[pair.b].slot;
    complete = complete && (is_chassis || vehicles.pairs.push(pair));
  });
  return complete && vehicles.nearby.build(vehicles.all.extent(), [&](auto add) {
    for (const body_pair& pair : vehicles.pairs) add(pair.a, pair.b);
  });
}

/// Leaves out the wheels of a chassis that sleeps, and notes which have torn off.
template <int Dim, class Real>
void enlist_wheels(const body_manager<Dim, Real>& bodies, vehicle<Dim, Real>& v) {
  v.changed = false;
  v.each_wheel([&](wheel<Dim, Real>& w) {
    if (const cell_patch<Dim, Real>* const patch = bodies.patch_in(w.now.slot))
      w.state.attached = !v.soft_chassis ||
                         bodies.name_of(bodies.cell_slot_of(*patch)).soft_body == v.soft_chassis;
    if (bodies.is_asleep(w.now.slot)) w.now.slot = no_index;
  });
}

/// Casts every wheel, sleepers' too, so that they notice the ground go. It needs the colliders, and
/// finds our own contacts again if it wakes anything. False if out of memory.
template <int Dim, class Real, class Backend>
[[nodiscard]] bool cast_wheels(vehicle_set<Dim, Real>& vehicles,
                               const collision_context<Dim, Real>& context, Backend& backend) {
  if (vehicles.all.size() == 0) return true;
  if (!list_nearby_colliders(vehicles, context)) return false;
  body_manager<Dim, Real>& bodies = context.bodies;
  buffer<collider<Dim, Real>>& colliders = context.scratch.colliders;
  bool woke = false;
  vehicles.all.each([&](index at, vehicle<Dim, Real>& v) {
    v.each_wheel([&](wheel<Dim, Real>& w) {
      wheel_cast<Dim, Real, Backend>{bodies, backend, colliders.view(), vehicles.nearby[at], v, w}
          .run();
      woke = wake_for_wheel(bodies, context.settings, v, w) || woke;
    });
  });
  bool complete = true;
  each_squashed(
      vehicles, bodies, colliders, [&](const wheel<Dim, Real>& w, collider<Dim, Real>& soft) {
        if (bodies.is_asleep(soft.slot) == bodies.is_asleep(w.now.slot)) return;
        complete = complete && make_probes(context, soft, context.step);
        each_tyre_contact(bodies, context.scratch, w, soft, [&](const contact_point<Dim, Real>& p) {
          woke = true;
          bodies.wake(p.a);
          bodies.wake(p.b);
        });
      });
  if (!complete || (woke && !find_own_contacts(context))) return false;
  each_squashed(
      vehicles, bodies, colliders, [&](const wheel<Dim, Real>& w, collider<Dim, Real>& soft) {
        if (!soft.active || bodies.is_asleep(w.now.slot)) return;
        complete = complete && make_probes(context, soft, context.step);
        each_tyre_contact(bodies, context.scratch, w, soft, [&](const contact_point<Dim, Real>& p) {
          complete = complete && context.found.push(p);
        });
      });
  return complete && add_hard_stops(vehicles, bodies, context.found);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
