/// \file
/// What the user holds.
#pragma once

#include <type_traits>
#include <utility>

#include <jounce/backend/scenery.hpp>
#include <jounce/world/body_ref.hpp>

#include <jounce/world/drawing.hpp>
#include <jounce/world/joint_ref.hpp>
#include <jounce/world/picking.hpp>
#include <jounce/world/snapshot/snapshot.hpp>
#include <jounce/world/soft_body_ref.hpp>
#include <jounce/world/step.hpp>
#include <jounce/world/vehicle_ref.hpp>

namespace jounce::inline JOUNCE_ISA {

/// Two things that pressed on each other in the last step, at one point.
template <int Dim, class Real>
struct contact_state {
  any_body a{};
  any_body b{};
  vec<Dim, Real> position{};
  vec<Dim, Real> normal{};  ///< From a to b.
  vec<Dim, Real> force{};   ///< On b, averaged over the step.
};

/// Owns soft bodies, rigid bodies and joints, and steps them against a backend: the built-in
/// scenery, or your engine through an adapter. A call that fails changes nothing.
///
/// Separate worlds share nothing. References from `operator[]` hold the world's address.
template <int Dim, class Real, class Backend = scenery<Dim, Real>>
class world {
  static_assert(Dim == 2 || Dim == 3, "jounce: the dimension must be 2 or 3");
  static_assert(std::is_same_v<Real, float> || std::is_same_v<Real, double>,
                "jounce: the scalar must be float or double");
  static_assert(detail::explain_backend<Backend, Dim, Real>());

 public:
  static constexpr int dimension = Dim;
  using real = Real;
  using vector = vec<Dim, Real>;

  // Not defaulted: after `extern template`, GCC 12 would leave a member's constructor undefined.
  world() requires std::is_default_constructible_v<Backend> : backend_() {}
  /// All memory comes from `memory`.
  explicit world(const allocator& memory) requires std::is_constructible_v<Backend, allocator>
      : backend_(memory), s_{memory} {}
  explicit world(Backend host, const allocator& memory = {})
      : backend_(std::move(host)), s_{memory} {}

  Backend& backend() { return backend_; }
  [[nodiscard]] const Backend& backend() const { return backend_; }

  [[nodiscard]] const world_settings<Dim, Real>& settings() const { return s_.settings; }
  /// Wakes everything.
  JOUNCE_OUTLINE status set_settings(const world_settings<Dim, Real>& to) {
    return s_.noted(detail::change_settings(s_, to));
  }

  /// Marks the handles that this world gives, so that a world with another tag refuses them. It
  /// starts at 0, can be set only before anything is added, and is part of a snapshot.
  status set_tag(std::uint8_t tag) { return s_.noted(detail::set_tag(s_, tag)); }

  /// Lets the step share its islands, soft bodies and search for contacts among your threads.
  void set_parallel_for(const parallel_for& threads) { s_.threads = threads; }

  /// Advances by `seconds`, from 0 to 1. With a host engine, call this and then the host's own
  /// step. It reports a backend's impossible answers, which it leaves out, bodies that it had to
  /// stop, and a lack of memory.
  JOUNCE_OUTLINE status step(Real seconds) {
    if constexpr (jounce::backend<Backend, Dim, Real>)
      return s_.noted(step_ != nullptr ? step_(s_, backend_, seconds)
                                       : detail::run_step<level::bodies>(s_, backend_, seconds));
    else
      return {};
  }
  /// The most that any island took in the last step.
  [[nodiscard]] int substeps() const { return s_.substeps; }

  [[nodiscard]] JOUNCE_OUTLINE result<soft_body_id> add_soft_body(
      const lattice<Dim, Real>& cells, const material<Real>& made_of = {},
      const soft_body_def<Dim, Real>& def = {}) {
    return s_.noted(
        detail::add_soft_body(s_.bodies.soft_bodies, s_.bodies, s_.settings, cells, made_of, def));
  }
  [[nodiscard]] JOUNCE_OUTLINE result<body_id> add_body(const body_def<Dim, Real>& def) {
    return s_.noted(detail::add_rigid_body(s_.bodies, s_.settings, def));
  }
  /// A body that nothing collides with, and that is never dynamic. It reports what enters and
  /// leaves its shape, and may be filled with a fluid.
  [[nodiscard]] JOUNCE_OUTLINE result<body_id> add_sensor(const body_def<Dim, Real>& def,
                                                          const fluid<Dim, Real>& filling = {}) {
    need<level::joints>();
    return s_.noted(detail::add_sensor(s_.bodies, s_.settings, def, filling));
  }
  /// A handle to one of the host's bodies, for joints and wheels. It goes stale, and they go, in
  /// the first step after the host destroys the body.
  [[nodiscard]] JOUNCE_OUTLINE result<body_id> add_host_body(host_id body) {
    if constexpr (jounce::backend<Backend, Dim, Real>) {
      need<level::joints>();
      return s_.noted(detail::add_host_body(s_.bodies, backend_, body));
    } else {
      return body_id{};
    }
  }
  /// The cells within `radius` of a point, as one body for joints and wheels. A radius of 0 takes
  /// the nearest cell and those around it. After a cut it stays with the piece that has most of it.
  [[nodiscard]] JOUNCE_OUTLINE result<body_id> add_patch(soft_body_id body, const vector& point,
                                                         Real radius = 0) {
    need<level::joints>();
    return s_.noted(detail::add_patch(s_.bodies, body, point, radius));
  }
  /// `{.softness = 0}` is the firmest. A default material is very soft.
  [[nodiscard]] JOUNCE_OUTLINE result<joint_id> add_joint(const joint_def<Dim, Real>& def,
                                                          const material<Real>& made_of = {
                                                              .softness = 0}) {
    need<level::joints>();
    return s_.noted(s_.joints.add(s_.bodies, def, made_of));
  }
  [[nodiscard]] JOUNCE_OUTLINE result<vehicle_id> add_vehicle(const vehicle_def<Dim, Real>& def) {
    need<level::vehicles>();
    return s_.noted(detail::add_vehicle(s_, def));
  }
  /// A vehicle that is ready to drive.
  [[nodiscard]] JOUNCE_OUTLINE result<vehicle_id> add_car(const car_def<Dim, Real>& def = {}) {
    need<level::vehicles>();
    return s_.noted(detail::add_car(s_, def));
  }
  /// For every tyre. `{}` brings back tyre_force.
  void set_tyre_law(const tyre_law<Real>& law) { s_.vehicles.tyres = law; }

  /// Whatever is attached goes too.
  status remove(body_id id) {
    return remove(s_.bodies.handles, id, detail::stale_body, detail::remove_body<Dim, Real>);
  }
  status remove(joint_id id) {
    return remove(s_.joints.all, id, detail::stale_joint, detail::remove_joint<Dim, Real>);
  }
  status remove(soft_body_id id) {
    return remove(s_.bodies.soft_bodies.handles, id, detail::stale_soft_body,
                  detail::remove_soft_body<Dim, Real>);
  }
  /// Its chassis stays.
  status remove(vehicle_id id) {
    return remove(s_.vehicles.all, id, detail::stale_vehicle, detail::remove_vehicle<Dim, Real>);
  }

  body_ref<Dim, Real> operator[](body_id id) { return {s_, id, detail::access::write}; }
  joint_ref<Dim, Real> operator[](joint_id id) { return {s_, id, detail::access::write}; }
  soft_body_ref<Dim, Real> operator[](soft_body_id id) { return {s_, id, detail::access::write}; }
  vehicle_ref<Dim, Real> operator[](vehicle_id id) { return {s_, id, detail::access::write}; }
  /// For queries only. A command does not compile, and through a copy it gives an error.
  // NOLINTBEGIN(readability-const-return-type)
  const body_ref<Dim, Real> operator[](body_id id) const {
    return {const_cast<state_type&>(s_), id, detail::access::read};
  }
  const joint_ref<Dim, Real> operator[](joint_id id) const {
    return {const_cast<state_type&>(s_), id, detail::access::read};
  }
  const soft_body_ref<Dim, Real> operator[](soft_body_id id) const {
    return {const_cast<state_type&>(s_), id, detail::access::read};
  }
  const vehicle_ref<Dim, Real> operator[](vehicle_id id) const {
    return {const_cast<state_type&>(s_), id, detail::access::read};
  }
  // NOLINTEND(readability-const-return-type)

  /// Cuts along a segment (2D) or a triangle (3D), as `cut({from, to})`: every soft body, or `only`
  /// one. Gives how many joints it crossed. The pieces exist at once; their events follow the next
  /// step.
  JOUNCE_OUTLINE result<std::uint32_t> cut(const vector (&corners)[Dim], soft_body_id only = {}) {
    return s_.noted(detail::cut_soft_bodies(
        s_, detail::blade<Dim, Real>::through(std::to_array(corners)), only));
  }
  /// As `cut`, along an endless line (2D) or plane (3D).
  JOUNCE_OUTLINE result<std::uint32_t> cut_by_plane(const vector& point, const vector& normal,
                                                    soft_body_id only = {}) {
    return s_.noted(
        detail::cut_soft_bodies<Dim, Real>(s_, {{point}, normalized(normal), true}, only));
  }
  /// Those whose centres are within `radius` of a point. Gives how many.
  JOUNCE_OUTLINE result<std::uint32_t> remove_cells(const vector& point, Real radius,
                                                    soft_body_id only = {}) {
    return s_.noted(detail::remove_cells_within(s_, point, radius, only));
  }
  /// Throws cells and dynamic bodies away from a point, at `speed` there and fading to 0 at
  /// `radius`.
  status explode(const vector& point, Real radius, Real speed) {
    return s_.noted(detail::explode(s_.bodies, point, radius, speed));
  }

  /// The first cell or rigid body on the way of a ray, or of a sphere. The backend's shapes are its
  /// own to answer for.
  [[nodiscard]] std::optional<pick<Dim, Real>> pick_ray(const vector& from, const vector& to,
                                                        Real radius = 0,
                                                        const filter& asker = {}) const {
    return *s_.noted(detail::pick_by_ray(s_.bodies, from, to, radius, asker));
  }
  /// The nearest cell or rigid body within `radius` of a point.
  [[nodiscard]] std::optional<pick<Dim, Real>> pick_point(const vector& point, Real radius = 0,
                                                          const filter& asker = {}) const {
    return *s_.noted(detail::pick_by_point(s_.bodies, point, radius, asker));
  }

  /// Moves and tears a skin to match a soft body and every piece that has come from it. The handle
  /// that the body was made with serves for as long as any piece is left. For drawing between fixed
  /// steps, `alpha` runs from 0 at the last step's start to 1 at its end.
  JOUNCE_OUTLINE status update_skin(soft_body_id body, skin<Dim, Real>& surface,
                                    Real alpha = 1) const {
    return s_.noted(detail::update_skin(s_, body, surface, alpha));
  }
  /// Calls `draw(debug_shape)` for all that the world holds.
  template <class Draw>
  void debug_draw(Draw draw) const {
    detail::draw_world(s_, draw);
  }

  /// Calls `visit(handle)` for each. It may remove that one.
  template <class Visit>
  void each_soft_body(Visit visit) const {
    s_.bodies.soft_bodies.handles.each(
        [&](detail::index at, const auto&) { visit(s_.bodies.soft_bodies.handles.handle_at(at)); });
  }
  template <class Visit>
  void each_body(Visit visit) const {
    s_.bodies.handles.each(
        [&](detail::index at, const auto&) { visit(s_.bodies.handles.handle_at(at)); });
  }
  template <class Visit>
  void each_joint(Visit visit) const {
    s_.joints.all.each([&](detail::index at, const auto&) { visit(s_.joints.all.handle_at(at)); });
  }
  template <class Visit>
  void each_vehicle(Visit visit) const {
    s_.vehicles.all.each(
        [&](detail::index at, const auto&) { visit(s_.vehicles.all.handle_at(at)); });
  }
  /// Calls `visit(contact_state)` for each contact that pushed in the last step. Sleepers have
  /// none.
  template <class Visit>
  void each_contact(Visit visit) const {
    const Real per_second = detail::inverse_or_zero(s_.last_step);
    for (const detail::contact_point<Dim, Real>& p : s_.contacts.solved) {
      if (!p.is_reported(s_.bodies)) continue;
      const contact_state<Dim, Real> state{s_.bodies.name_of(p.a), s_.bodies.name_of(p.b),
                                           s_.bodies.position(p.b) + p.lever_b, p.normal,
                                           p.total * per_second};
      visit(state);
    }
  }

  /// Of the last step and the edits before it.
  [[nodiscard]] jounce::events<Dim, Real> events() const { return s_.events.shown(); }

  /// The bytes that `save` needs now. Finding out costs about as much as saving.
  [[nodiscard]] JOUNCE_OUTLINE std::size_t snapshot_size() const {
    return detail::save_snapshot(s_, backend_, {});
  }
  /// Writes all that the next steps depend on, and gives the bytes used. See docs/snapshots.md.
  JOUNCE_OUTLINE result<std::size_t> save(std::span<std::byte> to) const {
    const std::size_t size = detail::save_snapshot(s_, backend_, to);
    return s_.noted(size <= to.size() ? result<std::size_t>(size) : detail::no_room_to_save);
  }
  /// Becomes the world that was saved, with its handles. A damaged snapshot changes nothing.
  JOUNCE_OUTLINE status restore(std::span<const std::byte> from) {
    need<level::vehicles>();
    return s_.noted(detail::restore_snapshot(s_, backend_, from));
  }
  /// Of all that a snapshot holds, but for the host's ids, which may be addresses.
  [[nodiscard]] JOUNCE_OUTLINE std::uint64_t state_hash() const {
    return detail::hash_state(s_, backend_);
  }

  /// The latest failure of any call, queries about stale handles included.
  [[nodiscard]] error last_error() const { return s_.last_error.get(); }

 private:
  using state_type = detail::world_state<Dim, Real>;
  using level = detail::feature_level;

  /// The call that first adds a kind of thing brings in the code that steps it.
  template <level Level>
  void need() {
    if constexpr (jounce::backend<Backend, Dim, Real>) {
      if (level_ >= Level) return;
      level_ = Level;
      step_ = detail::run_step<Level, Dim, Real, Backend>;
    }
  }

  template <class Pool, class Handle>
  status remove(const Pool& pool, Handle id, error stale, void (*erase)(state_type&, Handle)) {
    if (!pool.contains(id)) return s_.noted(pool.admit(id, stale));
    erase(s_, id);
    return {};
  }

  Backend backend_;
  state_type s_{};
  level level_ = level::bodies;
  status (*step_)(state_type&, Backend&, Real) = nullptr;  ///< Null at the lowest level.
};

/// A world over an adapter takes the adapter's dimension and scalar.
template <class Backend>
world(Backend, const allocator& = {}) -> world<Backend::dimension, typename Backend::real, Backend>;

using world2 = world<2, float>;
using world3 = world<3, float>;

}  // namespace jounce::inline JOUNCE_ISA
