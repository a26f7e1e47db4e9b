/// \file
/// Facets under a tree: a polyline, polygon, heightfield or mesh, in its own axes.
#pragma once

#include <array>

#include <jounce/backend/queries.hpp>
#include <jounce/backend/scenery/facet_screen.hpp>
#include <jounce/backend/scenery/fixed_tree.hpp>
#include <jounce/backend/scenery/occluders.hpp>
#include <jounce/core/result.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
class facet_set {
 public:
  using vector = vec<Dim, Real>;
  using box = bounds<Dim, Real>;

  /// The facets near a batch of probes. When there are too many, each searches the tree.
  struct shortlist {
    std::array<index, 32> items;
    index count = 0;
    bool complete = false;
  };

  facet_set() noexcept : facet_set({}, false) {}

  /// Takes `corners_of(i)` for each i below `count`, without the degenerate ones. The normals of a
  /// solid must point out of it. `if_empty` is the message for when none is left.
  template <class Corners>
  static result<facet_set> make(const allocator& memory, std::size_t count, bool solid,
                                const char* if_empty, Corners corners_of) {
    facet_set made(memory, solid);
    if (!made.facets_.reserve(count)) return no_memory;
    for (std::size_t i = 0; i < count; ++i) {
      if (const auto each = facet<Dim, Real>::through(corners_of(i)))
        made.facets_.push_reserved({*each});
    }
    if (made.empty()) return error{error_code::bad_value, if_empty};
    if (!made.tree_.build(made.facets_)) return no_memory;
    return made;
  }

  bool empty() const { return facets_.empty(); }
  box extent() const { return tree_.extent(); }

  touch<Dim, Real> cast(const cast_query<Dim, Real>& query) const {
    if (contains(query.origin, unlisted)) {
      const surface_point<Dim, Real> exit = nearest_exit(query.origin);
      if (!query.accepts(exit.normal)) return {};
      return {{exit.point, exit.normal, 0}, -exit.distance - query.radius};
    }
    const touch<Dim, Real> first = first_touch(query, false);
    return !first || query.accepts(first.normal) ? first : first_touch(query, true);
  }

  /// Lists what probes within `region` can touch or be under.
  shortlist around(box region) const {
    if (solid_) region.upper.y = never<Real>;
    return list_within(region);
  }

  /// Calls `report(surface_point)` for each facet in range, or from inside for the nearest way out.
  /// A fast sphere with more than a shortlist in range is not told of those that others hide.
  template <class Report>
  void contacts(const shortlist& list, const vector& centre, Real radius, Real range,
                Report report) const {
    if (contains(centre, list)) return report(nearest_exit(centre));
    const box region = bounds_around(centre, range);
    const auto offer = [&](const facet<Dim, Real>& each) {
      if (absolute(dot(centre - each.corners[0], each.normal)) > range) return;
      const touch<Dim, Real> found = each.nearest(centre);
      if (found.distance <= range) report(found);
    };
    if (list.complete || range <= 2 * radius) return each_within(list, region, offer);
    const shortlist own = list_within(region);
    if (own.complete) return each_within(own, region, offer);

    occluders<Dim, Real> planes(centre, range);
    const auto distance_to = [&](const auto& boxes, const slab<Dim, Real>& around) {
      return planes.distance_to(boxes, around);
    };
    tree_.search(distance_to, range, [&](index item) {  // The nearest first.
      if (planes.hides(facets_[item].value)) return;
      const touch<Dim, Real> found = facets_[item].value.nearest(centre);
      if (found.distance > range) return;
      planes.add(found);
      report(found);
    });
  }

 private:
  static constexpr shortlist unlisted{};

  facet_set(const allocator& memory, bool solid) : facets_(memory), tree_(memory), solid_(solid) {}

  shortlist list_within(const box& region) const {
    shortlist list{};
    list.complete = tree_.each_within(region, [&](index item) {
      if (list.count == list.items.size()) return false;
      list.items[list.count++] = item;
      return true;
    });
    return list;
  }

  template <class Visit>
  void each_within(const shortlist& list, const box& region, Visit visit) const {
    const auto offer = [&](index item) {
      if (overlap(facets_[item].value.bounds(), region)) visit(facets_[item].value);
      return true;
    };
    if (list.complete) {
      for (index i = 0; i < list.count; ++i) offer(list.items[i]);
    } else {
      tree_.each_within(region, offer);
    }
  }

  /// Inside a polygon an odd number of segments is overhead; below a heightfield, any triangle.
  bool contains(const vector& point, const shortlist& list) const {
    if (!solid_) return false;
    box column{point, point};
    column.upper.y = never<Real>;
    index overhead = 0;
    each_within(list, column,
                [&](const facet<Dim, Real>& each) { overhead += each.is_over(point) ? 1U : 0U; });
    return Dim == 2 ? overhead % 2 == 1 : overhead > 0;
  }

  /// The point of the surface nearest to one inside. The distance is the depth.
  surface_point<Dim, Real> nearest_exit(const vector& point) const {
    touch<Dim, Real> best;
    const auto distance_to = [from = vec_cast<pack<Real>>(point)](const auto& region) {
      return length(from - clamped(from, region.lower, region.upper));
    };
    tree_.search(distance_to, best.rank, [&](index item) {
      const touch<Dim, Real> each = facets_[item].value.nearest(point);
      if (each.rank >= best.rank) return;
      best = each;
      // From on the surface, the normal already points out.
      const box span = facets_[item].value.bounds();
      const Real tolerance = 4 * rounding(taxicab(span.upper - span.lower));
      if (each.distance > tolerance || each.normal != facets_[item].value.normal)
        best.normal = -each.normal;
    });
    return best;
  }

  /// Facets are tried a list at a time: first those that it is aimed at, since a touch on a face
  /// rules most others out.
  touch<Dim, Real> first_touch(cast_query<Dim, Real> query, bool skip_walls) const {
    touch<Dim, Real> best;
    const auto try_facet = [&](index item) {
      touch<Dim, Real> each = facets_[item].value.cast(query);
      if (each.rank >= best.rank) return;
      // A ray that starts on a two-sided facet meets the side that faces it.
      if (!solid_ && query.radius <= 0 && dot(each.normal, query.direction) > 0)
        each.normal = -each.normal;
      if (skip_walls && (!query.accepts(each.normal) || is_seam(each, query))) return;
      best = each;
      query.length = clamped(best.rank, Real(0), query.length);
    };
    std::array<index, 16> waiting;
    index count = 0;
    const auto try_waiting = [&] {
      constexpr index width = pack<Real>::width;
      std::array<facet_screen<Dim, Real>, 16 / width> screens;
      const std::uint64_t all = (1U << count) - 1;
      std::uint64_t aimed = 0;
      for (index first = 0; first < count; first += width) {
        lane_indices<Real> at;
        for (index lane = 0; lane < width; ++lane)
          at.set(lane, waiting[minimum(first + lane, count - 1)]);
        screens[first / width].load(facets_.data(), at, query);
        aimed |= screens[first / width].aimed_at() << first;
      }
      each_bit(aimed & all, [&](index i) { try_facet(waiting[i]); });
      std::uint64_t done = aimed;
      for (index first = 0; first < count; first += width)
        done |= screens[first / width].missed(query.length) << first;
      each_bit(~done & all, [&](index i) { try_facet(waiting[i]); });
      count = 0;
    };
    each_along(tree_, query.origin, query.direction, query.radius, query.length, [&](index item) {
      waiting[count++] = item;
      if (count == waiting.size()) try_waiting();
    });
    if (count > 0) try_waiting();
    return best;
  }

  /// A sphere that passes through a rejected wall meets the seams in it as if they were ledges. A
  /// seam gives itself away: a facet that shares the point comes nearer to the centre.
  bool is_seam(const touch<Dim, Real>& found, const cast_query<Dim, Real>& query) const {
    if (!found.on_rim) return false;
    const vector centre = query.origin + query.direction * found.distance;
    const Real slack = 2 * rounding(taxicab(centre) + found.distance + query.radius);
    const Real reach = length(centre - found.point);
    bool hidden = false;
    each_within(unlisted, bounds_around(found.point, slack), [&](const facet<Dim, Real>& each) {
      const Real tolerance = slack + rounding(taxicab(each.bounds().upper - each.bounds().lower));
      hidden = hidden || (each.nearest(found.point).distance <= tolerance &&
                          each.nearest(centre).distance < reach - tolerance);
    });
    return hidden;
  }

  buffer<record<facet<Dim, Real>>> facets_;
  fixed_tree<Dim, Real> tree_;
  bool solid_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
