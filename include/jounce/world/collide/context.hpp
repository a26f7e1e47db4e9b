/// \file
/// What the search for contacts reads, where it works, and where it leaves them.
#pragma once

#include <algorithm>

#include <jounce/core/parallel.hpp>
#include <jounce/solver/contact_point.hpp>
#include <jounce/solver/sweep.hpp>
#include <jounce/world/joints/standalone_joints.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A rigid body or a lattice instance, as the search for contacts sees it.
template <int Dim, class Real>
struct collider {
  slot_owner owner{};
  index slot = ground_slot;  ///< Its first.
  bounds<Dim, Real> box{};   ///< Holds all that it may reach in this step.
  index first_probe = no_index;
  index probe_count = 0;
  bounds<Dim, Real> probe_box{};  ///< Holds its probes, with their margins.
  bool active = false;            ///< Awake, and able to move.
  index pair_count = 0;
  Real shove =
      0;  ///< How far another of our bodies may drive its cells in this step, if over a spacing.
};

/// Where a probe is on its body.
template <int Dim, class Real>
struct probe_source {
  index slot = ground_slot;
  bool buried =
      false;  ///< A cell inside a body, which is a probe only because it is strained or fast.
  index number = 0;        ///< Among the probes of that slot.
  vec<Dim, Real> lever{};  ///< From the centre of mass to the probe's.
  vec<Dim, Real> velocity{};
  /// From the probe's centre to where impulses act: its radius, or 0 if it cannot turn.
  Real arm = 0;
  Real size = 0;  ///< What its contacts' depths are judged by: its radius, or that of its cell.

  // The first probe of a cell also finds what comes to its faces.
  Real reach = 0;          ///< From the centre of mass, to all that it stands for.
  index first_surfel = 0;  ///< In collision_scratch::surfels.
  index surfel_count = 0;
};

/// What one thread needs to look for contacts.
template <int Dim, class Real>
struct contact_search {
  allocator memory;
  sweep<Dim, Real> boxes{memory};
  buffer<contact_point<Dim, Real>> found{memory};
  bool complete = true;
};

/// For sorting contacts by the pair of pieces or bodies that they are between.
struct contact_key {
  std::uint64_t bodies = 0;
  index contact = 0;
};

inline void sort_keys(buffer<contact_key>& keys) {
  std::sort(keys.begin(), keys.end(), [](const contact_key& a, const contact_key& b) {
    return a.bodies != b.bodies ? a.bodies < b.bodies : a.contact < b.contact;
  });
}

/// Those of some sorted keys that are for these `bodies`.
inline std::span<const contact_key> keys_of(std::span<const contact_key> keys,
                                            std::uint64_t bodies) {
  const auto [first, end] = std::equal_range(
      keys.begin(), keys.end(), contact_key{bodies},
      [](const contact_key& a, const contact_key& b) { return a.bodies < b.bodies; });
  return keys.subspan(static_cast<std::size_t>(first - keys.begin()),
                      static_cast<std::size_t>(end - first));
}

/// One slot for all that has the same name.
template <int Dim, class Real>
index representative_slot(const body_manager<Dim, Real>& bodies, index slot) {
  if (!bodies.is_cell(slot)) return slot;
  const lattice_instance<Dim, Real>& soft = bodies.instance_in(slot);
  return soft.piece_slot(soft.cell_at(slot));
}

/// Why a probe was moved.
template <int Dim, class Real>
struct second_look {
  vec<Dim, Real> first_normal{};  ///< Of the answer that led to it.
  vec<Dim, Real> face_normal{};
};

/// Working memory. It is kept so that a steady step allocates nothing.
template <int Dim, class Real>
struct collision_scratch {
  allocator memory;
  buffer<collider<Dim, Real>> colliders{memory};
  buffer<probe<Dim, Real>> probes{memory};
  buffer<probe_source<Dim, Real>> sources{memory};  ///< By probe.
  buffer<surfel<Dim, Real>> surfels{memory};  ///< Of the cells that have probes, as they are now.
  sweep<Dim, Real> boxes{memory};
  buffer<body_pair> pairs{memory};  ///< Of colliders.
  buffer<contact_search<Dim, Real>> searches{memory};
  sink<contact<Dim, Real>> answers{memory};  ///< From the backend.
  buffer<index> answer_slots{memory};        ///< By answer: its body, or no_index to leave it out.
  table<index> answers_by_probe{memory};
  sink<support<Dim, Real>> supports{memory};
  buffer<index> supported{memory};  ///< Slots whose supports are to be asked for.
  buffer<contact_key> impacts{memory};
  buffer<contact_key> suspects{memory};  ///< The contacts of pairs that may be tangled.
  buffer<vec<Dim, Real>> shifts{
      memory};  ///< By representative slot: what untangles it. Mostly empty.
  buffer<probe<Dim, Real>> asked{memory};               ///< With margins that cover their faces.
  buffer<second_look<Dim, Real>> second_looks{memory};  ///< By moved probe.

  void forget_probes() {
    probes.clear();
    sources.clear();
    surfels.clear();
  }
};

/// For one step. The search wakes the bodies that it meets, and makes proxies for the host's.
template <int Dim, class Real>
struct collision_context {
  const world_settings<Dim, Real>& settings;
  const joined_pairs& joined;
  const parallel_for& threads;
  Real step;
  body_manager<Dim, Real>& bodies;
  collision_scratch<Dim, Real>& scratch;
  buffer<contact_point<Dim, Real>>& found;

  /// How far gravity may carry something in the step.
  [[nodiscard]] Real fall() const { return length(settings.gravity) * step * step; }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
