"""Which cards the board shows: a window on each column, after the search and the member filter."""

import re
import unicodedata
from dataclasses import dataclass, field

from django.db.models import Q, QuerySet
from django.http import QueryDict

from jaw_web.names import name_key
from jaw_web.pages import whole_number
from tasks_app.models import Status, Task, Team
from tasks_app.pages.board.cards import UNSHOWN_COLUMNS, Card, cards_of
from tasks_app.serializers.teams import count_by_status
from tasks_app.state.task_queries import in_column, with_member

STEP = 20  # cards that a column loads at a time
WINDOW = 80  # cards that it holds at most
SEARCH_WORDS = 8
RAILS = (Status.BACKLOG, Status.BLOCKED, Status.FAILED)


@dataclass
class Column:
    status: Status
    count: int
    depth: int  # how far down the column has been scrolled, in cards
    cards: list[Card] = field(default_factory=list)

    @property
    def start(self) -> int:
        return max(0, min(self.depth, self.count) - WINDOW)

    @property
    def depth_above(self) -> int | None:
        """The depth that shows earlier cards, if any are left out. `depth_below` is its counterpart."""
        return min(self.depth, self.count) - STEP if self.start else None

    @property
    def depth_below(self) -> int | None:
        return self.depth + STEP if self.depth < self.count else None

    @property
    def is_rail(self) -> bool:
        return not self.count and self.status in RAILS


@dataclass(frozen=True)
class Board:
    columns: list[Column]
    cancelled: int
    filtered: bool

    @property
    def is_empty(self) -> bool:
        return not any(column.count for column in self.columns)


def read_board(team: Team, query: QueryDict) -> Board:
    """`query` may hold `q`, `member`, `cancelled_shown`, and a depth for each status."""
    search, member = (query.get(name, "").replace("\0", "").strip() for name in ("q", "member"))
    tasks = _matching(team, search, member)
    counts = count_by_status(tasks)
    cancelled = counts[Status.CANCELLED]
    columns = {
        status: Column(status, counts[status], max(STEP, whole_number(query.get(status))))
        for status in Status
        if status != Status.CANCELLED or (cancelled and (search or "cancelled_shown" in query))
    }
    shown = [task for column in columns.values() for task in _window(tasks, column)]
    # A task that moved between two of these queries was read twice.
    for card in cards_of(team, list({task.pk: task for task in shown}.values())):
        columns[Status(card.status)].cards.append(card)
    return Board(list(columns.values()), cancelled, filtered=bool(search or member))


def _matching(team: Team, search: str, member: str) -> QuerySet[Task]:
    tasks = team.tasks.cards()
    if member:
        tasks = with_member(tasks, *team.members.filter(key=name_key(member)))
    if by_number := re.fullmatch(r"#([0-9]{1,18})", search):
        return tasks.filter(pk=by_number[1])
    for word in unicodedata.normalize("NFC", search).split()[:SEARCH_WORDS]:
        found = Q(title__icontains=word) | Q(description__icontains=word)
        tasks = tasks.filter(found | Q(pk=word) if re.fullmatch(r"[0-9]{1,18}", word) else found)
    return tasks


def _window(tasks: QuerySet[Task], column: Column) -> list[Task]:
    ordered = in_column(tasks, column.status).defer(*UNSHOWN_COLUMNS)
    return list(ordered[column.start : column.depth]) if column.count else []
