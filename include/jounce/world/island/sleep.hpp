/// \file
/// Puts bodies to sleep once all that they touch or are joined to is still, and notices when the
/// backend disturbs them.
#pragma once

#include <bit>

#include <jounce/world/collide/host_contacts.hpp>
#include <jounce/world/island/island_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Hashes what the backend has near some probes, in any order. 0 if something there is moving.
template <int Dim, class Real, class Backend>
std::uint64_t surroundings_of(const collision_context<Dim, Real>& context, Backend& backend,
                              std::span<const probe<Dim, Real>> probes,
                              const bounds<Dim, Real>& box, const filter& asker) {
  if (!ask_host(context, backend, probes, box, asker)) return 0;
  std::uint64_t sum = 0;
  host_id still = no_host;
  for (const contact<Dim, Real>& each : context.scratch.answers.answers()) {
    if (each.body != still && each.body != no_host) {
      const std::optional<host_body<Dim, Real>> state = backend.read(still = each.body);
      if (state && host_proxy<Dim, Real>{.state = *state}.is_restless()) return 0;
    }
    std::uint64_t hash = each.body;
    const auto mix = [&](Real x) {
      hash = std::rotl(hash ^ bits_as<std::uint64_t>(static_cast<double>(x)), 29) *
             0x9E3779B97F4A7C15U;
    };
    for (int k = 0; k < Dim; ++k) {
      mix(each.point[k]);
      mix(each.surface.velocity[k]);
    }
    mix(each.surface.friction);
    sum += hash;
  }
  return sum * 2 + 1;
}

/// Whether the backend has changed what touches a sleeper since the last call. One sphere around
/// the whole body is asked about first, so that an undisturbed sleeper costs one small query.
template <int Dim, class Real, class Backend>
bool is_disturbed(const collision_context<Dim, Real>& context, Backend& backend,
                  collider<Dim, Real> c) {
  sleep_state<Real>& sleep = *context.bodies.sleep_state_of(c.slot);
  const filter& asker = filter_of(context.bodies, c.owner);
  const probe<Dim, Real> whole{(c.box.lower + c.box.upper) / 2,
                               length(c.box.upper - c.box.lower) / 2};
  const std::uint64_t around = surroundings_of<Dim, Real>(
      context, backend, {&whole, 1}, bounds_around(whole.centre, whole.radius), asker);
  if (std::exchange(sleep.surroundings, around) == around && around != 0) return false;
  context.scratch.forget_probes();
  const std::uint64_t touched =
      make_probes(context, c, Real(0))
          ? surroundings_of(context, backend, probes_of(context.scratch, c), c.probe_box, asker)
          : 0;
  return std::exchange(sleep.touched, touched) != touched || touched == 0;
}

/// Calls `visit(collider)` for each sleeper that has a shape.
template <int Dim, class Real, class Visit>
void each_sleeper(const body_manager<Dim, Real>& bodies, Visit visit) {
  bodies.soft_bodies.instances.each([&](index at, const lattice_instance<Dim, Real>& soft) {
    if (soft.sleep.asleep()) visit(resting_collider(bodies, {slot_owner::kind::cell, at}));
  });
  bodies.rigids.each([&](index at, const rigid_body<Dim, Real>& body) {
    if (body.sleep.asleep() && body.shape_radius() > 0)
      visit(resting_collider(bodies, {slot_owner::kind::rigid, at}));
  });
}

/// Wakes the sleepers around which the user or the backend has changed something. False if out of
/// memory.
template <int Dim, class Real, class Backend>
[[nodiscard]] bool wake_disturbed(const collision_context<Dim, Real>& context, Backend& backend) {
  body_manager<Dim, Real>& bodies = context.bodies;
  if (!bodies.disturbed.empty()) {
    sweep<Dim, Real>& boxes = context.scratch.boxes;
    if (!boxes.reset(bodies.disturbed.size() + bodies.soft_bodies.instances.size() +
                     bodies.rigids.size()))
      return false;
    for (const bounds<Dim, Real>& box : bodies.disturbed) boxes.add(box, no_index, -1);
    each_sleeper(bodies, [&](const collider<Dim, Real>& c) { boxes.add(c.box, c.slot, 1); });
    boxes.each_pair([&](index a, index b) { bodies.wake(minimum(a, b)); });
    bodies.disturbed.clear();
  }
  each_sleeper(bodies, [&](const collider<Dim, Real>& c) {
    if (is_disturbed(context, backend, c)) bodies.wake(c.slot);
  });
  return true;
}

/// Counts how long each body of an island has been still. True if it has bodies of ours, all have
/// been for long enough, and nothing drives them.
template <int Dim, class Real>
bool time_stillness(const collision_context<Dim, Real>& context, const joint_set<Dim, Real>& joints,
                    const island_members& members) {
  const world_settings<Dim, Real>& settings = context.settings;
  body_manager<Dim, Real>& bodies = context.bodies;
  index sleepers = 0;
  bool restless = false;
  const auto count = [&](sleep_state<Real>& sleep, Real speed) {
    sleep.still_time =
        speed < in_units(settings, settings.sleep_speed) ? sleep.still_time + context.step : 0;
    restless = restless || sleep.still_time <= settings.sleep_time;
    ++sleepers;
  };
  for (const index at : members.instances) {
    count(bodies.instance(at).sleep, bodies.instance(at).range.top_speed());
    // A stiff body takes longer to find its strain than to stop, and may hunt between its contacts
    // for ever.
    const frame_state<Dim, Real>& frames = bodies.instance(at).frames;
    restless = restless || (frames.is_carried() && !frames.is_settled &&
                            bodies.instance(at).sleep.still_time <
                                Real(frames.is_creeping ? 16 : 8) * settings.sleep_time);
  }
  for (const index at : members.rigids) {
    rigid_body<Dim, Real>& body = bodies.rigids[at];
    const motion<Dim, Real>& velocity = bodies.velocity(body.slot);
    const Real size = body.shape_radius() > 0 ? body.shape_radius() : settings.units_per_metre;
    if (body.is_dynamic())
      count(body.sleep, length(velocity.linear) + magnitude(velocity.angular) * size);
    else
      restless = restless || is_nonzero(velocity);
  }
  if (restless || sleepers == 0) return false;
  for (const index at : members.proxies) restless = restless || bodies.hosts.all[at].is_restless();
  for (const index at : members.joints) {
    const index anchor = joints.links[at].a;
    restless = restless ||
               (bodies.sleep_state_of(anchor) == nullptr && is_nonzero(bodies.velocity(anchor)));
  }
  return !restless;
}

/// Makes a ring of those that fall asleep together.
template <class Real>
class sleep_ring {
 public:
  explicit sleep_ring(std::uint64_t island) : island_(island) {}

  void add(sleep_state<Real>& sleep, index slot) {
    sleep.island = island_;
    sleep.next = slot;
    if (first_ == nullptr) first_ = &sleep;
    std::swap(sleep.next, first_->next);
  }

 private:
  std::uint64_t island_;
  sleep_state<Real>* first_ = nullptr;
};

template <int Dim, class Real, class Backend>
void put_to_sleep(const collision_context<Dim, Real>& context, Backend& backend,
                  const island_members& members) {
  body_manager<Dim, Real>& bodies = context.bodies;
  sleep_ring<Real> ring(++bodies.last_island);
  const auto note_surroundings = [&](slot_owner owner) {
    is_disturbed(context, backend, resting_collider(bodies, owner));
  };
  for (const index at : members.proxies) {
    host_proxy<Dim, Real>& proxy = bodies.hosts.all[at];
    if (proxy.is_dynamic() && !proxy.sleep.asleep()) ring.add(proxy.sleep, proxy.slot);
  }
  for (const index at : members.rigids) {
    rigid_body<Dim, Real>& body = bodies.rigids[at];
    if (!body.is_dynamic()) continue;
    ring.add(body.sleep, body.slot);
    bodies.stop(body.slot);
    body.pull = 0;
    publish_mass(body, bodies);
    if (body.shape_radius() > 0) note_surroundings({slot_owner::kind::rigid, at});
  }
  for (const index at : members.instances) {
    lattice_instance<Dim, Real>& soft = bodies.instance(at);
    ring.add(soft.sleep, soft.range.first);
    soft.pull = 0;
    for (index cell = 0; cell < soft.range.count; ++cell) bodies.stop(soft.slot(cell));
    for (piece_frame<Dim, Real>& frame : soft.frames.pieces) frame.velocity = {};
    for (const index patch : soft.patches) bodies.stop(bodies.patches[patch].slot);
    bodies.collect_patches_on(soft);
    note_surroundings({slot_owner::kind::cell, at});
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
