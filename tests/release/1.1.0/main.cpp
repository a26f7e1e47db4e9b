// With no argument, uses what 1.1.0 added to the API. Given the snapshots' folder, opens them.
#include "parts.hpp"

static_assert(JOUNCE_VERSION_MAJOR == 1 && JOUNCE_VERSION_MINOR >= 1);

// The other half, with an empty first argument, is in the files that this program is linked to.
JOUNCE_INSTANTIATE(extern, 2, float);

int main(int count, char** arguments) {
  if (count > 1) {
    release::open_snapshots(arguments[1]);
  } else {
    release::use_fields();
    release::use_games();
    release::use_shapes();
    release::use_vehicles();
    release::use_conformance_checks();
  }
  return release::failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
