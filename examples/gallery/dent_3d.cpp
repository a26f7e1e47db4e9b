#include "support/stage.hpp"

using namespace support;

namespace {

class dent_3d : public stage3 {
 public:
  dent_3d() {
    add_floor();
    add_soft(jounce::box_region3{.half_extents = {0.9F, 0.5F, 0.55F}}, {.spacing = 0.16F},
             jounce::presets::clay(), {.position = {0, 0.5F, 0}}, orange);
    add_rigid({.position = {-0.35F, 2.2F, 0.25F},
               .velocity = {0, -5, 0},
               .mass = 600,
               .shape = {.radius = 0.32F}});
    add_rigid({.position = {0.7F, 4.5F, 0.2F}, .mass = 200, .shape = {.radius = 0.32F}});
  }

  void draw(canvas& out) override {
    out.look_from({.eye = {2.2F, 3.2F, 4.8F}, .target = {0, 0.7F, 0}, .field_of_view = 0.85F});
    draw_props(out);
  }
};

const listing<dent_3d> listed({
    .name = "dent_3d",
    .order = 210,
    .title = "Denting in 3D",
    .caption = "Two heavy balls strike a block of clay and roll off. The dents stay, and the "
               "mesh and its normals follow them.",
    .settings = "presets::clay(), spacing = 0.16",
    .seconds = 2.5F,
});

}  // namespace
