// block32 alone, for a program that is built with other flags and names them in VARIANT.
#include "jounce.hpp"

namespace bench {
namespace {

[[maybe_unused]] const bool added =
    add_scene<jounce_engine>("jounce_" VARIANT, block_on_floor(32, 600));

}  // namespace
}  // namespace bench
