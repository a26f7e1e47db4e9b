#include <jounce/backend/conformance.hpp>

#include <cmath>
#include <map>
#include <string>

#include <jounce/backend/scenery.hpp>

#include "support/catch.hpp"

namespace {

using namespace jounce;

template <int Dim, class Real>
struct scenery_fixture {
  static constexpr int dimension = Dim;
  using real = Real;

  scenery<Dim, Real> shapes;

  scenery<Dim, Real>& backend() { return shapes; }
  host_id add(const conformance_body<Dim, Real>& made) {
    const shape_settings<Dim, Real> settings{made.surface, made.filter};
    const host_id id =
        made.radius > 0
            ? *shapes.add_ball({made.position, made.radius}, settings)
            : *shapes.add_box({made.position, made.half_extents, made.rotation}, settings);
    REQUIRE(shapes.set_velocity(id, made.velocity, made.spin));
    return id;
  }
  void destroy(host_id id) { REQUIRE(shapes.remove(id)); }
};

enum class flaw {
  none,
  inward_normals,
  ignores_radius,
  misses_from_inside,
  rejects_only_the_nearest,
  hits_own_body,
  hits_sensors,
  ignores_filters,
  loses_friction,
  no_contacts_inside,
  one_contact_a_probe,
  misses_fast_ground,
  reads_the_dead,
  reads_the_origin,
  inertia_about_the_origin,
  forgets_gravity,
  applies_an_impulse,
  drops_torque,
  keeps_forces,
  wrong_step_share,
  keeps_awake,
  never_wakes,
  flipped_supports,
  reads_the_disabled,
  fixed_keeps_velocity,
  locked_as_kinematic,
  rejected_supports,
  rounds_casts,
};

// A small engine in which bodies fly and sleep but never collide, with one flaw of the caller's
// choice. It is both the fixture and the backend.
class toy_engine {
 public:
  static constexpr int dimension = 2;
  using real = float;

  explicit toy_engine(flaw chosen) : flaw_(chosen) {}
  toy_engine& backend() { return *this; }

  host_id add(conformance_body<2, float> made) {
    if (made.sensor && flaw_ != flaw::hits_sensors) made.filter.mask = 0;
    if (flaw_ == flaw::ignores_filters && !made.sensor) made.filter = {};
    if (flaw_ == flaw::loses_friction) made.surface.friction = 1;
    conformance_body<2, float> shape = made;
    if (flaw_ == flaw::misses_fast_ground) shape.velocity = {};
    const host_id id = scene_.add(shape);
    bodies_[id] = {made};
    return id;
  }
  void destroy(host_id id) {
    scene_.destroy(id);
    if (flaw_ != flaw::reads_the_dead) bodies_.erase(id);
  }
  void disable(host_id id) {
    if (flaw_ != flaw::reads_the_disabled) destroy(id);
  }
  void make_fixed(host_id id) {
    conformance_body<2, float>& made = bodies_.at(id).made;
    made.motion = conformance_motion::fixed;
    made.spin = 0;
    if (flaw_ != flaw::fixed_keeps_velocity) made.velocity = {};
  }
  void lock_position(host_id id) { bodies_.at(id).locked = true; }
  void reject_contacts(host_id a, host_id b) {
    if (flaw_ != flaw::rejected_supports) bodies_.at(a).rejected = b;
  }
  void set_gravity(vec2 gravity) { gravity_ = gravity; }
  void step(float seconds) {
    for (auto& [id, each] : bodies_) {
      conformance_body<2, float>& made = each.made;
      if (made.motion != conformance_motion::dynamic || each.asleep() || rests(made)) continue;
      if (!each.locked) made.velocity += (gravity_ + each.force / made.mass) * seconds;
      made.spin += each.torque / made.moments() * seconds;
      made.position += made.velocity * seconds;
      each.idle = length(made.velocity) < 0.01F ? each.idle + seconds : 0;
      if (flaw_ != flaw::keeps_forces) each.force = {};
      each.torque = 0;
    }
  }

  float step_share() const { return flaw_ == flaw::wrong_step_share ? 0.5F : 1; }

  std::optional<host_body<2, float>> read(host_id id) const {
    if (!bodies_.contains(id)) return std::nullopt;
    const conformance_body<2, float>& made = bodies_.at(id).made;
    host_body<2, float> state{made.position, made.rotation, made.velocity, made.spin};
    state.awake = !bodies_.at(id).asleep();
    if (made.motion != conformance_motion::dynamic) return state;
    const vec2 offset = made.rotation * made.centre_of_mass;
    const float excess =
        flaw_ == flaw::inertia_about_the_origin ? made.mass * dot(offset, offset) : 0;
    if (flaw_ != flaw::reads_the_origin) state.position += offset;
    if (flaw_ != flaw::forgets_gravity && !bodies_.at(id).locked) state.acceleration = gravity_;
    state.inverse_mass = 1 / made.mass;
    if (bodies_.at(id).locked)
      state.inverse_mass = flaw_ == flaw::locked_as_kinematic ? 0 : 1 / limits::heaviest;
    state.inverse_inertia = 1 / (made.moments() + excess);
    return state;
  }

  void apply(host_id id, vec2 force, float torque) {
    entry& body = bodies_.at(id);
    if (body.asleep() ? flaw_ != flaw::never_wakes : flaw_ == flaw::keeps_awake) body.idle = 0;
    body.force = flaw_ == flaw::applies_an_impulse ? force * 60 : force;
    if (flaw_ != flaw::drops_torque) body.torque = torque;
  }

  std::optional<cast_hit<2, float>> cast(const cast_query<2, float>& query) const {
    cast_query<2, float> asked = query;
    if (flaw_ == flaw::ignores_radius) asked.radius = 0;
    if (flaw_ == flaw::rejects_only_the_nearest) asked.min_facing = -1;
    if (flaw_ == flaw::hits_own_body) asked.ignored = no_host;
    if (flaw_ == flaw::rounds_casts && asked.origin.x > 100)
      asked.origin.x = std::round(asked.origin.x);
    std::optional<cast_hit<2, float>> hit = scene_.shapes.cast(asked);
    if (!hit || !query.accepts(hit->normal)) return std::nullopt;
    if (flaw_ == flaw::misses_from_inside && hit->distance == 0) return std::nullopt;
    if (flaw_ == flaw::inward_normals) hit->normal = -hit->normal;
    return hit;
  }

  void contacts(const contact_query<2, float>& query, sink<contact<2, float>>& found) const {
    sink<contact<2, float>> all;
    scene_.shapes.contacts(query, all);
    for (const contact<2, float>& each : all.answers()) {
      const bool inside = dot(query.probes[each.probe].centre - each.point, each.normal) < 0;
      if (flaw_ != flaw::no_contacts_inside || !inside) found.add(each);
      if (flaw_ == flaw::one_contact_a_probe && query.probes.size() == 1) return;
    }
  }

  // Its own two corners, against whatever lies just above or below them.
  void supports(host_id id, sink<support<2, float>>& found) const {
    const conformance_body<2, float>& made = bodies_.at(id).made;
    for (const vec2 side : {vec2{-1, -1}, vec2{1, -1}, vec2{-1, 1}, vec2{1, 1}}) {
      const vec2 corner =
          made.position + vec2{side.x * made.half_extents.x * 0.99F, side.y * made.half_extents.y};
      const vec2 out{0, side.y};
      const auto hit = scene_.shapes.cast(
          {.origin = corner - out * 0.01F, .direction = out, .length = 0.02F, .ignored = id});
      if (hit && hit->body != bodies_.at(id).rejected)
        found.add({corner, flaw_ == flaw::flipped_supports ? out : -out, hit->body, 1});
    }
  }

 private:
  struct entry {
    conformance_body<2, float> made{};
    vec2 force{};
    float torque = 0;
    float idle = 0;
    host_id rejected = no_host;
    bool locked = false;
    bool asleep() const { return made.may_sleep && idle > 0.5F; }
  };

  // Stands in for collisions: what starts near the ground stays put.
  static bool rests(const conformance_body<2, float>& made) { return made.position.y < 1; }

  flaw flaw_;
  vec2 gravity_{};
  scenery_fixture<2, float> scene_;
  std::map<host_id, entry> bodies_;
};

// The least that is a backend: three functions, and rays alone.
struct ray_fixture : scenery_fixture<2, float> {
  static constexpr bool rays_only = true;
  ray_fixture& backend() { return *this; }
  auto read(host_id id) const { return shapes.read(id); }
  auto cast(const cast_query<2, float>& query) const {
    REQUIRE(query.radius == 0);
    return shapes.cast(query);
  }
  void apply(host_id id, vec2 force, float torque) { shapes.apply(id, force, torque); }
};

template <class Fixture, class... Arguments>
std::string faults_of(
    const conformance_options<Fixture::dimension, typename Fixture::real>& options,
    const Arguments&... arguments) {
  std::string words;
  const auto note = [&](const conformance_fault& fault) {
    words += std::string(fault.situation) + ": " + fault.problem + "\n";
  };
  const int count = check_backend<Fixture>(note, options, arguments...);
  CHECK((count == 0) == words.empty());
  return words;
}

}  // namespace

TEST_CASE("backend passes the conformance checks: scenery") {
  CHECK(faults_of<scenery_fixture<2, float>>({.dynamic = false, .sensors = false, .belts = true}) ==
        "");
  CHECK(faults_of<scenery_fixture<3, double>>(
            {.dynamic = false, .sensors = false, .belts = true, .far_distance = 1e7}) == "");
  CHECK(faults_of<scenery_fixture<2, float>>(
            {.metre = 100, .axes = {-1, 0}, .dynamic = false, .sensors = false}) == "");
}

TEST_CASE("conformance asks no more of a backend than it has") {
  CHECK(faults_of<ray_fixture>({.dynamic = false, .sensors = false}) == "");
}

TEST_CASE("conformance says what is wrong with a broken backend") {
  const conformance_options<2, float> all{.far_distance = 200};
  CHECK(faults_of<toy_engine>(all, flaw::none) == "");
  const std::map<flaw, std::string> expected{
      {flaw::inward_normals, "a ray at flat ground: the normal is wrong"},
      {flaw::ignores_radius, "a sphere cast at flat ground: the distance"},
      {flaw::misses_from_inside, "a cast that starts inside the ground: cast misses"},
      {flaw::rejects_only_the_nearest, "a cast past a steep wall"},
      {flaw::hits_own_body, "the caster's own shapes: cast hits"},
      {flaw::hits_sensors, "a sensor: contacts reports"},
      {flaw::ignores_filters, "a shape whose mask leaves out"},
      {flaw::loses_friction, "the friction is wrong"},
      {flaw::no_contacts_inside, "centre is on or in the ground: contacts leaves out"},
      {flaw::one_contact_a_probe, "each shape once"},
      {flaw::misses_fast_ground, "fast ground"},
      {flaw::reads_the_dead, "a destroyed body: read must give nothing"},
      {flaw::reads_the_origin, "the position of the centre of mass"},
      {flaw::inertia_about_the_origin, "the inverse inertia must be about the centre of mass"},
      {flaw::forgets_gravity, "the acceleration must be the host's gravity"},
      {flaw::applies_an_impulse, "one step after apply: the velocity is wrong"},
      {flaw::drops_torque, "one step after apply: the spin is wrong"},
      {flaw::keeps_forces, "for one step only"},
      {flaw::wrong_step_share, "step_share does not match"},
      {flaw::keeps_awake, "it never sleeps"},
      {flaw::never_wakes, "it must wake"},
      {flaw::flipped_supports, "the normal must point into the body asked about"},
      {flaw::reads_the_disabled, "a disabled body: read must give nothing"},
      {flaw::fixed_keeps_velocity, "or it acts as a conveyor"},
      {flaw::locked_as_kinematic, "may only turn: its inverse mass must be tiny"},
      {flaw::rejected_supports, "the game rejects: there must be none"},
      {flaw::rounds_casts, "far from the origin"}};
  for (const auto& [chosen, words] : expected) {
    const std::string found = faults_of<toy_engine>(all, chosen);
    CAPTURE(words, found);
    CHECK(found.find(words) != std::string::npos);
  }
}
