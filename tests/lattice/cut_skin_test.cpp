// What a skin shows where its body is cut or torn.
#include <random>

#include "lattice/cut_specimen.hpp"

using namespace cutting;

TEMPLATE_TEST_CASE("cut skin is straight", "", world2f, world3f) {
  constexpr int dim = TestType::dimension;
  shapes::metered_heap heap;
  auto brick = brick_specimen<dim>(GENERATE(grid::hexagon, grid::square), heap.allocator());
  const int requests = heap.requests;
  const std::size_t index_count = brick.cover.indices().size();
  auto whole = brick.space[brick.body];

  SECTION("at any angle, with the outline and the UVs where they were") {
    const double angle = GENERATE(0, 7, 30, 45, 61, 90, 112) * degree;
    const std::uint32_t revision = brick.cover.revision();
    brick.cut({0.02, 0.03, 0},
              vec_cast<float>(vec<3, double>{std::cos(angle), std::sin(angle), 0.3}));
    CHECK(brick.roughness() < 0.05);
    CHECK(brick.cover.revision() != revision);
    if (dim == 2) CHECK(brick.size() == Approx(1.2).epsilon(0.002));
    float outside = 0;
    float slip = 0;
    for (const std::uint32_t i : brick.cover.indices()) {
      const auto p = brick.cover.positions()[i];
      outside = std::max({outside, std::abs(p.x) - 0.6F, std::abs(p.y) - 0.5F});
      if (dim == 2 || std::abs(brick.cover.normals()[i][dim - 1]) > 0.9)
        slip = std::max(slip, length(brick.cover.uvs()[i] - vec2{p.x, p.y}));
    }
    CHECK(outside < 0.05 * brick.spacing);
    CHECK(slip < 0.001 * brick.spacing);
  }
  SECTION("after many cuts") {
    brick.cut_three_times();
    CHECK(brick.roughness() < 0.05);
  }
  SECTION("when mirrored before or after") {
    const bool first = GENERATE(false, true);
    if (first) must(whole.set_mirrored(true));
    brick.cut({0.3, 0, 0}, {1, 0.4, 0.2});
    if (!first) {
      brick.space.each_soft_body(
          [&](soft_body_id piece) { must(brick.space[piece].set_mirrored(true)); });
      brick.update();
      brick.space.each_soft_body(
          [&](soft_body_id piece) { must(brick.space[piece].set_mirrored(false)); });
    }
    brick.cut({0, 0.13, 0}, {-0.3, 1, 0.25});
    CHECK(brick.roughness() < 0.05);
  }
  SECTION("when stretched and bent") {
    must(whole.set_rest_scale(point<TestType>(1.3, 1, 1)));
    must(whole.set_rest_scale(point<TestType>(1.1, 1.1, 1), [](auto p) { return p.y > 0; }));
    run(brick.space, 1);
    brick.cut({0.02, 0, 0}, {1, 0.4, 0.2});
    CHECK(brick.roughness() < 0.05);
  }
  SECTION("after a rollback to another blade through the same joints, and to none") {
    std::vector<std::byte> saved(brick.space.snapshot_size());
    must(brick.space.save(saved));
    const std::vector made(brick.cover.positions().begin(), brick.cover.positions().end());
    const std::vector uvs(brick.cover.uvs().begin(), brick.cover.uvs().end());
    brick.cut({0, 0.01, 0}, {0, 1, 0});
    const std::uint32_t wounds = brick.cover.wound_count();
    must(brick.space.restore(saved));
    brick.blades.clear();
    brick.cut({0, 0.03, 0}, {0, 1, 0});
    REQUIRE(brick.cover.wound_count() == wounds);
    CHECK(brick.roughness() < 0.05);
    must(brick.space.restore(saved));
    brick.update();
    CHECK(std::ranges::equal(brick.cover.positions(), made,
                             [](auto a, auto b) { return length(a - b) < 1e-6; }));
    CHECK(std::ranges::equal(brick.cover.uvs(), uvs));
  }
  SECTION("but a tear beside it stays where the cells part") {
    const auto centre = point<TestType>(-0.6, 0);
    must(brick.space.remove_cells(centre, 0.25));
    brick.update();
    const std::vector torn(brick.cover.positions().begin(), brick.cover.positions().end());
    brick.cut({0.1, 0, 0}, {1, 0.2, 0});
    float moved = 0;
    for (const std::uint32_t i : brick.cover.indices()) {
      if (i < torn.size() && length(torn[i] - centre) < 0.4)
        moved = std::max(moved, length(brick.cover.positions()[i] - torn[i]));
    }
    CHECK(moved < 1e-5);
  }
  CHECK(heap.requests == requests);
  CHECK(brick.cover.indices().size() == index_count);
}

TEMPLATE_TEST_CASE("a blade leaves a straight face, also after many cuts", "", world2f, world3f) {
  constexpr int dim = TestType::dimension;
  const auto half = point<TestType>(0.6, 0.5, 0.45);
  std::mt19937 random(1);
  const auto draw = [&] { return static_cast<float>(random() % 2001) / 1000 - 1; };
  int corners = 0;
  int strays = 0;
  int pieces = 0;
  int misweighed = 0;
  for (int scene = 0; scene < (dim == 2 ? 40 : 5); ++scene) {
    CAPTURE(scene);
    auto brick = brick_specimen<dim>(scene % 2 == 0 ? grid::hexagon : grid::square);
    const double mass = brick.space[brick.body].mass();
    for (int i = 0; i < 2 + scene % 5; ++i) {
      const vec3 through = vec3{draw(), draw(), draw()} * 0.35F;
      brick.cut(through, {draw(), draw(), draw()});
      if (scene % 4 > 1) run(brick.space, 0.02);
    }
    brick.update();

    // The volume between the blades, counted by the points of a fine grid.
    constexpr int fine = dim == 2 ? 200 : 60;
    std::map<unsigned, double> volumes;
    for (int i = 0; i < fine * fine * (dim == 2 ? 1 : fine); ++i) {
      auto p = half;
      for (int k = 0, rest = i; k < dim; ++k, rest /= fine)
        p[k] *= (2 * (rest % fine) + 1.0F) / fine - 1;
      ++volumes[brick.sides_of(p)];
    }
    std::map<unsigned, double> masses;
    const auto& soft = insides_of(brick.space).bodies.instance(0);
    for (std::uint32_t cell = 0; cell < soft.cells.size(); ++cell) {
      const auto place = shapes::place(brick.cells, cell);
      masses[brick.sides_of(place)] += soft.cells[cell].mass;
      for (const auto& each : soft.surfels_of(cell))
        REQUIRE(brick.overshoot(cell, place + each.point) < 0.05);
    }
    double kept = 0;  // A sliver that holds no cell is lost.
    double total = 0;
    for (const auto& [sides, own] : masses) {
      kept += volumes[sides];
      total += own;
    }
    CHECK(total == Approx(mass).epsilon(1e-4));
    for (const auto& [sides, own] : masses) {
      if (own < mass * 10 / soft.cells.size()) continue;
      const double error = std::abs(own / mass * kept / volumes[sides] - 1);
      CHECK(error < 0.12);
      ++pieces;
      misweighed += error > 0.02 ? 1 : 0;
    }
    for (std::size_t i = 0; i < brick.cover.indices().size(); ++i, ++corners)
      strays += brick.overshoot(brick.cover.triangle_cells()[i / 3], brick.position(i)) > 0.05;
  }
  // The exceptions are at wedges too thin to hold cells, which crumble or lose their tips.
  // In 3D the brick is also a mesh, whose hulls fall short at its edges.
  CHECK(misweighed <= pieces / (dim == 2 ? 30 : 6));
  CHECK(strays <= corners / 2000);
}

TEMPLATE_TEST_CASE("a blade that breaks no joint shaves a piece, once", "", world2f, world3f) {
  constexpr int dim = TestType::dimension;
  auto brick = brick_specimen<dim>(grid::square);
  const double mass = brick.space[brick.body].mass();
  brick.cut({0, 0.47, 0}, {0, 1, 0});
  REQUIRE(brick.cover.wound_count() == 0);
  CHECK(brick.space[brick.body].mass() == mass);
  CHECK(std::ranges::max(brick.cover.positions(), {}, &vec<dim, float>::y).y ==
        Approx(0.47).margin(0.05 * brick.spacing));
  const auto hit = brick.space.pick_ray(point<TestType>(0.13, 1), point<TestType>(0.13, 0));
  REQUIRE(hit);
  CHECK(hit->point.y == Approx(0.47).margin(0.05 * brick.spacing));

  const std::size_t size = brick.space.snapshot_size();
  brick.cut({0, 0.47, 0}, {0, 1, 0});
  CHECK(brick.space.snapshot_size() == size);
}

TEST_CASE("a split event gives the mass that a cut has shared out") {
  cut_specimen<2> brick(grid::square);
  brick.cut({0.42, 0, 0}, {1, 0, 0});
  run(brick.space, 0.02);
  REQUIRE(brick.space.events().split.size() == 1);
  CHECK(brick.space.events().split[0].mass ==
        Approx(brick.space[brick.body].mass() * 0.18 / 1.02).epsilon(0.02));
}

TEST_CASE("a density that is set after a cut goes by the volume that is left") {
  cut_specimen<2> brick(grid::square);
  brick.cut({0.42, 0, 0}, {1, 0, 0});
  must(brick.space[brick.body].set_material({.density = 100}));
  CHECK(brick.space[brick.body].mass() == Approx(100 * 1.02).epsilon(0.005));
}

TEST_CASE("probes reach the corners of an outline") {
  std::mt19937 random(2);
  const auto draw = [&] { return static_cast<float>(random() % 1001) / 1000; };
  for (int shape = 0; shape < 100; ++shape) {
    CAPTURE(shape);
    shapes::ring points;
    for (int i = 0; i < 5; ++i)
      points.push_back(rotation2::by((i + draw() / 2) * 72 * degree) * vec2{0.7F + draw() / 4, 0});
    const auto cells = must(make_lattice(
        points, {.grid = shape % 2 == 0 ? grid::hexagon : grid::square, .spacing = 0.1F}));
    const auto& data = data_of(cells);
    float worst = 0;
    for (int angle = 0; angle < 360; angle += 10) {
      const vec2 down = rotation2::by(angle * degree) * vec2{1, 0};
      float drawn = 0;
      float solid = 0;
      for (const vec2 p : points) drawn = std::max(drawn, dot(p, down));
      for (std::uint32_t cell = 0; cell < cells.cells().size(); ++cell) {
        const auto& surface = data.surfaces[cell];
        for (const auto& each : data.surfels.view().subspan(surface.first, surface.count))
          solid = std::max(
              solid, dot(shapes::place(cells, cell) + each.probe_centre(), down) + each.radius);
      }
      worst = std::max(worst, std::abs(solid - drawn));
    }
    CHECK(worst < 0.1 * cells.spacing());
  }
}
