// The 3D scene: 16 by 16 by 16 close-packed cells on a floor.
#pragma once

#include "scenes.hpp"

namespace bench {

inline scene3 cube16() {
  scene3 made{.name = "cube16",
              .lattice = must(make_lattice(jounce::block_region3{.cells = {16, 16, 16}}, cell_def)),
              .walls = {{{0, -1, 0}, {50, 1, 50}}},
              .softness = 1,
              .steps = 60};
  made.offsets = {{0, cell_radius - made.lattice.cells().front().position.y, 0}};
  return made;
}

}  // namespace bench
