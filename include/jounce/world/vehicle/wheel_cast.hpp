/// \file
/// Finds the plane that a wheel rolls on in one step, and any wall that it meets.
#pragma once

#include <jounce/world/collide/cast.hpp>
#include <jounce/world/vehicle/vehicle.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Where a wheel's hub is at the hard stop, in the axes of the body that holds it.
template <int Dim, class Real>
vec<Dim, Real> mount_of(const body_manager<Dim, Real>& bodies, const vehicle<Dim, Real>& v,
                        const wheel<Dim, Real>& w) {
  return w.def.position + (v.centre - bodies.rest_centre_of(bodies.slot_of(w.body)));
}

/// As it was `lag` (0 to 1) of a step ago.
template <int Dim, class Real>
pose<Dim, Real> hub_pose(const body_manager<Dim, Real>& bodies, const vehicle<Dim, Real>& v,
                         const wheel<Dim, Real>& w, Real lag, Real last_step) {
  const pose<Dim, Real> body = bodies.world_pose(bodies.slot_of(w.body), lag);
  const Real angle = w.has.angle - w.state.spin * lag * last_step;
  rotation<Dim, Real> turn = rotation<Dim, Real>::by(w.axle * angle);
  if constexpr (Dim == 3) turn = turn * rotation<3, Real>::by(w.down * -w.state.steer);
  const Real extended = w.def.strut.travel * (1 - w.state.compression_ratio);
  return {body * (mount_of(bodies, v, w) + w.down * extended), body.rotation * turn};
}

/// Whether a wheel can stand on this. A lattice is at most about as stiff as 4 m / h^2 under a cell
/// of mass m. One whose cells are so light that the strut would crush them flat is not ground, if
/// there is any other in reach: the tyre squashes it instead. See world/vehicle/tyre_contacts.hpp.
template <int Dim, class Real>
bool can_bear(const body_manager<Dim, Real>& bodies, slot_owner owner, const wheel<Dim, Real>& w) {
  if (owner.is != slot_owner::kind::cell) return true;
  const lattice_instance<Dim, Real>& soft = bodies.instance(owner.at);
  const Real cell_mass = soft.cells[soft.components[soft.main_component].first].mass;
  const Real crushing_force =
      4 * cell_mass * squared(soft.summary.substep_rate) * soft.made.spacing;
  return crushing_force > w.def.strut.stiffness * w.def.strut.travel / 2;
}

/// The cast is made where the wheel will be as the step ends. If that plane does not pass under the
/// wheel as it is now, the ground bends in between, and the wheel takes the chord. So compression
/// never jumps, and the chassis pays for all that a kerb puts into the spring.
template <int Dim, class Real, class Backend>
struct wheel_cast {
  using vector = vec<Dim, Real>;
  using found = wheel_hit<Dim, Real>;

  body_manager<Dim, Real>& bodies;
  Backend& backend;
  std::span<const collider<Dim, Real>> colliders;
  std::span<const index> nearby;  ///< The colliders that the wheel may reach.
  const vehicle<Dim, Real>& v;
  wheel<Dim, Real>& w;
  wheel_place<Dim, Real>& now = w.now;
  Real range = 0;  ///< How far the hub is cast.

  void run() {
    const Real sinking = dot(now.path, now.down);
    const vector ahead = now.path - now.down * sinking;
    const vector here = bodies.position(now.slot) + (now.mount + now.path * v.head_start);
    range = w.def.strut.travel + maximum(sinking, Real(0)) + w.def.radius / 16;

    found& end = now.ground;
    if (is_round()) end = cast_spoke(here + ahead, {}, w.def.radius, -1);
    const bool steep = end && facing(end) < w.min_facing;
    if (steep) note_wall(end, here + ahead, ahead);
    if (!is_round() || steep || (end && !is_on_tread(end))) end = cast_for_ground(here + ahead);
    const vector hub = here + ahead + now.down * end.length;
    const index end_slot = end.slot;
    if (end) now.bound_for = here + now.path;
    if (!climb_edge(end, here, ahead)) join_up(end, here, ahead);
    if (now.ground && bodies.is_cell(now.ground.slot))
      share_load(end_slot == now.ground.slot ? hub : hub_at(here));
  }

 private:
  [[nodiscard]] bool is_round() const {
    return w.def.shape != wheel_shape::ray && !casts_rays_only<Backend>;
  }
  [[nodiscard]] Real facing(const found& hit) const { return -dot(hit.normal, now.down); }
  [[nodiscard]] Real shoulder() const { return minimum(w.def.width / 2, w.def.radius); }
  [[nodiscard]] vector hub_at(const vector& mount) const {
    return mount + now.down * now.ground.length;
  }
  /// The part of a vector that is in the wheel's plane.
  [[nodiscard]] vector flattened(const vector& x) const {
    return -cross(now.axle, cross(now.axle, x));
  }
  [[nodiscard]] bool is_square_on(const found& hit) const {
    return length(flattened(hit.normal)) > number<Real>(0.995);
  }
  /// Whether the wheel touches where a sphere of its radius does.
  [[nodiscard]] bool is_on_tread(const found& hit) const {
    return w.def.shape == wheel_shape::sphere || is_square_on(hit);
  }

  /// Casts a ball that is `spoke` from the hub. It starts level with the hub, so above the ground.
  found cast_spoke(const vector& mount, const vector& spoke, Real radius, Real min_facing) {
    const Real back = dot(spoke, now.down);
    cast_query<Dim, Real> query{mount + (spoke - now.down * back), now.down,
                                maximum(range + back, Real(0)), radius, min_facing};
    query.filter = v.settings.filter;
    if (const auto* const chassis = bodies.proxy_in(now.slot)) query.ignored = chassis->id;
    const std::optional<cast_hit<Dim, Real>> host = cast_on_host(bodies.hosts, backend, query);
    if (host) query.length = host->distance;
    std::optional<own_hit<Dim, Real>> own;
    const auto cast_on_own = [&](bool bearing) {
      for (const index i : nearby) {
        const slot_owner owner = colliders[i].owner;
        if (can_bear(bodies, owner, w) == bearing) cast_on_owner(bodies, owner, query, own);
      }
    };
    cast_on_own(true);
    if (!own && !host) cast_on_own(false);
    if (!own && !host) return {};

    const cast_hit<Dim, Real>& met = own ? own->hit : *host;
    found hit{own ? own->slot : bodies.hosts.slot_for(backend, met.body, bodies),
              met.distance - back, met.normal, spoke - met.normal * radius, met.surface};
    if (met.distance > 0) return hit;
    const Real depth = maximum(radius - dot(query.origin - met.point, met.normal), Real(0));
    if (facing(hit) >= w.min_facing)
      hit.length -= depth / facing(hit);  // It has bottomed out.
    else
      hit.reach += met.normal * depth;
    return hit;
  }

  /// The ground alone. What the backend cannot cast is made of a fan of balls, or rays, round the
  /// rim; then one is aimed to meet a plane exactly, and one an edge.
  found cast_for_ground(const vector& mount) {
    const Real radius = w.def.radius;
    if (w.def.shape == wheel_shape::ray)
      return cast_spoke(mount, now.down * radius, 0, w.min_facing);
    if (is_round()) {
      const found whole = cast_spoke(mount, {}, radius, w.min_facing);
      if (!whole || is_on_tread(whole)) return whole;
    }
    const Real ball = is_round() ? shoulder() : 0;
    found best;
    const auto offer = [&](const vector& aim) {
      const found hit =
          cast_spoke(mount, normalized(flattened(aim)) * (radius - ball), ball, w.min_facing);
      if (hit && (!best || hit.length < best.length)) best = hit;
    };
    for (const double slope : {0.0, -0.3, 0.3, -0.7, 0.7, -1.4, 1.4})
      offer(now.down + cross(now.axle, now.down) * number<Real>(slope));
    const found rough = best;
    if (rough) offer(-rough.normal);
    if (rough) offer(rough.reach);
    return best;
  }

  /// A wall stops the tyre where the strut now holds it, and at its true width.
  void note_wall(found hit, const vector& mount, const vector& ahead) {
    if (!is_square_on(hit)) {  // It may be a corner that the tyre clears.
      hit = cast_spoke(mount, normalized(flattened(hit.normal)) * (shoulder() - w.def.radius),
                       shoulder() + w.def.radius / 64, -1);
      if (!hit || facing(hit) >= w.min_facing) return;
    }
    const Real held = w.def.strut.travel - w.compression;
    const Real extent = shoulder() + (w.def.radius - shoulder()) * length(flattened(hit.normal));
    now.wall = hit;
    now.wall.length = dot(now.down * (held - hit.length) - ahead - hit.reach, hit.normal) - extent;
    now.wall.reach = now.down * held;
  }

  /// A ray meets a kerb all at once, which would squeeze the spring for nothing. So from the edge
  /// on, the wheel climbs a ramp under the surface, at the mean slope that a round one has over the
  /// height h that is left: sqrt(h / (2 radius - h)). True if it has settled `end`.
  bool climb_edge(found& end, const vector& here, const vector& ahead) {
    if (w.def.shape != wheel_shape::ray || !end) return false;
    const Real radius = w.def.radius;
    const Real held = w.def.strut.travel - w.compression;
    const Real left = held - (end.length - dot(end.normal, ahead) / facing(end));
    if (!w.climbing && left < maximum(length(ahead), radius / 1000)) return false;
    const vector onward = w.climbing.value_or(normalized(ahead));
    const auto has_edge_within = [&](Real distance) {
      const found behind = cast_for_ground(here - onward * distance);
      return !behind || held - behind.length < left / 2;
    };
    if (!w.climbing && !has_edge_within(radius / 16)) return false;  // The ground itself rose.
    if (left < radius / 1000 || (dot(ahead, onward) < 0 && !has_edge_within(3 * radius))) {
      end.length = held - left;  // It is at the top, or has rolled back off the foot.
      return true;
    }
    const Real height = minimum(left, radius);
    const Real slope = minimum(square_root(height / (2 * radius - height)),
                               left / maximum(dot(ahead, onward), radius / 1000));
    end.length = held;
    end.normal = normalized(end.normal - onward * slope);
    end.reach = end.normal * -radius;
    now.climbing = onward;
    return true;
  }

  /// Makes `end` the plane from where the wheel touches now to there, with its length as it is now.
  void join_up(found& end, const vector& here, const vector& ahead) {
    const Real travel = w.def.strut.travel;
    const Real end_length = end.length;
    end.length = end ? end.length - dot(end.normal, ahead) / facing(end) : range;
    const auto agrees = [&](Real other) {
      return absolute(minimum(end.length, travel) - minimum(other, travel)) <
             w.def.radius * number<Real>(1e-3);
    };
    if (agrees(travel - w.compression) || length(ahead) < w.def.radius / 10000) return;
    if (!end) {
      end = cast_for_ground(here);
      return;
    }

    // At speed, the last step's cast was made here.
    const bool known = w.bound_for && w.compression > 0 &&
                       length(*w.bound_for - here) < length(ahead) / 32 &&
                       length(ahead) > w.def.radius / 8;
    Real start_length = travel - w.compression;
    if (!known) {
      const found start = cast_for_ground(here);
      start_length = start ? start.length : travel;
    }
    if (agrees(start_length)) return;

    const Real rise = start_length - end_length;
    const Real off = dot(end.normal, ahead - now.down * rise) / dot(ahead, ahead);
    const vector chord = normalized(end.normal - ahead * off);
    if (-dot(chord, now.down) >= w.min_facing) {
      end.length = start_length;
      end.normal = chord;
      end.reach = chord * -w.def.radius;
    } else if (rise <= 0 || rise >= w.def.radius) {
      now.bound_for.reset();
      end = cast_for_ground(here);
    }
  }

  /// Soft ground bears the wheel on the cell that was hit and its neighbours, the nearest most.
  void share_load(const vector& hub) {
    const lattice_instance<Dim, Real>& soft = bodies.instance_in(now.ground.slot);
    const Real closest = length(bodies.position(now.ground.slot) - hub);
    Real sum = 0;
    const auto offer = [&](index slot) {
      const Real share =
          1 - 2 * (length(bodies.position(slot) - hub) - closest) / soft.made.spacing;
      if (share <= 0 || now.loaded_cell_count == now.loaded_cells.size()) return;
      now.loaded_cells[now.loaded_cell_count++] = {slot, share};
      sum += share;
    };
    offer(now.ground.slot);
    for (const bond& each : soft.neighbours(soft.cell_at(now.ground.slot))) {
      if (each.cell != no_index) offer(soft.slot(each.cell));
    }
    for (index i = 0; i < now.loaded_cell_count; ++i) now.loaded_cells[i].share /= sum;
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
