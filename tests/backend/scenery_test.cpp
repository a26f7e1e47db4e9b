#include <string>

#include "backend/scenery_support.hpp"
#include "support/catch.hpp"

using namespace scenery_support;

static_assert(backend<scenery2, 2, float> && backend<scenery3, 3, float>);

TEMPLATE_LIST_TEST_CASE("a rounded box agrees with its distance function", "[scenery]", spaces) {
  constexpr int dim = TestType::dim;
  using real = typename TestType::real;
  dice<dim, real> roll;
  int hits = 0;
  for (int trial = 0; trial < 8000; ++trial) {
    detail::rounded_box<dim, real> box{roll.point(0.1, 2),
                                       trial % 2 == 0 ? 0 : roll.between(0.1, 1)};
    for (int axis = 0; box.radius > 0 && axis < trial / 2 % (dim + 1); ++axis)
      box.half_extents[axis] = 0;
    const auto distance_to = [&](const vec<dim, double>& p) {
      const auto q = detail::absolute(p) - vec_cast<double>(box.half_extents);
      return length(detail::maximum(q, {})) + std::min(std::max({q.x, q.y, q[dim - 1]}), 0.0) -
             static_cast<double>(box.radius);
    };
    cast_query<dim, real> query{roll.point(-4, 4), roll.direction(), roll.between(0, 8),
                                trial % 5 == 0 ? 0 : roll.between(0.05, 1)};
    if (trial % 7 == 0) query.direction = {0, -1};
    const auto hit = detail::cast(box, query.origin, query.direction, query.length, query.radius);
    REQUIRE(agrees(query, hit, distance_to, TestType::tolerance));
    REQUIRE(detail::nearest(box, query.origin).distance ==
            Approx(distance_to(vec_cast<double>(query.origin))).margin(TestType::tolerance));
    hits += hit && hit->distance > 0 ? 1 : 0;
  }
  CHECK(hits > 300);
}

TEMPLATE_LIST_TEST_CASE("many shapes that come, go and move agree with brute force", "[scenery]",
                        spaces) {
  constexpr int dim = TestType::dim;
  using real = typename TestType::real;
  struct capsule {
    host_id id;
    vec<dim, real> from;
    vec<dim, real> to;
    vec<dim, real> velocity;
  };
  constexpr double spread = dim == 2 ? 25 : 8;
  dice<dim, real> roll;
  scenery<dim, real> ground;
  std::vector<capsule> all;
  const auto distance_of = [](const capsule& each, const vec<dim, double>& p) {
    return segment_distance(p, vec_cast<double>(each.from), vec_cast<double>(each.to)) - 0.25;
  };
  const auto distance_to = [&](const vec<dim, double>& p) {
    double least = 1e9;
    for (const capsule& each : all) least = std::min(least, distance_of(each, p));
    return least;
  };
  int hits = 0;
  for (int round = 0; round < 12; ++round) {
    for (int i = 0; i < 30; ++i) {
      capsule made{no_host, roll.point(-spread, spread), {}, roll.point(-1, 1) * real(i % 2)};
      made.to = made.from + (i % 9 == 0 ? vec<dim, real>{0, real(-i) / 9} : roll.point(-1, 1));
      made.id = *ground.add_capsule({made.from, made.to, real(0.25)});
      REQUIRE(ground.set_velocity(made.id, made.velocity));
      all.push_back(made);
    }
    for (std::size_t i = all.size(); i-- > 0;) {
      if (round != 3 && roll.between(0, 8) > 1) continue;
      REQUIRE(ground.remove(all[i].id));
      all.erase(all.begin() + static_cast<std::ptrdiff_t>(i));
    }
    ground.end_step(real(0.5));
    for (capsule& each : all) {
      each.from += each.velocity / 2;
      each.to += each.velocity / 2;
    }
    for (int trial = 0; trial < 40; ++trial) {
      const cast_query<dim, real> query{roll.point(-spread, spread), roll.direction(), 10,
                                        roll.between(0, 1)};
      const auto hit = ground.cast(query);
      hits += hit ? 1 : 0;
      if (distance_to(vec_cast<double>(query.origin)) > 0)
        REQUIRE(agrees(query, hit, distance_to, TestType::tolerance));
      const auto in_range = std::count_if(all.begin(), all.end(), [&](const capsule& each) {
        return distance_of(each, vec_cast<double>(query.origin)) <=
               static_cast<double>(2 + length(each.velocity));
      });
      REQUIRE(std::ssize(contacts_of(ground, {{query.origin, 1, 1}}, real(1))) == in_range);
    }
  }
  CHECK(hits > 100);
}

TEST_CASE("scenery answers in the same order however its shapes came to be where they are",
          "[scenery]") {
  dice<3, float> roll;
  scenery3 placed;
  scenery3 shuffled;
  std::vector<std::pair<host_id, vec3>> homes;
  for (int i = 0; i < 200; ++i) {
    const vec3 home = i % 10 == 0 ? vec3{} : roll.point(-5, 5);  // Some share a centre.
    REQUIRE(placed.add_ball({home}));
    homes.emplace_back(*shuffled.add_ball({roll.point(-500, 500)}), home);
  }
  for (std::size_t i = homes.size(); i-- > 0;)
    REQUIRE(shuffled.set_pose(homes[i].first, {homes[i].second}));

  const auto order_in = [](const scenery3& ground) {
    const probe<3, float> everything{.radius = 20};
    sink<contact<3, float>> found;
    ground.contacts({.probes = {&everything, 1}, .bounds = {{-20, -20, -20}, {20, 20, 20}}}, found);
    std::vector<host_id> order;
    for (const contact<3, float>& each : found.answers()) order.push_back(each.body);
    return order;
  };
  CHECK(order_in(placed).size() == homes.size());
  CHECK(order_in(shuffled) == order_in(placed));
}

TEST_CASE("casts on primitives match closed forms", "[scenery]") {
  scenery3 ground;
  const host_id floor = *ground.add_plane({.normal = {0, 2}, .point = {0, -1}}, {{.tag = 7}});
  const host_id ball = *ground.add_ball({.centre = {10, 0}, .radius = 4}, {{}, {.category = 2}});
  ground.add_box({.centre = {20, 0}, .rotation = rotation3::by({0, 0, 0.78539816F})});
  const auto down = [](float x, float y = 10) {
    return cast_query<3, float>{.origin = {x, y}, .direction = {0, -1}, .length = 20, .radius = 1};
  };

  CHECK(ground.cast(down(0))->distance == 10);
  CHECK(ground.cast(down(0))->surface.tag == 7);
  CHECK(ground.cast(down(0, -3))->distance == 0);
  CHECK(ground.cast(down(0, -3))->point == vec3{0, -1});
  CHECK_FALSE(ground.cast(down(0, 21)));
  CHECK(ground.cast(down(20))->distance == Approx(9 - std::sqrt(0.5)));

  cast_query<3, float> query = down(13);
  CHECK(ground.cast(query)->distance == Approx(6));
  CHECK(apart(ground.cast(query)->normal, vec3{0.6F, 0.8F}) < 1e-6);
  CHECK(ground.cast(query)->body == ball);
  SECTION("too steep") {
    query.min_facing = 0.9F;
  }
  SECTION("ignored") {
    query.ignored = ball;
  }
  SECTION("filtered") {
    query.filter.mask = 1;
    CHECK(contacts_of(ground, {{{10, 4}, 1, 0}}).size() == 1);
    CHECK(contacts_of(ground, {{{10, 4}, 1, 0}}, 0.0F, query.filter).empty());
  }
  SECTION("removed") {
    ground.remove(ball);
  }
  SECTION("moved") {
    ground.set_pose(ball, {{-50, 0}});
  }
  CHECK(ground.cast(query)->body == floor);
}

TEST_CASE("a kinematic shape moves as told and reports its load", "[scenery]") {
  scenery2 ground;
  const host_id paddle = *ground.add_box({.centre = {1, 2}, .half_extents = {4, 0.5F}});
  CHECK(ground.read(paddle)->position == vec2{1, 2});
  CHECK(contacts_of(ground, {{{4.9F, 3.5F}, 0.25F, 0}}, 0.5F).empty());
  REQUIRE(ground.set_velocity(paddle, {}, 0.5F));
  CHECK(contacts_of(ground, {{{4.9F, 3.5F}, 0.25F, 0}}, 0.5F).size() == 1);

  REQUIRE(ground.set_velocity(paddle, {3, 0}, 0.5F));
  for (int step = 0; step < 60; ++step) {
    ground.begin_step(1.0F / 60);
    ground.apply(paddle, {0, -5}, 2);
    ground.end_step(1.0F / 60);
  }
  CHECK(apart(ground.read(paddle)->position, vec2{4, 2}) < 1e-4);
  CHECK(angle_of(ground.read(paddle)->rotation) == Approx(0.5).margin(1e-4));
  CHECK(ground.read(paddle)->inverse_mass == 0);
  CHECK(ground.force_on(paddle) == vec2{0, -5});
  CHECK(ground.torque_on(paddle) == 2);
  ground.begin_step(1.0F / 60);
  CHECK(ground.force_on(paddle) == vec2{});
}

TEST_CASE("scenery: bad definitions are refused by name", "[scenery]") {
  const auto field = [](const status& outcome) {
    const std::string message = outcome.error().message;
    return message.substr(0, message.find(' '));
  };
  scenery3 ground;
  scenery2 flat;
  const host_id gone = *ground.add_ball({});
  REQUIRE(ground.remove(gone));
  const host_id id = *ground.add_ball({.centre = {50, 0}});
  const std::vector<vec3> corners{{0, 0, 0}, {1, 0, 0}, {0, 0, 1}};
  const std::vector<float> level(6);
  using indices = std::vector<std::uint32_t>;

  for (const float bad : {NAN, INFINITY, -1e20F}) {
    CHECK(field(ground.add_plane({.normal = {bad, 1}})) == "normal");
    CHECK(field(ground.add_plane({.point = {bad, 1}})) == "point");
    CHECK(field(ground.add_ball({.centre = {0, 0, bad}})) == "centre");
    CHECK(field(ground.add_ball({.radius = bad})) == "radius");
    CHECK(field(ground.add_box({.half_extents = {1, 1, bad}})) == "half_extents");
    CHECK(field(ground.add_box({.rotation = {{}, bad}})) == "rotation");
    CHECK(field(ground.add_capsule({.from = {bad, 0}})) == "from");
    CHECK(field(ground.add_capsule({.to = {bad, 0}})) == "to");
    CHECK(field(ground.add_box({}, {{.friction = bad}})) == "surface.friction");
    CHECK(field(ground.set_surface(id, {.restitution = bad})) == "surface.restitution");
    CHECK(field(ground.set_pose(id, {{bad, 0}})) == "position");
    CHECK(field(ground.set_velocity(id, {}, {bad, 0})) == "spin");
    CHECK(field(ground.add_heightfield({level, 2, bad})) == "spacing");
    CHECK(field(flat.add_heightfield({std::vector{0.0F, bad}})) == "heights");
    CHECK(field(flat.add_polyline({std::vector<vec2>{{0, 0}, {bad, 0}}})) == "points");
    CHECK(field(ground.add_mesh({std::vector<vec3>(3, {bad, 0}), indices{0, 1, 2}})) == "vertices");
    CHECK_FALSE(ground.cast({.origin = {bad, 0}, .direction = {1, 0}, .length = 100}));
  }
  CHECK(field(ground.add_plane({.normal = {}})) == "normal");
  CHECK(field(ground.add_capsule({.radius = 0})) == "radius");
  CHECK(field(ground.add_heightfield({level, 4})) == "columns");
  CHECK(field(ground.add_heightfield({level, 6})) == "heights");
  CHECK(field(ground.add_mesh({corners, indices{0, 1, 3}})) == "indices");
  CHECK(field(ground.add_mesh({corners, indices{0, 1}})) == "indices");
  CHECK(field(ground.add_mesh({corners, indices{0, 1, 1}})) == "vertices");
  CHECK(field(flat.add_polygon({std::vector<vec2>{{0, 0}, {1, 1}, {2, 2}}})) == "points");
  CHECK(field(flat.add_polyline({})) == "points");

  for (const host_id stale : {gone, no_host}) {
    CHECK(ground.remove(stale).error().code == error_code::bad_handle);
    CHECK_FALSE(ground.set_pose(stale, {}));
    CHECK_FALSE(ground.set_velocity(stale, {}));
    CHECK_FALSE(ground.set_surface(stale, {}));
    CHECK_FALSE(ground.read(stale));
  }
  CHECK(contacts_of(ground, {{{}, 10, 0}}).empty());
}

TEST_CASE("scenery survives a failing allocator, and only adding allocates", "[scenery]") {
  struct account {
    int allowed = 0;
    int blocks = 0;
  } bank;
  const allocator memory{[](void* context, std::size_t bytes, std::size_t alignment) -> void* {
                           auto& owner = *static_cast<account*>(context);
                           if (owner.allowed-- <= 0) return nullptr;
                           ++owner.blocks;
                           return allocator{}.allocate(nullptr, bytes, alignment);
                         },
                         [](void* context, void* block, std::size_t bytes, std::size_t alignment) {
                           --static_cast<account*>(context)->blocks;
                           allocator{}.release(nullptr, block, bytes, alignment);
                         },
                         &bank};
  const std::vector<float> level(100);
  const cast_query<3, float> down{.origin = {1, 1, 1}, .direction = {0, -1}, .length = 2};
  int refusals = 0;
  for (bool added = false; !added;) {
    bank.allowed = refusals;
    scenery3 ground(memory);
    const result<host_id> id = ground.add_heightfield({level, 10});
    added = static_cast<bool>(id);
    bank.allowed = 0;
    REQUIRE(ground.cast(down).has_value() == added);
    ground.set_velocity(*id, {1, 0});
    ground.apply(*id, {1, 0}, {});
    ground.end_step(1);
    REQUIRE(bank.allowed == 0);
    if (!added) REQUIRE(id.error().code == error_code::out_of_memory);
    ++refusals;
  }
  CHECK(refusals > 5);
  CHECK(bank.blocks == 0);
}
