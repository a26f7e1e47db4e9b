/// \file
/// A lattice instance: all that was made from one lattice. Its connected components are the user's
/// soft bodies, or pieces. They share its cells and batches of joints, so a tear moves no data.
#pragma once

#include <algorithm>
#include <cstdint>

#include <jounce/core/table.hpp>
#include <jounce/lattice/surfel.hpp>
#include <jounce/math/linear_map.hpp>
#include <jounce/solver/cells.hpp>
#include <jounce/solver/crush.hpp>
#include <jounce/solver/joint_set.hpp>
#include <jounce/world/definitions.hpp>
#include <jounce/world/soft/frame.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
struct instance_cell {
  vec<Dim, Real> rest{};                       ///< Its place in the lattice.
  vec<Dim, Real> scale = splat<Dim>(Real(1));  ///< Of its rest lengths, along the lattice's axes.
  Real mass = 0;
  index source = 0;        ///< Its index in the lattice, which is the one that users see.
  index piece = no_index;  ///< Its component. no_index once it is removed.
  index next = no_index;   ///< In its component's list.
  index previous = no_index;
  std::uint8_t neighbours = 0;  ///< How many of its first bonds were made to neighbours.
  std::uint8_t patches = 0;     ///< How many patches hold it.
  bool on_edge = false;         ///< It was made there, or has lost a neighbour.
  bool strained = false;
  bool mirrored = false;  ///< `rest` is reflected.
  bool is_thin = false;
  std::uint8_t wet = 0;     ///< A bit for each neighbour with gas to the left of the way there.
  std::uint8_t traced = 0;  ///< Likewise, while faces are being traced.
  std::uint16_t group = 0;  ///< As in lattice_cell.
  Real relative_volume = 1;
  cell_surface<Real> surface{};
  linear_map<Dim, Real> strain{};  ///< Of its surface, in its own axes: see follow_strain.
};

/// In a mirror across the x axis.
template <int Dim, class Real>
vec<Dim, Real> reflected(vec<Dim, Real> v) {
  v.x = -v.x;
  return v;
}

/// One of a cell's joints.
struct bond {
  index cell = no_index;  ///< At the other end; no_index once broken.
  index joint = no_index;
};

/// The squares of the lengths between which a joint neither yields nor breaks.
template <class Real>
struct safe_lengths {
  Real lower = 0;
  Real upper = 0;
  Real yielded = 0;  ///< How far it has given way in this step.
};

/// What the step must know of a set of joints and their cells.
template <class Real>
struct joint_summary {
  Real substep_rate = 0;  ///< That they need.
  /// At most the sum of F r over the pins of a cell, for each kilogram and unit of strain.
  Real lever_stiffness = 0;
  Real growth = 1;  ///< The largest rest scale of any cell.
  bool near_ceiling = false;
  bool capped = false;  ///< Some joint is less stiff than it was asked to be.
  bool yields = false;
  bool breaks = false;
  bool limits_stretch = false;
  /// How many times as stiff they really are as their rows, if all are stiffer than the ceiling.
  Real stiffening = 1;
  Real safe_strain = 1;  ///< Under which none yields or breaks.

  friend joint_summary merged(const joint_summary& a, const joint_summary& b) {
    return {.substep_rate = maximum(a.substep_rate, b.substep_rate),
            .lever_stiffness = maximum(a.lever_stiffness, b.lever_stiffness),
            .growth = maximum(a.growth, b.growth),
            .near_ceiling = a.near_ceiling || b.near_ceiling,
            .capped = a.capped || b.capped,
            .yields = a.yields || b.yields,
            .breaks = a.breaks || b.breaks,
            .limits_stretch = a.limits_stretch || b.limits_stretch,
            .stiffening = minimum(a.stiffening, b.stiffening),
            .safe_strain = minimum(a.safe_strain, b.safe_strain)};
  }
};

/// A connected set of cells.
template <class Real>
struct component {
  soft_body_id id{};  ///< Null once it has no cells.
  index first = no_index;
  index count = 0;
  soft_body_id parent{};  ///< The body that it has just split from, until that is reported.
  joint_summary<Real> summary{};
  bool grounded = false;
  Real excess_volume = 0;
  Real volume_mass = 0;  ///< 1 / K: the impulse that makes its volume grow at a unit rate.
  Real volume_impulse = 0;
};

/// A hole with gas in it.
template <class Real>
struct cavity {
  index first = 0;  ///< In gas_cavities::walls.
  index count = 0;
  Real rest_area = 0;  ///< In 3D, its volume.
};

template <class Real>
struct gas_cavities {
  allocator memory{};
  buffer<cavity<Real>> cavities{memory};
  buffer<index> walls{
      memory};  ///< The cells round each cavity, anticlockwise; in 3D, three a face.
};

/// What never changes once a lattice is in the world.
template <int Dim, class Real>
struct lattice_constants {
  vec<Dim, Real> origin{};
  Real spacing = 0;
  Real radius = 0;
  Real gyration = 0;  ///< A cell's inertia over its mass.
  Real cell_volume = 0;
  Real stiffness_per_modulus = 0;
  index cell_count = 0;
  index crowd = 0;  ///< The most joints on one cell.
  int reach = 1;
  soft_body_id id{};         ///< The handle that it was made with.
  bool is_staggered = true;  ///< Its grid is hexagon or close-packed.
  bool is_block = false;     ///< Its cells keep their masses in a cut.
};

/// See scan_strain.
template <class Real>
struct strain_scan {
  Real stretch = 0;                      ///< The most strain that it found.
  Real drift = Real(limits::magnitude);  ///< At most how far cells have moved apart since.
};

/// See knots.hpp.
template <class Real>
struct knot_watch {
  Real time = 0;              ///< Since the last look.
  Real energy = 0;            ///< In its joints then.
  bool was_strained = false;  ///< Hard enough to knot, since it was last judged.
};

template <class Real>
struct damage_state {
  allocator memory{};
  buffer<safe_lengths<Real>> safe{memory};  ///< By joint; emptied when they may have changed.
  Real break_allowance = 1;                 ///< Under the cap on breaks a second.
  index dropped_joints = 0;  ///< Broken ones between neighbours, which `compact` has left out.
  bool is_yielding = false;  ///< In this substep.
  bool has_yielded = false;  ///< In this step.
};

/// Of its cells: see energy_guard. Doubles, since each is a long sum.
struct energy_sums {
  double mass = 0;
  double kinetic = 0;   ///< When it was last summed.
  double supplied = 0;  ///< In this step.
};

template <int Dim, class Real>
struct soft_body_set;

template <int Dim, class Real>
struct lattice_instance {
  using store = body_store<Dim, Real>;

  allocator memory{};
  cell_range<Dim, Real> range{memory};  ///< One more slot follows it, for empty lanes.
  buffer<instance_cell<Dim, Real>> cells{memory};
  buffer<component<Real>> components{memory};
  buffer<material<Real>> materials{memory};
  joint_set<Dim, Real> joints{};
  table<bond> bonds{memory};
  buffer<surfel<Dim, Real>> surfels{
      memory};  ///< A cell whose surface changes gets new ones, at the end.
  crush_guard<Dim, Real> crush{memory};
  table<index> simplices{memory};        ///< By cell: those of `crush` that have a corner there.
  buffer<index> material_users{memory};  ///< By material: how many whole joints have it.
  buffer<index> patches{memory};         ///< Those on it, in ascending order.
  buffer<motion<Dim, Real>> accelerations{memory};  ///< By cell, from the user's forces; or empty.
  buffer<vec<Dim, Real>> volume_gradients{memory};  ///< By cell, if it keeps its volume.
  gas_cavities<Real> gas{memory};
  damage_state<Real> damage{memory};
  frame_state<Dim, Real> frames{memory};
  buffer<cell_target<Dim, Real>> targets{memory};  ///< By index in the lattice, from its origin.
  /// Set with a target shape or a rotation lock, so that only a program with one compiles it.
  void (*steer)(lattice_instance&, const soft_body_set<Dim, Real>&, store&, Real h) = nullptr;

  soft_body_def<Dim, Real> def{};
  lattice_constants<Dim, Real> made{};
  joint_summary<Real> summary{};  ///< Of all its components.
  strain_scan<Real> scan{};
  knot_watch<Real> knot{};
  sleep_state<Real> sleep{};
  bounds<Dim, Real> box{};  ///< Holds its surface.
  index living_cells = 0;
  Real surface_reach = 0;  ///< The greatest of its cells', and at least their radius.
  index blade_count = 0;
  index compacted_at = no_index;  ///< How many were living when it was last compacted.
  index main_component = 0;       ///< The largest, which the origin in the body store follows.
  std::uint32_t edition = 0;      ///< Counts changes to its joints.
  Real gyration = 0;              ///< A cell's inertia over its mass, now: see steady_cells.
  Real last_substep = 0;          ///< Seconds. Its warm starts are impulses over that time.
  /// In this step: the work of its gas, steering and long-range attachments, and what its kept
  /// volume and crush limit held at first.
  Real work = 0;
  Real pull = 0;           ///< How far joints on its patches may draw a cell in the coming step.
  Real energy_credit = 0;  ///< For each kilogram: see energy_guard.
  energy_sums energy{};
  bool is_finite = true;  ///< After its last substep.

  [[nodiscard]] index slot(index cell) const { return range.first + cell; }
  [[nodiscard]] index cell_at(index slot) const { return slot - range.first; }

  /// By its index in the lattice. no_index if it has been removed.
  [[nodiscard]] index find_cell(index source) const {
    const auto before = [&](const instance_cell<Dim, Real>& cell) { return cell.source < source; };
    const auto at =
        cells.size() == made.cell_count
            ? source
            : static_cast<index>(std::partition_point(cells.begin(), cells.end(), before) -
                                 cells.begin());
    return at < cells.size() && cells[at].source == source && cells[at].piece != no_index
               ? at
               : no_index;
  }

  [[nodiscard]] Real mass_at(Real density, index cell) const {
    return maximum(density * made.cell_volume * cells[cell].relative_volume,
                   Real(limits::lightest));
  }
  [[nodiscard]] Real growth_of(index cell) const {
    return dot(cells[cell].scale, splat<Dim>(Real(1) / Dim));
  }
  [[nodiscard]] Real radius_of(index cell) const { return made.radius * growth_of(cell); }
  [[nodiscard]] std::span<const surfel<Dim, Real>> surfels_of(index cell) const {
    return {surfels.data() + cells[cell].surface.first, cells[cell].surface.count};
  }
  void set_surface(index cell, const cell_surface<Real>& to) {
    cells[cell].surface = to;
    if (to.count == 0) cells[cell].strain = {};
    surface_reach = maximum(surface_reach, maximum(to.reach, made.radius));
  }

  /// Springs between centres would leave cells free to spin, and the body would roll on them like
  /// castors. So there a cell is a point that does not turn, and contacts act at its centre.
  [[nodiscard]] bool cells_turn() const { return materials[0].type == joint_type::pin; }
  [[nodiscard]] Real turn_per_mass() const { return cells_turn() ? 1 / gyration : 0; }
  [[nodiscard]] cell_ends<Dim, Real> ends(store& bodies) const {
    return {bodies.movers.data(), bodies.poses.data(), pack<Real>(turn_per_mass())};
  }

  [[nodiscard]] std::span<const bond> neighbours(index cell) const {
    return bonds[cell].first(cells[cell].neighbours);
  }
  [[nodiscard]] const material<Real>& material_of(index joint) const {
    return materials[joints.links[joint].material];
  }
  [[nodiscard]] bool is_interior(const link<Real>& joint) const {
    return !cells[cell_at(joint.a)].on_edge && !cells[cell_at(joint.b)].on_edge;
  }
  [[nodiscard]] index joint_between(index a, index b) const {
    for (const bond& each : bonds[a]) {
      if (each.cell == b) return each.joint;
    }
    return no_index;
  }

  /// Calls `visit(cell)` for each cell of a component. It may take that cell out of the component.
  template <class Visit>
  void each_cell(index piece, Visit visit) const {
    for (index cell = components[piece].first; cell != no_index;)
      visit(std::exchange(cell, cells[cell].next));
  }
  /// Calls `visit(joint)` once for each joint of a component.
  template <class Visit>
  void each_joint(index piece, Visit visit) const {
    each_cell(piece, [&](index cell) {
      for (const bond& each : bonds[cell]) {
        if (each.cell != no_index && each.cell > cell) visit(each.joint);
      }
    });
  }

  /// To the front of a component's list, or to no component.
  void move_cell(index at, index piece) {
    instance_cell<Dim, Real>& cell = cells[at];
    if (cell.piece != no_index) {
      (cell.previous == no_index ? components[cell.piece].first : cells[cell.previous].next) =
          cell.next;
      if (cell.next != no_index) cells[cell.next].previous = cell.previous;
      --components[cell.piece].count;
    }
    cell.piece = piece;
    if (piece == no_index) return;
    cell.previous = no_index;
    cell.next = std::exchange(components[piece].first, at);
    if (cell.next != no_index) cells[cell.next].previous = at;
    ++components[piece].count;
  }

  void set_mass(index cell, Real mass, store& bodies) {
    cells[cell].mass = mass;
    range.sum_life = 0;
    const Real inverse_mass = inverse_or_zero(mass);
    bodies.set_inverse_mass(slot(cell), inverse_mass,
                            round_inertia<Dim>(inverse_mass * turn_per_mass()));
  }

  void measure_box(const store& bodies) {
    bounds<Dim, Real> centres;
    for (index cell = 0; cell < range.count; ++cell) {
      if (cells[cell].piece != no_index)
        centres = merged(centres, bodies.poses[slot(cell)].value.position);
    }
    const vec<Dim, Real> origin = bodies.origins[range.first].value;
    box = inflated<Dim, Real>({origin + centres.lower, origin + centres.upper},
                              surface_reach * summary.growth);
  }

  /// Each cell keeps its angular momentum.
  void set_gyration(Real to, store& bodies) {
    const Real slowing = std::exchange(gyration, to) / to;
    for (index cell = 0; cell < range.count; ++cell) {
      set_mass(cell, cells[cell].mass, bodies);
      angular<Dim, Real>& spin = bodies.velocity(slot(cell)).angular;
      spin = spin * slowing;
    }
  }

  /// An impulse along the gradient of a component's volume.
  void press(index piece, Real impulse, store& bodies) const {
    each_cell(piece, [&](index cell) {
      bodies.velocity(slot(cell)).linear +=
          volume_gradients[cell] * (impulse * bodies.inverse_mass(slot(cell)));
    });
  }

  void unjoin(index joint) {
    for (const index slot : {joints.links[joint].a, joints.links[joint].b}) {
      for (bond& each : bonds[cell_at(slot)]) {
        if (each.joint == joint) each.cell = no_index;
      }
    }
    --material_users[joints.links[joint].material];
    joints.remove(joint);
  }

  /// For a cell whose joints are gone. Its slot stays, with nothing in it that can move.
  void erase_cell(index cell, store& bodies) {
    for (const index i : simplices[cell]) crush.elements[i].rest_volume = 0;
    move_cell(cell, no_index);
    set_mass(cell, 0, bodies);
    bodies.velocity(slot(cell)) = {};
  }

  /// After any component has changed.
  void sum_components() {
    living_cells = 0;
    summary = {.growth = 0, .stiffening = never<Real>};
    for (index piece = 0; piece < components.size(); ++piece) {
      if (components[piece].count == 0) continue;
      living_cells += components[piece].count;
      summary = merged(summary, components[piece].summary);
      if (components[piece].count > components[main_component].count) main_component = piece;
    }
    if (living_cells == 0) summary.stiffening = 1;
    joints.second_pass = summary.near_ceiling;
  }

  /// Whether it has lost any joint or cell.
  [[nodiscard]] bool is_damaged() const {
    index whole = 0;
    for (const index count : material_users) whole += count;
    return whole < joints.links.size() || damage.dropped_joints > 0 ||
           living_cells < made.cell_count || components.size() > 1;
  }
  [[nodiscard]] bool needs_scan() const { return scan.drift > crush.scan_travel * made.spacing; }

  /// While it is free. At its usual substeps a crash would dent it a fifth too deep, and joints
  /// near the ceiling would answer so late that an inflated body rolled on by itself.
  [[nodiscard]] Real wanted_substep_rate(Real most) const {
    const bool is_crashing = summary.yields && frames.crash_time > 0;
    const bool is_taut = summary.near_ceiling && !gas.cavities.empty();
    const Real rate = summary.substep_rate;
    return is_crashing || is_taut ? maximum(minimum(rate * Real(1.6), most), rate) : rate;
  }
  /// Whether its frames alone can give it the stiffness that was asked for, and nothing stops them.
  [[nodiscard]] bool needs_frames() const { return summary.stiffening > 1 && can_be_carried(); }
  [[nodiscard]] bool can_be_carried() const { return steer == nullptr && gas.cavities.empty(); }
  /// The slot that stands for a cell's whole piece, and holds its frame.
  [[nodiscard]] index piece_slot(index cell) const {
    return slot(components[components.size() == 1 ? 0 : cells[cell].piece].first);
  }

  /// Takes its cells off their frames. Call it before any change to their pieces or warm starts.
  void release() {
    for (index piece = 0; frames.is_carried() && piece < frames.pieces.size(); ++piece) {
      const rotation<Dim, Real>& turn = frames.pieces[piece].pose.rotation;
      if (is_rotation(turn)) each_joint(piece, [&](index id) { joints.turn_warm_start(id, turn); });
    }
    frames.cells.clear();
    range.sum_life = 0;
  }

  /// To be called when cells are moved, or their velocities changed, from outside a step.
  void disturb() {
    release();
    frames.calm_time = 0;
    scan.drift = Real(limits::magnitude);
    damage.safe.clear();
    knot = {.was_strained = knot.was_strained};
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
