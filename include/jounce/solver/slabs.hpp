/// \file
/// Deals the rows of a large lattice into slabs, which threads can solve side by side.
#pragma once

#include <bit>

#include <jounce/core/buffer.hpp>
#include <jounce/math/scalar.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Cells are numbered along the grid, so a run of numbers is a slab of the body. A row belongs to
/// the slab of its lower cell, and reaches at most into the next. So the even slabs share no cell,
/// and nor do the odd ones. Rows that reach further come last, on one thread.
///
/// The order is the same with no threads, and so is the result.
class slabs {
 public:
  slabs() = default;
  explicit slabs(index cell_count)
      : count_(cell_count < 4 * least_cells
                   ? 0
                   : minimum(std::bit_floor(cell_count / least_cells), most)),
        thickness_(count_ == 0 ? no_index : (cell_count + count_ - 1) / count_) {}

  /// An even number. 0 for a body that is too small to share.
  [[nodiscard]] index count() const { return count_; }

  /// When a row between two cells is solved: the even slabs, the odd ones, and then `count()`.
  [[nodiscard]] index rank(index a, index b) const {
    if (count_ == 0) return 0;
    const index slab = minimum(a, b) / thickness_;
    return maximum(a, b) / thickness_ > slab + 1 ? count_ : slab / 2 + slab % 2 * (count_ / 2);
  }

 private:
  static constexpr index least_cells = 1024;
  static constexpr index most = 32;

  index count_ = 0;
  index thickness_ = no_index;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
