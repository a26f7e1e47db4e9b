#include <cmath>
#include <numbers>

#include "support/stage.hpp"

using namespace support;

namespace {

/// A ring about the y axis, standing in for a model from a file.
mesh doughnut(float radius, float thickness) {
  constexpr std::uint32_t around = 32;
  constexpr std::uint32_t across = 16;
  constexpr float turn = 2 * std::numbers::pi_v<float>;
  const auto vertex = [](std::uint32_t i, std::uint32_t j) {
    return i % around * across + j % across;
  };
  mesh shape;
  for (std::uint32_t i = 0; i < around; ++i) {
    for (std::uint32_t j = 0; j < across; ++j) {
      const float angle = turn * static_cast<float>(j) / across;
      shape.vertices.push_back(
          jounce::rotation3::by({0, turn * static_cast<float>(i) / around, 0}) *
          vec3{radius + thickness * std::cos(angle), thickness * std::sin(angle)});
      shape.indices.insert(shape.indices.end(),
                           {vertex(i, j), vertex(i + 1, j), vertex(i + 1, j + 1), vertex(i, j),
                            vertex(i + 1, j + 1), vertex(i, j + 1)});
    }
  }
  return shape;
}

class jelly_3d : public stage3 {
 public:
  jelly_3d() {
    add_floor();
    add_soft(jounce::box_region3{.half_extents = {0.7F, 0.7F, 0.7F}}, {.spacing = 0.28F},
             {.softness = 100, .bias = 0.6F}, {.position = {0.7F, 0.75F, 0}}, lime);
    add_soft(doughnut(0.95F, 0.42F), {.spacing = 0.25F}, {.softness = 100, .bias = 0.6F},
             {.position = {-0.3F, 4, 0}, .rotation = jounce::rotation3::by({0.5F, 0, 0.2F})},
             cherry);
  }

  void draw(canvas& out) override {
    out.look_from({.eye = {3, 4.5F, 9}, .target = {-0.3F, 1.2F, 0}, .field_of_view = 0.9F});
    draw_props(out);
  }
};

const listing<jelly_3d> listed({
    .name = "jelly_3d",
    .order = 200,
    .title = "A mesh as a jelly",
    .caption = "A closed triangle mesh is filled with cells, then bound to them with its normals. "
               "It runs through the same code as the 2D scenes.",
    .settings = "mesh_region, spacing = 0.25, softness = 100, bias = 0.6",
    .seconds = 4,
});

}  // namespace
