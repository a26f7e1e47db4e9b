/// \file
/// A vehicle and its wheels, as plain data.
#pragma once

#include <jounce/solver/bodies.hpp>
#include <jounce/suspension/wheel.hpp>
#include <jounce/world/vehicle_definitions.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A plane that a wheel's cast has found.
template <int Dim, class Real>
struct wheel_hit {
  index slot = no_index;  ///< no_index: nothing was found.
  Real length = 0;        ///< From the hard stop to the hub, when the wheel touches it.
  vec<Dim, Real> normal{};
  vec<Dim, Real> reach{};  ///< From the hub to where it touches.
  jounce::surface<Dim, Real> surface{};

  explicit operator bool() const { return slot != no_index; }
};

/// A cell that takes part of a wheel's load.
template <class Real>
struct load_share {
  index slot = ground_slot;
  Real share = 0;
};

/// Worked out afresh in each step, in world axes.
template <int Dim, class Real>
struct wheel_place {
  index slot = no_index;   ///< The chassis's; no_index while the wheel takes no part.
  vec<Dim, Real> mount{};  ///< From the centre of mass to the hub at the hard stop.
  vec<Dim, Real> path{};  ///< Of that point over the ground, if it keeps its velocity for the step.
  vec<Dim, Real> down{};
  angular<Dim, Real> axle{};  ///< It rolls forwards about this.
  /// Where the cast that ends its plane was made.
  std::optional<vec<Dim, Real>> bound_for{};
  std::optional<vec<Dim, Real>> climbing{};  ///< The way in which a ray goes over an edge.
  Real speed = 0;           ///< Of the hub over the ground, for traction control and the gearbox.
  Real drive_share = 0;     ///< These sum to 1.
  motion<Dim, Real> aid{};  ///< Its part of the drag, downforce and air control.
  wheel_hit<Dim, Real> ground{};
  bool stop_is_contact = false;  ///< See add_hard_stops.
  bool is_on_frame = false;      ///< The ground is a carried soft body.
  index loaded_cell_count = 0;   ///< 0 unless the ground is soft.
  wheel_hit<Dim, Real> wall{};   ///< Its `length` is the gap to the tyre.
  axis<Dim, Real> wall_row{};
  Real wall_total = 0;  ///< Impulses over the step.
  joint_impulse<Dim, Real> ground_total{};
  Real hub_total = 0;
  std::array<load_share<Real>, 8> loaded_cells{};

  [[nodiscard]] bool is_on_cells() const { return loaded_cell_count > 0 && !is_on_frame; }
  [[nodiscard]] std::span<const load_share<Real>> each_loaded_cell() const {
    return {loaded_cells.data(), loaded_cell_count};
  }
};

template <int Dim, class Real>
struct wheel {
  wheel_def<Dim, Real> def{};
  wheel_controls<Real> controls{};
  body_id body{};  ///< The chassis, or its own patch of it. Null once that is gone.

  // From the above, in the chassis's axes.
  vec<Dim, Real> down{};
  angular<Dim, Real> axle{};
  Real min_facing = 0;

  Real compression = 0;                       ///< Where the last step's plane left it.
  std::optional<vec<Dim, Real>> bound_for{};  ///< In the last step.
  std::optional<vec<Dim, Real>> climbing{};   ///< Likewise.
  wheel_memory<Dim, Real> has{};
  Real wall_impulse = 0;  ///< In the last substep.
  /// Where it last stood, in the axes of the chassis and of the ground.
  std::optional<anchors<Dim, Real>> stance{};
  vec<Dim, Real> ground_velocity{};
  wheel_state<Dim, Real> state{};  ///< Without its pose.
  bool is_reported_lost = false;

  wheel_place<Dim, Real> now{};

  void define(const wheel_def<Dim, Real>& to) {
    def = to;
    bound_for.reset();
    min_facing = static_cast<Real>(cosine(static_cast<double>(to.max_slope)));
  }
};

template <int Dim, class Real>
struct vehicle {
  body_id chassis{};
  soft_body_id soft_chassis{};
  vec<Dim, Real> centre{};  ///< Of a soft chassis's mass, in its lattice.
  vehicle_settings<Dim, Real> settings{};
  vehicle_controls<Dim, Real> controls{};
  drivetrain_state<Real> engine{};
  Real drive_impulse = 0;  ///< In the last substep.
  Real last_substep = 0;   ///< Its length.
  Real substep_rate = 0;   ///< That its island needed in the last step.
  bool changed = true;     ///< By the user, since the last step.
  buffer<wheel<Dim, Real>> wheels{};
  std::uint64_t user = 0;

  // Worked out afresh in each step.
  index collider_slot = ground_slot;  ///< The first of its chassis, or of its lattice instance.
  shaft_drive<Real> drive{};
  engine_terms<Real> crank{};  ///< If its engine has inertia.
  vec<Dim, Real> skyward{};    ///< Against gravity. Zero if there is none.
  bool shared_drive = false;   ///< No wheel has a drive_share.
  Real host_rate = 0;          ///< Steps a second, if the host moves the chassis. Otherwise 0.
  /// A host integrates otherwise than our substeps, which would have the chassis this share of a
  /// step further on. The wheels are cast from there, or the springs would gain or lose damping.
  Real head_start = 0;
  /// Seconds for which a host moves the chassis at its present velocity, whatever we do.
  Real coasting = 0;
  Real work = 0;  ///< The most that its wheels may have done.

  /// Works out each wheel's directions, and marks the vehicle as changed. With Ackermann steering a
  /// wheel `ahead` of the fixed wheels and `aside` of the middle turns about the same point as one
  /// in the middle would: tan = ahead tan0 / (ahead - aside tan0).
  void aim_wheels() {
    changed = true;
    const vec<Dim, Real> forward = settings.forward = normalized(settings.forward);
    const vec<Dim, Real> up = settings.up = normalized(settings.up);
    vec<Dim, Real> middle;
    vec<Dim, Real> fixed;
    Real fixed_count = 0;
    for (const wheel<Dim, Real>& w : wheels) {
      middle += w.def.position / static_cast<Real>(wheels.size());
      if (absolute(w.def.max_steer) > 0) continue;
      fixed += w.def.position;
      fixed_count += 1;
    }
    for (wheel<Dim, Real>& w : wheels) {
      w.down = normalized(w.def.direction.value_or(-up));
      w.axle = cross(up, forward) / magnitude(cross(up, forward));
      if constexpr (Dim == 3) {
        if (!w.state.attached) continue;
        w.state.steer = w.controls.steer;
        if (absolute(controls.steer * w.def.max_steer) > 0) {
          const auto lock = rotation<2, Real>::by(controls.steer * w.def.max_steer);
          const Real ahead =
              dot(w.def.position - (fixed_count > 0 ? fixed / fixed_count : middle), forward);
          const Real aside = settings.ackermann * dot(w.def.position - middle, w.axle);
          const Real skew = absolute(ahead) > w.def.radius / 8 ? aside / ahead : 0;
          w.state.steer += arc_tangent(lock.sin, lock.cos - skew * lock.sin);
        }
        if (absolute(w.state.steer) > 0)
          w.axle = rotation<3, Real>::by(w.down * -w.state.steer) * w.axle;
      }
    }
  }

  /// False if none is left.
  bool lose_wheels_on(body_id body) {
    bool any_left = false;
    for (wheel<Dim, Real>& w : wheels) {
      if (w.body == body) w = {.def = w.def, .is_reported_lost = w.is_reported_lost};
      any_left = any_left || w.body;
    }
    return any_left;
  }

  /// The slot that holds one of the wheels that take part in this step, or no_index.
  [[nodiscard]] index active_slot() const {
    for (const wheel<Dim, Real>& w : wheels) {
      if (w.now.slot != no_index) return w.now.slot;
    }
    return no_index;
  }

  [[nodiscard]] bool has_flywheel() const {
    return settings.drivetrain && settings.drivetrain->inertia > 0;
  }

  /// Against the other wheels' parts.
  [[nodiscard]] Real drive_part(const wheel<Dim, Real>& w) const {
    return shared_drive ? 1 : w.def.drive_share;
  }

  /// Those that take part in this step.
  template <class Visit>
  void each_wheel(Visit visit) {
    for (wheel<Dim, Real>& w : wheels) {
      if (w.now.slot != no_index) visit(w);
    }
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
