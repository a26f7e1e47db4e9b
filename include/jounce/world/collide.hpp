/// \file
/// Finds contacts among the world's own bodies.
#pragma once

#include <algorithm>

#include <jounce/world/probes.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The first slot of what collides on this slot's behalf.
template <int Dim, class Real>
index first_slot_of(const scene<Dim, Real>& s, index slot) {
  const slot_owner owner = s.whole_of(slot);
  return owner.is == slot_owner::kind::fabric ? s.fabrics[owner.at].range.first : slot;
}

constexpr std::uint64_t pair_key(index a, index b) {
  return std::uint64_t{minimum(a, b)} << 32U | maximum(a, b);
}

template <int Dim, class Real>
[[nodiscard]] bool list_joined_pairs(scene<Dim, Real>& s) {
  s.work.joined.clear();
  if (!s.work.joined.reserve(s.lone_joints.size())) return false;
  s.lone_joints.each([&](index at, const lone_joint<Dim, Real>& joint) {
    if (!joint.material.disable_collision) return;
    s.work.joined.push_reserved(
        pair_key(first_slot_of(s, s.joints.links[at].a), first_slot_of(s, s.joints.links[at].b)));
  });
  std::sort(s.work.joined.begin(), s.work.joined.end());
  return true;
}

/// Whether a joint stops the bodies with these first slots from colliding.
template <int Dim, class Real>
bool are_joined(const scene<Dim, Real>& s, index a, index b) {
  return std::binary_search(s.work.joined.begin(), s.work.joined.end(), pair_key(a, b));
}

/// The narrow phase for one step.
template <int Dim, class Real>
class own_contacts {
 public:
  using vector = vec<Dim, Real>;

  own_contacts(scene<Dim, Real>& s, Real step)
      : s_(s), step_(step), fall_(length(s.settings.gravity) * step * step) {}

  /// False for want of memory. If something awake meets a sleeper, that wakes, and the search
  /// starts again.
  [[nodiscard]] bool find() {
    do {
      s_.contacts.found.clear();
      complete_ = list_colliders(s_, step_) && list_pairs();
    } while (complete_ && collide_pairs());
    for (collider<Dim, Real>& c : s_.work.colliders) {
      if (c.active && c.owner.is == slot_owner::kind::fabric &&
          s_.fabrics[c.owner.at].def.self_collision)
        cells_with_cells(c, c);
    }
    return complete_;
  }

 private:
  bool list_pairs() {
    const buffer<collider<Dim, Real>>& all = s_.work.colliders;
    s_.work.pairs.clear();
    bool complete = s_.work.boxes.reset(all.size());
    for (index i = 0; complete && i < all.size(); ++i) s_.work.boxes.add(all[i].box, i);
    s_.work.boxes.each_pair([&](index i, index j) {
      const collider<Dim, Real>& a = all[i];
      const collider<Dim, Real>& b = all[j];
      if (!a.active && !b.active) return;
      if (s_.slumber_of(a.slot) == nullptr && s_.slumber_of(b.slot) == nullptr) return;
      if (!collides(filter_of(s_, a.owner), filter_of(s_, b.owner)) ||
          are_joined(s_, a.slot, b.slot))
        return;
      complete = complete && s_.work.pairs.push({minimum(i, j), maximum(i, j)});
    });
    return complete;
  }

  /// True if it woke something.
  bool collide_pairs() {
    bool woke = false;
    for (const body_pair& pair : s_.work.pairs) {
      collider<Dim, Real>& a = s_.work.colliders[pair.a];
      collider<Dim, Real>& b = s_.work.colliders[pair.b];
      const index before = s_.contacts.found.size();
      collide(a, b);
      const index idle = a.active ? b.slot : a.slot;
      const slumber<Real>* const sleep = s_.slumber_of(idle);
      if (s_.contacts.found.size() == before || sleep == nullptr || !sleep->asleep()) continue;
      s_.wake(idle);
      woke = true;
    }
    return woke;
  }

  /// Fabrics are listed first. A ball's one probe is exact, so nothing needs to ask it in return.
  void collide(collider<Dim, Real>& a, collider<Dim, Real>& b) {
    const auto is_ball = [&](const collider<Dim, Real>& c) {
      return s_.rigids[c.owner.at].def.shape.half_extents == vector{};
    };
    if (b.owner.is == slot_owner::kind::fabric) return cells_with_cells(a, b);
    if (a.owner.is == slot_owner::kind::fabric || is_ball(a)) return probes_with_solid(a, b);
    probes_with_solid(b, a);
    if (!is_ball(b)) probes_with_solid(a, b);
  }

  void cells_with_cells(collider<Dim, Real>& a, collider<Dim, Real>& b) {
    complete_ = complete_ && make_probes(s_, a, step_) && make_probes(s_, b, step_) &&
                s_.work.boxes.reset(a.probe_count + b.probe_count);
    if (!complete_ || a.probe_count == 0) return;
    const fabric<Dim, Real>& fabric_a = s_.fabrics[a.owner.at];
    const bool same = &a == &b;
    // Within one fabric cells are a little under a spacing wide, so that a fresh cut is not an
    // overlap.
    const Real shrink = same ? number<Real>(0.49) * fabric_a.spacing / fabric_a.radius : 1;
    const vector drift = (fabric_a.range.velocities.lower + fabric_a.range.velocities.upper) / 2;
    const auto list_cells = [&](const collider<Dim, Real>& from, const bounds<Dim, Real>& within,
                                Real team) {
      for (index i = from.first_probe; i < from.first_probe + from.probe_count; ++i) {
        const probe<Dim, Real>& cell = s_.work.probes[i];
        if (same ? s_.work.sources[i].buried
                 : !overlap(bounds_around(cell.centre, cell.radius + cell.margin), within))
          continue;
        const vector end = cell.centre + (s_.work.sources[i].velocity - drift) * step_;
        s_.work.boxes.add(
            swept_bounds(cell.centre, end,
                         (cell.radius * shrink) * number<Real>(1 + contact_skin / 2) + fall_),
            i, team);
      }
    };
    list_cells(a, b.box, same ? 0 : 1);
    if (!same) list_cells(b, a.box, -1);
    s_.work.boxes.each_pair([&](index i, index j) {
      if (same && are_bonded(fabric_a, i, j)) return;
      if (same ? j < i : j - a.first_probe < a.probe_count) std::swap(i, j);
      cell_with_cell(i, j, shrink, fabric_a.def.surface, surface_of(s_, b.owner));
    });
  }

  [[nodiscard]] bool are_bonded(const fabric<Dim, Real>& f, index i, index j) const {
    const index joint =
        f.joint_between(f.cell_at(s_.work.sources[i].slot), f.cell_at(s_.work.sources[j].slot));
    return joint != no_index &&
           (f.materials.size() == 1 ? f.materials[0] : f.material_of(joint)).disable_collision;
  }

  void cell_with_cell(index i, index j, Real shrink, const surface<Dim, Real>& answers,
                      const surface<Dim, Real>& asks) {
    const probe_source<Dim, Real>& a = s_.work.sources[i];
    const probe_source<Dim, Real>& b = s_.work.sources[j];
    const rounded_box<Dim, Real> ball{{}, s_.work.probes[i].radius * shrink};
    meeting<Dim, Real> at{j, a.slot};
    if (!approach(ball, s_.bodies.between(a.slot, b.slot), b.velocity - a.velocity,
                  s_.work.probes[j].radius * shrink, at))
      return;
    complete_ =
        complete_ && add_contact(s_, at, a.arm > 0 ? lever_to(s_, at) : vector{}, answers, asks);
  }

  void probes_with_solid(collider<Dim, Real>& asker, const collider<Dim, Real>& solid) {
    complete_ = complete_ && make_probes(s_, asker, step_);
    const rigid<Dim, Real>& body = s_.rigids[solid.owner.at];
    const rotation<Dim, Real> turn = s_.bodies.poses[body.slot].value.rotation;
    for (index i = asker.first_probe; complete_ && i < asker.first_probe + asker.probe_count; ++i) {
      const probe<Dim, Real>& sphere = s_.work.probes[i];
      if (!overlap(bounds_around(sphere.centre, sphere.radius + sphere.margin), solid.box))
        continue;
      const probe_source<Dim, Real>& source = s_.work.sources[i];
      const vector lever = s_.bodies.between(body.slot, source.slot) + source.lever;
      const vector velocity = source.velocity - velocity_at(s_.bodies.velocity(body.slot), lever);
      meeting<Dim, Real> at{i, body.slot};
      if (!approach(body.box(), inverse(turn) * lever - body.def.shape.offset,
                    inverse(turn) * velocity, sphere.radius, at))
        continue;
      at.normal = turn * at.normal;
      complete_ =
          add_contact(s_, at, lever_to(s_, at), body.def.surface, surface_of(s_, asker.owner));
    }
  }

  /// Whether a sphere may touch a shape in this step, and on which plane; all in the shape's axes.
  /// From afar the nearest point's plane would stop a sphere that is only passing by, so there the
  /// path is traced.
  bool approach(const rounded_box<Dim, Real>& shape, const vector& centre, const vector& velocity,
                Real radius, meeting<Dim, Real>& at) const {
    const surface_point<Dim, Real> closest = nearest(shape, centre);
    const Real skin = radius * number<Real>(contact_skin) + fall_;
    at.normal = closest.normal;
    at.gap = closest.distance - radius;
    if (at.gap <= skin) return true;
    if (at.gap > skin - dot(velocity, at.normal) * step_) return false;
    const std::optional<surface_point<Dim, Real>> hit =
        cast(shape, centre, normalized(velocity), length(velocity) * step_ + skin, radius);
    if (!hit) return false;
    at.normal = hit->normal;
    at.gap = dot(centre - hit->point, hit->normal) - radius;
    return true;
  }

  scene<Dim, Real>& s_;
  Real step_;
  Real fall_;  ///< How far gravity may carry something in this step.
  bool complete_ = true;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
