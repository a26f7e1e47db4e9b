/// \file
/// Hands the impulses of one step's contacts on to those of the next.
#pragma once

#include <span>
#include <utility>

#include <jounce/solver/contact_point.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
class contact_warm_starts {
 public:
  using point = contact_point<Dim, Real>;

  explicit contact_warm_starts(const allocator& memory) : first_solved_(memory), pushes_(memory) {}

  /// Lists the last step's contacts by body, until `close`. False if out of memory.
  [[nodiscard]] bool open(buffer<point>& solved, index slot_count) {
    if (!first_solved_.reserve(slot_count) || !pushes_.resize(slot_count)) return false;
    while (first_solved_.size() < slot_count) first_solved_.push_reserved(no_index);
    for (index i = 0; i < solved.size(); ++i)
      solved[i].link = std::exchange(first_solved_[solved[i].b], i);
    return true;
  }
  void close(const buffer<point>& solved) {
    for (const point& old : solved) first_solved_[old.b] = no_index;
  }

  /// Backends give no feature ids: a contact is the same if its sphere, body and normal are.
  void take(point& p, buffer<point>& solved, Real h) {
    for (index* at = &first_solved_[p.b]; *at != no_index; at = &solved[*at].link) {
      const point& old = solved[*at];
      if (old.a != p.a || old.probe != p.probe || dot(old.normal, p.normal) < number<Real>(0.9))
        continue;
      *at = old.link;
      p.load = old.load;
      p.impulse = old.impulse;
      if (old.substep == h) return;
      const carry_over<Real> carry = carry_over_between(old.substep, h);
      p.impulse = old.impulse * carry.scale + old.load * carry.rest;
      return;
    }
  }

  /// Contacts on opposite sides of a cell that has no room push against each other ever harder.
  /// When one goes, the other's warm start would fire the cell into its neighbours. So what they
  /// cancel of each other is held to an impulse that could move the cell by its own radius in a
  /// substep. A load that the cell hands on to its joints is not limited.
  void relieve_pinched_cells(buffer<point>& found, std::span<const index> members,
                             const body_store<Dim, Real>& bodies, Real h) {
    const auto each_cell = [&](auto visit) {
      for (const index i : members) {
        point& p = found[i];
        if (bodies.is_free_cell(p.taker_a)) visit(p, p.a, -p.impulse);
        if (bodies.is_free_cell(p.taker_b)) visit(p, p.b, p.impulse);
      }
    };
    // An impulse as the number of radii by which it would move the cell.
    const auto per_impulse = [&](const point& p, index cell) {
      return bodies.inverse_mass(cell) * h / p.radius;
    };
    bool any_heavy = false;
    each_cell([&](const point& p, index cell, const vec<Dim, Real>& push) {
      any_heavy = any_heavy || 2 * taxicab(push) * per_impulse(p, cell) > 1;
    });
    if (!any_heavy) return;
    each_cell([&](const point&, index cell, const vec<Dim, Real>&) { pushes_[cell] = {}; });
    each_cell([&](const point&, index cell, const vec<Dim, Real>& push) {
      pushes_[cell] = {pushes_[cell].net + push, pushes_[cell].gross + length(push)};
    });
    each_cell([&](point& p, index cell, const vec<Dim, Real>&) {
      const Real pinch = (pushes_[cell].gross - length(pushes_[cell].net)) * per_impulse(p, cell);
      if (pinch > 1) p.impulse = p.impulse / pinch;
    });
  }

 private:
  /// The sum of the warm starts on a cell, and of their sizes.
  struct push_sum {
    vec<Dim, Real> net{};
    Real gross = 0;
  };

  buffer<index> first_solved_;  ///< By slot; no_index outside a step.
  buffer<push_sum> pushes_;     ///< By slot.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
