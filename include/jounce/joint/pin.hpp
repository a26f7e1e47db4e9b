/// \file
/// The pin joint.
/// Derivation: docs/math/pin.md.
#pragma once

#include <jounce/joint/ends.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Holds a point on one body to a point on another, through a spring and damper of zero length.
///
/// The impulse over a substep h uses the gap and rate at its end, so one pin is stable at any k:
///
///     P = -h (k (C + h C') + c (C' + swerve))        C' = rate + K P
///     (I + g K) P = -(h k C + g rate + h c swerve)   g = h (c + h k)
///
/// Both bodies take P at one point, and the rate is measured there. So the pin keeps angular
/// momentum, and does not resist a turn of the two together. K is the change of rate that a unit
/// impulse makes. k = c = 0 does nothing, as an empty lane must.
template <int Dim, class T>
struct pin_row {
  anchors<Dim, T> anchor{};
  T stiffness{};
  T damping{};
  joint_impulse<Dim, T> accumulated{};

  /// How far its spring is drawn out, when the anchors are `gap` apart.
  [[nodiscard]] JOUNCE_INLINE vec<Dim, T> stretch(const vec<Dim, T>& gap) const { return gap; }

  template <class End>
  JOUNCE_INLINE void solve(End& a, End& b, const substep<T>& h) {
    const vec<Dim, T> line = b.position - a.position;
    const vec<Dim, T> swerve = swerve_of(line, b.velocity.linear - a.velocity.linear, h);
    remove_impulse(accumulated, a, b);
    const anchor_state<Dim, T> at(anchor, a, b);
    // The point lies nearer the anchor of the lighter body.
    const T share = b.inverse_mass / (a.inverse_mass + b.inverse_mass + number<T>(tiny));
    const vec<Dim, T> lever_a = at.lever_a + at.gap * share;
    const vec<Dim, T> lever_b = lever_a - line;
    const vec<Dim, T> rate = velocity_at(b.velocity, lever_b) - velocity_at(a.velocity, lever_a);

    const T hk = h.length * stiffness;
    const T hc = h.length * damping;
    const T g = hc + h.length * hk;
    const symmetric<Dim, T> turning = lever_response(a.inverse_inertia * g, lever_a) +
                                      lever_response(b.inverse_inertia * g, lever_b);
    const symmetric<Dim, T> system =
        plus_identity(turning, T(1) + g * (a.inverse_mass + b.inverse_mass));
    const vec<Dim, T> p = -detail::solve(system, at.gap * hk + swerve * hc + rate * g);
    accumulated = {p, cross(lever_a, p), cross(lever_b, p)};
    give(accumulated, a, b);
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
