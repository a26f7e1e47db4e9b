/// \file
/// Turns fields into bytes and back.
///
/// A type lists its fields once, in a function `transfer` that calls `archive(field, ...)`. Given a
/// writer that saves or hashes them, and given a reader it loads them.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include <jounce/core/result.hpp>
#include <jounce/math/bounds.hpp>
#include <jounce/solver/bodies.hpp>
#include <jounce/solver/schedule.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

/// The format that is written. Every earlier one is read.
inline constexpr std::uint32_t snapshot_version = 2;

/// Copies numbers of `Unit` bytes between this machine's byte order and little-endian.
template <std::size_t Unit>
JOUNCE_INLINE void copy_little_endian(void* to, const void* from, std::size_t bytes) {
  if constexpr (std::endian::native == std::endian::little) {
    std::memcpy(to, from, bytes);
  } else {
    for (std::size_t i = 0; i < bytes; ++i)
      static_cast<std::byte*>(to)[i] = static_cast<const std::byte*>(from)[i ^ (Unit - 1)];
  }
}

/// A 64-bit hash against accidents, not against forgery. Each round is one-to-one, so a change
/// within one word always shows. Many sums run side by side, for speed.
class digest {
 public:
  static constexpr std::size_t lanes = 16;
  static constexpr std::size_t stride = 8 * lanes;

  /// Only the last call may give other than a multiple of `stride`.
  void add(std::span<const std::byte> bytes) {
    std::array<std::uint64_t, lanes> sums = sums_;
    const auto add_stride = [&](const std::byte* from) {
      JOUNCE_UNROLL
      for (std::size_t i = 0; i < lanes; ++i) {
        std::uint64_t word = 0;
        copy_little_endian<8>(&word, from + 8 * i, 8);
        sums[i] = mixed(sums[i], word);
      }
    };
    std::size_t at = 0;
    for (; at + stride <= bytes.size(); at += stride) add_stride(bytes.data() + at);
    if (at < bytes.size()) {
      std::array<std::byte, stride> padded{};
      std::memcpy(padded.data(), bytes.data() + at, bytes.size() - at);
      add_stride(padded.data());
    }
    sums_ = sums;
    size_ += bytes.size();
  }
  [[nodiscard]] std::uint64_t value() const {
    std::uint64_t all = size_;
    for (const std::uint64_t sum : sums_) all = mixed(all, sum);
    return all;
  }

 private:
  static constexpr std::uint64_t mixed(std::uint64_t sum, std::uint64_t word) {
    return std::rotl((sum ^ word) * 0x9E3779B97F4A7C15U, 29);
  }

  std::array<std::uint64_t, lanes> sums_{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  std::uint64_t size_ = 0;
};

template <class T, class... Kinds>
inline constexpr bool is_one_of = (std::is_same_v<T, Kinds> || ...);

/// Whether a type is made of scalars alone, and is stored as they are declared.
template <class T>
inline constexpr bool is_numbers = std::is_floating_point_v<T>;
template <template <int, class> class Kind, int Dim, class T>
inline constexpr bool is_numbers<Kind<Dim, T>> =
    is_one_of<Kind<Dim, T>, vec<Dim, T>, rotation<Dim, T>, pose<Dim, T>, symmetric<Dim, T>,
              bounds<Dim, T>, motion<Dim, T>, mover<Dim, T>>;
template <class T, std::size_t Size>
inline constexpr bool is_numbers<std::array<T, Size>> = is_numbers<T>;

template <class Archive, class T>
void transfer(Archive& archive, std::optional<T>& value) {
  bool present = value.has_value();
  archive(present);
  if constexpr (Archive::loads) value = present ? std::optional<T>(T{}) : std::nullopt;
  if (present) archive(*value);
}
template <class Archive, class T, std::size_t Size>
void transfer(Archive& archive, std::array<T, Size>& values) {
  for (T& each : values) archive(each);
}
template <class Archive, class T>
void transfer(Archive& archive, buffer<T>& values) {
  archive.each(values, [&](T& each) { archive(each); });
}

/// Whether it is stored as its own bytes. A call with only such fields is done in one piece.
template <class T>
inline constexpr bool is_plain = std::is_integral_v<T> || std::is_enum_v<T> || is_numbers<T>;

template <class Archive, class T>
JOUNCE_INLINE void transfer_field(Archive& archive, T& field) {
  if constexpr (is_plain<T>)
    archive(field);
  else if constexpr (requires { field.transfer(archive); })
    field.transfer(archive);
  else
    transfer(archive, field);
}

/// Counts and hashes all that it is given, and stores as much as there is room for. It never
/// changes a field, and never allocates.
template <class Real>
class writer {
 public:
  static constexpr bool loads = false;
  static constexpr std::uint32_t version = snapshot_version;

  writer(std::span<std::byte> to, bool with_host_ids) : to_(to), with_host_ids_(with_host_ids) {}

  template <class... Fields>
  JOUNCE_INLINE void operator()(const Fields&... fields) {
    if constexpr ((is_plain<Fields> && ...)) {
      std::size_t at = used_;
      (put < is_numbers<Fields> ? sizeof(Real) : sizeof(Fields) > (at, fields), ...);
      move_on<(sizeof(Fields) + ...)>(at);
    } else {
      (transfer_field(*this, const_cast<Fields&>(fields)), ...);
    }
  }
  /// For any struct of scalars alone.
  template <class T>
  JOUNCE_INLINE void numbers(const T& value) {
    std::size_t at = used_;
    put<sizeof(Real)>(at, value);
    move_on<sizeof(T)>(at);
  }
  /// For a host's id, or anything worked out from one.
  void from_host(std::uint64_t value) { (*this)(with_host_ids_ ? value : 0); }
  /// The length of a list.
  index count(index size) {
    (*this)(size);
    return size;
  }
  template <class T, class Visit>
  void each(buffer<T>& values, Visit visit) {
    count(values.size());
    for (T& value : values) visit(value);
  }

  /// Call it once, before the two below.
  void finish() { flush(used_); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::uint64_t hash() const { return digest_.value(); }

 private:
  static constexpr std::size_t block_size = 32 * digest::stride;
  static constexpr std::size_t largest_piece = 512;

  template <std::size_t Unit, class T>
  JOUNCE_INLINE void put(std::size_t& at, const T& value) {
    copy_little_endian<Unit>(block_.data() + at, &value, sizeof(T));
    at += sizeof(T);
  }
  template <std::size_t Bytes>
  JOUNCE_INLINE void move_on(std::size_t to) {
    static_assert(Bytes <= largest_piece);
    if ((used_ = to) >= block_size) [[unlikely]]
      flush(block_size);
  }

  void flush(std::size_t bytes) {
    digest_.add({block_.data(), bytes});
    if (bytes > 0 && size_ + bytes <= to_.size())
      std::memcpy(to_.data() + size_, block_.data(), bytes);
    size_ += bytes;
    used_ -= bytes;
    std::memmove(block_.data(), block_.data() + bytes, used_);
  }

  std::array<std::byte, block_size + largest_piece> block_;
  std::size_t used_ = 0;
  std::size_t size_ = 0;
  std::span<std::byte> to_;
  digest digest_;
  bool with_host_ids_;
};

/// After the first failure it reads nothing more, and every list is empty.
template <class Real>
class reader {
 public:
  static constexpr bool loads = true;

  allocator memory;
  std::uint32_t version = snapshot_version;  ///< Of what it reads.
  buffer<body_pair> pairs{memory};           ///< Working memory for batching rows.
  scheduler plan{memory};

  reader(std::span<const std::byte> from, const allocator& source)
      : memory(source), at_(from.data()), end_(from.data() + from.size()) {}

  template <class... Fields>
  JOUNCE_INLINE void operator()(Fields&... fields) {
    if constexpr ((is_plain<Fields> && ...)) {
      const std::byte* from = take((sizeof(Fields) + ...));
      if (from == nullptr) return;
      bool finite = true;
      (get(from, fields, finite), ...);
      expect(finite, not_finite);
    } else {
      (transfer_field(*this, fields), ...);
    }
  }
  /// Calls `visit(i, value)` for each of `count` structs of scalars alone.
  template <class T, class Visit>
  void each_of_numbers(index count, Visit visit) {
    const std::byte* const from = take(std::uint64_t{count} * sizeof(T));
    if (from == nullptr || !expect(all_finite(from, count * sizeof(T)), not_finite)) return;
    for (index i = 0; i < count; ++i) {
      T value;
      copy_little_endian<sizeof(Real)>(&value, from + i * sizeof(T), sizeof(T));
      visit(i, value);
    }
  }
  void from_host(std::uint64_t& value) { (*this)(value); }
  /// Every element takes four bytes or more, so a false length cannot claim much memory.
  index count(index /*size*/) {
    index size = 0;
    (*this)(size);
    return expect(size <= left() / 4, overrun) ? size : 0;
  }
  template <class T, class Visit>
  void each(buffer<T>& values, Visit visit) {
    values = buffer<T>(memory);
    allocated(values.resize(count(0)));
    for (T& value : values) visit(value);
  }

  /// These give whether all is still well.
  JOUNCE_INLINE bool expect(bool holds, const char* message) {
    if (!holds) [[unlikely]]
      fail({error_code::bad_snapshot, message});
    return static_cast<bool>(outcome_);
  }
  bool allocated(bool done) {
    if (!done) fail(no_memory);
    return static_cast<bool>(outcome_);
  }

  [[nodiscard]] std::size_t left() const { return static_cast<std::size_t>(end_ - at_); }
  [[nodiscard]] status outcome() const { return outcome_; }

 private:
  static constexpr const char* overrun = "the snapshot's contents run past its end";
  static constexpr const char* not_finite = "the snapshot has a number that is not finite";

  /// The next so many bytes, or null.
  JOUNCE_INLINE const std::byte* take(std::uint64_t bytes) {
    if (bytes <= left()) [[likely]]
      return std::exchange(at_, at_ + bytes);
    fail({error_code::bad_snapshot, overrun});
    return nullptr;
  }

  static JOUNCE_INLINE bool all_finite(const std::byte* from, std::size_t bytes) {
    unsigned bad = 0;
    for (std::size_t at = 0; at < bytes; at += sizeof(Real)) {
      Real x = 0;
      copy_little_endian<sizeof(Real)>(&x, from + at, sizeof(Real));
      bad |= is_finite(x) ? 0U : 1U;
    }
    return bad == 0;
  }

  template <class T>
  static JOUNCE_INLINE void get(const std::byte*& from, T& value, bool& finite) {
    if constexpr (is_numbers<T>) finite &= all_finite(from, sizeof(T));
    if constexpr (std::is_same_v<T, bool>)
      value = *from != std::byte{0};
    else
      copy_little_endian<is_numbers<T> ? sizeof(Real) : sizeof(T)>(&value, from, sizeof(T));
    from += sizeof(T);
  }

  void fail(error cause) {
    if (outcome_) outcome_ = cause;
    at_ = end_;
  }

  const std::byte* at_;
  const std::byte* end_;
  status outcome_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
