// Clay from Box2D's own bodies and joints. It needs no world: only the lattice and two laws.
#include <cstdio>
#include <vector>

#include <box2d/box2d.h>

#include <jounce/joint/yield.hpp>
#include <jounce/lattice/make_lattice.hpp>

namespace {

/// Throws a block at the floor, and gives the share of its height that is left.
float height_after_impact(const jounce::lattice2& lattice, const jounce::material<float>& made_of) {
  b2World host({0, -9.81f});
  b2BodyDef body;
  b2PolygonShape floor;
  floor.SetAsBox(10, 0.5f, {0, -1}, 0);
  host.CreateBody(&body)->CreateFixture(&floor, 0);

  b2CircleShape disc;
  disc.m_radius = lattice.cell_radius();
  b2FixtureDef fixture;
  fixture.shape = &disc;
  fixture.filter.groupIndex = -1;  // Cells pass through each other.
  body.type = b2_dynamicBody;
  body.fixedRotation = true;  // Springs between centres would let cells roll.
  body.linearVelocity = {0, -8};
  std::vector<b2Body*> cells;
  for (const auto& cell : lattice.cells()) {
    body.position = lattice.origin() + cell.position;
    fixture.density = cell.mass / (b2_pi * disc.m_radius * disc.m_radius);
    cells.push_back(host.CreateBody(&body));
    cells.back()->CreateFixture(&fixture);
  }

  struct spring {
    b2DistanceJoint* joint;
    float made_length;
  };
  std::vector<spring> springs;
  const jounce::spring_rate<float> rate = jounce::rate_from_softness(made_of.softness);
  for (const jounce::lattice_joint& pair : lattice.joints()) {
    b2DistanceJointDef joint;
    joint.Initialize(cells[pair.a], cells[pair.b], cells[pair.a]->GetPosition(),
                     cells[pair.b]->GetPosition());
    joint.stiffness = rate.stiffness;
    joint.damping = rate.damping;
    joint.minLength = 0;
    joint.maxLength = b2_maxFloat;
    springs.push_back({static_cast<b2DistanceJoint*>(host.CreateJoint(&joint)), joint.length});
  }

  const auto height = [&] {
    return cells.back()->GetPosition().y - cells.front()->GetPosition().y;
  };
  const float made_height = height();
  for (int frame = 0; frame < 300; ++frame) {
    host.Step(1.0f / 60, 8, 3);
    for (const auto& [joint, made_length] : springs) {
      const float length = b2Distance(joint->GetAnchorA(), joint->GetAnchorB());
      joint->SetLength(jounce::yielded_length(made_of, length, joint->GetLength(), made_length));
    }
  }
  return height() / made_height;
}

}  // namespace

int main() {
  const auto lattice =
      jounce::make_lattice(jounce::block_region2{.cells = {8, 7}}, {.spacing = 0.4f});
  if (!lattice) {
    std::puts(lattice.error().message);
    return 1;
  }
  const auto rubber = static_cast<double>(height_after_impact(*lattice, {.softness = 10}));
  const auto clay =
      static_cast<double>(height_after_impact(*lattice, {.softness = 10, .yield_strain = 0.05f}));
  std::printf("Rubber keeps %.0f%% of its height, and clay %.0f%%.\n", 100 * rubber, 100 * clay);
  return clay < rubber - 0.05 ? 0 : 1;
}
