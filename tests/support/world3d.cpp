// Compiles the 3D double world once, optimised, for all tests.
#include "support/worlds.hpp"

JOUNCE_INSTANTIATE(, 3, double);
