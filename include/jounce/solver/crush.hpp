/// \file
/// The crush limit: a floor on the signed volume of each triangle or tetrahedron of neighbours, so
/// that a lattice cannot turn inside out.
/// Derivation: docs/math/crush.md.
#pragma once

#include <jounce/joint/softness.hpp>
#include <jounce/lattice/lattice.hpp>
#include <jounce/math/simplex.hpp>
#include <jounce/solver/bodies.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// At ordinary strains nothing is solved. `scan` picks out the simplices that are near the floor,
/// and need only run again once cells have moved `scan_travel` spacings against each other.
template <int Dim, class Real>
class crush_guard {
 public:
  using store = body_store<Dim, Real>;

  struct element {
    simplex<Dim> slots{};
    Real rest_volume = 1;  ///< 0 once it is torn.
    Real rest_measure = 0;
    Real impulse = 0;
  };

  static constexpr Real scan_travel = number<Real>(0.15);

  buffer<element> elements;
  Real floor = 0;  ///< As a share of rest volume. 0: off.

  crush_guard() = default;
  explicit crush_guard(const allocator& memory) : elements(memory), pressed_(memory) {}

  /// Adds these. Their rest sizes are left for the caller to fill in.
  [[nodiscard]] bool build(std::span<const simplex<Dim>> simplices, index first_slot) {
    const std::size_t count = elements.size() + simplices.size();
    if (!elements.reserve(count) || !pressed_.reserve(count)) return false;
    for (simplex<Dim> slots : simplices) {
      for (index& slot : slots) slot += first_slot;
      elements.push_reserved({slots});
    }
    return true;
  }

  /// Also calls `strained(slots)` for each simplex that is far from its shape: gaps may have opened
  /// between its cells, or they may be about to meet others of their own body. Gives the most by
  /// which the edges of any simplex are stretched, on average.
  template <class Strained>
  Real scan(const store& bodies, Strained strained) {
    using wide = pack<Real>;
    const Real watch = floor + 2 * scan_travel;
    for (const index i : pressed_) {
      if (!is_below(elements[i], watch, bodies)) elements[i].impulse = 0;
    }
    pressed_.clear();
    wide most_spread(1);
    for (index base = 0; base < elements.size(); base += wide::width) {
      std::array<lane_indices<Real>, Dim + 1> at;
      std::array<std::array<Real, wide::width>, 2> rest;
      for (index lane = 0; lane < wide::width; ++lane) {
        const element& each = elements[minimum(base + lane, elements.size() - 1)];
        JOUNCE_UNROLL
        for (index k = 0; k <= Dim; ++k) at[k].set(lane, each.slots[k]);
        rest[0][lane] = base + lane < elements.size() ? each.rest_volume : 0;
        rest[1][lane] = each.rest_measure;
      }
      corners<Dim, wide> p;
      JOUNCE_UNROLL
      for (index k = 0; k <= Dim; ++k)
        p[k] = gather<pose<Dim, wide>, Real>(bodies.poses.data(), at[k]).position;
      const wide rest_volume = wide::load(rest[0].data());
      const auto whole = rest_volume > wide(0);
      const auto squeezed = both(whole, signed_volume<Dim, wide>(p) < rest_volume * wide(watch));
      const wide spread =
          select(whole, edge_measure<Dim, wide>(p) / wide::load(rest[1].data()), wide(1));
      const auto stretched = spread > number<wide>(1.25);
      most_spread = maximum(spread, most_spread);
      if (floor > 0) each_lane(squeezed, [&](index lane) { pressed_.push_reserved(base + lane); });
      each_lane(either(squeezed, stretched),
                [&](index lane) { strained(elements[base + lane].slots); });
    }
    return square_root(largest_lane(most_spread)) - 1;
  }

  /// Whether any simplex was near its floor at the last scan.
  [[nodiscard]] bool is_pressed() const { return !pressed_.empty(); }

  /// At most what its springs and warm starts hold. Here and below, `rate` is the substep rate that
  /// the lattice was tuned for.
  [[nodiscard]] Real stored_energy(const store& bodies, Real rate) const {
    Real energy = 0;
    for (const index i : pressed_) {
      const element& each = elements[i];
      if (each.rest_volume <= 0) continue;
      const state now = state_of(each, bodies);
      if (now.room > 0 && each.impulse <= 0) continue;
      const Real mass = effective_mass(each, now, bodies);
      energy += spring(rate).stiffness * mass * depth_of(each, now) * -now.room +
                squared(each.impulse) * inverse_or_zero(2 * mass);
    }
    return energy;
  }

  /// No more is carried over than the spring's greatest force.
  void warm_start(store& bodies, const carry_over<Real>& carry, Real h, Real rate) {
    for (const index i : pressed_) {
      element& each = elements[i];
      if (each.rest_volume <= 0) each.impulse = 0;
      if (each.impulse <= 0) continue;
      const state now = state_of(each, bodies);
      const Real stiffness = spring(rate).stiffness * effective_mass(each, now, bodies);
      each.impulse =
          minimum(each.impulse * carry.scale + stiffness * depth_of(each, now) * carry.rest,
                  stiffness * deepest(each) * h);
      give(each, now.gradient, each.impulse, bodies);
    }
  }

  /// A one-sided spring and damper, which above the floor lets a simplex reach it in this substep.
  void solve(store& bodies, const substep<Real>& h, Real rate) {
    const Real hk = h.length * spring(rate).stiffness;
    const Real g = h.length * (spring(rate).damping + hk);
    for (const index i : pressed_) {
      element& each = elements[i];
      if (each.rest_volume <= 0) continue;
      const state now = state_of(each, bodies);
      Real growth = 0;
      JOUNCE_UNROLL
      for (index k = 0; k <= Dim; ++k)
        growth += dot(now.gradient[k], bodies.velocity(each.slots[k]).linear);
      const Real push = now.room > 0 ? -g * now.room * h.rate : hk * depth_of(each, now);
      if (each.impulse <= 0 && push <= g * growth) continue;
      const Real impulse = maximum(
          ((push - g * growth) * effective_mass(each, now, bodies) + g * each.impulse) / (1 + g),
          Real(0));
      if (impulse != each.impulse) give(each, now.gradient, impulse - each.impulse, bodies);
      each.impulse = impulse;
    }
  }

  static JOUNCE_INLINE corners<Dim, Real> corners_of(const simplex<Dim>& slots,
                                                     const store& bodies) {
    corners<Dim, Real> p;
    JOUNCE_UNROLL
    for (index k = 0; k <= Dim; ++k) p[k] = bodies.poses[slots[k]].value.position;
    return p;
  }

  /// Saves or loads it: see world/snapshot/archive.hpp.
  template <class Archive>
  void transfer(Archive& archive) {
    archive.each(elements, [&](element& each) {
      archive(each.slots, each.rest_volume, each.rest_measure, each.impulse);
    });
    archive(floor, pressed_);
    if constexpr (Archive::loads) {
      for (const index i : pressed_)
        archive.expect(i < elements.size(), "the snapshot names a simplex that it does not have");
      archive.allocated(pressed_.reserve(elements.size()));
    }
  }

 private:
  template <int, class>
  friend class format_1_reader;

  struct state {
    corners<Dim, Real> gradient;
    Real room;  ///< The volume above the floor.
  };

  /// For a unit of effective mass. g K is 4: as firm as a crowd of them can be.
  static spring_rate<Real> spring(Real rate) {
    return {number<Real>(0.8) * rate * rate, number<Real>(3.2) * rate};
  }

  /// The spring's force grows no further past this depth. A force F between cells L apart swings
  /// them like a spring of F / L, and that must stay under the ceiling too.
  static Real deepest(const element& each) { return each.rest_volume * number<Real>(0.3); }
  static Real depth_of(const element& each, const state& now) {
    return clamped(-now.room, Real(0), deepest(each));
  }

  JOUNCE_INLINE state state_of(const element& each, const store& bodies) const {
    const corners<Dim, Real> p = corners_of(each.slots, bodies);
    return {volume_gradient<Dim, Real>(p), signed_volume<Dim, Real>(p) - floor * each.rest_volume};
  }

  /// 1 / K: the impulse that makes the volume grow at a unit rate.
  static JOUNCE_INLINE Real effective_mass(const element& each, const state& now,
                                           const store& bodies) {
    // The gradient vanishes as a simplex shrinks, and with it any bound on the impulse. So it
    // counts as at least 0.3 of that of a regular one at rest, by its square.
    const Real least =
        number<Real>(0.3) * (Dim == 2 ? each.rest_measure / 12 : squared(each.rest_measure) / 1728);
    Real response = 0;
    Real least_response = 0;
    JOUNCE_UNROLL
    for (index k = 0; k <= Dim; ++k) {
      response += dot(now.gradient[k], now.gradient[k]) * bodies.inverse_mass(each.slots[k]);
      least_response += least * bodies.inverse_mass(each.slots[k]);
    }
    return inverse_or_zero(maximum(response, least_response));
  }

  static bool is_below(const element& each, Real share, const store& bodies) {
    return signed_volume<Dim, Real>(corners_of(each.slots, bodies)) < each.rest_volume * share;
  }

  static JOUNCE_INLINE void give(const element& each, const corners<Dim, Real>& gradient,
                                 Real impulse, store& bodies) {
    JOUNCE_UNROLL
    for (index k = 0; k <= Dim; ++k) {
      bodies.velocity(each.slots[k]).linear +=
          gradient[k] * (impulse * bodies.inverse_mass(each.slots[k]));
    }
  }

  buffer<index> pressed_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
