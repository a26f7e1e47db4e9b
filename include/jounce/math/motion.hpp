/// \file
/// A linear and an angular part that travel together.
#pragma once

#include <jounce/math/symmetric.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A velocity and a spin, a force and a torque, a momentum, or a small displacement.
template <int Dim, class T>
struct motion {
  vec<Dim, T> linear{};
  jounce::angular<Dim, T> angular{};

  friend JOUNCE_INLINE motion operator+(const motion& a, const motion& b) {
    return {a.linear + b.linear, a.angular + b.angular};
  }
  friend JOUNCE_INLINE motion operator-(const motion& a, const motion& b) {
    return {a.linear - b.linear, a.angular - b.angular};
  }
  friend JOUNCE_INLINE motion operator*(const motion& a, const T& s) {
    return {a.linear * s, a.angular * s};
  }
  friend JOUNCE_INLINE motion& operator+=(motion& a, const motion& b) { return a = a + b; }
};

template <int Dim, class T>
bool is_nonzero(const motion<Dim, T>& m) {
  return dot(m.linear, m.linear) + dot(m.angular, m.angular) > 0;
}

/// The velocity of the point at `lever` from the centre of mass.
template <int Dim, class T>
JOUNCE_INLINE vec<Dim, T> velocity_at(const motion<Dim, T>& velocity, const vec<Dim, T>& lever) {
  return velocity.linear + cross(velocity.angular, lever);
}

/// A force or impulse at `lever`, as one at the centre of mass and its moment.
template <int Dim, class T>
JOUNCE_INLINE motion<Dim, T> acting_at(const vec<Dim, T>& force, const vec<Dim, T>& lever) {
  return {force, cross(lever, force)};
}

template <int Dim, class T>
JOUNCE_INLINE void advance(pose<Dim, T>& body, const motion<Dim, T>& displacement) {
  body.position += displacement.linear;
  body.rotation = turned<Dim, T>(body.rotation, displacement.angular);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
