// What a player does to a game's physics in the first ten minutes.
#include "stability/support.hpp"

namespace {

using namespace testing;

TEMPLATE_TEST_CASE("a heavy box dropped on a car gains no energy", "[stability]", world2f,
                   world3f) {
  const auto [mass, height] = GENERATE(std::pair{1e4, 10.0}, std::pair{2e4, 4.0},
                                       std::pair{1e5, 4.0}, std::pair{1e5, 10.0});
  CAPTURE(mass, height);
  TestType world;
  add_floor(world);
  must(world.add_car({.mass = 1200, .position = point<TestType>(0, 1)}));
  run(world, 2);
  must(world.add_body({.position = point<TestType>(0, height),
                       .mass = static_cast<real_of<TestType>>(mass),
                       .shape = {point<TestType>(1, 0.5, 0.5)}}));
  const double at_first = energy_of(world);
  double most = 0;
  run_unguarded(world, 4, [&] { most = std::max(most, energy_of(world)); });
  CHECK(most <= at_first * 1.001);
}

TEST_CASE("a block that keeps its volume comes to rest under a heavy load", "[stability]") {
  const float softness = GENERATE(0.0F, 3.0F);
  const float times = GENERATE(70.0F, 100.0F, 140.0F);
  CAPTURE(softness, times);
  world2f world;
  add_floor(world);
  const auto cells = must(
      jounce::make_lattice(jounce::box_region2{.half_extents = {0.5, 0.5}}, {.spacing = 0.125}));
  const auto block = must(world.add_soft_body(cells, {.softness = softness},
                                              {.position = {0, 0.55}, .keep_volume = true}));
  must(world.add_body(
      {.position = {0, 1.4}, .mass = times * world[block].mass(), .shape = {{1.5, 0.25}}}));
  run_unguarded(world, 40);
  CHECK(top_speed(world) < rest_speed);
}

TEST_CASE("a firm inflated ring does not drive itself", "[stability]") {
  const float pressure = GENERATE(1000.0F, 5000.0F, 10000.0F);
  const float speed = GENERATE(0.0F, 1.0F);
  CAPTURE(pressure, speed);
  world2f world;
  add_floor(world);
  const auto in_ring = [](jounce::vec2 p) { return dot(p, p) < 1 && dot(p, p) > 0.5F; };
  const auto cells = must(jounce::make_lattice(
      jounce::inside_region{jounce::bounds<2, float>{{-1, -1}, {1, 1}}, in_ring},
      {.spacing = 0.12}));
  const auto ring = must(world.add_soft_body(
      cells, {.softness = 0}, {.position = {0, 1.1}, .velocity = {speed, 0}, .spin = -speed}));
  must(world[ring].set_pressure(pressure));
  run_unguarded(world, 45);
  CHECK(top_speed(world) < 0.05);  // It may still rock from one cell to the next.
}

TEMPLATE_TEST_CASE("a box lies flat against a long thin wall", "[stability]", world2f, world3f) {
  const double half_length = GENERATE(20.0, 500.0);
  const double half_thickness = GENERATE(0.01, 0.0);
  const double force = GENERATE(10.0, 1000.0);
  CAPTURE(half_length, half_thickness, force);
  TestType world;
  set_up(world, 0);
  must(world.add_body({.type = jounce::body_type::fixed,
                       .position = point<TestType>(2, 0),
                       .shape = {point<TestType>(half_thickness, half_length, 1)}}));
  const auto box = must(world.add_body({.mass = 1, .shape = {point<TestType>(0.05, 0.05, 0.05)}}));
  run(world, 3, 60, [&](double) { must(world[box].apply_force(point<TestType>(force, 0))); });
  CHECK(world[box].position().x == Approx(2 - half_thickness - 0.05).margin(0.001));
  CHECK((world[box].pose().rotation * point<TestType>(1, 0)).y == Approx(0).margin(0.01));
  CHECK(top_speed(world) < rest_speed);
}

TEMPLATE_TEST_CASE("a grab pulls nothing through a wall", "[stability]", world2f, world3f) {
  const bool soft = GENERATE(false, true);
  const bool own_wall = GENERATE(false, true);
  const float frequency = GENERATE(2.0F, 8.0F);
  const double target = GENERATE(4.0, 10.0);
  CAPTURE(soft, own_wall, frequency, target);
  TestType world;
  set_up(world, 0);
  const auto centre = point<TestType>(2, 0);
  const auto half = point<TestType>(0.01, 20, 20);
  if (own_wall)
    must(world.add_body({.type = jounce::body_type::fixed, .position = centre, .shape = {half}}));
  else
    must(world.backend().add_box({.centre = centre, .half_extents = half}));

  jounce::soft_body_id block;
  if (soft) block = add_block(world, block_lattice<TestType>(2, 5, 5, 0.1), {.softness = 3});
  const auto held = soft ? must(world.add_patch(block, world[block].centre(), 0.12))
                         : must(world.add_body({.mass = 1, .shape = {.radius = 0.05}}));
  const auto from = world[held].position();
  const auto grab = must(world.add_joint({.b = held, .anchor = from}, {.frequency = frequency}));
  must(world[grab].set_target(point<TestType>(target, from.y)));
  double farthest = 0;
  run(world, 1, 60, [&](double) {
    farthest = std::max<double>(farthest, world[held].position().x);
    if (!soft) return;
    world[block].each_cell(
        [&](const auto& cell) { farthest = std::max<double>(farthest, cell.position.x); });
  });
  CHECK(farthest < 2);
  CHECK(farthest > 1.9);
}

}  // namespace
