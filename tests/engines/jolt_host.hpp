// A Jolt scene behind the interface in host.hpp. A body's category picks its object layer.
#pragma once

#include <algorithm>
#include <bit>

#include <jounce/adapters/jolt.hpp>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/OffsetCenterOfMassShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Constraints/DistanceConstraint.h>
#include <Jolt/RegisterTypes.h>

#include "engines/host.hpp"

class jolt_host {
 public:
  static constexpr int dimension = 3;
  using real = JPH::Real;
  using vector = jounce::vec<3, real>;
  using backend_type = jounce::jolt_backend;
  static constexpr int usual_substeps = 1;
  static constexpr jounce::conformance_options<3, real> abilities{
      .masks = false, .groups = false, .far_distance = sizeof(real) == 8 ? 1e7 : 500};
  /// Collides with nothing.
  static constexpr JPH::ObjectLayer ghost_layer = 9;

  explicit jolt_host(int substeps = 1) : substeps_(substeps) {
    system_.Init(256, 0, 1024, 1024, layers_, layers_against_trees_, layer_pairs_);
  }

  static float to(real x) { return static_cast<float>(x); }
  static JPH::Vec3 to(const vector& v) { return {to(v.x), to(v.y), to(v.z)}; }
  static JPH::RVec3 to_position(const vector& v) { return {v.x, v.y, v.z}; }
  static JPH::Quat to(const jounce::rotation<3, real>& q) {
    return {to(q.xyz.x), to(q.xyz.y), to(q.xyz.z), to(q.w)};
  }
  static JPH::BodyID body_id(jounce::host_id id) {
    return JPH::BodyID(static_cast<JPH::uint32>(id - 1));
  }

  JPH::PhysicsSystem& engine() { return system_; }
  JPH::BodyInterface& bodies() { return system_.GetBodyInterface(); }
  backend_type& backend() { return backend_; }
  backend_type make_backend() { return {system_, 0, {.substeps = substeps_}}; }

  jounce::host_id add(const jounce::conformance_body<3, real>& made) {
    if (made.radius > 0) return add(made, new JPH::SphereShape(to(made.radius)));
    return add(made, new JPH::BoxShape(to(made.half_extents), 0));
  }

  jounce::host_id add(const jounce::conformance_body<3, real>& made,
                      JPH::RefConst<JPH::Shape> shape) {
    if (made.centre_of_mass != vector{})
      shape = new JPH::OffsetCenterOfMassShape(shape, to(made.centre_of_mass));
    JPH::BodyCreationSettings settings(
        shape, to_position(made.position), to(made.rotation),
        made.motion == jounce::conformance_motion::dynamic     ? JPH::EMotionType::Dynamic
        : made.motion == jounce::conformance_motion::kinematic ? JPH::EMotionType::Kinematic
                                                               : JPH::EMotionType::Static,
        static_cast<JPH::ObjectLayer>(std::countr_zero(made.filter.category)));
    settings.mOverrideMassProperties = JPH::EOverrideMassProperties::MassAndInertiaProvided;
    settings.mMassPropertiesOverride.mMass = to(made.mass);
    settings.mMassPropertiesOverride.mInertia = JPH::Mat44::sScale(to(made.moments()));
    settings.mLinearDamping = 0;
    settings.mAngularDamping = 0;
    settings.mMaxLinearVelocity = 1e5F;
    settings.mLinearVelocity = to(made.velocity);
    settings.mAngularVelocity = to(made.spin);
    settings.mAllowSleeping = made.may_sleep;
    settings.mIsSensor = made.sensor;
    settings.mFriction = to(made.surface.friction);
    settings.mRestitution = to(made.surface.restitution);
    settings.mUserData = made.surface.tag;
    return backend_type::id(bodies().CreateAndAddBody(settings, JPH::EActivation::Activate));
  }

  void tie(jounce::host_id a, const vector& on_a, jounce::host_id b, const vector& on_b) {
    JPH::DistanceConstraintSettings rod;
    rod.mPoint1 = to_position(on_a);
    rod.mPoint2 = to_position(on_b);
    system_.AddConstraint(bodies().CreateConstraint(&rod, body_id(a), body_id(b)));
  }

  void destroy(jounce::host_id id) {
    bodies().RemoveBody(body_id(id));
    bodies().DestroyBody(body_id(id));
  }
  void disable(jounce::host_id id) { bodies().RemoveBody(body_id(id)); }
  void make_fixed(jounce::host_id id) {
    bodies().SetMotionType(body_id(id), JPH::EMotionType::Static, JPH::EActivation::DontActivate);
  }
  void lock_position(jounce::host_id id) {
    using dofs = JPH::EAllowedDOFs;
    const JPH::BodyLockWrite lock(system_.GetBodyLockInterface(), body_id(id));
    JPH::Body& body = lock.GetBody();
    body.GetMotionProperties()->SetMassProperties(
        dofs::RotationX | dofs::RotationY | dofs::RotationZ,
        body.GetBodyCreationSettings().GetMassProperties());
  }
  void reject_contacts(jounce::host_id a, jounce::host_id b) {
    rejecter_.one = body_id(a);
    rejecter_.other = body_id(b);
    system_.SetContactListener(&rejecter_);
  }
  void set_gravity(const vector& gravity) { system_.SetGravity(to(gravity)); }
  void set_velocity(jounce::host_id id, const vector& velocity, const vector& spin = {}) {
    bodies().SetLinearAndAngularVelocity(body_id(id), to(velocity), to(spin));
  }
  bool is_awake(jounce::host_id id) { return bodies().IsActive(body_id(id)); }
  void step(real seconds) { system_.Update(to(seconds), substeps_, &scratch_, &jobs_); }

 private:
  struct library {
    library() {
      if (JPH::Factory::sInstance != nullptr) return;
      JPH::RegisterDefaultAllocator();
      JPH::Factory::sInstance = new JPH::Factory;
      JPH::RegisterTypes();
    }
  };
  struct one_tree final : JPH::BroadPhaseLayerInterface {
    JPH::uint GetNumBroadPhaseLayers() const override { return 1; }
    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer /*layer*/) const override {
      return JPH::BroadPhaseLayer(0);
    }
#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char* GetBroadPhaseLayerName(JPH::BroadPhaseLayer /*layer*/) const override {
      return "all";
    }
#endif
  };
  struct all_but_ghosts final : JPH::ObjectLayerPairFilter {
    bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override {
      return a != ghost_layer && b != ghost_layer;
    }
  };

  struct rejecter final : JPH::ContactListener {
    JPH::ValidateResult OnContactValidate(const JPH::Body& a, const JPH::Body& b,
                                          JPH::RVec3Arg /*base*/,
                                          const JPH::CollideShapeResult& /*touch*/) override {
      return std::minmax(a.GetID(), b.GetID()) == std::minmax(one, other)
                 ? JPH::ValidateResult::RejectAllContactsForThisBodyPair
                 : JPH::ValidateResult::AcceptAllContactsForThisBodyPair;
    }
    JPH::BodyID one;
    JPH::BodyID other;
  };

  library library_;
  int substeps_;
  one_tree layers_;
  JPH::ObjectVsBroadPhaseLayerFilter layers_against_trees_;
  all_but_ghosts layer_pairs_;
  rejecter rejecter_;
  JPH::TempAllocatorMalloc scratch_;
  JPH::JobSystemSingleThreaded jobs_{JPH::cMaxPhysicsJobs};
  JPH::PhysicsSystem system_;
  backend_type backend_ = make_backend();
};

using engine_host = jolt_host;
static_assert(host_fixture<engine_host>);
