// Jounce inside Box2D 2.4, the host's step included.
#include <jounce/adapters/box2d2.hpp>

#include "box2d2.hpp"
#include "jounce.hpp"

namespace bench {
namespace {

struct jounce_on_box2d2 {
  box2d2_host host;
  jounce::world<2, float, jounce::box2d2_backend> world{jounce::box2d2_backend(host.world)};
  std::vector<jounce::soft_body_id> blocks;

  explicit jounce_on_box2d2(const scene& setup) : host(setup), blocks(add_blocks(world, setup)) {}

  void step() {
    world.step(time_step);
    host.step();
  }
  [[nodiscard]] cell_state cell(std::size_t block, std::size_t index) const {
    return read_cell(world, blocks[block], index);
  }
};

[[maybe_unused]] const bool added = add_engine<jounce_on_box2d2>("jounce_on_box2d2");

}  // namespace
}  // namespace bench
