// The scenes as plain data, the same for every engine. Metres, kilograms and seconds; y is up.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include <jounce/lattice/make_lattice.hpp>
#include <jounce/math/rotation.hpp>

namespace bench {

inline constexpr float time_step = 1.0f / 60;
inline constexpr float gravity = 9.81f;
inline constexpr float friction = 0.6f;  ///< Of every contact.
inline constexpr float spacing = 0.25f;
inline constexpr float cell_mass = 0.1f;
inline constexpr float cell_radius = 0.55f * spacing;
inline constexpr float cell_density =
    cell_mass / (std::numbers::pi_v<float> * cell_radius * cell_radius);

template <class T>
T must(jounce::result<T> outcome) {
  if (!outcome) throw std::runtime_error(outcome.error().message);
  return *std::move(outcome);
}
inline void must(jounce::status outcome) {
  if (!outcome) throw std::runtime_error(outcome.error().message);
}

/// A fixed, upright box.
template <int Dim>
struct basic_wall {
  jounce::vec<Dim, float> centre;
  jounce::vec<Dim, float> half_extents;
};
using wall = basic_wall<2>;

/// Convex parts that turn together about zero, whatever is in their way.
struct drum {
  std::vector<std::array<jounce::vec2, 4>> parts{};
  float spin = 0;  ///< Radians a second.
};

/// Copies of one block of pinned cells, among walls.
template <int Dim>
struct basic_scene {
  std::string name{};
  jounce::lattice<Dim, float> lattice{};
  /// One for each block, whose cells start at offset + lattice_cell::position.
  std::vector<jounce::vec<Dim, float>> offsets{};
  std::vector<basic_wall<Dim>> walls{};
  bench::drum drum{};  ///< 2D only.
  float softness = 0;  ///< For Jounce. The peers' joints have no such setting.
  int untimed_steps = 0;
  int steps = 0;
  bool is_shaken = false;    ///< The walls move at `shake_velocity`.
  float youngs_modulus = 0;  ///< For Jounce, in place of `softness`.
};
using scene = basic_scene<2>;
using scene3 = basic_scene<3>;

/// Along x, in one step of a swing of 3 cm each way at 2 Hz. That is up to half of gravity, so a
/// block keeps its grip and never stops deforming.
inline float shake_velocity(int step) {
  constexpr float rate = 4 * std::numbers::pi_v<float>;
  return 0.03f * rate * std::sin(rate * time_step * (static_cast<float>(step) + 0.5f));
}

template <int Dim>
basic_scene<Dim> shaken(basic_scene<Dim> still) {
  still.name += "_shaken";
  still.is_shaken = true;
  return still;
}

inline constexpr jounce::lattice_def<float> cell_def{
    .spacing = spacing, .reach = 2, .cell_mass = cell_mass};

inline jounce::lattice2 make_block(int cells_a_side) {
  return must(make_lattice(jounce::block_region2{.cells = {cells_a_side, cells_a_side}}, cell_def));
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

/// Adds a bin 26.5 m wide, with the middle of its floor at (x, 0).
inline void add_bin(std::vector<wall>& walls, float x) {
  walls.push_back({{x, -1}, {15.25f, 1}});
  for (const float side : {-14.25f, 14.25f}) walls.push_back({{x + side, 15}, {1, 15}});
}

/// Ten rows of ten blocks fall into each bin. Rows are staggered like bricks, so that they mesh.
inline scene piles(const std::string& name, int bins) {
  scene made{.name = name, .lattice = make_block(8), .softness = 10, .steps = 300};
  for (int bin = 0; bin < bins; ++bin) {
    const auto middle = static_cast<float>(16 * (2 * bin + 1 - bins));
    add_bin(made.walls, middle);
    for (int row = 0; row < 10; ++row) {
      for (int column = 0; column < 10; ++column) {
        const float x = 2.5f * (static_cast<float>(column) - (row % 2 == 0 ? 4.75f : 4.25f));
        made.offsets.push_back(
            standing_at(made.lattice, {middle + x, 0.5f + 2.0f * static_cast<float>(row)}));
      }
    }
  }
  return made;
}

inline scene pile() {
  return piles("pile", 1);
}

/// It sags less than twice as far as the pile in Box2D 3.
inline scene firm_pile() {
  scene made = pile();
  made.softness = 1;
  return made;
}

/// As many piles as make a million joints, so that a joint has the same work as in one.
inline scene million() {
  const std::size_t joints_a_pile = 100 * make_block(8).joints().size();
  return piles("million", static_cast<int>(1'000'000 / joints_a_pile + 1));
}

/// 500 discs tumble in a drum of 24 staves and 6 paddles.
inline scene blobs() {
  scene made{.name = "blobs",
             .lattice = must(make_lattice(jounce::ball_region2{.radius = 0.58f}, cell_def)),
             .drum = {.spin = 0.4f},
             .softness = 1,
             .steps = 300};
  constexpr float radius = 20;
  constexpr float stave_angle = 2 * std::numbers::pi_v<float> / 24;
  for (int i = 0; i < 24; ++i) {
    const auto at = [&](float staves, float distance) {
      return jounce::rotation2::by((static_cast<float>(i) + staves) * stave_angle) *
             jounce::vec2{distance, 0};
    };
    made.drum.parts.push_back({at(0, radius), at(0, radius + 1), at(1, radius + 1), at(1, radius)});
    if (i % 4 != 0) continue;
    made.drum.parts.push_back(
        {at(-0.1f, radius - 2), at(-0.1f, radius), at(0.1f, radius), at(0.1f, radius - 2)});
  }
  for (int row = -15; row <= 15; ++row) {
    for (int column = -15; column <= 15; ++column) {
      const jounce::vec2 place{1.35f * (static_cast<float>(column) + (row % 2 == 0 ? 0 : 0.5f)),
                               1.2f * static_cast<float>(row)};
      if (length(place) < radius - 2.8f && made.offsets.size() < 500) made.offsets.push_back(place);
    }
  }
  return made;
}

/// Blocks of 16 by 16 cells on shelves, 16 to each, for the plot of cost against size.
inline scene shelves(int count) {
  scene made{.lattice = make_block(16),
             .softness = 1,
             .untimed_steps = 4,
             .steps = std::clamp(4096 / count, 16, 300)};
  made.name =
      "size" + std::to_string(static_cast<std::size_t>(count) * made.lattice.joints().size());
  for (int i = 0; i < count; ++i) {
    const int shelf = i / 16;
    const auto y = static_cast<float>(6 * shelf);
    if (i % 16 == 0)
      made.walls.push_back({floor_slab.centre + jounce::vec2{0, y}, floor_slab.half_extents});
    made.offsets.push_back(standing_at(made.lattice, {5 * (static_cast<float>(i % 16) - 7.5f), y}));
  }
  return made;
}

/// The scenes that every 2D engine runs.
inline const std::array<scene, 3>& scenes() {
  static const std::array all{block_on_floor(32, 600), block_on_floor(100, 300), pile()};
  return all;
}

}  // namespace bench
