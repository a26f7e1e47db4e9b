/// \file
/// Changes to what a soft body is made of, and to the shape that it rests in.
///
/// `inside(point)` picks the part to change, by points of the region that the lattice was made
/// from.
#pragma once

#include <jounce/world/soft/building.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Changes the joints for which `picks(cell, cell)`, and the cells that it picks with themselves.
template <int Dim, class Real, class Picks>
status change_material(lattice_instance<Dim, Real>& soft, index piece,
                       body_store<Dim, Real>& bodies, const world_settings<Dim, Real>& settings,
                       buffer<index>& chosen, const material<Real>& to, Picks picks) {
  if (to.type != soft.materials[0].type) return type_is_fixed;
  if (const status valid = validate_for_cells(to, soft.made.cell_volume); !valid) return valid;
  chosen.clear();
  bool complete = soft.material_users.reserve(std::size_t{soft.materials.size()} + 1);
  soft.each_joint(piece, [&](index id) {
    const link<Real>& joint = soft.joints.links[id];
    if (picks(soft.cells[soft.cell_at(joint.a)], soft.cells[soft.cell_at(joint.b)]))
      complete = complete && chosen.push(id);
  });
  if (!complete || !soft.joints.reserve_limits(chosen.size(), to) ||
      !soft.materials.reserve(std::size_t{soft.materials.size()} + 1))
    return no_memory;

  // It takes the place of the first material that no other joint has.
  for (const index id : chosen) --soft.material_users[soft.joints.links[id].material];
  index free = 0;
  while (free < soft.materials.size() && soft.material_users[free] > 0) ++free;
  if (free > 0xFFFF) {
    for (const index id : chosen) ++soft.material_users[soft.joints.links[id].material];
    return error{error_code::over_limit, "a soft body can have 65,536 materials at most"};
  }
  if (free == soft.materials.size()) {
    soft.materials.push_reserved(to);
    soft.material_users.push_reserved(0);
  }
  soft.material_users[free] = chosen.size();
  for (const index id : chosen) {
    soft.joints.change_rest_ratio(id, soft.material_of(id), to);
    soft.joints.links[id].material = static_cast<std::uint16_t>(free);
  }
  soft.materials[free] = to;
  soft.each_cell(piece, [&](index cell) {
    if (to.density > 0 && picks(soft.cells[cell], soft.cells[cell]))
      soft.set_mass(cell, soft.mass_at(to.density, cell), bodies);
  });
  tune_component(soft, piece, bodies, settings);
  soft.sum_components();
  return {};
}

/// Scales each cell's mass by w = x + sqrt(1 + x^2), with x = tilt . (cell - target), which is
/// never negative. Newton's method finds the tilt at which the moment about the target is zero.
template <int Dim, class Real>
status shift_centre_of_mass(lattice_instance<Dim, Real>& soft, index piece,
                            body_store<Dim, Real>& bodies,
                            const world_settings<Dim, Real>& settings,
                            const vec<Dim, Real>& target) {
  const auto arm = [&](index cell) {
    return vec_cast<double>((soft.cells[cell].rest - (target - soft.made.origin)) /
                            soft.made.spacing);
  };
  vec<Dim, double> tilt;
  const auto weight = [&](index cell) {
    return dot(tilt, arm(cell)) + square_root(1 + squared(dot(tilt, arm(cell))));
  };
  for (int round = 0; round < 32; ++round) {
    double before = 0;
    double after = 0;
    double lightest = 1;
    vec<Dim, double> moment;
    symmetric<Dim, double> slope;
    soft.each_cell(piece, [&](index cell) {
      const double mass = static_cast<double>(soft.cells[cell].mass) * weight(cell);
      before += static_cast<double>(soft.cells[cell].mass);
      after += mass;
      lightest = minimum(lightest, weight(cell));
      moment += arm(cell) * mass;
      slope = slope + outer(arm(cell)) * (mass / square_root(1 + squared(dot(tilt, arm(cell)))));
    });
    if (length(moment) < 1e-3 * after && lightest * before > after / 50) {
      soft.each_cell(piece, [&](index cell) {
        soft.set_mass(
            cell, soft.cells[cell].mass * static_cast<Real>(weight(cell) * before / after), bodies);
      });
      tune_component(soft, piece, bodies, settings);
      soft.sum_components();
      return {};
    }
    tilt -= solve(plus_identity(slope, 1e-6 * after), moment);
  }
  return error{error_code::bad_value, "the centre of mass must lie well within the body"};
}

/// From a joint's first cell to its second, at rest and undented.
template <int Dim, class Real>
vec<Dim, Real> made_line(const lattice_instance<Dim, Real>& soft, const link<Real>& joint) {
  const instance_cell<Dim, Real>& a = soft.cells[soft.cell_at(joint.a)];
  const instance_cell<Dim, Real>& b = soft.cells[soft.cell_at(joint.b)];
  return times(b.rest - a.rest, (a.scale + b.scale) / 2);
}

/// Gives a joint a new rest length, and moves a pin's anchors by `move(anchors)`.
template <int Dim, class Real, class Move>
void reshape_joint(lattice_instance<Dim, Real>& soft, index id, Real rest_length, Move move) {
  soft.joints.links[id].rest_length = rest_length;
  soft.joints.springs.edit(id, [&](spring_row<Dim, Real>& row) { row.rest_length = rest_length; });
  soft.joints.pins.edit(id, [&](pin_row<Dim, Real>& row) { move(row.anchor); });
}

/// Dents keep their share.
template <int Dim, class Real, class Inside>
status change_scale(lattice_instance<Dim, Real>& soft, index piece,
                    buffer<vec<Dim, Real>>& old_scales, const vec<Dim, Real>& scale,
                    Inside inside) {
  if (!old_scales.resize(maximum(old_scales.size(), soft.cells.size()))) return no_memory;
  soft.each_cell(piece, [&](index cell) {
    old_scales[cell] = soft.cells[cell].scale;
    if (inside(soft.made.origin + soft.cells[cell].rest)) soft.cells[cell].scale = scale;
  });
  soft.each_joint(piece, [&](index id) {
    link<Real>& joint = soft.joints.links[id];
    const index a = soft.cell_at(joint.a);
    const index b = soft.cell_at(joint.b);
    vec<Dim, Real> growth = soft.cells[a].scale + soft.cells[b].scale;
    for (int k = 0; k < Dim; ++k) growth[k] /= old_scales[a][k] + old_scales[b][k];
    const Real distance = length(made_line(soft, joint));
    reshape_joint(soft, id, joint.rest_length * distance / joint.made_distance,
                  [&](anchors<Dim, Real>& anchor) {
                    anchor = {times(anchor.on_a, growth), times(anchor.on_b, growth)};
                  });
    joint.made_distance = distance;
    soft.joints.tethers.edit(id, [&](tether_row<Dim, Real>& row) {
      row.longest = distance * soft.material_of(id).length_ratio;
    });
  });
  rest_simplices(soft, piece);
  measure_growth(soft, piece);
  soft.box = inflated(
      soft.box, soft.surface_reach *
                    maximum(soft.components[piece].summary.growth - soft.summary.growth, Real(0)));
  soft.sum_components();
  soft.scan.stretch = 0;
  ++soft.edition;
  return {};
}

/// Takes each dent `share` of the way back.
template <int Dim, class Real>
void heal_dents(lattice_instance<Dim, Real>& soft, index piece, Real share) {
  soft.each_joint(piece, [&](index id) {
    const link<Real>& joint = soft.joints.links[id];
    const Real made = soft.joints.made_length(joint, soft.material_of(id));
    const vec<Dim, Real> half = made_line(soft, joint) / 2;
    soft.joints.links[id].plastic_strain *= 1 - share;
    reshape_joint(soft, id, made + (joint.rest_length - made) * (1 - share),
                  [&](anchors<Dim, Real>& anchor) {
                    anchor = {half + (anchor.on_a - half) * (1 - share),
                              (anchor.on_b + half) * (1 - share) - half};
                  });
  });
}

}  // namespace jounce::inline JOUNCE_ISA::detail
