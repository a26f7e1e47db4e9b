/// \file
/// Solves the contacts of rigid bodies until they agree with each other.
/// Derivation: docs/math/contact.md.
#pragma once

#include <jounce/core/disjoint_sets.hpp>
#include <jounce/core/table.hpp>
#include <jounce/solver/contact_point.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// m/s. Contacts agree once a pass changes no speed by more than this.
inline constexpr double contact_tolerance = 5e-5;

/// One pass over the contacts is enough for cells, which meet few and have joints to share the
/// load. It is not for a rigid body: a pass carries only a small share of a heavy load through a
/// light body, and barely tells apart contacts that lie close together. So each island of touching
/// rigid bodies gets as many more passes as it needs, sped up by conjugate gradients (Silcowitz,
/// Niebe and Erleben, 2010). One that is at rest needs none.
template <int Dim, class Real>
class contact_islands {
 public:
  using store = body_store<Dim, Real>;

  explicit contact_islands(const allocator& memory)
      : sets_(memory), numbers_(memory), members_(memory), starts_(memory), rows_(memory) {}

  /// `members_of(group)` lists the `contacts` of a group. False if out of memory.
  template <class MembersOf>
  [[nodiscard]] bool plan(const buffer<contact_point<Dim, Real>>& contacts, const store& bodies,
                          index group_count, MembersOf members_of) {
    if (!starts_.assign(std::size_t{group_count} + 1, 0)) return false;
    index total = 0;
    for (const auto& each : contacts)
      total += bodies.is_rigid(each.taker_a) || bodies.is_rigid(each.taker_b) ? 1U : 0U;
    if (total == 0) return true;
    if (!sets_.reset(bodies.owners.size()) || !numbers_.assign(bodies.owners.size(), no_index))
      return false;
    for (const auto& each : contacts) {
      if (bodies.is_rigid(each.taker_a) && bodies.is_rigid(each.taker_b))
        sets_.merge(each.taker_a, each.taker_b);
    }
    const auto each_member = [&](index group, auto visit) {
      for (const index i : members_of(group)) {
        const index slot =
            bodies.is_rigid(contacts[i].taker_a) ? contacts[i].taker_a : contacts[i].taker_b;
        if (bodies.is_rigid(slot)) visit(numbers_[sets_.root(slot)], i);
      }
    };
    index count = 0;
    for (index group = 0; group < group_count; ++group) {
      each_member(group, [&](index& number, index) {
        if (number == no_index) number = count++;
      });
      starts_[group + 1] = count;
    }
    return rows_.resize(maximum(rows_.size(), total)) && members_.build(count, [&](auto add) {
      for (index group = 0; group < group_count; ++group) each_member(group, add);
    });
  }

  /// A group's islands run up to the first of the next group.
  [[nodiscard]] index first_of(index group) const { return starts_[group]; }
  [[nodiscard]] std::span<const index> members(index island) const { return members_[island]; }

  /// A contact, out of its batch.
  struct row {
    index found = 0;  ///< Its place among the step's contacts.
    index a = ground_slot;
    index b = ground_slot;
    contact_row<Dim, Real> contact{};
    vec<Dim, Real> before{};     ///< Its impulse as this iteration began.
    vec<Dim, Real> direction{};  ///< In which its impulse has been moving.
  };
  /// For the caller to fill, one for each member.
  std::span<row> rows(index island) {
    return {rows_.data() + members_.between(0, island).size(), members_[island].size()};
  }

  /// Until no contact changes a speed by more than `tolerance`. `hold(slot)` gives a body whatever
  /// else keeps it in place.
  template <class Hold>
  static void solve(std::span<row> rows, store& bodies, Real tolerance, int most_iterations,
                    Hold hold) {
    Real last_norm = 0;
    for (int iteration = 1;; ++iteration) {
      for (row& each : rows) each.before = each.contact.impulse;
      Real residual = 0;
      for (const bool backwards : {false, true}) {
        for (std::size_t i = 0; i < rows.size(); ++i) {
          row& each = rows[backwards ? rows.size() - 1 - i : i];
          hold(each.a);
          hold(each.b);
          each.contact.solve(bodies.movers[each.a].value, bodies.movers[each.b].value, backwards);
          residual = maximum(residual, each.contact.residual);
        }
      }
      if (!(residual > tolerance) || iteration == most_iterations) return;
      last_norm = extrapolate(rows, bodies, last_norm);
    }
  }

 private:
  /// Carries each impulse further the way that it has been going, by the rule of Fletcher and
  /// Reeves, and starts afresh if the last passes changed more than those before. Gives that
  /// change.
  static Real extrapolate(std::span<row> rows, store& bodies, Real last_norm) {
    Real norm = 0;
    for (const row& each : rows) {
      const vec<Dim, Real> change = each.contact.impulse - each.before;
      norm += dot(change, change) * inverse_or_zero(each.contact.normal_mass);
    }
    const Real momentum = norm < last_norm ? norm / last_norm : 0;
    for (row& each : rows) {
      const vec<Dim, Real> further = each.direction * momentum;
      each.direction = further + (each.contact.impulse - each.before);
      each.contact.give(further, bodies.movers[each.a].value, bodies.movers[each.b].value);
      each.contact.impulse += further;
    }
    return norm;
  }

  disjoint_sets sets_;
  buffer<index> numbers_;  ///< By the slot that leads a set: its island.
  table<index> members_;
  buffer<index> starts_;  ///< By group.
  buffer<row> rows_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
