/// \file
/// Integrates rigid bodies, a pack of lanes at once.
#pragma once

#include <array>

#include <jounce/solver/cells.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Turns a body whose inertia differs by axis for `h` seconds, and returns its new spin.
///
/// Its angular momentum L is held exactly, so its energy can never run away. In its own axes L
/// turns backwards by the spin; taking the spin at the mean of L before and after (the implicit
/// midpoint rule, by a few iterations) keeps the energy as well.
template <class T>
JOUNCE_INLINE vec<3, T> tumble(rotation<3, T>& q, const vec<3, T>& spin,
                               const symmetric<3, T>& local_inertia,
                               const symmetric<3, T>& local_inverse, const T& h) {
  const vec<3, T> local_spin = inverse(q) * spin;
  const vec<3, T> before = local_inertia * local_spin;
  vec<3, T> after = before;
  rotation<3, T> turn;
  for (int iteration = 0; iteration < 4; ++iteration) {
    turn = rotation_by_small<3, T>(local_inverse * (before + after) * (h * number<T>(0.5)));
    const vec<3, T> swept = cross(before, turn.xyz);  // Turns it back, with no square root.
    after = before + (swept + cross(swept, turn.xyz)) * (T(2) / norm_squared(turn));
  }
  q = renormalized(q * turn);
  // By its change, since the inverse's rounding would scale the spin alike in every substep.
  return q * (local_spin + local_inverse * (after - before));
}

/// What moves a rigid body in one step. All but its inertia is zero if it is not dynamic.
template <int Dim, class T>
struct rigid_terms {
  motion<Dim, T> force{};
  T gravity_scale{};
  T linear_damping{};
  T angular_damping{};
  T tumbles{};  ///< 1, or 0 if its spin never changes by itself.
  inertia<Dim, T> local_inertia{};
};

/// Holds the bodies of every group, each group in batches of its own.
template <int Dim, class Real>
class rigid_integrator {
 public:
  using store = body_store<Dim, Real>;

  explicit rigid_integrator(const allocator& memory) : batches_(memory), starts_(memory) {}

  /// Empties it, and makes room for `count` calls of `add`.
  [[nodiscard]] bool reset(index count, index group_count) {
    batches_.clear();
    return starts_.assign(1, 0) && starts_.reserve(std::size_t{group_count} + 1) &&
           batches_.reserve(count / wide::width + group_count);
  }
  /// After the last `add` of each group.
  void close_group() {
    count_ = 0;
    starts_.push_reserved(batches_.size());
  }

  /// Spare lanes repeat the first of their pack.
  void add(index slot, const rigid_terms<Dim, Real>& terms) {
    const index lane = count_++ % wide::width;
    if (lane == 0) batches_.push_reserved({});
    for (index i = lane; i < (lane == 0 ? wide::width : lane + 1); ++i) {
      batches_.back().slots.set(i, slot);
      set_lane<Real>(batches_.back().terms, i, terms);
    }
  }

  void accelerate(index group, store& bodies, const vec<Dim, Real>& gravity, Real length) const {
    const wide h(length);
    for (const batch& each : batches_of(group)) {
      const rigid_terms<Dim, wide>& terms = each.terms;
      auto body = gather<mover<Dim, wide>, Real>(bodies.movers.data(), each.slots);
      const auto turn =
          gather<inertia<Dim, wide>, Real>(bodies.inverse_inertias.data(), each.slots);
      const vec<Dim, wide> pull =
          terms.force.linear * body.inverse_mass + vec_cast<wide>(gravity) * terms.gravity_scale;
      body.velocity = {(body.velocity.linear + pull * h) / (wide(1) + h * terms.linear_damping),
                       (body.velocity.angular + turn * terms.force.angular * h) /
                           (wide(1) + h * terms.angular_damping)};
      scatter<Real>(body, bodies.movers.data(), each.slots);
    }
  }

  void advance(index group, store& bodies, const substep<Real>& h, Real fastest) const {
    for (const batch& each : batches_of(group)) {
      auto body = gather<mover<Dim, wide>, Real>(bodies.movers.data(), each.slots);
      auto where = gather<pose<Dim, wide>, Real>(bodies.poses.data(), each.slots);
      body.velocity = limited(body.velocity, wide(fastest), wide(2 * h.rate));
      const motion<Dim, wide> displacement = body.velocity * wide(h.length);
      if constexpr (Dim == 2) {
        detail::advance(where, displacement);
      } else {
        const wide& tumbles = each.terms.tumbles;
        const symmetric<3, wide> local_inverse = inverted(each.terms.local_inertia);
        where.position += displacement.linear;
        const vec<3, wide> spin = tumble(where.rotation, body.velocity.angular,
                                         each.terms.local_inertia, local_inverse, wide(h.length));
        body.velocity.angular = spin * tumbles + body.velocity.angular * (wide(1) - tumbles);
        scatter<Real>(rotated(where.rotation, local_inverse * tumbles),
                      bodies.inverse_inertias.data(), each.slots);
      }
      scatter<Real>(body, bodies.movers.data(), each.slots);
      scatter<Real>(where, bodies.poses.data(), each.slots);
      scatter<Real>(
          gather<motion<Dim, wide>, Real>(bodies.travels.data(), each.slots) + displacement,
          bodies.travels.data(), each.slots);
    }
  }

 private:
  using wide = pack<Real>;
  struct batch {
    lane_indices<Real> slots{};
    rigid_terms<Dim, wide> terms{};
  };

  [[nodiscard]] std::span<const batch> batches_of(index group) const {
    return {batches_.data() + starts_[group], batches_.data() + starts_[group + 1]};
  }

  buffer<batch> batches_;
  buffer<index> starts_;  ///< By group.
  index count_ = 0;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
