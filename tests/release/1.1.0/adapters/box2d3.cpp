// The adapter for Box2D 3, for a world of doubles.
#include <jounce/adapters/box2d3.hpp>

#include "../../1.0.0/adapters/crate_on_jelly.hpp"

using tested_backend = jounce::basic_box2d3_backend<double>;
static_assert(std::is_same_v<tested_backend::real, double>);
static_assert(std::is_same_v<jounce::basic_box2d3_backend<float>, jounce::box2d3_backend>);

int main() {
  b2WorldDef settings = b2DefaultWorldDef();
  settings.gravity = {0, -9.81F};
  const b2WorldId host = b2CreateWorld(&settings);
  b2BodyDef body = b2DefaultBodyDef();
  body.type = b2_dynamicBody;
  body.position = {0, 2};
  const b2BodyId crate = b2CreateBody(host, &body);
  b2ShapeDef shape = b2DefaultShapeDef();
  shape.density = 5;
  const b2Polygon box = b2MakeBox(0.4F, 0.25F);
  b2CreatePolygonShape(crate, &shape, &box);

  tested_backend backend(host, {.substeps = 4});
  release::check_direct_calls(backend, tested_backend::id(crate), [&](double seconds) {
    b2World_Step(host, static_cast<float>(seconds), 4);
  });
  b2DestroyWorld(host);
  return release::failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
