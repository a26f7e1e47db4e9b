// Lends a world oneTBB's threads. Any job system with a parallel for fits the same way.
#include <cstdint>
#include <cstdio>

#include <oneapi/tbb/parallel_for.h>
#include <jounce/jounce.hpp>

namespace {

void run_on_tbb(void* /*context*/, std::uint32_t count, jounce::job job) {
  tbb::parallel_for(tbb::blocked_range<std::uint32_t>(0, count),
                    [job](const auto& range) { job(range.begin(), range.end()); });
}

/// Drops a dozen balls for a second, and gives where the last one ends up.
jounce::result<jounce::vec2> drop_balls(const jounce::parallel_for& threads) {
  jounce::world2 world;
  world.set_parallel_for(threads);
  if (const auto floor = world.backend().add_plane({}); !floor) return floor.error();
  const auto cells = jounce::make_lattice(jounce::ball_region2{.radius = 1}, {.spacing = 0.2F});
  if (!cells) return cells.error();

  jounce::soft_body_id last;
  for (int row = 0; row < 3; ++row) {
    for (int column = 0; column < 4; ++column) {
      const jounce::vec2 place{static_cast<float>(2 * column + row % 2),
                               static_cast<float>(2 * row + 1)};
      const auto ball = world.add_soft_body(*cells, {.softness = 10}, {.position = place * 1.1F});
      if (!ball) return ball.error();
      last = *ball;
    }
  }
  for (int frame = 0; frame < 60; ++frame) {
    if (const jounce::status stepped = world.step(1.0F / 60); !stepped) return stepped.error();
  }
  return world[last].centre();
}

}  // namespace

int main() {
  const auto alone = drop_balls({});
  const auto shared = drop_balls({.run = run_on_tbb});
  if (!alone || !shared) {
    std::fprintf(stderr, "%s\n", (alone ? shared : alone).error().message);
    return 1;
  }
  // Threads change the time that a step takes, and never its result.
  std::printf("One thread: %.9g, %.9g\n", static_cast<double>(alone->x),
              static_cast<double>(alone->y));
  std::printf("oneTBB:     %.9g, %.9g\n", static_cast<double>(shared->x),
              static_cast<double>(shared->y));
  return *alone == *shared ? 0 : 1;
}
