/// \file
/// The conformance checks of `cast` and `contacts`.
#pragma once

#include <array>

#include <jounce/backend/conformance/trial.hpp>

namespace jounce::inline JOUNCE_ISA::detail::conformance {

void flat_ground(auto& t) {
  t.add(t.box(10, 0.1, t.place(0, -1.5)));
  const host_id ground = t.add(t.ground());
  t.add(t.box(10, 0.1, t.place(0, -1.2)));
  const target below{t.place(1, 0, 2), t.heading(0, 1), ground};
  t.situation = "a ray at flat ground";
  t.expect_hit(t.drop(t.place(1, 0.5, 2), 0), t.metres(0.5), below);
  t.situation = "a sphere cast at flat ground";
  auto query = t.drop(t.place(1, 1, 2), 0.3);
  t.expect_hit(query, t.metres(1) - query.radius, below);
  t.situation = "a cast that stops short of the ground";
  query.length = t.metres(0.98) - query.radius;
  t.expect_miss(query);
  t.situation = "a cast that reaches the ground with its rim alone";
  query.length = t.metres(1.02) - query.radius;
  t.expect_hit(query, t.metres(1) - query.radius, below);
  t.situation = "a cast away from the ground";
  query.direction = t.heading(0, 1);
  t.expect_miss(query);
  t.situation = "a slanted cast at flat ground";
  query.direction = t.heading(3, -4);
  query.length = t.metres(2);
  query.origin = below.point + below.normal * query.radius - query.direction * t.metres(1);
  t.expect_hit(query, t.metres(1), below);
}

void edges_and_curves(auto& t) {
  const host_id kerb = t.add(t.box(1, 1, t.place(1, -1)));
  const host_id ball = t.add({.radius = t.metres(0.5), .position = t.place(-5, 0)});
  const auto slant = t.heading(-3, 4);
  t.situation = "a kerb's edge";
  if (t.has_radius) t.expect_hit(t.drop(t.place(-0.18, 1), 0.3), t.metres(0.76), {{}, slant, kerb});
  t.expect_miss(t.drop(t.place(-0.32, 1), 0.3));
  t.expect_contact(t.place(-0.06, 0.08), {{}, slant, kerb});
  t.situation = "a ball";
  const target shoulder{t.place(-5.3, 0.4), slant, ball};
  auto query = t.drop(shoulder.point + t.place(0, 1), 0.3);
  query.origin += slant * query.radius;
  t.expect_hit(query, t.metres(1), shoulder);
  t.expect_contact(shoulder.point + slant * t.metres(0.1), shoulder);
  t.situation = "a probe whose centre is inside a ball";
  t.expect_contact(shoulder.point - slant * t.metres(0.2), shoulder);
}

void starting_inside(auto& t) {
  const target top{t.place(0, 0), t.heading(0, 1), t.add(t.ground())};
  t.situation = "a cast that starts inside the ground";
  for (const double height : {0.1, -0.1}) {
    const auto query = t.drop(t.place(0, height), 0.3);
    if (t.metres(height) > query.radius) continue;
    const auto hit = t.backend().cast(query);
    if (!t.expect(hit.has_value(), "cast misses, but it must hit at distance 0")) continue;
    t.expect_at(hit->distance, t.metres(0), "the distance must be 0");
    const auto rim = query.origin + query.direction * query.radius;
    const bool cannot_tell = length(hit->point - rim) < length(hit->point);
    t.expect_touch(*hit, {cannot_tell ? rim : top.point, top.normal, top.body});
  }
  t.situation = "a probe that is within its margin of the ground";
  t.expect_contact(t.place(0, 0.14), top);
  t.situation = "a probe whose centre is on or in the ground";
  for (const double height : {0.0, -0.05, -0.3}) t.expect_contact(t.place(0, height), top);
}

void walls(auto& t) {
  const host_id ground = t.add(t.ground());
  auto wall = t.box(0.05, 2, t.place(0, 1));
  wall.rotation = wall.rotation * t.turn(0, 0, 0.3);
  t.add(wall);
  auto query = t.drop(t.place(0.1, 2.1), 0.2);
  query.length = t.metres(3);
  t.situation = "a cast at a steep wall, with no limit on steepness";
  const auto hit = t.backend().cast(query);
  t.expect(hit && hit->distance < t.metres(1.5), "cast misses a surface that it should hit");
  t.situation = "a cast past a steep wall to the floor (test `accepts` on each candidate)";
  query.min_facing = 0.5;
  t.expect_hit(query, t.metres(2.1) - query.radius, {t.place(0.1, 0), t.heading(0, 1), ground});
}

/// Puts `cover` over a patch of ground of its own, and sees whether queries pass through it.
void expect_passes(auto& t, double x, auto cover, const filter& bits, bool own = false) {
  const host_id ground = t.add(t.box(1, 0.5, t.place(x, -0.5)));
  cover.position = t.place(x, 0.6);
  const host_id covering = t.add(cover);
  auto query = t.drop(t.place(x, 1.5), 0.2);
  query.filter = bits;
  if (own) query.ignored = covering;
  const auto hit = t.backend().cast(query);
  if (t.expect(!hit || hit->distance > t.metres(1), "cast hits a shape that it must pass through"))
    t.expect_hit(query, t.metres(1.5) - query.radius, {t.place(x, 0), t.heading(0, 1), ground});
  t.expect(own || t.contacts_at(t.place(x, 0.75), bits).empty(),
           "contacts reports a shape that it must not");
}

void shapes_to_pass_through(auto& t) {
  const auto plain = t.box(0.5, 0.1, {});
  auto cover = plain;
  cover.sensor = true;
  t.situation = "a sensor";
  if (t.options.sensors) expect_passes(t, 0, cover, {});
  cover = plain;
  cover.motion = t.options.kinematic ? conformance_motion::kinematic : conformance_motion::dynamic;
  t.situation = "the caster's own shapes";
  if (t.options.kinematic || t.options.dynamic) expect_passes(t, 3, cover, {}, true);
  const auto with = [&](const filter& bits) {
    cover = plain;
    cover.filter = bits;
    return cover;
  };
  t.situation = "a shape whose category is not in the query's mask";
  if (t.options.categories) expect_passes(t, 6, with({.category = 4}), {.mask = 3});
  t.situation = "a shape whose mask leaves out the query's category";
  if (t.options.masks) expect_passes(t, 9, with({.mask = 3}), {.category = 4});
  t.situation = "a shape in the query's negative group";
  if (t.options.groups) expect_passes(t, 12, with({.group = -2}), {.group = -2});
}

void materials(auto& t) {
  t.situation = "a surface's material";
  auto ground = t.ground();
  ground.surface = {0.375, 0.25, t.place(t.options.belts ? 2 : 0, 0), 7};
  t.add(ground);
  const auto expect_surface = [&](const auto& found) {
    t.expect_at(found.velocity, ground.surface.velocity, "the belt's velocity is wrong");
    if (!t.options.materials) return;
    t.expect_close(found.friction, ground.surface.friction, 1e-3, "the friction is wrong");
    t.expect_close(found.restitution, ground.surface.restitution, 1e-3, "the restitution is wrong");
    t.expect(found.tag == ground.surface.tag, "the tag is wrong");
  };
  if (const auto hit = t.backend().cast(t.drop(t.place(0, 1), 0.3))) expect_surface(hit->surface);
  for (const auto& each : t.contacts_at(t.place(0, 0.1))) expect_surface(each.surface);
}

/// Far out, floats are further apart than a cast is long.
void far_ground(auto& t) {
  if (t.options.far_distance <= 0) return;
  t.situation = "ground far from the origin";
  for (int i = 0; i < 16; ++i) {
    const double out = static_cast<double>(t.options.far_distance) + 4.137 * i;
    const auto top = t.place(out, out, -out);
    const target wanted{top, t.heading(0, 1), t.add(t.box(0.05, 0.05, top - t.place(0, 0.05)))};
    if (wanted.body != no_host)
      t.expect_at(t.read(wanted.body).position, top - t.place(0, 0.05), "read loses precision");
    auto query = t.drop(top + t.place(0, 0.1), 0);
    query.length = t.metres(0.11);
    t.expect_hit(query, t.metres(0.1), wanted);
    t.expect_contact(top + t.place(0, 0.12), wanted);
  }
}

void moving_ground(auto& t) {
  if (!t.options.kinematic) return;
  auto deck = t.ground();
  deck.motion = conformance_motion::kinematic;
  deck.velocity = t.place(0, 30);
  deck.spin = t.about(0.02, 0.5, 0.05);
  const target top{t.place(0, 0), t.heading(0, 1), t.add(deck), false};
  t.situation = "moving ground";
  const auto query = t.drop(t.place(0, 1), 0.3);
  t.expect_hit(query, t.metres(1) - query.radius, top);
  if (const auto hit = t.backend().cast(query))
    t.expect_at(hit->surface.velocity, {}, "surface.velocity must leave out the body's velocity");
  const auto state = t.read(top.body);
  t.expect_at(state.velocity, deck.velocity, "read gives the wrong velocity");
  t.expect_close(state.spin, deck.spin, 1e-3, "read gives the wrong spin");
  t.expect_immovable(state);
  t.situation = "fast ground that will reach a probe in this step (see wide_bounds and range)";
  t.expect_contact(t.place(0, 0.6), top);
}

/// Engines' own sweeps lose precision here, and boxes round the shapes cull nothing.
void large_turned_box(auto& t) {
  constexpr std::uint32_t count = 200;
  auto slab = t.box(50, 1, t.place(3, -2, 1));
  slab.rotation = t.turn(0.2, 0.7, 0.3);
  const host_id id = t.add(slab);
  const auto up = slab.rotation * normalized(t.size(0, 1));
  const auto spot = [&](std::uint32_t i) {
    return slab.position + slab.rotation * t.size(0.45 * i - 45, 1, 0.9 * (i * 37 % 100) - 45);
  };
  t.situation = "casts at a large turned box";
  for (std::uint32_t i = 0; i < count; ++i) {
    auto query = t.drop({}, i % 2 == 0 ? 0.3 : 0);
    query.direction = normalized(slab.rotation * t.size(0.1 * (i % 7) - 0.3, -1, 0.1));
    query.origin = spot(i) + up * query.radius - query.direction * t.metres(0.4);
    t.expect_hit(query, t.metres(0.4), {spot(i), up, id});
  }
  if (!t.answers_contacts) return;
  t.situation = "a batch of probes over a large turned box";
  std::array<decltype(t.probe_at(up)), count> probes{};
  std::array<int, count> answers{};
  const auto in_range = [](std::uint32_t i) { return i % 50 == 49 || (i < 60 && i % 3 == 0); };
  for (std::uint32_t i = 0; i < count; ++i)
    probes[i] = t.probe_at(spot(i) + up * t.metres(in_range(i) ? 0.12 : 5));
  for (const auto& each : t.contacts(probes)) {
    if (!t.expect(count > each.probe, "a contact's probe is not an index into the batch")) return;
    t.expect_touch(each, {spot(each.probe), up, id});
    ++answers[each.probe];
  }
  for (std::uint32_t i = 0; i < count; ++i)
    t.expect(!in_range(i) || answers[i] == 1, "a probe in range must get exactly one contact");
}

void two_surfaces(auto& t) {
  if (!t.answers_contacts) return;
  t.situation = "a probe in a corner between two shapes";
  t.add(t.ground());
  t.add(t.box(1, 1, t.place(1, 1)));
  auto sum = t.place(0, 0);
  for (const auto& each : t.contacts_at(t.place(-0.1, 0.1))) sum += each.normal;
  t.expect_close(sum, t.heading(-1, 0) + t.heading(0, 1), 0.04,
                 "contacts must report each shape once, not just the nearest");
}

}  // namespace jounce::inline JOUNCE_ISA::detail::conformance
