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
    // The point lies nearer the anchor of the lighter body.
    const T inverse_mass = a.inverse_mass + b.inverse_mass;
    const T share = b.inverse_mass / (inverse_mass + number<T>(tiny));
    const vec<Dim, T> anchor_a = a.rotation * anchor.on_a;
    const vec<Dim, T> line = b.position - a.position;
    const vec<Dim, T> gap = (line - anchor_a) + b.rotation * anchor.on_b;
    const vec<Dim, T> lever_a = anchor_a + gap * share;
    const vec<Dim, T> lever_b = lever_a - line;

    // -rate, as it would be without the last impulse.
    a.velocity.angular += a.inverse_inertia * accumulated.about_a;
    b.velocity.angular -= b.inverse_inertia * accumulated.about_b;
    const vec<Dim, T> line_rate = b.velocity.linear - a.velocity.linear;
    const vec<Dim, T> closing =
        (accumulated.linear * inverse_mass - line_rate) +
        (cross(a.velocity.angular, lever_a) - cross(b.velocity.angular, lever_b));

    const T growth = swerve_of(line, line_rate, h);  // h swerve = growth line
    const T hk = h.length * stiffness;
    const T g = h.length * (damping + hk);
    const vec<Dim, T> drive = closing * g - (gap * hk + line * (damping * growth));
    const symmetric<Dim, T> turning = lever_response(a.inverse_inertia * g, lever_a) +
                                      lever_response(b.inverse_inertia * g, lever_b);
    const vec<Dim, T> p = detail::solve(plus_identity(turning, T(1) + g * inverse_mass), drive);
    const vec<Dim, T> change = p - accumulated.linear;
    accumulated = {p, cross(lever_a, p), cross(lever_b, p)};
    give<Dim, T>({change, accumulated.about_a, accumulated.about_b}, a, b);
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
