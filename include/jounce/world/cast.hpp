/// \file
/// Casts and point queries against the world's own bodies, which the host cannot see.
#pragma once

#include <jounce/world/host_contacts.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
struct own_hit {
  cast_hit<Dim, Real> hit{};
  index slot = ground_slot;
};

/// If the cast meets this solid or fabric, that becomes `best` and the query is cut short there.
template <int Dim, class Real, class Skips>
void cast_on_owner(const scene<Dim, Real>& s, slot_owner owner, cast_query<Dim, Real>& query,
                   std::optional<own_hit<Dim, Real>>& best, Skips skips) {
  if (!collides(filter_of(s, owner), query.filter)) return;
  const bounds<Dim, Real> path = query.bounds();
  const auto offer = [&](const rounded_box<Dim, Real>& shape, const pose<Dim, Real>& where,
                         index slot) {
    const std::optional<surface_point<Dim, Real>> found =
        cast(shape, to_local(where, query.origin), inverse(where.rotation) * query.direction,
             query.length, query.radius);
    if (!found || !query.accepts(where.rotation * found->normal) || skips(slot)) return;
    best = {{found->distance, where * found->point, where.rotation * found->normal, no_host,
             surface_of(s, owner)},
            slot};
    query.length = found->distance;
  };
  if (owner.is == slot_owner::kind::rigid) {
    const rigid<Dim, Real>& body = s.rigids[owner.at];
    const Real size = body.shape_radius() + length(body.def.shape.offset);
    if (body.shape_radius() > 0 && overlap(bounds_around(s.bodies.position(body.slot), size), path))
      offer(body.box(), shape_pose(body, s.bodies), body.slot);
    return;
  }
  const fabric<Dim, Real>& f = s.fabrics[owner.at];
  if (f.box_holds && !overlap(f.box, path)) return;
  for (index cell = 0; cell < f.range.count; ++cell) {
    const vec<Dim, Real> centre = s.bodies.position(f.slot(cell));
    if (f.cells[cell].part != no_index && overlap(bounds_around(centre, f.radius_of(cell)), path))
      offer({{}, f.radius_of(cell)}, {centre, {}}, f.slot(cell));
  }
}

/// The first of our solids or cells that the cast meets. `skips(slot)` leaves some out.
template <int Dim, class Real, class Skips>
std::optional<own_hit<Dim, Real>> cast_on_own(const scene<Dim, Real>& s,
                                              cast_query<Dim, Real> query, Skips skips) {
  std::optional<own_hit<Dim, Real>> best;
  s.rigids.each([&](index at, const auto&) {
    cast_on_owner(s, {slot_owner::kind::rigid, at}, query, best, skips);
  });
  s.fabrics.each([&](index at, const auto&) {
    cast_on_owner(s, {slot_owner::kind::fabric, at}, query, best, skips);
  });
  return best;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
