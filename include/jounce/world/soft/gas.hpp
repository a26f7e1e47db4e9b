/// \file
/// Gas in the holes of a lattice instance. A hole is a closed shell of walls that faces inwards,
/// and it holds gas if any of it is wet. A crack that reaches the outside joins its shell to the
/// outer one: the gas is gone. Derivation: docs/math/volume.md.
///
/// In 2D the joints between neighbours form a plane graph, and a shell is the sides round one face
/// of it. In 3D the walls are the faces that belong to just one whole tetrahedron.
#pragma once

#include <jounce/world/soft/instance.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

inline constexpr error no_closed_hole{
    error_code::bad_value, "pressure needs a closed hole, with walls 3 to 4 spacings thick"};

/// The i-th cell of a hole's walls, counting round and round.
template <class Real>
index corner_of(const gas_cavities<Real>& gas, const cavity<Real>& hole, index i) {
  return gas.walls[hole.first + i % hole.count];
}

/// The left side of the way from a cell to its n-th neighbour.
struct joint_side {
  index cell = 0;
  index way = 0;
};

/// The next side of the same face: at the far cell, the way that comes before the one back in the
/// order of bearings. As that order is strict, every face comes back to its start.
template <class Real>
joint_side next_side(const lattice_instance<2, Real>& soft, joint_side side) {
  const bond arrival = soft.neighbours(side.cell)[side.way];
  const auto bearing = [&](const bond& along) {
    const vec<2, Real> ahead = soft.cells[along.cell].rest - soft.cells[arrival.cell].rest;
    return std::pair(arc_tangent(ahead.y, ahead.x), along.joint);
  };
  const auto back = bearing({side.cell, arrival.joint});
  joint_side next{arrival.cell};
  std::pair best(false, std::pair(Real(-8), index{0}));
  for (index way = 0; const bond& each : soft.neighbours(arrival.cell)) {
    if (each.cell != no_index && std::pair(bearing(each) < back, bearing(each)) > best) {
      best = {bearing(each) < back, bearing(each)};
      next.way = way;
    }
    ++way;
  }
  return next;
}

/// Adds to the walls the open faces at a cell that no other corner has added, wound to face the
/// tetrahedron.
template <class Real>
void add_open_faces(lattice_instance<3, Real>& soft, index cell) {
  if (soft.cells[cell].traced != 0) return;
  constexpr index faces[4][3] = {{0, 1, 2}, {0, 3, 1}, {0, 2, 3}, {1, 3, 2}};
  for (const index i : soft.simplices[cell]) {
    for (index f = 0; f < 4 && soft.crush.elements[i].rest_volume > 0; ++f) {
      const simplex<3>& slots = soft.crush.elements[i].slots;
      const std::array face{slots[faces[f][0]], slots[faces[f][1]], slots[faces[f][2]]};
      bool is_open = std::count(face.begin(), face.end(), soft.slot(cell)) > 0;
      for (const index slot : face) is_open = is_open && soft.cells[soft.cell_at(slot)].traced == 0;
      for (const index j : soft.simplices[cell]) {
        if (!is_open || j == i || soft.crush.elements[j].rest_volume <= 0) continue;
        int shared = 0;
        for (const index slot : soft.crush.elements[j].slots)
          shared += slot == face[0] || slot == face[1] || slot == face[2] ? 1 : 0;
        is_open = shared < 3;
      }
      for (index k = 0; is_open && k < 3; ++k) soft.gas.walls.push_reserved(soft.cell_at(face[k]));
    }
  }
  soft.cells[cell].traced = 1;
}

/// Adds to the walls the whole shell that `start` is on.
template <int Dim, class Real>
void add_shell(lattice_instance<Dim, Real>& soft, const joint_side start) {
  buffer<index>& walls = soft.gas.walls;
  if constexpr (Dim == 2) {
    joint_side side = start;
    do {
      soft.cells[side.cell].traced |= static_cast<std::uint8_t>(1U << side.way);
      walls.push_reserved(side.cell);
      side = next_side(soft, side);
    } while (side.cell != start.cell || side.way != start.way);
  } else {
    index i = walls.size();
    for (add_open_faces(soft, start.cell); i < walls.size(); ++i) add_open_faces(soft, walls[i]);
  }
}

/// Marks the wall from one cell to the next. In 3D a cell is wet or dry as a whole.
template <int Dim, class Real>
void set_wet(lattice_instance<Dim, Real>& soft, index from, index to, bool is_wet) {
  std::uint8_t& wet = soft.cells[from].wet;
  for (index way = 0; way < (Dim == 2 ? soft.cells[from].neighbours : 1U); ++way) {
    if (Dim == 3 || soft.neighbours(from)[way].cell == to)
      wet = static_cast<std::uint8_t>(is_wet ? wet | 1U << way : wet & ~(1U << way));
  }
}

/// Of a hole whose cells are at `position(cell)`. Below 0 for an outer shell.
template <int Dim, class Real, class Position>
Real enclosed_volume(const gas_cavities<Real>& gas, const cavity<Real>& hole, Position position) {
  Real volume = 0;
  for (index i = 0; i < hole.count; i += Dim == 2 ? 1 : 3) {
    corners<Dim, Real> cone{position(corner_of(gas, hole, 0))};
    for (index k = 0; k < Dim; ++k) cone[k + 1] = position(corner_of(gas, hole, i + k));
    volume += signed_volume<Dim, Real>(cone);
  }
  return volume;
}

/// Lists the shells that hold gas. With `fill`, those are all holes bigger than the gap between
/// neighbours; without, only those that were wet. Needs the room that `reserve_cavities` makes.
template <int Dim, class Real>
void trace_cavities(lattice_instance<Dim, Real>& soft, bool fill) {
  gas_cavities<Real>& gas = soft.gas;
  const Real gap = squared(soft.made.spacing) * (Dim == 2 ? 1 : soft.made.spacing);
  gas.cavities.clear();
  gas.walls.clear();
  for (instance_cell<Dim, Real>& cell : soft.cells) cell.traced = 0;
  for (index at = 0; at < soft.cells.size(); ++at) {
    const instance_cell<Dim, Real>& cell = soft.cells[at];
    for (index way = 0; way < (Dim == 2 ? cell.neighbours : 1U); ++way) {
      const bool wanted = fill ? Dim == 3 || cell.on_edge : (cell.wet >> way & 1U) != 0;
      if (!wanted || (cell.traced >> way & 1U) != 0) continue;
      if (Dim == 2 && soft.neighbours(at)[way].cell == no_index) continue;
      cavity<Real> hole{gas.walls.size()};
      add_shell(soft, {at, way});
      hole.count = gas.walls.size() - hole.first;
      hole.rest_area = enclosed_volume<Dim>(gas, hole, [&](index i) { return soft.cells[i].rest; });
      const bool holds_gas = hole.rest_area > Real(1.5) * gap;
      for (index i = 0; i < hole.count; ++i)
        set_wet(soft, corner_of(gas, hole, i), corner_of(gas, hole, i + 1), holds_gas);
      if (holds_gas)
        gas.cavities.push_reserved(hole);
      else
        gas.walls.truncate(hole.first);
    }
  }
}

template <int Dim, class Real>
[[nodiscard]] bool reserve_cavities(lattice_instance<Dim, Real>& soft) {
  return soft.gas.walls.reserve(Dim == 2 ? std::size_t{6} * soft.cells.size()
                                         : std::size_t{12} * soft.crush.elements.size()) &&
         soft.gas.cavities.reserve(soft.cells.size());
}

/// Sets the pressure, and fills every hole that is closed now.
template <int Dim, class Real>
[[nodiscard]] bool inflate(lattice_instance<Dim, Real>& soft, Real pressure) {
  if (!reserve_cavities(soft)) return false;
  trace_cavities(soft, true);
  soft.def.pressure = pressure;
  return true;
}

/// After a piece has been mirrored. In 2D its gas is then on the other side of each wall.
template <int Dim, class Real>
void mirror_cavities(lattice_instance<Dim, Real>& soft, index piece) {
  if (soft.gas.cavities.empty()) return;
  if constexpr (Dim == 2) {
    soft.each_cell(piece, [&](index cell) { soft.cells[cell].wet = 0; });
    for (const cavity<Real>& hole : soft.gas.cavities) {
      const index from = corner_of(soft.gas, hole, 1);
      if (soft.cells[from].piece == piece) set_wet(soft, from, corner_of(soft.gas, hole, 0), true);
    }
  }
  trace_cavities(soft, false);
}

/// Boyle's law: pressure times area, or volume, stays what it was as the body was made.
template <int Dim, class Real>
Real pressure_in(const lattice_instance<Dim, Real>& soft, const cavity<Real>& hole,
                 const body_store<Dim, Real>& bodies) {
  const Real size = enclosed_volume<Dim>(soft.gas, hole, [&](index cell) {
    return bodies.between(soft.slot(corner_of(soft.gas, hole, 0)), soft.slot(cell));
  });
  return soft.def.pressure * hole.rest_area / maximum(size, hole.rest_area / 10);
}

/// Calls `visit(slot, force)` for the cells of each wall, which share the pressure on each side or
/// face that meets there.
template <int Dim, class Real, class Visit>
void each_gas_force(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                    Visit visit) {
  for (const cavity<Real>& hole : soft.gas.cavities) {
    const Real half_pressure = pressure_in(soft, hole, bodies) / 2;
    const auto corner = [&](index i) { return soft.slot(corner_of(soft.gas, hole, i)); };
    for (index i = 0; i < hole.count; i += Dim == 2 ? 1 : 3) {
      const vec<Dim, Real> side = bodies.between(corner(i), corner(i + 1));
      vec<Dim, Real> outward;
      if constexpr (Dim == 2)
        outward = cross(-half_pressure, side);
      else
        outward = cross(side, bodies.between(corner(i), corner(i + 2))) * (half_pressure / 3);
      for (index k = 0; k < Dim; ++k) visit(corner(i + k), outward);
    }
  }
}

template <int Dim, class Real>
void push_walls(const lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies, Real h) {
  each_gas_force(soft, bodies, [&](index slot, const vec<Dim, Real>& force) {
    bodies.velocity(slot).linear += force * (h * bodies.inverse_mass(slot));
  });
}

/// The work that the gas does in a second, at the walls' present speeds.
template <int Dim, class Real>
Real gas_power(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies) {
  Real power = 0;
  each_gas_force(soft, bodies, [&](index slot, const vec<Dim, Real>& force) {
    power += dot(force, bodies.velocity(slot).linear);
  });
  return power;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
