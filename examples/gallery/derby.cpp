#include <array>

#include "support/cars.hpp"

using namespace support;

namespace {

class derby : public stage3 {
 public:
  derby() {
    must(world.backend().add_plane({}));
    const std::array paints{cherry, orange, lemon, lime, sky, grape};
    for (std::size_t i = 0; i < paints.size(); ++i) {
      const auto turn = jounce::rotation3::by({0, static_cast<float>(i) * 1.0472F, 0});
      const vec3 start{-11 - 2.5F * static_cast<float>(i % 3), 0.55F, 0.6F};
      const jounce::soft_body_id body =
          add_soft(car_looks{}.shell, {.spacing = 0.28F, .reach = 1, .total_mass = 1200},
                   {.youngs_modulus = 3.5e6F,
                    .damping_time = 0.01F,
                    .yield_strain = 0.04F,
                    .yield_limit = 0.5F,
                    .interior_strength = 1},
                   {.position = turn * start, .rotation = turn, .velocity = turn * vec3{9, 0, 0}},
                   paints[i])
              .body;
      cars_.push_back(
          must(world.add_car({.height = world[body].centre().y, .soft_chassis = body})));
    }
    for (const float x : {-1.2F, 0.0F, 1.2F}) {
      for (const float z : {-1.2F, 0.0F, 1.2F})
        add_rigid({.position = {x, 0.35F, z}, .mass = 20, .shape = {{0.33F, 0.33F, 0.33F}, 0.02F}},
                  chalk);
    }
  }

  void act() override {
    const bool backs_off = time() > 2.2F && time() < 4.2F;
    for (const jounce::vehicle_id car : cars_)
      must(world[car].drive({.throttle = backs_off ? -1.0F : 1.0F}));
  }

  void draw(canvas& out) override {
    out.look_from({.eye = {0, 11, 14}, .target = {}, .field_of_view = 1.05F});
    out.chequer(3, 7);
    draw_props(out);
    for (const jounce::vehicle_id car : cars_) draw_wheels(out, world[car]);
  }

 private:
  std::vector<jounce::vehicle_id> cars_;
};

const listing<derby> listed({
    .name = "derby",
    .order = 505,
    .title = "A derby",
    .caption = "Soft cars ram each other among crates. Each drives as a rigid body until it is "
               "about to be hit, and only then pays for its joints.",
    .settings = "add_car({.soft_chassis = body}), youngs_modulus = 3.5e6, yield_strain = 0.04",
    .seconds = 7,
    .ticks_per_frame = 3,
});

}  // namespace
