// Runs every scene on an engine, over the same steps, and measures the outcome beside the time.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

#include <benchmark/benchmark.h>

#include "scenes.hpp"

namespace bench {

template <int Dim>
struct basic_cell_state {
  jounce::vec<Dim, float> position;
  jounce::vec<Dim, float> velocity;
};
using cell_state = basic_cell_state<2>;

/// Builds a scene in its constructor. step() advances by time_step; cell() takes a block's index
/// in scene::offsets and a cell's index in scene::lattice. It may have bytes(), the memory it
/// holds.
template <class Engine, int Dim = 2>
concept engine = std::constructible_from < Engine,
        const basic_scene<Dim>
& > &&requires(Engine& simulation, std::size_t block, std::size_t cell) {
  simulation.step();
  { simulation.cell(block, cell) } -> std::same_as<basic_cell_state<Dim>>;
};

/// Reports an iteration's time over this many joints.
inline void count_joints(benchmark::State& state, std::size_t joints) {
  using benchmark::Counter;
  state.counters["joint_time"] =
      Counter(static_cast<double>(joints), Counter::kIsIterationInvariantRate | Counter::kInvert);
}

/// The share lost of the distance between the middles of a block's top and bottom rows. Unlike a
/// height, it still means something for a block that has landed on its side.
template <int Dim, engine<Dim> Engine>
float sag(const basic_scene<Dim>& setup, Engine& simulation, std::size_t block) {
  const auto cells = setup.lattice.cells();
  jounce::vec<Dim, float> made;
  jounce::vec<Dim, float> now;
  const auto add_row = [&](float y, float sign) {
    jounce::vec<Dim, float> made_sum;
    jounce::vec<Dim, float> now_sum;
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

template <class Engine, int Dim>
requires engine<Engine, Dim>
void run(benchmark::State& state, const basic_scene<Dim>& setup) {
  Engine simulation(setup);
  for (int i = 0; i < setup.untimed_steps; ++i) simulation.step();
  for ([[maybe_unused]] auto step : state) simulation.step();

  const std::size_t blocks = setup.offsets.size();
  const std::size_t cells = setup.lattice.cells().size();
  double total_sag = 0;
  double total_height = 0;
  double energy = 0;
  for (std::size_t block = 0; block < blocks; ++block) {
    total_sag += static_cast<double>(sag(setup, simulation, block));
    for (std::size_t i = 0; i < cells; ++i) {
      const basic_cell_state<Dim> cell = simulation.cell(block, i);
      total_height += static_cast<double>(cell.position.y);
      energy += static_cast<double>(cell_mass * dot(cell.velocity, cell.velocity) / 2);
    }
  }
  state.counters["sag_percent"] = 100 * total_sag / static_cast<double>(blocks);
  state.counters["kinetic_joules"] = energy;
  // Of the centre of mass. It shows cells that sank, flew off or fell through the floor.
  state.counters["height_metres"] = total_height / static_cast<double>(blocks * cells);
  const std::size_t joints = blocks * setup.lattice.joints().size();
  count_joints(state, joints);
  if constexpr (requires { simulation.bytes(); }) {
    state.counters["bytes_a_joint"] =
        static_cast<double>(simulation.bytes()) / static_cast<double>(joints);
  }
}

/// Registers `measure(state)` to run for exactly so many iterations.
template <class Measure>
benchmark::internal::Benchmark* add(const std::string& name, int iterations, Measure measure) {
  return benchmark::RegisterBenchmark(name.c_str(), measure)
      ->Iterations(iterations)
      ->Unit(benchmark::kMillisecond);
}

/// Registers `scene/name`.
template <class Engine, int Dim>
benchmark::internal::Benchmark* add_scene(const std::string& name, basic_scene<Dim> made) {
  const auto setup = std::make_shared<const basic_scene<Dim>>(std::move(made));
  return add(setup->name + "/" + name, setup->steps,
             [setup](benchmark::State& state) { run<Engine>(state, *setup); });
}

/// Registers `scene/name` for each shared scene. Call it once, to initialise a constant in the
/// engine's source file.
template <engine Engine>
bool add_engine(const std::string& name) {
  for (const scene& setup : scenes()) {
    add(setup.name + "/" + name, setup.steps,
        [&setup](benchmark::State& state) { run<Engine>(state, setup); });
  }
  return true;
}

/// Times the making of a world that holds one block. `with_lattice` adds the time to lay out its
/// cells and joints, which a peer is given for nothing.
template <engine Engine>
void make(benchmark::State& state, int cells_a_side, bool with_lattice) {
  scene setup = block_on_floor(cells_a_side, 0);
  std::optional<Engine> simulation;
  for ([[maybe_unused]] auto repeat : state) {
    if (with_lattice) setup.lattice = make_block(cells_a_side);
    simulation.emplace(setup);
    state.PauseTiming();
    simulation.reset();
    state.ResumeTiming();
  }
  count_joints(state, setup.lattice.joints().size());
}

/// Registers what only Jounce and its fastest peer run: the drum, and the series over sizes.
template <engine Engine>
bool add_close_comparisons(const std::string& name, bool with_lattice) {
  add_scene<Engine>(name, blobs());
  for (const int side : {16, 32, 100, 200}) {
    add("make" + std::to_string(side) + "/" + name, 80'000 / (side * side),
        [=](benchmark::State& state) { make<Engine>(state, side, with_lattice); });
  }
  for (const int count : {1, 4, 16, 64, 192, 512}) add_scene<Engine>(name, shelves(count));
  return true;
}

}  // namespace bench
