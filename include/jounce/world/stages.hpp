/// \file
/// The stages of a step, in the order that step.hpp runs them. Those that give a bool give false if
/// out of memory.
#pragma once

#include <jounce/solver/separation.hpp>
#include <jounce/world/collide/reduction.hpp>
#include <jounce/world/collide/reports.hpp>
#include <jounce/world/collide/skewers.hpp>
#include <jounce/world/collide/supports.hpp>
#include <jounce/world/collide/tangles.hpp>
#include <jounce/world/edits.hpp>
#include <jounce/world/island/frame_loads.hpp>
#include <jounce/world/island/regimes.hpp>
#include <jounce/world/island/sleep.hpp>
#include <jounce/world/island/untying.hpp>
#include <jounce/world/touch/bounce.hpp>
#include <jounce/world/touch/fluid.hpp>
#include <jounce/world/touch/one_way.hpp>
#include <jounce/world/touch/sensors.hpp>
#include <jounce/world/vehicle/wheel_loss.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Reads the host's bodies that have handles, and removes those that the host has destroyed.
template <int Dim, class Real, class Backend>
void read_held_hosts(world_state<Dim, Real>& s, Backend& backend) {
  s.bodies.hosts.all.each([&](index, host_proxy<Dim, Real>& proxy) {
    if (!proxy.handle) return;
    const host_body<Dim, Real> before = proxy.state;
    s.bodies.hosts.read(backend, proxy, s.bodies);
    if (proxy.gone) return remove_body(s, proxy.handle);
    const bool new_mass = proxy.state.inverse_mass != before.inverse_mass;
    s.joints.changed = s.joints.changed || new_mass;
    if (proxy.is_restless() || new_mass || proxy.state.position != before.position)
      wake_around(s, proxy.handle);
  });
}

template <feature_level Level, int Dim, class Real, class Backend>
[[nodiscard]] bool read_changes(world_state<Dim, Real>& s,
                                const collision_context<Dim, Real>& search, Backend& backend) {
  s.bodies.hosts.begin_step(backend, in_units(s.settings, s.settings.impact_speed));
  s.bodies.hosts.one_way = {.tag = s.settings.one_way_tag, .one_way = -s.settings.gravity};
  if constexpr (Level >= feature_level::joints) {
    read_held_hosts(s, backend);
    if (!s.joints.tune(s.bodies, s.settings)) return false;
    s.joints.predict_pulls(s.bodies, 2 * in_units(s.settings, s.settings.max_speed) * search.step,
                           search.step);
  }
  return wake_disturbed(search, backend);
}

/// Among our own bodies, under wheels, and against the backend.
template <feature_level Level, int Dim, class Real, class Backend>
[[nodiscard]] bool find_contacts(const collision_context<Dim, Real>& search,
                                 vehicle_set<Dim, Real>& vehicles, Backend& backend) {
  bool complete = find_own_contacts(search);
  if constexpr (Level >= feature_level::vehicles)
    complete = complete && cast_wheels(vehicles, search, backend);
  if (complete) foresee_shoves(search);
  complete = complete && host_contacts<Dim, Real, Backend>(search, backend).find();
  drop_implied_contacts(search);

  if constexpr (has_supports<Backend, Dim, Real>)
    complete = complete && find_supports(search, backend);
  if constexpr (Level >= feature_level::vehicles) {
    if (complete)
      vehicles.all.each([&](index, vehicle<Dim, Real>& v) { enlist_wheels(search.bodies, v); });
  }
  return complete;
}

/// Deals every constraint into the batches of its group, and takes all the memory that the
/// substeps need.
template <feature_level Level, int Dim, class Real>
[[nodiscard]] bool batch_constraints(world_state<Dim, Real>& s) {
  const island_set<Dim, Real>& islands = s.islands;
  const island_members awake = islands.all_members();
  const index group_count = islands.groups.size();
  auto rigid_count = static_cast<index>(awake.rigids.size());
  for (const index at : awake.instances) rigid_count += s.bodies.instance(at).frames.pieces.size();
  bool complete = true;
  for (const index at : awake.instances)
    complete = complete && arrange_joints(s.bodies.instance(at)) &&
               note_safe_lengths(s.bodies.instance(at));
  if constexpr (Level >= feature_level::joints) {
    for (const index at : awake.patches) {
      cell_patch<Dim, Real>& patch = s.bodies.patches[at];
      complete = complete && update_reaches(patch, s.bodies.instance(patch.instance),
                                            s.bodies.soft_bodies.scratch.chosen);
    }
    complete = complete && s.joints.group(s.bodies, [&](index at) {
      const index island = islands.island_of(s.bodies, s.joints.rows.links[at]);
      return island == no_index ? no_index : islands.all[island].group;
    });
  }
  if constexpr (Level >= feature_level::vehicles) {
    complete = complete && batch_vehicles(s.vehicles, s.bodies, group_count, [&](index group) {
                 return islands.members_of(islands.groups[group]).vehicles;
               });
  }
  return complete && s.integrator.reset(rigid_count, group_count) &&
         s.guard.start.resize(s.bodies.owners.size()) &&
         s.guard.accounts.resize(islands.all.size()) &&
         s.contacts.plan(s.bodies, group_count, [&](index group) {
           return islands.members_of(islands.groups[group]).contacts;
         });
}

/// Calls `visit(lattice_instance)` for each that is awake, on the user's threads.
template <int Dim, class Real, class Visit>
void each_awake(world_state<Dim, Real>& s, Visit visit) {
  const std::span<const index> awake = s.islands.all_members().instances;
  share_out(s.threads, static_cast<index>(awake.size()),
            [&](index i) { visit(s.bodies.instance(awake[i])); });
}

/// Likewise, for those that are on frames.
template <int Dim, class Real, class Visit>
void each_carried(world_state<Dim, Real>& s, Visit visit) {
  const std::span<const index> awake = s.islands.all_members().instances;
  const auto is_carried = [&](index at) { return s.bodies.instance(at).frames.is_carried(); };
  if (std::none_of(awake.begin(), awake.end(), is_carried)) return;
  each_awake(s, [&](lattice_instance<Dim, Real>& soft) {
    if (soft.frames.is_carried()) visit(soft);
  });
}

/// Starts each body's travel, and moves apart what overlaps.
template <int Dim, class Real>
void begin_motion(world_state<Dim, Real>& s, Real step) {
  body_manager<Dim, Real>& bodies = s.bodies;
  share_out(s.threads, s.islands.groups.size(), [&](index at) {
    const island_group& group = s.islands.groups[at];
    const island_members members = s.islands.members_of(group);
    for (const index i : members.instances)
      begin_instance(bodies.instance(i), bodies, step / static_cast<Real>(group.substeps), step);
    for (const index i : members.rigids)
      bodies.begin_travel(bodies.rigids[i].slot, 1, bodies.rigids[i].slot);
    for (const index i : members.patches) bodies.travels[bodies.patches[i].slot] = {};
  });
  bodies.hosts.begin_motion(bodies, step);
  each_carried(s, [&](lattice_instance<Dim, Real>& soft) {
    for (const index at : soft.patches) place_on_frame(bodies.patches[at], soft, bodies);
    mount_frames(soft, bodies);
  });
  untangle(bodies, s.collision.shifts);
  separate(bodies, s.contacts.found, in_units(s.settings, s.settings.separation_speed) * step);
}

/// Fits a group's warm starts to its substeps, and loads its rigid bodies and wheels into lanes.
template <feature_level Level, int Dim, class Real>
void prepare_group(world_state<Dim, Real>& s, index at, Real step) {
  const island_group& group = s.islands.groups[at];
  const island_members members = s.islands.members_of(group);
  const Real h = step / static_cast<Real>(group.substeps);
  body_manager<Dim, Real>& bodies = s.bodies;
  s.contacts.warm_start(bodies, members.contacts, h);
  if constexpr (Level >= feature_level::joints) {
    for (const index i : members.patches) bodies.collect(bodies.patches[i]);
    for (const index i : members.joints) {
      s.joints.begin_substeps(bodies, s.events, i, h, step);
      s.joints.add_geometric_stiffness(bodies, i, length(s.settings.gravity));
    }
    for (const index i : members.rigids) steady_body(bodies.rigids[i], bodies, h, step);
  }
  for (const index i : members.instances) {
    const lattice_instance<Dim, Real>& soft = bodies.instance(i);
    for (index piece = 0; soft.frames.is_carried() && piece < soft.components.size(); ++piece) {
      if (soft.components[piece].count > 0)
        s.integrator.add(soft.slot(soft.components[piece].first), terms_of(soft, piece));
    }
  }
  for (const index i : members.rigids)
    s.integrator.add(bodies.rigids[i].slot, terms_of(bodies.rigids[i]));
  s.integrator.close_group();
  if constexpr (Level >= feature_level::vehicles) {
    for (index island = group.first; island < group.end; ++island) {
      for (const index i : s.islands.members_of(island).vehicles) {
        s.vehicles.all[i].substep_rate = s.islands.all[island].substep_rate;
        begin_vehicle(bodies, s.vehicles.all[i], group.substeps, step);
      }
    }
    for (vehicle_batch<Dim, Real>& batch : s.vehicles.batches_of(at))
      load_batch(s.vehicles, bodies, batch);
  }
}

/// The energy guard must see cells, and not the frames in their slots.
template <int Dim, class Real>
void open_accounts(world_state<Dim, Real>& s, const solver_context<Dim, Real>& solver) {
  each_awake(s, [&](lattice_instance<Dim, Real>& soft) {
    if (soft.frames.is_carried()) lift_frames(soft, s.bodies);
    open_sums(soft, s.bodies, s.guard.start);
  });
  each_energy_guard(solver, s.guard, s.threads,
                    [](energy_guard<Dim, Real> guard) { guard.open(); });
  each_carried(s, [&](lattice_instance<Dim, Real>& soft) { mount_frames(soft, s.bodies); });
}

/// Stops what has overflowed, takes in what each constraint did, and checks each island's energy.
template <feature_level Level, int Dim, class Real>
[[nodiscard]] bool check_and_report(world_state<Dim, Real>& s,
                                    const solver_context<Dim, Real>& solver) {
  const island_members awake = s.islands.all_members();
  for (const index at : awake.joints) s.joints.record_load(s.bodies, at);
  const bool sound = containment<Dim, Real>(s.bodies, s.guard.start, s.events.stopped)
                         .run(awake, s.joints.rows, s.vehicles, s.contacts.found);
  if (!sound) s.bodies.hosts.report(overflowed);
  s.contacts.finish();
  const bool complete =
      report_contacts(s.contacts.solved, s.settings, s.bodies, s.collision.impacts, s.events);
  if constexpr (Level >= feature_level::vehicles)
    finish_vehicles(s.vehicles, s.bodies, s.settings, solver.step);
  if (sound) {
    each_awake(s, [&](lattice_instance<Dim, Real>& soft) {
      close_sums(soft, s.bodies, s.guard.start, s.settings.gravity);
    });
    each_energy_guard(solver, s.guard, s.threads,
                      [](energy_guard<Dim, Real> guard) { guard.close(); });
    each_energy_guard(solver, s.guard, {}, [&](energy_guard<Dim, Real> guard) {
      guard.drain_excess(s.events.excess_energy);
    });
    share_out(s.threads, s.islands.groups.size(), [&](index at) {
      load_carried_bodies(s.bodies, s.islands.members_of(s.islands.groups[at]), s.contacts.solved,
                          s.vehicles, solver.step);
    });
    each_carried(s, [&](lattice_instance<Dim, Real>& soft) {
      strain_carried_body(s.bodies, soft, s.guard.start.data(), solver.step);
    });
    for (index island = 0; island < s.islands.all.size(); ++island)
      untie_knots(s.bodies, s.islands.members_of(island), s.contacts.solved, s.settings.gravity,
                  solver.step);
  }
  for (const index at : awake.instances) {
    report_yields(s.bodies.instance(at), s.bodies, s.events);
    s.bodies.instance(at).accelerations.clear();
  }
  for (const index at : awake.rigids) s.bodies.rigids[at].force = {};
  for (const index at : awake.patches) s.bodies.patches[at].force = {};
  return complete;
}

/// Bounces soft bodies, and reports what has begun or ceased to touch.
template <feature_level Level, int Dim, class Real>
[[nodiscard]] bool follow_touches(world_state<Dim, Real>& s,
                                  const collision_context<Dim, Real>& search) {
  const Real slowest = in_units(s.settings, s.settings.impact_speed);
  bool complete = follow_contacts(s.contacts.solved, slowest, s.bodies, s.touches);
  if constexpr (Level >= feature_level::joints) complete = sense(search, s.touches) && complete;
  s.touches.report(s.bodies, s.events);
  return complete;
}

template <int Dim, class Real, class Backend>
void push_hosts(world_state<Dim, Real>& s, Backend& backend, Real step) {
  host_proxy_set<Dim, Real>& hosts = s.bodies.hosts;
  if constexpr (has_dynamic_bodies<Backend>) {
    hosts.plan_leads(s.bodies, step, in_units(s.settings, s.settings.separation_speed));
    keep_leads_along_supports(s.bodies, s.contacts.solved);
  }
  hosts.all.each([&](index, host_proxy<Dim, Real>& proxy) {
    if (!proxy.sleep.asleep() || !proxy.fresh || !is_nonzero(proxy.impulse)) return;
    proxy.impulse += proxy.resting * step;  // Something new presses on it, as well as the sleepers.
    s.bodies.wake(proxy.slot);
  });
  hosts.end_step(backend, s.bodies, step);
}

template <int Dim, class Real, class Backend>
void fall_asleep(const collision_context<Dim, Real>& search, const island_set<Dim, Real>& islands,
                 const joint_set<Dim, Real>& joints, Backend& backend) {
  for (index island = 0; search.settings.sleeping && island < islands.all.size(); ++island) {
    const island_members members = islands.members_of(island);
    if (time_stillness(search, joints, members)) put_to_sleep(search, backend, members);
  }
}

/// Breaks the joints that are overloaded, and the wheel mounts that hang by a thread.
template <feature_level Level, int Dim, class Real>
[[nodiscard]] bool break_overloaded(world_state<Dim, Real>& s, Real step) {
  const island_members awake = s.islands.all_members();
  if constexpr (Level >= feature_level::joints) {
    for (const index at : awake.joints) s.joints.break_if_overloaded(s.bodies, s.events, at, step);
  }
  if constexpr (Level >= feature_level::vehicles) {
    report_lost_wheels(s.vehicles, s.events.lost_wheels);
    for (const index at : awake.vehicles) {
      const vehicle<Dim, Real>& v = s.vehicles.all[at];
      for (const wheel<Dim, Real>& w : v.wheels) {
        if (!v.soft_chassis || !w.state.attached) continue;
        const cell_patch<Dim, Real>& mount = *s.bodies.patch_in(s.bodies.slot_of(w.body));
        if (tear_off_mount(s.bodies, s.events, mount, v.settings.tear_off))
          settle_after_damage(s, mount.instance);
      }
    }
  }
  bool complete = true;
  for (const index at : awake.instances) {
    lattice_instance<Dim, Real>& soft = s.bodies.instance(at);

    if (!soft.summary.breaks || soft.sleep.asleep()) continue;
    const std::uint32_t edition = soft.edition;
    complete =
        break_joints(s.bodies.soft_bodies, s.bodies, s.events, at, s.settings, step) && complete;
    if (soft.edition != edition) settle_after_damage(s, at);
  }
  return complete;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
