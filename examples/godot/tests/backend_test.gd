extends "case.gd"

const ConformanceScene := preload("conformance_scene.gd")


func test_backend_conforms() -> void:
	for flat: bool in [true, false]:
		var checker := _checker(flat)
		var scene := ConformanceScene.new(flat)
		var found: Variant = null
		while found == null:
			await get_tree().physics_frame
			found = checker.check_conformance(scene)
		check(found == "", "In %s:\n%s" % ["2D" if flat else "3D", found])


func test_every_2d_shape_is_where_godot_has_it() -> void:
	var corners := PackedVector2Array([Vector2(-90, 0), Vector2(-30, -60), Vector2(70, -20), Vector2(20, 50)])
	for shape: Shape2D in [
		box(Vector2(150, 60)),
		with(CircleShape2D.new(), {radius = 60}),
		with(CapsuleShape2D.new(), {radius = 30, height = 160}),
		with(ConvexPolygonShape2D.new(), {points = corners}),
		with(ConcavePolygonShape2D.new(), {segments = corners}),
		with(SegmentShape2D.new(), {a = corners[0], b = corners[2]}),
		with(WorldBoundaryShape2D.new(), {normal = Vector2(0.6, -0.8), distance = 20}),
	]:
		var body := add_body(StaticBody2D.new(), shape, {position = Vector2(10, 5), rotation = 0.4})
		with(body.get_child(0), {position = Vector2(-15, 10), rotation = -0.9, scale = Vector2.ONE * 1.2})
		await _compare_rays(body, 0.05)
		body.free()


func test_every_3d_shape_is_where_godot_has_it() -> void:
	var ball: Mesh = with(SphereMesh.new(), {radial_segments = 9, rings = 5, radius = 0.8})
	var heights := PackedFloat32Array(range(40 * 36).map(func(i: int) -> float: return sin(i * i) / 4))
	for shape: Shape3D in [
		box(Vector3(1.5, 0.6, 1)),
		with(SphereShape3D.new(), {radius = 0.6}),
		with(CapsuleShape3D.new(), {radius = 0.4, height = 1.6}),
		with(CylinderShape3D.new(), {radius = 0.5, height = 1.2}),
		ball.create_convex_shape(),
		with(ball.create_trimesh_shape(), {backface_collision = true}),
		with(HeightMapShape3D.new(), {map_width = 40, map_depth = 36, map_data = heights}),
		# Through its origin, since Godot 4.6's two engines move a plane opposite ways by its distance.
		with(WorldBoundaryShape3D.new(), {plane = Plane(Vector3(0.6, 0.8, 0))}),
	]:
		shape.margin = 0.001
		var body := add_body(StaticBody3D.new(), shape, {
			position = Vector3(0.1, 0, 0.2), rotation = Vector3(0.2, 2.9, 0.1),
		})
		with(body.get_child(0), {
			position = Vector3(0, -0.1, 0.1), rotation = Vector3(0, 1, 0.2),
			scale = Vector3.ONE * 1.2,
		})
		await _compare_rays(body, 0.002)
		body.free()


func test_edits_to_a_shape_are_seen() -> void:
	var checker := _checker(false)
	var quad := PlaneMesh.new()
	var mesh := quad.create_trimesh_shape()
	var field := HeightMapShape3D.new()
	var solid := box(Vector3(1, 0.2, 1))
	var edits := {
		mesh: mesh.set_faces.bind(Transform3D().translated(Vector3.UP) * mesh.get_faces()),
		field: field.set_map_data.bind(PackedFloat32Array([1, 1, 1, 1])),
		solid: solid.set_size.bind(Vector3(1, 2, 1)),
	}
	for shape: Shape3D in edits:
		var body := add_body(StaticBody3D.new(), shape)
		var cast: Callable = checker.cast.bind(body.get_world_3d().space, Vector3(0.1, 3, 0), Vector3(0.1, -1, 0), 0.1)
		await ticks(2)
		check(cast.call()[0].y < 0.2, "The shape is not low at first")
		edits[shape].call()
		await ticks(2)
		check_near(cast.call()[0].y, 1.0, 1e-3, "The top of a " + shape.get_class())
		body.get_child(0).disabled = true
		await ticks(2)
		check(cast.call() == null, "A disabled shape is hit")
		body.free()


func test_a_jelly_rests_on_each_3d_shape() -> void:
	var fine: Mesh = with(PlaneMesh.new(), {size = Vector2(8, 8), subdivide_width = 30, subdivide_depth = 30})
	var tops := {
		fine.create_trimesh_shape(): 0.0,
		with(PlaneMesh.new(), {size = Vector2(8, 8)}).create_convex_shape(): 0.0,
		with(BoxMesh.new(), {size = Vector3(8, 2, 8), subdivide_width = 3}).create_convex_shape(false): 1.0,
		with(CylinderShape3D.new(), {radius = 4, height = 2}): 1.0,
		with(HeightMapShape3D.new(), {map_width = 33, map_depth = 33}): 0.0,
	}
	for shape: Shape3D in tops:
		var ground := add_body(StaticBody3D.new(), shape, {position = Vector3.DOWN * tops[shape]})
		var jelly := jelly_3d({position = Vector3(0, 2, 0)})
		await ticks(150)
		check_near(cell_bounds(jelly).position.y, INSET_3D, 0.008, "Its base on a " + shape.get_class())
		jelly.free()
		ground.free()


func _checker(flat: bool) -> Object:
	return ClassDB.instantiate("BackendChecks2D" if flat else "BackendChecks3D")


func _compare_rays(body: Node, tolerance: float) -> void:
	await ticks(2)
	var flat := body is Node2D
	var checker := _checker(flat)
	var world: Resource = body.get_world_2d() if flat else body.get_world_3d()
	var kind: String = body.get_child(0).shape.get_class()
	var hits := 0
	for i in 60:
		var across := Vector2(sin(i * 2.4), cos(i * 1.7))
		var from: Variant = Vector2(across.x * 110, -500) if flat else Vector3(across.x, 5, across.y)
		var to: Variant = Vector2(across.y * 110, 500) if flat else Vector3(across.y, -5, across.x / 2)
		var ray: RefCounted = (PhysicsRayQueryParameters2D.create(from, to) if flat
				else PhysicsRayQueryParameters3D.create(from, to))
		var theirs: Dictionary = world.direct_space_state.intersect_ray(ray)
		var ours: Variant = checker.cast(world.space, from, to, 0.0)
		check(theirs.is_empty() == (ours == null), "Only one of the two hits a %s on ray %d" % [kind, i])
		if theirs and ours:
			hits += 1
			check_near(ours[0], theirs.position, tolerance, "The point on a " + kind)
			check_near(ours[1], theirs.normal, 0.02, "The normal of a " + kind)
	check(hits >= 10, "Few rays hit the " + kind)
