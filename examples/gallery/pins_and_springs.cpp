#include "support/stage.hpp"

using namespace support;

namespace {

class pins_and_springs : public stage2 {
 public:
  pins_and_springs() {
    add_floor();
    add_block(jounce::joint_type::pin, -2.6F, sky);
    add_block(jounce::joint_type::spring, 2.6F, grape);
  }

  void draw(canvas& out) override {
    out.look_at({0, 2.2F}, 12);
    draw_props(out);
    out.text({-2.6F, -0.5F}, "pins");
    out.text({2.6F, -0.5F}, "springs");
  }

 private:
  void add_block(jounce::joint_type type, float x, colour paint) {
    add_soft(jounce::box_region2{.half_extents = {1.1F, 1.3F}}, {.spacing = 0.25F, .total_mass = 5},
             {.type = type, .stiffness = 25, .damping = 0.3F},
             {.position = {x, 3}, .rotation = jounce::rotation2::by(0.2F)}, paint);
  }
};

const listing<pins_and_springs> listed({
    .name = "pins_and_springs",
    .order = 20,
    .title = "Pins and springs",
    .caption =
        "Pins resist shear as well as stretch, so they are the sturdier. Springs of the same "
        "stiffness hold only their length: that block leans further and wobbles for longer.",
    .settings = "type = pin | spring, stiffness = 25, damping = 0.3",
    .seconds = 5,
});

}  // namespace
