/// \file
/// Decides which stiff bodies ride on frames in this step, and hands each its loads afterwards.
/// Derivation: docs/math/frames.md.
#pragma once

#include <algorithm>

#include <jounce/lattice/sampled_region.hpp>
#include <jounce/world/collide/context.hpp>
#include <jounce/world/island/island_set.hpp>
#include <jounce/world/soft/relaxation.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The mass of all that would have to move with a slot. 0 for what cannot move.
template <int Dim, class Real>
Real inverse_mass_of_whole(const body_manager<Dim, Real>& bodies, index slot) {
  if (!bodies.is_cell(slot)) return bodies.inverse_mass(slot);
  const lattice_instance<Dim, Real>& soft = bodies.instance(bodies.owners[slot].at);
  const index piece = soft.cells[soft.cell_at(slot)].piece;
  return soft.frames.is_carried()
             ? 1 / soft.frames.pieces[piece].mass
             : bodies.inverse_mass(slot) / static_cast<Real>(soft.components[piece].count);
}

template <int Dim, class Real>
Real closing_speed(const body_manager<Dim, Real>& bodies, const contact_point<Dim, Real>& p) {
  return dot(
      velocity_at(bodies.velocity(p.a), p.lever_a) - velocity_at(bodies.velocity(p.b), p.lever_b),
      p.normal);
}

/// A mass M that meets a cell of mass m at a speed v presses it in by about 1.5 v sqrt(M / m) / r,
/// where r is the substep rate that the cell's joints need. True if that could dent or be seen.
template <int Dim, class Real>
bool is_hard_blow(const body_manager<Dim, Real>& bodies, const contact_point<Dim, Real>& p,
                  const lattice_instance<Dim, Real>& soft, index slot, Real step) {
  const Real speed = closing_speed(bodies, p);
  if (speed * step <= maximum(p.gap, Real(0))) return false;
  const Real ratio = bodies.inverse_mass(slot) /
                     (inverse_mass_of_whole(bodies, p.a) + inverse_mass_of_whole(bodies, p.b));
  const Real harmless = minimum(soft.summary.safe_strain, number<Real>(0.05)) * soft.made.spacing;
  return number<Real>(1.5) * speed * square_root(ratio) > harmless * soft.summary.substep_rate;
}

/// Not a rope or a cloth, nor a body that its own weight would press in by a tenth of a spacing,
/// were it to stand on one cell. That is about 4 g / r^2 for each of its cells.
template <int Dim, class Real>
bool could_pass_for_rigid(const lattice_instance<Dim, Real>& soft, const vec<Dim, Real>& gravity) {
  const auto is_thin = [](const instance_cell<Dim, Real>& cell) { return cell.is_thin; };
  return 4 * length(gravity) * static_cast<Real>(soft.living_cells) <
             squared(soft.summary.substep_rate) * soft.made.spacing / 10 &&
         2 * static_cast<index>(std::count_if(soft.cells.begin(), soft.cells.end(), is_thin)) <=
             soft.cells.size();
}

/// A fast body finds contacts all round it, in case it is deflected. A carried one that will strike
/// nothing cannot be, so it needs none with the distant ground.
template <int Dim, class Real>
void drop_idle_contacts(const collision_context<Dim, Real>& context) {
  body_manager<Dim, Real>& bodies = context.bodies;
  const auto frames_at = [&](index slot) -> frame_state<Dim, Real>* {
    return bodies.is_cell(slot) ? &bodies.instance(bodies.owners[slot].at).frames : nullptr;
  };
  bodies.soft_bodies.instances.each([](index, lattice_instance<Dim, Real>& soft) {
    soft.frames.is_coasting =
        soft.frames.is_carried() && soft.pull <= 0 && soft.accelerations.empty();
  });
  for (const contact_point<Dim, Real>& p : context.found) {
    if (closing_speed(bodies, p) * context.step < maximum(p.gap, Real(0)) + p.radius / 8) continue;
    for (frame_state<Dim, Real>* const frames : {frames_at(p.a), frames_at(p.b)}) {
      if (frames != nullptr) frames->is_coasting = false;
    }
  }
  context.found.erase_if([&](const contact_point<Dim, Real>& p) {
    return bodies.is_cell(p.b) && frames_at(p.b)->is_coasting && bodies.inverse_mass(p.a) <= 0 &&
           p.gap > p.radius / 2 + context.fall() +
                       maximum(closing_speed(bodies, p) * context.step, Real(0));
  });
}

/// After contacts are found. A body that needs more substeps than the world takes anyway is carried
/// once it has been calm for a tenth of a second, until something is about to strike it. One that
/// is stiffer than any substeps allow is always carried. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool choose_regimes(const collision_context<Dim, Real>& context,
                                  vehicle_set<Dim, Real>& vehicles) {
  body_manager<Dim, Real>& bodies = context.bodies;
  const auto crash_time = number<Real>(0.04);
  const auto free_up = [&](index slot, auto is_struck) {
    if (slot == no_index || !bodies.is_cell(slot)) return;
    lattice_instance<Dim, Real>& soft = bodies.instance(bodies.owners[slot].at);
    if (soft.frames.crash_time >= crash_time || soft.needs_frames() ||
        soft.summary.substep_rate <= context.settings.substep_rate || !is_struck(soft))
      return;
    if (soft.frames.is_carried()) soft.disturb();
    soft.frames.calm_time = -context.step;
    soft.frames.crash_time = crash_time;
  };
  bool any_stiff = false;
  bodies.soft_bodies.instances.each([&](index, lattice_instance<Dim, Real>& soft) {
    soft.frames.crash_time = maximum(soft.frames.crash_time - context.step, Real(0));
    soft.frames.is_chassis = false;
    any_stiff = any_stiff || soft.needs_frames() ||
                soft.summary.substep_rate > context.settings.substep_rate;
  });
  if (!any_stiff) return true;
  for (const contact_point<Dim, Real>& p : context.found) {
    for (const index slot : {p.a, p.b})
      free_up(slot, [&](const lattice_instance<Dim, Real>& soft) {
        return !p.is_self && is_hard_blow(bodies, p, soft, slot, context.step);
      });
  }
  vehicles.all.each([&](index, vehicle<Dim, Real>& v) {
    v.each_wheel([&](const wheel<Dim, Real>& w) {
      if (v.soft_chassis)
        bodies.instance(bodies.owners[bodies.first_slot_of(w.now.slot)].at).frames.is_chassis =
            true;
      free_up(w.now.wall.slot, tiling::always);
      // A wheel that meets a wall or its hard stop strikes its chassis.
      const Real closing = w.now.ground ? -dot(w.now.path, w.now.ground.normal) : 0;
      if (v.soft_chassis &&
          ((w.now.wall && w.now.wall.length < -dot(w.now.path, w.now.wall.normal)) ||
           (w.now.ground && w.now.ground.length < closing)))
        free_up(bodies.first_slot_of(w.now.slot), tiling::always);
    });
  });

  bool complete = true;
  bodies.soft_bodies.instances.each([&](index, lattice_instance<Dim, Real>& soft) {
    const bool gains =
        soft.summary.substep_rate > context.settings.substep_rate && soft.can_be_carried();
    if (soft.sleep.asleep() || soft.frames.is_carried() || !(gains || soft.needs_frames())) return;
    if (!soft.needs_frames()) {
      // One at rest will fall asleep, and should do so in its true shape. A car may only be idling.
      const bool is_moving = taxicab(soft.range.velocities.upper) > soft.made.spacing;
      if (!(is_moving || soft.frames.is_chassis) ||
          !could_pass_for_rigid(soft, context.settings.gravity))
        return;
      const bool is_calm = wobble_of(soft, bodies) < number<Real>(calm_speed) * soft.made.spacing;
      soft.frames.calm_time =
          minimum(soft.frames.calm_time + context.step, is_calm ? Real(1) : Real(0));
      if (soft.frames.calm_time < number<Real>(0.1)) return;
    }
    complete = carry(soft, bodies) && complete;
    for (const index at : soft.patches) bodies.patches[at].is_placed = false;
  });
  drop_idle_contacts(context);
  return complete;
}

/// A rigid body would bump from probe to probe. So on a round face, the contact moves to where the
/// sphere of that face would touch, if that is near or will be within the step.
template <int Dim, class Real>
void roll_on_curve(const body_manager<Dim, Real>& bodies, contact_point<Dim, Real>& p, Real step) {
  const lattice_instance<Dim, Real>& soft = bodies.instance(bodies.owners[p.b].at);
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
    const lattice_instance<Dim, Real>& soft = bodies.instance(bodies.owners[slot].at);
    if (!soft.frames.is_carried()) return slot;
    const index cell = soft.cell_at(slot);
    offset = soft.frames.pieces[soft.cells[cell].piece].pose.rotation *
             (soft.frames.cells[cell].place.position + soft.frames.cells[cell].shift.linear);
    bodies.owners[soft.frame_slot(cell)].holds_frame = true;
    return soft.frame_slot(cell);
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
void strain_carried_bodies(body_manager<Dim, Real>& bodies, const island_members& members,
                           const buffer<contact_point<Dim, Real>>& solved,
                           const vehicle_set<Dim, Real>& vehicles,
                           const record<pose<Dim, Real>>* start, Real step) {
  const auto carried_at = [&](index slot) -> lattice_instance<Dim, Real>* {
    if (!bodies.is_cell(slot)) return nullptr;
    lattice_instance<Dim, Real>& soft = bodies.instance(bodies.owners[slot].at);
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

  for (const index at : members.instances) {
    lattice_instance<Dim, Real>& soft = bodies.instance(at);
    if (!soft.frames.is_carried()) continue;
    const bool was_settled = soft.frames.is_settled;
    relaxation<Dim, Real>(soft, bodies, start).run(step);
    if (was_settled && soft.frames.is_settled) continue;
    bodies.collect_patches_on(soft);
    for (const index i : soft.patches) bodies.patches[i].is_placed = false;
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
