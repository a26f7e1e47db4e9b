// Soft bodies against an engine's own bodies. Include it once, after the engine's ENGINE_host.hpp.
#pragma once

#include "engines/rig.hpp"

namespace coupling {

TEST_CASE("block sags the same on every engine", "[long]") {
  const real softness = GENERATE(60, 10, 1);
  CAPTURE(softness);
  rig r;
  r.add_floor(0);
  const soft_body_id jelly = r.add_block({.softness = softness});
  r.run(8);

  jounce::world<dim, real> alone;
  set_up(alone);
  add_floor(alone, 0);
  const soft_body_id same = add_block(alone, r.cells, {.softness = softness});
  run(alone, 8);
  CHECK(r.sag(jelly) == Approx(1 - height_share(alone, same, r.cells)).epsilon(0.03));
  CHECK(r.speed(jelly) < rest_speed);
}

TEST_CASE("one way platform holds from above: the host's") {
  const double apex =
      GENERATE(1.8, 2.3, 20.4);  // With the middle over it, all over, and at 20 m/s.
  CAPTURE(apex);
  rig r;
  must(r.world.set_settings({.sleeping = false, .one_way_tag = 7}));
  r.add_floor();
  r.add({.half_extents = at(9, 0.1, 4), .position = at(0, 1.9), .surface = {.tag = 7}});
  const vector up = at(0, std::sqrt(2 * g * apex));
  const auto jelly =
      must(r.world.add_soft_body(block_lattice<hosted_world>(2, 6, 5, 0.15),
                                 {.youngs_modulus = 200'000, .damping_time = 0.05, .density = 1000},
                                 {.position = at(-5, 0.09), .velocity = up}));
  const auto ball =
      must(r.world.add_body({.position = at(5, 0.3), .velocity = up, .shape = {.radius = 0.3}}));
  const auto car = must(r.world.add_car({}));
  const auto chassis = r.world[car].chassis();
  if (apex > 2) must(r.world[chassis].set_velocity(up));
  r.run(8);
  const double ground = apex > 2 ? 2 : 0;
  CHECK(r.world[jelly].bounds().lower.y == Approx(ground).margin(0.03));
  CHECK(r.world[ball].position().y == Approx(ground + 0.3).margin(0.01));
  CHECK(r.world[car].wheel(0).point.y == Approx(ground).margin(0.01));
}

/// Lays a slab on the block, and checks how it rests.
inline void check_slab_on_jelly(const conditions& with, real mass, real softness) {
  CAPTURE(with.substeps, mass, softness);
  rig r(with);
  r.add_floor();
  const soft_body_id jelly = r.add_block({.softness = softness});
  r.run(1);
  const host_id slab = r.add_slab(mass, r.top(jelly));
  r.run(6);
  double earlier = 0;
  r.run(4, [&] { earlier = std::max<double>(earlier, length(r.velocity(slab))); });
  double worst_force = 0;
  double jitter = 0;
  r.run(4, [&] {
    worst_force = std::max(worst_force, std::abs(r.force_on(slab).y / (mass * g) - 1));
    jitter = std::max<double>(jitter, length(r.velocity(slab)));
  });
  CHECK(worst_force < 0.01);
  CHECK(std::abs(r.slab_overlap(jelly, slab)) < 0.005);
  CHECK(jitter < std::max(earlier, rest_speed));  // A slow sway is still dying away.
  CHECK(jitter < 0.01);
}

TEST_CASE("host slab rests on jelly", "[long]") {
  const int substeps = GENERATE(1, 4);
  check_slab_on_jelly({.substeps = substeps}, 5, 30);
  check_slab_on_jelly({.substeps = substeps}, 100, 3);
  check_slab_on_jelly({.substeps = substeps}, 0.02, 10);
}

/// Drops the block on a slab that lies on the floor, and checks how it rests.
inline void check_jelly_on_slab(const conditions& with, real mass, real softness, double drop) {
  CAPTURE(with.substeps, with.supports, mass, softness, drop);
  rig r(with);
  r.add_floor();
  const host_id slab = r.add_slab(mass, 0);
  r.run(0.5);
  const soft_body_id jelly =
      r.add_block({.softness = softness}, at(0, r.position(slab).y + 0.1 + drop));
  double fastest_slab = 0;
  double rebound = 0;
  r.run(18, [&] {
    fastest_slab = std::max<double>(fastest_slab, length(r.velocity(slab)));
    rebound = std::max(rebound, -r.slab_overlap(jelly, slab) * (r.velocity(jelly).y > 0));
  });
  CHECK(rebound < 0.01 + drop / 4);
  CHECK(-r.force_on(slab).y == Approx(r.world[jelly].mass() * g).epsilon(0.02));
  CHECK(std::abs(r.slab_overlap(jelly, slab)) < 0.005);
  CHECK(r.speed(jelly) < rest_speed);
  CHECK(fastest_slab < 1);
}

template <class Host>
constexpr bool substeps_spoil_friction = requires {
  Host::substeps_spoil_friction;
};

TEST_CASE("jelly rests on a light host slab", "[long]") {
  const int substeps = GENERATE(1, substeps_spoil_friction<engine_host> ? 1 : 4);
  check_jelly_on_slab({.substeps = substeps}, 0.5, 60, 0);
  check_jelly_on_slab({.substeps = substeps}, 0.5, 3, 0.5);
}

TEST_CASE("jelly rests on a slab that is held by something unseen", "[long]") {
  const real mass = GENERATE(0.5, 50);
  check_jelly_on_slab({.supports = false}, mass, 60, 0);
  check_jelly_on_slab({.supports = false}, mass, 3, 0.5);
}

TEST_CASE("a light plank on the host's own ropes carries a heavy jelly, and swings with it") {
  rig r({.substeps = 4});
  const host_id plank = r.add_slab(0.5, 0);
  const host_id beam = r.add({.half_extents = at(2, 0.1, 1), .position = at(0, 4.1)});
  for (int corner = 0; corner < 2 * (dim - 1); ++corner) {
    const vector end = at(corner % 2 == 0 ? -2 : 2, 0.1, corner < 2 ? -1 : 1);
    r.host.tie(beam, end + at(0, 4), plank, end);
  }
  const soft_body_id jelly = r.add_block({.softness = 5}, at(0.2, 0.2));
  const double mass = r.world[jelly].mass();
  r.run(6);
  CHECK(-r.force_on(plank).y == Approx(mass * g).epsilon(0.02));
  CHECK(std::abs(r.slab_overlap(jelly, plank)) < 0.005);
  CHECK(r.speed(jelly) < 0.05);  // Nothing damps the slight swing from its landing off centre.

  // A pendulum of length l that starts at speed v swings out v sqrt(l / g).
  must(r.world[jelly].apply_impulse(at(0.5 * (mass + 0.5), 0)));
  double farthest = 0;
  double deepest = 0;
  r.run(6, [&] {
    farthest = std::max<double>(farthest, std::abs(r.position(plank).x));
    deepest = std::max(deepest, r.slab_overlap(jelly, plank));
  });
  CHECK(farthest == Approx(0.5 * std::sqrt(4 / g)).epsilon(0.1));
  CHECK(deepest < 0.01);
}

TEST_CASE("a host body with thrust of its own is not taken to be held") {
  rig r({.gravity = 0});
  const soft_body_id jelly = r.add_block({.softness = 10});
  const host_id ram = r.add({.half_extents = at(0.2, 1.5, 1),
                             .position = r.world[jelly].centre() - at(2, 0),
                             .motion = conformance_motion::dynamic,
                             .mass = 2});
  r.run(2, [&] { r.host.backend().apply(ram, at(20, 0), {}); });
  const double speed = 20 * (2 - 1.0 / 60) / (2 + r.world[jelly].mass());
  CHECK(r.velocity(jelly).x == Approx(speed).epsilon(0.03));
  CHECK(r.velocity(ram).x == Approx(speed).epsilon(0.05));
}

TEST_CASE("a slab that is no longer held falls freely with its jelly") {
  rig r({.supports = false});
  const host_id floor = r.add_floor();
  const host_id slab = r.add_slab(2, 0);
  const soft_body_id jelly = r.add_block({.softness = 10}, at(0, 0.22));
  r.run(3);
  r.host.destroy(floor);
  r.host.set_velocity(slab, at(0, -1e-3));
  r.run(1);
  const double mass = r.world[jelly].mass();
  CHECK(r.world[jelly].momentum().y + 2 * r.velocity(slab).y ==
        Approx(-(mass + 2) * g).epsilon(0.02));
  CHECK(r.velocity(slab).y > -g - 2);
}

TEST_CASE("crushed body stays out of the ground", "[long]") {
  rig r;
  r.add_floor();
  const soft_body_id jelly = r.add_block({.softness = 10});
  r.run(2);
  const double height = r.top(jelly);
  const host_id slab = r.add_slab(1000 * r.world[jelly].mass(), height);
  double lowest = height;
  r.run(3, [&] {
    r.world[jelly].each_cell(
        [&](const auto& cell) { lowest = std::min<double>(lowest, cell.position.y); });
  });
  CHECK(r.position(slab).y < height / 2);
  CHECK(lowest > 0);
  r.host.destroy(slab);
  r.run(8);
  CHECK(r.world[jelly].strain() < 0.1);
  CHECK(r.world[jelly].volume_ratio() > 0.95);
}

TEST_CASE("host ball and jelly trade momentum") {
  struct shot {
    real mass, radius, speed, softness;
  };
  const int substeps = GENERATE(1, 4);
  const auto [mass, radius, speed, softness] =
      GENERATE(shot{1, 0.25, 10, 60}, shot{1, 0.25, 10, 3}, shot{0.01, 0.05, 50, 30},
               shot{0.1, 0.1, 30, 10}, shot{100, 0.5, 10, 10});
  CAPTURE(substeps, mass, radius, speed, softness);
  rig r({.substeps = substeps, .gravity = 0});
  const soft_body_id jelly = r.add_block({.softness = softness});
  const host_id ball = r.add_ball(mass, radius, r.world[jelly].centre() - at(4.1, 0), at(speed, 0));
  double nearest = 1e9;
  r.run(0.5,
        [&, size = radius] { nearest = std::min(nearest, -r.overlap(jelly, ball, {}, size)); });
  CHECK(nearest < 0.02);  // It did not turn back in mid-air.
  CHECK(r.position(ball).x < r.world[jelly].centre().x);
  r.run(1.5);
  CHECK(r.overlap(jelly, ball, {}, radius) < 0.005);
  const vector momentum = r.world[jelly].momentum() + r.velocity(ball) * mass;
  CHECK(length(momentum - at(mass * speed, 0)) < 0.01 * mass * speed);
  CHECK(r.world[jelly].kinetic_energy() + r.kinetic_energy(ball) < mass * speed * speed / 2);
}

TEST_CASE("a fast host ball that misses a jelly is left alone") {
  rig r({.gravity = 0});
  const soft_body_id jelly = r.add_block({.softness = 10});
  const host_id ball = r.add_ball(0.1, 0.1, at(-6, r.top(jelly) + 0.16), at(50, 0));
  r.run(0.3);
  CHECK(length(r.velocity(ball) - at(50, 0)) < 0.01);
  CHECK(r.speed(jelly) < rest_speed);
}

TEST_CASE("a host slab bounces on jelly as one of the world's own does") {
  const int substeps = GENERATE(1, 4);
  CAPTURE(substeps);
  const material_of<hosted_world> springy{.softness = 40, .bias = 0.9};
  rig hosted({.substeps = substeps});
  rig own;
  double height = 0;
  for (rig* r : {&hosted, &own}) {
    r->add_floor();
    height = r->top(r->add_block(springy));
  }
  const host_id slab = hosted.add_slab(10, height);
  const jounce::body_id same = must(own.world.add_body(
      {.position = at(0, height + 0.1), .mass = 10, .shape = {.half_extents = at(2, 0.1, 1)}}));
  double apart = 0;
  hosted.run(2, [&] {
    own.run(1.0 / 60);
    apart = std::max<double>(apart, length(hosted.position(slab) - own.world[same].position()));
  });
  CHECK(apart < 0.015);
}

TEST_CASE("a tumbling host box gains no energy from jelly") {
  const real mass = GENERATE(0.05, 2, 50);
  CAPTURE(mass);
  rig r({.gravity = 0});
  const soft_body_id jelly = r.add_block({.softness = 10});
  const vector half = at(0.6, 0.15, 0.3);
  const host_id box = r.add({.half_extents = half,
                             .position = at(-3, 1.3),
                             .motion = conformance_motion::dynamic,
                             .mass = mass,
                             .velocity = at(4, 0),
                             .spin = spin_of(12)});
  const double energy = r.kinetic_energy(box);
  r.run(3);
  CHECK(r.world[jelly].momentum().x > 0.1 * std::min<double>(mass, 5));
  CHECK(length(r.world[jelly].momentum() + (r.velocity(box) - at(4, 0)) * mass) < 0.04 * mass);
  CHECK(r.world[jelly].kinetic_energy() + r.kinetic_energy(box) < energy);
  CHECK(r.overlap(jelly, box, half) < 0.005);
}

TEST_CASE("jelly pushes a host crate along the floor") {
  rig r;
  r.add_floor(0);
  const soft_body_id jelly = r.add_block({.softness = 5});
  const vector half = at(0.5, 0.8, 1);
  const host_id crate = r.add({.half_extents = half,
                               .position = at(2.6, 0.8),
                               .motion = conformance_motion::dynamic,
                               .mass = 3,
                               .surface = {.friction = 0}});
  r.run(1);
  must(r.world[jelly].set_velocity(at(2, 0)));
  const double momentum = r.world[jelly].momentum().x;
  r.run(2);
  CHECK(r.world[jelly].momentum().x + 3 * r.velocity(crate).x == Approx(momentum).epsilon(0.01));
  CHECK(r.velocity(crate).x > r.world[jelly].velocity().x - 0.05);
  CHECK(r.overlap(jelly, crate, half) < 0.005);
}

TEST_CASE("a stack of host slabs and jellies rests on the floor with its whole weight", "[long]") {
  rig r;
  const host_id floor = r.add_floor();
  const soft_body_id lower = r.add_block({.softness = 2});
  const double height = r.top(lower);
  const host_id first = r.add_slab(2, height);
  const host_id second = r.add_slab(3, height + 0.21);
  // In 3D the tower is 5 m high and 0.8 m deep, and without drag it sways for minutes.
  const soft_body_id upper = r.add_block({.softness = 2}, at(0, height + 0.42), 0, 1);
  r.run(16);
  CHECK(-r.force_on(floor).y == Approx((2 * r.world[lower].mass() + 5) * g).epsilon(0.02));
  CHECK(std::abs(r.slab_overlap(lower, first)) < 0.005);
  CHECK(std::abs(r.slab_overlap(upper, second)) < 0.005);
  CHECK(r.speed(upper) < (dim == 2 ? 5 : 10) * rest_speed);
}

TEST_CASE("jelly and its load ride a moving host platform") {
  rig r;
  const host_id platform = r.add_floor(1, conformance_motion::kinematic);
  const soft_body_id jelly = r.add_block({.softness = 5});
  const host_id slab = r.add_slab(2, r.top(jelly));
  const vector velocity = at(1.5, GENERATE(-1.0, 2.0));
  real share = 0;
  r.run(1, [&] { r.host.set_velocity(platform, velocity * (share += real(1) / 60)); });
  r.run(6);
  CHECK(length(r.world[jelly].velocity() - velocity) < 0.005);
  CHECK(length(r.velocity(slab) - velocity) < 0.005);
  CHECK(std::abs(r.overlap(jelly, platform, at(30, 0.5, 30))) < 0.005);
  CHECK(std::abs(r.slab_overlap(jelly, slab)) < 0.005);
}

TEST_CASE("the coupling holds in pixels with y down, and in centimetres with z up", "[long]") {
  const auto axes = []<int Dim>() {
    if constexpr (Dim == 2)
      return jounce::rotation<Dim, real>::by(180 * degree);
    else
      return jounce::rotation<Dim, real>::by({90 * degree, 0, 0});
  }.template operator()<dim>();
  check_slab_on_jelly({.metre = 100, .axes = axes}, 5, 30);
  check_jelly_on_slab({.metre = 100, .axes = axes}, 0.5, 60, 0);
}

TEST_CASE("crash dents the chassis and moves the wheels") {
  const real speed = GENERATE(2, 15);
  CAPTURE(speed);
  rig r;
  r.add({.half_extents = at(50, 1, 50), .position = at(0, -1)});
  r.add({.half_extents = at(1, 1, 1), .position = at(3 + speed, 1, -1.2)});
  const soft_body_id body = must(r.world.add_soft_body(
      must(make_lattice(jounce::box_region<dim, real>{.half_extents = at(2, 0.35, 0.85)},
                        {.spacing = 0.25, .reach = 1, .total_mass = 600 * (dim - 1)})),
      {.youngs_modulus = 6e6, .damping_time = 0.01, .yield_strain = 0.05, .interior_strength = 1},
      {.position = at(0, 0.65), .velocity = at(speed, 0)}));
  auto car = r.world[must(r.world.add_car({.height = 0.65, .soft_chassis = body}))];
  const auto wheelbase = [&] {
    return length(car.wheel(0).pose.position - car.wheel(dim - 1).pose.position);
  };
  r.run(0.9);
  CHECK(r.world[body].dent() == 0);
  const double sound = wheelbase();
  r.run(1.5);
  CHECK((r.world[body].dent() > 0) == (speed > 5));
  CHECK((wheelbase() < sound - 0.01) == (speed > 5));

  const vector stopped = r.world[body].centre();
  car.drive({.throttle = -1});
  r.run(2);
  CHECK(length(r.world[body].centre() - stopped) > 4);
}

}  // namespace coupling
