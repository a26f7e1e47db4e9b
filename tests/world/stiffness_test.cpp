// Any stiffness, at the default settings.
#include "../../examples/support/soft_car.hpp"
#include "stability/support.hpp"

namespace {

using namespace testing;

template <class World>
lattice_of<World> box_of(const vector_of<World>& half_extents, double spacing, int reach = 2) {
  return must(jounce::make_lattice(
      jounce::box_region<World::dimension, real_of<World>>{.half_extents = half_extents},
      {.spacing = real_of<World>(spacing), .reach = reach}));
}

/// The mean height of the cells within a spacing of `x`, over where they were made.
template <class World>
double rise_at(const World& world, jounce::soft_body_id body, const lattice_of<World>& cells,
               double x) {
  double sum = 0;
  int count = 0;
  world[body].each_cell([&](const auto& cell) {
    const auto made = cells.origin() + cells.cells()[cell.index].position;
    if (std::abs(std::abs(made.x) - x) > 0.8 * cells.spacing()) return;
    sum += double{cell.position.y} - double{made.y};
    ++count;
  });
  return sum / count;
}

TEMPLATE_TEST_CASE("plank bends by its modulus", "[stiffness]", world2f, world2d, world3f) {
  const auto cells = box_of<TestType>(point<TestType>(1.6, 0.2, 0.16), 0.08);
  double first = 0;
  for (const double modulus : {1e7, 1e8, 1e9, 1e10, 2e11}) {
    CAPTURE(modulus);
    TestType world;
    for (const double x : {-1.5, 1.5})
      must(world.backend().add_capsule(
          {point<TestType>(x, -0.25, -1), point<TestType>(x, -0.25, 1), 0.05F},
          {.surface = {.friction = x < 0 ? 1.0F : 0.0F}}));  // A pin and a roller.
    const auto plank = must(
        world.add_soft_body(cells, {.youngs_modulus = real_of<TestType>(modulus), .density = 700}));
    run(world, 2);
    CHECK_FALSE(world[plank].firmness_is_capped());
    const double bow =
        (rise_at(world, plank, cells, 1.5) - rise_at(world, plank, cells, 0)) * modulus / 1e7;
    CHECK(bow == Approx(0.0543).epsilon(0.15));
    if (modulus == 1e8) first = bow;
    if (modulus > 1e8) CHECK(bow == Approx(first).epsilon(0.02));
  }
}

TEMPLATE_TEST_CASE("stiff body breaks under the right load", "[stiffness]", world2f, world3f) {
  const bool by_weight = GENERATE(false, true);
  CAPTURE(by_weight);
  const auto breaking_load = [&](float modulus) {
    TestType world;
    set_up(world, 0);
    const auto cells = box_of<TestType>(point<TestType>(0.2, 0.8, 0.15), 0.1, 1);
    const auto bar = must(
        world.add_soft_body(cells, {.youngs_modulus = modulus,
                                    .density = 1000,
                                    .interior_strength = 1,
                                    .break_force = TestType::dimension == 2 ? 500.0F : 30.0F}));
    must(world.add_joint({.b = must(world.add_patch(bar, {0, 0.8}, 0.35))}));
    const auto hook = must(world.add_patch(bar, {0, -0.8}, 0.35));
    const auto weight = must(world.add_body({.position = world[hook].position(), .mass = 20}));
    must(world.add_joint({.a = hook, .b = weight}));
    float load = 0;
    while (world[bar].damage() == 0 && load < 1e5) {
      load += TestType::dimension == 2 ? 5.0F : 1.0F;
      must(world[by_weight ? weight : hook].apply_force({0, -load}));
      run(world, 1.0 / 60);
    }
    return load;
  };
  const double soft = breaking_load(1e6);
  CHECK(soft < 1e4);
  CHECK(breaking_load(1e10) == Approx(soft).epsilon(0.05));
}

jounce::soft_body_id add_soft_car(world3f& world, const jounce::lattice3& cells, float x,
                                  float speed) {
  const auto body = must(world.add_soft_body(
      cells, {},
      {.position = {x, 0, 0}, .velocity = {speed, 0, 0}, .surface = {.friction = 0.5F}}));
  const std::array<::support::car_wheel, 4> wheels{{{{1.2F, 0.3F, -0.75F}},
                                                    {{1.2F, 0.3F, 0.75F}},
                                                    {{-1.4F, 0.3F, -0.75F}},
                                                    {{-1.4F, 0.3F, 0.75F}}}};
  must(::support::make_soft_car(world, body, cells, {wheels}));
  return body;
}

TEST_CASE("hard blow dents as at fine substeps", "[stiffness][long]") {
  const float speed = GENERATE(5.0F, 15.0F, 30.0F);
  const bool twin = GENERATE(false, true);
  CAPTURE(speed, twin);
  const auto cells = must(jounce::make_lattice(jounce::box_region3{{0, 0.75F, 0}, {2, 0.5F, 0.85F}},
                                               {.spacing = 0.28F, .reach = 1}));
  const auto crush_depth = [&](bool fine) {
    world3f world;
    add_floor(world);
    const auto car = add_soft_car(world, cells, -2 - speed * 0.6F, speed);
    if (twin)
      add_soft_car(world, cells, 2 + speed * 0.6F, -speed);
    else
      must(world.backend().add_box({{1, 1, 0}, {1, 1, 3}}));
    const auto length_now = [&] {  // Between the means of its foremost and its hindmost cells.
      std::array<jounce::vec3, 2> sums{};
      std::array<float, 2> counts{};
      world[car].each_cell([&](const auto& cell) {
        const float x = cells.cells()[cell.index].position.x;
        if (std::abs(x) < 1.7F) return;
        sums[x > 0 ? 1 : 0] += cell.position;
        ++counts[x > 0 ? 1 : 0];
      });
      return length(sums[1] / counts[1] - sums[0] / counts[0]);
    };
    const float made = length_now();
    run(world, 0.55);
    CHECK(world.substeps() == 4);  // It cruises as a rigid body.
    // A substep rate that already meets its need leaves it no reason to be carried.
    if (fine) must(world.set_settings({.min_substeps = 200, .substep_rate = 1920}));
    run(world, 0.35);
    must(world.set_settings({}));
    run(world, 0.4);
    return made - length_now();
  };
  const double fine = crush_depth(true);
  CHECK(fine > 0.01);
  CHECK(crush_depth(false) == Approx(fine).epsilon(0.15));
}

TEST_CASE("a soft car falls asleep on its roof, and under a load", "[stiffness][long]") {
  const bool overturned = GENERATE(false, true);
  world3f world;
  add_floor(world);
  const auto cells = must(jounce::make_lattice(jounce::box_region3{{0, 0.75F, 0}, {2, 0.5F, 0.85F}},
                                               {.spacing = 0.28F, .reach = 1}));
  const auto car = add_soft_car(world, cells, 0, 0);
  if (overturned)
    must(world[car].set_pose({{0, 1.3F, 0}, jounce::rotation3::by({3.1F, 0, 0})}));
  else
    must(world.add_body({.position = {0, 1.8F, 0}, .mass = 5000, .shape = {{1, 0.5F, 0.8F}}}));
  run(world, 15);
  CHECK(world[car].asleep());
}

TEMPLATE_TEST_CASE("stiff body leaves the others alone", "[stiffness]", world2f, world3f) {
  const auto outcome = [](bool with_steel) {
    TestType world;
    add_floor(world);
    const auto cells = box_of<TestType>(point<TestType>(0.4, 0.3, 0.3), 0.15);
    const auto jelly =
        must(world.add_soft_body(cells, jounce::presets::jelly(), {.position = {0, 0.5}}));
    std::vector<jounce::body_id> boxes;
    for (int i = 0; i < 4; ++i)
      boxes.push_back(
          must(world.add_body({.position = point<TestType>(i < 2 ? 0.1 * i : 3, 1.2 + 0.5 * i),
                               .mass = 20,
                               .shape = {point<TestType>(0.2, 0.2, 0.2)}})));
    if (with_steel)
      must(world.add_soft_body(
          cells, jounce::presets::steel(),
          {.position = {40, 3}, .velocity = {0, -30}, .spin = about_z<TestType>(4)}));
    run(world, 2);
    std::vector<vector_of<TestType>> places;
    world[jelly].each_cell([&](const auto& cell) { places.push_back(cell.position); });
    for (const auto box : boxes) places.push_back(world[box].position());
    return places;
  };
  CHECK((outcome(true) == outcome(false)));
}

TEMPLATE_TEST_CASE("steel is thrown about as a rigid body is", "[stiffness]", world2f, world3f) {
  TestType world;
  const bool falls = GENERATE(false, true);
  set_up(world, falls ? g : 0);
  if (falls) add_floor(world);
  const auto block = must(world.add_soft_body(
      box_of<TestType>(point<TestType>(0.5, 0.3, 0.2), 0.1), jounce::presets::steel(),
      {.position = {0, 2}, .velocity = {2, 0}, .spin = about_z<TestType>(9)}));
  const double energy = energy_of(world);
  const double momentum = z_part(world[block].angular_momentum());
  run_unguarded(world, 4, [&] { REQUIRE(energy_of(world) < 1.001 * energy); });
  CHECK(world.substeps() == 4);
  CHECK(world[block].strain() < 0.002);  // Its yield strain may be locked in.
  if (falls)
    CHECK(top_speed(world) < rest_speed);
  else
    CHECK(z_part(world[block].angular_momentum()) == Approx(momentum).epsilon(0.001));
}

TEMPLATE_TEST_CASE("steel stands on wood of a fortieth of its mass", "[stiffness]", world2f,
                   world3f) {
  TestType world;
  add_floor(world);
  const double spacing = TestType::dimension == 2 ? 0.025 : 0.06;
  const auto wood =
      must(world.add_soft_body(box_of<TestType>(point<TestType>(0.25, 0.1, 0.25), spacing),
                               jounce::presets::wood(), {.position = {0, 0.1}}));
  const auto steel =
      must(world.add_soft_body(box_of<TestType>(point<TestType>(0.25, 0.25, 0.25), spacing),
                               jounce::presets::steel(), {.position = {0, 0.45}}));
  run(world, 2);
  CHECK(std::abs(world[wood].centre().x) < 0.01);
  CHECK(world[steel].bounds().lower.y == Approx(0.2).margin(0.1 * spacing));
  CHECK(world[steel].asleep());
}

TEMPLATE_TEST_CASE("a stiff, brittle pane is broken by a hard blow only", "[stiffness]", world2f,
                   world3f) {
  // Its volume can store (0.001)^2 70 GPa / 2 = 35 kJ a cubic metre.
  const float speed = GENERATE(0.3F, 40.0F);
  TestType world;
  set_up(world, 0);
  const auto pane = must(world.add_soft_body(
      box_of<TestType>(point<TestType>(1, 0.15, 0.3), 0.1),
      {.youngs_modulus = 70e9, .density = 2500, .interior_strength = 1, .break_strain = 0.001}));
  must(world.add_body(
      {.position = {0, 0.5}, .velocity = {0, -speed}, .mass = 100, .shape = {.radius = 0.2}}));
  std::size_t breaks = 0;
  run(world, 1, 60, [&](double) { breaks += world.events().broken.size(); });
  CHECK((breaks > 0) == (speed > 1));
  CHECK(world[pane]);
}

TEMPLATE_TEST_CASE("a truck goes through a wooden plank", "[stiffness]", world2f, world3f) {
  // Its breaking takes at most all that it can store: 320 kJ a cubic metre. A tenth of the speed is
  // allowed for throwing the pieces aside.
  const float speed = GENERATE(15.0F, 50.0F);
  CAPTURE(speed);
  TestType world;
  set_up(world, 0);
  for (const double x : {-1.2, 1.2})
    must(world.backend().add_box({point<TestType>(x, -0.575), point<TestType>(0.3, 0.5, 1)}));
  const auto cells = box_of<TestType>(point<TestType>(1.3, 0.075, 0.15), 0.05, 1);
  must(world.add_soft_body(cells, jounce::presets::wood()));
  const double most_taken = 320e3 * cells.volume();
  const auto truck = must(world.add_body(
      {.position = {0, 1}, .velocity = {0, -speed}, .mass = 5000, .shape = {.radius = 0.3}}));
  run(world, 0.25);
  CHECK(-world[truck].velocity().y > 0.9 * std::sqrt(speed * speed - 2 * most_taken / 5000));
  CHECK(-world[truck].velocity().y < speed);
}

TEMPLATE_TEST_CASE("a vice squashes a stiff body, which stays out of its jaws", "[stiffness]",
                   world2f) {
  const auto made_of = GENERATE(jounce::presets::steel(),
                                jounce::material<float>{.youngs_modulus = 1e10, .density = 1000});
  TestType world;
  add_floor(world);
  must(world.add_soft_body(box_of<TestType>(point<TestType>(0.5, 0.25), 0.07), made_of,
                           {.position = {0, 0.25}}));
  const jounce::host_id jaw =
      must(world.backend().add_plane({.normal = {0, -1}, .point = {0, 0.55}}));
  for (const float speed : {-0.2F, 0.0F, 0.2F}) {
    must(world.backend().set_velocity(jaw, {0, speed}));
    run(world, 1, 60, [&](double) {
      REQUIRE(top_speed(world) < 10);
      world.each_soft_body([&](auto id) {
        world[id].each_cell([](const auto& cell) { REQUIRE(cell.position.y > -0.07 / 4); });
      });
    });
  }
}

TEMPLATE_TEST_CASE("steel keeps a bend past its yield stress only", "[stiffness]", world2f) {
  // A beam of depth h on supports L apart has a plastic hinge under a load of yield stress h^2 / L.
  const double share = GENERATE(0.3, 2.0);
  CAPTURE(share);
  TestType world;
  set_up(world, 0);
  const auto cells = box_of<TestType>(point<TestType>(1.1, 0.2), 0.08);
  const auto beam = must(world.add_soft_body(cells, jounce::presets::steel()));
  const double load = share * 250e6 * 0.4 * 0.4 / 2;
  run(world, 1.5, 60, [&](double time) {
    const auto now = float(load * std::min(time, 1.0));
    must(world[beam].apply_force({0, -now}, {0, 0}, 0.25));
    for (const float x : {-1.0F, 1.0F}) must(world[beam].apply_force({0, now / 2}, {x, 0}, 0.25));
  });
  run(world, 2);
  const double kept = rise_at(world, beam, cells, 1) - rise_at(world, beam, cells, 0);
  CHECK((share > 1 ? kept > 0.005 : std::abs(kept) < 1e-5));
}

}  // namespace
