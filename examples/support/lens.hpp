// Perspective: from the world to the picture and back.
#pragma once

#include <cmath>

#include "support/frame.hpp"

namespace support {

/// A camera's own axes are x to the right, y down and z away from it.
class lens {
 public:
  static constexpr float nearest = 0.05F;  ///< The least z that is seen.

  lens(const camera& view, vec2 size)
      : eye_(view.eye),
        forward_(normalized(view.target - view.eye)),
        right_(normalized(cross(forward_, vec3{0, 1, 1e-4F}))),
        down_(cross(forward_, right_)),
        middle_(size / 2),
        focal_length_(middle_.x / std::tan(view.field_of_view / 2)) {}

  [[nodiscard]] vec3 eye() const { return eye_; }
  [[nodiscard]] vec3 to_camera(vec3 point) const {
    return {dot(point - eye_, right_), dot(point - eye_, down_), dot(point - eye_, forward_)};
  }
  [[nodiscard]] vec2 to_pixel(vec3 seen) const {
    return middle_ + vec2{seen.x, seen.y} * (focal_length_ / seen.z);
  }
  [[nodiscard]] vec3 to_world(vec2 pixel, float z) const {
    const vec2 slope = (pixel - middle_) / focal_length_;
    return eye_ + (forward_ + right_ * slope.x + down_ * slope.y) * z;
  }

 private:
  vec3 eye_;
  vec3 forward_;
  vec3 right_;
  vec3 down_;
  vec2 middle_;
  float focal_length_;
};

}  // namespace support
