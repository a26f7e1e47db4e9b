// The pile and one large block on two of oneTBB's threads, by the clock on the wall.
#include <cstdint>

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include "jounce.hpp"

namespace bench {
namespace {

struct jounce_on_two_threads : jounce_engine {
  tbb::task_arena arena{2};

  explicit jounce_on_two_threads(const scene& setup) : jounce_engine(setup) {
    world.set_parallel_for({.run = [](void* /*context*/, std::uint32_t count, jounce::job job) {
      tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, count),
                        [job](const auto& range) { job(range.begin(), range.end()); });
    }});
  }
  void step() {
    arena.execute([this] { jounce_engine::step(); });
  }
};

[[maybe_unused]] const bool added_threads =
    add_scene<jounce_on_two_threads>("jounce_2_threads", pile())->UseRealTime() &&
    add_scene<jounce_on_two_threads>("jounce_2_threads", shaken(block_on_floor(100, 300)))
        ->UseRealTime();

}  // namespace
}  // namespace bench
