/// \file
/// Reading and tuning a joint that stands alone.
#pragma once

#include <jounce/world/reference.hpp>

namespace jounce::inline JOUNCE_ISA {

/// A joint that stands alone. False once it is removed or broken.
template <int Dim, class Real>
class joint_ref
    : public detail::reference<Dim, Real, joint_id, detail::standalone_joint<Dim, Real>> {
  using joint = detail::standalone_joint<Dim, Real>;
  using base = detail::reference<Dim, Real, joint_id, joint>;
  using base::ask;
  using base::bodies;
  using base::command;
  using base::world;

 public:
  using vector = vec<Dim, Real>;

  /// Between a pin's two centres of mass, or a spring's two anchors.
  [[nodiscard]] Real length() const {
    return ask([&](const joint&) { return jounce::length(rows().line(at(), bodies())); });
  }
  [[nodiscard]] Real rest_length() const {
    return ask([&](const joint&) { return rows().links[at()].rest_length; });
  }
  /// On body b, as the last step ended.
  [[nodiscard]] vector force() const { return load().linear; }
  /// On body b, about its centre of mass.
  [[nodiscard]] angular<Dim, Real> torque() const { return load().about_b; }

  /// The type cannot change. A dent stays.
  status set_material(const material<Real>& to) {
    return command(detail::validate_for_standalone_joint(to), [&](joint& mine) -> status {
      if (to.type != mine.material.type) return detail::type_is_fixed;
      if (!rows().reserve_limits(1, to)) return detail::no_memory;
      rows().change_rest_ratio(at(), mine.material, to);
      mine.material = to;
      rows().tune(at(), to, {}, mine.made_turn);
      changed();
      return {};
    });
  }

  status set_motor(const motor<Real>& to) {
    return command(detail::validate(to), [&](const joint&) -> status {
      detail::joint_set<Dim, Real>& joints = rows();
      if (!joints.motors.contains(at())) {
        if (Dim == 3)
          return error{error_code::bad_value,
                       "a motor in 3D needs a joint that was made with an axis"};
        if (!joints.motors.reserve(1, at() + 1)) return detail::no_memory;
        world().joints.add_motor_row(bodies(), at(), {}, {});
        changed();
      }
      joints.motors.edit(at(), [&](detail::motor_row<Dim, Real>& row) {
        if (row.speed != to.speed || row.torque != to.torque) world().joints.wake(bodies(), at());
        row.speed = to.speed;
        row.torque = to.torque;
      });
      return {};
    });
  }

  /// Moves the anchor of a joint to the world over the next step, as a mouse does.
  status set_target(const vector& point) {
    return command(detail::validate_ball(point, Real(0)), [&](joint& mine) -> status {
      if (mine.a) return error{error_code::bad_value, "only a joint to the world has a target"};
      mine.target = point;
      world().joints.wake(bodies(), at());
      return {};
    });
  }

 private:
  template <int, class, class>
  friend class jounce::world;

  joint_ref(detail::world_state<Dim, Real>& s, joint_id id, detail::access mode)
      : base(s, s.joints.all, id, detail::stale_joint, mode) {}

  [[nodiscard]] detail::joint_set<Dim, Real>& rows() const { return world().joints.rows; }
  [[nodiscard]] detail::index at() const { return this->id().index; }

  [[nodiscard]] detail::joint_impulse<Dim, Real> load() const {
    return ask([&](const joint& mine) {
      return rows().impulse(at()) * detail::inverse_or_zero(mine.last_substep);
    });
  }

  void changed() {
    world().joints.changed = true;
    world().joints.wake(bodies(), at());
  }
};

}  // namespace jounce::inline JOUNCE_ISA
