// One picture as plain data, which any output can show. A canvas fills it.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include <jounce/math/rotation.hpp>

namespace support {

using jounce::vec2;
using jounce::vec3;

struct colour {
  std::uint32_t rgb = 0;
  float opacity = 1;

  [[nodiscard]] constexpr colour faded(float share) const { return {rgb, opacity * share}; }
  /// `share` of the way to another.
  [[nodiscard]] constexpr colour towards(colour other, float share) const {
    colour mixed{0, opacity};
    for (const int shift : {16, 8, 0}) {
      const auto from = static_cast<float>(rgb >> shift & 255);
      const auto to = static_cast<float>(other.rgb >> shift & 255);
      mixed.rgb |= static_cast<std::uint32_t>(from + (to - from) * share) << shift;
    }
    return mixed;
  }
  friend constexpr bool operator==(colour, colour) = default;
};

inline constexpr colour clear{0, 0};
inline constexpr colour white{0xffffff};
inline constexpr colour night{0x1a1f2e};  ///< The background.
inline constexpr colour slate{0x3b445c};  ///< Scenery.
inline constexpr colour steel{0x9aa5bd};  ///< Rigid bodies.
inline constexpr colour chalk{0xdde3f0};  ///< Text.
inline constexpr colour cherry{0xf2556c};
inline constexpr colour orange{0xf79a4b};
inline constexpr colour lemon{0xf5d657};
inline constexpr colour lime{0x6fd47a};
inline constexpr colour sky{0x4fb6f2};
inline constexpr colour grape{0xae86f5};

/// In pixels from the top left.
using path = std::vector<vec2>;

/// Paths that are filled, stroked or both. Strokes have round ends, so a path of one point is a
/// dot.
struct mark {
  std::vector<path> paths{};
  bool closed = false;
  colour fill = clear;  ///< By the non-zero rule: holes wind the other way.
  colour stroke = clear;
  float width = 0;  ///< Of the stroke, in pixels.
};

enum class align : std::uint8_t { left, centre, right };

struct text_style {
  support::colour colour = chalk;
  float size = 16;  ///< Pixels.
  support::align align = align::centre;
};

struct label {
  vec2 at{};  ///< On the baseline, in pixels.
  std::string text{};
  text_style style{};
};

/// A triangle of the frame's texture.
struct textured_triangle {
  std::array<vec2, 3> corners{};  ///< In pixels.
  std::array<vec2, 3> uvs{};
};

/// A lit triangle in 3D, anticlockwise from outside.
struct facet {
  std::array<vec3, 3> corners{};
  std::array<vec3, 3> normals{};
  support::colour colour{};
  bool is_ground = false;  ///< Ground takes shadows and has two sides. All else casts them.
};

struct camera {
  vec3 eye{0, 3, 10};
  vec3 target{};
  float field_of_view = 0.8F;  ///< Radians from the left edge to the right.
};

/// Shown in the order of its members: facets at the back, labels at the front.
struct frame {
  vec2 size{800, 400};  ///< Pixels.
  support::camera camera{};
  std::vector<facet> facets{};
  std::vector<textured_triangle> textured{};
  std::vector<mark> marks{};
  std::vector<label> labels{};
};

}  // namespace support
