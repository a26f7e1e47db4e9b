// Turns a frame's 3D facets into pixels, with hidden faces removed, bands of light and shadows.
#pragma once

#include <cstdint>
#include <vector>

#include "support/frame.hpp"

namespace support {

struct bitmap {
  int width = 0;
  int height = 0;
  std::vector<std::uint32_t> pixels{};  ///< 0xRRGGBB, row by row from the top. `night` is the sky.
};

/// With `zoom` pixels to each of the frame's, across and down.
bitmap rasterize(const frame& picture, float zoom);

}  // namespace support
