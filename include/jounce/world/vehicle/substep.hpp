/// \file
/// Vehicles during the substeps: dealt into batches, and solved.
#pragma once

#include <jounce/world/vehicle/ground_search.hpp>
#include <jounce/world/vehicle/wheel_report.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Whether a vehicle shares a body that can move with anything else in its group.
template <int Dim, class Real>
bool needs_own_batch(const body_manager<Dim, Real>& bodies, vehicle<Dim, Real>& v, index at) {
  bool alone = v.soft_chassis || bodies.handles[v.chassis.index].vehicles[0] != at;
  v.each_wheel([&](const wheel<Dim, Real>& w) {
    alone = alone || (w.now.ground && bodies.inverse_mass(w.now.ground.slot) > 0);
  });
  return alone;
}

/// Deals the vehicles of each group, `members_of(group)`, into batches. False if out of memory.
template <int Dim, class Real, class MembersOf>
[[nodiscard]] bool batch_vehicles(vehicle_set<Dim, Real>& vehicles,
                                  const body_manager<Dim, Real>& bodies, index group_count,
                                  MembersOf members_of) {
  buffer<vehicle_batch<Dim, Real>>& batches = vehicles.batches;
  batches.clear();
  if (!vehicles.first_batches.assign(std::size_t{group_count} + 1, 0) ||
      !vehicles.loners.reserve(vehicles.all.size()))
    return false;
  index wheels = 0;
  bool complete = true;
  const auto open_batch = [&](index at, bool alone) {
    const vehicle<Dim, Real>& v = vehicles.all[at];
    complete = complete && batches.push({{at}, 1, wheels, v.wheels.size(), alone, !v.soft_chassis});
    wheels += v.wheels.size();
  };
  const auto join_batch = [&](index at, index group) {
    const index open = minimum(batches.size() - vehicles.first_batches[group], index{8});
    for (index back = 1; back <= open; ++back) {
      vehicle_batch<Dim, Real>& batch = batches[batches.size() - back];
      if (batch.wheel_count != vehicles.all[at].wheels.size() ||
          batch.count == batch.vehicles.size())
        continue;
      batch.vehicles[batch.count++] = at;
      return;
    }
    open_batch(at, false);
  };
  for (index group = 0; group < group_count; ++group) {
    vehicles.loners.clear();
    for (const index at : members_of(group)) {
      if (needs_own_batch(bodies, vehicles.all[at], at))
        vehicles.loners.push_reserved(at);
      else
        join_batch(at, group);
    }
    for (const index at : vehicles.loners) open_batch(at, true);
    vehicles.first_batches[group + 1] = batches.size();
  }
  return complete && vehicles.wheels.resize(maximum(vehicles.wheels.size(), wheels));
}

/// The row that stops a tyre at a wall. A host moves the chassis for `coasting` seconds at its
/// present velocity, whatever we do.
template <int Dim, class Real>
void make_wall_row(const body_store<Dim, Real>& bodies, wheel_place<Dim, Real>& now,
                   Real coasting) {
  const index wall = now.wall.slot;
  const vec<Dim, Real> lever = now.mount + now.wall.reach;
  now.wall_row = bodies.axis_between(wall, now.slot, lever_on(bodies, wall, now.slot, lever), lever,
                                     now.wall.normal);
  now.wall.length += now.wall_row.rate(bodies.velocity(wall), bodies.velocity(now.slot)) * coasting;
  now.wall_total = 0;
}

/// Fits the last impulses to the `substeps` of this step, and reads the controls.
template <int Dim, class Real>
void begin_vehicle(body_manager<Dim, Real>& bodies, vehicle<Dim, Real>& v, int substeps,
                   Real step) {
  const Real h = step / static_cast<Real>(substeps);
  const Real warm = carry_over_between(std::exchange(v.last_substep, h), h).scale;
  v.coasting = v.host_rate > 0 ? (1 - own_step_share<Real>(substeps)) * step : 0;
  v.work = 0;
  v.drive_impulse *= warm;
  v.shared_drive = true;
  for (const wheel<Dim, Real>& w : v.wheels)
    v.shared_drive = v.shared_drive && w.def.drive_share <= 0;
  v.each_wheel([&](wheel<Dim, Real>& w) {
    if (v.host_rate > 0) bodies.proxy_in(w.now.slot)->stand_on_wheels();
    if (!w.now.ground) w.has.impulse = w.has.flex = {};
    w.has.impulse = w.has.impulse * warm;
    w.has.brake_impulse *= warm;
    w.has.lock_impulse *= warm;
    w.wall_impulse *= w.now.wall ? warm : 0;
    if (w.now.wall) make_wall_row(bodies, w.now, v.coasting);
  });
  apply_controls(bodies, v, step);
}

template <int Dim, class Real>
void load_batch(vehicle_set<Dim, Real>& vehicles, body_manager<Dim, Real>& bodies,
                vehicle_batch<Dim, Real>& batch) {
  using wide = pack<Real>;
  const auto owner = [&](index lane) -> vehicle<Dim, Real>& {
    return vehicles.all[batch.vehicle_in(lane)];
  };
  set_lanes<Real>(batch.drive, [&](index lane) { return drive_of(owner(lane)); });
  wide coasting{};
  for (index lane = 0; lane < wide::width; ++lane) {
    vehicle<Dim, Real>& v = owner(lane);
    set_lane<Real>(batch.host_rate, lane, v.host_rate);
    set_lane<Real>(coasting, lane, v.coasting);
    batch.has_flywheels = batch.has_flywheels || v.has_flywheel();
    for (index i = 0; i < batch.wheel_count; ++i) {
      wheel<Dim, Real>& w = v.wheels[i];
      wheel_lanes<Dim, Real>& to = vehicles.wheels[batch.first_wheel + i];
      to.wheels[lane] = w.now.slot == no_index ? nullptr : &w;
      batch.walled = batch.walled || (w.now.slot != no_index && w.now.wall);
      if (v.settings.axles[w.def.axle])
        batch.axle_count = maximum(batch.axle_count, w.def.axle + 1);
      to.partners[lane] = partner_of(v, i);
      to.chassis_slots.set(lane, w.now.slot);
      to.ground_slots.set(lane, w.now.ground ? w.now.ground.slot : ground_slot);
    }
  }
  if (batch.has_flywheels)
    set_lanes<Real>(batch.crank, [&](index lane) { return owner(lane).crank; });

  batch_solver<Dim, Real> solver(batch, vehicles.wheels, bodies);
  solver.each_wheel([&](wheel_lanes<Dim, Real>& w, const mover<Dim, wide>& chassis) {
    set_lanes<Real>(w.rows.is, [&](index lane) {
      return terms_of(owner(lane), *w.wheels[lane], owner(lane).wheels[w.partners[lane]]);
    });
    set_lanes<Real>(w.rows.has, [&](index lane) { return w.wheels[lane]->has; });
    wheel_stand<Dim, wide> stand;
    set_lanes<Real>(stand, [&](index lane) { return stand_of(bodies, *w.wheels[lane]); });
    const auto turn_of = [&](const lane_indices<Real>& at) {
      return gather<inertia<Dim, wide>, Real>(bodies.inverse_inertias.data(), at);
    };
    // Cells bear the load at their centres.
    const wide turns(w.wheels[0]->now.is_on_cells() ? 0 : 1);
    w.rows.prepare(stand, solver.ground_under(w), chassis, turn_of(w.ground_slots) * turns,
                   turn_of(w.chassis_slots), coasting);
  });
}

/// The vehicles of one group. Solvers of different groups may run at once.
template <int Dim, class Real>
class vehicle_solver {
 public:
  vehicle_solver(vehicle_set<Dim, Real>& vehicles, body_store<Dim, Real>& bodies, index group,
                 std::span<const index> members, Real units_per_metre)
      : vehicles_(vehicles),
        bodies_(bodies),
        batches_(vehicles.batches_of(group)),
        members_(members),
        units_per_metre_(units_per_metre) {}

  void warm_start(const substep<Real>& h) {
    each_batch(h, [](auto& solver, const auto& clock) { solver.warm_start(clock); });
    push_at_walls(
        [](const vehicle<Dim, Real>&, const wheel<Dim, Real>& w) { return w.wall_impulse; });
  }

  void solve(const substep<Real>& h) {
    each_batch(h, [&](auto& solver, const auto& clock) { solver.solve(clock, vehicles_.tyres); });
    push_at_walls([&](const vehicle<Dim, Real>& v, wheel<Dim, Real>& w) {
      const axis<Dim, Real>& row = w.now.wall_row;
      const mover<Dim, Real>& wall = bodies_.movers[w.now.wall.slot].value;
      const mover<Dim, Real>& chassis = bodies_.movers[w.now.slot].value;
      const Real least = wheel_clock<Real>{h, units_per_metre_, v.host_rate}.least_parting(
          w.now.wall.length,
          row.rate(bodies_.travels[w.now.wall.slot].value, bodies_.travels[w.now.slot].value));
      const Real more = maximum((least - row.rate(wall.velocity, chassis.velocity)) *
                                    inverse_or_zero(row.response(wall, chassis)),
                                -w.wall_impulse);
      w.wall_impulse += more;
      return more;
    });
  }

 private:
  using wide = pack<Real>;

  /// Calls `pass(batch_solver, wheel_clock)`.
  template <class Pass>
  void each_batch(const substep<Real>& h, Pass pass) {
    for (vehicle_batch<Dim, Real>& batch : batches_) {
      batch_solver<Dim, Real> solver(batch, vehicles_.wheels, bodies_);
      pass(solver, wheel_clock<wide>{{wide(h.length), wide(h.rate), wide(h.recovery)},
                                     wide(units_per_metre_),
                                     batch.host_rate,
                                     wide(static_cast<Real>(batch.wheel_count))});
    }
  }

  /// Gives each tyre that is at a wall `impulse_for(vehicle, wheel)` more of an impulse.
  template <class ImpulseFor>
  void push_at_walls(ImpulseFor impulse_for) {
    bool walled = false;
    for (const vehicle_batch<Dim, Real>& batch : batches_) walled = walled || batch.walled;
    if (!walled) return;
    for (const index at : members_) {
      vehicles_.all[at].each_wheel([&](wheel<Dim, Real>& w) {
        if (!w.now.wall) return;
        const Real impulse = impulse_for(vehicles_.all[at], w);
        mover<Dim, Real> wall = bodies_.movers[w.now.wall.slot].value;
        w.now.wall_row.give(impulse, wall, bodies_.movers[w.now.slot].value);
        if (wall.inverse_mass > 0) bodies_.velocity(w.now.wall.slot) = wall.velocity;
        w.now.wall_total += impulse;
      });
    }
  }

  vehicle_set<Dim, Real>& vehicles_;
  body_store<Dim, Real>& bodies_;
  std::span<vehicle_batch<Dim, Real>> batches_;
  std::span<const index> members_;
  Real units_per_metre_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
