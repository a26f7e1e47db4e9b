/// \file
/// Queries about a soft body.
#pragma once

#include <jounce/world/reference.hpp>
#include <jounce/world/soft/surface.hpp>

namespace jounce::inline JOUNCE_ISA {

/// One cell of a soft body, in world axes.
template <int Dim, class Real>
struct cell_state {
  std::uint32_t index = 0;  ///< In the lattice. It never changes, whichever piece the cell is in.
  vec<Dim, Real> position{};
  jounce::rotation<Dim, Real> rotation{};
  vec<Dim, Real> velocity{};
  angular<Dim, Real> spin{};
  Real mass = 0;
  Real radius = 0;
  bool on_edge = false;  ///< It was made there, or has lost a neighbour.
};

/// A joint between two cells.
template <int Dim, class Real>
struct joint_state {
  std::uint32_t cell_a = 0;
  std::uint32_t cell_b = 0;
  std::uint32_t hops = 1;
  vec<Dim, Real> from{};  ///< The centre of a.
  vec<Dim, Real> to{};
  Real strain = 0;  ///< Length over rest length, less 1: below 0 when squeezed.
  Real dent = 0;    ///< The share of its rest length that it has lost by yielding.
};

namespace detail {

template <int Dim, class Real>
joint_state<Dim, Real> state_of_joint(const lattice_instance<Dim, Real>& soft,
                                      const body_store<Dim, Real>& bodies, index id) {
  const link<Real>& joint = soft.joints.links[id];
  const Real made = soft.joints.made_length(joint, soft.material_of(id));
  return {soft.cells[soft.cell_at(joint.a)].source,
          soft.cells[soft.cell_at(joint.b)].source,
          joint.hops,
          bodies.position(joint.a),
          bodies.position(joint.b),
          (length(bodies.between(joint.a, joint.b)) - joint.rest_length) *
              inverse_or_zero(joint.rest_length),
          (made - joint.rest_length) * inverse_or_zero(made)};
}

}  // namespace detail

/// The queries of a soft_body_ref. Most take time in proportion to the piece's cells.
template <int Dim, class Real>
class soft_body_view
    : public detail::reference<Dim, Real, soft_body_id, detail::piece_settings<Dim, Real>> {
  using base = detail::reference<Dim, Real, soft_body_id, detail::piece_settings<Dim, Real>>;
  using instance = detail::lattice_instance<Dim, Real>;
  using index = detail::index;

 public:
  using vector = vec<Dim, Real>;

  /// The handle that add_soft_body gave for the body that this is, or is a piece of.
  [[nodiscard]] soft_body_id source() const {
    return look([](const instance& soft, index) { return soft.made.id; });
  }
  /// That of its first joint, if it has several.
  [[nodiscard]] jounce::material<Real> material() const {
    return look([](const instance& soft, index piece) {
      index first = detail::no_index;
      soft.each_joint(piece, [&](index id) { first = detail::minimum(first, id); });
      return first == detail::no_index ? soft.materials[0] : soft.material_of(first);
    });
  }

  [[nodiscard]] std::uint32_t cell_count() const {
    return look([](const instance& soft, index piece) { return soft.components[piece].count; });
  }
  [[nodiscard]] std::uint32_t joint_count() const {
    return look([](const instance& soft, index piece) {
      std::uint32_t count = 0;
      soft.each_joint(piece, [&](index) { ++count; });
      return count;
    });
  }
  [[nodiscard]] bool has_cell(std::uint32_t cell) const {
    return look([&](const instance& soft, index piece) {
      return soft.find_cell(cell) != detail::no_index &&
             soft.cells[soft.find_cell(cell)].piece == piece;
    });
  }
  /// By its index in the lattice. For drawing between fixed steps, `alpha` runs from 0 at the last
  /// step's start to 1 at its end.
  [[nodiscard]] cell_state<Dim, Real> cell(std::uint32_t at, Real alpha = 1) const {
    if (!this->world().noted(validate_cell(at))) return {};
    return look(
        [&](const instance& soft, index) { return state_of(soft, soft.find_cell(at), alpha); });
  }
  /// Calls `visit(cell_state)` for each cell. It must not change the world.
  template <class Visit>
  void each_cell(Visit visit, Real alpha = 1) const {
    look([&](const instance& soft, index piece) {
      soft.each_cell(piece, [&](index at) {
        const cell_state<Dim, Real> state = state_of(soft, at, alpha);
        visit(state);
      });
    });
  }
  /// Calls `visit(joint_state)` for each joint. It must not change the world.
  template <class Visit>
  void each_joint(Visit visit) const {
    look([&](const instance& soft, index piece) {
      soft.each_joint(piece, [&](index id) {
        const joint_state<Dim, Real> state = state_of_joint(soft, bodies(), id);
        visit(state);
      });
    });
  }

  [[nodiscard]] Real mass() const { return whole().mass; }
  /// The centre of mass.
  [[nodiscard]] vector centre() const {
    return look([&](const instance& soft, index) {
      return bodies().origins[soft.range.first].value + whole().centre;
    });
  }
  /// The centre of mass, and the rotation that best fits the cells.
  [[nodiscard]] jounce::pose<Dim, Real> pose() const {
    return look([&](const instance& soft, index piece) {
      const detail::cluster<Dim, Real> c = whole();
      return jounce::pose<Dim, Real>{
          bodies().origins[soft.range.first].value + c.centre,
          best_rotation(soft, bodies(), c, detail::cells_of_component(soft, piece))};
    });
  }
  /// With `spin`, that of a rigid body with the same momentum.
  [[nodiscard]] vector velocity() const { return whole().velocity().linear; }
  [[nodiscard]] angular<Dim, Real> spin() const { return whole().velocity().angular; }
  [[nodiscard]] vector momentum() const { return whole().momentum.linear; }
  /// About the centre of mass.
  [[nodiscard]] angular<Dim, Real> angular_momentum() const { return whole().momentum.angular; }
  [[nodiscard]] Real kinetic_energy() const {
    return look([&](const instance& soft, index piece) {
      Real twice = 0;
      soft.each_cell(piece, [&](index at) {
        const detail::motion<Dim, Real>& v = bodies().velocity(soft.slot(at));
        twice += soft.cells[at].mass *
                 (dot(v.linear, v.linear) + soft.gyration * detail::dot(v.angular, v.angular));
      });
      return twice / 2;
    });
  }

  /// Of its surface.
  [[nodiscard]] jounce::bounds<Dim, Real> bounds() const {
    return look([&](const instance& soft, index piece) {
      jounce::bounds<Dim, Real> box;
      soft.each_cell(piece, [&](index at) {
        each_ball_of(soft, bodies(), at, [&](const vector& centre, Real radius) {
          box = detail::merged(box, detail::bounds_around(centre, radius));
        });
      });
      return box;
    });
  }
  /// The area (2D) or volume (3D) between the centres of its cells, over what it would be at rest.
  [[nodiscard]] Real volume_ratio() const {
    return look([&](const instance& soft, index piece) {
      Real now = 0;
      Real rest = 0;
      each_simplex(soft, piece, [&](const auto& each) {
        now += detail::signed_volume<Dim, Real>(soft.crush.corners_of(each.slots, bodies()));
        rest += each.rest_volume;
      });
      return rest > 0 ? now / rest : 1;
    });
  }
  /// The highest in its holes now. 0 once they are punctured.
  [[nodiscard]] Real pressure() const {
    return look([&](const instance& soft, index piece) {
      Real most = 0;
      for (const detail::cavity<Real>& hole : soft.gas.cavities) {
        if (soft.cells[soft.gas.walls[hole.first]].piece == piece)
          most = detail::maximum(most, pressure_in(soft, hole, bodies()));
      }
      return most;
    });
  }
  /// The greatest stretch or squeeze of any of its joints.
  [[nodiscard]] Real strain() const {
    Real most = 0;
    each_joint([&](const joint_state<Dim, Real>& joint) {
      most = detail::maximum(most, detail::absolute(joint.strain));
    });
    return most;
  }
  /// The greatest joint_state::dent of any of its joints.
  [[nodiscard]] Real dent() const {
    Real most = 0;
    each_joint(
        [&](const joint_state<Dim, Real>& joint) { most = detail::maximum(most, joint.dent); });
    return most;
  }
  /// The share of its cells' joints that have broken.
  [[nodiscard]] Real damage() const {
    return look([&](const instance& soft, index piece) {
      std::size_t made = 0;
      soft.each_cell(piece, [&](index at) { made += soft.bonds[at].size(); });
      return static_cast<Real>(made - std::size_t{2} * joint_count()) *
             detail::inverse_or_zero(static_cast<Real>(made));
    });
  }
  /// Whether, when it was last awake, something held it up on a slope of at most 60 degrees.
  [[nodiscard]] bool grounded() const {
    return look([](const instance& soft, index piece) { return soft.components[piece].grounded; });
  }
  [[nodiscard]] bool asleep() const {
    return look([](const instance& soft, index) { return soft.sleep.asleep(); });
  }
  /// Whether it is the mirror image of what it was made as. Its skin is then wound the other way.
  [[nodiscard]] bool mirrored() const {
    return look([](const instance& soft, index piece) {
      return soft.cells[soft.components[piece].first].mirrored;
    });
  }
  /// Whether it is less firm than was asked, because the substep rate allows no more.
  [[nodiscard]] bool firmness_is_capped() const {
    return look(
        [](const instance& soft, index) { return soft.summary.capped && !soft.needs_frames(); });
  }

 protected:
  using base::bodies;

  soft_body_view(detail::world_state<Dim, Real>& s, soft_body_id id, detail::access mode)
      : base(s, s.bodies.soft_bodies.handles, id, detail::stale_soft_body, mode) {}

  template <class Query>
  auto look(Query query) const {
    return this->ask([&](const detail::soft_body_entry& where) {
      return query(bodies().instance(where.instance), where.piece);
    });
  }

  [[nodiscard]] detail::cluster<Dim, Real> whole() const {
    return look([&](const instance& soft, index piece) {
      return measure(soft, bodies(), detail::cells_of_component(soft, piece));
    });
  }
  [[nodiscard]] status validate_cell(std::uint32_t at) const {
    if (!*this) return this->admitted();
    return detail::require({{has_cell(at), "cell is not one of this soft body's"}});
  }

 private:
  [[nodiscard]] cell_state<Dim, Real> state_of(const instance& soft, index at, Real alpha) const {
    const jounce::pose<Dim, Real> where = cell_pose(soft, bodies(), at, detail::lag_of(alpha));
    const detail::motion<Dim, Real>& v = bodies().velocity(soft.slot(at));
    return {soft.cells[at].source, where.position,     where.rotation,        v.linear, v.angular,
            soft.cells[at].mass,   soft.radius_of(at), soft.cells[at].on_edge};
  }
};

}  // namespace jounce::inline JOUNCE_ISA
