/// \file
/// How calls report failure. Nothing throws, and a call that fails changes nothing.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <utility>

#include <jounce/core/config.hpp>

namespace jounce::inline JOUNCE_ISA {

/// The kind of failure.
enum class error_code : std::uint8_t {
  none,
  bad_value,      ///< A field or argument is outside its range.
  bad_handle,     ///< The object was removed, never existed, or is in another world.
  over_limit,     ///< The request is past one of jounce::limits.
  out_of_memory,  ///< The allocator refused.
  bad_backend,    ///< The backend answered with something impossible.
  bad_snapshot,   ///< The bytes are not a whole snapshot of this kind of world.
  overflow,       ///< The step was taken, but had to stop some bodies: see events::stopped.
};

/// Why a call failed.
struct error {
  error_code code = error_code::none;
  const char* message = "";  ///< A string literal that names the field or the cause.
};

/// Success, or an error. True on success.
class status {
 public:
  constexpr status() = default;
  constexpr status(jounce::error failure) : error_(failure) {}

  constexpr explicit operator bool() const { return error_.code == error_code::none; }
  [[nodiscard]] constexpr jounce::error error() const { return error_; }

 private:
  jounce::error error_;
};

/// A value, or an error. After a failure the value is empty (a null handle, a lattice with no
/// cells), so passing it on gives another error and never a crash.
template <class T>
class result : public status {
 public:
  constexpr result(T value) : value_(std::move(value)) {}
  constexpr result(jounce::error failure) : status(failure) {}

  constexpr T& operator*() & { return value_; }
  constexpr const T& operator*() const& { return value_; }
  constexpr T operator*() && { return std::move(value_); }
  constexpr T* operator->() { return &value_; }
  constexpr const T* operator->() const { return &value_; }

 private:
  T value_{};
};

namespace detail {

inline constexpr error no_memory{error_code::out_of_memory, "the allocator is out of memory"};
inline constexpr error no_room_to_save{error_code::bad_value,
                                       "the buffer is smaller than snapshot_size"};

struct rule {
  bool holds;
  const char* message;
  error_code code = error_code::bad_value;
};

/// The first rule that does not hold, as an error.
constexpr status require(std::initializer_list<rule> rules) {
  for (const rule& each : rules) {
    if (!each.holds) return error{each.code, each.message};
  }
  return {};
}

/// The first of several outcomes that is a failure.
constexpr status first_failure(std::initializer_list<status> outcomes) {
  for (const status& each : outcomes) {
    if (!each) return each;
  }
  return {};
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
