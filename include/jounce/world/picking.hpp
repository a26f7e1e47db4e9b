/// \file
/// Finding the world's own bodies by ray or point.
#pragma once

#include <optional>

#include <jounce/world/collide/cast.hpp>

namespace jounce::inline JOUNCE_ISA {

/// What world::pick_ray or world::pick_point found.
template <int Dim, class Real>
struct pick {
  any_body what{};
  std::uint32_t cell = 0;  ///< If it is a soft body.
  vec<Dim, Real> point{};  ///< On the surface of the cell or shape.
  vec<Dim, Real> normal{};
  Real distance = 0;  ///< Along the ray, or from the point: below 0 inside.
};

namespace detail {

template <int Dim, class Real>
pick<Dim, Real> pick_at(const body_manager<Dim, Real>& bodies, index slot,
                        const surface_point<Dim, Real>& where) {
  std::uint32_t cell = 0;
  if (bodies.is_cell(slot)) {
    const lattice_instance<Dim, Real>& soft = bodies.instance_in(slot);
    cell = soft.cells[soft.cell_at(slot)].source;
  }
  return {bodies.name_of(slot), cell, where.point, where.normal, where.distance};
}

template <int Dim, class Real>
result<std::optional<pick<Dim, Real>>> pick_by_ray(const body_manager<Dim, Real>& bodies,
                                                   const vec<Dim, Real>& from,
                                                   const vec<Dim, Real>& to, Real radius,
                                                   const filter& asker) {
  const status valid =
      first_failure({validate_ball(from, radius), validate_ball(to, radius),
                     require({{is_direction(to - from), "a ray's two points must differ"}})});
  if (!valid) return valid.error();
  const std::optional<own_hit<Dim, Real>> found =
      cast_on_own<Dim, Real>(bodies, {.origin = from,
                                      .direction = normalized(to - from),
                                      .length = length(to - from),
                                      .radius = radius,
                                      .filter = asker});
  std::optional<pick<Dim, Real>> picked;
  if (found)
    picked = pick_at<Dim, Real>(bodies, found->slot,
                                {found->hit.point, found->hit.normal, found->hit.distance});
  return picked;
}

template <int Dim, class Real>
result<std::optional<pick<Dim, Real>>> pick_by_point(const body_manager<Dim, Real>& bodies,
                                                     const vec<Dim, Real>& point, Real radius,
                                                     const filter& asker) {
  std::optional<pick<Dim, Real>> best;
  if (const status valid = validate_ball(point, radius); !valid) return valid.error();
  const auto take = [&](const surface_point<Dim, Real>& found, index slot, Real slack) {
    if (found.distance <= radius + slack && (!best || found.distance < best->distance))
      best = pick_at(bodies, slot, found);
  };
  const auto offer = [&](const rounded_box<Dim, Real>& shape, const pose<Dim, Real>& where,
                         index slot, Real slack) {
    const surface_point<Dim, Real> found = nearest(shape, to_local(where, point));
    take({where * found.point, where.rotation * found.normal, found.distance}, slot, slack);
  };
  bodies.rigids.each([&](index, const rigid_body<Dim, Real>& body) {
    if (body.shape_radius() > 0 && !body.is_sensor && collides(body.def.filter, asker))
      offer(body.box(), shape_pose(body, bodies), body.slot, 0);
  });
  bodies.soft_bodies.instances.each([&](index, const lattice_instance<Dim, Real>& soft) {
    const Real reach = radius + soft.surface_reach * soft.summary.growth;
    if (!collides(soft.def.filter, asker) || !overlap(soft.box, bounds_around(point, reach)))
      return;
    for (index cell = 0; cell < soft.cells.size(); ++cell) {
      const index slot = soft.slot(cell);
      const vec<Dim, Real> offset = point - bodies.position(slot);
      if (soft.cells[cell].piece == no_index ||
          length(offset) > radius + 2 * bounding_radius_of(soft, cell))
        continue;
      // The slack covers the chinks between balls.
      const Real extent = soft.radius_of(cell) * Real(Dim + 2) / 3;
      const Real chink =
          soft.cells[cell].surface.count > 0 ? 0 : extent - ball_radius_of(soft, cell);
      each_ball_of(soft, bodies, cell, [&](const vec<Dim, Real>& at, Real size) {
        offer({{}, size}, {at, {}}, slot, chink);
      });
      with_faces_of(soft, bodies, cell, [&](const cell_faces<Dim, Real>& faces) {
        const auto met = faces.meet(offset, {}, radius);
        if (met && (met->gap >= -soft.radius_of(cell) || length(offset) < extent) &&
            faces.height_of(met->point) < soft.made.spacing / 64)
          take({bodies.position(slot) + met->point, met->normal, met->gap}, slot, 0);
      });
    }
  });
  return best;
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
