/// \file
/// A growable array that reports a failed allocation instead of throwing.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <utility>

#include <jounce/core/allocator.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

using index = std::uint32_t;
inline constexpr index no_index = ~index{0};

/// Calls that may allocate return false, with the contents unchanged, when they cannot.
template <class T>
class buffer {
 public:
  buffer() = default;
  explicit buffer(const allocator& memory) : memory_(memory) {}
  buffer(const buffer&) = delete;
  buffer& operator=(const buffer&) = delete;
  buffer(buffer&& other) noexcept { swap(other); }
  buffer& operator=(buffer&& other) noexcept {
    buffer taken(std::move(other));
    swap(taken);
    return *this;
  }
  ~buffer() {
    clear();
    if (data_ != nullptr) memory_.release(memory_.context, data_, bytes(), alignof(T));
  }

  /// Grows by at least half, so that repeated calls cost linear time.
  [[nodiscard]] bool reserve(std::size_t count) { return count <= capacity_ || grow(count); }

  /// New elements are value-initialised.
  [[nodiscard]] bool resize(std::size_t count) {
    if (!reserve(count)) return false;
    truncate(count);
    for (; size_ < count; ++size_) new (data_ + size_) T();
    return true;
  }

  /// Replaces the contents by `count` copies of `value`.
  [[nodiscard]] bool assign(std::size_t count, T value) {
    if (!reserve(count)) return false;
    clear();
    while (size_ < count) push_reserved(value);
    return true;
  }

  [[nodiscard]] bool append(std::span<const T> values) {
    if (!reserve(size_ + values.size())) return false;
    for (const T& value : values) push_reserved(value);
    return true;
  }

  [[nodiscard]] bool push(T value) {
    if (!reserve(std::size_t{size_} + 1)) return false;
    push_reserved(std::move(value));
    return true;
  }

  /// Needs room from an earlier `reserve`.
  void push_reserved(T value) { new (data_ + size_++) T(std::move(value)); }

  void truncate(std::size_t count) {
    while (size_ > count) data_[--size_].~T();
  }
  void pop() { truncate(size_ - 1); }
  void clear() { truncate(0); }

  /// Keeps the order of the rest.
  template <class Predicate>
  void erase_if(Predicate unwanted) {
    index kept = 0;
    for (index i = 0; i < size_; ++i) {
      if (unwanted(data_[i])) continue;
      if (kept != i) data_[kept] = std::move(data_[i]);
      ++kept;
    }
    truncate(kept);
  }

  void swap(buffer& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    std::swap(memory_, other.memory_);
  }

  JOUNCE_INLINE T& operator[](std::size_t i) { return data_[i]; }
  JOUNCE_INLINE const T& operator[](std::size_t i) const { return data_[i]; }
  T& back() { return data_[size_ - 1]; }
  const T& back() const { return data_[size_ - 1]; }
  JOUNCE_INLINE T* data() { return data_; }
  JOUNCE_INLINE const T* data() const { return data_; }
  T* begin() { return data_; }
  T* end() { return data_ + size_; }
  const T* begin() const { return data_; }
  const T* end() const { return data_ + size_; }
  JOUNCE_INLINE index size() const { return size_; }
  bool empty() const { return size_ == 0; }
  std::span<const T> view() const { return {data_, size_}; }
  const allocator& memory() const { return memory_; }

 private:
  std::size_t bytes() const { return capacity_ * sizeof(T); }

  bool grow(std::size_t count) {
    const std::size_t roomy = std::size_t{capacity_} + capacity_ / 2;
    const std::size_t wanted = count > roomy ? count : roomy;
    if (wanted >= no_index || wanted > ~std::size_t{0} / sizeof(T)) return false;
    buffer larger(memory_);
    larger.data_ =
        static_cast<T*>(memory_.allocate(memory_.context, wanted * sizeof(T), alignof(T)));
    if (larger.data_ == nullptr) return false;
    larger.capacity_ = static_cast<index>(wanted);
    for (T& each : *this) larger.push_reserved(std::move(each));
    swap(larger);
    return true;
  }

  T* data_ = nullptr;
  index size_ = 0;
  index capacity_ = 0;
  allocator memory_;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
