/// \file
/// What the conformance checks are given, and the harness that each one runs on.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

#include <jounce/backend/concept.hpp>

namespace jounce::inline JOUNCE_ISA {

enum class conformance_motion : std::uint8_t { fixed, kinematic, dynamic };

/// A box or a ball for a fixture to make in its engine, with no damping. In the host's units.
template <int Dim, class Real>
struct conformance_body {
  vec<Dim, Real> half_extents{};  ///< Of a box.
  Real radius = 0;                ///< Above 0, it is a ball instead.
  vec<Dim, Real> position{};      ///< Of the middle of the shape.
  jounce::rotation<Dim, Real> rotation{};
  conformance_motion motion = conformance_motion::fixed;
  Real mass = 1;                 ///< Of a dynamic body.
  angular<Dim, Real> inertia{};  ///< About the centre of mass, in its own axes. 0: see `moments`.
  vec<Dim, Real> centre_of_mass{};  ///< From the middle of the shape, in its own axes.
  vec<Dim, Real> velocity{};        ///< Of the centre of mass.
  angular<Dim, Real> spin{};
  bool may_sleep = false;
  bool sensor = false;
  jounce::filter filter{};
  jounce::surface<Dim, Real> surface{};

  /// `inertia`, or that of the solid shape if it is zero.
  [[nodiscard]] constexpr angular<Dim, Real> moments() const {
    if (inertia != angular<Dim, Real>{}) return inertia;
    const Real spread = radius * radius / (Dim + 2);
    const auto along = [&](int axis) {
      return mass * (radius > 0 ? spread : detail::squared(half_extents[axis]) / 3);
    };
    if constexpr (Dim == 2)
      return along(0) + along(1);
    else
      return {along(1) + along(2), along(0) + along(2), along(0) + along(1)};
  }
};

/// The host's conventions, and which fields of a conformance_body its fixture honours.
template <int Dim, class Real>
struct conformance_options {
  Real metre = 1;                ///< In the host's units: 100 for centimetres.
  rotation<Dim, Real> axes{};    ///< Turns {0, 1} into the host's up.
  Real tolerance = Real(0.002);  ///< Metres.
  bool kinematic = true;
  bool dynamic = true;  ///< Checked if the fixture also has `step` and `set_gravity`.
  bool offset_centres = true;
  bool sleeping = true;  ///< Within ten seconds of coming to rest.
  bool sensors = true;
  bool categories = true;
  bool masks = true;
  bool groups = true;     ///< Negative ones.
  bool materials = true;  ///< Friction, restitution and tag.
  bool belts = false;     ///< surface::velocity, along x on top of a box.
  bool fresh_ids = true;  ///< A new body never has the id of one just destroyed.
  Real far_distance = 0;  ///< Metres. Above 0, queries are also tried this far out.
};

/// One way in which a backend breaks the contract. The strings are literals.
struct conformance_fault {
  const char* situation = "";  ///< Such as "cast at a kerb's edge".
  const char* problem = "";    ///< Such as "the normal is wrong".
  double error = 0;            ///< By how much, in the host's units, where that is a number.
};

namespace detail::conformance {

/// A surface that a cast or a probe should find.
template <class Vector>
struct target {
  Vector point;
  Vector normal;
  host_id body;
  bool fixed = true;
};
template <class Vector, class... Rest>
target(Vector, Rest...) -> target<Vector>;

/// An empty host, queried as a world would query it. The checks are written in metres with y up,
/// and go through `place`, `heading` and `metres` to reach the host's conventions.
template <class Fixture, class Report>
class trial {
 public:
  static constexpr int dim = Fixture::dimension;
  using real = typename Fixture::real;
  using vector = vec<dim, real>;
  using body = conformance_body<dim, real>;
  using backend_type = std::remove_reference_t<decltype(std::declval<Fixture&>().backend())>;
  static_assert(explain_backend<backend_type, dim, real>());

  static constexpr real step_time = real(1) / 60;
  static constexpr bool has_radius = !casts_rays_only<backend_type>;
  static constexpr bool answers_contacts = has_contacts<backend_type, dim, real>;
  static constexpr bool answers_supports = has_supports<backend_type, dim, real>;

  template <class... Arguments>
  trial(const conformance_options<dim, real>& with, Report& report, const Arguments&... arguments)
      : options(with), fixture(arguments...), report_(report) {}
  trial(const trial&) = delete;
  trial& operator=(const trial&) = delete;
  ~trial() { end_step(); }

  const conformance_options<dim, real>& options;
  Fixture fixture;
  const char* situation = "";

  real metres(double amount) const { return static_cast<real>(amount) * options.metre; }
  vector heading(double x, double y, double z = 0) const { return normalized(place(x, y, z)); }
  vector place(double x, double y, double z = 0) const { return options.axes * size(x, y, z); }
  vector size(double x, double y, double z = 0) const {
    vector result{metres(x), metres(y)};
    if constexpr (dim == 3) result.z = metres(z);
    return result;
  }
  static angular<dim, real> about(double x, double y, double z) {
    if constexpr (dim == 2)
      return static_cast<real>(z);
    else
      return vec_cast<real>(vec<3, double>{x, y, z});
  }
  static rotation<dim, real> turn(double x, double y, double z) {
    return rotation<dim, real>::by(about(x, y, z));
  }
  body box(double half_x, double half_y, const vector& position) const {
    return {.half_extents = size(half_x, half_y, half_x),
            .position = position,
            .rotation = options.axes};
  }
  /// Its top is at height 0.
  body ground() const { return box(10, 0.5, place(0, -0.5)); }
  probe<dim, real> probe_at(const vector& centre) const {
    return {centre, metres(0.1), metres(0.05)};
  }
  /// Two metres down from `origin`.
  cast_query<dim, real> drop(const vector& origin, double radius) const {
    return {origin, heading(0, -1), metres(2), has_radius ? metres(radius) : 0};
  }

  /// The backend, in a step that lasts until the host next changes.
  backend_type& backend() {
    if constexpr (has_begin_step<backend_type, real>)
      if (!in_step_) fixture.backend().begin_step(step_time);
    in_step_ = true;
    return fixture.backend();
  }
  Fixture& host() {
    end_step();
    return fixture;
  }
  host_id add(const body& definition) { return host().add(definition); }

  host_body<dim, real> read(host_id id) {
    const std::optional<host_body<dim, real>> state = backend().read(id);
    expect(state.has_value(), "read gives nothing for a body that exists");
    return state.value_or(host_body<dim, real>{});
  }

  /// The answers last until the next call. A backend without `contacts` gives none.
  std::span<const contact<dim, real>> contacts(std::span<const probe<dim, real>> probes,
                                               const filter& bits = {}) {
    contact_query<dim, real> query{.probes = probes, .filter = bits, .step = step_time};
    for (const probe<dim, real>& each : probes)
      query.bounds = merged(query.bounds, bounds_around(each.centre, each.radius + each.margin));
    query.wide_bounds = inflated(query.bounds, metres(1));
    found_.clear();
    if constexpr (answers_contacts) backend().contacts(query, found_);
    return found_.answers();
  }
  auto contacts_at(const vector& centre, const filter& bits = {}) {
    return contacts(std::array{probe_at(centre)}, bits);
  }
  sink<support<dim, real>> supports(host_id id) {
    sink<support<dim, real>> found;
    backend().supports(id, found);
    return found;
  }

  /// Each problem is reported once in a situation, however many samples show it.
  bool expect(bool holds, const char* problem, real error = 0) {
    if (holds) return true;
    const conformance_fault fault{situation, problem, static_cast<double>(error)};
    for (const conformance_fault& earlier : reported_)
      if (earlier.situation == situation && earlier.problem == problem) return false;
    static_cast<void>(reported_.push(fault));
    report_(fault);
    return false;
  }
  void expect_close(const auto& found, const auto& wanted, auto tolerance, const char* problem) {
    const real error = magnitude(found - wanted);
    expect(is_sane(error) && error <= static_cast<real>(tolerance), problem, error);
  }
  template <class Value>
  void expect_at(const Value& found, const Value& wanted, const char* problem) {
    expect_close(found, wanted, options.tolerance * options.metre, problem);
  }
  void expect_immovable(const host_body<dim, real>& state) {
    expect(state.inverse_mass == 0 && largest_moment(state.inverse_inertia) == 0,
           "its inverse mass and inertia must be 0");
  }
  void expect_touch(const auto& found, const target<vector>& wanted) {
    expect_at(found.point, wanted.point, "the point is not the nearest one on the surface");
    expect_close(found.normal, wanted.normal, 0.02,
                 "the normal is wrong: it must have unit length and point out of the surface");
    expect(found.body == wanted.body || (wanted.fixed && found.body == no_host),
           "the body is not the one that owns the surface");
  }
  /// A single probe finds this surface and no other.
  void expect_contact(const vector& centre, const target<vector>& wanted) {
    const auto found = contacts_at(centre);
    expect(!answers_contacts || !found.empty(), "contacts leaves out a surface that is in range");
    expect(found.size() <= 1, "contacts reports one convex shape more than once");
    for (const auto& each : found) expect_touch(each, wanted);
  }
  void expect_hit(const cast_query<dim, real>& query, real distance, const target<vector>& wanted) {
    const std::optional<cast_hit<dim, real>> hit = backend().cast(query);
    if (!expect(hit.has_value(), "cast misses a surface that it should hit") || !hit) return;
    expect_at(hit->distance, distance, "the distance is not how far the centre got");
    expect_touch(*hit, wanted);
  }
  void expect_miss(const cast_query<dim, real>& query) {
    expect(!backend().cast(query), "cast hits where it should miss");
  }

 private:
  void end_step() {
    if constexpr (has_end_step<backend_type, real>)
      if (in_step_) fixture.backend().end_step(step_time);
    in_step_ = false;
  }

  Report& report_;
  buffer<conformance_fault> reported_;
  sink<contact<dim, real>> found_;
  bool in_step_ = false;
};

}  // namespace detail::conformance
}  // namespace jounce::inline JOUNCE_ISA
