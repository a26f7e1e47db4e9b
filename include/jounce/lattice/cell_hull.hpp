/// \file
/// A cell's convex hull: the space that is nearer to it than to the cells around it, and behind its
/// faces. Lengths here are in spacings, from the cell's centre. Derivation: docs/math/surface.md.
#pragma once

#include <algorithm>
#include <array>
#include <span>

#include <jounce/lattice/site_grid.hpp>
#include <jounce/lattice/surfel.hpp>
#include <jounce/math/linear_map.hpp>

namespace jounce::inline JOUNCE_ISA::detail::tiling {

/// A list that lives on the stack. What does not fit is dropped.
template <class T, index Capacity>
struct short_list {
  std::array<T, Capacity> items;
  index count = 0;

  void add(const T& item) {
    if (count < Capacity) items[count++] = item;
  }
  const T* begin() const { return items.data(); }
  const T* end() const { return items.data() + count; }
  [[nodiscard]] bool holds(const T& item) const { return std::find(begin(), end(), item) != end(); }
};

/// The cells that bound a cell's space: its neighbours, and those of theirs that lie across a
/// square. `each_neighbour(cell, visit)` lists a cell's, and `offset(cell)` says where one is.
template <class EachNeighbour, class Offset>
short_list<index, 24> cells_around(index cell, EachNeighbour each_neighbour, Offset offset) {
  short_list<index, 24> around;
  each_neighbour(cell, [&](index next) { around.add(next); });
  each_neighbour(cell, [&](index next) {
    each_neighbour(next, [&](index beyond) {
      if (beyond != cell && length(offset(beyond)) < 1.5 && !around.holds(beyond))
        around.add(beyond);
    });
  });
  return around;
}

template <int Dim>
class cell_hull {
 public:
  using point = tiling::point<Dim>;

  /// How far a hull may stand out from the surface, and a corner's probe fall short of it.
  static constexpr double tolerance = 0.04;
  static constexpr double farthest = 3.5;  ///< That a sharp corner can lie from every cell.

  struct plane {
    point normal{};
    double depth = 0;
    double curvature = 0;
    index origin = made_face;

    [[nodiscard]] double height_of(const point& at) const { return dot(at, normal) - depth; }
  };

  /// It extends no further than `limit` along any axis.
  explicit cell_hull(double limit) : limit_(limit) {
    for (int k = 0; k < 2 * Dim; ++k) {
      point normal;
      normal[k / 2] = k % 2 == 0 ? 1 : -1;
      walls_.add({normal, limit});
    }
  }

  static plane bisector(const point& other) {
    return {normalized(other), length(other) / 2, 0, torn_face};
  }
  void add_neighbour(const point& other) { walls_.add(bisector(other)); }

  /// Whether a point is in the cell's space, or within `margin` of that.
  [[nodiscard]] bool is_near(const point& at, double margin) const {
    return std::all_of(walls_.begin(), walls_.end(),
                       [&](const plane& wall) { return wall.height_of(at) < margin; });
  }

  /// Or within `margin` of one.
  [[nodiscard]] bool is_beyond_blade(const point& at, double margin) const {
    return std::any_of(faces_.begin(), faces_.end(), [&](const plane& face) {
      return face.origin >= first_blade && face.height_of(at) > -margin;
    });
  }

  /// Unless it has one that is the same, or from the same blade.
  void add_face(const plane& face) {
    for (const plane& each : faces_) {
      if (dot(each.normal, face.normal) > 0.9999 && each.depth < face.depth + 1e-3) return;
      if (face.origin >= first_blade && each.origin == face.origin) return;
    }
    faces_.add(face);
  }

  using corner_list = short_list<point, 192>;

  /// Those on its faces and its limits.
  [[nodiscard]] corner_list corners() const {
    corner_list all;
    const auto add_those_of = [&](const plane& side) {
      for (const point& corner : outline_of(side)) all.add(corner);
    };
    std::for_each(faces_.begin(), faces_.end(), add_those_of);
    std::for_each(walls_.begin(), walls_.begin() + 2 * Dim, add_those_of);
    return all;
  }
  static double highest(const corner_list& points, const plane& over) {
    double height = -never<double>;
    for (const point& each : points) height = maximum(height, over.height_of(each));
    return height;
  }

  /// Cuts it down, a face at a time, to the convex hull of some points that surround the centre.
  /// Those `on_surface` are among them.
  void wrap(std::span<const point> points, std::span<const point> on_surface,
            const point& outward) {
    // A corner just inside a wall shows only from beyond it, so the walls stand back meanwhile.
    constexpr double setback = 0.06;
    const std::span<plane> shared = std::span(walls_.items).first(walls_.count).subspan(2 * Dim);
    for (plane& wall : shared) wall.depth += setback;
    add_face(exit_face(points, outward));
    const auto cuts_off_a_corner_of = [&](const plane& side) {
      for (const point& corner : outline_of(side)) {
        const plane face = exit_face(points, corner);
        if (face.height_of(corner) <= tolerance) continue;
        // One that looks inward or straight at a neighbour is where the points end, unless some of
        // the cell's own surface lies on it.
        const auto bears_it = [&](const point& at) {
          return face.height_of(at) > -tolerance && is_near(at, -tolerance - setback);
        };
        const auto is_alike = [&](const plane& wall) {
          return dot(wall.normal, face.normal) > 0.85 && wall.depth < 0.6 + setback;
        };
        if ((dot(face.normal, normalized(outward)) < 0.3 ||
             std::any_of(walls_.begin(), walls_.end(), is_alike)) &&
            std::none_of(on_surface.begin(), on_surface.end(), bears_it))
          walls_.add(face);
        else
          faces_.add(face);
        return true;
      }
      return false;
    };
    while (faces_.count < most_faces && walls_.count < most_walls &&
           (std::any_of(walls_.begin(), walls_.begin() + 2 * Dim, cuts_off_a_corner_of) ||
            std::any_of(faces_.begin(), faces_.end(), cuts_off_a_corner_of))) {
    }
    for (plane& wall : shared) wall.depth -= setback;
  }

  /// Appends its surfels, for which there must be room. Slivers of faces alone give none, and then
  /// a large volume only shows that the hull is open.
  template <class Real>
  cell_surface<Real> write(buffer<surfel<Dim, Real>>& all, double spacing, double grid_volume) {
    std::sort(faces_.items.begin(), faces_.items.begin() + faces_.count,
              [](const plane& a, const plane& b) {
                return std::array{a.depth, a.normal.x, a.normal.y, a.normal[Dim - 1]} <
                       std::array{b.depth, b.normal.x, b.normal.y, b.normal[Dim - 1]};
              });
    double area = 0;
    double volume = 0;
    double reach = 0;
    corner_list corners;
    for (const plane& face : faces_) {
      const outline ring = outline_of(face);
      const double size = measure_of(ring);
      if (size < 1e-4) continue;
      area += size;
      volume += size * face.depth / Dim;
      add_face_surfel(face, ring);
      for (index i = 0; i < ring.count; ++i) {
        reach = maximum(reach, length(ring.items[i]));
        const point middle = (ring.items[i] + ring.items[(i + 1) % ring.count]) / 2.0;
        if (faces_through(ring.items[i]) >= Dim) corners.add(ring.items[i]);
        if (Dim == 3 && faces_through(middle) > 1) corners.add(middle);
      }
    }
    std::sort(corners.items.begin(), corners.items.begin() + corners.count,
              [](const point& a, const point& b) {
                return std::array{dot(a, a), a.x, a.y, a[Dim - 1]} >
                       std::array{dot(b, b), b.x, b.y, b[Dim - 1]};
              });
    // There may not be room for all, so those that stand out most come first.
    for (const double least : {3 * tolerance, tolerance / 4}) {
      for (const point& corner : corners) add_corner_surfel(corner, least);
    }
    for (const plane& wall : walls_) volume += measure_of(outline_of(wall)) * wall.depth / Dim;
    const auto fill = static_cast<Real>(volume / grid_volume);
    if (area < 0.1 && corners.count == 0) return {.volume = fill < 2 ? fill : 0};

    const index first = all.size();
    for (const surfel<Dim, double>& each : surfels_)
      all.push_reserved({vec_cast<Real>(each.point * spacing), vec_cast<Real>(each.normal),
                         static_cast<Real>(each.radius * spacing),
                         static_cast<Real>(each.curvature / spacing), each.origin, each.is_face});
    return {first, surfels_.count, static_cast<Real>(reach * spacing), fill};
  }

 private:
  static constexpr index most_faces = Dim == 2 ? 8 : 16;
  static constexpr index most_walls = 64;
  static constexpr double least_radius = 0.06;
  static constexpr double usual_radius = 0.4;

  /// The two ends of a segment, or the corners of a polygon.
  using outline = short_list<point, Dim == 2 ? 2 : 16>;

  /// The face of the points' convex hull through which a ray from the centre leaves. It is a linear
  /// programme: Dim points enclose the ray, and the one farthest over their plane replaces one.
  static plane exit_face(std::span<const point> points, point ray) {
    ray += in_dimension<Dim>(tiling::point<3>{1.37e-4, 0.59e-4, 0.83e-4});  // Off any edge.
    linear_map<Dim, double> basis;
    for (int k = 0; k < Dim; ++k) basis[k][k] = ray[k] < 0 ? -1e-3 : 1e-3;
    for (int round = 0;; ++round) {
      linear_map<Dim, double> dual = basis.cofactors();
      const double sign = dot(dual[0], basis[0]) < 0 ? -1 : 1;
      const point sum = dual * splat<Dim>(sign);
      const point normal = length(sum) > tiny ? normalized(sum) : normalized(ray);
      const point top =
          *std::max_element(points.begin(), points.end(),
                            [&](const point& a, const point& b) { return dot(a - b, normal) < 0; });
      if (dot(top - basis[0], normal) < 1e-4 || round == 24) return {normal, dot(top, normal)};
      int leaving = 0;
      double least_ratio = never<double>;
      for (int k = 0; k < Dim; ++k) {
        const double ratio =
            dot(dual[k], top) * sign > tiny ? dot(dual[k], ray) / dot(dual[k], top) : never<double>;
        if (ratio < least_ratio) leaving = k;
        least_ratio = minimum(ratio, least_ratio);
      }
      basis[leaving] = top;
    }
  }

  /// What the other planes leave of one.
  outline outline_of(const plane& side) const {
    const auto across = tangents(side.normal);
    outline ring;
    for (const point& way : across) ring.add(side.normal * side.depth + way * (3 * limit_));
    for (const point& way : across) ring.add(side.normal * side.depth - way * (3 * limit_));
    const auto clip = [&](const plane& other) {
      bool is_crossed = false;
      for (const point& corner : ring) is_crossed |= other.height_of(corner) > 0;
      if (&other == &side || !is_crossed) return;
      outline kept;
      for (index i = 0; i < ring.count; ++i) {
        const point& a = ring.items[i];
        const point& b = ring.items[(i + 1) % ring.count];
        const double from = other.height_of(a);
        const double to = other.height_of(b);
        if (from <= 0) kept.add(a);
        if ((from <= 0) != (to <= 0) && (Dim == 3 || i == 0))
          kept.add(a + (b - a) * (from / (from - to)));
      }
      ring = kept;
    };
    for (const plane& other : faces_) clip(other);
    // The nearest walls come first, and leave the least for the rest to clip.
    for (index i = 0; i < walls_.count && ring.count > 0; ++i)
      clip(walls_.items[(i + 2 * Dim) % walls_.count]);
    return ring;
  }

  static double measure_of(const outline& ring) {
    double sum = 0;
    for (index i = Dim - 1; i < ring.count; ++i) {
      facet<Dim> part{ring.items[0], ring.items[i]};
      part.back() = ring.items[i + 2 - Dim];
      sum += measure(part);
    }
    return sum;
  }

  int faces_through(const point& at) const {
    return static_cast<int>(std::count_if(faces_.begin(), faces_.end(), [&](const plane& face) {
      return face.height_of(at) > -1e-6;
    }));
  }

  /// The largest, up to `radius`, that keeps a probe clear of the faces that it is not on.
  double fitting_radius(const point& at, const point& normal, double radius) const {
    for (const plane& face : faces_) {
      if (face.height_of(at) < -1e-6)
        radius =
            minimum(radius, (-tolerance - face.height_of(at)) / (1.001 - dot(face.normal, normal)));
    }
    return maximum(radius, least_radius);
  }

  /// Straight over the centre if the face goes there, so that a load on it does not twist the cell.
  /// The probe of the nearest always holds the centre.
  void add_face_surfel(const plane& face, const outline& ring) {
    point at = face.normal * face.depth;
    const bool is_nearest = surfels_.count == 0;
    const bool is_central =
        std::all_of(faces_.begin(), faces_.end(),
                    [&](const plane& other) {
                      return &other == &face ||
                             other.height_of(at) < -0.1 * (1 - dot(other.normal, face.normal));
                    }) &&
        is_near(at, 0.25);
    if (!is_central && !is_nearest) {
      at = {};
      for (const point& corner : ring) at += corner / static_cast<double>(ring.count);
    }
    surfel<Dim, double> made{
        at, face.normal,
        fitting_radius(at, face.normal, clamped(is_central ? face.depth : 0, usual_radius, 0.9)),
        face.curvature, face.origin};
    if (is_nearest) made.radius = maximum(made.radius, face.depth);
    for (const surfel<Dim, double>& other : surfels_) {
      if (other.radius > 0 && shortfall(other, made) < tolerance &&
          length(other.probe_centre() - made.probe_centre()) < 0.1)
        made.radius = 0;
    }
    if (surfels_.count < most_surfels<Dim> * 2 / 3 || face.origin >= first_blade)
      surfels_.add(made);
  }

  /// Unless a probe comes within `least` already. Its probe is rounder the blunter it is.
  void add_corner_surfel(const point& corner, double least) {
    point normal;
    for (const plane& face : faces_)
      normal += face.normal * (face.height_of(corner) > -1e-6 ? 1.0 : 0.0);
    normal = normalized(normal);
    double cosine = 1;
    for (const plane& face : faces_) {
      if (face.height_of(corner) > -1e-6) cosine = minimum(cosine, dot(face.normal, normal));
    }
    if (cosine <= 0.01) normal = normalized(corner);
    const double radius = fitting_radius(
        corner, normal, minimum(tolerance * cosine / (2 * (1.001 - cosine)), usual_radius));
    // It stands back a little, so that a face which lies flat bears its load at its centre.
    const double inset =
        minimum((radius + tolerance) / maximum(cosine, 0.01) - radius, 1.75 * tolerance);
    const surfel<Dim, double> made{
        .point = corner - normal * inset, .normal = normal, .radius = radius, .is_face = false};
    for (const surfel<Dim, double>& other : surfels_) {
      if (other.radius > 0 && shortfall(other, made) < least) return;
    }
    surfels_.add(made);
  }

  /// By how much the probe of `other` fails to reach as far as `wanted`, along its normal.
  static double shortfall(const surfel<Dim, double>& other, const surfel<Dim, double>& wanted) {
    return dot(wanted.point - other.probe_centre(), wanted.normal) - other.radius;
  }

  double limit_;
  short_list<plane, most_walls> walls_;  ///< The limits, and then those shared with other cells.
  short_list<plane, most_faces + 8> faces_;
  short_list<surfel<Dim, double>, most_surfels<Dim>> surfels_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail::tiling
