/// \file
/// Undoes overlap by moving bodies, which gives them no speed.
#pragma once

#include <jounce/solver/contact_point.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Aims to leave half of the overlap that the step began with, or `farthest` less, and moves them
/// by `most` at most. A host's body is not ours to move.
template <int Dim, class Real>
void push_apart(body_store<Dim, Real>& bodies, const contact_point<Dim, Real>& p, Real farthest,
                Real most) {
  axis<Dim, Real> normal = p.axis_along(p.normal, bodies);
  const Real overlap = -(p.gap + p.slop);
  const Real owed = (overlap > 0 ? minimum(overlap / 2, farthest) : overlap) -
                    normal.rate(bodies.travels[p.taker_a].value, bodies.travels[p.taker_b].value);
  if (owed <= 0) return;
  const auto pushed = [&](index slot, angular<Dim, Real>& turn) -> mover<Dim, Real> {
    if (bodies.owners[slot].is != slot_owner::kind::host) return {{}, bodies.inverse_mass(slot)};
    turn = {};
    return {};
  };
  mover<Dim, Real> a = pushed(p.taker_a, normal.turn_a);
  mover<Dim, Real> b = pushed(p.taker_b, normal.turn_b);
  normal.give(minimum(owed, most) * inverse_or_zero(normal.response(a, b)), a, b);
  if (!is_sane(a.velocity.angular) || !is_sane(b.velocity.angular)) return;
  if (a.inverse_mass > 0) bodies.displace(p.taker_a, a.velocity);
  if (b.inverse_mass > 0) bodies.displace(p.taker_b, b.velocity);
}

/// Each contact moves its bodies by `farthest` at most. What cannot move has the last word, so that
/// nothing is squeezed through the ground. Cells of one piece are left as they are: moving them
/// would strain its joints for nothing, and keep a folded body writhing for ever.
template <int Dim, class Real>
void separate(body_store<Dim, Real>& bodies, const buffer<contact_point<Dim, Real>>& contacts,
              Real farthest) {
  bool moved = false;
  for (const contact_point<Dim, Real>& p : contacts) {
    if (p.gap >= -p.slop || p.is_support || p.is_self) continue;
    push_apart(bodies, p, farthest, farthest);
    moved = true;
  }
  for (const contact_point<Dim, Real>& p : contacts) {
    if (!moved || p.is_support || bodies.inverse_mass(p.taker_a) > 0) continue;
    push_apart(bodies, p, farthest, Real(limits::distance));
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
