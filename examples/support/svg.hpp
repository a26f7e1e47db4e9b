// Writes frames as an SVG file that plays in a loop, with no scripts and no other files.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/frame.hpp"

namespace support {

struct film {
  std::string title{};
  float seconds_per_frame = 1.0F / 30;
  std::vector<frame> frames{};
  /// A PNG file, for textured triangles. Every frame must have the same ones, in the same order.
  std::vector<unsigned char> texture{};
  bool is_pixel_art = false;  ///< Enlarges the texture without smoothing it.

  /// Flattens its facets into marks, which take far less room.
  void add(frame picture);
};

/// A viewer that does not animate shows the middle frame.
std::string to_svg(const film& movie);

/// Safe as text in XML or HTML.
std::string escaped(std::string_view text);

/// Throws if it cannot.
void write_file(const std::filesystem::path& file, std::string_view contents);

}  // namespace support
