/// \file
/// A pack of lanes: a number type that does the same sum on several numbers at once.
///
/// A struct made only of numbers, such as pose<2, T>, is "narrow" over Real and "wide" over
/// pack<Real>. The functions at the end move data between the two.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <new>
#include <type_traits>

#include <jounce/core/buffer.hpp>
#include <jounce/math/registers.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// One truth value a lane.
template <class Real>
struct lane_mask {
  using ops = registers<Real>;
  typename ops::flags value;

  friend JOUNCE_INLINE lane_mask both(lane_mask a, lane_mask b) {
    return {ops::both(a.value, b.value)};
  }
  friend JOUNCE_INLINE lane_mask either(lane_mask a, lane_mask b) {
    return {ops::either(a.value, b.value)};
  }
  friend JOUNCE_INLINE bool any(lane_mask m) { return ops::bits(m.value) != 0; }
};

/// A bit a lane.
template <class Real>
JOUNCE_INLINE std::uint64_t bits_of(lane_mask<Real> mask) {
  return static_cast<unsigned>(registers<Real>::bits(mask.value));
}

/// Calls `visit(place)` for each bit that is set, in order.
template <class Visit>
JOUNCE_INLINE void each_bit(std::uint64_t bits, Visit visit) {
  for (; bits != 0; bits &= bits - 1) visit(static_cast<index>(std::countr_zero(bits)));
}

template <class Real, class Visit>
JOUNCE_INLINE void each_lane(lane_mask<Real> mask, Visit visit) {
  each_bit(bits_of(mask), visit);
}

template <class Real>
struct pack {
  using ops = registers<Real>;
  static constexpr index width = ops::width;
  typename ops::reg value;

  pack() = default;
  JOUNCE_INLINE explicit pack(Real x) : value(ops::fill(x)) {}
  static JOUNCE_INLINE pack of(typename ops::reg bits) {
    pack result;
    result.value = bits;
    return result;
  }
  static JOUNCE_INLINE pack load(const Real* from) { return of(ops::load(from)); }

  friend JOUNCE_INLINE pack operator+(pack a, pack b) { return of(ops::add(a.value, b.value)); }
  friend JOUNCE_INLINE pack operator-(pack a, pack b) {
    return of(ops::subtract(a.value, b.value));
  }
  friend JOUNCE_INLINE pack operator*(pack a, pack b) {
    return of(ops::multiply(a.value, b.value));
  }
  friend JOUNCE_INLINE pack operator/(pack a, pack b) { return of(ops::divide(a.value, b.value)); }
  friend JOUNCE_INLINE pack operator-(pack a) { return of(ops::negate(a.value)); }
  friend JOUNCE_INLINE pack& operator+=(pack& a, pack b) { return a = a + b; }
  friend JOUNCE_INLINE pack& operator-=(pack& a, pack b) { return a = a - b; }
  friend JOUNCE_INLINE lane_mask<Real> operator<(pack a, pack b) {
    return {ops::less(a.value, b.value)};
  }
  friend JOUNCE_INLINE lane_mask<Real> operator>(pack a, pack b) { return b < a; }
  friend JOUNCE_INLINE pack minimum(pack a, pack b) { return of(ops::lesser(a.value, b.value)); }
  friend JOUNCE_INLINE pack maximum(pack a, pack b) { return of(ops::greater(a.value, b.value)); }
  friend JOUNCE_INLINE pack square_root(pack a) { return of(ops::root(a.value)); }
  friend JOUNCE_INLINE pack select(lane_mask<Real> m, pack if_true, pack if_false) {
    return of(ops::select(m.value, if_true.value, if_false.value));
  }
};

template <class Real>
struct scalar_type<pack<Real>> {
  using type = Real;
};

/// A narrow struct padded to whole rows of 128 bits, so that it can be gathered.
template <class Narrow>
struct alignas(16) record {
  Narrow value{};
};

/// One index a lane. Each is kept times 16, which makes it an address in one instruction.
template <class Real>
class lane_indices {
 public:
  [[nodiscard]] JOUNCE_INLINE index operator[](index lane) const { return scaled_[lane] / 16; }
  JOUNCE_INLINE void set(index lane, index at) { scaled_[lane] = at * 16; }

  /// The first number of `records[(*this)[lane]]`.
  template <class Record>
  JOUNCE_INLINE auto* in(Record* records, index lane) const {
    constexpr bool is_const = std::is_const_v<Record>;
    auto* const bytes = reinterpret_cast<std::conditional_t<is_const, const char, char>*>(records);
    return reinterpret_cast<std::conditional_t<is_const, const Real, Real>*>(
        bytes + std::size_t{scaled_[lane]} * (sizeof(Record) / 16));
  }

 private:
  index scaled_[pack<Real>::width]{};
};

/// Puts `records[at[i]]` in lane i of a wide struct: whole rows are loaded, then transposed.
template <class Real, class Wide, class Narrow>
JOUNCE_INLINE void gather_into(Wide& wide, const record<Narrow>* records,
                               const lane_indices<Real>& at) {
  using ops = registers<Real>;
  constexpr int count = sizeof(Narrow) / sizeof(Real);
  static_assert(sizeof(Wide) == count * sizeof(pack<Real>));
  auto* fields = reinterpret_cast<pack<Real>*>(&wide);
  JOUNCE_UNROLL
  for (int first = 0; first < count; first += ops::row) {
    typename ops::reg rows[ops::row];
    JOUNCE_UNROLL
    for (index i = 0; i < ops::row; ++i) {
      const Real* low = at.in(records, i);
      const Real* high = at.in(records, i + ops::width - ops::row);
      rows[i] = ops::load_rows(low + first, high + first);
    }
    ops::transpose(rows);
    JOUNCE_UNROLL
    for (int i = 0; i < ops::row; ++i) {
      if (first + i < count) fields[first + i].value = rows[i];
    }
  }
}

template <class Wide, class Real, class Narrow>
JOUNCE_INLINE Wide gather(const record<Narrow>* records, const lane_indices<Real>& at) {
  Wide wide{};
  gather_into<Real>(wide, records, at);
  return wide;
}

/// The reverse of gather.
template <class Real, class Wide, class Narrow>
JOUNCE_INLINE void scatter(const Wide& wide, record<Narrow>* records,
                           const lane_indices<Real>& at) {
  using ops = registers<Real>;
  constexpr int count = sizeof(Narrow) / sizeof(Real);
  static_assert(sizeof(Wide) == count * sizeof(pack<Real>));
  const auto* fields = reinterpret_cast<const pack<Real>*>(&wide);
  Real* to[ops::width];  // Found first, or each store would make the next reload its index.
  JOUNCE_UNROLL
  for (index i = 0; i < ops::width; ++i) to[i] = at.in(records, i);
  JOUNCE_UNROLL
  for (int first = 0; first < count; first += ops::row) {
    typename ops::reg rows[ops::row];
    JOUNCE_UNROLL
    for (int i = 0; i < ops::row; ++i) rows[i] = fields[minimum(first + i, count - 1)].value;
    ops::transpose(rows);
    JOUNCE_UNROLL
    for (index i = 0; i < ops::row; ++i)
      ops::store_rows(rows[i], to[i] + first, to[i + ops::width - ops::row] + first);
  }
}

template <class Wide, class Real, class Narrow>
JOUNCE_INLINE Wide in_all_lanes(const Narrow& narrow) {
  constexpr std::size_t count = sizeof(Narrow) / sizeof(Real);
  const auto numbers = bits_as<std::array<Real, count>>(narrow);
  std::array<pack<Real>, count> packs;
  JOUNCE_UNROLL
  for (std::size_t i = 0; i < count; ++i) packs[i] = pack<Real>(numbers[i]);
  return bits_as<Wide>(packs);
}

/// 0, 1, 2 and so on.
template <class Real>
JOUNCE_INLINE lane_indices<Real> own_lanes() {
  lane_indices<Real> at;
  JOUNCE_UNROLL
  for (index lane = 0; lane < pack<Real>::width; ++lane) at.set(lane, lane);
  return at;
}

/// Puts `narrow_in(lane)` in each lane of a wide struct.
template <class Real, class Wide, class NarrowIn>
JOUNCE_INLINE void set_lanes(Wide& wide, NarrowIn narrow_in) {
  using narrow = record<decltype(narrow_in(0))>;
  alignas(narrow) unsigned char room[pack<Real>::width * sizeof(narrow)];  // Left uncleared.
  for (index lane = 0; lane < pack<Real>::width; ++lane)
    new (room + lane * sizeof(narrow)) narrow{narrow_in(lane)};
  gather_into<Real>(wide, std::launder(reinterpret_cast<const narrow*>(room)), own_lanes<Real>());
}

/// All the lanes of a wide struct.
template <class Narrow, class Real, class Wide>
JOUNCE_INLINE std::array<record<Narrow>, pack<Real>::width> to_lanes(const Wide& wide) {
  std::array<record<Narrow>, pack<Real>::width> records;
  scatter<Real>(wide, records.data(), own_lanes<Real>());
  return records;
}

/// One lane of a wide struct.
template <class Narrow, class Real, class Wide>
JOUNCE_INLINE Narrow get_lane(const Wide& wide, index lane) {
  static_assert(sizeof(Wide) == sizeof(Narrow) * pack<Real>::width);
  Narrow narrow;
  const char* from = reinterpret_cast<const char*>(&wide) + lane * sizeof(Real);
  JOUNCE_UNROLL
  for (std::size_t at = 0; at < sizeof(Narrow); at += sizeof(Real)) {
    std::memcpy(reinterpret_cast<char*>(&narrow) + at, from + at * pack<Real>::width, sizeof(Real));
  }
  return narrow;
}

template <class Real>
JOUNCE_INLINE Real largest_lane(const pack<Real>& numbers) {
  Real largest = get_lane<Real, Real>(numbers, 0);
  for (index lane = 1; lane < pack<Real>::width; ++lane)
    largest = maximum(get_lane<Real, Real>(numbers, lane), largest);
  return largest;
}

template <class Real, class Wide, class Narrow>
JOUNCE_INLINE void set_lane(Wide& wide, index lane, const Narrow& narrow) {
  static_assert(sizeof(Wide) == sizeof(Narrow) * pack<Real>::width);
  char* to = reinterpret_cast<char*>(&wide) + lane * sizeof(Real);
  JOUNCE_UNROLL
  for (std::size_t at = 0; at < sizeof(Narrow); at += sizeof(Real)) {
    std::memcpy(to + at * pack<Real>::width, reinterpret_cast<const char*>(&narrow) + at,
                sizeof(Real));
  }
}

}  // namespace jounce::inline JOUNCE_ISA::detail
