kind: Workflow
metadata: { name: form }
spec:
  steps:
    - id: review
      kind: HumanInTheLoop
      human:
        message: How much do we grant?
        timeout: 3600
        form:
          type: object
          required: [amount, reason]
          properties:
            amount: { type: number, maximum: 100, description: In euros }
            reason: { enum: [late, broken] }
            remark: { type: string }
      routes: { approved: grant, rejected: END }
    - id: grant
      kind: HumanInTheLoop
      human:
        message: "Pay {{ steps.review.amount | plus: 1 }} for {{ steps.review.reason }}?"
        approvers: [the-treasurer]
      routes: { approved: END, rejected: END }
