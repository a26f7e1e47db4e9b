/// \file
/// Unties an elastic body that has been left knotted.
///
/// A hard blow can wind a few cells twice round another, or fold a limb over. That is a local
/// minimum of the joints' energy, which no force will leave. So a piece that stays crushed with
/// nothing to strain it is put back in its rest shape, if that lowers its energy.
#pragma once

#include <jounce/world/soft/substep.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Seconds between looks. Two must fit in the time that a body takes to fall asleep.
inline constexpr double knot_interval = 0.2;

/// After a step. True if the instance has been strained hard, and its energy has since settled.
/// What patches and gas do to it cannot be judged here, and dents are meant to stay.
template <int Dim, class Real>
bool seems_knotted(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies, Real step) {
  knot_watch<Real>& watch = soft.knot;
  watch.was_strained =
      watch.was_strained || soft.crush.is_pressed() || soft.scan.stretch > number<Real>(0.12);
  if (!watch.was_strained || soft.frames.is_carried() || soft.summary.yields ||
      !soft.patches.empty() || !soft.gas.cavities.empty() || !soft.accelerations.empty()) {
    watch = {};
    return false;
  }
  watch.time += step;
  if (watch.time < number<Real>(knot_interval)) return false;
  const Real cell_energy =
      soft.cells[soft.components[soft.main_component].first].mass * squared(soft.made.spacing);
  const double stored =
      soft.joints.stored_energy(soft.ends(bodies), cell_energy / 1000, soft.last_substep);
  const auto energy = static_cast<Real>(minimum(stored, 1 / tiny));
  const bool settled = absolute(energy - watch.energy) <= watch.energy / 16;
  watch = {0, energy, !settled};
  return settled;
}

template <int Dim, class Real>
Real largest_strain(const lattice_instance<Dim, Real>& soft, index piece,
                    const body_store<Dim, Real>& bodies) {
  Real most = 0;
  soft.each_joint(piece, [&](index id) {
    const Real rest = soft.joints.links[id].rest_length;
    most = maximum(most,
                   absolute(length(soft.joints.line(id, bodies)) - rest) * inverse_or_zero(rest));
  });
  return most;
}

/// It keeps its momentum, and rises along `up` so that no cell which bears a load goes lower, and
/// none goes under what holds it up. `scratch.loads` has the force of other things on each cell.
template <int Dim, class Real>
bool try_to_untie(lattice_instance<Dim, Real>& soft, index piece, body_store<Dim, Real>& bodies,
                  const vec<Dim, Real>& up, soft_scratch<Dim, Real>& scratch) {
  if (largest_strain(soft, piece, bodies) < number<Real>(0.1)) return false;
  soft.knot.was_strained = true;  // A load may hide a knot for now.
  const auto cells = cells_of_component(soft, piece);
  const auto strain_energy = [&] {
    Real sum = 0;
    soft.each_joint(piece, [&](index id) { sum += soft.joints.spring_load_of(id, bodies).energy; });
    return sum;
  };
  const cluster<Dim, Real> whole = measure(soft, bodies, cells);
  const Real knotted = strain_energy();
  Real wobble_energy = 0;
  each_wobble(soft, bodies, piece, whole, [&](index cell, const vec<Dim, Real>& v) {
    wobble_energy += soft.cells[cell].mass * dot(v, v) / 2;
  });
  if (wobble_energy > knotted / 4) return false;

  const rotation<Dim, Real> turn = best_rotation(soft, bodies, whole, cells);
  Real work = 0;               // Against the loads.
  Real support = never<Real>;  // The height of the lowest cell that is held up.
  Real lowest = never<Real>;
  Real lift = 0;
  cells([&](index cell) {
    pose<Dim, Real>& where = bodies.poses[soft.slot(cell)].value;
    const vec<Dim, Real> offset =
        times(soft.cells[cell].rest - whole.rest_centre, soft.cells[cell].scale);
    scratch.old_poses[cell] = std::exchange(where, {whole.centre + turn * offset, turn});
    const vec<Dim, Real> move = where.position - scratch.old_poses[cell].position;
    work -= dot(scratch.loads[cell], move);
    lowest = minimum(lowest, dot(where.position, up));
    if (scratch.loads[cell] == vec<Dim, Real>{}) return;
    lift = maximum(lift, -dot(move, up));
    if (dot(scratch.loads[cell], up) > 0)
      support = minimum(support, dot(scratch.old_poses[cell].position, up));
  });
  if (support < never<Real>) lift = maximum(lift, support - lowest);
  const motion<Dim, Real> velocity = measure(soft, bodies, cells).response(whole.momentum);
  work += dot(velocity.angular - whole.velocity().angular, whole.momentum.angular) / 2;
  // Undoing a strain that loads or spin explain takes about twice the energy that it holds.
  const bool is_knot = strain_energy() + work < knotted / 2;
  cells([&](index cell) {
    pose<Dim, Real>& where = bodies.poses[soft.slot(cell)].value;
    if (!is_knot) {
      where = scratch.old_poses[cell];
      return;
    }
    bodies.stop(soft.slot(cell));
    bodies.velocity(soft.slot(cell)) = motion_of_cell(soft, bodies, cell, whole.centre, velocity);
    where.position += up * lift;
  });
  return is_knot;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
