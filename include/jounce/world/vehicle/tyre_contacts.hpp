/// \file
/// Where a wheel makes ordinary contacts: with a soft body that is too light to stand on, and at
/// its hard stop under a heavy load.
#pragma once

#include <jounce/world/vehicle/batch.hpp>
#include <jounce/world/vehicle/wheel_cast.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Calls `visit(contact_point)` for each of a lattice instance's probes that the tyre may touch in
/// this step. The tyre is a disc with round shoulders, fixed to the chassis where the ground now
/// holds it.
template <int Dim, class Real, class Visit>
void each_tyre_contact(const body_manager<Dim, Real>& bodies,
                       const collision_scratch<Dim, Real>& scratch, const wheel<Dim, Real>& w,
                       const collider<Dim, Real>& soft, Visit visit) {
  using vector = vec<Dim, Real>;
  const wheel_place<Dim, Real>& now = w.now;
  const Real shoulder = Dim == 2 ? w.def.radius : minimum(w.def.width / 2, w.def.radius);
  const vector hub = now.mount + now.down * clamped(now.ground.length, Real(0), w.def.strut.travel);
  // A patch has no contacts of its own, so one of its cells takes them, at its centre.
  const cell_patch<Dim, Real>* const patch = bodies.patch_in(now.slot);
  const index holder = patch != nullptr ? bodies.cell_slot_of(*patch) : now.slot;

  for (index i = soft.first_probe; i < soft.first_probe + soft.probe_count; ++i) {
    const probe<Dim, Real>& cell = scratch.probes[i];
    const probe_source<Dim, Real>& source = scratch.sources[i];
    const vector from_hub = bodies.between(now.slot, source.slot) + source.lever - hub;
    const vector flat = -cross(now.axle, cross(now.axle, from_hub));
    const vector outward =
        from_hub - normalized(flat) * minimum(length(flat), w.def.radius - shoulder);
    const meeting<Dim, Real> at{holder, normalized(outward),
                                length(outward) - shoulder - cell.radius};
    if (at.gap > cell.margin + length(now.path) || !is_unit(at.normal)) continue;
    const vector tread = from_hub - at.normal * cell.radius;
    const surface<Dim, Real> rubber{.friction = w.def.tyre.grip,
                                    .velocity = cross(now.axle * w.state.spin, tread)};
    visit(contact_at(source, bodies, at, patch != nullptr ? vector{} : lever_to(source, bodies, at),
                     rubber, surface_of(bodies, soft.owner)));
  }
}

/// Calls `visit(wheel, collider)` for each wheel that stands on other ground, and each lattice
/// instance near it that could not bear it.
template <int Dim, class Real, class Visit>
void each_squashed(vehicle_set<Dim, Real>& vehicles, const body_manager<Dim, Real>& bodies,
                   buffer<collider<Dim, Real>>& colliders, Visit visit) {
  vehicles.all.each([&](index at, vehicle<Dim, Real>& v) {
    for (const index i : vehicles.nearby[at]) {
      collider<Dim, Real>& soft = colliders[i];
      if (!collides(filter_of(bodies, soft.owner), v.settings.filter)) continue;
      v.each_wheel([&](const wheel<Dim, Real>& w) {
        if (w.now.ground && !can_bear(bodies, soft.owner, w) &&
            bodies.first_slot_of(w.now.ground.slot) != soft.slot)
          visit(w, soft);
      });
    }
  });
}

/// With no friction. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool make_stops_contacts(const body_store<Dim, Real>& bodies, vehicle<Dim, Real>& v,
                                       buffer<contact_point<Dim, Real>>& found) {
  bool complete = true;
  for (index i = 0; i < v.wheels.size(); ++i) {
    wheel_place<Dim, Real>& now = v.wheels[i].now;
    if (now.stop_is_contact || !now.ground || bodies.is_cell(now.ground.slot)) continue;
    now.stop_is_contact = true;
    const vec<Dim, Real> lever = now.mount + now.ground.reach;
    complete = complete && found.push({.a = now.ground.slot,
                                       .b = now.slot,
                                       .probe = ~i,
                                       .normal = now.ground.normal,
                                       .lever_a = bodies.between(now.ground.slot, now.slot) + lever,
                                       .lever_b = lever,
                                       .gap = -now.ground.length * dot(now.ground.normal, now.down),
                                       .radius = v.wheels[i].def.radius,
                                       .slop = v.wheels[i].def.radius / 200});
  }
  return complete;
}

/// A heavy body on a light chassis is held up only by contacts that are solved together, down to
/// the ground. So while one touches, each hard stop is such a contact. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool add_hard_stops(vehicle_set<Dim, Real>& vehicles,
                                  const body_manager<Dim, Real>& bodies,
                                  buffer<contact_point<Dim, Real>>& found) {
  bool complete = true;
  const auto add_under = [&](index load, index slot) {
    const rigid_body<Dim, Real>* const chassis = bodies.rigid_in(slot);
    const Real inverse_load = bodies.inverse_mass(load);
    if (chassis == nullptr || inverse_load <= 0 || 2 * inverse_load >= bodies.inverse_mass(slot))
      return;
    for (const index at : bodies.handles[chassis->handle.index].vehicles)
      complete = complete && make_stops_contacts(bodies, vehicles.all[at], found);
  };
  for (index i = 0, count = found.size(); i < count; ++i) {
    add_under(found[i].a, found[i].b);
    add_under(found[i].b, found[i].a);
  }
  return complete;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
