/// \file
/// Tests a backend against the contract in concept.hpp and queries.hpp, and says what is wrong.
///
/// You supply a fixture: an empty scene in your engine, with your backend over it.
///
///     struct fixture {
///       static constexpr int dimension = 3;
///       using real = float;
///       my_backend& backend();
///       jounce::host_id add(const jounce::conformance_body<3, float>& body);
///
///       void destroy(jounce::host_id body);       // Optional.
///       void step(float seconds);                 // Optional: the engine's own step.
///       void set_gravity(jounce::vec3 gravity);   // Optional; called before any `add`.
///
///       // Optional, where the engine can do so to a dynamic body.
///       void disable(jounce::host_id body);
///       void make_fixed(jounce::host_id body);
///       void lock_position(jounce::host_id body);   // So that it may only turn.
///       void reject_contacts(jounce::host_id a, jounce::host_id b);   // By the game's callback.
///     };
///
///     jounce::check_backend<fixture>([](const jounce::conformance_fault& fault) {
///       std::printf("%s: %s\n", fault.situation, fault.problem);
///     });
///
/// The optional functions of the backend and of the fixture are checked only where they exist.
#pragma once

#include <initializer_list>

#include <jounce/backend/conformance/bodies.hpp>
#include <jounce/backend/conformance/shapes.hpp>

namespace jounce::inline JOUNCE_ISA {

/// Calls `report` with each conformance_fault and returns how many there were. Every check gets a
/// new fixture, constructed from `arguments`.
template <class Fixture, class Report, class... Arguments>
int check_backend(
    Report report,
    const conformance_options<Fixture::dimension, typename Fixture::real>& options = {},
    const Arguments&... arguments) {
  using namespace detail::conformance;
  int faults = 0;
  auto count_and_report = [&](const conformance_fault& fault) {
    ++faults;
    report(fault);
  };
  using harness = trial<Fixture, decltype(count_and_report)>;
  const auto run = [&](std::initializer_list<void (*)(harness&)> checks) {
    for (const auto each : checks) {
      harness fresh(options, count_and_report, arguments...);
      each(fresh);
    }
  };

  run({flat_ground, edges_and_curves, starting_inside, walls, shapes_to_pass_through, materials,
       moving_ground, large_turned_box, two_surfaces, fixed_body, far_ground});
  if constexpr (requires(Fixture & host) { host.destroy(no_host); }) run({destroyed_body});
  if constexpr (requires(Fixture & host) {
                  host.step(harness::step_time);
                  host.set_gravity(typename harness::vector{});
                }) {
    if (!options.dynamic) return faults;
    run({dynamic_body, pushed_body, sleeping_body});
    if constexpr (requires(Fixture & host) { host.disable(no_host); }) run({disabled_body});
    if constexpr (requires(Fixture & host) { host.make_fixed(no_host); }) run({body_made_fixed});
    if constexpr (requires(Fixture & host) { host.lock_position(no_host); }) run({locked_body});
    if constexpr (harness::answers_supports) {
      run({supported_body});
      if constexpr (requires(Fixture & host) { host.reject_contacts(no_host, no_host); })
        run({rejected_support});
    }
  }
  return faults;
}

}  // namespace jounce::inline JOUNCE_ISA
