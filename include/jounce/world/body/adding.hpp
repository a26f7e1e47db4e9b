/// \file
/// Adding and removing what body handles name.
#pragma once

#include <jounce/world/body/manager.hpp>
#include <jounce/world/settings.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// Needs room in `bodies.handles`.
template <int Dim, class Real>
body_id add_handle(body_manager<Dim, Real>& bodies, index slot) {
  const allocator& memory = bodies.owners.memory();
  return bodies.handles.add({slot, buffer<index>(memory), buffer<index>(memory)});
}

template <int Dim, class Real>
result<body_id> add_rigid_body(body_manager<Dim, Real>& bodies,
                               const world_settings<Dim, Real>& settings, body_def<Dim, Real> def) {
  if (const status valid = validate(def); !valid) return valid.error();
  if (!bodies.rigids.reserve() || !bodies.handles.reserve()) return no_memory;
  const index slot = bodies.acquire(1, {slot_owner::kind::rigid, bodies.rigids.next_index()});
  if (slot == no_index) return no_memory;
  if (!def.inertia) {
    const bool has_shape = length(def.shape.half_extents) + def.shape.radius > 0;
    def.inertia = solid_inertia(
        has_shape ? def.shape : body_shape<Dim, Real>{.radius = settings.units_per_metre / 2},
        def.mass);
  }
  bodies.place(slot, {def.position, def.rotation});
  if (def.type != body_type::fixed) bodies.velocity(slot) = {def.velocity, def.spin};
  const body_id id = add_handle(bodies, slot);
  bodies.handles[id.index].user = def.user;
  const index at =
      bodies.rigids.add({.handle = id, .slot = slot, .def = def, .own_inertia = *def.inertia})
          .index;
  publish_mass(bodies.rigids[at], bodies);
  bodies.disturb(bodies.rigids[at]);
  return id;
}

template <int Dim, class Real>
result<body_id> add_sensor(body_manager<Dim, Real>& bodies,
                           const world_settings<Dim, Real>& settings, body_def<Dim, Real> def,
                           const fluid<Dim, Real>& filling) {
  if (const status valid = validate(filling); !valid) return valid.error();
  if (def.type == body_type::dynamic) def.type = body_type::kinematic;
  const result<body_id> id = add_rigid_body(bodies, settings, def);
  if (!id) return id;
  bodies.rigid_in(bodies.slot_of(*id))->is_sensor = true;
  bodies.rigid_in(bodies.slot_of(*id))->fluid = filling;
  return id;
}

/// A body that already has a handle gives that one again.
template <int Dim, class Real, class Backend>
result<body_id> add_host_body(body_manager<Dim, Real>& bodies, Backend& backend, host_id id) {
  const std::optional<host_body<Dim, Real>> state =
      id == no_host ? std::nullopt : std::optional<host_body<Dim, Real>>(backend.read(id));
  if (!state) return error{error_code::bad_handle, "the backend knows no host body with this id"};
  if (!is_possible(*state)) return impossible_read;
  const index at = bodies.handles.reserve() ? bodies.hosts.find_or_add(id, bodies) : no_index;
  if (at == no_index) return no_memory;
  host_proxy<Dim, Real>& proxy = bodies.hosts.all[at];
  bodies.hosts.read(backend, proxy, bodies);
  if (!proxy.handle) proxy.handle = add_handle(bodies, proxy.slot);
  return proxy.handle;
}

template <int Dim, class Real>
result<body_id> add_patch(body_manager<Dim, Real>& bodies, soft_body_id body,
                          const vec<Dim, Real>& point, Real radius) {
  const status valid = first_failure(
      {bodies.soft_bodies.handles.admit(body, stale_soft_body), validate_ball(point, radius)});
  if (!valid) return valid.error();
  const soft_body_entry where = bodies.soft_bodies.handles[body.index];
  lattice_instance<Dim, Real>& soft = bodies.instance(where.instance);
  cell_patch<Dim, Real> patch{.instance = where.instance,
                              .cells = buffer<index>(soft.memory),
                              .reaches = buffer<Real>(soft.memory)};
  bool complete = bodies.patches.reserve() && bodies.handles.reserve() &&
                  soft.patches.reserve(std::size_t{soft.patches.size()} + 1);
  bool crowded = false;
  cells_near(soft, bodies, where.piece, point, radius)([&](index cell) {
    complete = complete && patch.cells.push(cell);
    crowded = crowded || soft.cells[cell].patches == 255;
  });
  if (crowded) return error{error_code::over_limit, "a cell can be in 255 patches at most"};
  const index at = bodies.patches.next_index();
  patch.slot = complete ? bodies.acquire(1, {slot_owner::kind::patch, at}) : no_index;
  if (patch.slot == no_index) return no_memory;
  for (const index cell : patch.cells) ++soft.cells[cell].patches;
  soft.patches.insert_sorted(at);
  soft.release();
  patch.handle = add_handle(bodies, patch.slot);
  bodies.wake(soft.range.first);
  bodies.collect(patch);
  bodies.patches.add(std::move(patch));
  return bodies.patches[at].handle;
}

/// For one that has no joints or wheels. A host's body only loses its handle.
template <int Dim, class Real>
void remove_bare_body(body_manager<Dim, Real>& bodies, body_id id) {
  const index slot = bodies.slot_of(id);
  const slot_owner owner = bodies.owners[slot];
  bodies.wake(slot);
  bodies.handles.remove(id.index);
  if (owner.is == slot_owner::kind::host) {
    bodies.hosts.all[owner.at].handle = {};
    return;
  }
  if (owner.is == slot_owner::kind::patch) {
    lattice_instance<Dim, Real>& soft = bodies.instance(bodies.patches[owner.at].instance);
    for (const index cell : bodies.patches[owner.at].cells) --soft.cells[cell].patches;
    soft.patches.erase(owner.at);
    bodies.patches.remove(owner.at);
  } else {
    bodies.disturb(bodies.rigids[owner.at]);
    bodies.rigids.remove(owner.at);
  }
  bodies.release(slot, 1);
}

}  // namespace jounce::inline JOUNCE_ISA::detail
