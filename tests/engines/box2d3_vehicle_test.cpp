#include "engines/box2d3_host.hpp"

struct vehicle_host : engine_host {
  /// Its contacts with the ground are springs of 60 Hz on the mass at each point: a quarter of the
  /// 5 kg plank at each of two. So the plank itself sinks under a wheel.
  static constexpr double plank_give = 2943 / (2 * 1.25 * 377 * 377);
};

#include "engines/vehicle_rows.hpp"
