from itertools import combinations, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from tasks_app.pages.reports.graph import longest_chain
from tasks_app.pages.reports.layout import HEIGHT, WIDTH, lay_out

NODES = range(1, 11)
LINKS = st.lists(st.sampled_from(list(combinations(NODES, 2))), unique=True, max_size=20)


@settings(derandomize=True, deadline=None)
@given(LINKS)
def test_boxes_lie_apart_and_links_run_rightwards(links):
    drawing = lay_out(NODES, links)
    for (x, y), (other_x, other_y) in combinations(drawing.corners.values(), 2):
        assert abs(x - other_x) >= WIDTH or abs(y - other_y) >= HEIGHT
    for x, y in drawing.corners.values():
        assert 0 <= x <= drawing.width - WIDTH
        assert 0 <= y <= drawing.height - HEIGHT
    for first, then in links:
        assert drawing.corners[first][0] + WIDTH < drawing.corners[then][0]


@settings(derandomize=True, deadline=None)
@given(LINKS)
def test_the_critical_path_is_a_chain_and_none_is_longer(links):
    def longest_from(node):
        return 1 + max((longest_from(then) for first, then in links if first == node), default=0)

    path = longest_chain(links)
    assert set(pairwise(path)) <= set(links)
    assert len(path) == max((longest_from(first) for first, _then in links), default=0)


def test_a_chain_of_ten_thousand():
    assert longest_chain(pairwise(range(10_000))) == list(range(10_000))
