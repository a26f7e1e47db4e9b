/// \file
/// One step of a world. Each stage is in stages.hpp.
#pragma once

#include <jounce/world/stages.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// False if out of memory. Nothing has then moved, or else some events or breaks were put off.
template <feature_level Level, int Dim, class Real, class Backend>
[[nodiscard]] bool simulate(world_state<Dim, Real>& s, Backend& backend, Real step) {
  const collision_context<Dim, Real> search{s.settings, s.joints.joined, s.threads,       step,
                                            s.bodies,   s.collision,     s.contacts.found};
  const solver_context<Dim, Real> solver{s.settings, s.islands,  s.integrator, step,
                                         s.bodies,   s.contacts, s.joints,     s.vehicles};

  // Find out what there is to do. Nothing has moved until this is done.
  if (!read_changes<Level>(s, search, backend)) return false;
  if (!find_contacts<Level>(search, s.vehicles, backend)) return false;
  if (!pass_one_way_surfaces(search, s.touches)) return false;
  if (!find_skewers(search) || !untangler<Dim, Real>(search).plan()) return false;
  if (!regime_chooser<Dim, Real>(search, s.vehicles, s.contacts.solved).run()) return false;
  redirect_to_frames(search, s.vehicles);
  if (!s.islands.build(s.bodies, s.joints, s.vehicles, s.contacts.found, s.settings, step))
    return false;
  if (!batch_constraints<Level>(s)) return false;
  if constexpr (Level >= feature_level::joints) {
    if (!apply_fluids(search, s.touches)) return false;
  }

  // Move. Nothing here allocates but events.
  s.last_step = step;
  s.substeps = s.islands.groups.empty() ? count_substeps(s.settings, Real(0), step)
                                        : s.islands.groups.back().substeps;
  begin_motion(s, step);
  for (index group = 0; group < s.islands.groups.size(); ++group)
    prepare_group<Level>(s, group, step);
  open_accounts(s, solver);
  solve_groups<Level>(solver, s.threads);
  each_carried(s, [&](lattice_instance<Dim, Real>& soft) {
    dismount_frames(soft, s.bodies, s.guard.start.data());
  });

  // See what came of it.
  const bool reported = check_and_report<Level>(s, solver);
  const bool followed = follow_touches<Level>(s, search);
  push_hosts(s, backend, step);
  fall_asleep(search, s.islands, s.joints.rows, backend);
  const bool broken = break_overloaded<Level>(s, step);
  return s.events.publish() && reported && followed && broken;
}

template <feature_level Level, int Dim, class Real, class Backend>
status run_step(world_state<Dim, Real>& s, Backend& backend, Real step) {
  if (!is_non_negative(step))
    return error{error_code::bad_value, "step must be finite and not negative"};
  if (!is_within(step, limits::step))
    return error{error_code::over_limit, "step must be at most limits::step, 1 s"};
  if (step < number<Real>(1e-9)) return {};

  if constexpr (has_begin_step<Backend, Real>) backend.begin_step(step);
  const bool complete = simulate<Level>(s, backend, step);
  if constexpr (has_end_step<Backend, Real>) backend.end_step(step);
  return complete ? s.bodies.hosts.fault : no_memory;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
