// A scene's blocks in a Jounce world, over any backend.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <jounce/jounce.hpp>

#include "driver.hpp"

namespace bench {

/// Default settings but for sleeping.
template <class World>
void keep_awake(World& world) {
  auto settings = world.settings();
  settings.sleeping = false;
  world.set_settings(settings);
}

template <class World, int Dim>
std::vector<jounce::soft_body_id> add_blocks(World& world, const basic_scene<Dim>& setup) {
  keep_awake(world);
  const auto made_of = setup.youngs_modulus > 0
                           ? jounce::material<float>{.youngs_modulus = setup.youngs_modulus}
                           : jounce::material<float>{.softness = setup.softness};
  std::vector<jounce::soft_body_id> blocks;
  for (const auto& offset : setup.offsets) {
    blocks.push_back(must(world.add_soft_body(
        setup.lattice, made_of,
        {.position = offset - setup.lattice.origin(), .surface = {.friction = friction}})));
  }
  return blocks;
}

template <class World>
basic_cell_state<World::dimension> read_cell(const World& world, jounce::soft_body_id block,
                                             std::size_t cell) {
  const auto state = world[block].cell(static_cast<std::uint32_t>(cell));
  return {state.position, state.velocity};
}

/// The heap, adding up in `held` the bytes that are in use.
inline jounce::allocator counting_allocator(std::size_t& held) {
  return {.allocate =
              [](void* total, std::size_t bytes, std::size_t alignment) {
                void* block = jounce::allocator{}.allocate(nullptr, bytes, alignment);
                if (block != nullptr) *static_cast<std::size_t*>(total) += bytes;
                return block;
              },
          .release =
              [](void* total, void* block, std::size_t bytes, std::size_t alignment) {
                *static_cast<std::size_t*>(total) -= bytes;
                jounce::allocator{}.release(nullptr, block, bytes, alignment);
              },
          .context = &held};
}

/// On the built-in scenery.
template <int Dim>
struct basic_jounce_engine {
  std::size_t held = 0;
  jounce::world<Dim, float> world{counting_allocator(held)};
  std::vector<jounce::soft_body_id> blocks;
  std::vector<jounce::host_id> walls;

  explicit basic_jounce_engine(const basic_scene<Dim>& setup) : blocks(add_blocks(world, setup)) {
    auto& scenery = world.backend();
    const jounce::shape_settings<Dim, float> rough{.surface = {.friction = friction}};
    for (const auto& box : setup.walls)
      walls.push_back(must(scenery.add_box({box.centre, box.half_extents}, rough)));
    if constexpr (Dim == 2) {
      for (const auto& part : setup.drum.parts)
        must(scenery.set_velocity(must(scenery.add_polygon({part}, rough)), {}, setup.drum.spin));
    }
  }
  void shake(float velocity) {
    for (const jounce::host_id id : walls) must(world.backend().set_velocity(id, {velocity, 0}));
  }
  void step() { must(world.step(time_step)); }
  [[nodiscard]] basic_cell_state<Dim> cell(std::size_t block, std::size_t cell) const {
    return read_cell(world, blocks[block], cell);
  }
  /// Scenery, contacts, scratch space and spare capacity included.
  [[nodiscard]] std::size_t bytes() const { return held + sizeof(world); }
};
using jounce_engine = basic_jounce_engine<2>;

}  // namespace bench
