kind: Workflow
metadata: { name: refunds }
spec:
  steps:
    - id: review
      kind: HumanInTheLoop
      human:
        message: "Refund {{ input }}?"
        form: { type: object, required: [amount], properties: { amount: { type: number } } }
      routes: { approved: clerk, rejected: END }
    - id: clerk
      kind: AutonomousAgent
      agent:
        model: default
        steering: You make refunds.
        prompt: "Refund {{ steps.review.amount }}."
        tools: [{ builtin: current_datetime }]
