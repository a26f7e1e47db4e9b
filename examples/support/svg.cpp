// The nth mark of every frame shares one element, whose attributes change in steps. So what stands
// still is written once.
#include "support/svg.hpp"

#include <algorithm>
#include <fstream>
#include <map>
#include <stdexcept>

#include "support/outlines.hpp"
#include "support/raster.hpp"
#include "support/svg_element.hpp"

namespace support {
namespace {

using svg::element;
using svg::to_text;
using svg::units;

std::string hex(colour paint) {
  if (paint.opacity <= 0) return "#0000";  // Browsers animate "none" as black.
  const auto alpha = static_cast<std::uint32_t>(paint.opacity * 255);
  std::string text = "#";
  for (int shift = 28; shift >= (alpha < 255 ? 0 : 8); shift -= 4) {
    text += "0123456789abcdef"[(paint.rgb << 8 | alpha) >> shift & 15];
  }
  return text;
}

/// Without the points that are out of sight beyond the same edge as both their neighbours.
path cropped(const path& points, vec2 size, float margin) {
  const auto beyond = [&](vec2 point) {
    return (point.x < -margin ? 1 : 0) | (point.x > size.x + margin ? 2 : 0) |
           (point.y < -margin ? 4 : 0) | (point.y > size.y + margin ? 8 : 0);
  };
  path kept;
  int all = 15;
  for (std::size_t i = 0; i < points.size(); ++i) {
    all &= beyond(points[i]);
    const bool is_end = i == 0 || i + 1 == points.size();
    if (is_end || (beyond(kept.back()) & beyond(points[i]) & beyond(points[i + 1])) == 0)
      kept.push_back(points[i]);
  }
  return all == 0 ? kept : path{};
}

std::string path_data(const mark& shape, vec2 size) {
  std::string text;
  std::array<long, 2> pen{};
  const auto step_to = [&](vec2 point) {
    const std::array<long, 2> next{units(point.x), units(point.y)};
    for (std::size_t axis = 0; axis < 2; ++axis) {
      if (next[axis] >= pen[axis] && text.back() != 'm') text += ' ';
      text += std::to_string(next[axis] - pen[axis]);
    }
    pen = next;
  };
  for (const path& each : shape.paths) {
    const path points = thinned(cropped(each, size, shape.width), 0.2F);
    if (points.empty()) continue;
    text += 'm';
    for (const vec2 point : points) step_to(point);
    if (!shape.closed && points.size() > 1) continue;
    text += 'z';
    pen = {units(points[0].x), units(points[0].y)};
  }
  return text.empty() ? "m0 0" : text;
}

std::string marks_of(const film& movie) {
  std::size_t most = 0;
  for (const frame& each : movie.frames) most = std::max(most, each.marks.size());
  std::string text;
  const mark nothing;
  for (std::size_t n = 0; n < most; ++n) {
    const auto in = [&](std::size_t i) -> const mark& {
      return n < movie.frames[i].marks.size() ? movie.frames[i].marks[n] : nothing;
    };
    element shape(movie, "path");
    shape.vary("d", [&](std::size_t i) { return path_data(in(i), movie.frames[i].size); });
    shape.vary("fill", [&](std::size_t i) { return hex(in(i).fill); });
    shape.vary("stroke", [&](std::size_t i) { return hex(in(i).stroke); });
    shape.vary("stroke-width", [&](std::size_t i) { return std::to_string(units(in(i).width)); });
    text += shape.text();
  }
  return text;
}

/// Words cannot be animated, so each wording is an element that is hidden in the other frames.
std::string labels_of(const film& movie) {
  std::map<std::pair<std::size_t, std::string>, const label*> wordings;
  for (const frame& each : movie.frames) {
    for (std::size_t n = 0; n < each.labels.size(); ++n) {
      wordings.try_emplace({n, each.labels[n].text}, &each.labels[n]);
    }
  }
  std::string text;
  for (const auto& wording : wordings) {
    const std::size_t n = wording.first.first;
    const label& first = *wording.second;
    const auto shown = [&](std::size_t i) {
      return n < movie.frames[i].labels.size() && movie.frames[i].labels[n].text == first.text;
    };
    const auto in = [&](std::size_t i) -> const label& {
      return shown(i) ? movie.frames[i].labels[n] : first;
    };
    constexpr std::array anchors{"start", "middle", "end"};
    element words(movie, "text");
    words.vary("x", [&](std::size_t i) { return std::to_string(units(in(i).at.x)); });
    words.vary("y", [&](std::size_t i) { return std::to_string(units(in(i).at.y)); });
    words.vary("fill", [&](std::size_t i) { return hex(in(i).style.colour); });
    words.vary("visibility", [&](std::size_t i) { return shown(i) ? "visible" : "hidden"; });
    words.set("font-size", std::to_string(units(first.style.size)));
    words.set("text-anchor", anchors[static_cast<std::size_t>(first.style.align)]);
    words.add(escaped(first.text));
    text += words.text();
  }
  return text;
}

}  // namespace

void film::add(frame picture) {
  if (!picture.facets.empty()) {
    constexpr float zoom = 1.5F;
    const std::vector<mark> solids = outlines(rasterize(picture, zoom), zoom);
    picture.marks.insert(picture.marks.begin(), solids.begin(), solids.end());
    picture.facets = std::vector<facet>();
  }
  frames.push_back(std::move(picture));
}

std::string to_svg(const film& movie) {
  const vec2 size = movie.frames.at(0).size;
  element picture(movie, "svg");
  picture.set("xmlns", "http://www.w3.org/2000/svg");
  picture.set("width", to_text(size.x));
  picture.set("height", to_text(size.y));
  picture.set("viewBox",
              "0 0 " + std::to_string(units(size.x)) + ' ' + std::to_string(units(size.y)));
  picture.set("font-family", "system-ui, sans-serif");
  picture.set("stroke-linecap", "round");
  picture.set("stroke-linejoin", "round");
  picture.add("<title>" + escaped(movie.title) + "</title>\n");
  picture.add("<rect width=\"100%\" height=\"100%\" fill=\"" + hex(night) + "\"/>\n");
  if (!movie.texture.empty()) picture.add(svg::textured_part(movie));
  picture.add(marks_of(movie));
  picture.add(labels_of(movie));
  return picture.text();
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    if (std::string_view("<>&\"'").find(letter) != std::string_view::npos)
      safe += "&#" + std::to_string(int{letter}) + ';';
    else
      safe += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return safe;
}

void write_file(const std::filesystem::path& file, std::string_view contents) {
  std::ofstream out(file, std::ios::binary);
  out << contents;
  out.close();
  if (!out) throw std::runtime_error("cannot write " + file.string());
}

}  // namespace support
