/// \file
/// A patch: a few cells of a soft body that act as one rigid body for joints and wheels.
///
/// Its slot is a stand-in. Before those are solved it takes its cells' pose and momentum;
/// afterwards the change in its velocity is spread back over them as a rigid motion. That keeps
/// momentum, and leaves the cells free to strain. Where n patches share a cell, each counts 1/n of
/// its mass, so that together they do not overcorrect it.
#pragma once

#include <jounce/world/soft/cluster.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
struct cell_patch {
  body_id handle{};
  index slot = ground_slot;
  index instance = no_index;
  buffer<index> cells{};
  Real mass = 0;
  vec<Dim, Real> rest_centre{};   ///< Its centre of mass in the lattice.
  Real crowding = 1;              ///< The most patches that share one of its cells.
  motion<Dim, Real> force{};      ///< For the next step.
  motion<Dim, Real> collected{};  ///< Its velocity as its cells gave it.
  buffer<Real> reaches{};         ///< By cell, if there is a stretch limit: see long_range.hpp.
  std::uint32_t measured_at = 0;  ///< The instance's edition when those were measured.

  // While its piece is carried.
  bool is_placed = false;                ///< Whether the next two are up to date.
  pose<Dim, Real> place{};               ///< In the frame.
  inertia<Dim, Real> inverse_inertia{};  ///< In the frame's axes.
  motion<Dim, Real> taken{};             ///< The impulse on it in this step.

  [[nodiscard]] inertia<Dim, Real> inverse_inertia_now(const body_store<Dim, Real>& bodies) const {
    return bodies.inverse_inertias[slot].value * (1 / crowding);
  }
};

/// Its velocity, about the centre and with the inertia that it was last given.
template <int Dim, class Real>
void collect_velocity(cell_patch<Dim, Real>& patch, const lattice_instance<Dim, Real>& soft,
                      body_store<Dim, Real>& bodies) {
  if (soft.frames.is_riding) {
    const index frame = soft.piece_slot(patch.cells[0]);
    const motion<Dim, Real>& velocity = bodies.velocity(frame);
    patch.collected = {
        velocity_at(velocity, bodies.poses[frame].value.rotation * patch.place.position),
        velocity.angular};
  } else {
    const motion<Dim, Real> momentum = momentum_about(
        soft, bodies, bodies.poses[patch.slot].value.position, cells_in(patch.cells.view()));
    patch.collected = {momentum.linear / patch.mass,
                       patch.inverse_inertia_now(bodies) * momentum.angular};
  }
  bodies.velocity(patch.slot) = patch.collected;
}

/// Its pose, inertia and velocity. Fitting its rotation is slow, and is done only if it `turns`.
template <int Dim, class Real>
void collect_patch(cell_patch<Dim, Real>& patch, const lattice_instance<Dim, Real>& soft,
                   body_store<Dim, Real>& bodies, bool turns = true) {
  pose<Dim, Real>& where = bodies.poses[patch.slot].value;
  bodies.origins[patch.slot] = bodies.origins[soft.range.first];
  if (soft.frames.is_riding) {
    const pose<Dim, Real>& frame = bodies.poses[soft.piece_slot(patch.cells[0])].value;
    where = {frame * patch.place.position, frame.rotation * patch.place.rotation};
    return collect_velocity(patch, soft, bodies);
  }
  const auto cells = cells_in(patch.cells.view());
  const cluster<Dim, Real> whole = measure(soft, bodies, cells);
  where.position = whole.centre;
  if (turns) where.rotation = best_rotation(soft, bodies, whole, cells);
  bodies.velocity(patch.slot) = patch.collected = whole.velocity();
  patch.crowding = 1;
  for (const index cell : patch.cells)
    patch.crowding = maximum(patch.crowding, static_cast<Real>(soft.cells[cell].patches));
  const Real mobility = soft.sleep.asleep() ? 0 : patch.crowding;
  bodies.set_inverse_mass(patch.slot, mobility / whole.mass, inverted(whole.inertia) * mobility);
  patch.mass = whole.mass;
  patch.rest_centre = whole.rest_centre;
}

template <int Dim, class Real>
void spread_patch(cell_patch<Dim, Real>& patch, const lattice_instance<Dim, Real>& soft,
                  body_store<Dim, Real>& bodies) {
  const motion<Dim, Real> change =
      (bodies.velocity(patch.slot) - patch.collected) * (1 / patch.crowding);
  if (soft.frames.is_riding) {
    const index frame = soft.piece_slot(patch.cells[0]);
    const motion<Dim, Real> impulse{change.linear * patch.mass,
                                    inverted(patch.inverse_inertia_now(bodies)) * change.angular};
    patch.taken += impulse;
    return bodies.apply(
        frame, {impulse.linear,
                impulse.angular + cross(bodies.between(frame, patch.slot), impulse.linear)});
  }
  add_velocity(soft, bodies, bodies.poses[patch.slot].value.position, change,
               cells_in(patch.cells.view()));
}

/// Before its frame is mounted.
template <int Dim, class Real>
void place_on_frame(cell_patch<Dim, Real>& patch, const lattice_instance<Dim, Real>& soft,
                    body_store<Dim, Real>& bodies) {
  const pose<Dim, Real>& frame = soft.frames.pieces[soft.cells[patch.cells[0]].piece].pose;
  if (!std::exchange(patch.is_placed, true)) {
    collect_patch(patch, soft, bodies);
    const pose<Dim, Real>& where = bodies.poses[patch.slot].value;
    patch.place = {
        to_local(frame, where.position + (bodies.origins[patch.slot].value - soft.frames.origin)),
        inverse(frame.rotation) * where.rotation};
    patch.inverse_inertia = rotated(inverse(frame.rotation), patch.inverse_inertia_now(bodies));
  }
  bodies.set_inverse_mass(patch.slot, patch.crowding / patch.mass,
                          rotated(frame.rotation, patch.inverse_inertia) * patch.crowding);
  patch.taken = {};
}

/// The component that holds most of a patch's cells, or no_index if all are gone.
template <int Dim, class Real>
index main_component(const cell_patch<Dim, Real>& patch, const lattice_instance<Dim, Real>& soft) {
  index best = no_index;
  index most = 0;
  for (const index cell : patch.cells) {
    const index piece = soft.cells[cell].piece;
    if (piece == no_index || piece == best) continue;
    index count = 0;
    for (const index other : patch.cells) count += soft.cells[other].piece == piece ? 1U : 0U;
    if (count > most) best = piece;
    most = maximum(most, count);
  }
  return best;
}

/// After a tear a patch stays with the piece that has most of it. False if it has no cells left.
template <int Dim, class Real>
bool keep_to_one_piece(cell_patch<Dim, Real>& patch, lattice_instance<Dim, Real>& soft) {
  const index piece = main_component(patch, soft);
  if (piece == no_index) return false;
  patch.cells.erase_if([&](index cell) {
    const bool lost = soft.cells[cell].piece != piece;
    if (lost) --soft.cells[cell].patches;
    return lost;
  });
  return true;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
