#include "support/mesh.hpp"

#include <cmath>
#include <numbers>

namespace support {
namespace {

/// Makes two triangles of the last four vertices.
void close_quad(mesh& shape) {
  const auto first = static_cast<std::uint32_t>(shape.vertices.size() - 4);
  for (const std::uint32_t corner : {0U, 1U, 2U, 0U, 2U, 3U})
    shape.indices.push_back(first + corner);
}

constexpr std::array<std::array<int, 2>, 4> quad_corners{{{0, 0}, {1, 0}, {1, 1}, {0, 1}}};

}  // namespace

mesh box_mesh(vec3 half_extents, float radius) {
  // Each face of a cube is a grid, pushed out to a ball and split at its middle row and column.
  const int steps = radius > 0 ? 3 : 0;
  mesh shape;
  const auto add_vertex = [&](int axis, float side, std::array<int, 2> at) {
    vec3 normal;
    vec3 corner;
    normal[axis] = side;
    corner[axis] = side * half_extents[axis];
    for (int i = 0; i < 2; ++i) {
      const int along = (axis + 1 + (side > 0 ? i : 1 - i)) % 3;
      const int place = at[static_cast<std::size_t>(i)] - steps;
      corner[along] = place > 0 ? half_extents[along] : -half_extents[along];
      normal[along] = static_cast<float>(place > 0 ? place - 1 : place) / 3;
    }
    shape.normals.push_back(normalized(normal));
    shape.vertices.push_back(corner + shape.normals.back() * radius);
  };
  for (int face = 0; face < 6; ++face) {
    for (int row = 0; row <= 2 * steps; ++row) {
      for (int column = 0; column <= 2 * steps; ++column) {
        for (const auto& [right, up] : quad_corners) {
          add_vertex(face / 2, face % 2 == 0 ? 1.0F : -1.0F, {column + right, row + up});
        }
        close_quad(shape);
      }
    }
  }
  return shape;
}

mesh cylinder_mesh(float radius, float half_length) {
  constexpr int sides = 20;
  mesh shape;
  for (int side = 0; side < sides; ++side) {
    const auto outward = [&](int next) {
      const float angle = 2 * std::numbers::pi_v<float> * static_cast<float>(side + next) / sides;
      return vec3{std::cos(angle), std::sin(angle), 0};
    };
    for (const auto& [next, front] : quad_corners) {
      shape.vertices.push_back(outward(next) * radius +
                               vec3{0, 0, front ? half_length : -half_length});
      shape.normals.push_back(outward(next));
    }
    close_quad(shape);
    for (const int front : {0, 1}) {
      const vec3 normal{0, 0, front ? 1.0F : -1.0F};
      for (const vec3 spoke : {vec3{}, outward(1 - front), outward(front)}) {
        shape.indices.push_back(static_cast<std::uint32_t>(shape.vertices.size()));
        shape.vertices.push_back(spoke * radius + normal * half_length);
        shape.normals.push_back(normal);
      }
    }
  }
  return shape;
}

mesh chequer_mesh(float square, int count, bool dark) {
  mesh shape;
  for (int row = -count; row < count; ++row) {
    for (int column = -count; column < count; ++column) {
      if (((row + column) % 2 == 0) != dark) continue;
      for (const auto& [z, x] : quad_corners) {
        shape.vertices.push_back(
            vec3{static_cast<float>(column + x), 0, static_cast<float>(row + z)} * square);
      }
      close_quad(shape);
    }
  }
  return shape;
}

}  // namespace support
