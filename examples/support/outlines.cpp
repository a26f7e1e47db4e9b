#include "support/outlines.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace support {
namespace {

/// From one numbered point to another.
using edge = std::pair<std::uint32_t, std::uint32_t>;

/// Joins edges end to end.
template <class PointAt>
std::vector<path> rings_of(std::vector<edge> edges, PointAt point_at) {
  std::ranges::sort(edges);
  std::vector<bool> used(edges.size());
  const auto unused_from = [&](std::uint32_t point) {
    auto i =
        static_cast<std::size_t>(std::ranges::lower_bound(edges, edge{point, 0}) - edges.begin());
    while (i < edges.size() && used[i]) ++i;
    return i < edges.size() && edges[i].first == point ? i : edges.size();
  };
  std::vector<path> rings;
  for (std::size_t first = 0; first < edges.size(); ++first) {
    path ring;
    for (std::size_t i = first; i < edges.size() && !used[i]; i = unused_from(edges[i].second)) {
      used[i] = true;
      ring.push_back(point_at(edges[i].first));
    }
    if (!ring.empty()) rings.push_back(std::move(ring));
  }
  return rings;
}

/// Douglas and Peucker's method. Adds the points that matter after `first`, up to `last`.
void thin(const path& points, std::size_t first, std::size_t last, float tolerance, path& kept) {
  const vec2 chord = points[last] - points[first];
  const float scale = 1 / std::max(dot(chord, chord), 1e-9F);
  float worst = tolerance * tolerance;
  std::size_t furthest = first;
  for (std::size_t i = first + 1; i < last; ++i) {
    const vec2 offset = points[i] - points[first];
    const vec2 miss = offset - chord * std::clamp(dot(offset, chord) * scale, 0.0F, 1.0F);
    if (dot(miss, miss) <= worst) continue;
    worst = dot(miss, miss);
    furthest = i;
  }
  if (furthest == first) return kept.push_back(points[last]);
  thin(points, first, furthest, tolerance, kept);
  thin(points, furthest, last, tolerance, kept);
}

}  // namespace

path thinned(const path& points, float tolerance) {
  if (points.size() < 3) return points;
  path kept{points.front()};
  thin(points, 0, points.size() - 1, tolerance, kept);
  return kept;
}

std::vector<path> outlines(std::span<const vec2> vertices, std::span<const std::uint32_t> indices) {
  std::vector<edge> edges;
  for (std::size_t i = 0; i < indices.size(); ++i) {
    edges.emplace_back(indices[i], indices[i - i % 3 + (i + 1) % 3]);
  }
  std::ranges::sort(edges);
  std::vector<edge> unshared;
  for (const edge& each : edges) {
    if (!std::ranges::binary_search(edges, edge{each.second, each.first})) unshared.push_back(each);
  }
  return rings_of(std::move(unshared), [&](std::uint32_t i) { return vertices[i]; });
}

std::vector<mark> outlines(const bitmap& image, float zoom) {
  // Points are the corners of pixels. Where two colours meet, each gets the edge, in its own
  // direction.
  const auto width = static_cast<std::uint32_t>(image.width);
  const auto height = static_cast<std::uint32_t>(image.height);
  const std::uint32_t stride = width + 1;
  std::map<std::uint32_t, std::vector<edge>> borders;
  const auto divide = [&](std::uint32_t one, std::uint32_t other, edge between) {
    borders[one].push_back(between);
    borders[other].emplace_back(between.second, between.first);
  };
  const std::vector<std::uint32_t> outside(width, night.rgb);
  const std::uint32_t* above = outside.data();
  for (std::uint32_t y = 0; y <= height; ++y) {
    const std::uint32_t* row = y < height ? &image.pixels[std::size_t{y} * width] : outside.data();
    std::uint32_t left = night.rgb;
    std::uint32_t point = y * stride;
    for (std::uint32_t x = 0; x < width; left = row[x++], ++point) {
      if (row[x] != above[x]) divide(row[x], above[x], {point, point + 1});
      if (row[x] != left) divide(left, row[x], {point, point + stride});
    }
    divide(left, night.rgb, {point, point + stride});
    above = row;
  }
  borders.erase(night.rgb);

  std::vector<mark> marks;
  for (auto& [rgb, edges] : borders) {
    // The stroke closes the cracks that thinning opens between neighbours.
    mark made{.closed = true, .fill = {rgb}, .stroke = {rgb}, .width = 1};
    const auto point_at = [&](std::uint32_t i) {
      return jounce::vec_cast<float>(jounce::vec<2, std::uint32_t>{i % stride, i / stride}) / zoom;
    };
    for (path& ring : rings_of(std::move(edges), point_at)) {
      if (ring.size() < 16) continue;
      // The middles of a staircase's edges lie closer to its slope than the corners do.
      const vec2 start = ring.front();
      for (std::size_t i = 0; i < ring.size(); ++i) {
        ring[i] = (ring[i] + (i + 1 < ring.size() ? ring[i + 1] : start)) / 2;
      }
      made.paths.push_back(thinned(ring, 0.8F / zoom));
    }
    if (!made.paths.empty()) marks.push_back(std::move(made));
  }
  return marks;
}

}  // namespace support
