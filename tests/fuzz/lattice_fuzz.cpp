// A libFuzzer target for lattices from outlines and meshes. See tests/fuzz/run.
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <span>
#include <vector>

#include <jounce/lattice/make_lattice.hpp>

namespace {

/// Mostly on a coarse grid, where points coincide and edges overlap.
float coordinate(std::uint8_t byte) {
  using limits = std::numeric_limits<float>;
  const float odd[]{limits::quiet_NaN(), limits::infinity(), 1e-30F, -1e30F};
  return byte >= 252 ? odd[byte - 252] : static_cast<float>(byte) / 128;
}

/// A lattice that is made has cells, and names only those.
template <int Dim>
void check(const jounce::result<jounce::lattice<Dim, float>>& made) {
  const std::size_t count = made->cells().size();
  bool sound = static_cast<bool>(made) == (count > 0);
  for (const auto& cell : made->cells())
    sound = sound && jounce::detail::is_point(cell.position) && cell.mass > 0;
  for (const jounce::lattice_joint& joint : made->joints())
    sound = sound && joint.a < joint.b && joint.b < count;
  for (const auto& corners : made->simplices()) {
    for (const std::uint32_t cell : corners) sound = sound && cell < count;
  }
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
    check(jounce::make_lattice(jounce::outline_region<float>{first, holes}, def));
  } else {
    std::vector<std::uint32_t> indices;
    for (const std::uint8_t byte : rest.subspan(split)) indices.push_back(byte % 16U);
    check(jounce::make_lattice(jounce::mesh_region<float>{first, indices}, def));
  }
  return 0;
}
