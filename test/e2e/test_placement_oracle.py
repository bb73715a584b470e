"""Holds `namespaceAnnotations` to the real PodNodeSelector and PodTolerationRestriction plugins.

The same pods go to one API server twice: first with the plugins, then with our hooks instead.
"""

import dataclasses
import json
import random
from concurrent.futures import ThreadPoolExecutor

from harness import DEPLOY, Options, eventually, main, pod
from harness.objects import namespace
from harness.placement import ANNOTATION, PlacementTest, install_component

SEED, NAMESPACES, PODS_EACH = 1, 80, 8
NOT_READY = "node.kubernetes.io/not-ready"
GIVEN = [{"key": key, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300}
         for key in (NOT_READY, "node.kubernetes.io/unreachable")]
ODD_SELECTORS = ["", " ", "a", "a=x,", "a==x", "a!=x", "a=x y", " a = x , b=", "a=x,a=y", "A.b/c=x"]
ODD_LISTS = ["", "null", "[]", " ", "{}", "[1]", "[null]", "[{]", '[{"key": 1}]',
             '[{"key": "a"}] x',
             '[{"key": "a", "effect": "NoExecute", "tolerationSeconds": 1.5}]']


def any_labels(rng):
    keys = rng.sample(["a", "b", "example.com/c", "kubernetes.io/os"], rng.randint(0, 2))
    return {key: rng.choice(["x", "y", ""]) for key in keys}


def any_toleration(rng):
    item = {"key": rng.choice(["a", "a", "b", NOT_READY]), "operator": "Exists",
            "effect": rng.choice(["", "NoSchedule", "NoExecute"])}
    if rng.random() < 0.4:
        item.update(operator="Equal", value=rng.choice(["", "x"]))
    elif rng.random() < 0.15:
        del item["key"]
    if item["effect"] == "NoExecute" and rng.random() < 0.6:
        item["tolerationSeconds"] = rng.choice([0, 60, 900])
    return item


def any_list(rng, most, always=()):
    if rng.random() < 0.12:
        return rng.choice([text for text in ODD_LISTS if not (always and text == "[null]")])
    spell = str.capitalize if rng.random() < 0.2 else str
    items = [*always, *(any_toleration(rng) for _ in range(rng.randint(1, most)))]
    return json.dumps([{**{spell(key): value for key, value in item.items()}, "note": "ignored"}
                       for item in items])


def any_annotations(rng):
    selector = ",".join(f"{key}={value}" for key, value in any_labels(rng).items())
    chosen = {"node-selector": rng.choice(ODD_SELECTORS) if rng.random() < 0.2 else selector,
              "defaultTolerations": any_list(rng, 2),
              "tolerationsWhitelist": any_list(rng, 7, GIVEN)}
    return {key: text for key, text in chosen.items() if rng.random() < 0.6}


def annotated(name, annotations):
    return namespace(name, annotations={ANNOTATION + k: v for k, v in annotations.items()})


class Oracle(PlacementTest):
    options = Options(webhooks=True, apiserver_flags=[
        "--enable-admission-plugins=PodNodeSelector,PodTolerationRestriction"])

    def outcome(self, item):
        reply = self.try_create(item)
        if reply.status != 201:
            self.assertNotIn("failed calling webhook", reply.body["message"])
            return "denied"
        return reply.body["spec"].get("nodeSelector", {}), reply.body["spec"]["tolerations"]

    def outcomes(self, pods):
        with ThreadPoolExecutor(max_workers=4) as pool:
            return list(pool.map(self.outcome, pods))

    def swap_the_plugins_for_us(self):
        self.plane.options = dataclasses.replace(self.plane.options, apiserver_flags=())
        self.plane.restart_apiserver()
        install_component(self.plane)
        self.start_placing()
        self.plane.kubectl("apply", "-f", DEPLOY / "samples/placement-annotations.yaml")
        self.await_status("namespace-annotations")

    def test_we_agree_but_for_the_documented_differences(self):
        rng = random.Random(SEED)
        cases = {f"n{index}": any_annotations(rng) for index in range(NAMESPACES)}
        pods = [pod("p", namespace=name, nodeSelector=any_labels(rng),
                    tolerations=[any_toleration(rng) for _ in range(rng.randint(0, 2))])
                for name in cases for _ in range(PODS_EACH)]
        equal = {"key": "a", "operator": "Equal", "value": "x"}
        cases["strict"] = {"tolerationsWhitelist": json.dumps([equal])}
        cases["equal"] = {"tolerationsWhitelist": json.dumps([equal, *GIVEN])}
        burstable = [{"name": "c", "image": "c", "resources": {"requests": {"cpu": "1"}}}]
        differing = [pod("p", namespace="strict"),
                     pod("p", namespace="equal", tolerations=[{"key": "a", "value": "x"}]),
                     pod("p", containers=burstable)]
        self.cluster.create_all(annotated(*each) for each in cases.items())
        eventually(lambda: self.outcome(differing[0]), "denied")

        theirs, theirs_differing = self.outcomes(pods), self.outcomes(differing)
        self.swap_the_plugins_for_us()
        ours, ours_differing = self.outcomes(pods), self.outcomes(differing)

        for item, expected, actual in zip(pods, theirs, ours):
            with self.subTest(spec=item["spec"], annotations=cases[item["metadata"]["namespace"]]):
                self.assertEqual(actual, expected)
        self.assertTrue(0.2 < theirs.count("denied") / len(pods) < 0.8, "too one-sided to tell")

        self.assertEqual(theirs_differing[:2], ["denied"] * 2)
        self.assertNotIn("denied", ours_differing)
        self.assertIn("memory-pressure", str(theirs_differing[2]))
        self.assertEqual(ours_differing[2], ({}, GIVEN))


if __name__ == "__main__":
    main()
