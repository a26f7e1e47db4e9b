// A Box2D 3 world that holds a scene's walls and drum.
#pragma once

#include <box2d/box2d.h>

#include "scenes.hpp"

namespace bench {

struct box2d3_host {
  b2WorldId world{};
  b2BodyId ground{};

  explicit box2d3_host(const scene& setup) {
    b2WorldDef world_def = b2DefaultWorldDef();
    world_def.gravity = {0, -gravity};
    world_def.enableSleep = false;
    world = b2CreateWorld(&world_def);

    b2BodyDef walls = b2DefaultBodyDef();
    walls.type = setup.is_shaken ? b2_kinematicBody : b2_staticBody;
    ground = b2CreateBody(world, &walls);
    b2ShapeDef shape = b2DefaultShapeDef();
    shape.material.friction = friction;
    for (const wall& box : setup.walls) {
      const b2Polygon polygon = b2MakeOffsetBox(box.half_extents.x, box.half_extents.y,
                                                {box.centre.x, box.centre.y}, b2Rot_identity);
      b2CreatePolygonShape(ground, &shape, &polygon);
    }

    if (setup.drum.parts.empty()) return;
    b2BodyDef turning = b2DefaultBodyDef();
    turning.type = b2_kinematicBody;
    turning.angularVelocity = setup.drum.spin;
    const b2BodyId body = b2CreateBody(world, &turning);
    for (const auto& part : setup.drum.parts) {
      b2Vec2 corners[4];
      for (std::size_t i = 0; i < 4; ++i) corners[i] = {part[i].x, part[i].y};
      const b2Hull hull = b2ComputeHull(corners, 4);
      const b2Polygon polygon = b2MakePolygon(&hull, 0);
      b2CreatePolygonShape(body, &shape, &polygon);
    }
  }
  box2d3_host(const box2d3_host&) = delete;
  box2d3_host& operator=(const box2d3_host&) = delete;
  ~box2d3_host() { b2DestroyWorld(world); }

  void shake(float velocity) const { b2Body_SetLinearVelocity(ground, {velocity, 0}); }
  /// With the four substeps that its manual suggests.
  void step() const { b2World_Step(world, time_step, 4); }
};

}  // namespace bench
