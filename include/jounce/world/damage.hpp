/// \file
/// Applies the yield and breaking laws to a fabric's joints.
#pragma once

#include <algorithm>

#include <jounce/world/tearing.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
void yield_fabric(scene<Dim, Real>& s, fabric<Dim, Real>& f) {
  Real least_strain = 1;
  for (const material<Real>& m : f.materials) {
    if (m.yield_strain > 0)
      least_strain = minimum(least_strain, m.yield_strain * minimum(m.interior_strength, Real(1)));
  }
  const record<pose<Dim, Real>>* poses = s.bodies.poses.data();
  for (index id = 0; id < f.joints.links.size(); ++id) {
    const link<Real>& joint = f.joints.links[id];
    const vec<Dim, Real> line = poses[joint.b].value.position - poses[joint.a].value.position;
    if (dot(line, line) >= squared(joint.rest_length * (1 - least_strain)) || !joint.alive)
      continue;
    const Real lost = f.joints.yield(id, f.material_of(id), f.is_interior(joint), s.bodies);
    if (lost > 0) s.yielded.add(fabric_event(f, s.bodies, id, lost));
  }
}

/// Lists the joints that are past their breaking point, the most loaded first.
template <int Dim, class Real>
[[nodiscard]] bool list_overloads(scene<Dim, Real>& s, fabric<Dim, Real>& f, Real step) {
  Real least_strain = number<Real>(1e6);  // -1 if every joint must be looked at for its force.
  for (const material<Real>& m : f.materials) {
    if (m.break_strain > 0)
      least_strain = minimum(least_strain, m.break_strain * minimum(m.interior_strength, Real(1)));
    if (m.break_force > 0) least_strain = -1;
  }
  s.work.overloads.clear();
  const record<pose<Dim, Real>>* poses = s.bodies.poses.data();
  for (index id = 0; id < f.joints.links.size(); ++id) {
    const link<Real>& joint = f.joints.links[id];
    const vec<Dim, Real> line = poses[joint.b].value.position - poses[joint.a].value.position;
    if (dot(line, line) < squared(joint.rest_length * (1 + least_strain)) || !joint.alive) continue;
    const Real share = f.joints.strain_towards_breaking(id, f.material_of(id), f.is_interior(joint),
                                                        s.bodies, step, s.last_substep);
    if (share > 1 && !s.work.overloads.push({share, id})) return false;
  }
  std::sort(s.work.overloads.begin(), s.work.overloads.end(),
            [](const overload<Real>& a, const overload<Real>& b) {
              return a.share != b.share ? a.share > b.share : a.joint < b.joint;
            });
  return true;
}

/// A cell loses one neighbour a step at most: each break eases the joints around it, and they are
/// judged again once they have felt that. So a crack runs, where the body would otherwise shatter.
template <int Dim, class Real>
[[nodiscard]] bool break_fabric(scene<Dim, Real>& s, index at, Real step) {
  fabric<Dim, Real>& f = s.fabrics[at];
  const auto per_second = static_cast<Real>(s.settings.max_breaks_per_second);
  f.break_allowance = per_second > 0 ? minimum(f.break_allowance, Real(1)) + per_second * step : 1;
  if (!list_overloads(s, f, step)) return false;
  if (s.work.overloads.empty()) return true;
  tear<Dim, Real> damage(s, at);
  if (!damage.reserve(s.work.overloads.size())) return false;

  const std::uint64_t eased = ++s.work.mark;
  s.work.overloads.erase_if([&](const overload<Real>& each) {
    const link<Real>& joint = f.joints.links[each.joint];
    std::uint64_t& a = s.work.marks[f.cell_at(joint.a)];
    std::uint64_t& b = s.work.marks[f.cell_at(joint.b)];
    if (a == eased || b == eased || f.break_allowance < 1) return true;
    if (joint.hops == 1) a = b = eased;
    if (per_second > 0) --f.break_allowance;
    return false;
  });
  for (const overload<Real>& each : s.work.overloads) damage.sever(each.joint);
  damage.finish();
  return true;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
