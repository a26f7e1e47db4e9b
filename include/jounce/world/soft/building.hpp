/// \file
/// Making a lattice instance from a lattice, and tuning its joints.
#pragma once

#include <jounce/world/settings.hpp>
#include <jounce/world/soft/cluster.hpp>
#include <jounce/world/soft/gas.hpp>
#include <jounce/world/soft/soft_body_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The most joints that share a cell with this one. Thin cells are joined only to their neighbours.
template <int Dim, class Real>
index crowd_around(const lattice_instance<Dim, Real>& soft, const link<Real>& joint) {
  if (joint.bending <= 0) return soft.made.crowd;
  return maximum(soft.cells[soft.cell_at(joint.a)].neighbours,
                 soft.cells[soft.cell_at(joint.b)].neighbours);
}

/// Stretched by a strain e, a pin across d pulls with k e d on a lever of d / 2.
template <int Dim, class Real>
Real lever_stiffness_of(const lattice_instance<Dim, Real>& soft, const link<Real>& joint,
                        Real stiffness) {
  if (!soft.cells_turn()) return 0;
  const instance_cell<Dim, Real>& a = soft.cells[soft.cell_at(joint.a)];
  const instance_cell<Dim, Real>& b = soft.cells[soft.cell_at(joint.b)];
  const Real each =
      stiffness * dot(b.rest - a.rest, b.rest - a.rest) / (2 * minimum(a.mass, b.mass));
  return each * static_cast<Real>(crowd_around(soft, joint));
}

/// Under which a joint neither yields nor breaks. A strain of 1 would take this `force`.
template <class Real>
Real safe_strain_of(const material<Real>& m, Real force) {
  Real least = 1;
  for (const Real limit : {m.yield_strain, m.break_strain, m.break_force * inverse_or_zero(force)})
    least = limit > 0 ? minimum(least, limit) : least;
  return least * minimum(m.interior_strength, Real(1));
}

/// What a joint's material asks for, and the reduced mass of its cells.
template <class Real>
struct asked_rate {
  spring_rate<Real> rate;
  Real mass;
};

template <int Dim, class Real>
asked_rate<Real> asked_rate_of(const lattice_instance<Dim, Real>& soft, index id,
                               const body_store<Dim, Real>& bodies, Real stiffening) {
  const link<Real>& joint = soft.joints.links[id];
  const material<Real>& m = soft.material_of(id);
  const Real mass = 1 / (bodies.inverse_mass(joint.a) + bodies.inverse_mass(joint.b));
  const spring_rate<Real> usual = rate_of(m, mass, soft.made.stiffness_per_modulus);
  const Real ratio =
      (m.frequency > 0 ? 1 : joint.stiffness_ratio) / stiffening;  // A frequency follows the mass.
  return {{usual.stiffness * ratio, usual.damping * ratio}, mass};
}

/// How many times over the ceiling a piece's stiffest joint is, if all are over it and the piece is
/// too stout to be seen swinging. A beam of length L and thickness t rings at about t c / L^2
/// hertz, with c the speed of sound. Otherwise 1.
template <int Dim, class Real>
Real stiffening_of(const lattice_instance<Dim, Real>& soft, index piece,
                   const body_store<Dim, Real>& bodies, const world_settings<Dim, Real>& settings) {
  if (!is_physical(soft.materials[0]) && soft.materials.size() == 1) return 1;
  Real least = never<Real>;
  Real most = 1;
  Real thickness = never<Real>;
  soft.each_joint(piece, [&](index id) {
    if (least <= 1) return;
    const link<Real>& joint = soft.joints.links[id];
    const auto [rate, mass] = asked_rate_of(soft, id, bodies, Real(1));
    const stable_rate<Real> stable =
        stabilized(soft.material_of(id), rate, mass, crowd_around(soft, joint),
                   settings.substep_rate, settings.max_substep_rate);
    const Real excess =
        is_physical(soft.material_of(id)) ? rate.stiffness / stable.firmest.stiffness : 1;
    least = minimum(least, excess);
    most = maximum(most, excess);
    if (joint.bending > 0) thickness = minimum(thickness, square_root(12 * joint.bending));
  });
  if (least <= 1 || most <= 1) return 1;
  bounds<Dim, Real> box;
  Real edge_cells = 1;
  soft.each_cell(piece, [&](index cell) {
    box = merged(box, soft.cells[cell].rest);
    edge_cells += soft.cells[cell].on_edge ? Real(1) : Real(0);
  });
  thickness = minimum(thickness, 2 * soft.made.spacing *
                                     static_cast<Real>(soft.components[piece].count) / edge_cells);
  const Real sound = settings.max_substep_rate * square_root(least) * soft.made.spacing;
  const vec<Dim, Real> size = box.upper - box.lower;
  return thickness * sound > 4 * dot(size, size) ? most : 1;
}

/// Sets the rate and limits of a piece's joints from their materials. Needs room for the limits'
/// rows, and a call of `sum_components` afterwards.
template <int Dim, class Real>
void tune_component(lattice_instance<Dim, Real>& soft, index piece,
                    const body_store<Dim, Real>& bodies,
                    const world_settings<Dim, Real>& settings) {
  const Real stiffening = stiffening_of(soft, piece, bodies, settings);
  joint_summary<Real> all{.growth = soft.components[piece].summary.growth,
                          .stiffening = stiffening};
  soft.each_joint(piece, [&](index id) {
    const link<Real>& joint = soft.joints.links[id];
    const material<Real>& m = soft.material_of(id);
    const asked_rate<Real> asked = asked_rate_of(soft, id, bodies, stiffening);
    const stable_rate<Real> stable =
        stabilized(m, asked.rate, asked.mass, crowd_around(soft, joint), settings.substep_rate,
                   settings.max_substep_rate);
    soft.joints.tune(id, m, stable, {});
    soft.joints.bends.edit(id, [&](bend_row<Dim, Real>& row) {
      // It has a ceiling of its own, as a spring at the cells' radius of gyration would.
      const Real gyration = soft.made.gyration;
      const Real share = joint.bending / gyration;
      const spring_rate<Real> rate =
          stabilized(m, {asked.rate.stiffness * share, asked.rate.damping * share}, asked.mass,
                     crowd_around(soft, joint), stable.substep_rate, stable.substep_rate)
              .rate;
      row = {rate.stiffness * gyration, rate.damping * gyration, row.accumulated};
    });
    all = merged(all, {.substep_rate = stable.substep_rate,
                       .lever_stiffness = lever_stiffness_of(soft, joint, stable.rate.stiffness),
                       .growth = 0,
                       .near_ceiling = stable.near_ceiling,
                       .capped = stable.capped || stiffening > 1,
                       .yields = m.yield_strain > 0,
                       .breaks = m.break_strain > 0 || m.break_force > 0 || m.ductility > 0,
                       .limits_stretch = m.length_ratio > 0,
                       .stiffening = stiffening,
                       .safe_strain = safe_strain_of(
                           m, stable.rate.stiffness * stiffening * joint.made_distance)});
  });
  soft.components[piece].summary = all;
  ++soft.edition;
  soft.range.sum_life = 0;
  soft.damage.safe.clear();
}

template <int Dim, class Real>
void measure_growth(lattice_instance<Dim, Real>& soft, index piece) {
  Real& growth = soft.components[piece].summary.growth = 0;
  soft.each_cell(piece, [&](index cell) {
    for (int k = 0; k < Dim; ++k) growth = maximum(growth, soft.cells[cell].scale[k]);
  });
}

/// Builds all that follows from an instance's cells, joints and simplices.
template <int Dim, class Real>
[[nodiscard]] bool build_indexes(lattice_instance<Dim, Real>& soft) {
  const index count = soft.cells.size();
  const auto list_bonds = [&](auto add) {
    for (index id = 0; const link<Real>& joint : soft.joints.links) {
      add(soft.cell_at(joint.a), bond{joint.alive ? soft.cell_at(joint.b) : no_index, id});
      add(soft.cell_at(joint.b), bond{joint.alive ? soft.cell_at(joint.a) : no_index, id++});
    }
  };
  const auto list_simplices = [&](auto add) {
    for (index i = 0; i < soft.crush.elements.size(); ++i) {
      for (const index slot : soft.crush.elements[i].slots) add(soft.cell_at(slot), i);
    }
  };
  if (!soft.range.resize(count) ||
      !soft.volume_gradients.resize(soft.def.keep_volume ? count : 0) ||
      !soft.material_users.assign(soft.materials.size(), 0) ||
      !soft.bonds.build(count, list_bonds) || !soft.simplices.build(count, list_simplices))
    return false;
  for (instance_cell<Dim, Real>& cell : soft.cells) cell.neighbours = 0;
  for (const link<Real>& joint : soft.joints.links) {
    soft.material_users[joint.material] += joint.alive ? 1U : 0U;
    if (joint.hops > 1) continue;
    ++soft.cells[soft.cell_at(joint.a)].neighbours;
    ++soft.cells[soft.cell_at(joint.b)].neighbours;
  }
  for (index cell = 0; cell < count; ++cell)
    soft.made.crowd = maximum(soft.made.crowd, static_cast<index>(soft.bonds[cell].size()));
  return true;
}

/// The joint stiffness k that gives a Young's modulus E of 1.
///
/// Under a uniform strain e along one axis, a pin across d stores k (e d_x)^2 / 2, and the body
/// should store E e^2 V / 2. Over all axes, k = Dim E V / sum of |d|^2. Summing the joints that
/// there really are makes up for those that edge cells lack. A spring resists only along its line,
/// which for joints in every direction costs a factor of 3/2 in 2D and 2 in 3D. That is exact on
/// the hexagon grid; on the others the modulus of springs differs by direction.
template <int Dim, class Real>
Real stiffness_per_modulus(const lattice<Dim, Real>& source, joint_type type) {
  double sum = 0;
  for (const lattice_joint& joint : source.joints()) {
    const vec<Dim, Real> d = source.cells()[joint.b].position - source.cells()[joint.a].position;
    sum += static_cast<double>(dot(d, d));
  }
  const Real for_springs = type == joint_type::spring ? Real(Dim + 1) / 2 : 1;
  return for_springs * Dim * source.volume() * static_cast<Real>(inverse_or_zero(sum));
}

template <int Dim, class Real>
[[nodiscard]] bool lay_cells(lattice_instance<Dim, Real>& soft, const lattice<Dim, Real>& source,
                             body_store<Dim, Real>& bodies) {
  if (!soft.cells.resize(soft.range.count) || !soft.components.push({}) ||
      !soft.surfels.append(data_of(source).surfels.view()))
    return false;
  const pose<Dim, Real> frame{soft.def.position, renormalized(soft.def.rotation)};
  const vec<Dim, Real> origin = bodies.nearest_origin(frame * source.origin());
  const pose<Dim, Real> local{frame.position - origin + frame.rotation * source.origin(),
                              frame.rotation};
  const Real density = soft.materials[0].density;
  for (index i = soft.range.count; i-- > 0;) {
    const lattice_cell<Dim, Real>& cell = source.cells()[i];
    soft.cells[i] = {.rest = cell.position,
                     .source = i,
                     .on_edge = cell.on_edge,
                     .is_thin = cell.is_thin,
                     .group = cell.group,
                     .relative_volume = cell.relative_volume};
    soft.move_cell(i, 0);
    soft.set_surface(i, data_of(source).surfaces[i]);
    soft.set_mass(i, density > 0 ? soft.mass_at(density, i) : cell.mass, bodies);
    bodies.origins[soft.slot(i)].value = origin;
    bodies.poses[soft.slot(i)].value = {local * cell.position, local.rotation};
  }
  add_velocity<Dim, Real>(soft, bodies, measure(soft, bodies, cells_of_component(soft, 0)).centre,
                          {soft.def.velocity, soft.def.spin}, cells_of_component(soft, 0));
  soft.range.velocities = {soft.def.velocity, soft.def.velocity};
  return true;
}

/// Pins are anchored midway; springs join centres.
template <int Dim, class Real>
[[nodiscard]] bool lay_joints(lattice_instance<Dim, Real>& soft, const lattice<Dim, Real>& source,
                              const body_store<Dim, Real>& bodies) {
  const std::span<const lattice_joint> joints = source.joints();
  const auto count = static_cast<index>(joints.size());
  if (!soft.joints.reserve(count, count, soft.materials[0])) return false;
  for (index id = 0; id < count; ++id) {
    const lattice_joint& joint = joints[id];
    const vec<Dim, Real> half = (soft.cells[joint.b].rest - soft.cells[joint.a].rest) *
                                (soft.cells_turn() ? Real(0.5) : Real(0));
    soft.joints.add(id, soft.slot(joint.a), soft.slot(joint.b), {half, -half}, soft.materials[0],
                    bodies);
    soft.joints.links[id].hops = static_cast<std::uint8_t>(joint.hops);
    soft.joints.links[id].stiffness_ratio = static_cast<Real>(joint.stiffness_ratio);
    soft.joints.links[id].bending = static_cast<Real>(joint.bending);
    if (joint.bending <= 0 || !soft.cells_turn()) continue;
    if (!soft.joints.bends.reserve(1, count)) return false;
    soft.joints.bends.add(id, soft.slot(joint.a), soft.slot(joint.b), {});
  }
  return true;
}

/// Calls `visit(element)` once for each whole simplex of a piece.
template <class Instance, class Visit>
void each_simplex(Instance& soft, index piece, Visit visit) {
  soft.each_cell(piece, [&](index cell) {
    for (const index i : soft.simplices[cell]) {
      auto& each = soft.crush.elements[i];
      if (each.rest_volume > 0 && each.slots[0] == soft.slot(cell)) visit(each);
    }
  });
}

/// Gives each whole simplex of a piece its size at rest.
template <int Dim, class Real>
void rest_simplices(lattice_instance<Dim, Real>& soft, index piece) {
  each_simplex(soft, piece, [&](auto& each) {
    vec<Dim, Real> scale;
    for (const index slot : each.slots) scale += soft.cells[soft.cell_at(slot)].scale / (Dim + 1);
    corners<Dim, Real> p;
    for (index k = 0; k <= Dim; ++k)
      p[k] = times(soft.cells[soft.cell_at(each.slots[k])].rest, scale);
    each.rest_volume = signed_volume<Dim, Real>(p);
    each.rest_measure = edge_measure<Dim, Real>(p);
  });
}

template <int Dim, class Real>
[[nodiscard]] bool arrange_joints(lattice_instance<Dim, Real>& soft) {
  return soft.joints.arrange(soft.range.count, [&](index slot) { return soft.cell_at(slot); });
}

template <int Dim, class Real>
result<soft_body_id> add_soft_body(soft_body_set<Dim, Real>& set, body_store<Dim, Real>& bodies,
                                   const world_settings<Dim, Real>& settings,
                                   const lattice<Dim, Real>& source, const material<Real>& m,
                                   const soft_body_def<Dim, Real>& def) {
  const auto count = static_cast<index>(source.cells().size());
  const Real unit = settings.units_per_metre;  // Density and modulus are always by the metre.
  const Real unit_volume = Dim == 2 ? unit * unit : unit * unit * unit;
  const Real cell_volume = source.volume() / (static_cast<Real>(maximum(count, 1U)) * unit_volume);
  const status valid = first_failure(
      {require({{count > 0, "the lattice has no cells: make_lattice failed"}}), validate(m),
       validate_for_cells(m, cell_volume),
       require({{m.density <= 0 || !source.has_total_mass(),
                 "set the lattice's total_mass or the material's density, not both"}}),
       validate(def)});
  if (!valid) return valid.error();
  if (!set.instances.reserve() || !set.handles.reserve()) return no_memory;
  const index at = set.instances.next_index();
  const index first = bodies.acquire(count + 1, {slot_owner::kind::cell, at});
  if (first == no_index) return no_memory;

  lattice_instance<Dim, Real> soft{
      .memory = set.memory,
      .joints = {set.memory, first + count},
      .def = def,
      .made = {.origin = source.origin(),
               .spacing = source.spacing(),
               .radius = source.cell_radius(),
               .gyration = source.cell_gyration(),
               .cell_volume = cell_volume,
               .stiffness_per_modulus =
                   stiffness_per_modulus(source, m.type) * unit * unit / unit_volume,
               .cell_count = count,
               .reach = source.reach(),
               .is_staggered = source.grid() == grid::hexagon,
               .is_block = data_of(source).is_block},
      .gyration = source.cell_gyration(),
  };
  soft.range.first = first;
  soft.range.count = count;
  soft.crush.floor = def.crush_limit;
  const bool built = soft.materials.push(m) && lay_cells(soft, source, bodies) &&
                     lay_joints(soft, source, bodies) &&
                     soft.crush.build(source.simplices(), first) && build_indexes(soft) &&
                     (def.pressure <= 0 || inflate(soft, def.pressure));
  if (built) {
    rest_simplices(soft, 0);
    tune_component(soft, 0, bodies, settings);
    soft.sum_components();
    soft.measure_box(bodies);
  }
  const bool leaks = built && Dim == 3 && def.pressure > 0 && soft.gas.cavities.empty();
  if (!built || leaks || !arrange_joints(soft)) {
    bodies.release(first, count + 1);
    return leaks ? no_closed_hole : no_memory;
  }
  const soft_body_id id = soft.made.id = soft.components[0].id =
      set.handles.add({{at, 0}, def.user});
  set.instances.add(std::move(soft));
  return id;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
