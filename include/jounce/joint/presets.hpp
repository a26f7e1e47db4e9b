/// \file
/// Materials to start from, for bodies about a metre across. In 2D a body counts as a metre thick.
/// They are tuned for feel: real rubber and steel are far stiffer.
#pragma once

#include <jounce/joint/material.hpp>

namespace jounce::inline JOUNCE_ISA::presets {

/// Sags about 8% a metre of height, and wobbles. It bulges with soft_body_def::keep_volume.
template <class Real = float>
constexpr material<Real> jelly() {
  return {.youngs_modulus = 60'000, .damping_time = detail::number<Real>(0.012), .density = 1000};
}

/// Firm and lively.
template <class Real = float>
constexpr material<Real> rubber() {
  return {.youngs_modulus = 400'000, .damping_time = detail::number<Real>(0.006), .density = 1000};
}

/// Dead, and keeps every dent.
template <class Real = float>
constexpr material<Real> clay() {
  return {.youngs_modulus = 1'000'000,
          .damping_time = detail::number<Real>(0.02),
          .density = 1500,
          .yield_strain = detail::number<Real>(0.05),
          .yield_limit = detail::number<Real>(0.4),
          .interior_strength = 1};
}

/// A hollow thing of thin panels, taken as a light solid: it is stiff, crumples, and tears.
template <class Real = float>
constexpr material<Real> sheet_metal() {
  return {.youngs_modulus = 1'000'000,
          .damping_time = detail::number<Real>(0.01),
          .density = 200,
          .yield_strain = detail::number<Real>(0.03),
          .yield_limit = detail::number<Real>(0.4),
          .interior_strength = 2,
          .break_strain = detail::number<Real>(0.6)};
}

}  // namespace jounce::inline JOUNCE_ISA::presets
