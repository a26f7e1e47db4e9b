/// \file
/// Straightens a skin where blades have cut it. It parts along the walls between cells, which
/// zigzag, so the vertices there move at rest onto the blade. Lengths here are in spacings from the
/// knot. `each_face(cell, visit)` lists a cell's surfels that are faces, in the lattice's axes.
#pragma once

#include <algorithm>
#include <span>

#include <jounce/lattice/cell_hull.hpp>
#include <jounce/lattice/skin.hpp>

namespace jounce::inline JOUNCE_ISA::detail::tiling {

/// A weighted mean of the faces that one blade gave some cells. They differ if the body was bent.
template <int Dim>
struct blade_plane : cell_hull<Dim>::plane {
  double weight = 0;
  bool is_at_crack = false;
};

/// Where the corners of a knot that follow one run of cells belong.
template <int Dim, class Real>
class cut_corner {
 public:
  template <class EachFace>
  cut_corner(const skin_data<Dim, Real>& data, const EachFace& each_face, index knot,
             binding<Real> run)
      : data_(data), knot_(knot), run_(run) {
    index owner = no_index;
    for (const influence<Real>& each : data.influences_of(run))
      owner = each.is_owner ? minimum(owner, each.cell) : owner;
    if (owner == no_index) return;
    inside_ = place_of(owner);
    for (const influence<Real>& each : nearby_cells())
      each_face(each.cell, [&](const surfel<Dim, Real>& face) { add_face(each, face); });
    if (blades.count == 0) return;
    find_cracks();
    for (int round = 0; round < 6; ++round) improve();
    // Blades that are almost parallel meet far away.
    if (length(shift) > farthest) shift = normalized(shift) * farthest;
    for (const blade_plane<Dim>& blade : blades)
      shift -= blade.normal * (blade.is_at_crack ? blade.height_of(shift) : 0);
    for (const blade_plane<Dim>& blade : blades)
      shift -= blade.normal * maximum(blade.height_of(shift), 0.0);
  }

  [[nodiscard]] vec<Dim, Real> position() const {
    return data_.knots[knot_] + vec_cast<Real>(shift) * data_.spacing;
  }

  point<Dim> shift{};
  short_list<blade_plane<Dim>, 6> blades;

 private:
  static constexpr double margin = 0.1;  ///< Within which a point counts as on a face.
  static constexpr double farthest = 2.5;

  point<Dim> place_of(index cell, const vec<Dim, Real>& offset = {}) const {
    return vec_cast<double>((data_.cells[cell].rest - data_.knots[knot_] + offset) / data_.spacing);
  }

  /// The run, and with hardly any weight the neighbours of its wounded cells: a vertex can move
  /// into their space, and a blade that misses a cell's hull gives it no face.
  short_list<influence<Real>, 12 * Dim> nearby_cells() const {
    short_list<influence<Real>, 12 * Dim> cells;
    for (const influence<Real>& each : data_.influences_of(run_)) cells.add(each);
    for (const influence<Real>& each : data_.influences_of(run_)) {
      const skin_cell<Dim, Real>& own = data_.cells[each.cell];
      for (index i = 0; own.broken != 0 && i < own.neighbour_count; ++i) {
        const auto is_listed = [&](const auto& other) { return other.cell == own.neighbours[i]; };
        if (own.holds(i) && std::none_of(cells.begin(), cells.end(), is_listed))
          cells.add({.cell = own.neighbours[i], .weight = number<Real>(1e-4)});
      }
    }
    return cells;
  }

  /// At the tip of a cut a run has cells on both sides. Only the owner's side counts.
  void add_face(const influence<Real>& from, const surfel<Dim, Real>& face) {
    const surfel<Dim, double> seen{
        .point = place_of(from.cell, face.point),
        .normal = vec_cast<double>(face.normal),
        .curvature = static_cast<double>(face.curvature * data_.spacing)};
    // A face that hides a neighbour bounds only its cell's hull, and not the body.
    const auto is_hidden = [&](index cell) { return seen.height_of(place_of(cell)) > 2 * margin; };
    if (face.origin == made_face && seen.height_of({}) < margin &&
        std::none_of(data_.cells[from.cell].all_neighbours().begin(),
                     data_.cells[from.cell].all_neighbours().end(), is_hidden))
      outer_faces_.add(seen);
    if (face.origin < first_blade || seen.height_of(inside_) > margin) return;
    const auto is_same = [&](const blade_plane<Dim>& blade) { return blade.origin == face.origin; };
    if (std::none_of(blades.begin(), blades.end(), is_same)) blades.add({{.origin = face.origin}});
    for (blade_plane<Dim>& blade : std::span(blades.items).first(blades.count)) {
      if (!is_same(blade) || dot(blade.normal, seen.normal) < 0) continue;
      blade.weight += static_cast<double>(from.weight);
      const double share = static_cast<double>(from.weight) / blade.weight;
      blade.normal += (seen.normal - blade.normal) * share;
      blade.depth += (dot(seen.point, seen.normal) - blade.depth) * share;
    }
  }

  /// The knot is on a blade's crack if one of its owners lies beyond that blade, unless another
  /// that is within 45 degrees comes first on the way there.
  void find_cracks() {
    for (index i = data_.first_influence[knot_]; i < data_.first_influence[knot_ + 1]; ++i) {
      if (!data_.influences[i].is_owner) continue;
      const point<Dim> other = place_of(data_.influences[i].cell);
      const bool is_joined = i >= run_.first && i < run_.first + run_.count;
      const auto crossing = [&](const blade_plane<Dim>& blade) {
        return -blade.height_of(inside_) / maximum(dot(other - inside_, blade.normal), 1e-3);
      };
      for (blade_plane<Dim>& blade : std::span(blades.items).first(blades.count)) {
        const auto hides_it = [&](const blade_plane<Dim>& rival) {
          return dot(rival.normal, blade.normal) > 0.7 && crossing(rival) < crossing(blade);
        };
        blade.is_at_crack |= blade.height_of(other) > (is_joined ? margin : -margin) &&
                             std::none_of(blades.begin(), blades.end(), hides_it);
      }
    }
  }

  /// A Gauss-Newton step on a sum of squares. From the heaviest: its heights over the blades that
  /// it is at or beyond; how far it rises out of the outer faces; how far it sinks under those that
  /// it was on, so that it slides along the outline; and how far it moves.
  void improve() {
    symmetric<Dim, double> stiffness = plus_identity(symmetric<Dim, double>{}, 0.01);
    point<Dim> force = shift * -0.01;
    const auto hold = [&](const point<Dim>& normal, double error, double weight) {
      stiffness = stiffness + outer(normal) * weight;
      force -= normal * (error * weight);
    };
    for (const blade_plane<Dim>& blade : blades) {
      if (blade.is_at_crack || blade.height_of(shift) > 0)
        hold(blade.normal, blade.height_of(shift), 1e4);
    }
    for (const surfel<Dim, double>& face : outer_faces_) {
      const bool was_on = face.height_of({}) > -margin;
      const double rise = face.height_of(shift) - (was_on ? face.height_of({}) : 0);
      if (was_on || rise > 0) hold(face.normal_under(shift), rise, rise > 0 ? 30 : 1);
    }
    shift += solve(stiffness, force);
  }

  const skin_data<Dim, Real>& data_;
  index knot_;
  binding<Real> run_;
  point<Dim> inside_{};  ///< An owner in the run.
  short_list<surfel<Dim, double>, 16 * Dim> outer_faces_;
};

/// The UV of a corner that has moved, by the gradient over the triangles at its vertex. Slivers
/// count for little.
template <int Dim, class Real>
vec<2, Real> shifted_uv(const skin_data<Dim, Real>& data, index corner, const point<Dim>& shift) {
  const index knot = data.knot_of(corner);
  const vec<2, Real> uv = data.whole_uvs[data.whole_indices[corner]];
  if (shift == point<Dim>{}) return uv;
  const auto side_to = [&](index other) {
    return vec_cast<double>((data.knots[data.knot_of(other)] - data.knots[knot]) / data.spacing);
  };
  const auto change_to = [&](index other) {
    return vec_cast<double>(data.whole_uvs[data.whole_indices[other]] - uv);
  };
  point<2> sum;
  double weight = 0;
  for (const index first : data.corners_of_knot[knot]) {
    if (data.whole_indices[first] != data.whole_indices[corner]) continue;
    const index second = data.next_corner(first);
    const index third = data.next_corner(second);
    const point<Dim> u = side_to(second);
    const point<Dim> v = side_to(third);
    sum += change_to(second) * dot(shift, u * dot(v, v) - v * dot(u, v)) +
           change_to(third) * dot(shift, v * dot(u, u) - u * dot(u, v));
    weight += dot(u, u) * dot(v, v) - squared(dot(u, v));
  }
  return uv + vec_cast<Real>(sum * inverse_or_zero(weight));
}

/// It starts from where the vertices were made, so it also undoes blades that are gone.
template <int Dim, class Real, class EachFace>
void straighten(skin_data<Dim, Real>& data, const EachFace& each_face) {
  for (index knot = 0; knot < data.knots.size(); ++knot) {
    for (index first = data.first_influence[knot];
         first < data.first_influence[knot + 1] && !data.corners_of_knot[knot].empty();
         first += data.influences[first].run_count) {
      const cut_corner moved(data, each_face, knot, data.run_at(first));
      for (const index corner : data.corners_of_knot[knot]) {
        const index vertex = data.indices[corner];
        if (data.uses[data.owners[corner / 3]] == cell_use::removed ||
            data.bindings[vertex].first != first)
          continue;
        data.rest_positions[vertex] = moved.position();
        data.uvs[vertex] = shifted_uv(data, corner, moved.shift);
        data.bind(vertex, data.run_at(first));
      }
    }
  }
  ++data.revision;
}

}  // namespace jounce::inline JOUNCE_ISA::detail::tiling
