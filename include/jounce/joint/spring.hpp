/// \file
/// Rows that act along the line between two anchors: the spring, and the tether that limits its
/// stretch.
/// Derivation: docs/math/spring.md.
#pragma once

#include <jounce/joint/ends.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A pair of anchors, seen along the line from the first to the second.
template <int Dim, class T>
struct line_state {
  T length;
  joint_impulse<Dim, T> unit;  ///< A unit impulse along the line.
  T rate;                      ///< Of the length.
  T response;                  ///< K: the change of rate that a unit impulse makes.

  template <class End>
  JOUNCE_INLINE line_state(const anchor_state<Dim, T>& at, const End& a, const End& b)
      : length(magnitude(at.gap)),
        unit(at.impulse(at.gap * inverse_or_zero(length))),
        rate(dot(unit.linear, at.rate)),
        response(a.inverse_mass + dot(unit.about_a, a.inverse_inertia * unit.about_a) +
                 b.inverse_mass + dot(unit.about_b, b.inverse_inertia * unit.about_b)) {}

  /// From the pin's equation in one dimension: (1 + g K) P = -(h k C + g rate).
  [[nodiscard]] JOUNCE_INLINE T impulse(const T& hkc, const T& g) const {
    return -(hkc + g * rate) / (T(1) + g * response);
  }
};

/// A spring and damper, with C = length - rest_length.
template <int Dim, class T>
struct spring_row {
  anchors<Dim, T> anchor{};
  T stiffness{};
  T damping{};
  T rest_length{};
  joint_impulse<Dim, T> accumulated{};

  /// How far it is drawn out, when the anchors are `gap` apart.
  [[nodiscard]] JOUNCE_INLINE vec<Dim, T> stretch(const vec<Dim, T>& gap) const {
    return gap - normalized(gap) * rest_length;
  }

  template <class End>
  JOUNCE_INLINE void solve(End& a, End& b, const substep<T>& h) {
    const anchor_state<Dim, T> before(anchor, a, b);
    const T swerve = magnitude(swerve_of(before.gap, before.rate, h));
    remove_impulse(accumulated, a, b);
    const line_state<Dim, T> line({anchor, a, b}, a, b);
    const T hk = h.length * stiffness;
    const T hc = h.length * damping;
    accumulated = line.unit *
                  line.impulse(hk * (line.length - rest_length) + hc * swerve, hc + h.length * hk);
    give(accumulated, a, b);
  }
};

/// How fast a hard limit may be approached: it may be reached in this substep, and an overshoot is
/// taken back gently.
template <class T>
JOUNCE_INLINE T allowed_approach(const T& room, const substep<T>& h) {
  return room * select(room > T(0), h.rate, h.recovery);
}

/// A rope: a spring, at half of the ceiling, that only pulls and only past `longest`. While slack
/// it lets the length reach that in this substep.
template <int Dim, class T>
struct tether_row {
  anchors<Dim, T> anchor{};
  T stiffness{};
  T damping{};
  T longest{};
  joint_impulse<Dim, T> accumulated{};

  /// How far it is drawn out, when the anchors are `gap` apart.
  [[nodiscard]] JOUNCE_INLINE vec<Dim, T> stretch(const vec<Dim, T>& gap) const {
    return normalized(gap) * maximum(length(gap) - longest, T(0));
  }

  template <class End>
  JOUNCE_INLINE void solve(End& a, End& b, const substep<T>& h) {
    remove_impulse(accumulated, a, b);
    const line_state<Dim, T> line({anchor, a, b}, a, b);
    const T hk = h.length * stiffness;
    const T g = h.length * (damping + hk);
    const T over = line.length - longest;
    const T pull = line.impulse(over * select(over > T(0), hk, g * h.rate), g);
    accumulated = line.unit * minimum(pull, T(0));
    give(accumulated, a, b);
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
