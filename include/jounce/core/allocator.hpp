/// \file
/// Where the library gets its memory.
#pragma once

#include <cstddef>
#include <new>

#include <jounce/core/config.hpp>

namespace jounce::inline JOUNCE_ISA {

/// Two functions and their context. `allocate` returns null to refuse. Both default to the heap.
struct allocator {
  void* (*allocate)(void* context, std::size_t bytes,
                    std::size_t alignment) = [](void*, std::size_t bytes, std::size_t alignment) {
    return ::operator new (bytes, std::align_val_t{alignment}, std::nothrow);
  };
  void (*release)(void* context, void* block, std::size_t bytes, std::size_t alignment) =
      [](void*, void* block, std::size_t, std::size_t alignment) {
        ::operator delete (block, std::align_val_t{alignment});
      };
  void* context = nullptr;
};

}  // namespace jounce::inline JOUNCE_ISA
