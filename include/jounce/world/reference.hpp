/// \file
/// What `world[handle]` gives: a handle together with its world.
#pragma once

#include <type_traits>

#include <jounce/world/edits.hpp>

namespace jounce::inline JOUNCE_ISA {

template <int Dim, class Real, class Backend>
class world;

namespace detail {

/// The outcome of an action that returns either a status or nothing.
template <class Action>
status as_status(Action action) {
  if constexpr (std::is_void_v<decltype(action())>) {
    action();
    return {};
  } else {
    return action();
  }
}

/// A reference from a const world stays read-only, however it is copied.
enum class access : std::uint8_t { read, write };

inline constexpr error read_only{error_code::bad_value,
                                 "this reference came from a const world, and cannot change it"};

/// The handle is looked up afresh in every call. If it is stale a command returns an error, a
/// query gives zero, and both leave the error in world::last_error.
template <int Dim, class Real, class Handle, class Object>
class reference {
 public:
  /// Whether the object still exists.
  explicit operator bool() const { return objects_->contains(id_); }
  [[nodiscard]] Handle id() const { return id_; }

  /// A number of yours, which the world only keeps.
  [[nodiscard]] std::uint64_t user() const { return get(&Object::user); }
  status set_user(std::uint64_t to) {
    return command({}, [&](auto& object) { object.user = to; });
  }

 protected:
  reference(world_state<Dim, Real>& s, pool<Object, Handle>& objects, Handle id, const error& stale,
            access mode)
      : s_(&s), objects_(&objects), id_(id), stale_(&stale), access_(mode) {}

  template <class Query>
  auto ask(Query query) const {
    const auto* const object = objects_->find(id_);
    using answer = decltype(query(*object));
    if (object != nullptr) return query(*object);
    s_->noted(admitted());
    return answer();
  }

  template <class Field>
  Field get(Field Object::*field) const {
    return ask([&](const Object& object) { return object.*field; });
  }

  /// Runs `action(object)`, which may return a status, if the handle and the arguments are good.
  template <class Action>
  status command(status arguments, Action action) {
    auto* const object = objects_->find(id_);
    if (access_ == access::read) return s_->noted(status{read_only});
    if (object == nullptr || !arguments)
      return s_->noted(object == nullptr ? admitted() : arguments);
    return s_->noted(as_status([&] { return action(*object); }));
  }

  [[nodiscard]] status admitted() const { return objects_->admit(id_, *stale_); }
  /// Of a save that needed `size` bytes and had `room`.
  [[nodiscard]] result<std::size_t> saved(std::size_t size, std::size_t room) const {
    if (!admitted()) return admitted().error();
    return s_->noted(size <= room ? result<std::size_t>(size) : no_room_to_save);
  }
  [[nodiscard]] world_state<Dim, Real>& world() const { return *s_; }
  [[nodiscard]] body_manager<Dim, Real>& bodies() const { return s_->bodies; }

 private:
  world_state<Dim, Real>* s_;
  pool<Object, Handle>* objects_;
  Handle id_;
  const error* stale_;
  access access_;
};

template <class Amount>
constexpr status validate_push(const Amount& amount, const char* message) {
  return require({{is_sane(amount), message}});
}
inline constexpr const char* bad_force = "force must be finite and within limits::magnitude";
inline constexpr const char* bad_torque = "torque must be finite and within limits::magnitude";
inline constexpr const char* bad_impulse = "impulse must be finite and within limits::magnitude";

/// Great pushes on a tiny body could add up to infinity before a step has slowed it.
template <int Dim, class Real>
void keep_in_range(motion<Dim, Real>& pushed) {
  pushed = limited(pushed, Real(limits::magnitude), Real(limits::magnitude));
}

/// For `alpha` from 0, the last step's start, to 1, its end.
template <class Real>
constexpr Real lag_of(Real alpha) {
  return is_sane(alpha) ? 1 - clamped(alpha, Real(0), Real(1)) : 0;
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
