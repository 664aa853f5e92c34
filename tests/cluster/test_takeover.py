from tests.support.repos import commit, git


def test_open_says_why_not_and_a_commit_on_the_branch_goes_through_the_gates(make_crew):
    crew = make_crew(approval=True)
    crew.seat("ada")
    task = crew.settled(crew.add("echo teh > word"))
    assert "Commit to the task's branch" in crew.refusal("tasks open", task["id"])

    git(crew.repo, "switch", task["branch"])
    fix = commit(crew.repo, {"word": "the\n"})
    git(crew.repo, "switch", "--detach")
    crew.team("tasks approve", task["id"])

    crew.until(task["id"], commit=fix, reason="approval")
