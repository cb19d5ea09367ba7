kind: Tests
metadata: { name: refund-cases }
spec:
  workflow: refunds
  cases:
    - id: granted
      input: "Order 42"
      mocks: { review: { signal: approved } }
      expected: { contains: "42" }
    - id: fails-on-purpose
      input: "Order 43"
      mocks: { review: { signal: rejected } }
      expected:
        equals: "Of course!"
