// Target shapes, the rotation lock, mirroring and resetting.
#include "games/support.hpp"

namespace games {

TEMPLATE_TEST_CASE("locked body stays upright", "", EVERY_WORLD) {
  const auto cells = figure_lattice<TestType>();
  struct outcome {
    double tilt = 0;
    double strain = 0;
  };
  const auto run_into_step = [&](bool locked) {
    TestType world;
    set_up(world);
    add_floor(world, 0.2);
    must(world.backend().add_box({point<TestType>(2, 0), point<TestType>(1, 0.2, 1)}));
    const auto figure =
        must(world.add_soft_body(cells, jounce::presets::rubber<real_of<TestType>>(),
                                 {.position = {0, 0.02}, .velocity = {3, 0}}));
    if (locked) must(world[figure].set_rotation_lock(rotation_of<TestType>{}));
    outcome worst;
    const auto watch = [&](double) {
      worst = {std::max(worst.tilt, tilt_of(world, figure)),
               std::max<double>(worst.strain, world[figure].strain())};
    };
    play(world, 1, watch);
    must(world[figure].apply_impulse(point<TestType>(-1, -0.5, 0.5) * world[figure].mass(),
                                     world[figure].centre() + point<TestType>(0, 0.45), 0.2));
    play(world, 1, watch);
    return worst;
  };
  const outcome locked = run_into_step(true);
  CHECK(locked.tilt < 1 * degree);
  CHECK(locked.strain > 0.05);
  CHECK(run_into_step(false).tilt > 20 * degree);
}

TEMPLATE_TEST_CASE("a rotation lock turns a body, lets it sleep, and lets go", "", world2f,
                   world3f) {
  TestType world;
  add_floor(world);
  const auto box =
      must(world.add_soft_body(box_lattice<TestType>(point<TestType>(0.3, 0.3, 0.3), 0.15),
                               jounce::presets::rubber(), {.position = {0, 0.6}}));
  must(world[box].set_rotation_lock(rotation_of<TestType>::by(about_z<TestType>(0.7))));
  play(world, 12);
  CHECK(z_part(angle_of(world[box].pose().rotation)) == Approx(0.7).margin(0.2 * degree));
  CHECK(world[box].asleep());
  must(world[box].set_rotation_lock(std::nullopt));
  play(world, 2);
  CHECK(tilt_of(world, box) < 0.1);
}

TEMPLATE_TEST_CASE("body follows a target shape", "", EVERY_WORLD) {
  using real = real_of<TestType>;
  const auto cells = figure_lattice<TestType>();
  const auto cell_at = [&](double x, double y) { return cell_near(cells, point<TestType>(x, y)); };
  TestType world;
  set_up(world);
  const jounce::host_id floor = add_floor(world);
  const auto figure = must(
      world.add_soft_body(cells, {.youngs_modulus = 8000, .damping_time = 0.02, .density = 1000},
                          {.position = {0, 0.02}}));
  const auto height = [&] { return world[figure].bounds().upper.y; };

  // Raises the arm about the shoulder.
  const auto waved = [&](vector_of<TestType> p, double time) {
    const auto shoulder = point<TestType>(0.25, 0.69);
    const auto turn = rotation_of<TestType>::by(about_z<TestType>(0.6 * std::sin(5 * time)));
    return p.x > 0.25 ? shoulder + turn * (p - shoulder) : p;
  };
  const auto wave = [&](double time) {
    must(world[figure].set_target_shape(
        {.frequency = 30}, [&](auto& target) { target.position = waved(target.position, time); }));
  };

  SECTION("without one it collapses") {
    play(world, 2);
    CHECK(height() < 0.6);
  }
  SECTION("it stands and waves") {
    must(world[figure].set_target_shape({.frequency = 30}));
    play(world, 2);
    CHECK(height() > 0.9);
    double miss = 0;
    wave(0);
    play(world, 2, [&](double time) {
      // In the axes of the trunk.
      const auto at = [&](std::uint32_t i) { return world[figure].cell(i).position; };
      const auto made = [&](std::uint32_t i) { return cells.origin() + cells.cells()[i].position; };
      const std::uint32_t hand = cell_at(0.6, 0.69);
      const std::uint32_t chest = cell_at(0, 0.69);
      const std::uint32_t hip = cell_at(0, 0.4);
      const auto lean = [](const vector_of<TestType>& spine) {
        return std::atan2(spine.y, spine.x);
      };
      const auto turn = rotation_of<TestType>::by(
          about_z<TestType>(lean(at(chest) - at(hip)) - lean(made(chest) - made(hip))));
      // Seen from the front: in 3D the whole figure also turns about its spine.
      const auto off = at(hand) - at(chest) - turn * (waved(made(hand), time) - made(chest));
      miss = std::max<double>(miss, std::hypot(off.x, off.y));
      wave(time + 1.0 / 60);
    });
    CHECK(miss < figure_spacing / 2);
  }
  SECTION("afloat it gains no momentum") {
    set_up(world, 0);
    must(world.backend().remove(floor));
    const auto reach = [&] { return world[figure].cell(cell_at(0.6, 0.69)).position.y; };
    const double level = reach();
    double farthest = 0;
    play(world, 2, [&](double time) {
      wave(time);
      farthest = std::max(farthest, std::abs(reach() - level));
    });
    CHECK(farthest > 0.05);
    CHECK(length(world[figure].velocity()) < 1e-4);
    CHECK(jounce::detail::magnitude(world[figure].spin()) < real(2e-3));
  }
  SECTION("a limb of no strength hangs") {
    must(world[figure].set_target_shape({.frequency = 30}, [](auto& target) {
      target.strength = target.position.x > 0.25 ? 0 : 1;
    }));
    play(world, 2);
    CHECK(height() > 0.9);
    CHECK(world[figure].cell(cell_at(0.6, 0.69)).position.y < 0.45);
  }
}

TEST_CASE("a target shape rings at its frequency at any step") {
  const double hertz = GENERATE(60, 500);
  world2d world;
  set_up(world, 0);
  const auto ball = must(
      world.add_soft_body(ball_lattice<world2d>(0.5), {.youngs_modulus = 1e-3, .density = 1000}));
  must(world[ball].set_target_shape({.frequency = 2, .damping_ratio = 0}, [](auto& target) {
    target.position = target.position * 1.05;
  }));
  run(world, 0.25, hertz);  // Half a period: as far past the target as it began short of it.
  CHECK(std::sqrt(world[ball].volume_ratio()) == Approx(1.1).margin(0.002));
}

TEST_CASE("a piece that is cut off is neither steered nor mirrored") {
  world2f world;
  set_up(world, 0);
  const auto figure =
      must(world.add_soft_body(figure_lattice<world2f>(), jounce::presets::jelly()));
  must(world[figure].set_target_shape());
  must(world[figure].set_rotation_lock(jounce::rotation2{}));
  must(world.cut_by_plane({0.35, 0}, {1, 0}));
  play(world, 1.0 / 60);
  const jounce::soft_body_id arm = world.events().split[0].piece;
  must(world[arm].set_velocity({5, 0}, 2));
  play(world, 0.25);
  must(world[figure].set_mirrored(true));
  play(world, 0.25);
  CHECK(tilt_of(world, arm) == Approx(1).epsilon(0.05));
  CHECK_FALSE(world[arm].mirrored());
  CHECK(world[figure].mirrored());
}

TEMPLATE_TEST_CASE("body can be mirrored and reset", "", EVERY_WORLD) {
  using vector = vector_of<TestType>;
  const auto cells = figure_lattice<TestType>();
  TestType world;
  set_up(world);
  const jounce::host_id floor = add_floor(world);
  const auto figure = must(world.add_soft_body(cells, jounce::presets::clay<real_of<TestType>>(),
                                               {.position = {0, 0.1}, .velocity = {0, -5}}));
  const auto hand = must(world.add_patch(figure, point<TestType>(0.55, 0.79)));
  const auto as_made = world[figure].pose();
  const vector hand_as_made = world[hand].position();
  play(world, 0.3);
  set_up(world, 0);
  must(world.backend().remove(floor));
  play(world, 1);
  must(world[figure].set_velocity({}));
  const double dent = world[figure].dent();
  const double strain = world[figure].strain();
  REQUIRE(dent > 0.05);

  const auto frame = world[figure].pose();
  const auto image_of = [&](const vector& p) {
    vector local = to_local(frame, p);
    local.x = -local.x;
    return frame * local;
  };
  const vector hand_before = world[hand].position();
  must(world[figure].set_mirrored(true));
  CHECK(length(world[hand].position() - image_of(hand_before)) < 1e-4);
  CHECK(world[figure].strain() == Approx(strain).margin(1e-4));
  CHECK(world[figure].dent() == dent);
  play(world, 0.5, [&](double) { CHECK(top_speed(world, figure) < 0.02); });
  CHECK(length(world[hand].position() - image_of(hand_before)) < 2e-3);

  must(world[figure].reset(as_made));
  CHECK_FALSE(world[figure].mirrored());
  CHECK(world[figure].dent() < 1e-5);
  play(world, 0.5, [&](double) { CHECK(top_speed(world, figure) < rest_speed); });
  CHECK(length(world[hand].position() - hand_as_made) < 1e-3);
}

TEST_CASE("body can be mirrored and reset: skin, target, muscle and joint") {
  const std::vector<jounce::vec2> corners{{0, 0},     {1.2, 0}, {1.2, 0.3},
                                          {0.4, 0.3}, {0.4, 1}, {0, 1}};
  const jounce::outline_region2 boot{.points = corners};
  const auto cells = must(jounce::make_lattice(boot, {.spacing = 0.1}));
  auto skin = must(jounce::make_skin(boot, cells));
  world2f world;
  set_up(world, 0);
  const auto body = must(world.add_soft_body(cells, jounce::presets::jelly()));
  const auto toe = must(world.add_patch(body, {1.1, 0.15}));
  const auto bell = must(world.add_body({.position = {1.4, 0.15}}));
  must(world.add_joint({toe, bell, jounce::vec2{1.4, 0.15}}));
  must(world[body].set_target_shape());
  must(world.update_skin(body, skin));
  const std::vector before(skin.positions().begin(), skin.positions().end());
  const auto image_of = [x = world[body].centre().x](jounce::vec2 p) {
    return jounce::vec2{2 * x - p.x, p.y};
  };

  must(world[body].set_mirrored(true));
  must(world[bell].set_pose({image_of({1.4, 0.15})}));
  play(world, 0.5);
  CHECK(top_speed(world, body) < rest_speed);
  must(world.update_skin(body, skin));
  float miss = 0;
  for (std::size_t i = 0; i < before.size(); ++i)
    miss = std::max(miss, length(skin.positions()[i] - image_of(before[i])));
  CHECK(miss < 0.005);

  // The toe is still where x is high in the region.
  must(world[body].set_target_shape({.frequency = 0}));
  must(world[body].set_rest_scale({1.3, 1.3}, [](jounce::vec2 p) { return p.x > 0.8; }));
  play(world, 2);
  CHECK(world[body].cell(cell_near(cells, jounce::vec2{1.2, 0})).radius >
        1.2 * cells.cell_radius());
}

}  // namespace games
