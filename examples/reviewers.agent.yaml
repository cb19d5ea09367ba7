kind: Workflow
metadata:
  name: reviewers
  description: Three reviewers read a change side by side. One is skipped when it has nothing to read, and one may time out.
spec:
  input:
    type: string
    description: The change, as a diff
    examples: ["+ const total = price * quantity"]
  start: [style, bugs, touches_sql]
  steps:
    - id: style
      kind: Agent
      agent: { prompt: "Name one way to make this easier to read: {{ input }}", max_tokens: 100 }
      routes: { default: findings }

    - id: bugs
      kind: Agent
      agent: { prompt: "Name the likeliest bug in this: {{ input }}", max_tokens: 100, timeout: 30 }
      routes: { default: findings, timeout: findings }

    - id: touches_sql
      kind: Router
      when: "matches: (?i)select|insert|update|delete"
      routes: { true: security, false: END }

    - id: security
      kind: Agent
      agent: { prompt: "Can this SQL be injected into? {{ input }}", max_tokens: 100 }
      routes: { default: findings }

    - id: findings
      kind: Join

    - id: report
      kind: Response
      response: |
        {% for finding in steps.findings -%}
        {{ finding[0] }}: {{ finding[1].error.code | default: finding[1] }}
        {% endfor -%}
---
kind: Tests
metadata:
  name: reviewers
spec:
  workflow: reviewers
  cases:
    - id: one-skipped-and-one-timed-out
      input: "+ const total = price * quantity"
      mocks:
        style: { result: Name the unit. }
        bugs: { error: timeout }
      expected:
        equals: |
          style: Name the unit.
          bugs: timeout
        must_not_call: [security]

    - id: all-three-for-sql
      input: "+ db.query('SELECT * FROM t WHERE id = ' + id)"
      expected:
        must_call: [style, bugs, security]
