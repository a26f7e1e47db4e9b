/// \file
/// A tree of boxes that is kept up as things change, for shapes.
#pragma once

#include <array>
#include <bit>

#include <jounce/backend/scenery/path.hpp>
#include <jounce/core/pool.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A binary radix tree over the Morton order of the boxes' centres, with one item a leaf. Its form
/// depends on what it holds and not on how that came about, so a restored snapshot gets its answers
/// in the same order.
template <int Dim, class Real>
class changing_tree {
 public:
  using box = bounds<Dim, Real>;

  explicit changing_tree(const allocator& memory) : nodes_(memory), keys_(memory) {}

  /// Makes room for one more item, below `count`. One that was removed can always go back in.
  [[nodiscard]] bool reserve(index count) { return nodes_.reserve(2) && keys_.resize(count); }

  void insert(index item, const box& region) {
    keys_[item] = {item};
    for (int axis = 0; axis < Dim; ++axis) {  // In fixed point, with 32 bits after the point.
      const double centre = static_cast<double>(region.lower[axis] + region.upper[axis]) / 2;
      keys_[item][static_cast<index>(axis) + 1] =
          static_cast<std::uint64_t>(clamped(centre + 0x1p30, 0.0, 0x1p31) * 0x1p32);
    }
    root_ = with(root_, nodes_.add({region, keys_[item]}).index);
  }
  void remove(index item) { root_ = without(root_, keys_[item]); }

  /// Calls `visit(item)` for the leaves that overlap `region`, until it returns false.
  template <class Visit>
  bool each_within(const box& region, Visit visit) const {
    return root_ >= nodes_.extent() || each_below(nodes_[root_], region, visit);
  }

  /// Calls `visit(item)` for the leaves whose `cost(box)` is within `limit`, the cheaper child
  /// first. A visit may lower the limit.
  template <class Cost, class Visit>
  void search(Cost cost, const Real& limit, Visit visit) const {
    if (root_ < nodes_.extent() && cost(nodes_[root_].bounds) <= limit)
      search_below(nodes_[root_], cost, limit, visit);
  }

 private:
  /// The item, which breaks ties, and then the centre. Their bits are taken in turn: bit 4 n + k of
  /// a key is the n-th lowest of its word k, counting from 1.
  using key = std::array<std::uint64_t, Dim + 1>;

  struct node {
    box bounds{};
    key prefix{};   ///< A leaf's key. All keys below a branch share its bits above `bit`.
    index bit = 0;  ///< That parts a branch's children. 0 in a leaf.
    std::array<index, 2> children{};

    [[nodiscard]] index item() const { return static_cast<index>(prefix[0]); }
    [[nodiscard]] index side_of(const key& k) const { return k[bit % 4] >> (bit / 4 - 1) & 1U; }
  };

  static index highest_difference(const key& a, const key& b) {
    index bit = 0;
    for (index k = 0; k <= Dim; ++k)
      bit = maximum(bit, 4 * static_cast<index>(64 - std::countl_zero(a[k] ^ b[k])) + k);
    return bit;
  }

  /// These three give the node that takes the place of `at`.
  index with(index at, index leaf) {
    if (at == no_index) return leaf;
    const key& added = nodes_[leaf].prefix;
    if (const index bit = highest_difference(nodes_[at].prefix, added); bit > nodes_[at].bit) {
      node branch{{}, added, bit, {at, at}};
      branch.children[branch.side_of(added)] = leaf;
      return refitted(nodes_.add(branch).index);
    }
    index& child = nodes_[at].children[nodes_[at].side_of(added)];
    child = with(child, leaf);
    return refitted(at);
  }
  index without(index at, const key& unwanted) {
    index sibling = no_index;
    if (node& branch = nodes_[at]; branch.bit > 0) {
      const index side = branch.side_of(unwanted);
      branch.children[side] = without(branch.children[side], unwanted);
      if (branch.children[side] != no_index) return refitted(at);
      sibling = branch.children[1 - side];
    }
    nodes_.remove(at);
    return sibling;
  }
  index refitted(index at) {
    const auto [a, b] = nodes_[at].children;
    nodes_[at].bounds = merged(nodes_[a].bounds, nodes_[b].bounds);
    return at;
  }

  template <class Visit>
  bool each_below(const node& at, const box& region, Visit& visit) const {
    if (!overlap(at.bounds, region)) return true;
    if (at.bit == 0) return visit(at.item());
    return each_below(nodes_[at.children[0]], region, visit) &&
           each_below(nodes_[at.children[1]], region, visit);
  }

  template <class Cost, class Visit>
  void search_below(const node& at, Cost& cost, const Real& limit, Visit& visit) const {
    if (at.bit == 0) return visit(at.item());
    const auto [a, b] = at.children;
    const std::array costs{cost(nodes_[a].bounds), cost(nodes_[b].bounds)};
    const index cheaper = costs[1] < costs[0] ? 1 : 0;
    for (const index side : {cheaper, 1 - cheaper}) {
      if (costs[side] <= limit) search_below(nodes_[at.children[side]], cost, limit, visit);
    }
  }

  pool<node, handle<node>> nodes_;
  buffer<key> keys_;  ///< By item.
  index root_ = no_index;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
