// The cube in Jolt, at its default iterations: as spheres on point constraints, and as its own soft
// body.
#include <utility>
#include <vector>

#include <Jolt/Jolt.h>
// Jolt.h must come first.
#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/GroupFilterTable.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/PointConstraint.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/Physics/SoftBody/SoftBodyCreationSettings.h>
#include <Jolt/Physics/SoftBody/SoftBodyMotionProperties.h>
#include <Jolt/RegisterTypes.h>

#include "cube.hpp"
#include "driver.hpp"

namespace bench {
namespace {

constexpr JPH::ObjectLayer fixed_layer = 0;
constexpr JPH::ObjectLayer moving_layer = 1;

JPH::Vec3 to(const jounce::vec3& v) {
  return {v.x, v.y, v.z};
}
jounce::vec3 from(JPH::Vec3Arg v) {
  return {v.GetX(), v.GetY(), v.GetZ()};
}

/// A Jolt world that holds a scene's walls.
class jolt_host {
 public:
  explicit jolt_host(const scene3& setup) {
    trees_.MapObjectToBroadPhaseLayer(fixed_layer, JPH::BroadPhaseLayer(0));
    trees_.MapObjectToBroadPhaseLayer(moving_layer, JPH::BroadPhaseLayer(1));
    system_.Init(8192, 0, 65536, 16384, trees_, any_tree_, any_pair_);
    for (const auto& box : setup.walls) {
      JPH::BodyCreationSettings made(new JPH::BoxShape(to(box.half_extents)), to(box.centre),
                                     JPH::Quat::sIdentity(), JPH::EMotionType::Static, fixed_layer);
      made.mFriction = friction;
      bodies().CreateAndAddBody(made, JPH::EActivation::DontActivate);
    }
  }

  /// A kinematic floor does not drag a soft body along. So the scene runs in the floor's frame,
  /// where its acceleration tilts gravity.
  void shake(float velocity) {
    const float gain = velocity - std::exchange(floor_velocity_, velocity);
    system_.SetGravity({-gain / time_step, -gravity, 0});
  }

  void step() {
    if (system_.Update(time_step, 1, &scratch_, &jobs_) != JPH::EPhysicsUpdateError::None)
      throw std::runtime_error("Jolt ran out of room for contacts");
  }

 protected:
  JPH::PhysicsSystem& system() { return system_; }
  JPH::BodyInterface& bodies() { return system_.GetBodyInterface(); }

 private:
  static bool start_library() {
    if (JPH::Factory::sInstance != nullptr) return true;
    JPH::RegisterDefaultAllocator();
    JPH::Factory::sInstance = new JPH::Factory;
    JPH::RegisterTypes();
    return true;
  }

  [[maybe_unused]] bool started_ = start_library();
  JPH::BroadPhaseLayerInterfaceTable trees_{2, 2};
  JPH::ObjectVsBroadPhaseLayerFilter any_tree_;
  JPH::ObjectLayerPairFilter any_pair_;
  JPH::TempAllocatorImpl scratch_{64U << 20U};
  JPH::JobSystemSingleThreaded jobs_{JPH::cMaxPhysicsJobs};
  JPH::PhysicsSystem system_;
  float floor_velocity_ = 0;
};

class jolt_pins : public jolt_host {
 public:
  explicit jolt_pins(const scene3& setup) : jolt_host(setup) {
    const auto cells = setup.lattice.cells();
    const JPH::Ref<JPH::GroupFilterTable> joined =
        new JPH::GroupFilterTable(static_cast<JPH::uint>(cells.size()));
    JPH::BodyCreationSettings made(new JPH::SphereShape(cell_radius), JPH::RVec3::sZero(),
                                   JPH::Quat::sIdentity(), JPH::EMotionType::Dynamic, moving_layer);
    made.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
    made.mMassPropertiesOverride.mMass = cell_mass;
    made.mLinearDamping = made.mAngularDamping = 0;
    made.mFriction = friction;
    made.mAllowSleeping = false;
    for (const auto& cell : cells) {
      made.mPosition = to(setup.offsets[0] + cell.position);
      made.mCollisionGroup = {joined, 0, static_cast<JPH::uint32>(cells_.size())};
      cells_.push_back(bodies().CreateBody(made));
      bodies().AddBody(cells_.back()->GetID(), JPH::EActivation::Activate);
    }
    std::vector<JPH::Constraint*> pins;
    for (const auto& joint : setup.lattice.joints()) {
      JPH::Body& a = *cells_[joint.a];
      JPH::Body& b = *cells_[joint.b];
      JPH::PointConstraintSettings pin;
      pin.mPoint1 = pin.mPoint2 = (a.GetPosition() + b.GetPosition()) / 2;
      pins.push_back(pin.Create(a, b));
      joined->DisableCollision(joint.a, joint.b);
    }
    // All at once, since adding them singly is very slow.
    system().AddConstraints(pins.data(), static_cast<int>(pins.size()));
    system().OptimizeBroadPhase();
  }

  [[nodiscard]] basic_cell_state<3> cell(std::size_t /*block*/, std::size_t index) const {
    return {from(cells_[index]->GetPosition()), from(cells_[index]->GetLinearVelocity())};
  }

 private:
  std::vector<JPH::Body*> cells_;
};

/// A vertex for each cell and a rigid edge for each joint. Vertices do not turn or touch each
/// other.
class jolt_soft_body : public jolt_host {
 public:
  explicit jolt_soft_body(const scene3& setup) : jolt_host(setup) {
    const JPH::Ref<JPH::SoftBodySharedSettings> mesh = new JPH::SoftBodySharedSettings;
    for (const auto& cell : setup.lattice.cells()) {
      auto& vertex = mesh->mVertices.emplace_back();
      to(cell.position).StoreFloat3(&vertex.mPosition);
      vertex.mInvMass = 1 / cell_mass;
    }
    for (const auto& joint : setup.lattice.joints())
      mesh->mEdgeConstraints.emplace_back(joint.a, joint.b);
    mesh->CalculateEdgeLengths();
    mesh->Optimize();

    JPH::SoftBodyCreationSettings made(mesh, to(setup.offsets[0]), JPH::Quat::sIdentity(),
                                       moving_layer);
    made.mVertexRadius = cell_radius;
    made.mLinearDamping = 0;
    made.mFriction = friction;
    made.mAllowSleeping = false;
    body_ = bodies().CreateSoftBody(made);
    bodies().AddBody(body_->GetID(), JPH::EActivation::Activate);
  }

  [[nodiscard]] basic_cell_state<3> cell(std::size_t /*block*/, std::size_t index) const {
    const auto& vertex =
        static_cast<const JPH::SoftBodyMotionProperties*>(body_->GetMotionProperties())
            ->GetVertices()[index];
    return {from(body_->GetCenterOfMassTransform() * vertex.mPosition), from(vertex.mVelocity)};
  }

 private:
  JPH::Body* body_ = nullptr;
};

[[maybe_unused]] const bool added = add_scene<jolt_pins>("jolt", cube16()) &&
                                    add_scene<jolt_soft_body>("jolt_soft_body", cube16()) &&
                                    add_scene<jolt_soft_body>("jolt_soft_body", shaken(cube16()));

}  // namespace
}  // namespace bench
