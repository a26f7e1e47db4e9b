/// \file
/// A group of joints that are solved together: those of one lattice, or all that stand alone.
#pragma once

#include <cstdint>

#include <jounce/joint/breaking.hpp>
#include <jounce/joint/pin.hpp>
#include <jounce/joint/twist.hpp>
#include <jounce/solver/ceiling.hpp>
#include <jounce/solver/row_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// What is known of a joint outside the kernel.
template <class Real>
struct link {
  index a = ground_slot;  ///< Slots.
  index b = ground_slot;
  Real made_distance = 0;   ///< Between a pin's centres, or a spring's anchors.
  Real rest_length = 0;     ///< Less than it was made with, once dented.
  Real load = 0;            ///< Smoothed force, kept only if it can break by force.
  Real plastic_strain = 0;  ///< All that it has flowed, if it is ductile, but for being squeezed.
  std::uint16_t material = 0;
  std::uint8_t hops = 1;
  bool alive = false;
  Real stiffness_ratio = 1;  ///< As in lattice_joint.
  Real bending = 0;
};

/// A joint is a pin or a spring, plus a row for each limit or motor that it has.
template <int Dim, class Real>
class joint_set {
 public:
  using vector = vec<Dim, Real>;
  using store = body_store<Dim, Real>;

  buffer<link<Real>> links;
  row_set<pin_row, Dim, Real> pins;
  row_set<spring_row, Dim, Real> springs;
  row_set<bend_row, Dim, Real> bends;
  row_set<motor_row, Dim, Real> motors;
  row_set<twist_row, Dim, Real> twists;
  row_set<tether_row, Dim, Real> tethers;

  /// The error of one pass can feed a vibration in a thin body near its ceiling.
  bool second_pass = true;

  joint_set() = default;
  joint_set(const allocator& memory, index idle_slot)
      : links(memory),
        pins(memory, idle_slot),
        springs(memory, idle_slot),
        bends(memory, idle_slot),
        motors(memory, idle_slot),
        twists(memory, idle_slot),
        tethers(memory, idle_slot) {}

  /// Calls `visit` on each set of rows, in the order they are solved: hard limits last.
  template <class Visit>
  void each_kind(Visit visit) {
    visit(pins);
    visit(springs);
    visit(bends);
    visit(motors);
    visit(twists);
    visit(tethers);
  }

  /// Makes room for `count` calls of `add`, with ids below `id_count`.
  [[nodiscard]] bool reserve(index count, index id_count, const material<Real>& m) {
    return links.resize(maximum(links.size(), id_count)) &&
           (m.type == joint_type::pin ? pins.reserve(count, id_count)
                                      : springs.reserve(count, id_count)) &&
           reserve_limits(count, m);
  }
  /// Makes room for `count` calls of `tune`.
  [[nodiscard]] bool reserve_limits(index count, const material<Real>& m) {
    return (!m.angular_limit || twists.reserve(count, links.size())) &&
           (m.length_ratio <= 0 || tethers.reserve(count, links.size()));
  }

  /// Joins two bodies as they now stand. It has no strength until `tune` is called.
  void add(index id, index a, index b, const anchors<Dim, Real>& anchor, const material<Real>& m,
           const store& bodies) {
    if (m.type == joint_type::pin)
      pins.add(id, a, b, {anchor});
    else
      springs.add(id, a, b, {anchor});
    link<Real>& made = links[id] = {.a = a, .b = b, .alive = true};
    made.made_distance = length(line(id, bodies));
    made.rest_length = made_length(made, m);
  }

  /// Sets the rate and limits of a joint. `made_turn` is the rotation of b in the axes of a from
  /// which its angular limit is measured.
  void tune(index id, const material<Real>& m, const stable_rate<Real>& stable,
            const rotation<Dim, Real>& made_turn) {
    const spring_rate<Real>& rate = stable.rate;
    const link<Real>& joint = links[id];
    pins.edit(id, [&](pin_row<Dim, Real>& row) {
      row = {row.anchor, rate.stiffness, rate.damping, row.accumulated};
    });
    springs.edit(id, [&](spring_row<Dim, Real>& row) {
      row = {row.anchor, rate.stiffness, rate.damping, joint.rest_length, row.accumulated};
    });
    if (m.angular_limit) {
      const Real upper = Dim == 2 ? m.angular_limit->upper : absolute(m.angular_limit->upper);
      const Real middle = Dim == 2 ? (m.angular_limit->lower + upper) / 2 : 0;
      twist_row<Dim, Real> row{made_turn, upper - middle};
      if constexpr (Dim == 2) row.middle = made_turn * rotation<2, Real>::by(middle);
      twists.set(id, joint.a, joint.b, row);
    } else {
      twists.remove(id);
    }
    if (m.length_ratio > 0)
      tethers.set(id, joint.a, joint.b,
                  {line_ends(id), stable.firmest.stiffness / 2, stable.firmest.damping / 4,
                   joint.made_distance * m.length_ratio});
    else
      tethers.remove(id);
  }

  void remove(index id) {
    links[id].alive = false;
    each_kind([&](auto& rows) { rows.remove(id); });
  }

  static Real made_length(const link<Real>& joint, const material<Real>& m) {
    return joint.made_distance * (m.type == joint_type::spring ? m.rest_length_ratio : 1);
  }

  /// Before `tune`, when a material's rest length ratio changes. A dent keeps its share.
  void change_rest_ratio(index id, const material<Real>& from, const material<Real>& to) {
    link<Real>& joint = links[id];
    const Real before = made_length(joint, from);
    joint.rest_length = made_length(joint, to) * (before > 0 ? joint.rest_length / before : 1);
  }

  /// When both bodies have been turned together.
  void turn_warm_start(index id, const rotation<Dim, Real>& turn) {
    each_kind([&](auto& rows) {
      rows.edit(id, [&](auto& row) {
        row.accumulated = {turn * row.accumulated.linear,
                           rotated_axis(turn, row.accumulated.about_a),
                           rotated_axis(turn, row.accumulated.about_b)};
      });
    });
  }

  /// Makes a joint's last impulse the warm start of a substep of another length. A row sustains the
  /// force that it last gave, but no more than its spring accounts for.
  void carry(index id, const carry_over<Real>& over, const store& bodies) {
    each_kind([&](auto& rows) {
      rows.edit(id, [&]<class Row>(Row& row) {
        Real scale = over.scale;
        if constexpr (is_elastic<Row>) {
          const Real force =
              row.stiffness * length(row.stretch(gap(links[id], row.anchor, bodies)));
          scale += over.rest *
                   minimum(force * inverse_or_zero(length(row.accumulated.linear)), over.last_rate);
        }
        row.accumulated = row.accumulated * scale;
      });
    });
  }

  /// A copy of a joint of another set, between other slots. Needs room in `links`.
  [[nodiscard]] bool add_copy(const joint_set& from, index from_id, index a, index b) {
    const index id = links.size();
    links.push_reserved(from.links[from_id]);
    links[id].a = a;
    links[id].b = b;
    const auto copy = [&](auto& rows, const auto& source) {
      if (!source.contains(from_id)) return true;
      if (!rows.reserve(1, id + 1)) return false;
      rows.add(id, a, b, source.get(from_id));
      return true;
    };
    return copy(pins, from.pins) && copy(springs, from.springs) && copy(bends, from.bends) &&
           copy(motors, from.motors) && copy(twists, from.twists) && copy(tethers, from.tethers);
  }

  void forget_impulse(index id) {
    each_kind([&](auto& rows) { rows.edit(id, [](auto& row) { row.accumulated = {}; }); });
  }

  /// The vector whose length is the joint's length.
  [[nodiscard]] vector line(index id, const store& bodies) const {
    const link<Real>& joint = links[id];
    if (!springs.contains(id)) return bodies.between(joint.a, joint.b);
    return gap(joint, line_ends(id), bodies);
  }

  [[nodiscard]] anchors<Dim, Real> anchors_of(index id) const {
    return pins.contains(id) ? pins.get(id).anchor : springs.get(id).anchor;
  }

  /// All that the joint gave b in the last substep.
  [[nodiscard]] joint_impulse<Dim, Real> impulse(index id) const {
    joint_impulse<Dim, Real> sum;
    const auto count = [&](const auto& rows) {
      if (rows.contains(id)) sum = sum + rows.get(id).accumulated;
    };
    count(pins);
    count(springs);
    count(bends);
    count(motors);
    count(twists);
    count(tethers);
    return sum;
  }

  /// The size of that as a force. It is finite even if its square is not.
  [[nodiscard]] Real force(index id, Real last_substep) const {
    return minimum(length(impulse(id).linear) * inverse_or_zero(last_substep),
                   number<Real>(1 / tiny));
  }

  /// What the springs of one joint now pull or push with, and store.
  struct spring_load {
    Real force = 0;
    Real energy = 0;
  };
  [[nodiscard]] spring_load spring_load_of(index id, const store& bodies) const {
    spring_load sum;
    each_spring_of(id, [&](const auto& row) {
      const Real stretch = length(row.stretch(gap(links[id], row.anchor, bodies)));
      sum.force += row.stiffness * stretch;
      sum.energy += row.stiffness * stretch * stretch / 2;
    });
    return sum;
  }

  /// At most how far one joint draws an end off its course in a `step` over which its anchors would
  /// part by `parting`: as far as its greatest force can, and no further than a full swing.
  [[nodiscard]] Real pull_of(index id, const store& bodies, const vector& parting,
                             Real inverse_mass, Real step) const {
    Real sum = 0;
    each_spring_of(id, [&](const auto& row) {
      const vector now = gap(links[id], row.anchor, bodies);
      const Real change = length(row.stretch(now + parting) - row.stretch(now));
      const Real most = length(row.stretch(now)) + change;
      const Real impulse = row.stiffness * most * step + row.damping * change;
      sum += minimum(impulse * inverse_mass * step, 2 * most);
    });
    return sum;
  }

  /// In all the joints of a lattice, to the nearest `grain` for each. An angular limit has no
  /// spring, and counts as one that pushes as it did in the last substep.
  [[nodiscard]] double stored_energy(const cell_ends<Dim, Real>& ends, Real grain,
                                     Real last_substep) const {
    using wide = pack<Real>;
    using end = typename cell_ends<Dim, Real>::end;
    const auto in_spring = [](const auto& row, const end& a, const end& b) {
      const vec<Dim, wide> stretch = row.stretch(anchor_state<Dim, wide>(row.anchor, a, b).gap);
      return row.stiffness * dot(stretch, stretch) * number<wide>(0.5);
    };
    const auto in_limit = [&](const twist_row<Dim, wide>& row, const end& a, const end& b) {
      return row.lift(a.rotation, b.rotation) / wide(last_substep);
    };
    const auto in_bend = [](const bend_row<Dim, wide>& row, const end& a, const end& b) {
      return row.angular_stiffness *
             squared(magnitude(angle_of(b.rotation * inverse(a.rotation)))) * number<wide>(0.5);
    };
    return bends.sum(ends, grain, in_bend) + pins.sum(ends, grain, in_spring) +
           springs.sum(ends, grain, in_spring) + tethers.sum(ends, grain, in_spring) +
           twists.sum(ends, grain, in_limit);
  }

  /// Applies the yield law, and returns how far the joint gave way.
  Real yield(index id, const material<Real>& m, bool interior, const store& bodies) {
    if (m.ductility > 0) return flow(id, m, interior, bodies);
    const link<Real>& joint = links[id];
    const vector along = line(id, bodies);
    const Real now = length(along);
    const Real rest = yielded_length(m, now, joint.rest_length, made_length(joint, m), interior);
    const Real lost = joint.rest_length - rest;
    // A pin is anchored afresh where it now is, less any squeeze that the yield limit leaves in it.
    if (lost != 0)
      settle(id, rest, gap(joint, anchors_of(id), bodies) + normalized(along) * (rest - now),
             bodies);
    return lost;
  }

  /// Brings the joint's smoothed force up to date after a step, and applies the breaking law.
  Real strain_towards_breaking(index id, const material<Real>& m, bool interior,
                               const store& bodies, Real step, Real last_substep) {
    link<Real>& joint = links[id];
    if (m.break_force > 0)
      joint.load = smoothed_force(m, joint.load, force(id, last_substep), step);
    return maximum(
        breaking_share(m, length(line(id, bodies)), joint.rest_length, joint.load, interior),
        joint.plastic_strain * inverse_or_zero(m.ductility));
  }

  /// For a lattice. Cells have no motors.
  void warm_start_cells(const cell_ends<Dim, Real>& all, Real scale, const parallel_for& threads) {
    each_kind_but<motor_row>([&](auto& rows) {
      rows.each_slab(all, threads, [&](const cell_ends<Dim, Real>& ends, index slab) {
        rows.warm_start(ends, scale, slab);
      });
    });
  }
  void solve_cells(const cell_ends<Dim, Real>& all, const substep<Real>& h,
                   const parallel_for& threads) {
    each_kind_but<motor_row>([&](auto& rows) {
      rows.each_slab(all, threads, [&](const cell_ends<Dim, Real>& ends, index slab) {
        rows.solve(ends, h, slab);
      });
    });
  }

  /// For a group of the joints that stand alone. They do not bend, and take two passes.
  void warm_start_group(const body_ends<Dim, Real>& ends, index group) {
    each_kind_but<bend_row>([&](auto& rows) { rows.warm_start(ends, 1, group); });
  }
  void solve_group(const body_ends<Dim, Real>& ends, const substep<Real>& h, index group) {
    each_kind_but<bend_row>([&](auto& rows) {
      for (int pass = 0; pass < 2; ++pass) rows.solve(ends, h, group);
    });
  }

  template <class Number>
  [[nodiscard]] bool arrange(index body_count, Number number) {
    bool done = true;
    each_kind([&](auto& rows) { done = done && rows.arrange(body_count, number); });
    return done;
  }

 private:
  /// So that no kernel is compiled for rows that there cannot be.
  template <template <int, class> class Unused, class Visit>
  void each_kind_but(Visit visit) {
    each_kind([&]<class Rows>(Rows& rows) {
      if constexpr (!std::is_same_v<Rows, row_set<Unused, Dim, Real>>) visit(rows);
    });
  }

  /// Gives a joint a new rest length, and takes `slip` out of the gap between a pin's anchors.
  void settle(index id, Real rest_length, const vector& slip, const store& bodies) {
    link<Real>& joint = links[id];
    joint.rest_length = rest_length;
    springs.edit(id, [&](spring_row<Dim, Real>& row) { row.rest_length = rest_length; });
    pins.edit(id, [&](pin_row<Dim, Real>& row) {
      row.anchor.on_a += inverse(bodies.poses[joint.a].value.rotation) * (slip / 2);
      row.anchor.on_b -= inverse(bodies.poses[joint.b].value.rotation) * (slip / 2);
    });
  }

  Real flow(index id, const material<Real>& m, bool interior, const store& bodies) {
    link<Real>& joint = links[id];
    const vector apart = gap(joint, anchors_of(id), bodies);
    const vector stretch = pins.contains(id) ? apart : springs.get(id).stretch(apart);
    const vector along = normalized(line(id, bodies));
    const Real made = made_length(joint, m);
    const vector slip = plastic_flow(m, stretch, along, joint.rest_length, made, interior);
    if (length(slip) <= made * m.yield_strain / 1000) return 0;
    const Real growth = dot(slip, along);
    joint.plastic_strain += length(slip - along * minimum(growth, Real(0))) * inverse_or_zero(made);
    settle(id, joint.rest_length + growth, slip, bodies);
    return length(slip);
  }

  /// Calls `visit(row)` for those of a joint's rows that have a stiffness.
  template <class Visit>
  void each_spring_of(index id, Visit visit) const {
    if (pins.contains(id)) visit(pins.get(id));
    if (springs.contains(id)) visit(springs.get(id));
    if (tethers.contains(id)) visit(tethers.get(id));
  }

  /// Between which points the length is measured.
  [[nodiscard]] anchors<Dim, Real> line_ends(index id) const {
    return springs.contains(id) ? springs.get(id).anchor : anchors<Dim, Real>{};
  }

  static vector gap(const link<Real>& joint, const anchors<Dim, Real>& anchor,
                    const store& bodies) {
    return bodies.between(joint.a, joint.b) + bodies.poses[joint.b].value.rotation * anchor.on_b -
           bodies.poses[joint.a].value.rotation * anchor.on_a;
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
