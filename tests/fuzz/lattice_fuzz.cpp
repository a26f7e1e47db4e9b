// A libFuzzer target for lattices and skins from outlines and meshes. See tests/fuzz/run.
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <span>
#include <vector>

#include <jounce/lattice/make_lattice.hpp>
#include <jounce/lattice/make_skin.hpp>

namespace {

/// Mostly on a coarse grid, where points coincide and edges overlap.
float coordinate(std::uint8_t byte) {
  using limits = std::numeric_limits<float>;
  const float odd[]{limits::quiet_NaN(), limits::infinity(), 1e-30F, -1e30F};
  return byte >= 252 ? odd[byte - 252] : static_cast<float>(byte) / 128;
}

/// A lattice that is made has cells, names only those, and gives none more neighbours than the
/// grid.
template <int Dim>
void check(const jounce::result<jounce::lattice<Dim, float>>& made) {
  const std::size_t count = made->cells().size();
  bool sound = static_cast<bool>(made) == (count > 0);
  for (const auto& cell : made->cells())
    sound = sound && jounce::detail::is_point(cell.position) && cell.mass > 0 &&
            jounce::detail::is_positive(cell.relative_volume);
  std::vector<int> neighbours(count);
  for (const jounce::lattice_joint& joint : made->joints()) {
    sound = sound && joint.a < joint.b && joint.b < count &&
            jounce::detail::is_positive(joint.stiffness_ratio) &&
            jounce::detail::is_non_negative(joint.bending);
    for (const std::uint32_t end : {joint.a, joint.b})
      sound = sound && (joint.hops > 1 || ++neighbours[end] <= 6 * (Dim - 1));
  }
  for (const auto& corners : made->simplices()) {
    for (const std::uint32_t cell : corners) sound = sound && cell < count;
  }
  if (!sound) std::abort();
}

/// A skin names only its own vertices and cells, and its sources are blends.
template <int Dim>
void check(const jounce::result<jounce::skin<Dim, float>>& made) {
  bool sound = made->positions().size() <= made->vertex_limit();
  for (const auto& position : made->positions())
    sound = sound && jounce::detail::is_point(position);
  for (const std::uint32_t vertex : made->indices())
    sound = sound && vertex < made->positions().size();
  for (const std::uint32_t cell : made->triangle_cells())
    sound = sound && cell < made->cell_count();
  for (const auto& [triangle, w] : made->vertex_sources())
    sound = sound && std::min({w.x, w.y, w.z}) >= 0 && std::abs(w.x + w.y + w.z - 1) < 1e-4F;
  if (!sound) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 3) return 0;
  const jounce::lattice_def<float> def{.grid = static_cast<jounce::grid>(data[0] / 2 % 2),
                                       .spacing = 0.25F + coordinate(data[1]) / 4,
                                       .reach = 1 + data[0] / 4 % 3};
  const std::span<const std::uint8_t> rest(data + 3, size - 3);
  const std::size_t split = data[2] % (rest.size() + 1);
  std::vector<float> numbers;
  for (const std::uint8_t byte : rest) numbers.push_back(coordinate(byte));
  const std::span<const float> first = std::span(numbers).first(split);
  if (data[0] % 2 == 0) {
    const std::vector<std::span<const float>> holes{std::span(numbers).subspan(split)};
    const jounce::outline_region2 outline{first, holes};
    const auto made = jounce::make_lattice(outline, def);
    check(made);
    check(jounce::make_skin(outline, *made));
  } else {
    std::vector<std::uint32_t> indices;
    for (const std::uint8_t byte : rest.subspan(split)) indices.push_back(byte % 16U);
    indices.resize(indices.size() / 3 * 3);
    const jounce::mesh_region3 mesh{.vertices = first,
                                    .indices = indices,
                                    .groups = rest.first(indices.size() / 3),
                                    .hollow = data[0] > 240};
    const auto made = jounce::make_lattice(mesh, def);
    check(made);
    check(jounce::make_skin({first, indices}, *made));
  }
  return 0;
}
