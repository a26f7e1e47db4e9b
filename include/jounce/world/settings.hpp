/// \file
/// Settings for a whole world.
#pragma once

#include <cmath>
#include <cstdint>

#include <jounce/core/result.hpp>
#include <jounce/math/vec.hpp>

namespace jounce::inline JOUNCE_ISA {

/// Lengths everywhere are in the world's own unit, except where a comment says metres.
template <int Dim, class Real>
struct world_settings {
  vec<Dim, Real> gravity{0, Real(-9.81)};
  Real units_per_metre = 1;  ///< 100 for centimetres. Scales the speeds below.

  int min_substeps = 4;  ///< In a step, however short it is.
  /// Substeps a second, or up to a twentieth fewer. It sets how firm `softness = 0` is: twice the
  /// rate, four times as firm.
  Real substep_rate = 240;
  /// A stiffness, frequency or modulus that needs more substeps gets them, up to this many a
  /// second.
  Real max_substep_rate = 1920;

  Real max_speed = 1000;      ///< m/s along each axis. Nothing moves faster.
  Real max_host_speed = 60;   ///< m/s. A faster host body may pass through a soft body.
  Real separation_speed = 3;  ///< m/s at which overlapping things are moved apart.
  Real impact_speed = 1;      ///< m/s below which nothing bounces or reports an impact.
  std::uint32_t max_breaks_per_second = 0;  ///< In each soft body, most loaded first. 0: no cap.

  bool sleeping = true;
  Real sleep_speed = Real(0.01);  ///< m/s under which a body counts as still.
  Real sleep_time = Real(0.5);    ///< Seconds of stillness before it sleeps.

  /// The host's shapes with this surface::tag are one-way, and solid from above. 0: none is.
  std::uint64_t one_way_tag = 0;
};

namespace detail {

/// A length or speed that is given in metres, in the world's unit.
template <int Dim, class Real>
constexpr Real in_units(const world_settings<Dim, Real>& settings, Real metres) {
  return metres * settings.units_per_metre;
}

/// For something that needs `rate` of them a second. There is a twentieth of slack, so that a step
/// of a little over 1/60 s does not cost a fifth substep.
template <int Dim, class Real>
int count_substeps(const world_settings<Dim, Real>& settings, Real rate, Real step) {
  const Real wanted = step * maximum(rate, settings.substep_rate) * number<Real>(0.95);
  return maximum(settings.min_substeps, static_cast<int>(std::ceil(wanted)));
}

template <int Dim, class Real>
constexpr status validate(const world_settings<Dim, Real>& s) {
  return require({
      {is_point(s.gravity), "gravity must be finite"},
      {is_positive(s.units_per_metre) && s.units_per_metre <= 10000,
       "units_per_metre must be positive, and at most 10,000"},
      {s.min_substeps >= 1 && s.min_substeps <= limits::substeps,
       "min_substeps must be from 1 to 1,024"},
      {is_positive(s.substep_rate) && s.substep_rate >= 10 && s.substep_rate <= 60000,
       "substep_rate must be from 10 to 60,000"},
      {is_positive(s.max_substep_rate) && s.max_substep_rate <= 60000,
       "max_substep_rate must be positive, and at most 60,000"},
      {is_positive(s.max_speed) && s.max_speed <= 100000,
       "max_speed must be positive, and at most 100,000"},
      {is_non_negative(s.max_host_speed) && s.max_host_speed <= 100000,
       "max_host_speed must be from 0 to 100,000"},
      {is_non_negative(s.separation_speed), "separation_speed must be finite and not negative"},
      {is_non_negative(s.impact_speed), "impact_speed must be finite and not negative"},
      {is_non_negative(s.sleep_speed), "sleep_speed must be finite and not negative"},
      {is_non_negative(s.sleep_time), "sleep_time must be finite and not negative"},
  });
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
