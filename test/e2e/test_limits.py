"""Each limit of docs/commands.md, on the release binary, under a cap on memory and CPU time."""

import itertools
import json
import shutil
import unittest
from urllib.parse import quote

from harness import Process, budget, eventually, main, node, pod, policy, reserve_port
from harness.capped import MIB, Cap
from harness.configs import config
from harness.listener import Listener
from harness.objects import placement, review
from harness.placement import Standalone
from harness.process import make_scratch_folder
from harness.serving import fetch, plain_metrics_flags, scrape

# A few copies of the largest object. What is refused is larger, so it cannot have been read whole.
SMALL = Cap(memory_mib=48, cpu_s=5)
# The largest tree, and the lines that YAML keeps beside it. The Deployment allows 256 MiB.
ONE_TREE = Cap(memory_mib=200, cpu_s=20)
HUGE = 64 * MIB
LARGEST = 8 * MIB - 2000
STORABLE = 3 * MIB // 2  # By etcd.
TOO_DENSE = "more than 128 MiB of memory"
EXPLOSIVE = "(a|aa)+[bc]"
HOSTILE = 'a&b=/../?#% "\\\r\nforged: \x1b[2J\x9b\u202e'
JSON_HEAD = '{"apiVersion": "v1", "kind": "Other", "x": '
YAML_HEAD = "apiVersion: v1\nkind: Other\nx: "


def nested(levels):
    return "[" * levels + "]" * levels


def dense(size, value="{}"):
    return "[" + ",".join([value] * (size // (len(value) + 1))) + "]"


def bare_node(name, sick=False, **metadata):
    condition = {"type": "Sick", "status": str(sick), "lastTransitionTime": "2020-01-01T00:00:00Z"}
    return {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name, **metadata},
            "status": {"conditions": [condition]}}


class Scratch(unittest.TestCase):
    def setUp(self):
        self.folder = make_scratch_folder()
        self.addCleanup(shutil.rmtree, self.folder)


class Files(Scratch):
    def plan(self, *parts, cap=SMALL):
        """Each part is text or an object."""
        path = self.folder / "input"
        with open(path, "w") as file:
            for part in parts:
                file.write(part if isinstance(part, str) else json.dumps(part) + "\n")
        return cap.run("plan", "-f", path, "-o", "json")

    def accepted(self, *parts, cap=SMALL):
        done = self.plan(*parts, cap=cap)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def assert_refused(self, cause, *parts, cap=SMALL):
        done = self.plan(*parts, cap=cap)
        self.assertEqual((done.returncode, done.stdout), (2, ""), done.stderr)
        self.assertRegex(done.stderr, f"^[^\n]*input:[0-9]+: .*{cause}.*\n$")

    def test_the_cap_on_memory_is_enforced(self):
        self.assertNotEqual(self.plan(YAML_HEAD, "x" * LARGEST, cap=Cap(4, 5)).returncode, 0)

    def test_one_object_may_have_8_mib_alone_or_in_a_list(self):
        for head, tail in [
            (JSON_HEAD + '"', '"}'),
            (YAML_HEAD, ""),
            ('{"apiVersion": "v1", "kind": "List", "items": [' + JSON_HEAD + '"', '"}]}'),
            ("apiVersion: v1\nkind: List\nitems:\n- apiVersion: v1\n  kind: Other\n  x: ", ""),
        ]:
            with self.subTest(head):
                self.accepted(head, "x" * LARGEST, tail)
                self.assert_refused("larger than 8 MiB", head, "x" * HUGE, tail)
        self.assert_refused("larger than 8 MiB", YAML_HEAD, f"\n- {'x' * 1020}" * (HUGE // 1024))

    def test_what_etcd_can_store_is_read_however_dense(self):
        for head, tail in [(JSON_HEAD, "}"), (YAML_HEAD, "")]:
            for value in ("{}", "[[{}]]", '""'):
                with self.subTest(head, value=value):
                    self.accepted(head, dense(STORABLE, value), tail, cap=ONE_TREE)

    def test_8_mib_of_managed_fields_are_read(self):
        fields = {f"f:example.com/label-{n:06}": {} for n in range(LARGEST // 36)}
        self.accepted(bare_node("n", managedFields=[{"fieldsV1": fields}]), cap=ONE_TREE)

    def test_a_tree_has_a_limit_on_its_memory(self):
        for value in ("{}", "[]", '""', "0"):
            with self.subTest(value):
                self.assert_refused(TOO_DENSE, JSON_HEAD, dense(LARGEST, value), "}")
                self.assert_refused(TOO_DENSE, YAML_HEAD, dense(LARGEST, value), cap=ONE_TREE)

    def test_a_list_and_its_item_share_that_limit(self):
        x = f'"x": {dense(STORABLE)}'
        item = f'{{"apiVersion": "v1", "kind": "Other", {x}}}'
        for text in (f'{{{x}, "items": [{item}]}}',
                     f'{{"items": [{{{x}}}], {x}, "apiVersion": "v1", "kind": "OtherList"}}'):
            for start in ("", "---\n"):
                with self.subTest(start + text[:10]):
                    self.assert_refused(TOO_DENSE, start, text, cap=ONE_TREE)

    def test_a_fault_in_a_dense_object_is_found_without_a_second_tree(self):
        self.assert_refused("kind: is required", '{"x": ', dense(STORABLE), "}", cap=ONE_TREE)

    def test_anchors_and_merges_count_against_that_limit(self):
        def items(name):
            return (f"\n- {{apiVersion: v1, kind: Other, x: &{name(n)} {dense(100000)}}}"
                    for n in range(40))
        self.accepted("items:", *items(lambda _: "same"))
        self.assert_refused(f"anchors.*{TOO_DENSE}", "items:", *items(str), cap=ONE_TREE)
        names = (f"\n- &{'a' * MIB}{n} 0" for n in range(200))
        self.assert_refused(TOO_DENSE, YAML_HEAD, *names, cap=ONE_TREE)
        keys = ",".join(f"x{n:x}" for n in range(600000))
        self.assert_refused(TOO_DENSE, YAML_HEAD, f"{{<<: {{{keys}}}}}", cap=ONE_TREE)

    def test_json_in_an_annotation_has_the_limit_of_annotations(self):
        annotations = {"scheduler.alpha.kubernetes.io/defaultTolerations": dense(4 * MIB)}
        plan = self.accepted(
            {"apiVersion": "v1", "kind": "Namespace",
             "metadata": {"name": "n", "annotations": annotations}},
            placement("q", "n", namespaceAnnotations=True), pod("p", namespace="n"))
        self.assertIn("larger than 256 KiB", json.dumps(plan))

    def test_a_kubeconfig_has_that_limit_too(self):
        path = self.folder / "kubeconfig"
        path.write_text(f"x: {dense(4 * MIB)}")
        done = ONE_TREE.run("plan", "--live", f"--kubeconfig={path}")
        self.assertEqual(done.returncode, 2, done.stderr)
        self.assertIn(TOO_DENSE, done.stderr)

    def test_nesting_may_have_64_levels(self):
        for head, tail in [(JSON_HEAD, "}"), (YAML_HEAD, "")]:
            with self.subTest(head):
                self.accepted(head, nested(63), tail)
                self.assert_refused("deeper than 64", head, nested(64), tail)
                self.assert_refused("deeper than 64", head, nested(MIB), tail)
        self.assert_refused("deeper than 64", "- " * MIB)

    def test_aliases_are_measured_as_they_would_expand(self):
        laughs = "".join(f"\n- &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(30))
        self.assert_refused(f"aliases.*{TOO_DENSE}", YAML_HEAD, "\n- &a0 ha", laughs)
        self.assert_refused("once its aliases are expanded", YAML_HEAD, "\n- &a0 ", "ha" * 50,
                            laughs)
        shared = f"kind: List\nx: &a {{apiVersion: v1, kind: Other, x: {'x' * 100000}}}\nitems:"
        self.assert_refused("aliases expand the file", shared, "\n- *a" * 100000)

    def test_a_file_may_be_larger_than_the_memory(self):
        padded = json.dumps({**bare_node("n"), "x": "x" * 50000})
        last = [json.dumps(policy("p")), json.dumps(bare_node("last", sick=True))]
        items = [padded] * (12 * MIB // len(padded)) + last
        for head, separator, tail in [
            ("", "\n", ""),
            ('{"apiVersion": "v1", "items": [', ",", '], "kind": "List"}'),
            ("---\n", "\n---\n", ""),
            ("apiVersion: v1\nitems:\n- ", "\n- ", "\nkind: List\n"),
        ]:
            with self.subTest(separator):
                plan = self.accepted(head, separator.join(items), tail, cap=Cap(6, 5))
                self.assertEqual([change["node"] for change in plan["changes"]], ["last"])

    def test_128_mib_of_items_may_wait_for_the_kind_of_their_list(self):
        items = [json.dumps({"metadata": {"name": f"n{n}"}, "x": "x" * 50000}) for n in range(250)]
        last = {key: bare_node("last", sick=True)[key] for key in ("metadata", "status")}
        text = (f'{{"apiVersion": "v1", "items": [{",".join(items)}, {json.dumps(last)}],'
                ' "kind": "NodeList"}\n')
        for start in ("", "---\n"):
            plan = self.accepted(policy("p"), start, text, start, text, cap=SMALL)
            self.assertEqual([change["node"] for change in plan["changes"]], ["last"])
        self.assert_refused("put its apiVersion and kind before its items",
                            f"x: &a {'x' * 200000}\nitems:", "\n- x: *a" * 700, cap=Cap(400, 20))

    def test_a_name_pattern_gives_up_and_says_so(self):
        plan = self.accepted(config("c", EXPLOSIVE, labels={"a": "b"}),
                             *(bare_node("a" * (200 - n) + "b-") for n in range(100)))
        self.assertEqual(plan["changes"], [])
        self.assertIn("steps", json.dumps(plan["objects"]))

    def test_the_cost_of_a_node_is_linear_in_its_taints(self):
        taints = [{"key": f"k{n}", "effect": "NoSchedule"} for n in range(50000)]
        plan = self.accepted(policy("p"), node("n", sick=True, taints=taints), cap=Cap(96, 5))
        self.assertEqual(len(plan["changes"]), 1)

    def test_50000_nodes_with_200_objects_of_each_kind(self):
        # Pool N has 250 nodes, of which 5 are sick, and one object of each kind.
        items = [bare_node(f"n{n}", sick=n < 1000, labels={"pool": f"{n % 200}"})
                 for n in range(50000)]
        for n in range(200):
            pool = {"matchLabels": {"pool": f"{n}"}}
            items += [policy(f"p{n}", key=f"k{n}", nodeSelector=pool),
                      budget(f"b{n}", 2, nodeSelector=pool),
                      config(f"c{n}", selector=pool, labels={"rack": f"{n}"}),
                      placement(f"q{n}", f"team-{n}-.*")]
        text = "\n".join(map(json.dumps, items))
        cap = Cap(memory_mib=320, cpu_s=60)
        plan = self.accepted(text, cap=cap)
        types = [change["type"] for change in plan["changes"]]
        self.assertEqual((types.count("taint"), types.count("label")), (400, 50000))
        self.assertEqual((len(plan["waiting"]), len(plan["objects"])), (600, 800))
        self.assert_refused("more than 50000 nodes", text, bare_node("one-more"), cap=cap)

    def test_200_objects_of_a_kind_is_the_most(self):
        for build in (policy, budget, placement, config):
            self.assert_refused("more than 200", *(build(f"o{n}") for n in range(201)))


class Admission(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.server = Standalone([placement("slow", EXPLOSIVE)])
        cls.addClassCleanup(cls.server.close)
        Cap(memory_mib=96, cpu_s=10).impose(cls.server.process.pid)

    def post(self, body):
        return fetch(self.server.port, "/validate-pods", secure=True, body=body)

    def test_size_and_depth(self):
        valid = json.dumps(review(pod("p", tolerations=[{"key": "@"}])))
        for value, status, cause in [
            (f'"k", "x": "{"x" * LARGEST}"', 200, '"allowed":true'),
            (f'"{"x" * 8 * MIB}"', 413, "8 MiB"),
            ('"k"}' + ",{}" * (2 * MIB) + ',{"key": "k"', 413, "memory"),
            (f'"k", "x": {nested(58)}', 200, '"allowed":true'),
            (f'"k", "x": {nested(59)}', 400, "deeper than 64"),
            (nested(MIB), 400, "deeper than 64"),
        ]:
            with self.subTest(value[:20], status=status):
                answer = self.post(valid.replace('"@"', value).encode())
                self.assertEqual(answer.status, status, answer.text)
                self.assertIn(cause, answer.text)

    def test_a_name_pattern_that_gives_up_denies(self):
        answer = self.post(json.dumps(review(pod("p", namespace="a" * 61 + "bd"))).encode())
        self.assertIn("takes too many steps", answer.text)


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number, *parts):
    content = b"".join(part.encode() if isinstance(part, str) else part for part in parts)
    return varint(number << 3 | 2) + varint(len(content)) + content


def envelope(kind, *parts):
    return b"k8s\0" + field(1, field(1, "v1"), field(2, kind)) + field(2, *parts)


class Protobuf:
    media_type = b"application/vnd.kubernetes.protobuf"

    @staticmethod
    def node(name, padding=0, taints=0):
        return (field(1, field(1, name), field(6, "1")) + field(2, field(5) * taints)
                + field(3, field(8, bytes(padding))))

    @staticmethod
    def page(nodes):
        metadata = field(1, field(2, HOSTILE))
        return envelope("NodeList", metadata, *(field(2, each) for each in nodes))

    @staticmethod
    def event(item):
        frame = field(1, "ADDED") + field(2, field(1, envelope("Node", item)))
        return len(frame).to_bytes(4, "big") + frame


class Json:
    media_type = b"application/json"

    @staticmethod
    def node(name, padding=0, levels=1, dense_bytes=0):
        metadata = json.dumps({"name": name, "resourceVersion": "1"})
        return (f'{{"metadata":{metadata},"x":"{"x" * padding}","y":{nested(levels)},'
                f'"z":{dense(dense_bytes)}}}').encode()

    @staticmethod
    def page(nodes):
        return b'{"metadata":{"resourceVersion":"1"},"items":[%s]}' % b",".join(nodes)

    @staticmethod
    def event(item):
        return b'{"type":"ADDED","object":%s}\n' % item


class Streams(Scratch):
    """etcd stores no such objects, so a stand-in serves nodes and pods, and no other kind."""

    def stand_in(self, form, listed, watched, pods=()):
        """Returns its kubeconfig."""
        self.requests = []

        def serve(connection):
            with connection.makefile("rb") as lines:
                head = b"".join(itertools.takewhile(bytes.strip, lines))
                self.requests.append(head.decode())
                if b" /api/v1/pods?" in head:
                    connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n" + Json.page(pods))
                    return
                if b" /api/v1/nodes?" not in head:
                    connection.sendall(b"HTTP/1.0 404 Not Found\r\n\r\n")
                    return
                connection.sendall(b"HTTP/1.0 200 OK\r\nContent-Type: %s\r\n\r\n" % form.media_type)
                if b"watch=" in head:
                    connection.sendall(b"".join(map(form.event, watched)))
                    lines.read()
                else:
                    connection.sendall(form.page(listed))

        server = Listener("127.0.0.1", serve)
        self.addCleanup(server.close)
        kubeconfig = self.folder / "kubeconfig"
        kubeconfig.write_text(json.dumps({
            "current-context": "c", "contexts": [{"name": "c", "context": {"cluster": "c"}}],
            "clusters": [{"name": "c", "cluster": {"server": f"http://{server.address}"}}]}))
        return kubeconfig

    def start_operator(self, form, listed, watched, *flags, cap=SMALL):
        kubeconfig = self.stand_in(form, listed, watched)
        self.port = reserve_port()
        self.operator = Process(cap.command(
            "run", f"--kubeconfig={kubeconfig}", "--health-probe-bind-address=0",
            *plain_metrics_flags(self.port), *flags), self.folder / "log")
        self.addCleanup(self.operator.kill)

    def await_nodes(self, count):
        def counted():
            self.operator.check_running()
            return scrape(self.port).get('node_warden_objects{kind="Node"}')
        eventually(counted, count, timeout=120)

    def assert_skips(self, form, cause, fitting, excessive, cap=SMALL):
        listed, watched = ([form.node(f"{where}-past", **excessive), form.node(where, **fitting)]
                           for where in ("listed", "watched"))
        self.start_operator(form, listed, watched, cap=cap)
        self.await_nodes(2)
        skipped = {line["name"] for line in map(json.loads, self.operator.output().splitlines())
                   if cause in line.get("cause", "")}
        self.assertEqual(skipped, {"listed-past", "watched-past"}, self.operator.tail())

    def test_protobuf_past_8_mib_is_named_and_skipped(self):
        self.assert_skips(Protobuf, "8 MiB", {"padding": LARGEST}, {"padding": HUGE})

    def test_json_past_8_mib_is_named_and_skipped(self):
        self.assert_skips(Json, "8 MiB", {"padding": LARGEST}, {"padding": HUGE})

    def test_json_past_64_levels_is_named_and_skipped(self):
        self.assert_skips(Json, "deeper than 64", {"levels": 62}, {"levels": MIB})

    def test_json_that_is_too_dense_is_named_and_skipped(self):
        self.assert_skips(Json, TOO_DENSE, {"dense_bytes": STORABLE}, {"dense_bytes": LARGEST},
                          ONE_TREE)

    def test_protobuf_that_is_too_dense_is_named_and_skipped(self):
        self.assert_skips(Protobuf, "more than 262144", {"taints": 1}, {"taints": LARGEST // 2})

    def test_plan_says_which_object_it_leaves_out(self):
        kubeconfig = self.stand_in(Json, [Json.node("deep", levels=64), Json.node("n")], [])
        done = SMALL.run("plan", "--live", f"--kubeconfig={kubeconfig}")
        self.assertIn("Plan for 1 node ", done.stdout)
        self.assertRegex(done.stderr, "^warning: leaving out Node/deep: .*deeper than 64.*\n$")

    def test_the_limit_on_memory_is_for_a_pod_and_not_for_a_page_of_them(self):
        pods = [json.dumps({"metadata": {"name": name}, "spec": {"nodeName": "n"}, "x": "@"})
                .replace('"@"', dense(MIB)).encode() for name in "ab"]
        path = self.folder / "input"
        path.write_text(json.dumps(policy("p", effect="NoExecute"))
                        + json.dumps(bare_node("n", sick=True)))
        done = ONE_TREE.run("plan", "--live", "-f", path, "-o", "json",
                            f"--kubeconfig={self.stand_in(Json, [], [], pods)}")
        self.assertEqual([each["pod"] for each in json.loads(done.stdout).get("evictions", [])],
                         ["a", "b"], done.stderr)

    def test_text_from_the_cluster_forges_no_request_and_no_line_of_the_log(self):
        for log_format in ("json", "text"):
            self.start_operator(Protobuf, [Protobuf.node(HOSTILE, 8 * MIB)], [Protobuf.node("n")],
                                f"--log-format={log_format}")
            self.await_nodes(1)
            self.operator.kill()
            self.assertRegex("".join(self.requests), f"resourceVersion={quote(HOSTILE, '')}[& ]")
            lines = self.operator.output().splitlines()
            self.assertTrue(all(line.isprintable() for line in lines), lines)
            self.assertRegex(next(line for line in lines if "forged" in line), "cannot be read")
            self.operator.log_path.unlink()

    def test_past_50000_nodes_it_warns_and_goes_on(self):
        self.start_operator(Protobuf, [Protobuf.node(f"n{n}", 1000) for n in range(50000)],
                            [Protobuf.node("one-more")])
        self.await_nodes(50001)
        self.assertEqual(self.operator.output().count("more objects than node-warden is made"), 1)


if __name__ == "__main__":
    main()
