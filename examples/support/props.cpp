#include "support/props.hpp"

#include <cmath>
#include <map>

#include "support/outlines.hpp"

namespace support {
namespace {

template <class Region>
soft_prop<2> flat_prop(const Region& shape, const jounce::lattice_def<float>& cells) {
  soft_prop<2> made{.cells = must(jounce::make_lattice(shape, cells))};
  made.skin = must(jounce::make_skin(shape, made.cells));
  return made;
}

template <class Region>
soft_prop<3> solid_prop(const Region& shape, const jounce::lattice_def<float>& cells, mesh looks,
                        vec3 centre) {
  for (vec3& vertex : looks.vertices) vertex += centre;
  soft_prop<3> made{.cells = must(jounce::make_lattice(shape, cells))};
  made.skin = must(jounce::make_skin({.vertices = looks.vertices,
                                      .indices = looks.indices,
                                      .normals = looks.normals,
                                      .cap_cuts = looks.sheet_thickness == 0},
                                     made.cells));
  return made;
}

/// The indices of a skin's triangles, by colour.
template <int Dim>
std::map<std::uint32_t, std::vector<std::uint32_t>> by_tint(const soft_prop<Dim>& prop) {
  std::map<std::uint32_t, std::vector<std::uint32_t>> groups;
  const auto indices = prop.skin.indices();
  const colour flesh = prop.accent == colour{} ? prop.colour.towards(lemon, 0.6F) : prop.accent;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    const colour paint = i / 3 < prop.skin.first_cap_triangle() ? prop.colour : flesh;
    const colour tint = prop.tints.empty() ? paint : prop.tints[prop.skin.triangle_cells()[i / 3]];
    groups[tint.rgb].push_back(indices[i]);
  }
  return groups;
}

}  // namespace

soft_prop<2> make_prop(const jounce::box_region2& shape, const jounce::lattice_def<float>& cells) {
  return flat_prop(shape, cells);
}
soft_prop<2> make_prop(const jounce::ball_region2& shape, const jounce::lattice_def<float>& cells) {
  return flat_prop(shape, cells);
}
soft_prop<2> make_prop(const jounce::outline_region2& shape,
                       const jounce::lattice_def<float>& cells) {
  return flat_prop(shape, cells);
}
soft_prop<2> make_prop(const jounce::mask_region2& shape, const jounce::lattice_def<float>& cells) {
  return flat_prop(shape, cells);
}
soft_prop<3> make_prop(const jounce::box_region3& shape, const jounce::lattice_def<float>& cells) {
  const float rounding = cells.spacing / 2;
  const vec3 core = shape.half_extents - vec3{rounding, rounding, rounding};
  return solid_prop(shape, cells, box_mesh(core, rounding), shape.centre);
}
soft_prop<3> make_prop(const jounce::ball_region3& shape, const jounce::lattice_def<float>& cells) {
  return solid_prop(shape, cells, box_mesh({}, shape.radius), shape.centre);
}
soft_prop<3> make_prop(const mesh& shape, const jounce::lattice_def<float>& cells) {
  return solid_prop(
      jounce::mesh_region3{shape.vertices, shape.indices, shape.groups, shape.sheet_thickness},
      cells, shape, {});
}

void draw_wall(canvas& out, const jounce::pose2& where, vec2 half_extents) {
  out.box(where, half_extents, slate);
}
void draw_wall(canvas& out, const jounce::pose3& where, vec3 half_extents) {
  out.ground(box_mesh(half_extents), where, slate.towards(steel, 0.3F));
}

void draw_skin(canvas& out, const soft_prop<2>& prop) {
  const auto positions = prop.skin.positions();
  const auto indices = prop.skin.indices();
  if (!prop.tints.empty()) {
    for (const auto& [rgb, triangles] : by_tint(prop))
      out.shape(outlines(positions, triangles), {rgb});
    out.shape(outlines(positions, indices), clear, chalk);
    return;
  }
  std::vector<std::uint32_t> accented;
  // For each cell, the sum of its triangles' centres weighted by area, with that area in z.
  std::vector<vec3> moments(prop.skin.cell_count());
  for (std::size_t first = 0; first < indices.size(); first += 3) {
    const std::uint32_t cell = prop.skin.triangle_cells()[first / 3];
    const auto corner = [&](std::size_t i) { return positions[indices[first + i]]; };
    const vec2 centre = (corner(0) + corner(1) + corner(2)) / 3;
    moments[cell] +=
        vec3{centre.x, centre.y, 1} * std::abs(cross(corner(1) - corner(0), corner(2) - corner(0)));
    if (prop.is_accented &&
        prop.is_accented(prop.cells.origin() + prop.cells.cells()[cell].position))
      accented.insert(accented.end(), &indices[first], &indices[first] + 3);
  }
  std::vector<vec2> freckles;
  for (const vec3 sum : moments) {
    if (sum.z > 0) freckles.push_back(vec2{sum.x, sum.y} / sum.z);
  }
  out.shape(outlines(positions, indices), prop.colour, prop.colour.towards(white, 0.55F));
  if (prop.is_accented)
    out.shape(outlines(positions, accented), prop.accent, prop.accent.towards(white, 0.55F));
  out.dots(freckles, prop.cells.spacing() / 7, white.faded(0.3F));
}

void draw_skin(canvas& out, const soft_prop<3>& prop) {
  const jounce::skin<3, float>& skin = prop.skin;
  mesh part{.vertices = {skin.positions().begin(), skin.positions().end()},
            .normals = {skin.normals().begin(), skin.normals().end()}};
  for (auto& [rgb, triangles] : by_tint(prop)) {
    part.indices = std::move(triangles);
    out.solid(part, {}, {rgb});
  }
}

}  // namespace support
