/// \file
/// The last guard: energy that nothing supplied is taken out in the step where it appears.
/// Derivation: docs/math/stability.md.
#pragma once

#include <jounce/world/island/containment.hpp>
#include <jounce/world/island/group_solver.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// An island's energy over one step, in kg times the world's unit of speed, squared. Doubles, since
/// each is a long sum.
struct energy_account {
  double mass = 0;
  double allowed = 0;  ///< What it had as the step began, and all that was supplied since.
  double held = 0;     ///< What it has as the step ends.
  double credit = 0;   ///< What it lost in the last steps.
};

/// Working memory for the checks that follow the substeps.
template <int Dim, class Real>
struct guard_scratch {
  allocator memory;
  start_poses<Dim, Real> start{memory};
  buffer<energy_account> accounts{memory};  ///< By island.
};

template <int Dim, class Real>
double kinetic_energy_of(const lattice_instance<Dim, Real>& soft,
                         const body_store<Dim, Real>& bodies) {
  double twice = 0;
  for (index cell = 0; cell < soft.range.count; ++cell) {
    const motion<Dim, Real>& v = bodies.velocity(soft.slot(cell));
    twice +=
        static_cast<double>(soft.cells[cell].mass *
                            (dot(v.linear, v.linear) + soft.gyration * dot(v.angular, v.angular)));
  }
  return twice / 2;
}

/// Before energy_guard::open. Instances may run at once.
template <int Dim, class Real>
void open_sums(lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
               start_poses<Dim, Real>& start) {
  for (index cell = 0; cell < soft.range.count; ++cell)
    start[soft.slot(cell)] = bodies.poses[soft.slot(cell)];
  soft.work = soft.crush.stored_energy(bodies, soft.summary.substep_rate);
  soft.energy.kinetic = kinetic_energy_of(soft, bodies);
}

/// Before energy_guard::close. Adds the work of gravity and of the user's forces to its own.
template <int Dim, class Real>
void close_sums(lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                const start_poses<Dim, Real>& start, const vec<Dim, Real>& gravity) {
  energy_sums sums{0, kinetic_energy_of(soft, bodies), static_cast<double>(soft.work)};
  for (index cell = 0; cell < soft.range.count; ++cell) {
    const index slot = soft.slot(cell);
    const vec<Dim, Real> moved = bodies.poses[slot].value.position - start[slot].value.position;
    Real per_mass = dot(gravity, moved) * soft.def.gravity_scale;
    if (!soft.accelerations.empty())
      per_mass +=
          dot(soft.accelerations[cell].linear, moved) +
          soft.gyration * dot(soft.accelerations[cell].angular, bodies.travels[slot].value.angular);
    sums.mass += static_cast<double>(soft.cells[cell].mass);
    sums.supplied += static_cast<double>(soft.cells[cell].mass * per_mass);
  }
  soft.energy = sums;
}

/// For the cells and dynamic rigid bodies of one island, over one step:
///
///     kinetic + stored, after  <=  kinetic + stored, before  +  work done from outside
///
/// A warm-started constraint answers late, and may give back in one step what it took in the last.
/// So what an island loses is credit for the next step, and half of it for the one after.
///
/// What the joints of a lattice store costs a pass over them, so it is looked at only where the
/// balance fails without it.
template <int Dim, class Real>
class energy_guard {
 public:
  /// Warm starts hold a little energy that is in no account. So an island may gain this share of
  /// what it has, and as much again as it would have at `unseen_speed`, in m/s.
  static constexpr double unseen_share = 0.01;
  static constexpr double unseen_speed = 0.25;

  energy_guard(const solver_context<Dim, Real>& context, guard_scratch<Dim, Real>& scratch,
               index island)
      : context_(context),
        bodies_(context.bodies),
        start_(scratch.start),
        account_(scratch.accounts[island]),
        members_(context.islands.members_of(island)) {}

  /// Just before the substeps.
  void open() {
    for (const index at : members_.rigids)
      start_[bodies_.rigids[at].slot] = bodies_.poses[bodies_.rigids[at].slot];
    account_ = {.allowed = kinetic_energy() + standalone_joint_energy()};
  }

  /// After them, once the contacts are `solved` and the wheels have counted their work.
  void close() {
    account_.held = kinetic_energy() + standalone_joint_energy();
    for (const index at : members_.instances) enter(bodies_.instance(at));
    each_dynamic_rigid([&](const rigid_body<Dim, Real>& body) { enter(body); });
    for (const index at : members_.patches)
      supply(work_of(bodies_.patches[at].force, bodies_.patches[at].slot));
    for (const index at : members_.joints) supply(context_.joints.all[at].work);
    for (const index at : members_.vehicles) supply(context_.vehicles.all[at].work);
    for (const index at : members_.contacts) enter(context_.contacts.solved[at]);
    if (account_.mass <= 0) account_ = {};  // It has only the host's bodies.
    if (is_over(account_)) enter_lattice_joints();

    const double lost = account_.allowed - account_.held + account_.credit / 2;
    const auto credit =
        static_cast<Real>(clamped(lost * inverse_or_zero(account_.mass), 0.0, 1 / tiny));
    for (const index at : members_.instances) bodies_.instance(at).energy_credit = credit;
    each_dynamic_rigid([&](rigid_body<Dim, Real>& body) { body.energy_credit = credit; });
  }

  /// After `close`. Slows the motion within the island, which keeps its momentum, and if that is
  /// not enough the island as a whole. If even that is not, it goes back to where the step found
  /// it.
  void drain_excess(event_queue<energy_event<Real>>& events) {
    if (!is_over(account_)) return;
    const double allowed = account_.allowed + account_.credit;
    const double excess = account_.held - allowed;
    const double kinetic = kinetic_energy();
    vector mean;
    index fastest = no_index;
    each_mass([&](index slot, Real mass) {
      const vector& v = bodies_.velocity(slot).linear;
      mean += v * static_cast<Real>(wide(mass) / account_.mass);
      if (fastest == no_index || length(v) > length(bodies_.velocity(fastest).linear))
        fastest = slot;
    });

    const double whole = account_.mass * wide(dot(mean, mean)) / 2;
    const double within = maximum(kinetic - whole, 0.0);
    const auto kept = [](double has, double loses) {
      return static_cast<Real>(square_root(clamped(1 - loses * inverse_or_zero(has), 0.0, 1.0)));
    };
    const vector drift = mean * kept(whole, whole - allowed);
    const bool goes_back = is_over({account_.mass, allowed, account_.held - kinetic});
    each_mass([&](index slot, Real) {
      motion<Dim, Real>& v = bodies_.velocity(slot);
      v = motion<Dim, Real>{v.linear - mean, v.angular} * kept(within, excess);
      if (goes_back) put_back(bodies_, start_, slot);
      v.linear += drift;
    });
    if (is_over({account_.mass, 2 * allowed, account_.held})) forget_impulses();
    for (const index at : members_.instances) catch_up_with_cells(bodies_, bodies_.instance(at));
    each_dynamic_rigid([&](const rigid_body<Dim, Real>& body) { publish_mass(body, bodies_); });
    events.add({bodies_.name_of(fastest), static_cast<Real>(minimum(excess, 1 / tiny))});
  }

 private:
  using vector = vec<Dim, Real>;

  static double wide(Real x) { return static_cast<double>(x); }
  void supply(Real work) { account_.allowed += wide(work); }

  template <class Visit>
  void each_dynamic_rigid(Visit visit) const {
    for (const index at : members_.rigids) {
      if (bodies_.rigids[at].is_dynamic()) visit(bodies_.rigids[at]);
    }
  }
  /// Calls `visit(slot, mass)` for each cell and rigid body.
  template <class Visit>
  void each_mass(Visit visit) const {
    for (const index at : members_.instances) {
      const lattice_instance<Dim, Real>& soft = bodies_.instance(at);
      for (index cell = 0; cell < soft.range.count; ++cell) {
        if (soft.cells[cell].piece != no_index) visit(soft.slot(cell), soft.cells[cell].mass);
      }
    }
    each_dynamic_rigid([&](const rigid_body<Dim, Real>& body) { visit(body.slot, body.def.mass); });
  }

  [[nodiscard]] double kinetic_energy() const {
    double twice = 0;
    for (const index at : members_.instances) twice += 2 * bodies_.instance(at).energy.kinetic;
    each_dynamic_rigid([&](const rigid_body<Dim, Real>& body) {
      const motion<Dim, Real>& v = bodies_.velocity(body.slot);
      const angular<Dim, Real> spin =
          rotated_axis(inverse(bodies_.poses[body.slot].value.rotation), v.angular);
      twice += wide(body.def.mass * dot(v.linear, v.linear) + dot(spin, *body.def.inertia * spin));
    });
    return twice / 2;
  }
  [[nodiscard]] double standalone_joint_energy() const {
    double sum = 0;
    for (const index at : members_.joints)
      sum += wide(context_.joints.rows.spring_load_of(at, bodies_).energy);
    return sum;
  }

  [[nodiscard]] vector moved(index slot) const {
    return bodies_.poses[slot].value.position - start_[slot].value.position;
  }
  [[nodiscard]] Real work_of(const motion<Dim, Real>& force, index slot) const {
    const motion<Dim, Real>& travel = bodies_.travels[slot].value;
    return dot(force.linear, travel.linear) + dot(force.angular, travel.angular);
  }

  /// These enter a body's mass and credit, and the work of gravity and of the user's forces.
  void enter(const lattice_instance<Dim, Real>& soft) {
    account_.mass += soft.energy.mass;
    account_.allowed += soft.energy.supplied;
    account_.credit += soft.energy.mass * wide(soft.energy_credit);
  }
  void enter(const rigid_body<Dim, Real>& body) {
    const vector weight = context_.settings.gravity * (body.def.gravity_scale * body.def.mass);
    supply(dot(weight + body.force.linear, moved(body.slot)) +
           work_of({{}, body.force.angular}, body.slot));
    account_.mass += wide(body.def.mass);
    account_.credit += wide(body.def.mass * body.energy_credit);
  }

  /// A contact does no work but with the speed of a conveyor, or of a body that is driven.
  void enter(const contact_point<Dim, Real>& p) {
    if (p.is_support) return;
    Real speed = taxicab(p.belt);
    if (!bodies_.is_own_dynamic(p.a)) speed += bodies_.driven_speed(p.a, p.lever_a);
    if (!bodies_.is_own_dynamic(p.b)) speed += bodies_.driven_speed(p.b, p.lever_b);
    if (speed > 0) supply(length(p.total) * speed);
  }

  void enter_lattice_joints() {
    // Fine enough beside what may go unseen, and coarse enough for any sum that matters.
    const auto grain =
        static_cast<Real>(unseen_floor(account_) / 65536 /
                          static_cast<double>(maximum(members_.instances.size(), std::size_t{1})));
    for (const index at : members_.instances) {
      const lattice_instance<Dim, Real>& soft = bodies_.instance(at);
      const auto stored_at = [&](const buffer<record<pose<Dim, Real>>>& poses) {
        return soft.joints.stored_energy(
            cell_ends<Dim, Real>{bodies_.movers.data(), poses.data(), pack<Real>(0)}, grain,
            soft.last_substep);
      };
      account_.allowed += stored_at(start_);
      account_.held += stored_at(bodies_.poses);
    }
  }

  [[nodiscard]] double unseen_floor(const energy_account& account) const {
    return account.mass * squared(unseen_speed * wide(context_.settings.units_per_metre)) / 2;
  }
  [[nodiscard]] bool is_over(const energy_account& account) const {
    return account.held - account.allowed - account.credit >
           unseen_share * absolute(account.allowed) + unseen_floor(account);
  }

  /// They are what fed it.
  void forget_impulses() {
    for (const index at : members_.instances) forget_warm_starts(bodies_.instance(at));
    for (const index at : members_.joints) context_.joints.rows.forget_impulse(at);
    for (const index at : members_.contacts)
      context_.contacts.solved[at].impulse = context_.contacts.solved[at].load = {};
  }

  const solver_context<Dim, Real>& context_;
  body_manager<Dim, Real>& bodies_;
  start_poses<Dim, Real>& start_;
  energy_account& account_;
  island_members members_;
};

/// Calls `stage(energy_guard)` for each island, a group on each thread.
template <int Dim, class Real, class Stage>
void each_energy_guard(const solver_context<Dim, Real>& context, guard_scratch<Dim, Real>& scratch,
                       const parallel_for& threads, Stage stage) {
  share_out(threads, context.islands.groups.size(), [&](index at) {
    const island_group& group = context.islands.groups[at];
    for (index island = group.first; island < group.end; ++island)
      stage(energy_guard<Dim, Real>(context, scratch, island));
  });
}

}  // namespace jounce::inline JOUNCE_ISA::detail
