/// \file
/// Drops the contacts of a rigid body that others imply.
#pragma once

#include <jounce/world/collide/context.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A box that lies on a plane meets it with every sphere round that face. One between two corners
/// adds nothing to those, and only slows the solver. A pair's contacts are listed together, with
/// the corners first.
template <int Dim, class Real>
void drop_implied_contacts(const collision_context<Dim, Real>& context) {
  using point = contact_point<Dim, Real>;
  buffer<point>& found = context.found;
  index kept = 0;
  index first = 0;  // Of the body that is being looked at.
  const auto is_implied = [&](const point& p) {
    const auto shares_plane = [&](const point& other) {
      return other.a == p.a && dot(other.normal, p.normal) > number<Real>(0.99999);
    };
    for (index i = first; i != kept && (1U << Dim) > found[i].probe; ++i) {
      for (index j = first; j < i && shares_plane(found[i]); ++j) {
        const vec<Dim, Real> edge = found[j].lever_b - found[i].lever_b;
        const vec<Dim, Real> way = p.lever_b - found[i].lever_b;
        const Real share = dot(way, edge) * inverse_or_zero(dot(edge, edge));
        const Real gap = found[i].gap + (found[j].gap - found[i].gap) * share;
        if (shares_plane(found[j]) && share > 0 && share < 1 && p.gap > gap - p.slop &&
            taxicab(way - edge * share) < p.radius / 16)
          return true;
      }
    }
    return false;
  };
  for (index i = 0; i < found.size(); ++i) {
    const point& p = found[i];
    if (kept > 0 && (p.b != found[kept - 1].b || found[kept - 1].probe > p.probe)) first = kept;
    if (context.bodies.rigid_in(p.b) != nullptr && is_implied(p)) continue;
    if (kept < i) found[kept] = p;
    ++kept;
  }
  found.truncate(kept);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
