/// \file
/// The conformance checks of `read`, `apply`, `step_share` and `supports`.
#pragma once

#include <jounce/backend/conformance/trial.hpp>

namespace jounce::inline JOUNCE_ISA::detail::conformance {

auto crate(const auto& t, double height) {
  auto made = t.box(0.5, 0.25, t.place(0, height));
  made.motion = conformance_motion::dynamic;
  made.mass = 4;
  return made;
}

void fixed_body(auto& t) {
  t.situation = "a fixed body";
  const host_id id = t.add(t.ground());
  if (id == no_host) return;
  t.backend().apply(id, t.place(0, -100), t.about(1, 2, 3));
  if constexpr (requires { t.host().step(t.step_time); }) t.host().step(t.step_time);
  const auto state = t.read(id);
  t.expect_immovable(state);
  t.expect_at(state.velocity, {}, "it moves after apply");
  t.expect_at(state.acceleration, {}, "its acceleration must be 0");
}

void destroyed_body(auto& t) {
  t.situation = "a destroyed body";
  auto doomed = crate(t, 0);
  if (!t.options.dynamic)
    doomed.motion = t.options.kinematic ? conformance_motion::kinematic : conformance_motion::fixed;
  const host_id kept = t.add(t.box(1, 1, t.place(9, 0)));
  const host_id id = t.add(doomed);
  if (id == no_host) return;
  t.read(id);
  t.host().destroy(id);
  t.expect(!t.backend().read(id), "read must give nothing");
  t.expect_miss(t.drop(t.place(0, 1), 0.3));
  if (kept != no_host) t.read(kept);
  t.situation = "a body made just after another was destroyed";
  t.read(t.add(doomed));
  t.expect(!t.options.fresh_ids || !t.backend().read(id), "read takes it for the old one");
}

void disabled_body(auto& t) {
  t.situation = "a disabled body";
  const host_id id = t.add(crate(t, 0));
  t.read(id);
  t.host().disable(id);
  t.expect(!t.backend().read(id), "read must give nothing");
  t.expect_miss(t.drop(t.place(0, 1), 0.3));
}

void body_made_fixed(auto& t) {
  t.situation = "a moving body that is made fixed";
  auto made = crate(t, 0);
  made.velocity = t.place(2, 0);
  made.spin = t.about(0, 0, 1);
  const host_id id = t.add(made);
  t.host().make_fixed(id);
  const auto state = t.read(id);
  t.expect_immovable(state);
  t.expect(length(state.velocity) == 0 && magnitude(state.spin) == 0,
           "its velocity and spin must be 0, or it acts as a conveyor");
}

/// The spin that a torque gives in a second, from the principal moments.
template <int Dim, class Real>
angular<Dim, Real> response(const conformance_body<Dim, Real>& body,
                            const angular<Dim, Real>& torque) {
  const angular<Dim, Real> moments = body.moments();
  if constexpr (Dim == 2) {
    return torque / moments;
  } else {
    const vec<3, Real> own = inverse(body.rotation) * torque;
    return body.rotation * vec<3, Real>{own.x / moments.x, own.y / moments.y, own.z / moments.z};
  }
}

auto lopsided_crate(const auto& t) {
  auto made = crate(t, 3);
  made.rotation = t.turn(0.4, -0.3, 0.6);
  made.inertia = t.about(0.5, 0.9, 0.7) * squared(t.options.metre);
  if (t.options.offset_centres) made.centre_of_mass = t.size(0.3, -0.1, 0.2);
  return made;
}

void dynamic_body(auto& t) {
  t.situation = "a turned dynamic body with an offset centre of mass";
  auto made = lopsided_crate(t);
  made.velocity = t.place(1, -0.5, 0.25);
  made.spin = t.about(0.3, 0.2, -1);
  const host_id id = t.add(made);
  const auto state = t.read(id);
  t.expect_at(state.position, made.position + made.rotation * made.centre_of_mass,
              "read must give the position of the centre of mass");
  for (const auto& axis : {t.heading(1, 0), t.heading(0, 1)})
    t.expect_close(state.rotation * axis, made.rotation * axis, 1e-3, "the rotation is wrong");
  t.expect_at(state.velocity, made.velocity, "read must give the velocity of the centre of mass");
  t.expect_close(state.spin, made.spin, 1e-3, "read gives the wrong spin");
  t.expect_close(state.inverse_mass, 1 / made.mass, 1e-3, "the inverse mass is wrong");
  for (const auto& torque : {t.about(1, 0, 1), t.about(0, 1, 1), t.about(0, 0, 1)}) {
    t.expect_close(state.inverse_inertia * torque, response(made, torque),
                   magnitude(response(made, torque)) / 1000,
                   "the inverse inertia must be about the centre of mass, in world axes");
  }
  t.expect(state.awake, "read says that a moving body is asleep");
  const auto up = made.rotation * normalized(t.size(0, 1));
  auto query = t.drop(made.position + up * t.metres(1), 0.2);
  query.direction = -up;
  t.expect_hit(query, t.metres(0.75) - query.radius,
               {made.position + up * t.metres(0.25), up, id, false});
}

template <class T>
void pushed_body(T& t) {
  using real = typename T::real;
  const real dt = T::step_time;
  const auto gravity = t.place(1, -8);
  t.host().set_gravity(gravity);
  const auto made = lopsided_crate(t);
  const host_id id = t.add(made);
  t.situation = "a body in mid-air";
  const auto before = t.read(id);
  t.expect_at(before.acceleration, gravity, "the acceleration must be the host's gravity");

  t.situation = "one step after apply";
  const auto force = t.place(120, 60, -40);
  const auto torque = T::about(2, -3, 4) * squared(t.options.metre);
  t.backend().apply(id, force, torque);
  t.host().step(dt);
  const auto after = t.read(id);
  const auto gain = (force / made.mass + gravity) * dt;
  const auto spin = response(made, torque) * dt;
  t.expect_close(after.velocity, gain, length(gain) / 200,
                 "the velocity is wrong: the force must act for the whole step, substeps included");
  t.expect_close(after.spin, spin, magnitude(spin) / 100,
                 "the spin is wrong: the force acts at the centre of mass, the torque about it");
  real share = 1;
  if constexpr (has_step_share<typename T::backend_type, real>) share = t.backend().step_share();
  const auto moved = (after.position - before.position) / dt;
  t.expect_close(dot(moved, after.velocity) * inverse_or_zero(dot(after.velocity, after.velocity)),
                 share, 0.02, "step_share does not match how far the host moved it");

  t.situation = "two steps after apply";
  t.host().step(dt);
  t.expect_close(t.read(id).velocity, after.velocity + gravity * dt, length(gain) / 200,
                 "the force must act for one step only");
}

void locked_body(auto& t) {
  t.situation = "a body that may only turn";
  t.host().set_gravity(t.place(0, -10));
  const auto made = lopsided_crate(t);
  const host_id id = t.add(made);
  t.host().lock_position(id);
  const auto state = t.read(id);
  t.expect(state.inverse_mass > 0 && state.inverse_mass * made.mass * 1000000 < 1,
           "its inverse mass must be tiny but above 0, such as 1 / limits::heaviest");
  t.expect_at(state.acceleration, {}, "its acceleration must be 0");
  const auto torque = t.about(2, -3, 4) * squared(t.options.metre);
  const auto wanted = response(made, torque);
  t.expect_close(state.inverse_inertia * torque, wanted, magnitude(wanted) / 100,
                 "the inverse inertia is wrong");
  t.backend().apply(id, t.place(120, 60, -40), torque);
  t.host().step(t.step_time);
  t.expect_at(t.read(id).velocity, {}, "it moves after apply");
  t.expect_close(t.read(id).spin / t.step_time, wanted, magnitude(wanted) / 100,
                 "the spin is wrong after apply");
}

void sleeping_body(auto& t) {
  if (!t.options.sleeping) return;
  const auto gravity = t.place(0, -10);
  t.host().set_gravity(gravity);
  auto made = crate(t, 3);
  made.may_sleep = true;
  const host_id id = t.add(made);
  t.situation = "a body held still by apply for ten seconds";
  for (int i = 0; i < 600 && t.read(id).awake; ++i) {
    t.backend().apply(id, gravity * -made.mass, {});
    t.host().step(t.step_time);
  }
  if (!t.expect(!t.read(id).awake, "it never sleeps: apply must not restart the sleep timer"))
    return;
  t.situation = "apply on a sleeping body";
  const auto force = t.place(240, 0);
  t.backend().apply(id, force, {});
  t.host().step(t.step_time);
  const auto gain = (force / made.mass + gravity) * t.step_time;
  if (t.expect(t.read(id).awake, "it must wake"))
    t.expect_close(t.read(id).velocity, gain, length(gain) / 50, "it must feel just that force");
}

void supported_body(auto& t) {
  t.host().set_gravity(t.place(0, -10));
  const host_id ground = t.add(t.ground());
  const host_id lower = t.add(crate(t, 0.25));
  const host_id upper = t.add(crate(t, 0.75));
  const host_id flying = t.add(crate(t, 9));
  auto sensor = t.box(1, 1, t.place(0, 0.5));
  sensor.sensor = true;
  if (t.options.sensors) t.add(sensor);
  for (int i = 0; i < 30; ++i) t.host().step(t.step_time);

  t.situation = "supports of a box between the ground and another box";
  const auto found = t.supports(lower);
  const auto slop = t.metres(0.04);  // Hosts let bodies overlap, or keep them a skin apart.
  auto left = t.metres(0);
  auto right = left;
  bool loaded = false;
  for (const auto& each : found.answers()) {
    const bool above = each.other == upper;
    if (!t.expect(above || each.other == ground || each.other == no_host,
                  "`other` must be the solid body that it touches"))
      continue;
    t.expect_close(each.normal, t.heading(0, above ? -1 : 1), 0.02,
                   "the normal must point into the body asked about");
    t.expect_close(dot(each.point, t.heading(0, 1)), t.metres(above ? 0.5 : 0), slop,
                   "the point is not where they touch");
    t.expect_close(each.gap, t.metres(0), slop, "the gap is wrong");
    t.expect(each.friction > 0, "the friction is missing");
    loaded = loaded || above;
    if (!above) left = minimum(left, dot(each.point, t.heading(1, 0)));
    if (!above) right = maximum(right, dot(each.point, t.heading(1, 0)));
  }
  t.expect(loaded, "the box on top is left out");
  t.expect_close(right - left, t.metres(1), 3 * slop, "the points must span the box's base");
  t.situation = "supports of a body in mid-air";
  t.expect(t.supports(flying).answers().empty(), "there must be none");
}

void rejected_support(auto& t) {
  t.situation = "supports of a box whose contacts with the ground the game rejects";
  t.host().set_gravity(t.place(0, -10));
  const host_id ground = t.add(t.ground());
  const host_id id = t.add(crate(t, 0.24));
  t.host().reject_contacts(id, ground);
  for (int i = 0; i < 3; ++i) t.host().step(t.step_time);
  t.expect(t.supports(id).answers().empty(), "there must be none");
}

}  // namespace jounce::inline JOUNCE_ISA::detail::conformance
