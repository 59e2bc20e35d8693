"""The manual's examples, run as they are written against a package that was installed and moved."""

import os
import re
import shlex

import harness

# Keeps the examples quick. A later option wins over an earlier one.
SMALL = """ecotone() {
    case $1 in
    generate) set -- "$@" --pixels 100 ;;
    diff) set -- "$@" --pixels 100 --area "$AREA" ;;
    stats) set -- "$@" --pixels 100 --area 9600,4000,1200,1200 ;;
    locate) set -- "$@" --from 9000,11900 ;;
    esac
    command ecotone "$@" "$SMALL_CONTINENT"
}
"""


class Examples(harness.Case):
    def follow(self, page, area=""):
        """In order, saves each block that comes after a file's name and runs each shell block.

        Returns what each shell block printed. `area` is where to diff.
        """
        text = (harness.REPOSITORY / "docs" / page).read_text(encoding="utf-8")
        variables = {"PATH": f"{self.install()}/bin:{os.environ['PATH']}",
                     "AREA": area, "SMALL_CONTINENT": harness.SMALL_CONTINENT,
                     "CC": harness.build_setting("CMAKE_C_COMPILER"),
                     "CMAKE_GENERATOR": harness.build_setting("CMAKE_GENERATOR"),
                     "CFLAGS": " ".join(harness.SANITIZER_FLAGS)}
        printed = []
        for name, language, block in re.findall(r"^(?:`([\w/.]+)`:\n\n)?```(\w+)\n(.*?)```", text,
                                                re.M | re.S):
            if name:
                self.mod({name: block.encode()}, name=".")
            elif language == "sh":
                printed.append(self.tool("sh", "-ec", SMALL + block, env=variables))
        return printed

    def test_the_modders_tutorial(self):
        *_, asked, compared = self.follow("tutorial-modder.md", "8500,11300,1200,1200")
        self.assertRegex(asked, r"^mangrove is at ")
        self.assertRegex(asked, r"mangrove +lost +temperature .*tropics/scripts/mangrove.lua:6")
        self.assertIn("ocean -> mangrove", compared)
        for script in self.folder.glob("tropics/scripts/*.lua"):
            self.assertLess(len(script.read_text(encoding="utf-8").splitlines()), 15)
        # From west to east through the vent: a foot, a rim, a crater, a rim and a foot.
        height = self.generate("frontier", "--mod", "tropics", "--area", "600,3905,2000,10",
                               "--pixels", "200x1", "--export", "npy").layer("height")[0]
        vent = 103
        for side in [height[:vent], height[vent:]]:
            self.assertGreater(side.max(), height[vent] + 80)
            self.assertGreater(side.max(), side.min() + 250)

    def test_the_designers_tutorial(self):
        _, compared, *counted = self.follow("tutorial-designer.md", "8000,4000,1500,1500")
        self.assertEqual(re.findall(r"[a-z]+ -> [a-z]+", compared), ["steppe -> grassland"])
        rows = [re.search(r"riverside +willows +\d+ +(\d+) +(\d+)", text) for text in counted]
        (asked, placed), (asked_again, placed_farther) = [map(int, row.groups()) for row in rows]
        self.assertEqual(asked, asked_again)
        self.assertTrue(0 < placed < placed_farther <= asked)

    def test_the_plugin_authors_tutorial(self):
        self.follow("tutorial-plugin.md")
        height = harness.Output(self.folder / "out/continent").layer("height@erosion")
        self.assertEqual(set((height[height > 0] % 25).tolist()), {0})
        page = (harness.REPOSITORY / "docs/tutorial-plugin.md").read_text(encoding="utf-8")
        project = "".join((self.folder / "terraces" / name).read_text(encoding="utf-8")
                          for name in ["terraces.c", "data/swap.yaml"])
        for quoted in re.findall(r"```(?:c|yaml)\n(.*?)```", page, re.S):
            self.assertIn(quoted, project)

    def test_embedding(self):
        printed = self.follow("embedding.md")[0]
        self.assertEqual((self.folder / "walk.c").read_bytes(),
                         (harness.REPOSITORY / "core/package/walk.c").read_bytes())
        output = self.generate("frontier", "--area", "448,0,64,64", "--pixels", 1,
                               "--export", "csv")
        trees = len((output.folder / "trees.csv").read_bytes().splitlines()) - 1
        corner = self.generate("frontier", "--area", "447,-1,2,2", "--pixels", 1, "--export", "npy")
        line = (f"at x = 448: {corner.labels('biome')[0, 0]}, {corner.layer('height')[0, 0]:.2f} m "
                f"high, 8192 faces, {trees} trees\n")
        self.assertIn(line, printed)

        project = self.folder / "CMakeLists.txt"
        project.write_bytes(project.read_bytes().replace(b"::ecotone", b"::static"))
        self.tool("cmake", "--build", "build")
        (self.folder / "share").symlink_to(next(self.folder.glob("moved-*/share")))
        self.assertIn(line, self.tool(self.folder / "build/walk", "frontier"))

        (description,) = self.folder.rglob("ecotone-static.pc")
        flags = shlex.split(self.tool("pkg-config", "--cflags", "--libs", "ecotone-static",
                                      env={"PKG_CONFIG_PATH": description.parent}))
        flags += harness.SANITIZER_FLAGS
        self.tool(harness.build_setting("CMAKE_C_COMPILER"), "walk.c", *flags)

    def test_links_lead_somewhere(self):
        def prose(page):
            return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.M | re.S)

        def anchors(page):
            return [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
                    for title in re.findall(r"^#+ (.*)", prose(page), re.M)]

        pages = [harness.REPOSITORY / "README.md", *(harness.REPOSITORY / "docs").rglob("*.md")]
        links = [(page.name, page.parent / (path or page.name), anchor) for page in pages
                 for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", prose(page))]
        self.assertGreater(sum(bool(anchor) for *_, anchor in links), 10)
        self.assertEqual([(name, target, anchor) for name, target, anchor in links
                          if not target.exists() or anchor and anchor not in anchors(target)], [])
