#include <cmath>

#include "support/stage.hpp"

using namespace support;

namespace {

class stretch_limit : public stage2 {
 public:
  stretch_limit() {
    add_strip(-2.8F, 0, lemon);
    add_strip(2.8F, 1.05F, lime);
  }

  void act() override {
    for (const auto& [x, hook] : hooks_) must(world[hook].set_target(hook_at(x)));
  }

  void draw(canvas& out) override {
    out.look_at({0, -2.2F}, 12);
    draw_props(out);
    for (const auto& [x, hook] : hooks_) {
      out.disc(hook_at(x), 0.09F, chalk);
      out.text({x, 0.4F}, x < 0 ? "no limit" : "5% limit");
    }
  }

 private:
  [[nodiscard]] vec2 hook_at(float x) const {
    return {x + 0.5F * std::sin(3.2F * time()) * ramp(time(), 1, 2), 0};
  }

  void add_strip(float x, float length_ratio, colour paint) {
    const auto strip =
        add_soft(jounce::box_region2{{0, -1.1F}, {0.2F, 1.2F}}, {.spacing = 0.14F, .total_mass = 3},
                 {.softness = 30, .length_ratio = length_ratio}, {.position = {x, 0}}, paint)
            .body;
    const auto top = must(world.add_patch(strip, {x, 0}, 0.2F));
    const auto bottom = must(world.add_patch(strip, {x, -2.2F}, 0.2F));
    const auto weight = add_rigid({.position = {x, -2.4F}, .mass = 3, .shape = {.radius = 0.28F}});
    must(world.add_joint({.a = bottom, .b = weight}, {.softness = 0}));
    hooks_.emplace_back(x,
                        must(world.add_joint({.b = top, .anchor = vec2{x, 0}}, {.frequency = 30})));
  }

  std::vector<std::pair<float, jounce::joint_id>> hooks_;
};

const listing<stretch_limit> listed({
    .name = "stretch_limit",
    .order = 80,
    .title = "A stretch limit",
    .caption = "Two equally soft strips hang from a shaken hook with a weight on the end. The "
               "right one bends as freely, but hardly stretches.",
    .settings = "softness = 30, length_ratio = 0 | 1.05",
    .seconds = 5,
});

}  // namespace
