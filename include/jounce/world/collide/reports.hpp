/// \file
/// What the contacts of a step tell the user and the host.
#pragma once

#include <jounce/world/collide/context.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// `lower` holds `upper` up.
template <int Dim, class Real>
void note_grounded(body_manager<Dim, Real>& bodies, index upper, index lower) {
  if (!bodies.is_cell(upper)) return;
  lattice_instance<Dim, Real>& soft = bodies.instance_in(upper);
  const index piece = soft.cells[soft.cell_at(upper)].piece;
  if (soft.cell_at(lower) >= soft.range.count || soft.cells[soft.cell_at(lower)].piece != piece)
    soft.components[piece].grounded = true;
}

/// Tells the host's bodies what they were given, notes what is grounded, and gives one impact for
/// each pair that met fast. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool report_contacts(const buffer<contact_point<Dim, Real>>& solved,
                                   const world_settings<Dim, Real>& settings,
                                   body_manager<Dim, Real>& bodies, buffer<contact_key>& impacts,
                                   event_queues<Dim, Real>& events) {
  const vec<Dim, Real> up = -normalized(settings.gravity);
  bool complete = true;
  impacts.clear();
  for (index i = 0; i < solved.size(); ++i) {
    const contact_point<Dim, Real>& p = solved[i];
    if (p.is_support || dot(p.total, p.normal) <= 0) continue;
    bodies.hosts.record(p.a, acting_at(-p.total, p.lever_a), bodies);
    if (const Real lift = dot(p.normal, up); absolute(lift) >= Real(0.5))
      note_grounded(bodies, lift > 0 ? p.b : p.a, lift > 0 ? p.a : p.b);
    if (p.approach <= in_units(settings, settings.impact_speed)) continue;
    const index a = representative_slot(bodies, p.a);
    const index b = representative_slot(bodies, p.b);
    complete = complete && (a == b || impacts.push({pair_key(a, b), i}));
  }
  sort_keys(impacts);

  impact_event<Dim, Real> impact;
  for (index i = 0; i < impacts.size(); ++i) {
    const contact_point<Dim, Real>& p = solved[impacts[i].contact];
    impact.impulse += dot(p.total, p.normal);
    if (p.approach > impact.speed)
      impact = {
          bodies.name_of(p.a), bodies.name_of(p.b), bodies.position(p.b) + p.lever_b, p.normal,
          p.approach,          impact.impulse};
    if (i + 1 == impacts.size() || impacts[i + 1].bodies != impacts[i].bodies)
      events.impacts.add(std::exchange(impact, {}));
  }
  return complete;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
