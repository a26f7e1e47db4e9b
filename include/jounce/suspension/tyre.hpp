/// \file
/// The force of a tyre that slips. This law needs no world.
/// Derivation: docs/math/tyre.md.
#pragma once

#include <array>
#include <cstdint>

#include <jounce/core/result.hpp>
#include <jounce/math/scalar.hpp>

namespace jounce::inline JOUNCE_ISA {

/// The defaults suit a load of about 3,000 N.
template <class Real>
struct tyre {
  Real cornering_stiffness = 50000;  ///< N per radian of slip angle. Also sets the carcass.
  Real slip_stiffness = 75000;       ///< N per unit of slip ratio.
  Real grip = 1;                     ///< The most force over load, times the surface's friction.
  Real sliding_grip = Real(0.8);     ///< The same, locked or spinning.
  Real rolling_resistance = Real(0.015);  ///< Drag over load.
  std::uint64_t tag = 0;                  ///< Yours, for a tyre_law.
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

/// N, of the ground on the tyre.
template <class Real>
struct tyre_forces {
  Real forward = 0;
  Real sideways = 0;
};

namespace detail {

/// A tyre on one surface. `T` is a number or a pack of lanes.
template <class T>
struct brush {
  T cornering_stiffness{};
  T slip_stiffness{};
  T grip{};
  T sliding_grip{};
};

template <class Real>
constexpr brush<Real> brush_of(const tyre<Real>& t, Real friction) {
  return {t.cornering_stiffness, t.slip_stiffness, t.grip * friction,
          t.grip > 0 ? t.sliding_grip * friction : 0};
}

/// tyre_force, for a forward and a sideways slip.
template <class T>
JOUNCE_INLINE std::array<T, 2> brush_force(const brush<T>& tread, const T& forward,
                                           const T& sideways, const T& load) {
  const T peak = tread.grip * load;
  const T along = tread.slip_stiffness * forward;
  const T across = tread.cornering_stiffness * sideways;
  const T linear = maximum(square_root(squared(along) + squared(across)), number<T>(tiny));
  const T use = linear / maximum(T(3) * peak, linear * number<T>(1.0 / 3));
  const T past = clamped((use - T(1)) * number<T>(0.5), T(0), T(1));
  const T sliding = past * past * (T(3) - T(2) * past);
  const T of_linear = select(use > T(1), (T(1) - sliding) * peak / linear,
                             T(1) - use + use * use * number<T>(1.0 / 3));
  const T of_slip = sliding * tread.sliding_grip * load /
                    maximum(square_root(squared(forward) + squared(sideways)), number<T>(tiny));
  return {along * of_linear + forward * of_slip, across * of_linear + sideways * of_slip};
}

}  // namespace detail

/// The brush model, with both slips drawing on one grip:
///
///     linear   L = (slip_stiffness forward, cornering_stiffness sideways)
///     use      u = |L| / (3 peak)                       peak = grip friction load
///     force    F = peak (1 - (1 - u)^3) along L         up to u = 1
///
/// From u = 1 to 3 it eases to the sliding grip, along the slip.
template <class Real>
tyre_forces<Real> tyre_force(const tyre<Real>& t, const tyre_slip<Real>& slip) {
  if (t.grip * slip.friction * slip.load <= 0) return {};
  const auto [forward, sideways] = detail::brush_force(detail::brush_of(t, slip.friction),
                                                       slip.forward, slip.sideways, slip.load);
  return {forward, sideways};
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
