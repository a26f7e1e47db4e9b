// The fields of the new aggregates, and those added to the old ones.
#include "../../1.0.0/api/fields.hpp"

#include <jounce/backend/conformance.hpp>

#include "../parts.hpp"

// Initialises a `type` by position. The arguments stand for its fields of 1.0.0, and the new ones
// follow them.
#define AFTER(...) [](const auto&... added) { return type{__VA_ARGS__, added...}; }

namespace release {
namespace {

template <class Fill, class Owner, class... Types>
void check_added(Fill fill, const field_row<Types, Owner>&... rows) {
  const Owner filled = fill(rows.sample...);
  const void* previous = &filled;
  (check_field(rows, filled, previous), ...);
}

template <class Owner>
auto has_user() {
  return has_field<std::uint64_t>(&Owner::user, 0, 101);
}

template <int Dim, class Real>
void fields_of_new_types() {
  using vector = jounce::vec<Dim, Real>;
  {
    using type = jounce::fluid<Dim, Real>;
    check_fields(has_field<Real>(&type::density, 0, 101),
                 has_field<vector>(&type::flow, {}, {102, 1}),
                 has_field<Real>(&type::drag, 2, 103));
  }
  {
    using type = jounce::target_spring<Real>;
    check_fields(has_field<Real>(&type::frequency, 15, 101),
                 has_field<Real>(&type::damping_ratio, Real(0.3), 102));
  }
  {
    using type = jounce::cell_target<Dim, Real>;
    check_fields(has_field<std::uint32_t>(&type::index, 0, 101),
                 has_field<vector>(&type::position, {}, {102, 1}),
                 has_field<Real>(&type::strength, 1, 103));
  }
  {
    using type = jounce::vertex_source<Real>;
    check_fields(has_field<std::uint32_t>(&type::triangle, 0, 101),
                 has_field<jounce::vec<3, Real>>(&type::weights, {}, {102, 1}));
  }
  {
    using type = jounce::axle_def<Real>;
    check_fields(has_field<jounce::differential>(&type::differential, jounce::differential::open,
                                                 jounce::differential::locked),
                 has_field<Real>(&type::lock_share, 0.125, 102));
  }
}

template <int Dim, class Real>
void fields_of_events() {
  using energy = jounce::energy_event<Real>;
  using touch = jounce::touch_event;
  using wheel = jounce::lost_wheel_event;
  check_fields(has_field<jounce::any_body>(&energy::body, {}, {.host = 101}),
               has_field<Real>(&energy::energy, 0, 102));
  check_fields(has_field<jounce::any_body>(&touch::a, {}, {.host = 101}),
               has_field<jounce::any_body>(&touch::b, {}, {.host = 102}));
  check_fields(has_field<jounce::vehicle_id>(&wheel::vehicle, {}, {101, 1}),
               has_field<std::uint32_t>(&wheel::wheel, 0, 102));

  using type = jounce::events<Dim, Real>;
  check_added(AFTER({}, {}, {}, {}, {}),
              has_field<std::span<const energy>>(&type::excess_energy, {}, some<energy>(1)),
              has_field<std::span<const touch>>(&type::began, {}, some<touch>(2)),
              has_field<std::span<const touch>>(&type::ended, {}, some<touch>(3)),
              has_field<std::span<const wheel>>(&type::lost_wheels, {}, some<wheel>(4)));
}

template <int Dim, class Real>
void fields_of_worlds() {
  {
    using type = jounce::surface<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}),
                has_field<jounce::vec<Dim, Real>>(&type::one_way, {}, {101, 1}),
                has_field<bool>(&type::report_touches, false, true));
  }
  {
    using type = jounce::world_settings<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}),
                has_field<std::uint64_t>(&type::one_way_tag, 0, 101));
  }
  {
    using type = jounce::material<Real>;
    check_added(
        AFTER({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}),
        has_field<Real>(&type::ductility, 0, 101));
  }
  {
    using type = jounce::body_def<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), has_user<type>());
  }
  {
    using type = jounce::joint_def<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}, {}, {}), has_user<type>());
  }
  {
    using type = jounce::soft_body_def<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), has_user<type>());
  }
  {
    using type = jounce::conformance_options<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}),
                has_field<Real>(&type::far_distance, 0, 101));
  }
}

template <int Dim, class Real>
void fields_of_lattices() {
  {
    using type = jounce::lattice_cell<Dim, Real>;
    check_added(AFTER({}, {}, {}), has_field<bool>(&type::is_thin, false, true),
                has_field<std::uint16_t>(&type::group, 0, 102),
                has_field<Real>(&type::relative_volume, 1, 103));
  }
  {
    using type = jounce::lattice_joint;
    check_added(AFTER({}, {}, {}), has_field<float>(&type::stiffness_ratio, 1, 101),
                has_field<float>(&type::bending, 0, 102));
  }
  {
    using type = jounce::mesh_region<Real>;
    check_added(
        AFTER({}, {}),
        has_field<jounce::array_view<std::uint16_t>>(&type::groups, {}, some<std::uint16_t>(1)),
        has_field<Real>(&type::sheet_thickness, 0, 102),
        has_field<bool>(&type::hollow, false, true));
  }
  {
    using type = jounce::skin_mesh<Real>;
    check_added(AFTER({}, {}, {}, {}), has_field<bool>(&type::cap_cuts, false, true));
  }
}

template <int Dim, class Real>
void fields_of_vehicles() {
  {
    using type = jounce::drivetrain<Real>;
    check_added(AFTER({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}),
                has_field<Real>(&type::hold_time, 2, 101), has_field<Real>(&type::inertia, 0, 102),
                has_field<Real>(&type::clutch_strength, 1.5, 103),
                has_field<bool>(&type::automatic_clutch, true, false));
  }
  {
    using type = jounce::drivetrain_state<Real>;
    check_added(AFTER({}, {}, {}), has_field<Real>(&type::holding, 0, 101),
                has_field<Real>(&type::demand, 0, 102));
  }
  {
    using type = jounce::wheel_def<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}),
                has_field<std::uint32_t>(&type::axle, 0, 101));
  }
  {
    using type = jounce::vehicle_controls<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}, {}, {}), has_field<Real>(&type::clutch, 0, 101));
  }
  {
    using type = jounce::vehicle_def<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}, {}), has_user<type>());
  }
  {
    using type = jounce::car_def<Dim, Real>;
    check_added(AFTER({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}), has_user<type>());
  }
  {
    using type = jounce::vehicle_settings<Dim, Real>;
    using axles = std::array<std::optional<jounce::axle_def<Real>>, jounce::limits::axles>;
    static_assert(std::is_same_v<decltype(type::axles), axles> && jounce::limits::axles >= 8);
    const auto fill = AFTER({}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {}, {});
    CHECK(fill(axles{jounce::axle_def<Real>{}}).axles[0].has_value());
    for (const auto& axle : type{}.axles) CHECK(!axle);
  }
}

template <int Dim, class Real>
void fields_of_all() {
  fields_of_new_types<Dim, Real>();
  fields_of_events<Dim, Real>();
  fields_of_worlds<Dim, Real>();
  fields_of_lattices<Dim, Real>();
  fields_of_vehicles<Dim, Real>();
}

}  // namespace

void use_fields() {
  fields_of_all<2, float>();
  fields_of_all<3, double>();
}

}  // namespace release
