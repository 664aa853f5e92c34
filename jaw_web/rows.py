"""Reading rows by their keys."""

from collections.abc import Iterable


def possible_ids(ids: Iterable[int]) -> list[int]:
    """For `pk__in`, which raises on a number that the column cannot hold."""
    return [each for each in ids if 0 < each < 2**63]
