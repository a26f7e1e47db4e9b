/// \file
/// Buoyancy and drag on what is in a sensor that holds a fluid. They are found once a step, and act
/// as the user's forces do.
#pragma once

#include <jounce/world/touch/touch_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// By Steiner's formula.
template <int Dim, class Real>
Real volume_of(const vec<Dim, Real>& sides, Real r) {
  const Real section = sides.x * sides.y + 2 * r * (sides.x + sides.y) + pi<Real> * r * r;
  const Real caps = 2 * r * sides.x * sides.y + pi<Real> * r * r * (sides.x + sides.y + r * 4 / 3);
  return Dim == 2 ? section : section * sides[Dim - 1] + caps;
}

/// Gives the acceleration of a small part of a body, from its position, velocity and density. With
/// s the share of its `height` that is under, and q the fluid's density over its own:
///
///     a = s q (drag (flow - v) - gravity)
///
/// That holds for a whole step. So that it does not overshoot, the drag is implicit, and q is
/// capped where a body of this `thickness` would bob by more than a radian in the step.
template <int Dim, class Real>
auto fluid_law(const collision_context<Dim, Real>& context, const rigid_body<Dim, Real>& pool,
               Real gravity_scale, Real height, Real thickness) {
  const pose<Dim, Real> where = shape_pose(pool, context.bodies);
  const vec<Dim, Real> gravity = context.settings.gravity * gravity_scale;
  const Real step = context.step;
  const Real most = maximum(thickness * inverse_or_zero(length(gravity) * step * step), Real(2));
  return [=, &pool](const vec<Dim, Real>& position, const vec<Dim, Real>& velocity, Real density) {
    const Real depth =
        -nearest(pool.box(), to_local(where, position + velocity * (step / 2))).distance;
    const Real under = clamped(Real(0.5) + depth / height, Real(0), Real(1));
    const Real ratio = minimum(pool.fluid.density / density, Real(limits::magnitude));
    const Real rate = under * ratio * pool.fluid.drag;
    return (pool.fluid.flow - velocity) * (rate / (1 + rate * step)) -
           gravity * (under * minimum(ratio, most));
  };
}

/// A rigid body is sampled on a grid. A part counts for as much of it as is inside the shape.
template <int Dim, class Real>
void immerse(const collision_context<Dim, Real>& context, const rigid_body<Dim, Real>& pool,
             rigid_body<Dim, Real>& body) {
  constexpr int across = 5;
  const body_shape<Dim, Real>& shape = body.def.shape;
  const pose<Dim, Real> where = context.bodies.world_pose(body.slot);
  const vec<Dim, Real> size = (shape.half_extents + splat<Dim>(shape.radius)) * (Real(2) / across);
  const Real thinnest =
      maximum(minimum(minimum(size.x, size.y), size[Dim - 1]), Real(limits::smallest));
  const vec<Dim, Real> down = inverse(where.rotation) * normalized(context.settings.gravity);
  const auto law = fluid_law(context, pool, body.def.gravity_scale,
                             maximum(length(times(down, size)), thinnest), across * thinnest);
  const Real metres = 1 / context.settings.units_per_metre;
  const Real volume = volume_of(shape.half_extents * (2 * metres), shape.radius * metres);
  if (volume <= 0 || !body.is_dynamic()) return;
  motion<Dim, Real> sum;
  Real parts = 0;
  for (int i = 0; i < across * across * (Dim == 2 ? 1 : across); ++i) {
    vec<Dim, Real> point;
    for (int k = 0, rest = i; k < Dim; ++k, rest /= across)
      point[k] = size[k] * (static_cast<Real>(rest % across) - Real(across - 1) / 2);
    const surface_point<Dim, Real> edge = nearest(body.box(), point);
    const Real inside =
        clamped(Real(0.5) - edge.distance / length(times(edge.normal, size)), Real(0), Real(1));
    const vec<Dim, Real> lever = where.rotation * (shape.offset + point);
    const vec<Dim, Real> velocity = velocity_at(context.bodies.velocity(body.slot), lever);
    sum += acting_at(law(where.position + lever, velocity, body.def.mass / volume), lever) * inside;
    parts += inside;
  }
  body.force += sum * (body.def.mass / parts);
}

/// Acts on what the last step found in each fluid. False if out of memory.
template <int Dim, class Real>
[[nodiscard]] bool apply_fluids(const collision_context<Dim, Real>& context,
                                const touch_set<Dim, Real>& touches) {
  body_manager<Dim, Real>& bodies = context.bodies;
  for (const touching_pair<Dim, Real>& pair : touches.pairs) {
    const rigid_body<Dim, Real>* const pool = bodies.rigid_in(bodies.slot_named(pair.a));
    const index slot = bodies.slot_named(pair.b);
    if (pool == nullptr || pool->fluid.density <= 0 || bodies.is_asleep(slot)) continue;
    if (rigid_body<Dim, Real>* const body = bodies.rigid_in(slot)) immerse(context, *pool, *body);
    if (!bodies.is_cell(slot)) continue;

    lattice_instance<Dim, Real>& soft = bodies.instance_in(slot);
    if (!soft.accelerations.resize(soft.range.count)) return false;
    const Real height = soft.made.spacing * soft.summary.growth;
    const auto law = fluid_law(context, *pool, soft.def.gravity_scale, height, 2 * height);
    soft.each_cell(soft.cells[soft.cell_at(slot)].piece, [&](index cell) {
      Real volume = soft.made.cell_volume;
      for (int k = 0; k < Dim; ++k) volume *= soft.cells[cell].scale[k];
      soft.accelerations[cell].linear +=
          law(bodies.position(soft.slot(cell)), bodies.velocity(soft.slot(cell)).linear,
              soft.cells[cell].mass / volume);
    });
  }
  return true;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
