#include "engines/box2d2_host.hpp"

using vehicle_host = engine_host;

#include "engines/vehicle_rows.hpp"
