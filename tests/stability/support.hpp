// What the tests of stability share.
#pragma once

#include "support/worlds.hpp"

namespace testing {

/// Kinetic, and potential above y = 0. It leaves out the spin of rigid bodies and all that springs
/// hold, so it can only fall short of the whole.
template <class World>
double energy_of(const World& world) {
  const double gravity = -world.settings().gravity.y;
  double sum = 0;
  world.each_soft_body([&](jounce::soft_body_id id) {
    sum += world[id].kinetic_energy() + world[id].mass() * gravity * world[id].centre().y;
  });
  world.each_body([&](jounce::body_id id) {
    const auto body = world[id];
    if (body.soft_body()) return;
    sum += body.mass() * (dot(body.velocity(), body.velocity()) / 2 + gravity * body.position().y);
  });
  return sum;
}

/// Of any cell or rigid body.
template <class World>
double top_speed(const World& world) {
  double top = 0;
  world.each_soft_body([&](jounce::soft_body_id id) { top = std::max(top, top_speed(world, id)); });
  world.each_body(
      [&](jounce::body_id id) { top = std::max<double>(top, length(world[id].velocity())); });
  return top;
}

/// Steps at 60 Hz, and checks that the solver needs no help from the energy guard.
template <class World, class EachStep>
void run_unguarded(World& world, double seconds, EachStep each_step, int allowed_steps = 0) {
  int guarded_steps = 0;
  run(world, seconds, 60, [&](double) {
    guarded_steps += world.events().excess_energy.empty() ? 0 : 1;
    each_step();
  });
  CHECK(guarded_steps <= allowed_steps);
}
template <class World>
void run_unguarded(World& world, double seconds) {
  run_unguarded(world, seconds, [] {});
}

/// Whether it keeps still for two seconds on end, within so many. One instant would not show that,
/// since a body can topple or fold slowly.
template <class World>
bool comes_to_rest(World& world, jounce::soft_body_id body, int seconds) {
  int still_steps = 0;
  for (int second = 0; second < seconds && still_steps < 120; ++second) {
    run_unguarded(world, 1,
                  [&] { still_steps = top_speed(world, body) < rest_speed ? still_steps + 1 : 0; });
  }
  return still_steps >= 120;
}

}  // namespace testing
