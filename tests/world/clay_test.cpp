// Lattices that keep a dent.
#include "support/worlds.hpp"

using namespace testing;

TEMPLATE_TEST_CASE("clay keeps a dent and rubber does not", "", EVERY_WORLD) {
  const real_of<TestType> yield_strain = GENERATE(0.0F, 0.05F);
  TestType world;
  set_up(world, 0);
  const auto cells = block_lattice<TestType>(2, 8, 7, 0.4, 6);
  const auto block = add_block(
      world, cells, {.softness = 10, .yield_strain = yield_strain, .interior_strength = 1});
  const auto before = world[block].bounds();
  add_floor(world, 0);
  const auto plate = must(world.backend().add_plane(
      {.normal = {0, -1}, .point = {0, before.upper.y}}, {.surface = {.friction = 0}}));
  const double stroke = 0.25 * (before.upper.y - before.lower.y);
  for (const double speed : {-stroke / 2, 0.0, stroke / 2, 0.0}) {
    must(world.backend().set_velocity(plate, point<TestType>(0, speed)));
    run(world, 2);
  }
  must(world[block].set_pose({{0, 10}}));
  const auto after = world[block].bounds();
  if (yield_strain == 0) {
    CHECK(height_share(world, block, cells) > 0.99);
  } else {
    CHECK(height_share(world, block, cells) > 0.73);
    CHECK(height_share(world, block, cells) < 0.88);
    CHECK(after.upper.x - after.lower.x > 0.97 * (before.upper.x - before.lower.x));
  }
}

namespace {

/// How much lower the middle of the block's top is, after a 5 kg ball has hit it and been taken
/// away.
template <class World>
double dent_from_blow(double speed, double hertz) {
  World world;
  set_up(world, 0);
  add_floor(world);
  const auto cells = block_lattice<World>(2, 8, 7, 0.4, 5);
  // A 3D cell has three times the joints, so there they are softer, for a like dent.
  const auto block =
      add_block(world, cells, {.softness = World::dimension == 2 ? 10 : 60, .yield_strain = 0.05});
  const auto before = world[block].bounds();
  auto top = (before.lower + before.upper) / 2;
  top.y = before.upper.y;
  std::vector<std::uint32_t> struck;
  world[block].each_cell([&](const auto& cell) {
    if (cell.position.y > top.y - 0.3 && length(cell.position - top) < 0.6)
      struck.push_back(cell.index);
  });
  const auto ball = must(world.add_body({.position = top + point<World>(0, 0.55),
                                         .velocity = point<World>(0, -speed),
                                         .mass = 5,
                                         .shape = {.radius = 0.5}}));
  const auto height = [&] {
    must(world[block].set_pose({{0, 20}}));
    double sum = 0;
    for (const std::uint32_t cell : struck) sum += world[block].cell(cell).position.y;
    return sum / struck.size();
  };
  const auto start = world[block].pose();
  const double height_before = height();
  must(world[block].set_pose(start));
  run(world, 1, hertz);
  must(world.remove(ball));
  run(world, 2, hertz);
  return height_before - height();
}

}  // namespace

TEMPLATE_TEST_CASE("harder blows never dent less", "", world2f, world2d, world3f) {
  double last_slow_tick = -1e-4;
  double last_fast_tick = -1e-4;
  for (const double speed : {2, 4, 8, 16}) {
    const double slow_tick = dent_from_blow<TestType>(speed, 60);
    const double fast_tick = dent_from_blow<TestType>(speed, 240);
    CAPTURE(speed);
    CHECK(slow_tick >= last_slow_tick);
    CHECK(fast_tick >= last_fast_tick);
    CHECK(slow_tick == Approx(fast_tick).epsilon(0.15).margin(0.001));
    last_slow_tick = slow_tick;
    last_fast_tick = fast_tick;
  }
  CHECK(last_slow_tick > 0.1);
}
