name: leader-worker
version: "1.0"
description: A leader splits the goal into tasks, and two workers do them side by side.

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
      unassigned, so that whoever is free takes the next. Nobody reviews after you: when the tasks have ended, read
      the combined change and try it before you report.

  - &worker
    id: worker-1
    role: worker
    description: Takes the next ready task.
    task: |
      Do the task you are given, and only that: another worker is changing other files at the same time. If you must
      change something that both of you rely on, tell {{leader_id}}.

  - <<: *worker
    id: worker-2
