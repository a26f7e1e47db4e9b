// Box2D 2.4 on its own revolute joints.
#include <vector>

#include <box2d/box2d.h>

#include "box2d2.hpp"
#include "driver.hpp"

namespace bench {
namespace {

class box2d2 {
 public:
  explicit box2d2(const scene& setup) : host_(setup) {
    for (const jounce::vec2 offset : setup.offsets) {
      std::vector<b2Body*>& cells = blocks_.emplace_back();
      for (const auto& cell : setup.lattice.cells()) {
        cells.push_back(add_cell(offset + cell.position));
      }
      for (const auto& joint : setup.lattice.joints()) add_pin(cells[joint.a], cells[joint.b]);
    }
  }

  void step() { host_.step(); }

  [[nodiscard]] cell_state cell(std::size_t block, std::size_t index) const {
    const b2Body* body = blocks_[block][index];
    return {body->GetPosition(), body->GetLinearVelocity()};
  }

 private:
  b2Body* add_cell(jounce::vec2 position) {
    b2BodyDef body_def;
    body_def.type = b2_dynamicBody;
    body_def.position.Set(position.x, position.y);
    b2CircleShape disc;
    disc.m_radius = cell_radius;
    b2FixtureDef fixture;
    fixture.shape = &disc;
    fixture.density = cell_density;
    fixture.friction = friction;
    b2Body* body = host_.world.CreateBody(&body_def);
    body->CreateFixture(&fixture);
    return body;
  }

  void add_pin(b2Body* a, b2Body* b) {
    b2RevoluteJointDef pin;
    pin.Initialize(a, b, 0.5f * (a->GetPosition() + b->GetPosition()));
    pin.collideConnected = false;
    host_.world.CreateJoint(&pin);
  }

  box2d2_host host_;
  std::vector<std::vector<b2Body*>> blocks_;
};

[[maybe_unused]] const bool added = add_engine<box2d2>("box2d2");

}  // namespace
}  // namespace bench
