// SVG has no textured triangles. So each becomes a copy of the image, clipped and moved by an
// affine map; and neighbours that one map serves throughout the film share a copy.
#include <numbers>
#include <numeric>

#include "support/svg_element.hpp"

namespace support::svg {
namespace {

using triangle = std::array<vec2, 3>;

constexpr float tolerance = 0.7F;  ///< Pixels by which a shared map may misplace a corner.
constexpr float overlap = 1.3F;    ///< Pixels by which a tile reaches over its neighbours.

struct affine {
  vec2 x_axis;
  vec2 y_axis;
  vec2 origin;

  vec2 operator()(vec2 point) const { return origin + x_axis * point.x + y_axis * point.y; }
};

float area_of(const triangle& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]) / 2;
}

affine map_between(const triangle& from, const triangle& to) {
  const vec2 first = (from[1] - from[0]) / (2 * area_of(from));
  const vec2 second = (from[2] - from[0]) / (2 * area_of(from));
  affine map{(to[1] - to[0]) * second.y - (to[2] - to[0]) * first.y,
             (to[2] - to[0]) * first.x - (to[1] - to[0]) * second.x,
             {}};
  map.origin = to[0] - map(from[0]);
  return map;
}

/// Triangles that move as the first of them does.
struct tile {
  std::vector<std::size_t> members;
  std::vector<affine> maps;  ///< For each frame, from the pixels of frame 0.
};

std::vector<tile> tiles_of(const film& movie) {
  const auto corners = [&](std::size_t i, std::size_t n) -> const triangle& {
    return movie.frames[i].textured.at(n).corners;
  };
  const auto size_of = [&](std::size_t n) { return std::abs(area_of(corners(0, n))); };
  const auto serves = [&](const tile& group, std::size_t n) {
    if (length(corners(0, n)[0] - corners(0, group.members[0])[0]) > 40) return false;
    for (std::size_t i = movie.frames.size(); i-- > 0;) {
      for (std::size_t k = 0; k < 3; ++k) {
        if (length(group.maps[i](corners(0, n)[k]) - corners(i, n)[k]) > tolerance) return false;
      }
    }
    return true;
  };
  std::vector<std::size_t> largest_first(movie.frames[0].textured.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater(), size_of);

  std::vector<tile> tiles;
  for (const std::size_t n : largest_first) {
    if (size_of(n) < 0.05F) break;
    const auto found =
        std::ranges::find_if(tiles, [&](const tile& each) { return serves(each, n); });
    tile& group = found != tiles.end() ? *found : tiles.emplace_back();
    group.members.push_back(n);
    for (std::size_t i = group.maps.size(); i < movie.frames.size(); ++i) {
      group.maps.push_back(map_between(corners(0, n), corners(i, n)));
    }
  }
  return tiles;
}

std::string pair_of(vec2 pixels) {
  return std::to_string(units(pixels.x)) + ' ' + std::to_string(units(pixels.y));
}

/// A little larger than the triangle, so that no seams show.
std::string clip_ring(const triangle& corners, vec2 centre) {
  std::string text = "M";
  for (std::size_t k = 0; k < 3; ++k) {
    const vec2 from = corners[k] - centre;
    const vec2 to = corners[(k + 1) % 3] - centre;
    const vec2 outward = normalized(cross(area_of(corners) > 0 ? -1.0F : 1.0F, to - from));
    text += pair_of(from + outward * overlap) + ' ' + pair_of(to + outward * overlap) + ' ';
  }
  return text;
}

std::string tile_text(const film& movie, const tile& group) {
  const textured_triangle& first = movie.frames[0].textured[group.members[0]];
  const vec2 centre = (first.corners[0] + first.corners[1] + first.corners[2]) / 3;
  const std::string id = "tile" + std::to_string(group.members[0]);
  std::string text = "<clipPath id=\"" + id + "\"><path d=\"";
  for (const std::size_t n : group.members)
    text += clip_ring(movie.frames[0].textured[n].corners, centre);
  text += "\"/></clipPath>";

  // SVG cannot animate a matrix, so each map is written as a scale, a skew, a turn and a shift.
  const auto degrees = [](float y, float x) {
    return to_text(std::round(std::atan2(y, x) * 1800 / std::numbers::pi_v<float>) / 10);
  };
  const auto hundredths = [](float value) { return to_text(std::round(value * 100) / 100); };
  element moved(movie, "g");
  moved.set("clip-path", "url(#" + id + ')');
  moved.transform("translate", [&](std::size_t i) { return pair_of(group.maps[i](centre)); });
  moved.transform("rotate", [&](std::size_t i) {
    return degrees(group.maps[i].x_axis.y, group.maps[i].x_axis.x);
  });
  moved.transform("skewX", [&](std::size_t i) {
    const affine& map = group.maps[i];
    // Limited, as a flattened triangle's skew is endless and would smear its overlap far and wide.
    const float skew = dot(map.x_axis, map.y_axis) / cross(map.x_axis, map.y_axis);
    return degrees(std::isnan(skew) ? 0 : std::clamp(skew, -10.0F, 10.0F), 1);
  });
  moved.transform("scale", [&](std::size_t i) {
    const affine& map = group.maps[i];
    return hundredths(length(map.x_axis)) + ' ' +
           hundredths(cross(normalized(map.x_axis), map.y_axis));
  });

  const affine image = map_between(first.uvs, first.corners);
  std::string matrix;
  for (const vec2 column : {image.x_axis, image.y_axis, image.origin - centre}) {
    matrix += ' ' + pair_of(column);
  }
  moved.add("<use href=\"#texture\" transform=\"matrix(" + matrix.substr(1) + ")\"/>");
  return text + moved.text();
}

std::string base64(const std::vector<unsigned char>& bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    std::size_t bits = 0;
    for (std::size_t i = first; i < first + 3; ++i)
      bits = bits << 8 | (i < bytes.size() ? bytes[i] : 0U);
    for (std::size_t i = 0; i < 4; ++i)
      text += first + i <= bytes.size() ? digits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
}

}  // namespace

std::string textured_part(const film& movie) {
  std::string text = R"svg(<defs><image id="texture" transform="scale(0.0001)" width="10000")svg"
                     R"( height="10000" preserveAspectRatio="none")";
  if (movie.is_pixel_art) text += R"( style="image-rendering:pixelated")";
  text += " href=\"data:image/png;base64," + base64(movie.texture) + "\"/></defs>\n";
  for (const tile& group : tiles_of(movie)) text += tile_text(movie, group);
  return text;
}

}  // namespace support::svg
