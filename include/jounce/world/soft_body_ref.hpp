/// \file
/// Commands to a soft body.
#pragma once

#include <jounce/world/snapshot/single_body.hpp>
#include <jounce/world/soft/steering.hpp>
#include <jounce/world/soft_body_view.hpp>

namespace jounce::inline JOUNCE_ISA {

/// A soft body, or a piece of one. Every command wakes it. Most queries take time in proportion
/// to its cells.
template <int Dim, class Real>
class soft_body_ref : public soft_body_view<Dim, Real> {
  using base = soft_body_view<Dim, Real>;
  using instance = detail::lattice_instance<Dim, Real>;
  using motion = detail::motion<Dim, Real>;
  using index = detail::index;
  using base::bodies;
  using base::whole;
  using base::world;

 public:
  using vector = vec<Dim, Real>;

  /// Moves and turns it, as it is deformed now, so that `pose()` gives this. Velocities turn with
  /// it.
  status set_pose(const jounce::pose<Dim, Real>& to) {
    return change(
        detail::validate_pose(to.position, to.rotation), [&](instance& soft, index piece) {
          const vector centre = whole().centre;
          const rotation<Dim, Real> turn =
              detail::renormalized(to.rotation * inverse(this->pose().rotation));
          const vector offset = to.position - bodies().origins[soft.range.first].value;
          const vector shift =
              piece == soft.main_component ? bodies().nearest_origin(offset) : vector{};
          if (shift != vector{}) bodies().shift_origin(soft.range.first, soft.range.count, shift);
          if (soft.components[piece].count == soft.living_cells) soft.box = {};
          soft.each_cell(piece, [&](index cell) {
            jounce::pose<Dim, Real>& where = bodies().poses[soft.slot(cell)].value;
            where = {offset - shift + turn * (where.position - (centre - shift)),
                     turn * where.rotation};
            motion& v = bodies().velocity(soft.slot(cell));
            v = {turn * v.linear, detail::rotated_axis(turn, v.angular)};
            note_moved(soft, cell);
          });
          soft.release();
          soft.each_joint(piece, [&](index joint) { soft.joints.turn_warm_start(joint, turn); });
        });
  }

  /// Sets the motion of the whole, and ends any wobble.
  status set_velocity(const vector& velocity, const angular<Dim, Real>& spin = {}) {
    return change(
        detail::validate_velocity<Dim, Real>(velocity, spin), [&](instance& soft, index piece) {
          const vector centre = whole().centre;
          soft.each_cell(piece, [&](index cell) {
            bodies().velocity(soft.slot(cell)) =
                detail::motion_of_cell<Dim, Real>(soft, bodies(), cell, centre, {velocity, spin});
          });
        });
  }

  /// Sets the pose and velocity of the cell `to.index`.
  status set_cell(const cell_state<Dim, Real>& to) {
    const status valid = detail::first_failure(
        {this->validate_cell(to.index), detail::validate_pose(to.position, to.rotation),
         detail::validate_velocity<Dim, Real>(to.velocity, to.spin)});
    return change(valid, [&](instance& soft, index) {
      const index slot = soft.slot(soft.find_cell(to.index));
      bodies().poses[slot].value = {to.position - bodies().origins[slot].value,
                                    detail::renormalized(to.rotation)};
      bodies().velocity(slot) = {to.velocity, soft.cells_turn() ? to.spin : angular<Dim, Real>{}};
      note_moved(soft, soft.cell_at(slot));
    });
  }

  /// The total, shared by mass so that it does not deform the body.
  status apply_impulse(const vector& impulse) {
    return push_all(detail::validate_push(impulse, detail::bad_impulse), {impulse, {}}, false);
  }
  /// The total, shared by the cells within `radius` of a point. 0: the nearest cell and those
  /// around it.
  status apply_impulse(const vector& impulse, const vector& point, Real radius = 0) {
    return push_near(detail::validate_push(impulse, detail::bad_impulse), impulse, point, radius,
                     false);
  }
  status apply_angular_impulse(const angular<Dim, Real>& impulse) {
    return push_all(detail::validate_push(impulse, detail::bad_impulse), {{}, impulse}, false);
  }
  /// Forces and torques are shared in the same way, and act throughout the next step.
  status apply_force(const vector& force) {
    return push_all(detail::validate_push(force, detail::bad_force), {force, {}}, true);
  }
  status apply_force(const vector& force, const vector& point, Real radius = 0) {
    return push_near(detail::validate_push(force, detail::bad_force), force, point, radius, true);
  }
  status apply_torque(const angular<Dim, Real>& torque) {
    return push_all(detail::validate_push(torque, detail::bad_torque), {{}, torque}, true);
  }

  /// The type of joint cannot change. Dents stay.
  status set_material(const jounce::material<Real>& to) { return set_material(to, everywhere); }
  /// Only where `inside(point)` is true, for points of the region that the lattice was made from.
  template <class Inside>
  status set_material(const jounce::material<Real>& to, Inside inside) {
    return change(detail::validate(to), [&](instance& soft, index piece) {
      const auto is_inside = as_made(soft, inside);
      return detail::change_material(soft, piece, bodies(), world().settings,
                                     bodies().soft_bodies.scratch.chosen, to,
                                     [&](const auto& a, const auto& b) {
                                       return is_inside(soft.made.origin + (a.rest + b.rest) / 2);
                                     });
    });
  }
  /// Only for the cells of one of a mesh's groups, and the joints among them.
  status set_group_material(std::uint16_t group, const jounce::material<Real>& to) {
    return change(detail::validate(to), [&](instance& soft, index piece) -> status {
      bool found = false;
      soft.each_cell(piece, [&](index cell) { found |= soft.cells[cell].group == group; });
      if (!found) return error{error_code::bad_value, "no cell of this body is in that group"};
      return detail::change_material(
          soft, piece, bodies(), world().settings, bodies().soft_bodies.scratch.chosen, to,
          [&](const auto& a, const auto& b) { return a.group == group && b.group == group; });
    });
  }
  /// Shifts mass among its cells until its centre is at this point of the region. A later density
  /// undoes it.
  status set_centre_of_mass(const vector& point) {
    return change(detail::validate_ball(point, Real(0)), [&](instance& soft, index piece) {
      const auto same = [](const vector& in_region) { return in_region; };
      return detail::shift_centre_of_mass(soft, piece, bodies(), world().settings,
                                          as_made(soft, same)(point));
    });
  }

  /// Grows or shrinks its rest shape along the region's axes. 1 is the size it was made at.
  status set_rest_scale(const vector& scale) { return set_rest_scale(scale, everywhere); }
  status set_rest_scale(Real scale) { return set_rest_scale(detail::splat<Dim>(scale)); }
  /// Only where `inside(point)` is true: a muscle.
  template <class Inside>
  status set_rest_scale(const vector& scale, Inside inside) {
    const bool in_range =
        detail::is_within(scale, 10) &&
        detail::maximum(scale, detail::splat<Dim>(detail::number<Real>(0.1))) == scale;
    return change(detail::require({{in_range, "scale must be from 0.1 to 10 along each axis"}}),
                  [&](instance& soft, index piece) {
                    return detail::change_scale(soft, piece,
                                                bodies().soft_bodies.scratch.old_scales, scale,
                                                as_made(soft, inside));
                  });
  }

  /// Takes every dent this share of the way back. Tears stay.
  status heal(Real share = 1) {
    return change(detail::require({{detail::is_share(share), "share must be from 0 to 1"}}),
                  [&](instance& soft, index piece) { detail::heal_dents(soft, piece, share); });
  }

  /// Draws it towards the shape that it was made in, wherever it is and however it is turned.
  status set_target_shape(const target_spring<Real>& spring = {}) {
    return set_target_shape(spring, [](cell_target<Dim, Real>&) {});
  }
  /// Towards another shape: `place(cell_target&)` may move each cell's target, or weaken it.
  template <class Place>
  status set_target_shape(const target_spring<Real>& spring, Place place) {
    return change(detail::validate(spring), [&](instance& soft, index piece) {
      const status placed =
          detail::set_targets(soft, piece, bodies().soft_bodies.scratch.targets, place);
      if (placed) steered(soft).target = spring;
      return placed;
    });
  }
  /// Holds the rotation of `pose()` at this, and leaves it free to wobble. `std::nullopt` lets go.
  status set_rotation_lock(const std::optional<rotation<Dim, Real>>& to) {
    return change(detail::validate_pose<Dim, Real>({}, to.value_or(rotation<Dim, Real>{})),
                  [&](instance& soft, index) { steered(soft).rotation_lock = to; });
  }

  /// Makes it face the other way along its own x axis, or back again, with its dents and target.
  status set_mirrored(bool to) {
    return change({}, [&](instance& soft, index piece) {
      return to == this->mirrored() ? status{} : detail::mirror_soft_body(world(), soft, piece);
    });
  }
  /// Puts it at rest with this `pose()`, with no dents, rest scale or mirroring. Tears stay.
  status reset(const jounce::pose<Dim, Real>& to) {
    return change(detail::validate_pose(to.position, to.rotation),
                  [&](instance& soft, index piece) {
                    if (const status scaled = set_rest_scale(1); !scaled) return scaled;
                    if (const status turned = set_mirrored(false); !turned) return turned;
                    detail::heal_dents(soft, piece, Real(1));
                    soft.each_joint(piece, [&](index joint) { soft.joints.forget_impulse(joint); });
                    soft.each_cell(piece, [&](index cell) {
                      bodies().poses[soft.slot(cell)].value = {soft.cells[cell].rest, {}};
                      bodies().stop(soft.slot(cell));
                      soft.cells[cell].strain = {};
                    });
                    return set_pose(to);
                  });
  }

  /// For all pieces that came from one soft body. It also fills any hole that is closed now.
  status set_pressure(Real pressure) {
    return change(detail::validate_pressure(pressure), [&](instance& soft, index) {
      return detail::inflate(soft, pressure) ? status{} : detail::no_memory;
    });
  }
  /// For all pieces that came from one soft body.
  status set_surface(const surface<Dim, Real>& to) {
    return change(detail::validate_surface(to),
                  [&](instance& soft, index) { soft.def.surface = to; });
  }
  /// For all pieces that came from one soft body.
  status set_linear_damping(Real per_second) {
    return change(detail::validate_linear_damping(per_second),
                  [&](instance& soft, index) { soft.def.linear_damping = per_second; });
  }
  /// For all pieces that came from one soft body.
  status set_gravity_scale(Real scale) {
    return change(detail::validate_gravity_scale(scale),
                  [&](instance& soft, index) { soft.def.gravity_scale = scale; });
  }
  /// For all pieces that came from one soft body.
  status set_filter(const filter& to) {
    return change({}, [&](instance& soft, index) { soft.def.filter = to; });
  }

  status wake() {
    return change(
        {}, [](instance&, index) {}, true);
  }

  [[nodiscard]] std::size_t snapshot_size() const { return write({}); }
  /// Writes all pieces of one soft body, and gives the bytes used.
  result<std::size_t> save(std::span<std::byte> to) const {
    return this->saved(write(to), to.size());
  }
  /// From a body that was made alike, in any world. See docs/snapshots.md.
  status restore(std::span<const std::byte> from) {
    return this->command({}, [&](const detail::soft_body_entry& where) {
      return detail::restore_single_body<Dim, Real>(world(), &bodies().instance(where.instance),
                                                    nullptr, from);
    });
  }

 private:
  template <int, class, class>
  friend class jounce::world;

  soft_body_ref(detail::world_state<Dim, Real>& s, soft_body_id id, detail::access mode)
      : base(s, id, mode) {}

  static bool everywhere(const vector& /*point*/) { return true; }

  /// For a test on points of the region, which is not mirrored.
  template <class Inside>
  auto as_made(const instance& soft, Inside& inside) const {
    return [&, mirrored = this->mirrored()](const vector& point) {
      return inside(mirrored ? soft.made.origin + detail::reflected(point - soft.made.origin)
                             : point);
    };
  }

  detail::piece_settings<Dim, Real>& steered(instance& soft) {
    soft.steer = detail::steer_pieces<Dim, Real>;
    return bodies().soft_bodies.handles[this->id().index];
  }

  void note_moved(instance& soft, index cell) {
    bodies().travels[soft.slot(cell)] = {};
    soft.box =
        detail::merged(soft.box, detail::bounds_around(bodies().position(soft.slot(cell)),
                                                       soft.surface_reach * soft.summary.growth));
  }

  [[nodiscard]] std::size_t write(std::span<std::byte> to) const {
    return this->look([&](const instance& soft, index) {
      return detail::save_single_body<Dim, Real>(world(), &soft, nullptr, to);
    });
  }

  /// Runs `action(instance, piece)`, which may return a status, and brings the patches up to date.
  template <class Action>
  status change(status arguments, Action action, bool only_loads = false) {
    return this->command(arguments, [&](const detail::soft_body_entry& where) -> status {
      instance& soft = bodies().instance(where.instance);

      if (const status done = detail::as_status([&] { return action(soft, where.piece); }); !done)
        return done;
      bodies().wake(soft.range.first);
      if (only_loads) return {};
      soft.disturb();
      detail::refresh_patches(world(), soft);
      return {};
    });
  }

  status push_all(status arguments, const motion& amount, bool lasting) {
    return change(
        arguments,
        [&](instance& soft, index piece) {
          return push(soft, whole(), amount, lasting, detail::cells_of_component(soft, piece));
        },
        lasting);
  }

  status push_near(status arguments, const vector& amount, const vector& point, Real radius,
                   bool lasting) {
    return change(
        detail::first_failure({arguments, detail::validate_ball(point, radius)}),
        [&](instance& soft, index piece) {
          const auto cells = detail::cells_near(soft, bodies(), piece, point, radius);
          const detail::cluster<Dim, Real> c = detail::measure(soft, bodies(), cells);
          return push(soft, c,
                      detail::acting_at(
                          amount, point - bodies().origins[soft.range.first].value - c.centre),
                      lasting, cells);
        },
        lasting);
  }

  template <class Cells>
  status push(instance& soft, const detail::cluster<Dim, Real>& c, const motion& amount,
              bool lasting, Cells each) {
    if (lasting && !soft.accelerations.resize(soft.range.count)) return detail::no_memory;
    const motion response = c.response(amount);
    each([&](index cell) {
      motion& pushed = lasting ? soft.accelerations[cell] : bodies().velocity(soft.slot(cell));
      pushed += detail::motion_of_cell(soft, bodies(), cell, c.centre, response);
      detail::keep_in_range(pushed);
    });
    return {};
  }
};

}  // namespace jounce::inline JOUNCE_ISA
