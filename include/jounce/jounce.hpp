/// \file
/// All of Jounce but the adapters and the conformance checks.
#pragma once

#include <jounce/joint/presets.hpp>
#include <jounce/lattice/make_lattice.hpp>
#include <jounce/lattice/make_skin.hpp>
#include <jounce/world/world.hpp>
