// Steering soft bodies, attaching things to them, and asking about them.
#include "support/worlds.hpp"

using namespace testing;

TEMPLATE_TEST_CASE("whole body impulses add up", "", EVERY_WORLD) {
  const jounce::joint_type type = GENERATE(jounce::joint_type::pin, jounce::joint_type::spring);
  TestType world;
  set_up(world, 0);
  const auto block = must(world.add_soft_body(block_lattice<TestType>(), {.type = type}));
  const auto push = point<TestType>(6, 8);
  const auto corner = world[block].cell(0).position;
  double turning = z_part(cross(corner - world[block].centre(), push));
  SECTION("evenly") {
    must(world[block].apply_impulse(push));
    turning = 0;
  }
  SECTION("at a point") {
    must(world[block].apply_impulse(push, corner, 1));
  }
  SECTION("as a force and a torque") {
    must(world[block].apply_force(push * 60));
    must(world[block].apply_torque(about_z<TestType>(turning * 60)));
  }
  must(world.step(1.0F / 60));
  CHECK(z_part(world[block].angular_momentum()) == Approx(turning).epsilon(0.01).margin(1e-3));
  run(world, 1);
  CHECK(length(world[block].momentum() - push) < 1e-3);
}

TEMPLATE_TEST_CASE("attachments push both ways", "", world2f, world2d, world3f) {
  constexpr int dim = TestType::dimension;
  using real = real_of<TestType>;
  TestType world;
  set_up(world);
  const auto floor = add_floor(world);
  const auto hull = must(
      make_lattice(jounce::box_region<dim, real>{.half_extents = point<TestType>(1.2, 0.25, 0.4)},
                   {.spacing = 0.2, .total_mass = 20}));
  const jounce::inside_region roller{
      jounce::bounds<dim, real>{point<TestType>(-0.5, -0.5, -0.5), point<TestType>(0.5, 0.5, 0.5)},
      [](const auto& p) { return std::hypot(p.x, p.y) < 0.45; }};
  const auto tyre =
      must(make_lattice(roller, {.spacing = dim == 2 ? real(0.12) : real(0.18), .total_mass = 2}));
  const auto chassis = must(world.add_soft_body(hull, {.softness = 0.5}, {.position = {0, 0.65}}));
  struct axle {
    jounce::soft_body_id wheel;
    jounce::body_id mount;
    jounce::joint_id hub;
  };
  std::vector<axle> axles;
  for (const double x : {-0.8, 0.8}) {
    const auto centre = point<TestType>(x, 0.52);
    const auto wheel = must(world.add_soft_body(tyre, {.softness = 3},
                                                {.position = centre, .surface = {.friction = 1}}));
    const auto mount = must(world.add_patch(chassis, centre, 0.35));
    axles.push_back({wheel, mount,
                     must(world.add_joint({.a = mount,
                                           .b = must(world.add_patch(wheel, centre, 0.25)),
                                           .anchor = centre,
                                           .axis = about_z<TestType>(1),
                                           .motor = {.torque = 20}},
                                          {.softness = 0}))});
  }
  run(world, 6);
  CHECK(-world.backend().force_on(floor).y == Approx(24 * g).epsilon(0.01));
  CHECK(world[chassis].bounds().lower.y > 0.05);
  for (const axle& each : axles) must(world[each.hub].set_motor({.speed = -4, .torque = 20}));
  run(world, 2);
  CHECK(world[chassis].centre().x > 2);

  must(world.cut_by_plane(world[chassis].centre(), {1, 0}, chassis));
  CHECK(world[axles[0].mount].soft_body() != world[axles[1].mount].soft_body());
  must(world[axles[0].hub].set_motor({.speed = 4, .torque = 20}));
  run(world, 1.5);
  for (const axle& each : axles)
    CHECK(length(world[world[each.mount].soft_body()].centre() - world[each.wheel].centre()) <
          0.45);
  CHECK(world[axles[1].wheel].centre().x - world[axles[0].wheel].centre().x > 2);
}

TEMPLATE_TEST_CASE("grab carries a soft body to its target", "", EVERY_WORLD) {
  TestType world;
  set_up(world);
  const auto block = must(world.add_soft_body(block_lattice<TestType>(2, 4, 4), {.softness = 10},
                                              {.linear_damping = 2}));
  const auto picked = world.pick_ray(point<TestType>(0.6, 5, 0.3), point<TestType>(0.6, -5, 0.3));
  REQUIRE(picked);
  CHECK(picked->what.soft_body == block);
  CHECK(picked->point.y - world[block].cell(picked->cell).position.y ==
        Approx(half_row<TestType>()).epsilon(1e-3));
  const auto patch = must(world.add_patch(block, picked->point));
  const auto grab = must(world.add_joint({.b = patch}, {.stiffness = 500}));
  must(world[grab].set_target({3, 2}));
  run(world, 12);
  const double weight = world[block].mass() * g;
  CHECK(world[grab].force().y == Approx(weight).epsilon(0.002));
  CHECK(length(world[patch].position() - point<TestType>(3, 2 - weight / 500)) < 0.002);
  CHECK(world.pick_point(world[block].centre()));
  CHECK_FALSE(world.pick_point({0, 0}));
  must(world.remove(block));
  CHECK_FALSE(world[patch]);
  CHECK_FALSE(world[grab]);
}

TEMPLATE_TEST_CASE("soft body grows, dents and heals", "", EVERY_WORLD) {
  TestType world;
  set_up(world, 0);
  const auto cells = block_lattice<TestType>();
  const auto block = must(world.add_soft_body(cells, {.softness = 10}));
  must(world[block].set_rest_scale(point<TestType>(0.9, 1.3, 1)));
  run(world, 3);
  CHECK(height_share(world, block, cells) == Approx(1.3).epsilon(0.002));
  CHECK(world[block].volume_ratio() == Approx(1).epsilon(0.002));
  must(world[block].set_rest_scale(1));
  run(world, 3);
  must(world[block].set_material({.softness = 10, .yield_strain = 0.02, .interior_strength = 1}));
  must(world.explode(world[block].centre(), 4, -25));
  run(world, 3);
  CHECK(world[block].dent() > 0.1);
  CHECK(world[block].volume_ratio() < 0.9);
  must(world[block].set_material({.softness = 10}));
  must(world[block].heal());
  run(world, 3);
  CHECK(world[block].dent() == 0);
  CHECK(world[block].strain() < 1e-3);
}

TEMPLATE_TEST_CASE("impact is reported once with its speed and impulse", "", EVERY_WORLD) {
  TestType world;
  set_up(world, 0);
  const auto floor = add_floor(world);
  const auto ball = must(world.add_body(
      {.position = {2, 1}, .velocity = {0, -5}, .mass = 3, .shape = {.radius = 0.25}}));
  std::vector<jounce::impact_event<TestType::dimension, real_of<TestType>>> impacts;
  run(world, 1, 50, [&](double) {
    impacts.insert(impacts.end(), world.events().impacts.begin(), world.events().impacts.end());
  });
  REQUIRE(impacts.size() == 1);
  CHECK(impacts[0].a.host == floor);
  CHECK(impacts[0].b.body == ball);
  CHECK(impacts[0].speed == Approx(5));
  CHECK(impacts[0].impulse == Approx(15));
  CHECK(length(impacts[0].position - point<TestType>(2, 0)) < 1e-3);
}

TEMPLATE_TEST_CASE("poses interpolate between steps", "", EVERY_WORLD) {
  TestType world;
  set_up(world);
  const auto block = must(world.add_soft_body(block_lattice<TestType>(), {},
                                              {.velocity = {3, 0}, .spin = about_z<TestType>(2)}));
  run(world, 0.5);
  const auto before = world[block].cell(0);
  run(world, 1.0 / 60);
  const auto after = world[block].cell(0);
  CHECK(length(world[block].cell(0, 0).position - before.position) < 1e-5);
  CHECK(length(world[block].cell(0, 0.5).position - (before.position + after.position) / 2) < 1e-5);
  CHECK(z_part(angle_of(world[block].cell(0, 0).rotation * inverse(before.rotation))) ==
        Approx(0).margin(1e-5));
}

TEST_CASE("debug drawing colours joints by strain") {
  using shape = jounce::debug_shape<2, float>;
  world2f world;
  const auto bar = must(world.add_soft_body(block_lattice<world2f>(1, 3, 1, 1)));
  auto middle = world[bar].cell(1);
  middle.position.x = 1.2;
  must(world[bar].set_cell(middle));
  must(world.add_body({.shape = {.half_extents = {1, 2}}}));
  std::vector<std::uint32_t> joints;
  double perimeter = 0;
  world.debug_draw([&](const shape& each) {
    if (each.kind == shape::part::joint) joints.push_back(each.colour);
    if (each.kind == shape::part::body) perimeter += length(each.to - each.from);
  });
  CHECK(joints == std::vector<std::uint32_t>{0xFF0101, 0x0101FF});
  CHECK(perimeter == Approx(12));
}

TEMPLATE_TEST_CASE("settled bodies sleep and wake", "", world2f, world2d, world3f) {
  TestType world;
  const auto floor = add_floor(world);
  const auto cells = block_lattice<TestType>(2, 6, 3, 0.4, 4);
  const auto lower = add_block(world, cells, {.softness = 5});
  const auto upper = add_block(world, cells, {.softness = 5}, point<TestType>(0, 1.2));
  const auto apart = add_block(world, cells, {.softness = 5}, point<TestType>(10, 0));
  run(world, 6);
  REQUIRE((world[lower].asleep() && world[upper].asleep() && world[apart].asleep()));
  CHECK(world[upper].grounded());
  const auto rest = world[upper].centre();
  run(world, 1);
  CHECK(world[upper].centre() == rest);

  bool wakes_all = false;
  SECTION("a touch") {
    must(world.add_body(
        {.position = rest + point<TestType>(0, 1), .velocity = {0, -2}, .shape = {.radius = 0.2}}));
  }
  SECTION("moving scenery") {
    const auto ram =
        must(world.backend().add_ball({.centre = rest + point<TestType>(0, 1.2), .radius = 0.2}));
    must(world.backend().set_velocity(ram, {0, -2}));
  }
  SECTION("a cut") {
    must(world.cut_by_plane(rest, {1, 0}, upper));
  }
  SECTION("an impulse") {
    must(world[upper].apply_impulse({0, 1}));
  }
  SECTION("a changed setting") {
    must(world[upper].set_material({.softness = 60}));
  }
  SECTION("a removed body") {
    must(world.remove(upper));
  }
  SECTION("a removed floor") {
    must(world.backend().remove(floor));
    wakes_all = true;
  }
  run(world, 0.4);
  CHECK_FALSE(world[lower].asleep());
  CHECK(world[apart].asleep() != wakes_all);
}

TEST_CASE("drag and gravity scale change while a body falls") {
  world2d world;
  set_up(world);
  const auto soft = add_block(world, block_lattice<world2d>(), {});
  const auto rigid = must(world.add_body({.position = {-10, 0}}));
  const auto falls_at_its_terminal_speed = [&](auto body) {
    CHECK(!body.set_linear_damping(-1));
    CHECK(!body.set_gravity_scale(NAN));
    must(body.set_linear_damping(5));
    must(body.set_gravity_scale(2));
    run(world, 3);
    CHECK(body.velocity().y == Approx(-2 * g / 5));
  };
  falls_at_its_terminal_speed(world[soft]);
  falls_at_its_terminal_speed(world[rigid]);
}
