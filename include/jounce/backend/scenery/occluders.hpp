/// \file
/// Occlusion culling for the contacts of a fast sphere.
///
/// A contact keeps the sphere in front of a plane, so it cannot touch what lies wholly behind:
///
///   x is hidden if  (x - c) . n + d <= 0      c: centre; n, d: the contact's normal and distance
///
/// The planes of the first few contacts enclose the sphere, and hide the rest of a terrain however
/// far the sphere's range extends.
#pragma once

#include <array>

#include <jounce/backend/scenery/fixed_tree.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The planes of the latest contacts of one sphere.
template <int Dim, class Real>
class occluders {
 public:
  using wide = pack<Real>;

  occluders(const vec<Dim, Real>& centre, Real range)
      : centre_(centre), slack_(rounding(2 * range)) {}

  void add(const surface_point<Dim, Real>& contact) { planes_[added_++ % capacity] = contact; }

  /// From the centre to each of a pack of boxes, or `never` for one whose part within the slab is
  /// hidden. With m the slab's normal and k = n . m, the slab bounds the second term of
  ///
  ///   y . n = y . (n - k m) + k y . m         y = x - c
  ///
  /// and the box bounds the first, or else the whole.
  wide distance_to(const bounds<Dim, wide>& boxes, const slab<Dim, Real>& around) const {
    const vec<Dim, wide> lower = boxes.lower - vec_cast<wide>(centre_);
    const vec<Dim, wide> upper = boxes.upper - vec_cast<wide>(centre_);
    const auto farthest_along = [&](const vec<Dim, Real>& direction) {
      wide sum(0);
      JOUNCE_UNROLL
      for (int axis = 0; axis < Dim; ++axis)
        sum += maximum(lower[axis] * wide(direction[axis]), upper[axis] * wide(direction[axis]));
      return sum;
    };
    const Real level = dot(centre_, around.normal);
    wide height(never<Real>);
    for (index i = 0; i < minimum(added_, capacity); ++i) {
      const vec<Dim, Real>& normal = planes_[i].normal;
      const Real k = dot(normal, around.normal);
      const Real across = maximum(k * (around.lower - level), k * (around.upper - level));
      const wide in_slab = farthest_along(normal - around.normal * k) + wide(across);
      height =
          minimum(height, minimum(in_slab, farthest_along(normal)) + wide(planes_[i].distance));
    }
    const wide distance = length(clamped(vec<Dim, wide>{}, lower, upper));
    return select(height > wide(slack_), distance, wide(never<Real>));
  }

  /// Only if it is strictly behind a plane. Rounding keeps a flat slope from hiding itself, so the
  /// facets beside the nearest must get through: their planes tilt, and hide all beyond.
  bool hides(const facet<Dim, Real>& each) const {
    for (index i = 0; i < minimum(added_, capacity); ++i) {
      Real height = -never<Real>;
      for (const vec<Dim, Real>& corner : each.corners)
        height = maximum(height, dot(corner - centre_, planes_[i].normal));
      if (height + planes_[i].distance < -slack_) return true;
    }
    return false;
  }

 private:
  static constexpr index capacity = 32;

  vec<Dim, Real> centre_;
  Real slack_;  ///< The most that rounding moves a height.
  std::array<surface_point<Dim, Real>, capacity> planes_;
  index added_ = 0;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
