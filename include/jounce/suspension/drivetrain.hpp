/// \file
/// An engine, its clutch and its gearbox. These laws need no world.
/// Derivation: docs/math/drivetrain.md.
#pragma once

#include <array>
#include <cstddef>

#include <jounce/core/result.hpp>
#include <jounce/math/scalar.hpp>

namespace jounce::inline JOUNCE_ISA {

/// An engine and its gearbox.
template <class Real>
struct drivetrain {
  Real torque = 250;  ///< N m, where `curve` is 1.
  /// Shares of `torque`, at even steps from 0 to `top_rpm`.
  std::array<Real, 8> curve{Real(0.5), Real(0.625), Real(0.8125), Real(0.9375),
                            1,         1,           Real(0.9375), Real(0.75)};
  Real idle_rpm = 900;  ///< Below it the clutch slips.
  Real top_rpm = 6500;
  Real engine_braking = Real(0.125);  ///< Share of `torque`, at `top_rpm` with no throttle.

  /// Engine turns for one of the wheels, from first gear up. The first 0 ends the list.
  std::array<Real, 12> gears{13, Real(8.5), 6, Real(4.5), Real(3.5)};
  Real reverse = 13;
  bool automatic = true;           ///< It picks its own gear, and reverse for a negative throttle.
  Real shift_up = Real(0.875);     ///< Share of `top_rpm` at full throttle. Half that at none.
  Real shift_down = Real(0.4375);  ///< Likewise.
  Real shift_time = Real(0.25);    ///< Seconds without drive.
  Real hold_time = 2;              ///< Seconds after a shift up in which it will not shift down.

  /// kg m^2, of the crank and flywheel: about 0.2 for a car. 0: the revs follow the wheels at once.
  Real inertia = 0;
  Real clutch_strength = Real(1.5);  ///< The most that the clutch carries, over `torque`.
  bool automatic_clutch = true;      ///< If not, only the pedal opens it. Needs `inertia`.
};

/// The gear and engine speed now.
template <class Real>
struct drivetrain_state {
  int gear = 1;       ///< -1 reverse, 0 neutral.
  Real rpm = 0;       ///< Of the engine.
  Real shifting = 0;  ///< Seconds until the drive is back.
  Real holding = 0;   ///< Seconds until an automatic may shift down.
  Real demand = 0;    ///< The throttle that it shifts for: a recent peak, which fades.
};

/// What the driven wheels get between them: up to `torque`, towards a mean of `spin`.
template <class Real>
struct shaft_drive {
  Real spin = 0;  ///< Radians a second.
  Real torque = 0;
};

/// At full throttle.
template <class Real>
constexpr Real engine_torque(const drivetrain<Real>& d, Real rpm) {
  const Real place = detail::clamped(rpm / d.top_rpm, Real(0), Real(1)) * 7;
  const std::size_t below = detail::minimum(static_cast<std::size_t>(place), std::size_t{6});
  const Real past = place - static_cast<Real>(below);
  return d.torque * (d.curve[below] * (1 - past) + d.curve[below + 1] * past);
}

/// Negative in reverse, and 0 in neutral or for a gear that it does not have.
template <class Real>
constexpr Real gear_ratio(const drivetrain<Real>& d, int gear) {
  if (gear <= 0 || gear > static_cast<int>(d.gears.size())) return gear == -1 ? -d.reverse : 0;
  return d.gears[static_cast<std::size_t>(gear - 1)];
}

namespace detail {

template <class Real>
inline constexpr Real rpm_per_spin = 30 / pi<Real>;

/// What an automatic gearbox decides by.
template <class Real>
struct road_load {
  Real spin = 0;   ///< Radians a second at which the driven wheels would roll.
  Real climb = 0;  ///< N m that they need to hold their speed up the slope.
  bool airborne = false;
};

/// An automatic takes a negative throttle as a wish to reverse.
template <class Real>
constexpr Real pedal_of(const drivetrain<Real>& d, Real throttle) {
  return d.automatic ? absolute(throttle) : maximum(throttle, Real(0));
}

/// It shifts up only into a gear that can hold the slope, and down only into one with revs to
/// spare. So neither shift gives a reason for the other.
template <class Real>
constexpr int automatic_gear(const drivetrain<Real>& d, const drivetrain_state<Real>& state,
                             Real throttle, const road_load<Real>& road) {
  int gear = state.gear;
  if (throttle < 0 || (throttle <= 0 && gear < 0)) return -1;
  if (gear <= 0 || gear_ratio(d, gear) <= 0) return 1;
  if (road.airborne) return gear;
  const auto rpm = [&](int in) { return gear_ratio(d, in) * road.spin * rpm_per_spin<Real>; };
  const auto pulls = [&](int in) {
    return gear_ratio(d, in) > 0 &&
           state.demand * engine_torque(d, rpm(in)) * gear_ratio(d, in) >= road.climb;
  };
  const Real range = d.top_rpm * (1 + state.demand) / 2;
  while (rpm(gear) > d.shift_up * range && pulls(gear + 1)) ++gear;
  if (gear > state.gear || state.holding > 0) return gear;
  while (gear > 1 && rpm(gear) < d.shift_down * range &&
         rpm(gear - 1) < d.shift_up * range * Real(0.875))
    --gear;
  return gear;
}

template <class Real>
constexpr status validate(const drivetrain<Real>& d) {
  const auto all_fit = [](const auto& values) {
    bool fit = true;
    for (const Real each : values) fit = fit && is_non_negative(each) && each <= 10000;
    return fit;
  };
  return require({
      {is_non_negative(d.torque), "drivetrain.torque must be finite and not negative"},
      {all_fit(d.curve), "drivetrain.curve must be from 0 to 10,000"},
      {is_positive(d.top_rpm), "drivetrain.top_rpm must be positive and finite"},
      {is_non_negative(d.idle_rpm) && d.idle_rpm < d.top_rpm,
       "drivetrain.idle_rpm must be from 0 to under top_rpm"},
      {is_share(d.engine_braking), "drivetrain.engine_braking must be from 0 to 1"},
      {all_fit(d.gears) && d.gears[0] > 0,
       "drivetrain.gears must be from 0 to 10,000, and the first positive"},
      {is_non_negative(d.reverse), "drivetrain.reverse must be finite and not negative"},
      {is_share(d.shift_up), "drivetrain.shift_up must be from 0 to 1"},
      {is_share(d.shift_down), "drivetrain.shift_down must be from 0 to 1"},
      {is_non_negative(d.shift_time), "drivetrain.shift_time must be finite and not negative"},
      {is_non_negative(d.hold_time), "drivetrain.hold_time must be finite and not negative"},
      {is_positive(d.inertia) || is_within(d.inertia, 0),
       "drivetrain.inertia must be positive, or 0"},
      {is_positive(d.clutch_strength), "drivetrain.clutch_strength must be positive and finite"},
      {d.automatic_clutch || d.inertia > 0,
       "drivetrain.automatic_clutch can be off only with inertia"},
  });
}

/// Advances the gearbox by `seconds`. Only a manual one heeds `gear`.
template <class Real>
constexpr void run_gearbox(const drivetrain<Real>& d, drivetrain_state<Real>& state, Real throttle,
                           int gear, const road_load<Real>& road, Real seconds) {
  state.shifting = maximum(state.shifting - seconds, Real(0));
  state.holding = maximum(state.holding - seconds, Real(0));
  const Real pedal = pedal_of(d, throttle);
  if (pedal > 0) state.demand = maximum(pedal, state.demand - seconds / 4);
  if (d.automatic)
    gear = state.shifting > 0 ? state.gear : automatic_gear(d, state, throttle, road);
  if (gear != state.gear) state.shifting = d.shift_time;
  if (gear > state.gear && gear > 1) state.holding = d.hold_time;
  state.gear = gear;
}

/// After run_gearbox, for an engine with no inertia. `spin` is the driven wheels' mean.
template <class Real>
constexpr shaft_drive<Real> run_light_engine(const drivetrain<Real>& d,
                                             drivetrain_state<Real>& state, Real throttle,
                                             Real spin) {
  const Real pedal = pedal_of(d, throttle);
  const Real ratio = gear_ratio(d, state.gear);
  const Real geared = ratio * spin * rpm_per_spin<Real>;
  const bool neutral = absolute(ratio) <= 0;
  state.rpm = maximum(neutral ? pedal * d.top_rpm : geared, d.idle_rpm);
  if (neutral || state.shifting > 0) return {};
  if (pedal > 0)
    return {d.top_rpm / (ratio * rpm_per_spin<Real>),
            pedal * engine_torque(d, state.rpm) * absolute(ratio)};
  return {0, d.engine_braking * d.torque * absolute(ratio * geared) / d.top_rpm};
}

/// What an engine and its clutch are asked to do in one step. Torques are in N m and spins in
/// radians a second, at the crank.
template <class Real>
struct engine_terms {
  Real inertia{};
  Real torque{};        ///< At this throttle.
  Real least_torque{};  ///< With the fuel cut.
  Real most_torque{};
  Real idle_spin{};  ///< A governor keeps it between these two, if those torques allow.
  Real top_spin{};
  Real clutch_torque{};  ///< The most that the clutch carries.
  Real bite_spin{};      ///< The clutch slips rather than drag the engine outside these two.
  Real overrun_spin{};
};

/// `clutch` is the pedal, 1 when down, and `spin` the driven wheels' mean.
template <class Real>
engine_terms<Real> engine_terms_of(const drivetrain<Real>& d, const drivetrain_state<Real>& state,
                                   Real throttle, Real clutch, Real spin) {
  const Real pedal = pedal_of(d, throttle);
  const Real idle = d.idle_rpm / rpm_per_spin<Real>;
  const Real top = d.top_rpm / rpm_per_spin<Real>;
  const Real revs = maximum(state.rpm - d.idle_rpm, Real(0)) / (d.top_rpm - d.idle_rpm);
  const Real losses = d.engine_braking * d.torque * square_root(revs);
  const Real full = engine_torque(d, maximum(state.rpm, d.idle_rpm));
  const Real ratio = gear_ratio(d, state.gear);
  const bool in_gear = absolute(ratio) > 0;
  const bool engaged = in_gear && state.shifting <= 0;
  // An automatic clutch matches the revs to the next gear while it is open.
  const bool matching = in_gear && !engaged && d.automatic_clutch;
  const Real matched = clamped(ratio * spin, idle, top);
  const Real unbounded = number<Real>(1e9);
  return {.inertia = d.inertia,
          .torque = pedal * full - (1 - pedal) * losses,
          .least_torque = -losses,
          .most_torque = full,
          .idle_spin = matching ? matched : idle,
          .top_spin = matching ? matched : top,
          .clutch_torque = engaged ? d.clutch_strength * d.torque * (1 - clutch) : 0,
          .bite_spin = d.automatic_clutch ? idle + pedal * (top - idle) / 4 : -unbounded,
          .overrun_spin = d.automatic_clutch ? top : unbounded};
}

/// Advances the engine's `spin` by `seconds`, and gives the clutch's impulse on the gearbox's input
/// shaft. Without it that would turn at `shaft_spin`, and it gains `response` for a unit impulse.
///
/// Engine and shaft are first taken as one body. If the clutch cannot carry the impulse that this
/// needs, it slips at its limit.
template <class Real>
JOUNCE_INLINE Real run_clutch(const engine_terms<Real>& e, Real& spin, const Real& shaft_spin,
                              const Real& response, const Real& seconds) {
  const Real asked = e.torque * seconds;
  const Real least = e.least_torque * seconds;
  const auto governed = [&](const Real& from, const Real& mobility) {
    return clamped(clamped(from + asked * mobility, e.idle_spin, e.top_spin),
                   from + least * mobility, from + e.most_torque * seconds * mobility);
  };
  const Real shaft_share = Real(1) / (Real(1) + e.inertia * response);  // Of their inertia.
  const Real together = governed(spin + (shaft_spin - spin) * shaft_share, response * shaft_share);

  const Real most = e.clutch_torque * seconds;
  const Real impulse = clamped((together - shaft_spin) * inverse_or_zero(response),
                               clamped(e.inertia * (spin - e.overrun_spin) + least, -most, Real(0)),
                               clamped(e.inertia * (spin - e.bite_spin) + asked, Real(0), most));
  const Real mobility = inverse_or_zero(e.inertia);
  spin = governed(spin - impulse * mobility, mobility);
  return impulse;
}

}  // namespace detail

/// Advances the gearbox by `seconds`, as on a level road, and an engine taken to have no inertia.
/// Only a manual gearbox heeds `gear`. `spin` is the driven wheels' mean.
template <class Real>
constexpr shaft_drive<Real> run_drivetrain(const drivetrain<Real>& d, drivetrain_state<Real>& state,
                                           Real throttle, int gear, Real spin, Real seconds) {
  detail::run_gearbox(d, state, throttle, gear, {spin}, seconds);
  return detail::run_light_engine(d, state, throttle, spin);
}

}  // namespace jounce::inline JOUNCE_ISA
