#include "support/stage.hpp"

using namespace support;

namespace {

class cut_3d : public stage3 {
 public:
  cut_3d() {
    add_floor();
    ball_ = &add_soft(jounce::ball_region3{.radius = 1}, {.spacing = 0.24F}, {.softness = 30},
                      {.position = {0, 1.6F, 0}}, cherry);
  }

  void act() override {
    if (at(0.8F)) must(world.cut_by_plane({0, 1, 0}, {1, 0.3F, 0}));
    if (at(1.8F)) must(world.cut_by_plane({0, 0.5F, 0}, {0, 0.2F, 1}));
    // The two sides of a cut mesh like gears, so they are nudged apart.
    const std::vector splits(world.events().split.begin(), world.events().split.end());
    for (const auto& split : splits) {
      const vec3 push =
          normalized(split.position - world[split.from].centre()) * (1.2F * split.mass);
      must(world[split.piece].apply_impulse(push));
      must(world[split.from].apply_impulse(-push));
    }
  }

  void draw(canvas& out) override {
    out.look_from({.eye = {2.2F, 4.6F, 8.2F}, .target = {0, 0.6F, 0}, .field_of_view = 0.85F});
    draw_props(out);
    world.each_soft_body([&](jounce::soft_body_id piece) {
      world[piece].each_cell([&](const jounce::cell_state<3, float>& cell) {
        if (cell.on_edge && !ball_->cells.cells()[cell.index].on_edge)
          out.solid(seed_, {cell.position}, lemon);
      });
    });
  }

 private:
  soft_prop<3>* ball_ = nullptr;
  mesh seed_ = box_mesh({}, 0.16F);
};

const listing<cut_3d> listed({
    .name = "cut_3d",
    .order = 220,
    .title = "Cutting in 3D",
    .caption = "Two planes slice a ball of jelly, like a pomegranate. A skin has no "
               "inside, so the scene draws a ball at each cell that a cut lays bare.",
    .settings = "softness = 30, spacing = 0.24; cut_by_plane(point, normal)",
    .seconds = 3.5F,
    .ticks_per_frame = 3,
});

}  // namespace
