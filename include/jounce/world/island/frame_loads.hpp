/// \file
/// Hands the contacts and wheels of carried bodies to their frames, and the loads back to their
/// cells. Derivation: docs/math/frames.md.
#pragma once

#include <jounce/world/collide/context.hpp>
#include <jounce/world/island/island_set.hpp>
#include <jounce/world/soft/relaxation.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A rigid body would bump from probe to probe. So on a round face, the contact moves to where the
/// sphere of that face would touch, if that is near or will be within the step.
template <int Dim, class Real>
void roll_on_curve(const body_manager<Dim, Real>& bodies, contact_point<Dim, Real>& p, Real step) {
  const lattice_instance<Dim, Real>& soft = bodies.instance_in(p.b);
  const index cell = soft.cell_at(p.b);
  if (p.probe > 0 || soft.surfels_of(cell).empty() || soft.surfels_of(cell)[0].curvature <= 0)
    return;
  const surfel<Dim, Real>& face = soft.surfels_of(cell)[0];
  const Real radius = soft.growth_of(cell) / face.curvature;
  const vec<Dim, Real> normal =
      (soft.cells_turn() ? soft.frames.pieces[soft.cells[cell].piece].pose.rotation *
                               soft.frames.cells[cell].place.rotation
                         : turn_of(soft, bodies, cell)) *
      face.normal;
  const vec<Dim, Real> move = (-p.normal - normal) * (radius - face.radius * soft.growth_of(cell));
  if (length(move) >
      2 * (soft.radius_of(cell) + magnitude(bodies.velocity(p.b).angular) * radius * step))
    return;
  if (soft.cells[cell].surface.count > 1 && length(move) > soft.radius_of(cell)) return;
  p.lever_a += move;
  p.lever_b += move;
  p.gap += dot(move, p.normal);
}

/// Makes the frames take the contacts and wheels that their cells met.
template <int Dim, class Real>
void redirect_to_frames(const collision_context<Dim, Real>& context,
                        vehicle_set<Dim, Real>& vehicles) {
  body_manager<Dim, Real>& bodies = context.bodies;
  const auto redirect = [&](index slot, vec<Dim, Real>& offset) {
    if (!bodies.is_cell(slot)) return slot;
    const lattice_instance<Dim, Real>& soft = bodies.instance_in(slot);
    if (!soft.frames.is_carried()) return slot;
    const index cell = soft.cell_at(slot);
    offset = soft.frames.pieces[soft.cells[cell].piece].pose.rotation *
             (soft.frames.cells[cell].place.position + soft.frames.cells[cell].shift.linear);
    bodies.owners[soft.piece_slot(cell)].holds_frame = true;
    bodies.owners[soft.piece_slot(cell)].is_pliant = !soft.needs_frames();
    return soft.piece_slot(cell);
  };
  for (contact_point<Dim, Real>& p : context.found) {
    p.taker_a = redirect(p.a, p.offset_a);
    p.taker_b = redirect(p.b, p.offset_b);
    if (bodies.owners[p.taker_b].holds_frame && !bodies.is_cell(p.a))
      roll_on_curve(bodies, p, context.step);
  }
  context.found.erase_if([](const contact_point<Dim, Real>& p) { return p.taker_a == p.taker_b; });
  vehicles.all.each([&](index, vehicle<Dim, Real>& v) {
    v.each_wheel([&](wheel<Dim, Real>& w) {
      vec<Dim, Real> unused;
      if (w.now.wall) w.now.wall.slot = redirect(w.now.wall.slot, unused);
      if (w.now.ground) w.now.ground.slot = redirect(w.now.ground.slot, unused);
      w.now.is_on_frame = w.now.ground && bodies.owners[w.now.ground.slot].holds_frame;
    });
  });
}

/// After a step, for the carried bodies among some islands' members.
template <int Dim, class Real>
void load_carried_bodies(body_manager<Dim, Real>& bodies, const island_members& members,
                         const buffer<contact_point<Dim, Real>>& solved,
                         const vehicle_set<Dim, Real>& vehicles, Real step) {
  const auto carried_at = [&](index slot) -> lattice_instance<Dim, Real>* {
    if (!bodies.is_cell(slot)) return nullptr;
    lattice_instance<Dim, Real>& soft = bodies.instance_in(slot);
    return soft.frames.is_carried() ? &soft : nullptr;
  };
  const auto to_frame = [](const lattice_instance<Dim, Real>& soft, index cell) {
    return inverse(soft.frames.pieces[soft.cells[cell].piece].pose.rotation);
  };
  const auto load = [&](lattice_instance<Dim, Real>& soft, index cell,
                        const motion<Dim, Real>& force) {
    soft.frames.cells[cell].load +=
        {to_frame(soft, cell) * force.linear, rotated_axis(to_frame(soft, cell), force.angular)};
  };
  bool any = false;
  for (const index at : members.instances) {
    lattice_instance<Dim, Real>& soft = bodies.instance(at);
    if (!soft.frames.is_carried()) continue;
    any = true;
    for (carried_cell<Dim, Real>& cell : soft.frames.cells) cell.load = {};
    for (index cell = 0; cell < soft.accelerations.size(); ++cell) {
      if (soft.cells[cell].piece != no_index)
        load(soft, cell,
             motion<Dim, Real>{soft.accelerations[cell].linear,
                               soft.accelerations[cell].angular * soft.gyration} *
                 soft.cells[cell].mass);
    }
    for (const index i : soft.patches) {
      const cell_patch<Dim, Real>& patch = bodies.patches[i];
      const motion<Dim, Real> acceleration =
          motion<Dim, Real>{patch.taken.linear / patch.mass,
                            patch.inverse_inertia_now(bodies) * patch.taken.angular} *
          (1 / step);
      for (const index cell : patch.cells) {
        const motion<Dim, Real> own =
            motion_of_cell(soft, bodies, cell, bodies.poses[patch.slot].value.position,
                           acceleration) *
            soft.cells[cell].mass;
        load(soft, cell, {own.linear, own.angular * soft.gyration});
      }
    }
  }
  if (!any) return;

  for (const index i : members.contacts) {
    const contact_point<Dim, Real>& p = solved[i];
    for (const bool is_b : {false, true}) {
      lattice_instance<Dim, Real>* const soft =
          dot(p.total, p.normal) > 0 ? carried_at(is_b ? p.b : p.a) : nullptr;
      if (soft == nullptr) continue;
      const index cell = soft->cell_at(is_b ? p.b : p.a);
      const Real sign = is_b ? 1 : -1;
      load(*soft, cell,
           acting_at(p.total * (sign / step),
                     soft->cells_turn() ? (is_b ? p.lever_b : p.lever_a) : vec<Dim, Real>{}));
      if (soft->needs_frames() && p.approach * step > soft->made.spacing / 16)
        add_blow(*soft, cell, to_frame(*soft, cell) * p.normal * sign,
                 dot(p.total, p.normal) * p.approach / 2);
    }
  }
  for (const index at : members.vehicles) {
    for (const wheel<Dim, Real>& w : vehicles.all[at].wheels) {
      for (const auto [slot, share] : w.now.each_loaded_cell()) {
        if (lattice_instance<Dim, Real>* const soft =
                w.now.slot != no_index ? carried_at(slot) : nullptr)
          load(*soft, soft->cell_at(slot), {w.now.ground_total.linear * (-share / step), {}});
      }
    }
  }
}

/// Once it has its loads. Instances may run at once.
template <int Dim, class Real>
void strain_carried_body(body_manager<Dim, Real>& bodies, lattice_instance<Dim, Real>& soft,
                         const record<pose<Dim, Real>>* start, Real step) {
  const bool was_settled = soft.frames.is_settled;
  relaxation<Dim, Real>(soft, bodies, start).run(step);
  if (was_settled && soft.frames.is_settled) return;
  bodies.collect_patches_on(soft);
  for (const index i : soft.patches) bodies.patches[i].is_placed = false;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
