// For snapshots that are wrong but have the right checksum.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <jounce/jounce.hpp>

namespace trust {

inline constexpr std::size_t header_size = 32;

/// Makes the header's size and checksum fit what follows it.
inline void seal(std::span<std::byte> bytes) {
  jounce::detail::digest sum;
  sum.add(bytes.subspan(header_size));
  const std::uint64_t size = bytes.size() - header_size;
  for (std::size_t i = 0; i < 8; ++i) {
    bytes[16 + i] = static_cast<std::byte>(size >> (8 * i));
    bytes[24 + i] = static_cast<std::byte>(sum.value() >> (8 * i));
  }
}

/// Steps, tears and empties a world, so that a bad index would be followed.
template <class World>
void exercise(World& world) {
  using real = typename World::real;
  const real step = real(1) / 4096;
  world.debug_draw([](const auto&) {});
  world.each_contact([](const auto&) {});
  world.step(step);
  auto settings = world.settings();
  settings.min_substeps = 1;
  settings.substep_rate = 100;
  world.set_settings(settings);
  world.each_soft_body([&](jounce::soft_body_id id) {
    world[id].set_pressure(world[id].pressure() + 1);
    world[id].set_rest_scale(1);
    world.remove_cells(world[id].centre(), real(0.2), id);
  });
  world.cut_by_plane({real(0.3), 0}, {1, 0});
  world.step(step);
  world.each_vehicle([&](jounce::vehicle_id id) {
    world[id].set_rolling_speed(world[id].speed() + world[id].wheel(0).spin);
    world.remove(id);
  });
  world.each_soft_body([&](jounce::soft_body_id id) { world.remove(id); });
  world.each_body([&](jounce::body_id id) { world.remove(id); });
  world.step(step);
}

}  // namespace trust
