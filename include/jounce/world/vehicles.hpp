/// \file
/// Making vehicles.
#pragma once

#include <jounce/world/edits.hpp>

namespace jounce::inline JOUNCE_ISA {

/// An everyday car, at any scale: four wheels in 3D and two in 2D, the front ones first. Springs,
/// tyres, brakes and engine follow from its mass, its size and the world's gravity.
template <int Dim, class Real>
struct car_def {
  Real mass = 1200;                    ///< kg. A chassis of your own brings its own instead.
  std::optional<Real> wheelbase{};     ///< If not set, 2.6 m.
  std::optional<Real> track{};         ///< If not set, 1.5 for a wheelbase of 2.6.
  std::optional<Real> wheel_radius{};  ///< If not set, 0.3 for 2.6.
  std::optional<Real> height{};        ///< Of the centre of mass at rest. If not set, 0.5 for 2.6.
  vec<Dim, Real> forward{1, 0};        ///< In the chassis's axes.
  vec<Dim, Real> up{};                 ///< Likewise. Zero: the axis most against gravity.
  body_id chassis{};                   ///< If neither is set, a rigid box is made, as below.
  soft_body_id soft_chassis{};
  vec<Dim, Real> position{};  ///< On the ground, under its centre of mass.
  jounce::rotation<Dim, Real> rotation{};
  vec<Dim, Real> velocity{};
  std::uint64_t user = 0;  ///< Yours, for the vehicle.
};

namespace detail {

/// All but its chassis.
template <int Dim, class Real>
status validate_parts(const vehicle_def<Dim, Real>& def) {
  status valid = validate(def.settings);
  for (std::size_t i = 0; valid && i < def.wheels.size(); ++i)
    valid = validate(def.wheels[i], i, def.wheels.size());
  return valid;
}

template <int Dim, class Real>
status validate(const world_state<Dim, Real>& s, const vehicle_def<Dim, Real>& def) {
  return first_failure({
      def.soft_chassis
          ? s.bodies.soft_bodies.handles.admit(
                def.soft_chassis,
                {error_code::bad_handle, "soft_chassis is a stale soft body handle"})
          : s.bodies.handles.admit(
                def.chassis, {error_code::bad_handle, "chassis is a stale or null body handle"}),
      require({{!def.chassis || !def.soft_chassis, "set only one of chassis and soft_chassis"},
               {is_non_negative(def.mount_radius), "mount_radius must be finite and not negative"},
               {!def.wheels.empty(), "wheels must not be empty"}}),
      validate_parts(def),
  });
}

/// Its wheels start rolling at the speed of the chassis.
template <int Dim, class Real>
result<vehicle_id> add_vehicle(world_state<Dim, Real>& s, const vehicle_def<Dim, Real>& def) {
  if (const status valid = validate(s, def); !valid) return valid.error();
  vehicle<Dim, Real> v{.chassis = def.chassis,
                       .soft_chassis = def.soft_chassis,
                       .settings = def.settings,
                       .wheels = buffer<wheel<Dim, Real>>(s.memory),
                       .user = def.user};
  if (!s.vehicles.all.reserve() || !v.wheels.resize(def.wheels.size())) return no_memory;
  const index at = s.vehicles.all.next_index();
  pose<Dim, Real> soft_pose;
  if (const soft_body_entry* const where = s.bodies.soft_bodies.handles.find(def.soft_chassis)) {
    const lattice_instance<Dim, Real>& soft = s.bodies.instance(where->instance);
    const cluster<Dim, Real> whole =
        measure(soft, s.bodies, cells_of_component(soft, where->piece));
    soft_pose = {s.bodies.origins[soft.range.first].value + whole.centre,
                 best_rotation(soft, s.bodies, whole, cells_of_component(soft, where->piece))};
    v.centre = whole.rest_centre;
  } else {
    v.centre = s.bodies.rest_centre_of(s.bodies.slot_of(def.chassis));
  }
  for (index i = 0; i < v.wheels.size(); ++i) {
    const result<body_id> body =
        def.chassis ? def.chassis
                    : add_patch(s.bodies, def.soft_chassis, soft_pose * def.wheels[i].position,
                                def.mount_radius);
    v.wheels[i].body = *body;
    body_entry* const holder = s.bodies.handles.find(*body);
    if (!body || !holder->vehicles.reserve(std::size_t{holder->vehicles.size()} + 1)) {
      release_wheels(s, v, at);
      return body ? no_memory : body.error();
    }
    if (i == 0 || v.soft_chassis) holder->vehicles.insert_sorted(at);
    v.wheels[i].state.attached = true;
    v.wheels[i].define(def.wheels[i]);
  }
  v.aim_wheels();
  for (wheel<Dim, Real>& w : v.wheels) {
    const index slot = s.bodies.slot_of(w.body);
    const vec<Dim, Real> forward = s.bodies.poses[slot].value.rotation * v.settings.forward;
    w.has.spin = w.state.spin = dot(s.bodies.velocity(slot).linear, forward) / w.def.radius;
  }
  return s.vehicles.all.add(std::move(v));
}

/// y, with no gravity.
template <int Dim, class Real>
vec<Dim, Real> axis_against(const vec<Dim, Real>& gravity) {
  int axis = 1;
  for (int k = 0; k < Dim; ++k) axis = absolute(gravity[k]) > absolute(gravity[axis]) ? k : axis;
  vec<Dim, Real> up;
  up[axis] = gravity[axis] > 0 ? Real(-1) : Real(1);
  return up;
}

/// All of `def` must be set.
template <int Dim, class Real>
body_def<Dim, Real> car_body(const car_def<Dim, Real>& def, Real height) {
  const vec<Dim, Real> up = normalized(def.up);
  const vec<Dim, Real> forward = normalized(def.forward);
  vec<Dim, Real> half =
      absolute(forward) * (*def.wheelbase * Real(0.6875)) + absolute(up) * (*def.wheelbase / 8);
  if constexpr (Dim == 3) half += absolute(cross(up, forward)) * (*def.track / 2);
  const Real rounding = minimum(minimum(half.x, half.y), half[Dim - 1]);
  return {.position = def.position + def.rotation * up * height,
          .rotation = def.rotation,
          .velocity = def.velocity,
          .mass = def.mass,
          .shape = {half - splat<Dim>(rounding), rounding, up * (*def.wheelbase / 8 - height / 2)},
          .surface = {.friction = Real(0.375)}};
}

template <int Dim, class Real>
result<vehicle_id> add_car(world_state<Dim, Real>& s, car_def<Dim, Real> def) {
  if (const soft_body_entry* const soft = s.bodies.soft_bodies.handles.find(def.soft_chassis)) {
    def.mass = measure(s.bodies.instance(soft->instance), s.bodies,
                       cells_of_component(s.bodies.instance(soft->instance), soft->piece))
                   .mass;
  } else if (const body_entry* const body = s.bodies.handles.find(def.chassis);
             body != nullptr && s.bodies.patch_in(body->slot) == nullptr) {
    const Real inverse_mass = s.bodies.waking_inverse_mass(body->slot);
    if (inverse_mass > 0) def.mass = 1 / inverse_mass;
  }
  const auto n = [](double x) { return number<Real>(x); };
  def.wheelbase = def.wheelbase.value_or(in_units(s.settings, n(2.6)));
  def.track = def.track.value_or(*def.wheelbase * n(1.5 / 2.6));
  if (is_within(def.up, 0)) def.up = axis_against(s.settings.gravity);
  const Real radius = def.wheel_radius.value_or(*def.wheelbase * n(0.3 / 2.6));
  const Real height = def.height.value_or(radius + *def.wheelbase * n(0.2 / 2.6));
  const status valid = first_failure({
      require(
          {{is_positive(def.mass), "mass must be positive and finite"},
           {is_size(*def.wheelbase), "wheelbase must be from limits::smallest to limits::largest"},
           {is_size(*def.track), "track must be from limits::smallest to limits::largest"},
           {is_size(radius), "wheel_radius must be from limits::smallest to limits::largest"},
           {is_sane(height), "height must be finite"},
           {!(def.chassis || def.soft_chassis) ||
                (is_within(def.position, 0) && is_within(def.velocity, 0) &&
                 is_identity(def.rotation)),
            "position, rotation and velocity are for a chassis that add_car makes: set them on "
            "yours"}}),
      validate(vehicle_settings<Dim, Real>{def.forward, def.up}),
  });
  if (!valid) return valid.error();

  constexpr index count = 2 * (Dim - 1);
  const Real gravity =
      is_direction(s.settings.gravity) ? length(s.settings.gravity) : in_units(s.settings, n(9.81));
  const Real load = def.mass * gravity / count;
  const Real travel = radius * n(0.25 / 0.3);
  const Real sag = travel * n(0.44);
  const Real frequency = square_root(gravity / sag) / (2 * pi<Real>);
  std::array<wheel_def<Dim, Real>, count> wheels;
  for (index i = 0; i < count; ++i) {
    const bool front = i < count / 2;
    wheel_def<Dim, Real>& w = wheels[i] = {
        .position = normalized(def.forward) * (*def.wheelbase * n(front ? 0.5 : -0.5)) +
                    normalized(def.up) * (radius + travel - sag - height),
        .radius = radius,
        .width = radius * n(0.7),
        .inertia = def.mass / count * squared(radius) / 20,
        .strut = strut_from_frequency(def.mass / count, frequency, n(0.35), travel),
        // Firmer tyres behind, and a firmer bar in front, make it run wide rather than spin.
        .tyre = {.cornering_stiffness = load * n(front ? 16 : 22), .slip_stiffness = load * 25},
        .max_steer = n(front ? 0.55 : 0),
        .drive_share = 1,
        .brake_torque = load * radius * n(front ? 1.7 : 0.8),
        .handbrake_torque = load * radius * n(front ? 0 : 2.5),
        .axle = front ? 0U : 1U};
    w.strut.knee_speed = frequency * travel * 3;
    if constexpr (Dim == 3) {
      w.position +=
          normalized(cross(def.up, def.forward)) * (*def.track * n(i % 2 == 0 ? 0.5 : -0.5));
      w.partner = i ^ 1U;
      w.anti_roll = w.strut.stiffness * n(front ? 0.5 : 0.25);
    }
  }
  const Real pace = frequency / n(1.5);  // Against a full-sized car's.
  vehicle_def<Dim, Real> made{
      def.chassis,
      def.soft_chassis,
      0,
      wheels,
      {.forward = def.forward,
       .up = def.up,
       .torque = def.mass * gravity * radius * n(0.6),
       .top_speed = radius * pace * 170,
       .drivetrain = drivetrain<Real>{.torque = def.mass * gravity * radius * n(0.075),
                                      .idle_rpm = 900 * pace,
                                      .top_rpm = 6500 * pace,
                                      .shift_time = Real(0.25) / pace,
                                      .hold_time = 2 / pace},
       .differential = differential::limited_slip,
       .anti_lock = true,
       .traction_control = true,
       .air_control = def.mass * gravity * *def.wheelbase / 8,
       .drag = def.mass / (radius * 10000)}};
  made.user = def.user;
  if (def.chassis || def.soft_chassis) return add_vehicle(s, made);

  if (const status parts = validate_parts(made); !parts) return parts.error();
  const result<body_id> body = add_rigid_body(s.bodies, s.settings, car_body(def, height));
  if (!body) return body.error();
  made.chassis = *body;
  const result<vehicle_id> car = add_vehicle(s, made);
  if (!car) remove_body(s, *body);
  return car;
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
