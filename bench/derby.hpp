// The scene of `derby` and `cruise`. It keeps to what 1.0.0 offered, so that it can be built
// against that too.
#pragma once

#include <numbers>

#include "../examples/support/soft_car.hpp"
#include "jounce.hpp"

namespace bench {

/// 24 cars on a ring. In the derby they drive at its middle, where the crates are. It starts a
/// second in.
class arena {
 public:
  explicit arena(bool is_derby) : is_derby_(is_derby) {
    keep_awake(world);
    must(world.backend().add_plane({}));
    const auto cells = must(jounce::make_lattice(
        jounce::box_region3{{0, 0.75F, 0}, {2, 0.5F, 0.85F}}, {.spacing = 0.29F, .reach = 1}));
    const std::vector<support::car_wheel> wheels{
        {{1.3F, 0.3F, -0.8F}}, {{1.3F, 0.3F, 0.8F}}, {{-1.3F, 0.3F, -0.8F}}, {{-1.3F, 0.3F, 0.8F}}};
    for (int i = 0; i < 24; ++i) {
      const auto turn =
          jounce::rotation3::by({0, static_cast<float>(i) * std::numbers::pi_v<float> / 12, 0});
      const float distance = 30 + 4 * static_cast<float>(i % 3);
      bodies_.push_back(must(world.add_soft_body(
          cells, {},
          {.position = turn * jounce::vec3{is_derby ? -distance : distance, 0, 0},
           .rotation = turn})));
      cars_.push_back(must(support::make_soft_car(world, bodies_.back(), cells, {wheels})));
    }
    for (int i = 0; i < 100 && is_derby; ++i) {
      const int row = i / 10;
      must(world.add_body(
          {.position = jounce::vec3{static_cast<float>(i % 10), 0, static_cast<float>(row)} * 3.0F -
                       jounce::vec3{13.5F, -0.4F, 13.5F},
           .mass = 20,
           .shape = {{0.38F, 0.38F, 0.38F}, 0.02F}}));
    }
    for (int i = 0; i < 60; ++i) step();
  }

  /// In the derby each steers for the middle, and all back off for 2 s in every 7.
  void step() {
    const bool backs_off = is_derby_ && steps_++ % 420 >= 300;
    for (std::size_t i = 0; i < cars_.size(); ++i) {
      const auto body = world[bodies_[i]];
      const bool steers = is_derby_ && !backs_off;
      world[cars_[i]].drive(
          {.throttle = backs_off ? -1.0F : 1.0F,
           .steer = steers ? cross(normalized(body.centre()), normalized(body.velocity())).y : 0});
    }
    must(world.step(time_step));
  }

  /// `sag_percent` is the mean dent.
  void report(benchmark::State& state) const {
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

}  // namespace bench
