/// \file
/// Finishes a world that has been read: builds what the snapshot leaves out, and checks every index
/// and invariant that the rest of the library takes on trust.
#pragma once

#include <jounce/world/island/sleep.hpp>
#include <jounce/world/snapshot/archive.hpp>
#include <jounce/world/snapshot/instance_checks.hpp>
#include <jounce/world/soft/steering.hpp>
#include <jounce/world/state.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
bool has_possible_settings(const vehicle<Dim, Real>& v) {
  for (index i = 0; i < v.wheels.size(); ++i) {
    if (!validate(v.wheels[i].def, i, v.wheels.size()) || !validate(v.wheels[i].controls))
      return false;
  }
  return !v.wheels.empty() && validate(v.settings) && validate(v.controls) && v.engine.gear >= -1 &&
         v.engine.gear <= 12 && is_rate(v.substep_rate);
}

/// Each check may rely on those before it.
template <int Dim, class Real>
class state_checks {
 public:
  state_checks(world_state<Dim, Real>& s, reader<Real>& archive)
      : s_(s), bodies_(s.bodies), archive_(archive), marks_(s.memory) {}

  /// A failure is left in the archive.
  void run() {
    const auto all = [&](auto& items, auto holds, const char* message) {
      items.each([&](index at, auto& item) {
        if (archive_.outcome()) archive_.expect((this->*holds)(at, item), message);
      });
    };
    archive_.expect(validate(s_.settings) && is_non_negative(s_.last_step) && s_.substeps >= 0,
                    "the snapshot has impossible settings");
    if (archive_.outcome()) bodies_.hosts.index_by_id(archive_);
    all(bodies_.soft_bodies.instances, &state_checks::is_whole_instance,
        "the snapshot has an impossible soft body");
    all(bodies_.soft_bodies.handles, &state_checks::is_whole_piece,
        "the snapshot has a soft body with no cells");
    all(bodies_.rigids, &state_checks::is_whole_rigid, "the snapshot has an impossible rigid body");
    all(bodies_.patches, &state_checks::is_whole_patch, "the snapshot has an impossible patch");
    all(bodies_.hosts.all, &state_checks::is_whole_proxy,
        "the snapshot has an impossible host body");
    all(s_.joints.all, &state_checks::is_whole_joint, "the snapshot has an impossible joint");
    if (!archive_.outcome() ||
        !archive_.expect(deal_slots(), "the snapshot's bodies overlap, or leave gaps"))
      return;
    all(bodies_.handles, &state_checks::names_a_body, "the snapshot has a handle with no body");
    all(s_.vehicles.all, &state_checks::is_whole_vehicle, "the snapshot has an impossible vehicle");
    for (index id = 0; id < s_.joints.rows.links.size(); ++id) {
      archive_.expect(!s_.joints.rows.links[id].alive ||
                          (id < s_.joints.all.extent() && s_.joints.all.alive(id)),
                      "the snapshot has a joint with no handle");
    }
    for (const contact_point<Dim, Real>& each : s_.contacts.solved) {
      archive_.expect(maximum(each.a, each.b) < bodies_.owners.size(),
                      "the snapshot has a contact that lacks a body");
    }
    if (!archive_.outcome()) return;
    ring_sleepers();
    archive_.allocated(list_attachments() && s_.joints.list_joined_pairs(bodies_));
  }

 private:
  [[nodiscard]] const lattice_instance<Dim, Real>* instance_at(index at) const {
    return at < bodies_.soft_bodies.instances.extent() && bodies_.soft_bodies.instances.alive(at)
               ? &bodies_.soft_bodies.instances[at]
               : nullptr;
  }

  bool is_whole_instance(index at, lattice_instance<Dim, Real>& soft) {
    return has_whole_components(soft, at, bodies_.soft_bodies.handles) &&
           has_possible_settings(soft) && has_whole_joints(soft) && has_whole_simplices(soft) &&
           archive_.allocated(build_indexes(soft) && marks_.assign(soft.cells.size(), no_index) &&
                              (soft.gas.cavities.empty() || reserve_cavities(soft))) &&
           has_local_joints(soft, marks_) && has_whole_cavities(soft);
  }

  bool is_whole_piece(index at, piece_settings<Dim, Real>& where) {
    const lattice_instance<Dim, Real>* const soft = instance_at(where.instance);
    if (soft == nullptr || !validate(where.target) ||
        (where.rotation_lock && !is_rotation(*where.rotation_lock)) ||
        (where.target.frequency > 0 && soft->targets.size() != soft->made.cell_count))
      return false;
    if (where.target.frequency > 0 || where.rotation_lock)
      bodies_.instance(where.instance).steer = steer_pieces<Dim, Real>;
    return where.piece < soft->components.size() &&
           soft->components[where.piece].id == bodies_.soft_bodies.handles.handle_at(at);
  }

  [[nodiscard]] bool is_in(body_id body, index slot) const {
    return bodies_.handles.contains(body) && bodies_.slot_of(body) == slot;
  }

  bool is_whole_patch(index /*at*/, cell_patch<Dim, Real>& patch) {
    const lattice_instance<Dim, Real>* const soft = instance_at(patch.instance);
    if (soft == nullptr || !is_point(patch.rest_centre) || !is_in(patch.handle, patch.slot))
      return false;
    for (const index cell : patch.cells) {
      if (cell >= soft->range.count || soft->cells[cell].piece == no_index) return false;
    }
    return !patch.cells.empty() && patch.mass > 0 &&
           (patch.reaches.empty() || patch.reaches.size() == soft->range.count);
  }

  bool is_whole_rigid(index /*at*/, rigid_body<Dim, Real>& body) {
    if (!is_in(body.handle, body.slot) || (body.sleep.asleep() && !body.is_dynamic())) return false;
    body_def<Dim, Real> def = body.def;
    def.inertia.reset();  // One that was worked out may be past the limit on one that is given.
    return body.def.inertia && validate(def) && validate(body.fluid);
  }

  bool is_whole_proxy(index /*at*/, host_proxy<Dim, Real>& proxy) {
    return is_possible(proxy.state) && (!proxy.handle || is_in(proxy.handle, proxy.slot));
  }

  bool is_whole_joint(index at, standalone_joint<Dim, Real>& joint) {
    if (at >= s_.joints.rows.links.size()) return false;
    const link<Real>& ends = s_.joints.rows.links[at];
    return ends.alive && (!joint.a || is_in(joint.a, ends.a)) && is_in(joint.b, ends.b) &&
           validate(joint.material) && has_rows_for(s_.joints.rows, at, joint.material) &&
           is_rate(joint.substep_rate);
  }

  bool names_a_body(index at, body_entry& entry) {
    entry = {entry.slot, buffer<index>(s_.memory), buffer<index>(s_.memory), entry.user};
    return entry.slot < bodies_.owners.size() &&
           bodies_.name_of(entry.slot).body == bodies_.handles.handle_at(at);
  }

  bool is_whole_vehicle(index /*at*/, vehicle<Dim, Real>& v) {
    for (index i = 0; i < v.wheels.size(); ++i) {
      const wheel<Dim, Real>& w = v.wheels[i];
      if (w.body ? !bodies_.handles.contains(w.body) : w.state.attached) return false;
      if (v.chassis && (v.soft_chassis || !w.body || w.body != v.chassis)) return false;
      if (!w.body || v.chassis) continue;
      if (bodies_.patch_in(bodies_.slot_of(w.body)) == nullptr) return false;
      for (index j = 0; j < i; ++j) {  // Each has a patch of its own, which goes with the vehicle.
        const body_id other = v.wheels[j].body;
        if (other && (other == w.body || bodies_.first_slot_of(bodies_.slot_of(other)) !=
                                             bodies_.first_slot_of(bodies_.slot_of(w.body))))
          return false;
      }
    }
    return has_possible_settings(v);
  }

  /// Gives each slot to its owner. Each must be claimed exactly once.
  bool deal_slots() {
    buffer<slot_owner>& owners = bodies_.owners;
    buffer<index>& claimed = marks_;
    if (!archive_.allocated(claimed.assign(owners.size(), 0))) return false;
    bool fair = true;
    index unclaimed = owners.empty() ? 0 : owners.size() - 1;
    index ranges = 0;
    const auto claim = [&](index first, index count, slot_owner owner) {
      fair = fair && first != ground_slot && first < owners.size() && count > 0 &&
             count <= owners.size() - first;
      for (index slot = first; fair && slot < first + count; ++slot) {
        fair = claimed[slot]++ == 0;
        owners[slot] = owner;
      }
      unclaimed -= count;
      ++ranges;
    };
    bodies_.each_hole([&](index first, index count) { claim(first, count, {}); });
    ranges = 0;
    bodies_.soft_bodies.instances.each([&](index at, const lattice_instance<Dim, Real>& soft) {
      claim(soft.range.first, soft.range.count + 1, {slot_owner::kind::cell, at});
    });
    bodies_.rigids.each([&](index at, const rigid_body<Dim, Real>& body) {
      claim(body.slot, 1, {slot_owner::kind::rigid, at});
    });
    bodies_.patches.each([&](index at, const cell_patch<Dim, Real>& patch) {
      claim(patch.slot, 1, {slot_owner::kind::patch, at});
    });
    bodies_.hosts.all.each([&](index at, const host_proxy<Dim, Real>& proxy) {
      claim(proxy.slot, 1, {slot_owner::kind::host, at});
    });
    s_.joints.all.each([&](index at, const standalone_joint<Dim, Real>& joint) {
      if (!joint.a) claim(s_.joints.rows.links[at].a, 1, {});
    });
    return fair && unclaimed == 0 && ranges == bodies_.range_count();
  }

  /// Tells each body what is on it. False if out of memory.
  bool list_attachments() {
    bool complete = true;
    const auto attach = [&](buffer<index>& list, index at) {
      complete = complete && ((!list.empty() && list.back() == at) || list.push(at));
    };
    bodies_.patches.each([&](index at, const cell_patch<Dim, Real>& patch) {
      attach(bodies_.instance(patch.instance).patches, at);
    });
    s_.joints.all.each([&](index at, const standalone_joint<Dim, Real>& joint) {
      if (joint.a) attach(bodies_.handles[joint.a.index].joints, at);
      attach(bodies_.handles[joint.b.index].joints, at);
    });
    s_.vehicles.all.each([&](index at, const vehicle<Dim, Real>& v) {
      for (const wheel<Dim, Real>& w : v.wheels) {
        if (w.body) attach(bodies_.handles[w.body.index].vehicles, at);
      }
    });
    return complete;
  }

  /// Links those that fell asleep together.
  void ring_sleepers() {
    buffer<index>& slots = marks_;
    slots.clear();  // It has room for every slot.
    for (index slot = 0; slot < bodies_.owners.size(); ++slot) {
      if (bodies_.is_asleep(slot) && bodies_.first_slot_of(slot) == slot) slots.push_reserved(slot);
    }
    const auto island_of = [&](index slot) { return bodies_.sleep_state_of(slot)->island; };
    std::sort(slots.begin(), slots.end(),
              [&](index a, index b) { return island_of(a) < island_of(b); });
    for (index i = 0; i < slots.size();) {
      const std::uint64_t island = island_of(slots[i]);
      for (sleep_ring<Real> ring(island); i < slots.size() && island_of(slots[i]) == island; ++i)
        ring.add(*bodies_.sleep_state_of(slots[i]), slots[i]);
    }
  }

  world_state<Dim, Real>& s_;
  body_manager<Dim, Real>& bodies_;
  reader<Real>& archive_;
  buffer<index> marks_;  ///< Working memory.
};

}  // namespace jounce::inline JOUNCE_ISA::detail
