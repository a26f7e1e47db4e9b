/// \file
/// Draws a piece towards a target shape, and holds its rotation.
#pragma once

#include <jounce/world/soft/cluster.hpp>
#include <jounce/world/soft/soft_body_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Shape matching (Müller and others, 2005). The target is fitted to the cells, each of which
/// counts for its mass times its strength s. With e the way from a cell's place in that fit to the
/// cell:
///
///     dv = -s h (w^2 e + 2 zeta w v)        less the rigid motion that has the same momentum
///
/// So it changes neither momentum. It is explicit, and so w h is held to 1.
template <int Dim, class Real>
void follow_target(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies, index piece,
                   const target_spring<Real>& spring, Real h) {
  // Calls visit(cell, target, weight, position).
  const auto each = [&](auto visit) {
    soft.each_cell(piece, [&](index at) {
      const instance_cell<Dim, Real>& cell = soft.cells[at];
      const cell_target<Dim, Real>& target = soft.targets[cell.source];
      if (target.strength > 0)
        visit(at, cell.mirrored ? reflected(target.position) : target.position,
              cell.mass * target.strength, bodies.poses[soft.slot(at)].value.position);
    });
  };
  using vector = vec<Dim, Real>;
  cluster<Dim, Real> c;
  each([&](index, const vector& target, Real weight, const vector& position) {
    c.mass += weight;
    c.centre += (position - c.centre) * (weight / c.mass);
    c.rest_centre += (target - c.rest_centre) * (weight / c.mass);
  });
  rotation_fit<Dim, Real> fit;
  each([&](index, const vector& target, Real weight, const vector& position) {
    fit.add(target - c.rest_centre, position - c.centre, weight / c.mass);
    c.inertia = c.inertia + point_inertia(position - c.centre) * weight;
  });
  c.inertia = c.inertia + round_inertia<Dim>(c.mass * soft.made.gyration / 1000);  // For a row.

  const rotation<Dim, Real> turn = fit.best();
  const Real phase = minimum(2 * pi<Real> * spring.frequency * h, Real(1));
  const Real damping = minimum(2 * spring.damping_ratio * phase, Real(0.5));
  const auto pull = [&](index cell, const vector& target, const vector& position) {
    return (turn * (target - c.rest_centre) - (position - c.centre)) * (phase * phase / h) -
           bodies.velocity(soft.slot(cell)).linear * damping;
  };
  each([&](index cell, const vector& target, Real weight, const vector& position) {
    c.momentum += acting_at(pull(cell, target, position) * weight, position - c.centre);
  });
  const motion<Dim, Real> rigid = c.velocity();
  each([&](index cell, const vector& target, Real weight, const vector& position) {
    const vector impulse =
        (pull(cell, target, position) - velocity_at(rigid, position - c.centre)) * weight;
    vector& velocity = bodies.velocity(soft.slot(cell)).linear;
    velocity += impulse * bodies.inverse_mass(soft.slot(cell));
    soft.work += maximum(dot(impulse, velocity), Real(0));
  });
}

/// Gives the piece the spin that brings it back to `lock` in this substep, up to 10 radians a
/// second.
template <int Dim, class Real>
void hold_rotation(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies, index piece,
                   const rotation<Dim, Real>& lock, Real h) {
  const auto cells = cells_of_component(soft, piece);
  const cluster<Dim, Real> c = measure(soft, bodies, cells);
  const angular<Dim, Real> error = angle_of(lock * inverse(best_rotation(soft, bodies, c, cells)));
  const angular<Dim, Real> spin = error * (1 / maximum(h, magnitude(error) / 10));
  add_velocity<Dim, Real>(soft, bodies, c.centre, {{}, spin - c.velocity().angular}, cells);
  soft.work += dot(spin, c.inertia * spin);
}

/// First in each substep: see lattice_instance::steer.
template <int Dim, class Real>
void steer_pieces(lattice_instance<Dim, Real>& soft, const soft_body_set<Dim, Real>& set,
                  body_store<Dim, Real>& bodies, Real h) {
  for (index piece = 0; piece < soft.components.size(); ++piece) {
    if (soft.components[piece].count == 0) continue;
    const piece_settings<Dim, Real>& entry = set.handles[soft.components[piece].id.index];
    if (entry.target.frequency > 0) follow_target(soft, bodies, piece, entry.target, h);
    if (entry.rotation_lock) hold_rotation(soft, bodies, piece, *entry.rotation_lock, h);
  }
}

/// `place(cell_target&)` may change each cell's, which starts at its point of the region.
template <int Dim, class Real, class Place>
status set_targets(lattice_instance<Dim, Real>& soft, index piece,
                   buffer<cell_target<Dim, Real>>& placed, Place place) {
  if (!placed.resize(soft.cells.size()) || !soft.targets.resize(soft.made.cell_count))
    return no_memory;
  status valid;
  soft.each_cell(piece, [&](index at) {
    const instance_cell<Dim, Real>& cell = soft.cells[at];
    placed[at] = {cell.source,
                  soft.made.origin + (cell.mirrored ? reflected(cell.rest) : cell.rest)};
    place(placed[at]);
    if (!is_point(placed[at].position) || !is_share(placed[at].strength))
      valid =
          error{error_code::bad_value, "a target needs a finite position and a strength of 0 to 1"};
    placed[at].position -= soft.made.origin;
  });
  if (valid)
    soft.each_cell(piece, [&](index at) { soft.targets[soft.cells[at].source] = placed[at]; });
  return valid;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
