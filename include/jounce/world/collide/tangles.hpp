/// \file
/// Brings out whatever has got inside a soft body, and a soft body that has got inside a shape.
///
/// Contacts cannot: they push each cell to its own nearest side, and so hold the two together. So a
/// tangled pair loses those contacts, stops closing, and is moved apart whole, which strains
/// nothing and gives no speed.
#pragma once

#include <jounce/world/collide/context.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Calls `visit(slot)` for each of a piece's cells, or for a rigid body.
template <int Dim, class Real, class Visit>
void each_slot_of(const body_manager<Dim, Real>& bodies, index slot, Visit visit) {
  if (!bodies.is_cell(slot)) return visit(slot);
  const lattice_instance<Dim, Real>& soft = bodies.instance_in(slot);
  soft.each_cell(soft.cells[soft.cell_at(slot)].piece, [&](index cell) { visit(soft.slot(cell)); });
}

/// Makes the moves that an untangler planned, once each body has begun its travel.
template <int Dim, class Real>
void untangle(body_manager<Dim, Real>& bodies, const buffer<vec<Dim, Real>>& shifts) {
  for (index slot = 0; slot < shifts.size(); ++slot) {
    if (shifts[slot] != vec<Dim, Real>{})
      each_slot_of(bodies, slot, [&](index each) { bodies.displace(each, {shifts[slot], {}}); });
  }
}

template <int Dim, class Real>
class untangler {
 public:
  explicit untangler(const collision_context<Dim, Real>& context)
      : bodies_(context.bodies),
        found_(context.found),
        keys_(context.scratch.suspects),
        shifts_(context.scratch.shifts),
        up_(-normalized(context.settings.gravity)),
        farthest_(in_units(context.settings, context.settings.separation_speed) * context.step) {}

  /// Once all contacts are found. Leaves none that is inverted. False if out of memory.
  [[nodiscard]] bool plan() {
    shifts_.clear();
    if (!list_suspects()) return false;
    if (keys_.empty()) return true;
    if (!shifts_.assign(bodies_.owners.size(), {})) return false;
    for (index first = 0, end = 0; first < keys_.size(); first = end) {
      while (end < keys_.size() && keys_[end].bodies == keys_[first].bodies) ++end;
      plan_pair(keys_.view().subspan(first, end - first));
    }
    found_.erase_if([](const point& p) { return p.is_inverted; });
    for (vector& shift : shifts_)
      shift = shift * minimum(farthest_ * inverse_or_zero(length(shift)), Real(1));
    for (const point& p : found_) keep_out_of_fixed(p);
    return true;
  }

 private:
  using vector = vec<Dim, Real>;
  using point = contact_point<Dim, Real>;

  /// Inverted, or with a cell well into the other. The host's dynamic bodies are not ours to move.
  [[nodiscard]] bool is_inside(const point& p) const {
    if (p.is_inverted) return true;
    if (p.gap >= -p.radius / 4 || !bodies_.is_cell(p.b) || p.is_self) return false;
    if (p.probe > 0 && !bodies_.is_cell(p.a)) return false;  // Only its corner is in.
    return bodies_.is_own_dynamic(p.a) || bodies_.waking_inverse_mass(p.a) <= 0;
  }
  [[nodiscard]] std::uint64_t key_of(const point& p) const {
    return pair_key(representative_slot(bodies_, p.a), representative_slot(bodies_, p.b));
  }

  bool list_suspects() {
    keys_.clear();
    bool complete = true;
    for (index i = 0; i < found_.size(); ++i)
      complete = complete && (!is_inside(found_[i]) || keys_.push({key_of(found_[i]), i}));
    if (keys_.empty()) return complete;
    sort_keys(keys_);
    const index count = keys_.size();
    for (index i = 0; i < found_.size(); ++i) {
      if (is_inside(found_[i])) continue;
      const std::uint64_t key = key_of(found_[i]);
      if (!keys_of(keys_.view().first(count), key).empty())
        complete = complete && keys_.push({key, i});
    }
    sort_keys(keys_);
    return complete;
  }

  /// A few cells get in under any hard blow. A pair is tangled only if they outnumber those that
  /// touch.
  void plan_pair(std::span<const contact_key> keys) {
    const index a = representative_slot(bodies_, found_[keys[0].contact].a);
    const index b = representative_slot(bodies_, found_[keys[0].contact].b);
    const auto from_a = [&](const point& p) {
      return representative_slot(bodies_, p.a) == a ? p.normal : -p.normal;
    };
    const vector middle = middle_of(b);
    Real inside = 0;
    Real touching = 0;
    vector way;
    vector any_way = normalized(up_ + vector{Real(0.5), 0});
    for (const contact_key& key : keys) {
      const point& p = found_[key.contact];
      if (!is_inside(p)) {
        touching += absolute(p.gap) < p.radius / 16 ? Real(1) : Real(0);
        continue;
      }
      inside += 1;
      if (p.is_skewered) touching = -never<Real>;
      // Of the two sides of a wall, only the one that has most of the body counts.
      if (bodies_.is_cell(p.a) || dot(p.normal, middle - bodies_.position(p.b)) > 0)
        way += from_a(p);
      if (length(p.normal) > Real(0.5)) any_way = from_a(p);
    }
    if (inside <= touching) return;
    if (length(way) < (bodies_.is_cell(a) ? inside / 8 : Real(0.5)))
      way = dot(any_way, way) < 0 ? -any_way : any_way;  // It is in the middle.
    way = normalized(way);
    for (const contact_key& key : keys) {
      point& p = found_[key.contact];
      // Those that face the way out still bear loads, and so does a floor beside it.
      const bool is_floor = !is_inside(p) && !bodies_.is_own_dynamic(p.a);
      p.is_inverted = p.is_inverted || dot(from_a(p), way) < (is_floor ? Real(-0.25) : Real(0.5));
      p.gap = maximum(p.gap, Real(0));
    }
    part(a, b, way);
  }

  /// Each takes its share by mass. `way` runs from a to b.
  void part(index a, index b, const vector& way) {
    bodies_.wake(a);
    bodies_.wake(b);
    const mover<Dim, Real> whole_a = whole_of(a);
    const mover<Dim, Real> whole_b = whole_of(b);
    const Real mass = inverse_or_zero(whole_a.inverse_mass + whole_b.inverse_mass);
    const Real closing =
        maximum(dot(whole_a.velocity.linear - whole_b.velocity.linear, way), Real(0));
    const auto give = [&](index slot, const vector& share) {
      if (share == vector{}) return;
      shifts_[slot] += share * farthest_;
      each_slot_of(bodies_, slot,
                   [&](index each) { bodies_.velocity(each).linear += share * closing; });
      if (bodies_.is_cell(slot)) bodies_.instance_in(slot).disturb();
    };
    give(a, way * (-mass * whole_a.inverse_mass));
    give(b, way * (mass * whole_b.inverse_mass));
  }

  [[nodiscard]] vector middle_of(index slot) const {
    vector mean;
    Real count = 0;
    each_slot_of(bodies_, slot,
                 [&](index each) { mean += (bodies_.position(each) - mean) / ++count; });
    return mean;
  }

  [[nodiscard]] mover<Dim, Real> whole_of(index slot) const {
    if (!bodies_.is_own_dynamic(slot)) return {bodies_.velocity(slot), 0};
    Real mass = 0;
    vector momentum;
    each_slot_of(bodies_, slot, [&](index each) {
      mass += 1 / bodies_.inverse_mass(each);
      momentum += bodies_.velocity(each).linear / bodies_.inverse_mass(each);
    });
    return {{momentum / mass, {}}, 1 / mass};
  }

  void keep_out_of_fixed(const point& p) {
    if (bodies_.is_own_dynamic(p.a) == bodies_.is_own_dynamic(p.b)) return;
    const bool moves_b = bodies_.is_own_dynamic(p.b);
    vector& shift = shifts_[representative_slot(bodies_, moves_b ? p.b : p.a)];
    const vector away = moves_b ? p.normal : -p.normal;
    shift += away * maximum(-dot(shift, away) - maximum(p.gap, Real(0)), Real(0));
  }

  body_manager<Dim, Real>& bodies_;
  buffer<point>& found_;
  buffer<contact_key>& keys_;
  buffer<vector>& shifts_;
  vector up_;
  Real farthest_;  ///< In this step.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
