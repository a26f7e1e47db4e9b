/// \file
/// The library's version. Only a new major version can break code that uses the public API.
#pragma once

#define JOUNCE_VERSION_MAJOR 1
#define JOUNCE_VERSION_MINOR 1
#define JOUNCE_VERSION_PATCH 0
