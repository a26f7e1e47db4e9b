// Users' numbers, sensors, fluids, touches, one-way surfaces, targets, locks and mirroring.
#include "../parts.hpp"

namespace release {
namespace {

template <class Ref>
void check_user(Ref ref, std::uint64_t made_with) {
  static_assert(std::is_same_v<decltype(ref.user()), std::uint64_t>);
  CHECK(ref.user() == made_with);
  succeed(ref.set_user(made_with << 40U));
  CHECK(ref.user() == made_with << 40U);
}

template <int Dim, class Real>
void keep_users_numbers() {
  jounce::world<Dim, Real> world;
  const jounce::body_id body = value_of(world.add_body({.user = 1}));
  check_user(world[body], 1);
  check_user(world[value_of(world.add_sensor({.shape = {.radius = 1}, .user = 2}))], 2);
  check_user(world[value_of(world.add_joint({.b = body, .user = 3}))], 3);
  check_user(world[value_of(world.add_soft_body(small_block<Dim, Real>(2, 2), {}, {.user = 4}))],
             4);
  check_user(world[value_of(world.add_car({.user = 5}))], 5);
  const jounce::wheel_def<Dim, Real> wheels[1]{};
  check_user(world[value_of(world.add_vehicle({.chassis = body, .wheels = wheels, .user = 6}))], 6);
}

/// A ball of about half the water's density falls through a coin into a river.
template <int Dim, class Real>
void float_in_a_river() {
  jounce::world<Dim, Real> world;
  const jounce::body_id coin =
      value_of(world.add_sensor({.position = {0, 2}, .shape = {.radius = 0.125}}));
  const jounce::body_id river = value_of(world.add_sensor(
      {.position = {0, -32}, .shape = {on_every_axis<Dim, Real>(32)}}, {.density = 1000}));
  succeed(world[river].set_fluid({.density = 1000, .flow = {1, 0}, .drag = 4}));
  const jounce::body_id ball = value_of(
      world.add_body({.position = {0, 3}, .mass = Dim == 2 ? 400 : 260, .shape = {.radius = 0.5}}));
  CHECK(fails_with(world[ball].set_fluid({}), jounce::error_code::bad_value));

  int entered = 0;
  int left = 0;
  for (int frame = 0; frame < 256; ++frame) {
    run_frames(world, 1);
    for (const jounce::touch_event& e : world.events().began)
      entered += e.a.body == coin && e.b.body == ball;
    for (const jounce::touch_event& e : world.events().ended) left += e.a.body == coin;
    for (const jounce::energy_event<Real>& e : world.events().excess_energy) CHECK(e.energy > 0);
  }
  CHECK(entered == 1 && left == 1);
  CHECK(is_about(world[ball].position().y, 0, 0.25) && is_about(world[ball].velocity().x, 1, 0.25));
}

/// A ball jumps through a ledge and lands on it.
template <int Dim, class Real>
void land_on_a_ledge(const jounce::surface<Dim, Real>& surface) {
  jounce::world<Dim, Real> world;
  succeed(world.set_settings({.one_way_tag = 9}));
  auto half = on_every_axis<Dim, Real>(2);
  half.y = 0.125;
  const jounce::host_id ledge =
      value_of(world.backend().add_box({{0, 1}, half}, {.surface = surface}));
  const jounce::body_id ball =
      value_of(world.add_body({.velocity = {0, 7}, .shape = {.radius = 0.25}}));
  bool reported = false;
  for (int frame = 0; frame < 128; ++frame) {
    run_frames(world, 1);
    for (const auto& e : world.events().began) reported |= e.a.host == ledge && e.b.body == ball;
  }
  CHECK(is_about(world[ball].position().y, 1.375, 0.05) && reported == surface.report_touches);
}

template <int Dim, class Real>
void steer_a_soft_body() {
  jounce::world<Dim, Real> world;
  auto body = world[value_of(world.add_soft_body(block_of_cells<Dim, Real>(4, 3), {.frequency = 1},
                                                 {.gravity_scale = 0}))];
  const jounce::soft_body_view<Dim, Real>& view = body;
  const auto row = [&] { return view.cell(3).position - view.cell(0).position; };

  succeed(body.set_target_shape());
  succeed(body.set_target_shape({.frequency = 0}));
  std::uint32_t visits = 0;
  succeed(body.set_target_shape({.frequency = 20, .damping_ratio = 1},
                                [&](jounce::cell_target<Dim, Real>& target) {
                                  visits += body.has_cell(target.index) && target.strength == 1;
                                  target.position.x *= Real(1.5);
                                }));
  succeed(body.set_rotation_lock(turned_by<Dim, Real>(0.5)));
  run_frames(world, 64);
  CHECK(visits == body.cell_count() && is_about(length(row()), 0.75 * 1.5, 0.125));
  CHECK(is_about(z_part(angle_of(body.pose().rotation)), 0.5, 0.1));
  succeed(body.set_rotation_lock(std::nullopt));

  CHECK(!body.mirrored() && row().x > 0);
  succeed(body.set_mirrored(true));
  CHECK(body.mirrored() && row().x < 0);
  succeed(body.reset({{3, 4}, {}}));
  CHECK(!body.mirrored() && is_at(row(), {0.75, 0}, 0.01) && is_at(body.centre(), {3, 4}, 0.01));
}

template <int Dim, class Real>
void play() {
  keep_users_numbers<Dim, Real>();
  float_in_a_river<Dim, Real>();
  land_on_a_ledge<Dim, Real>({.one_way = {0, 1}, .report_touches = true});
  land_on_a_ledge<Dim, Real>({.tag = 9});
  steer_a_soft_body<Dim, Real>();
}

}  // namespace

void use_games() {
  play<2, float>();
  play<3, double>();
}

}  // namespace release
