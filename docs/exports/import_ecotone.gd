# Fills a Terrain3D from the export `godot`. Set MANIFEST, select the Terrain3D, and choose File > Run
# in the script editor. It was written for Godot 4 and Terrain3D 1.0, and has not been run in them.
@tool
extends EditorScript

const MANIFEST := "res://world/manifest.json"


func _run() -> void:
	var terrain: Terrain3D = EditorInterface.get_selection().get_selected_nodes()[0]
	var bundle: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(MANIFEST)).exports.godot
	var size := Vector2i(bundle.r16_size[0], bundle.r16_size[1])
	var heights := Vector2(bundle.r16_range[0], bundle.r16_range[1])
	var images: Array[Image] = [null, null, null]
	images[Terrain3DRegion.TYPE_HEIGHT] = Terrain3DUtil.load_image(
		path_of(bundle.heightmap), ResourceLoader.CACHE_MODE_IGNORE, heights, size
	)
	images[Terrain3DRegion.TYPE_COLOR] = Image.load_from_file(path_of(bundle.color_map))
	if bundle.has("control_map"):
		var words := FileAccess.get_file_as_bytes(path_of(bundle.control_map))
		images[Terrain3DRegion.TYPE_CONTROL] = Image.create_from_data(
			size.x, size.y, false, Image.FORMAT_RF, words
		)
	terrain.change_region_size(int(bundle.region_size))
	terrain.vertex_spacing = bundle.vertex_spacing
	terrain.data.import_images(images, Vector3(bundle.position[0], 0, bundle.position[2]), 0, 1)
	for table in bundle.points:
		add_points(terrain, path_of(table))


func path_of(file: String) -> String:
	return MANIFEST.get_base_dir().path_join(file)


# A species is the mesh asset of its name.
func add_points(terrain: Terrain3D, path: String) -> void:
	var file := FileAccess.open(path, FileAccess.READ)
	var header := file.get_csv_line()
	var places := {}
	while file.get_position() < file.get_length():
		var cells := file.get_csv_line()
		var row := {"species": "", "scale": 1, "rotation": 0}
		for i in header.size():
			row[header[i]] = cells[i]
		var basis := Basis(Vector3.UP, float(row.rotation)).scaled(Vector3.ONE * float(row.scale))
		var at := Vector3(float(row.x), float(row.y), float(row.z))
		places.get_or_add(row.species, []).append(Transform3D(basis, at))
	for id in terrain.assets.get_mesh_count():
		var species: String = terrain.assets.get_mesh_asset(id).name
		var transforms: Array[Transform3D] = []
		transforms.assign(places.get(species, []))
		terrain.instancer.add_transforms(id, transforms)
		places.erase(species)
	for species in places:
		push_warning("There is no mesh asset called %s, so those are left out." % species)
