/// \file
/// Turns a piece into its mirror image along its own x axis: its rest shape, its dents and its
/// present pose alike, so that no joint's strain changes.
#pragma once

#include <jounce/world/soft/building.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Its momentum stays.
template <int Dim, class Real>
void mirror_piece(lattice_instance<Dim, Real>& soft, body_store<Dim, Real>& bodies, index piece) {
  soft.release();
  const cluster<Dim, Real> c = measure(soft, bodies, cells_of_component(soft, piece));
  const rotation<Dim, Real> turn = best_rotation(soft, bodies, c, cells_of_component(soft, piece));
  const auto flip = [&](const vec<Dim, Real>& v) { return turn * reflected(inverse(turn) * v); };
  const auto flip_axis = [&](angular<Dim, Real> axis) {
    if constexpr (Dim == 3) axis = flip(axis);
    return -axis;
  };
  const vec<Dim, Real> drift = c.velocity().linear;
  soft.each_cell(piece, [&](index cell) {
    soft.cells[cell].rest = reflected(soft.cells[cell].rest);
    soft.cells[cell].mirrored = !soft.cells[cell].mirrored;
    linear_map<Dim, Real>& strain = soft.cells[cell].strain;
    for (int axis = 0; axis < Dim; ++axis)
      strain[axis] = reflected(axis == 0 ? -strain[axis] : strain[axis]);
    for (index i = 0; i < soft.cells[cell].surface.count; ++i) {
      surfel<Dim, Real>& each = soft.surfels[soft.cells[cell].surface.first + i];
      each.point = reflected(each.point);
      each.normal = reflected(each.normal);
    }
    pose<Dim, Real>& where = bodies.poses[soft.slot(cell)].value;
    where = {c.centre + flip(where.position - c.centre),
             rotation<Dim, Real>::by(flip_axis(angle_of(where.rotation * inverse(turn)))) * turn};
    motion<Dim, Real>& v = bodies.velocity(soft.slot(cell));
    v = {drift + flip(v.linear - drift), flip_axis(v.angular)};
  });
  soft.each_joint(piece, [&](index id) {
    soft.joints.each_kind([&](auto& rows) {
      rows.edit(id, [&](auto& row) {
        row.accumulated = {flip(row.accumulated.linear), flip_axis(row.accumulated.about_a),
                           flip_axis(row.accumulated.about_b)};
      });
    });
    soft.joints.pins.edit(id, [](pin_row<Dim, Real>& row) {
      row.anchor = {reflected(row.anchor.on_a), reflected(row.anchor.on_b)};
    });
  });
  each_simplex(soft, piece, [](auto& each) { std::swap(each.slots[1], each.slots[2]); });
  mirror_cavities(soft, piece);
  soft.measure_box(bodies);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
