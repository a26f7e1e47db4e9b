/// \file
/// Carries a stretch limit across a whole body at once.
///
/// A joint's own tether hands a jerk on by about one cell a substep, so a whipped strip would
/// stretch far past its limit before the other end heard of it. But no cell can be farther from a
/// patch than the shortest chain of taut tethers between them. So each patch holds every cell
/// within that reach, by a long-range attachment (Kim, Chentanez and Mueller, 2012).
#pragma once

#include <jounce/world/attach/patch.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Shortest chains, by relaxing cells from a queue until none improves.
template <int Dim, class Real>
[[nodiscard]] bool measure_reaches(cell_patch<Dim, Real>& patch,
                                   const lattice_instance<Dim, Real>& soft, buffer<index>& queue) {
  queue.clear();
  if (!patch.reaches.assign(soft.cells.size(), Real(limits::distance)) ||
      !queue.append(patch.cells.view()))
    return false;
  for (const index cell : patch.cells)
    patch.reaches[cell] =
        length(times(soft.cells[cell].rest - patch.rest_centre, soft.cells[cell].scale));
  for (index next = 0; next < queue.size(); ++next) {
    const index cell = queue[next];
    for (const bond& each : soft.bonds[cell]) {
      if (each.cell == no_index || soft.material_of(each.joint).length_ratio <= 0) continue;
      const Real chain = patch.reaches[cell] + soft.joints.links[each.joint].made_distance *
                                                   soft.material_of(each.joint).length_ratio;
      if (chain >= patch.reaches[each.cell] * number<Real>(0.9999)) continue;
      patch.reaches[each.cell] = chain;
      if (!queue.push(each.cell)) return false;
    }
  }
  for (const index cell : patch.cells) {  // The patch's own cells may spread by the same share.
    const Real ratio =
        soft.bonds[cell].empty() ? 0 : soft.material_of(soft.bonds[cell][0].joint).length_ratio;
    patch.reaches[cell] =
        ratio > 0 ? patch.reaches[cell] * ratio + soft.made.spacing / 10 : Real(limits::distance);
  }
  return true;
}

/// Brings them up to date after the patch, joints or materials have changed.
template <int Dim, class Real>
[[nodiscard]] bool update_reaches(cell_patch<Dim, Real>& patch,
                                  const lattice_instance<Dim, Real>& soft, buffer<index>& queue) {
  if (patch.measured_at == soft.edition) return true;
  patch.reaches.clear();
  if (soft.summary.limits_stretch && !measure_reaches(patch, soft, queue)) return false;
  patch.measured_at = soft.edition;
  return true;
}

/// All of a patch's long-range attachments at once, as an inelastic impact, which cannot add
/// energy. Cell i, in the direction n from the patch, is leaving too fast by e. If the patch gains
/// the velocity u,
///
///     M u = sum of m n max(0, e - n . u)
///
/// which is linear in u once it is known which long-range attachments are taut. A few rounds settle
/// that. False if none is.
template <int Dim, class Real>
bool pull_long_range(const cell_patch<Dim, Real>& patch, lattice_instance<Dim, Real>& soft,
                     body_store<Dim, Real>& bodies, const substep<Real>& h) {
  if (patch.reaches.empty() || soft.frames.is_riding) return false;
  const cluster<Dim, Real> hub = measure(soft, bodies, cells_in(patch.cells.view()));
  const vec<Dim, Real> hub_velocity = hub.momentum.linear / hub.mass;
  vec<Dim, Real> gain;
  // A load that drags a cell far out of reach must not be thrown back at a speed to match.
  const auto overshoot_of = [&](index cell, Real distance) {
    return minimum(distance - patch.reaches[cell], soft.made.spacing);
  };
  const auto each_taut = [&](auto visit) {
    for (index cell = 0; cell < patch.reaches.size(); ++cell) {
      if (patch.reaches[cell] >= Real(limits::distance)) continue;
      const vec<Dim, Real> line = bodies.poses[soft.slot(cell)].value.position - hub.centre;
      const vec<Dim, Real> n = normalized(line);
      const Real excess = dot(n, bodies.velocity(soft.slot(cell)).linear - hub_velocity) -
                          allowed_approach(-overshoot_of(cell, dot(n, line)), h);
      if (excess > dot(n, gain)) visit(cell, n, excess);
    }
  };
  for (int round = 0; round < 8; ++round) {
    symmetric<Dim, Real> system = plus_identity(symmetric<Dim, Real>{}, Real(1));
    vec<Dim, Real> pull;
    each_taut([&](index cell, const vec<Dim, Real>& n, Real excess) {
      system = system + outer(n) * (soft.cells[cell].mass / hub.mass);
      pull += n * (excess * soft.cells[cell].mass / hub.mass);
    });
    if (round == 0 && pull == vec<Dim, Real>{}) return false;
    gain = solve(system, pull);
  }
  vec<Dim, Real> taken;
  each_taut([&](index cell, const vec<Dim, Real>& n, Real excess) {
    const vec<Dim, Real> change = n * (excess - dot(n, gain));
    bodies.velocity(soft.slot(cell)).linear -= change;
    taken += change * soft.cells[cell].mass;
    const Real overshoot =
        overshoot_of(cell, dot(n, bodies.poses[soft.slot(cell)].value.position - hub.centre));
    soft.work += soft.cells[cell].mass * dot(n, change) * maximum(overshoot, Real(0)) * h.recovery;
  });
  add_velocity<Dim, Real>(soft, bodies, hub.centre, {taken / hub.mass, {}},
                          cells_in(patch.cells.view()));
  return true;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
