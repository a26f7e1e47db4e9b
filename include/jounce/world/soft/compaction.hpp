/// \file
/// Rebuilds a lattice instance without its removed cells, so that it costs what is left of it.
#pragma once

#include <jounce/world/soft/building.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Once under a quarter is left, and under half of what the last rebuild kept. So all the rebuilds
/// of a body together cost less than making it did.
template <int Dim, class Real>
bool is_mostly_removed(const lattice_instance<Dim, Real>& soft) {
  return soft.cells.size() > 64 &&
         soft.living_cells < minimum(soft.cells.size() / 4, soft.compacted_at / 2);
}

template <int Dim, class Real>
bool has_living_end(const lattice_instance<Dim, Real>& soft, index joint) {
  const link<Real>& ends = soft.joints.links[joint];
  return soft.cells[soft.cell_at(ends.a)].piece != no_index ||
         soft.cells[soft.cell_at(ends.b)].piece != no_index;
}

/// Numbers the cells that stay: the living, and the removed ones that they were joined to. Those
/// keep the record of broken joints, which skins, gas and `damage` go by.
template <int Dim, class Real>
index number_kept_cells(const lattice_instance<Dim, Real>& soft, buffer<index>& numbers) {
  index count = 0;
  for (index cell = 0; cell < soft.cells.size(); ++cell) {
    bool stays = soft.cells[cell].piece != no_index;
    for (const bond& each : soft.bonds[cell]) stays = stays || has_living_end(soft, each.joint);
    numbers[cell] = stays ? count++ : no_index;
  }
  return count;
}

/// Into an instance that has its slots. `numbers` gives each cell's new index.
template <int Dim, class Real>
[[nodiscard]] bool copy_kept(const lattice_instance<Dim, Real>& from, const buffer<index>& numbers,
                             lattice_instance<Dim, Real>& to) {
  const auto renumbered = [&](index cell) { return cell == no_index ? no_index : numbers[cell]; };
  const auto new_slot = [&](index slot) { return to.slot(numbers[from.cell_at(slot)]); };
  bool complete = to.components.append(from.components.view()) &&
                  to.materials.append(from.materials.view()) &&
                  to.patches.append(from.patches.view());
  for (component<Real>& piece : to.components) piece.first = renumbered(piece.first);
  for (index at = 0; complete && at < from.cells.size(); ++at) {
    if (numbers[at] == no_index) continue;
    instance_cell<Dim, Real> cell = from.cells[at];
    cell.next = cell.piece == no_index ? no_index : renumbered(cell.next);
    cell.previous = cell.piece == no_index ? no_index : renumbered(cell.previous);
    cell.surface.first = to.surfels.size();
    complete = to.cells.push(cell) && to.surfels.append(from.surfels_of(at)) &&
               (from.accelerations.empty() || to.accelerations.push(from.accelerations[at]));
  }
  for (index id = 0; complete && id < from.joints.links.size(); ++id) {
    const link<Real>& joint = from.joints.links[id];
    if (has_living_end(from, id)) {
      complete = to.joints.links.reserve(std::size_t{to.joints.links.size()} + 1) &&
                 to.joints.add_copy(from.joints, id, new_slot(joint.a), new_slot(joint.b));
    } else if (joint.hops == 1) {
      ++to.damage.dropped_joints;
    }
  }
  for (auto element : from.crush.elements) {
    if (element.rest_volume <= 0) continue;
    for (index& slot : element.slots) slot = new_slot(slot);
    element.impulse = 0;
    complete = complete && to.crush.elements.push(element);
  }
  return complete && to.crush.build({}, 0) && build_indexes(to) && arrange_joints(to) &&
         (from.gas.cavities.empty() || reserve_cavities(to));
}

/// For an instance that is awake. Leaves each cell's new index in `numbers`. False, with nothing
/// changed, if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool compact(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                           buffer<index>& numbers) {
  if (!numbers.resize(soft.cells.size())) return false;
  const index count = number_kept_cells(soft, numbers);
  const index first = bodies.acquire(count + 1, bodies.owners[soft.range.first]);
  if (first == no_index) return false;
  lattice_instance<Dim, Real> to{.memory = soft.memory,
                                 .joints = {soft.memory, first + count},
                                 .damage = {.memory = soft.memory,
                                            .break_allowance = soft.damage.break_allowance,
                                            .dropped_joints = soft.damage.dropped_joints},
                                 .def = soft.def,
                                 .made = soft.made,
                                 .surface_reach = soft.surface_reach,
                                 .blade_count = soft.blade_count,
                                 .compacted_at = soft.living_cells,
                                 .main_component = soft.main_component,
                                 .edition = soft.edition + 1,
                                 .gyration = soft.gyration,
                                 .last_substep = soft.last_substep,
                                 .energy_credit = soft.energy_credit};
  to.range.first = first;
  to.range.velocities = soft.range.velocities;
  to.crush.floor = soft.crush.floor;
  if (!copy_kept(soft, numbers, to)) {
    bodies.release(first, count + 1);
    return false;
  }
  for (index cell = 0; cell < soft.cells.size(); ++cell) {
    if (numbers[cell] != no_index) bodies.copy(soft.slot(cell), to.slot(numbers[cell]));
  }
  if (!soft.gas.cavities.empty()) trace_cavities(to, false);
  to.targets.swap(soft.targets);
  to.steer = soft.steer;
  bodies.release(soft.range.first, soft.range.count + 1);
  soft = std::move(to);
  soft.sum_components();
  soft.measure_box(bodies);
  return true;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
