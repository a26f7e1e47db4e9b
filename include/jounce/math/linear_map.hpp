/// \file
/// Square matrices, and the one that best takes one set of vectors to another.
#pragma once

#include <array>

#include <jounce/math/symmetric.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
struct linear_map {
  using vector = vec<Dim, Real>;
  std::array<vector, Dim> columns{};

  JOUNCE_INLINE vector& operator[](int axis) { return columns[static_cast<unsigned>(axis)]; }
  JOUNCE_INLINE const vector& operator[](int axis) const {
    return columns[static_cast<unsigned>(axis)];
  }

  friend JOUNCE_INLINE vector operator*(const linear_map& m, const vector& v) {
    const vector planar = m[0] * v.x + m[1] * v.y;
    return Dim == 2 ? planar : planar + m[Dim - 1] * v[2];
  }

  friend JOUNCE_INLINE linear_map operator*(linear_map m, Real scale) {
    for (vector& column : m.columns) column = column * scale;
    return m;
  }
  friend JOUNCE_INLINE linear_map operator+(linear_map a, const linear_map& b) {
    for (int axis = 0; axis < Dim; ++axis) a[axis] += b[axis];
    return a;
  }

  /// The root of the sum of the squares of its entries.
  [[nodiscard]] JOUNCE_INLINE Real norm() const {
    Real sum = 0;
    for (const vector& column : columns) sum += dot(column, column);
    return square_root(sum);
  }

  /// The inverse transpose times the determinant. It maps normals.
  [[nodiscard]] JOUNCE_INLINE linear_map cofactors() const {
    const linear_map& m = *this;
    if constexpr (Dim == 2)
      return {{vector{m[1].y, -m[1].x}, vector{-m[0].y, m[0].x}}};
    else
      return {{cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])}};
  }

  /// Stretches along the axes, and then turns.
  static JOUNCE_INLINE linear_map of(const rotation<Dim, Real>& turn, const vector& scale) {
    linear_map m;
    JOUNCE_UNROLL
    for (int axis = 0; axis < Dim; ++axis) {
      m[axis][axis] = scale[axis];
      m[axis] = turn * m[axis];
    }
    return m;
  }
};

/// Fits a deformation gradient F by least squares, starting from a guess G. With d a step at rest
/// and e the same step now:
///
///   F = G + (sum of (e - G d) d^T) (sum of d d^T + slack)^-1
///
/// The slack leaves F as G along any direction in which there is no step.
template <int Dim, class Real>
class deformation_fit {
 public:
  explicit deformation_fit(const linear_map<Dim, Real>& guess) : guess_(guess) {}

  JOUNCE_INLINE void add(const vec<Dim, Real>& at_rest, const vec<Dim, Real>& now) {
    const vec<Dim, Real> miss = now - guess_ * at_rest;
    JOUNCE_UNROLL
    for (int axis = 0; axis < Dim; ++axis) misfit_[axis] += miss * at_rest[axis];
    spread_ = spread_ + outer(at_rest);
  }

  /// For steps about 1 long.
  [[nodiscard]] JOUNCE_INLINE linear_map<Dim, Real> best(Real slack) const {
    const symmetric<Dim, Real> spread = plus_identity(spread_, slack);
    const symmetric<Dim, Real> inverse = adjugate(spread) * (1 / determinant(spread));
    linear_map<Dim, Real> m;

    JOUNCE_UNROLL
    for (int axis = 0; axis < Dim; ++axis) {
      m[axis][axis] = 1;
      m[axis] = misfit_ * (inverse * m[axis]);
    }
    return guess_ + m;
  }

 private:
  linear_map<Dim, Real> guess_;
  linear_map<Dim, Real> misfit_;
  symmetric<Dim, Real> spread_;
};

/// A thin cell needs more: its neighbours can lie almost in line, which would magnify any misfit.
template <class Real>
constexpr Real fitting_slack(bool is_thin) {
  return number<Real>(is_thin ? 0.2 : 0.004);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
