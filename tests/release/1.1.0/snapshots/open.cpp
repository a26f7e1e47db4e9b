// Opens each snapshot that 1.1.0 wrote. What no getter shows is checked by how the world goes on.
// writer/game_world.hpp says what each name stands for.
#include "../../1.0.0/snapshots/stored_world.hpp"
#include "answers.hpp"
#include "scenes.hpp"

namespace release {
namespace {

// The next three describe the world three seconds on.

template <class World>
void check_soft_bodies(const World& world, const stored_world& file) {
  const auto body = [&](const char* name) { return world[file.soft(name)]; };
  CHECK(is_about(body("steel").velocity().x, 0.5, 0.05) &&
        is_between(body("steel").strain(), 0, 0.001));
  CHECK(is_between(body("balloon").pressure(), 2, 20));
  CHECK(is_between(body("rope").centre().y, 2.5, 3.5));
  CHECK(is_about(body("raft").centre().y, 4, 0.25) &&
        is_about(body("raft").velocity().x, 0.25, 0.1));
  CHECK(is_about(body("actor").cell(0).position.x - body("actor").cell(2).position.x, 0.75, 0.1));
  CHECK(is_about(z_part(angle_of(body("dial").pose().rotation)), 0.5, 0.1));

  // The halves of the box lie on their cut faces, at the box's own height.
  typename World::real top = 0;
  world.each_soft_body([&](jounce::soft_body_id id) {
    if (world[id].source() == file.soft("cut box")) top = std::max(top, world[id].bounds().upper.y);
  });
  CHECK(is_about(top, 0.75, 0.1));
}

template <class World>
void check_rigid_bodies(const World& world, const stored_world& file) {
  const auto position = [&](const char* name) { return world[file.body(name)].position(); };
  CHECK(is_about(length(position("load") - typename World::vector{-12, 6}), 2, 0.05));
  CHECK(is_at(position("jumper"), {-4, 2.25}, 0.05) &&
        is_at(position("tagged jumper"), {-8, 2.25}, 0.05));
  CHECK(is_at(position("other marker"), {14, 0.25}, 0.05));
}

template <class World>
void check_vehicles(const World& world, const stored_world& file) {
  const auto vehicle = [&](const char* name) { return world[file.vehicle(name)]; };
  CHECK(is_between(vehicle("car").speed(), 12, 40) && vehicle("car").engine().gear > 1);
  CHECK(is_about(vehicle("revving car").speed(), 0, 0.25) &&
        vehicle("revving car").engine().rpm > 3000);
  CHECK(is_between(vehicle("soft car").speed(), 0.25, 25) && vehicle("soft car").wheel(0).attached);
  CHECK(vehicle("wreck").wheel(0).attached && !vehicle("wreck").wheel(1).attached);
}

template <int Dim, class Real>
void open_world(const stored_world& file) {
  std::printf("%s\n", file.path.c_str());
  jounce::world<Dim, Real> world;
  jounce::world<Dim, Real> copy;
  const std::vector<jounce::host_id> shapes = add_ledges(world.backend());
  add_ledges(copy.backend());

  succeed(world.restore(file.bytes));
  CHECK(sheets_agree<Real>(all_answers_of(world, shapes), file.answers));
  succeed(copy.restore(saved_bytes(world)));
  CHECK(sheets_agree<Real>(all_answers_of(copy, shapes), file.answers));

  // The middle of the bar's lowest row, from the middle of its ends.
  const auto bar = world[file.soft("bent bar")];
  const auto bow = [&] {
    return length(bar.cell(2).position - (bar.cell(0).position + bar.cell(4).position) / 2);
  };
  const Real stored_bow = bow();
  for (auto* each : {&world, &copy})
    succeed((*each)[file.soft("dial")].set_velocity({}, about_z_axis<Dim, Real>(1)));

  // The touches and the lost wheel that the writer was told of are not told again.
  int landings = 0;
  for (int frame = 0; frame < 192; ++frame) {
    run_frames(world, 1);
    CHECK(world.events().lost_wheels.empty() && world.events().stopped.empty());
    for (const jounce::touch_event& e : world.events().began) {
      landings += e.a.host == shapes[1] && e.b.body == file.body("jumper");
      CHECK(e.b.body != file.body("other marker"));
    }
  }
  CHECK(landings > 0 && is_between(stored_bow, 0.02, 0.5) && is_about(bow() / stored_bow, 1, 0.5));
  check_soft_bodies(world, file);
  check_rigid_bodies(world, file);
  check_vehicles(world, file);

  // Saving in this build's format has lost nothing.
  run_frames(copy, 192);
  CHECK(copy.state_hash() == world.state_hash());
}

template <int Dim, class Real>
void open_single_bodies(const stored_world& body, const stored_world& vehicle) {
  std::printf("%s\n%s\n", body.path.c_str(), vehicle.path.c_str());
  save_game<Dim, Real> game;
  succeed(game.world[game.clay].restore(body.bytes));
  succeed(game.world[game.car].restore(vehicle.bytes));
  CHECK(sheets_agree<Real>(answers_of_pieces(game.world, game.clay), body.answers));
  CHECK(sheets_agree<Real>(answers_of_vehicle(game.world, game.car), vehicle.answers));

  run_frames(game.world, 64);
  CHECK(game.world[game.clay].dent() > 0 && is_between(game.world[game.clay].centre().y, 0, 1));
  CHECK(is_between(game.world[game.car].speed(), 0.5, 25));
}

template <int Dim, class Real>
void open_all(const std::string& folder, const std::string& type) {
  open_world<Dim, Real>(stored_world(folder + "/world_" + type));
  open_single_bodies<Dim, Real>(stored_world(folder + "/body_" + type),
                                stored_world(folder + "/vehicle_" + type));
}

}  // namespace

void open_snapshots(const std::string& folder) {
  open_all<2, double>(folder, "2d_double");
  open_all<3, float>(folder, "3d_float");
}

}  // namespace release
