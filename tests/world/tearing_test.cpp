// Breaking and cutting soft bodies, and the pieces that come of it.
#include <map>
#include <set>

#include "support/worlds.hpp"

using namespace testing;
using jounce::soft_body_id;

namespace {

template <class World>
std::vector<soft_body_id> pieces_of(const World& world) {
  std::vector<soft_body_id> all;
  world.each_soft_body([&](soft_body_id id) { all.push_back(id); });
  return all;
}

/// Every joint lies within one piece, and a long one within its hops of unbroken neighbour joints.
template <class World>
bool no_joint_bridges(const World& world) {
  bool sound = true;
  for (const soft_body_id piece : pieces_of(world)) {
    std::map<std::uint32_t, std::set<std::uint32_t>> neighbours;
    world[piece].each_joint([&](const auto& joint) {
      if (joint.hops > 1) return;
      neighbours[joint.cell_a].insert(joint.cell_b);
      neighbours[joint.cell_b].insert(joint.cell_a);
    });
    world[piece].each_joint([&](const auto& joint) {
      std::set<std::uint32_t> reached{joint.cell_a};
      for (std::uint32_t hop = 0; hop < joint.hops; ++hop) {
        for (const std::uint32_t cell : std::set(reached))
          reached.insert(neighbours[cell].begin(), neighbours[cell].end());
      }
      sound = sound && reached.contains(joint.cell_b) && world[piece].has_cell(joint.cell_b);
    });
  }
  return sound;
}

/// Pulls the two ends of a body apart, each at `speed`, by kinematic grips.
template <class World>
void pull_apart(World& world, soft_body_id body, double speed, double grip_radius) {
  const auto box = world[body].bounds();
  for (const double side : {-1, 1}) {
    auto end = (box.lower + box.upper) / 2;
    end.x = side < 0 ? box.lower.x : box.upper.x;
    const auto patch = must(world.add_patch(body, end, static_cast<real_of<World>>(grip_radius)));
    const auto grip = must(world.add_body({.type = jounce::body_type::kinematic,
                                           .position = world[patch].position(),
                                           .velocity = point<World>(side * speed, 0)}));
    must(world.add_joint({grip, patch}, {.softness = 0}));
  }
}

}  // namespace

TEMPLATE_TEST_CASE("tears start at the edge", "[long]", world2f, world2d, world3f) {
  const int reach = GENERATE(1, 2, 3);
  if (TestType::dimension == 3 && reach == 3) return;
  CAPTURE(reach);
  TestType world;
  set_up(world, 0);
  const auto strip = must(world.add_soft_body(block_lattice<TestType>(reach, 30, 9, 0.1, 3),
                                              {.softness = 10, .break_strain = 0.15}));
  const double top = world[strip].bounds().upper.y;
  for (const double z : {0.0, 0.1, 0.2})
    must(world.remove_cells(point<TestType>(1.47, top, z), 0.27));
  must(world.step(1.0F / 60));
  pull_apart(world, strip, 0.05, 0.5);
  std::vector<vector_of<TestType>> breaks;
  run(world, 15, 60, [&](double) {
    for (const auto& event : world.events().broken) breaks.push_back(event.position);
    if (!world.events().broken.empty() && breaks.size() < 30) CHECK(no_joint_bridges(world));
  });
  REQUIRE_FALSE(breaks.empty());
  CHECK(std::hypot(breaks.front().x - 1.47, breaks.front().y - top) < 0.4);
  for (const auto& place : breaks) CHECK(std::abs(place.x - 1.47) < 0.8);
  const auto pieces = pieces_of(world);
  CHECK(pieces.size() == 2);
  CHECK(no_joint_bridges(world));
}

TEMPLATE_TEST_CASE("joints break at their threshold times the interior strength", "", FLAT_WORLDS) {
  // Only the joint between the two inner cells, 5 and 6, can break here.
  const double stretch = GENERATE(0.079, 0.081);
  TestType world;
  set_up(world, 0);
  const auto body =
      must(world.add_soft_body(block_lattice<TestType>(1, 4, 3, 1), {.softness = 1e6}));
  must(world[body].set_material({.softness = 1e6, .break_strain = 0.02}, [](const auto& p) {
    return length(p - point<TestType>(2, 0.866)) < 0.1;
  }));
  auto moved = world[body].cell(6);
  moved.position.x += stretch;
  must(world[body].set_cell(moved));
  must(world.step(1.0F / 60));
  CHECK(world.events().broken.size() == (stretch > 0.08 ? 1 : 0));
}

TEMPLATE_TEST_CASE("lone cell drops its long joints", "", FLAT_WORLDS) {
  const int reach = GENERATE(2, 3);
  TestType world;
  set_up(world);
  const auto block = must(world.add_soft_body(block_lattice<TestType>(reach)));
  const std::uint32_t joints = world[block].joint_count();
  // The first cell's two neighbours are at (0.4, 0) and (0.2, 0.35). Each cut crosses one joint to
  // them.
  must(world.cut({point<TestType>(0.2, -0.05), point<TestType>(0.2, 0.05)}));
  CHECK(pieces_of(world).size() == 1);
  must(world.cut({point<TestType>(0.08, 0.18), point<TestType>(0.12, 0.16)}));
  must(world.step(1.0F / 60));
  REQUIRE(world.events().split.size() == 1);
  const auto split = world.events().split[0];
  CHECK(split.from == block);
  CHECK(split.mass == Approx(0.1));
  CHECK(world[split.piece].cell_count() == 1);
  CHECK(world[split.piece].joint_count() == 0);
  CHECK(world[block].joint_count() + world.events().broken.size() == joints);
  run(world, 1);
  CHECK(world.events().split.empty());
  CHECK(world[split.piece].velocity().y == Approx(-g * 61 / 60).epsilon(1e-4));
}

TEMPLATE_TEST_CASE("cut pieces keep mass and momentum", "", EVERY_WORLD) {
  constexpr int dim = TestType::dimension;
  using real = real_of<TestType>;
  const jounce::grid grid = GENERATE(jounce::grid::hexagon, jounce::grid::square);
  const jounce::box_region<dim, real> square{.half_extents = point<TestType>(0.5, 0.5, 0.3)};
  const auto cells = must(make_lattice(
      square, {.grid = grid, .spacing = dim == 2 ? real(0.1) : real(0.2), .total_mass = 5}));
  jounce::skin<dim, real> skin;
  if constexpr (dim == 2) {
    skin = must(make_skin(square, cells));
  } else {
    const std::vector<real> corners{-0.5, -0.5, 0.3, 0.5, -0.5, 0.3, 0.5, 0.5, 0.3, -0.5, 0.5, 0.3};
    const std::vector<real> uvs{0, 0, 1, 0, 1, 1, 0, 1};
    const std::vector<int> indices{0, 1, 2, 0, 2, 3};
    skin = must(jounce::make_skin({.vertices = corners, .indices = indices, .uvs = uvs}, cells));
  }
  TestType world;
  set_up(world, 0);
  const auto body = must(world.add_soft_body(cells, {.softness = 10},
                                             {.velocity = {2, 0}, .spin = about_z<TestType>(3)}));
  const double angular_momentum = z_part(world[body].angular_momentum());
  must(world.cut_by_plane({0, 0}, {1, -1}));
  const auto pieces = pieces_of(world);
  REQUIRE(pieces.size() == 2);
  const soft_body_id other = pieces[pieces[0] == body ? 1 : 0];
  CHECK(world[body].mass() >= world[other].mass());
  CHECK(no_joint_bridges(world));

  CHECK(world[body].mass() + world[other].mass() == Approx(5).epsilon(1e-5));
  CHECK(length(world[body].momentum() + world[other].momentum() - point<TestType>(10, 0)) < 1e-3);
  const auto centre =
      (world[body].centre() * world[body].mass() + world[other].centre() * world[other].mass()) / 5;
  double about_centre = 0;
  for (const soft_body_id piece : pieces)
    about_centre += z_part(world[piece].angular_momentum() +
                           cross(world[piece].centre() - centre, world[piece].momentum()));
  CHECK(about_centre == Approx(angular_momentum).epsilon(1e-4));

  run(world, 1);
  must(world.update_skin(body, skin));

  for (std::size_t i = 0; i < skin.indices().size(); ++i) {  // The halves are now a metre apart.
    CHECK(length(skin.positions()[skin.indices()[i]] -
                 skin.positions()[skin.indices()[i / 3 * 3]]) < 4 * cells.spacing());
  }

  must(world[body].set_pose({{0, 0}}));
  must(world[other].set_pose({{2, 0}}));
  must(world[body].set_velocity({2, 0}));
  must(world[other].set_velocity({}));
  run(world, 1.5);
  CHECK(world[other].velocity().x > 0.3);
}

TEMPLATE_TEST_CASE("largest of many pieces keeps the handle", "", world2f, world3f) {
  TestType world;
  const auto cells = block_lattice<TestType>(2, 21, 2, 1, 2);
  const auto bar = must(world.add_soft_body(cells));
  const double mass = world[bar].mass();
  must(world.cut_by_plane({3.2, 0}, {1, 0}));
  const std::uint32_t removed = must(world.remove_cells(point<TestType>(10.2, 0.4, 0.7), 1.6));
  double total = 0;
  for (const soft_body_id piece : pieces_of(world)) {
    total += world[piece].mass();
    CHECK(world[piece].mass() <= world[bar].mass());
  }
  CHECK(pieces_of(world).size() == 3);

  CHECK(total == Approx(mass - 0.1 * removed));
  must(world.remove(bar));
  run(world, 0.1);
  CHECK(pieces_of(world).size() == 2);
  must(world.remove_cells({}, 100));
  CHECK(pieces_of(world).empty());
}

TEST_CASE("cap on breaks a second lets the most loaded joints go first") {
  world2f world;
  set_up(world, 0);
  auto settings = world.settings();
  settings.max_breaks_per_second = 5;
  must(world.set_settings(settings));
  const auto strip = must(world.add_soft_body(block_lattice<world2f>(1, 30, 1, 1),
                                              {.softness = 1e9, .break_strain = 0.1}));
  for (std::uint32_t i = 0; i < 30; ++i) {  // Each joint is stretched more than the one before.
    auto cell = world[strip].cell(i);
    cell.position.x = 1.2 * i + 0.01 * i * i;
    must(world[strip].set_cell(cell));
  }
  std::vector<std::uint32_t> order;
  run(world, 1.95, 60, [&](double) {
    for (const auto& event : world.events().broken) order.push_back(event.cell_b);
  });
  CHECK(order == std::vector<std::uint32_t>{29, 28, 27, 26, 25, 24, 23, 22, 21, 20});
}
