"""The same manifests, saved in other ways, give the same plan or an error that names the cause."""

import codecs
import itertools
import json
import re
import shutil
import unittest

from harness import budget, main, node, pod, policy, run_warden, timestamp
from harness.configs import config
from harness.objects import placement
from harness.process import make_scratch_folder

NOW = timestamp()
OWNER = "Zoë's \"team\": #1 🔥"
POOL = {"matchLabels": {"pool": "a"}}
ITEMS = [
    policy("p", effect="NoExecute", nodeSelector=POOL, guard={"maxAffectedPercent": 80},
           condition={"type": "Sick", "status": "True"}, paused=False),
    budget("b", "30%"),
    placement("q", "prod-.*", nodeSelector={"enforce": {"pool": "a"}}),
    config("c", r"n\d", labels={"rack": "007", "edge": "on"}, annotations={"owner": OWNER}),
    *(node(f"n{n}", sick=n < 2, labels={"pool": "a"}) for n in range(3)),
    pod("web", nodeName="n0"),
]

KEY_ORDERS = {"as written": list, "sorted": sorted, "reversed": lambda keys: list(keys)[::-1]}
LINE_ENDS = {"LF": "\n", "CRLF": "\r\n", "CR": "\r"}
ENCODINGS = {
    "UTF-8": lambda text: text.encode(),
    "UTF-8 with a mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16LE": lambda text: codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
    "UTF-16BE": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
}


def double(text):
    return json.dumps(text, ensure_ascii=False)


def single(text):
    return "'" + text.replace("'", "''") + "'"


def sparing(text):
    plain = re.fullmatch(r"[A-Za-z][\w./-]*", text) and text not in ("True", "False", "on")
    return text if plain else single(text)


def reordered(value, order):
    if isinstance(value, dict):
        return {key: reordered(value[key], order) for key in order(value)}
    return [reordered(each, order) for each in value] if isinstance(value, list) else value


def yaml(value, quote, indent="\n"):
    if isinstance(value, dict) and value:
        return "".join(f"{indent}{quote(key)}:{yaml(each, quote, indent + '  ')}"
                       for key, each in value.items())
    if isinstance(value, list) and value:
        return "".join(f"{indent}-{yaml(each, quote, indent + '  ')}" for each in value)
    return " " + (quote(value) if isinstance(value, str) else json.dumps(value))


def documents(listed, quote):
    return "".join(f"--- # {item['kind']}{yaml(item, quote)}\n" for item in listed["items"])


QUOTINGS = {
    "YAML, plain": lambda listed: documents(listed, sparing),
    "YAML, single quotes": lambda listed: documents(listed, single),
    "YAML list, double quotes": lambda listed: yaml(listed, double),
    "JSON list": lambda listed: json.dumps(listed, indent="\t", ensure_ascii=False),
    "JSON objects, escaped": lambda listed: "\n".join(map(json.dumps, listed["items"])),
}
LISTED = {"apiVersion": "v1", "kind": "List", "items": ITEMS}


class Spellings(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.path = make_scratch_folder() / "saved"
        self.addCleanup(shutil.rmtree, self.path.parent)

    def plan(self, saved):
        self.path.write_bytes(saved)
        done = run_warden("plan", "-f", self.path, "--now", NOW, "-o", "json")
        return done.returncode, done.stderr, done.stdout

    def test_every_combination_gives_the_same_plan(self):
        expected = self.plan(json.dumps(LISTED).encode())
        plan = json.loads(expected[2])
        self.assertEqual({change["value"] for change in plan["changes"]}, {"", "007", "on", OWNER})
        self.assertEqual((len(plan["waiting"]), len(plan["evictions"])), (1, 1))
        for order, quoting, end, encoding in itertools.product(
                KEY_ORDERS, QUOTINGS, LINE_ENDS, ENCODINGS):
            with self.subTest(order=order, quoting=quoting, end=end, encoding=encoding):
                text = QUOTINGS[quoting](reordered(LISTED, KEY_ORDERS[order]))
                saved = ENCODINGS[encoding](text.replace("\n", LINE_ENDS[end]))
                self.assertEqual(self.plan(saved), expected)

    def test_what_cannot_mean_the_same_is_refused_with_the_cause(self):
        text = documents(LISTED, sparing)
        for cause, saved in [
            ("byte-order mark", text.encode("utf-16-le")),
            ("not UTF-8", text.encode("utf-32")),
            ("not UTF-8", text.replace("🔥", "").encode("cp1252")),
            ("status: .*quote", text.replace("'True'", "True").encode()),
            ("rack: .*quote", text.replace("'007'", "007").encode()),
            ("edge: .*quote", text.replace("'on'", "on").encode()),
            ("“True”", text.replace("'True'", "“True”").encode()),
            ("tab", text.replace("\n  ", "\n\t").encode()),
        ]:
            with self.subTest(cause):
                status, complaint, output = self.plan(saved)
                self.assertEqual((status, output), (2, ""))
                self.assertRegex(complaint, f"saved.*{cause}")


if __name__ == "__main__":
    main()
