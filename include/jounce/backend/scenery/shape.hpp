/// \file
/// One piece of scenery: takes a query into its own axes, and the answer back out.
#pragma once

#include <jounce/backend/rounded_box.hpp>
#include <jounce/backend/scenery/definitions.hpp>
#include <jounce/backend/scenery/facet_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A plane if it has a normal, else facets if it has any, else a rounded box.
template <int Dim, class Real>
struct scenery_shape {
  using vector = vec<Dim, Real>;
  using box = bounds<Dim, Real>;

  jounce::pose<Dim, Real> pose{};
  rounded_box<Dim, Real> convex{};
  vector plane_normal{};
  facet_set<Dim, Real> facets{};
  bool bottomless = false;  ///< A heightfield is solid all the way down.
  shape_settings<Dim, Real> settings{};
  vector velocity{};
  angular<Dim, Real> spin{};
  vector force{};
  angular<Dim, Real> torque{};
  std::uint64_t loaded_in = 0;  ///< The step that those two are from.

  struct contact_request {
    const contact_query<Dim, Real>& query;
    host_id id;
    sink<contact<Dim, Real>>& found;
    Real speed;
  };
  /// Set with the facets, so that a program that has none compiles no code for them.
  touch<Dim, Real> (*cast_on_facets)(const facet_set<Dim, Real>&,
                                     const cast_query<Dim, Real>&) = nullptr;
  void (*touch_facets)(const scenery_shape&, const contact_request&, const box& region) = nullptr;

  bool is_plane() const { return plane_normal != vector{}; }
  bool moves() const { return velocity != vector{} || spin != angular<Dim, Real>{}; }

  /// Holds the shape, in world axes. A plane's is off centre, so that it shares no branch of a
  /// tree.
  box extent() const {
    if (is_plane())
      return {splat<Dim>(Real(-limits::magnitude)), splat<Dim>(Real(2 * limits::magnitude))};
    box own = own_extent();
    if (bottomless) own.lower.y = -static_cast<Real>(limits::distance);
    return transformed(pose, own);
  }

  /// No point of it moves faster. Not for a plane.
  Real top_speed() const { return speed_within(own_extent()); }

  /// No farther than `length`.
  touch<Dim, Real> cast(const cast_query<Dim, Real>& in_world, Real length) const {
    const cast_query<Dim, Real> query{to_local(pose, in_world.origin),
                                      inverse(pose.rotation) * in_world.direction, length,
                                      in_world.radius, in_world.min_facing};
    touch<Dim, Real> found = facets.empty() ? cast_convex(query) : cast_on_facets(facets, query);
    found.point = pose * found.point;
    found.normal = pose.rotation * found.normal;
    return found;
  }

  void contacts(const contact_query<Dim, Real>& query, host_id id,
                sink<contact<Dim, Real>>& found) const {
    const jounce::pose<Dim, Real> undo{to_local(pose, vector{}), inverse(pose.rotation)};
    const box batch = transformed(undo, query.bounds);
    const Real speed = is_plane() ? speed_within(batch) : minimum(speed_within(batch), top_speed());
    const box region = inflated(batch, speed * query.step);

    if (!facets.empty()) return touch_facets(*this, {query, id, found, speed}, region);

    const vector middle = (region.lower + region.upper) / 2;
    if (nearest_convex(middle).distance > length(region.upper - middle)) return;
    each_probe({query, id, found, speed}, [&](const vector& centre, Real, Real range, auto report) {
      if (!is_plane() && !overlap(bounds_around(centre, range), own_extent())) return;
      const surface_point<Dim, Real> at = nearest_convex(centre);
      if (at.distance <= range) report(at);
    });
  }

  /// Whether it is a plane that stays out of `region`.
  bool is_clear_of(const box& region) const {
    if (!is_plane() || moves()) return false;
    const vector normal = pose.rotation * plane_normal;
    return dot(normal, (region.lower + region.upper) / 2 - pose.position) >
           dot(absolute(normal), (region.upper - region.lower) / 2);
  }

  void set_facets(facet_set<Dim, Real> made) {
    facets = std::move(made);
    cast_on_facets = [](const facet_set<Dim, Real>& set, const cast_query<Dim, Real>& query) {
      return set.cast(query);
    };
    touch_facets = [](const scenery_shape& shape, const contact_request& request,
                      const box& region) {
      const auto list = shape.facets.around(region);
      if (list.count == 0) return;
      shape.each_probe(request, [&](const vector& centre, Real radius, Real range, auto report) {
        shape.facets.contacts(list, centre, radius, range, report);
      });
    };
  }

 private:
  /// Calls `visit(centre, radius, range, report)` for each probe, in the shape's axes.
  template <class Visit>
  void each_probe(const contact_request& request, Visit visit) const {
    for (index i = 0; i < request.query.probes.size(); ++i) {
      const probe<Dim, Real>& sphere = request.query.probes[i];
      visit(to_local(pose, sphere.centre), sphere.radius,
            request.query.range(sphere, request.speed), [&](const surface_point<Dim, Real>& at) {
              request.found.add(
                  {i, pose * at.point, pose.rotation * at.normal, request.id, settings.surface});
            });
    }
  }

  static box transformed(const jounce::pose<Dim, Real>& by, const box& own) {
    box moved{by.position, by.position};
    for (int axis = 0; axis < Dim; ++axis) {
      vector unit{};
      unit[axis] = 1;
      const vector lower = by.rotation * unit * own.lower[axis];
      const vector upper = by.rotation * unit * own.upper[axis];
      moved.lower += minimum(lower, upper);
      moved.upper += maximum(lower, upper);
    }
    return inflated(moved, rounding(taxicab(by.position) + taxicab(own.upper)));
  }

  box own_extent() const {
    if (!facets.empty()) return facets.extent();
    return inflated(box{-convex.half_extents, convex.half_extents}, convex.radius);
  }

  Real speed_within(const box& own) const {
    return length(velocity) +
           magnitude(spin) * length(maximum(absolute(own.lower), absolute(own.upper)));
  }

  surface_point<Dim, Real> nearest_convex(const vector& point) const {
    if (!is_plane()) return nearest(convex, point);
    const Real height = dot(point, plane_normal);
    return {point - plane_normal * height, plane_normal, height};
  }

  touch<Dim, Real> cast_convex(const cast_query<Dim, Real>& query) const {
    std::optional<surface_point<Dim, Real>> hit;
    if (is_plane()) {
      const Real gap = dot(query.origin, plane_normal) - query.radius;
      const Real closing = -dot(query.direction, plane_normal);
      if (gap > 0 && gap > closing * query.length) return {};
      const Real distance = gap > 0 ? gap / closing : 0;
      hit = nearest_convex(query.origin + query.direction * distance);
      hit->distance = distance;
    } else {
      hit = detail::cast(convex, query.origin, query.direction, query.length, query.radius);
    }
    if (!hit || !query.accepts(hit->normal)) return {};
    const Real gap = dot(query.origin - hit->point, hit->normal) - query.radius;
    return {*hit, hit->distance > 0 ? hit->distance : gap};
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
