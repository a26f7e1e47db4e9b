/// \file
/// What happened in a step.
#pragma once

#include <cstdint>
#include <span>

#include <jounce/world/ids.hpp>

namespace jounce::inline JOUNCE_ISA {

/// A joint broke or yielded: one that stands alone, or one between two cells of a soft body.
template <int Dim, class Real>
struct joint_event {
  joint_id joint{};
  soft_body_id soft_body{};  ///< The one that it was in at the time.
  std::uint32_t cell_a = 0;
  std::uint32_t cell_b = 0;
  vec<Dim, Real> position{};
  Real size = 0;  ///< A break: the force that it carried. A yield: the length that it lost.
};

/// A piece came loose from a soft body.
template <int Dim, class Real>
struct split_event {
  soft_body_id from{};        ///< Now the largest piece.
  soft_body_id piece{};       ///< A new soft body.
  vec<Dim, Real> position{};  ///< The new piece's centre of mass.
  Real mass = 0;
};

/// Two things met faster than world_settings::impact_speed. One event covers all their points.
/// A soft body that folds onto itself gives none.
template <int Dim, class Real>
struct impact_event {
  any_body a{};
  any_body b{};
  vec<Dim, Real> position{};  ///< Where they met fastest.
  vec<Dim, Real> normal{};    ///< From a to b.
  Real speed = 0;
  Real impulse = 0;  ///< In this step alone: a soft body goes on giving for several more.
};

/// Bodies that touch or are joined gained energy that nothing supplied, and the step took it out
/// again. It is a fault of the solver's, and rare.
template <class Real>
struct energy_event {
  any_body body{};  ///< The one of them that moved fastest.
  Real energy = 0;  ///< Joules, if the world is in metres.
};

/// Two things began or ceased to touch. One of them may have been removed since.
struct touch_event {
  any_body a{};  ///< The sensor, if either is one.
  any_body b{};
};

/// A wheel came off a soft chassis. vehicle_ref::wheel follows it while its cells last.
struct lost_wheel_event {
  handle<struct vehicle_tag> vehicle{};
  std::uint32_t wheel = 0;
};

/// From the last step and the edits that came before it. Valid until the world is next changed.
template <int Dim, class Real>
struct events {
  std::span<const joint_event<Dim, Real>> broken;
  std::span<const joint_event<Dim, Real>> yielded;
  std::span<const split_event<Dim, Real>> split;
  std::span<const impact_event<Dim, Real>> impacts;
  /// Bodies whose state overflowed. Each is back where the step found it, at rest; a host's body is
  /// only left alone for the step.
  std::span<const any_body> stopped;
  std::span<const energy_event<Real>> excess_energy{};
  /// One for each pair in which a is a sensor, or either has surface::report_touches.
  std::span<const touch_event> began{};
  std::span<const touch_event> ended{};
  std::span<const lost_wheel_event> lost_wheels{};
};

namespace detail {

/// Events stay out of sight until the step ends, so each is seen after exactly one step.
template <class Event>
class event_queue {
 public:
  explicit event_queue(const allocator& memory) : events_(memory) {}

  [[nodiscard]] bool reserve(index count) {
    return events_.reserve(std::size_t{events_.size()} + count);
  }
  void add(const Event& event) { complete_ = events_.push(event) && complete_; }

  /// Drops the old events and shows the new. False if one was lost.
  bool publish() {
    index seen = 0;
    events_.erase_if([&](const Event&) { return seen++ < shown_; });
    shown_ = events_.size();
    return std::exchange(complete_, true);
  }
  [[nodiscard]] std::span<const Event> shown() const { return events_.view().first(shown_); }

  /// Saves or loads it: see snapshot/archive.hpp.
  template <class Archive>
  void transfer(Archive& archive) {
    archive(events_, shown_, complete_);
    if constexpr (Archive::loads)
      archive.expect(shown_ <= events_.size(), "the snapshot shows more events than it has");
  }

 private:
  buffer<Event> events_;
  index shown_ = 0;
  bool complete_ = true;
};

template <int Dim, class Real>
struct event_queues {
  allocator memory;
  event_queue<joint_event<Dim, Real>> broken{memory};
  event_queue<joint_event<Dim, Real>> yielded{memory};
  event_queue<split_event<Dim, Real>> split{memory};
  event_queue<impact_event<Dim, Real>> impacts{memory};
  event_queue<any_body> stopped{memory};
  event_queue<energy_event<Real>> excess_energy{memory};
  event_queue<touch_event> began{memory};
  event_queue<touch_event> ended{memory};
  event_queue<lost_wheel_event> lost_wheels{memory};

  /// False if an event was lost.
  bool publish() {
    bool complete = true;
    for (const bool whole : {broken.publish(), yielded.publish(), split.publish(),
                             impacts.publish(), stopped.publish(), excess_energy.publish(),
                             began.publish(), ended.publish(), lost_wheels.publish()})
      complete = complete && whole;
    return complete;
  }
  [[nodiscard]] events<Dim, Real> shown() const {
    return {broken.shown(),  yielded.shown(), split.shown(),
            impacts.shown(), stopped.shown(), excess_energy.shown(),
            began.shown(),   ended.shown(),   lost_wheels.shown()};
  }
};

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
