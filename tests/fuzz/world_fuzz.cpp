// Two libFuzzer targets in one program, since a world is slow to compile. The environment variable
// JOUNCE_FUZZ picks `snapshot` or `calls`. See tests/fuzz/run.
#include <string_view>

#include "trust/forgery.hpp"
#include "trust/random_calls.hpp"

#ifndef JOUNCE_FUZZ_DIMENSION
#define JOUNCE_FUZZ_DIMENSION 2
#endif

namespace {

using world = jounce::world<JOUNCE_FUZZ_DIMENSION, float>;

std::vector<std::byte> busy_snapshot() {
  world source;
  trust::busy_scene<world> scene;
  scene.add_all(source);
  for (int frame = 0; frame < 30; ++frame) scene.play(source, frame);
  return trust::snapshot_of(source);
}

/// Each four bytes damage one byte of a good snapshot, which then gets the right checksum again.
void fuzz_snapshot(std::span<const std::uint8_t> input) {
  static const std::vector<std::byte> good = busy_snapshot();
  std::vector<std::byte> bytes = good;
  for (; input.size() >= 4; input = input.subspan(4)) {
    const std::size_t at = std::size_t{input[0]} << 16U | std::size_t{input[1]} << 8U | input[2];
    bytes[at % bytes.size()] ^= std::byte{input[3]};
  }
  trust::seal(bytes);
  world target;
  trust::busy_scene<world>().add_scenery(target);
  if (target.restore(bytes)) trust::exercise(target);
}

void fuzz_calls(std::span<const std::uint8_t> input) {
  if (input.empty()) return;
  const auto odd = static_cast<trust::odd_numbers>(input[0] % 3);
  if (const char* const fault = trust::fault_in_calls<world>(input.subspan(1), odd))
    trust::need(jounce::error{jounce::error_code::bad_value, fault});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const char* const target = std::getenv("JOUNCE_FUZZ");
  if (target != nullptr && std::string_view(target) == "snapshot")
    fuzz_snapshot({data, size});
  else
    fuzz_calls({data, size});
  return 0;
}
