/// \file
/// Brings the host's own contacts into the solve. Without them a light slab under a jelly would
/// seem to be falling, and the jelly would sink through it.
#pragma once

#include <jounce/world/collide/host_contacts.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Follows supports outward from the bodies that we touch, for a few bodies' depth. The last are
/// taken as immovable. False if out of memory.
template <int Dim, class Real, class Backend>
[[nodiscard]] bool find_supports(const collision_context<Dim, Real>& context, Backend& backend) {
  constexpr int depth_limit = 4;
  body_manager<Dim, Real>& bodies = context.bodies;
  buffer<index>& queue = context.scratch.supported;
  queue.clear();
  bool complete = true;
  bodies.hosts.all.each([&](index, const host_proxy<Dim, Real>& proxy) {
    if (proxy.fresh && bodies.inverse_mass(proxy.slot) > 0)
      complete = complete && queue.push(proxy.slot);
  });
  for (index next = 0, depth = 1; complete && next < queue.size(); ++depth) {
    for (const index end = queue.size(); complete && next < end; ++next) {
      const index slot = queue[next];
      context.scratch.supports.clear();
      backend.supports(bodies.proxy_in(slot)->id, context.scratch.supports);
      complete = context.scratch.supports.complete();
      bodies.proxy_in(slot)->supported = true;
      index number = 0;
      for (const support<Dim, Real>& each : context.scratch.supports.answers()) {
        const Real friction = bounded_friction(each.friction);
        if (!is_point(each.point) || !is_unit(each.normal) || !is_non_negative(friction) ||
            !is_sane(each.gap)) {
          bodies.hosts.report(
              {error_code::bad_backend,
               "the backend's supports gave a number that is not finite, or a normal "
               "that is not of unit length"});
          continue;
        }
        const bool is_new = !bodies.hosts.is_fresh(each.other);
        const index other = bodies.hosts.slot_for(backend, each.other, bodies);
        if (bodies.inverse_mass(other) > 0) {
          if (bodies.proxy_in(other)->supported) continue;  // It has given this point already.
          if (is_new && depth == depth_limit) bodies.set_inverse_mass(other, 0, {});
          if (is_new && depth < depth_limit) complete = complete && queue.push(other);
        }
        if (bodies.inverse_mass(other) <= 0) bodies.proxy_in(slot)->ground();
        complete = complete && context.found.push({
                                   .a = other,
                                   .b = slot,
                                   .probe = number++,
                                   .normal = normalized(each.normal),
                                   .lever_a = each.point - bodies.position(other),
                                   .lever_b = each.point - bodies.position(slot),
                                   .gap = maximum(each.gap, Real(0)),
                                   .friction = friction,
                                   .is_support = true,
                               });
      }
    }
  }
  return complete;
}

/// The host closes the gap to its own floor itself, and would swallow a lead into it.
template <int Dim, class Real>
void keep_leads_along_supports(body_manager<Dim, Real>& bodies,
                               const buffer<contact_point<Dim, Real>>& solved) {
  for (int pass = 0; pass < 4; ++pass) {
    for (const contact_point<Dim, Real>& p : solved) {
      if (!p.is_support || dot(p.total, p.normal) <= 0) continue;
      motion<Dim, Real>& lead = bodies.proxy_in(p.b)->next_lead;
      const axis<Dim, Real> normal = bodies.axis_between(p.a, p.b, p.lever_a, p.lever_b, p.normal);
      host_proxy<Dim, Real>* const under =
          bodies.inverse_mass(p.a) > 0 ? bodies.proxy_in(p.a) : nullptr;
      mover<Dim, Real> floor{under != nullptr ? under->next_lead : motion<Dim, Real>{},
                             bodies.inverse_mass(p.a)};
      mover<Dim, Real> body{lead, bodies.inverse_mass(p.b)};
      normal.give(
          -normal.rate(floor.velocity, lead) * inverse_or_zero(normal.response(floor, body)), floor,
          body);
      lead = body.velocity;
      if (under != nullptr) under->next_lead = floor.velocity;
    }
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
