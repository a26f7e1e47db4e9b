// Soft bodies against scenery and each other.
#include "support/worlds.hpp"

using namespace testing;
using jounce::joint_type;

TEMPLATE_TEST_CASE("friction holds and slides at the right angle", "", EVERY_WORLD) {
  using material = material_of<TestType>;
  const material firm =
      GENERATE(material{.softness = 5},
               material{.type = joint_type::spring, .stiffness = 300, .damping = 10});
  const double friction = GENERATE(0.5, 0.2);
  const auto tilt = rotation_of<TestType>::by(about_z<TestType>(-20 * degree));
  TestType world;
  set_up(world);
  must(world.backend().add_plane({.normal = tilt * point<TestType>(0, 1)}));
  const auto cells = block_lattice<TestType>();
  const auto block = must(
      world.add_soft_body(cells, firm,
                          {.position = tilt * point<TestType>(0, cells.cell_radius()),
                           .rotation = tilt,
                           .surface = {.friction = static_cast<real_of<TestType>>(friction)}}));
  run(world, 4);
  const auto settled = world[block].centre();
  const double speed = length(world[block].velocity());
  run(world, 10);
  if (friction == 0.5) CHECK(length(world[block].centre() - settled) < 0.001);
  if (friction == 0.2)
    CHECK((length(world[block].velocity()) - speed) / 10 == Approx(1.511).epsilon(0.03));
}

namespace {

/// Whether any cell's centre is nearer to a cell of another body than the two could rest.
template <class World>
bool tangled(const World& world, const std::vector<jounce::soft_body_id>& bodies) {
  std::vector<std::pair<jounce::soft_body_id, jounce::cell_state<World::dimension, real_of<World>>>>
      cells;
  for (const auto body : bodies)
    world[body].each_cell([&](const auto& cell) { cells.emplace_back(body, cell); });
  for (const auto& [body, cell] : cells) {
    for (const auto& [other_body, other] : cells) {
      if (body != other_body && length(cell.position - other.position) < 1.5 * half_row<World>())
        return true;
    }
  }
  return false;
}

}  // namespace

TEMPLATE_TEST_CASE("soft bodies stack without tangling", "", world2f, world2d, world3f) {
  TestType world;
  std::vector<jounce::soft_body_id> blocks;
  const auto cells = TestType::dimension == 2 ? block_lattice<TestType>()
                                              : block_lattice<TestType>(2, 5, 4, 0.4, 4);

  SECTION("ten in a bin") {
    set_up(world);
    std::vector<jounce::host_id> bin{add_floor(world)};
    for (int axis = 0; axis < TestType::dimension; axis += 2) {
      for (const real_of<TestType> side : {-1.0F, 1.0F}) {
        vector_of<TestType> normal;
        normal[axis] = side;
        bin.push_back(must(world.backend().add_plane(
            {.normal = normal, .point = normal * (TestType::dimension == 2 ? -4.5F : -2.6F)})));
      }
    }
    const double spread = TestType::dimension == 2 ? 1.8 : 0.8;
    for (int i = 0; i < 10; ++i)
      blocks.push_back(
          add_block(world, cells, {.softness = 10},
                    point<TestType>(spread * (std::sin(i * 2.4) - 1), 0.5 + 2.8 * i, -0.7), 0.6));
    run(world, 20);
    double carried = 0;
    for (const jounce::host_id wall : bin) carried -= world.backend().force_on(wall).y;
    CHECK(carried == Approx(10 * 0.1 * cells.cells().size() * g).epsilon(0.02));
    CHECK_FALSE(tangled(world, blocks));
  }
  SECTION("two head-on") {
    set_up(world, 0);
    for (const double side : {-1, 1}) {
      blocks.push_back(
          must(world.add_soft_body(cells, {.softness = 10},
                                   {.position = point<TestType>(side * 2.5, side * 0.05),
                                    .velocity = point<TestType>(side * -5, 0)})));
    }
    run(world, 3);
    CHECK_FALSE(tangled(world, blocks));
    CHECK(world[blocks[0]].velocity().x < 0);
    CHECK(world[blocks[0]].bounds().upper.x < world[blocks[1]].bounds().lower.x);
    CHECK(length(world[blocks[0]].momentum() + world[blocks[1]].momentum()) <
          1e-4 * 5 * world[blocks[0]].mass());
  }
}

TEMPLATE_TEST_CASE("folded strip rests on itself", "", FLAT_WORLDS) {
  const bool self_collision = GENERATE(true, false);
  TestType world;
  set_up(world);
  add_floor(world);
  const auto cells = block_lattice<TestType>(1, 40, 2, 0.1);
  const auto strip = must(world.add_soft_body(cells, {.softness = 3},
                                              {.position = {0, half_row<TestType>(0.1)},
                                               .linear_damping = 2,
                                               .self_collision = self_collision}));
  for (std::uint32_t i = 0; i < 80;
       ++i) {  // Bends the second half back over the first, round a half circle.
    auto cell = world[strip].cell(i);
    const double along = std::max(0.0, cell.position.x - 1.5);
    const double angle = std::min(along / 0.3, std::numbers::pi);
    const double radius = 0.3 + 0.1 - cell.position.y;
    if (along > 0)
      cell.position = point<TestType>(1.5 + radius * std::sin(angle) - (along - angle * 0.3),
                                      0.4 - radius * std::cos(angle));
    cell.rotation = rotation_of<TestType>::by(static_cast<real_of<TestType>>(angle));
    must(world[strip].set_cell(cell));
  }
  run(world, 6);
  // The tip's lower cell lies on two rows, which are 0.173 m high, or falls through them to the
  // floor.
  CHECK((world[strip].cell(78).position.y > 0.19) == self_collision);
}

TEMPLATE_TEST_CASE("fast jelly does not pass through a thin wall", "", EVERY_WORLD) {
  const double speed = GENERATE(20, 100);
  TestType world;
  set_up(world, 0);
  must(world.backend().add_box({.centre = {8, 0}, .half_extents = point<TestType>(0.005, 50, 50)}));
  const auto cells = block_lattice<TestType>();
  const auto block =
      must(world.add_soft_body(cells, {.softness = 3}, {.velocity = point<TestType>(speed, 0)}));
  double farthest = 0;
  run(world, 2, 60, [&](double) {
    world[block].each_cell(
        [&](const auto& cell) { farthest = std::max<double>(farthest, cell.position.x); });
  });
  CHECK(farthest < 8);
  CHECK(world[block].velocity().x <= 0);
  CHECK(least_volume_share(world, block, cells) > 0.9);
}

TEST_CASE("outlines and masks become lattices that come to rest") {
  const std::vector<jounce::vec2> arch{{0, 0}, {1, 0}, {1, 1}, {1, 1}, {3, 1},
                                       {3, 0}, {4, 0}, {4, 3}, {0, 3}};
  const std::vector<std::vector<jounce::vec2>> holes{
      {{1.5, 1.7}, {2.5, 1.7}, {2.5, 2.3}, {1.5, 2.3}}};
  std::vector<std::uint8_t> alpha(std::size_t{64} * 32);  // A disc with a thin limb, and an island.
  for (int i = 0; i < 64 * 32; ++i) {
    const int x = i % 64;
    const int y = i / 64;
    alpha[i] = std::hypot(x - 14, y - 17) < 13 || (y == 8 && x > 14 && x < 40) || (x > 46 && y > 14)
                   ? 255
                   : 0;
  }
  const jounce::lattice_def<float> def{.spacing = 0.2, .density = 2};
  const bool from_mask = GENERATE(false, true);
  const auto cells = must(
      from_mask ? make_lattice(
                      jounce::mask_region2{
                          .alpha = alpha.data(), .width = 64, .height = 32, .pixel_size = 0.08},
                      def)
                : make_lattice(jounce::outline_region2{arch, holes}, def));
  world2f world;
  set_up(world);
  add_floor(world);
  // Nothing else would stop the disc from rocking.
  const auto body = must(
      world.add_soft_body(cells, {.softness = 10}, {.position = {0, 1}, .linear_damping = 0.5}));
  run(world, 30);
  CHECK(top_speed(world, body) < rest_speed);
  CHECK(world[body].grounded());
}

TEST_CASE("jelly that is pressed flat does not burst") {
  const float ratio = GENERATE(100, 200, 300);
  CAPTURE(ratio);
  world2f world;
  set_up(world);
  must(world.backend().add_box({{0, -0.05F}, {50, 0.05F}}));
  const auto jelly = add_block(world, block_lattice<world2f>(), {.softness = 10});
  const auto slab = must(
      world.add_body({.position = {1.5F, 2.8F}, .mass = 5.6F * ratio, .shape = {{2.5F, 0.2F}}}));
  double fastest = 0;
  double lowest = 1;
  run(world, 6, 60, [&](double) {
    fastest = std::max(fastest, top_speed(world, jelly));
    world[jelly].each_cell([&](auto cell) { lowest = std::min<double>(lowest, cell.position.y); });
  });
  CHECK(lowest > 0);
  CHECK(fastest < 5 * std::sqrt(2 * g * 2.8));  // A few times the slab's speed in free fall.
  CHECK(world[slab].position().y < 1.2);
}
