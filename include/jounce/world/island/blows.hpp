/// \file
/// Judges whether a blow or a squeeze is more than a body's frames can take.
/// Derivation: docs/math/frames.md.
#pragma once

#include <algorithm>

#include <jounce/world/collide/context.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
class blow_judge {
 public:
  using instance = lattice_instance<Dim, Real>;
  using point = contact_point<Dim, Real>;
  using vector = vec<Dim, Real>;

  explicit blow_judge(const collision_context<Dim, Real>& context)
      : context_(context), bodies_(context.bodies), supports_(context.scratch.suspects) {}

  /// Before the rest. False if out of memory.
  [[nodiscard]] bool list_supports() {
    supports_.clear();
    for (index i = 0; i < context_.found.size(); ++i) {
      const point& p = context_.found[i];
      if (p.gap >= p.radius / 4 || bodies_.is_cell(p.a) || !bodies_.is_cell(p.b)) continue;
      const instance& soft = bodies_.instance_in(p.b);
      if (soft.summary.stiffening > 1 && !supports_.push({soft.range.first, i})) return false;
    }
    sort_keys(supports_);
    return true;
  }

  /// For the cell or patch in `slot`, which the body in `other` meets at `velocity`. The ceiling
  /// serves for a dent if it is within a few times of the true stiffness.
  [[nodiscard]] bool is_too_hard(const instance& soft, index slot, index other,
                                 const vector& velocity) const {
    return soft.summary.stiffening > (soft.summary.yields ? 4 : 1)
               ? shatters(soft, slot, other, velocity)
               : dents(soft, slot, other, velocity);
  }

  /// Nothing resists a vice, and a frame could only sink into its jaws.
  [[nodiscard]] bool is_in_vice(const point& p) const {
    return p.gap < -p.radius / 8 && bodies_.inverse_mass(p.a) <= 0 && bodies_.is_cell(p.b) &&
           bodies_.instance_in(p.b).needs_frames() &&
           inverse_mass_behind(bodies_.instance_in(p.b), p.normal) <= 0;
  }

 private:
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
    for (const contact_key& key : keys_of(supports_.view(), soft.range.first)) {
      const point& p = context_.found[key.contact];
      if (2 * dot(p.normal, way) < -length(way)) least = minimum(least, bodies_.inverse_mass(p.a));
    }
    return least;
  }

  const collision_context<Dim, Real>& context_;
  const body_manager<Dim, Real>& bodies_;
  buffer<contact_key>& supports_;  ///< The close contacts of stiff bodies, by their first slot.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
