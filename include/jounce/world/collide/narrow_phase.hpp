/// \file
/// The contacts between two of the world's own bodies, or within one.
#pragma once

#include <jounce/world/collide/self_contact.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Reads the bodies and writes only its `search`, so several can run at once. Both colliders of a
/// pair need their probes.
template <int Dim, class Real>
class narrow_phase {
 public:
  using vector = vec<Dim, Real>;

  /// Only the thread that steps the world `may_allocate`.
  narrow_phase(const collision_context<Dim, Real>& context, contact_search<Dim, Real>& search,
               bool may_allocate)
      : bodies_(context.bodies),
        scratch_(context.scratch),
        search_(search),
        gravity_(context.settings.gravity),
        step_(context.step),
        fall_(context.fall()),
        may_allocate_(may_allocate) {}

  /// Lattice instances are listed first. A ball's one probe is exact, so nothing needs to ask it in
  /// return.
  void run(std::span<const body_pair> pairs) {
    search_.found.clear();
    search_.complete = true;
    for (const body_pair& pair : pairs) {
      const collider<Dim, Real>& a = scratch_.colliders[pair.a];
      const collider<Dim, Real>& b = scratch_.colliders[pair.b];
      if (&a != &b) find_swallowed(a, b);
      if (&a != &b) find_swallowed(b, a);
      if (b.owner.is == slot_owner::kind::cell) {
        if (&a != &b || may_touch_itself(scratch_, bodies_, a, step_)) cells_with_cells(a, b);
        continue;
      }
      const bool only_a_asks = a.owner.is == slot_owner::kind::cell || is_ball(a);
      if (!only_a_asks) probes_with_rigid(b, a);
      if (only_a_asks || !is_ball(b)) probes_with_rigid(a, b);
    }
  }

 private:
  [[nodiscard]] bool is_ball(const collider<Dim, Real>& c) const {
    return bodies_.rigids[c.owner.at].def.shape.half_extents == vector{};
  }

  [[nodiscard]] vector outward(index slot) const {
    return outward_at(bodies_.instance_in(slot), bodies_, slot);
  }

  /// What is wholly inside a soft body touches none of its edge cells. The nearest is its way out.
  void find_swallowed(const collider<Dim, Real>& inner, const collider<Dim, Real>& outer) {
    const bool fits = minimum(inner.box.lower, outer.box.lower) == outer.box.lower &&
                      maximum(inner.box.upper, outer.box.upper) == outer.box.upper;
    if (outer.owner.is != slot_owner::kind::cell || !fits || !interpenetrate(bodies_, inner, outer))
      return;
    const lattice_instance<Dim, Real>& soft = bodies_.instance(outer.owner.at);
    const index middle = middle_slot(bodies_, inner);
    contact_point<Dim, Real> exit{.b = middle, .gap = -never<Real>, .is_inverted = true};
    for (index cell = 0; cell < soft.range.count; ++cell) {
      const vector way = bodies_.between(middle, soft.slot(cell));
      if (!soft.cells[cell].on_edge || soft.cells[cell].piece == no_index ||
          -length(way) <= exit.gap)
        continue;
      exit.a = soft.slot(cell);
      exit.normal = normalized(way);
      exit.gap = -length(way);
    }
    if (exit.a != ground_slot && is_behind(outward(exit.a), -exit.normal)) add(exit);
  }

  void add(const contact_point<Dim, Real>& point) {
    const bool allowed = may_allocate_ || search_.found.has_room(search_.found.size() + 1);
    search_.complete = allowed && search_.found.push(point) && search_.complete;
  }

  /// Either of two cells may fall while the other is held up. In a long step that is many radii,
  /// and a margin of it all round would make a contact of every pair.
  struct cell_margin {
    Real fall = 0;  ///< As much of it as is allowed for all round.
    vector drop{};  ///< The rest, along gravity.
  };
  [[nodiscard]] cell_margin margin_for(const lattice_instance<Dim, Real>& soft,
                                       bool with_itself) const {
    const Real fall = minimum(fall_, soft.made.radius / 4);
    const bool is_one_piece =
        with_itself && soft.components[soft.main_component].count == soft.living_cells;
    return {fall, fall_ > fall && !is_one_piece ? normalized(gravity_) * (fall_ - fall) : vector{}};
  }

  void cells_with_cells(const collider<Dim, Real>& a, const collider<Dim, Real>& b) {
    const bool same = &a == &b;
    const index most = a.probe_count + (same ? 0 : b.probe_count);
    if (!(may_allocate_ || search_.boxes.has_room(most)) || !search_.boxes.reset(most)) {
      search_.complete = false;
      return;
    }
    const lattice_instance<Dim, Real>& soft_a = bodies_.instance(a.owner.at);
    const cell_margin margin = margin_for(soft_a, same);
    const vector drift = (soft_a.range.velocities.lower + soft_a.range.velocities.upper) / 2;
    const auto list_cells = [&](const collider<Dim, Real>& from, const bounds<Dim, Real>& within,
                                Real team) {
      for (index i = from.first_probe; i < from.first_probe + from.probe_count; ++i) {
        const probe_source<Dim, Real>& cell = scratch_.sources[i];
        const vector centre = scratch_.probes[i].centre - cell.lever;
        if (cell.number > 0 ||
            (same
                 ? cell.buried
                 : !overlap(bounds_around(centre, cell.reach + scratch_.probes[i].margin), within)))
          continue;
        const vector end = centre + (cell.velocity - drift) * step_;
        const bounds<Dim, Real> path = swept_bounds(
            centre, end, cell.reach + cell.size * number<Real>(contact_skin / 2) + margin.fall);
        search_.boxes.add(merged(path, {path.lower + margin.drop, path.upper + margin.drop}), i,
                          team);
      }
    };
    list_cells(a, b.box, same ? 0 : 1);
    if (!same && search_.boxes.size() > 0) list_cells(b, a.box, -1);
    search_.boxes.each_pair([&](index i, index j) {
      if (same ? j < i : j - a.first_probe < a.probe_count) std::swap(i, j);
      if (same)
        cells_of_one_instance(soft_a, i, j, margin);
      else if (meet_as_balls(i, j))
        ball_with_ball(i, j, scratch_.sources[i].size, scratch_.sources[j].size, false, margin);
      else
        hull_with_hull(i, j, false, margin);
    });
  }

  /// Faces cannot keep strings or sheets from slipping through each other.
  [[nodiscard]] bool meet_as_balls(index i, index j) const {
    const auto is_ball = [&](index at) {
      const probe_source<Dim, Real>& cell = scratch_.sources[at];
      if (cell.surfel_count <= 1) return cell.surfel_count == 0;
      const cell_faces<Dim, Real> faces = faces_of(scratch_, bodies_, cell);
      return faces.soft.cells[faces.cell].is_thin &&
             (4 * scratch_.probes[at].radius < cell.size ||
              (Dim == 3 && faces.soft.cells[faces.cell].neighbours <= 2));
    };
    return is_ball(i) && is_ball(j);
  }

  /// Faces that look the same way never meet. Their cells are kept from being crushed together as
  /// balls, a little under a spacing wide so that a fresh tear is not an overlap.
  void cells_of_one_instance(const lattice_instance<Dim, Real>& soft, index i, index j,
                             const cell_margin& margin) {
    if (are_bonded(soft, i, j)) return;
    const probe_source<Dim, Real>& a = scratch_.sources[i];
    const probe_source<Dim, Real>& b = scratch_.sources[j];
    const bool is_self = component_of(soft, i) == component_of(soft, j);
    if (is_self && keep_their_distance(soft, a, b)) return;
    const bool are_alike =
        a.surfel_count > 0 && b.surfel_count > 0 && dot(outward(a.slot), outward(b.slot)) > 0;
    // Between cells that do not turn, only a push along the line of centres is no couple.
    if (!meet_as_balls(i, j) && !(is_self && (are_alike || !soft.cells_turn())))
      return hull_with_hull(i, j, is_self, margin);
    const Real shrink =
        number<Real>(0.49) * soft.made.spacing / soft.made.radius * closeness(soft, i, j);
    ball_with_ball(i, j, a.size * shrink, b.size * shrink, is_self, margin);
  }

  /// Whether two cells were made well apart, and will be hardly nearer after this step.
  [[nodiscard]] bool keep_their_distance(const lattice_instance<Dim, Real>& soft,
                                         const probe_source<Dim, Real>& a,
                                         const probe_source<Dim, Real>& b) const {
    const instance_cell<Dim, Real>& from = soft.cells[soft.cell_at(a.slot)];
    const vector made = soft.cells[soft.cell_at(b.slot)].rest - from.rest;
    vector scaled;
    for (int axis = 0; axis < Dim; ++axis) scaled[axis] = made[axis] * from.scale[axis];
    const vector now = bodies_.between(a.slot, b.slot);
    const Real least =
        dot(now, now) + 2 * step_ * minimum(dot(now, b.velocity - a.velocity), Real(0));
    return dot(made, made) > number<Real>(1.7) * squared(soft.made.spacing) &&
           least > number<Real>(0.8) * dot(scaled, scaled);
  }

  /// Thin cells can be made under a spacing apart, and are that much smaller to each other.
  [[nodiscard]] Real closeness(const lattice_instance<Dim, Real>& soft, index i, index j) const {
    const auto rest = [&](index probe) {
      return soft.cells[soft.cell_at(scratch_.sources[probe].slot)].rest;
    };
    const Real apart = length(rest(i) - rest(j)) / soft.made.spacing;
    return apart < number<Real>(0.99) ? apart : 1;
  }

  [[nodiscard]] index component_of(const lattice_instance<Dim, Real>& soft, index probe) const {
    return soft.cells[soft.cell_at(scratch_.sources[probe].slot)].piece;
  }

  /// Nearly all that are asked about are neighbours, so those are tried without a branch each.
  [[nodiscard]] JOUNCE_INLINE bool are_bonded(const lattice_instance<Dim, Real>& soft, index i,
                                              index j) const {
    const index a = soft.cell_at(scratch_.sources[i].slot);
    const index b = soft.cell_at(scratch_.sources[j].slot);
    const std::span<const bond> bonds = soft.bonds[a];
    if (bonds.empty()) return false;
    bool found = false;
    JOUNCE_UNROLL
    for (std::size_t k = 0; k < 6 * (Dim - 1); ++k)
      found |= bonds[minimum(k, bonds.size() - 1)].cell == b;
    if (found && soft.materials.size() == 1) return soft.materials[0].disable_collision;
    const index joint = soft.joint_between(a, b);
    return joint != no_index && soft.material_of(joint).disable_collision;
  }

  [[nodiscard]] const surface<Dim, Real>& surface_at(index slot) const {
    return surface_of(bodies_, bodies_.owners[slot]);
  }

  /// Each one's points meet the other's faces. Two that have got inside each other have no such
  /// contact to find.
  void hull_with_hull(index i, index j, bool is_self, const cell_margin& margin) {
    const probe_source<Dim, Real>& a = scratch_.sources[i];
    const probe_source<Dim, Real>& b = scratch_.sources[j];
    const vector apart = bodies_.between(a.slot, b.slot);
    const index before = search_.found.size();
    if (a.surfel_count > 0) points_with_faces(a, b, apart, is_self, margin);
    if (b.surfel_count > 0) points_with_faces(b, a, -apart, is_self, margin);
    if (is_self || search_.found.size() > before ||
        dot(apart, apart) > 2 * squared(a.size + b.size))
      return;
    const auto holds = [&](const probe_source<Dim, Real>& cell, const vector& point) {
      if (cell.surfel_count == 0) return false;
      const auto met = faces_of(scratch_, bodies_, cell).meet(point, {}, 0);
      return met && met->gap < -cell.size / 16;
    };
    if (holds(a, apart) || holds(b, -apart))
      add({.a = a.slot,
           .b = b.slot,
           .normal = normalized(outward(a.slot)) - normalized(outward(b.slot)),
           .is_inverted = true});
  }

  void points_with_faces(const probe_source<Dim, Real>& a, const probe_source<Dim, Real>& b,
                         const vector& apart, bool is_self, const cell_margin& margin) {
    const cell_faces<Dim, Real> faces = faces_of(scratch_, bodies_, a);
    const vector path = (b.velocity - a.velocity) * step_;
    const Real skin =
        b.size * number<Real>(contact_skin) + margin.fall + (is_self ? 0 : taxicab(margin.drop));
    const Real range = a.reach + a.size / 2 + skin + length(path);
    const auto offer = [&](index k, const vector& lever, const vector& normal, Real radius) {
      if (dot(apart + lever, apart + lever) > squared(range + radius)) return;
      const std::optional<face_meeting<Dim, Real>> met =
          faces.meet(apart + lever, path, skin + radius);
      if (!met || (radius <= 0 && dot(met->normal, normal) > number<Real>(-0.15))) return;
      if (met->gap < (is_self ? -a.size : -2 * a.size)) return;  // It is beyond the cell.
      const probe_source<Dim, Real> source{b.slot, false, k, lever, b.velocity, radius, b.size};
      const meeting<Dim, Real> at{a.slot, met->normal, met->gap - radius};
      contact_point<Dim, Real> point =
          contact_at(source, bodies_, at, apart + lever - at.normal * radius, surface_at(a.slot),
                     surface_at(b.slot));
      point.is_self = is_self;
      add(point);
    };
    // A torn cell is no wider than the face that it tore from allows.
    if (b.surfel_count == 0) offer(0, {}, {}, minimum(b.reach, b.size * number<Real>(0.89)));
    for (index i = 0; i < b.surfel_count; ++i) {
      const surfel<Dim, Real>& each = scratch_.surfels[b.first_surfel + i];
      offer(i, each.point, each.normal, 0);
    }
  }

  void ball_with_ball(index i, index j, Real radius_a, Real radius_b, bool is_self,
                      const cell_margin& margin) {
    const probe_source<Dim, Real>& a = scratch_.sources[i];
    probe_source<Dim, Real> b = scratch_.sources[j];
    if (a.buried) radius_a = a.reach;
    if (b.buried) radius_b = b.reach;
    b.lever = {};
    b.arm = b.arm > 0 ? radius_b : 0;
    const rounded_box<Dim, Real> ball{{}, radius_a};
    const vector apart = bodies_.between(a.slot, b.slot);
    const Real distance = length(apart);
    const surface_point<Dim, Real> closest =
        distance > number<Real>(tiny)
            ? surface_point<Dim, Real>{{}, apart / distance, distance - ball.radius}
            : nearest(ball, apart);
    meeting<Dim, Real> at{a.slot};
    const auto meets_at = [&](const vector& velocity) {
      return approach(ball, closest, apart, velocity, radius_b, margin.fall, at);
    };
    const vector velocity = b.velocity - a.velocity;
    const auto meets_falling = [&] {
      const Real rate = (dot(margin.drop, closest.normal) > 0 ? Real(-1) : Real(1)) / step_;
      return !is_self && margin.drop != vector{} && meets_at(velocity + margin.drop * rate);
    };
    if (!meets_at(velocity) && !meets_falling()) return;
    contact_point<Dim, Real> point =
        contact_at(b, bodies_, at, a.arm > 0 ? apart - at.normal * b.arm : vector{},
                   surface_at(a.slot), surface_at(b.slot));
    point.is_self = is_self;
    if (is_self) point.self_distance = radius_a + radius_b;
    if (is_self && a.arm <= 0) point.friction = 0;  // Between two centres it would be a couple.
    const vector out_of_a = outward(a.slot);
    const vector out_of_b = outward(b.slot);
    const bool coincide = distance < ball.radius / 8 && dot(out_of_a, out_of_b) > 0;
    if (coincide || is_behind(out_of_a, at.normal) || is_behind(out_of_b, -at.normal)) {
      if (is_self || at.gap > 0) return;  // Its own joints draw a limb out of a trunk.
      point.is_inverted = true;
      point.normal = normalized(out_of_a) - normalized(out_of_b);
    }
    add(point);
  }

  void probes_with_rigid(const collider<Dim, Real>& asker, const collider<Dim, Real>& rigid) {
    const rigid_body<Dim, Real>& body = bodies_.rigids[rigid.owner.at];
    const rotation<Dim, Real> turn = bodies_.poses[body.slot].value.rotation;
    const Real pull = body.pull + (asker.owner.is == slot_owner::kind::cell
                                       ? bodies_.instance(asker.owner.at).pull
                                       : bodies_.rigids[asker.owner.at].pull);
    const motion<Dim, Real> movement = expected_velocity(body, bodies_, step_);
    const Real stray = fall_ + pull;
    for (index i = asker.first_probe; i < asker.first_probe + asker.probe_count; ++i) {
      const probe<Dim, Real>& sphere = scratch_.probes[i];
      const probe_source<Dim, Real>& source = scratch_.sources[i];
      if (!overlap(bounds_around(sphere.centre, search_radius(sphere, source)), rigid.box))
        continue;
      const vector offset = bodies_.between(body.slot, source.slot);
      const vector velocity = source.velocity - velocity_at(movement, offset + source.lever);
      meet_rigid(body, source, sphere.radius, velocity, stray);
      if (source.surfel_count == 0) continue;

      // A corner or a curve may come to the cell's face between its probes.
      const cell_faces<Dim, Real> faces = faces_of(scratch_, bodies_, source);
      const body_shape<Dim, Real>& shape = body.def.shape;
      const vector centre = inverse(turn) * (offset + source.lever) - shape.offset;
      const vector core = clamped(centre, -shape.half_extents, shape.half_extents);
      if (taxicab(centre - core) <= -tiling::least(-absolute(centre - core)))
        continue;  // It is a face.
      const vector tip =
          turn * (core + shape.offset) - offset - faces.surfels[0].normal * shape.radius;
      const auto met =
          faces.meet(tip, velocity * -step_, source.size * number<Real>(contact_skin) + stray,
                     number<Real>(spike_share));
      if (!met || met->gap < -source.size / 2) continue;
      const surfel<Dim, Real> ball = faces.probe_at(*met);
      meet_rigid(body, source_on_face(source, ball), ball.radius, velocity, stray);
    }
  }

  /// `velocity` is that of the probe over the rigid body.
  void meet_rigid(const rigid_body<Dim, Real>& body, const probe_source<Dim, Real>& source,
                  Real radius, const vector& velocity, Real stray) {
    const rotation<Dim, Real> turn = bodies_.poses[body.slot].value.rotation;
    const vector centre = inverse(turn) * (bodies_.between(body.slot, source.slot) + source.lever) -
                          body.def.shape.offset;
    meeting<Dim, Real> at{body.slot};
    if (!approach(body.box(), nearest(body.box(), centre), centre, inverse(turn) * velocity, radius,
                  stray + maximum(source.size - radius, Real(0)) *
                              number<Real>(source.number > 0 ? contact_skin : 1 + contact_skin),
                  at))
      return;
    at.normal = turn * at.normal;
    if (is_hooked(source, bodies_, at.normal)) return;
    contact_point<Dim, Real> point = contact_at(source, bodies_, at, lever_to(source, bodies_, at),
                                                body.def.surface, surface_at(source.slot));
    // Over a broad curve a face's probe comes and goes. A sheet that it lifted would never rest.
    if (is_on_face(source, bodies_) && body.def.shape.radius > 4 * source.size)
      point.slop = source.size / 5;
    // Only what is small enough to pass between cells can get behind one.
    if (body.shape_radius() < 2 * source.size && bodies_.is_cell(source.slot) &&
        is_behind(outward(source.slot), -at.normal)) {
      if (at.gap > 0 || source.number > 0) return;
      point.is_inverted = true;
      point.normal = -normalized(outward(source.slot));
    }
    add(point);
  }

  /// Whether a sphere may touch a shape in this step, and on which plane; all in the shape's axes.
  /// From afar the nearest point's plane would stop a sphere that is only passing by, so there the
  /// path is traced. Gravity and joints may make it `stray` so far off that path.
  JOUNCE_INLINE bool approach(const rounded_box<Dim, Real>& shape,
                              const surface_point<Dim, Real>& closest, const vector& centre,
                              const vector& velocity, Real radius, Real stray,
                              meeting<Dim, Real>& at) const {
    const Real skin = radius * number<Real>(contact_skin) + stray;
    at.normal = closest.normal;
    at.gap = closest.distance - radius;
    if (at.gap <= skin) return true;
    if (at.gap > skin - dot(velocity, at.normal) * step_) return false;
    const std::optional<surface_point<Dim, Real>> hit =
        cast(shape, centre, normalized(velocity), length(velocity) * step_ + skin, radius);
    if (!hit) return false;
    at.normal = hit->normal;
    at.gap = dot(centre - hit->point, hit->normal) - radius;
    return true;
  }

  const body_manager<Dim, Real>& bodies_;
  const collision_scratch<Dim, Real>& scratch_;
  contact_search<Dim, Real>& search_;
  vector gravity_;
  Real step_;
  Real fall_;  ///< How far gravity may carry something in this step.
  bool may_allocate_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
