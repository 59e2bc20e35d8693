"""Adds the points of the export `unreal` to the open level, as foliage. In the editor's console:

    py "path/to/import_ecotone.py" "path/to/unreal/trees.csv" /Game/Foliage

A species is the foliage type of its name in that folder. This has not been run in Unreal.
"""

import collections
import csv
import sys

import unreal


def transform(row):
    scale = float(row.get("scale", 1))
    return unreal.Transform(location=unreal.Vector(*(float(row[axis]) for axis in "xyz")),
                            rotation=unreal.Rotator(yaw=float(row.get("yaw", 0))),
                            scale=unreal.Vector(scale, scale, scale))


def main(table, folder):
    transforms = collections.defaultdict(list)
    with open(table, encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            transforms[row["species"]].append(transform(row))
    world = unreal.get_editor_subsystem(unreal.UnrealEditorSubsystem).get_editor_world()
    for species, places in transforms.items():
        foliage = unreal.load_asset(f"{folder}/{species}")
        if isinstance(foliage, unreal.FoliageType):
            unreal.InstancedFoliageActor.add_instances(world, foliage, places)
        else:
            unreal.log_warning(f"{folder}/{species} is no foliage type, so those are left out")


main(*sys.argv[1:])
