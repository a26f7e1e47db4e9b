/// \file
/// The bounds of each kind of region as it is drawn, and in 2D its edges.
#pragma once

#include <jounce/lattice/sampled_region.hpp>
#include <jounce/lattice/site_grid.hpp>
#include <jounce/math/rotation.hpp>

namespace jounce::inline JOUNCE_ISA::detail::tiling {

/// A block's surface is the box half a step outside its outermost cells.
template <int Dim, class Real>
result<extent<Dim>> skin_bounds(const block_region<Dim, Real>& block, const site_grid<Dim>& sites) {
  const double overhang = sites.staggered && block.cells[1] > 1 ? 0 : 0.5;
  extent<Dim> box;
  for (int axis = 0; axis < Dim; ++axis) {
    const int count = block.cells[static_cast<index>(axis)];
    if (count < 1) return error{error_code::bad_value, "cells must be positive"};
    box.lower[axis] = axis == 1 ? -sites.unit.y / 2 : -sites.unit.x;
    box.upper[axis] = axis == 1 ? (count - 0.5) * sites.unit.y : (count - overhang) * sites.spacing;
  }
  return box;
}
template <class Region, int Dim>
result<extent<Dim>> skin_bounds(const Region& region, const site_grid<Dim>& /*sites*/) {
  return checked_bounds(region);
}

/// Outlines and masks have their own edges. Boxes and blocks have those of their bounds.
template <class Region, class Visit>
void trace(const Region& region, const extent<2>& area, double /*spacing*/, Visit visit) {
  if constexpr (has_facets<Region>) {
    each_facet(region, visit);
  } else {
    for (const point<2> corner :
         {point<2>{area.lower.x, area.upper.y}, {area.upper.x, area.lower.y}}) {
      visit(facet<2>{area.lower, corner});
      visit(facet<2>{corner, area.upper});
    }
  }
}

template <class Real, class Visit>
void trace(const ball_region<2, Real>& disc, const extent<2>& /*area*/, double spacing,
           Visit visit) {
  const auto radius = static_cast<double>(disc.radius);
  const int sides = 4 * maximum(16, ceil_to_int(2 * radius / spacing));
  const auto corner = [&](int i) {
    const auto turn = rotation<2, double>::by(2 * pi<double> * (i % sides) / sides);
    return vec_cast<double>(disc.centre) + turn * point<2>{radius, 0};
  };
  for (int i = 0; i < sides; ++i) visit(facet<2>{corner(i), corner(i + 1)});
}

/// Marching squares, an eighth of a spacing wide, with each crossing found by bisection.
template <class Real, class Test, class Visit>
void trace(const inside_region<2, Real, Test>& region, const extent<2>& area, double spacing,
           Visit visit) {
  const double step = spacing / 8;
  const auto place = [&](site<2> at) {
    return area.lower + (vec_cast<double>(at) - splat<2>(0.5)) * step;
  };
  const auto is_inside = [&](const point<2>& p) {
    return overlap(area, {p, p}) && region.inside(vec_cast<Real>(p));
  };
  const point<2> size = (area.upper - area.lower) / step;
  for (int y = 0; y <= ceil_to_int(size.y); ++y) {
    std::array<bool, 4> inside{};
    for (int x = 0; x <= ceil_to_int(size.x); ++x) {
      const std::array corners{place({x, y}), place({x + 1, y}), place({x + 1, y + 1}),
                               place({x, y + 1})};
      inside = {inside[1], is_inside(corners[1]), is_inside(corners[2]), inside[2]};
      facet<2> edge;
      for (index i = 0, ends = 0; i < 4; ++i) {
        const index next = (i + 1) % 4;
        if (inside[i] == inside[next]) continue;
        edge[ends++ % 2] = inside[i] ? crossing_between(corners[i], corners[next], is_inside)
                                     : crossing_between(corners[next], corners[i], is_inside);
        if (ends % 2 == 0) visit(edge);
      }
    }
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail::tiling
