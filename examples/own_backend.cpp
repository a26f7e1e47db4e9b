// A backend from nothing, for an engine that has a floor and falling balls. docs/backends.md walks
// through it.
#include <cstdio>
#include <optional>
#include <vector>

#include <jounce/jounce.hpp>

using jounce::host_id;
using jounce::vec2;

struct engine {
  struct ball {
    vec2 position;
    vec2 velocity{};
    vec2 force{};
    float radius = 0.4f;
    float mass = 2;
  };
  std::vector<ball> balls;
  vec2 gravity{0, -9.81f};

  void step(float seconds) {
    for (ball& each : balls) {
      each.velocity += (gravity + each.force / each.mass) * seconds;
      each.position += each.velocity * seconds;
      each.force = {};
    }
  }
};

// Ball i has the id i + 1. The floor, at y = 0, is nameless.
struct backend {
  static constexpr int dimension = 2;
  using real = float;
  engine* host;

  std::optional<jounce::host_body<2, float>> read(host_id id) const {
    if (id > host->balls.size()) return std::nullopt;
    const engine::ball& ball = host->balls[id - 1];
    return jounce::host_body<2, float>{.position = ball.position,
                                       .velocity = ball.velocity,
                                       .inverse_mass = 1 / ball.mass,
                                       .acceleration = host->gravity};
  }

  void apply(host_id id, vec2 force, float /*torque*/) const { host->balls[id - 1].force += force; }

  // Wheels run on the floor alone.
  static std::optional<jounce::cast_hit<2, float>> cast(const jounce::cast_query<2, float>& query) {
    const vec2 up{0, 1};
    const float gap = query.origin.y - query.radius;
    if (!query.accepts(up) || gap > -query.direction.y * query.length) return std::nullopt;
    const float distance = gap > 0 ? gap / -query.direction.y : 0;
    return jounce::cast_hit<2, float>{
        distance, {query.origin.x + query.direction.x * distance, 0}, up};
  }

  void contacts(const jounce::contact_query<2, float>& query,
                jounce::sink<jounce::contact<2, float>>& found) const {
    for (std::uint32_t i = 0; i < query.probes.size(); ++i) {
      const jounce::probe<2, float>& probe = query.probes[i];
      if (probe.centre.y <= query.range(probe, 0)) found.add({i, {probe.centre.x, 0}, {0, 1}});
      for (host_id id = 1; id <= host->balls.size(); ++id) {
        const engine::ball& ball = host->balls[id - 1];
        const vec2 offset = probe.centre - ball.position;
        if (length(offset) - ball.radius > query.range(probe, length(ball.velocity))) continue;
        found.add({i, ball.position + normalized(offset) * ball.radius, normalized(offset), id});
      }
    }
  }
};

int main() {
  engine host{.balls = {{.position = {0, 2}}}};
  jounce::world world{backend{&host}};
  const auto lattice = jounce::make_lattice(
      jounce::box_region<2, float>{.centre = {0, 0.55f}, .half_extents = {1, 0.5f}},
      {.spacing = 0.25f});
  const auto jelly = world.add_soft_body(*lattice, {.softness = 10});
  if (!jelly) {
    std::puts(jelly.error().message);
    return 1;
  }
  for (int frame = 0; frame < 180; ++frame) {
    world.step(1.0f / 60);
    host.step(1.0f / 60);
  }
  std::printf("The ball rests %.2f m up.\n", static_cast<double>(host.balls[0].position.y));
  return host.balls[0].position.y > 1 ? 0 : 1;
}
