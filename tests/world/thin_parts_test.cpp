// Limbs, ropes and sheets in motion, and bodies of several parts.
#include "lattice/shapes.hpp"
#include "stability/support.hpp"

using namespace testing;

namespace {

/// A body, and a limb along x that is 0.6 m long and square in section, at a spacing of 0.1 m.
template <class World>
lattice_of<World> limbed_lattice(float thickness, const rotation_of<World>& turn, int reach) {
  const float half = thickness / 2;
  const jounce::lattice_def<float> def{.spacing = 0.1, .reach = reach};
  if constexpr (World::dimension == 2) {
    shapes::ring outline{{-0.6, -0.25}, {0, -0.25}, {0, -half}, {0.6, -half},
                         {0.6, half},   {0, half},  {0, 0.25},  {-0.6, 0.25}};
    for (jounce::vec2& p : outline) p = turn * p;
    return must(make_lattice(jounce::outline_region2{outline}, def));
  } else {
    shapes::mesh solid;
    solid.add_box({-0.6, -0.2, -0.2}, {0, 0.2, 0.2})
        .add_box({-0.1, -half, -half}, {0.6, half, half});
    return must(make_lattice(solid.turn(turn).region(), def));
  }
}

/// How far the limb sinks under its own weight at its last cell, over what Euler and Bernoulli give
/// for a clamped beam: 1.5 density g L^4 / (E t^2) at its end.
template <class World>
double sag_over_theory(float thickness, double angle, int reach) {
  const auto turn = rotation_of<World>::by(about_z<World>(angle));
  const lattice_of<World> cells = limbed_lattice<World>(thickness, turn, reach);
  constexpr double modulus = 1e5;
  constexpr double end_sag = 0.02;
  World world;
  set_up(world, end_sag * modulus * thickness * thickness / (1.5 * 100 * std::pow(0.6, 4)));
  add_floor(world);
  const auto rest = [&](std::uint32_t i) { return inverse(turn) * shapes::place(cells, i); };
  const auto body = must(world.add_soft_body(cells, {.youngs_modulus = modulus, .density = 100},
                                             {.position = {0, World::dimension == 2 ? 0.25F : 0.2F},
                                              .rotation = inverse(turn),
                                              .linear_damping = 4}));
  run(world, 4);

  // Measured in the frame of the body, so that its settling does not count.
  std::vector<std::uint32_t> root;
  std::uint32_t last = 0;
  for (std::uint32_t i = 0; i < cells.cells().size(); ++i) {
    if (std::abs(rest(i).x + 0.125) < 0.125) root.push_back(i);
    if (rest(i).x > rest(last).x) last = i;
  }
  vector_of<World> before;
  vector_of<World> after;
  for (const std::uint32_t i : root) {
    before += rest(i) / static_cast<float>(root.size());
    after += world[body].cell(i).position / static_cast<float>(root.size());
  }
  jounce::detail::rotation_fit<World::dimension, float> fit;
  for (const std::uint32_t i : root)
    fit.add(rest(i) - before, world[body].cell(i).position - after, 1);
  const double sag =
      (rest(last) - before - inverse(fit.best()) * (world[body].cell(last).position - after)).y;
  const double x = rest(last).x / 0.6;
  return sag / (end_sag * x * x * (6 - 4 * x + x * x) / 3);
}

/// A body of 2 m^3, and beside it a part of 0.5 m^3 in group 1.
jounce::lattice3 lattice_in_two_groups() {
  shapes::mesh shape;
  shape.add_box({0, 0, 0}, {2, 1, 1}).add_box({2, 0, 0}, {2.5, 1, 1});
  std::vector<int> groups(12, 0);
  groups.resize(24, 1);
  return must(make_lattice(jounce::mesh_region3{shape.vertices, shape.indices, groups},
                           {.grid = jounce::grid::cubic, .spacing = 0.25}));
}

}  // namespace

// Sag goes as the fourth power of length. Two pins can hold a limb's first cell fast, which makes
// it up to a spacing short, and one can leave it half a spacing long: from (5 / 6)^4 = 0.48 to (6.5
// / 6)^4 = 1.38. Shear and the give of the body, which the theory leaves out, add about t / L.
TEMPLATE_TEST_CASE("a limb bends by its thickness at every reach", "", world2f, world3f) {
  const float thickness = GENERATE(0.05F, 0.1F, 0.16F);
  const double angle = TestType::dimension == 2 ? GENERATE(0.0, 0.4, 1.1) : 0.4;
  CAPTURE(thickness, angle);
  const double at_reach_1 = sag_over_theory<TestType>(thickness, angle, 1);
  CHECK(at_reach_1 > 0.48);
  CHECK(at_reach_1 < 1.38 + thickness / 0.6);
  for (const int reach : {2, 3}) {
    if (TestType::dimension == 3 && (reach == 3) != (thickness == 0.1F)) continue;  // For time.
    CHECK(sag_over_theory<TestType>(thickness, angle, reach) == Approx(at_reach_1).epsilon(0.22));
  }
}

TEST_CASE("thin parts get cells: a firm table stands on its legs") {
  const float leg = GENERATE(0.02F, 0.1F, 0.2F);
  CAPTURE(leg);
  shapes::mesh table;
  table.add_box({0, 0.6, 0}, {0.8, 0.63, 0.6});
  for (const float x : {0.0F, 0.8F - leg}) {
    for (const float z : {0.0F, 0.6F - leg}) table.add_box({x, 0, z}, {x + leg, 0.62, z + leg});
  }
  const auto turn = jounce::rotation3::by({0.3, 0.5, 0.2});
  const auto cells = must(make_lattice(table.turn(turn).region(), {.spacing = 0.1}));
  world3f world;
  set_up(world);
  add_floor(world);
  const auto body = must(world.add_soft_body(
      cells, {.youngs_modulus = 1e10, .density = 500},
      {.position = {0, 0.02, 0}, .rotation = inverse(turn), .linear_damping = 2}));
  const double height = world[body].centre().y;
  run(world, 2);
  CHECK(world[body].centre().y == Approx(height).margin(0.03));
  CHECK(world[body].grounded());
  CHECK(top_speed(world, body) < 0.02);
}

TEMPLATE_TEST_CASE("rope hangs as a catenary", "", EVERY_WORLD) {
  using real = real_of<TestType>;
  TestType world;
  set_up(world);
  const auto cells = must(make_lattice(
      jounce::box_region<TestType::dimension, real>{.half_extents =
                                                        point<TestType>(1, 0.005, 0.005)},
      {.spacing = 0.05}));
  const auto rope = must(world.add_soft_body(
      cells, {.youngs_modulus = 2e6, .density = 1000, .length_ratio = 1}, {.linear_damping = 2}));
  const auto hold = [&](double x) {
    const auto end = must(world.add_patch(rope, point<TestType>(x, 0), real(1e-3)));
    return must(world.add_joint({.b = end, .anchor = point<TestType>(x, 0)}));
  };
  const auto left = hold(-1);
  const auto right = hold(1);
  run(world, 8, 60, [&](double time) {
    const double x = 1 - 0.2 * std::min(time, 1.0);
    must(world[left].set_target(point<TestType>(-x, 0)));
    must(world[right].set_target(point<TestType>(x, 0)));
  });
  double lowest = 0;
  world[rope].each_cell(
      [&](const auto& cell) { lowest = std::min<double>(lowest, cell.position.y); });
  CHECK(-lowest == Approx(0.531).epsilon(0.03));
  CHECK(top_speed(world, rope) < rest_speed);
}

TEST_CASE("sheet drapes over a ball") {
  const auto turn = jounce::rotation3::by({0.3, 0.5, 0.2});
  shapes::mesh square;
  square.add_quad({-0.5, 0, -0.5}, {1, 0, 0}, {0, 0, 1}).turn(turn);
  const auto cells = must(make_lattice(
      jounce::mesh_region3{
          .vertices = square.vertices, .indices = square.indices, .sheet_thickness = 0.001},
      {.spacing = 0.04}));
  world3f world;
  set_up(world);
  must(world.add_body({.type = jounce::body_type::fixed, .shape = {.radius = 0.2}}));
  const auto sheet = must(world.add_soft_body(cells, {.youngs_modulus = 3e5, .density = 200},
                                              {.position = {0, 0.23, 0},
                                               .rotation = inverse(turn),
                                               .surface = {.friction = 1},
                                               .linear_damping = 3}));
  run(world, 6);
  int corners = 0;
  for (std::uint32_t i = 0; i < cells.cells().size(); ++i) {
    if (length(shapes::place(cells, i)) < 0.64) continue;
    CHECK(world[sheet].cell(i).position.y < 0);
    ++corners;
  }
  CHECK(corners >= 4);
  double stretch = 0;
  for (const jounce::lattice_joint& joint : cells.joints()) {
    stretch = std::max<double>(
        stretch, length(world[sheet].cell(joint.a).position - world[sheet].cell(joint.b).position) /
                     length(shapes::place(cells, joint.a) - shapes::place(cells, joint.b)));
  }
  CHECK(stretch < 1.05);
  CHECK(comes_to_rest(world, sheet, 20));
}

TEMPLATE_TEST_CASE("a body with limbs starts at rest, keeps its spin, and replays", "", world2f,
                   world3f) {
  const auto cells =
      limbed_lattice<TestType>(0.12F, rotation_of<TestType>::by(about_z<TestType>(0.4)), 2);
  TestType world;
  set_up(world, 0);
  const auto body = must(world.add_soft_body(cells, {.softness = 10}));
  run(world, 0.2);
  CHECK(top_speed(world, body) < rest_speed);

  must(world[body].set_velocity({}, about_z<TestType>(5)));
  const double spin = z_part(world[body].angular_momentum());
  run(world, 1);
  CHECK(z_part(world[body].angular_momentum()) == Approx(spin).epsilon(0.01));

  std::vector<std::byte> bytes(world.snapshot_size());
  must(world.save(bytes));
  TestType copy;
  must(copy.restore(bytes));
  run(world, 0.2);
  run(copy, 0.2);
  CHECK(copy.state_hash() == world.state_hash());
}

TEST_CASE("a ring one cell thick holds gas") {
  shapes::ring outer;
  std::vector<shapes::ring> inner(1);
  for (int i = 0; i < 64; ++i) {
    outer.push_back(jounce::rotation2::by(i * 5.625 * degree) * jounce::vec2{0.51, 0});
    inner[0].push_back(outer.back() * (0.49F / 0.51F));
  }
  const auto cells = must(make_lattice(jounce::outline_region2{outer, inner}, {.spacing = 0.1}));
  world2f world;
  set_up(world, 0);
  const auto ring = must(world.add_soft_body(cells, {.youngs_modulus = 1e5, .density = 1000},
                                             {.linear_damping = 3, .pressure = 100}));
  run(world, 3);
  // Hoop strain is p r / (E t).
  double radius = 0;
  world[ring].each_cell([&](const auto& cell) {
    radius += length(cell.position) / static_cast<double>(cells.cells().size());
  });
  CHECK(radius / 0.5 - 1 == Approx(world[ring].pressure() * 0.5 / (1e5 * 0.02)).epsilon(0.15));
}

TEST_CASE("each group takes its own material and density") {
  world3f world;
  const auto body =
      must(world.add_soft_body(lattice_in_two_groups(), {.youngs_modulus = 1e4, .density = 100}));
  must(world[body].set_group_material(1, {.youngs_modulus = 1e4, .density = 900}));
  CHECK(world[body].mass() == Approx(200 + 450));
  CHECK(world[body].centre().x == Approx((200 * 1 + 450 * 2.25) / 650));
  CHECK(shapes::fails_naming(world[body].set_group_material(2, {}), "group"));
}

TEST_CASE("the centre of mass can be set") {
  world3f world;
  const auto body = must(world.add_soft_body(
      lattice_in_two_groups(), {.youngs_modulus = 1e4, .density = 100}, {.position = {5, 0, 0}}));
  must(world[body].set_centre_of_mass({1.5, 0.3, 0.5}));
  CHECK(world[body].mass() == Approx(250));
  CHECK(length(world[body].centre() - jounce::vec3{6.5, 0.3, 0.5}) < 1e-3);

  const auto hash = world.state_hash();
  for (const float y : {0.13F, -1.0F, 1e7F})
    CHECK(shapes::fails_naming(world[body].set_centre_of_mass({1, y, 0.5}), "well within"));
  CHECK(shapes::fails_naming(world[body].set_centre_of_mass({std::nanf(""), 0, 0}), "point"));
  CHECK(world.state_hash() == hash);
}
