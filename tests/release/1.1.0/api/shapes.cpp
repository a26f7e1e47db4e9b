// Groups, sheets, thin parts, skins' sources and caps, gas in 3D, and the new materials.
#include <array>

#include "../parts.hpp"

namespace release {
namespace {

constexpr std::array<jounce::vec3, 8> cube_corners{
    {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {1, 1, 0}, {0, 0, 1}, {1, 0, 1}, {0, 1, 1}, {1, 1, 1}}};
/// The last two triangles are the face at x = 1.
constexpr std::array<std::uint32_t, 36> cube_indices{0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6,
                                                     0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3,
                                                     0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5};

jounce::lattice3 fill_mesh(const jounce::mesh_region3& mesh) {
  return value_of(jounce::make_lattice(mesh, {.spacing = 0.25, .reach = 1}));
}

void weigh_groups() {
  const std::array<std::uint16_t, 12> groups{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 7, 7};
  const jounce::lattice3 cells =
      fill_mesh({.vertices = cube_corners, .indices = cube_indices, .groups = groups});
  int grouped = 0;
  for (const auto& cell : cells.cells()) {
    grouped += cell.group == 7;
    CHECK(cell.group == 0 || (cell.position + cells.origin()).x > 0.375F);
  }
  CHECK(grouped > 0);

  jounce::world3 world;
  auto body = world[value_of(world.add_soft_body(cells, {.density = 100}))];
  succeed(body.set_group_material(7, {.density = 1000}));
  CHECK(fails_with(body.set_group_material(8, {}), jounce::error_code::bad_value));
  const float mass = body.mass();
  CHECK(mass > 125 && body.centre().x > 0.5625F);
  succeed(body.set_centre_of_mass({0.625, 0.4375, 0.5}));
  CHECK(is_at(body.centre(), {0.625, 0.4375, 0.5}, 0.02) && is_about(body.mass() / mass, 1, 0.01));
}

void check_is_sheet(const jounce::lattice3& cells, double volume) {
  CHECK(is_between(cells.volume(), volume / 2, volume * 2));
  for (const auto& cell : cells.cells()) CHECK(cell.is_thin && cell.relative_volume > 0);
  bool bends = false;
  for (const jounce::lattice_joint& joint : cells.joints()) {
    CHECK(joint.stiffness_ratio > 0);
    bends |= joint.bending > 0;
  }
  CHECK(bends);
}

void make_sheets() {
  const std::span<const std::uint32_t> one_face = std::span(cube_indices).first(6);
  check_is_sheet(
      fill_mesh({.vertices = cube_corners, .indices = one_face, .sheet_thickness = 0.0078125}),
      1.0 / 128);
  check_is_sheet(fill_mesh({.vertices = cube_corners, .indices = cube_indices, .hollow = true}),
                 6 * 0.025);
}

void cap_a_cut() {
  const jounce::lattice3 cells = fill_mesh({cube_corners, cube_indices});
  jounce::skin3 skin = value_of(jounce::make_skin(
      {.vertices = cube_corners, .indices = cube_indices, .cap_cuts = true}, cells));
  jounce::world3 world;
  const jounce::soft_body_id cube = value_of(world.add_soft_body(cells));
  succeed(world.update_skin(cube, skin));

  const std::span<const jounce::vertex_source<float>> sources = skin.vertex_sources();
  CHECK(sources.size() == skin.positions().size());
  for (std::size_t vertex = 0; vertex < sources.size(); ++vertex) {
    jounce::vec3 blend;
    for (int corner = 0; corner < 3; ++corner) {
      const std::size_t at =
          std::size_t{3} * sources[vertex].triangle + static_cast<std::size_t>(corner);
      blend += cube_corners.at(cube_indices.at(at)) * sources[vertex].weights[corner];
    }
    CHECK(is_at(blend, skin.positions()[vertex], 0.01));
  }
  const std::span<const std::uint32_t> triangles = skin.triangle_sources();
  const std::uint32_t whole = skin.first_cap_triangle();
  CHECK(triangles.size() == whole && whole == skin.indices().size() / 3);
  for (const std::uint32_t triangle : triangles) CHECK(triangle < 12);

  succeed(world.cut_by_plane({0.5, 0.5, 0.5}, {1, 0.375, 0}));
  succeed(world.update_skin(cube, skin));
  CHECK(skin.indices().size() / 3 > skin.first_cap_triangle());
}

void hold_gas_in_3d() {
  jounce::world3 world;
  const jounce::soft_body_id balloon = add_balloon(world, {});
  run_frames(world, 8);
  CHECK(is_between(world[balloon].pressure(), 2, 20));
}

static_assert(std::is_same_v<decltype(jounce::presets::car_shell()), jounce::material<float>>);
static_assert(jounce::presets::wood().break_strain > 0 && jounce::presets::steel().ductility > 0);
static_assert(jounce::presets::aluminium().density < jounce::presets::steel().density);

/// Each stands under its own weight.
template <int Dim, class Real>
void stand_stiff_bodies() {
  namespace presets = jounce::presets;
  for (const jounce::material<Real>& made_of :
       {presets::car_shell<Real>(), presets::wood<Real>(), presets::aluminium<Real>(),
        presets::steel<Real>()}) {
    jounce::world<Dim, Real> world;
    succeed(world.backend().add_plane({}));
    const auto body = world[value_of(
        world.add_soft_body(small_block<Dim, Real>(3, 2), made_of, {.position = {0, 0.140625}}))];
    run_frames(world, 32);
    CHECK(body.grounded() && is_between(body.strain(), 0, 0.02) && body.damage() == 0);
    CHECK(body.material().ductility == made_of.ductility);
  }
}

}  // namespace

void use_shapes() {
  weigh_groups();
  make_sheets();
  cap_a_cut();
  hold_gas_in_3d();
  stand_stiff_bodies<2, float>();
  stand_stiff_bodies<3, double>();
}

}  // namespace release
