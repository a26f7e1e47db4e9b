/// \file
/// How firm a joint can be at a given number of substeps a second.
#pragma once

#include <jounce/core/buffer.hpp>
#include <jounce/joint/material.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <class Real>
struct stable_rate {
  spring_rate<Real> rate{};
  spring_rate<Real> firmest{};  ///< The ceiling, for its tether.
  Real substep_rate = 0;        ///< That it needs.
  bool near_ceiling = false;    ///< If so, it needs a second pass.
  bool capped = false;          ///< Whether it is less firm than was asked.
};

/// Whether its stiffness is a physical number. `softness` is only a feel.
template <class Real>
bool is_physical(const material<Real>& m) {
  return m.stiffness || m.frequency > 0 || m.youngs_modulus > 0;
}

/// A joint's rate, lowered to what one pass a substep keeps stable.
///
/// A warm-started joint answers late, by about h^2 c / m, and its damper answers early, by c / k.
/// It takes energy out only while it is early on the whole, so k must stay below a share of m /
/// h^2. The share falls as joints crowd on a body; the fit below is two thirds of where lattices of
/// 6, 18 and 36 joints a cell began to shiver. Above half of that ceiling a joint also needs a
/// damper, rising to c = 48 h k at the top. No damper is heavier than that one.
///
/// `softness` is a feel, and is capped at `base_rate`. Any other firmness is a physical number, and
/// may ask for up to `top_rate` to stay in the lower half. `mass` is the two bodies' reduced mass.
template <class Real>
stable_rate<Real> stabilized(const material<Real>& m, const spring_rate<Real>& asked, Real mass,
                             index crowd, Real base_rate, Real top_rate) {
  const Real share = mass / (number<Real>(0.75) + number<Real>(0.09) * static_cast<Real>(crowd));

  const Real wanted = square_root(2 * asked.stiffness * inverse_or_zero(share));
  const Real granted = is_physical(m) ? maximum(minimum(wanted, top_rate), base_rate) : base_rate;
  const spring_rate<Real> firmest{share * granted * granted, share * granted * 48};
  const Real stiffness = minimum(asked.stiffness, firmest.stiffness);
  const Real least_damping = (2 * stiffness - firmest.stiffness) * 48 / granted;
  return {{stiffness, clamped(asked.damping, least_damping, firmest.damping)},
          firmest,
          granted,
          stiffness > number<Real>(0.6) * firmest.stiffness,
          asked.stiffness > stiffness};
}

}  // namespace jounce::inline JOUNCE_ISA::detail
