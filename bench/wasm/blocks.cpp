// Blocks on a shaken floor, as a WebAssembly module for compare.cjs, which sets up the same in
// Rapier.
#include <cstdint>
#include <optional>
#include <vector>

#include <jounce/jounce.hpp>

namespace {

template <int Dim>
struct blocks {
  using vector = jounce::vec<Dim, float>;

  jounce::world<Dim, float> world;
  jounce::host_id floor;
  jounce::lattice<Dim, float> lattice;
  std::vector<jounce::soft_body_id> bodies;

  blocks(int side, float spacing, float friction) {
    world.set_settings({.sleeping = false});
    vector half_extents{100, 1};
    if constexpr (Dim == 3) half_extents.z = 100;
    floor = *world.backend().add_box({{0, -1}, half_extents}, {.surface = {.friction = friction}});
    jounce::block_region<Dim, float> block;
    block.cells.fill(side);
    lattice = *make_lattice(block, {.grid = jounce::grid::square, .spacing = spacing});
  }
};

std::optional<blocks<2>> flat;
std::optional<blocks<3>> solid;

template <class Visit>
auto with_scene(Visit visit) {
  return flat ? visit(*flat) : visit(*solid);
}

}  // namespace

extern "C" {

/// Each block will have `side` cells along every axis.
void start_scene(int dimensions, int side, float spacing, float friction) {
  flat.reset();
  solid.reset();
  if (dimensions == 2)
    flat.emplace(side, spacing, friction);
  else
    solid.emplace(side, spacing, friction);
}

/// With the centre of its first cell at this height.
void add_block(float height, float modulus, float density, float friction) {
  with_scene([&](auto& scene) {
    auto place = -(scene.lattice.origin() + scene.lattice.cells().front().position);
    place.y += height;
    scene.bodies.push_back(
        *scene.world.add_soft_body(scene.lattice, {.youngs_modulus = modulus, .density = density},
                                   {.position = place, .surface = {.friction = friction}}));
  });
}

/// False if it failed.
bool step(float seconds, float floor_velocity) {
  return with_scene([&](auto& scene) {
    return scene.world.backend().set_velocity(scene.floor, {floor_velocity, 0}) &&
           scene.world.step(seconds);
  });
}

float height_of(std::uint32_t block, std::uint32_t cell) {
  return with_scene(
      [&](auto& scene) { return scene.world[scene.bodies[block]].cell(cell).position.y; });
}
}
