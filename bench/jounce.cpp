// Whole 2D bodies, on the built-in scenery.
#include "jounce.hpp"

namespace bench {
namespace {

[[maybe_unused]] const bool added_whole_bodies =
    add_engine<jounce_engine>("jounce") && add_scene<jounce_engine>("jounce", million()) &&
    add_close_comparisons<jounce_engine>("jounce", /*with_lattice=*/true);

}  // namespace
}  // namespace bench
