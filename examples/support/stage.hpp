// A scene with a world, which remembers what it is given so that it can draw it.
#pragma once

#include <deque>
#include <variant>
#include <vector>

#include "support/scene.hpp"
#include "support/worlds.hpp"

namespace support {

/// All that a soft body is made from, but for its shape.
template <int Dim>
struct soft_recipe {
  jounce::lattice_def<float> cells{};
  jounce::material<float> made_of{};
  jounce::soft_body_def<Dim, float> def{};
};

/// A soft body, with all pieces that come from it.
template <int Dim>
struct soft_prop {
  jounce::soft_body_id body{};
  soft_recipe<Dim> recipe{};
  jounce::lattice<Dim, float> cells{};
  jounce::skin<Dim, float> skin{};
  support::colour colour{};  ///< `clear` leaves the drawing to the scene.
  /// 2D: the cells at these points of the region are drawn in `accent`.
  std::function<bool(jounce::vec<Dim, float>)> is_accented{};
  support::colour accent{};              ///< 3D: of the caps on cuts and tears.
  bool accent_is_inlay = false;          ///< Those cells have a material of their own.
  std::vector<support::colour> tints{};  ///< If set, one for each cell, in place of the colours.
};

template <int Dim>
class stage : public scene {
 public:
  using vector = jounce::vec<Dim, float>;
  /// In 3D a box is drawn with rounded edges, and a mesh is both filled and drawn.
  using region = std::conditional_t<Dim == 2,
                                    std::variant<jounce::box_region2, jounce::ball_region2,
                                                 jounce::outline_region2, jounce::mask_region2>,
                                    std::variant<jounce::box_region3, jounce::ball_region3, mesh>>;

  stage();
  ~stage() override;

  /// Calls `act`, then steps the world.
  void step() final {
    step_with([] {});
  }
  /// Calls `player` between the two, so that it has the last word.
  void step_with(const std::function<void()>& player);
  /// Gives a function that takes the script back to now. The world has snapshots of its own.
  std::function<void()> bookmark();
  std::deque<soft_prop<Dim>>& softs() { return softs_; }

  /// While this is set, the nth soft body of a new scene is made from its nth recipe.
  static inline std::span<const soft_recipe<Dim>> recipes_instead;

  jounce::world<Dim, float> world;
  vec2 keys{};  ///< The playground's arrow keys, from -1 to 1: right and up.

 protected:
  /// What the script does before each step.
  virtual void act() {}
  /// Seconds since the start.
  [[nodiscard]] float time() const { return static_cast<float>(ticks_) * tick; }
  /// True in the one step that starts at this time.
  [[nodiscard]] bool at(float seconds) const;

  /// Names the members that `act` changes, for `bookmark`.
  template <class... State>
  void remember(State&... state) {
    script_state_.emplace_back([&state...]() -> std::function<void()> {
      return [&state..., ... copy = state] { ((state = copy), ...); };
    });
  }

  // Each of these adds to the world, and throws if the world refuses.

  /// Level, through y = 0.
  jounce::host_id add_floor(float friction = 1);
  jounce::host_id add_wall(const jounce::box_def<Dim, float>& box, float friction = 1);
  jounce::body_id add_rigid(const jounce::body_def<Dim, float>& def, colour paint = steel);
  soft_prop<Dim>& add_soft(const region& shape, const jounce::lattice_def<float>& cells,
                           const jounce::material<float>& made_of,
                           const jounce::soft_body_def<Dim, float>& def, colour paint);

  /// Draws all that was added by the calls above and is still there.
  void draw_props(canvas& out);

 private:
  struct rigid_prop {
    jounce::body_id body;
    jounce::body_shape<Dim, float> shape;
    colour paint;
  };

  int ticks_ = 0;
  std::vector<std::function<std::function<void()>()>> script_state_;
  bool has_floor_ = false;
  std::vector<std::pair<jounce::host_id, vector>> walls_;  ///< With their half extents.
  std::vector<rigid_prop> rigids_;
  std::deque<soft_prop<Dim>> softs_;
};

extern template class stage<2>;
extern template class stage<3>;
using stage2 = stage<2>;
using stage3 = stage<3>;

}  // namespace support
