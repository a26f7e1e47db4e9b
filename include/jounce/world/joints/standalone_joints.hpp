/// \file
/// Joints that stand alone, between any two things that a body handle names.
#pragma once

#include <algorithm>

#include <jounce/solver/geometric_stiffness.hpp>
#include <jounce/world/events.hpp>
#include <jounce/world/joints/articulations.hpp>
#include <jounce/world/settings.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Its rows have its index as their id.
template <int Dim, class Real>
struct standalone_joint {
  body_id a{};  ///< Null: the world, for which the joint has a slot of its own.
  body_id b{};
  jounce::material<Real> material{};
  vec<Dim, Real> target{};          ///< Where the world's anchor is to be after the next step.
  rotation<Dim, Real> made_turn{};  ///< Of b in the axes of a.
  Real substep_rate = 0;            ///< That it needs.
  Real last_substep = 0;            ///< Seconds. Its warm start is an impulse over that time.
  std::uint64_t user = 0;

  index group = no_index;  ///< In which its rows are batched. no_index: they are not solved.
  Real work = 0;           ///< In this step, from its motor, its limits and driven bodies.
  joint_impulse<Dim, Real> total{};  ///< In this step, if an end is a driven body.
};

/// For the scheduler: no_index for what never moves. A host's body may become dynamic at any time.
template <int Dim, class Real>
auto movable_slots(const body_manager<Dim, Real>& bodies) {
  return [&bodies](index slot) {
    return bodies.is_own_dynamic(slot) || bodies.proxy_in(slot) != nullptr ? slot : no_index;
  };
}

/// The pairs of bodies that a joint stops from colliding, by their first slots.
struct joined_pairs {
  buffer<std::uint64_t> keys;  ///< Sorted.

  [[nodiscard]] bool contains(index a, index b) const {
    return std::binary_search(keys.begin(), keys.end(), pair_key(a, b));
  }
};

template <class Real>
constexpr status validate_for_standalone_joint(const material<Real>& m) {
  return first_failure(
      {validate(m), require({{m.youngs_modulus <= 0,
                              "youngs_modulus is for soft bodies: give a joint a stiffness"}})});
}

/// After add_geometric_stiffness: gives a body more inertia than its own while its joints pull too
/// hard for that.
template <int Dim, class Real>
void steady_body(rigid_body<Dim, Real>& body, body_store<Dim, Real>& bodies, Real h, Real step) {
  const Real load = std::exchange(body.geometric_stiffness, Real(0));
  if (load > 0 || body.least_inertia > 0)
    raise_inertia(body, steadying_inertia(load, body.least_inertia, h, step), bodies);
}

template <int Dim, class Real>
struct standalone_joint_set {
  using manager = body_manager<Dim, Real>;
  using vector = vec<Dim, Real>;

  allocator memory;
  pool<standalone_joint<Dim, Real>, joint_id> all{memory};
  joint_set<Dim, Real> rows{memory, ground_slot};
  joined_pairs joined{buffer<std::uint64_t>(memory)};
  articulation_set<Dim, Real> articulations{memory};
  bool changed = false;   ///< Joints, or the masses that they join, since the last step.
  index group_count = 0;  ///< That the rows are batched for. 0: they must be batched again.
  regroup_scratch regrouping{memory};

  void wake(manager& bodies, index at) const {
    bodies.wake(rows.links[at].a);
    bodies.wake(rows.links[at].b);
  }

  /// Needs room for one row in `rows.motors`. In 3D a joint with no axis has no such row.
  void add_motor_row(const manager& bodies, index at, angular<Dim, Real> axis,
                     const motor<Real>& drive) {
    if constexpr (Dim == 2) axis = 1;
    if (dot(axis, axis) <= 0) return;
    const link<Real>& ends = rows.links[at];
    const auto local = [&](index slot) {
      return rotated_axis(inverse(bodies.poses[slot].value.rotation),
                          axis * inverse_or_zero(magnitude(axis)));
    };
    rows.motors.add(at, ends.a, ends.b, {local(ends.a), local(ends.b), drive.speed, drive.torque});
  }

  result<joint_id> add(manager& bodies, const joint_def<Dim, Real>& def, const material<Real>& m) {
    const status valid = first_failure({
        def.a ? bodies.handles.admit(def.a, {error_code::bad_handle, "a is a stale body handle"})
              : status{},
        bodies.handles.admit(def.b, {error_code::bad_handle, "b is a stale or null body handle"}),
        validate(def),
        validate_for_standalone_joint(m),
    });
    if (!valid) return valid.error();
    const index at = all.next_index();
    const auto make_room_on = [&](body_id id) {
      body_entry* const body = bodies.handles.find(id);
      return body == nullptr || body->joints.reserve(std::size_t{body->joints.size()} + 1);
    };
    if (!all.reserve() || !rows.reserve(1, at + 1, m) || !rows.motors.reserve(1, at + 1) ||
        !make_room_on(def.a) || !make_room_on(def.b))
      return no_memory;
    const index a = def.a ? bodies.slot_of(def.a) : bodies.acquire(1, {});
    const index b = bodies.slot_of(def.b);
    if (a == no_index) return no_memory;

    const anchors<Dim, Real> points = world_anchors(bodies, def, m.type);
    if (def.a)
      bodies.handles[def.a.index].joints.insert_sorted(at);
    else
      bodies.place(a, {points.on_a, {}});
    bodies.handles[def.b.index].joints.insert_sorted(at);
    const pose<Dim, Real> pose_a = bodies.world_pose(a);
    const pose<Dim, Real> pose_b = bodies.world_pose(b);
    standalone_joint<Dim, Real> joint{def.a, def.b, m, points.on_a,
                                      inverse(pose_a.rotation) * pose_b.rotation};
    joint.user = def.user;
    rows.add(at, a, b, {to_local(pose_a, points.on_a), to_local(pose_b, points.on_b)}, m, bodies);
    rows.tune(at, m, {}, joint.made_turn);
    if (Dim == 3 || def.motor.torque > 0) add_motor_row(bodies, at, def.axis, def.motor);
    changed = true;
    wake(bodies, at);
    return all.add(joint);
  }

  void remove(manager& bodies, index at) {
    wake(bodies, at);
    for (const body_id id : {all[at].a, all[at].b}) {
      if (!id) continue;
      bodies.handles[id.index].joints.erase(at);
      if (rigid_body<Dim, Real>* const body = bodies.rigid_in(bodies.slot_of(id)))
        drop_extra_inertia(*body, bodies);
    }
    if (!all[at].a) bodies.release(rows.links[at].a, 1);
    rows.remove(at);
    all.remove(at);
    changed = true;
  }

  /// Calls `change(anchor)` on the anchor of each joint on a body, in the body's axes.
  template <class Change>
  void move_anchors(const body_entry& body, Change change) {
    for (const index at : body.joints) {
      const auto move = [&](auto& row) {
        change(rows.links[at].a == body.slot ? row.anchor.on_a : row.anchor.on_b);
      };
      rows.pins.edit(at, move);
      rows.springs.edit(at, move);
      changed = true;
    }
  }

  [[nodiscard]] bool list_joined_pairs(const manager& bodies) {
    joined.keys.clear();
    if (!joined.keys.reserve(all.size())) return false;
    all.each([&](index at, const standalone_joint<Dim, Real>& joint) {
      const link<Real>& ends = rows.links[at];
      if (joint.material.disable_collision)
        joined.keys.push_reserved(
            pair_key(bodies.first_slot_of(ends.a), bodies.first_slot_of(ends.b)));
    });
    std::sort(joined.keys.begin(), joined.keys.end());
    return true;
  }

  /// After any change, gives each joint its rate, which depends on how many joints share its
  /// bodies. The pins of an articulation are as firm as the whole is heavy.
  [[nodiscard]] bool tune(const manager& bodies, const world_settings<Dim, Real>& settings) {
    const auto is_rigid = [&](index at) { return is_rigid_pin(bodies, at); };
    if ((changed || !articulations.is_listed) && !articulations.list(rows, bodies, is_rigid))
      return false;
    if (!changed) return true;
    const auto is_patch = [&](index slot) { return bodies.patch_in(slot) != nullptr; };
    const auto crowd_on = [&](body_id id, index slot) -> index {
      if (bodies.waking_inverse_mass(slot) <= 0) return 0;
      // A patch's cells have their own joints too.
      return bodies.handles[id.index].joints.size() +
             (is_patch(slot) ? bodies.instance(bodies.whole_of(slot).at).made.crowd : 0);
    };
    all.each([&](index at, standalone_joint<Dim, Real>& joint) {
      const link<Real>& ends = rows.links[at];
      const Real mass = maximum(
          inverse_or_zero(bodies.waking_inverse_mass(ends.a) + bodies.waking_inverse_mass(ends.b)),
          articulations.mass_at(at));
      const stable_rate<Real> stable =
          stabilized(joint.material, rate_of(joint.material, mass, Real(0)), mass,
                     maximum(crowd_on(joint.a, ends.a), crowd_on(joint.b, ends.b)),
                     settings.substep_rate, settings.max_substep_rate);
      rows.tune(at, joint.material, stable, joint.made_turn);
      joint.substep_rate = stable.substep_rate;
      const auto set_leak = [&](auto& row) {
        row.leak = is_patch(ends.a) || is_patch(ends.b) ? number<Real>(leak_on_patches) : 0;
      };
      rows.twists.edit(at, set_leak);
      rows.motors.edit(at, set_leak);
    });
    group_count = 0;
    changed =
        !rows.arrange(bodies.owners.size(), movable_slots(bodies)) || !list_joined_pairs(bodies);
    return !changed;
  }

  /// Before contacts are sought. What a joint will do is not known, so it widens the search all
  /// round.
  void predict_pulls(manager& bodies, Real farthest, Real step) const {
    bodies.rigids.each([](index, rigid_body<Dim, Real>& body) { body.pull = 0; });
    bodies.soft_bodies.instances.each(
        [](index, lattice_instance<Dim, Real>& soft) { soft.pull = 0; });
    all.each([&](index at, const standalone_joint<Dim, Real>& joint) {
      const link<Real>& ends = rows.links[at];
      if (bodies.is_asleep(ends.a) || bodies.is_asleep(ends.b)) return;
      const anchors<Dim, Real> levers = rows.anchors_of(at);
      const auto path = [&](index slot, const vector& lever) {
        return velocity_at(bodies.velocity(slot), bodies.poses[slot].value.rotation * lever) * step;
      };
      const vector parting =
          path(ends.b, levers.on_b) -
          (joint.a ? path(ends.a, levers.on_a) : joint.target - bodies.position(ends.a));
      for (const index slot : {ends.a, ends.b}) {
        if (!bodies.is_own_dynamic(slot)) continue;
        Real& pull = bodies.rigid_in(slot) != nullptr
                         ? bodies.rigid_in(slot)->pull
                         : bodies.instance(bodies.whole_of(slot).at).pull;
        pull = minimum(
            pull + rows.pull_of(at, bodies, parting, bodies.waking_inverse_mass(slot), step),
            farthest);
      }
    });
  }

  /// Batches the rows by group, if any joint has changed its group. `group_of(joint)` gives
  /// no_index for one that takes no part in this step. False if out of memory.
  template <class GroupOf>
  [[nodiscard]] bool group(const manager& bodies, GroupOf group_of) {
    index count = 0;
    all.each([&](index at, standalone_joint<Dim, Real>& joint) {
      const index before = std::exchange(joint.group, group_of(at));
      if (joint.group != before) group_count = 0;
      if (joint.group != no_index) count = maximum(count, joint.group + 1);
    });
    if (group_count == count) return true;
    bool complete = true;
    const auto group_at = [&](index at) { return minimum(all[at].group, count); };
    rows.each_kind([&](auto& kind) {
      complete = complete && kind.regroup(count, group_at, bodies.owners.size(),
                                          movable_slots(bodies), regrouping);
    });
    group_count = complete ? count : 0;
    return complete;
  }

  /// Before substeps of length `h`.
  void begin_substeps(manager& bodies, event_queues<Dim, Real>& events, index at, Real h,
                      Real step) {
    standalone_joint<Dim, Real>& joint = all[at];
    // An anchor on the world travels to its target over the step, so that the damper does not drag.
    const index anchor = rows.links[at].a;
    if (!joint.a) bodies.velocity(anchor).linear = (joint.target - bodies.position(anchor)) / step;

    const Real lost =
        joint.material.yield_strain > 0 ? rows.yield(at, joint.material, false, bodies) : 0;
    if (lost > 0) events.yielded.add(event_of(bodies, at, lost));

    if (joint.last_substep != h) rows.carry(at, carry_over_between(joint.last_substep, h), bodies);
    joint.last_substep = h;
    joint.work = 0;
    joint.total = {};
  }

  /// Adds F r to each rigid body that a joint pulls on. It is taken to pull with at least its
  /// weight.
  void add_geometric_stiffness(manager& bodies, index at, Real gravity) const {
    const anchors<Dim, Real> levers = rows.anchors_of(at);
    Real force = rows.spring_load_of(at, bodies).force;
    if (articulations.mass_at(at) > 0)  // Its force may grow fourfold within a step.
      force = maximum(force, 4 * rows.force(at, all[at].last_substep));
    const auto pull_on = [&](index slot, const vector& lever) {
      rigid_body<Dim, Real>* const body = bodies.rigid_in(slot);
      if (body != nullptr && body->is_dynamic())
        body->geometric_stiffness += maximum(force, body->def.mass * gravity) * length(lever);
    };
    pull_on(rows.links[at].a, levers.on_a);
    pull_on(rows.links[at].b, levers.on_b);
  }

  /// After a substep: counts the work that came in through the joint, and moves its anchor on the
  /// world. `last` is true in the last substep of a step.
  void advance(manager& bodies, index at, const substep<Real>& h, bool last) {
    standalone_joint<Dim, Real>& joint = all[at];
    const link<Real>& ends = rows.links[at];
    if (rows.motors.contains(at)) {
      const motor_row<Dim, Real> drive = rows.motors.get(at);
      joint.work += magnitude(drive.accumulated.about_b) * absolute(drive.speed);
    }
    if (rows.twists.contains(at))
      joint.work += h.recovery * rows.twists.get(at).lift(bodies.poses[ends.a].value.rotation,
                                                          bodies.poses[ends.b].value.rotation);
    if (bodies.is_own_dynamic(ends.a) && bodies.is_own_dynamic(ends.b)) return;

    const joint_impulse<Dim, Real> impulse = rows.impulse(at);
    const auto count_work_of = [&](index slot, const motion<Dim, Real>& taken) {
      const motion<Dim, Real>& v = bodies.velocity(slot);
      if (!bodies.is_own_dynamic(slot))
        joint.work +=
            maximum(-dot(taken.linear, v.linear) - dot(taken.angular, v.angular), Real(0));
    };
    count_work_of(ends.a, {-impulse.linear, -impulse.about_a});
    count_work_of(ends.b, {impulse.linear, impulse.about_b});
    joint.total = joint.total + impulse;
    if (joint.a || !is_nonzero(bodies.velocity(ends.a))) return;
    const vector next = bodies.position(ends.a) + bodies.velocity(ends.a).linear * h.length;
    bodies.place(ends.a, {last ? joint.target : next, {}});
  }

  /// After the substeps: tells the host's bodies what the joint gave them.
  void record_load(manager& bodies, index at) const {
    const joint_impulse<Dim, Real>& total = all[at].total;
    bodies.hosts.record(rows.links[at].a, {-total.linear, -total.about_a}, bodies);
    bodies.hosts.record(rows.links[at].b, {total.linear, total.about_b}, bodies);
  }

  /// After a step, for a joint that took part in it.
  void break_if_overloaded(manager& bodies, event_queues<Dim, Real>& events, index at, Real step) {
    const standalone_joint<Dim, Real>& joint = all[at];
    const material<Real>& m = joint.material;
    if (m.break_strain <= 0 && m.break_force <= 0 && m.ductility <= 0) return;
    if (rows.strain_towards_breaking(at, m, false, bodies, step, joint.last_substep) <= 1) return;
    events.broken.add(event_of(bodies, at, rows.force(at, joint.last_substep)));
    remove(bodies, at);
  }

 private:
  /// The two points of the world that a joint is made between.
  static anchors<Dim, Real> world_anchors(const manager& bodies, const joint_def<Dim, Real>& def,
                                          joint_type type) {
    const vector a = bodies.position(bodies.slot_of(def.a ? def.a : def.b));
    const vector b = bodies.position(bodies.slot_of(def.b));
    if (type == joint_type::spring) return {def.anchor.value_or(a), def.anchor_b.value_or(b)};
    const vector anchor = def.anchor.value_or(def.anchor_b.value_or((a + b) / 2));
    return {anchor, def.anchor_b.value_or(anchor)};
  }

  /// A pin of no softness, with a rigid body or the world at each end.
  bool is_rigid_pin(const manager& bodies, index at) const {
    const link<Real>& ends = rows.links[at];
    return rows.pins.contains(at) && all[at].material.softness <= 0 &&
           (!all[at].a || bodies.rigid_in(ends.a) != nullptr) && bodies.rigid_in(ends.b) != nullptr;
  }

  joint_event<Dim, Real> event_of(const manager& bodies, index at, Real size) const {
    const link<Real>& ends = rows.links[at];
    const anchors<Dim, Real> local = rows.anchors_of(at);
    return {
        .joint = all.handle_at(at),
        .position =
            (bodies.world_pose(ends.a) * local.on_a + bodies.world_pose(ends.b) * local.on_b) / 2,
        .size = size};
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
