/// \file
/// What the compiler's flags select.
#pragma once

#include <jounce/core/version.hpp>

// The instruction set names an inline namespace that holds the whole library, so files built with
// different flags fail to link instead of sharing a type with two meanings.
#if defined(JOUNCE_NO_SIMD) || defined(_M_ARM64EC)  // ARM64EC also defines the macros of x86-64.
#define JOUNCE_ISA plain
#elif defined(__AVX2__)
#define JOUNCE_AVX2
#define JOUNCE_ISA avx2
#elif defined(__SSE2__) || defined(_M_X64)
#define JOUNCE_SSE2
#define JOUNCE_ISA sse2
#elif defined(__aarch64__) && defined(__ARM_NEON) && (defined(__clang__) || __GNUC__ >= 12)
#define JOUNCE_NEON
#define JOUNCE_ISA neon
#elif defined(__wasm_simd128__)
#define JOUNCE_WASM
#define JOUNCE_ISA wasm
#else
#define JOUNCE_ISA plain
#endif

// INLINE is for small maths and kernels, where a call costs more than the work. OUTLINE keeps
// builds quick: it is for code that is seldom run and called from many places, and for calls that
// `extern template` should leave to another file.
#if defined(_MSC_VER) && !defined(__clang__)
#define JOUNCE_INLINE __forceinline
#define JOUNCE_OUTLINE __declspec(noinline)
#else
#define JOUNCE_INLINE inline __attribute__((always_inline))
#define JOUNCE_OUTLINE __attribute__((noinline))
#endif

// For the few loops over lanes that take most of a step, so that a debug build stays playable.
#if defined(__GNUC__) && !defined(__clang__) && __GNUC__ >= 12 && !defined(__OPTIMIZE__)
#define JOUNCE_KERNEL __attribute__((optimize("O2")))
#else
#define JOUNCE_KERNEL
#endif

// Before a short loop of fixed length whose array should live in registers.
#if defined(__GNUC__)
#define JOUNCE_UNROLL _Pragma("GCC unroll 16")
#else
#define JOUNCE_UNROLL
#endif
