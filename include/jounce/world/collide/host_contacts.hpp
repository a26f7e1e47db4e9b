/// \file
/// Turns the backend's answers into contacts.
#pragma once

#include <jounce/world/collide/broad_phase.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
constexpr bool is_unit(const vec<Dim, Real>& normal) {
  return is_within(dot(normal, normal) - 1, 0.02F);
}

/// Engines allow infinite friction, which the solver would multiply by a load of 0. NaN is kept.
template <class Real>
constexpr Real bounded_friction(Real friction) {
  return minimum(static_cast<Real>(limits::magnitude), friction);
}

/// Whether a contact or a cast's hit could be true.
template <class Answer>
constexpr bool is_possible_touch(const Answer& answer) {
  return is_point(answer.point) && is_unit(answer.normal) &&
         is_non_negative(bounded_friction(answer.surface.friction)) &&
         is_non_negative(answer.surface.restitution) && is_point(answer.surface.velocity) &&
         is_point(answer.surface.one_way);
}

/// A cast goes on through a one-way surface unless it comes from the solid side.
template <int Dim, class Real>
bool passes_through(const cast_query<Dim, Real>& query, const cast_hit<Dim, Real>& hit) {
  return hit.surface.one_way != vec<Dim, Real>{} &&
         (is_open_side(hit.surface.one_way, hit.normal) ||
          dot(query.origin - hit.point, hit.normal) <= 0);
}

/// Asks the backend for a cast, and discards an impossible answer.
template <int Dim, class Real, class Backend>
std::optional<cast_hit<Dim, Real>> cast_on_host(host_proxy_set<Dim, Real>& hosts, Backend& backend,
                                                const cast_query<Dim, Real>& query) {
  std::optional<cast_hit<Dim, Real>> hit = backend.cast(query);
  if (!hit) return hit;
  if (!is_possible_touch(*hit) || !is_sane(hit->distance)) {
    hosts.report({error_code::bad_backend,
                  "the backend's cast gave a number that is not finite, or a normal that is "
                  "not of unit length"});
    hit.reset();
    return hit;
  }
  hit->surface.friction = bounded_friction(hit->surface.friction);
  hit->distance = clamped(hit->distance, Real(0), query.length);
  if (!is_within(dot(hit->normal, hit->normal) - 1, sizeof(Real) == 4 ? 1e-6F : 1e-14F))
    hit->normal = normalized(hit->normal);
  hit->surface.one_way = hosts.one_way_of(hit->surface);
  if (!passes_through(query, *hit)) return hit;
  // A query can leave out only one body.
  if (query.ignored != no_host || hit->body == no_host) return std::nullopt;
  cast_query<Dim, Real> beyond = query;
  beyond.ignored = hit->body;
  return cast_on_host(hosts, backend, beyond);
}

/// Leaves what the backend has near these probes, which `box` holds, in `scratch.answers`.
template <int Dim, class Real, class Backend>
[[nodiscard]] bool ask_host(const collision_context<Dim, Real>& context, Backend& backend,
                            std::span<const probe<Dim, Real>> probes, const bounds<Dim, Real>& box,
                            const filter& asker) {
  context.scratch.answers.clear();
  if constexpr (has_contacts<Backend, Dim, Real>) {
    const contact_query<Dim, Real> query{
        probes, box,
        inflated(box, in_units(context.settings, context.settings.max_host_speed) * context.step),
        asker, context.step};
    if (!probes.empty()) backend.contacts(query, context.scratch.answers);
  }
  return context.scratch.answers.complete();
}

template <int Dim, class Real, class Backend>
class host_contacts {
 public:
  using vector = vec<Dim, Real>;
  using answer = contact<Dim, Real>;

  host_contacts(const collision_context<Dim, Real>& context, Backend& backend)
      : context_(context),
        bodies_(context.bodies),
        scratch_(context.scratch),
        backend_(backend),
        step_(context.step) {}

  /// For every active collider. False if out of memory.
  [[nodiscard]] bool find() {
    bodies_.hosts.all.each([&](index, const host_proxy<Dim, Real>& proxy) {
      if (proxy.fresh && !proxy.sleep.asleep())
        bodies_.hosts.unfreeze(proxy, bodies_);  // Its sleepers may have woken.
    });
    for (collider<Dim, Real>& c : scratch_.colliders) {
      if (!c.active) continue;
      if constexpr (!has_dynamic_bodies<Backend>) {
        if (is_clear(backend_, swept_box(context_, c), step_)) continue;
      }
      const index listed = scratch_.probes.size();
      const index placed = scratch_.surfels.size();
      if (!make_probes(context_, c, step_) || !find_for(c)) return false;
      scratch_.probes.truncate(listed);  // Nothing else needs those that were made just now.
      scratch_.sources.truncate(listed);
      scratch_.surfels.truncate(placed);
    }
    return complete_;
  }

 private:
  /// A spike may come to a face between its probes. So where one is found, a probe is moved there,
  /// and the backend is asked again.
  bool find_for(const collider<Dim, Real>& c) {
    collider<Dim, Real> moved = c;
    moved.first_probe = scratch_.probes.size();
    scratch_.second_looks.clear();
    if (!ask_and_take(c, has_open_faces(c))) return false;
    moved.probe_count = scratch_.second_looks.size();
    return moved.probe_count == 0 || ask_and_take(moved, false);
  }

  /// Whether it is a box with room between the probes on its edges. One that is well rounded has
  /// little.
  [[nodiscard]] bool has_open_faces(const collider<Dim, Real>& c) const {
    if (c.owner.is != slot_owner::kind::rigid) return false;
    const rigid_body<Dim, Real>& body = bodies_.rigids[c.owner.at];
    const vector& half = body.def.shape.half_extents;
    return Dim == 2 ? maximum(half.x, half.y) > 24 * body.sphere_radius
                    : tiling::least(half) > body.def.shape.radius;
  }

  /// `for_box` adds a probe that finds all that is near the box.
  bool ask_and_take(const collider<Dim, Real>& c, bool for_box) {
    buffer<probe<Dim, Real>>& asked = scratch_.asked;
    asked.clear();
    if (!asked.append(probes_of(scratch_, c))) return false;
    for (index i = 0; i < c.probe_count; ++i) {
      const probe_source<Dim, Real>& source = scratch_.sources[c.first_probe + i];
      if (source.surfel_count > 0)
        asked[i].margin = search_radius(asked[i], source) - asked[i].radius;
    }
    bounds<Dim, Real> box = c.probe_box;
    if (for_box) {
      const rigid_body<Dim, Real>& body = bodies_.rigids[c.owner.at];
      if (!asked.push({shape_pose(body, bodies_).position, asked[0].radius,
                       body.shape_radius() + asked[0].margin}))
        return false;
      box = merged(box,
                   bounds_around(asked.back().centre, asked.back().radius + asked.back().margin));
    }
    if (!ask_host(context_, backend_, asked.view(), box, filter_of(bodies_, c.owner))) return false;
    if (scratch_.answers.answers().empty()) return true;
    if (!group_answers(c)) return false;
    for (index i = 0; i < c.probe_count; ++i) {
      if (!scratch_.answers_by_probe[i].empty())
        take_answers(c, c.first_probe + i, scratch_.answers_by_probe[i]);
    }
    return complete_;
  }

  /// Of the host's surface at an answer, over its probe, in this step.
  [[nodiscard]] vector path_of(index asker, index slot, const answer& found) const {
    const host_proxy<Dim, Real>* const host = bodies_.proxy_in(slot);
    const vector own =
        host != nullptr ? velocity_at(velocity_of(host->state), found.point - host->state.position)
                        : vector{};
    return (own - scratch_.sources[asker].velocity) * step_;
  }

  /// Adds a probe against the answer's point, if that will come to one of the cell's faces aslant
  /// from the probe that found it.
  void look_again(index asker, index slot, const answer& found) {
    const probe<Dim, Real> sphere = scratch_.probes[asker];
    const probe_source<Dim, Real> source = scratch_.sources[asker];
    const cell_faces<Dim, Real> faces = faces_of(scratch_, bodies_, source);
    const vector centre = sphere.centre - source.lever;
    const auto met =
        faces.meet(found.point - centre, path_of(asker, slot, found),
                   sphere.margin - length(source.velocity) * step_, number<Real>(spike_share));
    if (!met || met->gap < -source.size / 2 || dot(met->normal, found.normal) < number<Real>(-0.98))
      return;
    for (const answer& other : scratch_.answers.answers()) {
      if (other.probe == found.probe && gap(sphere, other) < gap(sphere, found) &&
          is_under(sphere, found, other))
        return;  // It is a seam.
    }
    const surfel<Dim, Real> ball = faces.probe_at(*met);
    const probe<Dim, Real> moved{centre + ball.probe_centre(), ball.radius, sphere.margin};
    add_second_look(moved, source_on_face(source, ball), {found.normal, met->normal});
  }

  /// Likewise for a box, whose probes lie along its edges. A plane that they have met needs none.
  void look_again_for_box(const collider<Dim, Real>& c, index slot, const answer& found) {
    for (const answer& other : scratch_.answers.answers()) {
      if (other.probe != found.probe && other.body == found.body &&
          dot(other.normal, found.normal) > number<Real>(0.9999))
        return;
    }
    const rigid_body<Dim, Real>& body = bodies_.rigids[c.owner.at];
    const pose<Dim, Real> where = shape_pose(body, bodies_);
    const vector point = to_local(where, found.point);
    const vector path = inverse(where.rotation) * path_of(c.first_probe, slot, found);
    probe<Dim, Real> moved = scratch_.probes[c.first_probe];
    const auto hit = cast(body.box(), point, normalized(path), length(path), Real(0));
    if (!hit && nearest(body.box(), point).distance > moved.margin) return;
    const vector inner =
        body.def.shape.half_extents + splat<Dim>(body.def.shape.radius - moved.radius);
    moved.centre = where * clamped(hit ? hit->point : point, -absolute(inner), absolute(inner));
    const vector lever = moved.centre - bodies_.position(c.slot);
    add_second_look(
        moved,
        {c.slot, false, body.sphere_count, lever,
         velocity_at(expected_velocity(body, bodies_, step_), lever), moved.radius, moved.radius},
        {});
  }

  /// Unless the last is in the same place.
  void add_second_look(const probe<Dim, Real>& moved, const probe_source<Dim, Real>& source,
                       const second_look<Dim, Real>& reason) {
    if (!scratch_.second_looks.empty() && scratch_.sources.back().slot == source.slot &&
        length(scratch_.probes.back().centre - moved.centre) < source.size / 8)
      return;
    complete_ = complete_ && scratch_.second_looks.push(reason) && scratch_.probes.push(moved) &&
                scratch_.sources.push(source);
  }

  /// Whether an answer is for its probe to make a contact of. That of a moved probe is not if it
  /// shows a plane, which the probes that stay in place can meet, or the far side of a wall.
  [[nodiscard]] bool is_wanted(const collider<Dim, Real>& c, index slot, const answer& found) {
    if (found.probe == c.probe_count) {
      look_again_for_box(c, slot, found);
      return false;
    }
    const index asker = c.first_probe + found.probe;
    if (is_on_face(scratch_.sources[asker], bodies_)) {
      const Real agreement = dot(found.normal, scratch_.second_looks[found.probe].first_normal);
      return agreement < number<Real>(0.998) && agreement > number<Real>(-0.2);
    }
    if (scratch_.sources[asker].surfel_count == 0)
      return !is_hooked(scratch_.sources[asker], bodies_, found.normal);
    look_again(asker, slot, found);
    const vector driven = path_of(asker, slot, found) + scratch_.sources[asker].velocity * step_;
    return gap(scratch_.probes[asker], found) <= scratch_.probes[asker].margin + length(driven);
  }

  /// Leaves out the impossible, and bodies that a joint lets this one pass through.
  bool group_answers(const collider<Dim, Real>& c) {
    const std::span<const answer> answers = scratch_.answers.answers();
    buffer<index>& slots = scratch_.answer_slots;
    if (!slots.resize(answers.size())) return false;
    for (index i = 0; i < answers.size(); ++i) {
      slots[i] = no_index;
      if (answers[i].probe >= scratch_.asked.size() || !is_possible_touch(answers[i])) {
        bodies_.hosts.report(
            {error_code::bad_backend,
             "the backend's contacts gave a number that is not finite, a normal that "
             "is not of unit length, or no such probe"});
        continue;
      }
      const index slot = bodies_.hosts.slot_for(backend_, answers[i].body, bodies_);
      if (!context_.joined.contains(c.slot, slot) && is_wanted(c, slot, answers[i]))
        slots[i] = slot;
    }
    if constexpr (!casts_rays_only<Backend>) leave_out_near_misses(c);
    return scratch_.answers_by_probe.build(c.probe_count, [&](auto add) {
      for (index i = 0; i < answers.size(); ++i) {
        if (slots[i] != no_index) add(answers[i].probe, i);
      }
    });
  }

  /// The plane through the nearest point of a fast body would knock it aside as it only flies past.
  /// Such planes are left out unless the body does reach some probe, which may turn it anywhere.
  void leave_out_near_misses(const collider<Dim, Real>& c) {
    const std::span<const answer> answers = scratch_.answers.answers();
    buffer<index>& slots = scratch_.answer_slots;
    const auto unproven = [&](index i) -> host_proxy<Dim, Real>* {
      if (slots[i] == no_index || is_still(slots[i])) return nullptr;
      host_proxy<Dim, Real>* const host = bodies_.proxy_in(slots[i]);
      return host->aimed_at == c.slot ? nullptr : host;
    };
    for (index i = 0; i < answers.size(); ++i) {
      host_proxy<Dim, Real>* const host = unproven(i);
      if (host != nullptr && may_reach(c, answers[i], host->state)) host->aimed_at = c.slot;
    }
    for (index i = 0; i < answers.size(); ++i) {
      const host_proxy<Dim, Real>* const host = unproven(i);
      if (host != nullptr && crosses_plane(c, answers[i], host->state)) slots[i] = no_index;
    }
  }

  /// Of a probe in this step, as the body sees it.
  [[nodiscard]] vector path_past(index asker, const host_body<Dim, Real>& body) const {
    return (scratch_.sources[asker].velocity - body.velocity) * step_;
  }
  [[nodiscard]] bool crosses_plane(const collider<Dim, Real>& c, const answer& found,
                                   const host_body<Dim, Real>& body) const {
    const index asker = c.first_probe + found.probe;
    const vector path = path_past(asker, body);
    return length(path) > scratch_.probes[asker].radius / 2 &&
           gap(scratch_.probes[asker], found) < -dot(path, found.normal);
  }
  /// A cast is straight, so it says nothing of a body that swings towards the probe.
  bool may_reach(const collider<Dim, Real>& c, const answer& found,
                 const host_body<Dim, Real>& body) {
    const index asker = c.first_probe + found.probe;
    const Real skin = scratch_.probes[asker].radius * number<Real>(contact_skin);
    const Real swing = dot(cross(body.spin, found.point - body.position), found.normal) * step_;
    if (gap(scratch_.probes[asker], found) < skin || swing > skin) return true;
    const vector path = path_past(asker, body);
    return crosses_plane(c, found, body) && sweep(c, asker, path, length(path) + skin);
  }

  /// The nearest point of a surface that is still far off makes a poor plane: it would stop a fast
  /// sphere that is only passing a corner. So if one is in the way, a cast settles the matter.
  void take_answers(const collider<Dim, Real>& c, index asker, std::span<const index> mine) {
    const std::span<const answer> answers = scratch_.answers.answers();
    const probe<Dim, Real>& sphere = scratch_.probes[asker];
    const vector path = scratch_.sources[asker].velocity * step_;
    const Real skin = sphere.margin - length(path);
    const auto is_far = [&](index i) {
      return gap(sphere, answers[i]) > skin && is_still(scratch_.answer_slots[i]);
    };

    // A near plane that is hidden makes no contact, and the backend may have left out what lies
    // behind it, such as the rest of a ramp. That needs the cast too.
    bool in_doubt = false;
    bool needs_cast = false;
    if (length(path) > sphere.radius / 2) {
      for (const index i : mine) {
        if (in_doubt || gap(sphere, answers[i]) >= -dot(path, answers[i].normal)) continue;
        in_doubt = is_far(i);
        needs_cast = needs_cast || in_doubt ||
                     (sphere.margin > sphere.radius && is_still(scratch_.answer_slots[i]) &&
                      is_hidden(sphere, i, mine));
      }
    }
    const bool way_is_clear =
        needs_cast && !casts_rays_only<Backend> && !trace(c, asker, path) && in_doubt;
    for (const index i : mine) {
      if ((way_is_clear && is_far(i)) || is_hidden(sphere, i, mine)) continue;
      add(c, asker, scratch_.answer_slots[i], answers[i]);
    }
  }

  /// A surface that the probe only slides along does not count.
  std::optional<cast_hit<Dim, Real>> sweep(const collider<Dim, Real>& c, index asker,
                                           const vector& path, Real distance) {
    const probe<Dim, Real>& sphere = scratch_.probes[asker];
    return cast_on_host<Dim, Real>(
        bodies_.hosts, backend_,
        {sphere.centre, normalized(path), distance, sphere.radius * number<Real>(0.95),
         number<Real>(0.01), filter_of(bodies_, c.owner)});
  }

  /// Whether the sphere's path meets anything.
  bool trace(const collider<Dim, Real>& c, index asker, const vector& path) {
    const std::optional<cast_hit<Dim, Real>> hit =
        sweep(c, asker, path, scratch_.probes[asker].margin);
    if (!hit || hit->distance <= 0) return hit.has_value();
    const index slot = bodies_.hosts.slot_for(backend_, hit->body, bodies_);
    if (is_still(slot) && !context_.joined.contains(c.slot, slot))
      add(c, asker, slot, {0, hit->point, hit->normal, hit->body, hit->surface});
    return true;
  }

  /// Whether an answer's point is on or behind the plane of another.
  static bool is_under(const probe<Dim, Real>& sphere, const answer& found, const answer& other) {
    return dot(found.point - other.point, other.normal) <=
           sphere.radius / 10000 + 8 * std::numeric_limits<Real>::epsilon() * length(sphere.centre);
  }

  /// A point on or behind the plane of a nearer one cannot be reached. Such are the seams of a flat
  /// floor, which would otherwise trip whatever slides over them.
  [[nodiscard]] bool is_hidden(const probe<Dim, Real>& sphere, index i,
                               std::span<const index> mine) const {
    if (mine.size() == 1) return false;
    const std::span<const answer> answers = scratch_.answers.answers();

    const Real own_gap = gap(sphere, answers[i]);
    for (const index j : mine) {
      const Real other_gap = gap(sphere, answers[j]);
      if (j == i || other_gap > own_gap || (other_gap == own_gap && j > i)) continue;
      // A shape that the probe is inside does not hide the floor that both stand on.
      const bool as_one = scratch_.answer_slots[i] == scratch_.answer_slots[j] ||
                          (other_gap > -sphere.radius && is_still(scratch_.answer_slots[i]) &&
                           is_still(scratch_.answer_slots[j]));
      if (as_one && is_under(sphere, answers[i], answers[j]) &&
          bodies_.hosts.one_way_of(answers[j].surface) ==
              bodies_.hosts.one_way_of(answers[i].surface))
        return true;
    }
    return false;
  }

  void add(const collider<Dim, Real>& c, index asker, index slot, answer found) {
    // A moved probe is only near where a curve touches the face, so its own normal would be aslant.
    if (is_on_face(scratch_.sources[asker], bodies_)) {
      const vector normal = -scratch_.second_looks[asker - c.first_probe].face_normal;
      if (dot(normal, found.normal) > number<Real>(0.8)) found.normal = normal;
    }
    const meeting<Dim, Real> at{slot, normalized(found.normal), gap(scratch_.probes[asker], found)};
    const vector lever = lever_to(scratch_.sources[asker], bodies_, at);
    host_proxy<Dim, Real>* const host = bodies_.proxy_in(slot);
    const bool can_move = host != nullptr && host->is_dynamic();
    if (!can_move && bodies_.inverse_mass(scratch_.sources[asker].slot) <= 0) return;
    if (can_move && bodies_.inverse_mass(slot) <= 0) {
      const Real closing = -dot(scratch_.sources[asker].velocity, at.normal);
      if (closing > in_units(context_.settings, context_.settings.impact_speed) / 4 &&
          closing * step_ > at.gap)
        bodies_.hosts.wake(*host, bodies_);
    }
    surface<Dim, Real> touch = found.surface;
    touch.restitution = minimum(touch.restitution, Real(1));
    touch.one_way = bodies_.hosts.one_way_of(touch);
    complete_ =
        complete_ && context_.found.push(contact_at(scratch_.sources[asker], bodies_, at, lever,
                                                    touch, surface_of(bodies_, c.owner)));
  }

  static Real gap(const probe<Dim, Real>& sphere, const answer& found) {
    return dot(sphere.centre - found.point, found.normal) - sphere.radius;
  }

  /// Fixed, and not moving.
  [[nodiscard]] bool is_still(index slot) const {
    const host_proxy<Dim, Real>* const host = bodies_.proxy_in(slot);
    return host == nullptr || !(host->is_dynamic() || host->is_moving());
  }

  const collision_context<Dim, Real>& context_;
  body_manager<Dim, Real>& bodies_;
  collision_scratch<Dim, Real>& scratch_;
  Backend& backend_;
  Real step_;
  bool complete_ = true;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
