#include "engines/jolt_host.hpp"

#include "engines/contact_checks.hpp"
#include "engines/lifetime_checks.hpp"
