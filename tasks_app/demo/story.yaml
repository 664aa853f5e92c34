# What the demo's members say and do. A step is `say`, `write` (files) or `run` (a command, whose real output is shown).
# `show` leaves a picture of this folder as evidence, and `log` leaves a command's output.

members:
  - {name: lead-script, role: leader}
  - {name: math-script, role: worker}
  - {name: cli-script, role: worker}
  - {name: docs-script, role: worker}
  - {name: quick-script, role: worker}
  - {name: careful-script, role: worker}
  - {name: review-script, role: reviewer, gate: v1}
  - {name: final-script, role: reviewer, gate: v2}

goal: |
  Let friends split a bill from the command line

  `python -m tally 100.00 Ada Bo Cy` should print what each person pays. Not a cent may go missing.

unscripted: |
  I am a script and know only the demo's own tasks. For real work, start a team on your own repository.

  TASK_BLOCKED: This member is scripted and cannot do this. Cancel the task, or give it to a real employee.

lines:
  created: "Created **#{id} {title}** for {agent}."
  handed_out: That is all handed out. I will be resumed with the results.
  failed: The command above failed.
  left: "- Left `{name}` as evidence"
  wrote: "- Wrote `{name}`"

repository:
  .gitignore: |
    __pycache__/
  README.md: |
    # Tally

    Small sums between friends.

    ## Development

    Run the tests with `python -m unittest`.
  tally/__init__.py: |
    """Small sums between friends."""
  tally/money.py: |
    """Amounts are whole cents, so that no float ever rounds one."""

    from decimal import Decimal


    def to_cents(text: str) -> int:
        return int(Decimal(text) * 100)


    def format_cents(cents: int) -> str:
        return f"${cents // 100}.{cents % 100:02}"
  tests/__init__.py: ""
  tests/test_money.py: |
    import unittest

    from tally.money import format_cents, to_cents


    class MoneyTest(unittest.TestCase):
        def test_round_trip(self):
            self.assertEqual(format_cents(to_cents("12.05")), "$12.05")

plan:
  - say: I will look at what is here before I split this up.
  - run: git ls-files
  - say: >
      Amounts are already whole cents. The arithmetic and the table are independent, so they can go side by side.
      The command and the README wait for both.

tasks:
  - key: split
    title: Divide an amount into fair shares
    agent: math-script
    description: Add `split(cents, people)` in `tally/split.py`, which returns each person's share in cents.
    dod: The shares add up to the amount, and differ by at most one cent. Tests cover it.
    work:
      - say: Amounts are integers in `tally/money.py`, so I will stay in cents.
      - write:
          tally/split.py: |
            """Dividing an amount between people."""


            def split(cents: int, people: list[str]) -> dict[str, int]:
                if not people:
                    raise ValueError("Name at least one person.")
                share = cents // len(people)
                return {person: share for person in people}
          tests/test_split.py: |
            import unittest

            from tally.split import split


            class SplitTest(unittest.TestCase):
                def test_even_amount(self):
                    self.assertEqual(split(9000, ["Ada", "Bo"]), {"Ada": 4500, "Bo": 4500})
      - run: python -m unittest
      - say: "TASK_DONE: Added `split()` with a test."
    rework:
      - say: The reviewer is right, and my test only used an amount that divides evenly. I will hand out the remainder.
      - write:
          tally/split.py: |
            """Dividing an amount between people."""


            def split(cents: int, people: list[str]) -> dict[str, int]:
                """The first people each pay one of the cents that are left over."""
                if not people:
                    raise ValueError("Name at least one person.")
                share, left_over = divmod(cents, len(people))
                return {person: share + (place < left_over) for place, person in enumerate(people)}
          tests/test_split.py: |
            import unittest

            from tally.split import split


            class SplitTest(unittest.TestCase):
                def test_even_amount(self):
                    self.assertEqual(split(9000, ["Ada", "Bo"]), {"Ada": 4500, "Bo": 4500})

                def test_no_cent_goes_missing(self):
                    for cents in range(1000):
                        shares = split(cents, ["Ada", "Bo", "Cy"]).values()
                        self.assertEqual(sum(shares), cents)
                        self.assertLessEqual(max(shares) - min(shares), 1)
      - run: python -m unittest
        log: tests.log
      - say: "TASK_DONE: The shares now add up for every amount: left-over cents go to the first people."
    review:
      - say: The shares must add up to the amount. I will try one that does not divide evenly.
      - run: >
          python -c "from tally.split import split;
          paid = sum(split(10000, ['Ada', 'Bo', 'Cy']).values()); print(paid); exit(paid != 10000)"
    failed: >
      **`tally/split.py`, line 7, loses money.** `//` drops the remainder, so $100.00 between three people comes to
      $99.99. Hand out the left-over cents, and test an amount that does not divide evenly.
    passed: The shares add up, and a test now covers every amount up to $10.

  - key: table
    title: Show the shares as a table
    agent: cli-script
    description: Add `table(shares)` in `tally/table.py`, with a line for each person and one for the total.
    dod: Amounts line up on the right, whatever the length of the names. Tests cover it.
    work:
      - say: I will size both columns from their longest entry, and reuse `format_cents`.
      - write:
          tally/table.py: |
            """Shares as people read them."""

            from tally.money import format_cents


            def table(shares: dict[str, int]) -> str:
                rows = [*shares.items(), ("Total", sum(shares.values()))]
                names = max(len(name) for name, _ in rows)
                amounts = len(format_cents(rows[-1][1]))
                lines = [f"{name:<{names}}  {format_cents(cents):>{amounts}}" for name, cents in rows]
                lines.insert(-1, "-" * len(lines[-1]))
                return "\n".join(lines)
      - say: Now a test with names and amounts of different widths.
      - write:
          tests/test_table.py: |
            import unittest

            from tally.table import table


            class TableTest(unittest.TestCase):
                def test_amounts_line_up(self):
                    lines = table({"Bo": 950, "Annabel": 12000}).splitlines()
                    self.assertEqual(lines[0], "Bo         $9.50")
                    self.assertEqual(lines[-1], "Total    $129.50")
      - run: python -m unittest
      - say: "TASK_DONE: Added `table()`, with aligned amounts and a total."
    review:
      - run: "python -c \"from tally.table import table; print(table({'Bo': 950, 'Annabel': 12000}))\""
    passed: The amounts line up, and the total is right.

  - key: command
    title: Add the tally command
    agent: cli-script
    after: [split, table]
    description: Make `python -m tally AMOUNT NAME...` print the table of shares.
    dod: The command prints each share and the total. A name given twice is refused.
    work:
      - say: "`split` and `table` are both in my worktree, so this only has to join them."
      - write:
          tally/__main__.py: |
            """Split a bill: python -m tally AMOUNT NAME..."""

            import argparse

            from tally.money import to_cents
            from tally.split import split
            from tally.table import table

            parser = argparse.ArgumentParser(prog="tally", description="Split a bill fairly.")
            parser.add_argument("amount", type=to_cents, help="the bill, such as 42.50")
            parser.add_argument("people", nargs="+", metavar="name")
            arguments = parser.parse_args()
            if len(set(arguments.people)) < len(arguments.people):
                parser.error("two people have the same name")

            print(table(split(arguments.amount, arguments.people)))
      - run: python -m tally 100.00 Ada Bo Cy
      - show: tally.png
      - say: "TASK_DONE: `python -m tally` prints the shares."
    review:
      - run: python -m tally 0.05 Ada Bo
    passed: It prints each share and the total, and the code refuses a repeated name.

  - key: readme
    title: Explain it in the README
    agent: docs-script
    after: [split, table]
    description: Show how to split a bill with `python -m tally AMOUNT NAME...`, and who pays the odd cent.
    dod: The README has an example with its output.
    work:
      - say: An example with an odd cent shows the rule better than a paragraph would.
      - write:
          README.md: |
            # Tally

            Small sums between friends.

            ## Split a bill

            ```console
            $ python -m tally 100.00 Ada Bo Cy
            Ada     $33.34
            Bo      $33.33
            Cy      $33.33
            --------------
            Total  $100.00
            ```

            When the bill does not divide evenly, the people named first each pay one cent more.

            ## Development

            Run the tests with `python -m unittest`.
      - say: "TASK_DONE: The README shows an example and the rule for odd cents."
    review:
      - run: git grep -n "python -m tally" README.md
    passed: The example and its output are there.

# Two members compete for this task. Both pass the first review, and the final reviewer picks by trying each.
contest:
  title: Accept an amount as it is printed, such as $42.50
  attempts:
    quick-script:
      - say: Only the dollar sign is in the way, so I will strip it.
      - write:
          tally/money.py: |
            """Amounts are whole cents, so that no float ever rounds one."""

            from decimal import Decimal


            def to_cents(text: str) -> int:
                return int(Decimal(text.lstrip("$")) * 100)


            def format_cents(cents: int) -> str:
                return f"${cents // 100}.{cents % 100:02}"
      - run: python -m unittest
      - say: "TASK_DONE: `to_cents` now ignores a leading dollar sign."
    careful-script:
      - say: A printed amount may have a dollar sign, and a large one has commas too.
      - write:
          tally/money.py: |
            """Amounts are whole cents, so that no float ever rounds one."""

            from decimal import Decimal


            def to_cents(text: str) -> int:
                digits = text.removeprefix("$").replace(",", "")
                return int(Decimal(digits) * 100)


            def format_cents(cents: int) -> str:
                return f"${cents // 100}.{cents % 100:02}"
          tests/test_printed.py: |
            import unittest

            from tally.money import to_cents


            class PrintedTest(unittest.TestCase):
                def test_sign_and_commas(self):
                    self.assertEqual(to_cents("$1,200.50"), 120050)
      - run: python -m unittest
      - say: "TASK_DONE: `to_cents` reads a dollar sign and commas, and a test covers both."
  review:
    - run: python -c "from tally.money import to_cents; exit(to_cents('$42.50') != 4250)"
  passed: It reads $42.50 as 4250 cents.
  trial: python -c "from tally.money import to_cents; print(to_cents('$1,200.50'))"
  holds: Attempt {} reads `$1,200.50`, as a large bill is printed.
  breaks: Attempt {} crashes on `$1,200.50`.

whole:
  title: Let friends split a bill from the command line
  work:
    - say: All four tasks are merged into my worktree. I will try them together.
    - run: python -m tally 100.00 Ada Bo Cy
    - say: >
        TASK_DONE: `python -m tally` splits a bill to the cent. The review caught a lost cent in the first attempt;
        that is fixed and tested.
  review:
    - run: python -m unittest
  passed: The tests pass on this commit.
