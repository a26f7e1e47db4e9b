/// \file
/// The signed area of a triangle and volume of a tetrahedron, as one thing.
#pragma once

#include <array>

#include <jounce/math/vec.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class T>
using corners = std::array<vec<Dim, T>, Dim + 1>;

/// How the volume changes as each corner moves: the opposite face's inward area vector, over Dim.
template <int Dim, class T>
JOUNCE_INLINE corners<Dim, T> volume_gradient(const corners<Dim, T>& p) {
  const vec<Dim, T> u = p[1] - p[0];
  const vec<Dim, T> v = p[2] - p[0];
  if constexpr (Dim == 2) {
    const vec<2, T> g1 = cross(number<T>(-0.5), v);
    const vec<2, T> g2 = cross(number<T>(0.5), u);
    return {-(g1 + g2), g1, g2};
  } else {
    const vec<3, T> w = p[3] - p[0];
    const T sixth = number<T>(1.0 / 6);
    const vec<3, T> g1 = cross(v, w) * sixth;
    const vec<3, T> g2 = cross(w, u) * sixth;
    const vec<3, T> g3 = cross(u, v) * sixth;
    return {-(g1 + g2 + g3), g1, g2, g3};
  }
}

template <int Dim, class T>
JOUNCE_INLINE T signed_volume(const corners<Dim, T>& p) {
  return dot(volume_gradient<Dim, T>(p)[1], p[1] - p[0]);
}

/// The sum of the squares of the edges.
template <int Dim, class T>
JOUNCE_INLINE T edge_measure(const corners<Dim, T>& p) {
  T sum(0);
  JOUNCE_UNROLL
  for (unsigned i = 1; i <= Dim; ++i) {
    JOUNCE_UNROLL
    for (unsigned j = 0; j < i; ++j) sum += dot(p[i] - p[j], p[i] - p[j]);
  }
  return sum;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
