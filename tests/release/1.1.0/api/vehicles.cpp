// Flywheels, clutches, axles, lost wheels, and saving one vehicle or soft body.
#include "../parts.hpp"

namespace release {
namespace {

template <int Dim, class Real>
void use_the_clutch() {
  jounce::world<Dim, Real> world;
  succeed(world.backend().add_plane({}));
  auto car = world[value_of(world.add_car())];
  CHECK(car.wheel_settings(0).axle == 0 && car.wheel_settings(car.wheel_count() - 1).axle == 1);
  jounce::vehicle_settings<Dim, Real> settings = car.settings();
  settings.drivetrain = {.automatic = false,
                         .hold_time = 1,
                         .inertia = 0.25,
                         .clutch_strength = 2,
                         .automatic_clutch = false};
  settings.axles[1] = {.differential = jounce::differential::limited_slip, .lock_share = 0.25};
  succeed(car.set_settings(settings));
  CHECK(!car.settings().axles[0] && car.settings().axles[1].value().lock_share == Real(0.25));

  succeed(car.drive({.throttle = 1, .clutch = 1}));
  run_frames(world, 64);
  CHECK(car.controls().clutch == 1 && car.engine().rpm > 3000 && is_about(car.speed(), 0, 0.25));
  succeed(car.drive({.throttle = 1}));
  run_frames(world, 64);
  CHECK(is_between(car.speed(), 1, 15));
  CHECK(is_between(car.engine().holding, 0, 1) && is_between(car.engine().demand, 0, 1));
}

template <int Dim, class Real>
void save_and_lose_wheels() {
  jounce::world<Dim, Real> world;
  jounce::world<Dim, Real> other;
  succeed(world.backend().add_plane({}));
  const auto car = world[add_soft_car(world, {})];
  auto twin = other[add_soft_car(other, {9, 0})];
  const auto shell = world[car.soft_chassis()];
  auto twin_shell = other[twin.soft_chassis()];

  succeed(twin_shell.restore(own_bytes(shell)));
  CHECK(is_at(twin_shell.centre(), shell.centre()));
  succeed(world[car.id()].drive({.throttle = 0.5}));
  run_frames(world, 32);
  succeed(twin.restore(own_bytes(car)));
  CHECK(is_about(twin.speed(), car.speed(), 0.01) && twin.controls().throttle == Real(0.5));
  CHECK(fails_with(twin.restore({}), jounce::error_code::bad_snapshot));

  // The front wheels go with the cells that hold them.
  succeed(world.cut_by_plane(shell.centre() + jounce::vec<Dim, Real>{0.375, 0}, {1, 0}));
  int reports = 0;
  for (int frame = 0; frame < 4; ++frame) {
    run_frames(world, 1);
    for (const jounce::lost_wheel_event& e : world.events().lost_wheels)
      reports += e.vehicle == car.id() && e.wheel == 0;
  }
  CHECK(reports == 1 && !car.wheel(0).attached);
}

}  // namespace

void use_vehicles() {
  use_the_clutch<2, float>();
  use_the_clutch<3, double>();
  save_and_lose_wheels<2, float>();
  save_and_lose_wheels<3, double>();
}

}  // namespace release
