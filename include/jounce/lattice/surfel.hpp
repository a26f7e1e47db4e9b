/// \file
/// The surface of a soft body. Each cell that reaches it has a few surfels: points of it, with
/// their normals. Contacts, picks, casts and the skin's cuts all go by them.
/// Derivation: docs/math/surface.md.
#pragma once

#include <span>

#include <jounce/core/buffer.hpp>
#include <jounce/math/vec.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// What made a face. Blades are numbered from `first_blade` on.
inline constexpr index made_face = 0;
inline constexpr index torn_face = 1;
inline constexpr index first_blade = 2;

template <int Dim>
inline constexpr index most_surfels = Dim == 2 ? 10 : 20;

/// A face of a cell's convex hull, or a corner or edge where faces meet.
template <int Dim, class Real>
struct surfel {
  vec<Dim, Real> point{};   ///< From the cell's centre.
  vec<Dim, Real> normal{};  ///< Of unit length, outward.
  Real radius = 0;          ///< Of a probe that touches `point` from inside. 0: it needs none.
  Real curvature = 0;       ///< 1 / the radius of a face that is part of a sphere.
  index origin = made_face;
  bool is_face = true;

  [[nodiscard]] JOUNCE_INLINE vec<Dim, Real> probe_centre() const {
    return point - normal * radius;
  }

  /// Of a point over this face.
  [[nodiscard]] JOUNCE_INLINE Real height_of(const vec<Dim, Real>& at) const {
    const Real height = dot(at - point, normal);
    if (curvature <= 0) return height;
    return (2 * height + curvature * dot(at - point, at - point)) / (1 + length(radial(at)));
  }
  [[nodiscard]] JOUNCE_INLINE vec<Dim, Real> normal_under(const vec<Dim, Real>& at) const {
    return curvature <= 0 ? normal : normalized(radial(at));
  }

 private:
  /// From the centre of curvature, in radii.
  [[nodiscard]] JOUNCE_INLINE vec<Dim, Real> radial(const vec<Dim, Real>& at) const {
    return normal + (at - point) * curvature;
  }
};

/// A cell's surfels: its faces, the nearest first, and then its corners. One that is exposed and
/// has none is a ball.
template <class Real>
struct cell_surface {
  index first = 0;
  index count = 0;
  Real reach = 0;   ///< From its centre to the farthest point of its faces. 0: it is buried.
  Real volume = 0;  ///< Of its hull, over that of a grid cell. 0 if unknown.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
