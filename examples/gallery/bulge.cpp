#include <cmath>

#include "support/stage.hpp"

using namespace support;

namespace {

class bulge : public stage2 {
 public:
  bulge() {
    add_floor();
    press_ = add_wall({.centre = {0, 1.4F}, .half_extents = {2.1F, 0.1F}});
    for (const bool keep_volume : {false, true}) {
      blocks_.push_back(
          add_soft(jounce::box_region2{.half_extents = {0.55F, 0.55F}}, {.spacing = 0.09F},
                   jounce::presets::jelly(),
                   {.position = {keep_volume ? 1.1F : -1.1F, 0.55F}, .keep_volume = keep_volume},
                   keep_volume ? cherry : lemon)
              .body);
    }
  }

  void act() override {
    const float height = 1.4F - 0.48F * (ramp(time(), 0.3F, 1.6F) - ramp(time(), 2.8F, 3.1F));
    must(world.backend().set_velocity(
        press_, {0, (height - world.backend().read(press_)->position.y) / tick}));
  }

  void draw(canvas& out) override {
    out.look_at({0, 0.75F}, 4.6F);
    draw_props(out);
    for (const jounce::soft_body_id block : blocks_) {
      out.text({std::copysign(1.1F, world[block].centre().x), -0.22F},
               "area " + fixed(100 * world[block].volume_ratio()) + "%");
    }
  }

 private:
  jounce::host_id press_;
  std::vector<jounce::soft_body_id> blocks_;
};

const listing<bulge> listed({
    .name = "bulge",
    .order = 60,
    .title = "Jelly bulges",
    .caption = "A press comes down on two blocks. The left one shrinks like foam. The right one "
               "keeps its area, and so swells at the sides.",
    .settings = "presets::jelly(), keep_volume = false | true",
    .seconds = 4.5F,
});

}  // namespace
