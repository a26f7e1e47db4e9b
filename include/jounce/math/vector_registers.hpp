/// \file
/// The instructions behind a pack of lanes on NEON and WebAssembly SIMD, through the vector types
/// of GCC and Clang. math/registers.hpp has the others.
#pragma once

#include <cstring>

#include <jounce/math/scalar.hpp>

#if defined(JOUNCE_NEON)
#include <arm_neon.h>
#elif defined(JOUNCE_WASM)
#include <wasm_simd128.h>
#endif

#if defined(JOUNCE_NEON) || defined(JOUNCE_WASM)
namespace jounce::inline JOUNCE_ISA::detail {

using four_floats = float __attribute__((vector_size(16)));
using two_doubles = double __attribute__((vector_size(16)));

template <class Real, class Reg>
struct vector_registers {
  using reg = Reg;
  using flags = decltype(Reg{} < Reg{});
  static constexpr int width = sizeof(Reg) / sizeof(Real);
  static constexpr int row = width;

  static JOUNCE_INLINE reg fill(Real x) { return x - reg{}; }  // A sum would lose the sign of -0.
  static JOUNCE_INLINE reg add(reg a, reg b) { return a + b; }
  static JOUNCE_INLINE reg subtract(reg a, reg b) { return a - b; }
  static JOUNCE_INLINE reg multiply(reg a, reg b) { return a * b; }
  static JOUNCE_INLINE reg divide(reg a, reg b) { return a / b; }
  static JOUNCE_INLINE reg negate(reg a) { return -a; }
  /// By comparing, since the instructions of these names treat NaN and -0 in their own way.
  static JOUNCE_INLINE reg lesser(reg a, reg b) { return a < b ? a : b; }
  static JOUNCE_INLINE reg greater(reg a, reg b) { return a > b ? a : b; }
  static JOUNCE_INLINE flags less(reg a, reg b) { return a < b; }
  static JOUNCE_INLINE flags both(flags a, flags b) { return a & b; }
  static JOUNCE_INLINE flags either(flags a, flags b) { return a | b; }
  static JOUNCE_INLINE reg select(flags m, reg a, reg b) { return m ? a : b; }

  static JOUNCE_INLINE reg root(reg a) {
#if defined(JOUNCE_NEON)
    if constexpr (width == 4)
      return vsqrtq_f32(a);
    else
      return vsqrtq_f64(a);
#else
    const auto raw = bits_as<v128_t>(a);
    return bits_as<reg>(width == 4 ? wasm_f32x4_sqrt(raw) : wasm_f64x2_sqrt(raw));
#endif
  }
  static JOUNCE_INLINE int bits(flags m) {
#if defined(JOUNCE_NEON)
    if constexpr (width == 4)
      return vaddvq_s32(m & flags{1, 2, 4, 8});
    else
      return static_cast<int>((m[0] & 1) | (m[1] & 2));
#else
    const auto raw = bits_as<v128_t>(m);
    return static_cast<int>(width == 4 ? wasm_i32x4_bitmask(raw) : wasm_i64x2_bitmask(raw));
#endif
  }

  static JOUNCE_INLINE reg load(const Real* from) {
    reg a;
    std::memcpy(&a, from, sizeof(a));
    return a;
  }
  static JOUNCE_INLINE reg load_rows(const Real* low, const Real* /*high*/) {
    return load(low);
  }
  static JOUNCE_INLINE void store_rows(reg a, Real* low, Real* /*high*/) {
    std::memcpy(low, &a, sizeof(a));
  }

  static JOUNCE_INLINE void transpose(reg* rows) {
    if constexpr (width == 4) {
      zip(rows[0], rows[2]);
      zip(rows[1], rows[3]);
      zip(rows[2], rows[3]);
    }
    zip(rows[0], rows[1]);
  }

 private:
  /// Deals their lanes in turn: the first halves to a, and the second halves to b.
  static JOUNCE_INLINE void zip(reg& a, reg& b) {
    const reg old = a;
    if constexpr (width == 4) {
      a = __builtin_shufflevector(old, b, 0, 4, 1, 5);
      b = __builtin_shufflevector(old, b, 2, 6, 3, 7);
    } else {
      a = __builtin_shufflevector(old, b, 0, 2);
      b = __builtin_shufflevector(old, b, 1, 3);
    }
  }
};

}  // namespace jounce::inline JOUNCE_ISA::detail
#endif
