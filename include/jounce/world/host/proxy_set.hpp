/// \file
/// The host's bodies, as the solver sees them for one step.
/// Derivation: docs/math/host-coupling.md.
#pragma once

#include <algorithm>
#include <utility>

#include <jounce/backend/concept.hpp>
#include <jounce/core/pool.hpp>
#include <jounce/solver/bodies.hpp>
#include <jounce/world/definitions.hpp>
#include <jounce/world/host/motion.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
struct host_proxy {
  host_id id = no_host;
  index slot = ground_slot;
  host_body<Dim, Real> state{};
  motion<Dim, Real> impulse{};  ///< That we have given it in this step.
  motion<Dim, Real> resting{};  ///< The force on it when it was last awake.
  motion<Dim, Real> unrest{};   ///< How the force has changed since then.
  motion<Dim, Real> lead{};     ///< Velocity that it has been lent: see lead_for.
  motion<Dim, Real> next_lead{};
  unseen_hold<Dim, Real> hold{};
  /// What the last step was to do to it. Not set if it slept, or was not met.
  struct forecast {
    motion<Dim, Real> before{};  ///< Velocities.
    motion<Dim, Real> after{};
    motion<Dim, Real> pushed{};
    Real step = 0;
    bool explained = false;  ///< The backend said what held it.
    bool due = false;        ///< The host has had its turn.
  } expected{};
  index aimed_at = no_index;  ///< The first slot of the last collider that it was found to reach.
  bool grounded = false;      ///< It has a support from something immovable in this step.
  bool on_wheels = false;
  body_id handle{};           ///< Set while the user holds it, for joints and wheels.
  sleep_state<Real> sleep{};  ///< It is asleep here while sleepers of ours press on it.
  bool fresh = false;         ///< It has been read in this step.
  bool supported = false;     ///< Its supports have been asked for in this step.
  bool gone = false;          ///< The host has destroyed it.

  /// Struts allow for the host's step themselves, so a chassis is given no lead.
  void stand_on_wheels() {
    on_wheels = true;
    ground();
  }
  void ground() {
    grounded = true;
    hold = {};  // No need to guess.
  }
  [[nodiscard]] bool is_dynamic() const { return state.inverse_mass > 0; }
  [[nodiscard]] bool is_moving() const {
    return is_nonzero<Dim, Real>({state.velocity, state.spin});
  }
  /// Whether it keeps what it touches awake.
  [[nodiscard]] bool is_restless() const { return is_dynamic() ? state.awake : is_moving(); }
};

inline constexpr error impossible_read{
    error_code::bad_backend,
    "the backend's read gave a number that is not finite, or out of range"};

template <int Dim, class Real>
constexpr bool is_possible(const host_body<Dim, Real>& b) {
  return validate_pose(b.position, b.rotation) && validate_velocity(b.velocity, b.spin) &&
         is_non_negative(b.inverse_mass) && is_inertia(b.inverse_inertia) &&
         is_point(b.acceleration);
}

/// A proxy is made when something of ours first meets its body, is read once a step, moves with
/// the solve, and hands back one force. It is dropped a step after it was last met.
///
/// A sleeping body gives way in the solve like any other, but is woken only if its load changes.
/// While bodies of ours sleep on it, it is immovable.
template <int Dim, class Real>
class host_proxy_set {
 public:
  using store = body_store<Dim, Real>;

  pool<host_proxy<Dim, Real>, handle<struct proxy_tag>> all;
  status fault;                  ///< The first thing to go wrong in this step.
  surface<Dim, Real> one_way{};  ///< The `tag` that makes a surface `one_way`, in this step.

  explicit host_proxy_set(const allocator& memory) : all(memory), by_id_(memory) {}

  /// The slot that stands for a host body in this step: the ground's if it cannot be had.
  template <class Backend>
  index slot_for(Backend& backend, host_id id, store& bodies) {
    if (id == no_host) return ground_slot;
    const index at = find_or_add(id, bodies);
    if (at == no_index) {
      report(no_memory);
      return ground_slot;
    }
    if (!all[at].fresh) read(backend, all[at], bodies);
    return all[at].gone ? ground_slot : all[at].slot;
  }

  [[nodiscard]] Real step_share() const { return share_; }

  /// The proxy in a slot, if it holds one.
  host_proxy<Dim, Real>* in_slot(index slot, const store& bodies) {
    return bodies.owners[slot].is == slot_owner::kind::host ? &all[bodies.owners[slot].at]
                                                            : nullptr;
  }

  [[nodiscard]] const host_proxy<Dim, Real>* in_slot(index slot, const store& bodies) const {
    return bodies.owners[slot].is == slot_owner::kind::host ? &all[bodies.owners[slot].at]
                                                            : nullptr;
  }

  [[nodiscard]] vec<Dim, Real> one_way_of(const surface<Dim, Real>& found) const {
    return found.tag != 0 && found.tag == one_way.tag ? one_way.one_way : found.one_way;
  }

  /// Counts an impulse towards what the host will be told. Any slot will do.
  void record(index slot, const motion<Dim, Real>& impulse, const store& bodies) {
    if (host_proxy<Dim, Real>* const target = in_slot(slot, bodies)) target->impulse += impulse;
  }

  /// Lets a sleeping body move in this step, and wakes it in the host.
  static void wake(host_proxy<Dim, Real>& proxy, store& bodies) {
    proxy.state.awake = true;
    unfreeze(proxy, bodies);
  }
  /// Lets it move in this step.
  static void unfreeze(const host_proxy<Dim, Real>& proxy, store& bodies) {
    if (proxy.is_dynamic())
      bodies.set_inverse_mass(proxy.slot, proxy.state.inverse_mass, proxy.state.inverse_inertia);
  }

  template <class Backend>
  void read(Backend& backend, host_proxy<Dim, Real>& proxy, store& bodies) {
    const std::optional<host_body<Dim, Real>> state = backend.read(proxy.id);
    proxy.fresh = true;
    proxy.gone = !state;
    proxy.impulse = {};
    if (state && is_possible(*state)) {
      proxy.state = *state;
    } else {
      if (state) report(impossible_read);
      proxy.state = {proxy.state.position, proxy.state.rotation};
    }
    bodies.place(proxy.slot, {proxy.state.position, proxy.state.rotation});
    if constexpr (has_dynamic_bodies<Backend>) {
      if (proxy.expected.due) compare_with_forecast(proxy);
    }
    if (!proxy.state.awake || !proxy.is_dynamic()) proxy.lead = {};
    proxy.hold.force.begin_step();
    proxy.hold.torque.begin_step();
    bodies.velocity(proxy.slot) = velocity_of(proxy.state) - proxy.lead;
    bodies.travels[proxy.slot] = {};
    bodies.set_inverse_mass(proxy.slot, 0, {});
    if (proxy.state.awake || !proxy.sleep.asleep()) unfreeze(proxy, bodies);
  }

  /// `large_lead` is the speed from which a lead is due to an impact.
  template <class Backend>
  void begin_step(Backend& backend, Real large_lead) {
    fault = {};
    large_lead_ = large_lead;
    if constexpr (has_step_share<Backend, Real>) share_ = static_cast<Real>(backend.step_share());
    if (!is_share(share_)) {
      report({error_code::bad_backend, "the backend's step_share must be from 0 to 1"});
      share_ = 1;
    }
    all.each([](index, host_proxy<Dim, Real>& proxy) {
      proxy.fresh = proxy.supported = proxy.grounded = proxy.on_wheels = false;
      proxy.aimed_at = no_index;
      proxy.expected.due = proxy.expected.step > 0;
    });
  }

  /// Once all queries have been asked, moves each proxy on to where its body is still due.
  void begin_motion(store& bodies, Real step) {
    all.each([&](index, const host_proxy<Dim, Real>& proxy) {
      if (proxy.fresh) bodies.displace(proxy.slot, proxy.lead * ((1 - share_) * step));
    });
  }

  void accelerate(std::span<const index> which, store& bodies, Real h) {
    for (const index at : which) {
      host_proxy<Dim, Real>& proxy = all[at];
      if (bodies.inverse_mass(proxy.slot) <= 0) continue;
      bodies.velocity(proxy.slot).linear += proxy.state.acceleration * h;
      proxy.hold.force.begin_substep();
      proxy.hold.torque.begin_substep();
      resist(proxy.slot, bodies, h);
    }
  }
  /// Lets whatever the host was seen to hold a body with act on it. False if there is nothing.
  bool resist(index slot, store& bodies, Real h) {
    host_proxy<Dim, Real>* const proxy =
        bodies.inverse_mass(slot) > 0 ? in_slot(slot, bodies) : nullptr;
    if (proxy == nullptr || !proxy->hold.holds()) return false;
    proxy->hold.resist(proxy->state, bodies.velocity(slot), h);
    return true;
  }
  void advance(std::span<const index> which, store& bodies, Real h) const {
    for (const index at : which) {
      const host_proxy<Dim, Real>& proxy = all[at];
      if (bodies.inverse_mass(proxy.slot) > 0 || proxy.is_moving())
        bodies.displace(proxy.slot, bodies.velocity(proxy.slot) * h);
    }
  }

  /// Sets `next_lead` for each body that we pushed. One that has run on into something is backed
  /// out at most `fastest` faster than it came.
  void plan_leads(const store& bodies, Real step, Real fastest) {
    all.each([&](index, host_proxy<Dim, Real>& proxy) {
      proxy.next_lead = {};
      if (!proxy.fresh || bodies.inverse_mass(proxy.slot) <= 0 || proxy.on_wheels ||
          !is_nonzero(proxy.impulse))
        return;
      const motion<Dim, Real> first = velocity_of(proxy.state) - proxy.lead;
      const motion<Dim, Real>& last = bodies.velocity(proxy.slot);
      const motion<Dim, Real> mean =
          bodies.travels[proxy.slot].value * (1 / step) - proxy.lead * (1 - share_);
      proxy.next_lead = proxy.hold.free_part(lead_for(mean, first, last, share_));
      const Real speed = length(proxy.next_lead.linear);
      const Real most = fastest + maximum(length(first.linear) - length(last.linear), Real(0));
      if (speed > most && dot(proxy.next_lead.linear, last.linear - first.linear) > 0)
        proxy.next_lead = proxy.next_lead * (most / speed);
    });
  }

  /// Hands each body its force, and drops the proxies that nothing met.
  template <class Backend>
  void end_step(Backend& backend, store& bodies, Real step) {
    all.each([&](index at, host_proxy<Dim, Real>& proxy) {
      if (proxy.sleep.asleep()) return;
      const bool met = proxy.fresh;
      if (!met && proxy.is_dynamic()) read(backend, proxy, bodies);  // It may be asleep on nothing.
      const motion<Dim, Real> force = proxy.impulse * (1 / step);
      const motion<Dim, Real> whole =
          force + impulse_for(proxy.state, proxy.next_lead - proxy.lead) * (1 / step);
      const bool applied =
          proxy.fresh && !proxy.gone && is_sane(whole.linear) && is_sane(whole.angular) &&
          (proxy.state.awake || !proxy.is_dynamic() ? is_nonzero(whole)
                                                    : load_has_changed(proxy, force, step));
      if (applied) backend.apply(proxy.id, whole.linear, whole.angular);
      proxy.lead = applied ? proxy.next_lead : motion<Dim, Real>{};
      proxy.expected = {};
      if (applied || proxy.state.awake) {
        proxy.resting = force;
        proxy.unrest = {};
        if (bodies.inverse_mass(proxy.slot) > 0)
          proxy.expected = {velocity_of(proxy.state), bodies.velocity(proxy.slot) + proxy.lead,
                            proxy.impulse, step, proxy.grounded};
      }
      if (!proxy.handle && (!met || proxy.gone)) remove(at, bodies);
    });
  }

  /// Its index, or no_index if out of memory.
  index find_or_add(host_id id, store& bodies) {
    const index low = place_of(id);
    if (low < by_id_.size() && all[by_id_[low]].id == id) return by_id_[low];
    if (!all.reserve() || !by_id_.reserve(std::size_t{by_id_.size()} + 1)) return no_index;
    const index slot = bodies.acquire(1, {slot_owner::kind::host, all.next_index()});
    if (slot == no_index) return no_index;
    by_id_.push_reserved(all.add({id, slot}).index);
    for (index i = by_id_.size() - 1; i > low; --i) std::swap(by_id_[i], by_id_[i - 1]);
    return by_id_[low];
  }

  [[nodiscard]] bool is_fresh(host_id id) const {
    const index at = place_of(id);
    return at < by_id_.size() && all[by_id_[at]].id == id && all[by_id_[at]].fresh;
  }

  /// After loading.
  template <class Reader>
  void index_by_id(Reader& archive) {
    if (!archive.allocated(by_id_.reserve(all.size()))) return;
    all.each([&](index at, const host_proxy<Dim, Real>&) { by_id_.push_reserved(at); });
    std::sort(by_id_.begin(), by_id_.end(),
              [&](index a, index b) { return all[a].id < all[b].id; });
    for (index i = 0; i < by_id_.size(); ++i) {
      archive.expect(all[by_id_[i]].id > (i == 0 ? no_host : all[by_id_[i - 1]].id),
                     "the snapshot has a host body twice, or one with no id");
    }
  }

  void report(error failure) {
    if (fault) fault = failure;
  }

 private:
  [[nodiscard]] index place_of(host_id id) const {
    const auto below = [&](index at) { return all[at].id < id; };
    return static_cast<index>(std::partition_point(by_id_.begin(), by_id_.end(), below) -
                              by_id_.begin());
  }

  void compare_with_forecast(host_proxy<Dim, Real>& proxy) const {
    const auto expected = std::exchange(proxy.expected, {});
    if (!expected.explained)
      proxy.hold.learn(proxy.state, expected.pushed, expected.before, expected.after,
                       expected.step);
    // A large lead is not paid back by a body that the host, or the game, has since stopped.
    const Real speed = length(proxy.lead.linear);
    if (speed > large_lead_ && length(proxy.state.velocity - expected.after.linear) > speed / 2)
      proxy.lead = {};
  }

  /// A sleeper is left alone until its load changes by a tenth of its weight or of that load. The
  /// change is smoothed over a tenth of a second, because a body of ours shudders as it wakes.
  static bool load_has_changed(host_proxy<Dim, Real>& proxy, const motion<Dim, Real>& force,
                               Real step) {
    const Real weight = is_nonzero(force) ? minimum(step * 10, Real(1)) : 1;
    proxy.unrest += (force - proxy.resting - proxy.unrest) * weight;
    const auto size = [&](const motion<Dim, Real>& f) {  // As an acceleration.
      const Real turning = dot(f.angular, proxy.state.inverse_inertia * f.angular);
      return square_root(proxy.state.inverse_mass *
                         (proxy.state.inverse_mass * dot(f.linear, f.linear) + turning));
    };
    return size(proxy.unrest) > maximum(length(proxy.state.acceleration), size(proxy.resting)) / 10;
  }

  void remove(index at, store& bodies) {
    bodies.release(all[at].slot, 1);
    by_id_.erase(at);
    all.remove(at);
  }

  Real share_ = 1;  ///< The backend's step_share.
  Real large_lead_ = 0;
  buffer<index> by_id_;  ///< Sorted by host id. For look-ups only: ids may be addresses.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
