// Finds and thins the outlines of things, so that vector pictures stay small.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/frame.hpp"
#include "support/raster.hpp"

namespace support {

/// The rings round a set of triangles that all wind the same way.
std::vector<path> outlines(std::span<const vec2> vertices, std::span<const std::uint32_t> indices);

/// One mark for each colour but the sky's, with `zoom` pixels of the bitmap to one of the mark's.
std::vector<mark> outlines(const bitmap& image, float zoom);

/// Without the points that move it by less than `tolerance`.
path thinned(const path& points, float tolerance);

}  // namespace support
