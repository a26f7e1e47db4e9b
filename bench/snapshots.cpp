// Saves and restores the pile once it has landed. Its step is timed too, for comparison.
#include "jounce.hpp"

namespace bench {
namespace {

void snapshot(benchmark::State& state,
              jounce::status (*work)(jounce::world2&, std::span<std::byte>)) {
  const scene setup = pile();
  jounce_engine simulation(setup);
  for (int i = 0; i < setup.steps; ++i) simulation.step();
  std::vector<std::byte> bytes(simulation.world.snapshot_size());
  must(simulation.world.save(bytes));
  for ([[maybe_unused]] auto turn : state) {
    if (!work(simulation.world, bytes)) state.SkipWithError(simulation.world.last_error().message);
  }
  state.counters["bytes"] = static_cast<double>(bytes.size());
}

jounce::status save(jounce::world2& world, std::span<std::byte> bytes) {
  return world.save(bytes);
}
jounce::status restore(jounce::world2& world, std::span<std::byte> bytes) {
  return world.restore(bytes);
}
jounce::status step(jounce::world2& world, std::span<std::byte> /*bytes*/) {
  return world.step(time_step);
}

BENCHMARK_CAPTURE(snapshot, save, save)->Iterations(200)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(snapshot, restore, restore)->Iterations(200)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(snapshot, step, step)->Iterations(200)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace bench
