// Seeded scenes that cross a specimen with rough handling, and the invariants that each must keep.
#pragma once

#include <numbers>
#include <stdexcept>
#include <vector>

#include "stability/specimen.hpp"
#include "support/hookes_law.hpp"

namespace gauntlet {

enum class handling { drop, slow_release, sudden_release, hit, whip, spin, grow, collide };
inline constexpr int handling_count = 8;

struct scene {
  specimen body{};
  handling how = handling::drop;
  double force = 1;  ///< From 0 to 1: the share of the roughest handling of its kind.
  double angle = 0;  ///< Radians by which the body is turned.
};

inline scene draw_scene(std::uint32_t seed, int most_across) {
  dice roll(seed);
  scene drawn{draw_specimen(roll, most_across), static_cast<handling>(seed % handling_count)};
  drawn.force = std::min(roll.between(0.2, 1.4), 1.0);
  drawn.angle = roll.one_in(5) ? 0 : roll.between(0, 2 * std::numbers::pi);
  return drawn;
}

inline std::string describe(const scene& set_up) {
  constexpr std::array names{"drop", "slow release", "sudden release", "hit",
                             "whip", "spin",         "grow",           "collide"};
  std::ostringstream text;
  text << names[static_cast<std::size_t>(set_up.how)] << " at " << set_up.force << ", angle "
       << set_up.angle << ": " << describe(set_up.body);
  return text.str();
}

struct verdict {
  std::string fault{};  ///< Empty if every invariant held.
  int steps = 0;
  int guarded_steps = 0;  ///< In which the energy guard acted.
};

/// Runs one scene: the handling, and then some seconds afloat and alone.
template <class World>
class trial {
 public:
  static constexpr int dim = World::dimension;
  using real = typename World::real;
  using vector = typename World::vector;

  World world;
  void (*after_step)(trial&) = [](trial&) {};

  explicit trial(const scene& set_up)
      : scene_(set_up), cells_(must(lattice_of<dim, real>(set_up.body))) {
    set_gravity(9.81);
  }

  verdict run(double seconds_alone = 4) {
    try {
      handle();
      check_nothing_sank();
      leave_alone(seconds_alone);
      if (scene_.how == handling::collide) check_nothing_fused();
    } catch (const std::runtime_error& fault) {
      verdict_.fault = fault.what() + (" at step " + std::to_string(verdict_.steps));
    }
    return verdict_;
  }

  /// After `run`: stops each piece, far from the others, and lets it float.
  double strain_after_floating(double seconds) {
    real aside = 0;
    world.each_soft_body([&](jounce::soft_body_id id) {
      must(world[id].set_velocity({}));
      must(world[id].set_pose({{aside += 20, 50}, {}}));
    });
    step_for(seconds);
    return largest_strain();
  }

 private:
  static constexpr double tick = 1.0 / 60;

  /// Of everything in the world. Angular momentum is about the centre of mass.
  struct totals {
    double mass = 0;
    jounce::vec<3, double> centre{};
    jounce::vec<3, double> momentum{};
    jounce::vec<3, double> angular_momentum{};
    double kinetic = 0;
  };

  template <class T>
  static T must(jounce::result<T> outcome) {
    if (!outcome) throw std::runtime_error(outcome.error().message);
    return *std::move(outcome);
  }
  static void must(jounce::status outcome) {
    if (!outcome) throw std::runtime_error(outcome.error().message);
  }
  static void at_most(const char* what, double value, double bound) {
    if (value <= bound) return;
    std::ostringstream text;
    text << what << ": " << value << " against " << bound;
    throw std::runtime_error(text.str());
  }

  static real n(double x) { return static_cast<real>(x); }
  static double wide(real x) { return static_cast<double>(x); }
  static jounce::vec<3, double> wide(const jounce::vec<2, real>& v) {
    return {wide(v.x), wide(v.y), 0};
  }
  static jounce::vec<3, double> wide(const jounce::vec<3, real>& v) {
    return {wide(v.x), wide(v.y), wide(v.z)};
  }
  static jounce::vec<3, double> as_axis(const jounce::angular<dim, real>& turn) {
    if constexpr (dim == 2)
      return {0, 0, wide(turn)};
    else
      return wide(turn);
  }
  /// About z, or in 3D about a slanting axis.
  static jounce::angular<dim, real> about_axis(double amount) {
    if constexpr (dim == 2)
      return n(amount);
    else
      return vector{n(0.36), n(0.48), n(0.8)} * n(amount);
  }

  void set_gravity(double down) {
    gravity_ = down;
    must(world.set_settings({.gravity = {0, n(-down)}, .sleeping = false}));
  }

  jounce::soft_body_id add(const vector& position, const vector& velocity = {}, double spin = 0) {
    return must(
        world.add_soft_body(cells_, material_of<real>(scene_.body),
                            {.position = position,
                             .rotation = jounce::rotation<dim, real>::by(about_axis(scene_.angle)),
                             .velocity = velocity,
                             .spin = about_axis(spin),
                             .keep_volume = scene_.body.keep_volume}));
  }

  /// A floor just under the body.
  void add_floor(jounce::soft_body_id body) {
    floor_ = wide(world[body].bounds().lower.y);
    scenery_.push_back(must(world.backend().add_plane({.point = world[body].bounds().lower})));
  }

  void step() {
    must(world.step(n(tick)));
    ++verdict_.steps;
    verdict_.guarded_steps += world.events().excess_energy.empty() ? 0 : 1;
    after_step(*this);
  }
  void step_for(double seconds) {
    for (long i = std::lround(seconds / tick); i > 0; --i) step();
  }

  /// For bodies that start unstrained: their joints can only borrow energy, and give it back.
  void step_passively(double seconds) {
    const totals start = measure();
    for (long i = std::lround(seconds / tick); i > 0; --i) {
      step();
      const totals now = measure();
      at_most("energy rose above the start",
              now.kinetic + now.mass * gravity_ * (now.centre.y - start.centre.y),
              1.01 * start.kinetic);
    }
  }

  void handle() {
    switch (scene_.how) {
      case handling::drop:
        add_floor(add({}, {0, n(-30 * scene_.force)}));
        return step_passively(1);
      case handling::slow_release:
      case handling::sudden_release:
        return press();
      case handling::hit:
        return hit();
      case handling::whip:
        return whip();
      case handling::spin:
        set_gravity(0);
        add({}, {}, 10 * scene_.force);
        return;
      case handling::grow:
        return grow();
      case handling::collide:
        add_floor(add({}, {n(15 * scene_.force), 0}));
        add({n(1.6), n(0.2)}, {n(-15 * scene_.force), 0});
        return step_passively(1);
    }
  }

  /// Down to a tenth of its height in a second.
  void press() {
    const jounce::soft_body_id body = add({});
    add_floor(body);
    const jounce::bounds<dim, real> box = world[body].bounds();
    const real speed = (box.upper.y - box.lower.y) * n(0.9 * scene_.force);
    const jounce::host_id plate =
        must(world.backend().add_plane({.normal = {0, -1}, .point = box.upper}));
    scenery_.push_back(plate);
    must(world.backend().set_velocity(plate, {0, -speed}));
    step_for(1);
    must(world.backend().set_velocity(plate, {}));
    step_for(0.5);
    if (scene_.how == handling::sudden_release) {
      must(world.backend().remove(plate));
      scenery_.pop_back();
    } else {
      must(world.backend().set_velocity(plate, {0, speed}));
    }
    step_for(1);
  }

  /// By a ball of 1,000 times its mass: from above if the body is turned by under a radian.
  void hit() {
    const jounce::soft_body_id body = add({});
    add_floor(body);
    const vector way = scene_.angle < 1 ? vector{0, -1} : vector{n(0.96), n(-0.28)};
    const jounce::body_id ball = must(world.add_body({.position = way * n(-1.4),
                                                      .velocity = way * n(20 * scene_.force),
                                                      .mass = 1000 * world[body].mass(),
                                                      .shape = {.radius = n(0.5)}}));
    step_passively(1);
    must(world.remove(ball));
  }

  /// By a rigid grab that turns back ten times a second, at up to 20 m/s.
  void whip() {
    const jounce::soft_body_id body = add({});
    const jounce::body_id patch = must(world.add_patch(body, {n(0.5), n(0.3)}));
    const jounce::joint_id grab = must(world.add_joint({.b = patch}));
    vector target = world[patch].position();
    for (int i = 0; i < 75; ++i) {
      target += vector{n(0.8), n(0.6)} * n((i / 6 % 2 == 0 ? 20 : -20) * scene_.force * tick);
      if (world[grab]) must(world[grab].set_target(target));
      step();
    }
    if (world[patch]) must(world.remove(patch));
  }

  /// To as much as ten times its size, or a tenth, at once; and back.
  void grow() {
    const jounce::soft_body_id body = add({});
    add_floor(body);
    for (const double scale : {std::pow(scene_.angle < 2 ? 0.1 : 10, scene_.force), 1.0}) {
      world.each_soft_body([&](jounce::soft_body_id piece) {
        must(world[piece].set_rest_scale(std::clamp(n(scale), n(0.1), n(10))));
      });
      step_for(1);
    }
  }

  void check_nothing_sank() const {
    world.each_soft_body([&](jounce::soft_body_id id) {
      world[id].each_cell([&](const auto& cell) {
        at_most("sank into the floor", floor_ - wide(cell.position.y), wide(cells_.spacing()) / 4);
      });
    });
  }

  /// Drawn apart at 1 m/s each, two bodies that are not hooked together go on parting.
  void check_nothing_fused() {
    std::vector<jounce::soft_body_id> bodies;
    world.each_soft_body([&](jounce::soft_body_id id) { bodies.push_back(id); });
    if (bodies.size() != 2 || scene_.body.shape > outline::box) return;
    const vector way = normalized(world[bodies[1]].centre() - world[bodies[0]].centre());
    must(world[bodies[0]].set_velocity(-way));
    must(world[bodies[1]].set_velocity(way));
    step_for(1.5);
    at_most("stayed fused", 2, wide(length(world[bodies[1]].centre() - world[bodies[0]].centre())));
  }

  void leave_alone(double seconds) {
    for (const jounce::host_id shape : scenery_) must(world.backend().remove(shape));
    set_gravity(0);
    const totals start = measure();
    // What it would have if all of it moved at 5 cm/s counts as rest.
    const double rest = start.mass * 0.05 * 0.05 / 2;
    double early = start.kinetic + springs_.energy_in(world);
    double least_size = largest_size();
    bool unknotted = false;
    for (long i = 5; i <= std::lround(seconds / tick); i += 5) {
      step_for(5 * tick);
      if (i > 240 && i % 60 != 0) continue;
      const totals now = measure();
      const double energy = now.kinetic + springs_.energy_in(world);
      if (scene_.how == handling::spin) {
        // A stiff body keeps all of it, give or take rounding.
        at_most("spin gained energy", now.kinetic, 1.0001 * start.kinetic);
        at_most("angular momentum changed", length(now.angular_momentum - start.angular_momentum),
                0.01 * length(start.angular_momentum));
      }
      // The crush limit and a kept volume hold energy that cannot be seen from here. They let it
      // out in the first half second, unless the body is knotted.
      if (i <= 30) early = std::max(early, energy);
      if (i == 30) unknotted = scene_.body.is_elastic() && largest_strain() < 0.5;
      at_most("energy rose", unknotted ? energy : now.kinetic, 1.05 * early + rest);
      at_most("momentum changed", length(now.momentum - start.momentum),
              0.001 * (start.mass + std::sqrt(2 * start.mass * early)));
      if (i <= 120) least_size = std::min(least_size, largest_size());
      if (i == 120 && !is_whirling()) at_most("size", least_size, 3);
    }
    // The softest bodies ring for many seconds.
    const double settled = 0.1 * early + rest;
    for (int second = 0; second < 60 && vibration_energy() > settled; ++second) step_for(1);
    at_most("did not come to rest", vibration_energy(), settled);
  }

  /// The kinetic energy that the soft bodies would not have if they were rigid.
  [[nodiscard]] double vibration_energy() const {
    double energy = 0;
    world.each_soft_body([&](jounce::soft_body_id id) {
      const auto body = world[id];
      const double moving = wide(body.mass() * dot(body.velocity(), body.velocity()));
      const double turning = dot(as_axis(body.spin()), as_axis(body.angular_momentum()));
      energy += wide(body.kinetic_energy()) - (moving + turning) / 2;
    });
    return energy;
  }

  /// A whip can leave a body spinning so fast that it stays stretched, as its momentum demands.
  [[nodiscard]] bool is_whirling() const {
    bool whirls = false;
    world.each_soft_body([&](jounce::soft_body_id id) {
      whirls = whirls || length(as_axis(world[id].spin())) > 10;
    });
    return whirls;
  }

  [[nodiscard]] double largest_strain() const {
    double most = 0;
    world.each_soft_body(
        [&](jounce::soft_body_id id) { most = std::max(most, wide(world[id].strain())); });
    return most;
  }

  [[nodiscard]] double largest_size() const {
    double most = 0;
    world.each_soft_body([&](jounce::soft_body_id id) {
      const jounce::bounds<dim, real> box = world[id].bounds();
      for (int k = 0; k < dim; ++k) most = std::max(most, wide(box.upper[k] - box.lower[k]));
    });
    return most;
  }

  [[nodiscard]] totals measure() const {
    totals sum;
    const auto count = [&](real mass, const vector& position, const vector& velocity) {
      sum.mass += wide(mass);
      sum.centre += wide(position) * wide(mass);
      sum.momentum += wide(velocity) * wide(mass);
      sum.angular_momentum += cross(wide(position), wide(velocity)) * wide(mass);
    };
    world.each_soft_body([&](jounce::soft_body_id id) {
      count(world[id].mass(), world[id].centre(), world[id].velocity());
      sum.angular_momentum += as_axis(world[id].angular_momentum());
      sum.kinetic += wide(world[id].kinetic_energy());
    });
    world.each_body([&](jounce::body_id id) {
      if (world[id].soft_body()) return;
      count(world[id].mass(), world[id].position(), world[id].velocity());
      sum.kinetic += wide(world[id].mass() * dot(world[id].velocity(), world[id].velocity())) / 2;
    });
    sum.centre = sum.centre / sum.mass;
    sum.angular_momentum -= cross(sum.centre, sum.momentum);
    return sum;
  }

  scene scene_;
  jounce::lattice<dim, real> cells_;
  testing::hookes_law<World> springs_{cells_, material_of<real>(scene_.body)};
  std::vector<jounce::host_id> scenery_;
  double gravity_ = 0;
  double floor_ = -1e9;
  verdict verdict_;
};

}  // namespace gauntlet
