/// \file
/// Two ways in which a host's body does not move as its proxy did, and the cure for each.
#pragma once

#include <utility>

#include <jounce/backend/queries.hpp>
#include <jounce/math/motion.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
motion<Dim, Real> velocity_of(const host_body<Dim, Real>& body) {
  return {body.velocity, body.spin};
}

/// The impulse that changes a dynamic body's velocity by this much. An axis that is locked counts
/// as very heavy.
template <int Dim, class Real>
motion<Dim, Real> impulse_for(const host_body<Dim, Real>& body, const motion<Dim, Real>& change) {
  const inertia<Dim, Real> least = round_inertia<Dim>(largest_moment(body.inverse_inertia) / 10000);
  return {change.linear * inverse_or_zero(body.inverse_mass),
          inverted(body.inverse_inertia + least) * change.angular};
}

/// The host spreads one force over its step, so its body travels (v0 + share (v1 - v0)) dt, while
/// the proxy goes wherever the substeps take it. Left alone, the difference stops a ball in
/// mid-air, and damps a pendulum or winds it up.
///
/// So the host is lent a velocity, the lead, and pays it back in the next step:
///
///     lead = travel / dt - (v0 + share (v1 - v0))
///
/// That carries it share lead dt further in this step and (1 - share) lead dt in the next, which
/// closes the difference. Meanwhile the proxy goes on from its own velocity and place.
template <int Dim, class Real>
motion<Dim, Real> lead_for(const motion<Dim, Real>& mean, const motion<Dim, Real>& first,
                           const motion<Dim, Real>& last, Real share) {
  return mean - first - (last - first) * share;
}

/// The force, or the torque, with which the host was seen to keep a body still. `Load` is a vector
/// or a number.
template <class Load, class Real>
class hold_part {
 public:
  [[nodiscard]] bool holds() const { return strength_ > 0; }

  /// All are impulses over the last step: we gave the body `pushed`, the host gave it `surprise`
  /// more than the solve did, and it has `gained` so much of its `momentum`.
  void learn(const Load& pushed, const Load& surprise, const Load& gained, const Load& momentum,
             Real step) {
    const Load resisted = given_ + surprise;
    const Real size = magnitude(resisted);
    // The host's part must be large beside ours, which drag is not, and beside what the body did,
    // which thrust and collisions are not.
    if (2 * size <= magnitude(pushed) || size * size <= 2 * absolute(dot(resisted, gained))) {
      *this = {};
      return;
    }
    // A rope's pull turns as the body swings. If it turns while the body is still, more holds it.
    const Real fade = 1 / (1 + step / memory);
    const Real turned = holds() ? magnitude(across(resisted)) : 0;
    side_strength_ = maximum(growth * turned / step, side_strength_ * fade);
    if (side_strength_ * step < 2 * growth * magnitude(across(momentum))) side_strength_ = 0;
    strength_ = maximum(growth * size / step, strength_ * fade);
    direction_ = resisted / size;
  }

  /// Of a velocity, the part that it does not resist.
  [[nodiscard]] Load free_part(const Load& whole) const {
    return !holds() ? whole : side_strength_ > 0 ? Load{} : across(whole);
  }

  void begin_step() { given_ = {}; }
  void begin_substep() {
    along_ = 0;
    sideways_ = {};
  }

  /// Brings a velocity or spin back towards `wanted`, in a substep of `h` seconds.
  template <class InverseMass>
  void resist(const InverseMass& inverse_mass, const Load& wanted, Load& now, Real h,
              bool two_way) {
    const auto needed = [&](const Load& axis) {
      return dot(axis, wanted - now) * inverse_or_zero(dot(axis, inverse_mass * axis));
    };
    const auto give = [&](const Load& impulse) {
      now += inverse_mass * impulse;
      given_ += impulse;
    };
    const Real most = strength_ * h;
    const Real along = clamped(along_ + needed(direction_), two_way ? -most : 0, most);
    give(direction_ * (along - std::exchange(along_, along)));

    const Load slip = across(wanted - now);
    Load sideways = sideways_ + slip * needed(slip);
    sideways =
        sideways * minimum(side_strength_ * h * inverse_or_zero(magnitude(sideways)), Real(1));
    give(sideways - std::exchange(sideways_, sideways));
  }

  /// Saves or loads it: see snapshot/archive.hpp.
  template <class Archive>
  void transfer(Archive& archive) {
    archive(direction_, strength_, side_strength_, given_, along_, sideways_);
  }

 private:
  static constexpr Real growth = 4;  ///< Strength over what was seen.
  static constexpr Real memory = 1;  ///< Seconds, so that it is ready for the next bounce.

  [[nodiscard]] Load across(const Load& whole) const {
    return whole - direction_ * dot(direction_, whole);
  }

  Load direction_{};
  Real strength_ = 0;
  Real side_strength_ = 0;
  Load given_{};    ///< The impulse in this step.
  Real along_ = 0;  ///< And in this substep.
  Load sideways_{};
};

/// Stands in for whatever keeps a body still when it is pushed, if the backend does not say: the
/// host's own joints, or contacts without `supports`. Otherwise a light plank would seem to give
/// way under any load.
///
/// It resists only where the host was seen to, so a plank on ropes still swings; it never drives
/// the body; and it is at most a few times as strong as was seen, so a wrong guess does little
/// harm and lasts for one step.
template <int Dim, class Real>
struct unseen_hold {
  hold_part<vec<Dim, Real>, Real> force{};
  hold_part<angular<Dim, Real>, Real> torque{};

  [[nodiscard]] bool holds() const { return force.holds() || torque.holds(); }

  /// `pushed` is our impulse over the last step, which was to take the body's velocity from
  /// `before` to `expected`.
  void learn(const host_body<Dim, Real>& body, const motion<Dim, Real>& pushed,
             const motion<Dim, Real>& before, const motion<Dim, Real>& expected, Real step) {
    const motion<Dim, Real> surprise = impulse_for(body, velocity_of(body) - expected);
    const motion<Dim, Real> gained = impulse_for(body, velocity_of(body) - before);
    const motion<Dim, Real> momentum = impulse_for(body, velocity_of(body));
    force.learn(pushed.linear, surprise.linear, gained.linear, momentum.linear, step);
    torque.learn(pushed.angular, surprise.angular, gained.angular, momentum.angular, step);
  }

  /// A floor or a rope acts one way. A load that is off centre may be on either side.
  void resist(const host_body<Dim, Real>& body, motion<Dim, Real>& velocity, Real h) {
    force.resist(body.inverse_mass, body.velocity, velocity.linear, h, false);
    torque.resist(body.inverse_inertia, body.spin, velocity.angular, h, true);
  }

  /// The part of a lead that the host would not swallow.
  [[nodiscard]] motion<Dim, Real> free_part(const motion<Dim, Real>& lead) const {
    return {force.free_part(lead.linear), torque.free_part(lead.angular)};
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
