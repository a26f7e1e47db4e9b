extends Node
## What each test has: checks, and the things that scenes are made of.

## From the outer cells of the usual jellies to their faces: half of what their rows leave over.
const INSET_2D := (100 - 5 * 20 * sqrt(0.75)) / 2
const INSET_3D := (0.75 - 3 * 0.25 * sqrt(0.5)) / 2

const GRAVITY_2D := 980.0
const GRAVITY_3D := 9.8

var checks := 0
var faults: Array[String] = []
var errors: Array[String] # Printed by Godot, and not yet expected.


func check(holds: bool, what: String) -> void:
	checks += 1
	if not holds:
		faults.append(what)


## For numbers and vectors.
func check_near(found: Variant, wanted: Variant, tolerance: float, what: String) -> void:
	var error: float = absf(found - wanted) if found is float or found is int else found.distance_to(wanted)
	check(error <= tolerance, "%s is %s, not %s ± %s" % [what, found, wanted, tolerance])


## Just one error has been printed since the last call, and it has these words.
func check_error(words: String) -> void:
	check(errors.size() == 1 and words in errors[0], "Wanted an error about '%s': %s" % [words, errors])
	errors.clear()


## Returns after that many steps, with the nodes up to date.
func ticks(count: int) -> void:
	for i in count:
		await get_tree().physics_frame
	await get_tree().process_frame


func with(object: Object, properties: Dictionary) -> Object:
	for key: String in properties:
		assert(key in object, key)
		object.set(key, properties[key])
	return object


func add(node: Node, properties := {}, parent: Node = self) -> Node:
	parent.add_child(with(node, properties))
	return node


## Adds a 2D or 3D body with one shape.
func add_body(body: Node, shape: Resource, properties := {}) -> Node:
	add(CollisionShape2D.new() if body is Node2D else CollisionShape3D.new(), {shape = shape}, body)
	return add(body, properties)


func box(size: Variant) -> Resource:
	return with(RectangleShape2D.new() if size is Vector2 else BoxShape3D.new(), {size = size})


func surface(friction: float) -> PhysicsMaterial:
	return with(PhysicsMaterial.new(), {friction = friction})


## Its top is at 0.
func floor_2d(properties := {}) -> StaticBody2D:
	return add_body(StaticBody2D.new(), box(Vector2(8000, 100)), properties.merged({
		position = Vector2(0, 50),
	}))


func floor_3d(properties := {}) -> StaticBody3D:
	return add_body(StaticBody3D.new(), box(Vector3(200, 1, 200)), properties.merged({
		position = Vector3(0, -0.5, 0),
	}))


func rectangle(size: Vector2) -> PackedVector2Array:
	return Transform2D(0, size / 2, 0, Vector2.ZERO) * PackedVector2Array(
			[Vector2(-1, -1), Vector2(1, -1), Vector2(1, 1), Vector2(-1, 1)])


## A firm block, 200 by 100, just above the floor.
func jelly_2d(properties := {}) -> JounceSoftBody2D:
	return add(JounceSoftBody2D.new(), properties.merged({
		polygon = rectangle(Vector2(200, 100)), vertex_interval = 20.0, softness = 5.0,
		position = Vector2(0, -55),
	}))


## A block, 1.5 by 0.75 by 1.5, just above the floor.
func jelly_3d(properties := {}) -> JounceSoftBody3D:
	return add(JounceSoftBody3D.new(), properties.merged({
		mesh = with(BoxMesh.new(), {size = Vector3(1.5, 0.75, 1.5)}), position = Vector3(0, 0.45, 0),
	}))


## Of the centres of its cells.
func cell_bounds(body: Node) -> Variant:
	var cells: Variant = body.get_cell_positions()
	var bounds: Variant = Rect2(cells[0], Vector2.ZERO) if body is Node2D else AABB(cells[0], Vector3.ZERO)
	for cell: Variant in cells:
		bounds = bounds.expand(cell)
	return bounds


## An array that gathers the arguments of each emission.
func record(emitted: Signal) -> Array:
	var calls := []
	emitted.connect(func(...arguments: Array) -> void: calls.append(arguments))
	return calls
