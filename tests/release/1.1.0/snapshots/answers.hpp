// Adds the queries of 1.1.0 to those of 1.0.0. The calls here give the order of the words in each
// line.
#pragma once

#include "../../1.0.0/snapshots/answers.hpp"

namespace release {

template <int Dim, class Real>
void describe_additions(answer_sheet& sheet, const jounce::vehicle_ref<Dim, Real>& vehicle) {
  const std::string name = "vehicle " + word_for(vehicle.id());
  answer_line(sheet, name).stored(vehicle.engine().holding, vehicle.engine().demand);
  answer_line(sheet, name + " controls").stored(vehicle.controls().clutch);
  const jounce::vehicle_settings<Dim, Real> all = vehicle.settings();
  if (const auto& d = all.drivetrain)
    answer_line(sheet, name + " drivetrain")
        .stored(d->hold_time, d->inertia, d->clutch_strength, d->automatic_clutch);
  for (std::size_t at = 0; at < all.axles.size(); ++at) {
    if (const auto& axle = all.axles[at])
      answer_line(sheet, name + " axle " + std::to_string(at))
          .stored(axle->differential, axle->lock_share);
  }
  for (std::uint32_t at = 0; at < vehicle.wheel_count(); ++at) {
    answer_line(sheet, name + " wheel " + std::to_string(at))
        .stored(vehicle.wheel_settings(at).axle, vehicle.wheel(at).surface.one_way,
                vehicle.wheel(at).surface.report_touches);
  }
}

template <int Dim, class Real>
answer_sheet all_answers_of(const jounce::world<Dim, Real>& world,
                            const std::vector<jounce::host_id>& shapes) {
  answer_sheet sheet = answers_of(world, shapes);
  const auto line_of = [&](const char* kind, auto id) {
    return answer_line(sheet, kind + word_for(id));
  };
  answer_line(sheet, "settings").stored(world.settings().one_way_tag);
  world.each_soft_body([&](jounce::soft_body_id id) {
    line_of("soft ", id)
        .stored(world[id].user(), world[id].mirrored(), world[id].material().ductility);
  });
  world.each_body([&](jounce::body_id id) { line_of("body ", id).stored(world[id].user()); });
  world.each_joint([&](jounce::joint_id id) { line_of("joint ", id).stored(world[id].user()); });
  world.each_vehicle([&](jounce::vehicle_id id) {
    line_of("vehicle ", id).stored(world[id].user());
    describe_additions(sheet, world[id]);
  });

  const jounce::events<Dim, Real> events = world.events();
  for (const auto& e : events.excess_energy)
    answer_line(sheet, "excess energy").stored(e.body, e.energy);
  for (const auto& e : events.began) answer_line(sheet, "began").stored(e.a, e.b);
  for (const auto& e : events.ended) answer_line(sheet, "ended").stored(e.a, e.b);
  for (const auto& e : events.lost_wheels)
    answer_line(sheet, "lost wheels").stored(e.vehicle, e.wheel);
  return sheet;
}

/// What a soft body's own save holds. Its pieces may come back under other handles.
template <int Dim, class Real>
answer_sheet answers_of_pieces(const jounce::world<Dim, Real>& world, jounce::soft_body_id source) {
  answer_sheet sheet;
  world.each_soft_body([&](jounce::soft_body_id id) {
    if (world[id].source() != source) return;
    world[id].each_cell([&](const jounce::cell_state<Dim, Real>& cell) {
      answer_line(sheet, "cell " + std::to_string(cell.index))
          .stored(world[id].cell_count())
          .derived(cell.position, cell.rotation, cell.velocity, cell.spin);
    });
    world[id].each_joint([&](const jounce::joint_state<Dim, Real>& joint) {
      answer_line(sheet,
                  "joint " + std::to_string(joint.cell_a) + '-' + std::to_string(joint.cell_b))
          .derived(joint.dent);
    });
  });
  return sheet;
}

template <int Dim, class Real>
answer_sheet answers_of_vehicle(const jounce::world<Dim, Real>& world, jounce::vehicle_id id) {
  answer_sheet sheet = answers_of_pieces(world, world[id].soft_chassis());
  describe_vehicle(sheet, world[id]);
  describe_additions(sheet, world[id]);
  // A vehicle's own save may go to any world, so it does not name what a wheel stands on.
  for (std::uint32_t at = 0; at < world[id].wheel_count(); ++at) {
    std::string& words = sheet.at("vehicle " + word_for(id) + " wheel " + std::to_string(at));
    const std::string ground = ' ' + word_for(world[id].wheel(at).ground);
    words.erase(words.find(ground), ground.size());
  }
  return sheet;
}

}  // namespace release
