#include <algorithm>
#include <cmath>

#include "support/props.hpp"

using namespace support;

namespace {

class merge_game : public stage2 {
 public:
  merge_game() {
    add_floor();
    for (const float x : {-2.2F, 2.2F})
      add_wall({.centre = {x, 2}, .half_extents = {0.2F, 2}}, 0.2F);
    float radius = 0.27F;
    for (const colour paint : {cherry, grape, orange, lemon, lime, sky}) {
      kinds_.push_back(
          make_prop(jounce::ball_region2{.radius = radius},
                    {.spacing = 0.07F + radius / 7, .total_mass = 20 * radius * radius}));
      kinds_.back().colour = paint;
      radius *= growth;
    }
    remember(fruits_, now_);
  }

  void act() override {
    const std::vector touches(world.events().began.begin(), world.events().began.end());
    for (const jounce::touch_event& touch : touches) merge(touch.a.soft_body, touch.b.soft_body);
    move_hand();
    for (const fruit& each : fruits_) {
      const float age = time() - each.made_at;
      if (age < ripening + tick && world[each.body])
        must(world[each.body].set_rest_scale(1 + (growth - 1) * ramp(age, 0, ripening)));
    }
  }

  void draw(canvas& out) override {
    out.look_at({0, 2.3F}, 11.5F);
    draw_props(out);
    // Each fruit is drawn at once, so one skin serves all of a kind.
    for (const fruit& each : fruits_) {
      if (world.update_skin(each.body, kinds_[each.kind].skin)) draw_skin(out, kinds_[each.kind]);
    }
    out.disc({now_.hand, 4.9F}, 0.1F, kinds_[next_kind()].colour);
    out.text({4, 3.5F}, "score: " + std::to_string(now_.score));
  }

 private:
  static constexpr float growth = 1.33F;   ///< A fruit is made as large as the kind before it.
  static constexpr float ripening = 0.3F;  ///< Seconds.
  static constexpr std::size_t most_fruits = 30;

  struct fruit {
    jounce::soft_body_id body;
    std::size_t kind;
    float made_at;
  };
  struct state {
    float hand = 0;
    float dropped_at = -1;
    std::size_t drops = 0;
    std::size_t score = 0;
    bool is_played = false;
  };

  [[nodiscard]] std::size_t next_kind() const { return now_.drops * now_.drops % 7 % 3; }

  void move_hand() {
    now_.is_played = now_.is_played || keys != vec2{};
    now_.hand = now_.is_played ? std::clamp(now_.hand + 3 * keys.x * tick, -1.3F, 1.3F)
                               : 1.3F * std::sin(2.3F * time());
    if ((now_.is_played && keys.y >= 0) || time() < now_.dropped_at + 0.45F ||
        fruits_.size() >= most_fruits)
      return;
    add_fruit(next_kind(), {now_.hand, 4.4F}, {0, -2});
    now_.dropped_at = time();
    ++now_.drops;
  }

  void add_fruit(std::size_t kind, vec2 position, vec2 velocity) {
    const jounce::soft_body_id body =
        must(world.add_soft_body(kinds_[kind].cells, {.softness = 4},
                                 {.position = position,
                                  .velocity = velocity,
                                  .surface = {.friction = 0.2F, .report_touches = true}}));
    fruits_.push_back({body, kind, time()});
  }

  /// Two of a kind become one of the next, between them. The largest just vanish.
  void merge(jounce::soft_body_id a, jounce::soft_body_id b) {
    const auto first = std::ranges::find(fruits_, a, &fruit::body);
    const auto second = std::ranges::find(fruits_, b, &fruit::body);
    if (first == fruits_.end() || second == fruits_.end() || first->kind != second->kind ||
        !world[a] || !world[b])
      return;
    const std::size_t kind = first->kind + 1;
    const vec2 position = (world[a].centre() + world[b].centre()) / 2;
    const vec2 velocity = (world[a].velocity() + world[b].velocity()) / 2;
    world.each_soft_body([&](jounce::soft_body_id piece) {
      if (world[piece].source() == a || world[piece].source() == b) must(world.remove(piece));
    });
    std::erase_if(fruits_, [&](const fruit& each) { return each.body == a || each.body == b; });
    now_.score += kind * kind;
    if (kind < kinds_.size()) add_fruit(kind, position, velocity);
  }

  std::vector<soft_prop<2>> kinds_;
  std::vector<fruit> fruits_;
  state now_;
};

const listing<merge_game> listed({
    .name = "merge_game",
    .order = 145,
    .title = "Merge game",
    .caption = "Two fruit of a kind become one of the next, which grows where it is made and "
               "pushes the rest aside. In the playground, Left and Right aim and Down drops.",
    .settings = "report_touches, events().began; set_rest_scale(1 to 1.33)",
    .seconds = 12,
    .ticks_per_frame = 3,
});

}  // namespace
