import html
import re

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tasks_app.git import Repository
from tasks_app.workspaces.diff_rows import LINE_CHARACTERS, PAGE_ROWS, page_of
from tests.support.repos import commit, git

LINES = st.lists(
    st.sampled_from(["a", "b", "", "-- a/x", "++ b/x", "@@ -1 +1 @@", "\\ odd", '"""', "<b>", "한글", "x\u2028y"]),
    max_size=12,
)


def patch_between(repo, path, old, new):
    commits = []
    for text in (old, new):
        (repo / path).write_bytes(text.encode())
        git(repo, "add", "-A")
        git(repo, "commit", "--allow-empty", "-m", "Step")
        commits.append(Repository(repo).resolve("HEAD"))
    return Repository(repo).patch(*commits, paths=[path], limit=10**7)


def shown(row):
    return html.unescape(re.sub("<[^>]*>", "", row.html))


@settings(derandomize=True, max_examples=25, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(old=LINES, new=LINES, ending=st.sampled_from(["\n", "\r\n"]), last=st.booleans())
def test_every_row_shows_the_line_that_has_its_number(repo, old, new, ending, last):
    patch = patch_between(repo, "x.py", *(ending.join(lines) + ending * (last and bool(lines)) for lines in (old, new)))
    rows = [row for row in page_of(patch, "x.py").rows if row.kind != "hunk"]
    assert rows or "@@" not in patch
    for row in rows:
        assert row.old is None or old[row.old - 1] == shown(row)
        assert row.new is None or new[row.new - 1] == shown(row)
        assert row.line >= 1


def test_pages_cover_a_long_file_once(repo):
    patch = patch_between(repo, "x.txt", "", "".join(f"{number}\n" for number in range(1, 2 * PAGE_ROWS + 1)))
    numbers, start = [], 0
    while start is not None:
        page = page_of(patch, "x.txt", start)
        assert len(page.rows) <= PAGE_ROWS
        numbers += [(row.new, int(shown(row))) for row in page.rows if row.new]
        start = page.next_start
    assert numbers == [(number, number) for number in range(1, 2 * PAGE_ROWS + 1)]


def test_a_string_keeps_its_colour_across_lines(repo):
    rows = page_of(patch_between(repo, "x.py", "", 'x = """\nimport os\n"""\nimport os\n'), "x.py").rows
    assert 'class="kn"' not in rows[2].html
    assert 'class="kn"' in rows[4].html


def test_hidden_characters_are_spelled_out_and_long_lines_cut(repo):
    rows = page_of(patch_between(repo, "x.js", "", f"a\u202eb\rc\n{'x' * 50_000}\n"), "x.js").rows
    assert shown(rows[1]) == "a<U+202E>b<U+000D>c"
    assert (rows[2].cut, len(shown(rows[2]))) == (True, LINE_CHARACTERS)


def test_comments_on_a_deleted_file_use_its_old_lines(repo):
    before = commit(repo, {"gone.txt": "one\ntwo\n"})
    git(repo, "rm", "gone.txt")
    git(repo, "commit", "-m", "Delete")
    patch = Repository(repo).patch(before, Repository(repo).resolve("HEAD"), limit=1000)
    assert [row.line for row in page_of(patch, "gone.txt").rows[1:]] == [1, 2]


def test_line_ends_are_named_only_where_they_differ(repo):
    def endings(old, new):
        return [row.ending for row in page_of(patch_between(repo, "x", old, new), "x").rows[1:]]

    assert (endings("a\n", "a\r\n"), endings("a\r\n", "b\r\n")) == (["LF", "CRLF"], ["", ""])
