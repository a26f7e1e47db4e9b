// One vehicle, saved by itself.
#include <string_view>
#include <vector>

#include "support/worlds.hpp"
#include "trust/forgery.hpp"

using namespace testing;

namespace {

template <class World>
struct fragile_car {
  World world;
  jounce::soft_body_id body;
  jounce::vehicle_id id;

  /// `others` bodies are made first, so that its handles and slots differ from another's.
  explicit fragile_car(int others, double spacing = 0.3) {
    using real = real_of<World>;
    set_up(world);
    add_floor(world);
    for (int i = 0; i < others; ++i)
      add_block(world, block_lattice<World>(1, 2, 2), {}, point<World>(-50 - 5 * i, 0));
    const auto cells = must(jounce::make_lattice(
        jounce::box_region<World::dimension, real>{.half_extents = point<World>(2, 0.35, 0.85)},
        {.spacing = static_cast<real>(spacing), .reach = 1, .total_mass = 1200}));
    body = must(world.add_soft_body(
        cells,
        {.youngs_modulus = 3e6, .damping_time = 0.01, .yield_strain = 0.05, .interior_strength = 1},
        {.position = point<World>(0, 0.65)}));
    id = must(world.add_car({.height = 0.65, .soft_chassis = body}));
  }

  /// Dents its nose, cuts a front wheel off, and takes some cells out of its tail.
  void wreck() {
    const auto wall = must(world.backend().add_box({point<World>(3.3, 1), point<World>(1, 1, 2)}));
    must(world[body].set_velocity(point<World>(10, 0)));
    run(world, 0.3);
    must(world.backend().remove(wall));
    const auto hub = world[id].wheel(0).pose.position;
    must(world.cut_by_plane(hub - point<World>(0.6, 0), point<World>(1, 0, -1), body));
    must(world.remove_cells(world[body].centre() - point<World>(1.8, 0), 0.3, body));
    must(world[id].drive({.throttle = -1}));
    run(world, 0.3);
  }

  [[nodiscard]] std::vector<std::byte> saved() const {
    std::vector<std::byte> bytes(world[id].snapshot_size());
    CHECK(must(world[id].save(bytes)) == bytes.size());
    CHECK_FALSE(world[id].save(std::span(bytes).first(bytes.size() - 1)));
    return bytes;
  }
};

bool says(const jounce::status& outcome, std::string_view cause) {
  return !outcome &&
         std::string_view(outcome.error().message).find(cause) != std::string_view::npos;
}

}  // namespace

TEMPLATE_TEST_CASE("one body travels alone", "[trust]", world2d, world3f) {
  fragile_car<TestType> sender(0);
  fragile_car<TestType> receiver(2);
  const auto sent = sender.world[sender.body];
  const auto got = receiver.world[receiver.body];
  const std::vector<std::byte> as_new = sender.saved();
  const std::size_t reals = sizeof(real_of<TestType>) / 4;
  const std::size_t wheels = 600 * reals * sender.world[sender.id].wheel_count();
  CHECK(as_new.size() < 60 * sent.cell_count() + wheels);

  sender.wreck();
  REQUIRE(sent.dent() > 0.04);
  REQUIRE(!sender.world[sender.id].wheel(0).attached);
  for (int update = 0; update < 2; ++update) {
    must(receiver.world[receiver.id].restore(sender.saved()));
    CHECK(got.cell_count() == sent.cell_count());
    CHECK(got.joint_count() == sent.joint_count());
    CHECK(got.dent() == Approx(sent.dent()).epsilon(1e-4));
    CHECK(got.damage() == sent.damage());
    CHECK(!receiver.world[receiver.id].wheel(0).attached);
    CHECK(receiver.world[receiver.id].engine().gear == -1);
    const auto farthest = [&] {
      double most = 0;
      sent.each_cell([&](const auto& cell) {
        most = std::max<double>(most, length(got.cell(cell.index).position - cell.position));
      });
      return most;
    };
    CHECK(farthest() == 0);
    sent.each_cell(
        [&](const auto& cell) { CHECK(got.cell(cell.index).velocity == cell.velocity); });
    run(sender.world, 0.5);
    run(receiver.world, 0.5);
    CHECK(farthest() < 0.03);  // One may ride on a frame while the other has yet to.
  }
  CHECK(says(receiver.world[receiver.id].restore(as_new), "has lost"));
}

TEMPLATE_TEST_CASE("rigid car travels alone", "[trust]", world2d, world3f) {
  TestType sender;
  TestType receiver;
  add_floor(sender);
  add_floor(receiver);
  auto sent = sender[must(sender.add_car({.position = point<TestType>(50, 0)}))];
  auto got = receiver[must(receiver.add_car())];
  run(receiver, 2);  // It sleeps.
  must(sent.drive({.throttle = 1, .steer = 0.1}));
  run(sender, 3);
  std::vector<std::byte> bytes(10000);
  bytes.resize(must(sent.save(bytes)));
  must(receiver[got.chassis()].set_pose(sender[sent.chassis()].pose()));
  must(receiver[got.chassis()].set_velocity(sender[sent.chassis()].velocity(),
                                            sender[sent.chassis()].spin()));
  must(got.restore(bytes));
  run(sender, 2);
  run(receiver, 2);
  CHECK(got.engine().rpm == Approx(sent.engine().rpm).epsilon(1e-4));
  CHECK(length(receiver[got.chassis()].position() - sender[sent.chassis()].position()) < 0.001);
  CHECK(says(receiver.restore(bytes), "not a snapshot"));
}

TEST_CASE("bad bytes of one body are refused whole", "[trust]") {
  fragile_car<world2d> sender(0);
  sender.wreck();
  const std::vector<std::byte> good = sender.saved();
  fragile_car<world2d> other(0, 0.28);
  CHECK(says(other.world[other.id].restore(good), "another lattice"));
  CHECK(says(other.world[must(other.world.add_car())].restore(good), "another lattice"));

  for (std::size_t at = 0; at < good.size(); at += 7) {
    CAPTURE(at);
    fragile_car<world2d> t(0);
    const std::uint64_t hash = t.world.state_hash();
    std::vector<std::byte> bytes = good;
    bytes[at] ^= std::byte{0x41};
    CHECK(!t.world[t.id].restore(std::span(good).first(at)));
    CHECK(!t.world[t.id].restore(bytes));
    CHECK(t.world.state_hash() == hash);
    trust::seal(bytes);
    if (t.world[t.id].restore(bytes))
      trust::exercise(t.world);
    else
      CHECK(t.world.state_hash() == hash);
  }
}

TEMPLATE_TEST_CASE("soft body with no wheels travels alone", "[trust]", world2d, world3f) {
  const auto cells = block_lattice<TestType>(2, 12, 12);
  TestType sender;
  TestType receiver;
  const auto sent = sender[add_block(sender, cells, {})];
  auto got = receiver[add_block(receiver, cells, {}, point<TestType>(100, 0))];
  must(sender.remove_cells(point<TestType>(0, 0), 2));
  run(sender, 0.1);
  std::vector<std::byte> bytes(sent.snapshot_size());
  CHECK(must(sent.save(bytes)) == bytes.size());
  must(got.restore(bytes));
  CHECK(got.joint_count() == sent.joint_count());
  sent.each_cell([&](const auto& cell) { CHECK(got.cell(cell.index).position == cell.position); });
}
