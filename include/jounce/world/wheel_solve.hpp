/// \file
/// One substep of a vehicle: its drive, then each wheel's strut, tyre and brake.
#pragma once

#include <jounce/world/scene.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// m/s. Slips are measured against at least this speed.
inline constexpr double crawl_speed = 0.5;
/// Seconds: the damping of a tyre's carcass over its stiffness.
inline constexpr double carcass_time = 0.05;

/// Against the chassis.
template <int Dim, class Real>
JOUNCE_INLINE Real spin_of(const wheel<Dim, Real>& w, const mover<Dim, Real>& chassis) {
  return w.spin - dot(w.now.axle, chassis.velocity.angular);
}

/// An impulse about the axle, between the wheel and the chassis.
template <int Dim, class Real>
JOUNCE_INLINE void turn_wheel(wheel<Dim, Real>& w, mover<Dim, Real>& chassis, Real impulse) {
  w.spin += impulse * w.inverse_inertia;
  chassis.velocity.angular -= w.now.axle_turn * impulse;
  w.now.hub_total += impulse;
}

/// How far the tread may run ahead of the ground, or lag, and stay a little short of its peak grip.
template <int Dim, class Real>
Real best_slip_speed(const scene<Dim, Real>& s, const wheel<Dim, Real>& w, Real speed) {
  const Real peak = w.def.tyre.grip * w.state.surface.friction * w.state.load;
  return minimum(Real(2.5) * peak / w.def.tyre.slip_stiffness, Real(0.5)) *
         maximum(absolute(speed), s.in_units(2));
}

/// What is under a wheel as one body: soft ground is the mean of the cells that bear it.
template <int Dim, class Real>
class underfoot {
 public:
  JOUNCE_INLINE underfoot(body_store<Dim, Real>& bodies, const wheel_rows<Dim, Real>& now)
      : bodies_(bodies), now_(now) {
    if (now.bearer_count == 0) {
      body = bodies.movers[now.ground.slot].value;
      travel = bodies.travels[now.ground.slot].value;
    }
    for (index i = 0; i < now.bearer_count; ++i) {
      const auto [slot, share] = now.bearers[i];
      body.velocity.linear += bodies.velocity(slot).linear * share;
      body.inverse_mass += bodies.inverse_mass(slot) * share * share;
      travel.linear += bodies.travels[slot].value.linear * share;
    }
    before_ = body.velocity.linear;
  }

  /// Hands on what has been done to `body`.
  JOUNCE_INLINE void commit() {
    if (body.inverse_mass <= 0) return;
    if (now_.bearer_count == 0) bodies_.velocity(now_.ground.slot) = body.velocity;
    const vec<Dim, Real> impulse = (body.velocity.linear - before_) / body.inverse_mass;
    for (index i = 0; i < now_.bearer_count; ++i)
      bodies_.apply(now_.bearers[i].slot, {impulse * now_.bearers[i].share, {}});
  }

  mover<Dim, Real> body{};
  motion<Dim, Real> travel{};

 private:
  body_store<Dim, Real>& bodies_;
  const wheel_rows<Dim, Real>& now_;
  vec<Dim, Real> before_{};
};

template <int Dim, class Real>
class wheel_solver {
 public:
  using vector = vec<Dim, Real>;

  JOUNCE_INLINE wheel_solver(scene<Dim, Real>& s, const vehicle<Dim, Real>& v, wheel<Dim, Real>& w,
                             const substep<Real>& h)
      : s_(s), v_(v), w_(w), now_(w.now), h_(h), chassis_(s.bodies.movers[now_.slot].value) {}

  wheel_solver(const wheel_solver&) = delete;
  JOUNCE_INLINE ~wheel_solver() { s_.bodies.velocity(now_.slot) = chassis_.velocity; }

  /// Gives the last substep's impulses again, and notes the compression for the anti-roll bars.
  JOUNCE_INLINE void warm_start() {
    chassis_.velocity += s_.bodies.response(now_.slot, now_.aid * h_.length);
    turn_wheel(w_, chassis_,
               w_.brake_impulse + w_.lock_impulse + v_.drive_impulse * now_.drive_share +
                   (w_.state.attached ? w_.controls.torque * h_.length : 0));
    if (now_.wall) give(now_.wall_row, w_.wall_impulse, s_.bodies.movers[now_.wall.slot].value);
    if (!now_.ground) return;
    underfoot<Dim, Real> ground(s_.bodies, now_);
    give(now_.rows[0], w_.impulse.x, ground.body);
    give_grip(w_.impulse, ground.body);
    ground.commit();
    now_.opened = opened(now_.rows[0], ground.travel);
    now_.compression = w_.def.strut.travel - now_.ground.length - now_.opened * now_.per_facing;
  }

  JOUNCE_INLINE void solve() {
    if (now_.ground) {
      underfoot<Dim, Real> ground(s_.bodies, now_);
      solve_strut(ground.body);
      solve_tyre(ground.body);
      ground.commit();
    } else {
      solve_brake(brake_range(0));
    }
    if (now_.wall) {
      mover<Dim, Real>& wall = s_.bodies.movers[now_.wall.slot].value;
      const Real more = stopping(now_.wall_row, now_.wall.length,
                                 opened(now_.wall_row, s_.bodies.travels[now_.wall.slot].value),
                                 rate(now_.wall_row, wall));
      push(now_.wall_row, w_.wall_impulse, more, wall);
    }
    w_.angle += w_.state.spin * h_.length;
  }

 private:
  /// The brake aims for a spin, with an impulse between two bounds.
  struct brake {
    Real spin;
    Real lower;
    Real upper;
  };

  JOUNCE_INLINE Real rate(const wheel_row<Dim, Real>& row, const mover<Dim, Real>& other) const {
    return row.along.rate(other.velocity, chassis_.velocity);
  }
  JOUNCE_INLINE Real opened(const wheel_row<Dim, Real>& row, const motion<Dim, Real>& other) const {
    return row.along.rate(other, s_.bodies.travels[now_.slot].value);
  }
  JOUNCE_INLINE void give(wheel_row<Dim, Real>& row, Real impulse, mover<Dim, Real>& other) {
    if (other.inverse_mass > 0) {
      row.along.give(impulse, other, chassis_);
    } else {
      chassis_.velocity +=
          motion<Dim, Real>{row.along.unit.linear * chassis_.inverse_mass, row.along.turn_b} *
          impulse;
    }
    row.total += impulse;
  }
  JOUNCE_INLINE void give_grip(const vector& impulse, mover<Dim, Real>& ground) {
    give(now_.rows[1], impulse.y, ground);
    if constexpr (Dim == 3) give(now_.rows[2], impulse.z, ground);
    w_.spin -= impulse.y * w_.def.radius * w_.inverse_inertia;
  }
  /// Adds to an impulse that may never pull.
  JOUNCE_INLINE void push(wheel_row<Dim, Real>& row, Real& impulse, Real more,
                          mover<Dim, Real>& other) {
    more = maximum(more, -impulse);
    give(row, more, other);
    impulse += more;
  }

  /// The further impulse that lets a gap close and no more. Overlap is undone at a crawl. A host
  /// moves its body by whole steps, so there the gap is shared over the step.
  JOUNCE_INLINE Real stopping(const wheel_row<Dim, Real>& row, Real gap, Real grown,
                              Real parting) const {
    const Real closing = v_.host_rate > 0 ? gap * v_.host_rate : (gap + grown) * h_.rate;
    const Real least =
        closing > 0 ? -closing : minimum(-closing / 5, s_.in_units(number<Real>(crawl_speed)));
    return (least - parting) * inverse_or_zero(row.response);
  }

  /// With x the compression and f the cosine between the strut and the normal, virtual work gives
  ///
  ///     P = h (k x + bar + c x') / f        x' = -(J v) / f, taken after P
  ///
  /// The spring is taken half way through the substep, so that the work done on it is the energy
  /// that it gains. That adds k h / 2 to c. A stiff one is taken later, up to the end.
  JOUNCE_INLINE void solve_strut(mover<Dim, Real>& ground) {
    const strut<Real>& spring = w_.def.strut;
    wheel_row<Dim, Real>& row = now_.rows[0];
    const Real parting = rate(row, ground);
    const Real speed = -parting * now_.per_facing;
    const Real squeeze = clamped(now_.compression, Real(0), spring.travel);
    Real stiffness = spring.stiffness;
    Real force = stiffness * squeeze;
    if (const wheel<Dim, Real>* const other = partner()) {
      const Real bar = (w_.def.anti_roll + other->def.anti_roll) / 2;
      const Real lifted = squeeze * bar * inverse_or_zero(bar + other->def.strut.stiffness);
      force += bar * (squeeze -
                      maximum(minimum(other->now.compression, other->def.strut.travel), lifted));
      stiffness += 2 * bar;
    }
    const Real yield = h_.length * row.response * squared(now_.per_facing);  // x' for a unit force.
    const Real late = stiffness * h_.length;
    Real damping =
        strut_damping(spring, speed) +
        late * clamped(late * yield * static_cast<Real>(2 * v_.wheels.size()), Real(0.5), Real(1));
    if (v_.host_rate > 0) {  // A host cannot follow a spring that swings within its step.
      const Real whole = stiffness / v_.host_rate;
      damping += whole * clamped(whole * yield * h_.rate / v_.host_rate - 1, Real(0), Real(1));
    }
    const bool touches = maximum(now_.compression, now_.compression + speed * h_.length) > 0;
    const Real wanted = (force + damping * speed) * h_.length * now_.per_facing;
    const Real soft = touches ? (wanted - w_.impulse.x) / (1 + damping * yield) : -w_.impulse.x;
    const Real hard = stopping(row, now_.stop_gap, now_.opened, parting);
    push(row, w_.impulse.x, maximum(soft, hard), ground);
  }

  [[nodiscard]] JOUNCE_INLINE const wheel<Dim, Real>* partner() const {
    if (!w_.def.partner || !w_.state.attached) return nullptr;
    const wheel<Dim, Real>& other = v_.wheels[*w_.def.partner];
    const bool mutual = other.def.partner && &v_.wheels[*other.def.partner] == &w_;
    return mutual && other.state.attached ? &other : nullptr;
  }

  /// The tread is a spring and damper, the carcass, in series with the tyre law, which is taken as
  /// a damper of force over slip speed. At a standstill that one is rigid, and the carcass anchors
  /// the car. With k the carcass's stiffness, t its damping time and F = P / h:
  ///
  ///     slip = flex' - F speed / (law / slip)        F = -k (flex + (t + h) flex')
  ///
  /// The forward row and the brake both turn the light wheel, so they are solved as a pair.
  JOUNCE_INLINE void solve_tyre(mover<Dim, Real>& ground) {
    const tyre<Real>& rubber = w_.def.tyre;
    const Real radius = w_.def.radius;
    vector slip;
    JOUNCE_UNROLL
    for (index k = 1; k < Dim; ++k)
      slip[static_cast<int>(k)] = rate(now_.rows[k], ground) -
                                  dot(now_.ground.surface.velocity, now_.rows[k].along.unit.linear);
    const brake limits = brake_range(now_.speed = slip.y);
    const Real speed = maximum(length(slip), absolute(w_.spin) * radius);
    slip.y -= w_.spin * radius;

    const Real load = w_.impulse.x * h_.rate;
    const vector asked = slip / -maximum(speed, s_.in_units(number<Real>(crawl_speed)));
    vector firmness;  // The law's force over its slip.
    const Real most = h_.length * maximum(rubber.grip * now_.ground.surface.friction * load,
                                          ask_law(asked, load, firmness));
    const Real relax = 1 / (number<Real>(carcass_time) + h_.length);
    const Real carcass = radius * h_.rate / (2 * rubber.cornering_stiffness);  // Flex for a unit P.
    vector softness;
    vector error;
    JOUNCE_UNROLL
    for (int k = 1; k < Dim; ++k) {
      softness[k] = carcass * relax + speed * h_.rate / firmness[k];
      error[k] = slip[k] + w_.flex[k] * relax + softness[k] * w_.impulse[k];
    }

    // How the forward slip answers a forward impulse and a brake impulse.
    const Real by_grip = now_.rows[1].response + squared(radius) * w_.inverse_inertia + softness.y;
    const Real by_brake =
        -radius * w_.inverse_inertia - dot(now_.rows[1].along.unit.about_b, now_.axle_turn);
    const Real paired = (by_brake * error.y - by_grip * (spin_of(w_, chassis_) - limits.spin)) *
                        now_.hub_inertia *
                        inverse_or_zero(by_grip - squared(by_brake) * now_.hub_inertia);
    const Real braking =
        clamped(w_.brake_impulse + paired, limits.lower, limits.upper) - w_.brake_impulse;
    vector grip;
    grip.y = w_.impulse.y - (error.y + by_brake * braking) / by_grip;
    if constexpr (Dim == 3) grip.z = w_.impulse.z - error.z / (now_.rows[2].response + softness.z);
    if (dot(grip, grip) > squared(most)) grip = normalized(grip) * most;

    give_grip(grip - w_.impulse, ground);
    solve_brake(limits);
    w_.flex -= (w_.flex + grip * carcass) * (h_.length * relax);
    grip.x = w_.impulse.x;
    w_.impulse = grip;
    now_.slip = slip;
    now_.slip_share = asked;
  }

  /// Gives the size of the force.
  JOUNCE_INLINE Real ask_law(vector slip, Real load, vector& firmness) const {
    JOUNCE_UNROLL
    for (int k = 1; k < Dim; ++k) {
      if (absolute(slip[k]) < number<Real>(1e-6)) slip[k] = number<Real>(1e-6);
    }
    const tyre_slip<Real> asked{slip.y, Dim == 3 ? slip[Dim - 1] : 0, load,
                                now_.ground.surface.friction, now_.ground.surface.tag};
    const tyre_forces<Real> given = s_.tyres.force != nullptr && load > 0
                                        ? s_.tyres.force(s_.tyres.context, w_.def.tyre, asked)
                                        : tyre_force(w_.def.tyre, asked);
    vector force;
    JOUNCE_UNROLL
    for (int k = 1; k < Dim; ++k) {
      const Real part = k == 1 ? given.forward : given.sideways;
      force[k] = is_sane(part) && part * slip[k] > 0 ? part : 0;
      firmness[k] = maximum(force[k] / slip[k], w_.def.tyre.slip_stiffness * number<Real>(1e-9));
    }
    return length(force);
  }

  /// `speed` is the hub's over the ground. Anti-lock aims to turn a little slower than that, and
  /// only ever slows the wheel.
  [[nodiscard]] JOUNCE_INLINE brake brake_range(Real speed) const {
    const Real rolling = w_.def.tyre.rolling_resistance * w_.def.radius * w_.impulse.x;
    if (!w_.state.attached) return {0, -rolling, rolling};
    const Real pedal = v_.controls.brake * w_.def.brake_torque;
    const Real other = v_.controls.handbrake * w_.def.handbrake_torque + w_.controls.brake_torque;
    const Real most = rolling + (pedal + other) * h_.length;
    if (!v_.settings.anti_lock || pedal <= 0 || other > 0 || absolute(speed) < s_.in_units(1))
      return {0, -most, most};
    const Real spin = (absolute(speed) - best_slip_speed(s_, w_, speed)) / w_.def.radius;
    return speed > 0 ? brake{spin, -most, 0} : brake{-spin, 0, most};
  }

  JOUNCE_INLINE void solve_brake(const brake& limits) {
    const Real wanted = w_.brake_impulse - (spin_of(w_, chassis_) - limits.spin) * now_.hub_inertia;
    const Real given = clamped(wanted, limits.lower, limits.upper);
    turn_wheel(w_, chassis_, given - std::exchange(w_.brake_impulse, given));
    w_.state.spin = given == wanted ? limits.spin : spin_of(w_, chassis_);
  }

  scene<Dim, Real>& s_;
  const vehicle<Dim, Real>& v_;
  wheel<Dim, Real>& w_;
  wheel_rows<Dim, Real>& now_;
  const substep<Real>& h_;
  mover<Dim, Real> chassis_;  ///< A copy, which can stay in registers.
};

/// The drive is a motor on the driven wheels' mean spin, which is an open differential. A lock
/// then moves torque between them, summing to nothing, towards one spin for all.
template <int Dim, class Real>
void solve_drive(scene<Dim, Real>& s, vehicle<Dim, Real>& v, Real h) {
  if (v.drive.torque + absolute(v.drive_impulse) <= 0 &&
      v.settings.differential == differential::open)
    return;
  const auto chassis = [&](const wheel<Dim, Real>& w) -> mover<Dim, Real>& {
    return s.bodies.movers[w.now.slot].value;
  };
  const auto each_driven = [&](auto visit) {
    v.each_wheel([&](wheel<Dim, Real>& w) {
      if (w.now.drive_share > 0) visit(w);
    });
  };
  Real spin = 0;
  Real road_spin = 0;
  Real slip_spin = 0;
  Real response = 0;
  each_driven([&](const wheel<Dim, Real>& w) {
    spin += w.now.drive_share * spin_of(w, chassis(w));
    road_spin += w.now.drive_share * w.now.speed / w.def.radius;
    slip_spin += w.now.drive_share * best_slip_speed(s, w, w.now.speed) / w.def.radius;
    response += squared(w.now.drive_share) / w.now.hub_inertia;
  });
  const Real error =
      spin - (v.settings.traction_control && slip_spin > 0
                  ? clamped(v.drive.spin, road_spin - slip_spin, road_spin + slip_spin)
                  : v.drive.spin);
  const Real most = v.drive.torque * h;
  const Real given = clamped(v.drive_impulse - error * inverse_or_zero(response), -most, most);
  const Real more = given - std::exchange(v.drive_impulse, given);
  each_driven([&](wheel<Dim, Real>& w) { turn_wheel(w, chassis(w), more * w.now.drive_share); });
  if (v.settings.differential == differential::open) return;

  Real inertia = 0;
  Real momentum = 0;  // Without the lock.
  each_driven([&](const wheel<Dim, Real>& w) {
    inertia += w.def.inertia;
    momentum += w.def.inertia * w.spin - w.lock_impulse;
  });
  const auto wanted = [&](const wheel<Dim, Real>& w) {
    return w.lock_impulse + w.def.inertia * (momentum / inertia - w.spin);
  };
  Real share = 1;
  if (v.settings.differential == differential::limited_slip) {
    each_driven([&](const wheel<Dim, Real>& w) {
      share = minimum(
          share, v.settings.lock_share * most / maximum(absolute(wanted(w)), number<Real>(tiny)));
    });
  }
  each_driven([&](wheel<Dim, Real>& w) {
    const Real lock = wanted(w) * share;
    turn_wheel(w, chassis(w), lock - std::exchange(w.lock_impulse, lock));
  });
}

template <int Dim, class Real>
void warm_start_vehicles(scene<Dim, Real>& s, const substep<Real>& h) {
  s.vehicles.each([&](index, vehicle<Dim, Real>& v) {
    v.each_wheel([&](wheel<Dim, Real>& w) { wheel_solver<Dim, Real>(s, v, w, h).warm_start(); });
  });
}

template <int Dim, class Real>
void solve_vehicles(scene<Dim, Real>& s, const substep<Real>& h) {
  s.vehicles.each([&](index, vehicle<Dim, Real>& v) {
    solve_drive(s, v, h.length);
    v.each_wheel([&](wheel<Dim, Real>& w) { wheel_solver<Dim, Real>(s, v, w, h).solve(); });
  });
}

}  // namespace jounce::inline JOUNCE_ISA::detail
