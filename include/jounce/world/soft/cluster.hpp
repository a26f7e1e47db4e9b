/// \file
/// Any set of a lattice instance's cells, seen as the one rigid body with the same mass and
/// momentum.
///
/// A set is a function `each(visit)` that calls `visit(cell)` for each member.
#pragma once

#include <jounce/math/best_fit.hpp>
#include <jounce/world/soft/instance.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
struct cluster {
  Real mass = 0;
  vec<Dim, Real> centre{};       ///< Of mass, from the lattice instance's origin in the body store.
  vec<Dim, Real> rest_centre{};  ///< The same in the lattice.
  jounce::inertia<Dim, Real> inertia{};
  motion<Dim, Real> momentum{};

  /// The rigid motion that an impulse at the centre of mass adds.
  [[nodiscard]] motion<Dim, Real> response(const motion<Dim, Real>& impulse) const {
    return {impulse.linear * inverse_or_zero(mass), inverted(inertia) * impulse.angular};
  }
  [[nodiscard]] motion<Dim, Real> velocity() const { return response(momentum); }
};

template <int Dim, class Real>
auto cells_of_component(const lattice_instance<Dim, Real>& soft, index piece) {
  return [&soft, piece](auto visit) { soft.each_cell(piece, visit); };
}
inline auto cells_in(std::span<const index> list) {
  return [list](auto visit) {
    for (const index cell : list) visit(cell);
  };
}

template <int Dim, class Real, class Cells>
motion<Dim, Real> momentum_about(const lattice_instance<Dim, Real>& soft,
                                 const body_store<Dim, Real>& bodies, const vec<Dim, Real>& centre,
                                 Cells each) {
  motion<Dim, Real> sum;
  each([&](index cell) {
    const Real mass = soft.cells[cell].mass;
    const motion<Dim, Real>& velocity = bodies.velocity(soft.slot(cell));
    sum += acting_at(velocity.linear * mass, bodies.poses[soft.slot(cell)].value.position - centre);
    sum.angular += velocity.angular * (mass * soft.gyration);
  });
  return sum;
}

template <int Dim, class Real, class Cells>
cluster<Dim, Real> measure(const lattice_instance<Dim, Real>& soft,
                           const body_store<Dim, Real>& bodies, Cells each) {
  cluster<Dim, Real> c;
  each([&](index cell) {  // Running means stay accurate over many cells.
    c.mass += soft.cells[cell].mass;
    const Real share = soft.cells[cell].mass / c.mass;
    c.centre += (bodies.poses[soft.slot(cell)].value.position - c.centre) * share;
    c.rest_centre += (soft.cells[cell].rest - c.rest_centre) * share;
  });
  each([&](index cell) {
    const vec<Dim, Real> lever = bodies.poses[soft.slot(cell)].value.position - c.centre;
    c.inertia = c.inertia + point_inertia(lever) * soft.cells[cell].mass;
  });
  c.momentum = momentum_about(soft, bodies, c.centre, each);
  // Cells that do not turn get a trace of inertia, so that a row of them still has an inverse.
  c.inertia = c.inertia + round_inertia<Dim>(c.mass * soft.gyration *
                                             (soft.cells_turn() ? 1 : number<Real>(0.01)));
  return c;
}

/// The rotation that best takes the cells from their places in the lattice to where they are.
template <int Dim, class Real, class Cells>
rotation<Dim, Real> best_rotation(const lattice_instance<Dim, Real>& soft,
                                  const body_store<Dim, Real>& bodies, const cluster<Dim, Real>& c,
                                  Cells each) {
  rotation_fit<Dim, Real> fit;
  each([&](index cell) {
    const pose<Dim, Real>& where = bodies.poses[soft.slot(cell)].value;
    const Real share = soft.cells[cell].mass / c.mass;
    fit.add(soft.cells[cell].rest - c.rest_centre, where.position - c.centre, share);
    if (soft.cells_turn()) fit.add(where.rotation, share * soft.gyration / 2);
  });
  return fit.best();
}

/// The part of a rigid motion about `centre` that falls to one cell.
template <int Dim, class Real>
JOUNCE_INLINE motion<Dim, Real> motion_of_cell(const lattice_instance<Dim, Real>& soft,
                                               const body_store<Dim, Real>& bodies, index cell,
                                               const vec<Dim, Real>& centre,
                                               const motion<Dim, Real>& rigid_motion) {
  return {velocity_at(rigid_motion, bodies.poses[soft.slot(cell)].value.position - centre),
          soft.cells_turn() ? rigid_motion.angular : angular<Dim, Real>{}};
}

/// Calls `visit(cell, velocity)` with what each cell of a piece has beyond the motion of the
/// `whole`.
template <int Dim, class Real, class Visit>
void each_wobble(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                 index piece, const cluster<Dim, Real>& whole, Visit visit) {
  soft.each_cell(piece, [&, rigid = whole.velocity()](index cell) {
    visit(cell, bodies.velocity(soft.slot(cell)).linear -
                    motion_of_cell(soft, bodies, cell, whole.centre, rigid).linear);
  });
}

template <int Dim, class Real, class Cells>
void add_velocity(const lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                  const vec<Dim, Real>& centre, const motion<Dim, Real>& change, Cells each) {
  each([&](index cell) {
    bodies.velocity(soft.slot(cell)) += motion_of_cell(soft, bodies, cell, centre, change);
  });
}

/// Where a cell is in the world, `lag` (0 to 1) of a step ago. A cell that does not turn takes the
/// rotation of its neighbourhood.
template <int Dim, class Real>
pose<Dim, Real> cell_pose(const lattice_instance<Dim, Real>& soft,
                          const body_store<Dim, Real>& bodies, index cell, Real lag) {
  pose<Dim, Real> where = bodies.world_pose(soft.slot(cell), lag);
  if (soft.cells_turn()) return where;
  rotation_fit<Dim, Real> fit;
  for (const bond& each : soft.neighbours(cell)) {
    if (each.cell != no_index)
      fit.add(soft.cells[each.cell].rest - soft.cells[cell].rest,
              bodies.between(soft.slot(cell), soft.slot(each.cell)), 1);
  }
  where.rotation = fit.best();
  return where;
}

/// The cell of a component that is nearest to a point of the world.
template <int Dim, class Real>
index nearest_cell(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                   index piece, const vec<Dim, Real>& point) {
  index best = soft.components[piece].first;
  Real least = length(bodies.position(soft.slot(best)) - point);
  soft.each_cell(piece, [&](index cell) {
    const Real distance = length(bodies.position(soft.slot(cell)) - point);
    if (distance < least) best = cell;
    least = minimum(least, distance);
  });
  return best;
}

/// The cells of a component within `radius` of a point, and always the nearest one. A radius of 0
/// means that cell and those around it.
template <int Dim, class Real>
auto cells_near(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                index piece, vec<Dim, Real> point, Real radius) {
  const index closest = nearest_cell(soft, bodies, piece, point);
  if (radius <= 0) {
    point = bodies.position(soft.slot(closest));
    radius = number<Real>(1.45) * soft.made.spacing;
  }
  return [&soft, &bodies, piece, point, radius, closest](auto visit) {
    soft.each_cell(piece, [&](index cell) {
      if (cell == closest || length(bodies.position(soft.slot(cell)) - point) <= radius)
        visit(cell);
    });
  };
}

}  // namespace jounce::inline JOUNCE_ISA::detail
