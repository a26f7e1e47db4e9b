// The cube, on the built-in scenery.
#include "cube.hpp"

#include "jounce.hpp"

namespace bench {
namespace {

[[maybe_unused]] const bool added_cube =
    add_scene<basic_jounce_engine<3>>("jounce", cube16()) &&
    add_scene<basic_jounce_engine<3>>("jounce", shaken(cube16()));

}  // namespace
}  // namespace bench
