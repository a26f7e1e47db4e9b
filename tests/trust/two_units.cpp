// Linked with a second copy of itself by tests/trust/guest. A function or variable in a header that
// lacks `inline` is then defined twice, whether it is used or not.
#include <vector>

#include <jounce/backend/conformance.hpp>
#include <jounce/jounce.hpp>

// GCC 12 crashes here if the default of any field calls a function.
const std::vector<jounce::material<float>> table_of_materials{{.softness = 1}, {.softness = 2}};
