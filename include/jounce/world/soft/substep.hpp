/// \file
/// All that happens within one lattice instance in a substep. Instances may run at once.
#pragma once

#include <jounce/solver/geometric_stiffness.hpp>
#include <jounce/world/soft/damage.hpp>
#include <jounce/world/soft/volume.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Looks for crushed and opened cells.
template <int Dim, class Real>
void scan_strain(lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies) {
  for (instance_cell<Dim, Real>& cell : soft.cells) cell.strained = false;
  const Real stretch = soft.crush.scan(bodies, [&](const simplex<Dim>& slots) {
    for (const index slot : slots) soft.cells[soft.cell_at(slot)].strained = true;
  });
  soft.scan.stretch = minimum(stretch, Real(limits::magnitude));
  soft.scan.drift = 0;
}

/// Gives the cells the inertia of their size, or more while they are pulled too hard for that. All
/// share one, which the kernel needs, so the largest and the most stretched decide.
template <int Dim, class Real>
void steady_cells(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies, Real h,
                  Real step) {
  const Real own = soft.made.gyration * squared(soft.summary.growth);
  if (soft.needs_scan() || soft.gyration > own) scan_strain(soft, bodies);
  const Real load = soft.summary.lever_stiffness * squared(soft.summary.growth) * soft.scan.stretch;
  const Real wanted = maximum(own, steadying_inertia(load, soft.gyration, h, step));
  if (wanted != soft.gyration) soft.set_gyration(wanted, bodies);
}

/// Before the substeps, which will last `h` each.
template <int Dim, class Real>
void begin_instance(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies, Real h,
                    Real step) {
  if (!soft.frames.is_carried()) steady_cells(soft, bodies, h, step);
  bodies.begin_travel(soft.range.first, soft.range.count,
                      soft.slot(soft.components[soft.main_component].first));
  for (component<Real>& piece : soft.components) piece.grounded = false;
}

/// Its last pass over its joints, and its other rows.
template <int Dim, class Real>
void finish_instance(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                     const substep<Real>& h, const parallel_for& threads) {
  if (soft.joints.second_pass) soft.range.note_joint_work(bodies);
  soft.joints.solve_cells(soft.ends(bodies), h, threads);
  soft.range.note_joint_work(bodies);
  if (soft.def.keep_volume) solve_volumes(soft, bodies, h);
  soft.crush.solve(bodies, h, soft.summary.substep_rate);
}

/// Before it meets anything else. One that takes two passes stops after the first. `first` is true
/// in the first substep of a step.
template <int Dim, class Real>
void solve_instance(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                    const vec<Dim, Real>& gravity, const substep<Real>& h, bool first,
                    const parallel_for& threads) {
  const Real last_substep = std::exchange(soft.last_substep, h.length);
  const carry_over<Real> carry =
      first ? carry_over_between(last_substep, h.length) : carry_over<Real>{};
  if (soft.summary.yields && (first || soft.damage.is_yielding || soft.needs_scan()))
    yield_joints(soft, bodies);
  if (soft.needs_scan()) scan_strain(soft, bodies);
  for (index cell = 0; cell < soft.accelerations.size(); ++cell) {
    if (soft.cells[cell].piece != no_index)
      bodies.velocity(soft.slot(cell)) += soft.accelerations[cell] * h.length;
  }
  push_walls(soft, bodies, h.length);
  if (soft.def.keep_volume) warm_start_volumes(soft, bodies, carry);
  if (soft.def.keep_volume && first) soft.work += volume_energy(soft);
  soft.crush.warm_start(bodies, carry, h.length, soft.summary.substep_rate);

  if (first) soft.range.sum_life = h.length == last_substep ? soft.range.sum_life - 1 : 0;
  const bool afresh = soft.range.sum_life <= 0;
  if (afresh) soft.range.sum_life = cell_range<Dim, Real>::full_sum_life;
  soft.range.accelerate(bodies, gravity * (soft.def.gravity_scale * h.length),
                        1 / (1 + h.length * soft.def.linear_damping), afresh ? 0 : 1);
  for (index id = 0; carry.rest > 0 && id < soft.joints.links.size(); ++id)
    soft.joints.carry(id, carry, bodies);
  if (afresh)
    soft.joints.warm_start_cells(soft.ends(bodies), carry.rest > 0 ? 1 : carry.scale, threads);
  if (!soft.joints.second_pass) return finish_instance(soft, bodies, h, threads);
  soft.joints.solve_cells(soft.ends(bodies), h, threads);
  soft.range.note_joint_work(bodies);
}

/// Not finite if any part of the pose is not.
template <int Dim, class Real>
JOUNCE_INLINE Real sum_of(const pose<Dim, Real>& where) {
  return dot(where.position, splat<Dim>(Real(1))) + norm_squared(where.rotation);
}

/// Moves the cells, no faster than `fastest`. `last` is true in the last substep of a step.
template <int Dim, class Real>
void advance_instance(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                      const substep<Real>& h, Real fastest, bool last) {
  soft.work += gas_power(soft, bodies) * h.length;
  const Real turn = soft.range.advance(bodies, h, fastest) * h.length;
  soft.scan.drift += length(soft.range.velocities.upper - soft.range.velocities.lower) * h.length;
  // Near the ceiling, a warm start that lagged a spinning body would build up stress in it.
  if (soft.joints.second_pass && turn > number<Real>(2e-3)) {
    soft.joints.pins.turn_impulses(soft.ends(bodies), h.length);
    soft.range.sum_life = 0;
  }
  if (!last) return;
  soft.measure_box(bodies);
  Real sum = 0;  // A cell's velocity has just gone into its pose.
  for (index cell = 0; cell < soft.range.count; ++cell)
    sum += sum_of(bodies.poses[soft.slot(cell)].value);
  soft.is_finite = is_within(sum, 1e30F);
}

/// Drops all that it carries from one substep to the next.
template <int Dim, class Real>
void forget_warm_starts(lattice_instance<Dim, Real>& soft) {
  for (index id = 0; id < soft.joints.links.size(); ++id) soft.joints.forget_impulse(id);
  for (component<Real>& piece : soft.components) piece.volume_impulse = 0;
  for (auto& each : soft.crush.elements) each.impulse = 0;
  soft.range.forget();
}

}  // namespace jounce::inline JOUNCE_ISA::detail
