// GLM's vectors, and arrays of them, go in and come out as they are.
#include <cstdio>
#include <vector>

#include <glm/glm.hpp>

#include <jounce/jounce.hpp>

int main() {
  const std::vector<glm::vec2> outline{{-1, 0}, {1, 0}, {0.5f, 1}, {-0.5f, 1}};
  const glm::vec2 up{0, 1};

  jounce::world2 world;
  world.backend().add_plane({.normal = up});
  const auto lattice =
      jounce::make_lattice(jounce::outline_region<float>{outline}, {.spacing = 0.2f});
  const auto jelly = world.add_soft_body(*lattice, {.softness = 10}, {.position = up * 0.5f});
  if (!jelly) {
    std::puts(jelly.error().message);
    return 1;
  }
  world[*jelly].apply_impulse(glm::vec2(3, 0));
  for (int frame = 0; frame < 120; ++frame) world.step(1.0f / 60);

  std::vector<glm::vec2> points;
  world[*jelly].each_cell([&](const auto& cell) { points.push_back(cell.position); });
  const glm::vec2 centre = world[*jelly].centre();
  std::printf("%zu cells rest about a point %.2f m up.\n", points.size(),
              static_cast<double>(glm::dot(centre, up)));
}
