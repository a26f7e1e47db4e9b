extends "case.gd"


func test_godot_nodes_may_vanish_hosts() -> void:
	var floors: Array[Node] = [floor_2d(), floor_3d()]
	var jellies: Array[Node] = [jelly_2d(), jelly_3d()]
	var crates: Array[Node] = [
		add_body(RigidBody2D.new(), box(Vector2(60, 40)), {position = Vector2(0, -130)}),
		add_body(RigidBody3D.new(), box(Vector3.ONE / 2), {position = Vector3(0, 1.2, 0)}),
	]
	await ticks(40)
	crates[0].free()
	crates[1].queue_free()
	await ticks(300)
	check(jellies[0].is_sleeping() and jellies[1].is_sleeping(), "They do not sleep")
	floors[0].queue_free()
	floors[1].free()
	await ticks(60)
	check(jellies[0].position.y > 300 and jellies[1].position.y < -3, "They sleep on in mid-air")


func test_godot_nodes_may_vanish_jellies() -> void:
	floor_2d()
	var lower := jelly_2d()
	var upper := jelly_2d({position = Vector2(0, -165)})
	var crate := add_body(RigidBody2D.new(), box(Vector2(60, 40)), {position = Vector2(0, -245)})
	await ticks(300)
	lower.free()
	await ticks(200)
	check_near(cell_bounds(upper).end.y, -INSET_2D, 1, "The base of the one that was on top")
	await ticks(200)
	check(crate.sleeping, "The crate does not sleep")
	upper.queue_free()
	await ticks(120)
	check_near(crate.position.y, -20.0, 1, "The height of the crate that slept on it")


func test_godot_nodes_may_vanish_in_their_own_signals() -> void:
	floor_2d()
	var heard := []
	for i in 3:
		var jelly := jelly_2d({position = Vector2(i * 300, -200)})
		jelly.impact.connect(func(body: Node, ..._rest: Array) -> void:
			heard.append(body)
			if body:
				body.free()
			jelly.queue_free())
	await ticks(60)
	check(heard.size() == 3 and get_child_count() == 0, "Heard %d impacts" % heard.size())


func test_godot_nodes_may_vanish_while_paused() -> void:
	var ground := floor_2d()
	var jelly := jelly_2d({position = Vector2(0, -120)})
	await ticks(25)
	get_tree().paused = true
	var cells := jelly.get_cell_positions()
	await ticks(30)
	check(jelly.get_cell_positions() == cells, "It moves while the tree is paused")
	ground.free()
	get_tree().paused = false
	await ticks(60)
	check(jelly.position.y > 200, "It does not go on")


func test_a_disabled_jelly_touches_nothing_and_goes_on_as_it_was() -> void:
	var jelly := jelly_2d({linear_velocity = Vector2(100, 0)})
	await ticks(10)
	jelly.process_mode = PROCESS_MODE_DISABLED
	var place := jelly.get_center_of_mass()
	var velocity := jelly.linear_velocity
	var crate := add_body(RigidBody2D.new(), box(Vector2(60, 40)), {position = place + Vector2(0, -100)})
	await ticks(60)
	check(crate.position.y > place.y + 200, "It holds a crate up")
	jelly.process_mode = PROCESS_MODE_INHERIT
	await ticks(1)
	check_near(jelly.linear_velocity, velocity + Vector2(0, GRAVITY_2D / 60), 1, "Its velocity")
	check_near(jelly.get_center_of_mass(), place + velocity / 60, 0.5, "Its place")


func test_a_pooled_jelly_is_placed_and_thrown_while_disabled() -> void:
	var jelly := jelly_2d({process_mode = PROCESS_MODE_DISABLED, gravity_scale = 0.0})
	await ticks(5)
	with(jelly, {position = Vector2(900, 0), linear_velocity = Vector2(60, 0)})
	await ticks(5)
	jelly.process_mode = PROCESS_MODE_INHERIT
	jelly.apply_impulse(Vector2(0, 60) * jelly.mass)
	await ticks(2) # The node shows a step in the tick after it.
	check_near(jelly.position, Vector2(901, 1), 0.05, "Its place")


func test_a_duplicate_and_a_script_that_extends_it_work() -> void:
	floor_2d()
	var script: GDScript = with(GDScript.new(), {source_code = """extends JounceSoftBody2D
func _ready(): pass
func _physics_process(_delta): pass
func _draw(): pass
"""})
	script.reload()
	var own: JounceSoftBody2D = add(script.new(), {
		polygon = rectangle(Vector2(200, 100)), position = Vector2(0, -90),
	})
	await ticks(5)
	var copy: JounceSoftBody2D = add(own.duplicate(), {position = Vector2(400, -90)})
	await ticks(120)
	check(own.is_on_floor() and copy.is_on_floor(), "They do not land")
	check_near(copy.position.x, 400.0, 5, "The copy's place")


func test_godot_nodes_may_vanish_whole_scenes() -> void:
	var tree := get_tree()
	for path: String in ["res://demo/jelly_level.tscn", "res://demo/crash.tscn"]:
		tree.change_scene_to_file(path)
		var objects: Array[float] = []
		for i in 4:
			await ticks(60)
			objects.append(Performance.get_monitor(Performance.OBJECT_COUNT))
			check(tree.current_scene.find_children("", "JounceSoftBody2D").size()
					+ tree.current_scene.find_children("", "JounceSoftBody3D").size() > 0, "It has no soft body")
			tree.paused = i == 1
			tree.reload_current_scene()
			await ticks(2)
			tree.paused = false
		check(objects[3] <= objects[1], "Objects pile up: %s" % [objects])
		tree.unload_current_scene()


func test_each_viewport_has_its_own_world_and_may_vanish() -> void:
	floor_2d()
	var here := jelly_2d()
	var viewport: SubViewport = add(SubViewport.new())
	var there := jelly_2d()
	await ticks(2)
	there.reparent(viewport)
	await ticks(60)
	check(here.is_on_floor() and there.position.y > 300, "The worlds are not apart")
	viewport.free()
	await ticks(2)
