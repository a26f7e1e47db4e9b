/// \file
/// What to make a vehicle of, how to drive it, and what it reports.
#pragma once

#include <jounce/suspension/drivetrain.hpp>
#include <jounce/suspension/strut.hpp>
#include <jounce/suspension/tyre.hpp>
#include <jounce/world/definitions.hpp>

namespace jounce::inline JOUNCE_ISA {

using vehicle_id = handle<struct vehicle_tag>;

/// What is cast along the strut.
enum class wheel_shape : std::uint8_t {
  ray,       ///< The cheapest. It drops into slots, and climbs a kerb late.
  sphere,    ///< Rolls over kerbs. In 3D it also rides on what is within a radius of its side.
  cylinder,  ///< Only as wide as the tyre, with round shoulders. In 2D, the same as a sphere.
};

/// Points and directions are in the chassis's axes, from its centre of mass.
template <int Dim, class Real>
struct wheel_def {
  vec<Dim, Real> position{};                  ///< Of the hub at full compression.
  std::optional<vec<Dim, Real>> direction{};  ///< In which the strut extends. If not set, down.
  Real radius = Real(0.3);
  Real width = Real(0.2);
  Real inertia = 1;  ///< kg m^2, about its axle.
  wheel_shape shape = wheel_shape::sphere;
  Real max_slope = Real(1.2);  ///< Radians against the strut. Steeper is a wall.
  jounce::strut<Real> strut{};
  jounce::tyre<Real> tyre{};

  Real max_steer = 0;         ///< Radians at full lock; negative for a rear wheel. 3D only.
  Real drive_share = 0;       ///< Its part of the drive. If no wheel has one, all drive alike.
  Real brake_torque = 1500;   ///< N m at full brake.
  Real handbrake_torque = 0;  ///< N m at full handbrake.
  /// The wheel at the other end of its anti-roll bar, which must name this one in turn.
  std::optional<std::uint32_t> partner{};
  Real anti_roll = 0;      ///< N/m of difference in compression. The bar has the mean of its two.
  Real force_height = 0;   ///< Above the ground, where the sideways force acts. Higher rolls less.
  std::uint32_t axle = 0;  ///< Its place in vehicle_settings::axles.
};

/// How the driven wheels may differ in speed.
enum class differential : std::uint8_t { open, limited_slip, locked };

/// The differential between the wheels of one axle. A track is a locked axle.
template <class Real>
struct axle_def {
  jounce::differential differential = jounce::differential::open;
  Real lock_share = Real(0.125);  ///< Of the axle's drive, that limited slip can move to a wheel.
};

/// A vehicle's axes, drive and assists.
template <int Dim, class Real>
struct vehicle_settings {
  vec<Dim, Real> forward{1, 0};  ///< In the chassis's axes.
  vec<Dim, Real> up{0, 1};
  jounce::filter filter{};  ///< What the wheels touch. They never touch their own chassis.
  Real ackermann = 1;       ///< 1: all wheels turn about one point. 0: they stay parallel.

  Real torque = 2000;   ///< N m for all driven wheels at full throttle, with no drivetrain.
  Real top_speed = 50;  ///< m/s of their rims, with no drivetrain.
  std::optional<jounce::drivetrain<Real>> drivetrain{};
  /// Between the `axles` that are set, and each driven wheel that is on none of them.
  jounce::differential differential = jounce::differential::open;
  Real lock_share = Real(0.125);  ///< Of the drive, that limited slip can move to or from each.

  bool anti_lock = false;         ///< Keeps the brake, but not the handbrake, from locking a wheel.
  bool traction_control = false;  ///< Keeps the drive from spinning the wheels.
  Real air_control = 0;           ///< N m at full tilt, while no wheel is on the ground.
  Real drag = 0;                  ///< N per (m/s)^2.
  Real downforce = 0;             ///< N per (m/s)^2 of forward speed.
  /// On a soft chassis that can break, a wheel's mount lets go once it has lost more than this
  /// share of its joints.
  Real tear_off = Real(0.25);
  std::array<std::optional<axle_def<Real>>, limits::axles> axles{};  ///< By wheel_def::axle.
};

/// Set one of the two chassis.
template <int Dim, class Real>
struct vehicle_def {
  body_id chassis{};            ///< A rigid body, or the host's from add_host_body.
  soft_body_id soft_chassis{};  ///< Its axes are its lattice's.
  Real mount_radius = 0;        ///< Of the cells that hold each wheel, as for add_patch.
  std::span<const wheel_def<Dim, Real>> wheels{};
  vehicle_settings<Dim, Real> settings{};
  std::uint64_t user = 0;  ///< Yours.
};

/// They hold until they are set again. Values past their range count as its end.
template <int Dim, class Real>
struct vehicle_controls {
  Real throttle = 0;  ///< -1, full reverse, to 1.
  Real steer = 0;     ///< -1 to 1, towards cross(up, forward): left, in right-handed axes.
  Real brake = 0;     ///< 0 to 1.
  Real handbrake = 0;
  int gear = 1;               ///< For a manual gearbox: -1 reverse, 0 neutral.
  angular<Dim, Real> tilt{};  ///< For air control, in the chassis's axes. Up to 1 long.
  Real clutch = 0;            ///< The pedal: 0, up, to 1, which parts the engine from the wheels.
};

/// For one wheel, on top of what the vehicle's controls give it.
template <class Real>
struct wheel_controls {
  Real torque = 0;        ///< N m, positive forwards.
  Real brake_torque = 0;  ///< N m.
  Real steer = 0;         ///< Radians.

  friend constexpr bool operator==(const wheel_controls&, const wheel_controls&) = default;
};

/// As the last step left it.
template <int Dim, class Real>
struct wheel_state {
  jounce::pose<Dim, Real> pose{};  ///< Of the hub: the chassis's axes, steered and spun.
  Real spin = 0;                   ///< Radians a second against the chassis, positive forwards.
  Real steer = 0;                  ///< Radians.
  Real compression = 0;            ///< From fully extended. Past the travel, it has bottomed out.
  Real compression_ratio = 0;      ///< 0 extended, 1 fully compressed.
  bool attached = false;           ///< False once its corner has torn off a soft chassis.

  bool grounded = false;   ///< If not, all below is zero.
  Real load = 0;           ///< N along the normal, averaged over the step.
  vec<Dim, Real> force{};  ///< Of the ground on the wheel, likewise.
  Real slip_ratio = 0;     ///< As tyre_slip::forward.
  Real slip_sine = 0;      ///< As tyre_slip::sideways.
  Real slip_speed = 0;     ///< Of the tread over the ground: for skid marks and squeal.
  vec<Dim, Real> point{};
  vec<Dim, Real> normal{};
  any_body ground{};
  jounce::surface<Dim, Real> surface{};
};

namespace detail {

inline constexpr error stale_vehicle{error_code::bad_handle, "the vehicle handle is stale or null"};

/// `at` is its place among `count` wheels.
template <int Dim, class Real>
constexpr status validate(const wheel_def<Dim, Real>& d, std::size_t at, std::size_t count) {
  return first_failure({
      validate(d.strut),
      validate(d.tyre),
      require({
          {is_point(d.position), "position must be finite and within limits::distance"},
          {!d.direction || is_direction(*d.direction), "direction must be finite and not zero"},
          {is_size(d.radius), "radius must be from limits::smallest to limits::largest"},
          {is_non_negative(d.width), "width must be finite and not negative"},
          {is_positive(d.inertia), "inertia must be positive and finite"},
          {d.shape <= wheel_shape::cylinder, "shape must be ray, sphere or cylinder"},
          {is_positive(d.max_slope) && d.max_slope <= Real(1.5),
           "max_slope must be positive, and at most 1.5 radians"},
          {is_within(d.max_steer, 1.571F), "max_steer must be within pi/2 radians"},
          {is_non_negative(d.drive_share), "drive_share must be finite and not negative"},
          {is_non_negative(d.brake_torque), "brake_torque must be finite and not negative"},
          {is_non_negative(d.handbrake_torque), "handbrake_torque must be finite and not negative"},
          {!d.partner || (*d.partner < count && *d.partner != at),
           "partner must be another wheel of the vehicle"},
          {is_non_negative(d.anti_roll), "anti_roll must be finite and not negative"},
          {is_within(d.force_height, limits::distance), "force_height must be finite"},
          {d.axle < limits::axles, "axle must be under limits::axles"},
      }),
  });
}

template <int Dim, class Real>
status validate(const vehicle_settings<Dim, Real>& s) {
  for (const std::optional<axle_def<Real>>& axle : s.axles) {
    if (axle && (axle->differential > differential::locked || !is_share(axle->lock_share)))
      return error{error_code::bad_value,
                   "axles need a differential that exists, and a lock_share from 0 to 1"};
  }
  return first_failure({
      s.drivetrain ? validate(*s.drivetrain) : status{},
      require({
          {is_direction(s.up), "up must be finite and not zero"},
          {is_direction(s.forward) &&
               is_within(dot(normalized(s.forward), normalized(s.up)), 0.02F),
           "forward must be finite, not zero, and at right angles to up"},
          {is_share(s.ackermann), "ackermann must be from 0 to 1"},
          {is_non_negative(s.torque), "torque must be finite and not negative"},
          {is_non_negative(s.top_speed), "top_speed must be finite and not negative"},
          {s.differential <= differential::locked,
           "differential must be open, limited_slip or locked"},
          {is_share(s.lock_share), "lock_share must be from 0 to 1"},
          {is_non_negative(s.air_control), "air_control must be finite and not negative"},
          {is_non_negative(s.drag), "drag must be finite and not negative"},
          {is_sane(s.downforce), "downforce must be finite"},
          {is_share(s.tear_off), "tear_off must be from 0 to 1"},
      }),
  });
}

template <int Dim, class Real>
constexpr status validate(const vehicle_controls<Dim, Real>& c) {
  return require({{is_sane(c.throttle), "throttle must be finite"},
                  {is_sane(c.steer), "steer must be finite"},
                  {is_sane(c.brake), "brake must be finite"},
                  {is_sane(c.handbrake), "handbrake must be finite"},
                  {c.gear >= -1 && c.gear <= 12, "gear must be from -1 to 12"},
                  {is_sane(c.tilt), "tilt must be finite"},
                  {is_sane(c.clutch), "clutch must be finite"}});
}

template <class Real>
constexpr status validate(const wheel_controls<Real>& c) {
  return require({{is_sane(c.torque), "torque must be finite"},
                  {is_non_negative(c.brake_torque), "brake_torque must be finite and not negative"},
                  {is_within(c.steer, 1e6F), "steer must be finite"}});
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
