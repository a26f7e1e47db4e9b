// The four worlds, and the set-ups that many tests share.
#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "support/catch.hpp"
#include "support/instances.hpp"

// Literals such as 0.4 go into float and double fields alike.
#if defined(__GNUC__)
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"
#pragma GCC diagnostic ignored "-Wdouble-promotion"
#endif

namespace testing {

using world2f = jounce::world<2, float>;
using world2d = jounce::world<2, double>;
using world3f = jounce::world<3, float>;
using world3d = jounce::world<3, double>;

#define EVERY_WORLD testing::world2f, testing::world2d, testing::world3f, testing::world3d
#define FLAT_WORLDS testing::world2f, testing::world2d

inline constexpr double g = 9.81;
inline constexpr double degree = std::numbers::pi / 180;
inline constexpr double rest_speed = 0.001;  ///< m/s.

template <class World>
using real_of = typename World::real;
template <class World>
using vector_of = typename World::vector;
template <class World>
using material_of = jounce::material<typename World::real>;
template <class World>
using lattice_of = jounce::lattice<World::dimension, typename World::real>;
template <class World>
using rotation_of = jounce::rotation<World::dimension, typename World::real>;

/// The value of a call that must succeed.
template <class T>
T must(jounce::result<T> outcome) {
  if (!outcome) FAIL(outcome.error().message);
  return *std::move(outcome);
}
inline void must(jounce::status outcome) {
  if (!outcome) FAIL(outcome.error().message);
}

template <class World>
vector_of<World> point(double x, double y, double z = 0) {
  vector_of<World> p;
  p[World::dimension - 1] = static_cast<real_of<World>>(z);
  p.x = static_cast<real_of<World>>(x);
  p.y = static_cast<real_of<World>>(y);
  return p;
}

/// A spin or torque about z, in either dimension.
template <class World>
jounce::angular<World::dimension, real_of<World>> about_z(double amount) {
  if constexpr (World::dimension == 2)
    return static_cast<real_of<World>>(amount);
  else
    return point<World>(0, 0, amount);
}
template <class Angular>
double z_part(const Angular& amount) {
  if constexpr (std::is_floating_point_v<Angular>)
    return amount;
  else
    return amount.z;
}

/// Turns sleeping off, and sets gravity.
template <class World>
void set_up(World& world, double gravity = g) {
  auto settings = world.settings();
  settings.gravity = point<World>(0, -gravity);
  settings.sleeping = false;
  must(world.set_settings(settings));
}

/// Calls `each_step(time)` after every step.
template <class World, class EachStep>
void run(World& world, double seconds, double hertz, EachStep each_step) {
  for (long i = 1; i <= std::lround(seconds * hertz); ++i) {
    must(world.step(static_cast<real_of<World>>(1 / hertz)));
    each_step(static_cast<double>(i) / hertz);
  }
}
template <class World>
void run(World& world, double seconds, double hertz = 60) {
  run(world, seconds, hertz, [](double) {});
}

/// Level, through y = 0.
template <class World>
jounce::host_id add_floor(World& world, double friction = 1) {
  return must(world.backend().add_plane(
      {.normal = {0, 1}}, {.surface = {.friction = static_cast<real_of<World>>(friction)}}));
}

/// `wide` by `high` cells of 0.1 kg on the hexagon grid; in 3D, `deep` as well.
template <class World>
lattice_of<World> block_lattice(int reach = 2, int wide = 8, int high = 7, double spacing = 0.4,
                                int deep = 3) {
  jounce::block_region<World::dimension, real_of<World>> region;
  region.cells.back() = deep;
  region.cells[0] = wide;
  region.cells[1] = high;
  return must(jounce::make_lattice(
      region, {.spacing = static_cast<real_of<World>>(spacing), .reach = reach}));
}

/// From the centres of a block's lowest cells to its surface.
template <class World>
real_of<World> half_row(double spacing = 0.4) {
  return spacing * std::sqrt(World::dimension == 2 ? 0.75 : 0.5) / 2;
}

/// With its underside, half a row below its lowest cells, at `floor`.
template <class World>
jounce::soft_body_id add_block(World& world, const lattice_of<World>& cells,
                               const material_of<World>& made_of, vector_of<World> floor = {},
                               double friction = 1) {
  floor.y += half_row<World>(cells.spacing());
  return must(world.add_soft_body(
      cells, made_of,
      {.position = floor, .surface = {.friction = static_cast<real_of<World>>(friction)}}));
}

/// The mean height between the centres of the cells that were made in the top and bottom rows,
/// over what it was then.
template <class World>
double height_share(const World& world, jounce::soft_body_id body, const lattice_of<World>& cells) {
  const double bottom = cells.cells().front().position.y;
  const double top = cells.cells().back().position.y;
  const auto mean_height = [&](double made_at) {
    double sum = 0;
    int count = 0;
    world[body].each_cell([&](const auto& cell) {
      if (std::abs(cells.cells()[cell.index].position.y - made_at) > cells.spacing() / 10) return;
      sum += cell.position.y;
      ++count;
    });
    return sum / count;
  };
  return (mean_height(top) - mean_height(bottom)) / (top - bottom);
}

template <class World>
double top_speed(const World& world, jounce::soft_body_id body) {
  double top = 0;
  world[body].each_cell(
      [&](const auto& cell) { top = std::max<double>(top, length(cell.velocity)); });
  return top;
}

/// The least signed area or volume of any simplex of neighbours, as a share of what it was made
/// with.
template <class World>
double least_volume_share(const World& world, jounce::soft_body_id body,
                          const lattice_of<World>& cells) {
  const auto volume = [](const auto& corners, auto position_of) -> double {
    const auto side = [&](std::size_t k) {
      return position_of(corners[k]) - position_of(corners[0]);
    };
    if constexpr (World::dimension == 2)
      return cross(side(1), side(2));
    else
      return dot(cross(side(1), side(2)), side(3));
  };
  double least = 1e9;
  for (const auto& corners : cells.simplices()) {
    least = std::min(
        least, volume(corners, [&](std::uint32_t i) { return world[body].cell(i).position; }) /
                   volume(corners, [&](std::uint32_t i) { return cells.cells()[i].position; }));
  }
  return least;
}

}  // namespace testing
