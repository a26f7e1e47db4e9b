// A crate of Box2D 3's lands on a jelly, and stays there.
#include <cstdio>

#include <jounce/adapters/box2d3.hpp>
#include <jounce/jounce.hpp>

int main() {
  b2WorldDef settings = b2DefaultWorldDef();
  settings.gravity = {0, -9.81f};
  const b2WorldId host = b2CreateWorld(&settings);
  b2BodyDef body = b2DefaultBodyDef();
  b2ShapeDef shape = b2DefaultShapeDef();
  const b2Polygon floor = b2MakeOffsetBox(10, 0.5f, {0, -0.5f}, b2Rot_identity);
  b2CreatePolygonShape(b2CreateBody(host, &body), &shape, &floor);
  body.type = b2_dynamicBody;
  body.position = {0, 2};
  shape.density = 5;
  const b2BodyId crate = b2CreateBody(host, &body);
  const b2Polygon box = b2MakeBox(0.4f, 0.25f);
  b2CreatePolygonShape(crate, &shape, &box);

  jounce::world world{jounce::box2d3_backend(host, {.substeps = 4})};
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
    b2World_Step(host, step, 4);
  }

  const double height = static_cast<double>(b2Body_GetPosition(crate).y);
  std::printf("The crate rests %.2f m up.\n", height);
  b2DestroyWorld(host);
  return height > 1 ? 0 : 1;
}
