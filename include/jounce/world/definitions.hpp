/// \file
/// What to make: rigid bodies, joints and soft bodies.
#pragma once

#include <cstdint>
#include <optional>

#include <jounce/joint/material.hpp>
#include <jounce/world/ids.hpp>

namespace jounce::inline JOUNCE_ISA {

/// What moves a rigid body.
enum class body_type : std::uint8_t {
  dynamic,    ///< Moved by forces and contacts.
  kinematic,  ///< Moves at the velocity that it is given, whatever is in the way.
  fixed,
};

/// A box grown by a radius: a ball, a capsule, a box or a rounded box. All zero touches nothing.
template <int Dim, class Real>
struct body_shape {
  vec<Dim, Real> half_extents{};
  Real radius = 0;
  vec<Dim, Real> offset{};  ///< Of its centre from the centre of mass, in the body's axes.
};

/// A rigid body, for world::add_body.
template <int Dim, class Real>
struct body_def {
  body_type type = body_type::dynamic;
  vec<Dim, Real> position{};  ///< Of the centre of mass.
  jounce::rotation<Dim, Real> rotation{};
  vec<Dim, Real> velocity{};
  angular<Dim, Real> spin{};  ///< Radians a second.
  Real mass = 1;              ///< kg.
  /// In the body's axes. If not set, that of the solid shape, or of a ball half a metre in radius
  /// if there is no shape. Zero stops it from turning.
  std::optional<jounce::inertia<Dim, Real>> inertia{};
  body_shape<Dim, Real> shape{};
  jounce::surface<Dim, Real> surface{};
  jounce::filter filter{};
  Real linear_damping = 0;  ///< Per second.
  Real angular_damping = 0;
  Real gravity_scale = 1;
  std::uint64_t user = 0;  ///< Yours.
};

/// Water or air, in a sensor.
template <int Dim, class Real>
struct fluid {
  Real density = 0;       ///< kg/m^3: water is 1,000. 0: there is none.
  vec<Dim, Real> flow{};  ///< Its velocity, in world axes.
  Real drag =
      2;  ///< Per second. The force is this times the displaced mass and the relative speed.
};

/// The spring that draws each cell of a soft body to its target.
template <class Real>
struct target_spring {
  Real frequency = 15;  ///< Hz. 0: off.
  Real damping_ratio = Real(0.3);
};

/// Where one cell should be.
template <int Dim, class Real>
struct cell_target {
  std::uint32_t index = 0;    ///< In the lattice.
  vec<Dim, Real> position{};  ///< In the coordinates of the lattice's region.
  Real strength = 1;          ///< The share of the spring that it gets. 0 leaves it limp.
};

/// Turns body b against body a.
template <class Real>
struct motor {
  Real speed = 0;   ///< Radians a second that it aims for.
  Real torque = 0;  ///< The most that it may use. With a speed of 0 it is a brake.
};

/// Anchors are points of the world, and stay with their bodies from then on.
template <int Dim, class Real>
struct joint_def {
  body_id a{};  ///< Null: the world itself.
  body_id b{};
  /// On a. If not set, a spring uses the centre of a, a pin the point midway between the centres,
  /// and a joint to the world the centre of b.
  std::optional<vec<Dim, Real>> anchor{};
  /// On b. If not set, a spring uses the centre of b, and a pin the same point as `anchor`.
  std::optional<vec<Dim, Real>> anchor_b{};
  /// 3D: makes it a hinge about this direction, which a motor needs. 2D: not used.
  angular<Dim, Real> axis{};
  jounce::motor<Real> motor{};
  std::uint64_t user = 0;  ///< Yours.
};

/// Where a soft body starts, and what belongs to the whole of it, not to its joints.
template <int Dim, class Real>
struct soft_body_def {
  vec<Dim, Real> position{};  ///< Where the zero of the lattice's region goes.
  jounce::rotation<Dim, Real> rotation{};
  vec<Dim, Real> velocity{};
  angular<Dim, Real> spin{};  ///< Radians a second, about the centre of mass.
  jounce::surface<Dim, Real> surface{};
  jounce::filter filter{};
  Real linear_damping = 0;  ///< Per second.
  Real gravity_scale = 1;
  /// The least area or volume left to any few neighbours, as a share of what they were made with.
  /// It keeps a soft body from turning inside out. 0: off.
  Real crush_limit = Real(0.3);
  bool keep_volume = false;  ///< Each piece keeps its area or volume, and so bulges when pressed.
  /// Of gas in the holes, in N/m (2D) or N/m^2 (3D) above the outside, at the size they were made.
  /// It rises as a hole is squeezed, and is lost when a crack reaches the outside.
  Real pressure = 0;
  bool self_collision = true;  ///< Whether cells that are not joined collide, across pieces too.
  std::uint64_t user = 0;      ///< Yours. A piece starts with that of the body that it came from.
};

namespace detail {

inline constexpr error stale_body{error_code::bad_handle, "the body handle is stale or null"};
inline constexpr error stale_joint{error_code::bad_handle, "the joint handle is stale or null"};
inline constexpr error stale_soft_body{error_code::bad_handle,
                                       "the soft body handle is stale or null"};

template <int Dim, class Real>
constexpr status validate_pose(const vec<Dim, Real>& position, const rotation<Dim, Real>& turn) {
  return require({{is_point(position), "position must be finite and within limits::distance"},
                  {is_rotation(turn), "rotation must be finite and of unit length"}});
}

template <int Dim, class Real>
constexpr status validate_velocity(const vec<Dim, Real>& velocity, const angular<Dim, Real>& spin) {
  return require(
      {{is_point(velocity), "velocity must be finite and within limits::distance a second"},
       {is_within(spin, 1e6F), "spin must be finite and within a million radians a second"}});
}

template <int Dim, class Real>
constexpr status validate_ball(const vec<Dim, Real>& point, Real radius) {
  return require({{is_point(point), "point must be finite and within limits::distance"},
                  {is_non_negative(radius), "radius must be finite and not negative"}});
}

/// `cell_volume` is in square or cubic metres.
template <class Real>
constexpr status validate_for_cells(const material<Real>& m, Real cell_volume) {
  const Real rest_ratio = m.type == joint_type::spring ? m.rest_length_ratio : 1;
  return require({{m.density <= 0 || is_mass(m.density * cell_volume),
                   "density must give a cell a mass from limits::lightest to limits::heaviest"},
                  {m.length_ratio <= 0 || m.length_ratio >= minimum(rest_ratio, Real(1)),
                   "length_ratio is the greatest length, not a strain: 1.05 allows 5%"}});
}

template <class Real>
constexpr status validate_pressure(Real pressure) {
  return require({{is_non_negative(pressure), "pressure must be finite and not negative"}});
}

template <class Real>
constexpr status validate_linear_damping(Real damping) {
  return require({{is_non_negative(damping), "linear_damping must be finite and not negative"}});
}

template <class Real>
constexpr status validate_gravity_scale(Real scale) {
  return require({{is_within(scale, 1e6F), "gravity_scale must be finite and within a million"}});
}

/// The fields that rigid and soft bodies share.
template <class Def>
constexpr status validate_shared(const Def& d) {
  return first_failure({
      validate_pose(d.position, d.rotation),
      validate_velocity(d.velocity, d.spin),
      validate_surface(d.surface),
      validate_linear_damping(d.linear_damping),
      validate_gravity_scale(d.gravity_scale),
  });
}

template <int Dim, class Real>
constexpr status validate(const body_def<Dim, Real>& d) {
  const vec<Dim, Real>& half = d.shape.half_extents;
  const Real size = maximum(maximum(half.x, half.y), half[Dim - 1]) + d.shape.radius;
  return first_failure({
      validate_shared(d),
      require({
          {d.type <= body_type::fixed, "type must be dynamic, kinematic or fixed"},
          {is_mass(d.mass), "mass must be from limits::lightest to limits::heaviest"},
          {!d.inertia || is_inertia(*d.inertia), "inertia must be finite and not negative"},
          {is_point(half) && absolute(half) == half,
           "shape.half_extents must be finite and not negative"},
          {is_within(d.shape.radius, limits::distance) && d.shape.radius >= 0,
           "shape.radius must be finite and not negative"},
          {size <= 0 || is_size(size),
           "shape.radius plus the greatest of shape.half_extents must be 0, or from "
           "limits::smallest to limits::largest"},
          {is_within(d.shape.offset, limits::largest),
           "shape.offset must be finite and within limits::largest"},
          {is_non_negative(d.angular_damping), "angular_damping must be finite and not negative"},
      }),
  });
}

template <int Dim, class Real>
constexpr status validate(const fluid<Dim, Real>& f) {
  return require({{is_non_negative(f.density), "fluid.density must be finite and not negative"},
                  {is_point(f.flow), "fluid.flow must be finite"},
                  {is_non_negative(f.drag), "fluid.drag must be finite and not negative"}});
}

template <class Real>
constexpr status validate(const target_spring<Real>& t) {
  return require(
      {{is_non_negative(t.frequency), "frequency must be finite and not negative"},
       {is_non_negative(t.damping_ratio), "damping_ratio must be finite and not negative"}});
}

template <class Real>
constexpr status validate(const motor<Real>& m) {
  return require({{is_within(m.speed, 1e6F),
                   "motor.speed must be finite and within a million radians a second"},
                  {is_non_negative(m.torque), "motor.torque must be finite and not negative"}});
}

template <int Dim, class Real>
constexpr status validate(const joint_def<Dim, Real>& d) {
  return first_failure({
      validate(d.motor),
      require({
          {d.a != d.b, "a and b must be different bodies"},
          {!d.anchor || is_point(*d.anchor), "anchor must be finite and within limits::distance"},
          {!d.anchor_b || is_point(*d.anchor_b),
           "anchor_b must be finite and within limits::distance"},
          {is_sane(d.axis), "axis must be finite"},
          {Dim == 2 || d.motor.torque <= 0 || dot(d.axis, d.axis) > 0,
           "axis must be set for a motor in 3D"},
      }),
  });
}

template <int Dim, class Real>
constexpr status validate(const soft_body_def<Dim, Real>& d) {
  return first_failure({
      validate_shared(d),
      validate_pressure(d.pressure),
      require({{is_share(d.crush_limit) && d.crush_limit < 1,
                "crush_limit must be at least 0 and under 1"}}),
  });
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
