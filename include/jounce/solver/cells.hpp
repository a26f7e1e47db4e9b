/// \file
/// Integrates the cells of one lattice, a pack of lanes at once.
/// Derivation: docs/math/integrator.md.
#pragma once

#include <jounce/math/bounds.hpp>
#include <jounce/solver/bodies.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Holds each component within +-`fastest`. NaN stays, for world/island/containment.hpp to find.
template <int Dim, class T>
JOUNCE_INLINE motion<Dim, T> limited(const motion<Dim, T>& velocity, const T& fastest,
                                     const T& fastest_spin) {
  const vec<Dim, T> top = splat<Dim>(fastest);
  angular<Dim, T> top_spin;
  if constexpr (Dim == 2)
    top_spin = fastest_spin;
  else
    top_spin = splat<3>(fastest_spin);
  return {minimum(top, maximum(-top, velocity.linear)),
          minimum(top_spin, maximum(-top_spin, velocity.angular))};
}

template <int Dim, class Real>
JOUNCE_INLINE bounds<Dim, Real> merged_lanes(const bounds<Dim, pack<Real>>& boxes) {
  bounds<Dim, Real> all;
  for (index lane = 0; lane < pack<Real>::width; ++lane)
    all = merged(all, get_lane<bounds<Dim, Real>, Real>(boxes, lane));
  return all;
}

/// Semi-implicit Euler over a range of slots.
///
/// It also holds the joints' warm start, summed by cell: what the joints did to a cell's velocity
/// in one substep is done again in the next, with no pass over the joints. The sum is made afresh
/// every few steps, so that rounding cannot build up into a force.
template <int Dim, class Real>
class cell_range {
 public:
  using store = body_store<Dim, Real>;
  using wide = pack<Real>;

  index first = 0;
  index count = 0;
  bounds<Dim, Real> velocities{{}, {}};  ///< Holds every cell's velocity in the last substep.
  /// Steps for which the summed warm start may be used. Set it to 0 on a change to a joint's
  /// impulse or a cell's mass.
  int sum_life = 0;
  static constexpr int full_sum_life = 4;

  cell_range() = default;
  explicit cell_range(const allocator& memory) : carried_(memory) {}

  [[nodiscard]] bool resize(index cell_count) {
    count = cell_count;
    return carried_.resize((count + wide::width - 1) / wide::width);
  }

  /// At least that of any cell in the last substep.
  [[nodiscard]] Real top_speed() const {
    return length(maximum(absolute(velocities.lower), absolute(velocities.upper)));
  }

  /// Drops all that it keeps from the last substep.
  void forget() {
    for (motion<Dim, wide>& each : carried_) each = {};
    velocities = {{}, {}};
  }

  /// v = (v + gain) * keep, for cells that can move. Then `carry` (1 or 0) of the joints' warm
  /// start.
  JOUNCE_KERNEL void accelerate(store& bodies, const vec<Dim, Real>& gain, Real keep, Real carry) {
    record<mover<Dim, Real>>* movers = bodies.movers.data();
    const vec<Dim, wide> wide_gain = vec_cast<wide>(gain);
    for (index i = 0; i < carried_.size(); ++i) {
      const lane_indices<Real> at = slots(i);
      auto cells = gather<mover<Dim, wide>, Real>(movers, at);
      cells.velocity.linear += wide_gain * select(cells.inverse_mass > wide(0), wide(1), wide(0));
      const motion<Dim, wide> before = cells.velocity * wide(keep);
      cells.velocity = before + std::exchange(carried_[i], before) * wide(carry);
      scatter<Real>(cells, movers, at);
    }
  }

  /// After `accelerate` and the joints. Called before and after a second pass, it adds that too.
  JOUNCE_KERNEL void note_joint_work(const store& bodies) {
    for (index i = 0; i < carried_.size(); ++i) {
      carried_[i] =
          gather<mover<Dim, wide>, Real>(bodies.movers.data(), slots(i)).velocity - carried_[i];
    }
  }

  /// Gives the fastest spin of any cell.
  JOUNCE_KERNEL Real advance(store& bodies, const substep<Real>& h, Real fastest) {
    record<mover<Dim, Real>>* movers = bodies.movers.data();
    record<pose<Dim, Real>>* poses = bodies.poses.data();
    record<motion<Dim, Real>>* travels = bodies.travels.data();
    bounds<Dim, wide> seen{splat<Dim>(wide(fastest)), splat<Dim>(wide(-fastest))};
    wide squared_spin(0);
    for (index i = 0; i < carried_.size(); ++i) {
      const lane_indices<Real> at = slots(i);
      auto cells = gather<mover<Dim, wide>, Real>(movers, at);
      cells.velocity = limited(cells.velocity, wide(fastest), wide(2 * h.rate));
      scatter<Real>(cells, movers, at);
      seen = merged(seen, cells.velocity.linear);
      squared_spin = maximum(dot(cells.velocity.angular, cells.velocity.angular), squared_spin);
      const motion<Dim, wide> displacement = cells.velocity * wide(h.length);
      auto where = gather<pose<Dim, wide>, Real>(poses, at);
      detail::advance(where, displacement);
      scatter<Real>(where, poses, at);
      scatter<Real>(gather<motion<Dim, wide>, Real>(travels, at) + displacement, travels, at);
    }
    velocities = merged_lanes<Dim, Real>(seen);
    return square_root(largest_lane(squared_spin));
  }

  /// Saves or loads the summed warm start: see world/snapshot/archive.hpp.
  template <class Archive>
  void transfer_sum(Archive& archive, index cell_count) {
    archive(sum_life);
    if constexpr (Archive::loads) {
      archive.expect(sum_life >= 0 && sum_life <= full_sum_life,
                     "the snapshot has an impossible warm start");
      if (!archive.allocated(resize(cell_count))) return;
    }
    motion<Dim, Real> sum;
    for (index i = 0; sum_life > 0 && i < carried_.size() * wide::width; ++i) {
      motion<Dim, wide>& lanes = carried_[i / wide::width];
      if (i < count) archive(sum = get_lane<motion<Dim, Real>, Real>(lanes, i % wide::width));
      if constexpr (Archive::loads) set_lane<Real>(lanes, i % wide::width, sum);
    }
  }

 private:
  /// Spare lanes of the last pack repeat the last cell.
  [[nodiscard]] JOUNCE_INLINE lane_indices<Real> slots(index pack_index) const {
    lane_indices<Real> at;
    JOUNCE_UNROLL
    for (index lane = 0; lane < wide::width; ++lane)
      at.set(lane, first + minimum(pack_index * wide::width + lane, count - 1));
    return at;
  }

  buffer<motion<Dim, wide>> carried_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
