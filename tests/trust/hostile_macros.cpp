// Only compiled, by tests/trust/guest: the library after the macros of windows.h, X11 and Unreal.
// Standard headers come first, since those that define these macros include them too.
#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <optional>
#include <span>

#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define near
#define far
#define small char
#define None 0L
#define Status int
#define Bool int
#define Success 0
#define Convex 2
#define check(x) static_assert(false)
#define verify(x) static_assert(false)
#define ensure(x) static_assert(false)
#define PI (3.14159F)

#include <jounce/backend/conformance.hpp>
#include <jounce/jounce.hpp>

#if !defined(min) || !defined(max) || !defined(near) || !defined(far) || !defined(small) || \
    !defined(None) || !defined(Status) || !defined(Bool) || !defined(Success) ||            \
    !defined(Convex) || !defined(check) || !defined(verify) || !defined(ensure) || !defined(PI)
#error "the library took away a macro of its host's"
#endif

template class jounce::world<3, float>;
