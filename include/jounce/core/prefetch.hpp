/// \file
/// Fetches memory ahead of its use. A small body's arrays end before the processor has learnt to.
#pragma once

#include <cstddef>
#include <span>

#include <jounce/core/config.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The first 2 KB at most. It is only a hint, which other compilers go without.
template <class T, std::size_t Extent>
JOUNCE_INLINE void prefetch([[maybe_unused]] std::span<T, Extent> items) {
#if defined(__GNUC__)
  for (std::size_t at = 0; at < items.size_bytes() && at < 2048; at += 64)
    __builtin_prefetch(reinterpret_cast<const char*>(items.data()) + at);
#endif
}

}  // namespace jounce::inline JOUNCE_ISA::detail
