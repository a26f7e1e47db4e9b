// The pile, the derby and one large block on two of oneTBB's threads, by the clock on the wall.
#include <cstdint>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "derby.hpp"

namespace bench {
namespace {

template <class Simulation>
struct on_two_threads : Simulation {
  tbb::task_arena threads{2};

  template <class Setup>
  explicit on_two_threads(const Setup& setup) : Simulation(setup) {
    this->world.set_parallel_for(
        {.run = [](void* /*context*/, std::uint32_t count, jounce::job job) {
          tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, count),
                            [job](const auto& range) { job(range.begin(), range.end()); });
        }});
  }
  void step() {
    threads.execute([this] { Simulation::step(); });
  }
};

void derby_on_two_threads(benchmark::State& state) {
  on_two_threads<arena> scene(true);
  for ([[maybe_unused]] auto step : state) scene.step();
  scene.report(state);
}

[[maybe_unused]] const bool added_threads =
    add_scene<on_two_threads<jounce_engine>>("jounce_2_threads", pile())->UseRealTime() &&
    add_scene<on_two_threads<jounce_engine>>("jounce_2_threads", shaken(block_on_floor(100, 300)))
        ->UseRealTime() &&
    add("derby/jounce_2_threads", 900, derby_on_two_threads)->UseRealTime();

}  // namespace
}  // namespace bench
