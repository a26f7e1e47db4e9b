/// \file
/// Gives the cells at the edge of a lattice their surfels. Lengths here are in spacings from the
/// lattice's origin. Derivation: docs/math/surface.md.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <utility>

#include <jounce/core/table.hpp>
#include <jounce/lattice/cell_hull.hpp>
#include <jounce/lattice/lattice.hpp>
#include <jounce/lattice/region_samples.hpp>
#include <jounce/lattice/trace.hpp>

namespace jounce::inline JOUNCE_ISA::detail::tiling {

template <int Dim, class Real>
class surface_builder {
 public:
  using point = tiling::point<Dim>;
  using hull = cell_hull<Dim>;

  surface_builder(const sampled_region<Dim>& found, lattice_data<Dim, Real>& data)
      : found_(found), data_(data), spacing_(found.sites.spacing) {}

  /// False when out of memory.
  template <class Region>
  [[nodiscard]] bool build(const Region& region) {
    constexpr bool is_sampled = has_facets<Region> || requires {
      region.inside;
    };
    if (!is_outer_.resize(data_.cells.size()) || !data_.surfaces.resize(data_.cells.size()) ||
        !list_cells_around(is_sampled))
      return false;
    if constexpr (requires { region.radius; }) {
      const point centre = in_spacings(vec_cast<double>(region.centre));
      return each_hull([&](hull& made, index cell) {
        made.add_face(
            round_face(place_of(cell) - centre, static_cast<double>(region.radius) / spacing_));
      });
    } else if constexpr (is_sampled) {
      return gather_samples(region) &&
             each_hull([&](hull& made, index cell) { fit(made, cell); }) && room_;
    } else {
      const extent<Dim> box = *skin_bounds(region, found_.sites);
      return each_hull([&](hull& made, index cell) {
        for (int k = 0; k < 2 * Dim; ++k) {
          point normal;
          normal[k / 2] = k % 2 == 0 ? 1 : -1;
          const double depth =
              dot(in_spacings(k % 2 == 0 ? box.upper : box.lower) - place_of(cell), normal);
          if (depth < farthest) made.add_face({normal, depth});
        }
      });
    }
  }

 private:
  static constexpr double farthest = hull::farthest;
  static constexpr double overlap = 0.3;  ///< How far past its own space a cell sees the surface.

  point in_spacings(const point& place) const {
    return (place - vec_cast<double>(data_.origin)) / spacing_;
  }
  point place_of(index cell) const {
    return vec_cast<double>(data_.cells[cell].position) / spacing_;
  }

  /// For a cell at this offset from the centre of a sphere.
  static typename hull::plane round_face(const point& offset, double radius) {
    return {length(offset) > 1e-6 ? normalized(offset) : point{0, 1},
            maximum(radius - length(offset), 0.0), 1 / radius};
  }

  /// A notch can reach the cells of the `second_row`.
  bool list_cells_around(bool second_row) {
    table<index> neighbours(found_.memory());
    const bool listed = neighbours.build(data_.cells.size(), [&](auto add) {
      for (const lattice_joint& joint : data_.joints) {
        if (joint.hops > 1) continue;
        add(joint.a, joint.b);
        add(joint.b, joint.a);
      }
    });
    const auto each_neighbour = [&](index cell, auto visit) {
      for (const index next : neighbours[cell]) visit(next);
    };
    for (index cell = 0; listed && cell < data_.cells.size(); ++cell) {
      if (!data_.cells[cell].on_edge) continue;
      is_outer_[cell] = true;
      each_neighbour(cell, [&](index next) { is_outer_[next] = is_outer_[next] || second_row; });
    }
    return listed && around_.build(data_.cells.size(), [&](auto add) {
      for (index cell = 0; cell < data_.cells.size(); ++cell) {
        if (!is_outer_[cell]) continue;
        for (const index other : cells_around(
                 cell, each_neighbour, [&](index at) { return place_of(at) - place_of(cell); }))
          add(cell, other);
      }
    });
  }

  /// `shape(hull, cell)` gives each its faces.
  template <class Shape>
  bool each_hull(Shape shape) {
    const double grid_volume = found_.sites.cell_volume() / product(splat<Dim>(spacing_));
    for (index cell = 0; cell < data_.cells.size(); ++cell) {
      if (!is_outer_[cell]) continue;
      if (!data_.surfels.reserve(data_.surfels.size() + most_surfels<Dim>)) return false;
      hull made(farthest);
      for (const index other : around_[cell]) made.add_neighbour(place_of(other) - place_of(cell));
      shape(made, cell);
      data_.surfaces[cell] = made.write(data_.surfels, spacing_, grid_volume);
    }
    return true;
  }

  /// The cell at the edge that is nearest to a point, or no_index if all are too far.
  index nearest_cell(const point& at) const {
    index best = no_index;
    double least = farthest;
    for (int reach = 1; reach < least + 1; reach += 3) {
      const site<Dim> middle = floor_to_site(at);
      each_between(middle - splat<Dim>(reach), middle + splat<Dim>(reach),
                   [&](const site<Dim>& bin) {
                     const index number = bins_.find(bin);
                     if (number == no_index) return;
                     for (const index cell : binned_[number]) {
                       if (length(place_of(cell) - at) < least)
                         least = length(place_of(best = cell) - at);
                     }
                   });
    }
    return best;
  }

  /// Each point of the surface goes to the cells near it. The search starts from a point inside,
  /// and goes along joints, so it does not cross a slit.
  template <class Region>
  bool gather_samples(const Region& region) {
    const auto each_edge_cell = [&](auto visit) {
      for (index cell = 0; cell < data_.cells.size(); ++cell) {
        if (is_outer_[cell]) visit(floor_to_site(place_of(cell)), cell);
      }
    };
    each_edge_cell([&](const site<Dim>& bin, index) { room_ = room_ && bins_.add(bin); });
    if (!room_ || !binned_.build(bins_.keys.size(), [&](auto add) {
          each_edge_cell([&](const site<Dim>& bin, index cell) { add(bins_.find(bin), cell); });
        }))
      return false;

    buffer<std::pair<index, vec<Dim, float>>> seen(found_.memory());
    const auto take = [&](const point& on_surface, const point& inside) {
      const point at = in_spacings(on_surface);
      index owner = nearest_cell(in_spacings(inside));
      const auto distance_to = [&](index cell) { return length(at - place_of(cell)); };
      for (index from = no_index; from != owner;) {
        for (const index next : around_[from = owner]) {
          if (is_outer_[next] && distance_to(next) < distance_to(owner)) owner = next;
        }
      }
      if (owner == no_index || distance_to(owner) > farthest) return;
      const auto show = [&](index cell) {
        room_ = room_ && seen.push({cell, vec_cast<float>(at - place_of(cell))});
      };
      show(owner);
      for (const index next : around_[owner]) {
        if (is_outer_[next] &&
            hull::bisector(place_of(owner) - place_of(next)).height_of(at - place_of(next)) <
                overlap / 2)
          show(next);
      }
    };
    return each_boundary_point(region, found_, take) && room_ &&
           samples_.build(data_.cells.size(), [&](auto add) {
             for (const auto& [cell, offset] : seen) add(cell, offset);
           });
  }

  /// A sphere, if one fits the samples here and around. Otherwise their convex hull.
  void fit(hull& made, index cell) {
    if (samples_[cell].empty()) return;
    const auto collect = [&](index from) {
      for (const vec<Dim, float>& each : samples_[from])
        room_ = room_ && points_.push(vec_cast<double>(each) + (place_of(from) - place_of(cell)));
    };
    points_.clear();
    collect(cell);

    const point outward = mean_of(points_.view());
    for (const index other : around_[cell]) collect(other);
    if (const std::optional<typename hull::plane> round = fit_sphere(cell))
      return made.add_face(*round);

    points_.erase_if([&](const point& each) { return !made.is_near(each, overlap); });
    const index on_surface = points_.size();
    for (const index other : around_[cell]) {
      const point offset = place_of(other) - place_of(cell);
      if (length(offset) < 1.25) room_ = room_ && points_.push(offset / 2.0);
    }
    each_around(site<Dim>{}, [&](const site<Dim>& way) {
      room_ = room_ && points_.push(normalized(vec_cast<double>(way)) * 0.01);
    });
    if (room_) made.wrap(points_.view(), points_.view().first(on_surface), outward);
  }

  static point mean_of(std::span<const point> points) {
    point mean;
    for (const point& each : points) mean += each / static_cast<double>(points.size());
    return mean;
  }

  /// From their mean, points p on a sphere about c have 2 p . c = |p|^2 - a constant.
  std::optional<typename hull::plane> fit_sphere(index cell) const {
    const point mean = mean_of(points_.view());
    symmetric<Dim, double> spread;
    point moment;
    for (const point& each : points_) {
      spread = spread + outer(each - mean);
      moment += (each - mean) * (dot(each - mean, each - mean) / 2);
    }
    const point centre = mean + solve(plus_identity(spread, 1e-9), moment);
    double radius = 0;
    for (const point& each : points_) radius += length(each - centre) / points_.size();
    if (radius < 1.2 || radius > 40 || length(centre) > radius + hull::tolerance)
      return std::nullopt;
    for (const point& each : points_) {
      if (absolute(length(each - centre) - radius) > 2 * hull::tolerance) return std::nullopt;
    }
    // A cell on the surface is also on a sphere that fits it from outside.
    for (const index other : around_[cell]) {
      if (length(place_of(other) - place_of(cell) - centre) > radius + overlap) return std::nullopt;
    }
    return round_face(-centre, radius);
  }

  const sampled_region<Dim>& found_;
  lattice_data<Dim, Real>& data_;
  double spacing_;
  bool room_ = true;
  buffer<bool> is_outer_{found_.memory()};  ///< By cell: whether the surface may come to it.
  table<index> around_{found_.memory()};
  sparse_grid<Dim, bool> bins_{found_.memory()};  ///< Cubes a spacing wide.
  table<index> binned_{found_.memory()};
  table<vec<Dim, float>> samples_{found_.memory()};  ///< By cell, and measured from it.
  buffer<point> points_{found_.memory()};
};

}  // namespace jounce::inline JOUNCE_ISA::detail::tiling
