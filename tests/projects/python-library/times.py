import contextlib
import email.utils
import logging
import os
import sqlite3
import time
import zoneinfo
from datetime import UTC, date, datetime

from outcomes import outcome

ZONES = [
    "America/New_York", "Australia/Lord_Howe", "Asia/Kolkata", ":Asia/Tokyo", "UTC", "",
    "JST-9", "<+0545>-5:45", "CET-1CEST,M3.5.0,M10.5.0/3", "AAA3BBB", "Nowhere/Land",
]  # fmt: skip
# 1970, winter and summer, both sides of New York's changes in 2024, and after 2038.
MOMENTS = [86400, 1705000000, 1720000000, 1710053999, 1710054000, 1730613599, 1730613600, 2**32]

# The native C library then needs no zone files of the system's.
os.environ["TZDIR"] = next(filter(os.path.isdir, zoneinfo.TZPATH), "")


def in_each_zone(probe):
    before, seen = os.environ["TZ"], []
    for zone in [*ZONES, before]:
        os.environ["TZ"] = zone
        time.tzset()
        seen += [(zone, each) for each in probe()]
    return seen


def whole(moment):
    return *moment, moment.tm_zone, moment.tm_gmtoff


def the_zone_at_the_start():
    yield time.tzname, time.timezone, time.altzone, time.daylight
    yield whole(time.localtime(1720000000))
    yield datetime.now().astimezone().utcoffset() == datetime.now(UTC).astimezone().utcoffset()
    record = logging.makeLogRecord({"created": 1720000000, "msecs": 0})
    yield logging.Formatter("%(asctime)s").format(record)
    yield email.utils.formatdate(1720000000, localtime=True)
    yield whole(time.strptime("2024 " + time.tzname[1], "%Y %Z"))
    for seconds in (-3e9, -1, 1e12, 1e17, float("nan")):
        yield outcome(lambda at: whole(time.localtime(at)), seconds)


def local_time():
    def probe():
        seen = [(time.tzname, time.timezone, time.altzone, time.daylight)]
        for seconds in MOMENTS[1:3] if os.environ["TZ"] == "AAA3BBB" else MOMENTS:
            local, naive = time.localtime(seconds), datetime.fromtimestamp(seconds)
            seen.append((whole(local), time.mktime(local), time.ctime(seconds)))
            seen.append((naive, naive.timestamp(), naive.astimezone(), date.fromtimestamp(seconds)))
            seen.append(time.strftime("%Z %z %s", local))
        return seen

    yield from in_each_zone(probe)


def making_times():
    for fields in [(2024, 3, 31, 2, 30), (2024, 14, 35, 25, -61), (2024, -3, 0, 0, 0)]:
        yield time.mktime((*fields, 0, 0, 0, -1))
    for fields in [(2024, 1, 9, 2, 30), (2024, 7, 9, 2, 30), (2024, 10, 27, 2, 30)]:
        yield [time.mktime((*fields, 0, 0, 0, is_dst)) for is_dst in (0, 1)]


def formats():
    moment = datetime(2024, 3, 5, 7, 8, 9)
    for letter in "aAbBcCdDeFgGhHIjklmMnpPrRsStTuUVwWxXyYzZ%Q":
        yield letter, moment.strftime(f"年%{letter}."), moment.astimezone().strftime(f"%{letter}")
    for text in ("%-d %-m %-I %-l %_d %0e %^a %^B %#p %10B %5d %Ey %Od", "100%", "%%s", ""):
        yield moment.strftime(text)
    yield [time.strftime("%Z", (2024, 1, 1, 0, 0, 0, 0, 1, is_dst)) for is_dst in (0, 1)]
    yield outcome(time.strftime, b"%Y"), outcome(time.strftime, "%k", None)


def named_zones():
    for name in ("Asia/Tokyo", "Europe/Dublin", "US/Pacific", "UTC", "Etc/GMT+5"):
        yield datetime(2025, 7, 1, 12, tzinfo=UTC).astimezone(zoneinfo.ZoneInfo(name)).isoformat()
    for name in ("Mars/Olympus", "../etc/passwd", "/UTC", "Europe"):
        yield outcome(zoneinfo.ZoneInfo, name)
    yield {"Africa/Cairo", "UTC"} <= zoneinfo.available_timezones()


def sqlite():
    questions = [
        "datetime(1720000000, 'unixepoch', 'localtime')",
        "datetime('2024-01-09 12:00', 'utc', 'LocalTime', 'localtime')",
        "datetime('2024-01-09 12:00Z', 'utc')",
        "strftime('%H:%M:%f', '2024-07-09 23:59:01.25', '+1 day', 'localtime')",
        "date('2024-07-09 23:30', 'localtime', 'start of month')",
        "time('2024-07-09 12:00', 'utc', 'subsec')",
        "julianday('2024-07-09', 'localtime')",
        "unixepoch('2024-07-09', 'utc')",
        "datetime('never', 'localtime'), date(null, 'utc'), date('2024-02-29', '+1 year')",
    ]
    with contextlib.closing(sqlite3.connect(":memory:")) as db:
        yield from in_each_zone(lambda: db.execute("select " + ",".join(questions)).fetchall())
        db.execute("create table t(day, at default (datetime('now', 'localtime')))")
        db.execute("create index by_day on t(date(day))")
        [[at]] = db.execute("insert into t(day) values ('2024-01-01') returning at")
        yield abs((datetime.now() - datetime.fromisoformat(at)).total_seconds()) < 600
