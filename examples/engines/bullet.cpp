// A crate of Bullet's lands on a jelly, and stays there.
#include <cstdio>

#include <jounce/adapters/bullet.hpp>
#include <jounce/jounce.hpp>

int main() {
  btDefaultCollisionConfiguration configuration;
  btCollisionDispatcher dispatcher(&configuration);
  btDbvtBroadphase broad_phase;
  btSequentialImpulseConstraintSolver solver;
  btStaticPlaneShape plane({0, 1, 0}, 0);
  btRigidBody floor(0, nullptr, &plane);
  btBoxShape box({0.4f, 0.25f, 0.4f});
  btVector3 inertia;
  box.calculateLocalInertia(2, inertia);
  btRigidBody crate(2, nullptr, &box, inertia);
  crate.translate({0, 2, 0});
  btDiscreteDynamicsWorld host(&dispatcher, &broad_phase, &solver, &configuration);
  host.setGravity({0, -9.81f, 0});
  host.addRigidBody(&floor);
  host.addRigidBody(&crate);

  jounce::world world{jounce::bullet_backend(host)};
  const auto lattice = jounce::make_lattice(
      jounce::box_region<3, float>{.centre = {0, 0.55f}, .half_extents = {1, 0.5f, 1}},
      {.spacing = 0.25f});
  const auto jelly = world.add_soft_body(*lattice, {.softness = 10});
  if (!jelly) {
    std::puts(jelly.error().message);
    return 1;
  }

  const float step = 1.0f / 60;
  for (int frame = 0; frame < 180; ++frame) {
    world.step(step);  // First the world, then the host.
    host.stepSimulation(step, 0);
  }

  const double height = static_cast<double>(crate.getCenterOfMassPosition().y());
  std::printf("The crate rests %.2f m up.\n", height);
  return height > 1 ? 0 : 1;
}
