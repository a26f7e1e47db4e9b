// Hashes of what busy scenes show through the public API. They prove no physics: they show that a
// change which was meant to keep every bit did so. One that changes results must update them.
#include <bit>

#include "support/worlds.hpp"
#include "trust/busy_scene.hpp"

// The release's programs have a CHECK of their own, which must not take the place of Catch2's.
#pragma push_macro("CHECK")
#undef CHECK
#include "release/1.0.0/ball_engine.hpp"
#pragma pop_macro("CHECK")

namespace {

using namespace testing;

template <class World>
void add_to_hash(std::uint64_t& hash, const World& world) {
  // A sum, so that the order of the visits does not matter.
  std::uint64_t sum = 0;
  const auto add = [&](const vector_of<World>& v) {
    for (int k = 0; k < World::dimension; ++k)
      sum += std::rotl(std::bit_cast<std::uint64_t>(v[k] + 0.0) * 0x9E3779B97F4A7C15U, 29 + k);
  };
  world.each_soft_body([&](jounce::soft_body_id id) {
    world[id].each_cell([&](const auto& cell) { add(cell.position); });
  });
  world.each_body([&](jounce::body_id id) { add(world[id].position()); });
  hash = hash * 31 + sum;
}

template <class World>
std::uint64_t hash_of_busy_scene(int min_substeps) {
  World world;
  trust::busy_scene<World> scene;
  scene.add_all(world);
  auto settings = world.settings();
  settings.min_substeps = min_substeps;
  must(world.set_settings(settings));
  std::uint64_t hash = 0;
  for (int frame = 0; frame < 150; ++frame) {
    scene.play(world, frame);
    add_to_hash(hash, world);
  }
  return hash;
}

}  // namespace

TEST_CASE("busy scenes give their golden hashes", "[trust]") {
  CHECK(hash_of_busy_scene<world2f>(4) == 0x61C775804F6B1889U);
  CHECK(hash_of_busy_scene<world3d>(4) == 0x72A49AA70A5A5D75U);
  // With the same substeps for everything.
  CHECK(hash_of_busy_scene<world2d>(48) == 0x1EF83A96701CC5A2U);
  CHECK(hash_of_busy_scene<world3f>(48) == 0x246169B287B9F209U);
}

TEST_CASE("a scene on a host gives its golden hash", "[trust]") {
  release::ball_engine engine{.balls = {{{0.5F, 3}}, {{1, 5}, {-1, 0}}, {{-3, 2}}, {{9, 1}}}};
  release::ball_world world(release::ball_backend{&engine});
  add_block(world, block_lattice<world2f>(2, 6, 5, 0.25), {.softness = 5, .yield_strain = 0.05});
  const auto crate = must(world.add_body({.position = {-2, 2}, .shape = {{0.25, 0.25}}}));
  must(world.add_joint({must(world.add_host_body(3)), crate}));
  const auto car = must(world.add_car({.position = {4, 0}}));
  must(world[car].drive({.throttle = 1}));
  std::uint64_t hash = 0;
  for (int frame = 0; frame < 150; ++frame) {
    release::run_with_engine(world, 1);
    add_to_hash(hash, world);
  }
  CHECK(hash == 0xDC115C69CDE31E70U);
}
