// Joints on their own, against closed forms.
#include "support/worlds.hpp"

using namespace testing;
using jounce::body_type;
using jounce::joint_type;

TEMPLATE_TEST_CASE("hanging body sags by weight over stiffness", "", EVERY_WORLD) {
  const double hertz = GENERATE(30, 60, 240);
  TestType world;
  set_up(world);
  const auto body = must(world.add_body({.mass = 0.1}));
  const auto pin = must(world.add_joint({.b = body}, {.softness = 60}));
  std::vector<double> lowest_times;
  double last_speed = 0;
  run(world, 6, hertz, [&](double time) {
    const double speed = world[body].velocity().y;
    if (last_speed < 0 && speed >= 0)
      lowest_times.push_back(time - speed / (speed - last_speed) / hertz);
    last_speed = speed;
  });
  CHECK(-world[body].position().y == Approx(0.08175).epsilon(0.005));
  CHECK(world[pin].force().y == Approx(0.1 * g).epsilon(0.001));
  if (hertz == 240) CHECK(lowest_times.at(1) - lowest_times.at(0) == Approx(0.616).epsilon(0.01));
}

TEMPLATE_TEST_CASE("spring follows its closed form", "", EVERY_WORLD) {
  const auto worst_error = [](double hertz) {
    TestType world;
    set_up(world, 0);
    const auto body = must(world.add_body({.position = {1, 0}}));
    must(world.add_joint({.b = body, .anchor = point<TestType>(0, 0)},
                         {.type = joint_type::spring, .stiffness = 100, .damping = 2}));
    must(world[body].set_pose({{1.1, 0}}));
    double worst = 0;
    run(world, 2, hertz, [&](double t) {
      const double w = std::sqrt(99.0);
      const double exact = 0.1 * std::exp(-t) * (std::cos(w * t) + std::sin(w * t) / w);
      worst = std::max(worst, std::abs(world[body].position().x - 1 - exact));
    });
    return worst;
  };
  CHECK(worst_error(240) < 0.003);
  CHECK(worst_error(960) < worst_error(240) / 3);

  const auto hanging_length = [](const material_of<TestType>& spring, double gravity) {
    TestType world;
    set_up(world, gravity);
    const auto body = must(world.add_body({.position = {0, -2}}));
    const auto joint = must(world.add_joint({.b = body, .anchor = point<TestType>(0, 0)}, spring));
    run(world, 10);
    return world[joint].length();
  };
  CHECK(
      hanging_length(
          {.type = joint_type::spring, .stiffness = 100, .damping = 10, .rest_length_ratio = 0.75},
          0) == Approx(1.5).margin(1e-4));
  CHECK(hanging_length({.type = joint_type::spring, .damping = 5}, g) ==
        Approx(2 + g / 10).margin(1e-3));
  CHECK(hanging_length({.type = joint_type::spring, .damping = 5, .length_ratio = 1.2}, g) ==
        Approx(2.4).margin(5e-4));
}

namespace {

/// The twist in degrees at the end of a chain whose first body is held, under a steady torque.
template <class World>
double twist_of_chain(int links, std::optional<jounce::angular_limit<real_of<World>>> limit,
                      double torque) {
  World world;
  set_up(world, 0);
  const auto turn = [](int i) { return rotation_of<World>::by(about_z<World>(40 * degree * i)); };
  jounce::body_id last = must(world.add_body({.type = body_type::fixed}));
  for (int i = 1; i <= links; ++i) {
    const auto next = must(world.add_body({.position = point<World>(0.4 * i, 0),
                                           .rotation = turn(i),
                                           .mass = 0.1,
                                           .shape = {.radius = 0.22},
                                           .linear_damping = 2,
                                           .angular_damping = 2}));
    must(world.add_joint({last, next}, {.softness = 60, .angular_limit = limit}));
    last = next;
  }
  const auto twist = [&] {
    return z_part(angle_of(world[last].rotation() * inverse(turn(links)))) / degree;
  };
  run(world, 3, 60, [&](double) {
    if (limit || std::abs(twist()) < 90) must(world[last].apply_torque(about_z<World>(torque)));
  });
  if (limit) return twist();
  double most = 0;
  run(world, 1, 60, [&](double) {
    must(world[last].apply_torque(about_z<World>(torque / 100)));
    most = std::max(most, std::abs(twist()));
  });
  return most;
}

}  // namespace

TEMPLATE_TEST_CASE("angular limit holds from the generated pose", "", EVERY_WORLD) {
  using limit = jounce::angular_limit<real_of<TestType>>;
  const double torque = GENERATE(2.0, -50.0);
  const double side = torque > 0 ? 1 : -1;
  CHECK(twist_of_chain<TestType>(1, limit{-5 * degree, 5 * degree}, torque) ==
        Approx(5 * side).margin(0.1));
  CHECK(twist_of_chain<TestType>(1, limit{-30 * degree, 30 * degree}, torque) ==
        Approx(30 * side).margin(0.1));
  CHECK(twist_of_chain<TestType>(3, limit{-5 * degree, 5 * degree}, torque) ==
        Approx(15 * side).margin(0.1));
  CHECK(twist_of_chain<TestType>(1, limit{0, 0}, torque) == Approx(0).margin(0.1));
  CHECK(twist_of_chain<TestType>(1, std::nullopt, side) > 45);
  if constexpr (TestType::dimension == 2) {
    CHECK(twist_of_chain<TestType>(1, limit{-10 * degree, 25 * degree}, torque) ==
          Approx(side > 0 ? 25 : -10).margin(0.1));
  }
}

TEMPLATE_TEST_CASE("squeezed joint yields and stretched joint springs back", "", EVERY_WORLD) {
  const joint_type type = GENERATE(joint_type::pin, joint_type::spring);
  const material_of<TestType> clay{.type = type, .damping = 1, .yield_strain = 0.05};
  const auto settled_length = [&](double length) {
    TestType world;
    set_up(world, 0);
    const auto a = must(world.add_body({.mass = 0.1}));
    const auto b = must(world.add_body({.position = {1, 0}, .mass = 0.1}));
    const auto joint = must(world.add_joint({a, b}, clay));
    must(world[b].set_pose({point<TestType>(length, 0)}));
    must(world.step(1.0F / 60));
    CHECK(world.events().yielded.size() == (length < 0.95 ? 1 : 0));
    run(world, 5);
    return world[joint].length();
  };
  CHECK(settled_length(0.96) == Approx(1).margin(1e-3));
  CHECK(settled_length(0.90) == Approx(0.9).margin(1e-3));
  CHECK(settled_length(0.50) == Approx(0.7).margin(1e-3));
  CHECK(settled_length(1.50) == Approx(1).margin(1e-3));

  // The interior joint is the one between the middle cells of a block.
  const auto interior_rest_length = [&](double length) {
    TestType world;
    set_up(world, 0);
    const auto cells = block_lattice<TestType>(1, 4, 3, 1);
    const auto body = must(world.add_soft_body(cells, clay));
    const auto inner =
        std::find_if(cells.joints().begin(), cells.joints().end(), [&](const auto& joint) {
          return !cells.cells()[joint.a].on_edge && !cells.cells()[joint.b].on_edge;
        });
    REQUIRE(inner != cells.joints().end());
    auto moved = world[body].cell(inner->b);
    const auto from = world[body].cell(inner->a).position;
    moved.position = from + (moved.position - from) * static_cast<real_of<TestType>>(length);
    must(world[body].set_cell(moved));
    run(world, 1);
    double dent = -1;
    world[body].each_joint([&](const auto& joint) {
      if (joint.cell_a == inner->a && joint.cell_b == inner->b) dent = joint.dent;
    });
    return 1 - dent;
  };
  CHECK(interior_rest_length(0.85) == Approx(1).margin(1e-3));
  CHECK(interior_rest_length(0.75) == Approx(0.75).margin(1e-3));
}

TEMPLATE_TEST_CASE("joints break at their threshold", "", EVERY_WORLD) {
  const double hertz = GENERATE(30, 60, 240);
  const bool by_force = GENERATE(false, true);
  TestType world;
  set_up(world, 0);
  const auto a = must(world.add_body({.type = body_type::fixed}));
  const auto b = must(world.add_body({.position = {1, 0}, .mass = 0.1}));
  material_of<TestType> brittle{.stiffness = 100, .damping = 2};
  (by_force ? brittle.break_force : brittle.break_strain) = by_force ? 20 : 0.2;
  const auto joint = must(world.add_joint({a, b}, brittle));
  int events = 0;
  double pull_at_break = 0;
  run(world, 12, hertz, [&](double time) {
    for (const auto& event : world.events().broken) {
      ++events;
      pull_at_break = event.size;
      CHECK(event.joint == joint);
    }
    if (events == 0) must(world[b].apply_force(point<TestType>(2 * time, 0)));
  });
  CHECK(events == 1);
  CHECK(pull_at_break == Approx(20).epsilon(0.02));
  CHECK_FALSE(world[joint]);
}

TEMPLATE_TEST_CASE("rigid pendulum swings with the period of its closed form", "", EVERY_WORLD) {
  TestType world;
  set_up(world);
  const double amplitude = 0.05;
  const auto bob =
      must(world.add_body({.position = point<TestType>(std::sin(amplitude), -std::cos(amplitude)),
                           .shape = {.radius = 0.1}}));
  must(world.add_joint({.b = bob, .anchor = point<TestType>(0, 0)}, {.softness = 0}));
  const double own_inertia = 0.01 * (TestType::dimension == 2 ? 0.5 : 0.4);
  const double period = 2 * std::numbers::pi * std::sqrt((1 + own_inertia) / g);
  run(world, 2.25 * period, 600);
  CHECK(world[bob].position().x == Approx(0).margin(amplitude * 0.02));
  CHECK(length(world[bob].position()) == Approx(1).margin(5e-4));
}

TEMPLATE_TEST_CASE("motor gives its torque until it reaches its speed", "", EVERY_WORLD) {
  TestType world;
  set_up(world, 0);
  const auto wheel = must(world.add_body(
      {.inertia = jounce::detail::round_inertia<TestType::dimension>(real_of<TestType>(2))}));
  const auto hub = must(world.add_joint(
      {.b = wheel, .axis = about_z<TestType>(1), .motor = {.speed = 5, .torque = 4}},
      {.softness = 0}));
  run(world, 1);
  CHECK(z_part(world[wheel].spin()) == Approx(2).epsilon(1e-4));
  if constexpr (TestType::dimension == 3) must(world[wheel].apply_angular_impulse({3, 0, 0}));
  run(world, 2);
  CHECK(z_part(world[wheel].spin()) == Approx(5).epsilon(1e-4));
  if constexpr (TestType::dimension == 3)
    CHECK((world[wheel].rotation() * point<TestType>(0, 0, 1)).z == Approx(1).margin(1e-5));
  must(world[hub].set_motor({.speed = 0, .torque = 100}));
  run(world, 1);
  CHECK(z_part(world[wheel].spin()) == Approx(0).margin(1e-5));
}

TEMPLATE_TEST_CASE("grabbed body keeps up with a moving target", "", EVERY_WORLD) {
  TestType world;
  set_up(world, 0);
  const auto body = must(world.add_body({}));
  const auto grab = must(world.add_joint({.b = body}, {.frequency = 8}));
  run(world, 2, 60,
      [&](double time) { must(world[grab].set_target(point<TestType>(3 * time, 0))); });
  run(world, 1.0 / 60);
  CHECK(world[body].position().x == Approx(6).margin(0.015));  // A substep's travel is 12.5 mm.
  CHECK(world[body].velocity().x == Approx(3).epsilon(1e-3));
}
