/// \file
/// Saves the state of one soft body or vehicle, and restores it to another that was made alike.
/// Either of `soft` and `v` may be null. docs/snapshots.md gives the format.
#pragma once

#include <algorithm>

#include <jounce/world/snapshot/snapshot.hpp>
#include <jounce/world/soft/reshaping.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
inline constexpr snapshot_header single_body_header{
    .magic = 0x0A0145434E554F4AU, .dimension = Dim, .scalar_size = sizeof(Real)};

/// Of what both ends must have in common.
template <int Dim, class Real>
std::uint64_t hash_of_make(const lattice_instance<Dim, Real>* soft, const vehicle<Dim, Real>* v) {
  writer<Real> hash({}, false);
  hash(v != nullptr ? v->wheels.size() : 0);
  if (soft != nullptr) hash(soft->joints.links.size(), soft->materials[0].type);
  for (index i = 0; soft != nullptr && i < soft->cells.size(); ++i) hash(soft->cells[i].rest);
  hash.finish();
  return hash.hash();
}

/// Every living cell's motion, then the joints that are dented or broken.
template <int Dim, class Real>
void write_lattice(writer<Real>& archive, const body_store<Dim, Real>& bodies,
                   const lattice_instance<Dim, Real>& soft) {
  archive(bodies.origins[soft.range.first].value);
  for (index cell = 0; cell < soft.cells.size(); ++cell) {
    const bool living = soft.cells[cell].piece != no_index;
    archive(living);
    if (living) archive(bodies.poses[soft.slot(cell)].value, bodies.velocity(soft.slot(cell)));
  }
  for (index id = 0; id < soft.joints.links.size(); ++id) {
    const link<Real>& joint = soft.joints.links[id];
    if (!joint.alive)
      archive(id, false);
    else if (joint.rest_length != soft.joints.made_length(joint, soft.material_of(id)))
      archive(id, true, joint.rest_length, soft.joints.anchors_of(id));
  }
  archive(no_index);
}

/// With no `damage`, it only checks.
template <int Dim, class Real>
void read_lattice(reader<Real>& archive, body_store<Dim, Real>& bodies,
                  lattice_instance<Dim, Real>& soft, tear<Dim, Real>* damage) {
  constexpr const char* impossible = "the snapshot has an impossible soft body";
  constexpr const char* torn = "the snapshot has a cell or joint that this body has lost";
  vec<Dim, Real> origin;
  archive(origin);
  archive.expect(is_point(origin), impossible);
  for (index cell = 0; cell < soft.cells.size(); ++cell) {
    bool living = false;
    pose<Dim, Real> where;
    motion<Dim, Real> velocity;
    archive(living);
    if (living) archive(where, velocity);
    archive.expect(!living || soft.cells[cell].piece != no_index, torn);
    archive.expect(validate_pose(where.position, where.rotation) && is_sane(velocity.linear) &&
                       is_sane(velocity.angular),
                   impossible);
    if (damage == nullptr) continue;
    bodies.origins[soft.slot(cell)].value = origin;
    bodies.poses[soft.slot(cell)].value = where;
    bodies.velocity(soft.slot(cell)) = velocity;
    bodies.travels[soft.slot(cell)] = {};
    if (!living && soft.cells[cell].piece != no_index) damage->remove_cell(cell);
  }
  index next = 0;
  archive(next);
  for (index id = 0; id < soft.joints.links.size(); ++id) {
    bool whole = true;
    Real rest_length = 0;
    anchors<Dim, Real> dent;
    const bool listed = id == next;
    if (listed) archive(whole);
    if (listed && whole) archive(rest_length, dent);
    if (listed) archive(next);
    archive.expect(is_non_negative(rest_length) && is_point(dent.on_a) && is_point(dent.on_b),
                   impossible);
    if (damage == nullptr)
      archive.expect(!whole || soft.joints.links[id].alive, torn);
    else if (!whole)
      damage->sever(id);
    else if (listed)
      reshape_joint(soft, id, rest_length, [&](anchors<Dim, Real>& anchor) { anchor = dent; });
  }
}

/// What blades have changed: the cells' masses, and the surfels of those that they passed.
template <int Dim, class Real>
void write_cuts(writer<Real>& archive, const lattice_instance<Dim, Real>& soft) {
  archive(soft.blade_count);
  for (index cell = 0; soft.blade_count > 0 && cell < soft.cells.size(); ++cell) {
    const instance_cell<Dim, Real>& own = soft.cells[cell];
    const bool is_cut =
        std::any_of(soft.surfels_of(cell).begin(), soft.surfels_of(cell).end(),
                    [](const surfel<Dim, Real>& each) { return each.origin >= first_blade; });
    archive(own.piece != no_index ? own.mass : Real(1), is_cut ? own.surface.count : 0);
    if (!is_cut) continue;
    archive(own.surface.reach, own.surface.volume);
    for (const surfel<Dim, Real>& each : soft.surfels_of(cell)) archive(each);
  }
}

/// With no `bodies`, it only checks. Gives the number of surfels, for which there must be room.
template <int Dim, class Real>
index read_cuts(reader<Real>& archive, lattice_instance<Dim, Real>& soft,
                body_store<Dim, Real>* bodies) {
  index blades = 0;
  index total = 0;
  archive(blades);
  for (index cell = 0; blades > 0 && cell < soft.cells.size(); ++cell) {
    Real mass = 0;
    cell_surface<Real> surface{soft.surfels.size()};
    archive(mass, surface.count);
    if (surface.count > 0) archive(surface.reach, surface.volume);
    if (!archive.expect(mass > 0 && is_sane(mass) && surface.count <= most_surfels<Dim> &&
                            is_non_negative(surface.reach),
                        "the snapshot has an impossible cut"))
      return 0;
    total += surface.count;
    // Updates come again and again, so they reuse the cell's own room if that is enough.
    if (surface.count <= soft.cells[cell].surface.count)
      surface.first = soft.cells[cell].surface.first;
    while (bodies != nullptr && soft.surfels.size() < surface.first + surface.count)
      soft.surfels.push_reserved({});
    for (index i = 0; i < surface.count; ++i) {
      surfel<Dim, Real> each;
      archive(each);
      if (bodies != nullptr) soft.surfels[surface.first + i] = each;
    }
    if (bodies == nullptr || soft.cells[cell].piece == no_index) continue;
    soft.cells[cell].relative_volume *= mass / soft.cells[cell].mass;
    soft.set_mass(cell, mass, *bodies);
    if (surface.count > 0) soft.set_surface(cell, surface);
  }
  if (bodies != nullptr) soft.blade_count = blades;
  return total;
}

/// Gives the size that it needs.
template <int Dim, class Real>
std::size_t save_single_body(const world_state<Dim, Real>& s,
                             const lattice_instance<Dim, Real>* soft, const vehicle<Dim, Real>* v,
                             std::span<std::byte> to) {
  return write_sealed<Real>(single_body_header<Dim, Real>, to, [&](writer<Real>& archive) {
    archive(hash_of_make(soft, v));
    if (v != nullptr) archive(*v);
    if (soft != nullptr) write_lattice(archive, s.bodies, *soft);
    if (soft != nullptr) write_cuts(archive, *soft);
    archive.finish();
  });
}

/// `saved` takes the place of `v`, but its handles are another world's.
template <int Dim, class Real>
void replace_vehicle(vehicle<Dim, Real>& v, vehicle<Dim, Real>& saved) {
  saved.chassis = v.chassis;
  saved.soft_chassis = v.soft_chassis;
  for (index i = 0; i < v.wheels.size(); ++i) {
    wheel<Dim, Real>& w = saved.wheels[i];
    w.body = v.wheels[i].body;
    w.is_reported_lost = v.wheels[i].is_reported_lost;
    w.state.attached = w.state.attached && w.body;
    w.state.ground = {};
    w.stance.reset();
  }
  v = std::move(saved);
  v.aim_wheels();
}

template <int Dim, class Real>
status restore_single_body(world_state<Dim, Real>& s, lattice_instance<Dim, Real>* soft,
                           vehicle<Dim, Real>* v, std::span<const std::byte> from) {
  const auto contents = open_snapshot<Real>(from, single_body_header<Dim, Real>);
  if (!contents) return contents.error();
  reader<Real> archive(contents->bytes, s.memory);
  archive.version = contents->version;
  std::uint64_t make = 0;
  archive(make);
  archive.expect(make == hash_of_make(soft, v),
                 "the snapshot has another lattice or other wheels, or a body that has lost most "
                 "of its cells");
  vehicle<Dim, Real> saved;
  if (v != nullptr) archive(saved);
  archive.expect(
      v == nullptr || (saved.wheels.size() == v->wheels.size() && has_possible_settings(saved)),
      "the snapshot has an impossible vehicle");
  reader<Real> again(contents->bytes.last(archive.left()), s.memory);
  if (soft != nullptr) read_lattice<Dim, Real>(archive, s.bodies, *soft, nullptr);
  const index surfels = soft != nullptr ? read_cuts<Dim, Real>(archive, *soft, nullptr) : 0;
  if (!archive.expect(archive.left() == 0, "the snapshot has bytes left over"))
    return archive.outcome();
  if (soft == nullptr) {
    replace_vehicle(*v, saved);
    return {};
  }

  const index at = s.bodies.owners[soft->range.first].at;
  tear<Dim, Real> damage(s.bodies.soft_bodies, s.bodies, s.events, at);
  if (!damage.reserve(soft->joints.links.size()) ||
      !soft->surfels.reserve(soft->surfels.size() + surfels +
                             soft->cells.size() * most_surfels<Dim>))
    return no_memory;
  if (v != nullptr) replace_vehicle(*v, saved);
  soft->release();
  for (index piece = 0; piece < soft->components.size(); ++piece) heal_dents(*soft, piece, Real(1));
  read_lattice(again, s.bodies, *soft, &damage);
  damage.finish();
  read_cuts(again, *soft, &s.bodies);
  soft->sum_components();
  soft->measure_box(s.bodies);
  settle_after_damage(s, at);
  return {};
}

}  // namespace jounce::inline JOUNCE_ISA::detail
