"""Which cards the board shows: a window on each column, after the search and the filters."""

from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.http import QueryDict

from jaw_web.names import name_key
from jaw_web.pages import whole_number
from tasks_app.actions.search import matching
from tasks_app.models import Status, Task, Team
from tasks_app.pages.board.cards import UNSHOWN_COLUMNS, Card, cards_of
from tasks_app.serializers.teams import count_by_status
from tasks_app.state.task_queries import in_column, with_member

STEP = 20  # cards that a column loads at a time
WINDOW = 80  # cards that it holds at most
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
    only: Status | None  # the one column that was asked for

    @property
    def is_empty(self) -> bool:
        return not any(column.count for column in self.columns)


def read_board(team: Team, query: QueryDict) -> Board:
    """`query` may hold `q`, `member`, `status`, `cancelled_shown`, and a depth for each status."""
    search, member, only = _filters(query)
    tasks = _matching(team, search, member)
    counts = count_by_status(tasks)
    cancelled = counts[Status.CANCELLED]
    with_cancelled = cancelled and (search or "cancelled_shown" in query)
    statuses = [only] if only else [status for status in Status if status != Status.CANCELLED or with_cancelled]
    columns = {each: Column(each, counts[each], max(STEP, whole_number(query.get(each)))) for each in statuses}
    shown = [task for column in columns.values() for task in _window(tasks, column)]
    # A task that moved between two of these queries was read twice.
    for card in cards_of(team, list({task.pk: task for task in shown}.values())):
        columns[Status(card.status)].cards.append(card)
    return Board(list(columns.values()), cancelled, filtered=bool(search or member or only), only=only)


def ids_in_column(team: Team, query: QueryDict) -> list[int]:
    """Every card that the column `status` would show under these filters, in its order."""
    search, member, only = _filters(query)
    return list(in_column(_matching(team, search, member), only).values_list("pk", flat=True)) if only else []


def _filters(query: QueryDict) -> tuple[str, str, Status | None]:
    search, member, status = (query.get(name, "").replace("\0", "").strip() for name in ("q", "member", "status"))
    return search, member, Status(status) if status in Status.values else None


def _matching(team: Team, search: str, member: str) -> QuerySet[Task]:
    tasks = team.tasks.cards()
    if member:
        tasks = with_member(tasks, *team.members.filter(key=name_key(member)))
    return matching(tasks, search) if search else tasks


def _window(tasks: QuerySet[Task], column: Column) -> list[Task]:
    ordered = in_column(tasks, column.status).defer(*UNSHOWN_COLUMNS)
    return list(ordered[column.start : column.depth]) if column.count else []
