// The cube, on the built-in scenery.
#include "cube.hpp"

#include "jounce.hpp"

namespace bench {
namespace {

/// So stiff that it rides on a frame.
scene3 stiff(scene3 made) {
  made.youngs_modulus = 1e7;
  return made;
}

[[maybe_unused]] const bool added_cube =
    add_scene<basic_jounce_engine<3>>("jounce", cube16()) &&
    add_scene<basic_jounce_engine<3>>("jounce", shaken(cube16())) &&
    add_scene<basic_jounce_engine<3>>("jounce_stiff", stiff(shaken(cube16())));

}  // namespace
}  // namespace bench
