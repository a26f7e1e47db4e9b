/// \file
/// One rigid body: its mass, its motion and the spheres through which it asks for contacts.
#pragma once

#include <cstdint>

#include <jounce/backend/rounded_box.hpp>
#include <jounce/solver/cells.hpp>
#include <jounce/solver/gyroscope.hpp>
#include <jounce/world/definitions.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Whether a body is asleep, and what it takes to tell.
template <class Real>
struct slumber {
  std::uint64_t island = 0;  ///< Shared by all that fell asleep together. 0: awake.
  Real still_time = 0;
  std::uint64_t surroundings = 0;  ///< A hash of what the backend had near it.
  std::uint64_t touched = 0;       ///< A hash of what the backend had touching it.

  [[nodiscard]] bool asleep() const { return island != 0; }
};

/// What a body handle names. Only a solid is integrated here: the host moves its own body, and a
/// patch follows its cells.
template <int Dim, class Real>
struct rigid {
  enum class kind : std::uint8_t { solid, host, patch };

  kind is = kind::solid;
  index slot = ground_slot;
  body_def<Dim, Real> def{};  ///< With `inertia` filled in. Its pose and velocity are not kept up.
  motion<Dim, Real> force{};  ///< For the next step.
  slumber<Real> sleep{};
  index fabric = no_index;        ///< A patch's.
  vec<Dim, Real> rest_centre{};   ///< A patch's centre of mass in the lattice.
  Real crowding = 1;              ///< The most patches that share one of a patch's cells.
  motion<Dim, Real> collected{};  ///< A patch's velocity as its cells gave it.
  buffer<index> cells{};          ///< A patch's, by their index in the fabric.

  [[nodiscard]] bool is_dynamic_solid() const {
    return is == kind::solid && def.type == body_type::dynamic;
  }
  [[nodiscard]] rounded_box<Dim, Real> box() const {
    return {def.shape.half_extents, def.shape.radius};
  }
  /// From the centre of the shape to its farthest point.
  [[nodiscard]] Real shape_radius() const {
    return length(def.shape.half_extents) + def.shape.radius;
  }
};

/// Exact for a ball and a box, and between the two for a rounded box. Along each axis the mean of
/// x^2 is e^2/3 for a box, r^2/(Dim + 2) for a ball, and the cross term gives the rounded box.
template <int Dim, class Real>
inertia<Dim, Real> solid_inertia(const body_shape<Dim, Real>& shape, Real mass) {
  inertia<Dim, Real> sum{};
  for (int k = 0; k < Dim; ++k) {
    const Real e = shape.half_extents[k];
    vec<Dim, Real> spread;
    spread[k] = square_root(e * e / 3 + e * shape.radius / 2 + squared(shape.radius) / (Dim + 2));
    sum = sum + point_inertia(spread);
  }
  return sum * mass;
}

/// Makes the slot answer impulses as the body does: not at all, unless it is dynamic and awake.
template <int Dim, class Real>
void publish_mass(const rigid<Dim, Real>& body, body_store<Dim, Real>& bodies) {
  if (body.def.type != body_type::dynamic || body.sleep.asleep())
    return bodies.set_inverse_mass(body.slot, 0, {});
  bodies.set_inverse_mass(
      body.slot, 1 / body.def.mass,
      rotated(bodies.poses[body.slot].value.rotation, inverted(*body.def.inertia)));
}

template <int Dim, class Real>
void accelerate(const rigid<Dim, Real>& body, body_store<Dim, Real>& bodies,
                const vec<Dim, Real>& gravity, Real h) {
  motion<Dim, Real>& velocity = bodies.velocity(body.slot);
  velocity += bodies.response(body.slot, body.force * h);
  velocity.linear = (velocity.linear + gravity * (body.def.gravity_scale * h)) /
                    (1 + h * body.def.linear_damping);
  velocity.angular = velocity.angular / (1 + h * body.def.angular_damping);
}

template <int Dim, class Real>
void advance(const rigid<Dim, Real>& body, body_store<Dim, Real>& bodies, const substep<Real>& h,
             Real fastest) {
  motion<Dim, Real>& velocity = bodies.velocity(body.slot);
  velocity = limited(velocity, fastest, 2 * h.rate);
  if constexpr (Dim == 3) {
    const symmetric<3, Real> local_inverse = inverted(*body.def.inertia);
    if (body.def.type == body_type::dynamic && local_inverse.xx > 0) {
      pose<3, Real>& where = bodies.poses[body.slot].value;
      bodies.travels[body.slot].value += velocity * h.length;
      where.position += velocity.linear * h.length;
      velocity.angular =
          tumble(where.rotation, velocity.angular, *body.def.inertia, local_inverse, h.length);
      bodies.inverse_inertias[body.slot].value = rotated(where.rotation, local_inverse);
      return;
    }
  }
  bodies.displace(body.slot, velocity * h.length);
}

/// Calls `visit(centre, radius)` for spheres just inside the shape's edges, in the body's axes.
/// A ball is one sphere and a capsule a row of them; a sharp box is rounded a little.
template <int Dim, class Real, class Visit>
void each_edge_sphere(const body_shape<Dim, Real>& shape, Visit visit) {
  const vec<Dim, Real> outer = shape.half_extents + splat<Dim>(shape.radius);
  const Real thinnest = minimum(minimum(outer.x, outer.y), outer[Dim - 1]);
  const Real longest = maximum(maximum(outer.x, outer.y), outer[Dim - 1]);
  const Real radius = maximum(maximum(shape.radius, thinnest / 5), longest / 1000);
  const vec<Dim, Real> inner = maximum(outer - splat<Dim>(radius), vec<Dim, Real>{});
  const auto gaps_along = [&](int k) {
    if (k >= Dim || inner[k] < radius / 1000) return 0;
    return static_cast<int>(minimum(inner[k] / radius, Real(Dim == 2 ? 23 : 7))) + 1;
  };
  const std::array<int, 3> gaps{gaps_along(0), gaps_along(1), gaps_along(2)};
  for (int x = 0; x <= gaps[0]; ++x) {
    for (int y = 0; y <= gaps[1]; ++y) {
      // On an edge, at most one coordinate is not at an end of its range.
      const int inside = (x > 0 && x < gaps[0] ? 1 : 0) + (y > 0 && y < gaps[1] ? 1 : 0);
      for (int z = 0; inside < 2 && z <= gaps[2]; z += inside == 0 ? 1 : maximum(gaps[2], 1)) {
        const std::array<int, 3> at{x, y, z};
        vec<Dim, Real> centre = shape.offset;
        for (index k = 0; k < Dim; ++k) {
          const Real share =
              static_cast<Real>(2 * at[k] - gaps[k]) / static_cast<Real>(maximum(gaps[k], 1));
          centre[static_cast<int>(k)] += inner[static_cast<int>(k)] * share;
        }
        visit(centre, radius);
      }
    }
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
