#include "support/worlds.hpp"
#include "trust/busy_scene.hpp"

namespace {

using namespace testing;

/// Keeps the sum of the bytes in use.
jounce::allocator counting(std::size_t& held) {
  return {[](void* sum, std::size_t bytes, std::size_t alignment) {
            *static_cast<std::size_t*>(sum) += bytes;
            return jounce::allocator{}.allocate(nullptr, bytes, alignment);
          },
          [](void* sum, void* block, std::size_t bytes, std::size_t alignment) {
            *static_cast<std::size_t*>(sum) -= bytes;
            jounce::allocator{}.release(nullptr, block, bytes, alignment);
          },
          &held};
}

/// Every two seconds a block is dropped on a crate, cut and removed, and a car drives off and is
/// removed. Beside them a block, a crate and a parked car stand awake throughout.
void soak(int minutes) {
  std::size_t held = 0;
  world2f world(counting(held));
  set_up(world);
  add_floor(world);
  const auto cells = block_lattice<world2f>(2, 4, 4, 0.25);
  const auto add_crate = [&](float x) {
    return must(world.add_body({.position = {x, 0.25}, .shape = {{0.25, 0.25}}}));
  };
  const jounce::soft_body_id block = add_block(world, cells, {.softness = 10}, {-10, 0});
  const jounce::body_id crate = add_crate(-15);
  const jounce::vehicle_id parked = must(world.add_car({.position = {-20, 0}}));
  must(world[parked].drive({.handbrake = 1}));

  const auto play = [&](int seconds) {
    for (int round = 0; round < seconds / 2; ++round) {
      const jounce::body_id anvil = add_crate(0.4);
      add_block(world, cells, {.yield_strain = 0.05, .break_strain = 0.5}, {0, 2});
      const jounce::vehicle_id car = must(world.add_car({.position = {10, 0}}));
      must(world[car].drive({.throttle = 1}));
      run(world, 1);
      must(world.cut({{0.4, -1}, {0.4, 3}}));
      run(world, 1);
      world.each_soft_body([&](jounce::soft_body_id id) {
        if (id != block) must(world.remove(id));
      });
      must(world.remove(world[car].chassis()));
      must(world.remove(anvil));
    }
  };
  const auto places = [&] {
    return std::array{world[block].centre(), world[crate].position(),
                      world[world[parked].chassis()].position()};
  };
  play(30);
  const std::size_t held_at_first = held;
  const auto first = places();
  play(60 * minutes);
  CHECK(held == held_at_first);
  for (std::size_t i = 0; i < first.size(); ++i) CHECK(length(places()[i] - first[i]) < 0.001);
  must(world.restore(trust::snapshot_of(world)));
}

}  // namespace

TEST_CASE("a busy minute leaves no drift and no growth in memory", "[trust]") {
  soak(1);
}

TEST_CASE("a busy hour leaves no drift and no growth in memory", "[.soak]") {
  soak(60);
}
