#include "support/stage.hpp"

using namespace support;

namespace {

class cutting : public stage2 {
 public:
  cutting() {
    add_floor();
    add_soft(jounce::box_region2{.half_extents = {2.4F, 1.4F}},
             {.spacing = 0.22F, .total_mass = 20}, {.softness = 15},
             {.position = {0, 1.4F}, .surface = {.friction = 0.3F}}, cherry);
  }

  void act() override {
    for (const stroke& each : strokes) {
      if (at(each.time)) must(world.cut({each.from, each.to}));
    }
    // The two sides of a cut mesh like gears, so each new piece is nudged clear.
    const std::vector splits(world.events().split.begin(), world.events().split.end());
    for (const auto& split : splits) {
      const vec2 away = normalized(split.position - world[split.from].centre());
      must(world[split.piece].apply_impulse(away * (3 * split.mass)));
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
  static constexpr stroke strokes[] = {{0.6F, {0.3F, 3.4F}, {2.9F, 0.6F}},
                                       {1.8F, {-0.5F, 3.4F}, {-2.9F, 0.5F}},
                                       {3, {0.2F, 3.4F}, {0.9F, -0.3F}}};
  static constexpr vec2 bite{-1.9F, 1.2F};
  static constexpr float bite_time = 4.4F;
};

const listing<cutting> listed({
    .name = "cutting",
    .order = 100,
    .title = "Cutting",
    .caption = "Three strokes of a knife, then a bite. Each piece is a soft body of its own at "
               "once, with its share of the mass and momentum.",
    .settings = "softness = 15; cut({from, to}), remove_cells(point, 0.55)",
    .seconds = 6,
});

}  // namespace
