/// \file
/// The convex pieces that hosts' shapes are made of. A piece is anything with
///
///     nearest_point<Dim, Real> nearest(const vec<Dim, Real>& point) const;
///
/// and detail/piece_queries.hpp answers casts and contacts from that alone.
#pragma once

#include <array>
#include <optional>

#include <jounce/backend/rounded_box.hpp>
#include <jounce/backend/scenery/facet.hpp>
#include <jounce/math/rotation.hpp>

namespace jounce::inline JOUNCE_ISA::detail::hosted {

/// The surface is at point - distance * normal.
template <int Dim, class Real>
struct nearest_point {
  Real distance = 0;        ///< Negative inside.
  vec<Dim, Real> normal{};  ///< Of unit length, out of the surface.
  vec<Dim, Real> face{};    ///< The normal of a sheet with no thickness, for rays. Otherwise zero.
  bool behind = false;      ///< On the side of a one-sided piece that does not collide.
  bool on_rim = false;      ///< Of a sheet, where its neighbour's face may be as near.
};

/// A box, ball or capsule.
template <int Dim, class Real>
struct rounded_box_piece {
  pose<Dim, Real> frame{};
  rounded_box<Dim, Real> box{};

  nearest_point<Dim, Real> nearest(const vec<Dim, Real>& point) const {
    const surface_point<Dim, Real> found = detail::nearest(box, to_local(frame, point));
    return {found.distance, frame.rotation * found.normal};
  }
};

template <int Dim, class Real>
rounded_box_piece<Dim, Real> ball_piece(const vec<Dim, Real>& centre, Real radius) {
  return {{.position = centre}, {.radius = radius}};
}

/// A segment or triangle, padded by `radius`.
template <int Dim, class Real>
struct facet_piece {
  facet<Dim, Real> sheet{};
  Real radius = 0;
  bool one_sided = false;  ///< It collides only on the side of its normal.

  nearest_point<Dim, Real> nearest(const vec<Dim, Real>& point) const {
    const touch<Dim, Real> found = sheet.nearest(point);
    return {.distance = found.distance - radius,
            .normal = found.normal,
            .face = radius == 0 ? sheet.normal : vec<Dim, Real>{},
            .behind = one_sided && dot(found.normal, sheet.normal) < 0,
            .on_rim = found.on_rim};
  }
};

/// Shows a segment or triangle to a visitor. A one-sided one faces as facet::normal says.
template <int Dim, class Real, class Visitor, class Owner>
void visit_facet(Visitor& visitor, const Owner& owner,
                 const typename facet<Dim, Real>::corner_list& corners, Real radius,
                 bool one_sided) {
  const bounds<Dim, Real> extent =
      merged(swept_bounds(corners[0], corners[1], radius), bounds_around(corners.back(), radius));
  if (const std::optional<facet<Dim, Real>> sheet = facet<Dim, Real>::through(corners))
    visitor.visit(owner, extent, facet_piece<Dim, Real>{*sheet, radius, one_sided});
  else if (radius > 0)
    visitor.visit(owner, extent, ball_piece(corners[0], radius));
}

/// Convex and anticlockwise. `corner(i)` gives a corner in the axes of `frame`.
template <class Real, class Corner>
struct polygon_piece {
  pose<2, Real> frame{};
  int count = 0;
  Corner corner;
  Real radius = 0;

  nearest_point<2, Real> nearest(const vec<2, Real>& point) const {
    const vec<2, Real> local = to_local(frame, point);
    vec<2, Real> best_offset{};
    vec<2, Real> best_edge{};
    bool at_corner = false;
    bool outside = false;
    vec<2, Real> a = corner(count - 1);
    for (int i = 0; i < count; ++i) {
      const vec<2, Real> b = corner(i);
      const Real share =
          clamped(dot(local - a, b - a) * inverse_or_zero(dot(b - a, b - a)), Real(0), Real(1));
      const vec<2, Real> offset = local - a - (b - a) * share;
      outside = outside || cross(b - a, local - a) < 0;
      if (i == 0 || dot(offset, offset) < dot(best_offset, best_offset)) {
        best_offset = offset;
        best_edge = b - a;
        at_corner = share == 0 || share == 1;
      }
      a = b;
    }
    const bool rounds_corner = outside && at_corner && is_direction(best_offset);
    const vec<2, Real> out =
        normalized(rounds_corner ? best_offset : vec<2, Real>{best_edge.y, -best_edge.x});
    return {dot(best_offset, out) - radius, frame.rotation * out};
  }
};

/// All that lies behind a plane.
template <int Dim, class Real>
struct half_space_piece {
  vec<Dim, Real> origin{};
  vec<Dim, Real> normal{};

  nearest_point<Dim, Real> nearest(const vec<Dim, Real>& point) const {
    return {dot(point - origin, normal), normal};
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail::hosted
