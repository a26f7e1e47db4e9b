/// \file
/// Fills a region with cells and joins them.
#pragma once

#include <type_traits>

#include <jounce/lattice/lattice.hpp>
#include <jounce/lattice/make_surface.hpp>
#include <jounce/lattice/regions.hpp>
#include <jounce/lattice/thin_joints.hpp>

namespace jounce::inline JOUNCE_ISA {

/// The average cell weighs `cell_mass`, unless `total_mass` or `density` is set. A thin cell weighs
/// in proportion to its volume.
template <class Real>
struct lattice_def {
  jounce::grid grid = jounce::grid::hexagon;
  Real spacing = 0;                         ///< m between the centres of neighbours. Must be set.
  int reach = 2;                            ///< Hops over which cells are joined: 1 to 3.
  Real cell_mass = static_cast<Real>(0.1);  ///< kg.
  Real total_mass = 0;                      ///< kg.
  Real density = 0;                         ///< kg for each m^2 (2D) or m^3 (3D) of the region.
};

namespace detail::tiling {

/// Turns a sampled region into cells, simplices and joints.
template <int Dim, class Real>
class lattice_builder {
 public:
  lattice_builder(sampled_region<Dim>& found, lattice_data<Dim, Real>& data)
      : found_(found), sites_(found.sites), nodes_(found.nodes.values), data_(data), thin_(found) {}

  /// Keeps the corners of every whole tile, and lists its simplices by node.
  bool add_tiles() {
    index all_round = 0;
    for (const tile<Dim>& shape : tiles_of(sites_)) all_round += shape.corner_count;
    bool room = true;
    each_whole_tile([&](const tile<Dim>& shape, std::span<const index> corners) {
      for (const index i : corners) {
        nodes_[i].kept = true;
        nodes_[i].inner = ++nodes_[i].tiles == all_round;
      }
      for (simplex<Dim> made : std::span(shape.simplices).first(shape.simplex_count)) {
        for (index& corner : made) corner = corners[corner];
        room = room && data_.simplices.push(made);
      }
    });
    each_whole_tile([&](const tile<Dim>&, std::span<const index> corners) {
      if (std::none_of(corners.begin(), corners.end(), [&](index i) { return nodes_[i].inner; }))
        return;
      for (const index i : corners) nodes_[i].bulk = true;
    });
    return room;
  }

  /// Where there are thin parts, only the bulk stays on the grid. `surface` is in spacings.
  template <class Region>
  status add_thin_parts(const Region& region, double surface) {
    // Spacings from the nearest cell that a blunt corner can lie.
    const double bare_reach = (Dim == 2 ? 2.25 : 2.5) + (sites_.staggered ? 0 : 0.75);
    disjoint_sets pieces(found_.memory());
    if (!pieces.reset(2 * nodes_.size())) return no_memory;
    const bool has_bulk =
        std::any_of(nodes_.begin(), nodes_.end(), [](const node<Dim>& each) { return each.bulk; });
    bool has_limb = false;  // Of tiles with no inner node.
    for (index i = 0; i < nodes_.size() && has_bulk && !has_limb; ++i)
      has_limb = is_cell(i) &&
                 !is_near(sites_.position(found_.nodes.keys[i]), bare_reach, &node<Dim>::bulk);
    const bool certain = has_limb || data_.simplices.empty() || has_neck(pieces);
    bool likely = certain;
    each_surface_sample(region, sites_, sites_.spacing / 2, [&](const sample<Dim>& each) {
      likely = likely || !is_near(each.place, bare_reach, &node<Dim>::kept);
    });
    if (!likely) return {};
    for (node<Dim>& each : nodes_) each.bulk |= each.kept && has_bulk && !has_limb;
    const auto outer = std::count_if(nodes_.begin(), nodes_.end(),
                                     [](const node<Dim>& each) { return !each.inner; });
    if (8 * maximum(surface, static_cast<double>(outer)) > limits::cells) return too_much_surface;
    if (!thin_.place_cells(region, surface) || !join_neighbours(&node<Dim>::bulk) ||
        !join_thin_cells(thin_, data_.joints))
      return no_memory;
    // What lay far from every cell may have been only specks.
    if (certain ||
        std::any_of(thin_.cells.begin(), thin_.cells.end(), [&](const cluster<Dim>& cell) {
          return !is_near(found_.origin + cell.place * sites_.spacing, bare_reach - 0.75,
                          &node<Dim>::kept);
        })) {
      for (node<Dim>& each : nodes_) each.kept = each.bulk;
    } else {
      thin_.cells.clear();
    }
    return thin_.cells.size() > found_.most_cells ? too_many_cells : status{};
  }

  /// Makes a cell of each node that is kept, and joins them.
  bool add_grid_cells(index joints_a_cell) {
    if (!data_.joints.reserve(std::size_t{nodes_.size()} * joints_a_cell) ||
        !data_.cells.reserve(nodes_.size()) ||
        (thin_.cells.empty() && !join_neighbours(&node<Dim>::kept)))
      return false;
    const point<Dim> anchor = sites_.anchor - vec_cast<double>(data_.origin);
    for (index i = 0; i < nodes_.size(); ++i) {
      if (!nodes_[i].kept) continue;
      bool on_edge = false;
      for (index direction = 0; direction < 2 * sites_.directions; ++direction)
        on_edge |= !is_cell(nodes_[i].neighbours[direction]);
      data_.cells.push_reserved(
          {.position = vec_cast<Real>(anchor + sites_.offset(found_.nodes.keys[i])),
           .on_edge = on_edge,
           .group = static_cast<std::uint16_t>(nodes_[i].group)});
    }
    for (simplex<Dim>& each : data_.simplices) {
      for (index& corner : each) corner = cell_of_[corner];
    }
    data_.simplices.erase_if([](const simplex<Dim>& each) {
      return std::count(each.begin(), each.end(), no_index) > 0;
    });
    return data_.reach == 1 || add_long_joints();
  }

  /// Shares out volume and stiffness, so that the grid and the thin parts are of one material.
  bool add_thin_cells() {
    if (thin_.cells.size() <= thin_.bulk_count) return true;
    const double spacing = sites_.spacing;
    double thin_volume = 0;
    for (const cluster<Dim>& each : thin_.cells.view().subspan(thin_.bulk_count))
      thin_volume += each.volume;
    const double bulk_volume =
        thin_.bulk_count > 0 ? maximum(thin_.volume - thin_volume, 0.1 * thin_.bulk_count) : 0;
    const double volume = bulk_volume + thin_volume;
    found_.volume = thin_.volume * product(splat<Dim>(spacing));
    if (!data_.cells.resize(thin_.cells.size())) return false;
    for (index i = 0; i < thin_.cells.size(); ++i) {
      const cluster<Dim>& own = thin_.cells[i];
      if (i >= thin_.bulk_count) {
        data_.cells[i] = {
            vec_cast<Real>(found_.origin - vec_cast<double>(data_.origin) + own.place * spacing), 0,
            true, true, static_cast<std::uint16_t>(own.group)};
      }
      const double share = i < thin_.bulk_count ? bulk_volume / thin_.bulk_count : own.volume;
      data_.cells[i].relative_volume = static_cast<Real>(share * thin_.cells.size() / volume);
    }

    // A modulus of 1 gives a stiffness of Dim V / sum of |d|^2: see docs/math/lattice-stiffness.md.
    double sum = 0;
    double grid_sum = 0;
    for (const lattice_joint& joint : data_.joints) {
      const point<Dim> d = thin_.cells[joint.b].place - thin_.cells[joint.a].place;
      sum += dot(d, d);
      grid_sum += joint.bending > 0 ? 0 : dot(d, d);
    }
    for (lattice_joint& joint : data_.joints) {
      const double stiffness = joint.bending > 0 ? static_cast<double>(joint.stiffness_ratio)
                                                 : Dim * bulk_volume / grid_sum;
      joint.stiffness_ratio = static_cast<float>(stiffness * sum / (Dim * volume));
      joint.bending *= static_cast<float>(spacing * spacing);
    }
    return true;
  }

 private:
  bool is_cell(index at) const { return at != no_index && nodes_[at].kept; }

  /// Whether a node with that flag lies within `reach` spacings.
  bool is_near(const point<Dim>& place, double reach, bool node<Dim>::*flag) const {
    const auto has_flag = [&](const site<Dim>& at) {
      const index i = found_.nodes.find(at);
      return i != no_index && nodes_[i].*flag;
    };
    bool is_found = has_flag(sites_.site_near(place));
    for (const double radius : {sites_.spacing, reach * sites_.spacing}) {
      if (is_found) break;
      const bounds<Dim, int> range = sites_.range_of(bounds_around(place, radius));
      sites_.each_site(range.lower, range.upper, [&](const site<Dim>& at) {
        is_found = is_found || (length(sites_.position(at) - place) < radius && has_flag(at));
      });
    }
    return is_found;
  }

  /// Whether nodes outside the tiles connect tiles that would otherwise be apart. Kept nodes come
  /// first in `pieces`, so that a piece that has one has one for its root.
  bool has_neck(disjoint_sets& pieces) const {
    const index count = nodes_.size();
    const auto member = [&](index at) { return is_cell(at) ? at : count + at; };
    for (const bool through_any : {false, true}) {
      for (index i = 0; i < count; ++i) {
        for (const index next : nodes_[i].neighbours) {
          if (next > i || !(through_any || (is_cell(i) && is_cell(next)))) continue;
          const bool both_tiled =
              maximum(pieces.root(member(i)), pieces.root(member(next))) < count;
          if (pieces.merge(member(i), member(next)) && through_any && both_tiled) return true;
        }
      }
    }
    return false;
  }

  /// Numbers the nodes that have that flag, and joins those that are neighbours.
  bool join_neighbours(bool node<Dim>::*flag) {
    data_.joints.clear();
    if (!cell_of_.resize(nodes_.size()) || !data_.joints.reserve(nodes_.size() * sites_.directions))
      return false;
    for (index i = 0, count = 0; i < nodes_.size(); ++i)
      cell_of_[i] = nodes_[i].*flag ? count++ : no_index;
    for (index a = 0; a < nodes_.size(); ++a) {
      for (index direction = 0; direction < sites_.directions && nodes_[a].*flag; ++direction) {
        const index b = nodes_[a].neighbours[direction];
        if (b != no_index && nodes_[b].*flag)
          data_.joints.push_reserved({cell_of_[a], cell_of_[b], 1});
      }
    }
    return true;
  }

  /// Spreads from each cell a hop at a time. A cell reached only by a detour is on the other side
  /// of a gap, and is not joined.
  bool add_long_joints() {
    buffer<index> seen_from(found_.memory());
    bool room = seen_from.assign(nodes_.size(), no_index);
    std::array<index, 147> reached{};  // A close-packed cell, and all within three hops.
    for (index a = 0; a < nodes_.size() && room; ++a) {
      if (!is_cell(a)) continue;
      reached[0] = seen_from[a] = a;
      for (index hops = 1, head = 0, count = 1; hops <= static_cast<index>(data_.reach); ++hops) {
        for (const index end = count; head < end; ++head) {
          for (const index b : nodes_[reached[head]].neighbours) {
            if (!is_cell(b) || seen_from[b] == a) continue;
            seen_from[b] = a;
            reached[count++] = b;
            if (hops > 1 && b > a &&
                sites_.hops(found_.nodes.keys[b] - found_.nodes.keys[a]) == hops)
              room = room && data_.joints.push({cell_of_[a], cell_of_[b], hops});
          }
        }
      }
    }
    return room;
  }

  /// Calls `visit(shape, corners)` for each tile whose sides are all open.
  template <class Visit>
  void each_whole_tile(Visit visit) const {
    for (const tile<Dim>& shape : tiles_of(sites_)) {
      const tile_sides sides = sides_of(shape);
      for (index first = 0; first < nodes_.size(); ++first) {
        std::array<index, 8> corners{first};
        bool whole = true;
        for (index i = 0; i < sides.count && whole; ++i) {
          const auto [from, direction, to] = sides.list[i];
          corners[to] = nodes_[corners[from]].neighbours[direction];
          whole = corners[to] != no_index;
        }
        if (whole) visit(shape, std::span(corners).first(shape.corner_count));
      }
    }
  }

  /// Each is a corner, a direction and a later corner, ordered to reach every corner in turn.
  struct tile_sides {
    index count = 0;
    std::array<std::array<index, 3>, 12> list{};
  };

  tile_sides sides_of(const tile<Dim>& shape) const {
    tile_sides sides;
    for (index to = 1; to < shape.corner_count; ++to) {
      for (index from = 0; from < to; ++from) {
        const site<Dim> step = in_dimension<Dim>(shape.corners[to] - shape.corners[from]);
        for (index direction = 0; direction < 2 * sites_.directions; ++direction) {
          if (sites_.steps[direction] == step) sides.list[sides.count++] = {from, direction, to};
        }
      }
    }
    return sides;
  }

  sampled_region<Dim>& found_;
  const site_grid<Dim>& sites_;
  buffer<node<Dim>>& nodes_;
  lattice_data<Dim, Real>& data_;
  thin_parts<Dim> thin_;
  buffer<index> cell_of_{found_.memory()};  ///< By node, or no_index.
};

/// Half the number of sites within `reach` hops of one.
template <int Dim>
index joints_a_cell(grid kind, int reach) {
  constexpr std::array<index, 3> staggered =
      Dim == 2 ? std::array{3U, 9U, 18U} : std::array{6U, 27U, 73U};
  constexpr std::array<index, 3> straight =
      Dim == 2 ? std::array{2U, 6U, 12U} : std::array{3U, 12U, 31U};
  return (kind == grid::hexagon ? staggered : straight)[static_cast<index>(reach - 1)];
}

template <class Real>
status validate(const lattice_def<Real>& def) {
  return require(
      {{def.grid == grid::hexagon || def.grid == grid::square, "grid must be a jounce::grid"},
       {is_size(def.spacing), "spacing must be positive, from limits::smallest to limits::largest"},
       {def.reach >= 1 && def.reach <= limits::reach, "reach must be from 1 to 3"},
       {is_mass(def.cell_mass),
        "cell_mass must be positive, from limits::lightest to limits::heaviest"},
       {is_non_negative(def.total_mass), "total_mass must be positive, or 0 for unset"},
       {is_non_negative(def.density), "density must be positive, or 0 for unset"},
       {def.total_mass == 0 || def.density == 0, "set total_mass or density, not both"}});
}

template <class Region, int Dim, class Real>
result<lattice<Dim, Real>> build_lattice(const Region& region, double surface,
                                         sampled_region<Dim>& found, const lattice_def<Real>& def) {
  const allocator& memory = found.memory();
  // Moments of inertia over mass and spacing squared: of a hexagon, a rhombic dodecahedron, and a
  // square or cube.
  const double gyration = def.grid == grid::square ? 1.0 / 6 : Dim == 2 ? 5.0 / 36 : 1.0 / 8;
  lattice_data<Dim, Real> data{.cells = buffer<lattice_cell<Dim, Real>>(memory),
                               .joints = buffer<lattice_joint>(memory),
                               .simplices = buffer<simplex<Dim>>(memory),
                               .origin = vec_cast<Real>(found.origin),
                               .spacing = def.spacing,
                               .cell_radius = def.spacing * static_cast<Real>(0.55),
                               .cell_gyration = squared(def.spacing) * static_cast<Real>(gyration),
                               .grid = def.grid,
                               .reach = def.reach,
                               .surfels = buffer<surfel<Dim, Real>>(memory),
                               .surfaces = buffer<cell_surface<Real>>(memory)};

  lattice_builder<Dim, Real> builder(found, data);
  if (!builder.add_tiles()) return no_memory;
  if constexpr (!requires { region.cells; }) {
    if (const status added = builder.add_thin_parts(region, surface); !added) return added.error();
  }
  if (!builder.add_grid_cells(joints_a_cell<Dim>(def.grid, def.reach)) || !builder.add_thin_cells())
    return no_memory;
  if (data.cells.empty())
    return error{error_code::bad_value,
                 "no part of the region is two cells long: lower the spacing"};
  data.volume = static_cast<Real>(found.volume);
  if (found.volume < 1e-6 * found.sites.cell_volume())
    return error{error_code::bad_value, "the region has no area or volume"};

  const double total =
      static_cast<double>(def.total_mass) + static_cast<double>(def.density) * found.volume;
  const Real mass = total > 0 ? static_cast<Real>(total / data.cells.size()) : def.cell_mass;
  if (!is_mass(mass)) {
    return error{error_code::bad_value, "total_mass or density gives a cell mass out of range"};
  }
  for (lattice_cell<Dim, Real>& cell : data.cells)
    cell.mass =
        clamped(mass * cell.relative_volume, Real(limits::lightest), Real(limits::heaviest));
  if (!surface_builder<Dim, Real>(found, data).build(region)) return no_memory;
  data.has_total_mass = def.total_mass > 0;
  data.is_block = requires {
    region.cells;
  };
  return lattice<Dim, Real>(std::move(data));
}

template <class Region, int Dim, class Real>
result<lattice<Dim, Real>> fill_region(const Region& region, sampled_region<Dim>& found,
                                       const lattice_def<Real>& def) {
  if constexpr (!has_facets<Region>) {
    const status sampled = sample_region(region, found);
    return sampled ? build_lattice(region, 0, found, def) : sampled.error();
  } else {
    result<extent<Dim>> area = checked_bounds(region);
    if (!area) return area.error();
    const double spacing = found.sites.spacing;
    if (is_too_wide(*area, spacing)) return too_wide;
    double surface = 0;
    each_facet(region, [&](const facet<Dim>& each) {
      surface += measure(each) * spacing / product(splat<Dim>(spacing));
    });
    if (surface > 16.0 * limits::cells) return too_much_surface;
    const auto fill = [&](const auto& closed) {
      const status sampled = sample_region(closed, *area, found);
      return sampled ? build_lattice(closed, surface, found, def) : sampled.error();
    };
    if constexpr (Dim == 2) {
      return fill(region);
    } else {
      closed_mesh mesh(found.memory());
      if (!mesh.build(region, *area, spacing)) return no_memory;
      if (mesh.faces.empty() && mesh.sheets.empty())
        return error{error_code::bad_value, "the mesh's triangles have no area"};
      if (!mesh.faces.empty())
        area = facet_bounds(mesh, "");  // Loose triangles do not move the grid.
      return fill(mesh);
    }
  }
}

}  // namespace detail::tiling

/// Fills one of the regions in regions.hpp with cells.
///
/// Cells lie on the grid where the region is over two spacings thick, and are neighbours only if
/// the straight line between them stays in the region. Thinner limbs, ropes and sheets get cells
/// along their middle, with the mass and stiffness that their thickness gives. A speck gets none.
template <detail::is_region Region>
[[nodiscard]] result<lattice<detail::dim_of<Region>, detail::real_of<Region>>> make_lattice(
    const Region& region, const lattice_def<detail::real_of<Region>>& def,
    const allocator& memory = {}) {
  constexpr int dim = detail::dim_of<Region>;
  if (const status valid = detail::tiling::validate(def); !valid) return valid.error();
  const std::uint32_t most_cells = detail::minimum(
      limits::cells, limits::joints / detail::tiling::joints_a_cell<dim>(def.grid, def.reach));
  detail::tiling::sampled_region<dim> found{.sites = {def.grid, static_cast<double>(def.spacing)},
                                            .most_cells = static_cast<double>(most_cells),
                                            .nodes = decltype(found.nodes)(memory)};
  return detail::tiling::fill_region(region, found, def);
}

/// Fills the polygon whose corners are `points`, an array of any 2D vector type.
template <class Points, class Outline = detail::outline_of<Points>>
[[nodiscard]] result<lattice<2, detail::real_of<Outline>>> make_lattice(
    const Points& points, const lattice_def<detail::real_of<Outline>>& def,
    const allocator& memory = {}) {
  return make_lattice(Outline{.points = points}, def, memory);
}

}  // namespace jounce::inline JOUNCE_ISA
