/// \file
/// Two ways to put indices into groups.
#pragma once

#include <jounce/core/buffer.hpp>

namespace jounce::inline JOUNCE_ISA::detail::tiling {

/// A list of indices for each key, all in one array.
class index_lists {
 public:
  explicit index_lists(const allocator& memory = {}) : ends_(memory), members_(memory) {}

  /// Calls `each_pair(add)` twice. It must call `add(key, member)` for the same pairs each time.
  template <class Pairs>
  [[nodiscard]] bool fill(index keys, Pairs each_pair) {
    if (!ends_.assign(keys + 1, 0)) return false;
    std::size_t total = 0;
    each_pair([&](index key, index) { ++ends_[key + 1]; });
    for (index& end : ends_) total += std::exchange(end, static_cast<index>(total));
    if (!members_.resize(total)) return false;
    each_pair([&](index key, index member) { members_[ends_[key + 1]++] = member; });
    return true;
  }

  std::span<const index> operator[](index key) const {
    return {members_.data() + ends_[key], members_.data() + ends_[key + 1]};
  }

 private:
  buffer<index> ends_;
  buffer<index> members_;
};

/// Groups that only ever merge.
class disjoint_sets {
 public:
  explicit disjoint_sets(const allocator& memory) : parents_(memory) {}

  /// Puts each of `count` indices in a group of its own.
  [[nodiscard]] bool reset(index count) { return parents_.assign(count, no_index); }

  /// The lowest index in the group.
  index root(index member) {
    index top = member;
    while (parents_[top] != no_index) top = parents_[top];
    while (member != top) member = std::exchange(parents_[member], top);
    return top;
  }

  /// Whether they were in different groups.
  bool merge(index a, index b) {
    a = root(a);
    b = root(b);
    if (a != b) parents_[a < b ? b : a] = a < b ? a : b;
    return a != b;
  }

 private:
  buffer<index> parents_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail::tiling
