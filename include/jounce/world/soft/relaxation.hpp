/// \file
/// Finds the strain in a carried lattice by dynamic relaxation: its cells creep, with made-up
/// masses, until its joints balance its loads. Derivation: docs/math/frames.md.
#pragma once

#include <jounce/world/soft/carrying.hpp>
#include <jounce/world/soft/damage.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
class relaxation {
 public:
  /// `start` has where the step found each cell.
  relaxation(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
             const record<pose<Dim, Real>>* start)
      : soft_(soft), frames_(soft.frames), bodies_(bodies), start_(start), h_(soft.last_substep) {}

  /// Once the cells have their loads. It does nothing while those are near enough to the ones that
  /// it settled under. A body that could deform freely, and is seen to creep, is released instead.
  void run(Real step) {
    frames_.is_creeping = false;
    Real change = 0;
    each_cell([&](index cell, carried_cell<Dim, Real>& own) {
      total_load_ += taxicab(own.load.linear) + soft_.cells[cell].mass * soft_.made.spacing;
      change += taxicab(own.load.linear - own.settled_load);
    });
    const bool is_still = soft_.range.top_speed() < soft_.made.spacing / 4;
    const bool is_steady = change <= tolerance(is_still);
    if (frames_.is_settled && is_steady) return;

    for (index piece = 0; piece < soft_.components.size(); ++piece) add_inertial_loads(piece);
    each_cell([&](index cell, carried_cell<Dim, Real>& own) {
      bodies_.poses[soft_.slot(cell)].value = own.place;
      bodies_.movers[soft_.slot(cell)].value = {{}, own.mobility};
      bodies_.travels[soft_.slot(cell)].value = own.creep;  // Until place_cells.
      own.creep = {};                                       // It now sums this step's.
    });
    if (std::exchange(frames_.is_new, false) && !soft_.needs_frames() && soft_.crush.is_pressed())
      find_prestress();
    each_cell([](index, carried_cell<Dim, Real>& own) { own.load += own.prestress; });
    Real residual = 0;
    const int passes = !soft_.needs_frames() ? 4 : is_still ? 32 : 8;
    for (int pass = 0; pass < passes; ++pass) residual = take_pass();
    const bool is_seen = keep_creep(step);
    place_cells(soft_, bodies_, start_);
    if (soft_.summary.yields) yield();
    if (is_far_) absorb_shifts();

    if (is_delicate()) frames_.spare_strength = spare_strength();
    frames_.is_settled = residual <= tolerance(is_still) / 8 && !soft_.damage.has_yielded;
    // A slender limb would take too long this way.
    frames_.creep_time = frames_.is_settled || !is_steady ? 0 : frames_.creep_time + step;
    if (!soft_.needs_frames() && (is_seen || frames_.creep_time > Real(0.25))) {
      soft_.disturb();
      if (is_still && !is_seen) frames_.calm_time = -4;
    }
  }

 private:
  /// Each pass moves this share of its gain further, which damps the short waves. They would
  /// otherwise keep stopping the long ones.
  static constexpr double look_ahead = 0.25;
  using wide = pack<Real>;

  template <class Visit>
  void each_cell(Visit visit) {
    for (index cell = 0; cell < soft_.cells.size(); ++cell) {
      if (soft_.cells[cell].piece != no_index) visit(cell, frames_.cells[cell]);
    }
  }
  [[nodiscard]] Real stiffening_at(index cell) const {
    return soft_.components[soft_.cells[cell].piece].summary.stiffening;
  }

  /// Whether a small error in its loads could matter. Otherwise it is at worst a slight dent.
  [[nodiscard]] bool is_delicate() const { return soft_.needs_frames() || soft_.summary.breaks; }

  /// By how much its loads may change before it is relaxed again.
  [[nodiscard]] Real tolerance(bool is_still) const {
    return total_load_ * (!is_delicate() ? Real(0.5)
                          : is_still     ? number<Real>(0.01)
                                         : frames_.spare_strength);
  }

  /// The rigid motion that some impulses would give a piece. `impulse_on(cell)` gives each.
  template <class ImpulseOn>
  motion<Dim, Real> rigid_response(index piece, ImpulseOn impulse_on) const {
    motion<Dim, Real> sum;
    soft_.each_cell(piece, [&](index cell) {
      const motion<Dim, Real> own = impulse_on(cell);
      sum += {own.linear, own.angular + cross(frames_.cells[cell].place.position, own.linear)};
    });
    return {sum.linear * inverse_or_zero(frames_.pieces[piece].mass),
            inverted(frames_.pieces[piece].inertia) * sum.angular};
  }
  /// A cell's part of a rigid motion.
  [[nodiscard]] motion<Dim, Real> part_of(const motion<Dim, Real>& rigid, index cell) const {
    return {velocity_at(rigid, frames_.cells[cell].place.position),
            soft_.cells_turn() ? rigid.angular : angular<Dim, Real>{}};
  }
  [[nodiscard]] motion<Dim, Real> times_mass(const motion<Dim, Real>& velocity, index cell) const {
    return motion<Dim, Real>{velocity.linear, velocity.angular * soft_.gyration} *
           soft_.cells[cell].mass;
  }

  /// By d'Alembert's principle each cell bears its own inertia too, which leaves the loads
  /// balanced.
  void add_inertial_loads(index piece) {
    const piece_frame<Dim, Real>& frame = frames_.pieces[piece];
    const angular<Dim, Real> spin =
        rotated_axis(inverse(frame.pose.rotation), frame.velocity.angular);
    soft_.each_cell(piece, [&](index cell) {
      carried_cell<Dim, Real>& own = frames_.cells[cell];
      own.settled_load = own.load.linear;
      own.load.linear +=
          own.blow - cross(spin, cross(spin, own.place.position)) * soft_.cells[cell].mass;
    });
    balance(piece, &carried_cell<Dim, Real>::load);
  }
  void balance(index piece, motion<Dim, Real> carried_cell<Dim, Real>::*force) {
    const motion<Dim, Real> acceleration =
        rigid_response(piece, [&](index cell) { return frames_.cells[cell].*force; });
    soft_.each_cell(piece, [&](index cell) {
      frames_.cells[cell].*force += times_mass(part_of(acceleration, cell), cell) * Real(-1);
    });
  }

  [[nodiscard]] cell_ends<Dim, Real> ends() const {
    return {bodies_.movers.data(), bodies_.poses.data(), wide(frames_.turn_per_mobility)};
  }

  /// Leaves in each cell's velocity its creep, plus what the loads and the joints add to that.
  void apply_forces() {
    each_cell([&](index cell, carried_cell<Dim, Real>& own) {
      bodies_.velocity(soft_.slot(cell)) =
          bodies_.travels[soft_.slot(cell)].value +
          motion<Dim, Real>{own.load.linear, own.load.angular * frames_.turn_per_mobility} *
              (own.mobility * h_);
    });
    const auto push = [](auto& row, auto& a, auto& b) { give(row.accumulated, a, b); };
    soft_.joints.pins.template each_pack<true>(ends(), push);
    soft_.joints.springs.template each_pack<true>(ends(), push);
    soft_.joints.bends.template each_pack<true>(ends(), push);
  }

  /// A body that was calm was in balance. In a deep dent, what its joints and loads leave over was
  /// borne by its crush limit and its contacts with itself, and goes on being so.
  void find_prestress() {
    apply_forces();
    each_cell([&](index cell, carried_cell<Dim, Real>& own) {
      const motion<Dim, Real> force =
          bodies_.velocity(soft_.slot(cell)) * -inverse_or_zero(own.mobility * h_);
      if (soft_.cells[cell].strained)
        own.prestress = {force.linear, force.angular * inverse_or_zero(frames_.turn_per_mobility)};
    });
    for (index piece = 0; piece < soft_.components.size(); ++piece)
      balance(piece, &carried_cell<Dim, Real>::prestress);
  }

  /// The forces add to each cell's creep, and that stretches the joints. Whenever creep runs
  /// against the forces, it starts again from rest (kinetic damping). Gives the sum of what is
  /// unbalanced.
  Real take_pass() {
    apply_forces();
    Real residual = 0;
    Real power = 0;
    each_cell([&](index cell, const carried_cell<Dim, Real>& own) {
      const vec<Dim, Real> before = bodies_.travels[soft_.slot(cell)].value.linear;
      const vec<Dim, Real> force =
          (bodies_.velocity(soft_.slot(cell)).linear - before) * inverse_or_zero(own.mobility * h_);
      residual += taxicab(force) + taxicab(own.blow);
      power += dot(force, before);
    });
    each_cell([&](index cell, carried_cell<Dim, Real>& own) {
      motion<Dim, Real>& creep = bodies_.velocity(soft_.slot(cell));
      motion<Dim, Real>& kept = bodies_.travels[soft_.slot(cell)].value;
      const motion<Dim, Real> gain = creep - kept;
      kept = power < 0 ? gain * Real(0.5) : creep;
      creep = kept + gain * number<Real>(look_ahead);
      own.creep += creep;
      if (own.blow_energy <= 0) return;
      own.blow_energy -=
          maximum(dot(own.blow, creep.linear) / stiffening_at(cell),
                  squared(length(own.blow)) * own.mobility * h_ / (64 * stiffening_at(cell)));
      if (own.blow_energy <= 0) own.load.linear -= std::exchange(own.blow, {});
    });
    stretch_joints();
    return residual;
  }

  void stretch_joints() {
    const wide h(h_);
    soft_.joints.pins.template each_pack<false>(ends(), [&](pin_row<Dim, wide>& row, const auto& a,
                                                            const auto& b) {
      anchor_state<Dim, wide> at(row.anchor, a, b);
      at.lever_a += at.gap * number<wide>(0.5);
      at.lever_b -= at.gap * number<wide>(0.5);
      row.accumulated = at.impulse(row.accumulated.linear - (velocity_at(b.velocity, at.lever_b) -
                                                             velocity_at(a.velocity, at.lever_a)) *
                                                                (row.stiffness * h));
    });
    soft_.joints.springs.template each_pack<false>(
        ends(), [&](spring_row<Dim, wide>& row, const auto& a, const auto& b) {
          const line_state<Dim, wide> line({row.anchor, a, b}, a, b);
          row.accumulated = row.accumulated + line.unit * -(line.rate * row.stiffness * h);
        });
    soft_.joints.bends.template each_pack<false>(
        ends(), [&](bend_row<Dim, wide>& row, const auto& a, const auto& b) {
          row.accumulated.about_b -=
              (b.velocity.angular - a.velocity.angular) * (row.angular_stiffness * h);
          row.accumulated.about_a = row.accumulated.about_b;
        });
  }

  /// Shifts the cells by their creep, less its rigid part. True if a player could see that.
  bool keep_creep(Real step) {
    // A turn of x, taken as linear, is a false strain of x^2 / 2.
    const Real most_turn = minimum(number<Real>(0.02), square_root(soft_.summary.safe_strain) / 8) *
                           Real(soft_.needs_frames() ? 1 : 4);
    bool is_seen = false;
    for (index piece = 0; piece < soft_.components.size(); ++piece) {
      const motion<Dim, Real> drift = rigid_response(
          piece, [&](index cell) { return times_mass(frames_.cells[cell].creep, cell); });
      const auto move_of = [&](index cell) {
        return (frames_.cells[cell].creep - part_of(drift, cell)) * (1 / stiffening_at(cell));
      };
      // A vice has no limit to its force. So no step shifts a cell by over a quarter of a spacing.
      Real excess = 1;
      soft_.each_cell(piece, [&](index cell) {
        const motion<Dim, Real> move = move_of(cell);
        excess = maximum(
            excess, 4 * maximum(length(move.linear) / soft_.made.spacing, magnitude(move.angular)));
      });
      is_seen = is_seen || excess > 1;
      inertia<Dim, Real> spread{};
      soft_.each_cell(piece, [&](index cell) {
        carried_cell<Dim, Real>& own = frames_.cells[cell];
        const motion<Dim, Real> move = move_of(cell) * (1 / excess);
        frames_.is_creeping =
            frames_.is_creeping || length(move.linear) > soft_.made.spacing * step / 100;
        const vec<Dim, Real> before = own.place.position + own.shift.linear;
        own.shift += move;
        spread = spread + (point_inertia(before + move.linear) + point_inertia(before) * Real(-1)) *
                              soft_.cells[cell].mass;
        is_seen = is_seen || length(move.linear) > 4 * calm_speed_of(soft_) * step;
        is_far_ = is_far_ || magnitude(own.shift.angular) > most_turn ||
                  length(own.shift.linear) > soft_.made.spacing / 4;
        own.turn = turned<Dim, Real>(own.place.rotation, own.shift.angular);
        own.creep = bodies_.travels[soft_.slot(cell)].value;
        soft_.set_mass(cell, soft_.cells[cell].mass, bodies_);
      });
      add_inertia(frames_.pieces[piece], spread);
    }
    return is_seen;
  }

  /// Makes the shifts part of the cells' places, and the joints' forces exact for those.
  void absorb_shifts() {
    each_cell([](index, carried_cell<Dim, Real>& own) {
      own.place = {own.place.position + std::exchange(own.shift, {}).linear, own.turn};
    });
    for (index piece = 0; piece < soft_.components.size(); ++piece) {
      const rotation<Dim, Real> to_frame = inverse(frames_.pieces[piece].pose.rotation);
      soft_.each_joint(piece,
                       [&](index id) { match_force_to_stretch(soft_, bodies_, id, to_frame); });
    }
  }

  /// It keeps its angular momentum.
  static void add_inertia(piece_frame<Dim, Real>& frame, const inertia<Dim, Real>& more) {
    const inertia<Dim, Real> after = frame.inertia + more;
    frame.velocity.angular -= inverted(rotated(frame.pose.rotation, after)) *
                              (rotated(frame.pose.rotation, more) * frame.velocity.angular);
    frame.inertia = after;
  }

  void yield() {
    yield_joints(soft_, bodies_);
    // Made-up momentum must not drive plastic flow.
    if (soft_.damage.has_yielded)
      each_cell([](index, carried_cell<Dim, Real>& own) { own.creep = {}; });
    for (index id = 0; soft_.damage.has_yielded && id < soft_.damage.safe.size(); ++id) {
      const index piece = soft_.cells[soft_.cell_at(soft_.joints.links[id].a)].piece;
      if (soft_.damage.safe[id].yielded > 0)
        match_force_to_stretch(soft_, bodies_, id, inverse(frames_.pieces[piece].pose.rotation));
    }
  }

  /// Half of the share by which the loads could grow before a joint yields, breaks or is strained
  /// by 1%, from 0.01 to 1.
  [[nodiscard]] Real spare_strength() const {
    Real strain = 0;
    for (index id = 0; id < soft_.joints.links.size(); ++id) {
      const link<Real>& joint = soft_.joints.links[id];
      if (!joint.alive) continue;
      const auto strain_of = [&](const auto& row) {
        return length(row.accumulated.linear) *
               inverse_or_zero(row.stiffness * h_ * joint.made_distance *
                               stiffening_at(soft_.cell_at(joint.a)));
      };
      strain = maximum(strain, soft_.cells_turn() ? strain_of(soft_.joints.pins.get(id))
                                                  : strain_of(soft_.joints.springs.get(id)));
    }
    const Real limit = minimum(soft_.summary.safe_strain, number<Real>(0.01));
    return clamped((limit / (strain + number<Real>(tiny)) - 1) / 2, number<Real>(0.01), Real(1));
  }

  lattice_instance<Dim, Real>& soft_;
  frame_state<Dim, Real>& frames_;
  body_store<Dim, Real>& bodies_;
  const record<pose<Dim, Real>>* start_;
  Real h_;  ///< A joint's force is kept as its impulse over this time.
  Real total_load_ = 0;
  bool is_far_ = false;  ///< The shifts are too large to be taken as linear.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
