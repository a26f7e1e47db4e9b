/// \file
/// What a snapshot holds, in order. Any change here, or in a member named `transfer`, is a new
/// version of the format.
///
/// Left out is what a step works out afresh, and the indexes that snapshot/checks.hpp builds again.
#pragma once

#include <jounce/world/snapshot/vehicle_fields.hpp>
#include <jounce/world/state.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

// Names and definitions.

template <class Archive, class Tag>
void transfer(Archive& archive, handle<Tag>& x) {
  archive(x.index, x.generation);
}
template <class Archive>
void transfer(Archive& archive, any_body& x) {
  archive(x.body, x.soft_body);
  archive.from_host(x.host);
}
template <class Archive>
void transfer(Archive& archive, filter& x) {
  archive(x.category, x.mask, x.group);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, surface<Dim, Real>& x) {
  archive(x.friction, x.restitution, x.velocity, x.tag);
  if (archive.version >= 2) archive(x.one_way, x.report_touches);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, world_settings<Dim, Real>& x) {
  archive(x.gravity, x.units_per_metre, x.min_substeps, x.substep_rate, x.max_substep_rate,
          x.max_speed, x.max_host_speed, x.separation_speed, x.impact_speed,
          x.max_breaks_per_second, x.sleeping, x.sleep_speed, x.sleep_time);
  if (archive.version >= 2) archive(x.one_way_tag);
}
template <class Archive, class Real>
void transfer(Archive& archive, angular_limit<Real>& x) {
  archive(x.lower, x.upper);
}
template <class Archive, class Real>
void transfer(Archive& archive, material<Real>& x) {
  archive(x.type, x.softness, x.bias, x.stiffness, x.damping, x.frequency, x.damping_ratio,
          x.youngs_modulus, x.damping_time, x.density, x.rest_length_ratio, x.length_ratio,
          x.angular_limit, x.disable_collision, x.yield_strain, x.yield_limit, x.interior_strength,
          x.break_strain, x.break_force, x.break_smoothing);
  if (archive.version >= 2) archive(x.ductility);
}
/// The pose and velocity that a body was made with are never read again.
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, body_def<Dim, Real>& x) {
  archive(x.type, x.mass, x.inertia, x.shape.half_extents, x.shape.radius, x.shape.offset,
          x.surface, x.filter, x.linear_damping, x.angular_damping, x.gravity_scale);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, soft_body_def<Dim, Real>& x) {
  archive(x.surface, x.filter, x.linear_damping, x.gravity_scale, x.crush_limit, x.keep_volume,
          x.pressure, x.self_collision);
}

// Joints.

template <class Archive, class Real>
JOUNCE_INLINE void transfer(Archive& archive, link<Real>& x) {
  archive(x.a, x.b, x.made_distance, x.rest_length, x.load, x.material, x.hops, x.alive);
  if (archive.version > 1) archive(x.stiffness_ratio, x.bending);
  if (archive.version >= 2) archive(x.plastic_strain);
}

/// Its bodies are among the `count` slots from `first` on.
template <class Archive, int Dim, class Real>
void transfer_joints(Archive& archive, joint_set<Dim, Real>& x, index first, index count) {
  archive(x.second_pass, x.links);
  if constexpr (Archive::loads) {
    bool whole = true;
    for (const link<Real>& each : x.links)
      whole &= maximum(each.a - first, each.b - first) < count && (each.a != each.b || !each.alive);
    archive.expect(whole, "the snapshot has a joint that lacks a body");
    x.each_kind([&](auto& rows) {
      if (archive.version > 1 || !std::is_same_v<decltype(rows), decltype((x.bends))>)
        rows.load(archive, x.links, first, count);
    });
  } else {
    x.each_kind([&](const auto& rows) { rows.save(archive); });
  }
}

template <class Archive, int Dim, class Real>
void transfer(Archive& archive, standalone_joint<Dim, Real>& x) {
  archive(x.a, x.b, x.material, x.target, x.made_turn, x.substep_rate, x.last_substep, x.user);
}

// Bodies.

template <class Archive, class Real>
void transfer(Archive& archive, sleep_state<Real>& x) {
  archive(x.island, x.still_time);
  archive.from_host(x.surroundings);
  archive.from_host(x.touched);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, rigid_body<Dim, Real>& x) {
  archive(x.handle, x.slot, x.def, x.own_inertia, x.least_inertia, x.energy_credit, x.force,
          x.sleep, x.is_sensor, x.fluid.density, x.fluid.flow, x.fluid.drag);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, cell_patch<Dim, Real>& x) {
  archive(x.handle, x.slot, x.instance, x.cells, x.mass, x.rest_centre, x.crowding, x.force,
          x.collected, x.reaches, x.measured_at, x.is_placed, x.place, x.inverse_inertia);
}
template <class Archive>
void transfer(Archive& archive, body_entry& x) {
  archive(x.slot, x.user);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, host_body<Dim, Real>& x) {
  archive(x.position, x.rotation, x.velocity, x.spin, x.inverse_mass, x.inverse_inertia,
          x.acceleration, x.awake);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, host_proxy<Dim, Real>& x) {
  archive.from_host(x.id);
  archive(x.slot, x.state, x.impulse, x.resting, x.unrest, x.lead, x.next_lead, x.hold.force,
          x.hold.torque, x.expected.before, x.expected.after, x.expected.pushed, x.expected.step,
          x.expected.explained, x.expected.due, x.handle, x.sleep.island, x.gone);
}
/// What warm starts and world::each_contact need.
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, contact_point<Dim, Real>& x) {
  archive(x.a, x.b, x.probe, x.is_support, x.normal, x.lever_b, x.impulse, x.total, x.load,
          x.substep);
}

/// Those of bodies that have been removed are left out.
template <class Archive, int Dim, class Real>
void transfer_contacts(Archive& archive, buffer<contact_point<Dim, Real>>& contacts,
                       const body_store<Dim, Real>& bodies) {
  if constexpr (Archive::loads) {
    archive(contacts);
  } else {
    index count = 0;
    for (const contact_point<Dim, Real>& p : contacts) count += p.is_stale(bodies) ? 0U : 1U;
    archive.count(count);
    for (const contact_point<Dim, Real>& p : contacts) {
      if (!p.is_stale(bodies)) archive(p);
    }
  }
}

// Soft bodies.

template <class Archive, int Dim, class Real>
void transfer(Archive& archive, piece_settings<Dim, Real>& x) {
  archive(x.instance, x.piece);
  if (archive.version >= 2)
    archive(x.user, x.target.frequency, x.target.damping_ratio, x.rotation_lock);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, cell_target<Dim, Real>& x) {
  archive(x.position, x.strength);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, instance_cell<Dim, Real>& x) {
  archive(x.rest, x.scale, x.mass, x.source, x.piece, x.next, x.previous, x.patches, x.on_edge,
          x.strained, x.wet, x.group, x.relative_volume, x.mirrored, x.is_thin, x.surface.first,
          x.surface.count, x.surface.reach, x.surface.volume);
  if (x.surface.count > 0) archive(x.strain.columns);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, surfel<Dim, Real>& x) {
  archive(x.point, x.normal, x.radius, x.curvature, x.origin, x.is_face);
}
template <class Archive, class Real>
void transfer(Archive& archive, component<Real>& x) {
  archive(x.id, x.first, x.count, x.parent, x.grounded, x.volume_impulse);
  joint_summary<Real>& sum = x.summary;
  archive(sum.substep_rate, sum.lever_stiffness, sum.growth, sum.near_ceiling, sum.capped,
          sum.yields, sum.breaks, sum.limits_stretch, sum.stiffening, sum.safe_strain);
}
template <class Archive, class Real>
void transfer(Archive& archive, cavity<Real>& x) {
  archive(x.first, x.count, x.rest_area);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, lattice_constants<Dim, Real>& x) {
  archive(x.origin, x.spacing, x.radius, x.gyration, x.cell_volume, x.stiffness_per_modulus,
          x.cell_count, x.crowd, x.reach, x.id, x.is_staggered, x.is_block);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, frame_state<Dim, Real>& x) {
  archive.each(x.cells, [&](carried_cell<Dim, Real>& cell) {
    archive(cell.place, cell.shift, cell.turn, cell.creep, cell.mobility, cell.settled_load,
            cell.blow, cell.blow_energy, cell.prestress);
  });
  archive.each(x.pieces, [&](piece_frame<Dim, Real>& frame) {
    archive(frame.pose, frame.velocity, frame.mass, frame.inertia);
  });
  archive(x.origin, x.turn_per_mobility, x.spare_strength, x.crash_time, x.creep_time, x.calm_time,
          x.is_settled, x.is_new, x.has_true_forces);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, lattice_instance<Dim, Real>& x) {
  if constexpr (Archive::loads) x = {.memory = archive.memory};
  archive(x.range.first, x.range.velocities, x.cells, x.components, x.materials);
  if constexpr (Archive::loads) x.joints = {archive.memory, x.slot(x.cells.size())};
  transfer_joints(archive, x.joints, x.range.first, x.cells.size());
  archive(x.crush, x.accelerations, x.gas.cavities, x.gas.walls, x.def, x.made, x.scan.stretch,
          x.scan.drift, x.damage.break_allowance, x.damage.dropped_joints, x.sleep, x.box,
          x.compacted_at, x.main_component, x.edition, x.gyration, x.last_substep, x.energy_credit,
          x.knot.time, x.knot.energy, x.knot.was_strained, x.targets, x.surfels, x.surface_reach,
          x.blade_count, x.frames);
  x.range.transfer_sum(archive, x.cells.size());
}

// Touches, events, and the whole.

template <class Archive, int Dim, class Real>
void transfer(Archive& archive, touching_pair<Dim, Real>& x) {
  archive(x.a, x.b, x.touched, x.reported, x.impact.before, x.impact.approach, x.impact.impulse,
          x.impact.speed);
}
template <class Archive>
void transfer(Archive& archive, touch_event& x) {
  archive(x.a, x.b);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, joint_event<Dim, Real>& x) {
  archive(x.joint, x.soft_body, x.cell_a, x.cell_b, x.position, x.size);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, split_event<Dim, Real>& x) {
  archive(x.from, x.piece, x.position, x.mass);
}
template <class Archive, int Dim, class Real>
void transfer(Archive& archive, impact_event<Dim, Real>& x) {
  archive(x.a, x.b, x.position, x.normal, x.speed, x.impulse);
}
template <class Archive, class Real>
void transfer(Archive& archive, energy_event<Real>& x) {
  archive(x.body, x.energy);
}
template <class Archive>
void transfer(Archive& archive, lost_wheel_event& x) {
  archive(x.vehicle, x.wheel);
}

template <class Archive, int Dim, class Real>
void transfer(Archive& archive, world_state<Dim, Real>& x) {
  body_manager<Dim, Real>& bodies = x.bodies;
  archive(x.settings, static_cast<body_store<Dim, Real>&>(bodies), bodies.handles, bodies.rigids,
          bodies.patches, bodies.soft_bodies.instances, bodies.soft_bodies.handles,
          bodies.hosts.all, bodies.disturbed, bodies.last_island, x.joints.all, x.joints.changed);
  transfer_joints(archive, x.joints.rows, ground_slot, bodies.owners.size());
  transfer_contacts(archive, x.contacts.solved, bodies);
  event_queues<Dim, Real>& events = x.events;
  archive(x.vehicles.all, events.broken, events.yielded, events.split, events.impacts,

          events.stopped, events.excess_energy, x.last_step, x.substeps);
  archive(x.touches.pairs, events.began, events.ended, events.lost_wheels);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
