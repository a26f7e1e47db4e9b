/// \file
/// A tree of boxes that is built once, for facets.
#pragma once

#include <array>
#include <bit>
#include <concepts>

#include <jounce/backend/scenery/facet.hpp>
#include <jounce/math/lanes.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The points x with lower <= x . normal <= upper. It fits a slope, which a box cannot.
template <int Dim, class Real>
struct slab {
  vec<Dim, Real> normal{};
  Real lower = never<Real>;
  Real upper = -never<Real>;
};

/// A node has up to eight children, nodes or items, whose boxes are tried a pack of lanes at once.
/// The root is node 0.
template <int Dim, class Real>
class fixed_tree {
 public:
  using box = bounds<Dim, Real>;
  using facets = buffer<record<facet<Dim, Real>>>;

  explicit fixed_tree(const allocator& memory) : nodes_(memory) {}

  /// Holds every item.
  box extent() const { return extent_; }

  /// Reorders `items` so that near ones lie together.
  [[nodiscard]] bool build(facets& items) {
    for (const auto& each : items) extent_ = merged(extent_, each.value.bounds());
    return nodes_.push({}) && fill(items, 0, {0, items.size()}, 0);
  }

  /// Calls `visit(item)` for those whose boxes overlap `region`, until it returns false.
  template <class Visit>
  bool each_within(const box& region, Visit visit) const {
    if (nodes_.empty()) return true;
    const auto wide_region = in_all_lanes<wide_box, Real>(region);
    std::array<index, most_waiting> waiting;
    waiting[0] = 0;
    for (index count = 1; count > 0;) {
      const node& at = nodes_[waiting[--count]];
      std::uint64_t misses = 0;
      for (index i = 0; i < packs; ++i)
        misses |= bits_of(room_between(at.boxes[i], wide_region) < wide(0)) << (i * wide::width);
      for (std::uint64_t hits = ~misses & ((1U << at.count) - 1); hits != 0; hits &= hits - 1) {
        const index child = at.children[static_cast<index>(std::countr_zero(hits))];
        if (child < item_mark)
          waiting[count++] = child;
        else if (!visit(child - item_mark))
          return false;
      }
    }
    return true;
  }

  /// Calls `visit(item)` for those whose `cost(box)` is within `limit`, cheaper children first. A
  /// visit may lower the limit. `cost` takes a pack of boxes, and may take a slab around their
  /// items.
  template <class Cost, class Visit>
  void search(Cost cost, const Real& limit, Visit visit) const {
    if (nodes_.empty()) return;
    struct choice {
      index child;
      Real cost;
    };
    std::array<choice, most_waiting> waiting;
    waiting[0] = {0, 0};
    for (index count = 1; count > 0;) {
      const choice next = waiting[--count];
      if (next.cost > limit) continue;
      if (next.child >= item_mark) {
        visit(next.child - item_mark);
        continue;
      }
      const node& at = nodes_[next.child];
      std::array<wide, packs> costs;
      for (index i = 0; i < packs; ++i) {
        if constexpr (std::invocable<Cost, wide_box>)
          costs[i] = cost(at.boxes[i]);
        else
          costs[i] = cost(at.boxes[i], at.around);
      }
      for (index i = 0, first = count; i < at.count; ++i) {
        const choice each{at.children[i],
                          get_lane<Real, Real>(costs[i / wide::width], i % wide::width)};
        if (each.cost > limit) continue;
        index place = count++;
        for (; place > first && waiting[place - 1].cost < each.cost; --place)
          waiting[place] = waiting[place - 1];
        waiting[place] = each;
      }
    }
  }

 private:
  using wide = pack<Real>;
  using wide_box = bounds<Dim, wide>;

  static constexpr index fan = 8;
  static constexpr index packs = fan / wide::width;
  static constexpr index item_mark = 1U << 31U;
  /// From this depth on the count is cut, not space, which ends within nine levels more.
  static constexpr index balanced_depth = 12;
  static constexpr index most_waiting = (balanced_depth + 10) * fan;

  struct node {
    std::array<wide_box, packs> boxes{};
    std::array<index, fan> children{};  ///< A node, or item_mark + an item.
    index count = 0;
    slab<Dim, Real> around{};  ///< Holds every item below.
  };
  struct run {
    index begin;
    index end;
    [[nodiscard]] index size() const { return end - begin; }
  };

  /// Splits the longest run until there are enough, so that nodes are well filled.
  bool fill(facets& items, index at, run all, index depth) {
    std::array<run, fan> runs{all};
    index count = 1;
    for (; count < fan; ++count) {
      index longest = 0;
      for (index i = 1; i < count; ++i)
        longest = runs[i].size() > runs[longest].size() ? i : longest;
      if (runs[longest].size() <= (all.size() > fan ? fan : 1)) break;
      const index middle = split(items, runs[longest], depth >= balanced_depth);
      runs[count] = {middle, std::exchange(runs[longest].end, middle)};
    }
    nodes_[at].count = count;
    nodes_[at].around = slab_around(items, all);
    for (index i = 0; i < count; ++i) {
      box whole;
      for (index item = runs[i].begin; item < runs[i].end; ++item)
        whole = merged(whole, items[item].value.bounds());
      set_lane<Real>(nodes_[at].boxes[i / wide::width], i % wide::width, whole);
      const index child = runs[i].size() == 1 ? item_mark + runs[i].begin : nodes_.size();
      nodes_[at].children[i] = child;
      if (child < item_mark && !(nodes_.push({}) && fill(items, child, runs[i], depth + 1)))
        return false;
    }
    return true;
  }

  /// Parallel to one of the items.
  static slab<Dim, Real> slab_around(const facets& items, run all) {
    slab<Dim, Real> made{items[all.begin + all.size() / 2].value.normal};
    for (index i = all.begin; i < all.end; ++i) {
      for (const vec<Dim, Real>& corner : items[i].value.corners) {
        const Real height = dot(corner, made.normal);
        const Real slack = rounding(dot(absolute(corner), absolute(made.normal)));
        made.lower = minimum(made.lower, height - slack);
        made.upper = maximum(made.upper, height + slack);
      }
    }
    return made;
  }

  /// Cuts space in the middle, and gives where the second half of the items starts.
  static index split(facets& items, run whole, bool by_count) {
    const auto twice_centre = [&](index i) {
      const box each = items[i].value.bounds();
      return each.lower + each.upper;
    };
    const index half = whole.begin + whole.size() / 2;
    if (by_count || whole.size() <= fan) return half;
    box centres;
    for (index i = whole.begin; i < whole.end; ++i) centres = merged(centres, twice_centre(i));
    const int axis = longest_axis(centres);
    const Real middle = (centres.lower[axis] + centres.upper[axis]) / 2;
    index cut = whole.begin;
    for (index i = whole.begin; i < whole.end; ++i) {
      if (twice_centre(i)[axis] < middle) std::swap(items[i], items[cut++]);
    }
    return cut == whole.begin || cut == whole.end ? half : cut;
  }

  buffer<node> nodes_;
  box extent_{};
};

}  // namespace jounce::inline JOUNCE_ISA::detail
