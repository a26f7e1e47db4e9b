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
      const host_id id = from.id_at(at);
      archive(shape_state{id, each.pose, each.velocity, each.spin, each.settings.surface,
                          from.force_on(id), from.torque_on(id)});
    });
    archive(from.top_speed_);
  }

  void load(reader<Real>& archive) {
    buffer<index> tree;  // Format 1 has the form of the tree, which now follows from the poses.
    archive(shapes_);
    if (archive.version == 1) archive(tree);
    archive(top_speed_);
    for (const shape_state& each : shapes_) {
      archive.expect(is_rotation(each.pose.rotation) && is_sane(each.velocity) &&
                         is_sane(each.spin) && validate_surface(each.surface),
                     "the snapshot has impossible scenery");
    }
  }

  /// Shapes that have gone since stay gone, and those that are new stay as they are.
  void apply(scenery<Dim, Real>& to) const {
    to.begin_step(0);
    for (const shape_state& each : shapes_) {
      const auto id = to.handle_of(each.id);
      if (!to.shapes_.contains(id)) continue;
      to.move(id.index, each.pose);
      to.set_velocity(each.id, each.velocity, each.spin);
      to.set_surface(each.id, each.surface);
      to.apply(each.id, each.force, each.torque);
    }
    to.top_speed_ = top_speed_;
    for (const index at : to.moving_) to.note_speed(to.shapes_[at]);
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

  buffer<shape_state> shapes_;
  Real top_speed_ = 0;
};

}  // namespace jounce::inline JOUNCE_ISA::detail
