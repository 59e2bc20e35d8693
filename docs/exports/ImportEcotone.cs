// Makes a Unity terrain from the export `unity`. Put this file in a folder called Editor, and choose
// Assets > Import Ecotone Bundle. It was written from Unity's scripting reference, and has not been
// run in Unity.
using System;
using System.Collections.Generic;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using UnityEditor;
using UnityEngine;

public static class ImportEcotone
{
    [Serializable] public class Manifest { public Exports exports; }
    [Serializable] public class Exports { public Bundle unity; }

    [Serializable]
    public class Bundle
    {
        public int resolution, control_resolution;
        public float[] terrain_size, position;
        public string heightmap;
        public string[] layers, layer_colors, splat_maps, points;
    }

    [MenuItem("Assets/Import Ecotone Bundle")]
    static void Import()
    {
        string path = EditorUtility.OpenFilePanel("The bundle's manifest.json", "", "json");
        if (path == "") return;
        string folder = Path.GetDirectoryName(path);
        Bundle bundle = JsonUtility.FromJson<Manifest>(File.ReadAllText(path)).exports.unity;

        // Weights are lost unless the data is an asset before they are set.
        var data = new TerrainData { heightmapResolution = bundle.resolution };
        AssetDatabase.CreateAsset(data, AssetDatabase.GenerateUniqueAssetPath("Assets/Ecotone.asset"));
        data.size = Vector(bundle.terrain_size);
        SetHeights(data, File.ReadAllBytes(Path.Combine(folder, bundle.heightmap)));
        if (bundle.layers.Length > 0) SetWeights(data, bundle, folder);
        SetTrees(data, bundle.points.Select(name => Path.Combine(folder, name)));
        Terrain.CreateTerrainGameObject(data).transform.position = Vector(bundle.position);
        AssetDatabase.SaveAssets();
    }

    static Vector3 Vector(float[] numbers) => new Vector3(numbers[0], numbers[1], numbers[2]);

    static void SetHeights(TerrainData data, byte[] bytes)
    {
        int side = data.heightmapResolution;
        var heights = new float[side, side];
        for (int i = 0; i < side * side; i++)
            heights[i / side, i % side] = (bytes[2 * i] | bytes[2 * i + 1] << 8) / 65536f;
        data.SetHeights(0, 0, heights);
    }

    // Tiles share a layer, which starts as a plain colour for you to give a texture.
    static TerrainLayer Layer(string name, string color)
    {
        string path = "Assets/Ecotone " + Regex.Replace(name, @"\W", "_") + ".terrainlayer";
        var layer = AssetDatabase.LoadAssetAtPath<TerrainLayer>(path);
        if (layer != null) return layer;
        ColorUtility.TryParseHtmlString(color, out Color plain);
        var texture = new Texture2D(1, 1, TextureFormat.RGB24, false);
        texture.SetPixel(0, 0, plain);
        texture.Apply();
        AssetDatabase.CreateAsset(texture, Path.ChangeExtension(path, "asset"));
        layer = new TerrainLayer { diffuseTexture = texture };
        AssetDatabase.CreateAsset(layer, path);
        return layer;
    }

    // A texture's first pixel is its lower left, which is the south-west, as in an alphamap.
    static void SetWeights(TerrainData data, Bundle bundle, string folder)
    {
        int side = bundle.control_resolution, count = bundle.layers.Length;
        data.alphamapResolution = side;
        data.terrainLayers = bundle.layers.Zip(bundle.layer_colors, Layer).ToArray();
        var weights = new float[side, side, count];
        for (int map = 0; map < bundle.splat_maps.Length; map++)
        {
            var texture = new Texture2D(1, 1, TextureFormat.RGBA32, false, true);
            texture.LoadImage(File.ReadAllBytes(Path.Combine(folder, bundle.splat_maps[map])));
            Color32[] pixels = texture.GetPixels32();
            UnityEngine.Object.DestroyImmediate(texture);
            for (int i = 0; i < pixels.Length; i++)
                for (int channel = 0; channel < 4 && 4 * map + channel < count; channel++)
                    weights[i / side, i % side, 4 * map + channel] = pixels[i][channel] / 255f;
        }
        data.SetAlphamaps(0, 0, weights);
    }

    static string[] Cells(string line) =>
        Regex.Split(line, ",(?=(?:[^\"]*\"[^\"]*\")*[^\"]*$)").Select(cell => cell.Trim('"')).ToArray();

    // A species is the prefab of its name, anywhere in the project.
    static int Prototype(string species, List<TreePrototype> prototypes)
    {
        string path = AssetDatabase.FindAssets("t:Prefab").Select(AssetDatabase.GUIDToAssetPath)
            .FirstOrDefault(found => Path.GetFileNameWithoutExtension(found) == species);
        if (path == null)
        {
            Debug.LogWarning($"There is no prefab called {species}, so those are left out.");
            return -1;
        }
        prototypes.Add(new TreePrototype { prefab = AssetDatabase.LoadAssetAtPath<GameObject>(path) });
        return prototypes.Count - 1;
    }

    static void SetTrees(TerrainData data, IEnumerable<string> paths)
    {
        var prototypes = new List<TreePrototype>();
        var indices = new Dictionary<string, int>();
        var trees = new List<TreeInstance>();
        foreach (string path in paths)
        {
            List<string> header = Cells(File.ReadLines(path).First()).ToList();
            if (!header.Contains("species")) continue;
            foreach (string[] row in File.ReadLines(path).Skip(1).Select(Cells))
            {
                float Number(string name, float absent = 0) => header.Contains(name)
                    ? float.Parse(row[header.IndexOf(name)], CultureInfo.InvariantCulture) : absent;
                string species = row[header.IndexOf("species")];
                if (!indices.ContainsKey(species)) indices[species] = Prototype(species, prototypes);
                if (indices[species] < 0) continue;
                trees.Add(new TreeInstance
                {
                    prototypeIndex = indices[species],
                    position = new Vector3(Number("x"), Number("y"), Number("z")),
                    widthScale = Number("scale", 1),
                    heightScale = Number("scale", 1),
                    rotation = Number("rotation"),
                    color = Color.white,
                    lightmapColor = Color.white,
                });
            }
        }
        data.treePrototypes = prototypes.ToArray();
        data.SetTreeInstances(trees.ToArray(), true);
    }
}
