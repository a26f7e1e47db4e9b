#include <jounce/lattice/make_skin.hpp>

#include <algorithm>
#include <map>
#include <random>
#include <string>

#include "lattice/shapes.hpp"
#include "support/catch.hpp"

using namespace jounce;
using namespace shapes;

namespace {

template <int Dim>
using triangle = std::array<vec<Dim, float>, 3>;

template <int Dim>
std::vector<triangle<Dim>> triangles_of(const skin<Dim, float>& cover) {
  std::vector<triangle<Dim>> all(cover.triangle_cells().size());
  for (std::size_t i = 0; i < cover.indices().size(); ++i) {
    all[i / 3][i % 3] = cover.positions()[cover.indices()[i]];
  }
  return all;
}

/// Unsigned, so that an overlap or a flipped triangle adds to it.
template <int Dim>
double area_of(const skin<Dim, float>& cover) {
  double sum = 0;
  for (const auto& [a, b, c] : triangles_of(cover)) {
    sum += static_cast<double>(detail::magnitude(cross(b - a, c - a))) / 2;
  }
  return sum;
}

/// The length of the sides that no other triangle runs back along, judged by position.
template <int Dim>
double open_length(const skin<Dim, float>& cover) {
  using key = std::array<float, 3>;
  std::map<std::pair<key, key>, double> sides;
  for (const triangle<Dim>& corners : triangles_of(cover)) {
    for (std::size_t i = 0; i < 3; ++i) {
      const auto a = corners[i];
      const auto b = corners[(i + 1) % 3];
      const key from{a.x, a.y, a[Dim - 1]};
      const key to{b.x, b.y, b[Dim - 1]};
      sides[std::minmax(from, to)] +=
          static_cast<double>(from < to ? length(b - a) : -length(b - a));
    }
  }
  double sum = 0;
  for (const auto& side : sides) sum += std::abs(side.second);
  return sum;
}

template <int Dim, class Map>
void move_cells(skin<Dim, float>& cover, const lattice<Dim, float>& made, Map to,
                rotation<Dim, float> turn = {}) {
  cover.update([&](std::uint32_t cell) {
    return pose<Dim, float>{to(made.cells()[cell].position), turn};
  });
}

/// How far any vertex ends from where an affine map takes it, when the cells follow that map.
template <int Dim, class Map>
float affine_error(skin<Dim, float>& cover, const lattice<Dim, float>& made, Map to,
                   rotation<Dim, float> turn = {}) {
  move_cells(cover, made, [](auto p) { return p; });
  const std::vector rest(cover.positions().begin(), cover.positions().end());
  move_cells(cover, made, to, turn);
  float worst = 0;
  for (const std::uint32_t i : cover.indices()) {
    worst = std::max(worst, length(cover.positions()[i] - to(rest[i])));
  }
  return worst;
}

/// Cuts by a plane and carries one side away. Every triangle must go whole with its own cell.
template <int Dim>
void cut_and_part(skin<Dim, float>& cover, const lattice<Dim, float>& made,
                  vec<Dim, float> normal) {
  const auto shift = [&](vec<Dim, float> p) { return normal * (dot(p, normal) > 0.01F ? 3 : 0); };
  const auto shift_of = [&](std::uint32_t cell) { return shift(made.cells()[cell].position); };
  const auto uvs_by_corner = [&] {
    std::vector<vec2> uvs;
    for (const std::uint32_t i : cover.indices()) uvs.push_back(cover.uvs()[i]);
    return uvs;
  };
  move_cells(cover, made, [](auto p) { return p; });
  const auto before = triangles_of(cover);
  const std::vector<vec2> uvs = uvs_by_corner();
  const std::uint32_t revision = cover.revision();
  for (const lattice_joint& joint : made.joints()) {
    if (shift_of(joint.a) != shift_of(joint.b)) cover.break_joint(joint.a, joint.b);
  }
  move_cells(cover, made, [&](auto p) { return p + shift(p); });
  const auto after = triangles_of(cover);
  float worst = 0;
  for (std::size_t i = 0; i < 3 * after.size(); ++i) {
    const auto moved = after[i / 3][i % 3] - before[i / 3][i % 3];
    worst = std::max(worst, length(moved - shift_of(cover.triangle_cells()[i / 3])));
  }
  CHECK(worst < 1e-3F);
  CHECK(uvs_by_corner() == uvs);
  CHECK(cover.revision() != revision);
}

}  // namespace

TEST_CASE("a skin covers its region once, with no crack") {
  const grid kind = GENERATE(grid::hexagon, grid::square);
  const auto covers = [&](const auto& region, float spacing, double area, double perimeter,
                          double tolerance = 1e-4) {
    const auto made = make_lattice(region, {.grid = kind, .spacing = spacing});
    const auto cover = make_skin(region, *made);
    REQUIRE(cover);
    CHECK(area_of(*cover) == Approx(area).epsilon(tolerance));
    CHECK(open_length(*cover) == Approx(perimeter).epsilon(tolerance));
  };
  const float spacing = GENERATE(0.25F, 0.31F);
  covers(box_region2{.centre = {500, 0}, .half_extents = {1, 1.5F}}, spacing, 6, 10);
  covers(ball_region2{.radius = 1}, spacing, 3.14159, 6.28319, 0.002);
  covers(comb(0.01F), spacing, 20 - 4 * 0.03, 18 + 4 * 6);
  const ring notched{{0, 0}, {0, 0}, {0, 7}, {4, 4}, {8, 7}, {8, 0}, {0, 0}};
  const std::vector<ring> holes{rectangle(1, 1, 2, 2), rectangle(5.01F, 1.01F, 5.06F, 1.06F)};
  covers(outline_region2{.points = notched, .holes = holes}, spacing, 44 - 1.0025, 32 + 4.2);
  covers(inside_region{bounds<2, float>{{-2, -2}, {2, 2}},
                       [](vec2 p) { return length(p) < 2 && length(p) > 1; }},
         spacing, 3 * 3.14159, 6 * 3.14159, 0.001);
  const auto fine_circle = [](float radius) {
    ring points;
    for (int i = 0; i < 5000; ++i) {
      points.push_back(rotation2::by(static_cast<float>(i) * 6.2831853F / 5000) * vec2{radius, 0});
    }
    return points;
  };
  covers(outline_region2{.points = fine_circle(2), .holes = std::array{fine_circle(1)}}, spacing,
         3 * 3.14159, 6 * 3.14159, 0.001);
  if (kind == grid::square) covers(block_region2{.cells = {4, 1}}, 0.5F, 1, 5);
}

TEST_CASE("a mask's skin has the UVs of its pixels") {
  const sprite image;
  const auto made = make_lattice(image.region(), {.spacing = 0.06F});
  const auto cover = make_skin(image.region(), *made);
  CHECK(area_of(*cover) == Approx(1e-4 * image.opaque).epsilon(1e-4));
  int clear = 0;
  for (std::size_t i = 0; i < cover->indices().size(); i += 3) {
    vec2 uv;
    for (std::size_t k = 0; k < 3; ++k) uv += cover->uvs()[cover->indices()[i + k]] / 3;
    const auto pixel =
        static_cast<std::size_t>(uv.y * 60) * 120 + static_cast<std::size_t>(uv.x * 120);
    clear += image.pixels[pixel * 4 + 3] < 128 ? 1 : 0;
  }
  CHECK(clear == 0);

  const auto atlas =
      make_skin(image.region(), *made, {.uv_bounds = {{0, 0}, {2, 4}}, .v_up = true});
  const vec2 place = made->origin() + atlas->positions()[9];
  CHECK(length(atlas->uvs()[9] - vec2{place.x / 2, place.y / 4}) < 1e-6F);
}

TEST_CASE("a 2D skin follows its cells") {
  const ring outline = comb(0.02F);
  const auto made =
      make_lattice(outline, {.grid = GENERATE(grid::hexagon, grid::square), .spacing = 0.23F});
  auto cover = *make_skin(outline, *made);
  SECTION("in rigid motion and uniform strain") {
    const pose2 motion{{3, -2}, rotation2::by(2)};
    const auto rigid = [&](vec2 p) { return motion * p; };
    const auto squash = [&](vec2 p) { return motion * vec2{1.4F * p.x + 0.3F * p.y, 0.6F * p.y}; };
    CHECK(affine_error(cover, *made, rigid, motion.rotation) < 3e-5F);
    CHECK(affine_error(cover, *made, squash, motion.rotation) < 0.01F * made->spacing());
  }
  SECTION("and never those across a slit") {
    const auto before = triangles_of(cover);
    move_cells(cover, *made, [](vec2 p) { return p + vec2{0, p.x > 1.5F ? 1.0F : 0.0F}; });
    const auto after = triangles_of(cover);
    float worst = 0;
    for (std::size_t i = 0; i < after.size(); ++i) {
      const vec2 p = before[i][0];
      if (p.y < -0.4F) continue;
      worst = std::max(worst, length(after[i][0] - p - vec2{0, p.x > 1.51F ? 1.0F : 0.0F}));
    }
    CHECK(worst < 1e-4F);
  }
  SECTION("through a cut") {
    cut_and_part(cover, *made, GENERATE(vec2{1, 0}, vec2{0, 1}, vec2{0.6F, 0.8F}));
  }
}

TEST_CASE("a skin torn to single cells allocates nothing, and mends") {
  metered_heap heap;
  const ball_region2 disc{.radius = 1};
  const auto made = make_lattice(disc, {.spacing = 0.2F});
  auto cover = *make_skin(disc, *made, {}, heap.allocator());
  const int requests = heap.requests;
  const auto whole = triangles_of(cover);
  const std::size_t vertices = cover.positions().size();
  const auto area_kept = [&](auto is_kept) {
    double sum = 0;
    for (std::size_t i = 0; i < whole.size(); ++i) {
      const auto& [a, b, c] = whole[i];
      if (is_kept(cover.triangle_cells()[i])) sum += static_cast<double>(cross(b - a, c - a)) / 2;
    }
    return sum;
  };
  const auto is_kept = [](std::uint32_t cell) { return cell % 7 != 0; };
  const auto update = [&](float spread) {
    cover.update([&](std::uint32_t cell) {
      if (!is_kept(cell)) FAIL("asked for the pose of a removed cell");
      return pose2{made->cells()[cell].position * spread, {}};
    });
  };
  for (std::uint32_t cell = 0; cell < cover.cell_count(); cell += 7) cover.remove_cell(cell);
  update(2);
  CHECK(area_of(cover) == Approx(4 * area_kept(is_kept)).epsilon(0.01));

  std::vector joints(made->joints().begin(), made->joints().end());
  std::shuffle(joints.begin(), joints.end(), std::mt19937(1));
  for (const lattice_joint& joint : joints) cover.break_joint(joint.b, joint.a);
  update(2);
  CHECK(area_of(cover) == Approx(area_kept(is_kept)));
  CHECK(cover.positions().size() <= cover.vertex_limit());

  cover.mend();
  CHECK(cover.positions().size() == vertices);
  CHECK(affine_error(cover, *made, [](vec2 p) { return p * 2; }) < 0.002F);
  for (const lattice_joint& joint : joints) cover.break_joint(joint.a, joint.b);
  CHECK(cover.positions().size() == cover.vertex_limit());
  CHECK(heap.requests == requests);
}

TEST_CASE("a twelve-triangle box dents and splits") {
  mesh box;
  box.add_box({-1, -0.5F, -0.75F}, {1, 0.5F, 0.75F});
  std::vector<vec2> uvs;
  for (const vec3 p : box.vertices) uvs.emplace_back(p.x, p.z);
  const auto made = make_lattice(box.region(), {.grid = GENERATE(grid::close_packed, grid::cubic),
                                                .spacing = GENERATE(0.25F, 0.29F)});
  auto cover = *make_skin({.vertices = box.vertices, .indices = box.indices, .uvs = uvs}, *made);
  CHECK(area_of(cover) == Approx(13));
  CHECK(std::all_of(cover.normals().begin(), cover.normals().end(), [](vec3 normal) {
    return std::abs(normal.x) + std::abs(normal.y) + std::abs(normal.z) < 1.001F;  // Flat faces.
  }));
  SECTION("it keeps its UVs, and stays closed round a dent") {
    float worst = 0;
    for (std::size_t i = 0; i < cover.uvs().size(); ++i) {
      const vec3 p = cover.positions()[i];
      worst = std::max(worst, length(cover.uvs()[i] - vec2{p.x, p.z}));
    }
    CHECK(worst < 1e-4F);
    move_cells(cover, *made, [](vec3 p) {
      return p - vec3{0, 0.3F * (p.y + 0.5F) * std::exp(-3 * (p.x * p.x + p.z * p.z)), 0};
    });
    CHECK(open_length(cover) == 0);
    float top = 0;
    for (const vec3 p : cover.positions())
      top = std::hypot(p.x, p.z) < 0.2F ? std::max(top, p.y) : top;
    CHECK(top == Approx(0.22).margin(0.04));
  }
  SECTION("its positions and normals follow a turn and a stretch") {
    const std::vector normals(cover.normals().begin(), cover.normals().end());
    const rotation3 turn = rotation3::by({1, 2, 0.5F});
    const auto stretch = [&](vec3 p) { return turn * vec3{p.x * 1.5F, p.y, p.z}; };
    CHECK(affine_error(cover, *made, stretch, turn) < 0.01F * made->spacing());
    float worst = 0;
    for (std::size_t i = 0; i < normals.size(); ++i) {
      const vec3 expected =
          turn * normalized(vec3{normals[i].x / 1.5F, normals[i].y, normals[i].z});
      worst = std::max(worst, length(cover.normals()[i] - expected));
    }
    CHECK(worst < 0.01F);
  }
  SECTION("it splits") {
    cut_and_part(cover, *made, {0.6F, 0.48F, 0.64F});
  }
}

TEST_CASE("skin names its source") {
  mesh shape;
  shape.add_box({-1, -0.5F, -0.75F}, {1, 0.5F, 0.75F})
      .add_quad({0, 0.5F, 0}, {0.5F, 0, 0}, {0, 1.5F, 0});
  // Unwelded, triangles that meet in one plane differ in colour and in nothing else.
  if (GENERATE(false, true)) shape.unweld();
  const auto colour_of = [](std::size_t vertex) { return static_cast<float>(vertex * 7 % 11); };
  const auto made = make_lattice(shape.region(), {.spacing = 0.25F});
  auto cover = *make_skin({shape.vertices, shape.indices}, *made);
  const std::size_t whole = cover.positions().size();
  cut_and_part(cover, *made, {0.6F, 0.48F, 0.64F});
  for (std::size_t i = 0; i < made->joints().size(); i += 3)
    cover.break_joint(made->joints()[i].a, made->joints()[i].b);
  move_cells(cover, *made, [&](vec3 p) { return made->origin() + p; });
  REQUIRE(cover.positions().size() > whole);
  REQUIRE(cover.vertex_sources().size() == cover.positions().size());

  float misplaced = 0;
  float miscoloured = 0;
  for (std::size_t i = 0; i < cover.indices().size(); ++i) {
    const vec3 position = cover.positions()[cover.indices()[i]];
    const auto [source, weights] = cover.vertex_sources()[cover.indices()[i]];
    // The colour there on the triangle that this one was cut from, by the areas opposite its
    // corners.
    const std::uint16_t* const own = &shape.indices[3 * cover.triangle_sources()[i / 3]];
    const auto arm = [&](int k) { return shape.vertices[own[k % 3]] - position; };
    vec3 place;
    float colour = 0;
    for (int k = 0; k < 3; ++k) {
      const std::uint16_t vertex = shape.indices[3 * source + static_cast<std::size_t>(k)];
      place += shape.vertices[vertex] * weights[k];
      colour += colour_of(vertex) * weights[k] -
                colour_of(own[k]) * length(cross(arm(k + 1), arm(k + 2))) /
                    length(cross(arm(1) - arm(0), arm(2) - arm(0)));
    }
    misplaced = std::max(misplaced, length(place - position));
    miscoloured = std::max(miscoloured, std::abs(colour));
  }
  CHECK(misplaced < 1e-4F);
  CHECK(miscoloured < 0.01F);
}

TEST_CASE("the skin of a thin part follows the cells in it") {
  const auto farthest_from_its_cell = [](const auto& cover, const auto& made) {
    float worst = 0;
    for (std::size_t i = 0; i < cover.indices().size(); ++i) {
      const auto cell = made.cells()[cover.triangle_cells()[i / 3]].position;
      worst =
          std::max(worst, length(cover.positions()[cover.indices()[i]] - cell) / made.spacing());
    }
    return worst;
  };
  const sprite image;
  const auto flat = make_lattice(image.region(), {.spacing = 0.04F});
  CHECK(farthest_from_its_cell(*make_skin(image.region(), *flat), *flat) < 1.5F);

  mesh doubled;
  doubled.add_box({0, 0, 0}, {2, 1, 1}).add_box({2, 0, 0}, {0, 1, 1});
  const auto solid = make_lattice(doubled.region(), {.spacing = 0.2F});
  CHECK(farthest_from_its_cell(*make_skin({doubled.vertices, doubled.indices}, *solid), *solid) <
        2);

  mesh plate;
  plate.add_box({0, 0, 0}, {2, 0.02F, 2}).turn(rotation3::by({0.4F, 0.2F, 0.9F}));
  const auto made = make_lattice(plate.region(), {.spacing = 0.2F});
  auto cover = *make_skin({plate.vertices, plate.indices}, *made);
  CHECK(farthest_from_its_cell(cover, *made) < 1.5F);
  // A stretch within the plate, of a tenth.
  const vec3 along = rotation3::by({0.4F, 0.2F, 0.9F}) * vec3{1, 0, 0};
  CHECK(affine_error(cover, *made, [&](vec3 p) { return p + along * (0.1F * dot(p, along)); }) <
        0.03F * made->spacing());
  const pose3 motion{{3, -2, 1}, rotation3::by({1, 2, 0.5F})};
  CHECK(affine_error(
            cover, *made, [&](vec3 p) { return motion * p; }, motion.rotation) < 1e-4F);
}

TEST_CASE("a dithered sprite gets an exact skin") {
  constexpr std::size_t side = 96;
  std::vector<std::uint8_t> alpha(side * side);
  std::mt19937 random(1);
  for (std::size_t i = 0; i < alpha.size(); ++i)
    alpha[i] = i < side * 40 || random() % 2 == 0 ? 255 : 0;
  const mask_region2 mask{alpha.data(), side, side};
  const auto made = make_lattice(mask, {.spacing = 0.16F});
  const auto opaque = static_cast<double>(std::count(alpha.begin(), alpha.end(), 255));
  double edges = 0;
  detail::tiling::each_facet(mask, [&](const auto& edge) { edges += length(edge[1] - edge[0]); });
  const auto cover = make_skin(mask, *made);
  CHECK(area_of(*cover) == Approx(1e-4 * opaque).epsilon(1e-4));
  CHECK(open_length(*cover) == Approx(edges).epsilon(1e-3));
}

TEST_CASE("bad definitions are refused by name: skins") {
  const auto message = [](const auto& outcome) { return std::string(outcome.error().message); };
  const box_region2 box{.half_extents = {1, 1}};
  const auto made = make_lattice(box, {.spacing = 0.3F});
  CHECK(message(make_skin(box, lattice2{})).ends_with("no cells"));
  CHECK(message(make_skin(box, *made, {.uv_bounds = {{0, 0}, {0, 1}}})).starts_with("uv_bounds"));
  for (const float x : {10.0F, 1e7F}) {
    CHECK(message(make_skin(rectangle(x, x, 2 * x, 2 * x), *made)).ends_with("the lattice does"));
  }
  mesh cube;
  cube.add_box({0, 0, 0}, {1, 1, 1});
  const auto solid = make_lattice(cube.region(), {.spacing = 0.3F});
  const std::vector<vec3> one_normal(1);
  CHECK(
      message(make_skin({cube.vertices, cube.indices, one_normal}, *solid)).starts_with("normals"));
  CHECK(message(make_skin({one_normal, cube.indices}, *solid)).starts_with("indices"));
}

TEST_CASE("making a skin survives each failed allocation") {
  const ring outline{{0, 0}, {3, 0}, {1.4F, 1}, {0, 3}};
  mesh cube;
  cube.add_box({0, 0, 0}, {1, 1, 1});
  const auto sheet = make_lattice(outline, {.spacing = 0.5F});
  const auto solid = make_lattice(cube.region(), {.spacing = 0.5F});
  const bool flat = GENERATE(true, false);
  for (int allowed = 0;; ++allowed) {
    metered_heap heap{.allowed = allowed};
    const error failure =
        flat ? make_skin(outline, *sheet, {}, heap.allocator()).error()
             : make_skin({cube.vertices, cube.indices}, *solid, heap.allocator()).error();
    REQUIRE(heap.live == 0);
    REQUIRE(failure.code ==
            (heap.requests > allowed ? error_code::out_of_memory : error_code::none));
    if (failure.code == error_code::none) break;
  }
}
