// Wheels that come off.
#include <vector>

#include "support/worlds.hpp"

using namespace testing;

TEMPLATE_TEST_CASE("lost wheel gives one event", "[vehicles]", world2d, world3f) {
  for (const bool is_cut : {true, false}) {
    TestType world;
    add_floor(world);
    const auto cells = must(jounce::make_lattice(
        jounce::box_region<TestType::dimension, real_of<TestType>>{
            .half_extents = point<TestType>(2, 0.35, 0.85)},
        {.spacing = 0.25, .reach = 1, .total_mass = 1200}));
    const auto body = must(world.add_soft_body(cells, {.youngs_modulus = 2e6},
                                               {.position = point<TestType>(0, 0.65)}));
    const auto car = must(world.add_car({.height = 0.65, .soft_chassis = body}));
    std::vector<jounce::lost_wheel_event> lost;
    const auto listen = [&](double) {
      for (const jounce::lost_wheel_event& each : world.events().lost_wheels) lost.push_back(each);
    };
    run(world, 0.1, 60, listen);
    CHECK(lost.empty());
    const auto hub = world[car].wheel(0).pose.position;
    if (is_cut)
      must(world.cut_by_plane(hub - point<TestType>(0.6, 0), point<TestType>(1, 0, -1)));
    else
      must(world.remove_cells(hub, 0.8));
    run(world, 0.2, 60, listen);
    REQUIRE(lost.size() == 1);
    CHECK(lost[0].vehicle == car);
    CHECK(lost[0].wheel == 0);
  }
}
