#include "support/stage.hpp"

using namespace support;

namespace {

class pins_and_springs : public stage2 {
 public:
  pins_and_springs() {
    add_floor();
    add_ball(jounce::joint_type::pin, -2.6F, sky);
    add_ball(jounce::joint_type::spring, 2.6F, grape);
  }

  void draw(canvas& out) override {
    out.look_at({0, 2.2F}, 12);
    draw_props(out);
    out.text({-2.6F, -0.5F}, "pins");
    out.text({2.6F, -0.5F}, "springs");
  }

 private:
  void add_ball(jounce::joint_type type, float x, colour paint) {
    add_soft(jounce::ball_region2{.radius = 1.3F}, {.spacing = 0.33F},
             {.type = type, .stiffness = 12, .damping = 0.1F}, {.position = {x, 3.4F}}, paint);
  }
};

const listing<pins_and_springs> listed({
    .name = "pins_and_springs",
    .order = 20,
    .title = "Pins and springs",
    .caption =
        "Pins resist shear as well as stretch, so the left ball stays round. Springs of the same "
        "stiffness hold only their length: the right ball squashes further and wobbles for longer.",
    .settings = "type = pin | spring, stiffness = 12, damping = 0.1",
    .seconds = 5,
});

}  // namespace
