// The world as a whole: settings, tags, queries, events, rollback, memory and threads.
#include <optional>
#include <set>
#include <type_traits>

#include "../check.hpp"
#include "../parts.hpp"

namespace release {
namespace {

template <int Dim, class Real>
void bad_calls_are_refused() {
  using world_type = jounce::world<Dim, Real>;
  static_assert(world_type::dimension == Dim && std::is_same_v<typename world_type::real, Real>);
  static_assert(std::is_same_v<typename world_type::vector, jounce::vec<Dim, Real>>);
  world_type world;
  CHECK(world.last_error().code == jounce::error_code::none);
  CHECK(world.set_settings({.min_substeps = 6}) && world.settings().min_substeps == 6);
  CHECK(world.step(0) && world.step(0.015625) && world.substeps() > 0);
  CHECK(fails_with(world.step(-1), jounce::error_code::bad_value));
  CHECK(fails_with(world.add_body({.mass = -1}), jounce::error_code::bad_value));
  CHECK(fails_with(world.remove(jounce::body_id{}), jounce::error_code::bad_handle));
  CHECK(world.last_error().code == jounce::error_code::bad_handle);

  world_type other;
  CHECK(other.set_tag(7) && world.add_body({}));
  const jounce::body_id foreign = value_of(other.add_body({}));
  CHECK(foreign.generation >> 24U == 7 && !world[foreign] && !other.set_tag(8));

  world_type moved = std::move(other);
  CHECK(moved[foreign]);
  world = std::move(moved);
  CHECK(world[foreign]);
}

/// One of everything. The ball is about to land.
template <int Dim, class Real>
struct small_scene {
  jounce::host_id floor;
  jounce::body_id ball;
  jounce::soft_body_id jelly;
  jounce::joint_id hook;
  jounce::vehicle_id car;

  explicit small_scene(jounce::world<Dim, Real>& world)
      : floor(value_of(world.backend().add_plane({}))),
        ball(value_of(world.add_body({.position = {0, 1}, .shape = {.radius = 0.5}}))),
        jelly(value_of(world.add_soft_body(block_of_cells<Dim, Real>(3, 3), {.softness = 5},
                                           {.position = {5, 0.25}}))),
        hook(value_of(world.add_joint({.b = value_of(world.add_body({.position = {-5, 5}}))}))),
        car(value_of(world.add_car({.position = {20, 0}}))) {}
};

template <int Dim, class Real>
void a_const_world_lists_and_picks() {
  jounce::world<Dim, Real> owner;
  const small_scene<Dim, Real> scene(owner);
  const jounce::world<Dim, Real>& world = owner;
  CHECK(world[scene.ball] && world[scene.jelly] && world[scene.hook] && world[scene.car]);
  CHECK(world.backend().read(scene.floor));

  int found = 0;
  world.each_body([&](jounce::body_id id) { found += id == scene.ball; });
  world.each_soft_body([&](jounce::soft_body_id id) { found += id == scene.jelly; });
  world.each_joint([&](jounce::joint_id id) { found += id == scene.hook; });
  world.each_vehicle([&](jounce::vehicle_id id) { found += id == scene.car; });
  CHECK(found == 4);

  const std::optional<jounce::pick<Dim, Real>> top = world.pick_ray({0, 5}, {0, 0});
  CHECK(top && top->what.body == scene.ball && is_about(top->distance, 3.5, 0.01));
  CHECK(top && is_at(top->point, {0, 1.5}, 0.01) && is_at(top->normal, {0, 1}, 0.01));
  CHECK(world.pick_ray({0.75, 5}, {0.75, 0}, 0.5) &&
        !world.pick_ray({0, 5}, {0, 0}, 0, {.mask = 0}));
  const std::optional<jounce::pick<Dim, Real>> corner = world.pick_point({5, 0.25}, 0.125);
  CHECK(corner && corner->what.soft_body == scene.jelly && corner->cell == 0);
  CHECK(world.pick_point({0, 1}) && !world.pick_point({0, 1}, 0, {.mask = 0}));

  using shape = jounce::debug_shape<Dim, Real>;
  std::set<typename shape::part> drawn;
  world.debug_draw([&](const shape& each) { drawn.insert(each.kind); });
  CHECK(drawn.contains(shape::part::cell) && drawn.contains(shape::part::joint));
  CHECK(drawn.contains(shape::part::body) && drawn.contains(shape::part::lone_joint));
  CHECK(drawn.contains(shape::part::wheel));
}

template <int Dim, class Real>
void a_landing_is_reported() {
  jounce::world<Dim, Real> world;
  succeed(world.set_settings({.sleeping = false}));
  const small_scene<Dim, Real> scene(world);
  Real speed = 0;
  for (int frame = 0; frame < 64; ++frame) {
    run_frames(world, 1);
    const jounce::events<Dim, Real> events = world.events();
    CHECK(events.stopped.empty());
    for (const jounce::impact_event<Dim, Real>& impact : events.impacts) {
      if (impact.a.body == scene.ball || impact.b.body == scene.ball) speed = impact.speed;
    }
  }
  CHECK(is_about(speed, std::sqrt(2 * 9.81 * 0.5), 0.4));

  Real support = 0;
  world.each_contact([&](const jounce::contact_state<Dim, Real>& contact) {
    if (contact.b.body == scene.ball) support += contact.force.y;
    if (contact.a.body == scene.ball) support -= contact.force.y;
  });
  CHECK(is_about(support, 9.81, 0.5));
  CHECK(world.explode({0, 0}, 2, 8) && is_between(world[scene.ball].velocity().y, 1, 8.1));
}

template <int Dim, class Real>
void rollback_replays_on_any_threads() {
  jounce::world<Dim, Real> world;
  const small_scene<Dim, Real> scene(world);
  run_frames(world, 8);
  const std::vector<std::byte> bytes = saved_bytes(world);
  const std::uint64_t then = world.state_hash();
  run_frames(world, 32);
  const std::uint64_t later = world.state_hash();
  CHECK(later != then && !world.save({}) && world.remove(scene.ball));
  CHECK(fails_with(world.restore(std::span(bytes).first(40)), jounce::error_code::bad_snapshot));
  CHECK(world.restore(bytes) && world[scene.ball] && world.state_hash() == then);

  const auto backwards = [](void*, std::uint32_t count, jounce::job work) {
    for (std::uint32_t end = count; end > 0; --end) work(end - 1, end);
  };
  world.set_parallel_for({backwards});
  run_frames(world, 32);
  CHECK(world.state_hash() == later);
}

struct counted_heap {
  std::size_t bytes = 0;
  bool refuses = false;

  static void* allocate(void* context, std::size_t size, std::size_t alignment) {
    counted_heap& heap = *static_cast<counted_heap*>(context);
    if (heap.refuses) return nullptr;
    heap.bytes += size;
    return jounce::allocator{}.allocate(nullptr, size, alignment);
  }
  static void release(void* context, void* block, std::size_t size, std::size_t alignment) {
    static_cast<counted_heap*>(context)->bytes -= size;
    jounce::allocator{}.release(nullptr, block, size, alignment);
  }
};

template <int Dim, class Real>
void memory_comes_from_the_allocator() {
  counted_heap heap;
  const jounce::allocator memory{counted_heap::allocate, counted_heap::release, &heap};
  {
    jounce::world<Dim, Real> world(memory);
    jounce::world<Dim, Real> second(jounce::scenery<Dim, Real>(memory), memory);
    CHECK(world.add_body({}) && heap.bytes > 0);
    heap.refuses = true;
    CHECK(fails_with(second.add_soft_body(block_of_cells<Dim, Real>(3, 3)),
                     jounce::error_code::out_of_memory));
  }
  CHECK(heap.bytes == 0);
}

template <int Dim, class Real>
void all_of_the_world() {
  bad_calls_are_refused<Dim, Real>();
  a_const_world_lists_and_picks<Dim, Real>();
  a_landing_is_reported<Dim, Real>();
  rollback_replays_on_any_threads<Dim, Real>();
  memory_comes_from_the_allocator<Dim, Real>();
}

}  // namespace

void use_world() {
  all_of_the_world<2, float>();
  all_of_the_world<3, double>();
}

}  // namespace release
