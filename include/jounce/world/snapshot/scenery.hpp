/// \file
/// The part of a snapshot that says where the built-in scenery's shapes are. Their geometry is the
/// level's, and is not saved.
#pragma once

#include <jounce/backend/scenery.hpp>
#include <jounce/world/snapshot/fields.hpp>

namespace jounce::inline JOUNCE_ISA::detail {

template <int Dim, class Real>
class saved_scenery {
 public:
  static void save(writer<Real>& archive, const scenery<Dim, Real>& from) {
    archive.count(from.shapes_.size());
    from.shapes_.each([&](index at, const scenery_shape<Dim, Real>& each) {
      archive(shape_state{from.id_at(at), each.pose, each.velocity, each.spin,
                          each.settings.surface, each.force, each.torque});
    });
    index nodes = 0;
    from.tree_.each_node([&](index) { ++nodes; });
    archive.count(nodes);
    from.tree_.each_node([&](index item) { archive(item); });
    archive(from.top_speed_);
  }

  void load(reader<Real>& archive, const scenery<Dim, Real>& to) {
    archive(shapes_, outline_, top_speed_);
    for (const shape_state& each : shapes_) {
      archive.expect(is_rotation(each.pose.rotation) && is_sane(each.velocity) &&
                         is_sane(each.spin) && validate_surface(each.surface),
                     "the snapshot has impossible scenery");
    }
    buffer<bool> listed(archive.memory);
    if (!archive.allocated(listed.assign(to.shapes_.extent(), false))) return;
    index next = 0;
    const index leaves = to.shapes_.size() - to.planes_.size();
    same_tree_ = outline_.size() + 1 == 2 * leaves && is_subtree(to, listed, next, 0) &&
                 next == outline_.size();
  }

  /// Shapes that have gone since stay gone, and those that are new stay as they are.
  void apply(scenery<Dim, Real>& to) const {
    to.begin_step(0);
    for (const shape_state& each : shapes_) {
      const auto id = to.handle_of(each.id);
      if (!to.shapes_.contains(id)) continue;
      if (same_tree_)
        to.shapes_[id.index].pose = each.pose;
      else
        to.move(id.index, each.pose);
      to.set_velocity(each.id, each.velocity, each.spin);
      to.set_surface(each.id, each.surface);
      to.apply(each.id, each.force, each.torque);
    }
    if (same_tree_)
      to.tree_.reshape(outline_.data(), [&](index at) { return to.shapes_[at].extent(); });
    to.top_speed_ = top_speed_;
    for (const index at : to.moving_) {
      if (!same_tree_) to.note_speed(to.shapes_[at]);
    }
  }

 private:
  struct shape_state {
    host_id id = no_host;
    jounce::pose<Dim, Real> pose{};
    vec<Dim, Real> velocity{};
    angular<Dim, Real> spin{};
    jounce::surface<Dim, Real> surface{};
    vec<Dim, Real> force{};
    angular<Dim, Real> torque{};

    template <class Archive>
    void transfer(Archive& archive) {
      archive(id, pose, velocity, spin, surface, force, torque);
    }
  };

  /// Whether the outline goes on from `next` as a shallow tree of shapes that `to` has.
  bool is_subtree(const scenery<Dim, Real>& to, buffer<bool>& listed, index& next,
                  int depth) const {
    if (next == outline_.size() || depth > 32) return false;
    const index item = outline_[next++];
    if (item == no_index)
      return is_subtree(to, listed, next, depth + 1) && is_subtree(to, listed, next, depth + 1);
    return item < listed.size() && to.shapes_.alive(item) && !to.shapes_[item].is_plane() &&
           !std::exchange(listed[item], true);
  }

  buffer<shape_state> shapes_;
  buffer<index> outline_;
  Real top_speed_ = 0;
  bool same_tree_ = false;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
