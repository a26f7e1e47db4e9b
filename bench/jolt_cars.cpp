// Cars on Jolt's bodies: with its own vehicle constraint, and with our wheels.
#include <memory>

#include <jounce/adapters/jolt.hpp>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Vehicle/VehicleConstraint.h>
#include <Jolt/Physics/Vehicle/WheeledVehicleController.h>
#include <Jolt/RegisterTypes.h>

#include "jounce_cars.hpp"

namespace bench::cars {
namespace {

constexpr JPH::ObjectLayer fixed_layer = 0;
constexpr JPH::ObjectLayer moving_layer = 1;

JPH::Vec3 to(const vec3& v) {
  return {v.x, v.y, v.z};
}
vec3 from(JPH::Vec3Arg v) {
  return {v.GetX(), v.GetY(), v.GetZ()};
}

/// The ground and the chassis.
class jolt_scene {
 protected:
  explicit jolt_scene(const course& setup) {
    pairs_.EnableCollision(moving_layer, fixed_layer);
    pairs_.EnableCollision(moving_layer, moving_layer);
    trees_.MapObjectToBroadPhaseLayer(fixed_layer, JPH::BroadPhaseLayer(0));
    trees_.MapObjectToBroadPhaseLayer(moving_layer, JPH::BroadPhaseLayer(1));
    filter_ = std::make_unique<JPH::ObjectVsBroadPhaseLayerFilterTable>(trees_, 2, pairs_, 2);
    system.Init(256, 0, 1024, 1024, trees_, *filter_, pairs_);

    const JPH::Quat tilt(setup.tilt.xyz.x, setup.tilt.xyz.y, setup.tilt.xyz.z, setup.tilt.w);
    JPH::BodyCreationSettings ground(
        ground_shape(setup), to(setup.vertices.empty() ? setup.tilt * vec3{0, -1, 0} : vec3{}),
        tilt, JPH::EMotionType::Static, fixed_layer);
    ground.mFriction = 1;
    JPH::BodyInterface& bodies = system.GetBodyInterface();
    bodies.CreateAndAddBody(ground, JPH::EActivation::DontActivate);
    const JPH::RefConst<JPH::Shape> box = new JPH::BoxShape(to(half_extents), rounding);
    for (const vec3& start : setup.starts) {
      JPH::BodyCreationSettings made(box, to(start), tilt, JPH::EMotionType::Dynamic, moving_layer);
      made.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
      made.mMassPropertiesOverride.mMass = mass;
      made.mLinearDamping = made.mAngularDamping = 0;
      made.mLinearVelocity = {0, 0, setup.speed};
      made.mAllowSleeping = false;
      chassis.push_back(bodies.CreateBody(made));
      bodies.AddBody(chassis.back()->GetID(), JPH::EActivation::Activate);
    }
    system.OptimizeBroadPhase();
  }

  void update() { system.Update(time_step, 1, &scratch_, &jobs_); }
  car_state state_of(std::size_t at, float compression) {
    return {from(chassis[at]->GetPosition()), from(chassis[at]->GetLinearVelocity()), compression};
  }

 private:
  static bool start_library() {
    if (JPH::Factory::sInstance != nullptr) return true;
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
    return true;
  }

  static JPH::RefConst<JPH::Shape> ground_shape(const course& setup) {
    if (setup.vertices.empty()) return new JPH::BoxShape(to(floor_half_extents));
    JPH::VertexList vertices;
    for (const vec3& each : setup.vertices) vertices.emplace_back(each.x, each.y, each.z);
    JPH::IndexedTriangleList triangles;
    for (std::size_t i = 0; i < setup.indices.size(); i += 3)
      triangles.emplace_back(setup.indices[i], setup.indices[i + 1], setup.indices[i + 2], 0);
    return JPH::MeshShapeSettings(std::move(vertices), std::move(triangles)).Create().Get();
  }

  [[maybe_unused]] bool started_ = start_library();
  JPH::ObjectLayerPairFilterTable pairs_{2};
  JPH::BroadPhaseLayerInterfaceTable trees_{2, 2};
  std::unique_ptr<JPH::ObjectVsBroadPhaseLayerFilterTable> filter_;
  JPH::TempAllocatorImpl scratch_{16U << 20U};
  JPH::JobSystemSingleThreaded jobs_{JPH::cMaxPhysicsJobs};

 protected:
  JPH::PhysicsSystem system;
  std::vector<JPH::Body*> chassis;
};

class jolt_cars : jolt_scene {
 public:
  explicit jolt_cars(const course& setup) : jolt_scene(setup) {
    const JPH::Ref<JPH::VehicleCollisionTester> tester =
        new JPH::VehicleCollisionTesterCastSphere(moving_layer, radius);
    for (JPH::Body* body : chassis) {
      JPH::VehicleConstraintSettings settings;
      for (int i = 0; i < 4; ++i) {
        auto* wheel = new JPH::WheelSettingsWV;
        wheel->mPosition = to(mount(i));
        wheel->mRadius = radius;
        wheel->mSuspensionMinLength = 0;
        wheel->mSuspensionMaxLength = travel;
        wheel->mSuspensionSpring = {JPH::ESpringMode::StiffnessAndDamping, stiffness, damping};
        wheel->mAngularDamping = 0;
        wheel->mMaxBrakeTorque = brake_torque;
        settings.mWheels.push_back(wheel);
      }
      auto* controller = new JPH::WheeledVehicleControllerSettings;
      controller->mDifferentials.resize(1);
      controller->mDifferentials[0].mLeftWheel = 2;
      controller->mDifferentials[0].mRightWheel = 3;
      controller->mTransmission.mMode = JPH::ETransmissionMode::Manual;  // In neutral.
      settings.mController = controller;
      const JPH::Ref<JPH::VehicleConstraint>& car =
          cars_.emplace_back(new JPH::VehicleConstraint(*body, settings));
      car->SetVehicleCollisionTester(tester);
      // Its default tyre has a friction of 1 when locked.
      car->SetCombineFriction([grip = setup.grip](JPH::uint, float& forward, float& sideways,
                                                  const JPH::Body&, const JPH::SubShapeID&) {
        forward *= grip;
        sideways *= grip;
      });
      for (JPH::Wheel* wheel : car->GetWheels()) wheel->SetAngularVelocity(setup.speed / radius);
      system.AddConstraint(car);
      system.AddStepListener(car);
    }
  }

  void step() { update(); }
  void brake() {
    static_cast<JPH::WheeledVehicleController*>(cars_[0]->GetController())->SetBrakeInput(1);
  }
  car_state car(std::size_t at) {
    return state_of(at, travel - cars_[at]->GetWheel(0)->GetSuspensionLength());
  }

 private:
  std::vector<JPH::Ref<JPH::VehicleConstraint>> cars_;
};

class jounce_on_jolt : jolt_scene {
 public:
  explicit jounce_on_jolt(const course& setup) : jolt_scene(setup) {
    world_.set_settings({.sleeping = false});
    for (const JPH::Body* body : chassis) {
      cars_.push_back(add_wheels(
          world_, must(world_.add_host_body(jounce::jolt_backend::id(body->GetID()))), setup));
    }
  }

  void step() {
    world_.step(time_step);
    update();
  }
  void brake() { world_[cars_[0]].drive({.brake = 1}); }
  car_state car(std::size_t at) { return state_of(at, world_[cars_[at]].wheel(0).compression); }

 private:
  jounce::world<3, float, jounce::jolt_backend> world_{{system, moving_layer}};
  std::vector<jounce::vehicle_id> cars_;
};

[[maybe_unused]] const bool added =
    add_engine<jolt_cars>("jolt") && add_engine<jounce_on_jolt>("jounce_on_jolt");

}  // namespace
}  // namespace bench::cars
