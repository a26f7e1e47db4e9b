/// \file
/// The force of a tyre that slips. This law needs no world.
#pragma once

#include <cstdint>

#include <jounce/core/result.hpp>
#include <jounce/math/scalar.hpp>

namespace jounce::inline JOUNCE_ISA {

/// The defaults suit a load of about 3,000 N.
template <class Real>
struct tyre {
  Real cornering_stiffness = 50000;  ///< N per radian of slip angle.
  Real slip_stiffness = 75000;       ///< N per unit of slip ratio.
  Real grip = 1;                     ///< The most force over load, times the surface's friction.
  Real sliding_grip = detail::number<Real>(0.8);          ///< The same, locked or spinning.
  Real rolling_resistance = detail::number<Real>(0.015);  ///< Drag over load.
  std::uint64_t tag = 0;                                  ///< Yours, for a tyre_law.
};

/// Slips are the velocity of the ground past the tread, over the speed of the hub or of the rim,
/// whichever is greater. Each makes a force of its own sign.
template <class Real>
struct tyre_slip {
  Real forward = 0;   ///< The slip ratio: -1 locked, 1 spinning on the spot.
  Real sideways = 0;  ///< The sine of the slip angle.
  Real load = 0;      ///< N.
  Real friction = 1;  ///< The surface's.
  std::uint64_t surface_tag = 0;
};

template <class Real>
struct tyre_forces {
  Real forward = 0;
  Real sideways = 0;
};

/// The brush model, with both slips drawing on one grip:
///
///     linear   L = (slip_stiffness forward, cornering_stiffness sideways)
///     use      u = |L| / (3 peak)                       peak = grip friction load
///     force    F = peak (1 - (1 - u)^3) along L         up to u = 1
///
/// From u = 1 to 3 it eases to the sliding grip, along the slip.
template <class Real>
tyre_forces<Real> tyre_force(const tyre<Real>& t, const tyre_slip<Real>& slip) {
  using namespace detail;
  const Real pressed = slip.friction * slip.load;
  if (t.grip * pressed <= 0) return {};
  const Real forward = t.slip_stiffness * slip.forward;
  const Real sideways = t.cornering_stiffness * slip.sideways;
  const Real linear = square_root(squared(forward) + squared(sideways));
  const Real use = linear / (3 * t.grip * pressed);
  if (use <= 1) {
    const Real share = 1 - use + use * use / 3;
    return {forward * share, sideways * share};
  }
  const Real past = minimum((use - 1) / 2, Real(1));
  const Real sliding = past * past * (3 - 2 * past);
  const Real of_linear = (1 - sliding) * t.grip * pressed / linear;
  const Real of_slip = sliding * t.sliding_grip * pressed /
                       square_root(squared(slip.forward) + squared(slip.sideways));
  return {forward * of_linear + slip.forward * of_slip,
          sideways * of_linear + slip.sideways * of_slip};
}

/// Your own law, in place of tyre_force. It is asked in each substep for each wheel with a load,
/// never at exactly zero slip. A force that is not finite, or is against its slip, counts as 0.
template <class Real>
struct tyre_law {
  tyre_forces<Real> (*force)(void* context, const tyre<Real>&, const tyre_slip<Real>&) = nullptr;
  void* context = nullptr;
};

namespace detail {

template <class Real>
constexpr status validate(const tyre<Real>& t) {
  return require({
      {is_positive(t.cornering_stiffness), "tyre.cornering_stiffness must be positive and finite"},
      {is_positive(t.slip_stiffness), "tyre.slip_stiffness must be positive and finite"},
      {is_non_negative(t.grip) && t.grip <= 1000, "tyre.grip must be from 0 to 1,000"},
      {is_non_negative(t.sliding_grip) && t.sliding_grip <= 1000,
       "tyre.sliding_grip must be from 0 to 1,000"},
      {is_share(t.rolling_resistance), "tyre.rolling_resistance must be from 0 to 1"},
  });
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
