kind: Workflow
metadata:
  name: sales-report
  description: Sums one month's sales by region, and saves them as a CSV file.
spec:
  input:
    type: object
    properties:
      month: { type: string, pattern: '^\d{4}-\d\d$', default: "2026-03" }
  steps:
    - id: totals
      kind: SQL
      sql:
        connection: sales
        query: |
          SELECT region, count(*) AS orders, sum(cents) AS cents
          FROM orders
          WHERE day LIKE {{ month | append: "-%" }}
          GROUP BY region
          ORDER BY cents DESC

    - id: any
      kind: Router
      when: steps.totals.size > 0
      routes: { true: save, false: nothing }

    # This is a write, so the run must allow side effects.
    - id: save
      kind: FileWrite
      file:
        path: reports/sales-{{ month }}.csv
        content: "{{ steps.totals }}"

    - id: ranking
      kind: Template
      template: |
        {% for row in steps.totals %}{{ forloop.index }}. {{ row.region }}: {{ row.orders }} orders
        {% endfor %}

    - id: done
      kind: Response
      response: "Saved {{ steps.save.path }}.\n{{ steps.ranking | strip }}"

    - id: nothing
      kind: Response
      response: "Nothing was sold in {{ month }}."
---
kind: Connection
metadata:
  name: sales
spec:
  type: sql
  # A script is read as a small SQLite database. For a server, write "url: ${DATABASE_URL}" instead.
  file: data/sales.sql
---
kind: Tests
metadata:
  name: sales-report
spec:
  workflow: sales-report
  cases:
    - id: sums-one-month
      input: { month: "2026-03" }
      mocks:
        save: { result: { path: reports/sales-2026-03.csv } }
      expected:
        contains: [1. north]
        when: steps.totals.size == 3 and steps.totals.first.cents == 12950

    - id: writes-no-empty-report
      input: { month: "2025-01" }
      expected:
        contains: [Nothing was sold]
        must_not_call: [save]
