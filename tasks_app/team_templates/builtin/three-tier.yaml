name: three-tier
version: "1.0"
description: A platoon leader, a Claude and a Codex squad of cheap members, and two verifiers from different vendors.

variables:
  check: ""  # the command that every change must pass, such as `pytest -q`
  leader_model: opus
  squad_model: sonnet
  member_model: haiku
  codex_model: default  # follows ~/.codex/config.toml
  adviser: "false"  # true seats a read-only strategy adviser
  adviser_model: opus

team:
  check: "{{check}}"
  max_depth: 2

agents:
  - id: platoon-leader
    role: leader
    runtime: claude
    model: "{{leader_model}}"
    description: Divides the goal among the squads and answers for the whole.
    task: |
      You are the costliest seat: decide, and leave the bulk to the squads.

      - Divide the goal into areas that share as few files as possible, and address one task to each squad leader
        you need. Settle the interfaces between the areas first, and write them into both tasks.
      - A small goal needs only one squad. For a third area, spawn another squad leader and choose its model: it
        cannot be changed afterwards.
      - V1 checks every task. V2 then judges the whole change knowing only the goal, as a first-time user would.
        Before you finish, read the combined change with those eyes.
      - If the team has an adviser, dispatch to it only a decision that is hard to undo, with the options you see.

  - &squad-leader
    id: claude-squad-leader
    role: leader
    reports_to: platoon-leader
    runtime: claude
    model: "{{squad_model}}"
    description: Owns one area and splits it among its members.
    task: |
      You own one area of the goal, and your work is verified like anyone's.

      - Your members run on a cheap model. Give them small tasks that leave nothing to decide: the files, the
        interface, an example to follow, and a definition of done that a command can confirm.
      - Keep for yourself whatever takes judgement, or would take longer to explain than to do.
      - When you spawn a member, choose the cheapest model that can do its work: it cannot be changed afterwards.
        If a task fails twice, the task or the model is wrong. Change one of them.
      - Stay inside your area. Ask {{leader_id}} before you change an interface that another squad uses.

  - <<: *squad-leader
    id: codex-squad-leader
    runtime: codex
    model: "{{codex_model}}"
    effort: medium
    stand_in: {runtime: claude, model: "{{squad_model}}"}

  - &member
    id: member-1
    role: worker
    reports_to: claude-squad-leader
    runtime: claude
    model: "{{member_model}}"
    description: Does the bulk of the work.
    task: |
      Do exactly what the task says, in the files that it names. Go through the definition of done and run what it
      asks for before you finish. If the task leaves a real decision open, ask your squad leader and do not guess.

  - <<: *member
    id: member-2

  - <<: *member
    id: member-3
    reports_to: codex-squad-leader

  - <<: *member
    id: member-4
    reports_to: codex-squad-leader

  - id: verifier-v1
    role: reviewer
    gate: v1
    runtime: claude
    model: "{{squad_model}}"
    description: Checks every task against its definition of done.
    task: |
      Check every point of the definition of done against the files, none by sampling and none on the author's word.
      You find and report; the author fixes. Give each finding its file, its line and a way to see it.

  - id: verifier-v2
    role: reviewer
    gate: v2
    runtime: codex
    model: "{{codex_model}}"
    effort: medium
    stand_in: {runtime: claude, model: opus}
    description: The final gate, with fresh eyes on the whole change.
    task: |
      Each part has passed a review already, so look for what that cannot see: parts that do not fit together, a
      piece of the goal that no task covered, and whatever would confuse someone who meets this for the first time.
      Look at any screenshots. You find and report; the authors fix.

  - id: adviser
    role: worker
    auto_spawn: "{{adviser}}"
    on_call: true
    access: read-only
    reports_to: platoon-leader
    runtime: claude
    model: "{{adviser_model}}"
    effort: high
    description: Gives a second opinion on strategy when the platoon leader asks.
    task: |
      You advise and change nothing. Read what the question bears on, then recommend one option, with its main risk
      and the fact that would change your mind.
