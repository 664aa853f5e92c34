import pytest

from tasks_app.models import Note
from tasks_app.workspaces.diff_comments import place, with_quote
from tasks_app.workspaces.diff_rows import rows_of

LONG = "x" * 300
PATCH = f"@@ -1,3 +1,7 @@\n }}\n-old\n+    moved\r\n+{LONG}\n+\n+\u1112\u1161\u11ab\x1b\n }}\n"


@pytest.mark.parametrize(
    ("quote", "line", "row", "outdated"),
    [
        ("+moved", 9, 3, False),
        (" }", 2, 1, False),
        (" }", 5, 7, False),
        ("-old", 2, 2, False),
        ("+old", 2, 3, True),
        (f"+{LONG}", 1, 4, False),
        ("+", 1, 5, False),
        ("+한<U+001B>", 1, 6, False),
        ("+gone", 99, None, True),
        ("", 2, 3, False),
    ],
)
def test_a_comment_goes_to_the_nearest_line_that_it_quotes(quote, line, row, outdated):
    [comment] = place([Note(pk=1, text=with_quote("Why?", quote), line=line)], rows_of(PATCH))
    assert (comment.text, comment.row, comment.outdated) == ("Why?", row, outdated)
