// A crate of Chipmunk's lands on a jelly, and stays there.
#include <cstdio>

#include <jounce/adapters/chipmunk.hpp>
#include <jounce/jounce.hpp>

int main() {
  cpSpace* host = cpSpaceNew();
  cpSpaceSetGravity(host, {0, -9.81});
  cpShape* floor =
      cpSpaceAddShape(host, cpBoxShapeNew2(cpSpaceGetStaticBody(host), {-10, -1, 10, 0}, 0));
  cpBody* crate = cpSpaceAddBody(host, cpBodyNew(2, cpMomentForBox(2, 0.8, 0.5)));
  cpBodySetPosition(crate, {0, 2});
  cpShape* box = cpSpaceAddShape(host, cpBoxShapeNew(crate, 0.8, 0.5, 0));
  cpShapeSetFriction(floor, 0.6);
  cpShapeSetFriction(box, 0.6);

  jounce::world world{jounce::chipmunk_backend(host)};
  const auto lattice = jounce::make_lattice(
      jounce::box_region<2, double>{.centre = {0, 0.55}, .half_extents = {1, 0.5}},
      {.spacing = 0.25});
  const auto jelly = world.add_soft_body(*lattice, {.softness = 10});
  if (!jelly) {
    std::puts(jelly.error().message);
    return 1;
  }

  const double step = 1.0 / 60;
  for (int frame = 0; frame < 180; ++frame) {
    world.step(step);  // First the world, then the host.
    cpSpaceStep(host, step);
  }

  const double height = cpBodyGetPosition(crate).y;
  std::printf("The crate rests %.2f m up.\n", height);
  cpSpaceFree(host);
  cpShapeFree(floor);
  cpShapeFree(box);
  cpBodyFree(crate);
  return height > 1 ? 0 : 1;
}
