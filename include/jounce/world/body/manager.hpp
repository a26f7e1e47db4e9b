/// \file
/// Every kind of body in a world, by its slot or by its handle.
#pragma once

#include <jounce/world/attach/patch.hpp>
#include <jounce/world/host/proxy_set.hpp>
#include <jounce/world/rigid/shape.hpp>
#include <jounce/world/soft/soft_body_set.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// What a body handle names: a rigid body, a patch or a host's body.
struct body_entry {
  index slot = ground_slot;
  buffer<index> joints{};    ///< Those on it, in ascending order.
  buffer<index> vehicles{};  ///< Likewise, those with a wheel on it.
  std::uint64_t user = 0;
};

/// The slots, and what owns each.
template <int Dim, class Real>
struct body_manager : body_store<Dim, Real> {
  using kind = slot_owner::kind;
  using body_store<Dim, Real>::owners;

  explicit body_manager(const allocator& memory)
      : body_store<Dim, Real>(memory),
        handles(memory),
        rigids(memory),
        patches(memory),
        soft_bodies{memory},
        hosts(memory),
        disturbed(memory) {}

  pool<body_entry, body_id> handles;
  pool<rigid_body<Dim, Real>, handle<struct rigid_tag>> rigids;
  pool<cell_patch<Dim, Real>, handle<struct patch_tag>> patches;
  soft_body_set<Dim, Real> soft_bodies;
  host_proxy_set<Dim, Real> hosts;
  /// Where a fixed or kinematic body has changed. The next step wakes the sleepers there.
  buffer<bounds<Dim, Real>> disturbed;
  std::uint64_t last_island = 0;  ///< How many have fallen asleep.

  [[nodiscard]] index slot_of(body_id id) const { return handles[id.index].slot; }
  /// For a soft body, that of one cell. The ground's if it has no living handle.
  [[nodiscard]] index slot_named(const any_body& x) const {
    if (const soft_body_entry* const where = soft_bodies.handles.find(x.soft_body))
      return instance(where->instance)
          .slot(instance(where->instance).components[where->piece].first);
    return handles.contains(x.body) ? slot_of(x.body) : ground_slot;
  }

  /// These give null if the slot holds something else.
  rigid_body<Dim, Real>* rigid_in(index slot) {
    return owners[slot].is == kind::rigid ? &rigids[owners[slot].at] : nullptr;
  }
  [[nodiscard]] const rigid_body<Dim, Real>* rigid_in(index slot) const {
    return owners[slot].is == kind::rigid ? &rigids[owners[slot].at] : nullptr;
  }
  cell_patch<Dim, Real>* patch_in(index slot) {
    return owners[slot].is == kind::patch ? &patches[owners[slot].at] : nullptr;
  }
  [[nodiscard]] const cell_patch<Dim, Real>* patch_in(index slot) const {
    return owners[slot].is == kind::patch ? &patches[owners[slot].at] : nullptr;
  }
  host_proxy<Dim, Real>* proxy_in(index slot) { return hosts.in_slot(slot, *this); }
  [[nodiscard]] const host_proxy<Dim, Real>* proxy_in(index slot) const {
    return hosts.in_slot(slot, *this);
  }

  lattice_instance<Dim, Real>& instance(index at) { return soft_bodies.instances[at]; }
  [[nodiscard]] const lattice_instance<Dim, Real>& instance(index at) const {
    return soft_bodies.instances[at];
  }

  /// For the slot of a cell.
  lattice_instance<Dim, Real>& instance_in(index slot) { return instance(owners[slot].at); }
  [[nodiscard]] const lattice_instance<Dim, Real>& instance_in(index slot) const {
    return instance(owners[slot].at);
  }

  /// The user's name for what is in a slot.
  [[nodiscard]] any_body name_of(index slot) const {
    const slot_owner owner = owners[slot];
    if (owner.is == kind::rigid) return {.body = rigids[owner.at].handle};
    if (owner.is == kind::patch) return {.body = patches[owner.at].handle};
    if (owner.is == kind::host)
      return {.body = hosts.all[owner.at].handle, .host = hosts.all[owner.at].id};
    if (owner.is != kind::cell) return {};
    const lattice_instance<Dim, Real>& soft = instance(owner.at);
    const index cell = soft.cell_at(slot);
    if (cell >= soft.cells.size() || soft.cells[cell].piece == no_index) return {};
    return {.soft_body = soft.components[soft.cells[cell].piece].id};
  }

  /// What collides and sleeps on a slot's behalf: for a patch, its lattice instance.
  [[nodiscard]] slot_owner whole_of(index slot) const {
    const slot_owner owner = owners[slot];
    return owner.is == kind::patch ? slot_owner{kind::cell, patches[owner.at].instance} : owner;
  }
  /// The first slot of that.
  [[nodiscard]] index first_slot_of(index slot) const {
    const slot_owner owner = whole_of(slot);
    return owner.is == kind::cell ? instance(owner.at).range.first : slot;
  }
  /// One of a patch's cells.
  [[nodiscard]] index cell_slot_of(const cell_patch<Dim, Real>& patch) const {
    return instance(patch.instance).slot(patch.cells[0]);
  }
  /// In its lattice, for a patch. Zero for any other body.
  [[nodiscard]] vec<Dim, Real> rest_centre_of(index slot) const {
    return patch_in(slot) != nullptr ? patch_in(slot)->rest_centre : vec<Dim, Real>{};
  }

  /// A cell, a patch or a dynamic rigid body.
  [[nodiscard]] bool is_own_dynamic(index slot) const {
    const slot_owner owner = whole_of(slot);
    return owner.is == kind::cell || (owner.is == kind::rigid && rigids[owner.at].is_dynamic());
  }
  /// What a slot's would be if it were awake.
  [[nodiscard]] Real waking_inverse_mass(index slot) const {
    const slot_owner owner = owners[slot];
    if (owner.is == kind::host) return hosts.all[owner.at].state.inverse_mass;
    if (owner.is == kind::patch) return patches[owner.at].crowding / patches[owner.at].mass;
    return owner.is == kind::rigid && rigids[owner.at].is_dynamic() ? 1 / rigids[owner.at].def.mass
                                                                    : 0;
  }
  /// At most how fast a point has moved in this step, on a body that is not `is_own_dynamic`.
  [[nodiscard]] Real driven_speed(index slot, const vec<Dim, Real>& lever) const {
    const Real now = taxicab(velocity_at(this->velocity(slot), lever));
    const host_proxy<Dim, Real>* const proxy = proxy_in(slot);
    return proxy == nullptr ? now : now + taxicab(velocity_at(velocity_of(proxy->state), lever));
  }

  void collect(cell_patch<Dim, Real>& patch) {
    collect_patch(patch, instance(patch.instance), *this);
  }
  void spread(cell_patch<Dim, Real>& patch) {
    spread_patch(patch, instance(patch.instance), *this);
  }
  /// After its cells have been moved from outside the substeps.
  void collect_patches_on(const lattice_instance<Dim, Real>& soft) {
    for (const index at : soft.patches) collect(patches[at]);
  }

  /// Null for the ground and for a joint's anchor on it.
  sleep_state<Real>* sleep_state_of(index slot) {
    const slot_owner owner = whole_of(slot);
    if (owner.is == kind::cell) return &instance(owner.at).sleep;
    if (owner.is == kind::rigid) return &rigids[owner.at].sleep;
    return owner.is == kind::host ? &hosts.all[owner.at].sleep : nullptr;
  }
  [[nodiscard]] bool is_asleep(index slot) const {
    const slot_owner owner = whole_of(slot);
    if (owner.is == kind::cell) return instance(owner.at).sleep.asleep();
    if (owner.is == kind::rigid) return rigids[owner.at].sleep.asleep();
    return owner.is == kind::host && hosts.all[owner.at].sleep.asleep();
  }

  /// Wakes what is in a slot, and all that fell asleep with it.
  void wake(index slot) {
    sleep_state<Real>* sleep = sleep_state_of(slot);
    if (sleep == nullptr) return;
    sleep->still_time = 0;
    for (; sleep->asleep(); sleep = sleep_state_of(slot)) {
      const index next = std::exchange(*sleep, {}).next;
      if (const rigid_body<Dim, Real>* const body = rigid_in(slot)) publish_mass(*body, *this);
      slot = next;
    }
  }
  void wake_all() {
    soft_bodies.instances.each(
        [&](index, const lattice_instance<Dim, Real>& soft) { wake(soft.range.first); });
    rigids.each([&](index, const rigid_body<Dim, Real>& body) { wake(body.slot); });
  }
  /// Wakes it, and sees to it that any body that it may be holding up is woken.
  void disturb(const rigid_body<Dim, Real>& body) {
    wake(body.slot);
    if (body.is_dynamic() || last_island == 0 || body.shape_radius() <= 0) return;
    if (!disturbed.push(reach_of(body, *this, Real(0)))) wake_all();
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
