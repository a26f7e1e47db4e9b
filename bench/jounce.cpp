// The scenes that the peers run too, on the built-in scenery.
#include "jounce.hpp"

namespace {

[[maybe_unused]] const bool added = bench::add_engine<bench::jounce_engine>("jounce");

}  // namespace
