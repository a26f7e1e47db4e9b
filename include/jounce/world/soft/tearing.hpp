/// \file
/// Takes joints and cells out of a lattice instance, and works out what pieces are left.
#pragma once

#include <jounce/world/events.hpp>
#include <jounce/world/soft/building.hpp>
#include <jounce/world/soft/resurfacing.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
joint_event<Dim, Real> cell_joint_event(const lattice_instance<Dim, Real>& soft,
                                        const body_store<Dim, Real>& bodies, index joint,
                                        Real size) {
  const link<Real>& ends = soft.joints.links[joint];
  const component<Real>& piece = soft.components[soft.cells[soft.cell_at(ends.a)].piece];
  return {.soft_body = piece.id ? piece.id : piece.parent,
          .cell_a = soft.cells[soft.cell_at(ends.a)].source,
          .cell_b = soft.cells[soft.cell_at(ends.b)].source,
          .position = bodies.position(ends.a) + bodies.between(ends.a, ends.b) / 2,
          .size = size};
}

template <int Dim, class Real>
void note_topology_change(lattice_instance<Dim, Real>& soft) {
  ++soft.edition;
  soft.sum_components();
  if (!soft.gas.cavities.empty()) trace_cavities(soft, false);
}

/// One round of damage: any number of calls of `sever` and `remove_cell`, then `finish`. Every
/// search starts at the damage and stops as soon as it can, so the cost follows the damage.
template <int Dim, class Real>
class tear {
 public:
  tear(soft_body_set<Dim, Real>& set, body_store<Dim, Real>& bodies,
       event_queues<Dim, Real>& events, index at, std::span<const cut_face<Dim, Real>> cuts = {})
      : set_(set),
        bodies_(bodies),
        events_(events),
        at_(at),
        soft_(set.instances[at]),
        first_new_component_(soft_.components.size()),
        cuts_(cuts) {}

  /// Makes room to sever this many joints. Without it, call nothing else.
  [[nodiscard]] bool reserve(index joint_count) {
    const std::size_t splits = minimum(joint_count, soft_.range.count);
    set_.scratch.exposed.clear();
    const std::size_t resurfaced = minimum(2 * joint_count, soft_.range.count) + cuts_.size();
    return set_.scratch.marks.resize(maximum(set_.scratch.marks.size(), soft_.range.count)) &&
           set_.scratch.flood.resize(maximum(set_.scratch.flood.size(), soft_.range.count)) &&
           set_.scratch.exposed.reserve(std::size_t{2} * joint_count) &&
           (soft_.surfels.empty() && cuts_.empty()
                ? true
                : soft_.surfels.reserve(soft_.surfels.size() + resurfaced * most_surfels<Dim>)) &&
           soft_.components.reserve(soft_.components.size() + splits) &&
           set_.handles.reserve(static_cast<index>(splits));
  }

  void sever(index joint) {
    soft_.release();
    const link<Real> ends = soft_.joints.links[joint];
    if (!ends.alive) return;
    drop(joint);
    if (ends.hops > 1) return;
    const index a = soft_.cell_at(ends.a);
    const index b = soft_.cell_at(ends.b);
    for (const index cell : {a, b}) {
      soft_.cells[cell].on_edge = true;
      set_.scratch.exposed.push_reserved(cell);
    }
    drop_simplices(a, [&](index corner) { return corner == b; });
    split_if_parted(a, b);
  }

  void remove_cell(index cell) {
    soft_.release();
    for (const bond& each : soft_.bonds[cell]) sever(each.joint);
    soft_.erase_cell(cell, bodies_);
  }

  /// What is attached to the instance must then be told: see world/edits.hpp.
  void finish() {
    finish([] {});
  }
  /// Calls `before_events()` once the pieces and their surfaces are known.
  template <class Call>
  void finish(Call before_events) {
    soft_.disturb();
    for (const index cell : set_.scratch.exposed) {
      drop_bridges(cell);
      for (const bond& each : soft_.neighbours(cell)) {
        if (soft_.made.reach > 2 && each.cell != no_index) drop_bridges(each.cell);
      }
    }
    resurface_cells();
    before_events();
    name_components();
    note_topology_change(soft_);
  }

 private:
  void drop(index joint) {
    events_.broken.add(
        cell_joint_event(soft_, bodies_, joint, soft_.joints.force(joint, soft_.last_substep)));
    soft_.unjoin(joint);
  }

  /// Those at a cell that have a corner for which `is_lost` holds.
  template <class IsLost>
  void drop_simplices(index cell, IsLost is_lost) {
    for (const index i : soft_.simplices[cell]) {
      for (const index slot : soft_.crush.elements[i].slots) {
        if (is_lost(soft_.cell_at(slot))) soft_.crush.elements[i].rest_volume = 0;
      }
    }
  }

  /// Floods outward from both cells in turn, one from each end of the queue. If the floods meet,
  /// the piece is whole. If one runs dry first, it has covered the smaller of two pieces.
  void split_if_parted(index a, index b) {
    const std::uint64_t base = set_.scratch.last_mark + 1;
    set_.scratch.last_mark += 2;
    const auto queued = [&](index side, index i) -> index& {
      return set_.scratch.flood[side == 0 ? i : soft_.range.count - 1 - i];
    };
    std::array<index, 2> size{1, 1};
    set_.scratch.marks[queued(0, 0) = a] = base;
    set_.scratch.marks[queued(1, 0) = b] = base + 1;
    for (index next = 0;; ++next) {
      for (index side = 0; side < 2; ++side) {
        if (next == size[side]) return split_off(next, [&](index i) { return queued(side, i); });
        for (const bond& each : soft_.neighbours(queued(side, next))) {
          if (each.cell == no_index || set_.scratch.marks[each.cell] == base + side) continue;
          if (set_.scratch.marks[each.cell] >= base) return;
          set_.scratch.marks[queued(side, size[side]++) = each.cell] = base + side;
        }
      }
    }
  }

  template <class CellAt>
  void split_off(index count, CellAt cell_at) {
    const component<Real> from = soft_.components[soft_.cells[cell_at(0)].piece];
    const index piece = soft_.components.size();
    soft_.components.push_reserved(
        {.parent = from.id ? from.id : from.parent, .summary = from.summary});
    for (index i = 0; i < count; ++i) soft_.move_cell(cell_at(i), piece);
    for (index i = 0; i < count; ++i) {
      if (soft_.cells[cell_at(i)].on_edge)
        drop_simplices(cell_at(i),
                       [&](index corner) { return soft_.cells[corner].piece != piece; });
    }
  }

  /// A long joint lasts only while its cells are still that few hops apart. So none bridges a
  /// crack, and a cell with no neighbours has none.
  void drop_bridges(index cell) {
    if (soft_.made.reach == 1) return;
    const std::uint64_t base = set_.scratch.last_mark + 1;  // A mark is base + hops.
    set_.scratch.last_mark += limits::reach + 1;
    buffer<index>& queue = set_.scratch.flood;
    set_.scratch.marks[queue[0] = cell] = base;
    for (index next = 0, size = 1; next < size && set_.scratch.marks[queue[next]] <
                                                      base + static_cast<index>(soft_.made.reach);
         ++next) {
      for (const bond& each : soft_.neighbours(queue[next])) {
        if (each.cell == no_index || set_.scratch.marks[each.cell] >= base) continue;
        set_.scratch.marks[queue[size++] = each.cell] = set_.scratch.marks[queue[next]] + 1;
      }
    }
    for (const bond& each : soft_.bonds[cell].subspan(soft_.cells[cell].neighbours)) {
      if (each.cell == no_index) continue;
      const std::uint64_t mark = set_.scratch.marks[each.cell];
      if (mark < base || mark > base + soft_.joints.links[each.joint].hops) drop(each.joint);
    }
  }

  void resurface_cells() {
    const std::uint64_t done = ++set_.scratch.last_mark;
    for (const cut_face<Dim, Real>& cut : cuts_) {
      soft_.set_surface(cut.cell, cut.surface);
      set_.scratch.marks[cut.cell] = done;
    }
    soft_.blade_count += cuts_.empty() ? 0U : 1U;
    for (const index cell : set_.scratch.exposed) {
      if (std::exchange(set_.scratch.marks[cell], done) == done ||
          soft_.cells[cell].piece == no_index)
        continue;
      cell_surface<Real> surface;
      if (soft_.cells[cell].surface.count > 0)
        surface = append_surfels(soft_, hull_builder(soft_, cell).torn());
      soft_.set_surface(
          cell, surface.count > 0 ? surface : cell_surface<Real>{.reach = soft_.made.radius});
    }
  }

  /// Of the components that came from one soft body the largest takes its handle, and the rest get
  /// new ones.
  void name_components() {
    for (index piece = first_new_component_; piece < soft_.components.size(); ++piece) {
      const soft_body_id parent = soft_.components[piece].parent;
      index& holder = set_.handles[parent.index].piece;
      if (soft_.components[piece].count <= soft_.components[holder].count) continue;
      soft_.components[holder].id = {};
      soft_.components[holder].parent = parent;
      soft_.components[holder = piece].id = parent;
    }
    for (index at = 0; at < soft_.components.size(); ++at) {
      component<Real>& piece = soft_.components[at];
      if (piece.count == 0 && piece.id) set_.handles.remove(std::exchange(piece.id, {}).index);
      if (piece.count == 0 || piece.id) continue;
      piece.id = set_.handles.add({{at_, at}, set_.handles[piece.parent.index].user});
      const cluster<Dim, Real> c = measure(soft_, bodies_, cells_of_component(soft_, at));
      events_.split.add(
          {piece.parent, piece.id, bodies_.origins[soft_.range.first].value + c.centre, c.mass});
    }
  }

  soft_body_set<Dim, Real>& set_;
  body_store<Dim, Real>& bodies_;
  event_queues<Dim, Real>& events_;
  index at_;
  lattice_instance<Dim, Real>& soft_;
  index first_new_component_;
  std::span<const cut_face<Dim, Real>> cuts_;  ///< The cells that a blade has passed.
};

/// Removes one soft body, with no events.
template <int Dim, class Real>
void remove_piece(soft_body_set<Dim, Real>& set, body_store<Dim, Real>& bodies, index handle) {
  const soft_body_entry where = set.handles[handle];
  lattice_instance<Dim, Real>& soft = set.instances[where.instance];
  soft.release();
  set.handles.remove(handle);
  soft.components[where.piece].id = {};
  if (soft.components[where.piece].count <
      soft.living_cells)  // Or else the whole instance will go.
    soft.each_joint(where.piece, [&](index joint) { soft.unjoin(joint); });
  soft.each_cell(where.piece, [&](index cell) { soft.erase_cell(cell, bodies); });
  note_topology_change(soft);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
