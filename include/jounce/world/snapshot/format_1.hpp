/// \file
/// Reads format 1, which release 1.0.0 wrote, into today's state.
///
/// The records here are frozen. Definitions, wheels and events are read by their own `transfer`,
/// in which later fields are behind a test of `archive.version`.
#pragma once

#include <jounce/world/snapshot/fields.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
class format_1_reader {
 public:
  format_1_reader(reader<Real>& archive, world_state<Dim, Real>& s)
      : archive_(archive), s_(s), bodies_(s.bodies) {}

  void read() {
    archive_(s_.settings);
    read_slots();
    bodies_.handles.transfer(archive_, [&](index at, body_entry& entry) { read_body(at, entry); });
    bodies_.soft_bodies.instances.transfer(
        archive_, [&](index, lattice_instance<Dim, Real>& soft) { read_instance(soft); });
    archive_(bodies_.soft_bodies.handles);
    s_.joints.all.transfer(archive_, [&](index, standalone_joint<Dim, Real>& x) {
      archive_(x.a, x.b, x.material, x.target, x.made_turn, x.substep_rate);
    });
    transfer_joints(archive_, s_.joints.rows, ground_slot, bodies_.owners.size());
    s_.vehicles.all.transfer(archive_, [&](index, vehicle<Dim, Real>& x) {
      archive_(x.chassis, x.soft_chassis, x.centre, x.settings, x.controls, x.engine.gear,
               x.engine.rpm, x.engine.shifting, x.drive_impulse, x.changed, x.wheels, x.drive.spin,
               x.drive.torque);
    });
    archive_(bodies_.hosts.all);
    archive_.each(s_.contacts.solved, [&](contact_point<Dim, Real>& x) {
      archive_(x.a, x.b, x.probe, x.is_support, x.normal, x.lever_b, x.impulse, x.total);
    });
    Real last_substep = 0;
    archive_(s_.events.broken, s_.events.yielded, s_.events.split, s_.events.impacts,
             s_.events.stopped, last_substep, s_.substeps, bodies_.last_island, s_.joints.changed);
    if (archive_.outcome()) finish(last_substep);
  }

  /// Works out what format 1 did not hold, once the world has passed its checks.
  static void complete(body_manager<Dim, Real>& bodies) {
    bodies.soft_bodies.instances.each([&](index, lattice_instance<Dim, Real>& soft) {
      for (index piece = 0; piece < soft.components.size(); ++piece) {
        Real& most = soft.components[piece].summary.lever_stiffness;
        soft.each_joint(piece, [&](index id) {
          if (soft.cells_turn())
            most = maximum(most, lever_stiffness_of(soft, soft.joints.links[id],
                                                    soft.joints.pins.get(id).stiffness));
        });
        measure_growth(soft, piece);
      }
      soft.sum_components();
      soft.measure_box(bodies);
    });
  }

 private:
  /// One record for rigid bodies, patches and the host's bodies.
  struct body_record {
    enum class kind : std::uint8_t { rigid, host, patch };
    kind is = kind::rigid;
    rigid_body<Dim, Real> body{};
    cell_patch<Dim, Real> patch{};
  };

  void read_slots() {
    body_store<Dim, Real>& store = bodies_;
    const index count = archive_.count(0);
    if (!archive_.allocated(store.resize(count))) return;
    for (index slot = 0; slot < count; ++slot)
      archive_(store.movers[slot].value, store.poses[slot].value, store.origins[slot].value,
               store.travels[slot].value, store.inverse_inertias[slot].value);
    archive_.each(store.holes_, [&](auto& hole) { archive_(hole.first, hole.count); });
    archive_(store.ranges_);
    archive_.allocated(store.reserve_holes(1) && store.reserve_holes(2));
  }

  void read_body(index at, body_entry& entry) {
    body_record x;
    archive_(x.is, entry.slot, x.body.def, x.body.own_inertia, x.body.force, x.body.sleep,
             x.patch.instance, x.patch.rest_centre, x.patch.crowding, x.patch.collected,
             x.patch.reaches, x.patch.measured_at, x.patch.cells);
    x.body.handle.index = x.patch.handle.index = at;  // The pool's tag is still to come.
    x.body.slot = x.patch.slot = entry.slot;
    x.body.def.inertia = x.body.own_inertia;  // What was stored is raised by its joints' levers.
    x.patch.mass = x.body.def.mass;
    x.patch.force = x.body.force;
    if (x.body.def.type != body_type::dynamic) x.body.force = {};
    if (!archive_.allocated(bodies_.rigids.reserve() && bodies_.patches.reserve())) return;
    if (x.is == body_record::kind::rigid) bodies_.rigids.add(std::move(x.body));
    if (x.is == body_record::kind::patch) bodies_.patches.add(std::move(x.patch));
  }

  void read_instance(lattice_instance<Dim, Real>& x) {
    x = {.memory = archive_.memory};
    archive_(x.range.first, x.range.velocities);
    archive_.each(x.cells, [&](instance_cell<Dim, Real>& cell) {
      archive_(cell.rest, cell.scale, cell.mass, cell.piece, cell.next, cell.previous, cell.patches,
               cell.on_edge, cell.strained, cell.wet);
      cell.source = x.made.cell_count++;
    });
    archive_.each(x.components, [&](component<Real>& piece) {
      archive_(piece.id, piece.first, piece.count, piece.parent, piece.grounded,
               piece.volume_impulse);
    });
    archive_(x.materials);
    x.joints = {archive_.memory, x.slot(x.cells.size())};
    transfer_joints(archive_, x.joints, x.range.first, x.cells.size());
    joint_summary<Real> sum{.near_ceiling = x.joints.second_pass};
    bool box_holds = false;
    archive_(x.crush, x.accelerations, x.gas.cavities, x.gas.walls, x.def, x.made.id, x.made.origin,
             x.made.spacing, x.made.radius, x.gyration, x.made.cell_volume,
             x.made.stiffness_per_modulus, sum.substep_rate, x.main_component, x.made.reach,
             sum.capped, sum.yields, sum.breaks, sum.limits_stretch, x.edition, x.scan.drift,
             x.damage.break_allowance, x.box, box_holds, x.sleep);
    x.made.gyration = x.gyration;
    for (index cell = 0; cell < x.cells.size();
         ++cell)  // It knew no surface, so its cells are balls.
      x.set_surface(cell, {.reach = x.cells[cell].on_edge ? x.made.radius : 0});
    for (component<Real>& piece : x.components) piece.summary = sum;
  }

  /// The whole world took substeps of one length.
  void finish(Real last_substep) {
    s_.last_step = last_substep * static_cast<Real>(s_.substeps);
    bodies_.rigids.each([&](index, rigid_body<Dim, Real>& x) {
      x.handle = bodies_.handles.handle_at(x.handle.index);
    });
    bodies_.patches.each([&](index, cell_patch<Dim, Real>& x) {
      x.handle = bodies_.handles.handle_at(x.handle.index);
    });
    bodies_.soft_bodies.instances.each(
        [&](index, lattice_instance<Dim, Real>& x) { x.last_substep = last_substep; });
    s_.joints.all.each(
        [&](index, standalone_joint<Dim, Real>& x) { x.last_substep = last_substep; });
    s_.vehicles.all.each([&](index, vehicle<Dim, Real>& x) { x.last_substep = last_substep; });
    for (contact_point<Dim, Real>& x : s_.contacts.solved) x.substep = last_substep;
  }

  reader<Real>& archive_;
  world_state<Dim, Real>& s_;
  body_manager<Dim, Real>& bodies_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
