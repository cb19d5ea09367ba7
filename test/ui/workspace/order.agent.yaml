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
