/// \file
/// The instructions behind a pack of lanes: all that differs between instruction sets.
///
/// A register holds `width` numbers in one or two rows of 128 bits. Each operation rounds as the
/// plain one does, so every instruction set gives the same bits.
#pragma once

#include <jounce/math/scalar.hpp>
#include <jounce/math/vector_registers.hpp>

#if defined(JOUNCE_AVX2)
#include <immintrin.h>
#elif defined(JOUNCE_SSE2)
#include <emmintrin.h>
#endif

namespace jounce::inline JOUNCE_ISA::detail {

/// The plain fallback: one lane.
template <class Real>
struct registers {
  using reg = Real;
  using flags = bool;
  static constexpr int width = 1;
  static constexpr int row = 1;

  static JOUNCE_INLINE reg fill(Real x) { return x; }
  static JOUNCE_INLINE reg add(reg a, reg b) { return a + b; }
  static JOUNCE_INLINE reg subtract(reg a, reg b) { return a - b; }
  static JOUNCE_INLINE reg multiply(reg a, reg b) { return a * b; }
  static JOUNCE_INLINE reg divide(reg a, reg b) { return a / b; }
  static JOUNCE_INLINE reg negate(reg a) { return -a; }
  static JOUNCE_INLINE reg lesser(reg a, reg b) { return minimum(a, b); }
  static JOUNCE_INLINE reg greater(reg a, reg b) { return maximum(a, b); }
  static JOUNCE_INLINE reg root(reg a) { return square_root(a); }
  static JOUNCE_INLINE flags less(reg a, reg b) { return a < b; }
  static JOUNCE_INLINE flags both(flags a, flags b) { return a && b; }
  static JOUNCE_INLINE flags either(flags a, flags b) { return a || b; }
  static JOUNCE_INLINE reg select(flags m, reg a, reg b) { return m ? a : b; }
  static JOUNCE_INLINE int bits(flags m) { return m ? 1 : 0; }
  static JOUNCE_INLINE reg load(const Real* from) { return *from; }
  static JOUNCE_INLINE reg load_rows(const Real* low, const Real* /*high*/) { return *low; }
  static JOUNCE_INLINE void store_rows(reg a, Real* low, Real* /*high*/) { *low = a; }
  static JOUNCE_INLINE void transpose(reg* /*rows*/) {}
};

#if defined(JOUNCE_AVX2) || defined(JOUNCE_SSE2)

// X(name) spells an intrinsic for one register size and one scalar type.
#define JOUNCE_X86_REGISTERS(Real, Reg, X)                 \
  using reg = Reg;                                         \
  using flags = Reg;                                       \
  static constexpr int width = sizeof(Reg) / sizeof(Real); \
  static constexpr int row = 16 / sizeof(Real);            \
  static JOUNCE_INLINE reg fill(Real x) {                  \
    return X(set1)(x);                                     \
  }                                                        \
  static JOUNCE_INLINE reg add(reg a, reg b) {             \
    return X(add)(a, b);                                   \
  }                                                        \
  static JOUNCE_INLINE reg subtract(reg a, reg b) {        \
    return X(sub)(a, b);                                   \
  }                                                        \
  static JOUNCE_INLINE reg multiply(reg a, reg b) {        \
    return X(mul)(a, b);                                   \
  }                                                        \
  static JOUNCE_INLINE reg divide(reg a, reg b) {          \
    return X(div)(a, b);                                   \
  }                                                        \
  static JOUNCE_INLINE reg negate(reg a) {                 \
    return multiply(a, fill(-1));                          \
  }                                                        \
  static JOUNCE_INLINE reg lesser(reg a, reg b) {          \
    return X(min)(a, b);                                   \
  }                                                        \
  static JOUNCE_INLINE reg greater(reg a, reg b) {         \
    return X(max)(a, b);                                   \
  }                                                        \
  static JOUNCE_INLINE reg root(reg a) {                   \
    return X(sqrt)(a);                                     \
  }                                                        \
  static JOUNCE_INLINE flags both(flags a, flags b) {      \
    return X(and)(a, b);                                   \
  }                                                        \
  static JOUNCE_INLINE flags either(flags a, flags b) {    \
    return X(or)(a, b);                                    \
  }                                                        \
  static JOUNCE_INLINE reg select(flags m, reg a, reg b) { \
    return either(both(m, a), X(andnot)(m, b));            \
  }                                                        \
  static JOUNCE_INLINE int bits(flags m) {                 \
    return X(movemask)(m);                                 \
  }                                                        \
  static JOUNCE_INLINE reg load(const Real* from) {        \
    return X(loadu)(from);                                 \
  }

#if defined(JOUNCE_AVX2)
#define JOUNCE_PS(name) _mm256_##name##_ps
#define JOUNCE_PD(name) _mm256_##name##_pd
#else
#define JOUNCE_PS(name) _mm_##name##_ps
#define JOUNCE_PD(name) _mm_##name##_pd
#endif

template <>
struct registers<float> {
#if defined(JOUNCE_AVX2)
  JOUNCE_X86_REGISTERS(float, __m256, JOUNCE_PS)
  static JOUNCE_INLINE flags less(reg a, reg b) {
    return _mm256_cmp_ps(a, b, _CMP_LT_OQ);
  }
  /// A blend can run on any port, where an insert waits for those that shuffle.
  static JOUNCE_INLINE reg load_rows(const float* low, const float* high) {
    return _mm256_blend_ps(_mm256_castps128_ps256(_mm_loadu_ps(low)),
                           _mm256_broadcast_ps(reinterpret_cast<const __m128*>(high)), 0xF0);
  }
  static JOUNCE_INLINE void store_rows(reg a, float* low, float* high) {
    _mm256_storeu2_m128(high, low, a);
  }
#else
  JOUNCE_X86_REGISTERS(float, __m128, JOUNCE_PS)
  static JOUNCE_INLINE flags less(reg a, reg b) {
    return _mm_cmplt_ps(a, b);
  }
  static JOUNCE_INLINE reg load_rows(const float* low, const float* /*high*/) {
    return load(low);
  }
  static JOUNCE_INLINE void store_rows(reg a, float* low, float* /*high*/) {
    _mm_storeu_ps(low, a);
  }
#endif
  /// Of the 4 by 4 block in each row.
  static JOUNCE_INLINE void transpose(reg* rows) {
    const reg a = JOUNCE_PS(unpacklo)(rows[0], rows[2]);
    const reg b = JOUNCE_PS(unpacklo)(rows[1], rows[3]);
    const reg c = JOUNCE_PS(unpackhi)(rows[0], rows[2]);
    const reg d = JOUNCE_PS(unpackhi)(rows[1], rows[3]);
    rows[0] = JOUNCE_PS(unpacklo)(a, b);
    rows[1] = JOUNCE_PS(unpackhi)(a, b);
    rows[2] = JOUNCE_PS(unpacklo)(c, d);
    rows[3] = JOUNCE_PS(unpackhi)(c, d);
  }
};

template <>
struct registers<double> {
#if defined(JOUNCE_AVX2)
  JOUNCE_X86_REGISTERS(double, __m256d, JOUNCE_PD)
  static JOUNCE_INLINE flags less(reg a, reg b) {
    return _mm256_cmp_pd(a, b, _CMP_LT_OQ);
  }
  static JOUNCE_INLINE reg load_rows(const double* low, const double* high) {
    return _mm256_loadu2_m128d(high, low);
  }
  static JOUNCE_INLINE void store_rows(reg a, double* low, double* high) {
    _mm256_storeu2_m128d(high, low, a);
  }
#else
  JOUNCE_X86_REGISTERS(double, __m128d, JOUNCE_PD)
  static JOUNCE_INLINE flags less(reg a, reg b) {
    return _mm_cmplt_pd(a, b);
  }
  static JOUNCE_INLINE reg load_rows(const double* low, const double* /*high*/) {
    return load(low);
  }
  static JOUNCE_INLINE void store_rows(reg a, double* low, double* /*high*/) {
    _mm_storeu_pd(low, a);
  }
#endif
  /// Of the 2 by 2 block in each row.
  static JOUNCE_INLINE void transpose(reg* rows) {
    const reg first = JOUNCE_PD(unpacklo)(rows[0], rows[1]);
    rows[1] = JOUNCE_PD(unpackhi)(rows[0], rows[1]);
    rows[0] = first;
  }
};

#undef JOUNCE_X86_REGISTERS
#undef JOUNCE_PS
#undef JOUNCE_PD

#elif defined(JOUNCE_NEON) || defined(JOUNCE_WASM)

template <>
struct registers<float> : vector_registers<float, four_floats> {};
template <>
struct registers<double> : vector_registers<double, two_doubles> {};

#endif

}  // namespace jounce::inline JOUNCE_ISA::detail
