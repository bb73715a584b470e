"""The manual's links, paths, flags and examples are those of this tree and this binary."""

import re
import unittest

from harness import REPOSITORY, main, run_warden

PAGES = {path: path.read_text() for pattern in ("*.md", "docs/*.md")
         for path in REPOSITORY.glob(pattern)}
MANUAL = "".join(PAGES.values())
LINK = r"\]\((?!https:)([^)#]*)#?([^)]*)\)"


def anchors(text):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"(?m)^#+ (.*)", text)}


class Manual(unittest.TestCase):
    def found(self, pattern, text=MANUAL):
        matches = re.findall(pattern, text, re.DOTALL)
        self.assertTrue(matches, f"nothing matches {pattern}")
        return matches

    def test_links_lead_somewhere(self):
        self.found(LINK)
        for page, text in PAGES.items():
            for target, anchor in re.findall(LINK, text):
                with self.subTest(page=page.name, target=target, anchor=anchor):
                    path = (page.parent / target).resolve() if target else page
                    self.assertTrue(path.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(PAGES[path]))

    def test_paths_exist(self):
        paths = self.found(r"[` ]((?:core|adapters|cmd|deploy|test|fixtures)/[a-z0-9_./*-]+)[`\s]")
        self.assertEqual([path for path in paths if not any(REPOSITORY.glob(path))], [])

    def test_every_flag_is_described(self):
        for command in ("run", "plan", "explain", "replay", "cleanup", "webhook"):
            flags = self.found(r"\n  (?:-\w, )?(--[\w-]+)", run_warden(command, "--help").stdout)
            # A certificate's three flags share a row, which spells out only the first.
            flags = [re.sub("-cert-(name|key)", "-cert-path", flag) for flag in flags]
            self.assertEqual([flag for flag in flags if f"`{flag}" not in MANUAL], [], command)

    def test_the_example_objects_are_valid(self):
        for example in self.found(r"```yaml\n(apiVersion.*?)```"):
            with self.subTest(example):
                done = run_warden("plan", "-f", "-", stdin=example)
                self.assertEqual((done.returncode, done.stderr), (0, ""))
                self.assertNotIn("InvalidSpec", done.stdout)

    def test_what_is_shown_for_the_fixtures_is_the_real_output(self):
        for command, shown in self.found(r"\$ node-warden ([^\n]*fixtures/[^\n]*)\n(.*?)```"):
            output = run_warden(*(REPOSITORY / word if word.startswith("fixtures/") else word
                                  for word in command.split())).stdout
            for excerpt in shown.split("...\n"):
                self.assertIn(excerpt, output)


if __name__ == "__main__":
    main()
