/// \file
/// The state of everything that moves, in numbered slots: cells, rigid bodies and mirrors of host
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
  enum class kind : std::uint8_t { nothing, rigid, fabric, mirror };
  kind is = kind::nothing;
  index at = no_index;  ///< Its index among its kind.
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
        holes_(memory) {}

  /// The first of `count` blank slots in a row, or no_index for want of memory.
  [[nodiscard]] index acquire(index count, slot_owner owner) {
    if (!holes_.reserve(std::size_t{ranges_} + 1)) return no_index;
    index first = take_hole(count);
    if (first == no_index) {
      first = maximum(owners.size(), ground_slot + 1);
      if (!resize(std::size_t{first} + count)) return no_index;
    }
    for (index slot = first; slot < first + count; ++slot) blank(slot, owner);
    ++ranges_;
    return first;
  }

  /// Never allocates: there cannot be more holes than there were ranges.
  void release(index first, index count) {
    for (index slot = first; slot < first + count; ++slot) blank(slot, {});
    --ranges_;
    holes_.erase_if([&](const hole& other) {
      if (other.first + other.count != first && first + count != other.first) return false;
      first = minimum(first, other.first);
      count += other.count;
      return true;
    });
    holes_.push_reserved({first, count});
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

  [[nodiscard]] bool is_cell(index slot) const {
    return owners[slot].is == slot_owner::kind::fabric;
  }

  void set_inverse_mass(index slot, Real inverse_mass, const inertia<Dim, Real>& inverse_inertia) {
    movers[slot].value.inverse_mass = inverse_mass;
    inverse_inertias[slot].value = inverse_inertia;
  }
  void place(index slot, const pose<Dim, Real>& where) {
    origins[slot].value = nearest_origin(where.position);
    poses[slot].value = {where.position - origins[slot].value, renormalized(where.rotation)};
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

  /// Moves the origin that a range of slots shares, if `centre` (measured from it) has strayed.
  void recentre(index first, index count, const vector& centre) {
    if (is_within(centre, static_cast<float>(origin_spacing))) return;
    const vector shift = nearest_origin(centre);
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
    archive(ranges_);
    if constexpr (Archive::loads)
      archive.allocated(holes_.reserve(std::size_t{minimum(ranges_, count)} + 1));
  }
  /// Calls `visit(first, count)` for each run of free slots. No two of them touch.
  template <class Visit>
  void each_hole(Visit visit) const {
    for (const hole& each : holes_) visit(each.first, each.count);
  }
  /// How many have been acquired and not released.
  [[nodiscard]] index range_count() const { return ranges_; }

 private:
  struct hole {
    index first;
    index count;
  };

  bool resize(std::size_t size) {
    return size < no_index / 16 && movers.resize(size) && poses.resize(size) &&
           origins.resize(size) && travels.resize(size) && inverse_inertias.resize(size) &&
           owners.resize(size);
  }

  index take_hole(index count) {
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

  buffer<hole> holes_;
  index ranges_ = 0;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
