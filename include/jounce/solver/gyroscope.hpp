/// \file
/// The free turning of a body whose inertia differs by axis.
#pragma once

#include <jounce/math/motion.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Turns a body for `h` seconds and returns its new spin.
///
/// Its angular momentum L is held exactly, so its energy can never run away. In its own axes L
/// turns backwards by the spin; taking the spin at the mean of L before and after (the implicit
/// midpoint rule, by a few iterations) keeps the energy as well.
template <class Real>
vec<3, Real> tumble(rotation<3, Real>& q, const vec<3, Real>& spin,
                    const symmetric<3, Real>& local_inertia,
                    const symmetric<3, Real>& local_inverse, Real h) {
  const vec<3, Real> before = local_inertia * (inverse(q) * spin);
  vec<3, Real> after = before;
  rotation<3, Real> turn;
  for (int iteration = 0; iteration < 4; ++iteration) {
    turn = renormalized(rotation<3, Real>{local_inverse * (before + after) * (h / 4), 1});
    after = inverse(turn) * before;
  }
  q = renormalized(q * turn);
  return q * (local_inverse * after);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
