#include "support/stage.hpp"

using namespace support;

namespace {

class cut_3d : public stage3 {
 public:
  cut_3d() {
    add_floor();
    add_soft(jounce::ball_region3{.radius = 1}, {.spacing = 0.24F}, {.softness = 60},
             {.position = {0, 1.6F, 0}}, cherry);
  }

  void act() override {
    if (at(0.8F)) must(world.cut_by_plane({0, 1, 0}, {1, 0.3F, 0}));
    if (at(1.8F)) must(world.cut_by_plane({0, 0.5F, 0}, {0, 0.2F, 1}));
  }

  void draw(canvas& out) override {
    out.look_from({.eye = {2, 4, 7.5F}, .target = {0, 0.9F, 0}, .field_of_view = 0.85F});
    draw_props(out);
  }
};

const listing<cut_3d> listed({
    .name = "cut_3d",
    .order = 220,
    .title = "Cutting in 3D",
    .caption = "Two planes slice a ball of jelly, and the pieces slide apart. A skin has no "
               "inside: what shows in a cut is the back of its far side, drawn in one colour.",
    .settings = "softness = 60, spacing = 0.24; cut_by_plane(point, normal)",
    .seconds = 3.5F,
});

}  // namespace
