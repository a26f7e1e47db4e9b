/// \file
/// The contacts of one step, and the memory that solving them takes.
#pragma once

#include <jounce/core/table.hpp>
#include <jounce/solver/contact_islands.hpp>
#include <jounce/solver/contact_warm_starts.hpp>
#include <jounce/solver/schedule.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
class contact_solver;

template <int Dim, class Real>
class contact_set {
 public:
  using point = contact_point<Dim, Real>;
  using store = body_store<Dim, Real>;

  buffer<point> found;   ///< For the coming step.
  buffer<point> solved;  ///< From the last one.

  explicit contact_set(const allocator& memory)
      : found(memory),
        solved(memory),
        warm_starts_(memory),
        pairs_(memory),
        batches_(memory),
        self_(memory),
        islands_(memory),
        starts_(memory),
        plan_(memory) {}

  /// Gives each of `found` its place in a batch. `members_of(group)` lists them in sets that share
  /// no body that can move. After this nothing allocates: `warm_start` each group, run a
  /// contact_solver on it, and then `finish`.
  template <class MembersOf>
  [[nodiscard]] bool plan(store& bodies, index group_count, MembersOf members_of) {
    const index slots = bodies.owners.size();
    if (!starts_.assign(std::size_t{group_count} + 1, {})) return false;
    const auto if_moving = [&](index slot) {
      return bodies.inverse_mass(slot) > 0 ? slot : no_index;
    };
    for (index group = 0; group < group_count; ++group) {
      const std::span<const index> members = members_of(group);
      pairs_.clear();
      if (!pairs_.reserve(members.size())) return false;
      for (const index i : members)
        pairs_.push_reserved({if_moving(found[i].taker_a), if_moving(found[i].taker_b)});
      if (!plan_.run(pairs_.view(), slots, pack<Real>::width, false)) return false;
      for (index i = 0; i < members.size(); ++i) found[members[i]].link = plan_.place(i);
      starts_[group + 1] = {starts_[group].batch + plan_.batch_count(),
                            starts_[group].contact + pairs_.size()};
    }
    if (bodies.any_released()) solved.erase_if([&](const point& p) { return p.is_stale(bodies); });
    bodies.forget_releases();
    return batches_.resize(maximum(batches_.size(), starts_.back().batch)) &&
           self_.resize(maximum(self_.size(), found.size())) &&
           bodies.reserve_fixed_slots(group_count) &&
           islands_.plan(found, bodies, group_count, members_of) &&
           warm_starts_.open(solved, slots);
  }

  /// Hands the last step's impulses on to a group whose substeps last `h`.
  void warm_start(const store& bodies, std::span<const index> members, Real h) {
    for (const index i : members) warm_starts_.take(found[i], solved, h);
    warm_starts_.relieve_pinched_cells(found, members, bodies, h);
  }

  /// `found` becomes `solved`.
  void finish() {
    warm_starts_.close(solved);
    solved.swap(found);
    found.clear();
  }

 private:
  friend class contact_solver<Dim, Real>;

  struct batch {
    lane_indices<Real> a{};
    lane_indices<Real> b{};
    contact_row<Dim, pack<Real>> rows{};
  };

  struct group_start {
    index batch = 0;
    index contact = 0;
  };

  contact_warm_starts<Dim, Real> warm_starts_;
  buffer<body_pair> pairs_;
  buffer<batch> batches_;
  buffer<index> self_;  ///< Room for each group to list those that are within one piece.
  contact_islands<Dim, Real> islands_;
  buffer<group_start> starts_;
  scheduler plan_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
