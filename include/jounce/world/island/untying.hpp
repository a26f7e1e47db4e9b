/// \file
/// Looks for knots in the soft bodies of an island. See world/soft/knots.hpp.
#pragma once

#include <jounce/world/island/containment.hpp>
#include <jounce/world/soft/knots.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// After a step. If out of memory, a knot stays until the next look.
template <int Dim, class Real>
void untie_knots(body_manager<Dim, Real>& bodies, const island_members& members,
                 const buffer<contact_point<Dim, Real>>& solved, const vec<Dim, Real>& gravity,
                 Real step) {
  if (!members.vehicles.empty()) return;  // A wheel loads cells with no contact.
  for (const index i : members.contacts) {
    if (solved[i].is_self && solved[i].is_reported(bodies))
      bodies.instance_in(solved[i].a).knot.was_strained = true;
  }
  soft_scratch<Dim, Real>& scratch = bodies.soft_bodies.scratch;
  for (const index at : members.instances) {
    lattice_instance<Dim, Real>& soft = bodies.instance(at);
    if (!seems_knotted(soft, bodies, step) || !scratch.loads.assign(soft.cells.size(), {}) ||
        !scratch.old_poses.resize(soft.cells.size()))
      continue;
    for (const index i : members.contacts) {
      const contact_point<Dim, Real>& p = solved[i];
      if (p.is_self) continue;
      if (soft.cell_at(p.a) < soft.cells.size()) scratch.loads[soft.cell_at(p.a)] -= p.total / step;
      if (soft.cell_at(p.b) < soft.cells.size()) scratch.loads[soft.cell_at(p.b)] += p.total / step;
    }
    bool untied = false;
    for (index piece = 0; piece < soft.components.size(); ++piece) {
      if (soft.components[piece].count < 2) continue;
      const piece_settings<Dim, Real>& given =
          bodies.soft_bodies.handles[soft.components[piece].id.index];
      if (given.target.frequency > 0 || given.rotation_lock) continue;
      untied = try_to_untie(soft, piece, bodies, -normalized(gravity), scratch) || untied;
    }
    if (!untied) continue;
    forget_warm_starts(soft);
    catch_up_with_cells(bodies, soft);
    bodies.wake(soft.range.first);
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
