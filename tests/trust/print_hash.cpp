// Prints one hash for the busy scene in 2D float and in 3D double. Every build must print the same:
// see same_bits. On Windows it also shows that the library gets on with windows.h.
#if defined(_WIN32)
#include <windows.h>
#endif

#include <cinttypes>

#include "trust/busy_scene.hpp"

template <class World>
std::uint64_t hash_of_run() {
  World world;
  trust::busy_scene<World> scene;
  scene.add_all(world);
  std::uint64_t sum = 0;
  for (int frame = 0; frame < 150; ++frame) {
    if (frame == 75) trust::need(world.restore(trust::snapshot_of(world)));
    scene.play(world, frame);
    sum = sum * 31 + world.state_hash();
  }
  return sum;
}

int main() {
  std::printf("%016" PRIx64 "%016" PRIx64 "\n", hash_of_run<jounce::world<2, float>>(),
              hash_of_run<jounce::world<3, double>>());
}
