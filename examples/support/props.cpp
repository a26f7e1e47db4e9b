#include "support/props.hpp"

#include "support/outlines.hpp"

namespace support {
namespace {

template <class Region>
soft_prop<2> flat_prop(const Region& shape, const jounce::lattice_def<float>& cells) {
  soft_prop<2> made{.cells = must(jounce::make_lattice(shape, cells))};
  made.skin = must(jounce::make_skin(shape, made.cells));
  return made;
}

template <class Region>
soft_prop<3> solid_prop(const Region& shape, const jounce::lattice_def<float>& cells, mesh looks,
                        vec3 centre) {
  for (vec3& vertex : looks.vertices) vertex += centre;
  soft_prop<3> made{.cells = must(jounce::make_lattice(shape, cells))};
  made.skin = must(jounce::make_skin(
      {.vertices = looks.vertices, .indices = looks.indices, .normals = looks.normals},
      made.cells));
  return made;
}

}  // namespace

soft_prop<2> make_prop(const jounce::box_region2& shape, const jounce::lattice_def<float>& cells) {
  return flat_prop(shape, cells);
}
soft_prop<2> make_prop(const jounce::ball_region2& shape, const jounce::lattice_def<float>& cells) {
  return flat_prop(shape, cells);
}
soft_prop<2> make_prop(const jounce::outline_region2& shape,
                       const jounce::lattice_def<float>& cells) {
  return flat_prop(shape, cells);
}
soft_prop<2> make_prop(const jounce::mask_region2& shape, const jounce::lattice_def<float>& cells) {
  return flat_prop(shape, cells);
}
soft_prop<3> make_prop(const jounce::box_region3& shape, const jounce::lattice_def<float>& cells) {
  const float rounding = cells.spacing / 2;
  const vec3 core = shape.half_extents - vec3{rounding, rounding, rounding};
  return solid_prop(shape, cells, box_mesh(core, rounding), shape.centre);
}
soft_prop<3> make_prop(const jounce::ball_region3& shape, const jounce::lattice_def<float>& cells) {
  return solid_prop(shape, cells, box_mesh({}, shape.radius), shape.centre);
}
soft_prop<3> make_prop(const mesh& shape, const jounce::lattice_def<float>& cells) {
  return solid_prop(jounce::mesh_region3{shape.vertices, shape.indices}, cells, shape, {});
}

void draw_wall(canvas& out, const jounce::pose2& where, vec2 half_extents) {
  out.box(where, half_extents, slate);
}
void draw_wall(canvas& out, const jounce::pose3& where, vec3 half_extents) {
  out.ground(box_mesh(half_extents), where, slate.towards(steel, 0.3F));
}

void draw_skin(canvas& out, const jounce::skin<2, float>& skin, colour paint) {
  out.shape(outlines(skin.positions(), skin.indices()), paint, paint.towards(white, 0.55F));
}

void draw_skin(canvas& out, const jounce::skin<3, float>& skin, colour paint) {
  out.solid({.vertices = {skin.positions().begin(), skin.positions().end()},
             .indices = {skin.indices().begin(), skin.indices().end()},
             .normals = {skin.normals().begin(), skin.normals().end()}},
            {}, paint);
}

}  // namespace support
