extends "case.gd"


func test_jelly_sags_the_same_in_godot() -> void:
	# A zigzag outline round 7 rows of 8 cells, of which the odd rows lie half a spacing to the right.
	var row := 40 * sqrt(0.75)
	var outline := PackedVector2Array([Vector2(-15, 6.5 * row), Vector2(-15, -0.5 * row)])
	for i in 7:
		var right := 305 + 30 * (i % 2)
		outline.append_array([Vector2(right, (i - 0.5) * row), Vector2(right, (i + 0.5) * row)])
	floor_2d({physics_material_override = surface(0)})
	var built_in := {60: 0.0760, 30: 0.0377, 10: 0.0125}
	for softness: int in built_in:
		var block := jelly_2d({
			polygon = outline, vertex_interval = 40.0, softness = softness, can_sleep = false,
			position = Vector2(0, -6 * row - 22),
		})
		await ticks(900)
		var cells := block.get_cell_positions()
		check(cells.size() == 56, "It has %d cells" % cells.size())
		var height := 0.0
		for i in 8:
			height += (cells[-1 - i].y - cells[i].y) / 8
		var wanted: float = built_in[softness]
		check_near(1 - height / (6 * row), wanted, 0.03 * wanted, "The sag at softness %d" % softness)
		block.free()


func test_godot_bodies_and_jelly_push_each_other_a_rigid_body_2d_rests_on_it() -> void:
	var plate := add_body(RigidBody2D.new(), box(Vector2(600, 40)), {
		position = Vector2(0, 20), lock_rotation = true,
	})
	var jelly := jelly_2d()
	var crate := add_body(RigidBody2D.new(), box(Vector2(70, 40)), {position = Vector2(0, -135), mass = 3.0})
	var weighed := await _weigh(plate, Vector2.DOWN * GRAVITY_2D)
	check_near(weighed - jelly.get_cell_count() * jelly.mass, 3.0, 0.06, "The crate's mass")
	check_near(crate.position.y + 20, cell_bounds(jelly).position.y - INSET_2D, 2, "The crate's base")


func test_godot_bodies_and_jelly_push_each_other_a_rigid_body_3d_rests_on_it() -> void:
	var plate := add_body(RigidBody3D.new(), box(Vector3(4, 0.4, 4)), {
		position = Vector3(0, -0.2, 0), lock_rotation = true,
	})
	var jelly := jelly_3d()
	var crate := add_body(RigidBody3D.new(), box(Vector3(0.8, 0.4, 0.8)), {
		position = Vector3(0, 1.1, 0), mass = 10.0,
	})
	check_near(await _weigh(plate, Vector3.DOWN * GRAVITY_3D) - jelly.total_mass, 10.0, 0.2, "The crate's mass")
	check_near(crate.position.y - 0.2, cell_bounds(jelly).end.y + INSET_3D, 0.04, "The crate's base")


func test_godot_bodies_and_jelly_push_each_other_a_character_walks_into_it() -> void:
	floor_2d({physics_material_override = surface(0.3)})
	var jelly := jelly_2d()
	var walker: CharacterBody2D = add_body(CharacterBody2D.new(), box(Vector2(40, 140)), {
		position = Vector2(-200, -71),
	})
	for i in 180:
		await get_tree().physics_frame
		walker.velocity = Vector2(150, 10)
		walker.move_and_slide()
	check_near(walker.position.x, 250.0, 3, "The walker's place")
	check_near(cell_bounds(jelly).position.x - 11, walker.position.x + 20, 6, "The jelly's back")
	check_near(jelly.linear_velocity.x, 150.0, 5, "The jelly's speed")


func test_godot_bodies_and_jelly_push_each_other_tile_seams_are_not_felt() -> void:
	var slides := []
	for tiled: bool in [false, true]:
		var ground: Node = _tiles(false) if tiled else floor_2d()
		var jelly := jelly_2d({physics_material_override = surface(0.05), position = Vector2(-300, -55)})
		await ticks(60)
		jelly.linear_velocity = Vector2(400, 0)
		var most_rise := 0.0
		for i in 120:
			await ticks(1)
			most_rise = maxf(most_rise, absf(jelly.linear_velocity.y))
		slides.append([jelly.position.x, most_rise])
		jelly.free()
		ground.free()
	check(slides[0][0] > 250, "It does not slide")
	check_near(slides[1][0], slides[0][0], 1, "How far it gets on tiles")
	check_near(slides[1][1], slides[0][1], 0.5, "Its greatest vertical speed on tiles")


func test_a_jelly_rests_on_a_light_slab_on_the_floor() -> void:
	floor_2d()
	floor_3d()
	var slab_2d := add_body(RigidBody2D.new(), box(Vector2(300, 20)), {
		position = Vector2(0, -10), mass = 0.5,
	})
	var slab_3d := add_body(RigidBody3D.new(), box(Vector3(3, 0.2, 3)), {
		position = Vector3(0, 0.1, 0), mass = 2.0,
	})
	var flat := jelly_2d({position = Vector2(0, -90)})
	var solid := jelly_3d({position = Vector3(0, 0.8, 0)})
	await ticks(400)
	check_near(slab_2d.position, Vector2(0, -10), 2, "The 2D slab")
	check_near(slab_3d.position, Vector3(0, 0.1, 0), 0.03, "The 3D slab")
	check_near(cell_bounds(flat).end.y, slab_2d.position.y - 10 - INSET_2D, 1, "The 2D jelly's base")
	check_near(cell_bounds(solid).position.y, slab_3d.position.y + 0.1 + INSET_3D, 0.01, "The 3D jelly's base")
	check(flat.is_sleeping() and slab_2d.sleeping, "They do not sleep in 2D")
	check(solid.is_sleeping() and slab_3d.sleeping, "They do not sleep in 3D")


func test_layers_and_masks_work_as_for_a_rigid_body() -> void:
	var ground := floor_2d({collision_layer = 2, collision_mask = 0})
	var held := jelly_2d({collision_layer = 4, collision_mask = 3})
	var masked := jelly_2d({position = Vector2(500, -55)})
	var excluding := jelly_2d({position = Vector2(1000, -55), collision_mask = 3})
	excluding.exclude_array = [ground]
	var heedless := add_body(RigidBody2D.new(), box(Vector2(40, 200)), {
		position = Vector2(-200, -101), mass = 0.01, gravity_scale = 0.0, linear_velocity = Vector2(200, 0),
		linear_damp_mode = RigidBody2D.DAMP_MODE_REPLACE,
	})
	await ticks(60)
	check(held.is_on_floor(), "The floor's own mask lets a jelly through")
	check(masked.position.y > 200, "A layer outside its mask holds it")
	check(excluding.position.y > 200, "A body that it excludes holds it")
	check_near(heedless.linear_velocity, Vector2(200, 0), 1e-3, "The velocity of a body that ignores its layer")
	check(held.position.x > 80, "That body does not push it")


func test_one_way_shapes_hold_only_from_above() -> void:
	for kind: String in ["box", "segment", "tiles"]:
		var platform: Node
		if kind == "tiles":
			platform = _tiles(true)
		else:
			var line: Shape2D = with(SegmentShape2D.new(), {a = Vector2(-300, -8), b = Vector2(300, -8)})
			platform = add_body(StaticBody2D.new(), box(Vector2(600, 16)) if kind == "box" else line, {
				position = Vector2(0, 8),
			})
			platform.get_child(0).one_way_collision = true
		var jumper := jelly_2d({position = Vector2(-150, 120), linear_velocity = Vector2(0, -750)})
		var short := jelly_2d({position = Vector2(150, 120), linear_velocity = Vector2(0, -520)})
		await ticks(240)
		check_near(cell_bounds(jumper).end.y, -INSET_2D, 1, "The base of one that jumped through the " + kind)
		check(short.position.y > 500, "One that got half way hangs in the " + kind)
		if kind != "tiles":
			platform.get_child(0).disabled = true
			await ticks(40)
			check(jumper.position.y > 50, "It does not drop when the %s is disabled" % kind)
		for node: Node in [platform, jumper, short]:
			node.free()


func test_moving_platforms_and_conveyors_carry_it() -> void:
	var lift := add_body(AnimatableBody2D.new(), box(Vector2(600, 40)), {position = Vector2(0, 20)})
	var rider := jelly_2d()
	floor_3d({constant_linear_velocity = Vector3(1, 0, 0)})
	var parcel := jelly_3d()
	await ticks(120)
	check_near(parcel.linear_velocity, Vector3(1, 0, 0), 0.02, "The velocity on a conveyor")
	var before: Vector2 = rider.position - lift.position
	for i in 180:
		await get_tree().physics_frame
		lift.position += Vector2(2, -1) * minf(i / 60.0, 1)
	await ticks(0)
	check(lift.position.x > 250, "The lift does not move")
	# Godot gives a kinematic body's velocity a tick late, so a rider trails by a tick's travel.
	check_near(rider.position - lift.position, before, 2.3, "Its place on the moving lift")
	for i in 120:
		await get_tree().physics_frame
		lift.position += Vector2(2, -1) * maxf(1 - i / 60.0, 0)
	check_near(rider.position - lift.position, before, 0.5, "Its place once the lift has stopped")


func test_it_falls_as_a_rigid_body_does_at_any_tick_gravity_and_time_scale() -> void:
	var space := get_viewport().world_2d.space
	for each: Array in [[60, 980.0, 1.0], [30, 400.0, 1.0], [144, 2000.0, 0.5]]:
		Engine.physics_ticks_per_second = each[0]
		Engine.time_scale = each[2]
		PhysicsServer2D.area_set_param(space, PhysicsServer2D.AREA_PARAM_GRAVITY, each[1])
		await ticks(2)
		var jelly := jelly_2d({position = Vector2.ZERO})
		var ball := add_body(RigidBody2D.new(), CircleShape2D.new(), {position = Vector2(500, 0)})
		await ticks(each[0])
		var speed: float = ball.linear_velocity.y
		check_near(jelly.linear_velocity.y, speed, 0.003 * speed + each[1] / each[0], "Its speed at %s" % [each])
		# Substeps leave it up to half a tick's travel behind a body that takes whole steps.
		check_near(jelly.position.y, ball.position.y, 0.55 * speed / each[0], "Its fall at %s" % [each])
		jelly.free()
		ball.free()
	Engine.physics_ticks_per_second = 60
	Engine.time_scale = 1
	PhysicsServer2D.area_set_param(space, PhysicsServer2D.AREA_PARAM_GRAVITY, GRAVITY_2D)


## Hangs a plate on a damped spring, and gives the mass that rests on it.
func _weigh(plate: Node, gravity: Variant) -> float:
	const STIFFNESS := 2000.0
	with(plate, {mass = 20.0, gravity_scale = 0.0, can_sleep = false})
	var home: Variant = plate.position
	var mean := 0.0
	for i in 600:
		await get_tree().physics_frame
		plate.apply_central_force((home - plate.position) * STIFFNESS - plate.linear_velocity * 300)
		if i >= 540:
			mean += (plate.position - home).dot(gravity) * STIFFNESS / gravity.length_squared() / 60
	return mean


## A row of tiles with its top at 0, and a body for each tile, so that nothing is merged.
func _tiles(one_way: bool) -> TileMapLayer:
	var tiles: TileSet = with(TileSet.new(), {tile_size = Vector2i(32, 32)})
	tiles.add_physics_layer()
	var atlas: TileSetAtlasSource = with(TileSetAtlasSource.new(), {
		texture = with(PlaceholderTexture2D.new(), {
			size = Vector2(32, 32),
		}), texture_region_size = tiles.tile_size,
	})
	tiles.add_source(atlas, 0)
	atlas.create_tile(Vector2i.ZERO)
	var tile := atlas.get_tile_data(Vector2i.ZERO, 0)
	tile.add_collision_polygon(0)
	tile.set_collision_polygon_points(0, 0, rectangle(Vector2(32, 32)))
	tile.set_collision_polygon_one_way(0, 0, one_way)
	var layer: TileMapLayer = add(TileMapLayer.new(), {tile_set = tiles, physics_quadrant_size = 1})
	for x in range(-20, 40):
		layer.set_cell(Vector2i(x, 0), 0, Vector2i.ZERO)
	layer.update_internals()
	return layer
