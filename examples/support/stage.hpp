// A scene with a world, which remembers what it is given so that it can draw it.
#pragma once

#include <deque>
#include <variant>
#include <vector>

#include "support/scene.hpp"
#include "support/worlds.hpp"

namespace support {

/// A soft body, with all pieces that come from it.
template <int Dim>
struct soft_prop {
  jounce::soft_body_id body{};
  jounce::lattice<Dim, float> cells{};
  jounce::skin<Dim, float> skin{};
  support::colour colour{};  ///< `clear` leaves the drawing to the scene.
  /// 2D: the cells at these points of the region are drawn in `accent`.
  std::function<bool(jounce::vec<Dim, float>)> is_accented{};
  support::colour accent{};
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
  void step() final;

 protected:
  /// What the player or the script does before each step.
  virtual void act() {}
  /// Seconds since the start.
  [[nodiscard]] float time() const { return static_cast<float>(ticks_) * tick; }
  /// True in the one step that starts at this time.
  [[nodiscard]] bool at(float seconds) const;

  // Each of these adds to the world, and throws if the world refuses.

  /// Level, through y = 0.
  jounce::host_id add_floor(float friction = 1);
  jounce::host_id add_wall(const jounce::box_definition<Dim, float>& box, float friction = 1);
  jounce::body_id add_rigid(const jounce::body_def<Dim, float>& def, colour paint = steel);
  soft_prop<Dim>& add_soft(const region& shape, const jounce::lattice_def<float>& cells,
                           const jounce::material<float>& made_of,
                           const jounce::soft_body_def<Dim, float>& def, colour paint);

  /// Draws all that was added by the calls above and is still there.
  void draw_props(canvas& out);

  jounce::world<Dim, float> world;

 private:
  struct rigid_prop {
    jounce::body_id body;
    jounce::body_shape<Dim, float> shape;
    colour paint;
  };

  int ticks_ = 0;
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
