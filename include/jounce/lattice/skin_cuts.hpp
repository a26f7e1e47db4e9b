/// \file
/// Straightens a skin where blades have cut it. It parts along the walls between cells, which
/// zigzag, so the vertices there move at rest onto the blade. Lengths here are in spacings from the
/// knot. `each_face(cell, visit)` lists a cell's surfels that are faces, in the lattice's axes.
#pragma once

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
template <int Dim, class Real, class EachFace>
class cut_corner {
 public:
  cut_corner(const skin_data<Dim, Real>& data, const EachFace& each_face, index knot,
             binding<Real> run)
      : data_(data), each_face_(each_face), knot_(knot), run_(run) {
    index owner = no_index;
    for (const influence<Real>& each : data.influences_of(run))
      owner = each.is_owner ? minimum(owner, each.cell) : owner;
    if (owner == no_index) return;
    gather_cells();
    gather_blades(place_of(owner));
    if (blades.count == 0) return;
    find_cracks(place_of(owner));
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
  static constexpr double near = 0.1;
  static constexpr double farthest = 2.5;

  point<Dim> place_of(index cell, const vec<Dim, Real>& offset = {}) const {
    return vec_cast<double>((data_.cells[cell].rest - data_.knots[knot_] + offset) / data_.spacing);
  }

  /// The run, and with hardly any weight the neighbours of its wounded cells: a vertex can move
  /// into their space, and a blade that misses a cell's hull gives it no face.
  void gather_cells() {
    for (const influence<Real>& each : data_.influences_of(run_)) cells_.add(each);
    for (const influence<Real>& each : data_.influences_of(run_)) {
      const skin_cell<Dim, Real>& own = data_.cells[each.cell];
      for (index i = 0; own.broken != 0 && i < own.neighbour_count; ++i) {
        if (own.holds(i) &&
            std::ranges::count(cells_, own.neighbours[i], &influence<Real>::cell) == 0)
          cells_.add({.cell = own.neighbours[i], .weight = number<Real>(1e-4)});
      }
    }
  }

  /// At the tip of a cut a run has cells on both sides. Only those on the side of `inside` count.
  void gather_blades(const point<Dim>& inside) {
    const auto all = [&] { return std::span(blades.items).first(blades.count); };
    for (const influence<Real>& each : cells_) {
      each_face_(each.cell, [&](const surfel<Dim, Real>& face) {
        const point<Dim> normal = vec_cast<double>(face.normal);
        const double depth = dot(place_of(each.cell, face.point), normal);
        if (face.origin < first_blade || dot(inside, normal) > depth + near) return;
        const auto is_same = [&](const blade_plane<Dim>& blade) {
          return blade.origin == face.origin;
        };
        if (std::none_of(blades.begin(), blades.end(), is_same))
          blades.add({{.origin = face.origin}});
        for (blade_plane<Dim>& blade : all()) {
          if (!is_same(blade) || dot(blade.normal, normal) < 0) continue;
          const auto weight = static_cast<double>(each.weight);
          blade.weight += weight;
          blade.normal += (normal - blade.normal) * (weight / blade.weight);
          blade.depth += (depth - blade.depth) * (weight / blade.weight);
        }
      });
    }
  }

  /// The knot is on a blade's crack if one of its owners lies beyond that blade, unless another
  /// that is within 45 degrees comes first on the way there.
  void find_cracks(const point<Dim>& inside) {
    for (index i = data_.first_influence[knot_]; i < data_.first_influence[knot_ + 1]; ++i) {
      if (!data_.influences[i].is_owner) continue;
      const point<Dim> other = place_of(data_.influences[i].cell);
      const bool is_joined = i >= run_.first && i < run_.first + run_.count;
      const auto crossing = [&](const blade_plane<Dim>& blade) {
        return -blade.height_of(inside) / maximum(dot(other - inside, blade.normal), 1e-3);
      };
      for (blade_plane<Dim>& blade : std::span(blades.items).first(blades.count)) {
        const auto hides_it = [&](const blade_plane<Dim>& rival) {
          return dot(rival.normal, blade.normal) > 0.7 && crossing(rival) < crossing(blade);
        };
        blade.is_at_crack |= blade.height_of(other) > (is_joined ? near : -near) &&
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
    for (const influence<Real>& each : cells_) {
      const vec<Dim, Real> from = data_.knots[knot_] - data_.cells[each.cell].rest;
      const vec<Dim, Real> to = from + vec_cast<Real>(shift) * data_.spacing;
      each_face_(each.cell, [&](const surfel<Dim, Real>& face) {
        const auto was = static_cast<double>(face.height_of(from) / data_.spacing);
        if (face.origin != made_face || was > near) return;
        const double rise =
            static_cast<double>(face.height_of(to) / data_.spacing) - (was > -near ? was : 0);
        if (was > -near || rise > 0)
          hold(vec_cast<double>(face.normal_under(to)), rise, rise > 0 ? 10 : 1);
      });
    }
    shift += solve(stiffness, force);
  }

  const skin_data<Dim, Real>& data_;
  const EachFace& each_face_;
  index knot_;
  binding<Real> run_;
  short_list<influence<Real>, 12 * Dim> cells_;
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
