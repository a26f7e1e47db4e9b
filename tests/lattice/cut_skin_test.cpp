// What a skin shows where its body is cut or torn.
#include <map>
#include <random>
#include <set>

#include "lattice/shapes.hpp"
#include "support/insider.hpp"

using namespace jounce;
using namespace testing;

namespace {

/// A soft body afloat at the origin, with its skin. Its UVs are linear in x and y.
template <int Dim>
struct cut_specimen {
  using vector = vec<Dim, float>;
  using corners = std::array<vector, 3>;
  using key = std::array<float, 3>;
  static constexpr float spacing = 0.1F;

  struct plane {
    vector point;
    vector normal;
  };

  world<Dim, float> space;
  lattice<Dim, float> cells;
  skin<Dim, float> cover;
  soft_body_id body;
  std::vector<plane> blades;
  std::vector<key> made;  ///< Where each corner was.

  /// 1.2 by 1 m, and in 3D 0.9 m deep.
  explicit cut_specimen(grid kind, const allocator& memory = {}) requires(Dim == 2) {
    const box_region2 box{.half_extents = {0.6, 0.5}};
    cells = must(make_lattice(box, {.grid = kind, .spacing = spacing}));
    cover = must(make_skin(box, cells, {.uv_bounds = {{0, 0}, {1, 1}}, .v_up = true}, memory));
    add();
  }
  cut_specimen(const shapes::mesh& shape, grid kind, bool capped, const allocator& memory = {}) {
    std::vector<vec2> uvs;
    for (const vec3 p : shape.vertices) uvs.emplace_back(p.x, p.y);
    cells = must(make_lattice(shape.region(), {.grid = kind, .spacing = spacing}));
    cover = must(make_skin(
        {.vertices = shape.vertices, .indices = shape.indices, .uvs = uvs, .cap_cuts = capped},
        cells, memory));
    add();
  }

  void add() {
    set_up(space, 0);
    body = must(space.add_soft_body(cells, {.softness = 5}));
    update();
    for (std::size_t i = 0; i < cover.indices().size(); ++i) made.push_back(key_of(position(i)));
  }
  void update() { must(space.update_skin(body, cover)); }

  void cut(vec3 point, vec3 normal) {
    using detail::tiling::in_dimension;
    blades.push_back({in_dimension<Dim>(point), normalized(in_dimension<Dim>(normal))});
    must(space.cut_by_plane(blades.back().point, blades.back().normal));
    update();
  }
  void cut_three_times() {
    cut({0.02, 0, 0}, {1, 0.4, 0.2});
    cut({0, 0.13, 0}, {-0.3, 1, 0.25});
    cut({0.1, -0.21, 0.03}, {0.1, -0.5, 1});
  }

  corners triangle(std::size_t i) const {
    return {position(3 * i), position(3 * i + 1), position(3 * i + 2)};
  }

  /// Calls `visit(corner)` for a piece's places in the indices.
  template <class Visit>
  void each_corner(soft_body_id piece, Visit visit) const {
    for (std::size_t i = 0; i < cover.indices().size(); ++i) {
      if (space[piece].has_cell(cover.triangle_cells()[i / 3])) visit(i);
    }
  }
  vector position(std::size_t corner) const { return cover.positions()[cover.indices()[corner]]; }
  static key key_of(const vector& p) { return {p.x, p.y, p[Dim - 1]}; }

  /// Whether a triangle runs back along each side, judged by position.
  bool is_closed(soft_body_id piece) const {
    std::map<std::pair<key, key>, int> sides;
    each_corner(piece, [&](std::size_t i) {
      const key from = key_of(position(i));
      const key to = key_of(position(i - i % 3 + (i + 1) % 3));
      ++sides[{from, to}];
      --sides[{to, from}];
    });
    return std::ranges::all_of(sides, [](const auto& side) { return side.second == 0; });
  }

  float off_blades(const vector& p) const {
    float least = 1;
    for (const auto& [point, normal] : blades)
      least = std::min(least, std::abs(dot(p - point, normal)));
    return least / spacing;
  }

  /// In spacings: the most that a piece stands out over a blade, or that a corner which it once
  /// shared with another piece falls short of them.
  float roughness() const {
    std::map<key, std::set<std::uint32_t>> pieces_at;
    space.each_soft_body([&](soft_body_id piece) {
      each_corner(piece, [&](std::size_t i) { pieces_at[made[i]].insert(piece.index); });
    });
    REQUIRE(cover.wound_count() > 0);
    float worst = 0;
    space.each_soft_body([&](soft_body_id piece) {
      const vector centre = space[piece].centre();
      each_corner(piece, [&](std::size_t i) {
        if (pieces_at[made[i]].size() > 1) worst = std::max(worst, off_blades(position(i)));
        for (const auto& [point, normal] : blades) {
          const float side = dot(centre - point, normal) > 0 ? -1 : 1;
          worst = std::max(worst, side * dot(position(i) - point, normal) / spacing);
        }
      });
    });
    return worst;
  }

  /// A bit for each blade that a point is above. A cell on a blade counts as below it.
  unsigned sides_of(const vector& p) const {
    unsigned bits = 0;
    for (const auto& [point, normal] : blades)
      bits = 2 * bits + (dot(p - point, normal) > spacing / 500 ? 1 : 0);
    return bits;
  }

  /// In spacings: how far a point is beyond the blades, as seen from a cell.
  float overshoot(std::uint32_t cell, const vector& p) const {
    float worst = 0;
    for (const auto& [point, normal] : blades) {
      const float side = dot(shapes::place(cells, cell) - point, normal) > spacing / 500 ? -1 : 1;
      worst = std::max(worst, side * dot(p - point, normal) / spacing);
    }
    return worst;
  }

  /// Signed: the area in 2D, and the volume in 3D.
  double size() const {
    double sum = 0;
    for (std::size_t i = 0; i < cover.triangle_cells().size(); ++i) {
      const auto [a, b, c] = triangle(i);
      if constexpr (Dim == 2)
        sum += cross(b - a, c - a) / 2;
      else
        sum += dot(a, cross(b, c)) / 6;
    }
    return sum;
  }
};

shapes::mesh solid_brick() {
  return shapes::mesh().add_box({-0.6, -0.5, -0.45}, {0.6, 0.5, 0.45});
}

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

template <int Dim>
cut_specimen<Dim> brick_specimen(grid kind, const allocator& memory = {}) {
  if constexpr (Dim == 2)
    return cut_specimen<2>(kind, memory);
  else
    return {solid_brick(), kind, false, memory};
}

}  // namespace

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
