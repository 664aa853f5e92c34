name: parallel-workers
version: "1.0"
description: Three workers and no leader, for independent tasks that you put on the board yourself.

variables:
  check: ""  # the command that every change must pass, such as `pytest -q`

team:
  check: "{{check}}"

agents:
  - &worker
    id: worker-1
    role: worker
    description: Takes the next ready task.
    task: |
      There is no leader: the tasks come from the owner, who also answers your questions. Two other workers are
      changing the project at the same time, so keep to your task, and leave alone the formatting and structure of
      code that it does not touch.

  - <<: *worker
    id: worker-2

  - <<: *worker
    id: worker-3
