#include "playground/session.hpp"

#include <chrono>

#include "playground/dashboard.hpp"
#include "playground/driver.hpp"
#include "playground/hand.hpp"
#include "playground/history.hpp"
#include "playground/tuning.hpp"

namespace playground {
namespace {

using namespace support;

constexpr float most_cells = 4000;  ///< That the spacing's slider may give a body.

/// Grey at rest, and fully red or blue at 20% of stretch or squeeze. There are few shades, since
/// each is drawn as one shape.
colour strain_tint(float strain) {
  const float share = std::round(std::sqrt(std::min(std::abs(strain) / 0.2F, 1.0F)) * 8) / 8;
  return steel.towards({strain > 0 ? 0xff2d37U : 0x1464ffU}, share);
}

template <int Dim>
class session_of final : public session {
 public:
  session_of(const listed_scene& what, std::unique_ptr<scene> made) : what_(what) {
    start(as_stage(std::move(made)));
    for (const soft_prop<Dim>& each : stage_->softs()) {
      const float share = static_cast<float>(each.cells.cells().size()) / most_cells;
      const float spacing = each.cells.spacing();
      tuning_.recipes.push_back(each.recipe);
      tuning_.softs.push_back(
          {each.colour, spacing * std::pow(std::min(share, 1.0F), 1.0F / Dim), 3 * spacing});
    }
    if (!car_) return;
    tuning_.car = car().settings();
    for (std::uint32_t i = 0; i < car().wheel_count(); ++i)
      tuning_.wheels.push_back(car().wheel_settings(i));
  }

  void step(const arrows& keys, vec2 pointer) override {
    if (tuning_.car.drivetrain && (keys.shift != 0 || keys.back_to_automatic)) {
      tuning_.car.drivetrain->automatic = keys.back_to_automatic;
      needs_tuning_ = tuning_.car_is_edited = true;
    }
    if (std::exchange(needs_tuning_, false)) apply_tuning();
    stage_->keys = {keys.across, keys.up};
    is_driven_ = car() && (is_driven_ || keys.across != 0 || keys.up != 0 || keys.handbrake ||
                           keys.shift != 0);
    std::chrono::steady_clock::time_point began;
    stage_->step_with([&] {
      now_.grip.pull(world(), view_, pointer);
      if (is_driven_) now_.pilot.drive(car(), keys);
      began = std::chrono::steady_clock::now();
    });
    const std::chrono::duration<float, std::milli> taken = std::chrono::steady_clock::now() - began;
    part_pieces();
    record(taken.count());
  }

  [[nodiscard]] timeline steps() const override {
    return {past_.first(), past_.now(), past_.last()};
  }

  /// The sliders stay as they are, so one moment can be tried with many settings.
  void go_to(int step) override {
    past_.go_to(world(), step);
    now_.grip.release(world());
    needs_tuning_ = true;
  }

  void restart() override {
    start(make_anew());
    viewer_.pan = {};
  }

  const frame& draw(vec2 size, bool strain_colours) override {
    viewpoint from = viewer_;
    from.zoom *= std::min(2 * size.y / size.x, 1.0F);  // Scenes are framed for 2 by 1.
    if constexpr (Dim == 3) {
      if (car() && (is_driven_ || car_count_ == 1)) from.instead = now_.pilot.chase();
      from.floor_squares = 16;
    }
    for (soft_prop<Dim>& each : stage_->softs()) each.tints.clear();
    if (strain_colours) tint_by_strain();
    view_ = canvas(size, from);
    stage_->draw(view_);
    shown_ = view_.picture();
    if (const auto held = now_.grip.held(world()))
      shown_.marks.push_back({.paths = {{pixel_of(view_, *held)}}, .stroke = white, .width = 10});
    if (car()) {
      canvas over(size);
      draw_dashboard(over, car());
      const frame& dials = over.picture();
      shown_.marks.insert(shown_.marks.end(), dials.marks.begin(), dials.marks.end());
      shown_.labels.insert(shown_.labels.end(), dials.labels.begin(), dials.labels.end());
    }
    return shown_;
  }

  [[nodiscard]] frame plots(vec2 size) const override {
    constexpr int count = 300;
    const float charts = 1 + (car_ ? 1.0F : 0) + (tuning_.softs.empty() ? 0 : 1.0F);
    canvas out(size);
    plot chart{
        .corner = {36, 24}, .size = {(size.x - 12) / charts - 36, size.y - 34}, .capacity = count};
    const auto add = [&](std::string title, float highest, std::vector<plot::curve> curves) {
      chart.title = std::move(title);
      chart.highest = highest;
      chart.curves = std::move(curves);
      out.chart(chart);
      chart.corner.x += chart.size.x + 36;
    };
    const auto curve = [&](float sample::*what) { return past_.curve(what, count); };
    if (car_)
      add("strut compression", 1,
          {{"front", lemon, curve(&sample::front)}, {"rear", cherry, curve(&sample::rear)}});
    if (!tuning_.softs.empty()) {
      add("compression of body " + std::to_string(tuning_.chosen + 1) + ", %", 100,
          {{"worst joint", sky, curve(&sample::squeeze)},
           {Dim == 2 ? "area" : "volume", grape, curve(&sample::volume_lost)}});
    }
    const std::vector<float> times = curve(&sample::milliseconds);
    std::vector<float> sorted = times;
    std::ranges::sort(sorted);
    add("step time: " + fixed(sorted[sorted.size() / 2], 2) + " ms, " +
            std::to_string(stage_->world.substeps()) + " substeps",
        std::exp2(std::ceil(std::log2(sorted[sorted.size() * 9 / 10] * 1.5F + 0.3F))),
        {{"", lime, times}});
    return std::move(out).finish();
  }

  void move_camera(vec2 by) override {
    viewer_.pan += view_.to_world({}) - view_.to_world(by);
    viewer_.orbit += vec2{-by.x, by.y} / 200;
    viewer_.orbit.y = std::clamp(viewer_.orbit.y, -0.6F, 1.3F);
  }
  void zoom(float factor) override {
    viewer_.zoom = std::clamp(viewer_.zoom * factor, 0.15F, 8.0F);
  }

  bool grab(vec2 at) override {
    const std::optional<jounce::any_body> held = now_.grip.grab(world(), view_, at);
    if (held) tuning_.chosen = prop_of(held->soft_body).value_or(tuning_.chosen);
    return held.has_value();
  }
  void release() override { now_.grip.release(world()); }
  void cut(vec2 from, vec2 to) override {
    if (length(to - from) > 2 && cut_under(world(), view_, from, to) > 0) now_.was_cut = true;
  }

  void show_sliders() override {
    const tuning<Dim> before = tuning_;
    const edit done = tuning_.show();
    try {
      if (done == edit::remake)
        remake();
      else if (done != edit::nothing)
        apply_tuning();
    } catch (const std::runtime_error&) {
      tuning_ = before;
      throw;
    }
  }
  [[nodiscard]] std::string as_code() const override { return tuning_.as_code(); }

  [[nodiscard]] std::string driving_hint() const override {
    if (!car_) return "";
    const std::string keys =
        Dim == 2 ? "Right, Left: drive   Up, Down: tilt" : "Up, Down: drive   Left, Right: steer";
    return keys + "   Shift: handbrake" +
           (tuning_.car.drivetrain ? "   E, Q: gears   Z: clutch   M: automatic" : "");
  }

  [[nodiscard]] std::string report() const override {
    std::size_t pieces = 0;
    world().each_soft_body([&](jounce::soft_body_id) { ++pieces; });
    std::string line = "step=" + std::to_string(past_.now()) +
                       " hash=" + std::to_string(world().state_hash()) +
                       " pieces=" + std::to_string(pieces);
    const auto add = [&](const std::string& name, const jounce::vec<Dim, float>& point) {
      for (int k = 0; k < Dim; ++k) line += ' ' + name + '_' + "xyz"[k] + '=' + fixed(point[k], 3);
      const vec2 pixel = pixel_of(view_, point);
      line += ' ' + name + "_column=" + fixed(pixel.x) + ' ' + name + "_row=" + fixed(pixel.y);
    };
    if (const auto body = chosen_body()) {
      add("body", body.centre());
      line += " cells=" + std::to_string(body.cell_count());
    }
    if (car()) {
      add("car", driver<Dim>::position_of(car()));
      line += " speed=" + fixed(car().speed(), 2) + " gear=" + std::to_string(car().engine().gear) +
              " rpm=" + fixed(car().engine().rpm);
    }
    return line;
  }

 private:
  /// What is rewound along with the world.
  struct state {
    hand<Dim> grip{};
    driver<Dim> pilot{};
    bool was_cut = false;
  };

  [[nodiscard]] jounce::world<Dim, float>& world() const { return stage_->world; }
  [[nodiscard]] jounce::vehicle_ref<Dim, float> car() const { return world()[car_]; }
  [[nodiscard]] jounce::soft_body_ref<Dim, float> chosen_body() const {
    return world()[stage_->softs().empty() ? jounce::soft_body_id{}
                                           : stage_->softs()[tuning_.chosen].body];
  }
  [[nodiscard]] std::optional<std::size_t> prop_of(jounce::soft_body_id body) const {
    for (std::size_t at = 0; at < stage_->softs().size(); ++at) {
      if (stage_->softs()[at].body == world()[body].source()) return at;
    }
    return std::nullopt;
  }
  [[nodiscard]] std::vector<jounce::soft_body_id> pieces_of(std::size_t prop) const {
    std::vector<jounce::soft_body_id> pieces;
    world().each_soft_body([&](jounce::soft_body_id id) {
      if (prop_of(id) == prop) pieces.push_back(id);
    });
    return pieces;
  }

  static std::unique_ptr<stage<Dim>> as_stage(std::unique_ptr<scene> made) {
    return std::unique_ptr<stage<Dim>>(static_cast<stage<Dim>*>(made.release()));
  }

  /// With the sliders' recipes.
  [[nodiscard]] std::unique_ptr<stage<Dim>> make_anew() const {
    struct loan {
      ~loan() { stage<Dim>::recipes_instead = {}; }
    };
    const loan until_return;
    stage<Dim>::recipes_instead = tuning_.recipes;
    return as_stage(what_.make());
  }

  /// Joints and scripts hold on to bodies, so the whole scene is made again. That gives the same
  /// handles, and in free play each thing then goes back to where it was.
  void remake() {
    std::unique_ptr<stage<Dim>> made = make_anew();
    if (what_.about.is_free_play) {
      jounce::world<Dim, float>& next = made->world;
      const auto carry_over = [&](auto id) {
        must(next[id].set_pose(world()[id].pose()));
        must(next[id].set_velocity(world()[id].velocity(), world()[id].spin()));
      };
      next.each_soft_body(carry_over);
      next.each_body(carry_over);
      if (car()) must(next[car_].set_rolling_speed(car().speed()));
    }
    start(std::move(made));
  }

  void start(std::unique_ptr<stage<Dim>> made) {
    stage_ = std::move(made);
    now_ = {};
    past_ = {};
    is_driven_ = false;
    car_count_ = 0;
    world().each_vehicle([&](jounce::vehicle_id id) {
      if (car_count_++ == 0) car_ = id;
    });
    apply_tuning();
    record(0);
  }

  void apply_tuning() {
    for (std::size_t at = 0; at < std::min(tuning_.softs.size(), stage_->softs().size()); ++at) {
      if (!tuning_.softs[at].is_edited) continue;
      const soft_prop<Dim>& prop = stage_->softs()[at];
      const auto& [cells, made_of, def] = tuning_.recipes[at];
      for (const jounce::soft_body_id id : pieces_of(at)) {
        must(world()[id].set_material(made_of, [&](const jounce::vec<Dim, float>& point) {
          return !prop.accent_is_inlay || !prop.is_accented(point);
        }));
        must(world()[id].set_surface(def.surface));
        if (def.pressure > 0 || world()[id].pressure() > 0)
          must(world()[id].set_pressure(def.pressure));
      }
    }
    if (!tuning_.car_is_edited || !car()) return;
    must(car().set_settings(tuning_.car));
    for (std::uint32_t i = 0; i < car().wheel_count(); ++i)
      must(car().set_wheel_settings(i, tuning_.wheels[i]));
  }

  /// The knife pushes its pieces apart a little, so that even an upright cut shows.
  void part_pieces() {
    const std::vector splits(world().events().split.begin(), world().events().split.end());
    for (const auto& split : splits) {
      needs_tuning_ = true;
      if (!now_.was_cut) continue;
      const auto push = normalized(split.position - world()[split.from].centre()) * split.mass;
      must(world()[split.piece].apply_impulse(push));
      must(world()[split.from].apply_impulse(-push));
    }
    now_.was_cut = false;
  }

  void record(float milliseconds) {
    sample measured{milliseconds};
    if (car()) {
      now_.pilot.follow(car());
      measured.front = car().wheel(0).compression_ratio;
      measured.rear = car().wheel(car().wheel_count() / 2).compression_ratio;
    }
    if (const auto body = chosen_body()) {
      body.each_joint([&](const jounce::joint_state<Dim, float>& joint) {
        measured.squeeze = std::max(measured.squeeze, -100 * joint.strain);
      });
      measured.volume_lost = 100 * (1 - body.volume_ratio());
    }
    past_.add(world(), measured, [this, then = now_, script = stage_->bookmark()] {
      now_ = then;
      script();
    });
  }

  /// By the root mean square of the strains to a cell's neighbours, with each keeping its sign.
  void tint_by_strain() {
    for (std::size_t at = 0; at < stage_->softs().size(); ++at) {
      soft_prop<Dim>& prop = stage_->softs()[at];
      std::vector<vec2> sums(prop.cells.cells().size());  // With their counts in y.
      for (const jounce::soft_body_id id : pieces_of(at)) {
        world()[id].each_joint([&](const jounce::joint_state<Dim, float>& joint) {
          if (joint.hops > 1) return;
          for (const std::uint32_t cell : {joint.cell_a, joint.cell_b})
            sums[cell] += {joint.strain * std::abs(joint.strain), 1};
        });
      }
      for (const auto [sum, count] : sums)
        prop.tints.push_back(
            strain_tint(std::copysign(std::sqrt(std::abs(sum) / std::max(count, 1.0F)), sum)));
    }
  }

  listed_scene what_;
  std::unique_ptr<stage<Dim>> stage_;
  jounce::vehicle_id car_;  ///< The first, which the keys drive and the sliders tune.
  int car_count_ = 0;
  bool is_driven_ = false;  ///< The script drives until a key is pressed.
  tuning<Dim> tuning_;
  bool needs_tuning_ = false;  ///< The world may not have the sliders' settings.
  state now_;
  history<Dim> past_;
  viewpoint viewer_;
  canvas view_{{800, 400}};
  frame shown_;
};

}  // namespace

std::unique_ptr<session> play(const listed_scene& what) {
  std::unique_ptr<scene> made = what.make();
  if (dynamic_cast<stage2*>(made.get()) != nullptr)
    return std::make_unique<session_of<2>>(what, std::move(made));
  return std::make_unique<session_of<3>>(what, std::move(made));
}

}  // namespace playground
