/// \file
/// A segment in 2D or a triangle in 3D, seen from either side.
///
/// Queries work relative to the sphere, so their rounding follows the size of the facet and not
/// its distance from the origin.
#pragma once

#include <array>
#include <optional>

#include <jounce/backend/queries.hpp>
#include <jounce/backend/rounded_box.hpp>
#include <jounce/backend/scenery/path.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A candidate for a cast's hit. The lowest rank wins: it is the distance, or in overlap minus the
/// depth, plus a little on a facet's rim, so that a face beats the seam beside it.
template <int Dim, class Real>
struct touch : surface_point<Dim, Real> {
  Real rank = never<Real>;
  bool on_rim = false;

  explicit operator bool() const { return rank < never<Real>; }
};

template <int Dim, class Real>
class facet {
 public:
  using vector = vec<Dim, Real>;
  using corner_list = std::array<vector, Dim>;

  corner_list corners{};
  vector normal{};  ///< To the left of a segment; towards one who sees a triangle anticlockwise.

  /// Nothing if the corners do not span a facet.
  static std::optional<facet> through(const corner_list& corners) {
    const vec<Dim, double> first = vec_cast<double>(corners[0]);
    const vec<Dim, double> a = vec_cast<double>(corners[1]) - first;
    vec<Dim, double> area{-a.y, a.x};
    double least = tiny;
    if constexpr (Dim == 3) {
      const vec<3, double> b = vec_cast<double>(corners[2]) - first;
      area = cross(a, b);
      least += static_cast<double>(rounding(Real(0.125))) * maximum(dot(a, a), dot(b, b));
    }
    const double size = length(area);
    if (size <= least) return std::nullopt;
    for (int axis = 0; axis < Dim; ++axis) area[axis] /= size;
    return facet{corners, vec_cast<Real>(area)};
  }

  JOUNCE_INLINE jounce::bounds<Dim, Real> bounds() const {
    return {minimum(minimum(corners[0], corners[1]), corners.back()),
            maximum(maximum(corners[0], corners[1]), corners.back())};
  }

  /// The point nearest to `centre`. The normal points at the centre, or, from on the facet, is its
  /// own. The rank is the distance.
  touch<Dim, Real> nearest(const vector& centre) const {
    const view seen = from(centre);
    const Real height = -dot(seen.corners[0], normal);
    if (seen.crossed_by({}, normal, 1)) {
      const Real distance = absolute(height);
      return {{centre - normal * height, height < -seen.slack ? -normal : normal, distance},
              distance};
    }
    vector offset = splat<Dim>(static_cast<Real>(limits::magnitude));
    for (std::size_t i = 0; i < sides; ++i) {
      const vector edge = seen.edge(i);
      const Real share = clamped(-dot(seen.corners[i], edge) / dot(edge, edge), Real(0), Real(1));
      const vector candidate = seen.corners[i] + edge * share;
      if (dot(candidate, candidate) < dot(offset, offset)) offset = candidate;
    }
    const Real distance = length(offset);
    return {{centre + offset, distance > seen.slack ? -offset / distance : normal, distance},
            distance + seen.slack,
            true};
  }

  /// The first touch: at the start, on the face, or else on an edge or a corner.
  touch<Dim, Real> cast(const cast_query<Dim, Real>& query) const {
    const Real height = dot(query.origin - corners[0], normal);
    const Real side = height < 0 ? Real(-1) : Real(1);
    const Real gap = height * side - query.radius;              // From the sphere to the plane.
    const Real closing = -dot(query.direction, normal) * side;  // For each unit of travel.
    if (gap > maximum(closing * query.length, Real(0))) return {};
    const view seen = from(query.origin);
    const vector leading = normal * (-side * query.radius);
    if (gap <= 0) {
      const touch<Dim, Real> start = nearest(query.origin);
      if (start.distance <= query.radius)
        return {{start.point, start.normal, 0}, start.rank - query.radius, start.on_rim};
    } else if (closing > rounding(Real(8)) && seen.crossed_by(leading, query.direction, -side)) {
      const Real distance = gap / closing;
      return {{query.origin + (leading + query.direction * distance), normal * side, distance},
              distance};
    }
    if (query.radius <= 0) return {};
    touch<Dim, Real> first;
    for (std::size_t i = 0; i < sides; ++i) {
      const touch<Dim, Real> each =
          cast_edge(seen.corners[i], seen.edge(i), query.direction, query.radius);
      if (each.rank < first.rank) first = each;
    }
    if (!first || first.distance > query.length) return {};
    first.point += query.origin;
    // At a glancing touch, rounding across the path is that much longer along it.
    first.rank += seen.slack / maximum(-dot(first.normal, query.direction), Real(0.0625));
    return first;
  }

  /// Whether a ray straight up from `point` crosses it. In 2D a shared corner counts once.
  bool is_over(const vector& point) const {
    if (dot(corners[0] - point, normal) * normal.y <= 0) return false;
    if constexpr (Dim == 2)
      return (corners[0].x <= point.x) != (corners[1].x <= point.x);
    else
      return from(point).crossed_by({}, {0, 1}, normal.y < 0 ? Real(-1) : Real(1));
  }

 private:
  static constexpr std::size_t sides = Dim == 2 ? 1 : 3;

  /// The corners relative to a query's origin.
  struct view {
    corner_list corners;
    Real slack;  ///< The most that rounding moves anything worked out from them.

    JOUNCE_INLINE vector edge(std::size_t i) const {
      return corners[i + 1 < Dim ? i + 1 : 0] - corners[i];
    }

    /// Whether the line through `point` passes within the slack, so that no seam lets one through.
    /// `sign` is that of direction . normal.
    JOUNCE_INLINE bool crossed_by(const vector& point, const vector& direction, Real sign) const {
      if constexpr (Dim == 2) {
        return cross(corners[0] - point, direction) * sign <= slack &&
               cross(corners[1] - point, direction) * sign >= -slack;
      } else {
        const vector forward = direction * sign;
        return minimum(minimum(room_inside(0, point, forward), room_inside(1, point, forward)),
                       room_inside(2, point, forward)) >= 0;
      }
    }

    /// Negative if the line passes outside edge i by more than the slack.
    JOUNCE_INLINE Real room_inside(std::size_t i, const vector& point,
                                   const vector& forward) const {
      const Real inward = dot(cross(corners[i] - point, edge(i)), forward);
      return inward + slack * taxicab(edge(i));
    }
  };

  JOUNCE_INLINE view from(const vector& origin) const {
    view seen{{corners[0] - origin, corners[1] - origin}, 0};
    seen.corners.back() = corners.back() - origin;
    seen.slack =
        rounding(taxicab(maximum(maximum(absolute(seen.corners[0]), absolute(seen.corners[1])),
                                 absolute(seen.corners.back()))));
    return seen;
  }

  /// A sphere from the origin against the edge from `start`: its line first, and then, if the touch
  /// is past an end, that end.
  JOUNCE_INLINE static touch<Dim, Real> cast_edge(const vector& start, const vector& edge,
                                                  const vector& direction, Real radius) {
    const vector scaled = edge / dot(edge, edge);
    const Real start_share = -dot(start, scaled);
    const Real share_rate = dot(direction, scaled);
    Real distance =
        first_within(-start - edge * start_share, direction - edge * share_rate, radius);
    if (distance >= never<Real>) return {};
    const Real share = start_share + share_rate * distance;
    const vector point = start + edge * clamped(share, Real(0), Real(1));
    if (share < 0 || share > 1) distance = first_within(-point, direction, radius);
    if (distance >= never<Real>) return {};
    const vector away = direction * distance - point;
    return {{point, is_direction(away) ? normalized(away) : -direction, distance}, distance, true};
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
