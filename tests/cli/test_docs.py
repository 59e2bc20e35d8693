"""The manual's examples, run as they are written."""

import os
import re
import subprocess
import unittest

import harness


class Examples(harness.Case):
    def follow(self, page):
        """Saves each block that comes after a file's name, and then runs the shell blocks."""
        text = (harness.REPOSITORY / "docs" / page).read_text(encoding="utf-8")
        blocks = re.findall(r"^`([\w/]+\.\w+)`[^\n]*:\n\n```\w+\n(.*?)```", text, re.M | re.S)
        self.mod({name: content.encode() for name, content in blocks}, name=".")
        script = "".join(re.findall(r"```sh\n(.*?)```", text, re.S))
        sanitizers = harness.build_setting("ECOTONE_SANITIZE")
        compiler = 'cc() { "$CC" ${SANITIZERS:+"-fsanitize=$SANITIZERS"} "$@"; }\n'
        return subprocess.run(
            ["sh", "-ec", compiler + script], cwd=self.folder, check=True, encoding="utf-8",
            stdout=subprocess.PIPE, timeout=harness.PATIENCE,
            env={**os.environ, "SOURCE": str(harness.REPOSITORY), "BUILD": str(harness.BUILD),
                 "CC": harness.build_setting("CMAKE_C_COMPILER"), "SANITIZERS": sanitizers}).stdout

    def test_the_first_plugin(self):
        self.follow("plugins.md")
        picture = harness.Output(self.folder / "out/continent").picture()
        self.assertEqual(picture.shape, (512, 512, 3))
        output = self.generate("--plugins", "native", "--mod", "stepped", "--pixels", 64,
                               "--export", "npy", "--layers", "height@erosion")
        height = output.layer("height@erosion")
        self.assertEqual(set((height[height > 0] % 40).tolist()), {0})

    def test_embedding(self):
        summit = self.generate("frontier", "--area", "0,0,256,256", "--pixels", 64,
                               "--export", "npy").layer("height").max()
        self.assertEqual(self.follow("embedding.md"), f"the summit is at {summit:.2f} m\n")

    def test_links_lead_somewhere(self):
        pages = [harness.REPOSITORY / "README.md", *(harness.REPOSITORY / "docs").glob("*.md")]
        links = [(page, target) for page in pages
                 for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text(encoding="utf-8"))]
        self.assertGreater(len(links), 10)
        self.assertEqual([link for link in links if not (link[0].parent / link[1]).exists()], [])


if __name__ == "__main__":
    unittest.main()
