/// \file
/// Finds contacts among the world's own bodies.
#pragma once

#include <algorithm>

#include <jounce/world/collide/narrow_phase.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Many bodies made in one place would each meet all the others. So two that are inside each other
/// wait for their turn to be parted, if both already have this many pairs.
inline constexpr index crowded_pair_count = 6;

/// Lists the pairs of colliders that may touch, each lattice instance with itself too, and gives
/// them probes.
template <int Dim, class Real>
[[nodiscard]] bool list_pairs(const collision_context<Dim, Real>& context) {
  buffer<collider<Dim, Real>>& all = context.scratch.colliders;
  context.scratch.pairs.clear();
  bool complete = context.scratch.boxes.reset(all.size());
  for (index i = 0; complete && i < all.size(); ++i) context.scratch.boxes.add(all[i].box, i);
  context.scratch.boxes.each_pair([&](index i, index j) {
    collider<Dim, Real>& a = all[i];
    collider<Dim, Real>& b = all[j];
    if (!a.active && !b.active) return;
    if (!context.bodies.is_own_dynamic(a.slot) && !context.bodies.is_own_dynamic(b.slot)) return;
    if (!collides(filter_of(context.bodies, a.owner), filter_of(context.bodies, b.owner)) ||
        context.joined.contains(a.slot, b.slot))
      return;
    if (minimum(a.pair_count, b.pair_count) >= crowded_pair_count &&
        interpenetrate(context.bodies, a, b))
      return;
    ++a.pair_count;
    ++b.pair_count;
    complete = complete && make_probes(context, a, context.step) &&
               make_probes(context, b, context.step) &&
               context.scratch.pairs.push({minimum(i, j), maximum(i, j)});
  });
  for (index i = 0; i < all.size(); ++i) {
    if (!all[i].active || all[i].owner.is != slot_owner::kind::cell) continue;
    const lattice_instance<Dim, Real>& soft = context.bodies.instance(all[i].owner.at);
    const bool is_rigid =
        soft.frames.is_carried() && soft.components[soft.main_component].count == soft.living_cells;
    if (soft.def.self_collision && !is_rigid)
      complete = complete && make_probes(context, all[i], context.step) &&
                 context.scratch.pairs.push({i, i});
  }
  return complete;
}

/// Runs of pairs are searched on the user's threads, and their contacts joined up in order. A run
/// that needs more memory than it has is searched again on this thread.
template <int Dim, class Real>
[[nodiscard]] bool collide_pairs(const collision_context<Dim, Real>& context) {
  const std::span<const body_pair> pairs = context.scratch.pairs.view();
  const index runs = context.threads.run == nullptr || pairs.size() < 32 ? 1 : 16;
  buffer<contact_search<Dim, Real>>& searches = context.scratch.searches;
  while (searches.size() < runs) {
    if (!searches.push({context.scratch.memory})) return false;
  }
  const auto search = [&](index run, bool may_allocate) {
    const std::size_t first = pairs.size() * run / runs;
    narrow_phase<Dim, Real>(context, searches[run], may_allocate)
        .run(pairs.subspan(first, pairs.size() * (run + 1) / runs - first));
  };
  searches[0].found.swap(context.found);
  share_out(context.threads, runs, [&](index run) { search(run, runs == 1); });
  bool complete = true;
  for (index run = 0; run < runs; ++run) {
    if (runs > 1 && !searches[run].complete) search(run, true);
    complete = complete && searches[run].complete &&
               (run == 0 || searches[0].found.append(searches[run].found.view()));
  }
  searches[0].found.swap(context.found);
  return complete;
}

/// Wakes the sleepers that something awake has met. True if there were any.
template <int Dim, class Real>
bool wake_touched(const collision_context<Dim, Real>& context) {
  bool any_idle = false;
  for (const body_pair& pair : context.scratch.pairs)
    any_idle = any_idle || !context.scratch.colliders[pair.a].active ||
               !context.scratch.colliders[pair.b].active;
  bool woke = false;
  for (index i = 0; any_idle && i < context.found.size(); ++i) {
    for (const index slot : {context.found[i].a, context.found[i].b}) {
      if (!context.bodies.is_asleep(slot)) continue;
      context.bodies.wake(slot);
      woke = true;
    }
  }
  return woke;
}

/// A heavy body can drive a soft one into the ground within a step, from further than its probes
/// reach. So that one gets longer probes, for the backend.
template <int Dim, class Real>
void foresee_shoves(const collision_context<Dim, Real>& context) {
  const body_manager<Dim, Real>& bodies = context.bodies;
  for (const contact_point<Dim, Real>& p : context.found) {
    if (!bodies.is_cell(p.b) || bodies.is_cell(p.a)) continue;
    const lattice_instance<Dim, Real>& soft = bodies.instance_in(p.b);
    const Real own = bodies.inverse_mass(p.b) / static_cast<Real>(soft.living_cells);
    const Real shove =
        (p.closing_speed(bodies) * context.step - p.gap) * own / (own + bodies.inverse_mass(p.a));
    if (shove <= soft.made.spacing) continue;
    collider<Dim, Real>& c =
        *std::find_if(context.scratch.colliders.begin(), context.scratch.colliders.end(),
                      [&](const auto& each) { return each.slot == soft.range.first; });
    c.shove = maximum(c.shove, shove);
    c.first_probe = no_index;
  }
}

/// If that wakes anything, the search starts again. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool find_own_contacts(const collision_context<Dim, Real>& context) {
  do {
    if (!list_colliders(context) || !list_pairs(context) || !collide_pairs(context)) return false;
  } while (wake_touched(context));
  return true;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
