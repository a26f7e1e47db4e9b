/// \file
/// Finds what is in each sensor: a rigid body that is left out of the colliders.
#pragma once

#include <jounce/world/collide/probes.hpp>
#include <jounce/world/touch/touch_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Whether a sphere on the body in `slot` met a rigid body's shape at any time in this step.
template <int Dim, class Real>
bool has_met(const body_store<Dim, Real>& bodies, const rigid_body<Dim, Real>& body, index slot,
             const vec<Dim, Real>& centre, Real radius) {
  const pose<Dim, Real> where = shape_pose(body, bodies);
  const vec<Dim, Real> end = to_local(where, centre);
  const vec<Dim, Real> back = inverse(where.rotation) *
                              (bodies.travels[body.slot].value - bodies.travels[slot].value).linear;
  const Real gap = nearest(body.box(), end).distance - radius;
  return gap <= 0 ||
         (gap < length(back) && cast(body.box(), end, normalized(back), length(back), radius));
}

/// Calls `visit(slot)` for a rigid body that met a sensor, or for a cell of each piece that did.
template <int Dim, class Real, class Visit>
void each_sensed(const body_manager<Dim, Real>& bodies, const rigid_body<Dim, Real>& sensor,
                 index slot, Visit visit) {
  if (const rigid_body<Dim, Real>* const body = bodies.rigid_in(slot)) {
    // Its edges miss a sensor that is smaller than a face, so the sensor's nearest point asks too.
    const pose<Dim, Real> where = shape_pose(sensor, bodies);
    const vec<Dim, Real> closest =
        nearest(sensor.box(), to_local(where, bodies.position(slot))).point;
    bool met = has_met(bodies, *body, sensor.slot, where * closest, Real(0));
    each_edge_sphere(body->def.shape, [&](const vec<Dim, Real>& centre, Real radius) {
      met = met || has_met(bodies, sensor, slot, bodies.world_pose(slot) * centre, radius);
    });
    if (met && body->def.type != body_type::fixed) visit(slot);
    return;
  }
  const lattice_instance<Dim, Real>& soft = bodies.instance_in(slot);
  for (const component<Real>& piece : soft.components) {
    const auto meets = [&](index cell) {
      const index at = soft.slot(cell);
      if (!has_met(bodies, sensor, at, bodies.position(at), bounding_radius_of(soft, cell)))
        return false;
      bool met = false;
      each_ball_of(soft, bodies, cell, [&](const vec<Dim, Real>& centre, Real radius) {
        met = met || has_met(bodies, sensor, at, centre, radius);
      });
      return met;
    };
    index cell = piece.first;
    while (cell != no_index && !meets(cell)) cell = soft.cells[cell].next;
    if (cell != no_index) visit(soft.slot(cell));
  }
}

/// After the substeps. A sensor that moves wakes what is in its way. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool sense(const collision_context<Dim, Real>& context,
                         touch_set<Dim, Real>& touches) {
  body_manager<Dim, Real>& bodies = context.bodies;
  sweep<Dim, Real>& boxes = context.scratch.boxes;
  if (!boxes.reset(context.scratch.colliders.size() + bodies.rigids.size())) return false;
  bool complete = true;
  bounds<Dim, Real> all;
  for (const collider<Dim, Real>& c : context.scratch.colliders) all = merged(all, c.box);
  bodies.rigids.each([&](index, const rigid_body<Dim, Real>& body) {
    if (!body.is_sensor) return;
    const bool moves = is_nonzero(bodies.velocity(body.slot));
    const Real reach = taxicab(body.def.shape.half_extents) + taxicab(body.def.shape.offset) +
                       body.def.shape.radius;
    if (!moves && !overlap(bounds_around(bodies.position(body.slot), reach), all)) return;
    const bounds<Dim, Real> box = reach_of(body, bodies, context.step);
    boxes.add(box, body.slot, -1);
    if (moves && bodies.last_island > 0) complete = bodies.disturbed.push(box) && complete;
  });
  if (boxes.size() == 0) return true;
  for (const collider<Dim, Real>& c : context.scratch.colliders) boxes.add(c.box, c.slot, 1);
  boxes.each_pair([&](index slot, index other) {
    if (bodies.is_cell(slot) || !bodies.rigid_in(slot)->is_sensor) std::swap(slot, other);
    const rigid_body<Dim, Real>& sensor = *bodies.rigid_in(slot);
    if (!collides(sensor.def.filter, filter_of(bodies, bodies.owners[other]))) return;
    if (bodies.is_asleep(other)) return;
    each_sensed(bodies, sensor, other, [&](index inside) {
      auto* const pair = touches.find_or_add({sensor.handle}, bodies.name_of(inside));
      complete = complete && pair != nullptr;
      if (pair != nullptr) pair->touches = pair->reports = true;
    });
  });
  return complete;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
