/// \file
/// Rows of one kind, stored in batches of lanes and solved a batch at a time.
#pragma once

#include <cstdint>

#include <jounce/core/parallel.hpp>
#include <jounce/core/prefetch.hpp>
#include <jounce/core/table.hpp>
#include <jounce/solver/bodies.hpp>
#include <jounce/solver/schedule.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Writes back the velocities of those ends that can move.
template <int Dim, class Real>
JOUNCE_INLINE void store_movable(const mover<Dim, pack<Real>>& from,
                                 record<mover<Dim, Real>>* movers, const lane_indices<Real>& at) {
  each_lane(from.inverse_mass > pack<Real>(0), [&](index lane) {
    movers[at[lane]].value.velocity = get_lane<motion<Dim, Real>, Real>(from.velocity, lane);
  });
}

/// Loads the ends of joints between the cells of one lattice. Cells share an origin, and are round,
/// with an inertia in proportion to their mass, so two gathers an end are enough.
template <int Dim, class Real>
struct cell_ends {
  using wide = pack<Real>;
  using end = joint_end<Dim, wide, wide>;

  record<mover<Dim, Real>>* movers;
  const record<pose<Dim, Real>>* poses;
  wide turn_per_mass;      ///< Inverse inertia over inverse mass.
  bool is_shared = false;  ///< Other threads read the idle slot too, so it must not be written.

  [[nodiscard]] JOUNCE_INLINE end load(const lane_indices<Real>& at) const {
    const auto where = gather<pose<Dim, wide>, Real>(poses, at);
    const auto moving = gather<mover<Dim, wide>, Real>(movers, at);
    return {where.position, where.rotation, moving.velocity, moving.inverse_mass,
            moving.inverse_mass * turn_per_mass};
  }
  JOUNCE_INLINE void align(end& /*b*/, const lane_indices<Real>& /*at_a*/,
                           const lane_indices<Real>& /*at_b*/) const {}
  JOUNCE_INLINE void store(const end& from, const lane_indices<Real>& at) const {
    if (is_shared && any(from.inverse_mass < number<wide>(tiny))) [[unlikely]]
      store_movable<Dim, Real>({from.velocity, from.inverse_mass}, movers, at);
    else
      scatter<Real>(mover<Dim, wide>{from.velocity, from.inverse_mass}, movers, at);
  }
};

/// Loads the ends of joints between any bodies.
template <int Dim, class Real>
struct body_ends {
  using wide = pack<Real>;
  using end = joint_end<Dim, wide, inertia<Dim, wide>>;

  record<mover<Dim, Real>>* movers;
  const body_store<Dim, Real>* bodies;

  [[nodiscard]] JOUNCE_INLINE end load(const lane_indices<Real>& at) const {
    const auto where = gather<pose<Dim, wide>, Real>(bodies->poses.data(), at);
    const auto moving = gather<mover<Dim, wide>, Real>(movers, at);
    return {where.position, where.rotation, moving.velocity, moving.inverse_mass,
            gather<inertia<Dim, wide>, Real>(bodies->inverse_inertias.data(), at)};
  }
  /// Measures b from the origin of a.
  JOUNCE_INLINE void align(end& b, const lane_indices<Real>& at_a,
                           const lane_indices<Real>& at_b) const {
    b.position += gather<vec<Dim, wide>, Real>(bodies->origins.data(), at_b) -
                  gather<vec<Dim, wide>, Real>(bodies->origins.data(), at_a);
  }
  /// What cannot move is not written, so that NaN cannot reach all else that it holds.
  JOUNCE_INLINE void store(const end& from, const lane_indices<Real>& at) const {
    store_movable<Dim, Real>({from.velocity, from.inverse_mass}, movers, at);
  }
};

/// Whether a row has a spring, and so a force and an energy that follow from the poses.
template <class Row>
concept is_elastic = requires(Row row) {
  row.stiffness;
};

/// Working memory for row_set::regroup.
struct regroup_scratch {
  allocator memory;
  table<index> ids{memory};  ///< By group.
  buffer<body_pair> pairs{memory};
  buffer<index> places{memory};
  scheduler plan{memory};
};

/// For the rows of a set that is not in groups.
inline constexpr index all_rows = no_index;

/// Each row has an id, the index of its joint. Removing a row empties its lane and moves nothing.
template <template <int, class> class Row, int Dim, class Real>
class row_set {
 public:
  using row = Row<Dim, Real>;
  using wide = pack<Real>;
  static constexpr index width = wide::width;

  row_set() = default;
  /// Empty lanes point at `idle_slot`, which has no inverse mass.
  row_set(const allocator& memory, index idle_slot)
      : batches_(memory),
        places_(memory),
        order_(memory),
        spare_(memory),
        starts_(memory),
        idle_slot_(idle_slot) {}

  /// Makes room for `count` more rows, with ids below `id_count`.
  [[nodiscard]] bool reserve(index count, index id_count) {
    if (!places_.reserve(id_count)) return false;
    while (places_.size() < id_count) places_.push_reserved(no_index);
    return batches_.reserve((std::size_t{end_} + count + width - 1) / width);
  }

  /// Needs room from `reserve`, and a call of `arrange` before the next solve.
  void add(index id, index a, index b, const row& value) {
    if (end_ == batches_.size() * width) batches_.push_reserved(empty_batch());
    places_[id] = end_++;
    put(batches_, places_[id], a, b, value);
    arranged_ = false;
  }

  /// Adds the row, or changes it and keeps its warm start.
  void set(index id, index a, index b, row value) {
    if (!contains(id)) return add(id, a, b, value);
    value.accumulated = get(id).accumulated;
    put(batches_, places_[id], a, b, value);
  }

  void remove(index id) {
    if (!contains(id)) return;
    put(batches_, places_[id], idle_slot_, idle_slot_, row{});
    places_[id] = no_index;
  }

  [[nodiscard]] bool contains(index id) const {
    return id < places_.size() && places_[id] != no_index;
  }
  [[nodiscard]] row get(index id) const {
    return get_lane<row, Real>(batches_[places_[id] / width].rows, places_[id] % width);
  }
  /// Calls `change(row)` if there is a row with this id.
  template <class Change>
  void edit(index id, Change change) {
    if (!contains(id)) return;
    row value = get(id);
    change(value);
    set_lane<Real>(batches_[places_[id] / width].rows, places_[id] % width, value);
  }

  /// Sorts the rows into batches whose lanes share no body, if any were added. `number(slot)` gives
  /// a body's number below `body_count`, or no_index if it never moves.
  template <class Number>
  [[nodiscard]] bool arrange(index body_count, Number number) {
    if (arranged_) return true;
    buffer<body_pair> pairs(places_.memory());
    buffer<index> ids(places_.memory());
    if (!pairs.reserve(end_) || !ids.reserve(end_) || !order_.reserve(end_)) return false;
    for (index id = 0; id < places_.size(); ++id) {
      if (!contains(id)) continue;
      ids.push_reserved(id);
      pairs.push_reserved(pair_of(id, number));
    }
    scheduler plan(places_.memory());
    buffer<batch> sorted(places_.memory());
    index next = 0;
    if (!plan.run(pairs.view(), body_count, width, true, slabs_of(body_count)) ||
        !starts_.reserve(plan.slab_starts().size()) ||
        !move_rows(sorted, plan.batch_count(), [&](index) { return plan.place(next++); }))
      return false;
    arranged_ = true;
    starts_.clear();
    for (const index start : plan.slab_starts()) starts_.push_reserved(start);
    order_.clear();
    for (const index i : plan.order()) order_.push_reserved(ids[i]);
    return true;
  }

  /// After `arrange`: gives each group batches of its own, in the same colour order. A row whose
  /// `group_of(id)` is `group_count` is not solved.
  template <class GroupOf, class Number>
  [[nodiscard]] bool regroup(index group_count, GroupOf group_of, index body_count, Number number,
                             regroup_scratch& scratch) {
    const bool listed = scratch.ids.build(group_count + 1, [&](auto add) {
      for (const index id : order_) {
        if (contains(id)) add(group_of(id), id);
      }
    });
    if (!listed || !starts_.assign(std::size_t{group_count} + 2, 0) ||
        !scratch.pairs.reserve(order_.size()) || !scratch.places.resize(places_.size()))
      return false;
    for (index group = 0; group <= group_count; ++group) {
      const std::span<const index> ids = scratch.ids[group];
      scratch.pairs.clear();
      for (const index id : ids) scratch.pairs.push_reserved(pair_of(id, number));
      if (!scratch.plan.run_in_order(scratch.pairs.view(), body_count, width)) return false;
      for (index i = 0; i < ids.size(); ++i)
        scratch.places[ids[i]] = starts_[group] * width + scratch.plan.place(i);
      starts_[group + 1] = starts_[group] + scratch.plan.batch_count();
    }
    return move_rows(spare_, starts_.back(), [&](index id) { return scratch.places[id]; });
  }

  /// Writes the ids and then the rows in colour order, which does not depend on the width. See
  /// world/snapshot/archive.hpp.
  template <class Writer>
  void save(Writer& archive) const {
    const auto each_id = [&](auto visit) {
      for (index i = 0; i < (arranged_ ? order_.size() : places_.size()); ++i) {
        if (const index id = arranged_ ? order_[i] : i; contains(id)) visit(id);
      }
    };
    index count = 0;
    each_id([&](index) { ++count; });
    archive(arranged_, count);
    each_id([&](index id) { archive(id); });
    each_id([&](index id) { archive.numbers(get(id)); });
  }

  /// Into an empty set. `links[id]` has a row's slots, among the `body_count` from `first_slot` on.
  /// `Record` is a row as it is stored.
  template <class Record = row, class Reader, class Links>
  void load(Reader& archive, const Links& links, index first_slot, index body_count) {
    archive(arranged_, order_);
    if (order_.empty()) return;
    buffer<body_pair>& pairs = archive.pairs;
    if (!archive.allocated(places_.assign(links.size(), no_index) && pairs.resize(order_.size())))
      return;
    for (index i = 0; i < order_.size(); ++i) {
      const index id = order_[i];
      if (!archive.expect(id < links.size() && links[id].alive && places_[id] == no_index,
                          "the snapshot has a row that belongs to no joint"))
        return;
      places_[id] = 0;
      pairs[i] = {links[id].a - first_slot, links[id].b - first_slot};
    }
    if (!archive.allocated(
            archive.plan.run_in_order(pairs.view(), body_count, width, slabs_of(body_count)) &&
            starts_.append(archive.plan.slab_starts()) &&
            batches_.assign(archive.plan.batch_count(), empty_batch())))
      return;
    archive.template each_of_numbers<Record>(order_.size(), [&](index i, const row& value) {
      places_[order_[i]] = archive.plan.place(i);
      put(batches_, archive.plan.place(i), pairs[i].a + first_slot, pairs[i].b + first_slot, value);
    });
    end_ = batches_.size() * width;
  }

  void prefetch_first_batches() const { prefetch(batches_.view()); }

  /// For a lattice: calls `work(ends, group)` so as to cover all rows, on `threads` if it has
  /// slabs.
  template <class Work>
  void each_slab(cell_ends<Dim, Real> ends, const parallel_for& threads, Work work) {
    if (batches_.empty()) return;
    if (threads.run == nullptr || starts_.empty()) return work(ends, all_rows);
    const index half = (starts_.size() - 2) / 2;
    ends.is_shared = true;
    for (const index first : {index{0}, half})
      share_out(threads, half, [&](index rank) { work(ends, first + rank); });
    work(ends, 2 * half);
  }

  /// Gives each row's last impulse again, times `scale`.
  template <class Ends>
  JOUNCE_KERNEL void warm_start(Ends ends, Real scale, index group) {
    for (batch& each : batches_of(group)) {
      auto a = ends.load(each.a);
      auto b = ends.load(each.b);
      each.rows.accumulated = each.rows.accumulated * wide(scale);
      give(each.rows.accumulated, a, b);
      store(ends, each, a, b);
    }
  }

  /// Turns each row's last impulse at the mean spin of its two bodies, for some `seconds`.
  template <class Ends>
  JOUNCE_KERNEL void turn_impulses(Ends ends, Real seconds) {
    for (batch& each : batches_) {
      const auto spins = ends.load(each.a).velocity.angular + ends.load(each.b).velocity.angular;
      each.rows.accumulated = turned(each.rows.accumulated, spins * wide(seconds / 2));
    }
  }

  template <class Ends>
  JOUNCE_KERNEL void solve(Ends ends, const substep<Real>& h, index group) {
    const substep<wide> wide_h{wide(h.length), wide(h.rate), wide(h.recovery)};
    const std::span<batch> all = batches_of(group);
    for (batch& each : all) {
      prefetch(std::span<batch, 1>(&each + minimum(&all.back() - &each, std::ptrdiff_t{4}), 1));
      auto a = ends.load(each.a);
      auto b = ends.load(each.b);
      ends.align(b, each.a, each.b);
      each.rows.solve(a, b, wide_h);
      store(ends, each, a, b);
    }
  }

  /// Calls `work(row, a, b)` for each pack of rows. It may change the velocities of the ends if
  /// `Gives`.
  template <bool Gives, class Ends, class Work>
  JOUNCE_KERNEL void each_pack(Ends ends, Work work) {
    for (batch& each : batches_) {
      auto a = ends.load(each.a);
      auto b = ends.load(each.b);
      work(each.rows, a, b);
      if constexpr (Gives) store(ends, each, a, b);
    }
  }

  /// The sum of `term(row, a, b)` over the rows. Each is counted in whole grains, so that the order
  /// of the sum, which follows the width, does not matter.
  template <class Ends, class Term>
  [[nodiscard]] JOUNCE_KERNEL double sum(Ends ends, Real grain, Term term) const {
    const wide per_grain(inverse_or_zero(grain));
    std::uint64_t grains = 0;
    for (const batch& each : batches_) {
      const wide count = minimum(term(each.rows, ends.load(each.a), ends.load(each.b)) * per_grain,
                                 number<wide>(1e12));
      JOUNCE_UNROLL
      for (index lane = 0; lane < width; ++lane)
        grains += static_cast<std::uint64_t>(get_lane<Real, Real>(count, lane));
    }
    return static_cast<double>(grains) * static_cast<double>(grain);
  }

 private:
  struct batch {
    lane_indices<Real> a;
    lane_indices<Real> b;
    Row<Dim, wide> rows{};
  };

  /// Only a lattice has an idle slot of its own.
  [[nodiscard]] slabs slabs_of(index body_count) const {
    return idle_slot_ == ground_slot ? slabs() : slabs(body_count);
  }

  [[nodiscard]] batch empty_batch() const {
    batch empty;
    for (index lane = 0; lane < width; ++lane) empty.a.set(lane, idle_slot_);
    empty.b = empty.a;
    return empty;
  }

  static void put(buffer<batch>& batches, index place, index a, index b, const row& value) {
    batch& to = batches[place / width];
    to.a.set(place % width, a);
    to.b.set(place % width, b);
    set_lane<Real>(to.rows, place % width, value);
  }

  template <class Number>
  [[nodiscard]] body_pair pair_of(index id, Number number) const {
    const batch& in = batches_[places_[id] / width];
    return {number(in.a[places_[id] % width]), number(in.b[places_[id] % width])};
  }

  /// Moves each row, in the order of ids, to `place_of(id)`. `room` is left with the old batches.
  template <class PlaceOf>
  bool move_rows(buffer<batch>& room, index batch_count, PlaceOf place_of) {
    if (!room.assign(batch_count, empty_batch())) return false;
    for (index id = 0; id < places_.size(); ++id) {
      if (!contains(id)) continue;
      const body_pair slots = pair_of(id, [](index slot) { return slot; });
      const index place = place_of(id);
      put(room, place, slots.a, slots.b, get(id));
      places_[id] = place;
    }
    batches_.swap(room);
    end_ = batches_.size() * width;
    return true;
  }

  std::span<batch> batches_of(index group) {
    if (group == all_rows) return {batches_.data(), batches_.size()};
    return {batches_.data() + starts_[group], batches_.data() + starts_[group + 1]};
  }

  template <class Ends, class End>
  static JOUNCE_INLINE void store(const Ends& ends, const batch& at, const End& a, const End& b) {
    ends.store(a, at.a);
    ends.store(b, at.b);
  }

  buffer<batch> batches_;
  buffer<index> places_;  ///< By id: batch * width + lane.
  buffer<index> order_;   ///< Ids in colour order, as last arranged.
  buffer<batch> spare_;   ///< For `regroup`, so that it need not allocate.
  buffer<index> starts_;  ///< By group or slab: its first batch.
  index end_ = 0;         ///< The place after the last one used.
  index idle_slot_ = ground_slot;
  bool arranged_ = true;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
