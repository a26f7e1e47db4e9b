// The parts from which svg.cpp and svg_texture.cpp write a file.
#pragma once

#include <algorithm>
#include <cmath>
#include <sstream>

#include "support/svg.hpp"

namespace support::svg {

inline constexpr float units_per_pixel = 3;  ///< Coordinates are written as whole numbers of these.

inline long units(float pixels) {
  return std::lround(std::clamp(pixels, -1e6F, 1e6F) * units_per_pixel);
}

inline std::string to_text(float number, int digits = 4) {
  std::ostringstream out;
  out.precision(digits);
  out << number;
  return out.str();
}

/// An element whose attributes may differ from frame to frame.
class element {
 public:
  element(const film& movie, std::string tag) : movie_(movie), tag_(std::move(tag)) {}

  void set(const std::string& name, const std::string& value) {
    attributes_ += ' ' + name + "=\"" + value + '"';
  }
  /// `value_at(frame number)` gives the value.
  template <class ValueAt>
  void vary(const std::string& name, ValueAt value_at) {
    const std::vector<std::string> values = over_time(value_at);
    set(name, values[values.size() / 2]);
    if (std::ranges::count(values, values[0]) == std::ssize(values)) return;
    children_ += animation("<animate attributeName=\"" + name + '"', values);
  }
  /// One step of its transform. Each acts before those that were given earlier.
  template <class ValueAt>
  void transform(const std::string& type, ValueAt value_at) {
    const std::vector<std::string> values = over_time(value_at);
    const std::string opening =
        R"(<animateTransform attributeName="transform" type=")" + type + '"';
    children_ += animation(opening + (transform_.empty() ? "" : R"( additive="sum")"), values);
    transform_ += type + '(' + values[values.size() / 2] + ')';
  }
  void add(const std::string& child) { children_ += child; }

  [[nodiscard]] std::string text() const {
    const std::string moved = transform_.empty() ? "" : " transform=\"" + transform_ + '"';
    return '<' + tag_ + attributes_ + moved + '>' + children_ + "</" + tag_ + ">\n";
  }

 private:
  template <class ValueAt>
  [[nodiscard]] std::vector<std::string> over_time(ValueAt value_at) const {
    std::vector<std::string> values;
    for (std::size_t i = 0; i < movie_.frames.size(); ++i) values.push_back(value_at(i));
    return values;
  }

  /// Lists every value, or only the changes and their times, whichever is shorter.
  [[nodiscard]] std::string animation(const std::string& opening,
                                      const std::vector<std::string>& values) const {
    const auto count = static_cast<float>(values.size());
    std::string every = values[0];
    std::string changes = values[0];
    std::string times = "0";
    for (std::size_t i = 1; i < values.size(); ++i) {
      every += ';' + values[i];
      if (values[i] == values[i - 1]) continue;
      changes += ';' + values[i];
      times += ';' + to_text(static_cast<float>(i) / count, 6);
    }
    changes += "\" keyTimes=\"" + times;
    // Starting a little early keeps a display's refresh off the instants at which frames change,
    // where rounding could mix the attributes of two frames.
    return opening + " begin=\"-0.004s\" dur=\"" + to_text(count * movie_.seconds_per_frame, 6) +
           "s\" repeatCount=\"indefinite\" calcMode=\"discrete\" values=\"" +
           (every.size() < changes.size() ? every : changes) + "\"/>";
  }

  const film& movie_;
  std::string tag_;
  std::string attributes_;
  std::string transform_;
  std::string children_;
};

/// The elements that show a film's textured triangles.
std::string textured_part(const film& movie);

}  // namespace support::svg
