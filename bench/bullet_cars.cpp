// Bullet's own vehicle, which casts rays.
#include <deque>
#include <memory>

#include <btBulletDynamicsCommon.h>

#include "cars.hpp"

namespace bench::cars {
namespace {

btVector3 to(const vec3& v) {
  return {v.x, v.y, v.z};
}
vec3 from(const btVector3& v) {
  return {v.x(), v.y(), v.z()};
}

class bullet_cars {
 public:
  explicit bullet_cars(const course& setup) {
    box_.setMargin(rounding);
    world_.setGravity({0, -9.81F, 0});
    const btQuaternion tilt(setup.tilt.xyz.x, setup.tilt.xyz.y, setup.tilt.xyz.z, setup.tilt.w);
    for (const vec3& each : setup.vertices) triangles_.findOrAddVertex(to(each), false);
    for (std::size_t i = 0; i < setup.indices.size(); i += 3) {
      const auto corner = [&](std::size_t k) { return static_cast<int>(setup.indices[i + k]); };
      triangles_.addTriangleIndices(corner(0), corner(1), corner(2));
    }
    if (setup.vertices.empty()) {
      ground_ = std::make_unique<btBoxShape>(to(floor_half_extents));
      add_body(0, *ground_, btTransform(tilt, to(setup.tilt * vec3{0, -1, 0})));
    } else {
      ground_ = std::make_unique<btBvhTriangleMeshShape>(&triangles_, true);
      add_body(0, *ground_, btTransform(tilt));
    }

    btRaycastVehicle::btVehicleTuning tuning;  // Its rates are for each kg of the chassis.
    tuning.m_suspensionStiffness = stiffness / mass;
    tuning.m_suspensionCompression = tuning.m_suspensionDamping = damping / mass;
    tuning.m_maxSuspensionForce = 1e5F;
    tuning.m_frictionSlip = setup.grip / 2;  // It allows twice this along the wheel.
    for (const vec3& start : setup.starts) {
      btRigidBody& body = add_body(mass, box_, btTransform(tilt, to(start)));
      body.setActivationState(DISABLE_DEACTIVATION);
      body.setLinearVelocity({0, 0, setup.speed});
      btRaycastVehicle& car = cars_.emplace_back(tuning, &body, &caster_);
      car.setCoordinateSystem(0, 1, 2);
      for (int i = 0; i < 4; ++i)
        car.addWheel(to(mount(i)), {0, -1, 0}, {-1, 0, 0}, travel, radius, tuning, i < 2);
      world_.addAction(&car);
    }
  }

  void step() { world_.stepSimulation(time_step, 0); }
  void brake() {
    for (int i = 0; i < 4; ++i) cars_[0].setBrake(brake_torque / radius * time_step, i);
  }
  car_state car(std::size_t at) {
    const btRigidBody& body = *cars_[at].getRigidBody();
    return {from(body.getCenterOfMassPosition()), from(body.getLinearVelocity()),
            travel - cars_[at].getWheelInfo(0).m_raycastInfo.m_suspensionLength};
  }

 private:
  btRigidBody& add_body(float kilograms, btCollisionShape& shape, const btTransform& where) {
    btVector3 inertia(0, 0, 0);
    if (kilograms > 0) shape.calculateLocalInertia(kilograms, inertia);
    btRigidBody::btRigidBodyConstructionInfo made(kilograms, nullptr, &shape, inertia);
    made.m_startWorldTransform = where;
    world_.addRigidBody(&bodies_.emplace_back(made));
    return bodies_.back();
  }

  btTriangleMesh triangles_;
  std::unique_ptr<btCollisionShape> ground_;
  btBoxShape box_{to(half_extents)};
  std::deque<btRigidBody> bodies_;
  std::deque<btRaycastVehicle> cars_;
  btDefaultCollisionConfiguration configuration_;
  btCollisionDispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broad_phase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
  btDefaultVehicleRaycaster caster_{&world_};
};

[[maybe_unused]] const bool added = add_engine<bullet_cars>("bullet");

}  // namespace
}  // namespace bench::cars
