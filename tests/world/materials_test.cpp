// Moduli, volume keeping, pressure and limits.
#include <string_view>

#include "support/worlds.hpp"

using namespace testing;

TEMPLATE_TEST_CASE("material does not change with resolution", "", world2f, world3f) {
  constexpr int dim = TestType::dimension;
  const int reach = GENERATE(1, 2);
  const double modulus = 150;
  const double expected = g / (2 * modulus);  // rho g H / 2E
  const auto error_at = [&](int across, double hertz) {
    const auto cells = must(
        make_lattice(jounce::box_region<dim, float>{.half_extents = point<TestType>(0.5, 0.5, 0.5)},
                     {.spacing = 1.0F / across, .reach = reach}));
    TestType world;
    set_up(world);
    add_floor(world, 0);
    const float lift = cells.cell_radius() - cells.cells().front().position.y - cells.origin().y;
    const auto block = must(world.add_soft_body(
        cells, {.youngs_modulus = static_cast<float>(modulus), .damping_time = 0.08, .density = 1},
        {.position = {0, lift}}));
    CHECK(world[block].mass() == Approx(1).epsilon(1e-4));
    CHECK_FALSE(world[block].firmness_is_capped());
    run(world, 1.5, hertz);
    return (1 - height_share(world, block, cells)) / expected - 1;
  };
  const double coarse = error_at(dim == 2 ? 10 : 4, 60);
  const double middling = error_at(dim == 2 ? 20 : 6, 60);
  const double fine = error_at(dim == 2 ? 40 : 10, 60);
  CAPTURE(reach, coarse, middling, fine);
  CHECK(std::abs(coarse) < 0.2);
  CHECK(std::abs(middling) < (dim == 2 ? 0.15 : 0.17));
  CHECK(std::abs(fine) < 0.1);
  CHECK(error_at(dim == 2 ? 10 : 4, 240) == Approx(coarse).margin(0.01));
}

TEMPLATE_TEST_CASE("two materials in one body stretch as springs in series", "", FLAT_WORLDS) {
  TestType world;
  set_up(world, 0);
  const auto bar =
      must(world.add_soft_body(block_lattice<TestType>(1, 11, 1, 1), {.stiffness = 100}));
  must(world[bar].set_material({.stiffness = 25}, [](const auto& p) { return p.x > 5; }));
  run(world, 10, 60, [&](double) {
    must(world[bar].apply_force({-1, 0}, world[bar].cell(0).position, 0.1));
    must(world[bar].apply_force({1, 0}, world[bar].cell(10).position, 0.1));
  });
  CHECK(world[bar].cell(10).position.x - world[bar].cell(0).position.x ==
        Approx(10 + 5.0 / 100 + 5.0 / 25).margin(1e-3));
}

TEMPLATE_TEST_CASE("jelly bulges and balloons hold pressure: a pressed block", "", world2f, world2d,
                   world3f) {
  const real_of<TestType> softness = GENERATE(60.0F, 10.0F);
  TestType world;
  set_up(world, 0);
  add_floor(world, 0);
  const auto cells = block_lattice<TestType>(2, 8, 7, 0.4, 6);
  const auto block = must(world.add_soft_body(
      cells, {.softness = softness}, {.position = {0, half_row<TestType>()}, .keep_volume = true}));
  const auto before = world[block].bounds();
  const auto plate = must(world.backend().add_plane(
      {.normal = {0, -1}, .point = {0, before.upper.y}}, {.surface = {.friction = 0}}));
  must(world.backend().set_velocity(plate, point<TestType>(0, -0.15 * before.upper.y)));
  run(world, 2);
  must(world.backend().set_velocity(plate, {}));
  run(world, 6);
  CAPTURE(softness);
  CHECK(world[block].bounds().upper.y == Approx(0.7 * before.upper.y).margin(0.01));
  CHECK(height_share(world, block, cells) == Approx(0.7).margin(0.06));  // Its corners roll out.
  CHECK(world[block].volume_ratio() == Approx(1).margin(0.03));
  CHECK(world[block].bounds().upper.x - world[block].bounds().lower.x >
        1.1 * (before.upper.x - before.lower.x));
  CHECK(top_speed(world, block) < rest_speed);
}

TEMPLATE_TEST_CASE("jelly bulges and balloons hold pressure: a ring", "", FLAT_WORLDS) {
  using real = real_of<TestType>;
  const jounce::inside_region ring{jounce::bounds<2, real>{{-2, -2}, {2, 2}},
                                   [](const auto& p) { return length(p) < 2 && length(p) > 1.85; }};
  const auto cells = must(make_lattice(ring, {.spacing = 0.06, .reach = 1}));
  TestType world;
  set_up(world, 0);
  const auto floor = must(world.backend().add_plane({.normal = {0, 1}, .point = {0, -2.4}},
                                                    {.surface = {.friction = 0}}));
  const auto plate = must(world.backend().add_plane({.normal = {0, -1}, .point = {0, 2.4}},
                                                    {.surface = {.friction = 0}}));
  const auto balloon =
      must(world.add_soft_body(cells, {.softness = 2}, {.linear_damping = 3, .pressure = 20}));
  must(world.backend().set_velocity(plate, {0, -0.5}));
  run(world, 4.6);
  must(world.backend().set_velocity(plate, {}));
  run(world, 4);
  double left = 9;
  double right = -9;
  world.each_contact([&](const auto& contact) {
    if (contact.a.host != floor) return;
    left = std::min<double>(left, contact.position.x);
    right = std::max<double>(right, contact.position.x);
  });
  const double load = -world.backend().force_on(floor).y;
  CHECK((right - left) * world[balloon].pressure() == Approx(load).epsilon(0.15));

  must(world.cut({world[balloon].centre(), world[balloon].centre() + point<TestType>(5, 0)}));
  CHECK(world[balloon].pressure() == 0);
  run(world, 4);
  CHECK(-world.backend().force_on(floor).y < load / 10);
}

TEMPLATE_TEST_CASE("stretch limit holds a whipped strip", "", FLAT_WORLDS) {
  const int reach = GENERATE(1, 2);
  const jounce::joint_type type = GENERATE(jounce::joint_type::pin, jounce::joint_type::spring);
  TestType world;
  set_up(world);
  const auto strip = must(world.add_soft_body(block_lattice<TestType>(reach, 20, 2, 1 / 19.0),
                                              {.type = type, .length_ratio = 1.05}));
  const auto end = must(world.add_patch(strip, {0, 0}, 0.06));
  const auto hand = must(world.add_body({.type = jounce::body_type::kinematic,
                                         .position = world[end].position(),
                                         .velocity = {-5, 0}}));
  must(world.add_joint({hand, end}, {.softness = 0}));
  double longest = 0;
  run(world, 4, 60, [&](double time) {
    must(world[hand].set_velocity(point<TestType>(std::fmod(time + 0.001, 1.0) < 0.5 ? -5 : 5, 0)));
    longest = std::max<double>(
        longest, length(world[strip].cell(19).position - world[strip].cell(0).position));
  });
  CAPTURE(reach, type);
  CHECK(longest < 1.08);
  CHECK(longest > 1.02);
}

TEMPLATE_TEST_CASE("crushed blob recovers", "", world2f, world2d, world3f) {
  constexpr int dim = TestType::dimension;
  using real = real_of<TestType>;
  const auto cells = must(make_lattice(jounce::ball_region<dim, real>{.radius = 0.5},
                                       {.spacing = dim == 2 ? real(0.1) : real(0.15)}));
  const real softness = GENERATE(30.0F, 5.0F);
  CAPTURE(dim, softness);
  TestType world;
  set_up(world);
  add_floor(world);
  const auto corner = must(world.backend().add_box(
      {.half_extents = point<TestType>(0.7, 0.7, 3),
       .rotation = rotation_of<TestType>::by(about_z<TestType>(45 * degree))}));
  const auto blob = must(world.add_soft_body(cells, {.softness = softness},
                                             {.position = {0, 2}, .velocity = {0, -10}}));
  run(world, 1.5);
  must(world.backend().remove(corner));
  must(world[blob].set_pose({{0, 0.7}}));
  must(world[blob].set_velocity({}));
  const auto plate = must(world.backend().add_plane({.normal = {0, -1}, .point = {0, 1.5}}));
  must(world.backend().set_velocity(plate, {0, -0.5}));
  run(world, 2);
  must(world.backend().set_velocity(plate, {}));
  // A ball has three times a disc's dampers, and settles into its folds that much more slowly.
  run(world, dim == 2 ? 2 : 30);
  CHECK(top_speed(world, blob) < rest_speed);
  must(world.backend().remove(plate));
  set_up(world, 0);
  run(world, 4);
  CHECK(world[blob].volume_ratio() > 0.95);
  CHECK(least_volume_share(world, blob, cells) > 0);
}

TEMPLATE_TEST_CASE("presets behave as their names say", "", world2f, world3f) {
  const auto cells = must(make_lattice(
      jounce::box_region<TestType::dimension, float>{.half_extents =
                                                         point<TestType>(0.5, 0.5, 0.5)},
      {.spacing = 0.2}));
  const auto dent_after_drop = [&](const jounce::material<float>& made_of, float speed) {
    TestType world;
    set_up(world);
    add_floor(world);
    const auto block = must(world.add_soft_body(
        cells, made_of,
        {.position = {0, cells.cell_radius() - cells.cells().front().position.y - cells.origin().y},
         .velocity = {0, -speed}}));
    run(world, speed < 10 ? 12 : 20);
    CHECK(top_speed(world, block) <
          (speed < 10 ? 2 * rest_speed : 0.05));  // A wreck rocks for long.
    CHECK_FALSE(world[block].firmness_is_capped());
    return world[block].dent();
  };
  CHECK(dent_after_drop(jounce::presets::jelly(), 4) == 0);
  CHECK(dent_after_drop(jounce::presets::rubber(), 4) == 0);
  CHECK(dent_after_drop(jounce::presets::clay(), 0) == 0);
  CHECK(dent_after_drop(jounce::presets::clay(), 4) > 0.05);
  CHECK(dent_after_drop(jounce::presets::sheet_metal(), 0) == 0);
  CHECK(dent_after_drop(jounce::presets::sheet_metal(), 15) > 0.05);
}

TEMPLATE_TEST_CASE("preset is the same in centimetres", "", world2f, world3f) {
  const auto mass_and_height = [](float unit) {
    TestType world;
    must(world.set_settings({.gravity = {0, -9.81F * unit}, .units_per_metre = unit}));
    add_floor(world);
    const auto cells = block_lattice<TestType>(2, 5, 5, 0.2 * unit, 5);
    const auto block = add_block(world, cells, jounce::presets::jelly());
    run(world, 6);
    return std::pair{world[block].mass(), 1 - height_share(world, block, cells)};
  };
  const auto [mass, sag] = mass_and_height(1);
  const auto [scaled_mass, scaled_sag] = mass_and_height(100);
  CHECK(scaled_mass == Approx(mass).epsilon(1e-4));
  CHECK(scaled_sag == Approx(sag).epsilon(0.02));
}

TEST_CASE("gas in a hole follows Boyle's law") {
  const jounce::inside_region ring{jounce::bounds<2, double>{{-1, -1}, {1, 1}},
                                   [](const auto& p) { return length(p) > 0.6; }};
  world2d world;
  const auto box =
      must(world.add_soft_body(must(make_lattice(ring, {.spacing = 0.1})), {}, {.pressure = 20}));
  std::vector<jounce::cell_state<2, double>> cells;
  world[box].each_cell([&](auto& cell) { cells.push_back(cell); });
  for (auto& cell : cells) {
    cell.position.y *= 0.8;
    must(world[box].set_cell(cell));
  }
  CHECK(world[box].pressure() == Approx(20 / 0.8));
}

TEST_CASE("settings that would be ignored are refused") {
  world2f world;
  const jounce::box_region2 box{.half_extents = {0.5F, 0.5F}};
  const auto refuses = [&](float total_mass, const jounce::material<float>& m, const char* name) {
    const auto cells = must(make_lattice(box, {.spacing = 0.25F, .total_mass = total_mass}));
    CHECK(std::string_view(world.add_soft_body(cells, m).error().message).starts_with(name));
  };
  refuses(10, jounce::presets::jelly(), "set the lattice's total_mass");
  refuses(0, {.softness = 5, .youngs_modulus = 1e4F}, "set only one of softness");
  refuses(0, {.length_ratio = 0.05F}, "length_ratio");
}

TEST_CASE("jelly that lands reports the floor, and not itself") {
  world2f world;
  const auto floor = add_floor(world);
  const auto jelly = add_block(world, block_lattice<world2f>(1), {}, {0, 3});
  int impacts = 0;
  run(world, 1.5, 60, [&](double) {
    for (const auto& event : world.events().impacts) {
      ++impacts;
      CHECK(event.a.host == floor);
      CHECK(event.b.soft_body == jelly);
    }
  });
  CHECK(impacts > 0);
}
