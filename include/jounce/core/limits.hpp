/// \file
/// The range of inputs that the library takes. Past a limit, a call is refused before it allocates.
#pragma once

#include <cstdint>

#include <jounce/core/config.hpp>

namespace jounce::inline JOUNCE_ISA::limits {

inline constexpr std::uint32_t cells = 1U << 20U;      ///< In one lattice.
inline constexpr std::uint32_t joints = 1U << 24U;     ///< In one lattice.
inline constexpr std::uint32_t triangles = 1U << 24U;  ///< In one mesh, heightfield or polyline.
inline constexpr std::uint32_t axles = 8;              ///< On one vehicle.
inline constexpr int reach = 3;                        ///< Hops between joined cells.
inline constexpr int substeps = 1024;                  ///< For min_substeps.
inline constexpr float step = 1;                       ///< Seconds.
inline constexpr float lightest = 1e-8F;               ///< The mass of a body or a cell.
inline constexpr float heaviest = 1e10F;
inline constexpr float smallest = 1e-5F;  ///< The size of a body, a cell or a wheel.
inline constexpr float largest = 1e6F;
inline constexpr float distance = 1e8F;    ///< Any coordinate, velocity or other length.
inline constexpr float magnitude = 1e12F;  ///< Any other number.

}  // namespace jounce::inline JOUNCE_ISA::limits
