#include "support/stage.hpp"

using namespace support;

namespace {

class slicer : public stage2 {
 public:
  slicer() {
    add_floor();
    for (const float x : {-6.2F, 6.2F}) add_wall({.centre = {x, 0}, .half_extents = {0.4F, 1.2F}});
    add_soft(jounce::box_region2{.half_extents = {1.8F, 1.4F}},
             {.spacing = 0.22F, .total_mass = 20}, {.softness = 4},
             {.position = {-2, 1.4F}, .surface = {.friction = 0.15F}}, cherry);
    add_soft(jounce::ball_region2{.radius = 1.2F}, {.spacing = 0.2F, .total_mass = 8},
             {.softness = 4}, {.position = {2.8F, 1.2F}, .surface = {.friction = 0.15F}}, orange);
  }

  void act() override {
    for (const stroke& each : strokes) {
      if (at(each.time)) must(world.cut({each.from, each.to}));
    }
    if (at(bite_time)) must(world.remove_cells(bite, 0.55F));
  }

  void draw(canvas& out) override {
    out.look_at({0, 2.1F}, 12);
    draw_props(out);
    for (const auto& [when, from, to] : strokes) {
      const float tip = ramp(time(), when - 0.2F, when);
      const float tail = ramp(time(), when, when + 0.2F);
      out.line({from + (to - from) * tail, from + (to - from) * tip},
               tip > tail + 0.01F ? white : clear, 3);
    }
    out.disc(bite, 0.55F,
             time() > bite_time - 0.2F && time() < bite_time + 0.1F ? white.faded(0.6F) : clear);
    int pieces = 0;
    world.each_soft_body([&](jounce::soft_body_id) { ++pieces; });
    out.text({0, -0.5F}, "pieces: " + std::to_string(pieces));
  }

 private:
  struct stroke {
    float time;
    vec2 from;
    vec2 to;
  };
  static constexpr stroke strokes[] = {{0.5F, {-1.7F, 3.3F}, {-4.2F, 1}},
                                       {1.3F, {2.6F, 3}, {3, -0.3F}},
                                       {2.1F, {-2.6F, 3.3F}, {0.2F, 1.1F}},
                                       {3.2F, {0.9F, 2}, {2.6F, -0.3F}}};
  static constexpr vec2 bite{-2, 2.3F};
  static constexpr float bite_time = 4.4F;
};

const listing<slicer> listed({
    .name = "slicer",
    .order = 100,
    .title = "Slicer",
    .caption = "A knife leaves straight faces, which slide; a bite leaves a ragged one. Each piece "
               "is a soft body of its own at once, with its share of the mass and momentum.",
    .settings = "softness = 4, friction = 0.15; cut({from, to}), remove_cells(point, 0.55)",
    .seconds = 6,
});

}  // namespace
