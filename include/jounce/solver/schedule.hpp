/// \file
/// Sorts constraints into batches whose lanes share no body.
#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include <jounce/core/buffer.hpp>
#include <jounce/math/scalar.hpp>
#include <jounce/solver/slabs.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The two bodies of a constraint. One that cannot move is no_index: any number of lanes may share
/// it.
struct body_pair {
  index a = no_index;
  index b = no_index;
};

/// The same in either order.
constexpr std::uint64_t pair_key(index a, index b) {
  return a < b ? std::uint64_t{a} << 32U | b : std::uint64_t{b} << 32U | a;
}

/// First the constraints are coloured, so that no two of a colour share a body. Then, colour by
/// colour, each goes in the first batch with room that comes after all earlier work on its bodies.
/// So every body meets its constraints in colour order whatever the width, and lanes are full.
class scheduler {
 public:
  explicit scheduler(const allocator& memory)
      : places_(memory),
        colours_(memory),
        order_(memory),
        counts_(memory),
        marks_(memory),
        starts_(memory) {}

  /// `pairs` name bodies below `body_count`. False if out of memory.
  ///
  /// `shuffled` colours them in a fixed random order. On a regular grid, regular colours make the
  /// error of one pass lean the same way everywhere, and that pumps energy into long waves.
  /// Otherwise those with a body that cannot move come last, so that nothing is squeezed through
  /// it. If there are `parts`, the order is by slab and then by colour.
  [[nodiscard]] bool run(std::span<const body_pair> pairs, index body_count, index width,
                         bool shuffled, const slabs& parts = {}) {
    if (!start(pairs.size(), body_count, parts)) return false;
    if (shuffled) shuffle();
    const index used = colour(pairs);
    for (index i = 0; !shuffled && i < colours_.size(); ++i) {
      if (maximum(pairs[i].a, pairs[i].b) == no_index) colours_[i] = used;
    }
    for (index i = 0; parts.count() > 0 && i < colours_.size(); ++i)
      colours_[i] += parts.rank(pairs[i].a, pairs[i].b) * (used + 1);
    const index colour_count = (parts.count() + 1) * (used + 1);
    if (!counts_.reserve(colour_count + 1)) return false;
    sort_by_colour(colour_count);
    fill_batches(pairs, width, parts);
    return true;
  }

  /// As `run`, for pairs that are in colour order already.
  [[nodiscard]] bool run_in_order(std::span<const body_pair> pairs, index body_count, index width,
                                  const slabs& parts = {}) {
    if (!start(pairs.size(), body_count, parts)) return false;
    fill_batches(pairs, width, parts);
    return true;
  }

  /// The indices of `pairs` in colour order, which is the same at any width.
  [[nodiscard]] std::span<const index> order() const { return order_.view(); }
  /// batch * width + lane, for the constraint that was `pairs[i]`.
  [[nodiscard]] index place(index i) const { return places_[i]; }
  [[nodiscard]] index batch_count() const { return counts_.size(); }
  /// The first batch of each rank of slabs, and then the end. Empty if they were not in that order.
  [[nodiscard]] std::span<const index> slab_starts() const { return starts_.view(); }

 private:
  bool start(std::size_t count, index body_count, const slabs& parts) {
    starts_.clear();
    if (!(places_.resize(count) && colours_.resize(count) && order_.resize(count) &&
          counts_.reserve(count + 2) && starts_.reserve(parts.count() + 2) &&
          marks_.resize(maximum(marks_.size(), body_count + 1)))) {
      return false;
    }
    for (index i = 0; i < order_.size(); ++i) order_[i] = i;
    return true;
  }

  /// Mark 0 is scratch for the bodies that cannot move; no_index + 1 wraps to it.
  std::uint64_t& mark(index body) { return marks_[body + 1]; }
  void set_marks(const body_pair& pair, std::uint64_t on_a, std::uint64_t on_b) {
    mark(pair.a) = on_a;
    mark(pair.b) = on_b;
    marks_[0] = 0;
  }

  void shuffle() {
    std::uint64_t state = 1;
    for (index i = order_.size(); i > 1; --i) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      std::swap(order_[i - 1], order_[static_cast<index>(((state >> 32U) * i) >> 32U)]);
    }
  }

  /// Greedy, 64 colours a round and as many rounds as it takes. Returns how many it used.
  index colour(std::span<const body_pair> pairs) {
    index waiting = order_.size();
    index used = 0;
    for (index base = 0; waiting > 0; base += 64) {
      const index count = std::exchange(waiting, 0);
      for (index i = 0; i < count; ++i) set_marks(pairs[order_[i]], 0, 0);
      for (index i = 0; i < count; ++i) {
        const body_pair& pair = pairs[order_[i]];
        const auto first_free = static_cast<index>(std::countr_one(mark(pair.a) | mark(pair.b)));
        if (first_free == 64) {
          order_[waiting++] = order_[i];
          continue;
        }
        const std::uint64_t bit = std::uint64_t{1} << first_free;
        set_marks(pair, mark(pair.a) | bit, mark(pair.b) | bit);
        colours_[order_[i]] = base + first_free;
        used = maximum(used, base + first_free + 1);
      }
    }
    return used;
  }

  void sort_by_colour(index colour_count) {
    counts_.clear();
    for (index i = 0; i <= colour_count; ++i) counts_.push_reserved(0);
    for (const index each : colours_) ++counts_[each + 1];
    for (index i = 0; i < colour_count; ++i) counts_[i + 1] += counts_[i];
    for (index i = 0; i < colours_.size(); ++i) order_[counts_[colours_[i]]++] = i;
  }

  /// Here a body's mark is the first batch that it is free to join, and a count is a batch's fill.
  void fill_batches(std::span<const body_pair> pairs, index width, const slabs& parts) {
    for (const body_pair& pair : pairs) set_marks(pair, 0, 0);
    counts_.clear();
    buffer<index>& next_open =
        colours_;  // Skips runs of full batches, halving the path as it goes.
    bool is_by_slab = parts.count() > 0;
    for (const index i : order_) {
      const index rank = parts.rank(pairs[i].a, pairs[i].b);
      while (starts_.size() <= rank) starts_.push_reserved(counts_.size());
      is_by_slab = is_by_slab && rank + 1 == starts_.size();
      auto batch =
          maximum(static_cast<index>(maximum(mark(pairs[i].a), mark(pairs[i].b))), starts_.back());
      while (batch < counts_.size() && counts_[batch] == width) {
        const index next = next_open[batch];
        if (next < counts_.size() && counts_[next] == width) next_open[batch] = next_open[next];
        batch = next_open[batch];
      }
      if (batch == counts_.size()) {
        counts_.push_reserved(0);
        next_open[batch] = batch + 1;
      }
      places_[i] = batch * width + counts_[batch]++;
      set_marks(pairs[i], batch + 1, batch + 1);
    }
    while (starts_.size() < parts.count() + 2) starts_.push_reserved(counts_.size());
    if (!is_by_slab) starts_.clear();
  }

  buffer<index> places_;
  buffer<index> colours_;
  buffer<index> order_;
  buffer<index> counts_;
  buffer<std::uint64_t> marks_;
  buffer<index> starts_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
