#include "support/stage.hpp"

using namespace support;

namespace {

class reach : public stage2 {
 public:
  reach() {
    add_floor();
    for (const auto& [hops, x, paint] : blocks) {
      add_soft(jounce::box_region2{.half_extents = {1.4F, 1.4F}}, {.spacing = 0.28F, .reach = hops},
               {.softness = 12}, {.position = {x, 3.6F}, .rotation = jounce::rotation2::by(0.2F)},
               paint);
    }
  }

  void draw(canvas& out) override {
    out.look_at({0, 2.6F}, 14);
    draw_props(out);
    for (const auto& [hops, x, paint] : blocks) {
      out.text({x, -0.55F}, "reach " + std::to_string(hops));
    }
  }

 private:
  struct block {
    int hops;
    float x;
    colour paint;
  };
  static constexpr block blocks[] = {{1, -4.4F, cherry}, {2, 0, orange}, {3, 4.4F, lime}};
};

const listing<reach> listed({
    .name = "reach",
    .order = 10,
    .title = "Reach",
    .caption = "The same cells and the same joints. Joining each cell to those two or three hops "
               "away turns a slumping blob into a block that keeps its shape.",
    .settings = "spacing = 0.28, softness = 12, reach = 1 | 2 | 3",
    .seconds = 4,
});

}  // namespace
