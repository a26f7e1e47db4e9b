#include <limits>

#include "support/worlds.hpp"

namespace {

using namespace jounce;
using namespace testing;

// An engine with one falling particle of 2 kg, and only the functions that are required.
struct particle {
  host_body<2, float> state{.position = {0, -1}, .inverse_mass = 0.5, .acceleration = {0, -9.81}};
  vec2 force{};
  bool lies = false;

  std::optional<host_body<2, float>> read(host_id /*body*/) const {
    host_body<2, float> told = state;
    if (lies) told.velocity.x = std::numeric_limits<float>::quiet_NaN();
    return told;
  }
  static std::optional<cast_hit<2, float>> cast(const cast_query<2, float>& /*query*/) {
    return {};
  }
  void apply(host_id /*body*/, vec2 given, float /*torque*/) { force = given; }

  void step(float seconds) {
    state.velocity +=
        (state.acceleration + std::exchange(force, {}) * state.inverse_mass) * seconds;
    state.position += state.velocity * seconds;
  }
};

// The same, with a floor for cells.
struct particle_and_floor : particle {
  bool floor_lies = false;

  void contacts(const contact_query<2, float>& query, sink<contact<2, float>>& found) const {
    for (std::uint32_t i = 0; i < query.probes.size(); ++i) {
      found.add({i, {query.probes[i].centre.x, 0}, {0, 1}});
      if (floor_lies) found.add({i, {std::numeric_limits<float>::quiet_NaN(), 0}, {0, 1}});
    }
  }
};

template <class World>
void hang_particle(World& world) {
  must(world.add_joint({.b = must(world.add_host_body(1))}, {.stiffness = 200, .damping = 30}));
}
template <class World>
void settle(World& world) {
  run(world, 3, 60, [&](double) { world.backend().step(1.0f / 60); });
}

TEST_CASE("a backend with only read, cast and apply holds a joint") {
  world<2, float, particle> world;
  hang_particle(world);
  settle(world);
  CHECK(-1 - world.backend().state.position.y == Approx(2 * g / 200).epsilon(0.005));
}

TEST_CASE("a backend that gives NaN is reported and poisons nothing") {
  world<2, float, particle_and_floor> world;
  set_up(world);
  hang_particle(world);
  const soft_body_id jelly = add_block(world, block_lattice<world2f>(), {.softness = 10});
  settle(world);
  const vec2 centre = world[jelly].centre();

  bool& lies = GENERATE(true, false) ? world.backend().lies : world.backend().floor_lies;
  lies = true;
  for (int i = 0; i < 5; ++i) {
    CHECK(world.step(1.0f / 60).error().code == error_code::bad_backend);
    world.backend().step(1.0f / 60);
  }
  lies = false;
  settle(world);
  CHECK(length(world[jelly].centre() - centre) < 0.001);
  CHECK(-1 - world.backend().state.position.y == Approx(2 * g / 200).epsilon(0.005));
}

}  // namespace
