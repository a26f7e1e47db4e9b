// One function for each source file of the main program, and what those files share.
#pragma once

#include <string>

#include "../1.0.0/check.hpp"

namespace release {

void use_fields();
void use_games();
void use_shapes();
void use_vehicles();
void use_conformance_checks();

void open_snapshots(const std::string& folder);

/// Two cells deep in 3D, 0.25 m apart. A reach of 1 keeps it quick to step and small to store.
template <int Dim, class Real>
jounce::lattice<Dim, Real> small_block(int wide, int high) {
  return block_of_cells<Dim, Real>(wide, high, {.spacing = 0.25, .reach = 1});
}

/// A block with one cell taken from its middle, to hold gas. Its lowest cells are at `position`.
template <int Dim, class Real>
jounce::soft_body_id add_balloon(jounce::world<Dim, Real>& world, jounce::vec<Dim, Real> position) {
  jounce::block_region<Dim, Real> region;
  region.cells.fill(5);
  const auto cells = value_of(jounce::make_lattice(region, {.spacing = 0.25, .reach = 1}));
  const auto id = value_of(world.add_soft_body(cells, {.softness = 5}, {.position = position}));
  const auto middle = world[id].cell(world[id].cell_count() / 2).position;
  CHECK(value_of(world.remove_cells(middle, 0.0625, id)) == 1);
  succeed(world[id].set_pressure(10));
  return id;
}

/// Its shell is too stiff for the usual substeps. `position` is on the ground, under its tail.
template <int Dim, class Real>
jounce::vehicle_id add_soft_car(jounce::world<Dim, Real>& world, jounce::vec<Dim, Real> position) {
  const auto cells = block_of_cells<Dim, Real>(4, 2, {.spacing = 0.75, .reach = 1});
  position.y += Real(0.625);
  const auto shell = value_of(
      world.add_soft_body(cells, jounce::presets::car_shell<Real>(), {.position = position}));
  return value_of(
      world.add_car({.wheelbase = Real(2.25), .height = Real(1), .soft_chassis = shell}));
}

/// Of one vehicle or soft body.
template <class Ref>
std::vector<std::byte> own_bytes(const Ref& ref) {
  std::vector<std::byte> bytes(ref.snapshot_size());
  const jounce::result<std::size_t> used = ref.save(bytes);
  CHECK(used && *used == bytes.size() && !ref.save({}));
  return bytes;
}

}  // namespace release
