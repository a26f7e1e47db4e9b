// Stiff bodies: soft cars that cruise and crash, and a cube at two moduli. It keeps to what 1.0.0
// offered, so that it can be built against that too.
#include <algorithm>
#include <ctime>
#include <numbers>

#include "../examples/support/soft_car.hpp"
#include "jounce.hpp"

namespace bench {
namespace {

using jounce::vec3;

/// 24 cars on a ring. In the derby they drive at its middle, where the crates are.
class arena {
 public:
  explicit arena(bool is_derby) : is_derby_(is_derby) {
    keep_awake(world);
    must(world.backend().add_plane({}));
    const auto cells =
        must(jounce::make_lattice(jounce::box_region3{{0, 0.75F, 0}, {2, 0.5F, 0.85F}},
                                  {.spacing = 0.29F, .reach = 1}));
    const std::vector<support::car_wheel> wheels{{{1.3F, 0.3F, -0.8F}},
                                                 {{1.3F, 0.3F, 0.8F}},
                                                 {{-1.3F, 0.3F, -0.8F}},
                                                 {{-1.3F, 0.3F, 0.8F}}};
    for (int i = 0; i < 24; ++i) {
      const auto turn = jounce::rotation3::by({0, static_cast<float>(i) * std::numbers::pi_v<float> / 12, 0});
const float distance = 30 + 4 * static_cast<float>(i % 3);
      bodies_.push_back(must(world.add_soft_body(
          cells, {},
          {.position = turn * vec3{is_derby ? -distance : distance, 0, 0}, .rotation = turn})));
      cars_.push_back(must(support::make_soft_car(world, bodies_.back(), cells, {wheels})));
    }
    for (int i = 0; i < 100 && is_derby; ++i) {
      const int row = i / 10;
      must(world.add_body(
          {.position = vec3{static_cast<float>(i % 10), 0, static_cast<float>(row)} * 3.0F -
                       vec3{13.5F, -0.4F, 13.5F},
           .mass = 20,
           .shape = {{0.38F, 0.38F, 0.38F}, 0.02F}}));
    }
  }

  /// In the derby each steers for the middle, and all back off for 2 s in every 7.
  void step() {
    const bool backs_off = is_derby_ && steps_++ % 420 >= 300;
    for (std::size_t i = 0; i < cars_.size(); ++i) {
      const auto body = world[bodies_[i]];
      const float aside = cross(normalized(body.centre()), normalized(body.velocity())).y;
      world[cars_[i]].drive(
          {.throttle = backs_off ? -1.0F : 1.0F, .steer = is_derby_ && !backs_off ? aside : 0});
    }
    must(world.step(time_step));
  }

  void report(benchmark::State& state) {
    float dent = 0;
    for (const jounce::soft_body_id body : bodies_) dent += world[body].dent();
    state.counters["sag_percent"] = static_cast<double>(100 * dent / 24);
    state.SetLabel(std::to_string(world[bodies_[0]].cell_count()) + " cells");
  }

  jounce::world3 world;

 private:
  bool is_derby_;
  int steps_ = 0;
  std::vector<jounce::soft_body_id> bodies_;
  std::vector<jounce::vehicle_id> cars_;
};

/// `sag_percent` is the mean dent.
void drive(benchmark::State& state, bool is_derby) {
  arena scene(is_derby);
  for (int i = 0; i < 60; ++i) scene.step();
  std::clock_t worst = 0;
  for ([[maybe_unused]] auto step : state) {
    const std::clock_t before = std::clock();
    scene.step();
    worst = std::max(worst, std::clock() - before);
  }
  state.counters["worst_ms"] = 1000.0 * static_cast<double>(worst) / CLOCKS_PER_SEC;
  scene.report(state);
}

/// From the thick of the derby: a restore and 8 steps, over the time of one of those steps.
void rollback(benchmark::State& state) {
  arena scene(true);
  for (int i = 0; i < 260; ++i) scene.step();
  std::vector<std::byte> bytes(scene.world.snapshot_size());
  must(scene.world.save(bytes));
  const auto eight_steps = [&] {
    for (int i = 0; i < 8; ++i) must(scene.world.step(time_step));
  };
  const std::clock_t start = std::clock();
  eight_steps();
  const std::clock_t between = std::clock();
  for ([[maybe_unused]] auto turn : state) {
    must(scene.world.restore(bytes));
    eight_steps();
  }
  state.counters["steps"] = 8.0 * static_cast<double>(std::clock() - between) /
                            static_cast<double>((between - start) * state.iterations());
}

void cube(benchmark::State& state, float modulus) {
  jounce::world3 world;
  keep_awake(world);
  must(world.backend().add_plane({}));
  const auto cells = must(jounce::make_lattice(
      jounce::box_region3{{0, 0.45F, 0}, {0.45F, 0.45F, 0.45F}}, {.spacing = 0.1F, .reach = 1}));
  const auto body = must(world.add_soft_body(cells, {.youngs_modulus = modulus, .density = 1000}));
  for (int i = 0; i < 120; ++i) must(world.step(time_step));
  for ([[maybe_unused]] auto step : state) must(world.step(time_step));
  state.SetLabel(std::to_string(world[body].cell_count()) + " cells");
}

[[maybe_unused]] const bool added =
    add("derby/jounce", 900, [](benchmark::State& state) { drive(state, true); }) != nullptr &&
    add("cruise/jounce", 200, [](benchmark::State& state) { drive(state, false); }) != nullptr &&
    add("rollback/jounce", 5, rollback) != nullptr &&
    add("cube1000/jelly", 200, [](benchmark::State& state) { cube(state, 5e4F); }) != nullptr &&
    add("cube1000/steel", 200, [](benchmark::State& state) { cube(state, 2e11F); }) != nullptr;

}  // namespace
}  // namespace bench
