// A quick sample of the gauntlet. The program jounce_gauntlet runs any number of scenes.
#include "stability/gauntlet.hpp"

#include "stability/support.hpp"

using namespace testing;

namespace {

/// Few cells in 3D, for the time that they take.
template <class World>
constexpr int most_across = World::dimension == 2 ? 25 : 7;

}  // namespace

TEMPLATE_TEST_CASE("no rough handling explodes a body", "[long]", EVERY_WORLD) {
  const std::uint32_t count = TestType::dimension == 2 ? 48 : 16;
  const std::uint32_t first = std::is_same_v<real_of<TestType>, float> ? 0 : count;
  int steps = 0;
  int guarded_steps = 0;
  for (std::uint32_t seed = first; seed < first + count; ++seed) {
    const gauntlet::scene scene = gauntlet::draw_scene(seed, most_across<TestType>);
    const gauntlet::verdict verdict = gauntlet::trial<TestType>(scene).run();
    INFO("seed " << seed << ": " << describe(scene));
    CHECK(verdict.fault == "");  // NOLINT(readability-container-size-empty): so it is printed.
    steps += verdict.steps;
    guarded_steps += verdict.guarded_steps;
  }
  CHECK(guarded_steps <= steps / 1000);
}

TEMPLATE_TEST_CASE("spinning body keeps its angular momentum", "[long]", world2f, world3f) {
  for (std::uint32_t seed = 0; seed < (TestType::dimension == 2 ? 8 : 4); ++seed) {
    gauntlet::dice roll(seed);
    const gauntlet::scene scene{draw_specimen(roll, most_across<TestType>),
                                gauntlet::handling::spin};
    const gauntlet::verdict verdict = gauntlet::trial<TestType>(scene).run(60);
    INFO("seed " << seed << ": " << describe(scene));
    CHECK(verdict.fault == "");  // NOLINT(readability-container-size-empty): so it is printed.
    CHECK(verdict.guarded_steps == 0);
  }
}

TEMPLATE_TEST_CASE("elastic body finds its shape again", "[long]", world2f, world3f) {
  int scenes = 0;
  int knotted = 0;
  for (std::uint32_t seed = 0; scenes < (TestType::dimension == 2 ? 100 : 12); ++seed) {
    const gauntlet::scene scene = gauntlet::draw_scene(seed, TestType::dimension == 2 ? 12 : 6);
    if (!scene.body.is_elastic() || scene.how == gauntlet::handling::spin) continue;
    // Squares with no diagonals can shear or turn with no force, so they have no shape to find.
    if (scene.body.grid == jounce::grid::square && scene.body.reach == 1) continue;
    gauntlet::trial<TestType> trial(scene);
    trial.run(1);
    ++scenes;
    knotted += trial.strain_after_floating(6) > 0.1 ? 1 : 0;
  }
  CHECK(knotted <= scenes / 100);
}
