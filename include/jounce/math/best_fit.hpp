/// \file
/// The rotation that best takes one set of vectors to another.
#pragma once

#include <array>

#include <jounce/math/rotation.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Finds the R with the greatest sum of weight * dot(R from, to).
template <int Dim, class Real>
class rotation_fit {
 public:
  void add(const vec<Dim, Real>& from, const vec<Dim, Real>& to, Real weight) {
    for (unsigned k = 0; k < Dim; ++k) sums_[k] += to * (from[static_cast<int>(k)] * weight);
  }
  /// A vote for one rotation, as each axis and its image.
  void add(const rotation<Dim, Real>& q, Real weight) {
    for (unsigned k = 0; k < Dim; ++k) {
      vec<Dim, Real> axis;
      axis[static_cast<int>(k)] = weight;
      sums_[k] += q * axis;
    }
  }

  /// In 2D the sum is a cos + b sin. In 3D it is q^T N q for a unit quaternion (Horn, 1987), so q
  /// is the top eigenvector of N, found by squaring N over and over.
  [[nodiscard]] rotation<Dim, Real> best() const {
    const vec<Dim, Real>& x = sums_[0];
    const vec<Dim, Real>& y = sums_[1];
    if constexpr (Dim == 2) {
      const vec<2, Real> turn = normalized(vec<2, Real>{x.x + y.y, x.y - y.x});
      return dot(turn, turn) > 0 ? rotation<2, Real>{turn.x, turn.y} : rotation<2, Real>{};
    } else {
      const vec<3, Real>& z = sums_[2];
      const Real shift =
          square_root(3 * (dot(x, x) + dot(y, y) + dot(z, z)));  // Leaves no eigenvalue below 0.
      if (shift <= number<Real>(tiny)) return {};
      matrix n{{{shift + x.x + y.y + z.z, y.z - z.y, z.x - x.z, x.y - y.x},
                {y.z - z.y, shift + x.x - y.y - z.z, x.y + y.x, z.x + x.z},
                {z.x - x.z, x.y + y.x, shift - x.x + y.y - z.z, y.z + z.y},
                {x.y - y.x, z.x + x.z, y.z + z.y, shift - x.x - y.y + z.z}}};
      for (int i = 0; i < 24 && trace(n = squared_at_unit_trace(n)) < number<Real>(0.9999);) ++i;
      n = squared_at_unit_trace(n);
      unsigned top = 0;
      for (unsigned i = 1; i < 4; ++i) top = n[i][i] > n[top][top] ? i : top;
      return renormalized(rotation<3, Real>{{n[top][1], n[top][2], n[top][3]}, n[top][0]});
    }
  }

 private:
  using matrix = std::array<std::array<Real, 4>, 4>;

  static Real trace(const matrix& m) { return m[0][0] + m[1][1] + m[2][2] + m[3][3]; }

  /// The result's own trace nears 1 as one eigenvector comes to be all that is left.
  static matrix squared_at_unit_trace(const matrix& m) {
    const Real scale = 1 / trace(m);
    matrix result{};
    for (unsigned i = 0; i < 4; ++i) {
      for (unsigned k = 0; k < 4; ++k) {
        for (unsigned j = 0; j < 4; ++j) result[i][j] += m[i][k] * scale * (m[k][j] * scale);
      }
    }
    return result;
  }

  std::array<vec<Dim, Real>, Dim> sums_{};  ///< Of weight * from[k] * to.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
