// A crate of Box2D 2.4's lands on a jelly, and stays there.
#include <cstdio>

#include <jounce/adapters/box2d2.hpp>
#include <jounce/jounce.hpp>

int main() {
  b2World host({0, -9.81f});
  b2PolygonShape box;
  b2BodyDef body;
  box.SetAsBox(10, 0.5f, {0, -0.5f}, 0);
  host.CreateBody(&body)->CreateFixture(&box, 0);
  body.type = b2_dynamicBody;
  body.position = {0, 2};
  b2Body* crate = host.CreateBody(&body);
  box.SetAsBox(0.4f, 0.25f);
  crate->CreateFixture(&box, 5);

  jounce::world world{jounce::box2d2_backend(host)};
  const auto lattice = jounce::make_lattice(
      jounce::box_region<2, float>{.centre = {0, 0.55f}, .half_extents = {1, 0.5f}},
      {.spacing = 0.25f});
  const auto jelly = world.add_soft_body(*lattice, {.softness = 10});
  if (!jelly) {
    std::puts(jelly.error().message);
    return 1;
  }

  const float step = 1.0f / 60;
  for (int frame = 0; frame < 180; ++frame) {
    world.step(step);  // First the world, then the host.
    host.Step(step, 8, 3);
  }

  const double height = static_cast<double>(crate->GetPosition().y);
  std::printf("The crate rests %.2f m up.\n", height);
  return height > 1 ? 0 : 1;
}
