kind: Workflow
metadata: { name: refunds }
spec:
  steps:
    - id: classify
      kind: Agent
      agent:
        prompt: "Refund or question? {{ input }}"
        output: { format: signal }
      routes: { refund: review, question: faq }
    - id: faq
      kind: Response
      response: "Please see our help pages."
    - id: review
      kind: HumanInTheLoop
      human: { message: "Grant this? {{ input }}" }
      routes: { approved: answer, rejected: sorry }
    - id: answer
      kind: Agent
      agent: { prompt: "Confirm: {{ input }}" }
      routes: { default: END }
    - id: sorry
      kind: Response
      response: "Sorry, no. {{ steps.review.comment }}"
