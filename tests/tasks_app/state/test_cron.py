from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from django.utils import translation

from jaw_web.errors import Refused
from tasks_app.state.cron import clean_cron, clean_zone, next_times
from tasks_app.state.cron_words import rhythm_in_words, time_in_words

NEW_YORK = "America/New_York"  # in 2026 it skips 02:00 to 03:00 on 8 March, and repeats 01:00 to 02:00 on 1 November


@pytest.mark.parametrize(
    ("cron", "zone", "after", "expected"),
    [
        ("0 9 * * *", "Asia/Seoul", "03-07 01:00", ["08 09:00 KST", "09 09:00 KST"]),
        ("0 9 * * *", NEW_YORK, "03-07 00:00", ["07 09:00 EST", "08 09:00 EDT"]),
        ("30 2 * * *", NEW_YORK, "03-08 00:00", ["08 03:00 EDT", "09 02:30 EDT"]),
        ("*/20 2 * * *", NEW_YORK, "03-08 00:00", ["08 03:00 EDT", "09 02:00 EDT"]),
        ("0 2,3 * * *", NEW_YORK, "03-08 00:00", ["08 03:00 EDT", "09 02:00 EDT"]),
        ("0 */2 * * *", NEW_YORK, "03-08 05:00", ["08 03:00 EDT", "08 04:00 EDT"]),
        ("30 1 * * *", NEW_YORK, "11-01 00:00", ["01 01:30 EDT", "02 01:30 EST"]),
        ("*/30 1 * * *", NEW_YORK, "11-01 00:00", ["01 01:00 EDT", "01 01:30 EDT", "02 01:00 EST"]),
        ("30 1 * * *", NEW_YORK, "11-01 06:10", ["02 01:30 EST"]),  # asked during the hour's second pass
        ("30 * * * *", NEW_YORK, "11-01 05:00", ["01 01:30 EDT", "01 01:30 EST", "01 02:30 EST"]),
        ("30 0-23 * * *", NEW_YORK, "03-08 06:00", ["08 01:30 EST", "08 03:30 EDT"]),
        ("0 0 * * *", "America/Santiago", "09-05 12:00", ["06 01:00 -03", "07 00:00 -03"]),  # it skips midnight
    ],
)
def test_the_times_follow_the_zone_through_its_clock_changes(cron, zone, after, expected):
    start = moment = datetime.fromisoformat(f"2026-{after}Z")
    one_by_one = [moment := next_times(cron, zone, moment, 1)[0] for _ in expected]

    assert [f"{each.astimezone(ZoneInfo(zone)):%d %H:%M %Z}" for each in one_by_one] == expected
    assert next_times(cron, zone, start, len(expected)) == one_by_one


@pytest.mark.parametrize(
    ("cron", "said"),
    [
        ("", "five fields"),
        ("* * * * * *", "five fields"),
        ("@reboot", "five fields"),
        ("60 9 * * *", "“60” is not a valid minute"),
        ("*/0 9 * * *", "not a valid minute"),
        ("0 ２ * * *", "not a valid hour"),  # noqa: RUF001
        ("0 9 0 * *", "not a valid day of the month"),
        ("0 9 * 13 *", "not a valid month"),
        ("0 9 * * FRI-MON", "not a valid weekday"),
        ("0 9 30 2 *", "never comes"),
        ("0 9 */31 * 1#5", "never comes"),
        ("1," * 200 + "1 * * * *", "255 characters"),
    ],
)
def test_a_bad_expression_is_refused_by_its_cause(cron, said):
    with pytest.raises(Refused, match=said):
        clean_cron(cron)


def test_good_input_is_tidied():
    assert [clean_cron(each) for each in (" 0\t9 * * mon ", "@Daily", "0 0 29 2 *")] == [
        "0 9 * * mon",
        "0 0 * * *",
        "0 0 29 2 *",
    ]
    assert clean_zone(" asia/seoul") == "Asia/Seoul"


@pytest.mark.parametrize("zone", ["", "Asia", "KST-9", "localtime", "../zoneinfo/UTC"])
def test_a_zone_is_a_known_name(zone):
    with pytest.raises(Refused, match="no time zone named"):
        clean_zone(zone)


@pytest.mark.parametrize(
    ("cron", "english", "korean"),
    [
        ("0 9 * * 1-5", "Every weekday at 09:00", "평일 09:00"),
        ("30 3,15 * * *", "Every day at 03:30, 15:30", "매일 03:30, 15:30"),
        ("0 9 1-31 * 1", "Every day at 09:00", "매일 09:00"),
        ("0 9 * * 0,6", "Every Saturday, Sunday at 09:00", "매주 토요일, 일요일 09:00"),
        ("0 0 1,15 * *", "On day 1, 15 of each month at 00:00", "매월 1, 15일 00:00"),
        ("0 0 L * *", "On the last day of each month at 00:00", "매월 말일 00:00"),
        ("*/15 * * * *", "Every 15 minutes", "15분마다"),
        ("0 */2 * * 1-5", "Every weekday · Every 2 hours", "평일 · 2시간마다"),
        ("*/25 * * * *", "Every hour at minute 0, 25, 50", "매시 0, 25, 50분"),
        ("0 9 * * 1#2", "At 09:00 on the second Monday of the month", ""),
    ],
)
def test_an_expression_in_words(cron, english, korean):
    assert rhythm_in_words(cron) == english
    with translation.override("ko"):
        assert rhythm_in_words(cron) == korean


def test_a_time_in_words_is_on_its_zones_clock():
    moment = datetime(2020, 1, 5, 23, 30, tzinfo=UTC)
    assert time_in_words(moment, "Asia/Seoul") == "Monday, Jan. 6, 2020 at 08:30"
    with translation.override("ko"):
        assert time_in_words(moment, "Asia/Seoul") == "2020년 1월 6일 월요일 08:30"
