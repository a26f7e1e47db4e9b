/// \file
/// From a definition to a shape, or to an error that names the field.
#pragma once

#include <array>
#include <span>
#include <utility>

#include <jounce/backend/scenery/shape.hpp>
#include <jounce/core/result.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
using made_shape = result<scenery_shape<Dim, Real>>;

template <class T>
bool are_coordinates(const array_view<T>& values) {
  bool all = true;
  for (std::size_t i = 0; all && i < values.size(); ++i)
    all = is_within(values[i], limits::distance);
  return all;
}

template <int Dim, class Real>
made_shape<Dim, Real> make_shape(const plane_def<Dim, Real>& plane, const allocator&) {
  const status valid = require({{is_direction(plane.normal), "normal must be finite and not zero"},
                                {is_point(plane.point), "point must be finite and within limits"}});
  if (!valid) return valid.error();
  return {{.pose = {plane.point}, .plane_normal = normalized(plane.normal)}};
}

template <int Dim, class Real>
made_shape<Dim, Real> make_shape(const ball_def<Dim, Real>& sphere, const allocator&) {
  const status valid =
      require({{is_point(sphere.centre), "centre must be finite and within limits"},
               {is_size(sphere.radius), "radius must be positive and within limits"}});
  if (!valid) return valid.error();
  return {{.pose = {sphere.centre}, .convex = {{}, sphere.radius}}};
}

template <int Dim, class Real>
made_shape<Dim, Real> make_shape(const box_def<Dim, Real>& box, const allocator&) {
  const vec<Dim, Real>& half = box.half_extents;
  const status valid = require({{is_point(box.centre), "centre must be finite and within limits"},
                                {is_size(half.x) && is_size(half.y) && is_size(half[Dim - 1]),
                                 "half_extents must be positive and within limits"},
                                {is_rotation(box.rotation), "rotation must be of unit length"}});
  if (!valid) return valid.error();
  return {{.pose = {box.centre, renormalized(box.rotation)}, .convex = {half}}};
}

/// The shortest rotation that takes the y axis to `along`.
template <int Dim, class Real>
rotation<Dim, Real> rotation_from_up(const vec<Dim, Real>& along) {
  if (!is_direction(along)) return {};
  const vec<Dim, Real> unit = normalized(along);
  if constexpr (Dim == 2) {
    return {unit.y, -unit.x};
  } else {
    const vec<3, Real> axis{unit.z, 0, -unit.x};
    // w is 1 + cos, which cancels near a half turn unless it is written as sin^2 / (1 - cos).
    if (unit.y >= 0) return renormalized(rotation<3, Real>{axis, 1 + unit.y});
    if (!is_direction(axis)) return {{1, 0, 0}, 0};
    return renormalized(rotation<3, Real>{axis, dot(axis, axis) / (1 - unit.y)});
  }
}

template <int Dim, class Real>
made_shape<Dim, Real> make_shape(const capsule_def<Dim, Real>& capsule, const allocator&) {
  const status valid =
      require({{is_point(capsule.from), "from must be finite and within limits"},
               {is_point(capsule.to), "to must be finite and within limits"},
               {is_size(capsule.radius), "radius must be positive and within limits"}});
  if (!valid) return valid.error();
  const vec<Dim, Real> half = (capsule.to - capsule.from) / 2;
  return {{.pose = {capsule.from + half, rotation_from_up(half)},
           .convex = {{0, length(half)}, capsule.radius}}};
}

template <int Dim, class Real>
made_shape<Dim, Real> with_facets(result<facet_set<Dim, Real>> facets,
                                  scenery_shape<Dim, Real> shape = {}) {
  if (!facets) return facets.error();
  shape.set_facets(*std::move(facets));
  return shape;
}

template <class Real>
status validate_points(const array_view<vec<2, Real>>& points) {
  if (points.size() > limits::triangles)
    return error{error_code::over_limit, "points has more than limits::triangles"};
  return require({{points.size() >= 2, "points has too few"},
                  {are_coordinates(points), "points must be finite and within limits"}});
}

template <class Real>
made_shape<2, Real> make_shape(const polyline_def<Real>& line, const allocator& memory) {
  if (const status valid = validate_points(line.points); !valid) return valid.error();
  const std::size_t count = line.points.size();
  return with_facets(
      facet_set<2, Real>::make(memory, line.closed ? count : count - 1, false,
                               "points must not all be the same", [&](std::size_t i) {
                                 return std::array{line.points[i], line.points[(i + 1) % count]};
                               }));
}

template <class Real>
made_shape<2, Real> make_shape(const polygon_def<Real>& polygon, const allocator& memory) {
  const array_view<vec<2, Real>>& points = polygon.points;
  if (const status valid = validate_points(points); !valid) return valid.error();
  double area = 0;
  for (std::size_t i = 2; i < points.size(); ++i)
    area +=
        cross(vec_cast<double>(points[i - 1] - points[0]), vec_cast<double>(points[i] - points[0]));
  const char* const if_flat = "points must enclose an area";
  if (absolute(area) <= tiny) return error{error_code::bad_value, if_flat};
  return with_facets(
      facet_set<2, Real>::make(memory, points.size(), true, if_flat, [&](std::size_t i) {
        const vec<2, Real> next = points[(i + 1) % points.size()];
        return area < 0 ? std::array{points[i], next} : std::array{next, points[i]};
      }));
}

template <int Dim, class Real>
made_shape<Dim, Real> make_shape(const heightfield_def<Dim, Real>& field, const allocator& memory) {
  const std::size_t samples = field.heights.size();
  const std::size_t columns = Dim == 2 ? samples : field.columns;
  if (Dim == 3 && (columns < 2 || samples % columns != 0))
    return error{error_code::bad_value, "columns must be 2 or more and divide the heights"};
  if (samples < 2 || (Dim == 3 && samples == columns))
    return error{error_code::bad_value, "heights must have 2 or more samples along each axis"};
  const std::size_t rows = samples / columns;
  const std::size_t count = (columns - 1) * (Dim == 2 ? 1 : 2 * (rows - 1));
  if (count > limits::triangles)
    return error{error_code::over_limit, "heights makes more than limits::triangles"};
  const Real width = field.spacing * static_cast<Real>(maximum(rows, columns) - 1);
  const status valid = require(
      {{are_coordinates(field.heights), "heights must be finite and within limits"},
       {is_size(field.spacing) && is_size(width), "spacing must be positive and within limits"},
       {is_point(field.origin), "origin must be finite and within limits"}});
  if (!valid) return valid.error();

  const auto sample = [&](std::size_t column, std::size_t row) {
    vec<Dim, Real> point{static_cast<Real>(column) * field.spacing,
                         field.heights[row * columns + column]};
    if constexpr (Dim == 3) point.z = static_cast<Real>(row) * field.spacing;
    return point;
  };
  const auto corners_of = [&](std::size_t i) {
    if constexpr (Dim == 2) {
      return std::array{sample(i, 0), sample(i + 1, 0)};
    } else {
      const std::size_t x = i / 2 % (columns - 1);
      const std::size_t z = i / 2 / (columns - 1);
      return i % 2 == 0 ? std::array{sample(x, z), sample(x, z + 1), sample(x + 1, z + 1)}
                        : std::array{sample(x, z), sample(x + 1, z + 1), sample(x + 1, z)};
    }
  };
  return with_facets(
      facet_set<Dim, Real>::make(memory, count, true, "spacing is too fine", corners_of),
      {.pose = {field.origin}, .bottomless = true});
}

template <class Real>
made_shape<3, Real> make_shape(const mesh_def<Real>& mesh, const allocator& memory) {
  const std::size_t count = mesh.indices.size() / 3;
  if (count > limits::triangles)
    return error{error_code::over_limit, "indices makes more than limits::triangles"};
  bool in_range = true;
  for (std::size_t i = 0; in_range && i < mesh.indices.size(); ++i)
    in_range = mesh.indices[i] < mesh.vertices.size();
  const status valid =
      require({{count > 0 && mesh.indices.size() % 3 == 0, "indices must hold three a triangle"},
               {in_range, "indices must be below the number of vertices"},
               {are_coordinates(mesh.vertices), "vertices must be finite and within limits"}});
  if (!valid) return valid.error();
  const auto corner = [&](std::size_t i) { return mesh.vertices[mesh.indices[i]]; };
  return with_facets(facet_set<3, Real>::make(
      memory, count, false, "vertices and indices make no triangle with an area",
      [&](std::size_t i) {
        return std::array{corner(3 * i), corner(3 * i + 1), corner(3 * i + 2)};
      }));
}

}  // namespace jounce::inline JOUNCE_ISA::detail
