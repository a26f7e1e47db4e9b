/// \file
/// Vehicles in lanes, one to each.
///
/// Those with one chassis and the same number of wheels, all on ground that cannot move, share a
/// batch. Any other has one to itself, after those. So no result depends on the width.
#pragma once

#include <array>
#include <span>

#include <jounce/core/pool.hpp>
#include <jounce/core/table.hpp>
#include <jounce/solver/schedule.hpp>
#include <jounce/solver/sweep.hpp>
#include <jounce/suspension/drive.hpp>
#include <jounce/world/vehicle/vehicle.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The same wheel of each vehicle in a batch.
template <int Dim, class Real>
struct wheel_lanes {
  using wide = pack<Real>;

  wheel_rows<Dim, wide> rows{};
  mover<Dim, wide> chassis{};  ///< While the batch is being solved.
  lane_indices<Real> chassis_slots{};
  lane_indices<Real> ground_slots{};
  std::array<wheel<Dim, Real>*, wide::width> wheels{};
  std::array<index, wide::width> partners{};  ///< In their vehicles.
};

/// Spare lanes repeat the last vehicle.
template <int Dim, class Real>
struct vehicle_batch {
  using wide = pack<Real>;

  std::array<index, wide::width> vehicles{};
  index count = 0;
  index first_wheel = 0;  ///< Among the wheel_lanes.
  index wheel_count = 0;
  bool alone = false;
  bool one_chassis = true;     ///< Or each wheel has its own patch of a soft one.
  bool walled = false;         ///< Some tyre is at a wall.
  bool has_flywheels = false;  ///< Some engine has inertia.
  index axle_count = 0;        ///< Up to the last with a differential of its own.
  drive_row<wide> drive{};
  engine_terms<wide> crank{};
  wide host_rate{};

  [[nodiscard]] index vehicle_in(index lane) const { return vehicles[minimum(lane, count - 1)]; }
};

template <int Dim, class Real>
struct vehicle_set {
  allocator memory;
  pool<vehicle<Dim, Real>, vehicle_id> all{memory};
  tyre_law<Real> tyres{};

  // Working memory.
  sweep<Dim, Real> boxes{memory};
  buffer<body_pair> pairs{memory};  ///< Of a vehicle and a collider.
  table<index> nearby{memory};      ///< By vehicle: the colliders that its wheels may reach.
  buffer<vehicle_batch<Dim, Real>> batches{memory};
  buffer<index> first_batches{memory};  ///< By group.
  buffer<wheel_lanes<Dim, Real>> wheels{memory};
  buffer<index> loners{memory};  ///< Those of a group that need a batch to themselves.

  std::span<vehicle_batch<Dim, Real>> batches_of(index group) {
    return {batches.data() + first_batches[group], batches.data() + first_batches[group + 1]};
  }
};

/// Runs one pass over one batch.
template <int Dim, class Real>
class batch_solver {
 public:
  using wide = pack<Real>;
  using lanes = wheel_lanes<Dim, Real>;
  using body = mover<Dim, wide>;

  batch_solver(vehicle_batch<Dim, Real>& batch, buffer<lanes>& all, body_store<Dim, Real>& bodies)
      : batch_(batch), wheels_(all.data() + batch.first_wheel, batch.wheel_count), bodies_(bodies) {
    each_holder([&](lanes& w) { w.chassis = gather<body, Real>(movers(), w.chassis_slots); });
  }
  batch_solver(const batch_solver&) = delete;
  ~batch_solver() {
    each_holder([&](const lanes& w) { scatter<Real>(w.chassis, movers(), w.chassis_slots); });
  }

  /// Calls `visit(wheel_lanes, chassis)` for those that take part in this step.
  template <class Visit>
  JOUNCE_INLINE void each_wheel(Visit visit) {
    for (lanes& w : wheels_) {
      if (w.wheels[0] != nullptr) visit(w, (batch_.one_chassis ? wheels_[0] : w).chassis);
    }
  }

  /// What is under a wheel, as one body. Soft ground is the mean of the cells that bear it.
  [[nodiscard]] JOUNCE_INLINE body ground_under(const lanes& w) const {
    return is_on_cells(w) ? mean_of(w, movers()) : gather<body, Real>(movers(), w.ground_slots);
  }
  [[nodiscard]] JOUNCE_INLINE motion<Dim, wide> ground_travel(const lanes& w) const {
    return is_on_cells(w) ? mean_of(w, bodies_.travels.data()).velocity : travel_of(w.ground_slots);
  }
  [[nodiscard]] JOUNCE_INLINE motion<Dim, wide> travel_of(const lane_indices<Real>& at) const {
    return gather<motion<Dim, wide>, Real>(bodies_.travels.data(), at);
  }

  void warm_start(const wheel_clock<wide>& h) {
    each_wheel([&](lanes& w, body& held) {
      body ground = ground_under(w);
      body chassis = held;
      w.rows.warm_start(ground, chassis, ground_travel(w), travel_of(w.chassis_slots),
                        batch_.drive.impulse, h);
      held = chassis;
      if (batch_.alone) hand_on(w, ground);
    });
  }

  void solve(const wheel_clock<wide>& h, const tyre_law<Real>& own_law) {
    const auto each_rows = [&](auto visit) {
      each_wheel([&](lanes& w, body& chassis) { visit(w.rows, chassis); });
    };
    batch_.drive.solve(h, batch_.has_flywheels ? &batch_.crank : nullptr, each_rows);
    solve_locks(batch_.drive.lock_torque, batch_.axle_count, h.length, each_rows);
    each_wheel([&](lanes& w, body& held) {
      body ground = ground_under(w);
      body chassis = held;
      w.rows.solve_strut(ground, chassis, partner_compression(w), h);
      w.rows.solve_tyre(ground, chassis, h, [&](const vec<Dim, wide>& slips, const wide& load) {
        if (own_law.force != nullptr) return ask(own_law, w, slips, load);
        const auto force =
            brush_force(w.rows.is.tread, slips.y, Dim == 3 ? slips[Dim - 1] : wide(0), load);
        if constexpr (Dim == 2)
          return vec<2, wide>{wide(0), force[0]};
        else
          return vec<3, wide>{wide(0), force[0], force[1]};
      });
      held = chassis;
      if (batch_.alone) hand_on(w, ground);
    });
  }

 private:
  [[nodiscard]] JOUNCE_INLINE record<mover<Dim, Real>>* movers() const {
    return bodies_.movers.data();
  }

  template <class Visit>
  JOUNCE_INLINE void each_holder(Visit visit) {
    for (lanes& w : wheels_.first(batch_.one_chassis ? 1 : wheels_.size())) {
      if (w.wheels[0] != nullptr) visit(w);
    }
  }

  [[nodiscard]] JOUNCE_INLINE bool is_on_cells(const lanes& w) const {
    return batch_.alone && w.wheels[0]->now.is_on_cells();
  }

  /// Of the bearers' velocities or travels.
  template <class Moving>
  body mean_of(const lanes& w, const record<Moving>* records) const {
    mover<Dim, Real> mean;
    for (const auto [slot, share] : w.wheels[0]->now.each_loaded_cell()) {
      if constexpr (std::is_same_v<Moving, mover<Dim, Real>>)
        mean.velocity.linear += records[slot].value.velocity.linear * share;
      else
        mean.velocity.linear += records[slot].value.linear * share;
      mean.inverse_mass += bodies_.inverse_mass(slot) * share * share;
    }
    return {{vec_cast<wide>(mean.velocity.linear), {}}, wide(mean.inverse_mass)};
  }

  /// Gives the ground what has been done to its stand-in.
  void hand_on(const lanes& w, const body& wide_ground) {
    const auto ground = get_lane<mover<Dim, Real>, Real>(wide_ground, 0);
    if (ground.inverse_mass <= 0) return;
    if (!is_on_cells(w)) {
      bodies_.velocity(w.ground_slots[0]) = ground.velocity;
      return;
    }
    const auto before = get_lane<mover<Dim, Real>, Real>(mean_of(w, movers()), 0);
    const vec<Dim, Real> impulse =
        (ground.velocity.linear - before.velocity.linear) / ground.inverse_mass;
    for (const auto [slot, share] : w.wheels[0]->now.each_loaded_cell())
      bodies_.apply(slot, {impulse * share, {}});
  }

  [[nodiscard]] JOUNCE_INLINE wide partner_compression(const lanes& w) const {
    std::array<Real, wide::width> values;
    JOUNCE_UNROLL
    for (index lane = 0; lane < wide::width; ++lane)
      values[lane] = get_lane<Real, Real>(wheels_[w.partners[lane]].rows.compression, lane);
    return wide::load(values.data());
  }

  vec<Dim, wide> ask(const tyre_law<Real>& law, const lanes& w, const vec<Dim, wide>& wide_slips,
                     const wide& wide_load) const {
    vec<Dim, wide> forces;
    vec<Dim, Real> force;
    for (index lane = 0; lane < wide::width; ++lane) {
      const auto slips = get_lane<vec<Dim, Real>, Real>(wide_slips, lane);
      const Real load = get_lane<Real, Real>(wide_load, lane);
      if (lane < batch_.count) force = {};
      if (lane < batch_.count && load > 0) {
        const surface<Dim, Real>& road = w.wheels[lane]->now.ground.surface;
        const tyre_forces<Real> given =
            law.force(law.context, w.wheels[lane]->def.tyre,
                      {slips.y, Dim == 3 ? slips[Dim - 1] : 0, load, road.friction, road.tag});
        force[Dim - 1] = is_sane(given.sideways) ? given.sideways : 0;
        force.y = is_sane(given.forward) ? given.forward : 0;
      }
      set_lane<Real>(forces, lane, force);
    }
    return forces;
  }

  vehicle_batch<Dim, Real>& batch_;
  std::span<lanes> wheels_;
  body_store<Dim, Real>& bodies_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
