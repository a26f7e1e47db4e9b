/// \file
/// A contact as it is found and reported, and the row that is made from it.
#pragma once

#include <jounce/solver/bodies.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Of a one-way surface.
enum class one_way_side : std::uint8_t { none, solid, open };

/// Where a sphere of body b meets, or is about to meet, a surface of body a.
template <int Dim, class Real>
struct contact_point {
  index a = ground_slot;
  index b = ground_slot;
  index probe = 0;           ///< Which of b's spheres.
  vec<Dim, Real> normal{};   ///< From a to b.
  vec<Dim, Real> lever_a{};  ///< From each centre of mass to where the impulse acts.
  vec<Dim, Real> lever_b{};
  Real gap = 0;
  Real radius = 0;  ///< Of the sphere, or of the cell that it is on.
  Real slop = 0;    ///< Overlap that is left alone, so that a resting contact stays closed.
  Real friction = 0;
  Real restitution = 0;
  vec<Dim, Real> belt{};  ///< The velocity of a's surface over b's, from conveyors.
  /// For two cells of one piece that meet as balls, the distance between their centres when they
  /// touch. Otherwise 0.
  Real self_distance = 0;
  bool is_self = false;  ///< Between two cells of one piece.
  /// One of the two is under the other's surface, so a push would hold it in. `normal` is then the
  /// way out. See world/collide/tangles.hpp.
  bool is_inverted = false;
  bool is_skewered = false;  ///< See world/collide/skewers.hpp.
  bool is_support = false;   ///< Between two host bodies: the host will apply it itself.
  one_way_side side = one_way_side::none;
  bool reports = false;  ///< A surface has report_touches.

  Real approach = 0;         ///< Closing speed as the step began.
  vec<Dim, Real> impulse{};  ///< On b in the last substep, for the next step's warm start.
  Real substep = 0;          ///< The length of that substep.
  vec<Dim, Real> total{};    ///< On b over the step.
  vec<Dim, Real> load{};     ///< The force on b, in which a short step counts for little.
  /// While it is found, its batch * width + lane. Once it is solved, another of b's contacts.
  index link = no_index;

  /// The slots that take its impulses: a and b, or their frames. And from those to a and b.
  index taker_a = ground_slot;
  index taker_b = ground_slot;
  vec<Dim, Real> offset_a{};
  vec<Dim, Real> offset_b{};

  [[nodiscard]] Real closing_speed(const body_store<Dim, Real>& bodies) const {
    return dot(velocity_at(bodies.velocity(a), lever_a) - velocity_at(bodies.velocity(b), lever_b),
               normal);
  }
  [[nodiscard]] bool is_on_frame() const { return taker_a != a || taker_b != b; }
  [[nodiscard]] axis<Dim, Real> axis_along(const vec<Dim, Real>& direction,
                                           const body_store<Dim, Real>& bodies) const {
    return bodies.axis_between(taker_a, taker_b, lever_a + offset_a, lever_b + offset_b, direction);
  }

  /// Whether the user is told of it, once it is solved.
  [[nodiscard]] bool is_reported(const body_store<Dim, Real>& bodies) const {
    return !is_support && dot(total, normal) > 0 && !is_stale(bodies);
  }
  [[nodiscard]] bool is_stale(const body_store<Dim, Real>& bodies) const {
    return bodies.was_released(a) || bodies.was_released(b);
  }
};

/// `warm` is its warm start.
template <int Dim, class Real>
contact_row<Dim, Real> make_row(const contact_point<Dim, Real>& p, const vec<Dim, Real>& warm,
                                const body_store<Dim, Real>& bodies) {
  const mover<Dim, Real>& a = bodies.movers[p.taker_a].value;
  const mover<Dim, Real>& b = bodies.movers[p.taker_b].value;
  const auto across = tangents(p.normal);
  // Between rigid bodies even a dead impact counts as a bounce, so that it is not given twice.
  const Real least =
      bodies.is_free_cell(p.taker_a) || bodies.is_free_cell(p.taker_b) ? 0 : number<Real>(1e-9);
  contact_row<Dim, Real> row{
      .gap = p.gap, .friction = p.friction, .restitution = maximum(p.restitution, least)};
  Real slide_response = 0;
  JOUNCE_UNROLL
  for (index k = 0; k < Dim; ++k) {
    const vec<Dim, Real> direction = k == 0 ? p.normal : across[k - 1];
    row.axes[k] = p.axis_along(direction, bodies);
    if (k > 0) slide_response = maximum(slide_response, row.axes[k].response(a, b));
  }
  row.belt = row.in_own_axes(p.belt);
  row.impulse = row.in_own_axes(warm);
  row.normal_mass = inverse_or_zero(row.axes[0].response(a, b));
  row.tangent_mass = inverse_or_zero(slide_response);
  return row;
}

}  // namespace jounce::inline JOUNCE_ISA::detail
