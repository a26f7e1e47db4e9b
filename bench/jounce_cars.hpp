// The benchmark's wheels, on any chassis.
#pragma once

#include <array>
#include <stdexcept>

#include <jounce/jounce.hpp>

#include "cars.hpp"

namespace bench::cars {

template <class T>
T must(jounce::result<T> outcome) {
  if (!outcome) throw std::runtime_error(outcome.error().message);
  return *std::move(outcome);
}

template <class World>
jounce::vehicle_id add_wheels(World& world, jounce::body_id chassis, const course& setup) {
  std::array<jounce::wheel_def<3, float>, 4> wheels;
  for (int i = 0; auto& each : wheels) {
    each = {.position = mount(i++),
            .radius = radius,
            .strut = {travel, stiffness, damping, damping},
            .tyre = {.grip = setup.grip, .sliding_grip = setup.grip, .rolling_resistance = 0},
            .brake_torque = brake_torque};
  }
  return must(world.add_vehicle(
      {.chassis = chassis, .wheels = wheels, .settings = {.forward = {0, 0, 1}}}));
}

}  // namespace bench::cars
