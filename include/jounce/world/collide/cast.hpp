/// \file
/// Casts and point queries against the world's own bodies, which the host cannot see.
#pragma once

#include <jounce/world/collide/host_contacts.hpp>
#include <jounce/world/soft/surface.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
struct own_hit {
  cast_hit<Dim, Real> hit{};
  index slot = ground_slot;
};

/// From `origin`, which like the answer is measured from the cell's centre.
template <int Dim, class Real>
std::optional<surface_point<Dim, Real>> cast_on_face(const cell_faces<Dim, Real>& faces,
                                                     const surfel<Dim, Real>& face,
                                                     const vec<Dim, Real>& origin,
                                                     const cast_query<Dim, Real>& query) {
  const Real gap = face.height_of(origin) - query.radius;
  if (!face.is_face || face.height_of(origin) < -faces.reach) return std::nullopt;
  const Real closing = -dot(query.direction, face.normal);
  Real distance = gap <= 0 ? 0 : closing > 0 ? gap / closing : never<Real>;
  if (gap > 0 && face.curvature > 0)
    distance = first_within(origin - face.point + face.normal / face.curvature, query.direction,
                            query.radius + 1 / face.curvature);
  if (distance > query.length) return std::nullopt;
  const vec<Dim, Real> centre = origin + query.direction * distance;
  const vec<Dim, Real> normal = face.normal_under(centre);
  const vec<Dim, Real> foot = centre - normal * face.height_of(centre);
  const Real slack = faces.soft.made.spacing / 64;
  if (!faces.owns(foot) || faces.height_of(foot) > slack ||
      faces.height_of(centre) > query.radius + slack)
    return std::nullopt;
  return surface_point<Dim, Real>{foot, normal, distance};
}

/// If the cast meets this rigid body or lattice instance, that becomes `best` and the query is cut
/// short there.
template <int Dim, class Real>
void cast_on_owner(const body_manager<Dim, Real>& bodies, slot_owner owner,
                   cast_query<Dim, Real>& query, std::optional<own_hit<Dim, Real>>& best) {
  if (!collides(filter_of(bodies, owner), query.filter)) return;
  const bounds<Dim, Real> path = query.bounds();
  const auto take = [&](const surface_point<Dim, Real>& found, index slot) {
    const cast_hit<Dim, Real> hit{found.distance, found.point, found.normal, no_host,
                                  surface_of(bodies, owner)};
    if (!query.accepts(hit.normal) || passes_through(query, hit)) return;
    best = {hit, slot};
    query.length = found.distance;
  };
  const auto offer = [&](const rounded_box<Dim, Real>& shape, const pose<Dim, Real>& where,
                         index slot) {
    const std::optional<surface_point<Dim, Real>> found =
        cast(shape, to_local(where, query.origin), inverse(where.rotation) * query.direction,
             query.length, query.radius);
    if (found) take({where * found->point, where.rotation * found->normal, found->distance}, slot);
  };
  if (owner.is == slot_owner::kind::rigid) {
    const rigid_body<Dim, Real>& body = bodies.rigids[owner.at];
    const Real size = body.shape_radius() + length(body.def.shape.offset);
    if (body.shape_radius() > 0 && overlap(bounds_around(bodies.position(body.slot), size), path))
      offer(body.box(), shape_pose(body, bodies), body.slot);
    return;
  }
  const lattice_instance<Dim, Real>& soft = bodies.instance(owner.at);
  if (!overlap(soft.box, path)) return;
  for (index cell = 0; cell < soft.range.count; ++cell) {
    const vec<Dim, Real> centre = bodies.position(soft.slot(cell));
    const Real size = bounding_radius_of(soft, cell);
    if (soft.cells[cell].piece == no_index || !overlap(bounds_around(centre, size), path) ||
        first_within(query.origin - centre, query.direction, size + query.radius) > query.length)
      continue;
    each_ball_of(soft, bodies, cell, [&](const vec<Dim, Real>& at, Real radius) {
      offer({{}, radius}, {at, {}}, soft.slot(cell));
    });
    with_faces_of(soft, bodies, cell, [&](const cell_faces<Dim, Real>& faces) {
      for (const surfel<Dim, Real>& face : faces.surfels) {
        const auto found = cast_on_face(faces, face, query.origin - centre, query);
        if (found) take({centre + found->point, found->normal, found->distance}, soft.slot(cell));
      }
    });
  }
}

/// The first of our rigid bodies or cells that the cast meets.
template <int Dim, class Real>
std::optional<own_hit<Dim, Real>> cast_on_own(const body_manager<Dim, Real>& bodies,
                                              cast_query<Dim, Real> query) {
  std::optional<own_hit<Dim, Real>> best;
  bodies.rigids.each([&](index at, const auto& body) {
    if (!body.is_sensor) cast_on_owner(bodies, {slot_owner::kind::rigid, at}, query, best);
  });
  bodies.soft_bodies.instances.each([&](index at, const auto&) {
    cast_on_owner(bodies, {slot_owner::kind::cell, at}, query, best);
  });
  return best;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
