/// \file
/// Puts each piece of a lattice instance on a rigid frame, and moves its cells with that.
/// Derivation: docs/math/frames.md.
#pragma once

#include <limits>

#include <jounce/solver/rigid_integrator.hpp>
#include <jounce/world/soft/cluster.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Within a piece, under which it is not seen to deform: a stiffer one swings less far at a speed.
template <int Dim, class Real>
Real calm_speed_of(const lattice_instance<Dim, Real>& soft) {
  return soft.made.spacing * soft.summary.substep_rate / 800;
}

/// The most by which a cell's velocity differs from that of its piece as a rigid body.
template <int Dim, class Real>
Real wobble_of(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies) {
  Real most = 0;
  for (index piece = 0; piece < soft.components.size(); ++piece) {
    const cluster<Dim, Real> whole = measure(soft, bodies, cells_of_component(soft, piece));
    each_wobble(soft, bodies, piece, whole,
                [&](index, const vec<Dim, Real>& v) { most = maximum(most, dot(v, v)); });
  }
  return square_root(most);
}

/// A frame's joints keep their own forces, since the stretch of a stiff one is lost in the rounding
/// of its cells' places. This sets one from that stretch, if the two differ by more than rounding.
/// `turn` takes the world's axes to the frame's.
template <int Dim, class Real>
void match_force_to_stretch(lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                            index id, const rotation<Dim, Real>& turn) {
  const link<Real>& joint = soft.joints.links[id];
  const pose<Dim, Real>& a = bodies.poses[joint.a].value;
  const pose<Dim, Real>& b = bodies.poses[joint.b].value;
  const Real per_stiffness =
      soft.last_substep *
      soft.components[soft.cells[soft.cell_at(joint.a)].piece].summary.stiffening;
  const Real rounding = 16 * std::numeric_limits<Real>::epsilon();
  const auto match = [&](auto& row) {
    const vec<Dim, Real> lever_a = turn * (a.rotation * row.anchor.on_a);
    const vec<Dim, Real> line = turn * (b.position - a.position);
    const vec<Dim, Real> gap = line + turn * (b.rotation * row.anchor.on_b) - lever_a;
    const vec<Dim, Real> impulse = row.stretch(gap) * -(row.stiffness * per_stiffness);
    const bool agrees =
        length(impulse - row.accumulated.linear) <=
        row.stiffness * per_stiffness * rounding * (taxicab(a.position) + soft.made.spacing);
    const vec<Dim, Real> p = agrees ? row.accumulated.linear : impulse;
    const vec<Dim, Real> lever = soft.cells_turn() ? lever_a + gap / 2 : vec<Dim, Real>{};
    row.accumulated = {p, cross(lever, p), cross(soft.cells_turn() ? lever - line : lever, p)};
  };
  soft.joints.pins.edit(id, match);
  soft.joints.springs.edit(id, match);
  soft.joints.bends.edit(id, [&](bend_row<Dim, Real>& row) {
    const angular<Dim, Real> moment =
        rotated_axis(turn, angle_of(b.rotation * inverse(a.rotation))) *
        -(row.angular_stiffness * per_stiffness);
    if (magnitude(moment - row.accumulated.about_b) >
        row.angular_stiffness * per_stiffness * rounding)
      row.accumulated = {{}, moment, moment};
  });
}

/// Gives each cell as much mobility as leaves the relaxation stable: by Gershgorin's bound, shares
/// of 0.87 and 0.4 over the sums of its joints' stiffness and of their stiffness against a turn.
template <int Dim, class Real>
void set_mobilities(lattice_instance<Dim, Real>& soft) {
  Real widest = 0;
  for (index cell = 0; cell < soft.cells.size(); ++cell) {
    Real stiffness = 0;
    Real turning = 0;
    for (const bond& each : soft.bonds[cell]) {
      if (each.cell == no_index) continue;
      const Real own = soft.cells_turn() ? soft.joints.pins.get(each.joint).stiffness
                                         : soft.joints.springs.get(each.joint).stiffness;
      const vec<Dim, Real> line =
          soft.frames.cells[each.cell].place.position - soft.frames.cells[cell].place.position;
      stiffness += own;
      turning += own * (dot(line, line) / 4 + soft.joints.links[each.joint].bending);
    }
    soft.frames.cells[cell].mobility =
        number<Real>(0.87) * inverse_or_zero(stiffness * soft.last_substep);
    widest = maximum(widest, turning * inverse_or_zero(stiffness));
  }
  soft.frames.turn_per_mobility =
      soft.cells_turn() ? number<Real>(0.4 / 0.87) * inverse_or_zero(widest) : 0;
}

/// An impact is too brief for the relaxation to feel. So it becomes a force that lasts until it has
/// done the same work: that with which a spring of an eighth of the cell's joints would take it.
template <int Dim, class Real>
void add_blow(lattice_instance<Dim, Real>& soft, index cell, const vec<Dim, Real>& direction,
              Real energy) {
  carried_cell<Dim, Real>& struck = soft.frames.cells[cell];
  if (soft.summary.safe_strain >= 1 || energy <= struck.blow_energy) return;
  const Real stiffness = soft.components[soft.cells[cell].piece].summary.stiffening *
                         inverse_or_zero(struck.mobility * soft.last_substep) / 8;
  struck.blow = direction * square_root(2 * energy * stiffness);
  struck.blow_energy = energy;
  soft.frames.is_settled = false;
}

/// Gives each piece a frame with its momentum. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool carry(lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies) {
  frame_state<Dim, Real>& frames = soft.frames;
  if (!frames.pieces.resize(soft.components.size()) || !frames.cells.resize(soft.cells.size()))
    return false;
  if (soft.last_substep <= 0) soft.last_substep = 1 / maximum(soft.summary.substep_rate, Real(1));
  frames.origin = bodies.origins[soft.range.first].value;
  frames.is_settled = false;
  frames.creep_time = 0;
  frames.is_new = true;
  frames.has_true_forces = soft.needs_frames();
  for (index piece = 0; piece < soft.components.size(); ++piece) {
    const cluster<Dim, Real> whole = measure(soft, bodies, cells_of_component(soft, piece));
    frames.pieces[piece] = {{whole.centre, {}}, whole.velocity(), whole.mass, whole.inertia};
    soft.each_cell(piece, [&](index cell) {
      const pose<Dim, Real>& where = bodies.poses[soft.slot(cell)].value;
      frames.cells[cell].place = {where.position - whole.centre, where.rotation};
      frames.cells[cell].turn = where.rotation;
    });
    soft.each_joint(
        piece, [&](index id) { match_force_to_stretch(soft, bodies, id, rotation<Dim, Real>{}); });
  }
  set_mobilities(soft);
  for (index cell = 0; cell < soft.cells.size() && soft.needs_frames(); ++cell) {
    if (soft.cells[cell].piece == no_index) continue;
    const vec<Dim, Real> v = bodies.velocity(soft.slot(cell)).linear -
                             velocity_at(frames.pieces[soft.cells[cell].piece].velocity,
                                         frames.cells[cell].place.position);
    add_blow(soft, cell, normalized(v), soft.cells[cell].mass * dot(v, v) / 2);
  }
  return true;
}

/// Before the substeps: puts each frame in the slot of its piece's first cell.
template <int Dim, class Real>
void mount_frames(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies) {
  const vec<Dim, Real> origin = bodies.origins[soft.range.first].value;
  for (index piece = 0; piece < soft.components.size(); ++piece) {
    if (soft.components[piece].count == 0) continue;
    piece_frame<Dim, Real>& frame = soft.frames.pieces[piece];
    const index slot = soft.slot(soft.components[piece].first);
    frame.pose.position += soft.frames.origin - origin;
    bodies.poses[slot].value = frame.pose;
    bodies.velocity(slot) = frame.velocity;
    bodies.set_inverse_mass(slot, 1 / frame.mass,
                            rotated(frame.pose.rotation, inverted(frame.inertia)));
  }
  soft.frames.origin = origin;
  soft.frames.is_riding = true;
}

/// What moves the frame of a piece in this step.
template <int Dim, class Real>
rigid_terms<Dim, Real> terms_of(const lattice_instance<Dim, Real>& soft, index piece) {
  const piece_frame<Dim, Real>& frame = soft.frames.pieces[piece];
  motion<Dim, Real> force;
  if (!soft.accelerations.empty()) {
    soft.each_cell(piece, [&](index cell) {
      const motion<Dim, Real> own = soft.accelerations[cell] * soft.cells[cell].mass;
      force += acting_at(own.linear, frame.pose.rotation * soft.frames.cells[cell].place.position);
      force.angular += own.angular * soft.gyration;
    });
  }
  return {force, soft.def.gravity_scale, soft.def.linear_damping, soft.def.linear_damping,
          1,     frame.inertia};
}

/// Puts a cell where its frame has it.
template <int Dim, class Real>
JOUNCE_INLINE void place_cell(const lattice_instance<Dim, Real>& soft,
                              body_store<Dim, Real>& bodies, index cell,
                              const piece_frame<Dim, Real>& frame) {
  const carried_cell<Dim, Real>& own = soft.frames.cells[cell];
  const vec<Dim, Real> lever = frame.pose.rotation * (own.place.position + own.shift.linear);
  bodies.poses[soft.slot(cell)].value = {
      frame.pose.position + lever, soft.cells_turn() ? frame.pose.rotation * own.turn : own.turn};
  bodies.velocity(soft.slot(cell)) = {
      velocity_at(frame.velocity, lever),
      soft.cells_turn() ? frame.velocity.angular : angular<Dim, Real>{}};
}

/// All of them. `start` has where the step found each.
template <int Dim, class Real>
void place_cells(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                 const record<pose<Dim, Real>>* start) {
  bounds<Dim, Real> centres;
  bounds<Dim, Real> velocities;
  for (index piece = 0; piece < soft.components.size(); ++piece) {
    const piece_frame<Dim, Real> frame = soft.frames.pieces[piece];
    soft.each_cell(piece, [&](index cell) {
      const index slot = soft.slot(cell);
      place_cell(soft, bodies, cell, frame);
      bodies.travels[slot].value = {bodies.poses[slot].value.position - start[slot].value.position,
                                    frame.travel.angular};
      centres = merged(centres, bodies.poses[slot].value.position);
      velocities = merged(velocities, bodies.velocity(slot).linear);
    });
  }
  soft.range.velocities = velocities;
  soft.box =
      inflated<Dim, Real>({soft.frames.origin + centres.lower, soft.frames.origin + centres.upper},
                          soft.surface_reach * soft.summary.growth);
}

/// Takes the frames out of their slots, and puts back the cells that belong there.
template <int Dim, class Real>
void lift_frames(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                 bool with_all_cells = true) {
  for (index piece = 0; piece < soft.components.size(); ++piece) {
    if (soft.components[piece].count == 0) continue;
    const index first = soft.components[piece].first;
    piece_frame<Dim, Real>& frame = soft.frames.pieces[piece];
    frame.pose = bodies.poses[soft.slot(first)].value;
    frame.velocity = bodies.velocity(soft.slot(first));
    frame.travel = bodies.travels[soft.slot(first)].value;
    soft.set_mass(first, soft.cells[first].mass, bodies);
    place_cell(soft, bodies, first, frame);
    if (with_all_cells && is_nonzero(frame.travel))
      soft.each_cell(piece, [&](index cell) { place_cell(soft, bodies, cell, frame); });
  }
  soft.frames.is_riding = false;
}

/// After the substeps.
template <int Dim, class Real>
void dismount_frames(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                     const record<pose<Dim, Real>>* start) {
  lift_frames(soft, bodies, false);
  place_cells(soft, bodies, start);
  soft.is_finite = true;
  for (index piece = 0; piece < soft.components.size(); ++piece) {
    if (soft.components[piece].count == 0) continue;
    const index slot = soft.slot(soft.components[piece].first);
    bodies.owners[slot].holds_frame = bodies.owners[slot].is_pliant = false;
    soft.is_finite = soft.is_finite && is_sane(bodies.poses[slot].value.position) &&
                     is_sane(bodies.velocity(slot).linear);
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
