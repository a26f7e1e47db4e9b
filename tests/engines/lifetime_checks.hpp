// Joints to an engine's bodies, sleep, and bodies that go. Include it once, after the engine's
// ENGINE_host.hpp.
#pragma once

#include "engines/rig.hpp"

namespace coupling {

TEST_CASE("a host body swings on a joint as one of the world's own does") {
  const int substeps = GENERATE(1, 4);
  CAPTURE(substeps);
  rig r({.substeps = substeps});
  const host_id bob = r.add_ball(2, 0.2, at(1, 0));
  const jounce::body_id own =
      must(r.world.add_body({.position = at(11, 0), .mass = 2, .shape = {.radius = 0.2}}));
  must(r.world.add_joint({.b = must(r.world.add_host_body(bob)), .anchor = at(0, 0)},
                         {.softness = 0}));
  must(r.world.add_joint({.b = own, .anchor = at(10, 0)}, {.softness = 0}));
  double apart = 0;
  r.run(5, [&] {
    apart = std::max<double>(apart, length(r.position(bob) + at(10, 0) - r.world[own].position()));
  });
  CHECK(apart < 0.01);
}

TEST_CASE("a host body on a spring follows the closed form") {
  const int substeps = GENERATE(1, 4);
  CAPTURE(substeps);
  rig r({.substeps = substeps});
  const host_id weight = r.add_ball(1, 0.1, at(0, -1));
  const jounce::body_id hook = must(r.world.add_body({.type = jounce::body_type::fixed}));
  must(r.world.add_joint({.a = hook, .b = must(r.world.add_host_body(weight))},
                         {.type = jounce::joint_type::spring, .stiffness = 100, .damping = 2}));
  double time = 0;
  double worst = 0;
  r.run(2, [&] {
    time += 1.0 / 60;
    const double omega = std::sqrt(99.0);
    const double left = std::exp(-time) * (std::cos(omega * time) + std::sin(omega * time) / omega);
    worst = std::max(worst, std::abs(r.position(weight).y + 1 + g / 100 * (1 - left)));
  });
  CHECK(worst < 0.01);
}

TEST_CASE("a host body hangs from a patch of jelly, and stays with its piece after a cut") {
  const real mass = GENERATE(0.05, 5);
  CAPTURE(mass);
  rig r;
  const soft_body_id jelly = r.add_block({.softness = 3});
  const vector top = at(0, r.top(jelly));
  const jounce::joint_id hook = must(r.world.add_joint(
      {.b = must(r.world.add_patch(jelly, top, 0.8)), .anchor = top}, {.softness = 0}));
  const host_id weight = r.add_ball(mass, 0.2, at(0, -0.5));
  const jounce::joint_id rope = must(r.world.add_joint(
      {.a = must(r.world.add_patch(jelly, {}, 0.8)), .b = must(r.world.add_host_body(weight))},
      {.stiffness = 500 * mass, .damping = 20 * mass}));
  r.run(3);
  double on_weight = 0;  // Means, because it still swings.
  double on_rope = 0;
  double on_hook = 0;
  r.run(5, [&] {
    on_weight += r.force_on(weight).y / 300;
    on_rope += r.world[rope].force().y / 300;
    on_hook += r.world[hook].force().y / 300;
  });
  CHECK(on_weight == Approx(mass * g).epsilon(0.01));
  CHECK(on_rope == Approx(mass * g).epsilon(0.01));
  CHECK(on_hook == Approx((mass + r.world[jelly].mass()) * g).epsilon(0.01));

  must(r.world.cut_by_plane(r.world[jelly].centre() + at(0, 0.2), at(0, 1)));
  r.run(1);
  CHECK(r.world[rope]);
  CHECK(r.velocity(weight).y == Approx(-g).margin(1));
  CHECK(r.world[hook].force().y < on_hook * 0.6);
}

TEST_CASE("a yank on a sleeping host body keeps momentum and adds no energy") {
  rig r({.gravity = 0, .sleeping = true});
  const host_id light = r.add_ball(0.1, 0.2, {});
  const jounce::body_id heavy = must(r.world.add_body({.position = at(1, 0), .mass = 10}));
  must(r.world.add_joint({.a = heavy, .b = must(r.world.add_host_body(light))}, {.softness = 0}));
  r.run(4);
  REQUIRE(!r.host.is_awake(light));
  REQUIRE(r.world[heavy].asleep());
  must(r.world[heavy].apply_impulse(at(20, 0)));
  double fastest = 0;
  r.run(1, [&] { fastest = std::max<double>(fastest, length(r.velocity(light))); });
  CHECK(r.velocity(light).x == Approx(20 / 10.1).epsilon(0.01));
  CHECK(fastest < 4);  // Twice the heavy body's speed: the most that a collision can give.
}

TEST_CASE("a slow heavy body does not fling a sleeping pebble") {
  rig r({.gravity = 0, .sleeping = true});
  const host_id pebble = r.add_ball(0.01, 0.1, {});
  r.run(4);
  REQUIRE(!r.host.is_awake(pebble));
  must(r.world.add_body(
      {.position = at(-0.7, 0), .velocity = at(0.2, 0), .mass = 100, .shape = {.radius = 0.5}}));
  r.run(1);
  CHECK(r.velocity(pebble).x == Approx(0.2).epsilon(0.02));
}

TEST_CASE("a chain of our bodies and the host's falls asleep and stays so") {
  rig r({.sleeping = true});
  const host_id weight = r.add_ball(1, 0.1, at(0, -2));
  const jounce::body_id link = must(r.world.add_body({.position = at(0, -1)}));
  must(r.world.add_joint({.b = link}, {.softness = 0.5}));
  must(r.world.add_joint({.a = link, .b = must(r.world.add_host_body(weight))}, {.softness = 0.5}));
  r.run(6);
  bool woke = false;
  r.run(3, [&] { woke = woke || r.host.is_awake(weight) || !r.world[link].asleep(); });
  CHECK(!woke);
}

TEST_CASE("host bodies may sleep and vanish") {
  rig r({.sleeping = true, .supports = GENERATE(true, false)});
  CAPTURE(r.given.supports);
  r.add_floor();
  const host_id slab = r.add_slab(2, 0);
  const soft_body_id jelly = r.add_block({.softness = 10}, at(0, 0.22));
  r.run(8);
  REQUIRE(!r.host.is_awake(slab));
  REQUIRE(r.world[jelly].asleep());
  bool woke = false;
  const auto watch = [&] { woke = woke || r.host.is_awake(slab); };

  SECTION("it sleeps on under a jelly that is kept awake") {
    r.run(2, [&] {
      must(r.world[jelly].wake());
      watch();
    });
    CHECK(!woke);
  }
  SECTION("a blow wakes both") {
    const host_id ball = r.add_ball(3, 0.3, at(0, r.top(jelly) + 1), at(0, -6));
    r.run(0.4, watch);
    CHECK(woke);
    CHECK(!r.world[jelly].asleep());
    CHECK(r.position(ball).y > r.world[jelly].centre().y + 0.7);
    r.host.destroy(ball);
    r.run(8);
    CHECK(!r.host.is_awake(slab));
    CHECK(r.world[jelly].asleep());
  }
  SECTION("it is destroyed while touching and joined") {
    const jounce::body_id held = must(r.world.add_host_body(slab));
    const jounce::joint_id joint =
        must(r.world.add_joint({.a = held, .b = must(r.world.add_patch(jelly, at(0, 0.4)))},
                               {.softness = 10, .disable_collision = false}));
    r.run(GENERATE(0.1, 4.0));  // Awake, or asleep again.
    const double before = r.world[jelly].centre().y;
    const double thickness = r.position(slab).y + 0.1;
    r.host.destroy(slab);
    r.add_ball(1, 0.1, at(20, 0.1));  // It may take the slab's memory.
    r.run(3);
    CHECK(!r.world[held]);
    CHECK(!r.world[joint]);
    CHECK(before - r.world[jelly].centre().y == Approx(thickness).margin(0.01));
  }
}

TEST_CASE("a jelly asleep on the host's floor wakes when that goes") {
  rig r({.sleeping = true});
  const host_id floor = r.add_floor();
  const soft_body_id jelly = r.add_block({.softness = 10});
  r.run(4);
  REQUIRE(r.world[jelly].asleep());
  r.host.destroy(floor);
  r.run(1);
  CHECK(r.world[jelly].velocity().y == Approx(-g).epsilon(0.01));
}

TEST_CASE("a host body asleep on a jelly wakes when that goes") {
  rig r({.sleeping = true});
  const host_id floor = r.add_floor();
  const soft_body_id jelly = r.add_block({.softness = 10});
  const host_id slab = r.add_slab(2, r.top(jelly));
  r.run(8);
  REQUIRE(!r.host.is_awake(slab));
  REQUIRE(r.world[jelly].asleep());
  SECTION("removed") {
    must(r.world.remove(jelly));
  }
  SECTION("moved away") {
    must(r.world[jelly].set_pose({at(20, 5)}));
  }
  SECTION("falling") {
    r.host.destroy(floor);
  }
  r.run(0.5);
  CHECK(r.velocity(slab).y == Approx(-g / 2).epsilon(0.1));
}

TEST_CASE("a host body asleep on a joint wakes when that goes") {
  rig r({.sleeping = true});
  const host_id weight = r.add_ball(1, 0.1, at(0, -1));
  const jounce::joint_id joint =
      must(r.world.add_joint({.b = must(r.world.add_host_body(weight))}, {.softness = 1}));
  r.run(5);
  REQUIRE(!r.host.is_awake(weight));
  SECTION("removed") {
    must(r.world.remove(joint));
    r.run(0.5);
    CHECK(r.velocity(weight).y == Approx(-g / 2).epsilon(0.1));
  }
  SECTION("dragged") {
    const vector before = r.position(weight);
    must(r.world[joint].set_target(at(1, -1)));
    r.run(2);
    CHECK(length(r.position(weight) - before - at(1, 0)) < 0.01);
  }
}

TEST_CASE("a cut piece falls on to a host body that sleeps") {
  rig r({.sleeping = true});
  r.add_floor();
  const host_id slab = r.add_slab(1, 0);
  const soft_body_id jelly = r.add_block({.softness = 3}, at(0, 0.5));
  const vector top = at(0, r.top(jelly));
  const jounce::body_id hook = must(r.world.add_patch(jelly, top, 0.8));
  must(r.world.add_joint({.b = hook, .anchor = top}, {.softness = 0}));
  r.run(4);
  REQUIRE(!r.host.is_awake(slab));
  must(r.world.cut_by_plane(r.world[jelly].centre() - at(0, 0.2), at(0, 1)));
  bool woke = false;
  r.run(3, [&] { woke = woke || r.host.is_awake(slab); });
  CHECK(woke);
  int fallen = 0;
  r.world.each_soft_body([&](soft_body_id piece) {
    if (piece == r.world[hook].soft_body()) return;
    ++fallen;
    CHECK(std::abs(r.slab_overlap(piece, slab)) < 0.005);
  });
  CHECK(fallen == 1);
}

}  // namespace coupling
