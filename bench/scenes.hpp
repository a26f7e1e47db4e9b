// The scenes as plain data, the same for every engine. Metres, kilograms and seconds; y is up.
#pragma once

#include <algorithm>
#include <array>
#include <numbers>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <jounce/lattice/make_lattice.hpp>

namespace bench {

inline constexpr float time_step = 1.0f / 60;
inline constexpr float gravity = 9.81f;
inline constexpr float friction = 0.6f;  ///< Of every contact.
inline constexpr float spacing = 0.25f;
inline constexpr float cell_mass = 0.1f;
inline constexpr float cell_radius = 0.55f * spacing;
inline constexpr float cell_density =
    cell_mass / (std::numbers::pi_v<float> * cell_radius * cell_radius);

/// A fixed, upright box.
struct wall {
  jounce::vec2 centre;
  jounce::vec2 half_size;
};

/// Copies of one block of pinned cells, among walls.
struct scene {
  std::string name;
  jounce::lattice2 lattice;
  /// One for each block, whose cells start at offset + lattice_cell::position.
  std::vector<jounce::vec2> offsets;
  std::vector<wall> walls;
  float softness = 0;  ///< For Jounce. The peers' joints have no such setting.
  int steps = 0;
};

inline jounce::lattice2 make_block(int cells_a_side) {
  auto block = jounce::make_lattice(jounce::block_region2{.cells = {cells_a_side, cells_a_side}},
                                    {.spacing = spacing, .reach = 2, .cell_mass = cell_mass});
  if (!block) throw std::runtime_error(block.error().message);
  return *std::move(block);
}

/// The offset that stands a block with the middle of its underside at `place`.
inline jounce::vec2 standing_at(const jounce::lattice2& block, jounce::vec2 place) {
  const auto [left, right] =
      std::ranges::minmax(block.cells(), {}, [](const auto& cell) { return cell.position.x; });
  const float bottom = block.cells().front().position.y - cell_radius;
  return place - jounce::vec2{(left.position.x + right.position.x) / 2, bottom};
}

/// Its top is at y = 0.
inline constexpr wall floor_slab{{0, -1}, {50, 1}};

inline scene block_on_floor(int cells_a_side, int steps) {
  jounce::lattice2 block = make_block(cells_a_side);
  const jounce::vec2 offset = standing_at(block, {0, 0});
  return {.name = "block" + std::to_string(cells_a_side),
          .lattice = std::move(block),
          .offsets = {offset},
          .walls = {floor_slab},
          .softness = 1,
          .steps = steps};
}

/// Ten rows of ten blocks fall into a bin. Rows are staggered like bricks, so that they mesh.
inline scene pile() {
  jounce::lattice2 block = make_block(8);
  std::vector<jounce::vec2> offsets;
  for (int row = 0; row < 10; ++row) {
    for (int column = 0; column < 10; ++column) {
      const float x = 2.5f * (static_cast<float>(column) - (row % 2 == 0 ? 4.75f : 4.25f));
      offsets.push_back(standing_at(block, {x, 0.5f + 2.0f * static_cast<float>(row)}));
    }
  }
  return {.name = "pile",
          .lattice = std::move(block),
          .offsets = std::move(offsets),
          .walls = {floor_slab, {{-14.25f, 15}, {1, 15}}, {{14.25f, 15}, {1, 15}}},
          .softness = 10,
          .steps = 300};
}

inline const std::array<scene, 3>& scenes() {
  static const std::array all{block_on_floor(32, 600), block_on_floor(100, 300), pile()};
  return all;
}

}  // namespace bench
