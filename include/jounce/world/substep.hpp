/// \file
/// One substep, in the order that it happens.
#pragma once

#include <jounce/world/damage.hpp>
#include <jounce/world/leashes.hpp>
#include <jounce/world/volume.hpp>
#include <jounce/world/wheel_solve.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Looks for crushed and opened cells.
template <int Dim, class Real>
void scan_fabric(fabric<Dim, Real>& f, const body_store<Dim, Real>& bodies) {
  for (fabric_cell<Dim, Real>& cell : f.cells) cell.strained = false;
  f.crush.scan(bodies, [&](const simplex<Dim>& slots) {
    for (const index slot : slots) f.cells[f.cell_at(slot)].strained = true;
  });
  f.stirred = 0;
}

/// All that happens within one fabric before it meets anything else. `warm` scales the impulses of
/// the last substep.
template <int Dim, class Real>
void solve_fabric(scene<Dim, Real>& s, fabric<Dim, Real>& f, const substep<Real>& h, bool first,
                  Real warm) {
  if (f.is_stirred()) scan_fabric(f, s.bodies);
  for (index cell = 0; cell < f.accelerations.size(); ++cell) {
    if (f.cells[cell].part != no_index)
      s.bodies.velocity(f.slot(cell)) += f.accelerations[cell] * h.length;
  }
  if constexpr (Dim == 2) push_walls(f, s.bodies, h.length);
  if (f.def.keep_volume) warm_start_volumes(f, s.bodies, warm);
  f.crush.warm_start(s.bodies, warm);

  // The sum by cell is made afresh once a step, so that rounding cannot build up into a force.
  const cell_ends<Dim, Real> ends{s.bodies.movers.data(), s.bodies.poses.data(),
                                  pack<Real>(f.turn_per_mass())};
  f.range.accelerate(s.bodies, s.settings.gravity * (f.def.gravity_scale * h.length),
                     1 / (1 + h.length * f.def.linear_damping), first ? 0 : 1);
  if (first) f.joints.warm_start(ends, warm);
  f.joints.solve(ends, h);
  f.range.note_joint_work(s.bodies);
  if (f.def.keep_volume) solve_volumes(f, s.bodies, h);
  f.crush.solve(s.bodies, h);
}

/// Every constraint gives its last impulse again, then each corrects its own, contacts last so that
/// they hold exactly. Then everything moves.
template <int Dim, class Real>
void run_substep(scene<Dim, Real>& s, const substep<Real>& h, bool first, Real warm) {
  const body_ends<Dim, Real> ends{s.bodies.movers.data(), &s.bodies};
  const Real fastest = s.in_units(s.settings.max_speed);

  s.contacts.note_approach(s.bodies);
  s.contacts.warm_start(s.bodies);
  through_patches(s, [&] {
    s.joints.warm_start(ends, warm);
    warm_start_vehicles(s, h);
    each_patch(s, no_index, [&](index, const rigid<Dim, Real>& patch) {
      s.bodies.apply(patch.slot, patch.force * h.length);
    });
  });
  s.each_awake_solid([&](const rigid<Dim, Real>& body) {
    if (body.is_dynamic_solid()) accelerate(body, s.bodies, s.settings.gravity, h.length);
  });
  s.mirrors.accelerate(s.bodies, h.length);

  s.each_awake_fabric([&](fabric<Dim, Real>& f) {
    if (f.yields && (first || f.is_stirred())) yield_fabric(s, f);
  });
  s.each_awake_fabric_at_once([&](fabric<Dim, Real>& f) { solve_fabric(s, f, h, first, warm); });
  pull_leashes(s, h);
  through_patches(s, [&] {
    s.joints.solve(ends, h);
    solve_vehicles(s, h);
  });
  pull_leashes(s, h);
  s.contacts.solve(s.bodies, h);
  s.contacts.refine(s.bodies, h, s.mirrors.passes, [&] { s.mirrors.resist(s.bodies, h.length); });

  s.each_awake_fabric_at_once([&](fabric<Dim, Real>& f) {
    f.range.advance(s.bodies, h, fastest);
    f.stirred += length(f.range.velocities.upper - f.range.velocities.lower) * h.length;
  });
  s.each_awake_solid([&](const rigid<Dim, Real>& body) { advance(body, s.bodies, h, fastest); });
  each_patch(s, no_index, [&](index, rigid<Dim, Real>& patch) {
    collect_patch(s, patch);
    s.bodies.travels[patch.slot].value += s.bodies.velocity(patch.slot) * h.length;
  });
  s.mirrors.advance(s.bodies, h.length);

  s.contacts.bounce(s.bodies, s.in_units(s.settings.impact_speed));
  record_joint_loads(s);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
