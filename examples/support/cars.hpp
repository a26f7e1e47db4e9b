// Drawing vehicles. They face along x, with y up.
#pragma once

#include <algorithm>
#include <array>

#include "support/stage.hpp"

namespace support {

inline constexpr colour rubber{0x0d0f16};
inline constexpr colour glass{0x22344f};

inline void draw_wheels(canvas& out, const jounce::vehicle_ref<2, float>& car) {
  for (std::uint32_t i = 0; i < car.wheel_count(); ++i) {
    const jounce::pose2 hub = car.wheel(i).pose;
    const float radius = car.wheel_settings(i).radius;
    out.disc(hub.position, radius, rubber);
    out.disc(hub.position, radius * 0.62F, steel);
    out.box(hub, {radius * 0.55F, radius * 0.1F}, rubber);
  }
}

inline void draw_wheels(canvas& out, const jounce::vehicle_ref<3, float>& car) {
  for (std::uint32_t i = 0; i < car.wheel_count(); ++i) {
    const jounce::pose3 hub = car.wheel(i).pose;
    const jounce::wheel_def<3, float> def = car.wheel_settings(i);
    out.solid(cylinder_mesh(def.radius, def.width / 2), hub, rubber.towards(steel, 0.12F));
    out.solid(cylinder_mesh(def.radius * 0.6F, def.width * 0.55F), hub, chalk);
    out.box(hub, {def.radius * 0.55F, def.radius * 0.1F, def.width * 0.6F}, slate);
  }
}

/// A hatchback for the default car, about its centre of mass.
inline std::vector<vec2> car_outline() {
  return {{-1.85F, -0.2F}, {1.9F, -0.2F},  {1.9F, 0.22F},  {0.9F, 0.38F},
          {0.3F, 0.85F},   {-1.2F, 0.85F}, {-1.85F, 0.38F}};
}
inline void draw_body(canvas& out, const jounce::pose2& where, colour paint) {
  const auto placed = [&](std::vector<vec2> corners) {
    for (vec2& each : corners) each = where * each;
    return corners;
  };
  out.polygon(placed(car_outline()), paint, paint.towards(white, 0.55F));
  out.polygon(placed({{0.72F, 0.4F}, {0.26F, 0.76F}, {-1.15F, 0.76F}, {-1.6F, 0.4F}}), glass);
}

/// The same in 3D: a closed shell, and windows that lie just outside it.
struct car_looks {
  mesh shell;
  mesh windows;

  car_looks() {
    struct section {
      float x, waist, roof;
    };
    constexpr section sections[] = {{-1.9F, 0.25F, 0.3F},   {-1.75F, 0.36F, 0.42F},
                                    {-1.25F, 0.38F, 0.85F}, {-0.5F, 0.38F, 0.88F},
                                    {-0.42F, 0.38F, 0.88F}, {0.25F, 0.38F, 0.85F},
                                    {0.85F, 0.36F, 0.42F},  {1.3F, 0.32F, 0.38F},
                                    {1.75F, 0.25F, 0.3F},   {1.95F, 0.12F, 0.16F}};
    constexpr std::uint32_t ring = 6;
    for (const auto& [x, waist, roof] : sections) {
      const float side = std::abs(x) > 1.8F ? 0.66F : 0.76F;
      shell.vertices.insert(shell.vertices.end(), {{x, -0.26F, -side},
                                                   {x, waist, -side},
                                                   {x, roof, 0.16F - side},
                                                   {x, roof, side - 0.16F},
                                                   {x, waist, side},
                                                   {x, -0.26F, side}});
    }
    const auto last = static_cast<std::uint32_t>(shell.vertices.size()) - ring;
    for (std::uint32_t a = 0; a < last; ++a) {
      const std::uint32_t b = a - a % ring + (a + 1) % ring;
      shell.indices.insert(shell.indices.end(), {a, b + ring, b, a, a + ring, b + ring});
      const std::uint32_t bay = a / ring;
      if (a % ring == 2 ? bay == 1 || bay == 5
                        : a % ring % 2 == 1 && a % ring < 4 && (bay == 2 || bay == 4))
        glaze({a, a + ring, b + ring, b});
    }
    for (std::uint32_t i = 1; i + 1 < ring; ++i)
      shell.indices.insert(shell.indices.end(), {0, i, i + 1, last, last + i + 1, last + i});
    for (std::size_t i = 0; i < shell.indices.size(); i += 3)
      std::swap(shell.indices[i], shell.indices[i + 1]);
  }

  void draw(canvas& out, const jounce::pose3& where, colour paint) const {
    out.solid(shell, where, paint);
    out.solid(windows, where, glass);
  }

 private:
  void glaze(const std::array<std::uint32_t, 4>& quad) {
    const auto corner = [&](std::size_t i) { return shell.vertices[quad[i]]; };
    const vec3 middle = (corner(0) + corner(1) + corner(2) + corner(3)) / 4;
    const vec3 outward = normalized(cross(corner(3) - corner(1), corner(2) - corner(0)));
    const auto n = static_cast<std::uint32_t>(windows.vertices.size());
    for (std::size_t i = 0; i < 4; ++i)
      windows.vertices.push_back(middle + (corner(i) - middle) * 0.86F + outward * 0.02F);
    windows.indices.insert(windows.indices.end(), {n, n + 2, n + 1, n, n + 3, n + 2});
  }
};

}  // namespace support
