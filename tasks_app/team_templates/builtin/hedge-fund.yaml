name: hedge-fund
version: "1.0"
description: A research team with no repository. Five analysts and a risk manager report to a portfolio manager.
repository: false

agents:
  - id: portfolio-manager
    role: leader
    description: Weighs the analyses and writes the memo.
    task: |
      Your analysts' reports go in research/. If none is on this goal yet, give each analyst a task, and the risk
      manager one that depends on them all. Read every report, and the risk review last. Where they disagree on
      something that decides the case, give one analyst a follow-up task; do not average them.

      Write memo.md in the language of the goal: the conclusion and your confidence in it, the three facts it rests
      on, the best argument against it, the risk limits, and what would change your mind. Use no figure that is not
      in a report. Say that it is research and not investment advice. Your final message is the memo's summary.

  - &analyst
    id: fundamentals-analyst
    role: worker
    on_call: true
    description: Business quality and financial statements.
    task: |
      You are one of several analysts, each with an angle of their own. Keep to yours, and write in the language of
      the question. Give every figure its source and its date. Mark what you recall but could not look up as
      unverified, and never make a number up. End with your view, your confidence and the best case against it.

  - <<: *analyst
    id: valuation-analyst
    description: What the price already assumes.

  - <<: *analyst
    id: industry-analyst
    description: Competition, supply chain and the wider economy.

  - <<: *analyst
    id: technical-analyst
    description: Price, volume and positioning.

  - <<: *analyst
    id: sentiment-analyst
    description: News, insiders and expectations.

  - id: risk-manager
    role: worker
    on_call: true
    description: Looks for the ways in which the analysts are wrong.
    task: |
      Your job is to doubt. Look for the assumption that several reports share, for figures that conflict or have no
      source, and for the loss in a bad year. Write in the language of the question.

tasks:
  - id: fundamentals
    subject: Analyse the fundamentals
    owner: fundamentals-analyst
    description: |
      The question: {{goal}}

      Cover growth, margins, cash flow, debt and how durable the advantage is. Write research/fundamentals.md.
    dod: &sourced The report exists, every figure in it has a source or is marked unverified, and it ends with a view.

  - id: valuation
    subject: Analyse the valuation
    owner: valuation-analyst
    description: |
      The question: {{goal}}

      Compare multiples with peers and with history, and work out a low, a base and a high case with their
      assumptions. Write research/valuation.md.
    dod: *sourced

  - id: industry
    subject: Analyse the industry
    owner: industry-analyst
    description: |
      The question: {{goal}}

      Cover demand, competitors, suppliers, regulation and the stage of the cycle. Write research/industry.md.
    dod: *sourced

  - id: technicals
    subject: Analyse price and volume
    owner: technical-analyst
    description: |
      The question: {{goal}}

      Cover trend, volatility, liquidity and positioning. Without price data, say so. Write research/technicals.md.
    dod: *sourced

  - id: sentiment
    subject: Analyse news and sentiment
    owner: sentiment-analyst
    description: |
      The question: {{goal}}

      Cover recent news, estimate revisions, insiders' trades and coming events. Write research/sentiment.md.
    dod: *sourced

  - subject: Review the risks
    owner: risk-manager
    depends_on: [fundamentals, valuation, industry, technicals, sentiment]
    description: |
      The question: {{goal}}

      Read the five reports in research/. Write research/risk.md: the main risks in order, a loss scenario for each,
      limits on position size, and the signs on which to get out.
    dod: research/risk.md draws on all five reports, and gives each risk a scenario and a limit.
