// A world with all the state that format 2 added, one second after it was made.
#pragma once

#include "../../1.0.0/snapshots/sheet.hpp"
#include "../snapshots/scenes.hpp"

namespace release {

/// None of the new settings is left at its default, but for the automatic clutch.
template <int Dim, class Real>
jounce::vehicle_settings<Dim, Real> with_new_drive(jounce::vehicle_settings<Dim, Real> settings) {
  jounce::drivetrain<Real>& engine = settings.drivetrain.value();
  engine.hold_time = 3;
  engine.inertia = engine.torque / 1024;
  engine.clutch_strength = 1.75;
  settings.axles[0] = {jounce::differential::locked, 0.5};
  settings.axles[1] = {jounce::differential::limited_slip, 0.25};
  return settings;
}

template <int Dim, class Real>
class game_world {
 public:
  jounce::world<Dim, Real> world;
  std::vector<jounce::host_id> shapes = add_ledges(world.backend());
  answer_sheet notes;

  game_world() {
    succeed(world.set_settings({.gravity = {0, -10}, .one_way_tag = 9}));
    add_stiff_bodies();
    add_shaped_bodies();
    add_steered_bodies();
    add_fluid();
    add_chain();
    add_vehicles();
    run_frames(world, 63);
    cause_events();
    run_frames(world, 1);
    leave_jumps_pending();
    check_contents();
  }

 private:
  using vector = jounce::vec<Dim, Real>;

  jounce::soft_body_id steel_, bent_, balloon_, wreck_;
  jounce::body_id coin_;
  jounce::vehicle_id car_;

  template <class Handle>
  Handle named(const std::string& name, Handle id) {
    answer_line(notes, "note " + name).stored(id);
    return id;
  }
  jounce::soft_body_id add_soft(const std::string& name, const jounce::lattice<Dim, Real>& cells,
                                const jounce::material<Real>& made_of,
                                const jounce::soft_body_def<Dim, Real>& def) {
    return named(name, value_of(world.add_soft_body(cells, made_of, def)));
  }
  jounce::body_id add_ball(const std::string& name, vector position, vector velocity = {}) {
    return named(
        name,
        value_of(world.add_body(
            {.position = position, .velocity = velocity, .shape = {.radius = 0.25}, .user = 11})));
  }
  static auto block(int wide, int high) { return small_block<Dim, Real>(wide, high); }

  void add_stiff_bodies() {
    // It slides, and so stays awake on its frame.
    steel_ = add_soft("steel", block(3, 2), jounce::presets::steel<Real>(),
                      {.position = {20, 0.140625},
                       .velocity = {0.5, 0},
                       .surface = {.friction = 0},
                       .user = 1ULL << 40U});
    bent_ =
        add_soft("bent bar", block(5, 2),
                 {.softness = 5, .yield_strain = 0.03125, .interior_strength = 1, .ductility = 8},
                 {.position = {0, 12}, .gravity_scale = 0});
    succeed(world[bent_].apply_impulse({0, 2}, world[bent_].cell(2).position, 0.0625));
    succeed(world[bent_].apply_impulse({0, -2}));
  }

  void add_shaped_bodies() {
    const auto box = value_of(
        jounce::make_lattice(jounce::box_region<Dim, Real>{{}, on_every_axis<Dim, Real>(0.375)},
                             {.spacing = 0.25, .reach = 1}));
    const auto cut =
        add_soft("cut box", box, {.softness = 2}, {.position = {0, 0.375}, .user = 12});
    succeed(world.cut_by_plane({0, 0.375}, {0.125, 1}, cut));

    auto half = on_every_axis<Dim, Real>(0.015625);
    half.x = 1;
    const auto cord =
        value_of(jounce::make_lattice(jounce::box_region<Dim, Real>{{}, half}, {.spacing = 0.25}));
    CHECK(cord.cells().front().is_thin);
    const auto rope = add_soft("rope", cord, {.softness = 2, .length_ratio = 1},
                               {.position = {4, 4}, .linear_damping = 2});
    succeed(world.add_joint({.b = value_of(world.add_patch(rope, {3, 4}, 0.0625))}));

    balloon_ = named("balloon", add_balloon(world, {8, 0.140625}));
  }

  void add_steered_bodies() {
    auto actor = world[add_soft("actor", block_of_cells<Dim, Real>(3, 2), {.frequency = 1},
                                {.position = {4, 12}, .gravity_scale = 0})];
    succeed(actor.set_target_shape({20, 0.75}, [](jounce::cell_target<Dim, Real>& target) {
      target.position.x *= Real(1.5);
      if (target.index == 1) target.strength = 0.5;
    }));
    succeed(actor.set_mirrored(true));

    auto dial = world[add_soft("dial", block(2, 2), {.softness = 2},
                               {.position = {8, 12}, .gravity_scale = 0})];
    succeed(dial.set_rotation_lock(turned_by<Dim, Real>(0.5)));
  }

  void add_fluid() {
    succeed(world.add_sensor({.type = jounce::body_type::fixed,
                              .position = {-20, 0},
                              .shape = {on_every_axis<Dim, Real>(4)},
                              .user = 13},
                             {1000, {0.25, 0}, 4}));
    add_soft("raft", block(3, 2), {.softness = 0, .density = 500}, {.position = {-21, 4}});
    add_ball("marker", {12, 0.25});
    add_ball("other marker", {14, 0.25});
    coin_ = value_of(world.add_sensor({.position = {12, 0.25}, .shape = {.radius = 0.125}}));
  }

  /// Links of 1 kg swing a load of a tonne, 2 m from the hook.
  void add_chain() {
    jounce::body_id above;
    for (int link = 0; link < 4; ++link) {
      const vector top{-12, 6 - static_cast<Real>(link) / 2};
      const bool is_load = link == 3;
      const jounce::body_id next =
          value_of(world.add_body({.position = top - vector{0, is_load ? Real(0.5) : Real(0.25)},
                                   .velocity = {is_load ? Real(0.5) : 0, 0},
                                   .mass = is_load ? Real(1000) : 1,
                                   .shape = {.radius = 0.125}}));
      succeed(world.add_joint({.a = above, .b = next, .anchor = top, .user = 14}, {.softness = 0}));
      above = next;
    }
    named("load", above);
  }

  void add_vehicles() {
    // Fast enough to shift up.
    car_ = named("car",
                 value_of(world.add_car({.position = {100, 0}, .velocity = {16, 0}, .user = 15})));
    succeed(world[car_].set_settings(with_new_drive(world[car_].settings())));
    succeed(world[car_].drive({.throttle = 0.5, .clutch = 0.125}));

    auto revving = world[named("revving car", value_of(world.add_car({.position = {-40, 0}})))];
    auto settings = with_new_drive(revving.settings());
    settings.drivetrain->automatic_clutch = false;
    succeed(revving.set_settings(settings));
    succeed(revving.drive({.throttle = 1, .clutch = 1}));

    succeed(world[named("soft car", add_soft_car(world, {50, 0}))].drive({.throttle = 0.25}));

    wreck_ = value_of(world.add_soft_body(block(4, 2), {.softness = 2}, {.position = {30, 0.25}}));
    const jounce::wheel_def<Dim, Real> small{
        .radius = 0.125, .inertia = 0.0078125, .strut = {0.125, 100, 5, 5}, .tyre = {100, 100}};
    std::vector<jounce::wheel_def<Dim, Real>> wheels{small, small};
    wheels[0].position = {0.375, 0};
    wheels[1].position = {-0.375, 0};
    named("wreck", value_of(world.add_vehicle(
                       {.soft_chassis = wreck_, .mount_radius = 0.25, .wheels = wheels})));
  }

  /// A touch begins, another ends and a wheel is lost, all in the last step.
  void cause_events() {
    succeed(world[coin_].set_pose({{14, 0.25}, {}}));
    succeed(world.cut_by_plane(world[wreck_].centre() - vector{0.125, 0}, {1, 0}, wreck_));
  }

  /// Each ball is on its way up to a ledge, which only the snapshot says is one-way.
  void leave_jumps_pending() {
    succeed(world.backend().set_surface(shapes[1], {.one_way = {0, 1}, .report_touches = true}));
    succeed(world.backend().set_surface(shapes[2], {.tag = 9}));
    add_ball("jumper", {-4, 1}, {0, 7});
    add_ball("tagged jumper", {-8, 1}, {0, 7});
  }

  void check_contents() const {
    const jounce::events<Dim, Real> events = world.events();
    CHECK(!events.began.empty() && !events.ended.empty() && !events.lost_wheels.empty());
    CHECK(world[bent_].dent() > 0 && world[bent_].damage() == 0 && world[balloon_].pressure() > 0);
    CHECK(world[car_].engine().holding > 0 && world[car_].engine().demand > 0);
    // The steel and the soft car are awake, and would need more substeps if they were not carried.
    CHECK(!world[steel_].asleep() && !world[steel_].firmness_is_capped() && world.substeps() == 4);
  }
};

}  // namespace release
