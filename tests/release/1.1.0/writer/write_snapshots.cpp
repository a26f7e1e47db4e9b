// Wrote the files in ../snapshots. It was built against 1.1.0 with GCC 12 on x86-64 Linux, and run
// in that folder. It is not to be run there again.
//
//   g++ -std=c++20 -ffp-contract=off -I JOUNCE/include ../writer/write_snapshots.cpp -o write &&
//   ./write
#include <fstream>

#include "../snapshots/answers.hpp"
#include "game_world.hpp"

namespace release {
namespace {

void write_files(const std::string& name, const std::vector<std::byte>& bytes, answer_sheet answers,
                 const answer_sheet& notes = {}) {
  std::ofstream binary(name + ".snapshot", std::ios::binary);
  for (const std::byte each : bytes) binary.put(static_cast<char>(each));
  std::ofstream text(name + ".txt", std::ios::binary);
  answers.insert(notes.begin(), notes.end());
  for (const auto& [subject, words] : answers) text << subject << ':' << words << '\n';
  CHECK(binary.flush() && text.flush());
}

/// A soft body that is dented and cut in two, and a soft car under way.
template <int Dim, class Real>
void write_single_bodies(const std::string& type) {
  save_game<Dim, Real> game;
  auto clay = game.world[game.clay];
  auto car = game.world[game.car];
  succeed(car.set_settings(with_new_drive(car.settings())));
  succeed(car.drive({.throttle = 0.75, .clutch = 0.125}));
  succeed(clay.set_velocity({0, -8}));
  run_frames(game.world, 32);
  succeed(game.world.cut_by_plane(clay.centre(), {1, 0}, game.clay));
  run_frames(game.world, 2);
  CHECK(clay.dent() > 0 && clay.damage() > 0 && car.speed() > 0);
  write_files("body_" + type, own_bytes(clay), answers_of_pieces(game.world, game.clay));
  write_files("vehicle_" + type, own_bytes(car), answers_of_vehicle(game.world, game.car));
}

template <int Dim, class Real>
void write_all(const std::string& type) {
  const game_world<Dim, Real> made;
  write_files("world_" + type, saved_bytes(made.world), all_answers_of(made.world, made.shapes),
              made.notes);
  write_single_bodies<Dim, Real>(type);
}

}  // namespace
}  // namespace release

int main() {
  release::write_all<2, double>("2d_double");
  release::write_all<3, float>("3d_float");
  return release::failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
