/// \file
/// What a renderer needs: skins that follow their soft bodies, and debug shapes.
#pragma once

#include <bit>
#include <cstdint>

#include <jounce/lattice/skin_caps.hpp>
#include <jounce/world/soft_body_view.hpp>
#include <jounce/world/vehicle/wheel_cast.hpp>

namespace jounce::inline JOUNCE_ISA {

/// A line with round ends: a ball if `from` and `to` are one point, a thin line if `radius` is 0.
template <int Dim, class Real>
struct debug_shape {
  enum class part : std::uint8_t { cell, joint, long_joint, body, lone_joint, contact, wheel };

  part kind = part::cell;
  vec<Dim, Real> from{};
  vec<Dim, Real> to{};
  Real radius = 0;
  std::uint32_t colour =
      0;  ///< 0xRRGGBB. A joint is grey at rest, red when stretched and blue when squeezed.
};

namespace detail {

/// The skin is told of all damage each time, and ignores what it knows. If it then has more than
/// the lattice instance, the world has been rolled back or the skin was another body's, and it
/// starts again.
template <int Dim, class Real>
void tear_skin(const lattice_instance<Dim, Real>& soft, skin<Dim, Real>& surface) {
  for (int attempt = 0; attempt < 2; ++attempt) {
    index wounds = soft.damage.dropped_joints;
    for (index source = 0;
         soft.living_cells < soft.made.cell_count && source < soft.made.cell_count; ++source) {
      if (soft.find_cell(source) != no_index) continue;
      surface.remove_cell(source);
      ++wounds;
    }
    for (index cell = 0; cell < soft.cells.size(); ++cell) {
      if (soft.cells[cell].piece != no_index && !soft.cells[cell].on_edge) continue;
      for (const bond& each : soft.neighbours(cell)) {
        if (each.cell != no_index || soft.joints.links[each.joint].a != soft.slot(cell)) continue;
        surface.break_joint(soft.cells[cell].source,
                            soft.cells[soft.cell_at(soft.joints.links[each.joint].b)].source);
        ++wounds;
      }
    }
    if (attempt == 1 || wounds == surface.wound_count()) return;
    surface.mend();
  }
}

/// Gives the skin the cells' rest scales, and straightens and caps it if its wounds or the blades
/// have changed. False when out of memory.
template <int Dim, class Real>
bool shape_skin(const lattice_instance<Dim, Real>& soft, tiling::skin_data<Dim, Real>& data) {
  std::uint64_t blades = 0;
  for (index at = 0; at < soft.cells.size(); ++at) {
    const instance_cell<Dim, Real>& cell = soft.cells[at];
    data.cells[cell.source].scale = cell.mirrored ? reflected(cell.scale) : cell.scale;
    if (soft.blade_count == 0) continue;
    for (const surfel<Dim, Real>& each : soft.surfels_of(at)) {
      const auto depth = static_cast<double>(dot(each.point, each.normal));
      if (each.origin >= first_blade)
        blades = std::rotl(blades, 7) * 0x100000001B3U + bits_as<std::uint64_t>(depth);
    }
  }
  if (blades == data.blades && !data.is_stale) return true;
  const auto each_face = [&](index source, auto visit) {
    const index at = soft.find_cell(source);
    if (at == no_index) return;
    for (surfel<Dim, Real> each : soft.surfels_of(at)) {
      if (soft.cells[at].mirrored) {
        each.point = reflected(each.point);
        each.normal = reflected(each.normal);
      }
      if (each.is_face) visit(each);
    }
  };
  data.drop_caps();
  if (blades != 0 || data.blades != 0) tiling::straighten(data, each_face);
  data.blades = blades;
  data.is_stale = false;
  if constexpr (Dim == 3) {
    if (data.capped && !tiling::cap_builder(data, each_face).build()) data.drop_caps();
  }
  return !data.is_stale;
}

template <int Dim, class Real>
status update_skin(const world_state<Dim, Real>& s, soft_body_id body, skin<Dim, Real>& surface,
                   Real alpha) {
  const lattice_instance<Dim, Real>* found =
      s.bodies.soft_bodies.handles.contains(body)
          ? &s.bodies.soft_bodies.instances[s.bodies.soft_bodies.handles[body.index].instance]
          : nullptr;
  if (found == nullptr) {
    s.bodies.soft_bodies.instances.each([&](index, const lattice_instance<Dim, Real>& soft) {
      found = soft.made.id == body ? &soft : found;
    });
  }
  if (found == nullptr) return s.bodies.soft_bodies.handles.admit(body, stale_soft_body);
  if (surface.cell_count() != found->made.cell_count)
    return error{error_code::bad_value, "the skin was made for another lattice"};
  tear_skin(*found, surface);
  const bool has_room = shape_skin(*found, data_of(surface));
  surface.update([&, lag = lag_of(alpha)](index cell) {
    return cell_pose(*found, s.bodies, found->find_cell(cell), lag);
  });
  return has_room ? status{} : no_memory;
}

/// Fully coloured at a strain of 15%.
template <class Real>
std::uint32_t strain_colour(Real strain) {
  const auto amount =
      static_cast<std::uint32_t>(127 * minimum(absolute(strain) / number<Real>(0.15), Real(1)));
  const std::uint32_t grey = 0x010101U * (128 - amount);
  return grey + 2 * amount * (strain > 0 ? 0x010000U : 0x000001U);
}

/// The edges of its box, each as thick as its radius.
template <int Dim, class Real, class Draw>
void draw_rigid_body(const rigid_body<Dim, Real>& body, const body_store<Dim, Real>& bodies,
                     Draw& draw) {
  const pose<Dim, Real> where = shape_pose(body, bodies);
  const vec<Dim, Real>& half = body.def.shape.half_extents;
  const std::uint32_t colour = !body.is_dynamic()    ? 0x607080U
                               : body.sleep.asleep() ? 0xA0A0B0U
                                                     : 0xE0A040U;
  const auto corner = [&](int bits) {
    vec<Dim, Real> local = half;
    for (int k = 0; k < Dim; ++k) local[k] *= (bits >> k & 1) != 0 ? Real(1) : Real(-1);
    return where * local;
  };
  int flat = 0;  // A bit for each axis along which it has no extent.
  for (int k = 0; k < Dim; ++k) flat |= half[k] > 0 ? 0 : 1 << k;
  for (int bits = 0; bits < 1 << Dim; ++bits) {
    for (int k = 0; k < Dim && (bits & flat) == 0; ++k) {
      const bool is_ball = flat == (1 << Dim) - 1 && k == 0;
      if (is_ball || ((bits | flat) >> k & 1) == 0) {
        draw(debug_shape<Dim, Real>{debug_shape<Dim, Real>::part::body, corner(bits),
                                    corner(bits | 1 << k), body.def.shape.radius, colour});
      }
    }
  }
}

template <int Dim, class Real, class Draw>
void draw_world(const world_state<Dim, Real>& s, Draw& draw) {
  using shape = debug_shape<Dim, Real>;
  using part = typename shape::part;
  s.bodies.soft_bodies.instances.each([&](index, const lattice_instance<Dim, Real>& soft) {
    for (index cell = 0; cell < soft.cells.size(); ++cell) {
      const vec<Dim, Real> centre = s.bodies.position(soft.slot(cell));
      const std::uint32_t colour = soft.sleep.asleep()        ? 0xA0A0B0U
                                   : soft.cells[cell].on_edge ? 0x40B070U
                                                              : 0x90D8A8U;
      if (soft.cells[cell].piece != no_index)
        draw(shape{part::cell, centre, centre, soft.radius_of(cell), colour});
    }
    for (index id = 0; id < soft.joints.links.size(); ++id) {
      if (!soft.joints.links[id].alive) continue;
      const joint_state<Dim, Real> joint = state_of_joint(soft, s.bodies, id);
      draw(shape{joint.hops == 1 ? part::joint : part::long_joint, joint.from, joint.to, 0,
                 strain_colour(joint.strain)});
    }
  });
  s.bodies.rigids.each([&](index, const rigid_body<Dim, Real>& body) {
    if (body.shape_radius() > 0) draw_rigid_body(body, s.bodies, draw);
  });
  s.joints.all.each([&](index at, const standalone_joint<Dim, Real>&) {
    const link<Real>& ends = s.joints.rows.links[at];
    const anchors<Dim, Real> local = s.joints.rows.anchors_of(at);
    const std::array path{s.bodies.position(ends.a), s.bodies.world_pose(ends.a) * local.on_a,
                          s.bodies.world_pose(ends.b) * local.on_b, s.bodies.position(ends.b)};
    const Real strain = (length(s.joints.rows.line(at, s.bodies)) - ends.rest_length) *
                        inverse_or_zero(ends.rest_length);
    for (index i = 0; i < 3; ++i)
      draw(shape{part::lone_joint, path[i], path[i + 1], 0, strain_colour(strain)});
  });
  s.vehicles.all.each([&](index, const vehicle<Dim, Real>& v) {
    for (const wheel<Dim, Real>& w : v.wheels) {
      if (!w.body) continue;
      const pose<Dim, Real> hub = hub_pose(s.bodies, v, w, Real(0), s.last_step);
      const std::uint32_t colour = w.state.grounded ? 0x404850U : 0xA0A8B0U;
      draw(shape{part::wheel, hub.position, hub.position, w.def.radius, colour});
      draw(shape{part::wheel, hub.position, hub * (v.settings.forward * w.def.radius), 0,
                 0xF0F0F0U});
    }
  });
  for (const contact_point<Dim, Real>& p : s.contacts.solved) {
    if (!p.is_reported(s.bodies)) continue;
    const vec<Dim, Real> point = s.bodies.position(p.b) + p.lever_b;
    draw(shape{part::contact, point, point + p.normal * (s.settings.units_per_metre / 10), 0,
               0xF0D020U});
  }
}

}  // namespace detail
}  // namespace jounce::inline JOUNCE_ISA
