kind: Workflow
metadata: { name: order }
spec:
  input:
    type: object
    properties:
      quantity: { type: integer }
      size: { enum: [small, large] }
    required: [quantity, size]
  steps:
    - id: place
      kind: APICall
      http: { connection: shop, url: /orders, body: "{{ input }}" }
---
kind: Connection
metadata: { name: shop }
spec: { type: http, url: "${SHOP_URL}" }
---
kind: Tests
metadata: { name: order-cases }
spec:
  workflow: order
  cases:
    - { id: really-orders, input: { quantity: 5, size: small }, expected: { contains: placed } }
