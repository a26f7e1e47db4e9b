/// \file
/// Solves the contacts of one group, in batches of lanes.
/// Derivation: docs/math/contact.md.
#pragma once

#include <utility>

#include <jounce/solver/contact_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Solvers of different groups may run at once.
template <int Dim, class Real>
class contact_solver {
 public:
  using point = contact_point<Dim, Real>;
  using store = body_store<Dim, Real>;

  contact_solver(contact_set<Dim, Real>& contacts, index group, std::span<const index> members)
      : found_(contacts.found),
        islands_(contacts.islands_),
        group_(group),
        members_(members),
        batches_(contacts.batches_.data() + contacts.starts_[group].batch,
                 contacts.batches_.data() + contacts.starts_[group + 1].batch),
        self_(contacts.self_.data() + contacts.starts_[group].contact, std::size_t{0}) {}

  /// Makes the rows. Nothing bounces under a speed of `slowest_bounce`.
  void load(const store& bodies, Real slowest_bounce) {
    const index fixed = bodies.fixed_slot(group_);
    batch empty;
    for (index lane = 0; lane < width; ++lane) empty.a.set(lane, fixed);
    empty.b = empty.a;
    for (batch& each : batches_) each = empty;
    for (const index i : members_) {
      point& p = found_[i];
      const contact_row<Dim, Real> row = make_row(p, std::exchange(p.impulse, {}), bodies);
      p.approach = -row.axes[0].rate(bodies.velocity(p.taker_a), bodies.velocity(p.taker_b));
      bouncy_ =
          bouncy_ || p.restitution > 0 || (row.restitution > 0 && p.approach > slowest_bounce);
      has_frames_ = has_frames_ || p.is_on_frame();
      if (p.is_self) {
        self_ = {self_.data(), self_.size() + 1};
        self_.back() = i;
      }
      batch& to = batches_[p.link / width];
      if (!bodies.is_fixed(p.taker_a)) to.a.set(p.link % width, p.taker_a);
      if (!bodies.is_fixed(p.taker_b)) to.b.set(p.link % width, p.taker_b);
      set_lane<Real>(to.rows, p.link % width, row);
    }
  }

  /// A normal holds for a whole step. Within a spinning body it would lag, always push to the same
  /// side, and change the spin. So while it pushes, it follows the two cells.
  void follow_self_contacts(const store& bodies, Real h) {
    for (const index i : self_) {
      point& p = found_[i];
      if (get_lane<Real, Real>(rows_of(p).impulse.x, p.link % width) <= 0) continue;
      const vec<Dim, Real> apart = bodies.between(p.taker_a, p.taker_b);
      const contact_row<Dim, Real> old = row_of(p);
      const auto opened = [&](const contact_row<Dim, Real>& row) {
        return row.axes[0].rate(bodies.travels[p.taker_a].value, bodies.travels[p.taker_b].value);
      };
      Real gap = old.gap + opened(old);
      if (p.self_distance > 0) {
        if (dot(apart, p.normal) <= 0) continue;
        p.normal = normalized(apart);
        p.lever_b = p.normal * -length(p.lever_b);
        gap = length(apart) - p.self_distance;
      } else {
        const rotation<Dim, Real> turn = turned<Dim, Real>(
            rotation<Dim, Real>{},
            (bodies.velocity(p.taker_a).angular + bodies.velocity(p.taker_b).angular) * (h / 2));
        p.normal = turn * p.normal;
        p.lever_b = turn * p.lever_b;
      }
      if (p.lever_b != vec<Dim, Real>{}) p.lever_a = apart + p.lever_b;
      contact_row<Dim, Real> row = make_row(p, old.in_world(old.impulse), bodies);
      row.total = row.in_own_axes(old.in_world(old.total));
      row.gap = gap - opened(row);
      set_lane<Real>(rows_of(p), p.link % width, row);
    }
  }

  /// Before anything else in a substep changes a velocity.
  void note_approach(store& bodies) {
    if (!bouncy_) return;
    each_batch(bodies, [](batch& each, wide_mover& a, wide_mover& b) {
      each.rows.approach = each.rows.axes[0].rate(a.velocity, b.velocity);
    });
  }

  void warm_start(store& bodies, const substep<Real>& h) {
    const record<motion<Dim, Real>>* travels = bodies.travels.data();
    each_batch(bodies, [travels, rate = wide(h.rate)](batch& each, wide_mover& a, wide_mover& b) {
      const wide opened = each.rows.axes[0].rate(gather<motion<Dim, wide>, Real>(travels, each.a),
                                                 gather<motion<Dim, wide>, Real>(travels, each.b));
      each.rows.warm_start(a, b, opened, rate);
    });
  }

  /// Many contacts on one rigid body repeat each other, and a warm-started pass over them in one
  /// direction can feed a rocking that never dies. A pass there and back is symmetric, and cannot.
  void solve(store& bodies) {
    for (int pass = 0; pass < (has_rigid_bodies() || has_frames_ ? 2 : 1); ++pass) {
      each_batch(
          bodies,
          [pass](batch& each, wide_mover& a, wide_mover& b) { each.rows.solve(a, b, pass == 1); },
          pass == 1);
    }
  }

  /// After `solve`: goes on with each island of rigid bodies in which that still changed a speed by
  /// more than `tolerance`. `hold(slot)` gives a body whatever else keeps it in place, and says
  /// whether there is anything.
  template <class Hold>
  void converge(store& bodies, Real tolerance, Real usual_share, Hold hold) {
    for (index island = islands_.first_of(group_); island < islands_.first_of(group_ + 1);
         ++island) {
      const std::span<const index> members = islands_.members(island);
      Real residual = 0;
      bool held = false;
      bool is_pliant = false;

      for (const index i : members) {
        const point& p = found_[i];
        residual = maximum(residual, get_lane<Real, Real>(rows_of(p).residual, p.link % width));

        is_pliant =
            is_pliant || bodies.owners[p.taker_a].is_pliant || bodies.owners[p.taker_b].is_pliant;
        held = hold(p.taker_a) || hold(p.taker_b) || held;
      }
      // A substep of this share of the usual length has less to settle, and more follow it.
      const int most_iterations =
          static_cast<int>((is_pliant && !held ? 4 : 48) * squared(usual_share)) + (held ? 2 : 0);
      if ((residual <= tolerance && !held) || most_iterations == 0) continue;

      // A frame has a contact for each cell that is near anything. The idle ones can wait.
      const auto is_idle = [&](const point& p) {
        return p.is_on_frame() && p.gap > p.radius / 4 &&
               get_lane<vec<Dim, Real>, Real>(rows_of(p).impulse, p.link % width) ==
                   vec<Dim, Real>{};
      };
      const auto rows = islands_.rows(island);
      index count = 0;
      // Neighbours along a face say nearly the same thing, so they are taken in a scattered order.
      std::size_t stride = has_frames_ ? 1 + members.size() * 3 / 8 : 1;
      while (greatest_common_divisor(stride, members.size()) != 1) ++stride;
      for (std::size_t k = 0; k < members.size(); ++k) {
        const index i = members[k * stride % members.size()];
        const point& p = found_[i];
        const batch& in = batches_[p.link / width];
        if (!is_idle(p)) rows[count++] = {i, in.a[p.link % width], in.b[p.link % width], row_of(p)};
      }
      islands_.solve(rows.first(count), bodies, maximum(tolerance, residual / 1000),
                     most_iterations, hold);
      for (const auto& each : rows.first(count)) set_row(found_[each.found], each.contact);
    }
  }

  /// After `converge`, which may have pressed cells on: what cannot move has the last word again.
  void hold_against_fixed(store& bodies) {
    if (!has_rigid_bodies()) return;
    each_batch(bodies, [](batch& each, wide_mover& a, wide_mover& b) {
      const wide mass = each.rows.normal_mass;
      each.rows.normal_mass =
          select(minimum(a.inverse_mass, b.inverse_mass) > wide(0), wide(0), mass);
      each.rows.solve_normal(a, b);
      each.rows.normal_mass = mass;
    });
  }

  /// After a substep in which anything met faster than `slowest`, solves again for the bounce.
  template <class Hold>
  void bounce(store& bodies, Real slowest, Real tolerance, Real usual_share, Hold hold) {
    bool any_bounces = false;
    for (std::size_t i = 0; bouncy_ && i < batches_.size(); ++i)
      any_bounces = any_bounces || any(batches_[i].rows.bounces(wide(slowest)));
    if (!any_bounces) return;
    each_batch(bodies, [&](batch& each, wide_mover& a, wide_mover& b) {
      each.rows.aim_to_bounce(a, b, wide(slowest));
    });
    solve(bodies);
    converge(bodies, tolerance, usual_share, hold);
    for (batch& each : batches_) each.rows.forget_bounce(wide(slowest));
  }

  /// Gives the contacts their impulses. The last substep counts for `weight` in
  /// their loads.
  void unload(const substep<Real>& h, Real weight) {
    for (batch& each : batches_) {
      each.rows.impulse = each.rows.in_world(each.rows.impulse);
      each.rows.total = each.rows.in_world(each.rows.total);
    }
    for (const index i : members_) {
      point& p = found_[i];
      p.substep = h.length;
      p.impulse = get_lane<vec<Dim, Real>, Real>(rows_of(p).impulse, p.link % width);
      p.total = get_lane<vec<Dim, Real>, Real>(rows_of(p).total, p.link % width);
      p.load += (p.impulse * h.rate - p.load) * weight;
    }
  }

  contact_row<Dim, Real> row_of(const point& p) {
    return get_lane<contact_row<Dim, Real>, Real>(rows_of(p), p.link % width);
  }
  void set_row(const point& p, const contact_row<Dim, Real>& row) {
    set_lane<Real>(rows_of(p), p.link % width, row);
  }

 private:
  using wide = pack<Real>;
  using wide_mover = mover<Dim, wide>;
  static constexpr index width = wide::width;

  using batch = typename contact_set<Dim, Real>::batch;

  /// <numeric> does not compile once windows.h has defined min and max.
  static std::size_t greatest_common_divisor(std::size_t a, std::size_t b) {
    while (b > 0) a = std::exchange(b, a % b);
    return a;
  }

  [[nodiscard]] bool has_rigid_bodies() const {
    return islands_.first_of(group_) < islands_.first_of(group_ + 1);
  }
  contact_row<Dim, wide>& rows_of(const point& p) { return batches_[p.link / width].rows; }

  template <class Work>
  void each_batch(store& bodies, Work work, bool backwards = false) {
    record<mover<Dim, Real>>* movers = bodies.movers.data();
    for (std::size_t i = 0; i < batches_.size(); ++i) {
      batch& each = batches_[backwards ? batches_.size() - 1 - i : i];
      auto a = gather<wide_mover, Real>(movers, each.a);
      auto b = gather<wide_mover, Real>(movers, each.b);
      work(each, a, b);
      scatter<Real>(a, movers, each.a);
      scatter<Real>(b, movers, each.b);
    }
  }

  buffer<point>& found_;
  contact_islands<Dim, Real>& islands_;
  index group_;
  std::span<const index> members_;
  std::span<batch> batches_;
  std::span<index> self_;  ///< Those that are within one piece.
  bool bouncy_ = false;
  bool has_frames_ = false;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
