// A body collides where it is drawn.
#include "stability/support.hpp"
#include "support/drawn_body.hpp"

namespace {

using namespace testing;

/// Firm enough that its corners keep their shape.
template <class World>
material_of<World> firm() {
  return {.youngs_modulus = 2e6, .damping_time = 0.005, .density = 200};
}

TEMPLATE_TEST_CASE("body rests where it is drawn", "[surface]", world2f, world3f) {
  constexpr int dim = TestType::dimension;
  const figure shape = GENERATE(figure::table, figure::star, figure::egg);
  const double angle = GENERATE(0.0, 0.9, 2.2, 3.5);
  CAPTURE(shape, angle);
  TestType world;
  add_floor(world);
  drawn_body<TestType> body(world, shape, firm<TestType>(), point<TestType>(0, 0.8), angle);
  run(world, 3);
  CHECK(std::abs(body.lowest()) < 0.1 * body.spacing);

  // Rays from above hit the drawn surface, give or take the fillet in an inner corner.
  int hits = 0;
  int close = 0;
  for (double x = -0.7; x < 0.7; x += 0.037) {
    const auto from = world[body.id].centre() + point<TestType>(x, 2, dim == 3 ? 0.03 : 0);
    const auto hit = world.pick_ray(from, from - point<TestType>(0, 4));
    if (!hit) continue;
    ++hits;
    close += body.distance_to(hit->point) < 0.1 * body.spacing ? 1 : 0;
    CHECK(body.distance_to(hit->point) < 0.75 * body.spacing);
  }
  CHECK(hits > 12);
  CHECK(close >= (dim == 2 ? 0.85 : 0.75) * hits);
}

TEMPLATE_TEST_CASE("body rests where it is drawn, also pressed to 60%", "[surface]", world2f,
                   world3f) {
  const figure shape = GENERATE(figure::box, figure::egg);
  CAPTURE(shape);
  TestType world;
  set_up(world);
  add_floor(world);
  drawn_body<TestType> body(world, shape, jounce::presets::rubber(), point<TestType>(0, 0.45), 0);
  const auto plate = must(world.backend().add_plane({.normal = {0, -1}, .point = {0, 0.98}}));
  must(world.backend().set_velocity(plate, {0, -0.5}));
  run(world, 1);
  must(world.backend().set_velocity(plate, {}));
  run(world, 1);
  CHECK(std::abs(body.lowest()) < 0.1 * body.spacing);
  CHECK(std::abs(body.highest() - 0.48) < 0.1 * body.spacing);
}

TEMPLATE_TEST_CASE("body rests where it is drawn, also on another", "[surface]", world2f, world3f) {
  const figure shape = GENERATE(figure::box, figure::table, figure::egg);
  const double aside = GENERATE(0.0, 0.13);
  CAPTURE(shape, aside);
  TestType world;
  add_floor(world);
  drawn_body<TestType> lower(world, figure::slab, firm<TestType>(), point<TestType>(0, 0.22), 0);
  drawn_body<TestType> upper(world, shape, firm<TestType>(), point<TestType>(aside, 0.9), 0);
  run(world, 3);
  CHECK(std::abs(upper.lowest() - lower.highest()) < 0.15 * upper.spacing);
  if (shape != figure::egg) CHECK(top_speed(world) < 0.05);  // Nothing stops an egg rocking.
}

TEMPLATE_TEST_CASE("round body rolls smoothly", "[surface]", world2f, world3f) {
  constexpr int dim = TestType::dimension;
  const double slope = GENERATE(0.0, 3.0, 10.0) * degree;
  const double turn = GENERATE(0.0, 0.4);
  CAPTURE(slope, turn);
  TestType world;
  const auto up = point<TestType>(std::sin(slope), std::cos(slope));
  must(world.backend().add_plane({.normal = up}));
  const auto cells =
      must(jounce::make_lattice(jounce::ball_region<dim, float>{.radius = 0.5}, {.spacing = 0.1F}));
  const auto ball = must(
      world.add_soft_body(cells, {.youngs_modulus = 1e8, .damping_time = 0.001, .density = 1000},
                          {.position = up * (slope > 0 ? 0.5F : 0.8F),
                           .rotation = rotation_of<TestType>::by(about_z<TestType>(turn))}));
  run(world, 3);
  const double speed = length(world[ball].velocity());
  if (slope > 0)
    CHECK(speed / 3 == Approx((dim == 2 ? 2.0 / 3 : 5.0 / 7) * g * std::sin(slope)).epsilon(0.1));
  else
    CHECK(speed < rest_speed);
}

TEMPLATE_TEST_CASE("cut face is straight and slides", "[surface]", world2f, world3f) {
  constexpr int dim = TestType::dimension;
  const double angle = GENERATE(12.0, 30.0, 37.0) * degree;
  const float friction = GENERATE(0.1F, 0.8F);
  const auto grid = GENERATE(jounce::grid::hexagon, jounce::grid::square);
  CAPTURE(angle, friction, grid);
  TestType world;
  set_up(world);
  add_floor(world);
  const auto half = point<TestType>(0.5, 0.6, 0.3);
  const auto cells =
      must(jounce::make_lattice(jounce::box_region<dim, float>{.half_extents = half},
                                {.grid = grid, .spacing = dim == 2 ? 0.07F : 0.12F}));
  const auto block = must(world.add_soft_body(
      cells, firm<TestType>(), {.position = {0, 0.6}, .surface = {.friction = friction}}));
  const auto normal = point<TestType>(std::sin(angle), std::cos(angle));
  for (const float side : {-1.0F, 1.0F})  // A kerb holds the lower half.
    must(world.backend().add_box(
        {.centre = point<TestType>(side * 0.7, 0), .half_extents = point<TestType>(0.2, 0.2, 1)}));
  run(world, 0.5);
  const double mass = world[block].mass();
  must(world.cut_by_plane({0, 0.72}, normal));

  jounce::soft_body_id top;
  world.each_soft_body([&](auto id) { top = world[id].centre().y > 0.72 ? id : top; });
  REQUIRE(top);
  CHECK(world[top].mass() == Approx(mass * 0.48 / 1.2).epsilon(0.02));
  for (double x = -0.4; x < 0.4; x += 0.03) {
    const auto on_blade = point<TestType>(x, 0.72 - x * std::tan(angle), 0.05);
    const auto face = world.pick_point(on_blade, cells.spacing());
    REQUIRE(face);
    CHECK(std::abs(dot(face->point - on_blade, normal)) < 0.05 * cells.spacing());
  }
  const double sliding = std::max(g * (std::sin(angle) - friction * std::cos(angle)), 0.0);
  run(world, 0.3);
  CHECK(length(world[top].velocity()) / 0.3 == Approx(sliding).epsilon(0.15).margin(0.05));
}

TEMPLATE_TEST_CASE("a jelly slides over tiles as over one floor", "[surface]", world2f, world3f) {
  const auto distance_on = [](double tile) {
    TestType world;
    for (double x = -2; x < 8; x += tile)
      must(world.backend().add_box(
          {point<TestType>(x + tile / 2, -0.16), point<TestType>(tile / 2, 0.16, 2)}));
    const auto cells = must(jounce::make_lattice(
        jounce::box_region<TestType::dimension, float>{.half_extents =
                                                           point<TestType>(0.5, 0.5, 0.3)},
        {.spacing = 0.2F}));
    const auto jelly = must(world.add_soft_body(
        cells, {.softness = 10},
        {.position = {0, 0.5}, .velocity = {4, 0}, .surface = {.friction = 0.05F}}));
    run(world, 1.5);
    return world[jelly].centre().x;
  };
  CHECK(distance_on(0.32) == Approx(distance_on(10)).margin(0.01));
}

TEMPLATE_TEST_CASE("thin things do not get in", "[surface]", world2f, world3f) {
  constexpr int dim = TestType::dimension;
  const double aside = GENERATE(0.0, 0.033, 0.071);
  const double angle = GENERATE(0.0, 0.5);
  CAPTURE(aside, angle);
  TestType world;
  set_up(world, 0);
  drawn_body<TestType> jelly(world, figure::box, jounce::presets::jelly(),
                             point<TestType>(aside, 0.8, aside / 2), angle);
  must(world[jelly.id].set_velocity({0, -10}));
  SECTION("a wall, edge on") {
    must(
        world.backend().add_box({.centre = {0, -2}, .half_extents = point<TestType>(0.005, 2, 2)}));
  }
  SECTION("the end of a line, or of a rod") {
    if constexpr (dim == 2)
      must(world.backend().add_polyline({std::array{jounce::vec2{0, 0}, jounce::vec2{0, -4}}}));
    else
      must(world.backend().add_capsule({.from = {0, 0}, .to = {0, -4}, .radius = 0.005}));
  }
  SECTION("one of our own bodies") {
    must(world.add_body({.type = jounce::body_type::fixed,
                         .position = {0, -2},
                         .shape = {point<TestType>(0.005, 2, 0.005)}}));
  }
  run(world, 1);
  CHECK(!jelly.holds({}));
  // It comes away whole.
  const double needed = 1 - world[jelly.id].bounds().lower.y;
  run(world, 1 + needed / 3, 60, [&](double) { must(world[jelly.id].set_velocity({0, 3})); });
  run(world, 1);
  CHECK(world[jelly.id].bounds().lower.y > 1);
  CHECK(world[jelly.id].velocity().y > 2.9);
}

TEMPLATE_TEST_CASE("thin things do not get in, nor pellets into a stretched jelly", "[surface]",
                   world2f, world3f) {
  TestType world;
  set_up(world, 0);
  drawn_body<TestType> jelly(world, figure::slab, jounce::presets::jelly(), {}, 0);
  for (const float side : {-1.0F, 1.0F}) {
    const auto hand = must(world.add_patch(jelly.id, {side, 0}, 0.4));
    const auto grip = must(world.add_joint({.b = hand}));
    must(world[grip].set_target(world[hand].position() * 1.3F));
  }
  run(world, 1);
  std::vector<jounce::body_id> pellets;
  for (int i = 0; i < 20; ++i)
    pellets.push_back(must(world.add_body(
        {.position = point<TestType>(0.061 * (i - 10), 1 + 0.11 * i, 0.013 * (i - 10)),
         .velocity = {0, -20},
         .mass = 0.05,
         .shape = {.radius = 0.15F * float(jelly.spacing)}})));
  run(world, 0.5, 60, [&](double) {
    for (const auto pellet : pellets) REQUIRE(world[pellet].position().y > 0);
  });
  for (const auto pellet : pellets) CHECK(!jelly.holds(world[pellet].position()));
}

TEMPLATE_TEST_CASE("a box meets a spike in mid-face", "[surface]", world2f, world3f) {
  const double aside = GENERATE(0.0, 0.37);
  CAPTURE(aside);
  TestType world;
  set_up(world, 0);
  must(world.backend().add_capsule({.from = {0, -0.002}, .to = {0, -4}, .radius = 0.002}));
  const auto plate = must(world.add_body({.position = point<TestType>(aside, 0.5, aside),
                                          .velocity = {0, -5},
                                          .inertia = jounce::inertia<TestType::dimension, float>{},
                                          .shape = {point<TestType>(4, 0.02, 1)}}));
  run(world, 0.5);
  CHECK(world[plate].position().y == Approx(0.02).margin(0.003));
}

}  // namespace
