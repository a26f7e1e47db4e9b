// Simulates the experiments of docs/math and docs/lattices.md, and prints gnuplot data blocks.
// The closed forms that they are drawn against are in plots.gp, apart from the library.
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <numbers>

#include <jounce/jounce.hpp>

namespace {

using world2 = jounce::world<2, double>;
using vec2 = world2::vector;
using rotation2 = jounce::rotation<2, double>;
using lattice2 = jounce::lattice<2, double>;
using material = jounce::material<double>;
using jounce::joint_type;

constexpr double g = 9.81;
constexpr double degree = std::numbers::pi / 180;

/// A world that never sleeps, and ends the program if any call on it has failed.
struct lab : world2 {
  explicit lab(double gravity = g, double substep_rate = 240) {
    set_settings({.gravity = {0, -gravity}, .substep_rate = substep_rate, .sleeping = false});
  }

  void add_floor(double friction = 1, double slope = 0) {
    backend().add_plane({.normal = {std::sin(slope), std::cos(slope)}},
                        {.surface = {.friction = friction}});
  }

  /// Calls `each_step(time)` after every step.
  template <class EachStep>
  void run(double seconds, double hertz, EachStep each_step) {
    for (int i = 1; i <= std::lround(seconds * hertz); ++i) {
      step(1 / hertz);
      if (last_error().code != jounce::error_code::none) {
        std::fprintf(stderr, "%s\n", last_error().message);
        std::exit(EXIT_FAILURE);
      }
      each_step(i / hertz);
    }
  }
  void run(double seconds) {
    run(seconds, 60, [](double) {});
  }
};

/// The rows that are printed while it lives are `$name` in gnuplot.
struct series {
  explicit series(const char* name) { std::printf("$%s << END\n", name); }
  series(const char* name, int number) { std::printf("$%s%d << END\n", name, number); }
  series(const series&) = delete;
  ~series() { std::puts("END"); }

  void add(double x, double y) const { std::printf("%.9g %.9g\n", x, y); }
};

void throw_body(int substep_rate) {
  const series height("throw", substep_rate);
  lab world(g, substep_rate);
  const auto body = *world.add_body({.velocity = {0, 10}});
  world.run(2, 60, [&](double time) { height.add(time, world[body].position().y); });
}

void hang_body(int hertz) {
  const series drop("hang", hertz);
  lab world;
  const auto body = *world.add_body({.mass = 0.1});
  (void)world.add_joint({.b = body}, {.softness = 60});
  world.run(1.2, hertz, [&](double time) { drop.add(time, -world[body].position().y); });
}

void find_ceiling(int substep_rate) {
  const series stiffness("ceiling", substep_rate);
  for (int i = -6; i <= 4; ++i) {
    const double softness = std::pow(10, i / 2.0);
    lab world(g, substep_rate);
    const auto body = *world.add_body({.mass = 0.1});
    (void)world.add_joint({.b = body}, {.softness = softness});
    world.run(10);
    stiffness.add(softness, 0.1 * g / -world[body].position().y);
  }
}

void swing_disc() {
  const series period("pendulum");
  for (const double lever : {0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8, 1.0, 1.25, 1.5}) {
    lab world;
    const auto disc = *world.add_body(
        {.position = rotation2::by(2 * degree) * vec2{0, -lever}, .shape = {.radius = 0.5}});
    (void)world.add_joint({.b = disc, .anchor = vec2{}}, {.softness = 0});
    double last = 1;
    int crossings = 0;
    world.run(5, 60, [&](double time) {
      const double x = world[disc].position().x;
      if (x * last < 0 && ++crossings == 3) period.add(lever, (time - x / (x - last) / 60) / 1.25);
      last = x;
    });
  }
}

void pluck_spring(int substep_rate) {
  const series stretch("spring", substep_rate);
  lab world(0, substep_rate);
  const auto body = *world.add_body({.position = {1, 0}});
  (void)world.add_joint({.b = body, .anchor = vec2{}},
                        {.type = joint_type::spring, .stiffness = 100, .damping = 2});
  world[body].set_pose({{1.1, 0}});
  world.run(2, 60, [&](double time) { stretch.add(time, world[body].position().x - 1); });
}

void load_tether() {
  const series length("tether");
  for (int load = 0; load <= 40; load += 4) {
    lab world(load);
    const auto body = *world.add_body({.position = {0, -1}});
    const auto joint = *world.add_joint(
        {.b = body, .anchor = vec2{}},
        {.type = joint_type::spring, .stiffness = 100, .damping = 20, .length_ratio = 1.2});
    world.run(3);
    length.add(load, world[joint].length());
  }
}

void twist_to_limits() {
  const series angle("twist");
  lab world(0);
  const auto body = *world.add_body({.inertia = 1.0});
  (void)world.add_joint({.b = body}, {.angular_limit = {{-10 * degree, 25 * degree}}});
  for (const double start : {0, 1}) {
    const double torque = start > 0 ? -2 : 2;
    world[body].apply_torque(torque);
    world.run(1, 20, [&](double time) {
      angle.add(start + time, angle_of(world[body].rotation()) / degree);
      if (time < 1) world[body].apply_torque(torque);
    });
  }
}

void bounce_ball() {
  const series rebound("bounce");
  for (int tenths = 0; tenths <= 10; ++tenths) {
    lab world;
    world.add_floor();
    const auto ball = *world.add_body({.position = {0, 2.25},
                                       .shape = {.radius = 0.25},
                                       .surface = {.restitution = tenths / 10.0}});
    double highest = 0;
    world.run(1.5, 60, [&](double time) {
      if (time > std::sqrt(4 / g)) highest = std::max(highest, world[ball].position().y - 0.25);
    });
    rebound.add(tenths / 10.0, highest / 2);
  }
}

void descend_slopes(const char* name, const jounce::body_shape<2, double>& shape) {
  const series acceleration(name);
  for (int degrees = 0; degrees <= 70; degrees += 5) {
    const rotation2 tilt = rotation2::by(-degrees * degree);
    lab world;
    world.add_floor(0.4, degrees * degree);
    const auto body =
        *world.add_body({.position = tilt * vec2{0, 0.25}, .rotation = tilt, .shape = shape});
    world.run(1);
    acceleration.add(degrees, length(world[body].velocity()));
  }
}

void squeeze_joint() {
  const series settled("yield");
  for (int percent = 50; percent <= 120; percent += 2) {
    lab world(0);
    const auto a = *world.add_body({.mass = 0.1});
    const auto b = *world.add_body({.position = {1, 0}, .mass = 0.1});
    const auto joint = *world.add_joint({a, b}, {.damping = 2, .yield_strain = 0.09});
    world[b].set_pose({{percent / 100.0, 0}});
    world.run(3);
    settled.add(percent / 100.0, world[joint].length());
  }
}

/// Cells of 0.1 kg at 0.4 m on the hexagon grid, with the lowest row `lift` above y = 0.
struct block {
  block(lab& in, std::array<int, 2> size, int reach, const material& made_of, double lift = 0)
      : world(in),
        across(static_cast<std::uint32_t>(size[0])),
        cells(
            *make_lattice(jounce::block_region<2, double>{size}, {.spacing = 0.4, .reach = reach})),
        id(*world.add_soft_body(cells, made_of, {.position = {0, cells.cell_radius() + lift}})) {}

  [[nodiscard]] double made_height() const {
    return cells.cells().back().position.y - cells.cells().front().position.y;
  }
  /// The share lost of the mean height between the top and bottom rows.
  [[nodiscard]] double sag() const {
    const std::uint32_t top = world[id].cell_count() - across;
    double sum = 0;
    for (std::uint32_t i = 0; i < across; ++i)
      sum += world[id].cell(top + i).position.y - world[id].cell(i).position.y;
    return 1 - sum / across / made_height();
  }
  /// The mean distance of its cells from the rest shape that fits them best.
  [[nodiscard]] double shape_error() const {
    const auto count = static_cast<double>(cells.cells().size());
    vec2 centre;
    for (const auto& cell : cells.cells()) centre += cell.position / count;
    const auto fit = world[id].pose();
    double sum = 0;
    world[id].each_cell([&](const auto& cell) {
      sum += length(cell.position - fit * (cells.cells()[cell.index].position - centre));
    });
    return sum / count;
  }
  /// The most pairs of its cells that press on each other in one step of the next `seconds`.
  int most_self_contacts(double seconds) {
    int most = 0;
    world.run(seconds, 60, [&](double) {
      int count = 0;
      world.each_contact([&](const auto& contact) { count += contact.a == contact.b ? 1 : 0; });
      most = std::max(most, count);
    });
    return most;
  }

  lab& world;
  std::uint32_t across;
  lattice2 cells;
  jounce::soft_body_id id;
};

/// A column sags by rho g H / 2E under its own weight. Gravity is weak, to keep the strain small.
void weigh_blocks(const char* name, joint_type type, int reach) {
  const series modulus(name, reach);
  const double gravity = 0.05;
  const double stiffness = 200;
  const double density = 0.1 / (0.4 * 0.4 * std::sqrt(3.0) / 2);
  for (const int size : {6, 8, 12, 16, 24, 32, 48}) {
    lab world(gravity);
    world.add_floor(0);
    const block body(world, {size, size}, reach,
                     {.type = type, .stiffness = stiffness, .damping = 100});
    world.run(size / 4.0 + 2);
    modulus.add(size, density * gravity * body.made_height() / (2 * body.sag()) / stiffness);
  }
}

/// A plank 0.4 m deep on supports 3 m apart. The bow is in millimetres.
void bend_planks() {
  const series bow("planks");
  const auto cells =
      jounce::make_lattice(jounce::box_region<2, double>{{}, {1.6, 0.2}}, {.spacing = 0.08});
  for (const double modulus : {1e7, 3e7, 1e8, 1e9, 1e10, 2e11}) {
    lab world;
    for (const double x : {-1.5, 1.5})
      world.backend().add_ball({{x, -0.25}, 0.05}, {.surface = {.friction = 0}});
    const auto plank = *world.add_soft_body(*cells, {.youngs_modulus = modulus, .density = 700});
    world.run(2);
    const auto rise_at = [&](double x) {
      double sum = 0;
      int count = 0;
      world[plank].each_cell([&](const auto& cell) {
        const vec2 made = cells->origin() + cells->cells()[cell.index].position;
        if (std::abs(std::abs(made.x) - x) > 0.064) return;
        sum += cell.position.y - made.y;
        ++count;
      });
      return sum / count;
    };
    bow.add(modulus, 1000 * (rise_at(1.5) - rise_at(0)));
  }
}

/// Rows of Markdown.
void tabulate_blocks() {
  const series table("table");
  for (const int reach : {1, 2, 3}) {
    for (const double softness : {60, 30, 10, 3, 0}) {
      lab resting;
      resting.add_floor(0);
      block rested(resting, {8, 7}, reach, {.softness = softness});
      const int at_rest = rested.most_self_contacts(10);

      lab weightless(0);
      const block leaned(weightless, {8, 7}, reach, {.softness = softness});
      for (std::uint32_t i = 0; i < leaned.cells.cells().size(); ++i) {
        auto cell = weightless[leaned.id].cell(i);
        cell.position.x += 0.8 * cell.position.y;
        weightless[leaned.id].set_cell(cell);
      }
      weightless.run(1);
      const double early_error = leaned.shape_error();
      weightless.run(3);

      lab falling;
      falling.add_floor(0);
      block dropped(falling, {8, 7}, reach, {.softness = softness}, 3);

      std::printf("| %d | %g | %.2f%% | %.1f | %.1f | %d | %d |\n", reach, softness,
                  100 * rested.sag(), 1000 * early_error, 1000 * leaned.shape_error(), at_rest,
                  dropped.most_self_contacts(3));
    }
  }
}

/// A mass or inertia so great that nothing changes its speed.
constexpr double vast = 1e10;

/// One wheel under a chassis that cannot turn.
struct corner {
  corner(lab& world, double mass, double compression, vec2 velocity,
         const jounce::wheel_def<2, double>& wheel = {})
      : chassis(*world.add_body({.position = {0, wheel.radius + wheel.strut.travel - compression},
                                 .velocity = velocity,
                                 .mass = mass,
                                 .inertia = 0.0})),
        vehicle(*world.add_vehicle({.chassis = chassis, .wheels = {&wheel, 1}})) {
    world.add_floor();
  }

  jounce::body_id chassis;
  jounce::vehicle_id vehicle;
};

void release_strut() {
  const series compression("ride");
  lab world;
  const corner car(world, 300, 0.16, {});
  world.run(1.5, 30,
            [&](double time) { compression.add(time, world[car.vehicle].wheel(0).compression); });
}

/// Each stroke is one step long, and passes a compression of 0.15 m half way through.
void stroke_strut() {
  const series force("damper");
  for (int quarters = -10; quarters <= 12; ++quarters) {
    const double speed = quarters / 4.0;
    lab world(0);
    const corner car(world, vast, 0.15 - speed / 120, {0, -speed},
                     {.strut = {.bump = 1500, .rebound = 2500}});
    world.run(1.0 / 60);
    force.add(speed, world[car.vehicle].wheel(0).load);
  }
}

/// A tyre test rig: the hub's speed and the rim's are both held, under a load of 3,000 N.
jounce::vehicle_id hold_slip(lab& world, double speed, double slip) {
  const corner rig(world, vast, 3000 / jounce::strut<double>{}.stiffness,
                   {slip > 0 ? speed * (1 - slip) : speed, 0}, {.inertia = vast});
  world[rig.vehicle].set_rolling_speed(slip > 0 ? speed : speed * (1 + slip));
  return rig.vehicle;
}

void sweep_slip() {
  const series force("slip");
  for (int fiftieths = -22; fiftieths <= 22; ++fiftieths) {
    lab world(0);
    const auto rig = hold_slip(world, 20, fiftieths / 50.0);
    world.run(1);
    force.add(fiftieths / 50.0, world[rig].wheel(0).force.x);
  }
}

void step_slip(int speed) {
  const series force("carcass", speed);
  lab world(0);
  const auto rig = hold_slip(world, speed, -0.0001);
  world.run(0.6, 30, [&](double time) {  // The force is the step's mean.
    force.add(time - 1.0 / 60, -world[rig].wheel(0).force.x);
  });
}

}  // namespace

int main() {
  for (const int substep_rate : {240, 960}) {
    throw_body(substep_rate);
    find_ceiling(substep_rate);
    pluck_spring(substep_rate);
  }
  for (const int hertz : {15, 240}) hang_body(hertz);
  swing_disc();
  load_tether();
  twist_to_limits();
  bounce_ball();
  descend_slopes("box", {.half_extents = {0.5, 0.25}});
  descend_slopes("disc", {.radius = 0.25});
  squeeze_joint();
  for (const int reach : {1, 2, 3}) {
    weigh_blocks("pins", joint_type::pin, reach);
    weigh_blocks("springs", joint_type::spring, reach);
  }
  tabulate_blocks();
  release_strut();
  bend_planks();
  stroke_strut();
  sweep_slip();
  for (const int speed : {1, 5}) step_slip(speed);
}
