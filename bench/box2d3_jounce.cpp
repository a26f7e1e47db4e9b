// Jounce inside Box2D 3, the host's step included.
#include <jounce/adapters/box2d3.hpp>

#include "box2d3.hpp"
#include "jounce.hpp"

namespace bench {
namespace {

struct jounce_on_box2d3 {
  box2d3_host host;
  jounce::world<2, float, jounce::box2d3_backend> world{jounce::box2d3_backend(host.world)};
  std::vector<jounce::soft_body_id> blocks;

  explicit jounce_on_box2d3(const scene& setup) : host(setup), blocks(add_blocks(world, setup)) {}

  void shake(float velocity) const { host.shake(velocity); }
  void step() {
    world.step(time_step);
    host.step();
  }
  [[nodiscard]] cell_state cell(std::size_t block, std::size_t index) const {
    return read_cell(world, blocks[block], index);
  }
};

[[maybe_unused]] const bool added = add_engine<jounce_on_box2d3>("jounce_on_box2d3");

}  // namespace
}  // namespace bench
