/// \file
/// Lays a grid over each kind of region, and finds which neighbouring sites see each other through
/// it.
#pragma once

#include <cstdint>

#include <jounce/lattice/closed_mesh.hpp>

namespace jounce::inline JOUNCE_ISA::detail::tiling {

/// A site that is inside the region.
template <int Dim>
struct node {
  /// By step: those to which the line stays in the region, or no_index.
  std::array<index, 2 * site_grid<Dim>::most_directions> neighbours{};
  index group = 0;
  float group_distance = 1e30F;  ///< To the face that gave the group.
  std::uint8_t within = 0;       ///< How many of the scanned lines through it have it inside.
  std::uint8_t open = 0;         ///< A bit for each direction in which such a line goes on.
  bool kept = false;             ///< Whether it becomes a cell.
  std::uint8_t tiles = 0;        ///< How many whole ones it is a corner of.
  bool inner = false;            ///< Whether those surround it.
  bool bulk = false;             ///< Whether it shares a tile with an inner node.
};

/// Which sites of a grid are inside a region, and which neighbours it links.
template <int Dim>
struct sampled_region {
  site_grid<Dim> sites;
  double most_cells = 0;              ///< That the limits allow at this reach.
  sparse_grid<Dim, node<Dim>> nodes;  ///< In the order of cells.
  double volume = 0;
  point<Dim> origin{};

  const allocator& memory() const { return nodes.keys.memory(); }
  bool is_too_large() const { return volume / sites.cell_volume() > most_cells; }

  /// For a region of which every site within `area` will be visited.
  status cover(const result<extent<Dim>>& area, bool odd_rows = false) {
    if (!area) return area.error();
    if (is_too_large()) return too_many_cells;
    if (product(area->upper - area->lower + splat<Dim>(3 * sites.spacing)) / sites.cell_volume() >
        16.0 * limits::cells)
      return error{error_code::over_limit,
                   "the region's bounds hold over 16 times limits::cells: raise the spacing"};
    origin = (area->lower + area->upper) / 2.0;
    return centre_in(sites, *area, odd_rows);
  }

  status add(const site<Dim>& at) {
    if (nodes.keys.size() >= most_cells) return too_many_cells;
    return nodes.add(at) ? status{} : no_memory;
  }

  /// Links, both ways, the neighbours `a` and `b` for which `is_open(a, b, direction)`.
  template <class Test>
  void link(Test is_open) {
    for (node<Dim>& each : nodes.values) each.neighbours.fill(no_index);
    for (index a = 0; a < nodes.keys.size(); ++a) {
      auto& neighbours = nodes.values[a].neighbours;
      for (index direction = 0; direction < sites.directions; ++direction) {
        const index b = nodes.find(nodes.keys[a] + sites.steps[direction]);
        if (b == no_index || !is_open(a, b, direction)) continue;
        neighbours[direction] = b;
        nodes.values[b].neighbours[sites.directions + direction] = a;
      }
    }
  }

  template <class Inside, class Open>
  status fill(Inside is_inside, Open is_open) {
    status added;
    sites.each_site({}, sites.last, [&](const site<Dim>& at) {
      if (added && is_inside(sites.position(at))) added = add(at);
    });
    if (added) link(is_open);
    return added;
  }
};

inline constexpr auto always = [](const auto&...) { return true; };

template <int Dim, class Real>
status sample_region(const block_region<Dim, Real>& block, sampled_region<Dim>& found) {
  site<Dim> cells;
  for (int axis = 0; axis < Dim; ++axis) cells[axis] = block.cells[static_cast<index>(axis)];
  if (least(cells) < 1) return error{error_code::bad_value, "cells must be positive"};
  if (product(vec_cast<double>(cells)) > found.most_cells) return too_many_cells;
  found.sites.last = cells * 2 - splat<Dim>(1);
  found.sites.last.y = cells.y - 1;
  found.volume = product(cells) * found.sites.cell_volume();
  const status filled = found.fill(always, always);
  for (node<Dim>& each : found.nodes.values) each.kept = true;
  return filled;
}

template <int Dim, class Real>
status sample_region(const box_region<Dim, Real>& box, sampled_region<Dim>& found) {
  found.volume = product(vec_cast<double>(box.half_extents) * 2.0);
  const status made = found.cover(checked_bounds(box));
  return made ? found.fill(always, always) : made;
}

template <int Dim, class Real>
status sample_region(const ball_region<Dim, Real>& ball, sampled_region<Dim>& found) {
  const auto radius = static_cast<double>(ball.radius);
  found.volume = pi<double> * radius * radius * (Dim == 2 ? 1 : radius * 4 / 3);
  if (const status made = found.cover(checked_bounds(ball), true); !made) return made;
  const double reach = radius - 1e-3 * found.sites.spacing;
  return found.fill([&](const point<Dim>& p) { return length(p - found.origin) < reach; }, always);
}

/// The next of a sequence of points that spread evenly over the unit cube, and line up with no
/// face: multiples of irrational strides, wrapped.
template <int Dim>
point<Dim> next_scattered(point<Dim> share) {
  share += in_dimension<Dim>(Dim == 2 ? point<3>{0.7548776662, 0.5698402910}
                                      : point<3>{0.8191725134, 0.6710436067, 0.5497004779});
  return share - vec_cast<double>(vec_cast<int>(share));
}

/// Where the line from a point inside to one outside leaves, by bisection.
template <int Dim, class Test>
point<Dim> crossing_between(point<Dim> inside, point<Dim> outside, Test is_inside) {
  for (int i = 0; i < (Dim == 2 ? 16 : 8); ++i) {
    const point<Dim> middle = (inside + outside) / 2.0;
    (is_inside(middle) ? inside : outside) = middle;
  }
  return inside;
}

/// Calls `visit(point, volume)` for those of some scattered points that are inside.
template <int Dim, class Real, class Test, class Visit>
void each_hit(const inside_region<Dim, Real, Test>& region, const site_grid<Dim>& sites,
              Visit visit) {
  const point<Dim> lower = vec_cast<double>(region.bounds.lower);
  const point<Dim> size = vec_cast<double>(region.bounds.upper) - lower;
  const int samples = (1 << 17) + 8 * product(sites.count_along());
  point<Dim> share;
  for (int i = 0; i < samples; ++i) {
    share = next_scattered(share);
    const point<Dim> place = lower + times(share, size);
    if (region.inside(vec_cast<Real>(place))) visit(place, product(size) / samples);
  }
}

template <int Dim, class Real, class Test>
status sample_region(const inside_region<Dim, Real, Test>& region, sampled_region<Dim>& found) {
  if (const status made = found.cover(checked_bounds(region)); !made) return made;
  const site_grid<Dim>& sites = found.sites;
  each_hit(region, sites, [&](const point<Dim>&, double volume) { found.volume += volume; });
  const auto is_inside = [&](const point<Dim>& place) -> bool {
    return region.inside(vec_cast<Real>(place));
  };
  return found.fill(is_inside, [&](index from, index, index direction) {
    const point<Dim> start = sites.position(found.nodes.keys[from]);
    const point<Dim> eighth = sites.offset(sites.steps[direction]) / 8.0;
    for (int i = 1; i < 8; ++i) {
      if (!is_inside(start + eighth * i)) return false;
    }
    return true;
  });
}

/// The node at `x` in a stretch takes the group of the nearest face that it sees from behind.
inline void take_group(const closed_mesh& mesh, std::span<const crossing> stretch, int x,
                       node<3>& here) {
  const auto next = std::partition_point(stretch.begin(), stretch.end(),
                                         [&](const crossing& c) { return c.x < x; });
  for (const crossing& face : {next[-1], next[0]}) {
    const auto distance = static_cast<float>(absolute(face.x - x));
    const index group = mesh.faces[face.source].group;
    if ((face.turn == stretch[0].turn) != (face.x < x) || group == no_index ||
        distance >= here.group_distance)
      continue;
    here.group = group;
    here.group_distance = distance;
  }
}

/// Outlines, masks and meshes: scans the grid's own lines, one direction at a time. A site is
/// inside if it is well within a stretch in each, and a link is open if one stretch holds both
/// ends.
template <class Region, int Dim>
status sample_region(const Region& region, const extent<Dim>& area, sampled_region<Dim>& found) {
  constexpr double clearance = 2e-3;  // A site nearer than this to the boundary is outside.
  const site_grid<Dim>& sites = found.sites;
  found.origin = (area.lower + area.upper) / 2.0;
  status done = centre_in(found.sites, area, false);
  if (!done) return done;
  if (!scan_volume(region, area, sites, found.memory(), found.volume)) return no_memory;
  if (found.is_too_large()) return too_many_cells;

  for (index direction = 0; direction < sites.directions && done; ++direction) {
    const site<Dim> step = sites.steps[direction];
    const int along = step.y == 1 ? 1 : step.x == 1 ? 0 : 2;
    const auto to_scan = [&](const point<Dim>& place) {
      point<Dim> at = sites.coordinates(place);
      const double distance = at[along];
      at -= vec_cast<double>(step) * distance;
      at[along] = at.x;
      at.x = distance;
      // Just off the grid, where no seam or corner of a symmetric shape lies.
      return at + in_dimension<Dim>(point<3>{0, 1.37e-4, 0.59e-4});
    };
    const auto mark = [&](std::span<const crossing> stretch) {
      site<Dim> line = in_dimension<Dim>(site<3>{0, stretch[0].y, stretch[0].z});
      std::swap(line.x, line[along]);
      const int end = floor_to_int(stretch.back().x - clearance);
      for (int i = ceil_to_int(stretch[0].x + clearance); i <= end && done; ++i) {
        const site<Dim> at = line + step * i;
        if (direction == 0 && sites.holds(at)) done = found.add(at);  // They come in order.
        const index number = found.nodes.find(at);
        if (number == no_index) continue;
        node<Dim>& here = found.nodes.values[number];
        ++here.within;
        here.open |= static_cast<std::uint8_t>((i < end ? 1U : 0U) << direction);
        if constexpr (Dim == 3) take_group(region, stretch, i, here);
      }
    };
    if (!scan(region, found.memory(), to_scan, mark)) return no_memory;
  }
  const buffer<node<Dim>>& nodes = found.nodes.values;
  found.link([&](index a, index b, index direction) {
    return minimum(nodes[a].within, nodes[b].within) == sites.directions &&
           (nodes[a].open >> direction & 1) != 0;
  });
  return done;
}

}  // namespace jounce::inline JOUNCE_ISA::detail::tiling
