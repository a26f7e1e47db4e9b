/// \file
/// Restitution for a soft body against what cannot give way. A contact bounces only its own cell,
/// whose joints soak that up. So the body squashes and springs back as its material does, and as
/// the impact ends it gets what Newton's law still owes it as a rigid body.
#pragma once

#include <jounce/world/touch/touch_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// `p` is the pair's fastest contact. Nothing bounces under a speed of `slowest`.
template <int Dim, class Real>
void bounce(touching_pair<Dim, Real>& pair, const contact_point<Dim, Real>& p,
            body_manager<Dim, Real>& bodies, Real slowest) {
  soft_impact<Dim, Real>& impact = pair.impact;
  const bool begins = impact.approach <= 0;
  if (begins && p.approach <= slowest) return;
  const piece_settings<Dim, Real>& piece = bodies.soft_bodies.handles[pair.b.soft_body.index];
  const lattice_instance<Dim, Real>& soft = bodies.instance(piece.instance);
  const auto cells = cells_of_component(soft, piece.piece);
  const cluster<Dim, Real> c = measure(soft, bodies, cells);
  motion<Dim, Real> pushed = pair.pushed;
  pushed.angular =
      (pushed.angular - cross(c.centre, pushed.linear)) * Real(piece.rotation_lock ? 0 : 1);
  if (begins) impact = {c.velocity() - c.response(pushed), p.approach};
  impact.impulse += pushed;

  // Speeds are along the mean line of the push. Cells that only wobble are no impact.
  const motion<Dim, Real> unit = impact.impulse * inverse_or_zero(length(impact.impulse.linear));
  const auto rate = [&](const motion<Dim, Real>& v) {
    return dot(unit.linear, v.linear) + dot(unit.angular, v.angular);
  };
  const Real surface = dot(unit.linear, velocity_at(bodies.velocity(p.a), p.lever_a));
  const Real approach = minimum(impact.approach, surface - rate(impact.before));
  const Real speed = rate(c.velocity()) - surface;
  const bool gathers_speed = speed > std::exchange(impact.speed, speed) || begins;
  if (approach > slowest && (speed < -slowest / 10 || (pair.presses && gathers_speed))) return;

  const Real owed = (p.restitution * approach - speed) * inverse_or_zero(rate(c.response(unit)));
  impact = {};
  if (approach <= slowest || owed <= 0) return;
  add_velocity(soft, bodies, c.centre, c.response(unit * owed), cells);
  bodies.collect_patches_on(soft);
  bodies.hosts.record(p.a, acting_at(unit.linear * -owed, p.lever_a), bodies);
}

/// Notes which pairs touch, and bounces the soft bodies among them. A touch begins with a push, and
/// lasts while they are close, so that it does not flicker. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool follow_contacts(const buffer<contact_point<Dim, Real>>& solved, Real slowest,
                                   body_manager<Dim, Real>& bodies, touch_set<Dim, Real>& touches) {
  for (index i = 0; i < solved.size(); ++i) {
    const contact_point<Dim, Real>& p = solved[i];
    const bool bounces = p.restitution > 0 && bodies.is_cell(p.b) && bodies.inverse_mass(p.a) <= 0;
    if (!(bounces || p.reports || p.side != one_way_side::none) || p.is_self) continue;
    touching_pair<Dim, Real>* const pair = touches.pair_of(p, bodies);
    if (pair == nullptr) return false;
    const Real push = dot(p.total, p.normal);
    pair->touches = pair->touches || push > 0 || (pair->touched && p.gap < p.radius / 2);
    pair->reports = pair->reports || p.reports;
    if (!bounces) continue;
    pair->pushed += acting_at(p.normal * push, bodies.poses[p.b].value.position);
    pair->presses = pair->presses || dot(p.impulse, p.normal) > 0;
    if (pair->fastest == no_index || p.approach > solved[pair->fastest].approach) pair->fastest = i;
  }
  for (touching_pair<Dim, Real>& pair : touches.pairs) {
    if (pair.fastest != no_index)
      bounce(pair, solved[pair.fastest], bodies, slowest);
    else
      pair.impact = {};
  }
  return true;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
