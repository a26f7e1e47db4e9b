/// \file
/// Decides which stiff bodies ride on frames in this step.
/// Derivation: docs/math/frames.md.
#pragma once

#include <algorithm>

#include <jounce/world/collide/context.hpp>
#include <jounce/world/island/island_set.hpp>
#include <jounce/world/soft/carrying.hpp>
#include <jounce/world/soft/substep.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
class regime_chooser {
 public:
  /// `solved` has the last step's contacts.
  regime_chooser(const collision_context<Dim, Real>& context, vehicle_set<Dim, Real>& vehicles,
                 buffer<contact_point<Dim, Real>>& solved)
      : context_(context), bodies_(context.bodies), vehicles_(vehicles), solved_(solved) {}

  /// After contacts are found. A body that needs more substeps than the world takes anyway is
  /// carried once it is calm, until something is about to strike it. One that is stiffer than any
  /// substeps allow is carried unless it is being shattered or squashed. False if out of memory.
  [[nodiscard]] bool run() {
    bool any_stiff = false;
    bodies_.soft_bodies.instances.each([&](index, instance& soft) {
      const bool is_still_bending = soft.frames.crash_time > 0 && soft.summary.stiffening > 1 &&
                                    wobble_of(soft, bodies_) > 4 * calm_speed_of(soft);
      soft.frames.crash_time =
          maximum(soft.frames.crash_time - context_.step, is_still_bending ? context_.step : 0);
      any_stiff = any_stiff || is_stiff(soft) || soft.frames.has_true_forces;
      if (soft.frames.is_carried() && !soft.needs_frames() && !is_busy(soft, soft.made.spacing / 4))
        soft.disturb();
    });
    if (!any_stiff) return true;
    for (const point& p : context_.found) {
      const Real speed = p.closing_speed(bodies_);
      if (p.is_self || speed * context_.step <= maximum(p.gap, Real(0))) continue;
      strike(p.a, p.b, -p.normal * speed);
      strike(p.b, p.a, p.normal * speed);
      if (is_in_vice(p)) set_free(bodies_.instance_in(p.b));
    }
    vehicles_.all.each([&](index, vehicle<Dim, Real>& v) {
      v.each_wheel([&](const wheel<Dim, Real>& w) {
        strike_through(w, w.now.wall);
        strike_through(w, w.now.ground);
      });
    });

    bool complete = true;
    bodies_.soft_bodies.instances.each([&](index, instance& soft) {
      if (soft.sleep.asleep() || soft.frames.is_carried()) return;
      if (!is_stiff(soft) || !is_ready(soft)) {
        if (std::exchange(soft.frames.has_true_forces, false)) forget_forces(soft);
        return;
      }
      complete = carry(soft, bodies_) && complete;
      for (const index at : soft.patches) bodies_.patches[at].is_placed = false;
    });
    context_.found.erase_if([&](const point& p) { return is_idle(p); });
    return complete;
  }

 private:
  using instance = lattice_instance<Dim, Real>;
  using point = contact_point<Dim, Real>;
  using vector = vec<Dim, Real>;
  static constexpr Real crash_time = number<Real>(0.04);  ///< Seconds.

  [[nodiscard]] bool is_stiff(const instance& soft) const {
    return soft.needs_frames() ||
           (soft.summary.substep_rate > context_.settings.substep_rate && soft.can_be_carried());
  }

  /// Of all that would have to move with a slot. 0 for what cannot move.
  [[nodiscard]] Real inverse_mass_of_whole(index slot) const {
    if (const cell_patch<Dim, Real>* const patch = bodies_.patch_in(slot))
      slot = bodies_.cell_slot_of(*patch);
    if (!bodies_.is_cell(slot)) return bodies_.inverse_mass(slot);
    const instance& soft = bodies_.instance_in(slot);
    const index piece = soft.cells[soft.cell_at(slot)].piece;
    return soft.frames.is_carried()
               ? 1 / soft.frames.pieces[piece].mass
               : bodies_.inverse_mass(slot) / static_cast<Real>(soft.components[piece].count);
  }

  /// A wheel that meets a wall or its hard stop passes the blow on.
  void strike_through(const wheel<Dim, Real>& w, const wheel_hit<Dim, Real>& hit) {
    const Real closing = hit ? -dot(w.now.path, hit.normal) : 0;
    if (closing <= maximum(hit.length, Real(0))) return;
    strike(w.now.slot, hit.slot, hit.normal * (closing / context_.step));
    strike(hit.slot, w.now.slot, hit.normal * (-closing / context_.step));
  }

  /// Frees the cell or patch in `slot`, if the body in `other` comes at it too hard.
  void strike(index slot, index other, const vector& velocity) {
    const slot_owner owner = bodies_.whole_of(slot);
    if (owner.is != slot_owner::kind::cell) return;
    instance& soft = bodies_.instance(owner.at);
    if (soft.frames.crash_time >= crash_time ||
        soft.summary.substep_rate <= context_.settings.substep_rate)
      return;
    // The ceiling serves for a dent if it is within a few times of the true stiffness.
    if (soft.summary.stiffening > (soft.summary.yields ? 4 : 1)
            ? shatters(soft, slot, other, velocity)
            : dents(soft, slot, other, velocity))
      set_free(soft);
  }

  void set_free(instance& soft) const {
    if (soft.frames.is_carried()) soft.disturb();
    soft.frames.calm_time = -context_.step;
    soft.frames.crash_time = crash_time;
  }

  /// Those of its true stiffness would burst it, now that it has only that of the ceiling.
  void forget_forces(instance& soft) const {
    forget_warm_starts(soft);
    for (point& p : solved_) {
      if (soft.cell_at(p.a) < soft.cells.size() || soft.cell_at(p.b) < soft.cells.size())
        p.impulse = p.load = {};
    }
  }

  /// A mass M that meets a mass m of the body at a speed v presses it in by about 1.5 v sqrt(M / m)
  /// / r, where r is the substep rate that the joints need. The relaxation can make a shallow dent,
  /// but neither a bounce nor a crack.
  [[nodiscard]] bool dents(const instance& soft, index slot, index other,
                           const vector& velocity) const {
    const Real ratio =
        bodies_.inverse_mass(slot) / (inverse_mass_of_whole(slot) + inverse_mass_of_whole(other));
    const Real harmless = soft.summary.yields && !soft.summary.breaks
                              ? number<Real>(0.1)
                              : minimum(soft.summary.safe_strain, number<Real>(0.05));
    return number<Real>(1.5) * length(velocity) * square_root(ratio) >
           harmless * soft.made.spacing * soft.summary.substep_rate;
  }

  /// A brittle piece of mass m stores m (c e)^2 / 2 at its breaking strain e, with c the speed of
  /// sound, and a ninth of that in bending. A blow with a sixth of it is sure to go through.
  [[nodiscard]] bool shatters(const instance& soft, index slot, index other,
                              const vector& velocity) const {
    if (!soft.summary.breaks || soft.summary.yields) return false;
    const Real own = inverse_mass_of_whole(slot);
    const Real behind = is_joined(soft) ? 0 : minimum(own, inverse_mass_behind(soft, velocity));
    const Real both = behind + inverse_mass_of_whole(other);
    const Real most = squared_speed_of_sound(soft) * squared(soft.summary.safe_strain) / 6;
    return dot(velocity, velocity) * own > most * (both > 0 ? both : own);
  }

  /// Its modulus over its density.
  [[nodiscard]] Real squared_speed_of_sound(const instance& soft) const {
    const Real mass = soft.cells[soft.components[soft.main_component].first].mass;
    const Real per_modulus = soft.made.stiffness_per_modulus;
    return rate_of(soft.materials[0], mass / 2, per_modulus).stiffness * soft.made.cell_volume *
           squared(context_.settings.units_per_metre) / (per_modulus * mass);
  }

  [[nodiscard]] bool is_joined(const instance& soft) const {
    return std::any_of(soft.patches.begin(), soft.patches.end(), [&](index at) {
      return !bodies_.handles[bodies_.patches[at].handle.index].joints.empty();
    });
  }
  /// Of the heaviest thing, other than a soft body, that keeps it from going that `way`.
  [[nodiscard]] Real inverse_mass_behind(const instance& soft, const vector& way) const {
    Real least = never<Real>;
    for (const point& p : context_.found) {
      if (soft.cell_at(p.b) < soft.cells.size() && !bodies_.is_cell(p.a) && p.gap < p.radius / 4 &&
          2 * dot(p.normal, way) < -length(way))
        least = minimum(least, bodies_.inverse_mass(p.a));
    }
    return least;
  }
  /// Nothing resists a vice, and a frame could only sink into its jaws.
  [[nodiscard]] bool is_in_vice(const point& p) const {
    return p.gap < -p.radius / 8 && bodies_.inverse_mass(p.a) <= 0 && bodies_.is_cell(p.b) &&
           bodies_.instance_in(p.b).needs_frames() &&
           inverse_mass_behind(bodies_.instance_in(p.b), p.normal) <= 0;
  }
  [[nodiscard]] bool is_squashed(const instance& soft) const {
    return std::any_of(
        soft.joints.links.begin(), soft.joints.links.end(), [&](const link<Real>& joint) {
          return joint.alive &&
                 length(bodies_.between(joint.a, joint.b)) < number<Real>(0.95) * joint.rest_length;
        });
  }

  /// One that is not should find its true shape and fall asleep. But a car may be pushing, or
  /// idling on its wheels.
  [[nodiscard]] bool is_busy(const instance& soft, Real least_speed) const {
    const Real speed = soft.range.top_speed();
    const auto presses_on_it = [&](const point& p) {
      return (soft.cell_at(p.a) < soft.cells.size()) != (soft.cell_at(p.b) < soft.cells.size()) &&
             p.is_reported(bodies_);
    };
    for (const index at : soft.patches) {
      const buffer<index>& cars = bodies_.handles[bodies_.patches[at].handle.index].vehicles;
      // On its roof, a frame's rough contacts alone would keep it over the least speed.
      if (!cars.empty())
        return speed > 4 * least_speed || vehicles_.all[cars[0]].controls.throttle != 0 ||
               std::none_of(solved_.begin(), solved_.end(), presses_on_it);
    }
    return speed > least_speed;
  }

  /// For a body that is free.
  bool is_ready(instance& soft) const {
    if (soft.needs_frames()) return soft.frames.crash_time <= 0 && !is_squashed(soft);
    if (!is_busy(soft, soft.made.spacing) || !could_pass_for_rigid(soft)) return false;
    const bool is_calm = wobble_of(soft, bodies_) < calm_speed_of(soft);
    soft.frames.calm_time =
        minimum(soft.frames.calm_time + context_.step, is_calm ? Real(1) : Real(0));
    return soft.frames.calm_time > number<Real>(0.04);
  }

  /// Not a rope or a cloth, nor a body that its own weight would press in by a tenth of a spacing,
  /// were it to stand on one cell. That is about 4 g / r^2 for each of its cells.
  [[nodiscard]] bool could_pass_for_rigid(const instance& soft) const {
    const auto is_thin = [](const instance_cell<Dim, Real>& cell) { return cell.is_thin; };
    return 4 * length(context_.settings.gravity) * static_cast<Real>(soft.living_cells) <
               squared(soft.summary.substep_rate) * soft.made.spacing / 10 &&
           2 * static_cast<index>(std::count_if(soft.cells.begin(), soft.cells.end(), is_thin)) <=
               soft.cells.size();
  }

  /// A fast body finds contacts all round it, in case it is deflected. One that a blow would have
  /// freed will not be, so it needs none with the distant ground.
  [[nodiscard]] bool is_idle(const point& p) const {
    if (!bodies_.is_cell(p.b) || bodies_.inverse_mass(p.a) > 0) return false;
    const instance& soft = bodies_.instance_in(p.b);
    return soft.frames.is_carried() && !soft.needs_frames() && soft.pull <= 0 &&
           soft.accelerations.empty() &&
           p.gap > p.radius / 2 + context_.fall() +
                       maximum(p.closing_speed(bodies_) * context_.step, Real(0));
  }

  const collision_context<Dim, Real>& context_;
  body_manager<Dim, Real>& bodies_;
  vehicle_set<Dim, Real>& vehicles_;
  buffer<point>& solved_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
