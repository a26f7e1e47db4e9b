#include "backend/scenery_support.hpp"
#include "support/catch.hpp"

using namespace scenery_support;

TEMPLATE_LIST_TEST_CASE("a posed tangle of facets agrees with brute force", "[scenery]", spaces) {
  constexpr int dim = TestType::dim;
  using real = typename TestType::real;
  using vector = vec<dim, real>;
  dice<dim, real> roll;
  const pose<dim, real> placed{roll.point(-2, 2), roll.turn()};
  std::vector<vector> points{vector{}};
  std::vector<std::uint32_t> indices{0, 0, 1};
  std::vector<std::array<vector, dim>> facets;
  for (std::uint32_t i = 1; i < 120; ++i) {
    points.push_back(points.back() * real(0.97) + roll.point(-2, 2));
    if (i + 1 < dim) continue;
    facets.emplace_back();
    for (std::uint32_t k = 0; k < dim; ++k) {
      indices.push_back(i - k);
      facets.back()[k] = placed * points[i - k];
    }
  }
  scenery<dim, real> ground;
  if constexpr (dim == 2)
    REQUIRE(ground.set_pose(*ground.add_polyline({points}), placed));
  else
    REQUIRE(ground.set_pose(*ground.add_mesh({points, indices}), placed));
  const auto distance_to = [&](const vec<dim, double>& p) {
    double least = 1e9;
    for (const auto& each : facets) least = std::min(least, facet_distance(p, each));
    return least;
  };

  int hits = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    const cast_query<dim, real> query{roll.point(-7, 7), roll.direction(), roll.between(0, 12),
                                      roll.between(0.02, 1)};
    const auto hit = ground.cast(query);
    REQUIRE(agrees(query, hit, distance_to, TestType::tolerance));
    hits += hit && hit->distance > 0 ? 1 : 0;
  }
  CHECK(hits > 80);

  // Tight batches share a list of facets, and loose ones do not.
  for (int batch = 0; batch < 40; ++batch) {
    const vector middle = roll.point(-6, 6);
    const double spread = batch % 2 == 0 ? 0.5 : 6;
    std::vector<probe<dim, real>> probes(10);
    std::vector<int> missing;
    for (auto& each : probes) {
      each = {middle + roll.point(-spread, spread), real(0.5), real(0.25)};
      missing.push_back(0);
      for (const auto& corners : facets)
        missing.back() += facet_distance(vec_cast<double>(each.centre), corners) <= 0.75 ? 1 : 0;
    }
    for (const auto& found : contacts_of(ground, probes)) {
      --missing[found.probe];
      const vector offset = probes[found.probe].centre - found.point;
      REQUIRE(distance_to(vec_cast<double>(found.point)) < TestType::tolerance);
      REQUIRE(apart(offset, found.normal * length(offset)) < TestType::tolerance);
    }
    REQUIRE(missing == std::vector<int>(probes.size()));
  }
}

TEMPLATE_TEST_CASE("a flat grid far from the origin has no seams", "[scenery]", float, double) {
  using vector = vec<3, TestType>;
  const vector corner{TestType(400.3), 2, TestType(-700.7)};
  const auto spacing = TestType(0.7);
  std::vector<vector> vertices;
  std::vector<std::uint32_t> indices;
  add_grid(vertices, indices, 16, [&](auto i, auto j) {
    return corner + vector{i, 0, j} * spacing;
  });
  scenery<3, TestType> ground;
  SECTION("mesh") {
    REQUIRE(ground.add_mesh({vertices, indices}));
  }
  SECTION("heightfield") {
    REQUIRE(ground.add_heightfield({std::vector<TestType>(17 * 17), 17, spacing, corner}));
  }

  dice<3, TestType> roll;
  for (int trial = 0; trial < 6000; ++trial) {
    // At a corner, an edge or a diagonal, or just beside one.
    const TestType along = trial % 4 == 0 ? 0 : roll.between(0, 1);
    const vector cell{std::floor(roll.between(4, 12)) + (trial % 4 == 1 ? 0 : along), 0,
                      std::floor(roll.between(4, 12)) + (trial % 4 == 2 ? 0 : along)};
    const vector target =
        corner + cell * spacing + vector{roll.between(-3e-4, 3e-4), 0} * TestType(trial % 3);
    const TestType radius = trial % 5 == 0 ? 0 : roll.between(0.05, 1);
    const vector direction =
        normalized(vector{0, -1} + roll.point(-0.9, 0.9) * TestType(trial % 7 / 3 > 0));
    const TestType distance = radius > 0 && trial % 11 == 0 ? -radius / 2 : roll.between(0.01, 1);
    const auto hit =
        ground.cast({target + vector{0, radius} - direction * distance, direction, 2, radius});
    REQUIRE(hit);
    REQUIRE(hit->normal == vector{0, 1});
    REQUIRE(hit->distance == Approx(std::max(distance, TestType(0))).margin(1e-5));
  }
}

TEST_CASE("no ray leaks out of a bumpy closed shape", "[scenery]") {
  dice<2, float> roll;
  std::vector<vec2> outline;
  for (float i = 0; outline.size() < 200; ++i)
    outline.push_back(vec2{300, 300} + rotation2::by(i * 0.0314159F) * vec2{roll.between(5, 9), 0});
  scenery2 flat;
  REQUIRE(flat.add_polyline({outline, true}));
  for (const vec2& each : outline)
    REQUIRE(flat.cast({{300, 300}, normalized(each - vec2{300, 300}), 10}));

  std::vector<vec3> vertices;
  std::vector<std::uint32_t> indices;
  add_grid(vertices, indices, 30, [&](float i, float j) {
    return vec3{300 + i, roll.between(-0.3, 0.3), 300 + j};
  });
  scenery3 ground;
  REQUIRE(ground.add_mesh({vertices, indices}));
  for (std::size_t i = 62; i + 62 < vertices.size(); ++i) {
    if (i % 31 == 0 || i % 31 == 30) continue;
    const vec3 eye{315.1F, 80, 314.3F};
    for (const vec3& target : {vertices[i], (vertices[i] + vertices[i + 31]) / 2})
      REQUIRE(ground.cast({eye, normalized(target - eye), INFINITY}));
  }
}

TEST_CASE("a rejected wall and its seams do not hide the floor of the same mesh", "[scenery]") {
  std::vector<vec3> vertices;
  std::vector<std::uint32_t> indices;
  add_grid(vertices, indices, 16, [](float i, float j) { return vec3{i - 8, 0, j - 8}; });
  add_grid(vertices, indices, 16, [](float i, float j) {
    return vec3{i * 0.05F, i / 4, j / 4 - 2};
  });
  scenery3 ground;
  REQUIRE(ground.add_mesh({vertices, indices}));
  dice<3, float> roll;
  for (int trial = 0; trial < 300; ++trial) {
    cast_query<3, float> query{
        {roll.between(-0.2, 0.7), 3, roll.between(-1, 1)}, {0, -1}, 5, 0.35F};
    REQUIRE(ground.cast(query)->distance < 2.6F);
    query.min_facing = 0.5F;
    REQUIRE(ground.cast(query)->distance == Approx(2.65));
    REQUIRE(ground.cast(query)->normal == vec3{0, 1});
  }
  // The top of the wall is a real ledge.
  CHECK(ground.cast({{0.8F, 5, 0.1F}, {0, -1}, 5, 0.35F, 0.5F})->distance == Approx(0.65));
}

TEST_CASE("a concave polygon knows its inside in either winding", "[scenery]") {
  std::vector<vec2> cup{{0, 0}, {6, 0}, {6, 0}, {6, 4}, {4, 4},
                        {4, 2}, {2, 2}, {2, 4}, {0, 4}, {0, 0}};
  if (GENERATE(false, true)) std::reverse(cup.begin(), cup.end());
  scenery2 ground;
  REQUIRE(ground.add_polygon({cup}));
  const auto distance_to = [&](const vec<2, double>& p) {
    double least = 1e9;
    for (std::size_t i = 1; i < cup.size(); ++i)
      least = std::min(least, facet_distance(p, std::array{cup[i - 1], cup[i]}));
    const bool inside = p.x > 0 && p.x < 6 && p.y > 0 && p.y < (std::abs(p.x - 3) <= 1 ? 2 : 4);
    return inside ? -least : least;
  };
  dice<2, float> roll;
  for (int trial = 0; trial < 2000; ++trial) {
    cast_query<2, float> query{roll.point(-1, 7), roll.direction(), 5, roll.between(0, 0.5)};
    if (trial % 4 == 0) query.origin.x = std::round(query.origin.x);
    REQUIRE(agrees(query, ground.cast(query), distance_to, 1e-4));
  }
  const auto deep = contacts_of(ground, {{{3, 1.25F}, 0.1F, 0}});
  REQUIRE(deep.size() == 1);
  CHECK(deep[0].point == vec2{3, 2});
  CHECK(deep[0].normal == vec2{0, 1});
  CHECK(contacts_of(ground, {{{4, 3}, 0.1F, 0}}).at(0).normal == vec2{-1, 0});
  CHECK(contacts_of(ground, {{{3, 0}, 0.1F, 0}}).at(0).normal == vec2{0, -1});
}

TEMPLATE_LIST_TEST_CASE("a heightfield pushes up from any depth", "[scenery]", spaces) {
  constexpr int dim = TestType::dim;
  using real = typename TestType::real;
  using vector = vec<dim, real>;
  std::vector<real> heights;
  for (int i = 0; i < (dim == 2 ? 30 : 30 * 8); ++i) heights.push_back(real(i % 30) * real(1.5));
  scenery<dim, real> ground;
  REQUIRE(ground.add_heightfield({heights, 30, 2, {-40, -30}}));
  const vector up{real(-0.6), real(0.8)};
  for (const real height : {real(0.5), real(0), real(-0.25), real(-30)}) {
    vector foot{-20, -15};
    if constexpr (dim == 3) foot.z = 5;
    const auto found = contacts_of(ground, {{foot + up * height, real(0.6), 0}});
    REQUIRE_FALSE(found.empty());
    const auto hit = ground.cast({foot + up * height, {0, -1}, 1, real(0.6)});
    REQUIRE(hit);
    CHECK(hit->distance == 0);
    CHECK(apart(hit->point, foot) < TestType::tolerance);
    CHECK(apart(hit->normal, up) < TestType::tolerance);
    for (const auto& each : found) CHECK(apart(each.normal, up) < TestType::tolerance);
  }
  CHECK(contacts_of(ground, {{{-45, -40}, 1, 0}}).empty());
}

TEST_CASE("both lobes of a polygon that crosses itself push outwards", "[scenery]") {
  scenery2 ground;
  REQUIRE(ground.add_polygon({std::vector<vec2>{{-4, -4}, {2, 2}, {2, -2}, {-4, 4}}}));
  CHECK(contacts_of(ground, {{{-3.75F, 0}, 0.1F, 0}}).at(0).normal == vec2{-1, 0});
  CHECK(contacts_of(ground, {{{1.75F, 0}, 0.1F, 0}}).at(0).normal == vec2{1, 0});
}

TEST_CASE("facets that are all alike, or spread without balance, are still found", "[scenery]") {
  std::vector<vec<2, double>> points(500);
  for (std::size_t i = 0; i < points.size(); i += 2) points[i].x = -1;
  for (int power = -50; power < 26; ++power) points.emplace_back(std::ldexp(1.0, power), 0);
  scenery<2, double> ground;
  REQUIRE(ground.add_polyline({points}));
  CHECK(contacts_of(ground, {{{-0.5, 0.1}, 0.2, 0}}).size() == 499);
  for (int power = -50; power < 25; ++power)
    REQUIRE(ground.cast({{std::ldexp(1.5, power), 1}, {0, -1}, 2}).value().distance == 1);
}
