// Whole 2D bodies, on the built-in scenery.
#include "jounce.hpp"

namespace bench {
namespace {

/// Adds one more block to a world of so many, and removes it again.
void add_one(benchmark::State& state, int blocks) {
  const scene setup = shelves(blocks);
  jounce_engine simulation(setup);
  for ([[maybe_unused]] auto repeat : state)
    must(simulation.world.remove(must(simulation.world.add_soft_body(setup.lattice))));
  count_joints(state, setup.lattice.joints().size());
}

/// A step of 64 blocks that have fallen asleep.
void sleepers(benchmark::State& state) {
  jounce_engine simulation(shelves(64));
  must(simulation.world.set_settings({}));
  for (int i = 0; i < 300; ++i) simulation.step();
  for ([[maybe_unused]] auto step : state) simulation.step();
  for (const jounce::soft_body_id block : simulation.blocks)
    state.counters["asleep"].value += simulation.world[block].asleep() ? 1 : 0;
}

[[maybe_unused]] const bool added_upkeep =
    add("add_to_1/jounce", 200, [](benchmark::State& state) { add_one(state, 1); }) &&
    add("add_to_512/jounce", 200, [](benchmark::State& state) { add_one(state, 512); }) &&
    add("sleepers/jounce", 1000, sleepers);

[[maybe_unused]] const bool added_whole_bodies =
    add_engine<jounce_engine>("jounce") && add_scene<jounce_engine>("jounce", million()) &&
    add_scene<jounce_engine>("jounce_firm", firm_pile()) &&
    add_close_comparisons<jounce_engine>("jounce", /*with_lattice=*/true);

}  // namespace
}  // namespace bench
