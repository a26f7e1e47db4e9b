// What a reader must make before it restores: a snapshot holds no scenery, and a single body's save
// needs a body that was made alike.
#pragma once

#include "../parts.hpp"

namespace release {

/// The ids of the ground and of two ledges, whose tops are at y = 2.
template <int Dim, class Real>
std::vector<jounce::host_id> add_ledges(jounce::scenery<Dim, Real>& level) {
  auto half = on_every_axis<Dim, Real>(1);
  half.y = 0.125;
  return {value_of(level.add_plane({})), value_of(level.add_box({{-4, 1.875}, half})),
          value_of(level.add_box({{-8, 1.875}, half}))};
}

template <int Dim, class Real>
struct save_game {
  jounce::world<Dim, Real> world;
  std::vector<jounce::host_id> shapes = add_ledges(world.backend());
  jounce::soft_body_id clay = value_of(world.add_soft_body(
      small_block<Dim, Real>(4, 2), {.softness = 5, .yield_strain = 0.0625, .ductility = 4},
      {.position = {0, 0.25}}));
  jounce::vehicle_id car = add_soft_car(world, {4, 0});
};

}  // namespace release
