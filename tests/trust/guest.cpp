// Built by tests/trust/guest with -ffast-math and the thread sanitizer: NaN is still refused, the
// physics still holds, separate worlds run on separate threads, and one world on several.
#include <bit>
#include <set>
#include <thread>

#include "trust/busy_scene.hpp"

namespace {

using jounce::world2;

void expect(bool holds, const char* what) {
  if (!holds) trust::need(jounce::error{jounce::error_code::bad_value, what});
}

void refuses(std::uint32_t bits) {
  const volatile std::uint32_t hidden = bits;  // As if from a file: the compiler cannot see it.
  const auto bad = std::bit_cast<float>(std::uint32_t{hidden});
  world2 world;
  const jounce::body_id body = trust::need(world.add_body({}));
  const auto cells = trust::need(trust::terms<world2>::block(2, 2, {.spacing = 1}));
  expect(!world.step(bad), "took a bad step");
  expect(!world.add_body({.position = {bad, 0}}), "took a bad position");
  expect(!world.add_body({.rotation = {bad, 0}}), "took a bad rotation");
  expect(!world.add_body({.mass = bad}), "took a bad mass");
  expect(!world.add_soft_body(cells, {.softness = bad}), "took a bad softness");
  expect(!world.add_car({.wheelbase = bad}), "took a bad wheelbase");
  expect(!world.set_settings({.gravity = {0, bad}}), "took bad gravity");
  expect(!world[body].apply_force({bad, 0}), "took a bad force");
  expect(!world.cut_by_plane({}, {bad, 1}), "took a bad normal");
  expect(!world.backend().add_ball({.radius = bad}), "took a bad radius");
  expect(!trust::terms<world2>::block(2, 2, {.spacing = bad}), "took a bad spacing");
}

/// 0.1 kg on a pin of 12 N/m.
void sags_by_weight_over_stiffness() {
  world2 world;
  trust::need(world.set_settings({.sleeping = false}));
  const jounce::body_id body = trust::need(world.add_body({.mass = 0.1F}));
  trust::need(world.add_joint({.b = body}, {.softness = 60}));
  for (int i = 0; i < 300; ++i) trust::need(world.step(1.0F / 60));
  expect(std::abs(world[body].position().y / -0.08175F - 1) < 0.005F, "the sag is wrong");
}

/// Neighbouring items go to different threads, so that the sanitizer sees whatever they share.
void run_on_three_threads(void* /*context*/, std::uint32_t count, jounce::job work) {
  std::array<std::jthread, 3> threads;
  for (std::uint32_t first = 0; first < threads.size(); ++first) {
    threads[first] = std::jthread([=] {
      for (std::uint32_t item = first; item < count; item += 3) work(item, item + 1);
    });
  }
}

/// 48 soft bodies and 8 balls, in a pile with enough pairs that their search is shared out.
std::uint64_t pile_hash(const jounce::parallel_for& threads) {
  using terms = trust::terms<world2>;
  world2 world;
  world.set_parallel_for(threads);
  trust::need(world.backend().add_plane({.normal = {0, 1}}));
  const auto cells = trust::need(terms::block(4, 4, {.spacing = 0.25F}));
  for (int column = 0; column < 8; ++column) {
    for (int row = 0; row < 6; ++row) {
      trust::need(world.add_soft_body(
          cells, {.softness = 10, .yield_strain = 0.05F},
          {.position = terms::at(1.15 * column + 0.5 * (row % 2), 0.15 + 0.95 * row),
           .keep_volume = row % 2 == 0}));
    }
    trust::need(
        world.add_body({.position = terms::at(1.15 * column + 1, 6.2), .shape = {.radius = 0.3F}}));
  }
  for (int frame = 0; frame < 40; ++frame) trust::need(world.step(1.0F / 60));

  std::set<std::pair<std::uint32_t, std::uint32_t>> touching;
  world.each_contact([&](const auto& contact) {
    if (contact.a.soft_body && contact.b.soft_body)
      touching.insert(std::minmax(contact.a.soft_body.index, contact.b.soft_body.index));
  });
  expect(touching.size() >= 40, "the bodies did not pile up");
  return world.state_hash();
}

/// A block large enough for its slabs to be shared out, with the empty lanes that a cut leaves.
std::uint64_t large_block_hash(const jounce::parallel_for& threads) {
  world2 world;
  world.set_parallel_for(threads);
  const auto cells = trust::need(trust::terms<world2>::block(64, 64, {.spacing = 0.25F}));
  trust::need(world.add_soft_body(cells, {.softness = 0}, {.spin = 1}));
  trust::need(world.cut_by_plane({4, 0}, {1, 0}));
  for (int frame = 0; frame < 3; ++frame) trust::need(world.step(1.0F / 60));
  return world.state_hash();
}

std::uint64_t busy_hash(const jounce::parallel_for& threads = {}) {
  world2 world;
  world.set_parallel_for(threads);
  trust::busy_scene<world2> scene;
  scene.add_all(world);
  for (int frame = 0; frame < 110; ++frame) scene.play(world, frame);
  trust::need(world.restore(trust::snapshot_of(world)));  // Which checks that all is finite.
  return world.state_hash();
}

/// The sanitizer sees any race, also on the last error.
void queries_run_at_once() {
  world2 world;
  trust::busy_scene<world2> scene;
  scene.add_all(world);
  for (int frame = 0; frame < 10; ++frame) scene.play(world, frame);
  const std::uint64_t hash = world.state_hash();
  const auto ask_everything = [&fixed = std::as_const(world), hash] {
    fixed.each_soft_body([&](jounce::soft_body_id id) {
      expect(fixed.pick_point(fixed[id].pose().position, 100).has_value(), "picked nothing");
      expect(fixed[id].cell(1U << 30U).mass <= 0 && fixed[id].strain() >= 0, "gave a bad cell");
    });
    fixed.each_vehicle(
        [&](jounce::vehicle_id id) { expect(!fixed[id].wheel(99).attached, "gave a bad wheel"); });
    fixed.each_joint(
        [&](jounce::joint_id id) { expect(fixed[id].length() >= 0, "gave a bad length"); });
    fixed.each_contact([](const auto&) {});
    fixed.debug_draw([](const auto&) {});
    expect(!fixed.pick_ray({}, {}) && fixed[jounce::body_id{}].mass() <= 0, "took bad arguments");
    expect(fixed.last_error().code != jounce::error_code::none, "lost the error");
    expect(fixed.state_hash() == hash, "a query changed the world");
  };
  std::array<std::jthread, 4> threads;
  for (std::jthread& each : threads) each = std::jthread(ask_everything);
}

}  // namespace

int main() {
  for (const std::uint32_t bits : {0x7FC00000U, 0xFFC00000U, 0x7F800000U}) refuses(bits);
  sags_by_weight_over_stiffness();
  queries_run_at_once();

  std::array<std::uint64_t, 3> hashes{};
  std::vector<std::thread> threads;
  for (std::uint64_t& hash : hashes) threads.emplace_back([&hash] { hash = busy_hash(); });
  for (std::thread& each : threads) each.join();
  const std::uint64_t alone = busy_hash();
  for (const std::uint64_t hash : hashes) expect(hash == alone, "threads changed the outcome");

  const jounce::parallel_for shared{.run = run_on_three_threads};
  expect(busy_hash(shared) == alone, "a parallel_for changed the busy scene");
  expect(pile_hash(shared) == pile_hash({}), "a parallel_for changed the pile");
  expect(large_block_hash(shared) == large_block_hash({}), "a parallel_for changed the block");
}
