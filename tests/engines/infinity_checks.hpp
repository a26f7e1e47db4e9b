// Host bodies with infinite mass or friction. Include it once, after the engine's ENGINE_host.hpp.
#pragma once

#include <limits>

#include "engines/rig.hpp"

namespace coupling {

#if defined(HOST_PINS_BODIES)
TEST_CASE("jelly trades angular momentum with a host body that may only turn") {
  const real mass = GENERATE(0.1, 2, 100);
  CAPTURE(mass);
  rig r({.gravity = 0});
  const soft_body_id jelly = r.add_block({.softness = 10}, at(2, 0.3));
  const host_id plank =
      r.add({.half_extents = at(4, 0.1, 1), .motion = conformance_motion::dynamic, .mass = mass});
  r.host.lock_position(plank);
  must(r.world[jelly].set_velocity(at(0, -2)));
  const double energy = r.world[jelly].kinetic_energy();
  const auto jelly_momentum = [&] {  // About the pivot.
    return r.world[jelly].angular_momentum() +
           cross(r.world[jelly].centre(), r.world[jelly].momentum());
  };
  const auto before = jelly_momentum();
  r.run(0.6);
  const auto state = r.state(plank);
  const auto planks = jounce::detail::inverted(state.inverse_inertia) * state.spin;
  using jounce::detail::dot;
  using jounce::detail::magnitude;
  CHECK(length(state.position) == 0);
  CHECK(dot(planks, before) > 0);
  CHECK(magnitude(jelly_momentum() + planks - before) < 0.03 * magnitude(before));
  CHECK(r.world[jelly].kinetic_energy() + r.kinetic_energy(plank) < energy);
  CHECK(r.overlap(jelly, plank, at(4, 0.1, 1)) < 0.01);
}
#endif

template <class Host>
constexpr bool friction_must_be_finite = requires {
  Host::friction_must_be_finite;
};
inline constexpr real greatest_float = std::numeric_limits<float>::max();

TEST_CASE("ground with infinite friction holds a jelly as any rougher than the jelly does") {
  const auto slide = [](real friction) {
    rig r;
    r.add_floor(friction);
    const soft_body_id jelly = r.add_block({.softness = 5});
    must(r.world[jelly].set_velocity(at(2, 0)));
    r.run(0.5);
    return r.world[jelly].centre();
  };
  CHECK(slide(greatest_float) == slide(2));
  if (!friction_must_be_finite<engine_host>)
    CHECK(slide(std::numeric_limits<real>::infinity()) == slide(2));
}

TEST_CASE("ground with infinite friction supports a host slab under a jelly") {
  rig r;
  r.add_floor(greatest_float);
  const host_id slab = r.add_slab(2, 0);
  r.run(0.5);
  const soft_body_id jelly = r.add_block({.softness = 3}, at(0, r.position(slab).y + 0.1));
  r.run(2);
  CHECK(-r.force_on(slab).y == Approx(r.world[jelly].mass() * g).epsilon(0.02));
}

}  // namespace coupling
