/// \file
/// Turns each kind of region into dense clouds of points: through its volume, and on its surface.
#pragma once

#include <jounce/lattice/sampled_region.hpp>

namespace jounce::inline JOUNCE_ISA::detail::tiling {

template <int Dim>
struct sample {
  point<Dim> place{};
  double volume = 0;
  double thickness = 0;    ///< Of a sheet.
  index group = no_index;  ///< Known only on the surface.
};

/// Calls `visit(point, measure)` at points up to `step` apart over a facet.
template <int Dim, class Visit>
void each_point_on(facet<Dim> f, double step, Visit visit) {
  // Rows lie parallel to the shortest side, so a sliver has one point in each.
  for (int turn = 0; Dim == 3 && turn < 2; ++turn) {
    if (length(f[Dim - 1] - f[1]) > minimum(length(f[1] - f[0]), length(f[Dim - 1] - f[0])))
      std::rotate(f.begin(), f.begin() + 1, f.end());
  }
  const point<Dim> base = f[Dim - 1] - f[1];
  const double whole = measure(f);
  const int rows = 1 + floor_to_int(maximum(length(f[1] - f[0]), length(f[Dim - 1] - f[0])) / step);
  for (int row = 0; row < rows; ++row) {
    const double u = (row + 0.5) / rows;
    const int count = 1 + floor_to_int(u * length(base) / step);
    for (int i = 0; i < count; ++i)
      visit(f[0] + (f[1] - f[0] + base * ((i + 0.5) / count)) * u,
            whole * (Dim == 2 ? 1 : 2 * u) / rows / count);
  }
}

/// Points on the boundary, which find a part however thin. Only a sheet's carry volume.
template <class Region, int Dim, class Visit>
void each_surface_sample(const Region& region, const site_grid<Dim>& sites, double step,
                         Visit visit) {
  const auto cover = [&](const facet<Dim>& corners, double thickness, index group) {
    each_point_on<Dim>(corners, step, [&](const point<Dim>& place, double area) {
      visit(sample<Dim>{place, area * thickness, thickness, group});
    });
  };
  if constexpr (std::is_same_v<Region, closed_mesh>) {
    for (const auto& each : region.faces) {
      if (each.group != no_index) cover(region.corners_of(each), 0, each.group);
    }
    for (const auto& each : region.sheets)
      cover(region.corners_of(each), region.sheet_thickness, each.group);
  } else if constexpr (has_facets<Region>) {
    each_facet(region, [&](const facet<Dim>& corners) { cover(corners, 0, 0); });
  } else if constexpr (requires { region.inside; }) {
    each_hit(region, sites, [&](const point<Dim>& place, double) { visit(sample<Dim>{place}); });
  }
}

/// Points about `pitch` apart through the inside. False when out of memory.
template <class Region, int Dim, class Visit>
bool each_inner_sample(const Region& region, const sampled_region<Dim>& found, double pitch,
                       Visit visit) {
  const double cube = product(splat<Dim>(pitch));
  if constexpr (has_facets<Region>) {
    const auto to_scan = [&](const point<Dim>& p) {
      return slanted<Dim>() * ((p - found.origin) / pitch);
    };
    const rotation<Dim, double> back = inverse(slanted<Dim>());
    return scan(region, found.memory(), to_scan, [&](std::span<const crossing> stretch) {
      const double chord = stretch.back().x - stretch[0].x;
      const int count = ceil_to_int(chord - 1e-4);  // None between a face and a cap that cancel.
      for (int i = 0; i < count; ++i) {
        const point<3> at{stretch[0].x + chord * (i + 0.5) / count, 1.0 * stretch[0].y,
                          1.0 * stretch[0].z};
        visit(
            sample<Dim>{found.origin + back * in_dimension<Dim>(at) * pitch, cube * chord / count});
      }
    });
  } else if constexpr (requires { region.inside; }) {
    // One point in each small cube, by blocks that spread from the hits for as long as they meet
    // more.
    constexpr int side = 4;
    const extent<Dim> area = *checked_bounds(region);
    sparse_grid<Dim, bool> blocks(found.memory());
    bool room = true;
    each_hit(region, found.sites, [&](const point<Dim>& place, double) {
      room = room && blocks.add(floor_to_site((place - area.lower) / (side * pitch)));
    });
    point<Dim> jitter;
    for (index i = 0; i < blocks.keys.size() && room; ++i) {
      const site<Dim> block = blocks.keys[i];
      bool met = false;
      each_between(block * side, block * side + splat<Dim>(side - 1), [&](const site<Dim>& at) {
        jitter = next_scattered(jitter);
        const point<Dim> place = area.lower + (vec_cast<double>(at) + jitter) * pitch;
        if (!overlap(area, {place, place}) || !region.inside(vec_cast<real_of<Region>>(place)))
          return;
        visit(sample<Dim>{place, cube});
        met = true;
      });
      if (met) each_around(block, [&](const site<Dim>& next) { room = room && blocks.add(next); });
    }
    return room;
  } else if constexpr (requires { region.half_extents; }) {
    const point<Dim> half = vec_cast<double>(region.half_extents);
    const site<Dim> last = maximum(floor_to_site(half * (2 / pitch)), splat<Dim>(6));
    point<Dim> step;
    for (int axis = 0; axis < Dim; ++axis) step[axis] = 2 * half[axis] / (last[axis] + 1);
    each_between({}, last, [&](const site<Dim>& at) {
      visit(sample<Dim>{found.origin - half + times(vec_cast<double>(at) + splat<Dim>(0.5), step),
                        product(step)});
    });
  }
  return true;
}

/// Calls `visit(point, inside)` for points close together on the true surface, each with a point a
/// little way into the solid behind it. False when out of memory.
template <has_facets Region, int Dim, class Visit>
bool each_boundary_point(const Region& region, const sampled_region<Dim>& found, Visit visit) {
  const double spacing = found.sites.spacing;
  const double pitch = spacing / (Dim == 2 ? 8 : 4);
  buffer<facet<Dim>> facets(found.memory());
  bool room = true;
  each_facet(region, [&](const facet<Dim>& each) { room = room && facets.push(each); });

  // Lines miss sharp corners and edges, so those near a crossing are added.
  const auto visit_with_rim = [&](const point<Dim>& place, const point<Dim>& inside,
                                  const facet<Dim>& corners) {
    visit(place, inside);
    for (index i = 0; i < Dim; ++i) {
      const point<Dim> side = corners[(i + 1) % Dim] - corners[i];
      const point<Dim> foot = corners[i] + side * clamped(dot(place - corners[i], side) *
                                                              inverse_or_zero(dot(side, side)),
                                                          0.0, 1.0);
      if (length(corners[i] - place) < minimum(length(side), (Dim == 2 ? 2 : 4) * pitch))
        visit(corners[i], inside);
      if (Dim == 3 && length(side) > 2 * pitch && length(foot - place) < pitch) visit(foot, inside);
    }
  };
  for (int axis = 0; axis < Dim && room; ++axis) {
    const auto swapped = [&](point<Dim> p) {
      std::swap(p.x, p[axis]);
      return p;
    };
    const auto to_scan = [&](const point<Dim>& p) {
      return swapped(slanted<Dim>() * ((p - found.origin) / pitch));
    };
    room = scan(region, found.memory(), to_scan, [&](std::span<const crossing> stretch) {
      const auto at = [&](double x) {
        return found.origin +
               inverse(slanted<Dim>()) *
                   swapped(in_dimension<Dim>(point<3>{x, 1.0 * stretch[0].y, 1.0 * stretch[0].z})) *
                   pitch;
      };
      const double inward = minimum((stretch.back().x - stretch[0].x) / 2, 0.6 * spacing / pitch);
      if (inward < 1e-4) return;
      visit_with_rim(at(stretch[0].x), at(stretch[0].x + inward), facets[stretch[0].source]);
      visit_with_rim(at(stretch.back().x), at(stretch.back().x - inward),
                     facets[stretch.back().source]);
    });
  }
  if constexpr (Dim == 3) {
    for (const closed_mesh::face& each : region.sheets) {
      const facet<3> corners = region.corners_of(each);
      const point<3> side =
          normalized(area_vector(corners)) * maximum(region.sheet_thickness / 2, 0.05 * spacing);
      each_point_on<3>(corners, pitch, [&](const point<3>& place, double) {
        visit(place + side, place);
        visit(place - side, place);
        visit_with_rim(place, place, corners);
      });
    }
  }
  return room;
}

/// By bisection along the lines of a fine grid, in blocks a spacing wide. They start round the
/// outer nodes, and spread for as long as they meet the surface.
template <int Dim, class Real, class Test, class Visit>
bool each_boundary_point(const inside_region<Dim, Real, Test>& region,
                         const sampled_region<Dim>& found, Visit visit) {
  constexpr int side = Dim == 2 ? 10 : 4;
  const double pitch = found.sites.spacing / side;
  const extent<Dim> area = *checked_bounds(region);
  const auto is_inside = [&](const point<Dim>& p) {
    return overlap(area, {p, p}) && region.inside(vec_cast<Real>(p));
  };
  const point<Dim> corner = area.lower - splat<Dim>(0.37 * pitch);
  sparse_grid<Dim, bool> blocks(found.memory());
  bool room = true;
  const auto add_around = [&](const site<Dim>& block) {
    each_around(block, [&](const site<Dim>& next) { room = room && blocks.add(next); });
  };
  for (index i = 0; i < found.nodes.keys.size(); ++i) {
    if (!found.nodes.values[i].inner)
      add_around(floor_to_site((found.sites.position(found.nodes.keys[i]) - corner) /
                               found.sites.spacing));
  }
  if (blocks.keys.empty())
    each_hit(region, found.sites, [&](const point<Dim>& place, double) {
      room = room && blocks.add(floor_to_site((place - corner) / found.sites.spacing));
    });
  for (index i = 0; i < blocks.keys.size() && room; ++i) {
    const site<Dim> block = blocks.keys[i];
    bool met = false;
    each_between(block * side, block * side + splat<Dim>(side - 1), [&](const site<Dim>& at) {
      const point<Dim> from = corner + vec_cast<double>(at) * pitch;
      const bool starts_inside = is_inside(from);
      for (int axis = 0; axis < Dim; ++axis) {
        point<Dim> inside = from;
        point<Dim> outside = from;
        (starts_inside ? outside : inside)[axis] += pitch;
        if (is_inside(starts_inside ? outside : inside) == starts_inside) continue;
        visit(crossing_between(inside, outside, is_inside), inside + (inside - outside));
        met = true;
      }
    });
    if (met) add_around(block);
  }
  return room;
}

}  // namespace jounce::inline JOUNCE_ISA::detail::tiling
