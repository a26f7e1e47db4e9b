/// \file
/// Decides which stiff bodies ride on frames in this step.
/// Derivation: docs/math/frames.md.
#pragma once

#include <algorithm>

#include <jounce/world/island/blows.hpp>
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
      : context_(context),
        bodies_(context.bodies),
        vehicles_(vehicles),
        solved_(solved),
        blows_(context) {}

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
    if (!blows_.list_supports()) return false;
    for (const point& p : context_.found) {
      const Real speed = p.closing_speed(bodies_);
      if (p.is_self || speed * context_.step <= maximum(p.gap, Real(0))) continue;
      strike(p.a, p.b, -p.normal * speed);
      strike(p.b, p.a, p.normal * speed);
      if (blows_.is_in_vice(p)) set_free(bodies_.instance_in(p.b));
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
    if (blows_.is_too_hard(soft, slot, other, velocity)) set_free(soft);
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
  blow_judge<Dim, Real> blows_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
