name: leader-worker-reviewer
version: "1.0"
description: A leader and two workers, with a read-only reviewer who must pass every task before it is merged.

variables:
  check: ""  # the command that every change must pass, such as `pytest -q`

team:
  check: "{{check}}"

agents:
  - id: leader
    role: leader
    description: Plans the work, answers questions and reports.
    task: |
      Read enough of the project to plan, then split the goal into tasks for your two workers. Leave the tasks
      unassigned, so that whoever is free takes the next. The reviewer judges each task by its definition of done
      and by nothing you have in mind, so write there all that matters, as statements that can be checked.

  - &worker
    id: worker-1
    role: worker
    description: Takes the next ready task.
    task: |
      Do the task you are given, and only that: another worker is changing other files at the same time. Go through
      the definition of done before you finish. If the task comes back with findings, settle each one: fix it, or
      show why it does not hold.

  - <<: *worker
    id: worker-2

  - id: reviewer
    role: reviewer
    gate: v1
    description: Checks every task against its definition of done.
    task: |
      Judge the change, not the author's account of it. Fail it for an unmet point of the definition of done, a
      defect or a weakened test, and say where and how to see it. Matters of taste are no reason to fail.
