/// \file
/// What a stiff lattice instance keeps while each of its pieces rides on a rigid frame.
/// Derivation: docs/math/frames.md.
#pragma once

#include <jounce/core/buffer.hpp>
#include <jounce/math/motion.hpp>
#include <jounce/math/symmetric.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// A rigid body with a piece's mass. Its own axes were the world's when it was made.
template <int Dim, class Real>
struct piece_frame {
  jounce::pose<Dim, Real> pose{};  ///< From frame_state::origin.
  motion<Dim, Real> velocity{};
  Real mass = 0;
  jounce::inertia<Dim, Real> inertia{};
  motion<Dim, Real> travel{};  ///< In this step.
};

/// In the axes of its frame.
template <int Dim, class Real>
struct carried_cell {
  pose<Dim, Real> place{};  ///< When the frame was made.
  motion<Dim, Real>
      shift{};  ///< Since then. Kept apart, so that a micrometre is not lost beside a metre.
  rotation<Dim, Real> turn{};     ///< That of `place`, after the shift.
  motion<Dim, Real> creep{};      ///< In the last pass of the relaxation.
  Real mobility = 0;              ///< The creep that a unit of impulse adds.
  vec<Dim, Real> settled_load{};  ///< The force from outside when it last settled.
  vec<Dim, Real> blow{};          ///< The force that stands for an impact.
  Real blow_energy = 0;           ///< The work that that has left to do.
  motion<Dim, Real> load{};       ///< From outside, in this step.
  motion<Dim, Real> prestress{};  ///< What else held it as it was taken up: see relaxation.
};

template <int Dim, class Real>
struct frame_state {
  allocator memory{};
  buffer<carried_cell<Dim, Real>> cells{memory};  ///< Empty while the cells move freely.
  buffer<piece_frame<Dim, Real>> pieces{memory};
  vec<Dim, Real> origin{};
  Real turn_per_mobility = 0;
  Real spare_strength = 0;  ///< The share by which its loads can change before that matters.
  Real crash_time = 0;      ///< Seconds for which it will go on taking finer substeps.
  Real creep_time = 0;      ///< Seconds for which the relaxation has failed to settle.
  Real calm_time = 0;       ///< Seconds for which it has not been seen to deform.
  bool is_settled = false;
  bool is_new = false;           ///< It has yet to be relaxed.
  bool has_true_forces = false;  ///< In its warm starts, from when it was last carried: they may be
                                 ///< far beyond the ceiling.
  bool is_creeping = false;      ///< In this step, by too much to fall asleep.
  bool is_riding = false;  ///< During the substeps, each frame is in the slot of its first cell.

  [[nodiscard]] bool is_carried() const { return !cells.empty(); }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
