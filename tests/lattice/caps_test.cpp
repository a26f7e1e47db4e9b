// The caps that close a solid's skin where it is cut.
#include "lattice/cut_specimen.hpp"

using namespace cutting;

namespace {

/// About the y axis.
shapes::mesh solid_torus() {
  shapes::mesh made;
  constexpr int count = 24;
  for (int i = 0; i < count * count; ++i) {
    const int round = i / count;
    const vec2 tube = vec2{0.5, 0} + rotation2::by(15 * degree * (i % count)) * vec2{0.28, 0};
    made.vertices.push_back(rotation3::by({0, float(15 * degree * round), 0}) *
                            vec3{tube.x, tube.y, 0});
    const auto at = [&](int along, int up) {
      return (round + along) % count * count + (i + up) % count;
    };
    for (const int corner : {at(0, 0), at(1, 0), at(1, 1), at(0, 0), at(1, 1), at(0, 1)})
      made.indices.push_back(corner);
  }
  return made;
}

}  // namespace

TEST_CASE("cut solid is capped") {
  shapes::mesh shape = GENERATE(false, true) ? solid_torus() : solid_brick();
  const bool inside_out = GENERATE(false, true);
  for (std::size_t i = 0; inside_out && i < shape.indices.size() / 3; ++i) shape.flip(i);
  cut_specimen<3> solid(shape, GENERATE(grid::close_packed, grid::cubic), true);
  const skin3& cover = solid.cover;
  const double volume = solid.size();
  REQUIRE(cover.first_cap_triangle() == cover.triangle_cells().size());

  SECTION("cut three times") {
    solid.cut_three_times();
    double area = 0;
    double flat = 0;
    double backward = 0;
    for (std::size_t i = cover.first_cap_triangle(); i < cover.triangle_cells().size(); ++i) {
      const auto [a, b, c] = solid.triangle(i);
      const auto uv = [&](std::size_t k) { return cover.uvs()[cover.indices()[3 * i + k]]; };
      const vec3 normal = cover.normals()[cover.indices()[3 * i]];
      const vec3 cell = shapes::place(solid.cells, cover.triangle_cells()[i]);
      bool is_right = std::abs(length(uv(1) - uv(0)) - length(b - a)) < 1e-3;
      is_right &= std::ranges::any_of(solid.blades, [&](const auto& blade) {
        return std::abs(dot(normal, blade.normal)) > 0.999 &&
               dot(blade.point - cell, normal) > -1e-3;
      });
      is_right &= std::max({solid.off_blades(a), solid.off_blades(b), solid.off_blades(c)}) < 0.05;
      area += length(cross(b - a, c - a));
      backward += std::max(dot(cross(b - a, c - a), inside_out ? normal : -normal), 0.0F);
      flat += is_right ? length(cross(b - a, c - a)) : 0;
    }
    CHECK(backward < 0.02 * area);
    CHECK(flat > 0.97 * area);  // The rest is where a piece is thinner than its cells.
  }
  SECTION("cut half way") {
    must(solid.space.cut({{0.41, 0.02, -2}, {0.41, 0.02, 2}, {1, 3, 0}}));
    solid.update();
  }
  SECTION("torn, and then cut") {
    const auto place_cells = [&](float gap) {
      solid.space.each_soft_body([&](soft_body_id piece) {
        solid.space[piece].each_cell([&](const auto& cell) {
          const vec3 p = shapes::place(solid.cells, cell.index);
          const vec3 shift{p.x > 0.2 * std::sin(9 * p.y + 5 * p.z) ? gap : 0, 0, 0};
          must(solid.space[piece].set_cell({.index = cell.index, .position = p + shift}));
        });
      });
    };
    must(solid.space[solid.body].set_material({.softness = 1e6, .break_strain = 0.2}));
    place_cells(2);
    run(solid.space, 0.05);
    place_cells(0);
    solid.update();
    REQUIRE(cover.wound_count() > 30);
    CHECK(solid.size() == Approx(volume).epsilon(0.02));
    if (GENERATE(false, true))
      solid.cut_three_times();
    else
      solid.cut({0, 0, 0.02}, {0.2, 0.1, 1});
  }
  CHECK(cover.first_cap_triangle() < cover.triangle_cells().size());
  CHECK(solid.size() == Approx(volume).epsilon(0.02));
  solid.space.each_soft_body([&](soft_body_id piece) { CHECK(solid.is_closed(piece)); });
  CHECK(std::ranges::all_of(cover.normals(),
                            [](vec3 normal) { return std::abs(length(normal) - 1) < 1e-3; }));
  CHECK(cover.triangle_sources().size() == cover.triangle_cells().size());
  CHECK(cover.positions().size() <= cover.vertex_limit());
}

TEST_CASE("a hole in a capped solid has the volume of its cells") {
  const grid kind = GENERATE(grid::close_packed, grid::cubic);
  cut_specimen<3> solid(solid_brick(), kind, true);
  const double removed = must(solid.space.remove_cells({0.03, 0, 0}, 0.22));
  solid.update();
  CHECK(solid.is_closed(solid.body));
  const double cell_volume = 1e-3 * (kind == grid::cubic ? 1 : std::sqrt(0.5));
  CHECK(1.2 * 0.9 - solid.size() == Approx(removed * cell_volume).epsilon(0.002));
}

TEST_CASE("caps wait for memory, and go with a rollback") {
  shapes::metered_heap heap;
  const shapes::mesh box = shapes::mesh().add_box({-0.2, -0.2, -0.2}, {0.2, 0.2, 0.2});
  for (int allowed = 0;; ++allowed) {
    heap.allowed = 1 << 30;
    cut_specimen<3> solid(box, grid::close_packed, true, heap.allocator());
    std::vector<std::byte> saved(solid.space.snapshot_size());
    must(solid.space.save(saved));
    must(solid.space.cut_by_plane({}, {1, 0.3, 0.2}));
    heap.allowed = heap.requests + allowed;
    const status first = solid.space.update_skin(solid.body, solid.cover);
    REQUIRE(first.error().code ==
            (heap.requests > heap.allowed ? error_code::out_of_memory : error_code::none));
    REQUIRE(bool(first) == (solid.cover.indices().size() > 3 * solid.cover.first_cap_triangle()));
    heap.allowed = 1 << 30;
    solid.update();
    REQUIRE(solid.size() == Approx(0.064).epsilon(0.02));

    const int requests = heap.requests;
    const std::uint32_t revision = solid.cover.revision();
    solid.update();
    REQUIRE((heap.requests == requests && solid.cover.revision() == revision));
    must(solid.space.restore(saved));
    solid.update();
    REQUIRE(solid.cover.indices().size() == 3 * solid.cover.first_cap_triangle());
    if (first) break;
  }
}
