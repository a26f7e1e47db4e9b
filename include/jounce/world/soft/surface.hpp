/// \file
/// Where the surface of a lattice instance is now. Each cell's surfels follow the deformation that
/// its neighbours show, as the skin does. Points here are measured from the cell's centre, in
/// world axes. Derivation: docs/math/surface.md.
#pragma once

#include <array>
#include <optional>
#include <span>

#include <jounce/lattice/boundary.hpp>
#include <jounce/math/linear_map.hpp>
#include <jounce/world/soft/cluster.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
JOUNCE_INLINE rotation<Dim, Real> turn_of(const lattice_instance<Dim, Real>& soft,
                                          const body_store<Dim, Real>& bodies, index cell) {
  return soft.cells_turn() ? bodies.poses[soft.slot(cell)].value.rotation
                           : cell_pose(soft, bodies, cell, Real(0)).rotation;
}

/// From the cell's own axes to the world's.
template <int Dim, class Real>
JOUNCE_INLINE linear_map<Dim, Real> deformation_at(const lattice_instance<Dim, Real>& soft,
                                                   const body_store<Dim, Real>& bodies,
                                                   index cell) {
  const instance_cell<Dim, Real>& own = soft.cells[cell];
  const vec<Dim, Real>& here = bodies.poses[soft.slot(cell)].value.position;
  deformation_fit<Dim, Real> fit(linear_map<Dim, Real>::of(turn_of(soft, bodies, cell), own.scale));
  const Real per_spacing = 1 / soft.made.spacing;
  for (const bond& each : soft.neighbours(cell)) {
    if (each.cell != no_index)
      fit.add((soft.cells[each.cell].rest - own.rest) * per_spacing,
              (bodies.poses[soft.slot(each.cell)].value.position - here) * per_spacing);
  }
  return fit.best(fitting_slack<Real>(own.is_thin));
}

/// Of a deformation F, without its turn: U - I for U^2 = F^T F, by a step of Heron's rule from the
/// mean stretch. Its norm is held to 0.8, so that no surface turns inside out.
template <int Dim, class Real>
JOUNCE_INLINE linear_map<Dim, Real> strain_of(const linear_map<Dim, Real>& map) {
  Real mean = number<Real>(1e-6);
  for (int i = 0; i < Dim; ++i) mean += dot(map[i], map[i]) / Dim;
  mean = square_root(mean);
  linear_map<Dim, Real> strain;
  for (int i = 0; i < Dim; ++i) {
    for (int j = 0; j < Dim; ++j) strain[i][j] = dot(map[i], map[j]) / (2 * mean);
    strain[i][i] += mean / 2 - 1;
  }
  return strain * minimum(number<Real>(0.8) * inverse_or_zero(strain.norm()), Real(1));
}

/// After a step. Within one, the surface is rigid with its cell, so contacts do no work that is not
/// accounted for. If it then took up all its strain at once, it would overshoot and never rest. So
/// it follows over a twentieth of a second, and lets be what is under 0.04.
template <int Dim, class Real>
void follow_strain(lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                   Real step) {
  const Real share = 20 * step / (1 + 20 * step);
  prefetch(soft.cells.view());
  prefetch(soft.bonds.all());
  for (index cell = 0; cell < soft.cells.size(); ++cell) {
    instance_cell<Dim, Real>& own = soft.cells[cell];
    if (own.surface.count == 0 || own.piece == no_index) continue;
    linear_map<Dim, Real> map = deformation_at(soft, bodies, cell);
    for (int axis = 0; axis < Dim; ++axis) map[axis] = map[axis] / own.scale[axis];
    const linear_map<Dim, Real> change = strain_of(map) + own.strain * Real(-1);
    const Real size = change.norm();
    if (size > number<Real>(0.04))
      own.strain = own.strain + change * (share * (1 - number<Real>(0.04) / size));
  }
}

/// Calls `take(surfel)` for each of a cell's, as it is now, and gives their reach.
template <int Dim, class Real, class Take>
JOUNCE_INLINE Real place_surfels(const lattice_instance<Dim, Real>& soft,
                                 const body_store<Dim, Real>& bodies, index cell, Take take) {
  const rotation<Dim, Real> turn = turn_of(soft, bodies, cell);
  linear_map<Dim, Real> map = soft.cells[cell].strain;
  JOUNCE_UNROLL
  for (int axis = 0; axis < Dim; ++axis) {
    map[axis][axis] += 1;
    map[axis] = turn * map[axis] * soft.cells[cell].scale[axis];
  }
  const linear_map<Dim, Real> cofactors = map.cofactors();
  vec<Dim, Real> stretches;
  for (int axis = 0; axis < Dim; ++axis) stretches[axis] = length(map[axis]);
  const Real least_stretch = tiling::least(stretches);
  bool is_nearest = true;
  for (surfel<Dim, Real> each : soft.surfels_of(cell)) {
    const vec<Dim, Real> area = cofactors * each.normal;
    const Real per_area = inverse_or_zero(length(area));
    each.point = map * each.point;
    each.normal = area * per_area;
    // The others must not bulge out of a hull that is squeezed across them.
    each.radius *=
        minimum(dot(cofactors[0], map[0]) * per_area, is_nearest ? never<Real> : least_stretch);
    each.curvature /= soft.growth_of(cell);
    // Its probe must go on holding the centre, however the cell is sheared.
    if (std::exchange(is_nearest, false)) each.point = each.normal * dot(each.point, each.normal);
    take(each);
  }
  Real reach = soft.cells[cell].surface.reach * -tiling::least(-stretches);
  // Where it is pulled far from a neighbour, their faces still meet.
  for (const bond& each :
       soft.cells[cell].strained ? soft.neighbours(cell) : std::span<const bond>()) {
    if (each.cell != no_index)
      reach = maximum(
          reach, length(bodies.between(soft.slot(cell), soft.slot(each.cell))) * number<Real>(0.7));
  }
  return reach;
}

/// Of a cell with no surfels. One that is buried must stay so when the body is squeezed.
template <int Dim, class Real>
Real ball_radius_of(const lattice_instance<Dim, Real>& soft, index cell) {
  return soft.radius_of(cell) *
         (soft.cells[cell].surface.reach > 0 || soft.surfels.empty() ? Real(1) : number<Real>(0.6));
}

/// Holds a cell's surface, however it is deformed.
template <int Dim, class Real>
Real bounding_radius_of(const lattice_instance<Dim, Real>& soft, index cell) {
  const vec<Dim, Real>& scale = soft.cells[cell].scale;
  return maximum(soft.cells[cell].surface.reach * number<Real>(1.8), soft.made.radius) *
         -tiling::least(-scale);
}

/// Calls `visit(centre, radius)` for each ball that stands for a cell, in the world's coordinates.
template <int Dim, class Real, class Visit>
void each_ball_of(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                  index cell, Visit visit) {
  const vec<Dim, Real> centre = bodies.position(soft.slot(cell));
  if (soft.cells[cell].surface.count == 0) return visit(centre, ball_radius_of(soft, cell));
  place_surfels(soft, bodies, cell, [&](const surfel<Dim, Real>& each) {
    if (each.radius > 0) visit(centre + each.probe_centre(), each.radius);
  });
}

/// Away from a cell's inner neighbours. Zero if it has none: a thin part has two outsides.
template <int Dim, class Real>
vec<Dim, Real> outward_at(const lattice_instance<Dim, Real>& soft,
                          const body_store<Dim, Real>& bodies, index slot) {
  const index cell = soft.cell_at(slot);
  if (!soft.cells[cell].on_edge) return {};
  vec<Dim, Real> sum;
  for (const bond& each : soft.neighbours(cell)) {
    if (each.cell != no_index && !soft.cells[each.cell].on_edge)
      sum += bodies.poses[slot].value.position - bodies.poses[soft.slot(each.cell)].value.position;
  }
  return sum;
}

/// Whether something in the unit `direction` from a cell is under its surface.
template <int Dim, class Real>
bool is_behind(const vec<Dim, Real>& outward, const vec<Dim, Real>& direction) {
  const Real height = dot(outward, direction);
  return height < 0 && 16 * height * height > dot(outward, outward);
}

/// A spike between two cells is held by both: see cell_faces::owns.
inline constexpr double spike_share = 0.8;

/// Where a moving point comes to a face.
template <int Dim, class Real>
struct face_meeting {
  vec<Dim, Real> point{};
  vec<Dim, Real> normal{};
  Real gap = 0;  ///< From the point's start to the face's plane there.
};

/// One cell's surfels, as they have been placed.
template <int Dim, class Real>
struct cell_faces {
  using vector = vec<Dim, Real>;

  const lattice_instance<Dim, Real>& soft;
  const body_store<Dim, Real>& bodies;
  index cell;
  std::span<const surfel<Dim, Real>> surfels;
  Real reach;

  /// Of a point over the hull: below 0 inside.
  [[nodiscard]] Real height_of(const vector& at) const {
    Real height = -never<Real>;
    for (const surfel<Dim, Real>& each : surfels) {
      if (each.is_face) height = maximum(height, each.height_of(at));
    }
    return height;
  }

  /// Whether a point of a face is this cell's and not a neighbour's. It has this `share` of the way
  /// to each, so they overlap.
  [[nodiscard]] bool owns(const vector& at, Real share = number<Real>(0.6)) const {
    if (dot(at, at) > squared(reach + soft.made.spacing / 4)) return false;
    const vector& centre = bodies.poses[soft.slot(cell)].value.position;
    bool is_beyond = false;  // Found without branches, which would be mispredicted.
    for (const bond& each : soft.neighbours(cell)) {
      const index other = each.cell == no_index ? cell : each.cell;
      const vector way = bodies.poses[soft.slot(other)].value.position - centre;
      is_beyond |= both(soft.cells[other].surface.count > 0, dot(at, way) > share * dot(way, way));
    }
    return !is_beyond;
  }

  /// For a point that goes along `path`, if it comes within `skin` of the hull. Of the faces that
  /// it starts outside, it meets the one that it sinks into least: one that it only slides along
  /// beats the next one round a corner.
  [[nodiscard]] JOUNCE_INLINE std::optional<face_meeting<Dim, Real>> meet(
      const vector& from, const vector& path, Real skin, Real share = number<Real>(0.6)) const {
    const Real outside = surfels.size() == 1
                             ? -never<Real>
                             : minimum(height_of(from), Real(0)) - soft.made.spacing / 16;
    const surfel<Dim, Real>* best = surfels.data();
    Real start = 0;
    Real lowest = -never<Real>;
    for (const surfel<Dim, Real>& each : surfels) {
      if (!each.is_face) break;
      const Real height = each.height_of(from);
      const Real least = height + minimum(dot(path, each.normal), Real(0));
      if (least > skin) return std::nullopt;
      if (height < outside || least <= lowest) continue;
      best = &each;
      start = height;
      lowest = least;
    }
    const vector arrival = start > 0 && lowest < start
                               ? from + path * minimum(start / (start - lowest), Real(1))
                               : from;
    const vector normal = best->normal_under(arrival);
    const vector foot = arrival - normal * best->height_of(arrival);
    if (!owns(foot, share)) return std::nullopt;
    return face_meeting<Dim, Real>{foot, normal, dot(from - foot, normal)};
  }

  /// A probe inside the hull, against a point that has been met. It reaches past the point if that
  /// is under the surface.
  [[nodiscard]] surfel<Dim, Real> probe_at(const face_meeting<Dim, Real>& met) const {
    const Real radius = minimum(soft.radius_of(cell) / 4, surfels[0].radius);
    surfel<Dim, Real> made{met.point, met.normal, radius - minimum(met.gap, Real(0))};
    for (const surfel<Dim, Real>& each : surfels) {
      if (each.is_face && dot(each.normal, met.normal) < number<Real>(0.9))
        made.point -= each.normal * maximum(each.height_of(made.probe_centre()) + radius, Real(0));
    }
    return made;
  }
};

/// Calls `visit(cell_faces)`, if the cell has any.
template <int Dim, class Real, class Visit>
void with_faces_of(const lattice_instance<Dim, Real>& soft, const body_store<Dim, Real>& bodies,
                   index cell, Visit visit) {
  if (soft.cells[cell].surface.count == 0) return;
  std::array<surfel<Dim, Real>, most_surfels<Dim>> placed;
  index count = 0;
  const Real reach = place_surfels(soft, bodies, cell,
                                   [&](const surfel<Dim, Real>& each) { placed[count++] = each; });
  visit(cell_faces<Dim, Real>{soft, bodies, cell, {placed.data(), count}, reach});
}

}  // namespace jounce::inline JOUNCE_ISA::detail
