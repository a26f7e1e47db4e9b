// Wheels on a lattice.
#include "support/cars.hpp"

using namespace testing;

namespace {

template <class World>
struct soft_car {
  using real = real_of<World>;
  static constexpr int dimension = World::dimension;
  static constexpr real mass = 600 * (dimension - 1);
  jounce::soft_body_id body;
  jounce::vehicle_id id;

  /// It faces along x, or against it for a negative speed.
  soft_car(World& world, vector_of<World> place, double speed) {
    const auto cells = must(jounce::make_lattice(
        jounce::box_region<dimension, real>{.half_extents = point<World>(2, 0.35, 0.85)},
        {.spacing = 0.25, .reach = 1, .total_mass = mass}));
    body = must(world.add_soft_body(
        cells,
        {.youngs_modulus = 6e6, .damping_time = 0.01, .yield_strain = 0.05, .interior_strength = 1},
        {.position = place + point<World>(0, 0.65), .velocity = point<World>(speed, 0)}));
    id = must(world.add_car({.mass = mass,
                             .height = 0.65,
                             .forward = point<World>(speed < 0 ? -1 : 1, 0),
                             .soft_chassis = body}));
  }
};

template <class World>
double wheelbase(World& world, jounce::vehicle_id car, unsigned front) {
  return length(world[car].wheel(front).pose.position -
                world[car].wheel(front + World::dimension - 1).pose.position);
}

}  // namespace

TEMPLATE_TEST_CASE("crash dents the chassis and moves the wheels", "[vehicles]", world2d, world3f) {
  for (const double speed : {2, 15}) {
    CAPTURE(speed);
    TestType world;
    set_up(world);
    add_floor(world);
    must(world.backend().add_box({point<TestType>(3 + speed, 1, -1.2), point<TestType>(1, 1, 1)}));
    const soft_car<TestType> car(world, {}, speed);
    run(world, 0.9, 60);
    CHECK(world[car.body].dent() == 0);
    const double sound = wheelbase(world, car.id, 0);
    run(world, 1.5, 60);
    world[car.id].drive({.brake = 1});
    run(world, 2, 60);
    CAPTURE(world[car.body].dent());
    if (speed < 5) {
      CHECK(world[car.body].dent() == 0);
      CHECK(wheelbase(world, car.id, 0) == Approx(sound).margin(0.003));
    } else {
      CHECK(world[car.body].dent() > 0);
      CHECK(wheelbase(world, car.id, 0) < sound - 0.01);
      if (TestType::dimension == 3)
        CHECK(wheelbase(world, car.id, 1) > wheelbase(world, car.id, 0));
    }
    const auto stopped = world[car.body].centre();
    const double dent = world[car.body].dent();
    world[car.id].drive({.throttle = -1});
    run(world, 3, 60);
    CHECK(length(world[car.body].centre() - stopped) > 8);
    CHECK(world[car.body].dent() == Approx(dent).epsilon(0.01));
  }
}

TEMPLATE_TEST_CASE("soft chassis drives as a rigid one does", "[vehicles]", world2d, world3f) {
  TestType world;
  set_up(world);
  add_floor(world);
  const auto apart = point<TestType>(-100, 0);
  const soft_car<TestType> soft(world, {}, 0);
  const jounce::vehicle_id rigid =
      must(world.add_car({.mass = soft.mass, .height = 0.65, .position = apart}));
  const bool whole_drivetrain = GENERATE(false, true);
  for (const jounce::vehicle_id car : {soft.id, rigid}) {
    auto settings = world[car].settings();
    settings.drivetrain->inertia = 0.15;
    settings.axles = {{{{jounce::differential::open}}, {{jounce::differential::limited_slip}}}};
    if (whole_drivetrain) must(world[car].set_settings(settings));
  }
  const auto drive = [&](const auto& controls, double seconds) {
    for (const jounce::vehicle_id car : {soft.id, rigid}) must(world[car].drive(controls));
    double excess = 0;  // In the mean, since they may change gear a step apart.
    run(world, seconds, 60, [&](double) {
      excess += (world[soft.id].wheel(0).load - world[rigid].wheel(0).load) / (60 * seconds);
    });
    CHECK(world[soft.id].speed() == Approx(world[rigid].speed()).epsilon(0.03).margin(0.001));
    CHECK(std::abs(excess) < car_load / 30);
  };
  using controls = jounce::vehicle_controls<TestType::dimension, real_of<TestType>>;
  drive(controls{.throttle = 1}, 2.5);
  drive(controls{.throttle = 0.1, .steer = 0.15}, 3);
  if constexpr (TestType::dimension == 3)
    CHECK(world[soft.body].spin().y == Approx(world[world[rigid].chassis()].spin().y).epsilon(0.1));
  drive(controls{.brake = 1}, 6);
  CHECK(world[soft.body].dent() == 0);
  CHECK(top_speed(world, soft.body) < 5 * rest_speed);
}

TEMPLATE_TEST_CASE("wheel goes with the corner that tears off", "[vehicles]", world2d, world3f) {
  TestType world;
  set_up(world);
  add_floor(world);
  const soft_car<TestType> car(world, {}, 0);
  run(world, 0.5, 60);
  const double across = TestType::dimension == 3 ? 1 : 0;
  must(
      world.cut_by_plane(point<TestType>(0.8 - 0.2 * across, 0, -0.75), point<TestType>(1, 0, -1)));
  world[car.id].drive({.throttle = -1});
  run(world, 2, 60);
  CHECK(!world[car.id].wheel(0).attached);
  for (unsigned i = 2 * (TestType::dimension - 2) + 1; i < world[car.id].wheel_count(); ++i)
    CHECK(world[car.id].wheel(i).attached);
  CHECK(length(world[car.id].wheel(0).pose.position - world[car.body].centre()) > 2.5);

  world.each_soft_body([&](jounce::soft_body_id piece) { must(world.remove(piece)); });
  CHECK(!world[car.id]);
  run(world, 0.1, 60);
}

TEMPLATE_TEST_CASE("two soft cars crash into each other", "[vehicles]", world2d, world3f) {
  TestType world;
  set_up(world);
  add_floor(world);
  const soft_car<TestType> left(world, point<TestType>(-3, 0), 12);
  const soft_car<TestType> right(world, point<TestType>(3, 0), -12);
  run(world, 1, 60);
  CHECK(world[left.body].centre().x < -1.3);
  CHECK(world[right.body].centre().x > 1.3);
  CHECK(std::abs(world[left.body].velocity().x + world[right.body].velocity().x) < 1);
  CHECK(world[left.body].dent() == Approx(world[right.body].dent()).epsilon(0.3));
  CHECK(world[left.body].dent() > 0.1);
}

TEST_CASE("crash into a post tears a corner off, and its wheel with it", "[vehicles]") {
  world3f world;
  set_up(world);
  add_floor(world);
  must(world.backend().add_box({{4, 1, -0.75}, {0.3, 1, 0.4}}));
  const soft_car<world3f> car(world, {}, 25);
  must(world[car.body].set_material({.youngs_modulus = 6e6,
                                     .damping_time = 0.01,
                                     .yield_strain = 0.05,
                                     .interior_strength = 1,
                                     .break_strain = 0.02}));
  run(world, 0.5, 60);
  CHECK(!world[car.id].wheel(0).attached);
  CHECK(world[car.id].wheel(1).attached);
  CHECK(world[car.id].wheel(3).attached);
  CHECK(world[car.body].mass() == Approx(car.mass).epsilon(0.1));
  world.each_soft_body(
      [&](jounce::soft_body_id piece) { CHECK(world[piece].source() == car.body); });
  CHECK(world[car.id].soft_chassis() == car.body);
  CHECK(world[car.body].material().break_strain == 0.02F);
}
