"""Which cards the board shows: a window on each column, after the search and the filters."""

from dataclasses import dataclass, field

from django.db.models import QuerySet
from django.http import QueryDict

from jaw_web.names import name_key
from jaw_web.pages import whole_number
from tasks_app.actions.search import matching
from tasks_app.models import Status, Task, Team
from tasks_app.pages.board.cards import UNSHOWN_COLUMNS, Card, cards_of
from tasks_app.pages.board.found import first_among, ids_by_status
from tasks_app.serializers.teams import count_by_status
from tasks_app.state.task_queries import in_column, with_member
from tasks_app.state.team_queries import of_team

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
    found = ids_by_status(tasks) if search else None
    counts = {status: len(ids) for status, ids in found.items()} if found else count_by_status(tasks)
    cancelled = counts[Status.CANCELLED]
    with_cancelled = cancelled and (search or "cancelled_shown" in query)
    statuses = [only] if only else [status for status in Status if status != Status.CANCELLED or with_cancelled]
    columns = {each: Column(each, counts[each], max(STEP, whole_number(query.get(each)))) for each in statuses}
    ids = [each for column in columns.values() for each in _window(team, tasks, found, column)]
    read = Task.objects.defer(*UNSHOWN_COLUMNS).in_bulk(ids)
    # A task that moved between two of these queries may be named twice, or be in none of the columns by now.
    shown = [read[each] for each in dict.fromkeys(ids) if each in read and read[each].status in columns]
    for card in cards_of(team, of_team(team, shown)):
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


def _window(team: Team, tasks: QuerySet[Task], found: dict[str, list[str]] | None, column: Column) -> list[int]:
    """`found` holds the ids of `tasks`, if a search has read them."""
    if not column.count:
        return []
    if found:
        whole_column = in_column(team.tasks.all(), column.status)
        return first_among(whole_column, found[column.status], column.depth)[column.start :]
    return list(in_column(tasks, column.status).values_list("pk", flat=True)[column.start : column.depth])
