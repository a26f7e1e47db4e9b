#include "support/stage.hpp"

using namespace support;

namespace {

class slicer_3d : public stage3 {
 public:
  slicer_3d() {
    add_floor();
    add_soft(jounce::ball_region3{.radius = 1}, {.spacing = 0.22F, .total_mass = 30},
             {.softness = 10}, {.position = {0, 1.05F, 0}, .surface = {.friction = 0.2F}}, lime)
        .accent = cherry;
  }

  void act() override {
    if (at(0.4F)) must(world.cut_by_plane({0, 1.4F, 0}, {-0.7F, 1, 0.3F}));
    if (at(1.5F)) must(world.cut_by_plane({0.2F, 0.6F, 0}, {1, 0.3F, -0.2F}));
    if (at(2.7F)) must(world.cut_by_plane({0, 0.5F, 0}, {0.1F, 0.4F, 1}));
  }

  void draw(canvas& out) override {
    out.look_from({.eye = {-0.8F, 4.8F, 8}, .target = {0, 0.3F, 0}, .field_of_view = 0.85F});
    draw_props(out);
  }
};

const listing<slicer_3d> listed({
    .name = "slicer_3d",
    .order = 220,
    .title = "Slicer in 3D",
    .caption = "Three planes slice a melon. Its skin is capped, so each piece stays closed, and "
               "the triangles from first_cap_triangle() on have a colour of their own.",
    .settings = "make_skin({.cap_cuts = true}), cut_by_plane(point, normal)",
    .seconds = 4.5F,
    .ticks_per_frame = 3,
});

}  // namespace
