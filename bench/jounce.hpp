// A scene's blocks in a Jounce world, over any backend.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <vector>

#include <jounce/jounce.hpp>

#include "driver.hpp"

namespace bench {

template <class T>
T must(jounce::result<T> outcome) {
  if (!outcome) throw std::runtime_error(outcome.error().message);
  return *std::move(outcome);
}

/// Default settings but for sleeping.
template <class World>
void keep_awake(World& world) {
  auto settings = world.settings();
  settings.sleeping = false;
  world.set_settings(settings);
}

template <class World>
std::vector<jounce::soft_body_id> add_blocks(World& world, const scene& setup) {
  keep_awake(world);
  std::vector<jounce::soft_body_id> blocks;
  for (const jounce::vec2 offset : setup.offsets) {
    blocks.push_back(must(world.add_soft_body(
        setup.lattice, {.softness = setup.softness},
        {.position = offset - setup.lattice.origin(), .surface = {.friction = friction}})));
  }
  return blocks;
}

template <class World>
cell_state read_cell(const World& world, jounce::soft_body_id block, std::size_t cell) {
  const auto state = world[block].cell(static_cast<std::uint32_t>(cell));
  return {state.position, state.velocity};
}

/// On the built-in scenery.
struct jounce_engine {
  jounce::world2 world;
  std::vector<jounce::soft_body_id> blocks;

  explicit jounce_engine(const scene& setup) : blocks(add_blocks(world, setup)) {
    for (const wall& box : setup.walls)
      must(world.backend().add_box({box.centre, box.half_size},
                                   {.surface = {.friction = friction}}));
  }
  void step() { world.step(time_step); }
  [[nodiscard]] cell_state cell(std::size_t block, std::size_t cell) const {
    return read_cell(world, blocks[block], cell);
  }
};

}  // namespace bench
