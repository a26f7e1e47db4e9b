// Bodies that are stretched from within: by gas, by growth and by spin.
#include "stability/support.hpp"

using namespace testing;

namespace {

template <class World>
double width_of(const World& world, jounce::soft_body_id body) {
  const auto box = world[body].bounds();
  return box.upper.x - box.lower.x;
}

template <class World>
void check_settles(World& world, jounce::soft_body_id body, double seconds, int guarded_steps = 0) {
  run_unguarded(
      world, seconds - 2, [] {}, guarded_steps);
  const double before = width_of(world, body);
  run_unguarded(world, 2);
  CHECK(width_of(world, body) == Approx(before).epsilon(0.001));
  CHECK(top_speed(world) < rest_speed);
}

}  // namespace

TEMPLATE_TEST_CASE("overblown and overgrown bodies settle: gas", "[long]", FLAT_WORLDS) {
  using real = real_of<TestType>;
  const real pressure = GENERATE(100.0F, 400.0F, 2000.0F, 20000.0F);
  const real softness = GENERATE(0.0F, 10.0F, 60.0F);
  CAPTURE(pressure, softness);
  const jounce::inside_region ring{
      jounce::bounds<2, real>{{-1, -1}, {1, 1}},
      [](const vector_of<TestType>& p) { return length(p) < 0.7 && length(p) > 0.5; }};
  TestType world;
  set_up(world, 0);
  const auto tyre =
      must(world.add_soft_body(must(make_lattice(ring, {.spacing = 0.08, .total_mass = 2})),
                               {.softness = softness}, {.pressure = pressure}));
  // Rounding in a burst of 300 m/s leaves a float a spin of a few mm/s, which nothing would end.
  run_unguarded(world, 1);
  must(world[tyre].apply_angular_impulse(-world[tyre].angular_momentum()));
  check_settles(world, tyre, pressure > 1e4F ? 60 : 25);
  CHECK(width_of(world, tyre) > 1.4);
}

TEMPLATE_TEST_CASE("overblown and overgrown bodies settle: growth", "[long]", world2f, world2d,
                   world3f) {
  using real = real_of<TestType>;
  const real scale = GENERATE(0.1F, 2.0F, 10.0F);
  const real softness = GENERATE(0.0F, 1.0F, 20.0F);
  const int frames = GENERATE(1, 120);
  CAPTURE(scale, softness, frames);
  TestType world;
  set_up(world);
  add_floor(world);
  const auto cells = block_lattice<TestType>(2, TestType::dimension == 2 ? 10 : 4, 4, 0.25, 4);
  const auto body = add_block(world, cells, {.softness = softness});
  for (int frame = 1; frame <= frames; ++frame) {
    must(world[body].set_rest_scale(std::lerp(real(1), scale, real(frame) / real(frames))));
    run_unguarded(world, 1.0 / 60);
  }
  // Growing tenfold at once throws it hundreds of metres up.
  const bool is_violent = scale * 60 / real(frames) > 100;
  check_settles(world, body, is_violent ? 60 : 20, is_violent ? 1 : 0);
  // Shrinking to a tenth at once may leave a fold.
  CHECK(std::pow(world[body].volume_ratio(), 1.0 / TestType::dimension) ==
        Approx(1).epsilon(frames == 1 ? 0.2 : 0.15));
}

// A disc's rim moves out by rho w^2 R^3 (1 - nu) / 4E, with E = 8 sqrt(3) k at reach 2.
TEMPLATE_TEST_CASE("firm disc swells no more than its spin calls for", "", FLAT_WORLDS) {
  const double spin = GENERATE(10, 30, 60);
  CAPTURE(spin);
  const auto cells = must(
      make_lattice(jounce::ball_region<2, real_of<TestType>>{.radius = 0.5}, {.spacing = 0.1}));
  TestType world;
  set_up(world, 0);
  const auto disc =
      must(world.add_soft_body(cells, {.softness = 1}, {.spin = about_z<TestType>(spin)}));
  run_unguarded(world, 3);
  const double density = world[disc].mass() / cells.volume();
  const double modulus = 8 * std::sqrt(3.0) * jounce::rate_from_softness(1.0).stiffness;
  const double strain = density * std::pow(world[disc].spin() * 0.5, 2) / (4 * modulus);
  CHECK(std::sqrt(world[disc].volume_ratio()) - 1 == Approx(strain).epsilon(0.5));
}
