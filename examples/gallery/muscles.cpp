#include <cmath>

#include "support/stage.hpp"

using namespace support;

namespace {

class muscles : public stage2 {
 public:
  muscles() {
    add_floor();
    for (const float x : {-3.2F, -0.6F}) {
      const vec2 outline[] = {{-0.6F, 0}, {0.6F, 0}, {0.22F, 3.2F}, {-0.22F, 3.2F}};
      soft_prop<2>& arm =
          add_soft(jounce::outline_region2{outline}, {.spacing = 0.16F, .total_mass = 2},
                   {.softness = 5}, {.position = {x, 0}}, grape);
      arm.is_accented = is_left;
      arm.accent = cherry;
      const auto foot = must(world.add_patch(arm.body, {x, 0}, 0.5F));
      must(world.add_joint({.b = foot}, {.softness = 0, .angular_limit = {{0, 0}}}));
      arms_.push_back(arm.body);
    }
    ball_ = add_soft(jounce::ball_region2{.radius = 0.8F}, {.spacing = 0.16F, .total_mass = 3},
                     {.softness = 8}, {.position = {3.2F, 0.8F}}, lime)
                .body;
  }

  void act() override {
    float phase = 2.0944F * time();
    for (const jounce::soft_body_id arm : arms_) {
      const float flex = 0.1F * std::sin(phase) * ramp(time(), 0, 0.5F);
      must(world[arm].set_rest_scale({1, 1 + flex}));
      must(world[arm].set_rest_scale({1, 1 - flex}, is_left));
      phase -= 0.7F;
    }
    must(world[ball_].set_rest_scale(1 +
                                     0.7F * (ramp(time(), 0.5F, 2.5F) - ramp(time(), 3.5F, 5.5F))));
  }

  void draw(canvas& out) override {
    out.look_at({0, 2.1F}, 11);
    draw_props(out);
  }

 private:
  static bool is_left(vec2 point) { return point.x < 0; }

  std::vector<jounce::soft_body_id> arms_;
  jounce::soft_body_id ball_;
};

const listing<muscles> listed({
    .name = "muscles",
    .order = 140,
    .title = "Muscles and growth",
    .caption = "Rest lengths can be scaled while running. The two sides of each tentacle shorten "
               "in turn; the ball grows and shrinks as a whole.",
    .settings = "set_rest_scale({1, 1 ± 0.1}, inside), set_rest_scale(1.7)",
    .seconds = 6,
});

}  // namespace
