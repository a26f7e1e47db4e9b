/// \file
/// Keeps the area or volume of each piece of a fabric. Pins alone have a Poisson ratio of zero, so
/// without this a squeezed body does not bulge.
#pragma once

#include <jounce/world/fabric.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// One row for each piece: C = sum of simplex volumes, less their rest volumes. Inside the body the
/// gradients cancel, so its impulse is a pressure on the surface, as in a bag of water.
///
/// This finds C and its gradient, and gives the last substep's impulse again.
template <int Dim, class Real>
void warm_start_volumes(fabric<Dim, Real>& f, body_store<Dim, Real>& bodies, Real warm) {
  for (vec<Dim, Real>& each : f.volume_gradients) each = {};
  for (fabric_part<Real>& part : f.parts) {
    part.excess_volume = 0;
    part.volume_impulse *= warm;
  }
  for (const auto& each : f.crush.elements) {
    if (each.rest_volume <= 0) continue;
    const corners<Dim, Real> p = f.crush.corners_of(each.slots, bodies);
    const corners<Dim, Real> gradient = volume_gradient<Dim, Real>(p);
    f.parts[f.cells[f.cell_at(each.slots[0])].part].excess_volume +=
        dot(gradient[1], p[1] - p[0]) - each.rest_volume;
    for (index k = 0; k <= Dim; ++k) f.volume_gradients[f.cell_at(each.slots[k])] += gradient[k];
  }
  for (index part = 0; part < f.parts.size(); ++part)
    f.press(part, f.parts[part].volume_impulse, bodies);
}

template <int Dim, class Real>
void solve_volumes(fabric<Dim, Real>& f, body_store<Dim, Real>& bodies, const substep<Real>& h) {
  constexpr Real firmness = 100;  // g K, as for the crush limit.
  for (index at = 0; at < f.parts.size(); ++at) {
    fabric_part<Real>& part = f.parts[at];
    Real rate = 0;
    Real response = 0;
    f.each_cell(at, [&](index cell) {
      rate += dot(f.volume_gradients[cell], bodies.velocity(f.slot(cell)).linear);
      response += dot(f.volume_gradients[cell], f.volume_gradients[cell]) *
                  bodies.inverse_mass(f.slot(cell));
    });
    const Real rigid_impulse = part.volume_impulse - (rate + part.excess_volume * h.recovery / 4) *
                                                         inverse_or_zero(response);
    const Real impulse = rigid_impulse * firmness / (1 + firmness);
    f.press(at, impulse - part.volume_impulse, bodies);
    part.volume_impulse = impulse;
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
