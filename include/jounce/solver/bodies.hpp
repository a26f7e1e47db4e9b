/// \file
/// The state of everything that moves, in numbered slots: cells, rigid bodies and proxies of host
/// bodies alike.
#pragma once

#include <cmath>

#include <jounce/joint/contact.hpp>
#include <jounce/math/lanes.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The slot of the unmoving world. Empty lanes point at it too.
inline constexpr index ground_slot = 0;

/// What a slot belongs to.
struct slot_owner {
  enum class kind : std::uint8_t { nothing, rigid, cell, patch, host };
  kind is = kind::nothing;
  index at = no_index;       ///< Its index among its kind.
  bool holds_frame = false;  ///< In this step, a cell's slot stands for its whole piece.
  bool is_pliant =
      false;  ///< That piece is freed by a heavy load, so its contacts need not be exact.
};

/// Whether a body is asleep, and what it takes to tell.
template <class Real>
struct sleep_state {
  std::uint64_t island = 0;  ///< Shared by all that fell asleep together. 0: awake.
  index next = no_index;     ///< The slot of the next of those, in a ring.
  Real still_time = 0;
  std::uint64_t surroundings = 0;  ///< A hash of what the backend had near it.
  std::uint64_t touched = 0;       ///< A hash of what the backend had touching it.

  [[nodiscard]] bool asleep() const { return island != 0; }
};

template <int Dim, class Real>
class body_store {
 public:
  using vector = vec<Dim, Real>;

  buffer<record<mover<Dim, Real>>> movers;
  /// Measured from `origins`, which keeps floats fine-grained far from the world's own origin.
  buffer<record<pose<Dim, Real>>> poses;
  /// Multiples of `origin_spacing`, so that their differences are exact. Joined cells share one.
  buffer<record<vector>> origins;
  buffer<record<motion<Dim, Real>>> travels;            ///< Displacement since the step began.
  buffer<record<inertia<Dim, Real>>> inverse_inertias;  ///< In world axes.
  buffer<slot_owner> owners;

  static constexpr Real origin_spacing = 16;

  explicit body_store(const allocator& memory)
      : movers(memory),
        poses(memory),
        origins(memory),
        travels(memory),
        inverse_inertias(memory),
        owners(memory),
        released_in_(memory),
        holes_(memory),
        free_slots_(memory) {}

  /// The first of `count` blank slots in a row, or no_index if out of memory.
  [[nodiscard]] index acquire(index count, slot_owner owner) {
    if (!reserve_holes(count)) return no_index;
    index first = take_hole(count);
    if (first == no_index) {
      first = maximum(owners.size(), ground_slot + 1);
      if (!resize(std::size_t{first} + count)) return no_index;
    }
    for (index slot = first; slot < first + count; ++slot) blank(slot, owner);
    ++ranges_;
    return first;
  }

  /// Never allocates.
  void release(index first, index count) {
    for (index slot = first; slot < first + count; ++slot) {
      blank(slot, {});
      released_in_[slot] = epoch_;
    }
    any_released_ = true;
    --ranges_;
    if (count == 1) return free_slots_.push_reserved(first);
    holes_.erase_if([&](const hole& other) {
      if (other.first + other.count != first && first + count != other.first) return false;
      first = minimum(first, other.first);
      count += other.count;
      return true;
    });
    holes_.push_reserved({first, count});
  }

  /// Whether a slot has been released since the last call of `forget_releases`. What the last step
  /// recorded of it is then about another body.
  [[nodiscard]] bool was_released(index slot) const { return released_in_[slot] == epoch_; }
  [[nodiscard]] bool any_released() const { return any_released_; }
  void forget_releases() { epoch_ += std::exchange(any_released_, false) ? 1U : 0U; }

  /// Each group of constraints has a stand-in of its own for all that is fixed, so that no two
  /// threads write to one record. It has only a mover and a travel, after those of the last slot.
  [[nodiscard]] bool reserve_fixed_slots(index group_count) {
    return movers.resize(fixed_slot(group_count)) && travels.resize(fixed_slot(group_count));
  }
  [[nodiscard]] index fixed_slot(index group) const {
    return owners.size() + 4 * group;  // A cache line apart.
  }
  [[nodiscard]] bool is_fixed(index slot) const {
    return inverse_mass(slot) <= 0 && !is_nonzero(velocity(slot));
  }

  [[nodiscard]] vector position(index slot) const {
    return origins[slot].value + poses[slot].value.position;
  }
  /// As it was `lag` (0 to 1) of a step ago.
  [[nodiscard]] pose<Dim, Real> world_pose(index slot, Real lag = 0) const {
    pose<Dim, Real> where{position(slot), poses[slot].value.rotation};
    if (lag > 0) advance(where, travels[slot].value * -lag);
    return where;
  }
  /// From the centre of `a` to that of `b`, at full precision.
  [[nodiscard]] vector between(index a, index b) const {
    return (origins[b].value - origins[a].value) +
           (poses[b].value.position - poses[a].value.position);
  }
  motion<Dim, Real>& velocity(index slot) { return movers[slot].value.velocity; }
  [[nodiscard]] const motion<Dim, Real>& velocity(index slot) const {
    return movers[slot].value.velocity;
  }
  [[nodiscard]] Real inverse_mass(index slot) const { return movers[slot].value.inverse_mass; }

  [[nodiscard]] bool is_cell(index slot) const { return owners[slot].is == slot_owner::kind::cell; }

  [[nodiscard]] bool is_free_cell(index slot) const {
    return is_cell(slot) && !owners[slot].holds_frame;
  }

  [[nodiscard]] bool is_rigid(index slot) const {
    return inverse_mass(slot) > 0 && !is_free_cell(slot) && !owners[slot].is_pliant;
  }

  void set_inverse_mass(index slot, Real inverse_mass, const inertia<Dim, Real>& inverse_inertia) {
    movers[slot].value.inverse_mass = inverse_mass;
    inverse_inertias[slot].value = inverse_inertia;
  }
  void place(index slot, const pose<Dim, Real>& where) {
    origins[slot].value = nearest_origin(where.position);
    poses[slot].value = {where.position - origins[slot].value, renormalized(where.rotation)};
  }
  void copy(index from, index to) {
    movers[to] = movers[from];
    poses[to] = poses[from];
    origins[to] = origins[from];
    travels[to] = travels[from];
    inverse_inertias[to] = inverse_inertias[from];
  }
  void stop(index slot) {
    velocity(slot) = {};
    travels[slot] = {};
  }
  void displace(index slot, const motion<Dim, Real>& displacement) {
    advance(poses[slot].value, displacement);
    travels[slot].value += displacement;
  }
  /// The change of velocity that an impulse makes.
  [[nodiscard]] motion<Dim, Real> response(index slot, const motion<Dim, Real>& impulse) const {
    return {impulse.linear * inverse_mass(slot), inverse_inertias[slot].value * impulse.angular};
  }
  void apply(index slot, const motion<Dim, Real>& impulse) {
    velocity(slot) += response(slot, impulse);
  }
  /// The row for an impulse along `direction` at these levers from the two centres.
  [[nodiscard]] axis<Dim, Real> axis_between(index a, index b, const vector& lever_a,
                                             const vector& lever_b, const vector& direction) const {
    const joint_impulse<Dim, Real> unit{direction, cross(lever_a, direction),
                                        cross(lever_b, direction)};
    return {unit, inverse_inertias[a].value * unit.about_a,
            inverse_inertias[b].value * unit.about_b};
  }

  /// Before a step, for a range of slots that share an origin. That moves if `middle` has strayed.
  void begin_travel(index first, index count, index middle) {
    for (index slot = first; slot < first + count; ++slot) travels[slot] = {};
    const vector centre = poses[middle].value.position;
    if (!is_within(centre, static_cast<float>(origin_spacing)))
      shift_origin(first, count, nearest_origin(centre));
  }
  /// It moves no body.
  void shift_origin(index first, index count, const vector& shift) {
    for (index slot = first; slot < first + count; ++slot) {
      origins[slot].value += shift;
      poses[slot].value.position -= shift;
    }
  }

  static vector nearest_origin(vector point) {
    for (int i = 0; i < Dim; ++i) {
      point[i] = origin_spacing * std::floor(point[i] / origin_spacing + number<Real>(0.5));
    }
    return point;
  }

  /// Saves or loads it: see world/snapshot/archive.hpp. Owners are left for the loader to fill in.
  template <class Archive>
  void transfer(Archive& archive) {
    const index count = archive.count(owners.size());
    if constexpr (Archive::loads) {
      if (!archive.allocated(resize(count))) return;
    }
    for (index slot = 0; slot < count; ++slot) {
      archive(movers[slot].value, poses[slot].value, origins[slot].value, travels[slot].value,
              inverse_inertias[slot].value);
    }
    archive.each(holes_, [&](hole& each) { archive(each.first, each.count); });
    archive(free_slots_, ranges_);
    if constexpr (Archive::loads) archive.allocated(reserve_holes(1) && reserve_holes(2));
  }
  /// Calls `visit(first, count)` for each run of free slots.
  template <class Visit>
  void each_hole(Visit visit) const {
    for (const hole& each : holes_) visit(each.first, each.count);
    for (const index slot : free_slots_) visit(slot, 1);
  }
  /// How many have been acquired and not released.
  [[nodiscard]] index range_count() const { return ranges_; }

 private:
  template <int, class>
  friend class format_1_reader;

  struct hole {
    index first;
    index count;
  };

  bool resize(std::size_t size) {
    return size < no_index / 16 && movers.resize(size) && poses.resize(size) &&
           origins.resize(size) && travels.resize(size) && inverse_inertias.resize(size) &&
           owners.resize(size) && released_in_.resize(size);
  }

  /// So that every range, and one more of `count` slots, can be released.
  bool reserve_holes(index count) {
    const std::size_t more = std::size_t{minimum(ranges_, owners.size())} + 1;
    return count == 1 ? free_slots_.reserve(free_slots_.size() + more)
                      : holes_.reserve(holes_.size() + more);
  }

  index take_hole(index count) {
    if (count == 1 && !free_slots_.empty()) {
      const index slot = free_slots_.back();
      free_slots_.pop();
      return slot;
    }
    for (hole& each : holes_) {
      if (each.count < count) continue;
      const index first = each.first;
      each = {first + count, each.count - count};
      holes_.erase_if([](const hole& other) { return other.count == 0; });
      return first;
    }
    return no_index;
  }

  void blank(index slot, slot_owner owner) {
    movers[slot] = {};
    poses[slot] = {};
    origins[slot] = {};
    travels[slot] = {};
    inverse_inertias[slot] = {};
    owners[slot] = owner;
  }

  buffer<std::uint32_t> released_in_;  ///< By slot: the epoch of its last release.
  buffer<hole> holes_;                 ///< What lattices have left, joined up.
  buffer<index> free_slots_;           ///< What single bodies have left.
  index ranges_ = 0;
  std::uint32_t epoch_ = 1;
  bool any_released_ = false;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
