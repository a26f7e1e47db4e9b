// Cars that every engine builds alike, and what is measured on them.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>
#include <jounce/math/rotation.hpp>

namespace bench::cars {

using jounce::vec3;

inline constexpr float time_step = 1.0F / 60;
inline constexpr float mass = 1200;
inline constexpr vec3 half_extents{0.8F, 0.25F, 1.9F};  ///< Cars face along z.
inline constexpr float rounding = 0.25F;                ///< Of its edges, as add_car makes them.
inline constexpr float height = 0.6F;                   ///< Of the centre of mass, at rest.
inline constexpr float radius = 0.3F;
inline constexpr float travel = 0.25F;
inline constexpr float stiffness = 26648;
inline constexpr float damping = 1979;
inline constexpr float brake_torque = 20000;
inline constexpr vec3 floor_half_extents{250, 1, 250};  ///< Its top is through the origin.

/// The hub of wheel 0 to 3 at full compression.
inline vec3 mount(int wheel) {
  return {wheel % 2 == 0 ? 0.75F : -0.75F,
          radius + travel - mass * 9.81F / (4 * stiffness) - height, wheel < 2 ? 1.3F : -1.3F};
}

struct course {
  jounce::rotation3 tilt{};  ///< Of the floor and the cars.
  float grip = 1;
  std::vector<vec3> vertices{};  ///< If there are any, they replace the floor.
  std::vector<std::uint32_t> indices{};
  std::vector<vec3> starts{};
  float speed = 0;
};

inline float bumps(float x, float z) {
  return 0.06F * std::sin(0.9F * x) * std::sin(0.7F * z) + 0.02F * std::sin(2.3F * z + x);
}

/// 100 cars at 10 m/s, on a box or on 500,000 triangles of 0.5 m.
inline course traffic(bool on_mesh) {
  course made{.speed = 10};
  for (int row = 0; row < 10; ++row) {
    for (int lane = 0; lane < 10; ++lane) {
      made.starts.emplace_back(static_cast<float>(lane * 20 - 90), height + (on_mesh ? 0.05F : 0),
                               static_cast<float>(row * 12 - 115));
    }
  }
  constexpr std::uint32_t side = 501;
  for (std::uint32_t i = 0; on_mesh && i < side * side; ++i) {
    const std::uint32_t row = i / side;
    const float x = static_cast<float>(i % side) / 2 - 125;
    const float z = static_cast<float>(row) / 2 - 125;
    made.vertices.emplace_back(x, bumps(x, z), z);
    if (i % side > 0 && row > 0)
      made.indices.insert(made.indices.end(), {i, i - side, i - 1, i - 1, i - side, i - side - 1});
  }
  return made;
}

struct car_state {
  vec3 position;
  vec3 velocity;
  float compression;  ///< Of its first wheel.
};

// An Engine is made from a course, and has step(), brake() and car(index).

/// The cars coast. The counters show that they still stand on their wheels, and still move.
template <class Engine>
void run_traffic(benchmark::State& state, bool on_mesh) {
  const course setup = traffic(on_mesh);
  Engine simulation(setup);
  for ([[maybe_unused]] auto step : state) simulation.step();
  const auto count = static_cast<double>(setup.starts.size());
  for (std::size_t i = 0; i < setup.starts.size(); ++i) {
    const car_state car = simulation.car(i);
    state.counters["sag_percent"].value +=
        static_cast<double>(100 * car.compression / travel) / count;
    state.counters["height_metres"].value += static_cast<double>(car.position.y) / count;
    state.counters["kinetic_joules"].value +=
        static_cast<double>(mass * dot(car.velocity, car.velocity) / 2);
  }
  using benchmark::Counter;
  state.counters["joint_time"] =  // For each wheel.
      Counter(4 * count, Counter::kIsIterationInvariantRate | Counter::kInvert);
}

/// How far a braked car goes in a minute, after `settling` steps.
template <class Engine>
float braked_distance(course setup, int settling) {
  setup.starts = {setup.tilt * vec3{0, height, 0}};
  Engine simulation(setup);
  simulation.brake();
  for (int i = 0; i < settling; ++i) simulation.step();
  const vec3 start = simulation.car(0).position;
  for (int i = 0; i < 3600; ++i) simulation.step();
  return length(simulation.car(0).position - start);
}

/// Labels the flat run with the creep on 20 degrees, facing along and across the slope, and with
/// the distance to stop from 20 m/s at a grip of 0.8.
template <class Engine>
std::string parking_and_braking() {
  const float slope = 20 * std::numbers::pi_v<float> / 180;
  const auto creep = [](vec3 turn) {
    return std::to_string(1000 * braked_distance<Engine>({jounce::rotation3::by(turn)}, 300));
  };
  return "creep " + creep({slope, 0, 0}) + " and " + creep({0, 0, slope}) + " mm/min; stops in " +
         std::to_string(braked_distance<Engine>({.grip = 0.8F, .speed = 20}, 0)) + " m";
}

template <class Engine>
bool add_engine(const std::string& name) {
  for (const bool on_mesh : {false, true}) {
    benchmark::RegisterBenchmark(((on_mesh ? "cars_mesh/" : "cars_flat/") + name).c_str(),
                                 [on_mesh](benchmark::State& state) {
                                   run_traffic<Engine>(state, on_mesh);
                                   if (!on_mesh) state.SetLabel(parking_and_braking<Engine>());
                                 })
        ->Iterations(600)
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}

}  // namespace bench::cars
