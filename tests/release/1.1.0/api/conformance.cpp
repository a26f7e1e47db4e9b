// The conformance checks that a fixture or an option now asks for.
#include <algorithm>

#include <jounce/backend/conformance.hpp>

#include "../parts.hpp"

namespace release {
namespace {

struct fixture_log {
  float furthest = 0;
  bool disabled = false, fixed = false, locked = false, rejected = false;
};

/// The scenery, which passes the checks on shapes. It only notes what is asked of dynamic bodies.
struct logging_fixture : jounce::scenery2 {
  static constexpr int dimension = 2;
  using real = float;
  fixture_log* log;

  explicit logging_fixture(fixture_log* to) : log(to) {}
  logging_fixture& backend() { return *this; }
  jounce::host_id add(const jounce::conformance_body<2, float>& body) {
    log->furthest = std::max(log->furthest, length(body.position));
    const jounce::shape_settings<2, float> with{body.surface, body.filter};
    const jounce::host_id id = value_of(
        body.radius > 0 ? add_ball({body.position, body.radius}, with)
                        : add_box({body.position, body.half_extents, body.rotation}, with));
    succeed(set_velocity(id, body.velocity, body.spin));
    return id;
  }
  void step(float /*seconds*/) {}
  void set_gravity(jounce::vec2 /*gravity*/) {}
  void supports(jounce::host_id /*body*/, jounce::sink<jounce::support<2, float>>& /*found*/) {}

  void disable(jounce::host_id /*body*/) const { log->disabled = true; }
  void make_fixed(jounce::host_id /*body*/) const { log->fixed = true; }
  void lock_position(jounce::host_id /*body*/) const { log->locked = true; }
  void reject_contacts(jounce::host_id /*a*/, jounce::host_id /*b*/) const { log->rejected = true; }
};

}  // namespace

void use_conformance_checks() {
  const auto ignore = [](const jounce::conformance_fault&) {};
  fixture_log log;
  CHECK(jounce::check_backend<logging_fixture>(
            ignore, {.dynamic = false, .sensors = false, .far_distance = 2000}, &log) == 0);
  CHECK(log.furthest > 1000 && !log.disabled);
  CHECK(jounce::check_backend<logging_fixture>(ignore, {.sensors = false}, &log) > 0);
  CHECK(log.disabled && log.fixed && log.locked && log.rejected);
}

}  // namespace release
