/// \file
/// Articulations: rigid bodies that rigid pins join. A pass over joints one by one carries little
/// of a heavy load through a light body, so the pins of each are solved together, exactly.
/// Derivation: docs/math/articulations.md.
#pragma once

#include <limits>

#include <jounce/solver/skyline.hpp>
#include <jounce/world/body/manager.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
class articulation_set {
 public:
  using manager = body_manager<Dim, Real>;
  using joints = joint_set<Dim, Real>;

  bool is_listed = false;

  explicit articulation_set(const allocator& memory) : all_(memory) {}

  /// Gathers the joints for which `is_rigid(id)` holds. False if out of memory.
  template <class IsRigid>
  [[nodiscard]] bool list(const joints& rows, const manager& bodies, IsRigid is_rigid) {
    all_.clear();
    pins_.clear();
    matrix_.clear();
    const index count = rows.links.size();
    is_listed = by_joint_.assign(count, no_index) && by_slot_.assign(bodies.owners.size(), {}) &&
                all_.reserve(count) && pins_.reserve(count) && stack_.reserve(count) &&
                changes_.resize(std::size_t{Dim} * count);
    for (index id = 0; is_listed && id < count; ++id) {
      if (by_joint_[id] == no_index && is_rigid(id)) is_listed = gather(id, rows, bodies, is_rigid);
    }
    return is_listed;
  }

  /// Of all the bodies in a joint's articulation. 0 if it is in none.
  [[nodiscard]] Real mass_at(index id) const {
    return by_joint_[id] == no_index ? 0 : all_[by_joint_[id]].mass;
  }

  /// Once a substep, for each joint: solves the articulation that it is the first of.
  void solve_from(index id, joints& rows, manager& bodies, const substep<Real>& h) {
    if (mass_at(id) <= 0 || pins_[all_[by_joint_[id]].begin].id != id) return;
    const articulation& whole = all_[by_joint_[id]];
    for (index i = whole.begin; i < whole.end; ++i) prepare(pins_[i], rows, bodies, h);
    matrix_.factor(Dim * whole.begin, Dim * whole.end,
                   [&](index i, index j) { return response(i, j, bodies); });
    solve(whole, rows, bodies);
  }

  /// Whether a slot holds a body that may have to bear one far heavier.
  [[nodiscard]] bool is_light(index slot, const manager& bodies) const {
    return slot < by_slot_.size() && by_slot_[slot].whole != no_index &&
           all_[by_slot_[slot].whole].heaviest * bodies.inverse_mass(slot) > 8;
  }

  /// A contact on such a body stops that alone. This solves it again, with the mass that its pins
  /// add, which a trial impulse measures. Gives the most by which it changed a speed.
  Real solve_contact(index a, index b, contact_row<Dim, Real>& row, joints& rows, manager& bodies,
                     Real tolerance) {
    const auto push = [&](index k, Real impulse) {
      vector more;
      more[static_cast<int>(k)] = impulse;
      mover<Dim, Real> on_a = bodies.movers[a].value;
      row.give(more, on_a, bodies.movers[b].value);
      if (on_a.inverse_mass > 0) bodies.velocity(a) = on_a.velocity;
      row.impulse += more;
      for (const index slot : {a, b}) {
        if (is_light(slot, bodies)) solve(all_[by_slot_[slot].whole], rows, bodies);
      }
    };
    push(0, 0);
    Real most = 0;
    for (index k = 0; k < Dim; ++k) {
      const auto error = [&] { return row.error(k, bodies.velocity(a), bodies.velocity(b)); };
      const Real before = error();
      const Real own_mass = k == 0 ? row.normal_mass : row.tangent_mass;
      const Real trial = row.allowed_change(k, -before * own_mass);
      if (!(absolute(trial) > tolerance * own_mass)) continue;
      push(k, trial);
      const Real response = maximum((error() - before) / trial, 1 / (10000 * own_mass));
      push(k, row.allowed_change(k, -error() / response));
      most = maximum(most, absolute(error() - before));
    }
    return most;
  }

 private:
  using vector = vec<Dim, Real>;

  /// The most joints, on average, that a row of the matrix may span. A chain has 2.
  static constexpr index widest = 12;

  struct articulation {
    index begin = 0;  ///< In pins_.
    index end = 0;
    Real mass = 0;  ///< 0 if it is left to the passes: a lone pendulum, or a wide net.
    Real heaviest = 0;
  };
  struct member {
    index whole = no_index;
    index first_pin = no_index;
  };
  struct pin {
    index id = 0;
    index a = ground_slot;
    index b = ground_slot;
    index first_neighbour = 0;
    std::array<axis<Dim, Real>, Dim> axes{};
    vector bias{};
    Real compliance = 0;  ///< 1 / g.
  };

  /// Depth first, which puts each pin beside its neighbours.
  template <class IsRigid>
  bool gather(index seed, const joints& rows, const manager& bodies, IsRigid is_rigid) {
    articulation whole{pins_.size()};
    std::size_t span = 0;
    const auto reach = [&](index id) {
      if (by_joint_[id] != no_index || !is_rigid(id)) return;
      by_joint_[id] = all_.size();
      stack_.push_reserved(id);
    };
    for (reach(seed); !stack_.empty();) {
      pin next{stack_.back(), rows.links[stack_.back()].a, rows.links[stack_.back()].b,
               pins_.size()};
      stack_.pop();
      for (const index slot : {next.a, next.b}) {
        if (!bodies.is_own_dynamic(slot)) continue;
        if (by_slot_[slot].whole == no_index) {
          by_slot_[slot] = {all_.size(), pins_.size()};
          whole.mass += bodies.rigid_in(slot)->def.mass;
          whole.heaviest = maximum(whole.heaviest, bodies.rigid_in(slot)->def.mass);
          for (const index id : bodies.handles[bodies.rigid_in(slot)->handle.index].joints)
            reach(id);
        }
        next.first_neighbour = minimum(next.first_neighbour, by_slot_[slot].first_pin);
      }
      span += pins_.size() - next.first_neighbour + 1;
      pins_.push_reserved(next);
    }
    if (whole.mass <= whole.heaviest || span > std::size_t{widest} * (pins_.size() - whole.begin)) {
      pins_.truncate(whole.begin);
      whole.mass = whole.heaviest = 0;
    }
    whole.end = pins_.size();
    all_.push_reserved(whole);
    for (index row = Dim * whole.begin; row < Dim * whole.end; ++row) {
      if (!matrix_.add_row(Dim * pins_[row / Dim].first_neighbour)) return false;
    }
    return true;
  }

  /// The equation of joint/pin.hpp, over g. Each anchor will swing round its centre, not go
  /// straight.
  static void prepare(pin& p, const joints& rows, const manager& bodies, const substep<Real>& h) {
    const pin_row<Dim, Real> row = rows.pins.get(p.id);
    const vector on_a = bodies.poses[p.a].value.rotation * row.anchor.on_a;
    const vector on_b = bodies.poses[p.b].value.rotation * row.anchor.on_b;
    const vector gap = bodies.between(p.a, p.b) + on_b - on_a;
    const auto swing = [&](index slot, const vector& lever) {
      const angular<Dim, Real> spin = bodies.velocity(slot).angular;
      return cross(spin, cross(spin, lever)) * (h.length / 2);
    };
    p.compliance = h.rate / (row.damping + h.length * row.stiffness);
    p.bias = gap * (h.length * row.stiffness * p.compliance) + swing(p.b, on_b) - swing(p.a, on_a);
    for (int k = 0; axis<Dim, Real> & each : p.axes) {
      vector direction;
      direction[k++] = 1;
      each = bodies.axis_between(p.a, p.b, on_a + gap / 2, on_b - gap / 2, direction);
    }
  }

  /// The rate that row i gains from a unit impulse in row j. The diagonal outweighs its rounding.
  [[nodiscard]] double response(index i, index j, const manager& bodies) const {
    const pin& p = pins_[i / Dim];
    const pin& q = pins_[j / Dim];
    const axis<Dim, Real>& pushed = q.axes[j % Dim];
    const auto gain = [&](index slot) -> motion<Dim, Real> {
      if (slot == q.a) return {pushed.unit.linear * -bodies.inverse_mass(slot), -pushed.turn_a};
      if (slot == q.b) return {pushed.unit.linear * bodies.inverse_mass(slot), pushed.turn_b};
      return {};
    };
    const Real rate = p.axes[i % Dim].rate(gain(p.a), gain(p.b));
    const Real own = p.compliance + 4 * std::numeric_limits<Real>::epsilon() * rate;
    return static_cast<double>(rate) + static_cast<double>(i == j ? own : 0);
  }

  void solve(const articulation& whole, joints& rows, manager& bodies) {
    for (index i = whole.begin; i < whole.end; ++i) {
      const pin& p = pins_[i];
      const vector aim = p.bias + rows.pins.get(p.id).accumulated.linear * p.compliance;
      for (index k = 0; k < Dim; ++k) {
        const Real rate = p.axes[k].rate(bodies.velocity(p.a), bodies.velocity(p.b));
        changes_[Dim * i + k] = -static_cast<double>(rate + aim[static_cast<int>(k)]);
      }
    }
    matrix_.solve(Dim * whole.begin, Dim * whole.end, changes_);
    for (index i = whole.begin; i < whole.end; ++i) {
      const pin& p = pins_[i];
      joint_impulse<Dim, Real> more;
      for (index k = 0; k < Dim; ++k)
        more = more + p.axes[k].unit * static_cast<Real>(changes_[Dim * i + k]);
      rows.pins.edit(p.id, [&](auto& row) { row.accumulated = row.accumulated + more; });
      if (bodies.inverse_mass(p.a) > 0) bodies.apply(p.a, {-more.linear, -more.about_a});
      if (bodies.inverse_mass(p.b) > 0) bodies.apply(p.b, {more.linear, more.about_b});
    }
  }

  buffer<articulation> all_;
  buffer<pin> pins_{all_.memory()};
  buffer<index> by_joint_{all_.memory()};  ///< Its articulation.
  buffer<member> by_slot_{all_.memory()};
  buffer<index> stack_{all_.memory()};
  skyline_matrix matrix_{all_.memory()};
  buffer<double> changes_{all_.memory()};  ///< By row.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
