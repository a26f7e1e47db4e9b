// A seeded sample of the soft bodies that a game may make, each about a metre across.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <random>
#include <sstream>
#include <string>

#include "support/instances.hpp"

namespace gauntlet {

/// The same numbers from every standard library.
class dice {
 public:
  explicit dice(std::uint32_t seed) : engine_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_()) / 4294967296.0;
  }
  /// From 0 to `count` - 1.
  int below(int count) { return static_cast<int>(between(0, count)); }
  bool one_in(int count) { return below(count) == 0; }

 private:
  std::mt19937 engine_;
};

enum class outline { disc, box, ring, strip, figure };
enum class substance {
  pins,
  springs,
  default_springs,
  jelly,
  rubber,
  clay,
  sheet_metal,
  wood,
  steel
};

struct specimen {
  outline shape = outline::disc;
  int cells_across = 5;
  jounce::grid grid = jounce::grid::hexagon;
  int reach = 1;
  substance made_of = substance::pins;
  double softness = 0;    ///< Of pins, and of springs that are as stiff as such pins.
  double total_mass = 0;  ///< 0: 0.1 kg a cell, or a preset's density.
  bool keep_volume = false;
  bool stretch_limit = false;
  bool angular_limit = false;

  [[nodiscard]] bool is_preset() const { return made_of >= substance::jelly; }
  [[nodiscard]] bool is_elastic() const { return made_of <= substance::rubber; }
};

/// A ball 25 cells across costs as much as 100 discs do, so few 3D bodies are over `most_across`.
inline specimen draw_specimen(dice& roll, int most_across) {
  constexpr std::array substances{
      substance::pins,  substance::pins,    substance::pins,    substance::pins,
      substance::pins,  substance::springs, substance::springs, substance::default_springs,
      substance::jelly, substance::rubber,  substance::clay,    substance::sheet_metal};
  specimen drawn;
  drawn.shape = static_cast<outline>(roll.below(5));
  drawn.cells_across = 5 + roll.below(most_across - 4);
  drawn.grid = roll.one_in(3) ? jounce::grid::square : jounce::grid::hexagon;
  drawn.reach = 1 + roll.below(3);
  drawn.made_of = substances[static_cast<std::size_t>(roll.below(substances.size()))];
  // Half lie under 3, where a pin nears the solver's ceiling.
  drawn.softness = roll.one_in(2) ? std::max(roll.between(-0.3, 3), 0.0) : roll.between(3, 60);
  drawn.total_mass = roll.one_in(3) && !drawn.is_preset() ? 2 : 0;
  drawn.keep_volume = roll.one_in(3);
  drawn.stretch_limit = roll.one_in(6);
  drawn.angular_limit = roll.one_in(8);
  if (drawn.is_preset() && roll.one_in(3))
    drawn.made_of = roll.one_in(2) ? substance::wood : substance::steel;
  return drawn;
}

inline std::string describe(const specimen& body) {
  constexpr std::array shapes{"disc", "box", "ring", "strip", "figure"};
  constexpr std::array substances{"pins",        "springs", "default springs",
                                  "jelly",       "rubber",  "clay",
                                  "sheet metal", "wood",    "steel"};
  std::ostringstream text;
  text << shapes[static_cast<std::size_t>(body.shape)] << ", " << body.cells_across << " across, "
       << (body.grid == jounce::grid::square ? "square" : "hexagon") << ", reach " << body.reach
       << ", " << substances[static_cast<std::size_t>(body.made_of)];
  if (body.made_of <= substance::springs) text << " of softness " << body.softness;
  if (body.total_mass > 0) text << ", " << body.total_mass << " kg";
  if (body.keep_volume) text << ", keep_volume";
  if (body.stretch_limit) text << ", stretch limit";
  if (body.angular_limit) text << ", angular limit";
  return text.str();
}

/// Thin parts are widened to `least` on each side, so that they get cells.
inline bool is_inside(outline shape, const jounce::vec<3, double>& p, double least) {
  using point = jounce::vec<3, double>;
  const auto is_near = [&](const point& from, const point& to, double radius) {
    const point offset = point{std::abs(p.x), p.y, p.z} - from;
    const point line = to - from;
    const double share = std::clamp(dot(offset, line) / dot(line, line), 0.0, 1.0);
    return length(offset - line * share) < std::max(radius, least);
  };
  const double from_axis = std::sqrt(p.x * p.x + p.y * p.y);
  const double tube = std::max(0.1, least);
  switch (shape) {
    case outline::disc:
      return length(p) < 0.5;
    case outline::box:
      return std::abs(p.x) < 0.5 && std::abs(p.y) < 0.4 && std::abs(p.z) < 0.3;
    case outline::ring:
      return std::abs(from_axis - 0.4) < tube && std::abs(p.z) < tube;
    case outline::strip:
      return std::abs(p.x) < 0.5 && std::abs(p.y) < 1.2 * least && std::abs(p.z) < 1.2 * least;
    case outline::figure:
      return is_near({0, 0.36, 0}, {0, -0.08, 0}, 0.15) ||
             is_near({0, 0.12, 0}, {0.4, 0.02, 0}, 0.055) ||
             is_near({0.07, -0.12, 0}, {0.2, -0.42, 0}, 0.07);
  }
  return false;
}

template <int Dim, class Real>
jounce::result<jounce::lattice<Dim, Real>> lattice_of(const specimen& body) {
  using point = jounce::vec<Dim, Real>;
  const double spacing = 1.0 / body.cells_across;
  const auto inside = [&](const point& p) {
    const double z = Dim == 3 ? static_cast<double>(p[Dim - 1]) : 0;
    return is_inside(body.shape, {static_cast<double>(p.x), static_cast<double>(p.y), z},
                     (Dim == 2 ? 0.95 : 1.2) * spacing);
  };
  point corner;
  for (int k = 0; k < Dim; ++k) corner[k] = Real(0.75);
  return make_lattice(jounce::inside_region{jounce::bounds<Dim, Real>{-corner, corner}, inside},
                      {.grid = body.grid,
                       .spacing = static_cast<Real>(spacing),
                       .reach = body.reach,
                       .total_mass = static_cast<Real>(body.total_mass)});
}

// Compiled once, optimised, in support/specimens.cpp.
extern template jounce::result<jounce::lattice<2, float>> lattice_of(const specimen&);
extern template jounce::result<jounce::lattice<2, double>> lattice_of(const specimen&);
extern template jounce::result<jounce::lattice<3, float>> lattice_of(const specimen&);
extern template jounce::result<jounce::lattice<3, double>> lattice_of(const specimen&);

template <class Real>
jounce::material<Real> unlimited_material_of(const specimen& body) {
  const auto softness = static_cast<Real>(body.softness);
  const jounce::spring_rate<Real> rate = jounce::rate_from_softness(std::max(softness, Real(0.25)));
  switch (body.made_of) {
    case substance::pins:
      return {.softness = softness};
    case substance::springs:
      return {
          .type = jounce::joint_type::spring, .stiffness = rate.stiffness, .damping = rate.damping};
    case substance::default_springs:
      return {.type = jounce::joint_type::spring};
    case substance::jelly:
      return jounce::presets::jelly<Real>();
    case substance::rubber:
      return jounce::presets::rubber<Real>();
    case substance::clay:
      return jounce::presets::clay<Real>();
    case substance::sheet_metal:
      return jounce::presets::sheet_metal<Real>();
    case substance::wood:
      return jounce::presets::wood<Real>();
    case substance::steel:
      return jounce::presets::steel<Real>();
  }
  return {};
}

template <class Real>
jounce::material<Real> material_of(const specimen& body) {
  jounce::material<Real> made_of = unlimited_material_of<Real>(body);
  if (body.stretch_limit) made_of.length_ratio = Real(1.125);
  if (body.angular_limit) made_of.angular_limit = {{Real(-0.25), Real(0.25)}};
  return made_of;
}

}  // namespace gauntlet
