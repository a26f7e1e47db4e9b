/// \file
/// What joints are made of: one joint, or all those of a soft body.
#pragma once

#include <cstdint>
#include <optional>

#include <jounce/core/result.hpp>
#include <jounce/joint/softness.hpp>

namespace jounce::inline JOUNCE_ISA {

/// How a joint holds its two anchors.
enum class joint_type : std::uint8_t {
  pin,     ///< Holds two anchors together in every direction. Sturdier.
  spring,  ///< Holds two anchors at a distance. Softer.
};

/// Bounds on the twist between two joined bodies, in radians from the pose they were made in.
/// In 3D `upper` bounds the whole angle and `lower` is not used.
template <class Real>
struct angular_limit {
  Real lower = 0;
  Real upper = 0;
};

/// Firmness comes from `stiffness`, `frequency` or `youngs_modulus` if one is set. Otherwise a pin
/// follows `softness`, and a spring has 10 N/m and 0.2 N s/m.
template <class Real>
struct material {
  joint_type type = joint_type::pin;

  Real softness = 60;  ///< 0 is a rigid truss, 10 to 30 firm jelly, 60 very soft.
  Real bias = 0;       ///< Share of a pin's error corrected in 1/60 s. Higher is springier. 0: 0.2.
  std::optional<Real> stiffness{};  ///< N/m.
  std::optional<Real> damping{};    ///< N s/m. Replaces the damping that would otherwise follow.
  Real frequency = 0;               ///< Hz, of one joint between its two bodies alone. 0: not used.
  Real damping_ratio = 1;           ///< Goes with `frequency`.
  Real youngs_modulus = 0;  ///< Soft bodies: Pa in 3D, N/m in 2D, at any spacing. 0: not used.
  Real damping_time = Real(0.02);  ///< Seconds: damping over stiffness, with the modulus.
  Real density = 0;  ///< Soft bodies: kg/m^2 or kg/m^3, in any unit. 0: the lattice's own masses.

  Real rest_length_ratio = 1;  ///< A spring's rest length over the distance it was made at.
  Real length_ratio = 0;  ///< The greatest length over that distance: a stretch limit. 0: none.
  std::optional<jounce::angular_limit<Real>> angular_limit{};
  bool disable_collision = true;  ///< Joined bodies do not collide.

  Real yield_strain =
      0;  ///< Squeeze, as a share of rest length, past which a dent stays. 0: elastic.
  Real yield_limit = Real(0.3);  ///< The most lasting squeeze that a joint gathers.
  Real interior_strength =
      4;                  ///< An interior joint needs this many times as much to yield or break.
  Real break_strain = 0;  ///< Stretch, as a share of rest length, that breaks a joint. 0: never.
  Real break_force = 0;   ///< Force that breaks a joint. 0: never.
  Real break_smoothing = Real(0.05);  ///< Seconds over which that force is averaged.
  /// Above 0 it yields in stretch, shear and twist too, and a joint tears once it has flowed by
  /// this share of its length. Needs a yield_strain.
  Real ductility = 0;
};

namespace detail {

template <class Real>
constexpr status validate(const material<Real>& m) {
  const angular_limit<Real> limit = m.angular_limit.value_or(angular_limit<Real>{});
  const float half_turn = 3.1416F;
  const int firmness_count = (m.softness != material<Real>{}.softness ? 1 : 0) +
                             (m.stiffness ? 1 : 0) + (m.frequency > 0 ? 1 : 0) +
                             (m.youngs_modulus > 0 ? 1 : 0);
  return require({
      {m.type == joint_type::pin || m.type == joint_type::spring, "type must be pin or spring"},
      {is_non_negative(m.softness), "softness must be finite and not negative"},
      {is_share(m.bias), "bias must be from 0 to 1"},
      {is_non_negative(m.stiffness.value_or(0)), "stiffness must be finite and not negative"},
      {is_non_negative(m.damping.value_or(0)), "damping must be finite and not negative"},
      {is_non_negative(m.frequency), "frequency must be finite and not negative"},
      {is_non_negative(m.damping_ratio), "damping_ratio must be finite and not negative"},
      {is_non_negative(m.youngs_modulus), "youngs_modulus must be finite and not negative"},
      {firmness_count <= 1, "set only one of softness, stiffness, frequency and youngs_modulus"},
      {is_non_negative(m.damping_time), "damping_time must be finite and not negative"},
      {is_positive(m.density) || is_within(m.density, 0), "density must be positive, or 0"},
      {is_non_negative(m.rest_length_ratio) && m.rest_length_ratio <= 100,
       "rest_length_ratio must be from 0 to 100"},
      {is_non_negative(m.length_ratio), "length_ratio must be finite and not negative"},
      {is_within(limit.lower, half_turn) && is_within(limit.upper, half_turn) &&
           limit.lower <= limit.upper,
       "angular_limit needs -pi <= lower <= upper <= pi"},
      {is_share(m.yield_strain), "yield_strain must be from 0 to 1"},
      {is_share(m.yield_limit) && m.yield_limit < 1, "yield_limit must be at least 0 and under 1"},
      {is_positive(m.interior_strength), "interior_strength must be positive"},
      {is_non_negative(m.break_strain), "break_strain must be finite and not negative"},
      {is_non_negative(m.break_force), "break_force must be finite and not negative"},
      {is_non_negative(m.break_smoothing), "break_smoothing must be finite and not negative"},
      {is_non_negative(m.ductility), "ductility must be finite and not negative"},
      {m.ductility <= 0 || m.yield_strain > 0, "ductility needs a yield_strain"},
  });
}

inline constexpr error type_is_fixed{error_code::bad_value,
                                     "type cannot change once the joints are made"};

/// One joint's rate. `mass` is the reduced mass of its ends; `stiffness_per_modulus` belongs to the
/// lattice that it is in.
template <class Real>
constexpr spring_rate<Real> rate_of(const material<Real>& m, Real mass,
                                    Real stiffness_per_modulus) {
  spring_rate<Real> rate{10, number<Real>(0.2)};
  if (m.type == joint_type::pin) rate = rate_from_softness(m.softness, m.bias);
  if (m.frequency > 0) rate = rate_from_frequency(mass, m.frequency, m.damping_ratio);
  if (m.youngs_modulus > 0) {
    const Real stiffness = m.youngs_modulus * stiffness_per_modulus;
    rate = {stiffness, stiffness * m.damping_time};
  }
  if (m.stiffness && m.type == joint_type::pin) rate.damping *= *m.stiffness / rate.stiffness;
  return {m.stiffness.value_or(rate.stiffness), m.damping.value_or(rate.damping)};
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
