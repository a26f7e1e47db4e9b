#include "engines/bullet_host.hpp"

using vehicle_host = engine_host;

#define CARS_STEER
#include "engines/vehicle_rows.hpp"
