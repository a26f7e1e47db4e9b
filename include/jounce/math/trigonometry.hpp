/// \file
/// Sine, cosine and arc tangent from + - * / and square root alone, which every platform rounds
/// alike. The C library's versions differ between platforms and cannot run over lanes.
#pragma once

#include <cmath>

#include <jounce/math/scalar.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Taylor series, after folding the angle into [-pi/2, pi/2].
inline double sine(double angle) {
  const double half_turns = std::floor(angle / pi<double> + 0.5);
  const double x = angle - half_turns * pi<double>;
  double sum = 1;
  for (int n = 21; n > 1; n -= 2) sum = 1 - sum * x * x / (n * (n - 1));
  return half_turns == 2 * std::floor(half_turns / 2) ? x * sum : -x * sum;
}

inline double cosine(double angle) {
  return 1 - 2 * squared(sine(angle / 2));
}

/// The angle of (x, y), in [-pi, pi]. Folds into one octant, halves the angle twice by
/// tan(a/2) = t / (1 + sqrt(1 + t^2)), and sums the series t - t^3/3 + t^5/5 ...
template <class T>
JOUNCE_INLINE T arc_tangent(T y, T x) {
  const T across = absolute(x);
  const T up = absolute(y);
  T t = minimum(across, up) / maximum(maximum(across, up), number<T>(tiny));
  t = t / (T(1) + square_root(T(1) + t * t));
  t = t / (T(1) + square_root(T(1) + t * t));
  T sum(0);
  for (int n = sizeof(scalar_of<T>) == 4 ? 9 : 21; n > 0; n -= 2) {
    sum = number<T>(1.0 / n) - sum * t * t;
  }
  T angle = T(4) * t * sum;
  angle = select(up > across, number<T>(pi<double> / 2) - angle, angle);
  angle = select(x < T(0), number<T>(pi<double>) - angle, angle);
  return select(y < T(0), -angle, angle);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
