"""The compiled-in tz database against Python's reading of the same files. No cluster is needed."""

import json
import re
import unittest
import zoneinfo
from datetime import datetime, time, timedelta, timezone

from harness import budget, documents, main, node, output_of, run_warden

# Half hours, negative daylight saving, changes at or past midnight, and rules that are listed year
# by year, that changed lately, or that have ended.
ODD_ZONES = ["Europe/Paris", "America/New_York", "Australia/Lord_Howe", "Pacific/Chatham",
             "Europe/Dublin", "America/Santiago", "America/Nuuk", "Asia/Jerusalem", "Asia/Gaza",
             "Africa/Casablanca", "Africa/Cairo", "America/Asuncion", "Asia/Tehran",
             "Antarctica/Troll", "America/Havana", "Asia/Kathmandu", "Pacific/Kiritimati"]
ALL_ZONES = sorted(zoneinfo.available_timezones() - {"Factory", "localtime"})
BUDGETS_PER_PLAN = 100


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=timezone.utc)


def first_reading(local, zone):
    """The first moment at which the zone's clocks read this time, or have jumped past it."""
    moment = min(local.replace(tzinfo=zone, fold=fold).astimezone(timezone.utc) for fold in (0, 1))
    while moment.astimezone(zone).replace(tzinfo=None) < local:
        moment += timedelta(minutes=1)
    return moment


def changes_of_clock(zone, year):
    """The local dates around each change."""
    days = [datetime(year, 1, 1, 12, tzinfo=zone) + timedelta(days=n) for n in range(365)]
    return [day.date() for pair in zip(days, days[1:]) for day in pair
            if pair[0].utcoffset() != pair[1].utcoffset()]


class TimeZones(unittest.TestCase):
    def assert_windows_open(self, now, cases):
        """Each case is a zone's name, and a local time in the year after `now`."""
        for start in range(0, len(cases), BUDGETS_PER_PLAN):
            batch = cases[start:start + BUDGETS_PER_PLAN]
            budgets = [budget(f"b{index}", windows=[{
                "schedule": f"{at.minute} {at.hour} {at.day} {at.month} *", "duration": "1s",
                "timeZone": name}]) for index, (name, at) in enumerate(batch)]
            plan = json.loads(output_of("plan", "-o", "json", "--now", f"{now}T00:00:00Z",
                                        items=[node("n1"), *budgets]))
            said = {each["name"]: each["status"]["conditions"][0]["message"]
                    for each in plan["objects"]}
            for index, (name, at) in enumerate(batch):
                opens = re.search(r"opens at (\S+)Z", said[f"b{index}"])
                self.assertTrue(opens, said[f"b{index}"])
                self.assertEqual(utc(opens[1]), first_reading(at, zoneinfo.ZoneInfo(name)),
                                 f"{at} in {name}")

    def test_every_zone_in_winter_and_in_summer(self):
        self.assertGreater(len(ALL_ZONES), 400)
        self.assert_windows_open("2027-01-01", [(name, datetime(2027, month, 15, 9))
                                                for name in ALL_ZONES for month in (1, 7)])

    def test_each_change_of_the_clocks_also_past_the_last_that_is_listed(self):
        for year in (2022, 2026, 2037, 2038, 2060, 2100, 2400):
            cases = [(name, datetime.combine(day, time(hour, 15)))
                     for name in ODD_ZONES
                     for day in changes_of_clock(zoneinfo.ZoneInfo(name), year)
                     for hour in (0, 1, 2, 3, 23) if 2 < day.timetuple().tm_yday < 363]
            self.assertGreater(len(cases), 200)
            with self.subTest(year=year):
                self.assert_windows_open(f"{year}-01-01", cases)

    def test_an_unknown_zone_is_refused_by_name(self):
        for name in ("Europe/Pariss", "europe/paris", "Europe", "Local", "+01:00", "../UTC"):
            with self.subTest(name=name):
                window = {"schedule": "@daily", "duration": "1h", "timeZone": name}
                done = run_warden("plan", "--exit-code", "-f", "-",
                                  stdin=documents(node("n1"), budget("b", windows=[window])))
                self.assertEqual(done.returncode, 2)
                self.assertIn(f'spec.windows[0].timeZone: "{name}" is not the name of a zone',
                              done.stdout)


if __name__ == "__main__":
    main()
