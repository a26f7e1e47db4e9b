/// \file
/// Finds a thin wall or a spike that has got in among the cells of a soft body, so that tangles.hpp
/// brings it out.
#pragma once

#include <jounce/world/collide/context.hpp>
#include <jounce/world/soft/surface.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Two joined cells are skewered if one shape pushes them apart along their joint. The way off it
/// is from there towards the middle of the piece. Contacts that push any other way become inverted.
/// False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool find_skewers(const collision_context<Dim, Real>& context) {
  const body_manager<Dim, Real>& bodies = context.bodies;
  buffer<contact_key>& sideways = context.scratch.suspects;  // By shape and cell.
  sideways.clear();
  for (index i = 0; i < context.found.size(); ++i) {
    const contact_point<Dim, Real>& p = context.found[i];
    if (p.gap > p.radius / 2 || bodies.is_cell(p.a) || !bodies.is_cell(p.b)) continue;
    const lattice_instance<Dim, Real>& soft = bodies.instance_in(p.b);
    const vec<Dim, Real> outward = outward_at(soft, bodies, p.b);
    if (soft.cells[soft.cell_at(p.b)].is_thin || 4 * dot(p.normal, outward) < -3 * length(outward))
      continue;
    if (!sideways.push({std::uint64_t{p.a} << 32U | p.b, i})) return false;
  }
  sort_keys(sideways);

  for (const contact_key& key : sideways) {
    contact_point<Dim, Real>& p = context.found[key.contact];
    const lattice_instance<Dim, Real>& soft = bodies.instance_in(p.b);
    for (const bond& each : soft.neighbours(soft.cell_at(p.b))) {
      if (each.cell == no_index) continue;
      const std::span<const contact_key> others =
          keys_of(sideways.view(), std::uint64_t{p.a} << 32U | soft.slot(each.cell));
      if (others.empty()) continue;
      const vec<Dim, Real> along = normalized(bodies.between(p.b, soft.slot(each.cell)));
      const vec<Dim, Real>& theirs = context.found[others[0].contact].normal;
      p.is_skewered =
          p.is_skewered || (dot(p.normal, theirs) < Real(-0.75) && dot(theirs, along) > Real(0.5));
    }
  }
  for (const contact_key& key : sideways) {
    contact_point<Dim, Real>& p = context.found[key.contact];
    if (!p.is_skewered) continue;
    const lattice_instance<Dim, Real>& soft = bodies.instance_in(p.b);
    const vec<Dim, Real> middle =
        measure(soft, bodies, cells_of_component(soft, soft.cells[soft.cell_at(p.b)].piece)).centre;
    const vec<Dim, Real> way = normalized(middle - bodies.poses[p.b].value.position);
    p.is_inverted = dot(p.normal, way) < Real(0.5);
    if (p.is_inverted) p.normal = way;
  }
  return true;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
