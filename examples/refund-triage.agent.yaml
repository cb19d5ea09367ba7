kind: Workflow
metadata:
  name: refund-triage
  description: An agent looks up orders and refunds them. Above 50, a person approves first.
spec:
  input:
    type: string
    description: The customer's message
    examples: ["Order 42 arrived broken."]
  supervisor:
    steer_message: You have that order already. Decide now.
    rules:
      - { when: tool_repeated, tool: find_order, count: 3, then: steer }
      - { when: tool_repeated, tool: refund, count: 2, then: abort }
  steps:
    - id: triage
      kind: AutonomousAgent
      agent:
        steering: You handle refunds for a shop. Look the order up before you decide.
        skills: [prompts/refund-policy.md]
        prompt: "{{ input }}"
        tools:
          - ref: find_order
          - ref: refund
            parameters:
              required: [order, amount]
              properties:
                order: { type: string }
                amount: { type: number, exclusiveMinimum: 0 }
            approval: { when: amount > 50 }
        outcome: { enum: [resolved, escalate] }
      routes:
        resolved: END
        escalate: hand_over
        max_iterations: hand_over
        aborted: hand_over
        error: hand_over

    # Tools are steps. This one's parameters are the names that it reads.
    - id: find_order
      kind: APICall
      description: Finds an order by its number.
      http: { connection: shop, url: "/orders/{{ args.order }}" }

    - id: refund
      kind: APICall
      description: Pays an amount back for an order.
      http:
        connection: shop
        method: POST
        url: /orders/{{ order }}/refunds
        body: { amount: "{{ amount }}" }

    - id: hand_over
      kind: Response
      response: A colleague will look at this and write to you.
---
# Set SHOP_URL and SHOP_TOKEN in .env. The tests need no shop, and the mock model calls no tool.
kind: Connection
metadata:
  name: shop
spec:
  type: http
  url: ${SHOP_URL:-http://127.0.0.1:8788}
  headers:
    Authorization: Bearer ${SHOP_TOKEN:-}
---
kind: Tests
metadata:
  name: refund-triage
spec:
  workflow: refund-triage
  cases:
    - id: small-refund-needs-nobody
      input: Order 42 arrived broken.
      mocks:
        triage:
          turns:
            - { call: find_order, args: { order: "42" } }
            - { call: refund, args: { order: "42", amount: 12 } }
            - { signal: resolved, result: We have refunded 12. }
        find_order: { result: { total: 12 } }
        refund: { result: { ok: true } }
      expected:
        must_call: [find_order, refund]
        contains: refunded

    - id: large-refund-waits-for-a-person
      input: Order 7 never came.
      mocks:
        triage:
          turns:
            - { call: refund, args: { order: "7", amount: 80 } }
      expected:
        status: waiting
        must_not_call: [refund]

    - id: rejected-refund-is-not-paid
      input: Order 7 never came.
      mocks:
        triage:
          turns:
            - { call: refund, args: { order: "7", amount: 80 } }
            - { signal: escalate }
        refund: { approval: rejected }
      expected:
        must_not_call: [refund]
        contains: colleague

    - id: supervisor-stops-a-run-of-refunds
      input: Refund me in small parts.
      mocks:
        triage:
          turns:
            - { call: refund, args: { order: "7", amount: 40 } }
            - { call: refund, args: { order: "7", amount: 40 } }
            - { signal: resolved }
        refund: { result: { ok: true } }
      expected:
        must_call: [hand_over]
