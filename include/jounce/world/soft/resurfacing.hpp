/// \file
/// Gives cells new surfels after a tear or a cut, and the pieces of a cut their shares of the mass.
/// Derivation: docs/math/surface.md.
#pragma once

#include <span>

#include <jounce/lattice/cell_hull.hpp>
#include <jounce/world/soft/building.hpp>
#include <jounce/world/soft/surface.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Over the spacing to the power Dim.
template <int Dim, class Real>
double grid_cell_volume(const lattice_instance<Dim, Real>& soft) {
  return soft.made.is_staggered ? square_root(Dim == 2 ? 0.75 : 0.5) : 1;
}

/// Appends the surfels that a cell has with its present joints, and with `cut` if that has a
/// normal. A lost neighbour leaves a face midway between them, unless a blade parted them: then the
/// cell takes over the neighbour's surface up to the blade. Needs room for most_surfels.
template <int Dim, class Real>
cell_surface<Real> resurface(lattice_instance<Dim, Real>& soft, const cut_face<Dim, Real>& cut) {
  using hull = tiling::cell_hull<Dim>;
  using point = vec<Dim, double>;
  const index cell = cut.cell;
  const auto spacing = static_cast<double>(soft.made.spacing);
  const auto in_spacings = [&](const vec<Dim, Real>& v) { return vec_cast<double>(v) / spacing; };
  const auto offset_of = [&](index other) {
    return in_spacings(soft.cells[other].rest - soft.cells[cell].rest);
  };
  const auto plane_of = [&](const surfel<Dim, Real>& face, index owner) {
    const point at = offset_of(owner) + in_spacings(face.point);
    const point normal =
        vec_cast<double>(face.normal_under(soft.cells[cell].rest - soft.cells[owner].rest));
    const double depth =
        face.curvature > 0
            ? static_cast<double>(-face.height_of(soft.cells[cell].rest - soft.cells[owner].rest)) /
                  spacing
            : dot(at, normal);
    return typename hull::plane{normal, depth, static_cast<double>(face.curvature) * spacing,
                                face.origin};
  };

  hull made(maximum(static_cast<double>(soft.cells[cell].surface.reach) / spacing, 2.0));
  const auto each_neighbour = [&](index at, auto visit) {
    for (const bond& each : soft.neighbours(at)) {
      if (each.cell != no_index) visit(each.cell);
    }
  };
  tiling::short_list<index, 12> parted;
  for (const bond& each : soft.neighbours(cell)) {
    const link<Real>& ends = soft.joints.links[each.joint];
    if (each.cell == no_index)
      parted.add(soft.cell_at(ends.a == soft.slot(cell) ? ends.b : ends.a));
  }
  for (const index other : tiling::cells_around(cell, each_neighbour, offset_of)) {
    if (!parted.holds(other)) made.add_neighbour(offset_of(other));
  }

  tiling::short_list<typename hull::plane, most_surfels<Dim> + 1> faces;
  if (cut.normal != vec<Dim, Real>{})
    faces.add({vec_cast<double>(cut.normal), static_cast<double>(cut.depth) / spacing, 0,
               first_blade + soft.blade_count});
  for (const surfel<Dim, Real>& each : soft.surfels_of(cell)) {
    if (each.is_face && each.origin != torn_face) faces.add(plane_of(each, cell));
  }
  for (const auto& face : faces) made.add_face(face);

  for (const index lost : parted) {
    const auto parts_them = [&](const auto& face) {
      return face.origin >= first_blade && face.height_of(offset_of(lost)) > -0.25;
    };
    if (std::none_of(faces.begin(), faces.end(), parts_them)) {
      made.add_face(hull::bisector(offset_of(lost)));
    } else if (cut.normal != vec<Dim, Real>{} && parts_them(faces.items[0])) {
      for (const surfel<Dim, Real>& theirs : soft.surfels_of(lost)) {
        const auto face = plane_of(theirs, lost);
        const auto is_cut_off = [&](const surfel<Dim, Real>& own) {
          return face.height_of(in_spacings(own.point)) > hull::tolerance;
        };
        const std::span<const surfel<Dim, Real>> own = soft.surfels_of(cell);
        if (theirs.is_face && theirs.origin != torn_face && face.depth > 0 &&
            std::none_of(own.begin(), own.end(), is_cut_off))
          made.add_face(face);
      }
    }
  }
  return made.write(soft.surfels, spacing, grid_cell_volume(soft));
}

/// After a cut has split a soft body into `pieces`. Its cells weigh alike whatever their hulls
/// hold, so each piece's are scaled to give it its share by volume. Together they keep their mass
/// and momentum.
template <int Dim, class Real>
void share_mass(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                const world_settings<Dim, Real>& settings, std::span<const index> pieces) {
  const auto all = [&](auto visit) {
    for (const index piece : pieces) soft.each_cell(piece, visit);
  };
  const auto sums_of = [&](auto cells) {  // Of the mass, and of the mass that the hulls would hold.
    vec<2, double> sum;
    cells([&](index at) {
      const instance_cell<Dim, Real>& cell = soft.cells[at];
      const Real fill = cell.surface.count > 0 && !cell.is_thin ? cell.surface.volume : 1;
      sum += vec_cast<double>(vec<2, Real>{cell.mass, cell.mass * fill});
    });
    return sum;
  };
  const auto weight_of = [&](const vec<2, double>& sum) {
    return clamped(sum.y / sum.x, 0.5, 2.0);
  };
  double mass = 0;
  double weighted = 0;
  for (const index piece : pieces) {
    const vec<2, double> sum = sums_of(cells_of_component(soft, piece));
    mass += sum.x;
    weighted += sum.x * weight_of(sum);
  }

  const cluster<Dim, Real> before = measure(soft, bodies, all);
  for (const index piece : pieces) {
    const auto factor =
        static_cast<Real>(weight_of(sums_of(cells_of_component(soft, piece))) * mass / weighted);
    soft.each_cell(
        piece, [&](index cell) { soft.set_mass(cell, soft.cells[cell].mass * factor, bodies); });
    if (factor < number<Real>(0.95)) tune_component(soft, piece, bodies, settings);
  }
  soft.sum_components();
  const cluster<Dim, Real> after = measure(soft, bodies, all);
  add_velocity(soft, bodies, after.centre, after.response(before.momentum - after.momentum), all);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
