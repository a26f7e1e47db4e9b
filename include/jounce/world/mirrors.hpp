/// \file
/// The host's bodies, as the solver sees them for one step.
#pragma once

#include <algorithm>

#include <jounce/backend/concept.hpp>
#include <jounce/core/pool.hpp>
#include <jounce/solver/bodies.hpp>
#include <jounce/world/definitions.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
struct mirror {
  host_id id = no_host;
  index slot = ground_slot;
  host_body<Dim, Real> state{};
  motion<Dim, Real> impulse{};  ///< That we have given it in this step.
  motion<Dim, Real> resting{};  ///< The force on it when it was last awake.
  body_id handle{};             ///< Set while the user holds it, for joints and wheels.
  std::uint64_t island = 0;     ///< Of sleeping bodies of ours that still press on it.
  bool fresh = false;           ///< It has been read in this step.
  bool supported = false;       ///< Its supports have been asked for in this step.
  bool gone = false;            ///< The host has destroyed it.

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

/// A mirror is made when something of ours first meets its body, is read once a step, moves with
/// the solve, and hands back one force. It is dropped a step after it was last met.
///
/// A sleeping body is mirrored as immovable, and is woken only if it is struck or its load changes.
template <int Dim, class Real>
class mirror_set {
 public:
  using store = body_store<Dim, Real>;

  pool<mirror<Dim, Real>, handle<struct mirror_tag>> all;
  status fault;  ///< The first thing to go wrong in this step.

  explicit mirror_set(const allocator& memory) : all(memory), by_id_(memory) {}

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

  /// The mirror in a slot, if it holds one.
  mirror<Dim, Real>* in_slot(index slot, const store& bodies) {
    return bodies.owners[slot].is == slot_owner::kind::mirror ? &all[bodies.owners[slot].at]
                                                              : nullptr;
  }

  /// Counts an impulse towards what the host will be told. Any slot will do.
  void record(index slot, const motion<Dim, Real>& impulse, const store& bodies) {
    if (mirror<Dim, Real>* const target = in_slot(slot, bodies)) target->impulse += impulse;
  }

  /// Lets a sleeping body move in this step, and wakes it in the host.
  static void rouse(mirror<Dim, Real>& m, store& bodies) {
    m.state.awake = true;
    bodies.set_inverse_mass(m.slot, m.state.inverse_mass, m.state.inverse_inertia);
  }

  template <class Backend>
  void read(Backend& backend, mirror<Dim, Real>& m, store& bodies) {
    const std::optional<host_body<Dim, Real>> state = backend.read(m.id);
    m.fresh = true;
    m.gone = !state;
    m.impulse = {};
    if (state && is_possible(*state)) {
      m.state = *state;
    } else {
      if (state) report(impossible_read);
      m.state = {m.state.position, m.state.rotation};
    }
    bodies.place(m.slot, {m.state.position, m.state.rotation});
    bodies.velocity(m.slot) = {m.state.velocity, m.state.spin};
    bodies.travels[m.slot] = {};
    bodies.set_inverse_mass(m.slot, 0, {});
    if (m.state.awake && m.is_dynamic()) rouse(m, bodies);
  }

  void begin_step() {
    fault = {};
    all.each([](index, mirror<Dim, Real>& m) { m.fresh = m.supported = false; });
  }

  void accelerate(store& bodies, Real h) {
    all.each([&](index, const mirror<Dim, Real>& m) {
      if (m.fresh && bodies.inverse_mass(m.slot) > 0)
        bodies.velocity(m.slot).linear += m.state.acceleration * h;
    });
  }
  void advance(store& bodies, Real h) {
    all.each([&](index, const mirror<Dim, Real>& m) {
      if (m.fresh && (m.is_dynamic() || m.is_moving()))
        bodies.displace(m.slot, bodies.velocity(m.slot) * h);
    });
  }

  /// Hands each body its force, and drops the mirrors that nothing met.
  template <class Backend>
  void end_step(Backend& backend, store& bodies, Real step) {
    all.each([&](index at, mirror<Dim, Real>& m) {
      if (m.island != 0) return;
      const bool met = m.fresh;
      if (!met && m.is_dynamic()) read(backend, m, bodies);  // It may be asleep on nothing.
      const motion<Dim, Real> force = m.impulse * (1 / step);
      if (m.fresh && !m.gone && should_apply(m, force)) {
        backend.apply(m.id, force.linear, force.angular);
      }
      if (m.state.awake) m.resting = force;
      if (!m.handle && (!met || m.gone)) remove(at, bodies);
    });
  }

  /// Its index, or no_index for want of memory.
  index find_or_add(host_id id, store& bodies) {
    const index low = place_of(id);
    if (low < by_id_.size() && all[by_id_[low]].id == id) return by_id_[low];
    if (!all.reserve() || !by_id_.reserve(std::size_t{by_id_.size()} + 1)) return no_index;
    const index slot = bodies.acquire(1, {slot_owner::kind::mirror, all.next_index()});
    if (slot == no_index) return no_index;
    by_id_.push_reserved(all.add({id, slot}).index);
    for (index i = by_id_.size() - 1; i > low; --i) std::swap(by_id_[i], by_id_[i - 1]);
    return by_id_[low];
  }

  [[nodiscard]] bool is_fresh(host_id id) const {
    const index at = place_of(id);
    return at < by_id_.size() && all[by_id_[at]].id == id && all[by_id_[at]].fresh;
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

  /// A sleeper is left alone until its load changes by a tenth of its weight or of that load.
  static bool should_apply(const mirror<Dim, Real>& m, const motion<Dim, Real>& force) {
    if (!is_sane(force.linear) || !is_sane(force.angular)) return false;
    if (m.state.awake || !m.is_dynamic()) return is_nonzero(force);
    const auto size = [&](const motion<Dim, Real>& f) {  // As an acceleration.
      const Real turning = dot(f.angular, m.state.inverse_inertia * f.angular);
      return square_root(m.state.inverse_mass *
                         (m.state.inverse_mass * dot(f.linear, f.linear) + turning));
    };
    return size(force - m.resting) > maximum(length(m.state.acceleration), size(m.resting)) / 10;
  }

  void remove(index at, store& bodies) {
    bodies.release(all[at].slot, 1);
    by_id_.erase_if([&](index each) { return each == at; });
    all.remove(at);
  }

  buffer<index> by_id_;  ///< Sorted by host id. For look-ups only: ids may be addresses.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
