/// \file
/// Changes that reach across the parts of a world: what goes, wakes or moves with what.
#pragma once

#include <jounce/world/body/adding.hpp>
#include <jounce/world/soft/compaction.hpp>
#include <jounce/world/soft/cutting.hpp>
#include <jounce/world/soft/mirror.hpp>
#include <jounce/world/state.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
status set_tag(world_state<Dim, Real>& s, std::uint8_t tag) {
  // Joints and vehicles need one of these.
  if (s.bodies.handles.extent() > 0 || s.bodies.soft_bodies.handles.extent() > 0)
    return error{error_code::bad_value, "the tag must be set before anything is added"};
  s.bodies.handles.set_tag(tag);
  s.bodies.soft_bodies.handles.set_tag(tag);
  s.joints.all.set_tag(tag);
  s.vehicles.all.set_tag(tag);
  return {};
}

template <int Dim, class Real>
status change_settings(world_state<Dim, Real>& s, const world_settings<Dim, Real>& to) {
  if (const status valid = validate(to); !valid) return valid;
  const world_settings<Dim, Real> old = std::exchange(s.settings, to);
  s.bodies.wake_all();
  if (to.substep_rate == old.substep_rate && to.max_substep_rate == old.max_substep_rate) return {};
  if (s.joints.all.size() > 0) s.joints.changed = true;
  s.bodies.soft_bodies.instances.each([&](index, lattice_instance<Dim, Real>& soft) {
    soft.release();
    for (index piece = 0; piece < soft.components.size(); ++piece)
      tune_component(soft, piece, s.bodies, to);
    soft.sum_components();
  });
  return {};
}

/// Wakes a body, those joined to it and any that it may be holding up.
template <int Dim, class Real>
void wake_around(world_state<Dim, Real>& s, body_id id) {
  const body_entry& body = s.bodies.handles[id.index];
  s.bodies.wake(body.slot);
  if (s.bodies.is_own_dynamic(body.slot)) return;  // Its island has them all.
  for (const index at : body.joints) s.joints.wake(s.bodies, at);
  if (const rigid_body<Dim, Real>* const rigid = s.bodies.rigid_in(body.slot))
    s.bodies.disturb(*rigid);
}

/// Its joints go with it, and any vehicle that has no wheel elsewhere.
template <int Dim, class Real>
void remove_body(world_state<Dim, Real>& s, body_id id) {
  const body_entry attached = {.joints = std::move(s.bodies.handles[id.index].joints),
                               .vehicles = std::move(s.bodies.handles[id.index].vehicles)};
  for (const index at : attached.joints) s.joints.remove(s.bodies, at);
  for (const index at : attached.vehicles) {
    if (!s.vehicles.all[at].lose_wheels_on(id)) s.vehicles.all.remove(at);
  }
  remove_bare_body(s.bodies, id);
}

template <int Dim, class Real>
void remove_joint(world_state<Dim, Real>& s, joint_id id) {
  s.joints.remove(s.bodies, id.index);
}

/// Takes the wheels of the vehicle `at` off their bodies. The patches that it made go with it.
template <int Dim, class Real>
void release_wheels(world_state<Dim, Real>& s, const vehicle<Dim, Real>& v, index at) {
  for (const wheel<Dim, Real>& w : v.wheels) {
    if (!w.body) continue;
    s.bodies.handles[w.body.index].vehicles.erase(at);
    s.bodies.wake(s.bodies.slot_of(w.body));
    if (v.soft_chassis) remove_body(s, w.body);
  }
}

template <int Dim, class Real>
void remove_vehicle(world_state<Dim, Real>& s, vehicle_id id) {
  const vehicle<Dim, Real> old = std::move(s.vehicles.all[id.index]);
  s.vehicles.all.remove(id.index);
  release_wheels(s, old, id.index);
}

/// After a lattice instance's cells were split, removed, moved or given new masses.
template <int Dim, class Real>
void refresh_patches(world_state<Dim, Real>& s, lattice_instance<Dim, Real>& soft) {
  for (index i = 0; i < soft.patches.size();) {
    cell_patch<Dim, Real>& patch = s.bodies.patches[soft.patches[i]];
    if (!keep_to_one_piece(patch, soft)) {
      remove_body(s, patch.handle);
      continue;
    }
    const vec<Dim, Real> centre = patch.rest_centre;
    const Real mass = patch.mass;
    s.bodies.collect(patch);
    if (patch.rest_centre != centre || patch.mass != mass) {  // Anchors stay where they were.
      s.joints.move_anchors(s.bodies.handles[patch.handle.index],
                            [&](vec<Dim, Real>& anchor) { anchor -= patch.rest_centre - centre; });
    }
    ++i;
  }
}

/// The anchors on its patches go with it.
template <int Dim, class Real>
status mirror_soft_body(world_state<Dim, Real>& s, lattice_instance<Dim, Real>& soft, index piece) {
  const auto is_on_piece = [&](index at) {
    return soft.cells[s.bodies.patches[at].cells[0]].piece == piece;
  };
  for (const index at : soft.patches) {
    if (is_on_piece(at) && !s.bodies.handles[s.bodies.patches[at].handle.index].vehicles.empty())
      return error{error_code::bad_value, "a soft body with wheels cannot be mirrored"};
  }
  mirror_piece(soft, s.bodies, piece);
  for (const index at : soft.patches) {
    if (!is_on_piece(at)) continue;
    s.bodies.collect(s.bodies.patches[at]);
    s.joints.move_anchors(s.bodies.handles[s.bodies.patches[at].handle.index],
                          [](vec<Dim, Real>& anchor) { anchor = reflected(anchor); });
  }
  return {};
}

/// If out of memory, it stays as it is.
template <int Dim, class Real>
void compact_instance(world_state<Dim, Real>& s, lattice_instance<Dim, Real>& soft) {
  buffer<index>& numbers = s.bodies.soft_bodies.scratch.chosen;
  if (!compact(soft, s.bodies, numbers)) return;
  for (const index at : soft.patches) {
    for (index& cell : s.bodies.patches[at].cells) cell = numbers[cell];
    s.bodies.patches[at].reaches.clear();
    s.joints.changed = true;  // Its first slot has moved.
  }
}

/// After a lattice instance has lost joints or cells. It goes when it has no cells.
template <int Dim, class Real>
void settle_after_damage(world_state<Dim, Real>& s, index at) {
  lattice_instance<Dim, Real>& soft = s.bodies.instance(at);
  s.bodies.wake(soft.range.first);
  refresh_patches(s, soft);
  if (soft.living_cells == 0) {
    s.bodies.release(soft.range.first, soft.range.count + 1);
    s.bodies.soft_bodies.instances.remove(at);
  } else if (is_mostly_removed(soft)) {
    compact_instance(s, soft);
  }
}

template <int Dim, class Real>
void remove_soft_body(world_state<Dim, Real>& s, soft_body_id id) {
  const index at = s.bodies.soft_bodies.handles[id.index].instance;
  remove_piece(s.bodies.soft_bodies, s.bodies, id.index);
  settle_after_damage(s, at);
}

/// To every soft body that the tool meets, or `only` one. See soft/cutting.hpp.
template <int Dim, class Real, class Tool>
result<std::uint32_t> damage_soft_bodies(world_state<Dim, Real>& s, const Tool& tool,
                                         soft_body_id only) {
  soft_body_set<Dim, Real>& set = s.bodies.soft_bodies;
  if (only && !set.handles.contains(only)) return set.handles.admit(only, stale_soft_body).error();
  const soft_body_entry target = only ? set.handles[only.index] : soft_body_entry{};
  std::uint32_t count = 0;
  for (index at = only ? target.instance : 0;
       at < (only ? target.instance + 1 : set.instances.extent()); ++at) {
    if (!set.instances.alive(at) || !tool.meets(set.instances[at].box)) continue;
    const std::uint32_t edition = set.instances[at].edition;
    const result<std::uint32_t> harmed = tool.deal(set, s.bodies, s.events, {at, target.piece});
    if (!harmed) return harmed;
    if (*harmed > 0 || set.instances[at].edition != edition) settle_after_damage(s, at);
    count += *harmed;
  }
  return count;
}

template <int Dim, class Real>
result<std::uint32_t> cut_soft_bodies(world_state<Dim, Real>& s, const blade<Dim, Real>& edge,
                                      soft_body_id only) {
  if (const status valid = validate(edge); !valid) return valid.error();
  return damage_soft_bodies(s, cut<Dim, Real>{edge, s.settings}, only);
}

template <int Dim, class Real>
result<std::uint32_t> remove_cells_within(world_state<Dim, Real>& s, const vec<Dim, Real>& point,
                                          Real radius, soft_body_id only) {
  if (const status valid = validate_ball(point, radius); !valid) return valid.error();
  return damage_soft_bodies(s, hole_punch<Dim, Real>{point, radius}, only);
}

template <int Dim, class Real>
status explode(body_manager<Dim, Real>& bodies, const vec<Dim, Real>& point, Real radius,
               Real speed) {
  const status valid =
      first_failure({validate_ball(point, radius),
                     require({{is_within(speed, limits::distance), "speed must be finite"}})});
  if (!valid) return valid;
  const auto throw_out = [&](index slot) {
    const vec<Dim, Real> offset = bodies.position(slot) - point;
    if (length(offset) >= radius) return false;
    bodies.wake(slot);
    bodies.velocity(slot).linear += normalized(offset) * (speed * (1 - length(offset) / radius));
    return true;
  };
  bodies.rigids.each([&](index, const rigid_body<Dim, Real>& body) {
    if (body.is_dynamic()) throw_out(body.slot);
  });
  bodies.soft_bodies.instances.each([&](index, lattice_instance<Dim, Real>& soft) {
    if (!overlap(soft.box, bounds_around(point, radius))) return;
    for (index cell = 0; cell < soft.cells.size(); ++cell) {
      if (soft.cells[cell].piece != no_index && throw_out(soft.slot(cell))) soft.disturb();
    }
  });
  return {};
}

}  // namespace jounce::inline JOUNCE_ISA::detail
