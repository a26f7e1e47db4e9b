// A soft body with its skin, to measure where it is drawn.
#pragma once

#include <set>

#include "support/worlds.hpp"

namespace testing {

enum class figure { box, slab, table, star, egg };

/// Anticlockwise, about a metre across, and all in sight of zero but for the table.
inline std::vector<jounce::vec2> outline_of(figure shape) {
  if (shape == figure::box) return {{-0.5, -0.4}, {0.5, -0.4}, {0.5, 0.4}, {-0.5, 0.4}};
  if (shape == figure::slab) return {{-1, -0.2}, {1, -0.2}, {1, 0.2}, {-1, 0.2}};
  if (shape == figure::table)
    return {{-0.5, -0.4}, {-0.36, -0.4}, {-0.36, -0.1}, {0.36, -0.1},
            {0.36, -0.4}, {0.5, -0.4},   {0.5, 0.4},    {-0.5, 0.4}};
  std::vector<jounce::vec2> points;
  const int count = shape == figure::star ? 10 : 40;
  for (int i = 0; i < count; ++i) {
    const jounce::vec2 way = jounce::rotation2::by(360 * degree * i / count) * jounce::vec2{1, 0};
    points.push_back(shape == figure::star ? way * (i % 2 == 0 ? 0.6F : 0.3F)
                                           : jounce::vec2{0.6F * way.x, 0.4F * way.y});
  }
  return points;
}

/// The outline, or in 3D a prism of it that is 0.6 m deep.
template <class World>
class drawn_body {
 public:
  static constexpr int dim = World::dimension;
  using vector = vector_of<World>;

  const double spacing = dim == 2 ? 0.1 : 0.14;
  jounce::soft_body_id id;

  drawn_body(World& world, figure shape, const material_of<World>& made_of, const vector& position,
             double angle)
      : world_(world) {
    const std::vector<jounce::vec2> ring = outline_of(shape);
    lattice_of<World> cells;
    if constexpr (dim == 2) {
      cells = must(jounce::make_lattice(ring, {.spacing = float(spacing)}));
      skin_ = must(jounce::make_skin(ring, cells));
    } else {
      std::vector<jounce::vec3> vertices;
      for (const jounce::vec2 p : ring)
        vertices.insert(vertices.end(), {{p.x, p.y, -0.3}, {p.x, p.y, 0.3}});
      std::vector<std::uint32_t> indices;
      const auto count = static_cast<std::uint32_t>(vertices.size());
      const auto add_ends = [&](std::uint32_t a, std::uint32_t b, std::uint32_t c) {
        indices.insert(indices.end(), {a, c, b, a + 1, b + 1, c + 1});
      };
      vertices.insert(vertices.end(), {{0, 0, -0.3}, {0, 0, 0.3}});
      for (std::uint32_t a = 0; a < count; a += 2) {
        const std::uint32_t b = (a + 2) % count;
        indices.insert(indices.end(), {a, b, b + 1, a, b + 1, a + 1});
        if (shape != figure::table) add_ends(count, a, b);
      }
      if (shape == figure::table) {
        for (const auto [a, b, c] : {std::array{0U, 2U, 4U},
                                     {0U, 4U, 14U},
                                     {4U, 6U, 14U},
                                     {6U, 12U, 14U},
                                     {6U, 8U, 10U},
                                     {6U, 10U, 12U}})
          add_ends(a, b, c);
      }
      cells = must(jounce::make_lattice(jounce::mesh_region3{vertices, indices},
                                        {.spacing = float(spacing)}));
      skin_ = must(jounce::make_skin({.vertices = vertices, .indices = indices}, cells));
    }
    id = must(world.add_soft_body(
        cells, made_of,
        {.position = position, .rotation = rotation_of<World>::by(about_z<World>(angle))}));
  }

  double lowest() { return std::ranges::min(positions(), {}, &vector::y).y; }
  double highest() { return std::ranges::max(positions(), {}, &vector::y).y; }

  /// From the drawn surface, inside or out.
  double distance_to(const vector& at) {
    jounce::scenery<dim, float> drawn = as_scenery();
    const jounce::probe<dim, float> ball{at, 0, 0.5};
    jounce::sink<jounce::contact<dim, float>> found;
    drawn.contacts(
        {.probes = {&ball, 1}, .bounds = {at - point<World>(1, 1, 1), at + point<World>(1, 1, 1)}},
        found);
    double least = 1;
    for (const auto& each : found.answers())
      least = std::min<double>(least, length(each.point - at));
    return least;
  }

  /// Whether a point is under the drawn surface by over a tenth of a spacing.
  bool holds(const vector& at) {
    jounce::scenery<dim, float> drawn = as_scenery();
    const vector way = normalized(point<World>(0.31, 0.93, 0.17));
    int crossings = 0;
    for (auto hit = drawn.cast({at, way, 10}); hit; ++crossings)
      hit = drawn.cast({hit->point + way * 1e-4F, way, 10});
    return crossings % 2 == 1 && distance_to(at) > 0.1 * spacing;
  }

 private:
  std::span<const vector> positions() {
    must(world_.update_skin(id, skin_));
    return skin_.positions();
  }

  /// In 2D the surface is the sides that belong to one triangle only.
  jounce::scenery<dim, float> as_scenery() {
    jounce::scenery<dim, float> drawn;
    const auto places = positions();
    const auto indices = skin_.indices();
    if constexpr (dim == 3) {
      must(drawn.add_mesh({places, indices}));
    } else {
      std::set<std::pair<std::uint32_t, std::uint32_t>> sides;
      for (std::size_t i = 0; i < indices.size(); ++i)
        sides.emplace(indices[i], indices[i - i % 3 + (i + 1) % 3]);
      for (const auto& [a, b] : sides) {
        if (!sides.contains({b, a})) must(drawn.add_polyline({std::array{places[a], places[b]}}));
      }
    }
    return drawn;
  }

  World& world_;
  jounce::skin<dim, float> skin_;
};

}  // namespace testing
