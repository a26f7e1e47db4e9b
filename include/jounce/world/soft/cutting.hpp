/// \file
/// Damage that the user deals: cuts and holes.
#pragma once

#include <array>

#include <jounce/world/soft/tearing.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A plane, or the part of one within a segment (2D) or triangle (3D).
template <int Dim, class Real>
struct blade {
  std::array<vec<Dim, Real>, Dim> corners{};
  vec<Dim, Real> normal{};
  bool endless = false;

  static blade through(const std::array<vec<Dim, Real>, Dim>& p) {
    if constexpr (Dim == 2)
      return {p, tangents(normalized(p[1] - p[0]))[0]};
    else
      return {p, normalized(cross(p[1] - p[0], p[2] - p[0]))};
  }

  /// Whether it may pass through a box.
  [[nodiscard]] bool meets(const bounds<Dim, Real>& box) const {
    bounds<Dim, Real> own;
    for (const vec<Dim, Real>& corner : corners) own = merged(own, corner);
    const Real height = dot((box.lower + box.upper) / 2 - corners[0], normal);
    return absolute(height) <= dot((box.upper - box.lower) / 2, absolute(normal)) &&
           (endless || overlap(own, box));
  }

  /// For a point of its plane.
  [[nodiscard]] bool holds(const vec<Dim, Real>& point) const {
    if (endless) return true;
    if constexpr (Dim == 2) {
      return dot(point - corners[0], point - corners[1]) <= 0;
    } else {
      const auto within = [&](index i) {
        return dot(cross(corners[(i + 1) % 3] - corners[i], point - corners[i]), normal) >= 0;
      };
      return within(0) && within(1) && within(2);
    }
  }
};

template <int Dim, class Real>
status validate(const blade<Dim, Real>& edge) {
  bool finite = true;
  for (const vec<Dim, Real>& corner : edge.corners) finite = finite && is_point(corner);
  return require(
      {{finite, "a cut's points must be finite and within limits::distance"},
       {is_direction(edge.normal), "a cut needs distinct points, or a normal that is not zero"}});
}

/// Calls `visit(cell)` for the living cells of one piece of an instance, or with no_index of all.
template <int Dim, class Real, class Visit>
void each_cell_in(const lattice_instance<Dim, Real>& soft, index piece, Visit visit) {
  for (index cell = 0; cell < soft.cells.size(); ++cell) {
    const index own = soft.cells[cell].piece;
    if (own != no_index && (piece == no_index || own == piece)) visit(cell);
  }
}

/// A way to deal damage says which boxes it `meets`, and can be dealt to a target. That gives how
/// many items it harmed. This one severs each joint whose line of centres passes through a blade,
/// and leaves a flat face on every piece that it passes.
template <int Dim, class Real>
struct cut {
  blade<Dim, Real> edge;
  const world_settings<Dim, Real>& settings;

  [[nodiscard]] bool meets(const bounds<Dim, Real>& box) const { return edge.meets(box); }

  result<std::uint32_t> deal(soft_body_set<Dim, Real>& set, body_store<Dim, Real>& bodies,
                             event_queues<Dim, Real>& events, soft_body_entry target) const {
    lattice_instance<Dim, Real>& soft = set.instances[target.instance];
    buffer<index>& joints = set.scratch.chosen;
    buffer<cut_face<Dim, Real>>& faces = set.scratch.cut_faces;
    joints.clear();
    faces.clear();
    buffer<Real>& fills = set.scratch.fills;
    fills.clear();
    bool complete = true;
    const auto is_noted = [&](index piece) { return piece < fills.size() && fills[piece] > 0; };
    each_cell_in(soft, target.piece, [&](index cell) {
      const index piece = soft.cells[cell].piece;
      const index earlier = joints.size();
      each_crossed_joint(soft, bodies, cell,
                         [&](index joint) { complete = complete && joints.push(joint); });
      if (is_noted(piece) || (joints.size() == earlier && !shaves(soft, bodies, cell))) return;
      complete = complete && fills.resize(soft.components.size());
      if (complete) fills[piece] = static_cast<Real>(fill_of(soft, piece));
    });
    if (complete && fills.empty()) return 0U;

    each_cell_in(soft, target.piece, [&](index cell) {
      if (is_noted(soft.cells[cell].piece) && is_passed(soft, bodies, cell))
        complete = complete && faces.push(face_at(soft, bodies, cell));
    });
    tear<Dim, Real> damage(set, bodies, events, target.instance, faces.view());
    if (!complete || !damage.reserve(joints.size()) || !fills.reserve(fills.size() + joints.size()))
      return no_memory;
    for (cut_face<Dim, Real>& face : faces) {
      const auto is_parted = [&](index a, index b) { return parts(soft, bodies, a, b); };
      face.surface = append_surfels(soft, hull_builder(soft, face.cell).cut(face, is_parted));
    }
    for (const index joint : joints) {
      const Real fill = fills[soft.cells[soft.cell_at(soft.joints.links[joint].a)].piece];
      damage.sever(joint);
      if (fills.size() < soft.components.size()) fills.push_reserved(fill);
    }
    damage.finish([&] {
      if (!soft.made.is_block && !joints.empty()) share_mass(soft, bodies, settings, fills);
    });
    return joints.size();
  }

 private:
  /// The offset sends a whole row of cells that lies on the blade to one side.
  Real height_of(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                 index cell) const {
    return dot(bodies.position(soft.slot(cell)) - edge.corners[0], edge.normal) -
           soft.made.spacing / 500;
  }

  /// Whether the line from a cell to another passes through the blade.
  bool parts(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
             index cell, index other) const {
    const Real from = height_of(soft, bodies, cell);
    const Real to = other == no_index ? from : height_of(soft, bodies, other);
    return (from > 0) != (to > 0) &&
           edge.holds(bodies.position(soft.slot(cell)) +
                      bodies.between(soft.slot(cell), soft.slot(other)) * (from / (from - to)));
  }

  template <class Visit>
  void each_crossed_joint(const lattice_instance<Dim, Real>& soft,
                          const body_store<Dim, Real>& bodies, index cell, Visit visit) const {
    const Real above = height_of(soft, bodies, cell);
    if (above <= 0) return;
    // From afar, long joints are left to go when the paths that they span are cut.
    for (const bond& each :
         above > 8 * soft.radius_of(cell) ? soft.neighbours(cell) : soft.bonds[cell]) {
      if (parts(soft, bodies, cell, each.cell)) visit(each.joint);
    }
  }

  /// Whether the blade parts a cell from a neighbour, or comes within its reach.
  bool is_passed(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                 index cell) const {
    if (absolute(height_of(soft, bodies, cell)) > 8 * soft.radius_of(cell)) return false;
    for (const bond& each : soft.neighbours(cell)) {
      if (parts(soft, bodies, cell, each.cell)) return true;
    }
    return is_in_reach(soft, bodies, cell);
  }

  bool is_in_reach(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                   index cell) const {
    if (is_ball(soft.cells[cell].surface)) return false;
    // It can share a wall with a cell at twice its reach. A cube's corner is 0.87 from its centre.
    const Real reach =
        maximum(2 * soft.cells[cell].surface.reach, soft.made.spacing * number<Real>(0.87));
    const Real height = height_of(soft, bodies, cell);
    return absolute(height) < reach * soft.growth_of(cell) &&
           edge.holds(bodies.position(soft.slot(cell)) - edge.normal * height);
  }

  /// Whether it takes enough off a cell's hull to matter. Passing again the same way does not.
  bool shaves(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
              index cell) const {
    return soft.cells[cell].surface.count > 0 && is_in_reach(soft, bodies, cell) &&
           hull_builder(soft, cell).height_over(face_at(soft, bodies, cell)) >
               tiling::cell_hull<Dim>::tolerance / 2;
  }

  /// A plane n . x = d of the world is (F^T n) . x = d at rest.
  cut_face<Dim, Real> face_at(const lattice_instance<Dim, Real>& soft,
                              const body_store<Dim, Real>& bodies, index cell) const {
    const Real height = height_of(soft, bodies, cell);
    const linear_map<Dim, Real> map = deformation_at(soft, bodies, cell);
    const vec<Dim, Real> outward = height > 0 ? -edge.normal : edge.normal;
    vec<Dim, Real> normal;
    for (int axis = 0; axis < Dim; ++axis) normal[axis] = dot(map[axis], outward);
    return {cell, normalized(normal), absolute(height) * inverse_or_zero(length(normal))};
  }
};

/// Removes the cells whose centres are in a ball.
template <int Dim, class Real>
struct hole_punch {
  vec<Dim, Real> centre;
  Real radius;

  [[nodiscard]] bool meets(const bounds<Dim, Real>& box) const {
    return overlap(bounds_around(centre, radius), box);
  }

  result<std::uint32_t> deal(soft_body_set<Dim, Real>& set, body_store<Dim, Real>& bodies,
                             event_queues<Dim, Real>& events, soft_body_entry target) const {
    const lattice_instance<Dim, Real>& soft = set.instances[target.instance];
    buffer<index>& cells = set.scratch.chosen;
    cells.clear();
    bool complete = true;
    each_cell_in(soft, target.piece, [&](index cell) {
      const vec<Dim, Real> offset = bodies.position(soft.slot(cell)) - centre;
      complete = complete && (dot(offset, offset) > radius * radius || cells.push(cell));
    });
    if (complete && cells.empty()) return 0U;
    tear<Dim, Real> damage(set, bodies, events, target.instance);
    if (!complete || !damage.reserve(cells.size() * 6 * (Dim - 1))) return no_memory;
    for (const index cell : cells) damage.remove_cell(cell);
    damage.finish();
    return cells.size();
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
