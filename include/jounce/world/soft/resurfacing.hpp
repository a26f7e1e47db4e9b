/// \file
/// Gives cells new surfels after a tear or a cut, and the pieces of a cut their shares of the mass.
/// Derivation: docs/math/surface.md.
#pragma once

#include <algorithm>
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

/// Whether a cell is exposed but has no surfels, as one that a tear has bared.
template <class Real>
bool is_ball(const cell_surface<Real>& surface) {
  return surface.count == 0 && surface.reach > 0;
}

/// Makes a cell's hull again from its surfels and joints. Lengths here are in spacings, at rest.
template <int Dim, class Real>
class hull_builder {
 public:
  using hull = tiling::cell_hull<Dim>;

  hull_builder(const lattice_instance<Dim, Real>& soft, index cell)
      : soft_(soft),
        cell_(cell),
        spacing_(static_cast<double>(soft.made.spacing)),
        reach_(clamped(static_cast<double>(soft.cells[cell].surface.reach) / spacing_, 1.0,
                       hull::farthest)) {}

  /// How far the hull, as it is, stands over a blade.
  [[nodiscard]] double height_over(const cut_face<Dim, Real>& blade) const {
    return hull::highest(bounded_by(cells_near(reach_), reach_).corners(), plane_of(blade));
  }

  /// A lost neighbour leaves a face midway between them, unless a blade parted them.
  [[nodiscard]] hull torn() const {
    hull made = walled_by(cells_near(reach_), reach_);
    const std::span<const surfel<Dim, Real>> own = soft_.surfels_of(cell_);
    for (const bond& each : soft_.neighbours(cell_)) {
      const point lost = offset_of(other_end(cell_, each));
      const auto parts_them = [&](const surfel<Dim, Real>& face) {
        return face.origin >= first_blade && plane_of(face, cell_).height_of(lost) > -bent_margin;
      };
      if (each.cell == no_index && std::none_of(own.begin(), own.end(), parts_them))
        made.add_face(hull::bisector(lost));
    }
    each_face(cell_, [&](const plane& face) { made.add_face(face); });
    return made;
  }

  /// Before the joints are severed: `parts(a, b)` says which will be. The hull grows as far as the
  /// blade, into the space of the cells that it loses.
  template <class Parts>
  [[nodiscard]] hull cut(const cut_face<Dim, Real>& face, Parts parts) const {
    const plane blade = plane_of(face);
    const auto is_parted = [&](const bond& each) { return parts(cell_, each.cell); };
    const std::span<const bond> bonds = soft_.neighbours(cell_);
    const bool can_grow =
        !is_ball(soft_.cells[cell_].surface) && std::any_of(bonds.begin(), bonds.end(), is_parted);
    const double limit = can_grow ? hull::farthest : minimum(reach_ + 0.5, hull::farthest);
    const auto behind_blade = [&](const cell_list& cells) {
      hull made = bounded_by(cells, limit);
      made.add_face(blade);
      return made;
    };
    double reach = 0;
    for (const point& corner : behind_blade(cells_near(0, parts)).corners())
      reach = maximum(reach, length(corner));
    const cell_list joined = cells_near(reach, parts);
    hull made = behind_blade(joined);
    const cell_list nearby = cells_near(reach);
    inherit_faces(made, nearby, [&](const plane& theirs) { return spares(theirs, blade, joined); });
    // It meets midway the cells that a tear has taken, and those of a slice too thin to hold.
    const auto face_towards = [&](index other) {
      const point at = offset_of(other);
      const double margin = length(at) < 1.25 ? bent_margin : 0;
      if (!made.is_beyond_blade(at, margin)) made.add_face(hull::bisector(at));
    };
    const auto face_tears_at = [&](index from) {
      for (const bond& each : soft_.neighbours(from)) {
        const index lost = each.cell == no_index ? other_end(from, each) : cell_;
        if (lost != cell_ && (from == cell_ || !nearby.holds(lost))) face_towards(lost);
      }
    };
    face_tears_at(cell_);
    for (const index other : nearby) {
      if (joined.holds(other)) continue;
      face_towards(other);
      face_tears_at(other);
    }
    return made;
  }

 private:
  using plane = typename hull::plane;
  using point = vec<Dim, double>;
  using cell_list = tiling::short_list<index, 96>;

  /// By which a face of a bent body may put a neighbour on the wrong side, at rest.
  static constexpr double bent_margin = 0.25;

  point offset_of(index other) const {
    return vec_cast<double>(soft_.cells[other].rest - soft_.cells[cell_].rest) / spacing_;
  }
  /// Also of a joint that is broken.
  index other_end(index from, const bond& joint) const {
    const link<Real>& ends = soft_.joints.links[joint.joint];
    return soft_.cell_at(ends.a == soft_.slot(from) ? ends.b : ends.a);
  }

  plane plane_of(const cut_face<Dim, Real>& face) const {
    return {vec_cast<double>(face.normal), static_cast<double>(face.depth) / spacing_, 0,
            first_blade + soft_.blade_count};
  }
  plane plane_of(const surfel<Dim, Real>& face, index owner) const {
    const vec<Dim, Real> centre = soft_.cells[cell_].rest - soft_.cells[owner].rest;
    return {vec_cast<double>(face.normal_under(centre)),
            static_cast<double>(-face.height_of(centre)) / spacing_,
            static_cast<double>(face.curvature) * spacing_, face.origin};
  }
  template <class Visit>
  void each_face(index owner, Visit visit) const {
    for (const surfel<Dim, Real>& each : soft_.surfels_of(owner)) {
      if (each.is_face) visit(plane_of(each, owner));
    }
  }

  /// Whether another cell's face leaves whole what the blade leaves of this one, and its `joined`
  /// neighbours. Across an inner corner it does not.
  bool spares(const plane& face, const plane& blade, const cell_list& joined) const {
    for (const surfel<Dim, Real>& each : soft_.surfels_of(cell_)) {
      const point at = vec_cast<double>(each.point) / spacing_;
      if (blade.height_of(at) < 0 && face.height_of(at) > 1.5 * hull::tolerance) return false;
    }
    for (const bond& each : soft_.neighbours(cell_)) {
      if (joined.holds(each.cell) && face.height_of(offset_of(each.cell)) > bent_margin)
        return false;
    }
    return face.depth > 0;
  }

  /// Of the faces of `cells` that are allowed: those of blades, and then, while there is one, that
  /// which cuts deepest.
  template <class IsAllowed>
  void inherit_faces(hull& made, const cell_list& cells, IsAllowed is_allowed) const {
    tiling::short_list<plane, 256> offered;
    for (const index other : cells) {
      each_face(other, [&](const plane& face) {
        if (face.origin == torn_face || !is_allowed(face)) return;
        if (face.origin >= first_blade)
          made.add_face(face);
        else
          offered.add(face);
      });
    }
    for (int round = 0; round < 4 * Dim && offered.count > 0; ++round) {
      const auto corners = made.corners();
      const plane* best = nullptr;
      double deepest = hull::tolerance;
      for (const plane& face : offered) {
        const double depth = hull::highest(corners, face);
        if (depth > deepest) best = &face;
        deepest = maximum(deepest, depth);
      }
      if (best == nullptr) return;
      made.add_face(*best);
    }
  }

  /// Those that may bound a hull of this reach and have a path of joints to it, the nearest first.
  template <class Parts>
  cell_list cells_near(double reach, Parts parts) const {
    const double radius = clamped(reach + 0.6, 1.5, 3.1);
    cell_list found;
    for (index from = cell_, next = 0;; from = found.items[next++]) {
      for (const bond& each : soft_.neighbours(from)) {
        if (each.cell != no_index && each.cell != cell_ &&
            (from == cell_ || length(offset_of(each.cell)) < radius) && !found.holds(each.cell) &&
            !parts(from, each.cell) && !parts(cell_, each.cell))
          found.add(each.cell);
      }
      if (next == found.count) return found;
    }
  }
  cell_list cells_near(double reach) const {
    return cells_near(reach, [](index, index) { return false; });
  }

  hull walled_by(const cell_list& cells, double limit) const {
    hull made(limit);
    for (const index other : cells) {
      const auto is_lost = [&](const bond& each) {
        return each.cell == no_index && other_end(cell_, each) == other;
      };
      if (std::none_of(soft_.neighbours(cell_).begin(), soft_.neighbours(cell_).end(), is_lost))
        made.add_neighbour(offset_of(other));
    }
    return made;
  }
  hull bounded_by(const cell_list& cells, double limit) const {
    hull made = walled_by(cells, limit);
    each_face(cell_, [&](const plane& face) { made.add_face(face); });
    return made;
  }

  const lattice_instance<Dim, Real>& soft_;
  index cell_;
  double spacing_;
  double reach_;
};

/// Needs room for most_surfels.
template <int Dim, class Real>
cell_surface<Real> append_surfels(lattice_instance<Dim, Real>& soft, tiling::cell_hull<Dim> hull) {
  return hull.write(soft.surfels, static_cast<double>(soft.made.spacing), grid_cell_volume(soft));
}

/// The volume of a piece's hulls over that of as many grid cells, weighted by mass.
template <int Dim, class Real>
double fill_of(const lattice_instance<Dim, Real>& soft, index piece) {
  vec<2, double> sum;
  soft.each_cell(piece, [&](index at) {
    const instance_cell<Dim, Real>& cell = soft.cells[at];
    const Real fill = cell.surface.volume > 0 && !cell.is_thin ? cell.surface.volume : 1;
    sum += vec_cast<double>(vec<2, Real>{cell.mass, cell.mass * fill});
  });
  return clamped(sum.y / sum.x, 0.1, 4.0);
}

/// After a blade has passed the pieces that have `old_fills`. A piece's cells weigh alike whatever
/// their hulls hold, so they are scaled to keep its density. Together the pieces keep their mass
/// and momentum, and so share those of any sliver that is lost.
template <int Dim, class Real>
void share_mass(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies,
                const world_settings<Dim, Real>& settings, const buffer<Real>& old_fills) {
  const auto each_piece = [&](auto visit) {
    for (index piece = 0; piece < old_fills.size(); ++piece) {
      if (old_fills[piece] > 0)
        visit(piece, fill_of(soft, piece) / static_cast<double>(old_fills[piece]));
    }
  };
  const auto all = [&](auto visit) {
    for (index piece = 0; piece < old_fills.size(); ++piece) {
      if (old_fills[piece] > 0) soft.each_cell(piece, visit);
    }
  };
  vec<2, double> sum;  // Of the mass, and of the mass once scaled.
  each_piece([&](index piece, double growth) {
    soft.each_cell(piece, [&](index cell) {
      sum += vec<2, double>{1, growth} * static_cast<double>(soft.cells[cell].mass);
    });
  });

  const cluster<Dim, Real> before = measure(soft, bodies, all);
  each_piece([&](index piece, double growth) {
    const auto factor = static_cast<Real>(growth * sum.x / sum.y);
    soft.each_cell(piece, [&](index cell) {
      soft.cells[cell].relative_volume *= factor;  // For a later change of density.
      soft.set_mass(cell, soft.cells[cell].mass * factor, bodies);
    });
    if (factor < number<Real>(0.95)) tune_component(soft, piece, bodies, settings);
  });
  soft.sum_components();
  const cluster<Dim, Real> after = measure(soft, bodies, all);
  add_velocity(soft, bodies, after.centre, after.response(before.momentum - after.momentum), all);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
