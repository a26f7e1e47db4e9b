// A Bullet scene behind the interface in host.hpp.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include <jounce/adapters/bullet.hpp>

#include "engines/host.hpp"

class bullet_host {
 public:
  static constexpr int dimension = 3;
  using real = btScalar;
  using vector = jounce::vec<3, real>;
  using backend_type = jounce::bullet_backend;
  static constexpr bool substeps_spoil_friction = true;  // See bullet_backend::apply.
  static constexpr int usual_substeps = 1;
  static constexpr jounce::conformance_options<3, real> abilities{
      .groups = false, .far_distance = sizeof(real) == 8 ? 1e7 : 500};

  explicit bullet_host(int substeps = 1) : substeps_(substeps) {
    set_gravity({0, real(-9.81F)});
    world_.getSolverInfo().m_solverMode |= SOLVER_USE_2_FRICTION_DIRECTIONS;
  }
  bullet_host(const bullet_host&) = delete;
  bullet_host& operator=(const bullet_host&) = delete;
  ~bullet_host() {
    for (const auto& each : rods_) world_.removeConstraint(each.get());
    while (!bodies_.empty()) destroy(bodies_.begin()->first);
  }

  static btVector3 to(const vector& v) { return {v.x, v.y, v.z}; }

  btDiscreteDynamicsWorld& engine() { return world_; }
  btRigidBody& body_of(jounce::host_id id) { return *bodies_.at(id).body; }
  backend_type& backend() { return backend_; }
  backend_type make_backend() { return backend_type(world_, {.substeps = substeps_}); }

  jounce::host_id add(const jounce::conformance_body<3, real>& made) {
    if (made.radius > 0) return add(made, std::make_unique<btSphereShape>(made.radius));
    return add(made, std::make_unique<btBoxShape>(to(made.half_extents)));
  }

  jounce::host_id add(const jounce::conformance_body<3, real>& made,
                      std::unique_ptr<btCollisionShape> shape) {
    entry added{std::move(shape), nullptr, nullptr};
    if (made.centre_of_mass != vector{}) {  // A body's origin is its centre of mass.
      added.offset = std::make_unique<btCompoundShape>();
      added.offset->addChildShape(
          btTransform(btQuaternion::getIdentity(), to(-made.centre_of_mass)), added.shape.get());
    }
    const bool dynamic = made.motion == jounce::conformance_motion::dynamic;
    btRigidBody::btRigidBodyConstructionInfo definition(
        dynamic ? made.mass : 0, nullptr, added.offset ? added.offset.get() : added.shape.get(),
        to(dynamic ? made.moments() : vector{}));
    const auto& q = made.rotation;
    definition.m_startWorldTransform = btTransform(btQuaternion(q.xyz.x, q.xyz.y, q.xyz.z, q.w),
                                                   to(made.position + q * made.centre_of_mass));
    definition.m_friction = made.surface.friction;
    definition.m_restitution = made.surface.restitution;
    definition.m_linearSleepingThreshold =
        real(0.05F);  // The defaults stop a body that still moves.
    definition.m_angularSleepingThreshold = real(0.05F);
    added.body = std::make_unique<btRigidBody>(definition);

    btRigidBody& body = *added.body;
    const bool kinematic = made.motion == jounce::conformance_motion::kinematic;
    if (kinematic) body.setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
    if (made.sensor)
      body.setCollisionFlags(body.getCollisionFlags() | btCollisionObject::CF_NO_CONTACT_RESPONSE);
    if (kinematic || (dynamic && !made.may_sleep)) body.setActivationState(DISABLE_DEACTIVATION);
    body.setUserIndex(static_cast<int>(made.surface.tag));
    world_.addRigidBody(&body, static_cast<int>(made.filter.category),
                        static_cast<int>(made.filter.mask));

    const jounce::host_id id = backend_type::id(&body);
    bodies_[id] = std::move(added);
    set_velocity(id, made.velocity, made.spin);
    return id;
  }

  void tie(jounce::host_id a, const vector& on_a, jounce::host_id b, const vector& on_b) {
    rods_.push_back(
        std::make_unique<rod>(*bodies_.at(a).body, to(on_a), *bodies_.at(b).body, to(on_b)));
    world_.addConstraint(rods_.back().get());
  }

  void destroy(jounce::host_id id) {
    world_.removeRigidBody(bodies_.at(id).body.get());
    bodies_.erase(id);
  }
  void disable(jounce::host_id id) { body_of(id).forceActivationState(DISABLE_SIMULATION); }
  void make_fixed(jounce::host_id id) { body_of(id).setMassProps(0, {0, 0, 0}); }
  void lock_position(jounce::host_id id) { body_of(id).setLinearFactor({0, 0, 0}); }
  void reject_contacts(jounce::host_id a, jounce::host_id b) {
    dispatcher_.rejected = {&body_of(a), &body_of(b)};
  }
  void set_gravity(const vector& gravity) { world_.setGravity(to(gravity)); }
  void set_velocity(jounce::host_id id, const vector& velocity, const vector& spin = {}) {
    entry& found = bodies_.at(id);
    found.velocity = velocity;
    found.spin = spin;
    found.body->setLinearVelocity(to(velocity));
    found.body->setAngularVelocity(to(spin));
    found.body->activate();
  }
  bool is_awake(jounce::host_id id) const { return bodies_.at(id).body->isActive(); }

  void step(real seconds) {
    // Bullet leaves kinematic bodies to the user, and takes their velocity from how far they went.
    for (auto& [id, each] : bodies_) {
      if (!each.body->isKinematicObject()) continue;
      btTransform next;
      btTransformUtil::integrateTransform(each.body->getWorldTransform(), to(each.velocity),
                                          to(each.spin), seconds, next);
      each.body->setWorldTransform(next);
    }
    // Bullet drops time past its cap on substeps, so the extra one only guards against rounding.
    const real substep = seconds / static_cast<real>(substeps_);
    if (substeps_ == 1)
      world_.stepSimulation(seconds, 0);
    else
      world_.stepSimulation(seconds + substep, substeps_, substep);
    for (auto& [id, each] : bodies_)  // Without the rounding of that difference.
      if (each.body->isKinematicObject()) set_velocity(id, each.velocity, each.spin);
  }

 private:
  // Bullet has no distance joint, so this is a ball joint with only the row along the rod.
  struct rod final : btPoint2PointConstraint {
    rod(btRigidBody& a, const btVector3& on_a, btRigidBody& b, const btVector3& on_b)
        : btPoint2PointConstraint(a, b, a.getWorldTransform().invXform(on_a),
                                  b.getWorldTransform().invXform(on_b)),
          length(on_a.distance(on_b)) {}
    void getInfo1(btConstraintInfo1* info) override { *info = {1, 5}; }
    void getInfo2(btConstraintInfo2* info) override {
      const btVector3 lever_a = m_rbA.getWorldTransform().getBasis() * getPivotInA();
      const btVector3 lever_b = m_rbB.getWorldTransform().getBasis() * getPivotInB();
      const btVector3 span =
          m_rbB.getCenterOfMassPosition() + lever_b - m_rbA.getCenterOfMassPosition() - lever_a;
      const btVector3 along = span.normalized();
      for (int k = 0; k < 3; ++k) {
        info->m_J1linearAxis[k] = along[k];
        info->m_J1angularAxis[k] = lever_a.cross(along)[k];
        info->m_J2linearAxis[k] = -along[k];
        info->m_J2angularAxis[k] = -lever_b.cross(along)[k];
      }
      info->m_constraintError[0] = info->fps * info->erp * (span.length() - length);
    }
    real length;
  };

  struct choosy_dispatcher final : btCollisionDispatcher {
    using btCollisionDispatcher::btCollisionDispatcher;
    bool needsResponse(const btCollisionObject* a, const btCollisionObject* b) override {
      return !(rejected.contains(a) && rejected.contains(b)) &&
             btCollisionDispatcher::needsResponse(a, b);
    }
    std::set<const btCollisionObject*> rejected;
  };

  struct entry {
    std::unique_ptr<btCollisionShape> shape;
    std::unique_ptr<btCompoundShape> offset;
    std::unique_ptr<btRigidBody> body;
    vector velocity{};
    vector spin{};
  };

  static btDefaultCollisionConstructionInfo small_pools() {
    btDefaultCollisionConstructionInfo sizes;
    sizes.m_defaultMaxPersistentManifoldPoolSize = 64;
    sizes.m_defaultMaxCollisionAlgorithmPoolSize = 64;
    return sizes;
  }

  int substeps_;
  btDefaultCollisionConfiguration configuration_{small_pools()};
  choosy_dispatcher dispatcher_{&configuration_};
  btDbvtBroadphase broad_phase_;
  btSequentialImpulseConstraintSolver solver_;
  btDiscreteDynamicsWorld world_{&dispatcher_, &broad_phase_, &solver_, &configuration_};
  backend_type backend_ = make_backend();
  std::map<jounce::host_id, entry> bodies_;
  std::vector<std::unique_ptr<rod>> rods_;
};

using engine_host = bullet_host;
static_assert(host_fixture<engine_host>);
