// Light things under, or holding, things that are hundreds of times heavier.
#include "stability/support.hpp"

using namespace testing;

namespace {

/// 2 kg, 0.6 m wide and 0.2 m thick, on the floor at x = 4.
template <class World>
jounce::soft_body_id add_cushion(World& world, double softness, int reach, double z) {
  const auto cells = must(make_lattice(
      jounce::box_region<World::dimension, real_of<World>>{.half_extents =
                                                               point<World>(0.3, 0.1, 0.3)},
      {.spacing = 0.08, .reach = reach, .total_mass = 2}));
  return must(world.add_soft_body(cells, {.softness = static_cast<real_of<World>>(softness)},
                                  {.position = point<World>(4, 0.1, z)}));
}

/// Runs until `heavy` is well past, and then lets the cushion settle alone.
template <class World>
void check_passing_over(World& world, jounce::body_id heavy, jounce::soft_body_id cushion,
                        double speed) {
  const double start = energy_of(world);
  const double start_height = world[heavy].position().y;
  double most = 0;
  double highest = 0;
  run_unguarded(world, 8 / speed, [&] {
    most = std::max(most, energy_of(world));
    highest = std::max<double>(highest, world[heavy].position().y);
  });
  CHECK(most < start + 0.01 * world[heavy].mass() * speed * speed / 2);
  CHECK(highest - start_height < 0.5);
  must(world.remove(heavy));
  CHECK(comes_to_rest(world, cushion, 60));
  CHECK(world[cushion].centre().y > 0);
}

}  // namespace

TEMPLATE_TEST_CASE("car drives over a cushion", "[long]", world2f, world2d, world3f) {
  const double speed = GENERATE(2, 5, 10, 20);
  const double softness = GENERATE(0, 1.5, 10, 60);
  const int reach = speed == 5 ? 2 : 1;
  CAPTURE(speed, softness);
  TestType world;
  set_up(world);
  add_floor(world);
  SECTION("the car") {
    const auto car = must(world.add_car({.velocity = point<TestType>(speed, 0)}));
    check_passing_over(world, world[car].chassis(), add_cushion(world, softness, reach, 0.75),
                       speed);
  }
  SECTION("a ball of its mass") {
    const auto ball = must(world.add_body({.position = {0, 0.5},
                                           .velocity = point<TestType>(speed, 0),
                                           .mass = 1200,
                                           .shape = {.radius = 0.5}}));
    check_passing_over(world, ball, add_cushion(world, softness, reach, 0), speed);
  }
}

TEMPLATE_TEST_CASE("heavy load on a light rope gains no energy", "[long]", EVERY_WORLD) {
  using real = real_of<TestType>;
  TestType world;
  set_up(world);
  jounce::body_id load;
  double rope = 0;
  int guarded_steps = 0;
  SECTION("ten links") {
    const real mass = GENERATE(300.0F, 1000.0F);
    for (int i = 0; i < 10; ++i) {
      const auto link = must(world.add_body({.position = point<TestType>(0.25 * i + 0.125, 0),
                                             .mass = i == 9 ? mass : 1,
                                             .shape = {{0.1, 0}, 0.03}}));
      must(world.add_joint({.a = load, .b = link, .anchor = point<TestType>(0.25 * i, 0)}));
      load = link;
    }
    rope = 2.375;
    // In 2D the folded chain's links collide, and their contacts answer the pins a substep late.
    if (TestType::dimension == 2 && mass > 500) guarded_steps = 2;
  }
  SECTION("a soft rope") {
    jounce::block_region<TestType::dimension, real> region;
    region.cells.fill(2);
    region.cells[0] = 50;
    const real softness = GENERATE(0.0F, 60.0F);
    const auto cord =
        must(world.add_soft_body(must(make_lattice(region, {.spacing = 0.08, .total_mass = 2})),
                                 {.softness = softness, .length_ratio = 1.02}));
    must(world.add_joint({.b = must(world.add_patch(cord, {}))}));
    load = must(world.add_body({.position = {4.2, 0}, .mass = 10, .shape = {.radius = 0.2}}));
    must(world.add_joint({must(world.add_patch(cord, {3.95, 0})), load, point<TestType>(4, 0)}));
    rope = 4.2;
    // The softest hangs by its stretch limits alone, whose warm starts lag as it whips.
    if (softness > 0) guarded_steps = 120;
  }
  const double start = energy_of(world);
  double most = start;
  run_unguarded(
      world, 20, [&] { most = std::max(most, energy_of(world)); }, guarded_steps);
  CAPTURE(world[load].mass());
  CHECK(most - start < 0.01 * world[load].mass() * g * rope);
}

TEMPLATE_TEST_CASE("heavy box rests on a light one", "", EVERY_WORLD) {
  const real_of<TestType> mass = GENERATE(30.0F, 100.0F);
  const double lower = GENERATE(0.1, 0.25, 0.5);  // Half extents.
  const double upper = lower * GENERATE(1, 2);
  CAPTURE(mass, lower, upper);
  TestType world;
  set_up(world);
  add_floor(world);
  must(world.add_body(
      {.position = point<TestType>(0, lower), .shape = {point<TestType>(lower, lower, lower)}}));
  const auto place = point<TestType>(0, 2 * lower + upper);
  const auto top = must(world.add_body(
      {.position = place, .mass = mass, .shape = {point<TestType>(upper, upper, upper)}}));
  run_unguarded(world, 20);
  CHECK(length(world[top].position() - place) < 0.005);
  CHECK(top_speed(world) < rest_speed);
  must(world.set_settings({}));
  run(world, 1);
  CHECK(world[top].asleep());
}
