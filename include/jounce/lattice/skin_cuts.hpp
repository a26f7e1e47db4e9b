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
    for (int round = 0; round < 4; ++round) {
      improve(round == 0 ? nullptr : nearest_crack());
      follow(owner, each_face);
    }
  }

  [[nodiscard]] vec<Dim, Real> position() const {
    return data_.knots[knot_] + vec_cast<Real>(shift) * data_.spacing;
  }

  point<Dim> shift{};
  short_list<blade_plane<Dim>, 8> blades;

 private:
  static constexpr double margin = 0.1;    ///< Within which a point counts as on a face.
  static constexpr double farthest = 2.5;  ///< Blades that are almost parallel meet far away.

  static constexpr Real faint = number<Real>(1e-4);  ///< The weight of a cell outside the run.

  using plane = typename cell_hull<Dim>::plane;
  using plane_list = short_list<plane, 18 * Dim + 8>;

  /// The point with the least sum of squared heights over some planes, by recursive least squares.
  struct estimate {
    point<Dim> at{};
    symmetric<Dim, double> compliance = plus_identity(symmetric<Dim, double>{}, 100.0);

    [[nodiscard]] estimate held_to(const plane& side, double weight) const {
      const point<Dim> way = compliance * side.normal;
      const double gain = 1 / (dot(way, side.normal) + 1 / weight);
      return {at - way * (side.height_of(at) * gain), compliance + outer(way) * -gain};
    }

    /// Behind the first `count` limits, by Seidel's method: if the best point for the earlier ones
    /// is over the next, the best for them all is on it.
    [[nodiscard]] point<Dim> kept_behind(const plane_list& limits, index count, int freedom) const {
      point<Dim> best = at;
      for (index i = 0; i < count && freedom > 0; ++i) {
        const plane& limit = limits.items[i];
        if (limit.height_of(best) > 1e-3)
          best = held_to(limit, limit.origin == made_face ? 1e5 : 1e9)
                     .kept_behind(limits, i, freedom - 1);
      }
      return best;
    }
  };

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
          cells.add({.cell = own.neighbours[i], .weight = faint});
      }
    }
    return cells;
  }

  /// It can slide past the cells of its run. This walks to the nearest, and takes in their faces.
  template <class EachFace>
  void follow(index& cell, const EachFace& each_face) {
    const auto distance_to = [&](index at) { return length(place_of(at) - shift); };
    for (;;) {
      const index from = cell;
      const skin_cell<Dim, Real>& own = data_.cells[from];
      for (index i = 0; i < own.neighbour_count; ++i) {
        if (own.holds(i) && distance_to(own.neighbours[i]) < distance_to(cell))
          cell = own.neighbours[i];
      }
      if (cell == from) return;
      const influence<Real> passed{.cell = cell, .is_owner = true, .weight = faint};
      each_face(cell, [&](const surfel<Dim, Real>& face) { add_face(passed, face); });
    }
  }

  /// At the tip of a cut a run has cells on both sides. Only the owner's side counts.
  void add_face(const influence<Real>& from, const surfel<Dim, Real>& face) {
    const surfel<Dim, double> seen{
        .point = place_of(from.cell, face.point),
        .normal = vec_cast<double>(face.normal),
        .curvature = static_cast<double>(face.curvature * data_.spacing)};
    // A face that hides a neighbour bounds only its cell's hull, and not the body.
    const auto is_hidden = [&](index cell) { return seen.height_of(place_of(cell)) > 2 * margin; };
    const auto is_alike = [&](const surfel<Dim, double>& other) {
      return dot(other.normal, seen.normal) > 0.999 && absolute(other.height_of(seen.point)) < 0.02;
    };
    const std::span<const index> neighbours = data_.cells[from.cell].all_neighbours();
    // A torn face beyond the cell's own space is where a wedge has crumbled. In 3D, stopping there
    // would bevel whole edges.
    const bool is_outer =
        face.origin == made_face
            ? seen.height_of({}) < margin &&
                  std::none_of(neighbours.begin(), neighbours.end(), is_hidden)
            : Dim == 2 && face.origin == torn_face && from.is_owner &&
                  dot(face.point, face.normal) > data_.spacing * number<Real>(0.6);
    if (is_outer && std::none_of(outer_faces_.begin(), outer_faces_.end(), is_alike))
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

  const blade_plane<Dim>* nearest_crack() const {
    const blade_plane<Dim>* best = nullptr;
    for (const blade_plane<Dim>& blade : blades) {
      if (blade.is_at_crack && (best == nullptr || blade.height_of(shift) > best->height_of(shift)))
        best = &blade;
    }
    return best;
  }

  /// From the heaviest weight: it stays behind the blades; it lies on the `nearest`; it stays
  /// behind the outer faces; it lies on the other blades that it is at; it keeps to the outer faces
  /// that it was on, so that it slides along the outline; and it moves little. A round face counts
  /// as its tangent under the last place.
  void improve(const blade_plane<Dim>* nearest) {
    estimate best;
    plane_list limits;
    for (const surfel<Dim, double>& face : outer_faces_) {
      const point<Dim> normal = face.normal_under(shift);
      const double depth = dot(normal, shift) - face.height_of(shift);
      const double start = minimum(face.height_of({}), margin);
      limits.add({normal, depth + maximum(start, 0.0) + cell_hull<Dim>::tolerance});
      if (start > -margin) best = best.held_to({normal, depth + start}, 1);
    }
    for (int k = 0; k < 2 * Dim; ++k) {
      plane side{.depth = farthest};
      side.normal[k / 2] = k % 2 == 0 ? 1 : -1;
      limits.add(side);
    }
    for (const blade_plane<Dim>& blade : blades) {
      limits.add(blade);
      if (blade.is_at_crack) best = best.held_to(blade, &blade == nearest ? 1e7 : 1e3);
    }
    shift = best.kept_behind(limits, limits.count, Dim);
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
