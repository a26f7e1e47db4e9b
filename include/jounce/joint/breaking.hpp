/// \file
/// When a joint breaks.
#pragma once

#include <jounce/joint/yield.hpp>

namespace jounce::inline JOUNCE_ISA {

/// A joint's average force after another `step` seconds at `force`. The average forgets over
/// material::break_smoothing seconds, so what breaks does not depend on the length of a step.
template <class Real>
constexpr Real smoothed_force(const material<Real>& m, Real average, Real force, Real step) {
  return average + (force - average) * step / (m.break_smoothing + step);
}

/// How near a joint is to breaking, by stretch or by smoothed force. It breaks above 1.
template <class Real>
constexpr Real breaking_share(const material<Real>& m, Real length, Real rest_length, Real force,
                              bool interior = false) {
  const Real by_stretch =
      (length - rest_length) * detail::inverse_or_zero(rest_length * m.break_strain);
  const Real by_force = force * detail::inverse_or_zero(m.break_force);
  return detail::maximum(by_stretch, by_force) / detail::strength_of(m, interior);
}

}  // namespace jounce::inline JOUNCE_ISA
