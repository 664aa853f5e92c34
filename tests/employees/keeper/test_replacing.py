"""One folder's files at another's path, under each means and as each kind of user."""

import pytest

from employees.keeper.job import Confinement
from employees.keeper.replacing import Replacement
from tests.support.machines import keep_runs_as, means_with

IN_CHECKOUT = ("code", "deleted", "lib/code", "lib/node_modules/kept", "dist/built", "bin/tool")
IN_TREE = ("code", "added", "lib/code", "bin/tool")


@pytest.fixture
def folders(home):
    for folder, names in (("checkout", IN_CHECKOUT), ("tree", IN_TREE)):
        for name in names:
            (home / folder / name).parent.mkdir(parents=True, exist_ok=True)
            (home / folder / name).write_text(f"{folder}:{name}\n")
    return home / "checkout", home / "tree"


def words_of(run):
    assert run.wait().code == 0, (run.wait(), run.errors)
    return set(run.output.split())


@pytest.mark.parametrize("user", ["root", "ordinary"])
@pytest.mark.parametrize("view", [True, False], ids=["view", "no-view"])
def test_only_what_is_kept_of_a_replaced_folder_can_be_read(start, home, folders, monkeypatch, view, user):
    means, (checkout, tree) = means_with(view=view, sockets=False), folders
    keep_runs_as(user, monkeypatch)
    replacement = Replacement(checkout, tree, kept=(checkout / "lib/node_modules",))
    confinement = Confinement(writable=(tree,), protected=(checkout,), replacements=(replacement,))
    script = f"""mkdir dist; echo tree:dist/built > dist/built; cd {checkout}
        touch lib/node_modules/new; cat added {" ".join(IN_CHECKOUT)}; true"""
    env = {"HOME": str(home), "PATH": f"{checkout}/bin:/usr/bin:/bin"}

    seen = words_of(start(script, cwd=tree, env=env, confinement=confinement, means=means))

    assert seen == {"checkout:lib/node_modules/kept", *(f"tree:{name}" for name in (*IN_TREE, "dist/built") if view)}
    assert not (checkout / "lib/node_modules/new").exists() and not (tree / "lib/node_modules").exists()


@pytest.mark.parametrize("user", ["root", "ordinary"])
def test_a_run_works_in_a_folder_that_is_replaced_whole(start, folders, monkeypatch, user):
    means, (checkout, tree) = means_with(view=True, sockets=False), folders
    keep_runs_as(user, monkeypatch)
    replacement = Replacement(checkout, tree, whole=True, moved={checkout / "aside": checkout / "dist"})
    confinement = Confinement(writable=(tree,), protected=(checkout,), replacements=(replacement,))
    script = "pwd -P; mv code lib/moved; cat lib/moved aside/built; ! touch aside/new && ! test -e deleted"

    seen = words_of(start(script, cwd=checkout, confinement=confinement, means=means))

    assert seen == {str(checkout), "tree:code", "checkout:dist/built"}
    assert ((tree / "lib/moved").exists(), (checkout / "code").exists()) == (True, True)
