// Whatever gets inside is brought out again, gently.
#include "stability/support.hpp"

namespace {

using namespace testing;

/// A metre across.
template <class World>
lattice_of<World> box_or_ball(bool ball, double size = 1) {
  constexpr int dim = World::dimension;
  using real = real_of<World>;
  const jounce::lattice_def<real> def{.spacing = static_cast<real>(dim == 2 ? 0.1 : 0.16)};
  const auto half = static_cast<real>(size / 2);
  return ball ? must(jounce::make_lattice(jounce::ball_region<dim, real>{.radius = half}, def))
              : must(jounce::make_lattice(
                    jounce::box_region<dim, real>{.half_extents = point<World>(half, half, half)},
                    def));
}

/// In spacings: the surfaces of these bodies lie over half of this outside their cells' centres.
constexpr double touching = 0.55;

/// Between the centres of their two nearest cells, in spacings.
template <class World>
double least_distance(const World& world, jounce::soft_body_id a, jounce::soft_body_id b,
                      const lattice_of<World>& cells) {
  std::vector<vector_of<World>> of_a;
  world[a].each_cell([&](const auto& cell) { of_a.push_back(cell.position); });
  double least = 1e9;
  world[b].each_cell([&](const auto& cell) {
    for (const auto& other : of_a) least = std::min<double>(least, length(cell.position - other));
  });
  return least / cells.spacing();
}

TEMPLATE_TEST_CASE("overlapping bodies part", "[stability]", world2f, world3f) {
  const bool ball = GENERATE(false, true);
  const double inside = GENERATE(0.3, 0.7, 1.0);
  const bool on_floor = GENERATE(false, true);
  CAPTURE(ball, inside, on_floor);
  TestType world;
  if (on_floor)
    add_floor(world);
  else
    set_up(world, 0);
  const auto cells = box_or_ball<TestType>(ball);
  const auto rubber = jounce::presets::rubber();
  const auto a = must(world.add_soft_body(cells, rubber, {.position = point<TestType>(0, 0.58)}));

  SECTION("made inside each other") {
    const auto b =
        must(world.add_soft_body(cells, rubber, {.position = point<TestType>(1 - inside, 0.58)}));
    double fastest = 0;
    run_unguarded(world, 3,
                  [&] { fastest = std::max<double>(fastest, length(world[b].velocity())); });
    CHECK(least_distance(world, a, b, cells) > touching);
    CHECK(length(world[a].centre() - world[b].centre()) > 0.95);
    CHECK(fastest < (on_floor ? 4.5 : 1));  // One may fall off the other.
  }
  SECTION("made inside a pillar") {
    must(world.backend().add_box({.centre = point<TestType>(1.2 - 1.2 * inside, 0.5),
                                  .half_extents = point<TestType>(0.7, 3, 3)}));
    double fastest = 0;
    run_unguarded(world, 3,
                  [&] { fastest = std::max<double>(fastest, length(world[a].velocity())); });
    world[a].each_cell(
        [&](const auto& cell) { REQUIRE(std::abs(cell.position.x - (1.2 - 1.2 * inside)) > 0.7); });
    CHECK(world[a].bounds().upper.x - world[a].bounds().lower.x < 1.25);
    CHECK(fastest < 3);
  }
}

TEMPLATE_TEST_CASE("a body made across a wall comes out on one side", "[stability]", world2f,
                   world3f) {
  const double half_thickness = GENERATE(0.1, 0.2, 0.4);
  const double aside = GENERATE(0.0, 0.1, 0.25);
  CAPTURE(half_thickness, aside);
  TestType world;
  add_floor(world);
  must(world.backend().add_box({.half_extents = point<TestType>(half_thickness, 5, 5)}));
  const auto body =
      must(world.add_soft_body(box_or_ball<TestType>(false), jounce::presets::rubber(),
                               {.position = point<TestType>(aside, 0.58)}));
  run_unguarded(world, 1);
  const auto box = world[body].bounds();
  CHECK(std::max(box.lower.x, -box.upper.x) > half_thickness - 0.02);
  if (aside > 0.2) CHECK(box.lower.x > 0);
}

TEMPLATE_TEST_CASE("bodies that meet at 60 m/s do not fuse", "[stability]", world2f, world3f) {
  const float softness = GENERATE(1.0F, 10.0F, 60.0F);
  const double aside = GENERATE(0.0, 0.33);
  CAPTURE(softness, aside);
  TestType world;
  set_up(world, 0);
  const auto cells = box_or_ball<TestType>(true);
  const auto a = must(
      world.add_soft_body(cells, {.softness = softness}, {.velocity = point<TestType>(30, 0)}));
  const auto b = must(world.add_soft_body(
      cells, {.softness = softness},
      {.position = point<TestType>(2, aside), .velocity = point<TestType>(-30, 0)}));
  run(world, 3);
  CHECK(least_distance(world, a, b, cells) > touching);
  CHECK(length(world[a].velocity() + world[b].velocity()) < 0.01);
}

TEMPLATE_TEST_CASE("what is swallowed comes out by the nearest side", "[stability]", world2f,
                   world3f) {
  TestType world;
  set_up(world, 0);
  const auto cells = box_or_ball<TestType>(false, 1.6);
  const auto big = must(world.add_soft_body(cells, {.softness = 5}));
  const auto place = point<TestType>(0.03, -0.25, 0.02);
  vector_of<TestType> end;
  SECTION("a pellet") {
    const auto pellet =
        must(world.add_body({.position = place, .mass = 0.05, .shape = {.radius = 0.03}}));
    run_unguarded(world, 1);
    end = world[pellet].position();
  }
  SECTION("a small soft body") {
    const auto small = must(world.add_soft_body(box_or_ball<TestType>(true, 0.5), {.softness = 5},
                                                {.position = place}));
    run_unguarded(world, 1);
    CHECK(least_distance(world, big, small, cells) > touching);
    end = world[small].centre();
  }
  CHECK(end.y < world[big].bounds().lower.y + cells.spacing() / 2);
  CHECK(top_speed(world) < world.settings().separation_speed);
}

TEST_CASE("a body that only sags or spins is not taken for knotted", "[stability]") {
  world2f world;
  const auto cells = box_or_ball<world2f>(false);
  const bool spins = GENERATE(false, true);
  set_up(world, spins ? 0 : g);
  if (!spins) add_floor(world);
  const auto body = must(world.add_soft_body(
      cells, {.softness = 60}, {.position = {0, 0.55}, .spin = spins ? 12.0F : 0.0F}));
  run(world, 8);
  const double settled = world[body].strain();
  REQUIRE(settled > 0.15);
  run(world, 2, 60, [&](double) { REQUIRE(world[body].strain() > settled / 2); });
}

TEST_CASE("a body that is draped or squeezed is not taken for knotted", "[stability]") {
  world2f world;
  set_up(world);
  const bool draped = GENERATE(false, true);
  const auto cells = draped ? block_lattice<world2f>(1, 40, 3, 0.1) : box_or_ball<world2f>(true);
  const auto body = must(world.add_soft_body(cells, {.softness = draped ? 10.0F : 40.0F},
                                             {.position = {draped ? -2.0F : 0, 0.5}}));
  if (draped) must(world.backend().add_ball({.radius = 0.3}));
  for (const float side : {-1.0F, 1.0F}) {
    if (!draped)
      must(world.backend().add_plane({.normal = {side * 0.96F, 0.28}, .point = {-0.55F * side, 0}},
                                     {.surface = {.friction = 0}}));
  }
  run(world, 8);
  const double settled = world[body].strain();
  REQUIRE(settled > 0.1);
  run(world, 2, 60, [&](double) { REQUIRE(world[body].strain() > settled / 2); });
}

}  // namespace
