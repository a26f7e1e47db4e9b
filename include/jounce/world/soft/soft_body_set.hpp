/// \file
/// A world's lattice instances, the handles of their pieces, and the working memory of their edits.
#pragma once

#include <optional>

#include <jounce/core/pool.hpp>
#include <jounce/world/soft/instance.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// What a soft body's handle names.
struct soft_body_entry {
  index instance = no_index;
  index piece = no_index;  ///< Its component.
};

/// What the user has given a piece. It goes with the handle.
template <int Dim, class Real>
struct piece_settings : soft_body_entry {
  std::uint64_t user = 0;
  target_spring<Real> target{.frequency = 0};
  std::optional<rotation<Dim, Real>> rotation_lock{};
};

/// A joint that is past its breaking point.
template <class Real>
struct overload {
  Real share = 0;  ///< Of that point.
  index joint = 0;
};

/// Where a blade passed a cell, in the cell's axes at rest.
template <int Dim, class Real>
struct cut_face {
  index cell = 0;
  vec<Dim, Real> normal{};
  Real depth = 0;
  cell_surface<Real> surface{};  ///< The cell's new one.
};

/// Working memory for edits and damage.
template <int Dim, class Real>
struct soft_scratch {
  allocator memory;
  buffer<index> flood{memory};          ///< The queue of a search through neighbours.
  buffer<std::uint64_t> marks{memory};  ///< By cell: which search last reached it.
  std::uint64_t last_mark = 0;
  buffer<index> exposed{memory};  ///< Cells that have lost a neighbour.
  buffer<index> chosen{memory};   ///< The cells or joints that an edit applies to.
  buffer<vec<Dim, Real>> old_scales{memory};
  buffer<pose<Dim, Real>> old_poses{memory};
  buffer<vec<Dim, Real>> loads{memory};  ///< By cell.
  buffer<cell_target<Dim, Real>> targets{memory};
  buffer<overload<Real>> overloads{memory};
  buffer<cut_face<Dim, Real>> cut_faces{memory};
  buffer<Real> fills{memory};  ///< By piece: see fill_of. 0 unless the blade passes it.
};

template <int Dim, class Real>
struct soft_body_set {
  allocator memory;
  pool<lattice_instance<Dim, Real>, handle<struct instance_tag>> instances{memory};
  pool<piece_settings<Dim, Real>, soft_body_id> handles{memory};
  soft_scratch<Dim, Real> scratch{memory};
};

}  // namespace jounce::inline JOUNCE_ISA::detail
