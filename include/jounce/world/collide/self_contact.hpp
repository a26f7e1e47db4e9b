/// \file
/// Tells when a soft body need not be searched for contacts with itself.
#pragma once

#include <jounce/world/collide/probes.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A whole body cannot, if this step will leave it near to a mild linear map of its shape at
/// rest.
template <int Dim, class Real>
bool may_touch_itself(const collision_scratch<Dim, Real>& scratch,
                      const body_manager<Dim, Real>& bodies, const collider<Dim, Real>& c,
                      Real step) {
  using vector = vec<Dim, Real>;
  const lattice_instance<Dim, Real>& soft = bodies.instance(c.owner.at);
  if (soft.is_damaged() || c.probe_count == 0) return true;
  const auto sources = scratch.sources.view().subspan(c.first_probe, c.probe_count);
  const auto each_cell = [&](auto visit) {
    for (const probe_source<Dim, Real>& each : sources) {
      if (each.number > 0) continue;
      const instance_cell<Dim, Real>& cell = soft.cells[soft.cell_at(each.slot)];
      visit(times(cell.rest, cell.scale),
            bodies.poses[each.slot].value.position + each.velocity * step);
    }
  };
  vector rest_sum;
  vector sum;
  Real count = 0;
  each_cell([&](const vector& rest, const vector& now) {
    rest_sum += rest;
    sum += now;
    ++count;
  });
  const vector rest_mean = rest_sum / count;
  const vector mean = sum / count;
  deformation_fit<Dim, Real> fit({});
  each_cell([&](const vector& rest, const vector& now) { fit.add(rest - rest_mean, now - mean); });
  const linear_map<Dim, Real> map = fit.best(squared(soft.made.spacing) / 100);
  Real misfit = 0;
  each_cell([&](const vector& rest, const vector& now) {
    const vector miss = now - mean - map * (rest - rest_mean);
    misfit = maximum(misfit, dot(miss, miss));
  });
  return !(misfit < squared(soft.made.spacing / 8) && strain_of(map).norm() < number<Real>(0.15));
}

}  // namespace jounce::inline JOUNCE_ISA::detail
