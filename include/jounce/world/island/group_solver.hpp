/// \file
/// The substeps of one group of islands.
#pragma once

#include <jounce/solver/contact_solver.hpp>
#include <jounce/world/attach/long_range.hpp>
#include <jounce/world/island/island_set.hpp>
#include <jounce/world/joints/standalone_joints.hpp>
#include <jounce/world/soft/substep.hpp>
#include <jounce/world/soft/surface.hpp>
#include <jounce/world/vehicle/substep.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// What a world has been given so far. A program compiles the step only as far as it needs.
enum class feature_level : std::uint8_t {
  bodies,
  joints,  ///< Standalone joints, patches, sensors, and handles to the host's bodies.
  vehicles,
};

/// All that the substeps act on.
template <int Dim, class Real>
struct solver_context {
  const world_settings<Dim, Real>& settings;
  const island_set<Dim, Real>& islands;
  const rigid_integrator<Dim, Real>& integrator;
  Real step;
  body_manager<Dim, Real>& bodies;
  contact_set<Dim, Real>& contacts;
  standalone_joint_set<Dim, Real>& joints;
  vehicle_set<Dim, Real>& vehicles;
};

/// Whether it has slabs, and over half of some work.
template <int Dim, class Real>
bool is_worth_splitting(const lattice_instance<Dim, Real>& soft, std::size_t cost) {
  return slabs(soft.range.count).count() > 0 && soft.joints.links.size() > cost / 2;
}

/// It changes only the group's own members, so solvers of different groups may run at once.
template <feature_level Level, int Dim, class Real>
class group_solver {
 public:
  /// `threads` share the group's lattice instances.
  group_solver(const solver_context<Dim, Real>& context, index group, const parallel_for& threads)
      : context_(context),
        bodies_(context.bodies),
        threads_(threads),
        group_(group),
        members_(context.islands.members_of(context.islands.groups[group])),
        contacts_(context.contacts, group, members_.contacts) {
    for (const index at : members_.instances) {
      if (threads.run != nullptr && is_worth_splitting(bodies_.instance(at), islands().cost))
        split_ = at;
    }
  }

  void run() {
    const world_settings<Dim, Real>& settings = context_.settings;
    const int count = context_.islands.groups[group_].substeps;
    const Real length = context_.step / static_cast<Real>(count);
    const substep<Real> h{length, 1 / length, settings.substep_rate / 5};
    contacts_.load(bodies_, in_units(settings, settings.impact_speed));
    for (int i = 0; i < count; ++i) run_substep(h, i == 0, i == count - 1);
    contacts_.unload(h, usual_share(h));
  }

 private:
  static constexpr bool has_joints = Level >= feature_level::joints;
  static constexpr bool has_vehicles = Level >= feature_level::vehicles;

  /// A substep's length over that which `substep_rate` asks for.
  [[nodiscard]] Real usual_share(const substep<Real>& h) const {
    return minimum(h.length * context_.settings.substep_rate, Real(1));
  }

  /// Every constraint gives its last impulse again, then each corrects its own, contacts last so
  /// that they hold exactly. Then everything moves.
  void run_substep(const substep<Real>& h, bool first, bool last) {
    const world_settings<Dim, Real>& settings = context_.settings;
    const Real fastest = in_units(settings, settings.max_speed);
    const Real tolerance = in_units(settings, number<Real>(contact_tolerance));
    const auto hold = [&](index slot) { return bodies_.hosts.resist(slot, bodies_, h.length); };

    for (const index at : members_.instances) {
      lattice_instance<Dim, Real>& soft = bodies_.instance(at);
      if (soft.steer != nullptr) soft.steer(soft, bodies_.soft_bodies, bodies_, h.length);
    }
    contacts_.follow_self_contacts(bodies_, first ? 0 : h.length);
    contacts_.note_approach(bodies_);
    contacts_.warm_start(bodies_, h);

    if constexpr (has_joints) warm_start_attachments(h);
    context_.integrator.accelerate(group_, bodies_, settings.gravity, h.length);
    bodies_.hosts.accelerate(members_.proxies, bodies_, h.length);

    each_instance([&](lattice_instance<Dim, Real>& soft, const parallel_for& threads) {
      solve_instance(soft, bodies_, settings.gravity, h, first, threads);
    });
    take_second_passes(h);
    if constexpr (has_joints) solve_attachments(h);
    contacts_.solve(bodies_);
    refine_volumes(h, tolerance);
    if constexpr (has_joints) {
      if (pull_long_ranges(h)) contacts_.solve(bodies_);  // Contacts may have drawn one taut.
    }
    contacts_.converge(bodies_, tolerance, usual_share(h), hold);
    if (!members_.instances.empty()) contacts_.hold_against_fixed(bodies_);
    if constexpr (has_joints) refine_articulations(tolerance);

    each_instance([&](lattice_instance<Dim, Real>& soft, const parallel_for&) {
      advance_instance(soft, bodies_, h, fastest, last);
      if (last && soft.is_finite) follow_strain(soft, bodies_, context_.step);
    });
    context_.integrator.advance(group_, bodies_, h, fastest);
    bodies_.hosts.advance(members_.proxies, bodies_, h.length);
    if constexpr (has_joints) advance_patches(h, last);
    contacts_.bounce(bodies_, in_units(settings, settings.impact_speed), tolerance, usual_share(h),
                     hold);
    if constexpr (has_joints) {
      for (const index at : members_.joints) context_.joints.advance(bodies_, at, h, last);
    }
  }

  /// Joints near the ceiling that learnt of the contacts' answer only in the next substep would
  /// push late, and feed a body that stands on few cells. So the contacts come between their two
  /// passes.
  void take_second_passes(const substep<Real>& h) {
    bool any = false;
    for (const index at : members_.instances)
      any = any ||
            (bodies_.instance(at).joints.second_pass && !bodies_.instance(at).frames.is_riding);
    if (!any) return;
    contacts_.solve(bodies_);
    each_instance([&](lattice_instance<Dim, Real>& soft, const parallel_for& threads) {
      if (soft.joints.second_pass) finish_instance(soft, bodies_, h, threads);
    });
  }

  /// Solves kept volumes and contacts in turn, until they agree.
  void refine_volumes(const substep<Real>& h, Real tolerance) {
    for (int pass = 1; pass < volume_passes && !members_.contacts.empty(); ++pass) {
      Real change = 0;
      for (const index at : members_.instances) {
        if (bodies_.instance(at).def.keep_volume && !bodies_.instance(at).frames.is_riding)
          change = maximum(change, solve_volumes(bodies_.instance(at), bodies_, h));
      }
      if (change > 0) contacts_.solve(bodies_);
      if (change <= tolerance) return;
    }
  }

  void warm_start_attachments(const substep<Real>& h) {
    collect_patches();
    if (!members_.joints.empty()) context_.joints.rows.warm_start_group(joint_ends(), group_);
    if constexpr (has_vehicles) wheels().warm_start(h);
    for (const index at : members_.patches)
      bodies_.apply(bodies_.patches[at].slot, bodies_.patches[at].force * h.length);
    spread_patches();
    pull_long_ranges(h);  // They take a patch's load before its lattice can feel it.
  }

  void solve_attachments(const substep<Real>& h) {
    pull_long_ranges(h);
    collect_patches();
    if (!members_.joints.empty()) context_.joints.rows.solve_group(joint_ends(), h, group_);
    for (const index at : members_.joints)
      context_.joints.articulations.solve_from(at, context_.joints.rows, bodies_, h);
    if constexpr (has_vehicles) wheels().solve(h);
    spread_patches();
    pull_long_ranges(h);
  }

  /// Solves the contacts of their light bodies through the pins, each until it holds.
  void refine_articulations(Real tolerance) {
    articulation_set<Dim, Real>& pins = context_.joints.articulations;
    for (index island = islands().first; !members_.joints.empty() && island < islands().end;
         ++island) {
      Real change = never<Real>;
      for (int pass = 0; pass < 8 && std::exchange(change, Real(0)) > 10 * tolerance; ++pass) {
        for (const index at : context_.islands.members_of(island).contacts) {
          const contact_point<Dim, Real>& p = context_.contacts.found[at];
          if (!pins.is_light(p.taker_a, bodies_) && !pins.is_light(p.taker_b, bodies_)) continue;
          contact_row<Dim, Real> row = contacts_.row_of(p);
          change = maximum(change, pins.solve_contact(p.taker_a, p.taker_b, row,
                                                      context_.joints.rows, bodies_, tolerance));
          contacts_.set_row(p, row);
        }
      }
    }
  }

  void collect_patches() {
    for (const index at : members_.patches)
      collect_velocity(bodies_.patches[at], bodies_.instance(bodies_.patches[at].instance),
                       bodies_);
  }
  void spread_patches() {
    for (const index at : members_.patches) bodies_.spread(bodies_.patches[at]);
  }
  /// Within a step only joints read a patch's rotation.
  void advance_patches(const substep<Real>& h, bool last) {
    for (const index at : members_.patches) {
      cell_patch<Dim, Real>& patch = bodies_.patches[at];
      collect_patch(patch, bodies_.instance(patch.instance), bodies_,
                    last || !bodies_.handles[patch.handle.index].joints.empty());
      bodies_.travels[patch.slot].value += patch.collected * h.length;
    }
  }
  /// True if any was taut.
  bool pull_long_ranges(const substep<Real>& h) {
    bool pulled = false;
    for (const index at : members_.patches) {
      const cell_patch<Dim, Real>& patch = bodies_.patches[at];
      pulled = pull_long_range(patch, bodies_.instance(patch.instance), bodies_, h) || pulled;
    }
    return pulled;
  }

  /// Calls `visit(lattice_instance, threads)` for those that move freely. The threads take whole
  /// ones, or are lent to one that is most of the group's work.
  template <class Visit>
  void each_instance(Visit visit) {
    const auto visit_free = [&](index at, const parallel_for& lent) {
      if (!bodies_.instance(at).frames.is_riding) visit(bodies_.instance(at), lent);
    };
    share_out(threads_, static_cast<index>(members_.instances.size()), [&](index i) {
      if (i + 1 < members_.instances.size())
        bodies_.instance(members_.instances[i + 1]).joints.pins.prefetch_first_batches();
      if (members_.instances[i] != split_) visit_free(members_.instances[i], {});
    });
    if (split_ != no_index) visit_free(split_, threads_);
  }
  [[nodiscard]] const island_group& islands() const { return context_.islands.groups[group_]; }
  [[nodiscard]] body_ends<Dim, Real> joint_ends() const {
    return {bodies_.movers.data(), &bodies_};
  }
  [[nodiscard]] vehicle_solver<Dim, Real> wheels() const {
    return {context_.vehicles, bodies_, group_, members_.vehicles,
            context_.settings.units_per_metre};
  }

  const solver_context<Dim, Real>& context_;
  body_manager<Dim, Real>& bodies_;
  parallel_for threads_;
  index group_;
  island_members members_;
  contact_solver<Dim, Real> contacts_;
  index split_ = no_index;  ///< The instance whose slabs the threads share.
};

/// Threads take whole groups. A large one is solved by itself, with its lattice instances or
/// their slabs shared out, and so is any that must call the user's tyre law.
template <feature_level Level, int Dim, class Real>
void solve_groups(const solver_context<Dim, Real>& context, const parallel_for& threads) {
  const buffer<island_group>& groups = context.islands.groups;
  std::size_t cost = 0;
  for (const island_group& group : groups) cost += group.cost;
  const auto is_solved_here = [&](const island_group& group) {
    const island_members members = context.islands.members_of(group);
    return groups.size() == 1 || (group.cost > group_cost && members.instances.size() > 1) ||
           (members.instances.size() == 1 &&
            is_worth_splitting(context.bodies.instance(members.instances[0]), cost)) ||
           (context.vehicles.tyres.force != nullptr && !members.vehicles.empty());
  };
  const auto solve = [&](index group, const parallel_for& shared) {
    group_solver<Level, Dim, Real>(context, group, shared).run();
  };
  share_out(threads, groups.size(), [&](index group) {
    if (!is_solved_here(groups[group])) solve(group, {});
  });
  for (index group = 0; group < groups.size(); ++group) {
    if (is_solved_here(groups[group])) solve(group, threads);
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
