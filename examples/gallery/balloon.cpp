#include <cmath>

#include "support/stage.hpp"

using namespace support;

namespace {

std::vector<vec2> circle(float radius) {
  std::vector<vec2> points;
  for (float step = 0; step < 48; ++step)
    points.push_back(jounce::rotation2::by(step * 6.2832F / 48) * vec2{radius, 0});
  return points;
}

class balloon : public stage2 {
 public:
  balloon() {
    must(world.set_settings({.min_substeps = 8}));
    add_floor();
    const std::vector<vec2> outside = circle(1.3F);
    const std::array holes{circle(1.02F)};
    ring_ = add_soft(jounce::outline_region2{outside, holes}, {.spacing = 0.11F, .total_mass = 5},
                     {.softness = 2}, {.position = {0, 1.4F}, .pressure = 150}, cherry)
                .body;
    add_rigid({.position = {0, 3.4F},
               .mass = 12,
               .inertia = 0.0F,
               .shape = {.half_extents = {1.5F, 0.15F}, .radius = 0.05F},
               .linear_damping = 2});
  }

  void act() override {
    if (at(2.8F)) must(world.cut({{2.2F, 1.1F}, {0.8F, 1.1F}}));
  }

  void draw(canvas& out) override {
    out.look_at({0, 1.7F}, 9);
    draw_props(out);
    const float tip = 5 - 4.2F * (ramp(time(), 2.2F, 2.8F) - ramp(time(), 2.8F, 3.4F));
    out.polygon({{tip, 1.1F}, {tip + 1.6F, 1.04F}, {tip + 1.6F, 1.16F}}, chalk);
    out.text({0, -0.38F}, "pressure " + fixed(world[ring_].pressure()) + " N/m");
  }

 private:
  jounce::soft_body_id ring_;
};

const listing<balloon> listed({
    .name = "balloon",
    .order = 70,
    .title = "Pressure",
    .caption =
        "Gas holds a thin ring round and carries a slab. A cut through the wall lets it out.",
    .settings = "pressure = 150, softness = 2, min_substeps = 8; cut({from, to})",
    .seconds = 5,
});

}  // namespace
