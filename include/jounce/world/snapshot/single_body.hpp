/// \file
/// Saves the state of one soft body or vehicle, and restores it to another that was made alike.
/// Either of `soft` and `v` may be null. docs/snapshots.md gives the format.
#pragma once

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

/// Gives the size that it needs.
template <int Dim, class Real>
std::size_t save_single_body(const world_state<Dim, Real>& s,
                             const lattice_instance<Dim, Real>* soft, const vehicle<Dim, Real>* v,
                             std::span<std::byte> to) {
  return write_sealed<Real>(single_body_header<Dim, Real>, to, [&](writer<Real>& archive) {
    archive(hash_of_make(soft, v));
    if (v != nullptr) archive(*v);
    if (soft != nullptr) write_lattice(archive, s.bodies, *soft);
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
  archive.expect(make == hash_of_make(soft, v), "the snapshot has another lattice or other wheels");
  vehicle<Dim, Real> saved;
  if (v != nullptr) archive(saved);
  archive.expect(
      v == nullptr || (saved.wheels.size() == v->wheels.size() && has_possible_settings(saved)),
      "the snapshot has an impossible vehicle");
  reader<Real> again(contents->bytes.last(archive.left()), s.memory);
  if (soft != nullptr) read_lattice<Dim, Real>(archive, s.bodies, *soft, nullptr);
  if (!archive.expect(archive.left() == 0, "the snapshot has bytes left over"))
    return archive.outcome();
  if (soft == nullptr) {
    replace_vehicle(*v, saved);
    return {};
  }

  const index at = s.bodies.owners[soft->range.first].at;
  tear<Dim, Real> damage(s.bodies.soft_bodies, s.bodies, s.events, at);
  if (!damage.reserve(soft->joints.links.size())) return no_memory;
  if (v != nullptr) replace_vehicle(*v, saved);
  for (index piece = 0; piece < soft->components.size(); ++piece) heal_dents(*soft, piece, Real(1));
  read_lattice(again, s.bodies, *soft, &damage);
  damage.finish();
  soft->measure_box(s.bodies);
  settle_after_damage(s, at);
  return {};
}

}  // namespace jounce::inline JOUNCE_ISA::detail
