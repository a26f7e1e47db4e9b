/// \file
/// The spheres through which bodies ask for contacts.
#pragma once

#include <limits>

#include <jounce/world/collide/context.hpp>
#include <jounce/world/soft/surface.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// How far a sphere may move in a step.
template <int Dim, class T>
JOUNCE_INLINE T margin_of(const T& radius, const vec<Dim, T>& velocity, const T& fall,
                          const T& step) {
  return radius * number<T>(contact_skin) + fall + length(velocity) * step;
}

template <int Dim, class Real>
[[nodiscard]] bool add_probes(collision_scratch<Dim, Real>& scratch, rigid_body<Dim, Real>& body,
                              const body_store<Dim, Real>& bodies, Real fall, Real step,
                              bounds<Dim, Real>& box) {
  using wide = pack<Real>;
  if (body.sphere_count == 0 && !list_edge_spheres(body, scratch.memory)) return false;
  const std::size_t room = std::size_t{scratch.probes.size()} + body.sphere_count;
  if (!scratch.probes.reserve(room) || !scratch.sources.reserve(room)) return false;
  const auto where = in_all_lanes<pose<Dim, wide>, Real>(bodies.world_pose(body.slot));
  const auto movement =
      in_all_lanes<motion<Dim, wide>, Real>(expected_velocity(body, bodies, step));
  const Real radius = body.sphere_radius;
  bounds<Dim, wide> reach;
  for (index first = 0; first < body.sphere_count; first += wide::width) {
    const vec<Dim, wide> lever = where.rotation * body.spheres[first / wide::width];
    const vec<Dim, wide> velocity = velocity_at(movement, lever);
    const probe<Dim, wide> spheres{
        where.position + lever, wide(radius),
        margin_of(wide(radius), velocity, wide(fall + body.pull), wide(step))};
    reach = merged(reach, bounds_around(spheres.centre, spheres.radius + spheres.margin));
    for (index lane = 0; lane < minimum(wide::width, body.sphere_count - first); ++lane) {
      scratch.probes.push_reserved(get_lane<probe<Dim, Real>, Real>(spheres, lane));
      scratch.sources.push_reserved(
          {body.slot, false, first + lane, get_lane<vec<Dim, Real>, Real>(lever, lane),
           get_lane<vec<Dim, Real>, Real>(velocity, lane), radius, radius});
    }
  }
  box = merged_lanes<Dim, Real>(reach);
  return true;
}

/// A lattice instance asks with the cells at its surface, any that strain has laid open, and any
/// too fast for the cells ahead to stop in time. Others may `pull` or push its cells so far.
template <int Dim, class Real>
[[nodiscard]] bool add_probes(collision_scratch<Dim, Real>& scratch,
                              const lattice_instance<Dim, Real>& soft,
                              const body_store<Dim, Real>& bodies, Real fall, Real pull, Real step,
                              bounds<Dim, Real>& box) {
  prefetch(soft.cells.view());
  prefetch(soft.surfels.view());
  bounds<Dim, Real> reach;
  const Real fast =
      soft.frames.is_carried() ? never<Real> : squared(soft.made.spacing * inverse_or_zero(step));
  const Real turns = soft.cells_turn() ? 1 : 0;
  for (index i = 0; i < soft.cells.size(); ++i) {
    const instance_cell<Dim, Real>& cell = soft.cells[i];
    vec<Dim, Real> velocity = bodies.velocity(soft.slot(i)).linear;
    if (!soft.accelerations.empty()) velocity += soft.accelerations[i].linear * step;
    const bool buried = cell.surface.reach <= 0;
    const bool hidden = !cell.on_edge && buried && !cell.strained && pull <= soft.made.spacing;
    if ((hidden && dot(velocity, velocity) <= fast) || cell.piece == no_index) continue;

    const index first = scratch.probes.size();
    const index count = cell.surface.count;
    if (!scratch.probes.reserve(first + count + 1) || !scratch.sources.reserve(first + count + 1) ||
        !scratch.surfels.reserve(scratch.surfels.size() + count))
      return false;
    const vec<Dim, Real> centre = bodies.position(soft.slot(i));
    const Real size = soft.radius_of(i);
    const Real margin = margin_of(size, velocity, fall + pull, step);
    const auto add = [&](const vec<Dim, Real>& lever, Real radius) {
      scratch.sources.push_reserved({soft.slot(i), buried, scratch.probes.size() - first, lever,
                                     velocity, radius * turns, size, radius});
      // Others may push a cell about, so its first probe sees as far as a whole cell would.
      const Real spare = scratch.probes.size() == first && !soft.frames.is_carried()
                             ? maximum(size - radius, Real(0))
                             : 0;
      scratch.probes.push_reserved({centre + lever, radius, margin + spare});
    };
    if (count == 0) {
      add({}, ball_radius_of(soft, i));
    } else {
      const Real extent = place_surfels(soft, bodies, i, [&](const surfel<Dim, Real>& each) {
        if (each.radius > 0 || scratch.probes.size() == first)
          add(each.probe_centre(), each.radius);
        scratch.surfels.push_reserved(each);
      });
      scratch.sources[first].reach = extent;
      scratch.sources[first].first_surfel = scratch.surfels.size() - count;
      scratch.sources[first].surfel_count = count;
    }
    reach =
        merged(reach, bounds_around(centre, maximum(scratch.sources[first].reach, size) + margin));
  }
  box = reach;
  return true;
}

/// From a probe's centre, to all that it may meet or find for its cell's faces.
template <int Dim, class Real>
JOUNCE_INLINE Real search_radius(const probe<Dim, Real>& sphere,
                                 const probe_source<Dim, Real>& source) {
  return sphere.margin + (source.surfel_count > 0
                              ? maximum(source.reach + taxicab(source.lever), sphere.radius)
                              : sphere.radius);
}

/// For the first probe of a cell.
template <int Dim, class Real>
JOUNCE_INLINE cell_faces<Dim, Real> faces_of(const collision_scratch<Dim, Real>& scratch,
                                             const body_manager<Dim, Real>& bodies,
                                             const probe_source<Dim, Real>& source) {
  const lattice_instance<Dim, Real>& soft = bodies.instance_in(source.slot);
  return {soft,
          bodies,
          soft.cell_at(source.slot),
          {scratch.surfels.data() + source.first_surfel, source.surfel_count},
          source.reach};
}

/// The source of a probe that is placed on a face of the cell that `finder` is on.
template <int Dim, class Real>
probe_source<Dim, Real> source_on_face(const probe_source<Dim, Real>& finder,
                                       const surfel<Dim, Real>& ball) {
  return {finder.slot,         false,           most_surfels<Dim>,
          ball.probe_centre(), finder.velocity, finder.arm > 0 ? ball.radius : 0,
          finder.size};
}

template <int Dim, class Real>
bool is_on_face(const probe_source<Dim, Real>& source, const body_store<Dim, Real>& bodies) {
  return source.number == most_surfels<Dim> && bodies.is_cell(source.slot);
}

/// Adds a collider's probes to the scratch lists, if they are not there yet. They reach as far as
/// it may move in `step` seconds.
template <int Dim, class Real>
[[nodiscard]] bool make_probes(const collision_context<Dim, Real>& context, collider<Dim, Real>& c,
                               Real step) {
  if (c.first_probe != no_index) return true;
  collision_scratch<Dim, Real>& scratch = context.scratch;
  body_manager<Dim, Real>& bodies = context.bodies;
  c.first_probe = scratch.probes.size();
  const Real fall = length(context.settings.gravity) * step * step;
  const bool complete =
      c.owner.is == slot_owner::kind::cell
          ? add_probes(scratch, bodies.instance(c.owner.at), bodies, fall,
                       bodies.instance(c.owner.at).pull + c.shove, step, c.probe_box)
          : add_probes(scratch, bodies.rigids[c.owner.at], bodies, fall, step, c.probe_box);
  c.probe_count = scratch.probes.size() - c.first_probe;
  return complete;
}

template <int Dim, class Real>
std::span<const probe<Dim, Real>> probes_of(const collision_scratch<Dim, Real>& scratch,
                                            const collider<Dim, Real>& c) {
  return scratch.probes.view().subspan(c.first_probe, c.probe_count);
}

/// As it is if it does not move.
template <int Dim, class Real>
collider<Dim, Real> resting_collider(const body_manager<Dim, Real>& bodies, slot_owner owner) {
  if (owner.is == slot_owner::kind::rigid)
    return {owner, bodies.rigids[owner.at].slot,
            reach_of(bodies.rigids[owner.at], bodies, Real(0))};
  const lattice_instance<Dim, Real>& soft = bodies.instance(owner.at);
  return {owner, soft.range.first,
          inflated(soft.box, soft.made.radius * soft.summary.growth * number<Real>(contact_skin))};
}

/// Holds all of the backend that a collider may reach in this step. A carried body that is near
/// none of ours cannot be deflected, so it keeps to its path.
template <int Dim, class Real>
bounds<Dim, Real> swept_box(const collision_context<Dim, Real>& context,
                            const collider<Dim, Real>& c) {
  if (c.owner.is != slot_owner::kind::cell || c.first_probe != no_index || c.shove > 0)
    return inflated(c.box, c.shove);
  const lattice_instance<Dim, Real>& soft = context.bodies.instance(c.owner.at);
  const bounds<Dim, Real>& velocities = soft.range.velocities;
  return inflated(merged(soft.box, {soft.box.lower + velocities.lower * context.step,
                                    soft.box.upper + velocities.upper * context.step}),
                  context.fall() + soft.pull);
}

/// Lists every lattice instance, and then every rigid body with a shape.
template <int Dim, class Real>
[[nodiscard]] bool list_colliders(const collision_context<Dim, Real>& context) {
  const body_manager<Dim, Real>& bodies = context.bodies;
  buffer<collider<Dim, Real>>& colliders = context.scratch.colliders;
  colliders.clear();
  context.scratch.forget_probes();
  bool complete =
      colliders.reserve(std::size_t{bodies.soft_bodies.instances.size()} + bodies.rigids.size());
  bodies.soft_bodies.instances.each([&](index at, const lattice_instance<Dim, Real>& soft) {
    collider<Dim, Real> c = resting_collider(bodies, {slot_owner::kind::cell, at});
    c.active = !soft.sleep.asleep();
    if (c.active && (!soft.frames.is_carried() || !soft.accelerations.empty())) {
      complete = complete && make_probes(context, c, context.step);
      c.box = c.probe_box;
    } else {
      c.box =
          inflated(c.box, context.fall() +
                              (c.active ? soft.pull + soft.range.top_speed() * context.step : 0));
    }
    if (complete) colliders.push_reserved(c);
  });
  bodies.rigids.each([&](index at, const rigid_body<Dim, Real>& body) {
    if (!complete || body.is_sensor || body.shape_radius() <= 0) return;
    colliders.push_reserved({
        .owner = {slot_owner::kind::rigid, at},
        .slot = body.slot,
        .box = inflated(reach_of(body, bodies, context.step), context.fall() + body.pull),
        .active = body.is_dynamic() ? !body.sleep.asleep() : is_nonzero(bodies.velocity(body.slot)),
    });
  });
  return complete;
}

template <int Dim, class Real>
const surface<Dim, Real>& surface_of(const body_manager<Dim, Real>& bodies, slot_owner owner) {
  return owner.is == slot_owner::kind::cell ? bodies.instance(owner.at).def.surface
                                            : bodies.rigids[owner.at].def.surface;
}
template <int Dim, class Real>
const filter& filter_of(const body_manager<Dim, Real>& bodies, slot_owner owner) {
  return owner.is == slot_owner::kind::cell ? bodies.instance(owner.at).def.filter
                                            : bodies.rigids[owner.at].def.filter;
}

template <int Dim, class Real>
index middle_slot(const body_manager<Dim, Real>& bodies, const collider<Dim, Real>& c) {
  return c.slot +
         (c.owner.is == slot_owner::kind::cell ? bodies.instance(c.owner.at).range.count / 2 : 0);
}

/// Whether the middle of one collider is inside the other.
template <int Dim, class Real>
bool interpenetrate(const body_manager<Dim, Real>& bodies, const collider<Dim, Real>& a,
                    const collider<Dim, Real>& b) {
  const index middle = middle_slot(bodies, a);
  if (bodies.inverse_mass(middle) <= 0) return false;
  const vec<Dim, Real> point = bodies.position(middle);
  if (b.owner.is == slot_owner::kind::rigid) {
    const rigid_body<Dim, Real>& body = bodies.rigids[b.owner.at];
    return body.is_dynamic() &&
           nearest(body.box(), to_local(shape_pose(body, bodies), point)).distance < 0;
  }
  const lattice_instance<Dim, Real>& soft = bodies.instance(b.owner.at);
  for (index cell = 0; cell < soft.range.count; ++cell) {
    const vec<Dim, Real> offset = bodies.position(soft.slot(cell)) - point;
    if (dot(offset, offset) < 2 * squared(soft.made.radius) && soft.cells[cell].piece != no_index)
      return true;
  }
  return false;
}

/// Where a probe meets a surface of the body in `slot`.
template <int Dim, class Real>
struct meeting {
  index slot = ground_slot;
  vec<Dim, Real> normal{};  ///< Out of the surface.
  Real gap = 0;
};

/// `lever_a` runs from the centre of mass in `at.slot` to where it takes the impulse.
template <int Dim, class Real>
JOUNCE_INLINE contact_point<Dim, Real> contact_at(const probe_source<Dim, Real>& source,
                                                  const body_store<Dim, Real>& bodies,
                                                  const meeting<Dim, Real>& at,
                                                  const vec<Dim, Real>& lever_a,
                                                  const surface<Dim, Real>& answers,
                                                  const surface<Dim, Real>& asks) {
  one_way_side side = one_way_side::none;
  if (answers.one_way != vec<Dim, Real>{} || asks.one_way != vec<Dim, Real>{}) {
    const bool open =
        is_open_side(answers.one_way, at.normal) || is_open_side(asks.one_way, -at.normal);
    side = open ? one_way_side::open : one_way_side::solid;
  }
  return {
      .a = at.slot,
      .b = source.slot,
      .probe = source.number,
      .normal = at.normal,
      .lever_a = lever_a,
      // A cell takes a spike at its centre. Off that, it would only spin out of the way.
      .lever_b =
          is_on_face(source, bodies) ? vec<Dim, Real>{} : source.lever - at.normal * source.arm,
      .gap = at.gap,
      .radius = source.size,
      .slop = source.size / 200 +
              2 * std::numeric_limits<Real>::epsilon() * length(bodies.position(source.slot)),
      .friction = minimum(answers.friction, asks.friction),
      .restitution = maximum(answers.restitution, asks.restitution),
      .belt = answers.velocity - asks.velocity,
      .side = side,
      .reports = answers.report_touches || asks.report_touches,
  };
}

/// A small probe far from its cell's centre can be pressed through a thin wall. It must not then
/// pull the cell after it.
template <int Dim, class Real>
bool is_hooked(const probe_source<Dim, Real>& source, const body_store<Dim, Real>& bodies,
               const vec<Dim, Real>& normal) {
  return source.number > 0 && source.number < most_surfels<Dim> && bodies.is_cell(source.slot) &&
         dot(source.lever, normal) > source.size / 4;
}

/// To where the probe takes its impulse: an impulse at one point keeps angular momentum.
template <int Dim, class Real>
vec<Dim, Real> lever_to(const probe_source<Dim, Real>& source, const body_store<Dim, Real>& bodies,
                        const meeting<Dim, Real>& at) {
  return bodies.between(at.slot, source.slot) + source.lever - at.normal * source.arm;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
