// What the peers have no counterpart for: cuts, dents, tears and skins.
#include <cmath>
#include <cstdint>
#include <vector>

#include "jounce.hpp"

namespace bench {
namespace {

using jounce::vec2;

/// Reports the state of all the pieces in a world, and gives how many joints they have.
std::size_t count_pieces(benchmark::State& state, const jounce::world2& world) {
  double mass = 0;
  double moment = 0;
  std::size_t joints = 0;
  world.each_soft_body([&](jounce::soft_body_id id) {
    const auto piece = world[id];
    mass += static_cast<double>(piece.mass());
    moment += static_cast<double>(piece.mass() * piece.centre().y);
    joints += piece.joint_count();
    state.counters["kinetic_joules"].value += static_cast<double>(piece.kinetic_energy());
    state.counters["pieces"].value += 1;
  });
  state.counters["height_metres"] = moment / mass;
  count_joints(state, joints);
  return joints;
}

/// block100, after the half second in which it takes its own weight.
struct standing_block : jounce_engine {
  static constexpr std::size_t side = 100;

  standing_block() : jounce_engine(block_on_floor(side, 0)) {
    for (int i = 0; i < 30; ++i) step();
  }

  /// Dices it from the top, in tiles 5 cells wide and 3 high. An even stroke goes under a tile and
  /// the next goes up its far side, which frees it. The tiles stay to lean on each other.
  void cut(std::size_t stroke) {
    constexpr std::size_t tiles_a_row = side / 5;
    const std::size_t tile = stroke / 2;
    const std::size_t row_below = side - 4 - 3 * (tile / tiles_a_row);
    const std::size_t first = row_below * side + 5 * (tile % tiles_a_row);
    const vec2 left = cell(0, first).position + vec2{-0.7f, 0.4f} * spacing;
    const vec2 right = cell(0, first + 4).position + vec2{0.7f, 0.4f} * spacing;
    must(stroke % 2 == 0
             ? world.cut({left, right})
             : world.cut({right - vec2{0, 0.2f} * spacing, right + vec2{0, 3} * spacing}));
  }
};

struct shredded_block : standing_block {
  std::size_t strokes = 0;

  void step() {
    cut(strokes++);
    standing_block::step();
  }
};

constexpr std::size_t shred_steps = 160;

/// A cut before every step. The ratio is to the median step of an uncut block.
void shred(benchmark::State& state) {
  step_times ordinary(shred_steps);
  for (int repeat = 0; repeat < 2; ++repeat) {
    standing_block whole;
    for (std::size_t i = 0; i < shred_steps; ++i) ordinary.measure(i, [&] { whole.step(); });
  }
  const step_times shredding = time_each_step<shredded_block>(
      state, [&](const shredded_block& block) { count_pieces(state, block.world); });
  state.counters["worst_step_ratio"] = shredding.percentile(100) / ordinary.percentile(50);
}

constexpr std::size_t skin_steps = 100;

/// The time is that of update_skin alone, after each step of block100.
void skin(benchmark::State& state) {
  const jounce::lattice2 cells = make_block(standing_block::side);
  const vec2 margin{spacing / 2, spacing / 2};
  const vec2 lower = cells.origin() + cells.cells().front().position - margin;
  const vec2 upper = cells.origin() + cells.cells().back().position + margin;
  const vec2 outline[] = {lower, {upper.x, lower.y}, upper, {lower.x, upper.y}};
  auto surface = must(make_skin(outline, cells));
  standing_block block;
  step_times stepping(skin_steps);
  step_times skinning(skin_steps);
  std::size_t i = 0;
  for ([[maybe_unused]] auto frame : state) {
    state.PauseTiming();
    stepping.measure(i, [&] { block.step(); });
    state.ResumeTiming();
    skinning.measure(i++, [&] { must(block.world.update_skin(block.blocks[0], surface, 0.5f)); });
  }
  count_joints(state, cells.joints().size());
  state.counters["share_of_step"] = skinning.percentile(50) / stepping.percentile(50);
  state.counters["vertices"] = static_cast<double>(surface.positions().size());
}

/// A ring whose radius wanders by up to 30%, differently for each `seed`.
std::vector<vec2> lumpy_ring(vec2 centre, float radius, int seed) {
  std::vector<vec2> ring;
  const auto phase = static_cast<float>(seed);
  const auto lobes = static_cast<float>(3 + seed % 4);
  for (int i = 0; i < 48; ++i) {
    const float angle = static_cast<float>(i) * std::numbers::pi_v<float> / 24;
    const float lumps = 0.2f * std::sin(lobes * angle + phase) + 0.1f * std::sin(2 * angle - phase);
    ring.push_back(centre + jounce::rotation2::by(angle) * vec2{radius * (1 + lumps), 0});
  }
  return ring;
}

/// Fifty outlines, each with two holes and a gash, are thrown into a bin, where they dent and tear.
void sprites(benchmark::State& state) {
  scene bin;
  add_bin(bin.walls, 0);
  jounce_engine simulation(bin);
  jounce::world2& world = simulation.world;
  std::size_t made_joints = 0;
  for (int i = 0; i < 50; ++i) {
    const std::vector<vec2> outline = lumpy_ring({}, 1.6f, i);
    const std::vector<vec2> holes[] = {lumpy_ring({-0.5f, 0.2f}, 0.3f, i + 1),
                                       lumpy_ring({0.5f, -0.2f}, 0.25f, i + 2)};
    const auto cells = must(make_lattice(jounce::outline_region2{outline, holes}, cell_def));
    made_joints += cells.joints().size();
    const int row = i / 6;
    const vec2 place{4.3f * (static_cast<float>(i % 6) - 2.5f),
                     2.3f + 4.3f * static_cast<float>(row)};
    const jounce::soft_body_id body = must(world.add_soft_body(
        cells, {.softness = 10, .yield_strain = 0.2f, .break_strain = 0.5f},
        {.position = place, .velocity = {0, -5}, .surface = {.friction = friction}}));
    const vec2 outward = jounce::rotation2::by(static_cast<float>(i)) * vec2{1, 0};
    must(world.cut({place + outward * 0.6f, place + outward * 2.2f}, body));
  }
  for ([[maybe_unused]] auto step : state) simulation.step();

  const auto joints = static_cast<double>(count_pieces(state, world));
  double dented = 0;
  world.each_soft_body([&](jounce::soft_body_id id) {
    world[id].each_joint([&](const auto& joint) { dented += joint.dent > 0.01f ? 1 : 0; });
  });
  state.counters["dented_percent"] = 100 * dented / joints;
  state.counters["torn_percent"] = 100 * (1 - joints / static_cast<double>(made_joints));
}

[[maybe_unused]] const bool added_damage = add("shred/jounce", shred_steps, shred) &&
                                           add("skin/jounce", skin_steps, skin) &&
                                           add("sprites/jounce", 300, sprites);

}  // namespace
}  // namespace bench
