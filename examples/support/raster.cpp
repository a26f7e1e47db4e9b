#include "support/raster.hpp"

#include <algorithm>
#include <cmath>

#include "support/lens.hpp"

namespace support {
namespace {

constexpr vec3 to_sun{-0.36F, 0.8F, 0.48F};

/// A place in a bitmap, and what is interpolated there.
struct corner {
  vec2 pixel{};
  vec2 values{};
};

/// Calls `visit(index, values)` for each pixel whose centre is in the triangle.
template <class Visit>
void scan(std::array<corner, 3> corners, int width, int height, Visit visit) {
  std::ranges::sort(corners, {}, [](const corner& each) { return each.pixel.y; });
  const auto [top, middle, bottom] = corners;
  const vec2 first = middle.pixel - top.pixel;
  const vec2 second = bottom.pixel - top.pixel;
  const float area = cross(first, second);
  if (!(std::abs(area) > 1e-6F)) return;
  const vec2 along_first = middle.values - top.values;
  const vec2 along_second = bottom.values - top.values;
  const vec2 per_column = (along_first * second.y - along_second * first.y) / area;
  const vec2 per_row = (along_second * first.x - along_first * second.x) / area;

  const auto pixel_after = [](float place, int limit) {
    return static_cast<int>(std::ceil(std::clamp(place - 0.5F, 0.0F, static_cast<float>(limit))));
  };
  const int last_row = pixel_after(bottom.pixel.y, height);
  for (int row = pixel_after(top.pixel.y, height); row < last_row; ++row) {
    const float y = static_cast<float>(row) + 0.5F;
    const auto crossing = [&](vec2 from, vec2 to) {
      return pixel_after(from.x + (to.x - from.x) * (y - from.y) / (to.y - from.y), width);
    };
    const int one = crossing(top.pixel, bottom.pixel);
    const int other = y < middle.pixel.y ? crossing(top.pixel, middle.pixel)
                                         : crossing(middle.pixel, bottom.pixel);
    const vec2 at_left =
        top.values + per_row * (y - top.pixel.y) + per_column * (0.5F - top.pixel.x);
    for (int column = std::min(one, other); column < std::max(one, other); ++column) {
      visit(static_cast<std::size_t>(row * width + column),
            at_left + per_column * static_cast<float>(column));
    }
  }
}

/// The heights of the solids, as the sun sees them.
class shadow_map {
 public:
  explicit shadow_map(const std::vector<facet>& facets) {
    vec2 upper = -lower_;
    for (const facet& each : facets) {
      if (each.is_ground) continue;
      for (const vec3 point : each.corners) {
        const vec2 at = footprint(point);
        lower_ = {std::min(lower_.x, at.x), std::min(lower_.y, at.y)};
        upper = {std::max(upper.x, at.x), std::max(upper.y, at.y)};
      }
    }
    scale_ = side / std::max({upper.x - lower_.x, upper.y - lower_.y, 1e-3F});
    for (const facet& each : facets) {
      if (each.is_ground) continue;
      const auto seen = [&](vec3 point) { return corner{to_pixel(point), {point.y, 0}}; };
      scan({seen(each.corners[0]), seen(each.corners[1]), seen(each.corners[2])}, side, side,
           [&](std::size_t i, vec2 height) { heights_[i] = std::max(heights_[i], height.x); });
    }
  }

  [[nodiscard]] bool covers(vec3 point) const {
    const vec2 at = to_pixel(point);
    if (!(at.x >= 0 && at.y >= 0 && at.x < side && at.y < side)) return false;
    const int i = static_cast<int>(at.y) * side + static_cast<int>(at.x);
    return heights_[static_cast<std::size_t>(i)] > point.y;
  }

 private:
  static constexpr int side = 768;

  static vec2 footprint(vec3 point) {
    return vec2{point.x, point.z} - vec2{to_sun.x, to_sun.z} * (point.y / to_sun.y);
  }
  [[nodiscard]] vec2 to_pixel(vec3 point) const { return (footprint(point) - lower_) * scale_; }

  vec2 lower_{1e30F, 1e30F};
  float scale_ = 1;
  std::vector<float> heights_ = std::vector<float>(std::size_t{side} * side, -1e30F);
};

/// The part of a facet in front of the camera. The values are 1 / z and the light, from 0 to 1.
std::vector<corner> visible_part(const facet& each, const lens& view, float side) {
  std::vector<corner> corners;
  const auto light = [&](std::size_t i) { return (1 + side * dot(each.normals[i], to_sun)) / 2; };
  for (std::size_t i = 0; i < 3; ++i) {
    const vec3 here = view.to_camera(each.corners[i]);
    const vec3 next = view.to_camera(each.corners[(i + 1) % 3]);
    const auto add = [&](vec3 at) { corners.push_back({view.to_pixel(at), {1 / at.z, light(i)}}); };
    if (here.z >= lens::nearest) add(here);
    if ((here.z >= lens::nearest) != (next.z >= lens::nearest))
      add(here + (next - here) * ((lens::nearest - here.z) / (next.z - here.z)));
  }
  return corners;
}

/// Few bands keep the outlines of a vector picture short. Ground is mostly flat, and needs more.
std::uint32_t lit(const facet& each, float light) {
  const float bands = each.is_ground ? 24 : 9;
  const float level = std::floor(std::clamp(light * light, 0.0F, 0.999F) * bands + 0.37F) / bands;
  return level > 0.7F ? each.colour.towards(white, (level - 0.7F) * (each.is_ground ? 0.3F : 1)).rgb
                      : each.colour.towards(night, (0.7F - level) * 0.8F).rgb;
}

}  // namespace

bitmap rasterize(const frame& picture, float zoom) {
  const vec2 size = picture.size * zoom;
  const lens view(picture.camera, size);
  bitmap made{static_cast<int>(size.x), static_cast<int>(size.y)};

  struct sample {
    float nearness = 0;
    float light = 0;
    const facet* owner = nullptr;
  };
  std::vector<sample> samples(static_cast<std::size_t>(made.width * made.height));
  for (const facet& each : picture.facets) {
    const auto& [a, b, c] = each.corners;
    const bool from_behind = dot(cross(b - a, c - a), picture.camera.eye - a) < 0;
    // The inside of a cut solid gets one even light, and so passes for the face of the cut.
    const bool inside = from_behind && !each.is_ground;
    const std::vector<corner> part = visible_part(each, view, from_behind ? -1 : 1);
    for (std::size_t i = 2; i < part.size(); ++i) {
      scan({part[0], part[i - 1], part[i]}, made.width, made.height, [&](std::size_t at, vec2 v) {
        const float nearness = inside ? v.x * 0.998F : v.x;
        if (nearness > samples[at].nearness) samples[at] = {nearness, inside ? 0.5F : v.y, &each};
      });
    }
  }

  const shadow_map shadows(picture.facets);
  made.pixels.reserve(samples.size());
  sample last;
  colour paint = night;
  for (int row = 0; row < made.height; ++row) {
    for (int column = 0; column < made.width; ++column) {
      const sample& here = samples[made.pixels.size()];
      if (here.owner != last.owner || here.light != last.light)
        paint = here.owner != nullptr ? colour{lit(*here.owner, here.light)} : night;
      last = here;
      const vec2 centre{static_cast<float>(column) + 0.5F, static_cast<float>(row) + 0.5F};
      const bool shaded = here.owner != nullptr && here.owner->is_ground &&
                          shadows.covers(view.to_world(centre, 1 / here.nearness));
      made.pixels.push_back(shaded ? paint.towards(night, 0.6F).rgb : paint.rgb);
    }
  }
  return made;
}

}  // namespace support
