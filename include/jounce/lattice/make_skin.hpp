/// \file
/// Makes the skin of a lattice: from its region in 2D, and from the user's mesh in 3D.
#pragma once

#include <type_traits>

#include <jounce/lattice/skin.hpp>
#include <jounce/lattice/skin_builder.hpp>
#include <jounce/lattice/trace.hpp>

namespace jounce::inline JOUNCE_ISA {

/// How make_skin lays a texture over a 2D region.
template <class Real>
struct skin_def {
  /// The rectangle, in the region's coordinates, over which UVs run from 0 to 1. Unset, it is the
  /// region's bounds, or a mask's whole image.
  bounds<2, Real> uv_bounds{};
  bool v_up = false;  ///< Whether v is 0 at the bottom. Otherwise it is 0 at the top, as in images.
};

/// A mesh to draw, in the coordinates of the lattice's region. It need not be closed.
template <class Real>
struct skin_mesh {
  array_view<vec<3, Real>> vertices{};
  array_view<std::uint32_t> indices{};
  /// One a vertex. Left empty, they are smooth across triangles that share a vertex, except at
  /// sharp creases.
  array_view<vec<3, Real>> normals{};
  array_view<vec<2, Real>> uvs{};  ///< One a vertex. Left empty, they are all zero.
  /// Whether world::update_skin closes cuts and tears with new triangles. It then allocates.
  bool cap_cuts = false;
};

using skin_mesh3 = skin_mesh<float>;

namespace detail::tiling {

inline constexpr error no_cells{error_code::bad_value, "the lattice has no cells"};

template <class Region, class Real>
result<extent<2>> uv_area(const Region& region, const extent<2>& area, const skin_def<Real>& def) {
  const auto& [lower, upper] = def.uv_bounds;
  if (lower != bounds<2, Real>{}.lower || upper != bounds<2, Real>{}.upper) {
    if (!is_point(lower) || !is_point(upper) || least(upper - lower) <= 0) {
      return error{error_code::bad_value, "uv_bounds must be finite, with upper above lower"};
    }
    return extent<2>{vec_cast<double>(lower), vec_cast<double>(upper)};
  }
  if constexpr (std::is_same_v<Region, mask_region<Real>>) {
    const point<2> pixels = vec_cast<double>(site<2>{region.width, region.height});
    return extent<2>{{}, pixels * static_cast<double>(region.pixel_size)};
  }
  return area;
}

template <class Real>
status read_looks(const skin_mesh<Real>& mesh, buffer<vertex_look<3>>& looks) {
  const std::size_t count = mesh.vertices.size();
  bool finite = true;
  for (std::size_t i = 0; i < mesh.normals.size(); ++i) finite &= is_sane(mesh.normals[i]);
  for (std::size_t i = 0; i < mesh.uvs.size(); ++i) finite &= is_sane(mesh.uvs[i]);
  const status valid = require({{mesh.normals.size() == 0 || mesh.normals.size() == count,
                                 "normals must be empty or one for each vertex"},
                                {mesh.uvs.size() == 0 || mesh.uvs.size() == count,
                                 "uvs must be empty or one for each vertex"},
                                {finite, "normals and uvs must be finite"}});
  if (!valid) return valid;
  if (!looks.resize(count)) return no_memory;
  for (std::size_t i = 0; i < mesh.uvs.size(); ++i) looks[i].uv = vec_cast<double>(mesh.uvs[i]);
  for (std::size_t i = 0; i < mesh.normals.size(); ++i) {
    looks[i].normal = vec_cast<double>(mesh.normals[i]);
  }
  const auto side = [&](std::size_t corner, std::size_t steps) {
    const std::size_t other = corner - corner % 3 + (corner + steps) % 3;
    return vec_cast<double>(mesh.vertices[mesh.indices[other]] -
                            mesh.vertices[mesh.indices[corner]]);
  };
  const std::size_t corners = mesh.normals.size() == 0 ? mesh.indices.size() : 0;
  for (std::size_t i = 0; i < corners; ++i) {
    // Weighted by the angle at the corner, so that it does not matter how faces are divided.
    const point<3> face = cross(side(i, 1), side(i, 2));
    looks[mesh.indices[i]].normal +=
        normalized(face) * arc_tangent(length(face), dot(side(i, 1), side(i, 2)));
  }
  for (vertex_look<3>& each : looks) each.normal = normalized(each.normal);
  for (std::size_t i = 0; i < corners; ++i) {
    // A vertex on a crease is left with no normal, and each face then uses its own.
    const point<3> face = cross(side(i, 1), side(i, 2));
    point<3>& normal = looks[mesh.indices[i]].normal;
    if (dot(normal, face) < 0.8 * length(face)) normal = {};
  }
  return {};
}

/// The weights of the corners for the nearest point of a triangle, which may be a sliver.
inline point<3> weights_at(const facet<3>& corners, const point<3>& place) {
  const point<3> face = area_vector(corners);
  point<3> inner;
  point<3> on_side;
  double nearest = 1e30;
  for (index i = 0; i < 3; ++i) {
    const point<3> from = corners[(i + 1) % 3] - place;
    const point<3> side = corners[(i + 2) % 3] - corners[(i + 1) % 3];
    inner[static_cast<int>(i)] = dot(cross(from, side), face);
    const double along = clamped(-dot(from, side) * inverse_or_zero(dot(side, side)), 0.0, 1.0);
    if (length(from + side * along) >= nearest) continue;
    nearest = length(from + side * along);
    on_side = {};
    on_side[static_cast<int>(i + 1) % 3] = 1 - along;
    on_side[static_cast<int>(i + 2) % 3] = along;
  }
  return least(inner) > 0 && nearest > 1e-7 ? inner / (inner.x + inner.y + inner.z) : on_side;
}

}  // namespace detail::tiling

/// Covers a 2D region with triangles bound to `cells`, which is usually the lattice made from it.
/// Edges are exact for outlines and boxes, follow the pixels of a mask, and are traced for discs
/// and inside tests. A block gets the rectangle round it.
template <detail::is_region Region, class Real>
[[nodiscard]] result<skin<2, Real>> make_skin(const Region& region, const lattice<2, Real>& cells,
                                              const skin_def<Real>& def = {},
                                              const allocator& memory = {}) {
  namespace tiling = detail::tiling;
  using point = tiling::point<2>;
  if (cells.cells().empty()) return tiling::no_cells;
  const auto spacing = static_cast<double>(cells.spacing());
  const auto area = tiling::skin_bounds(region, tiling::site_grid<2>{cells.grid(), spacing});
  if (!area) return area.error();
  const auto uv_area = tiling::uv_area(region, *area, def);
  if (!uv_area) return uv_area.error();
  tiling::skin_builder<2, Real> builder(cells, memory);
  if (const status laid = builder.lay_grid(*area); !laid) return laid.error();

  tiling::edge_list outline{detail::buffer<tiling::facet<2>>(memory)};
  bool room = true;
  tiling::trace(region, *area, spacing, [&](const tiling::facet<2>& edge) {
    room = room && outline.add({builder.to_grid(edge[0]), builder.to_grid(edge[1])});
  });
  if (!room) return detail::no_memory;
  double covered = 0;
  if (!tiling::scan_volume(outline, {builder.to_grid(area->lower), builder.to_grid(area->upper)},
                           builder.cutter().sites, memory, covered))
    return detail::no_memory;
  if (covered > 16.0 * limits::cells) return tiling::too_many_cells;
  builder.cutter().cut_region(outline);

  const point lower = builder.to_grid(uv_area->lower);
  const point size = builder.to_grid(uv_area->upper) - lower;
  return builder.finish(
      [&](const tiling::polygon<2>&, const point& place) {
        const double up = (place.y - lower.y) / size.y;
        return tiling::vertex_look<2>{.uv = {(place.x - lower.x) / size.x, def.v_up ? up : 1 - up}};
      },
      [](const auto&, const auto&) { return true; });
}

/// Covers the polygon whose corners are `points`, an array of any 2D vector type.
template <class Points, class Real, class Outline = detail::outline_of<Points>>
[[nodiscard]] result<skin<2, Real>> make_skin(const Points& points, const lattice<2, Real>& cells,
                                              const skin_def<Real>& def = {},
                                              const allocator& memory = {}) {
  return make_skin(Outline{.points = points}, cells, def, memory);
}

/// Binds a mesh to `cells`. Triangles are cut where they pass from one cell to the next, so a
/// coarse mesh dents and tears as finely as the lattice.
template <class Real>
[[nodiscard]] result<skin<3, Real>> make_skin(const skin_mesh<std::type_identity_t<Real>>& mesh,
                                              const lattice<3, Real>& cells,
                                              const allocator& memory = {}) {
  namespace tiling = detail::tiling;
  using point = tiling::point<3>;
  if (cells.cells().empty()) return tiling::no_cells;
  const auto area = tiling::checked_bounds(mesh_region<Real>{mesh.vertices, mesh.indices});
  if (!area) return area.error();
  detail::buffer<tiling::vertex_look<3>> looks(memory);
  if (const status read = tiling::read_looks(mesh, looks); !read) return read.error();
  tiling::skin_builder<3, Real> builder(cells, memory);
  if (const status laid = builder.lay_grid(*area); !laid) return laid.error();

  const auto vertex_at = [&](detail::index triangle, int corner) {
    return mesh.indices[3 * triangle + static_cast<detail::index>(corner)];
  };
  const auto triangle_at = [&](detail::index triangle) {
    const auto corner = [&](int i) {
      return builder.to_grid(vec_cast<double>(mesh.vertices[vertex_at(triangle, i)]));
    };
    return tiling::facet<3>{corner(0), corner(1), corner(2)};
  };
  double surface = 0;
  for (detail::index i = 0; i < mesh.indices.size() / 3; ++i)
    surface += tiling::measure(triangle_at(i));
  if (surface > 16.0 * limits::cells) return tiling::too_much_surface;
  for (detail::index i = 0; i < mesh.indices.size() / 3; ++i)
    builder.cutter().cut_triangle(triangle_at(i), i);
  if (mesh.cap_cuts) builder.prepare_caps();

  const auto look_at = [&](const tiling::polygon<3>& part, const point& place) {
    const tiling::facet<3> corners = triangle_at(part.source);
    const point face = normalized(tiling::area_vector(corners));
    tiling::vertex_look<3> blend{.source = {part.source, tiling::weights_at(corners, place)}};
    for (int i = 0; i < 3; ++i) {
      const tiling::vertex_look<3>& look = looks[vertex_at(part.source, i)];
      blend.uv += look.uv * blend.source.weights[i];
      blend.normal += (look.normal == point{} ? face : look.normal) * blend.source.weights[i];
    }
    blend.normal = normalized(blend.normal);
    return blend;
  };
  // Vertices that only lie together may differ in data that the skin never sees.
  return builder.finish(look_at,
                        [&](const vertex_source<double>& a, const vertex_source<double>& b) {
                          double shared = 0;
                          for (int i = 0; i < 9; ++i) {
                            if (vertex_at(a.triangle, i / 3) == vertex_at(b.triangle, i % 3))
                              shared += detail::minimum(a.weights[i / 3], b.weights[i % 3]);
                          }
                          return shared > 0.999;
                        });
}

}  // namespace jounce::inline JOUNCE_ISA
