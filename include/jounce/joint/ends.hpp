/// \file
/// What every joint row works on. `T` is a number or a pack of lanes.
///
/// A row remembers the impulse that it gave in the last substep. That impulse is given again before
/// the next solve (the warm start), and the solve replaces it with a better one.
#pragma once

#include <jounce/math/motion.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// One of a joint's two bodies. `Inertia` is a tensor, or one number for a round body.
template <int Dim, class T, class Inertia>
struct joint_end {
  vec<Dim, T> position{};
  jounce::rotation<Dim, T> rotation{};
  motion<Dim, T> velocity{};
  T inverse_mass{};
  Inertia inverse_inertia{};
};

/// What a row gives body b in one substep. Body a gets the opposite.
template <int Dim, class T>
struct joint_impulse {
  vec<Dim, T> linear{};
  angular<Dim, T> about_a{};  ///< Its moment about the centre of mass of a.
  angular<Dim, T> about_b{};

  friend JOUNCE_INLINE joint_impulse operator+(const joint_impulse& p, const joint_impulse& q) {
    return {p.linear + q.linear, p.about_a + q.about_a, p.about_b + q.about_b};
  }
  friend JOUNCE_INLINE joint_impulse operator*(const joint_impulse& p, const T& s) {
    return {p.linear * s, p.about_a * s, p.about_b * s};
  }
};

/// After a small turn, to first order.
template <int Dim, class T>
JOUNCE_INLINE joint_impulse<Dim, T> turned(joint_impulse<Dim, T> p, const angular<Dim, T>& turn) {
  const motion<Dim, T> turning{{}, turn};
  p.linear += velocity_at(turning, p.linear);
  if constexpr (Dim == 3) {
    p.about_a += velocity_at(turning, p.about_a);
    p.about_b += velocity_at(turning, p.about_b);
  }
  return p;
}

template <class T>
struct substep {
  T length{};    ///< h, seconds.
  T rate{};      ///< 1 / h.
  T recovery{};  ///< Share of a hard limit's overshoot taken back each second.
};

/// How the last substep's impulse P becomes the warm start of a substep of another length:
///
///     P scale + (the force that the row sustains) rest
///
/// P alone cannot be stretched far. From a far shorter substep much of it is impact, which does
/// not grow with time.
template <class T>
struct carry_over {
  T scale = T(1);
  T rest{};       ///< Seconds.
  T last_rate{};  ///< 1 / the length of the last substep.
};

template <class Real>
carry_over<Real> carry_over_between(Real last_substep, Real substep) {
  const Real last_rate = inverse_or_zero(last_substep);
  const Real scale = minimum(substep * last_rate, Real(4));
  return {scale, scale < 4 ? 0 : substep - last_substep * scale, last_rate};
}

template <int Dim, class T, class End>
JOUNCE_INLINE void give(const joint_impulse<Dim, T>& p, End& a, End& b) {
  a.velocity.linear -= p.linear * a.inverse_mass;
  a.velocity.angular -= a.inverse_inertia * p.about_a;
  b.velocity.linear += p.linear * b.inverse_mass;
  b.velocity.angular += b.inverse_inertia * p.about_b;
}

template <int Dim, class T, class End>
JOUNCE_INLINE void remove_impulse(const joint_impulse<Dim, T>& p, End& a, End& b) {
  a.velocity.linear += p.linear * a.inverse_mass;
  a.velocity.angular += a.inverse_inertia * p.about_a;
  b.velocity.linear -= p.linear * b.inverse_mass;
  b.velocity.angular -= b.inverse_inertia * p.about_b;
}

/// Takes back `accumulated` and gives `wanted`. Moments are replaced whole, so they follow levers
/// that have turned since, and angular momentum is kept.
template <int Dim, class T, class End>
JOUNCE_INLINE void replace(joint_impulse<Dim, T>& accumulated, const joint_impulse<Dim, T>& wanted,
                           End& a, End& b) {
  give<Dim, T>({wanted.linear - accumulated.linear, wanted.about_a - accumulated.about_a,
                wanted.about_b - accumulated.about_b},
               a, b);
  accumulated = wanted;
}

/// Bodies move straight for a substep, so a `line` between two of them that turns by an angle x
/// also grows, by x^2 / 2 of its length. This is that growth as a rate. A damper that did not allow
/// for it would let a spinning body swell. A turn of over half a radian counts as that.
template <int Dim, class T>
JOUNCE_INLINE vec<Dim, T> swerve_of(const vec<Dim, T>& line, const vec<Dim, T>& line_rate,
                                    const substep<T>& h) {
  const angular<Dim, T> turn =
      cross(line, line_rate) * (h.length / (dot(line, line) + number<T>(tiny)));
  return line * (minimum(dot(turn, turn), number<T>(0.25)) * (h.rate * number<T>(0.5)));
}

/// A point on each body, in that body's axes, from its centre of mass.
template <int Dim, class T>
struct anchors {
  vec<Dim, T> on_a{};
  vec<Dim, T> on_b{};
};

/// Where two anchors are, and how fast they part.
template <int Dim, class T>
struct anchor_state {
  vec<Dim, T> lever_a;  ///< ra: in world axes.
  vec<Dim, T> lever_b;
  vec<Dim, T> gap;   ///< C = (xb + rb) - (xa + ra)
  vec<Dim, T> rate;  ///< C' = (vb + wb x rb) - (va + wa x ra)

  template <class End>
  JOUNCE_INLINE anchor_state(const anchors<Dim, T>& local, const End& a, const End& b)
      : lever_a(a.rotation * local.on_a),
        lever_b(b.rotation * local.on_b),
        gap((b.position - a.position) + (lever_b - lever_a)),
        rate(velocity_at(b.velocity, lever_b) - velocity_at(a.velocity, lever_a)) {}

  [[nodiscard]] JOUNCE_INLINE joint_impulse<Dim, T> impulse(const vec<Dim, T>& p) const {
    return {p, cross(lever_a, p), cross(lever_b, p)};
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
