#include <cmath>
#include <numbers>

#include <jounce/suspension/drivetrain.hpp>
#include <jounce/suspension/strut.hpp>
#include <jounce/suspension/tyre.hpp>

#include "support/catch.hpp"

TEMPLATE_TEST_CASE("strut force follows hooke and split damping", "[vehicles]", float, double) {
  const jounce::strut<TestType> strut{.bump = 1500, .rebound = 2500};
  const auto hit = static_cast<TestType>(0.15);
  CHECK(compression_ratio(strut, hit) == Approx(0.4));
  CHECK(strut_force(strut, hit, 0) == Approx(2664.8));
  CHECK(strut_force(strut, hit, 0.5) == Approx(3414.8));
  CHECK(strut_force(strut, hit, -0.5) == Approx(1414.8));
  CHECK(strut_force(strut, hit, -2) == 0);
  CHECK(strut_force(strut, std::nullopt, 1) == 0);
  CHECK(strut_force(strut, hit, 5) == Approx(2664.8 + 1500 * (1 + 4 * 0.25)));  // Past the knee.
}

TEST_CASE("strut from a frequency has the textbook rates", "[vehicles]") {
  const jounce::strut<double> strut = jounce::strut_from_frequency(300.0, 1.5, 0.35, 0.25);
  CHECK(strut.stiffness == Approx(26648).margin(0.5));
  CHECK(strut.rebound == Approx(1979).margin(0.5));
}

TEST_CASE("tyre force starts at its stiffness, peaks at its grip and slides against the slip",
          "[vehicles]") {
  const jounce::tyre<double> tyre{.grip = 1.2, .sliding_grip = 0.9};
  CHECK(tyre_force(tyre, {1e-6, 0, 3000}).forward == Approx(75000e-6).epsilon(1e-4));
  CHECK(tyre_force(tyre, {0, -1e-6, 3000}).sideways == Approx(-50000e-6).epsilon(1e-4));
  CHECK(tyre_force(tyre, {0.5, 0.5, 0}).forward == 0);
  for (int degrees = 0; degrees < 360; degrees += 15) {
    const double x = std::cos(degrees * std::numbers::pi / 180);
    const double y = std::sin(degrees * std::numbers::pi / 180);
    double peak = 0;
    for (int i = 1; i <= 1000; ++i) {
      const auto force = tyre_force(tyre, {x * i / 1000, y * i / 1000, 3000, 0.5});
      peak = std::fmax(peak, std::hypot(force.forward, force.sideways));
    }
    CHECK(peak == Approx(1.2 * 0.5 * 3000).epsilon(0.001));
    const auto locked = tyre_force(tyre, {x, y, 3000, 0.5});
    CHECK(locked.forward == Approx(0.9 * 0.5 * 3000 * x).margin(0.01));
    CHECK(locked.sideways == Approx(0.9 * 0.5 * 3000 * y).margin(0.01));
  }
}

TEST_CASE("gearbox multiplies the engine's torque, and shifts", "[vehicles]") {
  jounce::drivetrain<double> engine{
      .torque = 100, .curve = {0, 1, 1, 1, 1, 1, 1, 0.5}, .top_rpm = 7000, .gears = {10, 6}};
  CHECK(engine_torque(engine, 6500.0) == Approx(75));
  const double first_gear_spin = std::numbers::pi / 30 / 10;  // For one rpm.
  jounce::drivetrain_state<double> state;
  const auto run = [&](double throttle, double rpm_in_first, int gear = 1) {
    return run_drivetrain(engine, state, throttle, gear, rpm_in_first * first_gear_spin, 1.0);
  };
  CHECK(run(0.5, 3000).torque == Approx(500));
  CHECK(run(0.5, 3000).spin == Approx(7000 * first_gear_spin));
  CHECK(run(1, 6500).torque == 0);  // While it shifts.
  CHECK(run(1, 6500).torque == Approx(600));
  CHECK(state.rpm == Approx(3900));
  run(0, 2000);
  CHECK(state.gear == 1);
  run(-1, 0);
  CHECK(run(-1, 0).spin < 0);

  engine.automatic = false;
  run(1, 6900);
  CHECK(run(1, 6900).torque > 0);
  CHECK(state.gear == 1);
  run(1, 0, 0);
  CHECK(run(1, 0, 0).torque == 0);
}
