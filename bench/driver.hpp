// Runs every scene on an engine, over the same steps, and measures the outcome beside the time.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <string>

#include <benchmark/benchmark.h>

#include "scenes.hpp"

namespace bench {

struct cell_state {
  jounce::vec2 position;
  jounce::vec2 velocity;
};

/// Builds a scene in its constructor. step() advances by time_step; cell() takes a block's index
/// in scene::offsets and a cell's index in scene::lattice.
template <class Engine>
concept engine = std::constructible_from<Engine, const scene&> &&
    requires(Engine& simulation, std::size_t block, std::size_t cell) {
  simulation.step();
  { simulation.cell(block, cell) } -> std::same_as<cell_state>;
};

/// The share lost of the distance between the middles of a block's top and bottom rows. Unlike a
/// height, it still means something for a block that has landed on its side.
template <engine Engine>
float sag(const scene& setup, Engine& simulation, std::size_t block) {
  const auto cells = setup.lattice.cells();
  jounce::vec2 made;
  jounce::vec2 now;
  const auto add_row = [&](float y, float sign) {
    jounce::vec2 made_sum;
    jounce::vec2 now_sum;
    float count = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (std::abs(cells[i].position.y - y) > spacing / 4) continue;
      made_sum += cells[i].position;
      now_sum += simulation.cell(block, i).position;
      ++count;
    }
    made += made_sum * (sign / count);
    now += now_sum * (sign / count);
  };
  add_row(cells.back().position.y, 1);
  add_row(cells.front().position.y, -1);
  return 1 - length(now) / length(made);
}

template <engine Engine>
void run(benchmark::State& state, const scene& setup) {
  Engine simulation(setup);
  for ([[maybe_unused]] auto step : state) simulation.step();

  const std::size_t blocks = setup.offsets.size();
  const std::size_t cells = setup.lattice.cells().size();
  double total_sag = 0;
  double total_height = 0;
  double energy = 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    total_sag += static_cast<double>(sag(setup, simulation, block));
    for (std::size_t i = 0; i < cells; ++i) {
      const cell_state cell = simulation.cell(block, i);
      total_height += static_cast<double>(cell.position.y);
      energy += static_cast<double>(cell_mass * dot(cell.velocity, cell.velocity) / 2);
    }
  }
  using benchmark::Counter;
  state.counters["sag_percent"] = 100 * total_sag / static_cast<double>(blocks);
  state.counters["kinetic_joules"] = energy;
  // Of the centre of mass. It shows cells that sank, flew off or fell through the floor.
  state.counters["height_metres"] = total_height / static_cast<double>(blocks * cells);
  state.counters["joint_time"] =
      Counter(static_cast<double>(blocks * setup.lattice.joints().size()),
              Counter::kIsIterationInvariantRate | Counter::kInvert);
}

/// Registers `scene/name` for each scene. Call it once, to initialise a constant in the engine's
/// source file.
template <engine Engine>
bool add_engine(const std::string& name) {
  for (const scene& setup : scenes()) {
    benchmark::RegisterBenchmark((setup.name + "/" + name).c_str(),
                                 [&setup](benchmark::State& state) { run<Engine>(state, setup); })
        ->Iterations(setup.steps)
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}

}  // namespace bench
