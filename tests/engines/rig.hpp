// A world inside an engine, and what the tests of their coupling measure. Include it after the
// engine's ENGINE_host.hpp. Tests are written in metres with y up, whatever the rig's conventions.
#pragma once

#include <map>

#include "support/insider.hpp"

namespace coupling {

using namespace testing;

inline constexpr int dim = engine_host::dimension;
using real = engine_host::real;
using vector = jounce::vec<dim, real>;
using rotation = jounce::rotation<dim, real>;
using jounce::conformance_motion;
using jounce::host_id;
using jounce::soft_body_id;

/// The engine's adapter, with a record of the forces that it is given.
struct tapped_backend : engine_host::backend_type {
  using adapter = engine_host::backend_type;

  void apply(host_id body, vector force, jounce::angular<dim, real> torque) {
    forces[body] = force;
    adapter::apply(body, force, torque);
  }
  void supports(host_id body, jounce::sink<jounce::support<dim, real>>& found) {
    if (tells_supports) adapter::supports(body, found);
  }

  bool tells_supports = true;
  std::map<host_id, vector> forces{};  ///< In the last step.
};

using hosted_world = jounce::world<dim, real, tapped_backend>;

inline vector at(double x, double y, double z = 0) {
  return point<hosted_world>(x, y, z);
}
inline auto spin_of(double about) {
  return about_z<hosted_world>(about);
}

struct conditions {
  int substeps = 1;  ///< The host's, as a multiple of its usual count.
  double gravity = g;
  bool sleeping = false;
  bool supports = true;
  real metre = 1;
  rotation axes{};  ///< Turns {0, 1} into the host's up.
};

struct rig {
  conditions given;
  engine_host host{given.substeps * engine_host::usual_substeps};
  hosted_world world{tapped_backend{host.make_backend(), given.supports}};
  lattice_of<hosted_world> cells = block_lattice<hosted_world>(2, 8, 7, 0.4 * given.metre);

  explicit rig(const conditions& with = {}) : given(with) {
    host.set_gravity(to_host(at(0, -given.gravity)));
    must(world.set_settings({.gravity = to_host(at(0, -given.gravity)),
                             .units_per_metre = given.metre,
                             .sleeping = given.sleeping}));
  }

  vector to_host(const vector& v) const { return given.axes * v * given.metre; }
  vector from_host(const vector& v) const { return inverse(given.axes) * v / given.metre; }

  host_id add(jounce::conformance_body<dim, real> made) {
    made.half_extents = made.half_extents * given.metre;
    made.radius *= given.metre;
    made.position = to_host(made.position);
    made.rotation = given.axes * made.rotation;
    made.velocity = to_host(made.velocity);
    made.may_sleep = given.sleeping;
    return host.add(made);
  }
  /// Its top is at y = 0.
  host_id add_floor(real friction = 1, conformance_motion motion = conformance_motion::fixed) {
    return add({.half_extents = at(30, 0.5, 30),
                .position = at(0, -0.5),
                .motion = motion,
                .surface = {.friction = friction}});
  }
  /// A little wider than the block, with its underside at `height`.
  host_id add_slab(real mass, double height) {
    return add({.half_extents = at(2, 0.1, 1),
                .position = at(0, height + 0.1),
                .motion = conformance_motion::dynamic,
                .mass = mass});
  }
  host_id add_ball(real mass, real radius, const vector& position, const vector& velocity = {}) {
    return add({.radius = radius,
                .position = position,
                .motion = conformance_motion::dynamic,
                .mass = mass,
                .velocity = velocity});
  }
  /// The block, with the middle of its underside at `place`.
  soft_body_id add_block(const material_of<hosted_world>& made_of, const vector& place = {},
                         real restitution = 0, real linear_damping = 0) {
    vector middle;
    for (const auto& cell : cells.cells()) middle += cells.origin() + cell.position;
    middle = middle / static_cast<real>(cells.cells().size());
    middle.y = cells.origin().y + cells.cells().front().position.y -
               half_row<hosted_world>(cells.spacing());
    return must(world.add_soft_body(cells, made_of,
                                    {.position = to_host(place) - given.axes * middle,
                                     .rotation = given.axes,
                                     .surface = {.friction = 1, .restitution = restitution},
                                     .linear_damping = linear_damping}));
  }

  template <class EachStep>
  void run(double seconds, EachStep each_step) {
    for (long i = 0; i < std::lround(seconds * 60); ++i) {
      world.backend().forces.clear();
      must(world.step(real(1) / 60));
      host.step(real(1) / 60);
      each_step();
    }
  }
  void run(double seconds) {
    run(seconds, [] {});
  }

  jounce::host_body<dim, real> state(host_id body) { return host.backend().read(body).value(); }
  vector position(host_id body) { return from_host(state(body).position); }
  vector velocity(host_id body) { return from_host(state(body).velocity); }
  vector velocity(soft_body_id body) const { return from_host(world[body].velocity()); }
  vector force_on(host_id body) { return from_host(world.backend().forces[body]); }
  double speed(soft_body_id body) const { return top_speed(world, body) / given.metre; }
  /// Calls `visit(centre, radius)` for each probe that lines a body's surface.
  template <class Visit>
  void each_probe(soft_body_id body, Visit visit) {
    const auto& bodies = insides_of(world).bodies;
    const auto& entry = bodies.soft_bodies.handles[body.index];
    const auto& soft = bodies.instance(entry.instance);
    soft.each_cell(entry.piece, [&](auto cell) { each_ball_of(soft, bodies, cell, visit); });
  }
  double top(soft_body_id body) {
    double highest = -1e9;
    each_probe(body, [&](const vector& centre, real size) {
      highest = std::max<double>(highest, from_host(centre).y + size / given.metre);
    });
    return highest;
  }
  double sag(soft_body_id body) const { return 1 - height_share(world, body, cells); }

  /// How deep a soft body is in a host's box, grown by `radius`. Below 0 it is a gap.
  double overlap(soft_body_id jelly, host_id body, const vector& half_extents, real radius = 0) {
    const jounce::host_body<dim, real> box = state(body);
    if (half_extents == vector{})  // A ball can lie between probes.
      return radius - world.pick_point(box.position, 1000).value().distance;
    double deepest = -1e9;
    each_probe(jelly, [&](const vector& centre, real size) {
      const vector local = inverse(box.rotation) * (centre - box.position) / given.metre;
      vector outside;
      double inside = -1e9;
      for (int k = 0; k < dim; ++k) {
        const real beyond = std::abs(local[k]) - half_extents[k];
        outside[k] = std::max(beyond, real(0));
        inside = std::max<double>(inside, beyond);
      }
      deepest =
          std::max(deepest, size / given.metre + radius - length(outside) - std::min(inside, 0.0));
    });
    return deepest;
  }
  double slab_overlap(soft_body_id jelly, host_id slab) {
    return overlap(jelly, slab, at(2, 0.1, 1));
  }

  double kinetic_energy(host_id body) {
    const jounce::host_body<dim, real> now = state(body);
    const auto turning = jounce::detail::inverted(now.inverse_inertia) * now.spin;
    using jounce::detail::dot;
    return (dot(now.velocity, now.velocity) / now.inverse_mass + dot(now.spin, turning)) / 2;
  }
};

}  // namespace coupling
