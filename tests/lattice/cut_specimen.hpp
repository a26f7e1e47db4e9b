// A body with a skin, and what the tests of cuts and caps measure on it.
#pragma once

#include <map>
#include <set>

#include "lattice/shapes.hpp"
#include "support/insider.hpp"

namespace cutting {

using namespace jounce;
using namespace testing;

/// A soft body afloat at the origin, with its skin. Its UVs are linear in x and y.
template <int Dim>
struct cut_specimen {
  using vector = vec<Dim, float>;
  using corners = std::array<vector, 3>;
  using key = std::array<float, 3>;
  static constexpr float spacing = 0.1F;

  struct plane {
    vector point;
    vector normal;
  };

  world<Dim, float> space;
  lattice<Dim, float> cells;
  skin<Dim, float> cover;
  soft_body_id body;
  std::vector<plane> blades;
  std::vector<key> made;  ///< Where each corner was.

  /// 1.2 by 1 m, and in 3D 0.9 m deep.
  explicit cut_specimen(grid kind, const allocator& memory = {}) requires(Dim == 2) {
    const box_region2 box{.half_extents = {0.6, 0.5}};
    cells = must(make_lattice(box, {.grid = kind, .spacing = spacing}));
    cover = must(make_skin(box, cells, {.uv_bounds = {{0, 0}, {1, 1}}, .v_up = true}, memory));
    add();
  }
  cut_specimen(const shapes::mesh& shape, grid kind, bool capped, const allocator& memory = {}) {
    std::vector<vec2> uvs;
    for (const vec3 p : shape.vertices) uvs.emplace_back(p.x, p.y);
    cells = must(make_lattice(shape.region(), {.grid = kind, .spacing = spacing}));
    cover = must(make_skin(
        {.vertices = shape.vertices, .indices = shape.indices, .uvs = uvs, .cap_cuts = capped},
        cells, memory));
    add();
  }

  void add() {
    set_up(space, 0);
    body = must(space.add_soft_body(cells, {.softness = 5}));
    update();
    for (std::size_t i = 0; i < cover.indices().size(); ++i) made.push_back(key_of(position(i)));
  }
  void update() { must(space.update_skin(body, cover)); }

  void cut(vec3 point, vec3 normal) {
    using detail::tiling::in_dimension;
    blades.push_back({in_dimension<Dim>(point), normalized(in_dimension<Dim>(normal))});
    must(space.cut_by_plane(blades.back().point, blades.back().normal));
    update();
  }
  void cut_three_times() {
    cut({0.02, 0, 0}, {1, 0.4, 0.2});
    cut({0, 0.13, 0}, {-0.3, 1, 0.25});
    cut({0.1, -0.21, 0.03}, {0.1, -0.5, 1});
  }

  corners triangle(std::size_t i) const {
    return {position(3 * i), position(3 * i + 1), position(3 * i + 2)};
  }

  /// Calls `visit(corner)` for a piece's places in the indices.
  template <class Visit>
  void each_corner(soft_body_id piece, Visit visit) const {
    for (std::size_t i = 0; i < cover.indices().size(); ++i) {
      if (space[piece].has_cell(cover.triangle_cells()[i / 3])) visit(i);
    }
  }
  vector position(std::size_t corner) const { return cover.positions()[cover.indices()[corner]]; }
  static key key_of(const vector& p) { return {p.x, p.y, p[Dim - 1]}; }

  /// Whether a triangle runs back along each side, judged by position.
  bool is_closed(soft_body_id piece) const {
    std::map<std::pair<key, key>, int> sides;
    each_corner(piece, [&](std::size_t i) {
      const key from = key_of(position(i));
      const key to = key_of(position(i - i % 3 + (i + 1) % 3));
      ++sides[{from, to}];
      --sides[{to, from}];
    });
    return std::ranges::all_of(sides, [](const auto& side) { return side.second == 0; });
  }

  float off_blades(const vector& p) const {
    float least = 1;
    for (const auto& [point, normal] : blades)
      least = std::min(least, std::abs(dot(p - point, normal)));
    return least / spacing;
  }

  /// In spacings: the most that a piece stands out over a blade, or that a corner which it once
  /// shared with another piece falls short of them.
  float roughness() const {
    std::map<key, std::set<std::uint32_t>> pieces_at;
    space.each_soft_body([&](soft_body_id piece) {
      each_corner(piece, [&](std::size_t i) { pieces_at[made[i]].insert(piece.index); });
    });
    REQUIRE(cover.wound_count() > 0);
    float worst = 0;
    space.each_soft_body([&](soft_body_id piece) {
      const vector centre = space[piece].centre();
      each_corner(piece, [&](std::size_t i) {
        if (pieces_at[made[i]].size() > 1) worst = std::max(worst, off_blades(position(i)));
        for (const auto& [point, normal] : blades) {
          const float side = dot(centre - point, normal) > 0 ? -1 : 1;
          worst = std::max(worst, side * dot(position(i) - point, normal) / spacing);
        }
      });
    });
    return worst;
  }

  /// A bit for each blade that a point is above. A cell on a blade counts as below it.
  unsigned sides_of(const vector& p) const {
    unsigned bits = 0;
    for (const auto& [point, normal] : blades)
      bits = 2 * bits + (dot(p - point, normal) > spacing / 500 ? 1 : 0);
    return bits;
  }

  /// In spacings: how far a point is beyond the blades, as seen from a cell.
  float overshoot(std::uint32_t cell, const vector& p) const {
    float worst = 0;
    for (const auto& [point, normal] : blades) {
      const float side = dot(shapes::place(cells, cell) - point, normal) > spacing / 500 ? -1 : 1;
      worst = std::max(worst, side * dot(p - point, normal) / spacing);
    }
    return worst;
  }

  /// Signed: the area in 2D, and the volume in 3D.
  double size() const {
    double sum = 0;
    for (std::size_t i = 0; i < cover.triangle_cells().size(); ++i) {
      const auto [a, b, c] = triangle(i);
      if constexpr (Dim == 2)
        sum += cross(b - a, c - a) / 2;
      else
        sum += dot(a, cross(b, c)) / 6;
    }
    return sum;
  }
};

inline shapes::mesh solid_brick() {
  return shapes::mesh().add_box({-0.6, -0.5, -0.45}, {0.6, 0.5, 0.45});
}

template <int Dim>
cut_specimen<Dim> brick_specimen(grid kind, const allocator& memory = {}) {
  if constexpr (Dim == 2)
    return cut_specimen<2>(kind, memory);
  else
    return {solid_brick(), kind, false, memory};
}

}  // namespace cutting
