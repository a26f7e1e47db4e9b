/// \file
/// What must hold of a lattice instance that has been read. Each check may rely on those above it.
#pragma once

#include <jounce/world/soft/building.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <class Real>
bool is_rate(Real substep_rate) {
  return is_within(substep_rate, 60000);
}

/// It has just the rows that its material calls for.
template <int Dim, class Real>
bool has_rows_for(const joint_set<Dim, Real>& joints, index id, const material<Real>& m) {
  return joints.pins.contains(id) == (m.type == joint_type::pin) &&
         joints.springs.contains(id) == (m.type == joint_type::spring) &&
         joints.twists.contains(id) == m.angular_limit.has_value() &&
         joints.tethers.contains(id) == (m.length_ratio > 0) &&
         joints.bends.contains(id) == (m.type == joint_type::pin && joints.links[id].bending > 0) &&
         is_non_negative(joints.links[id].stiffness_ratio) &&
         is_non_negative(joints.links[id].made_distance);
}

/// Each living cell is in the list of its component, and each living component has a handle.
template <int Dim, class Real>
bool has_whole_components(lattice_instance<Dim, Real>& soft, index at,
                          const pool<piece_settings<Dim, Real>, soft_body_id>& handles) {
  index unlisted = 0;
  for (index next_source = 0; const instance_cell<Dim, Real>& cell : soft.cells) {
    if (cell.source < next_source || cell.source >= soft.made.cell_count) return false;
    next_source = cell.source + 1;
    if (!is_point(cell.rest) || !is_within(cell.scale, 10)) return false;
    if (cell.piece != no_index && cell.mass <= 0) return false;
    if (cell.surface.count > minimum(most_surfels<Dim>, soft.surfels.size()) ||
        cell.surface.first > soft.surfels.size() - cell.surface.count)
      return false;
    unlisted += cell.piece != no_index ? 1U : 0U;
  }
  for (index i = 0; i < soft.components.size(); ++i) {
    const component<Real>& piece = soft.components[i];
    index count = 0;
    index previous = no_index;
    for (index cell = piece.first; cell != no_index; cell = soft.cells[cell].next, ++count) {
      if (cell >= soft.cells.size() || soft.cells[cell].piece != i ||
          soft.cells[cell].previous != std::exchange(previous, cell))
        return false;
    }
    const soft_body_entry* const named = handles.find(piece.id);
    const bool has_handle = named != nullptr && named->instance == at && named->piece == i;
    if (count != piece.count || (count > 0 ? !has_handle : static_cast<bool>(piece.id)))
      return false;
    if (!is_rate(piece.summary.substep_rate) || !is_within(piece.summary.growth, 10)) return false;
    unlisted -= count;
  }
  if (unlisted != 0 || soft.main_component >= soft.components.size() ||
      soft.components[soft.main_component].count == 0)
    return false;
  soft.sum_components();
  return true;
}

template <int Dim, class Real>
bool has_possible_settings(const lattice_instance<Dim, Real>& soft) {
  for (const material<Real>& m : soft.materials) {
    if (!validate(m) || m.type != soft.materials[0].type) return false;
  }
  return !soft.materials.empty() && validate(soft.def) && soft.made.reach >= 1 &&
         soft.made.reach <= limits::reach && soft.made.spacing > 0 && soft.made.radius > 0 &&
         soft.gyration > 0 && soft.made.gyration > 0 && soft.made.cell_volume > 0 &&
         (!soft.frames.is_carried() || (soft.frames.cells.size() == soft.cells.size() &&
                                        soft.frames.pieces.size() == soft.components.size())) &&
         (soft.accelerations.empty() || soft.accelerations.size() == soft.cells.size());
}

/// Each joins living cells of one piece, and those between neighbours come first.
template <int Dim, class Real>
bool has_whole_joints(const lattice_instance<Dim, Real>& soft) {
  const buffer<link<Real>>& links = soft.joints.links;
  for (index id = 0; id < links.size(); ++id) {
    const link<Real>& joint = links[id];
    const index piece = soft.cells[soft.cell_at(joint.a)].piece;
    if (joint.material >= soft.materials.size() || joint.hops < 1 || joint.hops > soft.made.reach)
      return false;
    if (joint.hops == 1 && id > 0 && links[id - 1].hops > 1) return false;
    if (joint.alive && (piece == no_index || piece != soft.cells[soft.cell_at(joint.b)].piece ||
                        !has_rows_for(soft.joints, id, soft.material_of(id))))
      return false;
  }
  return true;
}

template <int Dim, class Real>
bool has_whole_simplices(const lattice_instance<Dim, Real>& soft) {
  for (const auto& each : soft.crush.elements) {
    for (const index slot : each.slots) {
      if (soft.cell_at(slot) >= soft.cells.size()) return false;
      if (each.rest_volume > 0 && soft.cells[soft.cell_at(slot)].piece == no_index) return false;
    }
  }
  return true;
}

/// A tear looks for long joints only near itself, so each must span no more hops than it says.
/// `near_to` is working memory, with no_index for each cell.
template <int Dim, class Real>
bool has_local_joints(const lattice_instance<Dim, Real>& soft, buffer<index>& near_to) {
  for (index cell = 0; cell < soft.range.count; ++cell) {
    index neighbours = 0;
    for (const bond& each : soft.bonds[cell])
      neighbours += soft.joints.links[each.joint].hops == 1 ? 1U : 0U;
    if (neighbours > 6 * (Dim - 1)) return false;
    for (const bond& each : soft.neighbours(cell)) {
      if (each.cell != no_index) near_to[each.cell] = cell;
    }
    const auto beside = [&](index at, auto holds) {
      for (const bond& each : soft.neighbours(at)) {
        if (each.cell != no_index && holds(each.cell)) return true;
      }
      return false;
    };
    const auto one_hop = [&](index at) { return near_to[at] == cell; };
    const auto two_hops = [&](index at) { return beside(at, one_hop); };
    for (const bond& each : soft.bonds[cell].subspan(soft.cells[cell].neighbours)) {
      if (each.cell >= cell || two_hops(each.cell)) continue;
      if (soft.joints.links[each.joint].hops < 3 || !beside(each.cell, two_hops)) return false;
    }
  }
  return true;
}

template <int Dim, class Real>
bool has_whole_cavities(const lattice_instance<Dim, Real>& soft) {
  for (const index cell : soft.gas.walls) {
    if (cell >= soft.range.count) return false;
  }
  for (const cavity<Real>& hole : soft.gas.cavities) {
    if (hole.first >= soft.gas.walls.size() || hole.count > soft.gas.walls.size() - hole.first)
      return false;
  }
  return true;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
