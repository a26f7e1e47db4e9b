#include <random>

#include "stability/support.hpp"
#include "trust/random_calls.hpp"

namespace {

using namespace testing;

constexpr unsigned seeds = 30;

template <class World>
void check_random_calls(trust::odd_numbers odd) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::uint8_t> bytes(1600);
    for (std::uint8_t& each : bytes) each = static_cast<std::uint8_t>(random());
    const char* const fault = trust::fault_in_calls<World>(bytes, odd);
    INFO("seed " << seed << ": " << (fault != nullptr ? fault : ""));
    CHECK(fault == nullptr);
  }
}

/// A column of soft and rigid bodies that do not touch, with masses up to 1,000 apart. A solver is
/// tried hardest by many small cells, pins near the ceiling and hard landings, so most have those.
template <class World, class Between>
void add_column(World& world, Between between) {
  using terms = trust::terms<World>;
  const auto count = [&](int most) { return static_cast<int>(between(1, most + 1)); };
  jounce::body_id below;
  for (int level = 0; level < 4; ++level) {
    const auto position = point<World>(between(-0.5, 0.5), 1 + 2 * level);
    const auto velocity = point<World>(between(-3, 3), between(-25, 3));
    const auto mass = terms::n(std::pow(10.0, between(-1, 2)));
    const jounce::surface<World::dimension, real_of<World>> surface{between(0, 1.5),
                                                                    between(0, 0.5)};
    if (count(3) == 1) {
      const auto half = count(2) == 1 ? terms::cube(between(0.1, 0.4)) : vector_of<World>{};
      const jounce::body_id body = must(world.add_body({.position = position,
                                                        .velocity = velocity,
                                                        .mass = mass,
                                                        .shape = {half, between(0.05, 0.3)},
                                                        .surface = surface}));
      if (below) must(world.add_joint({below, body}, {.softness = between(0, 60)}));
      below = body;
      continue;
    }
    const int most = World::dimension == 2 ? 16 : 6;
    const int wide = count(most);
    const int high = count(most);
    const auto spacing = between(0.4, 1.2) / terms::n(most);
    const auto cells =
        must(terms::block(wide, high, {.spacing = spacing, .reach = count(3), .total_mass = mass}));
    const material_of<World> made_of{
        .type = count(4) == 1 ? jounce::joint_type::spring : jounce::joint_type::pin,
        .softness = between(0, count(3) == 1 ? 60 : 3),
        .length_ratio = count(4) == 1 ? between(1.05, 2) : 0,
        .yield_strain = count(3) == 1 ? between(0, 0.2) : 0,
        .break_strain = count(3) == 1 ? between(0.05, 1) : 0};
    must(world.add_soft_body(cells, made_of,
                             {.position = position,
                              .velocity = velocity,
                              .surface = surface,
                              .keep_volume = count(3) == 1}));
  }
}

}  // namespace

TEMPLATE_TEST_CASE("random scenes stay finite and gain no energy", "[trust]", EVERY_WORLD) {
  unsigned guarded_steps = 0;
  for (unsigned seed = 0; seed < seeds; ++seed) {
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) {
      return static_cast<real_of<TestType>>(low + (high - low) * (random() % 1000) / 1000);
    };
    TestType world;
    add_floor(world);
    add_column(world, between);
    const double start = energy_of(world);
    double most = 0;
    for (int i = 0; i < 100; ++i) {
      must(world.step(seed % 2 == 0 ? between(0, 0.1) : between(0.01, 0.02)));
      if (i % 40 == 39) must(world.cut_by_plane(point<TestType>(between(-1, 1), 0), {1, 0}));
      const double now = energy_of(world);
      REQUIRE(std::isfinite(now));
      most = std::max(most, now);
      guarded_steps += world.events().excess_energy.empty() ? 0U : 1U;
    }
    INFO("seed " << seed);
    CHECK(most <= 1.001 * start);
  }
  // One step in 100, and in 3D one in 40, or the guard could hide a solver that gains energy. It is
  // needed where a cell is crushed under one of a thousand times its mass.
  CHECK(guarded_steps <= (TestType::dimension == 2 ? 1 : 2.5) * seeds);
}

TEMPLATE_TEST_CASE("random scenes stay finite through random calls", "[trust]", EVERY_WORLD) {
  check_random_calls<TestType>(trust::odd_numbers::none);
}

TEMPLATE_TEST_CASE("absurd numbers in random calls are refused or survived", "[trust]",
                   EVERY_WORLD) {
  check_random_calls<TestType>(trust::odd_numbers::invalid);
  check_random_calls<TestType>(trust::odd_numbers::extreme);
}
