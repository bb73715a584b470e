"""The packs, applied as they are shipped. The test plays the detector, and steps the operator's
wall clock."""

import json
from datetime import datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

from harness import (BUDGETS, DEPLOY, NODES, POLICIES, STRATEGIC_PATCH, ClusterTest, budget,
                     eventually, main, stays)
from harness.clock import SteppedClock

PACKS = DEPLOY / "packs"
KEY_PREFIX = "status-taint.cluster-autoscaler.kubernetes.io/"
PARIS = ZoneInfo("Europe/Paris")


def utc_text(moment):
    return moment.astimezone(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


class Packs(ClusterTest):
    def apply(self, folder):
        """Returns the names of the policies."""
        applied = self.plane.kubectl("apply", "--validate=strict", "-o", "name", "-k", folder)
        return [line.split("/")[1] for line in applied.stdout.split()]

    def assert_ready(self, names):
        def is_observed(name):
            policy = self.cluster.get(f"{POLICIES}/{name}")
            seen = policy.get("status", {}).get("observedGeneration")
            return seen == policy["metadata"]["generation"]
        eventually(lambda: all(map(is_observed, names)))
        for name in names:
            self.assertEqual(self.cluster.status_condition(name, "Stalled"), {}, name)

    def test_every_pack_and_overlay_is_valid_beside_the_others(self):
        self.start_elected()
        overlays = sorted(path.parent for path in PACKS.glob("*/*/steps.yaml"))
        self.assertGreaterEqual(len(overlays), 8)
        for pack in sorted({overlay.parent for overlay in overlays}):
            self.assert_ready(self.apply(pack))
        for policy in self.cluster.items(POLICIES):
            steps = policy["spec"]["remediations"]
            self.assertEqual(sorted(steps), ["drain", "taint"])
            self.assertEqual(steps["taint"], {"key": KEY_PREFIX + policy["metadata"]["name"],
                                              "effect": "NoSchedule"})
        for overlay in overlays:
            with self.subTest(overlay=overlay):
                self.assertNotIn("\n---", (overlay / "steps.yaml").read_text(),
                                 "kubectl 1.30 takes one patch from a file")
                names = self.apply(overlay)
                self.assert_ready(names)
                for name in names:
                    steps = self.cluster.get(f"{POLICIES}/{name}")["spec"]["remediations"]
                    added = set() if name.endswith("-filesystem") else {overlay.name}
                    self.assertEqual(set(steps), {"taint", "drain"} | added, name)


class XidAtNight(ClusterTest):
    rights = ["drain"]

    def now(self):
        return datetime.now(timezone.utc) + timedelta(seconds=self.clock.seconds_ahead)

    def move_to(self, moment):
        """A change of a node wakes the operator, which may be asleep until a later deadline."""
        self.clock.advance(int((moment - self.now()).total_seconds()) + 1)
        self.cluster.patch(f"{NODES}/gpu4", {"metadata": {"labels": {
            "ahead": str(self.clock.seconds_ahead)}}})

    def report(self, node, status, reason, message=""):
        self.cluster.patch(f"{NODES}/{node}/status", {"status": {"conditions": [{
            "type": "AcceleratedHardwareReady", "status": status, "reason": reason,
            "message": message, "lastTransitionTime": utc_text(self.now()),
            "lastHeartbeatTime": utc_text(self.now())}]}}, STRATEGIC_PATCH)

    def ask(self, *command):
        return self.warden(*command, "--live", "--now", utc_text(self.now()))

    def assert_says(self, text, *phrases):
        for phrase in phrases:
            self.assertIn(phrase, text)

    def tainted(self):
        return self.cluster.tainted(KEY_PREFIX + "eks-gpu")

    def repairs(self):
        return json.dumps(self.cluster.status("eks-gpu").get("repairs", []))

    def test_xid_79_is_tainted_at_night_and_drained_at_nine_and_xid_13_is_left_alone(self):
        self.clock = SteppedClock(self.plane)
        nodes = self.cluster.add_nodes(5, "gpu", boot_id="first")
        tomorrow = datetime.now(PARIS).date() + timedelta(days=1)
        night, nine = (datetime.combine(tomorrow, time(hour), PARIS) for hour in (4, 9))
        self.move_to(night)
        for name in nodes:
            self.report(name, "True", "NvidiaGPUIsReady")
        self.cluster.add_pod("agent", "gpu0", controller="DaemonSet")
        self.cluster.add_pod("training", "gpu0")
        self.cluster.add_pod("buggy", "gpu1")
        self.plane.kubectl("apply", "-k", PACKS / "eks")
        self.cluster.create(budget(
            "days", 1, appliesTo="Steps",
            policySelector={"matchLabels": {"warden.scality.com/pack": "eks"}},
            windows=[{"schedule": "0 9 * * *", "duration": "8h", "timeZone": "Europe/Paris"}]))
        recording = self.plane.new_path("night.ndjson")
        operator = self.start_elected(f"--record={recording}", command=self.clock.command())
        eventually(lambda: self.cluster.reason("days", "Ready", BUDGETS), "OutsideWindow")

        self.report("gpu0", "False", "NvidiaXID79Error", "GPU has fallen off the bus")
        self.report("gpu1", "False", "NvidiaXID13Error", "Graphics Engine Exception")
        eventually(lambda: self.cluster.status("eks-gpu").get("matchedNodes"), ["gpu0"])
        self.move_to(night + timedelta(minutes=5))
        eventually(self.tainted, ["gpu0"])
        self.move_to(night + timedelta(hours=1))
        opening = f"window opens at {utc_text(nine)} ({nine:%a} 09:00 in Europe/Paris)"
        eventually(lambda: opening in self.repairs())
        self.assert_says(self.ask("plan"), "gpu0", opening)
        self.assert_says(self.ask("explain", "gpu0"), "NvidiaXID79Error", "fallen off", opening)
        self.assert_says(self.ask("explain", "gpu1"), "eks-gpu: healthy", "NvidiaXID13Error")

        for name in ("gpu0", "gpu1"):  # The agent restarts, and forgets.
            self.report(name, "True", "NvidiaGPUIsReady")
        self.move_to(nine - timedelta(minutes=10))
        stays(lambda: (self.tainted(), self.cluster.pods()),
              (["gpu0"], ["agent", "buggy", "training"]))
        self.assert_says(self.ask("explain", "gpu0"), "reboot", opening)

        self.move_to(nine)
        eventually(self.cluster.pods, ["agent", "buggy"])
        eventually(lambda: "Drained" in self.repairs())
        self.assertEqual(self.tainted(), ["gpu0"])

        self.cluster.set_boot_id("gpu0", "second")
        eventually(lambda: self.cluster.status("eks-gpu").get("matchedCount", 0), 0)
        self.move_to(nine + timedelta(minutes=30))
        eventually(self.tainted, [])
        eventually(lambda: self.cluster.node("gpu0")["spec"].get("unschedulable", False), False)

        operator.stop()
        self.assertIn('"timeZones":{"Europe/Paris":"CET-1CEST', recording.read_text())
        self.assert_replays(recording, "NvidiaXID79Error", "NvidiaXID13Error", opening,
                            "gpu0  has rebooted")


if __name__ == "__main__":
    main()
