// Many things at once behave as each does alone, whichever lane, group or thread takes them.
#include <cstdint>
#include <utility>
#include <vector>

#include "support/worlds.hpp"

using namespace testing;

namespace {

/// The same car each time but for its controls, with a third axle for some.
jounce::vehicle_id add_racer(world3f& world, int number) {
  const auto place = point<world3f>(0, 0, 64 * number);
  const jounce::vehicle_id plain = must(world.add_car({.position = place, .velocity = {5, 0, 0}}));
  std::vector<jounce::wheel_def<3, float>> wheels;
  for (std::uint32_t i = 0; i < 4; ++i) wheels.push_back(world[plain].wheel_settings(i));
  for (std::uint32_t i = 2; number % 3 == 0 && i < 4; ++i) {
    wheels.push_back(wheels[i]);
    wheels.back().position.x = 0;
    wheels.back().partner.reset();
  }
  const jounce::vehicle_def<3, float> def{
      .chassis = world[plain].chassis(), .wheels = wheels, .settings = world[plain].settings()};
  must(world.remove(plain));
  const jounce::vehicle_id car = must(world.add_vehicle(def));
  must(world[car].drive({.throttle = 0.1F * (number % 10),
                         .steer = 0.05F * (number - 9),
                         .brake = number % 4 / 3.0F}));
  return car;
}

/// Takes the ranges one by one, from the last.
constexpr jounce::parallel_for backwards{[](void*, std::uint32_t count, jounce::job work) {
  while (count-- > 0) work(count, count + 1);
}};

}  // namespace

TEST_CASE("each of many cars drives as it does alone", "[vehicles]") {
  constexpr int count = 19;
  world3f crowded;
  set_up(crowded);
  add_floor(crowded);
  std::vector<jounce::vehicle_id> cars;
  for (int i = 0; i < count; ++i) cars.push_back(add_racer(crowded, i));
  run(crowded, 1.5);

  for (int i = 0; i < count; ++i) {
    world3f lonely;
    set_up(lonely);
    add_floor(lonely);
    const jounce::vehicle_id car = add_racer(lonely, i);
    run(lonely, 1.5);
    CAPTURE(i);
    CHECK(crowded[cars[i]].wheel(3).pose.position == lonely[car].wheel(3).pose.position);
    CHECK(crowded[cars[i]].wheel(0).force == lonely[car].wheel(0).force);
  }
}

TEMPLATE_TEST_CASE("cars on one loose deck all weigh on it", "[vehicles]", world2d, world3f) {
  TestType world;
  set_up(world);
  const auto floor = add_floor(world);
  must(world.add_body({.position = point<TestType>(0, 0.25),
                       .mass = 2000,
                       .shape = {point<TestType>(8, 0.25, 2)}}));
  for (const double x : {-5, 0, 5})
    world[must(world.add_car({.position = point<TestType>(x, 0.5)}))].drive({.brake = 1});
  run(world, 5);
  CHECK(-world.backend().force_on(floor).y == Approx((2000 + 3 * 1200) * g).epsilon(0.002));
}

TEST_CASE("wheel on a kinematic chassis reports its spring's load", "[vehicles]") {
  world2d world;
  set_up(world);
  add_floor(world);
  const auto rig = must(world.add_body({.type = jounce::body_type::kinematic}));
  const jounce::wheel_def<2, double> wheel;
  const auto car = must(world.add_vehicle({.chassis = rig, .wheels = {&wheel, 1}}));
  for (const double compression : {0.15, 0.05}) {
    must(world[rig].set_pose({{0, wheel.radius + wheel.strut.travel - compression}}));
    run(world, 0.1);
    CHECK(world[car].wheel(0).load == Approx(wheel.strut.stiffness * compression));
  }
}

TEST_CASE("default car takes its size and its up from the world", "[vehicles]") {
  world3f world;
  must(world.set_settings({.gravity = {0, 0, -981}, .units_per_metre = 100}));
  must(world.backend().add_plane({.normal = {0, 0, 1}}));
  const auto car = must(world.add_car());
  run(world, 1);
  const auto hub = [&](std::uint32_t at) { return world[car].wheel(at).pose.position; };
  CHECK(hub(0).z == Approx(30).margin(0.1));
  CHECK(length(hub(0) - hub(1)) == Approx(150));
  CHECK(length(hub(0) - hub(2)) == Approx(260));

  using shape = jounce::debug_shape<3, float>;
  int tyres = 0;
  world.debug_draw([&](const shape& each) {
    if (each.kind == shape::part::wheel && each.radius > 0) CHECK(each.from == hub(tyres++));
  });
  CHECK(tyres == 4);
}

TEST_CASE("scene of many stacks is solved group by group, on any threads") {
  constexpr int stacks = 80;
  const auto cells = block_lattice<world2f>(2, 6, 5, 0.25);
  std::vector<std::uint64_t> hashes;
  for (const jounce::parallel_for& threads : {jounce::parallel_for{}, backwards}) {
    world2f world;
    set_up(world);
    world.set_parallel_for(threads);
    const auto floor = add_floor(world);
    std::vector<jounce::soft_body_id> tops;
    for (int i = 0; i < stacks; ++i)
      add_block(world, cells, {.softness = 5}, point<world2f>(3 * i, 0));
    for (int i = 0; i < stacks; ++i)
      tops.push_back(add_block(world, cells, {.softness = 5}, point<world2f>(3 * i, 1.2)));
    // A late stack, which must join the group of everything rigid.
    const auto slab =
        must(world.add_body({.position = world[tops.back()].centre() + jounce::vec2{0, 0.7F},
                             .mass = 2,
                             .shape = {{0.6F, 0.1F}}}));
    run(world, 4);
    CHECK(-world.backend().force_on(floor).y == Approx((2 * stacks * 3 + 2) * g).epsilon(0.002));
    for (const jounce::soft_body_id top : tops)
      CHECK(world[top].centre().y == Approx(1.6).margin(0.06));
    CHECK(world[slab].position().y > 2.2);
    hashes.push_back(world.state_hash());
  }
  CHECK(hashes[0] == hashes[1]);
}

TEMPLATE_TEST_CASE("one large body is shared among threads, with the same bits", "", world2f,
                   world3f) {
  constexpr int side = TestType::dimension == 2 ? 64 : 16;
  const auto cells = block_lattice<TestType>(1, side, side, 0.25, side);
  const real_of<TestType> softness = GENERATE(0, 3);  // Two passes a substep, and one.
  struct pool {
    int calls = 0;
    bool is_busy = false;
  } lent;
  const auto run_lent = [](void* context, std::uint32_t count, jounce::job work) {
    pool& own = *static_cast<pool*>(context);
    REQUIRE_FALSE(std::exchange(own.is_busy, true));
    backwards.run(nullptr, count, work);
    own = {own.calls + 1, false};
  };
  TestType alone;
  TestType shared;
  shared.set_parallel_for({run_lent, &lent});
  for (TestType* const world : {&alone, &shared}) {
    add_floor(*world);
    add_block(*world, cells, {.softness = softness});
    run(*world, 0.05);
  }
  CHECK(lent.calls >= 3 * 4 * 2);  // In each substep, the even slabs and then the odd ones.

  // A cut empties lanes, and a restore packs the rest afresh.
  for (TestType* const world : {&alone, &shared}) {
    must(world->cut_by_plane({1, 1}, {0.6F, 0.8F}));
    run(*world, 0.05);
  }
  std::vector<std::byte> bytes(shared.snapshot_size());
  must(shared.save(bytes));
  must(shared.restore(bytes));
  lent.calls = 0;
  for (TestType* const world : {&alone, &shared}) run(*world, 0.05);
  CHECK(lent.calls >= 3 * 4 * 2);
  CHECK(shared.state_hash() == alone.state_hash());
}
