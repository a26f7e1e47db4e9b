// Stiff bodies: soft cars that cruise and crash, and a cube at two moduli.
#include "derby.hpp"

#include <ctime>

namespace bench {
namespace {

void drive(benchmark::State& state, bool is_derby) {
  time_each_step<arena>(
      state, [&](const arena& scene) { scene.report(state); }, is_derby);
}

/// From the thick of the derby: a restore and 8 steps, over the time of one of those steps.
void rollback(benchmark::State& state) {
  arena scene(true);
  for (int i = 0; i < 200; ++i) scene.step();
  std::vector<std::byte> bytes(scene.world.snapshot_size());
  must(scene.world.save(bytes));
  const auto eight_steps = [&] {
    for (int i = 0; i < 8; ++i) must(scene.world.step(time_step));
  };
  const std::clock_t start = std::clock();
  eight_steps();
  const std::clock_t between = std::clock();
  for ([[maybe_unused]] auto turn : state) {
    must(scene.world.restore(bytes));
    eight_steps();
  }
  state.counters["steps"] = 8.0 * static_cast<double>(std::clock() - between) /
                            static_cast<double>((between - start) * state.iterations());
}

void cube(benchmark::State& state, float modulus) {
  jounce::world3 world;
  keep_awake(world);
  must(world.backend().add_plane({}));
  const auto cells = must(jounce::make_lattice(
      jounce::box_region3{{0, 0.45F, 0}, {0.45F, 0.45F, 0.45F}}, {.spacing = 0.1F, .reach = 1}));
  const auto body = must(world.add_soft_body(cells, {.youngs_modulus = modulus, .density = 1000}));
  for (int i = 0; i < 120; ++i) must(world.step(time_step));
  for ([[maybe_unused]] auto step : state) must(world.step(time_step));
  state.SetLabel(std::to_string(world[body].cell_count()) + " cells");
}

[[maybe_unused]] const bool added =
    add("derby/jounce", 900, [](benchmark::State& state) { drive(state, true); }) != nullptr &&
    add("cruise/jounce", 200, [](benchmark::State& state) { drive(state, false); }) != nullptr &&
    add("rollback/jounce", 5, rollback) != nullptr &&
    add("cube1000/jelly", 200, [](benchmark::State& state) { cube(state, 5e4F); }) != nullptr &&
    add("cube1000/steel", 200, [](benchmark::State& state) { cube(state, 2e11F); }) != nullptr;

}  // namespace
}  // namespace bench
