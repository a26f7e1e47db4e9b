/// \file
/// A skin: triangles that follow the cells of a soft body, and separate where it tears.
///
/// Each triangle belongs to a cell. The corners that meet at one point form a *knot*, which is
/// bound to the cells nearby. A corner follows those of them that its own cell still reaches
/// through unbroken joints among them. So corners agree exactly until a crack splits their knot.
///
///   vertex  x = sum of w (p + F (v - r))     v, r: vertex and cell at rest; p: the cell now
///
/// F is the cell's turn and stretch, fitted to its neighbours, so uniform strain comes out exactly.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include <jounce/core/table.hpp>
#include <jounce/math/linear_map.hpp>
#include <jounce/math/symmetric.hpp>

namespace jounce::inline JOUNCE_ISA {

/// Where a vertex of a 3D skin lies on the mesh that it was made from. Blend that triangle's
/// colours, bone weights or other data by `weights`.
template <class Real>
struct vertex_source {
  std::uint32_t triangle = 0;  ///< Its corners are the mesh's indices from 3 * triangle on.
  vec<3, Real> weights{};      ///< Of those corners. None is negative, and they sum to 1.
};

namespace detail::tiling {

template <int Dim, class Real>
struct skin_cell {
  vec<Dim, Real> rest{};
  vec<Dim, Real> scale = splat<Dim>(Real(1));  ///< Its rest scale. Negative along x if mirrored.
  std::array<index, Dim == 2 ? 6 : 12> neighbours{};
  std::uint16_t neighbour_count = 0;
  std::uint16_t broken = 0;  ///< A bit for each neighbour.
  bool is_thin = false;

  std::span<const index> all_neighbours() const { return {neighbours.data(), neighbour_count}; }
  bool holds(index i) const { return (broken & (1U << i)) == 0; }
  /// The bit in `broken` for a cell; 0 if it was never a neighbour.
  std::uint16_t bit_of(index cell) const {
    for (index i = 0; i < neighbour_count; ++i) {
      if (neighbours[i] == cell) return static_cast<std::uint16_t>(1U << i);
    }
    return 0;
  }
};

enum class cell_use : std::uint8_t { position, frame, removed };

/// One cell's skinning weight.
template <class Real>
struct influence {
  index cell = 0;
  std::uint16_t run_count = 0;  ///< How many are in the run that starts here; else 0.
  bool is_owner = false;        ///< Whether the knot is a corner of the cell's own space.
  Real weight = 0;
};

/// The run of influences that a vertex follows.
template <class Real>
struct binding {
  index first = 0;
  std::uint16_t count = 0;
  bool framed = false;  ///< False where the terms in F sum to nothing, as they do inside a body.
  Real scale = 0;       ///< One over the sum of the weights.
};

template <int Dim, class Real>
struct skin_data {
  explicit skin_data(const allocator& source = {}) : memory(source) {}

  allocator memory;
  Real spacing = 0;
  index whole_vertex_count = 0;  ///< Before any tear.
  index vertex_limit = 0;
  index cap_corners = 0;  ///< Each has its own vertex. They end the arrays.
  bool capped = false;
  bool is_inside_out = false;  ///< The mesh winds clockwise.
  bool is_stale = false;       ///< Its wounds have changed since it was straightened and capped.
  std::uint64_t blades = 0;    ///< A hash of those that it was straightened for; 0 for none.
  std::uint32_t revision = 0;

  // By cell.
  buffer<skin_cell<Dim, Real>> cells{memory};
  buffer<cell_use> uses{memory};
  buffer<vec<Dim, Real>> centres{memory};
  buffer<linear_map<Dim, Real>> frames{memory};  ///< F.
  table<index> knots_of_cell{memory};

  // By knot.
  buffer<vec<Dim, Real>> knots{memory};   ///< Where they were made.
  buffer<index> first_influence{memory};  ///< And one more, for the end.
  buffer<influence<Real>> influences{memory};
  table<index> corners_of_knot{memory};  ///< Places in `indices`.

  // By vertex, before any tear.
  buffer<index> whole_knots{memory};
  buffer<vec<2, Real>> whole_uvs{memory};

  // By vertex, with room for all that tears can add.
  buffer<binding<Real>> bindings{memory};
  buffer<vec<Dim, Real>> rest_positions{memory};
  buffer<vec<Dim, Real>> positions{memory};
  buffer<vec<2, Real>> uvs{memory};
  buffer<vec<Dim, Real>> rest_normals{memory};
  buffer<vec<Dim, Real>> normals{memory};
  buffer<vertex_source<Real>> sources{memory};

  // By triangle.
  buffer<index> whole_indices{memory};
  buffer<index> indices{memory};
  buffer<index> owners{memory};
  buffer<index> triangle_sources{memory};

  template <class Visit>
  void each_vertex_array(Visit visit) {
    visit(bindings);
    visit(rest_positions);
    visit(positions);
    visit(uvs);
    if constexpr (Dim == 3) {
      visit(rest_normals);
      visit(normals);
      visit(sources);
    }
  }

  JOUNCE_INLINE std::span<const influence<Real>> influences_of(const binding<Real>& run) const {
    return {influences.data() + run.first, run.count};
  }
  binding<Real> run_at(index first) const { return {first, influences[first].run_count}; }
  index knot_of(index corner) const { return whole_knots[whole_indices[corner]]; }
  static index next_corner(index corner) { return corner % 3 == 2 ? corner - 2 : corner + 1; }

  void bind(index vertex, binding<Real> run) {
    Real weight = 0;
    vec<Dim, Real> lever;
    for (const influence<Real>& each : influences_of(run)) {
      weight += each.weight;
      lever += (rest_positions[vertex] - cells[each.cell].rest) * each.weight;
    }
    run.scale = 1 / weight;
    run.framed = Dim == 3 || length(lever) > weight * spacing * static_cast<Real>(1e-4);
    bindings[vertex] = run;
    for (const influence<Real>& each : influences_of(run)) {
      if (run.framed) uses[each.cell] = cell_use::frame;
    }
  }

  void drop_caps() {
    each_vertex_array([&](auto& array) { array.truncate(array.size() - cap_corners); });
    indices.truncate(whole_indices.size());
    owners.truncate(whole_indices.size() / 3);
    triangle_sources.truncate(whole_indices.size() / 3);
    revision += std::exchange(cap_corners, 0) > 0 ? 1U : 0U;
    is_stale = true;
  }
};

}  // namespace detail::tiling

/// Made by make_skin, for one soft body. Cells are named by their index in the lattice. Unless it
/// is capped, no call allocates, and the spans never move, though those of vertices grow at a tear.
template <int Dim, class Real>
class skin {
 public:
  skin() = default;
  explicit skin(detail::tiling::skin_data<Dim, Real> data) : data_(std::move(data)) { mend(); }

  /// As of the last update. Before the first, at rest and measured from lattice::origin().
  [[nodiscard]] std::span<const vec<Dim, Real>> positions() const { return data_.positions.view(); }
  [[nodiscard]] std::span<const vec<2, Real>> uvs() const { return data_.uvs.view(); }
  /// Unit vectors in 3D; empty in 2D.
  [[nodiscard]] std::span<const vec<Dim, Real>> normals() const { return data_.normals.view(); }
  /// Three a triangle: anticlockwise in 2D, and wound as the mesh was in 3D. Only caps change
  /// their number: the triangles of a removed cell become 0, 0, 0.
  [[nodiscard]] std::span<const std::uint32_t> indices() const { return data_.indices.view(); }
  /// The cell that each triangle belongs to.
  [[nodiscard]] std::span<const std::uint32_t> triangle_cells() const {
    return data_.owners.view();
  }
  /// One a vertex in 3D; empty in 2D, where the UVs serve.
  [[nodiscard]] std::span<const vertex_source<Real>> vertex_sources() const {
    return data_.sources.view();
  }
  /// 3D: the mesh's triangle that each triangle was cut from, for its material.
  [[nodiscard]] std::span<const std::uint32_t> triangle_sources() const {
    return data_.triangle_sources.view();
  }
  /// The triangles from this one on are caps. They have no source, and name the mesh's first.
  [[nodiscard]] std::uint32_t first_cap_triangle() const { return data_.whole_indices.size() / 3; }
  /// Changes whenever the indices, UVs or sources do, and so need uploading again.
  [[nodiscard]] std::uint32_t revision() const { return data_.revision; }
  [[nodiscard]] std::uint32_t cell_count() const { return data_.cells.size(); }
  /// How many joints between neighbours are broken, plus how many cells are removed.
  [[nodiscard]] std::uint32_t wound_count() const { return wounds_; }
  /// The most vertices that tears can lead to: the size for a vertex buffer. Caps add to it.
  [[nodiscard]] std::uint32_t vertex_limit() const {
    return data_.vertex_limit + data_.cap_corners;
  }

  /// Moves the vertices. `pose_of(cell)` gives a pose<Dim, Real>, unturned for a cell as it was
  /// made. It is not called for removed cells.
  template <class PoseOf>
  void update(PoseOf pose_of) {
    for (index cell = 0; cell < cell_count(); ++cell) {
      if (data_.uses[cell] != cell_use::removed) data_.centres[cell] = pose_of(cell).position;
    }
    for (index cell = 0; cell < cell_count(); ++cell) {
      if (data_.uses[cell] == cell_use::frame) fit_frame(cell, pose_of(cell).rotation);
    }
    for (index vertex = 0; vertex < data_.bindings.size(); ++vertex) {
      const binding bound = data_.bindings[vertex];
      if (bound.framed) {
        place_by_frames(vertex);
      } else if (bound.count != 0) {
        point sum;
        for (const influence& each : data_.influences_of(bound))
          sum += data_.centres[each.cell] * each.weight;
        data_.positions[vertex] = sum * bound.scale;
      }
    }
  }

  /// Tells of a broken joint. Ignored unless the cells are neighbours that were still joined.
  void break_joint(std::uint32_t a, std::uint32_t b) {
    if (a >= cell_count() || !are_joined(a, b)) return;
    data_.drop_caps();
    separate(a, b);
    rebind_around(a);
    rebind_around(b);
  }

  /// Breaks the cell's joints and takes away its triangles.
  void remove_cell(std::uint32_t cell) {
    if (cell >= cell_count() || data_.uses[cell] == cell_use::removed) return;
    data_.drop_caps();
    for (const index knot : data_.knots_of_cell[cell]) {
      for (const index corner : data_.corners_of_knot[knot]) {
        if (owner_of(corner) == cell) data_.bindings[std::exchange(data_.indices[corner], 0)] = {};
      }
    }
    data_.uses[cell] = cell_use::removed;
    ++wounds_;
    for (const index other : data_.cells[cell].all_neighbours()) {
      if (are_joined(cell, other)) separate(cell, other);
    }
    // Only now that it is in nobody's run, or binding would put it back in use.
    rebind_around(cell);
    for (const index other : data_.cells[cell].all_neighbours()) rebind_around(other);
    ++data_.revision;
  }

  /// Undoes every break and removal.
  void mend() {
    data_.drop_caps();
    wounds_ = 0;
    data_.blades = 0;
    for (index cell = 0; cell < cell_count(); ++cell) {
      data_.cells[cell].broken = 0;
      data_.uses[cell] = cell_use::position;
    }
    data_.each_vertex_array([&](auto& array) { array.truncate(data_.whole_vertex_count); });
    for (index i = 0; i < data_.indices.size(); ++i) data_.indices[i] = data_.whole_indices[i];
    for (index i = 0; i < data_.whole_vertex_count; ++i) {
      data_.rest_positions[i] = data_.knots[data_.whole_knots[i]];
      data_.uvs[i] = data_.whole_uvs[i];
    }
    for (index knot = 0; knot + 1 < data_.first_influence.size(); ++knot) rebind(knot);
    ++data_.revision;
  }

 private:
  using index = detail::index;
  using point = vec<Dim, Real>;
  using frame = detail::linear_map<Dim, Real>;
  using influence = detail::tiling::influence<Real>;
  using binding = detail::tiling::binding<Real>;
  using cell_use = detail::tiling::cell_use;

  friend detail::tiling::skin_data<Dim, Real>& data_of(skin& whole) { return whole.data_; }

  void separate(index a, index b) {
    data_.cells[a].broken |= data_.cells[a].bit_of(b);
    data_.cells[b].broken |= data_.cells[b].bit_of(a);
    ++wounds_;
  }

  bool are_joined(index a, index b) const {
    return (data_.cells[a].bit_of(b) & ~data_.cells[a].broken) != 0;
  }
  /// Cells that were never neighbours need only share one. Otherwise a crack that took the cell
  /// between them would open a slit on its own side.
  bool hold_together(index a, index b) const {
    const auto& own = data_.cells[a];
    if (own.bit_of(b) != 0 || (own.broken | data_.cells[b].broken) == 0) return are_joined(a, b);
    return std::any_of(own.all_neighbours().begin(), own.all_neighbours().end(),
                       [&](index via) { return are_joined(via, b) && are_joined(a, via); });
  }
  index owner_of(index corner) const { return data_.owners[corner / 3]; }
  bool is_removed(index corner) const { return data_.uses[owner_of(corner)] == cell_use::removed; }

  /// Over the neighbours still joined.
  void fit_frame(index cell, const rotation<Dim, Real>& turn) {
    const auto& own = data_.cells[cell];
    const Real per_spacing = 1 / data_.spacing;
    detail::deformation_fit<Dim, Real> fit(frame::of(turn, own.scale));
    for (index i = 0; i < own.neighbour_count; ++i) {
      const index other = own.neighbours[i];
      if (own.holds(i))
        fit.add((data_.cells[other].rest - own.rest) * per_spacing,
                (data_.centres[other] - data_.centres[cell]) * per_spacing);
    }
    data_.frames[cell] = fit.best(detail::fitting_slack<Real>(own.is_thin));
  }

  void place_by_frames(index vertex) {
    const binding bound = data_.bindings[vertex];
    point sum;
    frame blend{};
    for (const influence& each : data_.influences_of(bound)) {
      const frame& columns = data_.frames[each.cell];
      const point lever = data_.rest_positions[vertex] - data_.cells[each.cell].rest;
      sum += (data_.centres[each.cell] + columns * lever) * each.weight;
      if constexpr (Dim == 3) {
        for (int i = 0; i < 3; ++i) blend[i] += columns[i] * (each.weight * bound.scale);
      }
    }
    data_.positions[vertex] = sum * bound.scale;
    if constexpr (Dim == 3)
      data_.normals[vertex] = normalized(blend.cofactors() * data_.rest_normals[vertex]);
  }

  void rebind_around(index cell) {
    for (const index knot : data_.knots_of_cell[cell]) rebind(knot);
  }

  /// Sorts a knot's influences into runs of cells that are joined to each other, and binds each
  /// corner to the run that holds its cell.
  void rebind(index knot) {
    const std::span<const index> corners = data_.corners_of_knot[knot];
    for (const index corner : corners) {
      if (!is_removed(corner)) data_.bindings[data_.indices[corner]] = {};
    }
    const index end = data_.first_influence[knot + 1];
    for (index first = data_.first_influence[knot], joined = first; first < end; first = joined) {
      ++joined;
      for (index i = first; i < joined; ++i) {
        for (index other = joined; other < end; ++other) {
          if (hold_together(data_.influences[i].cell, data_.influences[other].cell)) {
            std::swap(data_.influences[joined++], data_.influences[other]);
          }
        }
      }
      for (index i = first; i < joined; ++i)
        data_.influences[i].run_count = static_cast<std::uint16_t>(i == first ? joined - first : 0);
      bind_run(data_.run_at(first), corners);
    }
  }

  void bind_run(binding run, std::span<const index> corners) {
    const auto is_in_run = [&](index corner) {
      bool found = false;
      for (const influence& each : data_.influences_of(run))
        found = found || each.cell == owner_of(corner);
      return found && !is_removed(corner);
    };
    for (const index corner : corners) {
      if (!is_in_run(corner)) continue;
      index vertex = data_.indices[corner];
      if (data_.bindings[vertex].count != 0) {
        if (data_.bindings[vertex].first == run.first) continue;
        // An earlier run has taken the vertex, so this one gets a copy.
        const index taken = std::exchange(vertex, data_.bindings.size());
        data_.each_vertex_array([&](auto& array) { array.push_reserved(array[taken]); });
        for (const index other : corners) {
          if (data_.indices[other] == taken && is_in_run(other)) data_.indices[other] = vertex;
        }
        ++data_.revision;
      }
      data_.bind(vertex, run);
    }
  }

  detail::tiling::skin_data<Dim, Real> data_;
  std::uint32_t wounds_ = 0;
};

using skin2 = skin<2, float>;
using skin3 = skin<3, float>;

}  // namespace jounce::inline JOUNCE_ISA
