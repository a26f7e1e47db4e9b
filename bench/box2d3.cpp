// Box2D 3 on its own revolute joints.
#include <vector>

#include <box2d/box2d.h>

#include "box2d3.hpp"
#include "driver.hpp"

namespace bench {
namespace {

// At the default 60 Hz a large reach 2 block explodes.
constexpr float joint_hertz = 30;
constexpr float joint_damping_ratio = 2;

// A template, because the fields moved between 3.1 and 3.2.
template <class JointDef>
void join(JointDef& pin, b2BodyId a, b2BodyId b, b2Vec2 anchor_a, b2Vec2 anchor_b) {
  if constexpr (requires { pin.base; }) {
    pin.base.bodyIdA = a;
    pin.base.bodyIdB = b;
    pin.base.localFrameA.p = anchor_a;
    pin.base.localFrameB.p = anchor_b;
    pin.base.collideConnected = false;
  } else {
    pin.bodyIdA = a;
    pin.bodyIdB = b;
    pin.localAnchorA = anchor_a;
    pin.localAnchorB = anchor_b;
    pin.collideConnected = false;
  }
}

class box2d3 {
 public:
  explicit box2d3(const scene& setup) : host_(setup) {
    const auto made = setup.lattice.cells();
    for (const jounce::vec2 offset : setup.offsets) {
      std::vector<b2BodyId>& cells = blocks_.emplace_back();
      for (const auto& cell : made) cells.push_back(add_cell(offset + cell.position));
      for (const auto& joint : setup.lattice.joints()) {
        add_pin(cells[joint.a], cells[joint.b], made[joint.b].position - made[joint.a].position);
      }
    }
  }

  void shake(float velocity) { host_.shake(velocity); }
  void step() { host_.step(); }

  [[nodiscard]] cell_state cell(std::size_t block, std::size_t index) const {
    const b2BodyId body = blocks_[block][index];
    return {b2Body_GetPosition(body), b2Body_GetLinearVelocity(body)};
  }

  [[nodiscard]] static std::size_t bytes() { return static_cast<std::size_t>(b2GetByteCount()); }

 private:
  b2BodyId add_cell(jounce::vec2 position) {
    b2BodyDef body_def = b2DefaultBodyDef();
    body_def.type = b2_dynamicBody;
    body_def.position = {position.x, position.y};
    b2ShapeDef shape = b2DefaultShapeDef();
    shape.density = cell_density;
    shape.material.friction = friction;
    const b2Circle disc{{0, 0}, cell_radius};
    const b2BodyId body = b2CreateBody(host_.world, &body_def);
    b2CreateCircleShape(body, &shape, &disc);
    return body;
  }

  void add_pin(b2BodyId a, b2BodyId b, jounce::vec2 a_to_b) {
    const b2Vec2 half{a_to_b.x / 2, a_to_b.y / 2};
    b2RevoluteJointDef pin = b2DefaultRevoluteJointDef();
    join(pin, a, b, half, b2Neg(half));
    b2Joint_SetConstraintTuning(b2CreateRevoluteJoint(host_.world, &pin), joint_hertz,
                                joint_damping_ratio);
  }

  box2d3_host host_;
  std::vector<std::vector<b2BodyId>> blocks_;
};

[[maybe_unused]] const bool added =
    add_engine<box2d3>("box2d3") && add_close_comparisons<box2d3>("box2d3", /*with_lattice=*/false);

}  // namespace
}  // namespace bench
