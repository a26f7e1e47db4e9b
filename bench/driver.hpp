// Runs every scene on an engine, over the same steps, and measures the outcome beside the time.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <ctime>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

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
/// holds, and shake(velocity), which sets the walls' velocity along x.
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

template <class Engine>
concept shakes = requires(Engine& simulation) {
  simulation.shake(1.0f);
};

template <class Engine, int Dim>
requires engine<Engine, Dim>
void run(benchmark::State& state, const basic_scene<Dim>& setup) {
  Engine simulation(setup);
  int steps = 0;
  const auto advance = [&] {
    if constexpr (shakes<Engine>) {
      if (setup.is_shaken) simulation.shake(shake_velocity(steps));
    }
    simulation.step();
    ++steps;
  };
  while (steps < setup.untimed_steps) advance();
  for ([[maybe_unused]] auto step : state) advance();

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

/// The least processor time that each step has taken, over repeats. A world does the same work in
/// every repeat, so this drops the machine's noise and keeps every slow step of its own.
class step_times {
 public:
  explicit step_times(std::size_t steps) : least_(steps, std::numeric_limits<double>::infinity()) {}

  template <class Work>
  void measure(std::size_t step, Work work) {
    const std::clock_t start = std::clock();
    work();
    least_[step] =
        std::min(least_[step], 1000 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  /// Milliseconds within which this many steps in 100 end.
  [[nodiscard]] double percentile(std::size_t percent) const {
    std::vector<double> sorted = least_;
    std::ranges::sort(sorted);
    return sorted[(sorted.size() * percent + 99) / 100 - 1];
  }

 private:
  std::vector<double> least_;
};

/// Runs a new `Simulation(setup...)` three times, and reports the median, 99th percentile and worst
/// of its step(). The benchmark times the last run, and `inspect(simulation)` follows it.
template <class Simulation, class Inspect, class... Setup>
step_times time_each_step(benchmark::State& state, Inspect inspect, const Setup&... setup) {
  const auto steps = static_cast<std::size_t>(state.max_iterations);
  step_times times(steps);
  for (int repeat = 0; repeat < 2; ++repeat) {
    Simulation simulation(setup...);
    for (std::size_t i = 0; i < steps; ++i) times.measure(i, [&] { simulation.step(); });
  }
  Simulation simulation(setup...);
  std::size_t i = 0;
  for ([[maybe_unused]] auto step : state) times.measure(i++, [&] { simulation.step(); });
  inspect(simulation);
  state.counters["median_ms"] = times.percentile(50);
  state.counters["percentile_99_ms"] = times.percentile(99);
  state.counters["worst_ms"] = times.percentile(100);
  return times;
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

/// Registers `scene/name` for each shared scene, and the shaken blocks if the engine can shake.
/// Call it once, to initialise a constant in the engine's source file.
template <engine Engine>
bool add_engine(const std::string& name) {
  for (const scene& setup : scenes()) {
    add(setup.name + "/" + name, setup.steps,
        [&setup](benchmark::State& state) { run<Engine>(state, setup); });
  }
  if constexpr (shakes<Engine>) {
    add_scene<Engine>(name, shaken(block_on_floor(32, 600)));
    add_scene<Engine>(name, shaken(block_on_floor(100, 300)));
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
  add("blobs_steps/" + name, blobs().steps, [](benchmark::State& state) {
    time_each_step<Engine>(
        state, [](const Engine&) {}, blobs());
  });
  for (const int side : {16, 32, 100, 200}) {
    add("make" + std::to_string(side) + "/" + name, 80'000 / (side * side),
        [=](benchmark::State& state) { make<Engine>(state, side, with_lattice); });
  }
  for (const int count : {1, 4, 16, 64, 192, 512}) add_scene<Engine>(name, shelves(count));
  return true;
}

}  // namespace bench
