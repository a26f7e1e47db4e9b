// Compiles the filling of the gauntlet's shapes once, optimised.
#include "stability/specimen.hpp"

namespace gauntlet {
template jounce::result<jounce::lattice<2, float>> lattice_of(const specimen&);
template jounce::result<jounce::lattice<2, double>> lattice_of(const specimen&);
template jounce::result<jounce::lattice<3, float>> lattice_of(const specimen&);
template jounce::result<jounce::lattice<3, double>> lattice_of(const specimen&);
}  // namespace gauntlet
