// The rigid-body integrator and its contacts.
#include "support/worlds.hpp"

using namespace testing;
using jounce::body_type;

TEMPLATE_TEST_CASE("forces, impulses and damping follow Newton", "", EVERY_WORLD) {
  TestType world;
  set_up(world);
  const auto pushed = must(world.add_body(
      {.mass = 2, .shape = {.half_extents = point<TestType>(1, 0.5, 0.5)}, .gravity_scale = 0}));
  const auto damped = must(world.add_body({.position = {9, 0},
                                           .spin = about_z<TestType>(3),
                                           .linear_damping = 2,
                                           .angular_damping = 1}));
  const auto carried = must(world.add_body(
      {.type = body_type::kinematic, .velocity = {1, 0}, .spin = about_z<TestType>(2)}));
  const auto fixed = must(world.add_body({.type = body_type::fixed, .velocity = {1, 0}}));
  must(world[pushed].apply_impulse({0, 4}, {1, 0}));
  CHECK(z_part(world[pushed].spin()) == Approx(4 / (2 * (4 + 1) / 12.0)));
  for (int i = 0; i < 60; ++i) {
    must(world[pushed].apply_force({6, 0}));
    must(world[fixed].apply_force({6, 0}));
    must(world.step(1.0F / 60));
  }
  CHECK(length(world[pushed].velocity() - point<TestType>(3, 2)) < 1e-4);
  CHECK(world[damped].velocity().y == Approx(-g / 2 * (1 - std::exp(-2.0))).epsilon(0.003));
  CHECK(z_part(world[damped].spin()) == Approx(3 * std::exp(-1.0)).epsilon(0.003));
  CHECK(length(world[carried].position() - point<TestType>(1, 0)) < 1e-4);
  CHECK(z_part(angle_of(world[carried].rotation())) == Approx(2).epsilon(1e-5));
  CHECK(world[fixed].position() == point<TestType>(0, 0));
}

TEMPLATE_TEST_CASE(
    "tumbling body keeps its angular momentum and energy, and flips about its middle axis", "",
    world3f, world3d) {
  TestType world;
  set_up(world, 0);
  const jounce::symmetric<3, real_of<TestType>> inertia{1, 2, 3};
  const auto body = must(world.add_body({.spin = {0.01, 10, 0}, .inertia = inertia}));
  const auto momentum = [&] {
    return rotated(world[body].rotation(), inertia) * world[body].spin();
  };
  const auto before = momentum();
  double lowest = 1;
  run(world, 10, 60, [&](double) {
    lowest = std::min<double>(lowest, (world[body].rotation() * point<TestType>(0, 1, 0)).y);
  });
  CHECK(length(momentum() - before) < 0.002 * length(before));
  CHECK(dot(momentum(), world[body].spin()) == Approx(200).epsilon(0.004));
  CHECK(lowest < -0.99);
}

TEST_CASE("rounding does not spin a cube up") {
  const float mass = GENERATE(1.0F, 1.37F);
  world3f world;
  set_up(world, 0);
  const auto cube =
      must(world.add_body({.spin = {3.6, 4.8, 8}, .mass = mass, .shape = {{0.5, 0.5, 0.5}}}));
  run(world, 200);
  CHECK(length(world[cube].spin()) == Approx(10).epsilon(1e-4));
}

TEMPLATE_TEST_CASE("ball bounces to its restitution squared", "", EVERY_WORLD) {
  const double hertz = GENERATE(30, 240);
  const bool is_box = GENERATE(false, true);
  TestType world;
  set_up(world);
  add_floor(world);
  const auto half = is_box ? point<TestType>(0.25, 0.25, 0.25) : point<TestType>(0, 0);
  const auto ball = must(world.add_body({.position = {0, 3.25},
                                         .shape = {half, is_box ? 0.0F : 0.25F},
                                         .surface = {.restitution = 0.8}}));
  double highest = 0;
  run(world, 1.8, hertz, [&](double time) {
    highest = time > 0.9 ? std::max<double>(highest, world[ball].position().y - 0.25) : 0;
  });
  CHECK(highest == Approx(3 * 0.64).epsilon(0.02));
}

TEMPLATE_TEST_CASE("balls collide as the conservation laws say", "", EVERY_WORLD) {
  TestType world;
  set_up(world, 0);
  const auto a = must(world.add_body(
      {.velocity = {200, 0}, .shape = {.radius = 0.05}, .surface = {.restitution = 1}}));
  const auto b = must(world.add_body({.position = {5, 0}, .mass = 3, .shape = {.radius = 0.05}}));
  const auto passed = must(world.add_body({.position = {2, 0.11}, .shape = {.radius = 0.05}}));
  const auto ghost =
      must(world.add_body({.position = {1, 0}, .shape = {.radius = 0.05}, .filter = {.mask = 2}}));
  run(world, 2.0 / 60);
  CHECK(world[a].velocity().x == Approx(-100));
  CHECK(world[b].velocity().x == Approx(100));
  CHECK(length(world[passed].velocity()) == 0);
  CHECK(length(world[ghost].velocity()) == 0);
}

TEMPLATE_TEST_CASE("ball rolls down a slope without slipping", "", EVERY_WORLD) {
  TestType world;
  set_up(world);
  const auto normal = point<TestType>(std::sin(20 * degree), std::cos(20 * degree));
  must(world.backend().add_plane({.normal = normal}));
  const auto ball = must(world.add_body({.position = normal / 2, .shape = {.radius = 0.5}}));
  run(world, 3);
  CHECK(length(world[ball].velocity()) ==
        Approx(3 * g * std::sin(20 * degree) / (TestType::dimension == 2 ? 1.5 : 1.4))
            .epsilon(0.002));
}

TEMPLATE_TEST_CASE("crates stack, ride a conveyor and come to rest", "", EVERY_WORLD) {
  TestType world;
  set_up(world);
  must(world.backend().add_plane({.normal = {0, 1}}, {.surface = {.velocity = {0.3, 0}}}));
  std::vector<jounce::body_id> crates;
  for (int i = 0; i < 4; ++i)
    crates.push_back(must(world.add_body({.position = point<TestType>(0.05 * i, 0.5 + 1.05 * i),
                                          .shape = {point<TestType>(0.5, 0.5, 0.5)}})));
  run(world, 8);
  for (int i = 0; i < 4; ++i) {
    CHECK(world[crates[i]].position().y == Approx(0.5 + i).margin(0.005));
    CHECK(length(world[crates[i]].velocity() - point<TestType>(0.3, 0)) < rest_speed);
  }
}

TEMPLATE_TEST_CASE("sliding ball does not feel the seams of a floor", "", EVERY_WORLD) {
  const double speed = GENERATE(2, 30);
  TestType world;
  set_up(world);
  for (int i = 0; i < 40; ++i)
    must(world.backend().add_box({point<TestType>(i, -0.5), point<TestType>(0.5, 0.5, 2)}));
  const auto ball = must(world.add_body({.position = {0, 0.1},
                                         .velocity = point<TestType>(speed, 0),
                                         .shape = {.radius = 0.1},
                                         .surface = {.friction = 0}}));
  run(world, 1, 60, [&](double) { CHECK(world[ball].position().y == Approx(0.1).margin(1e-3)); });
  CHECK(world[ball].velocity().x == Approx(speed).epsilon(1e-4));
}

TEMPLATE_TEST_CASE("fast ball passes a ledge and is stopped by a thin wall", "", EVERY_WORLD) {
  TestType world;
  set_up(world, 0);
  must(world.backend().add_box({point<TestType>(7, -0.56), point<TestType>(0.5, 0.5, 2)}));
  must(world.backend().add_box({point<TestType>(21, 0), point<TestType>(0.001, 5, 5)}));
  const auto ball = must(world.add_body({.velocity = {300, 0}, .shape = {.radius = 0.05}}));
  run(world, 0.5);
  CHECK(length(world[ball].position() - point<TestType>(21 - 0.051, 0)) < 1e-3);
}

TEMPLATE_TEST_CASE("body made inside the ground comes out without being thrown", "", EVERY_WORLD) {
  TestType world;
  set_up(world);
  add_floor(world);
  const auto crate =
      must(world.add_body({.position = {0, -0.2}, .shape = {point<TestType>(0.5, 0.5, 0.5)}}));
  run(world, 2, 60, [&](double) { CHECK(world[crate].velocity().y < 0.5); });
  CHECK(world[crate].position().y == Approx(0.5).margin(0.002));
}
