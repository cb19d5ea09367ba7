kind: Workflow
metadata:
  name: tickets
  description: Turns a message into a ticket, and pages someone if it is urgent.
spec:
  input:
    type: object
    required: [customer, message]
    properties:
      customer: { type: string, description: Who wrote, examples: [Example Ltd] }
      message: { type: string, description: What they wrote, examples: [The export button does nothing.] }
  steps:
    - id: extract
      kind: Agent
      agent:
        prompt: "Make a ticket from this message: {{ message }}"
        output:
          schema:
            type: object
            required: [urgency, summary]
            properties:
              urgency: { type: string, enum: [low, normal, urgent] }
              summary: { type: string, maxLength: 100 }
          map: { urgency: urgency, summary: summary }
        retry: { attempts: 2, on: [parse_error], backoff: 0 }

    - id: triage
      kind: Router
      when: urgency == "urgent"
      routes: { true: page, false: ticket }

    # A POST changes an outside system, so a run makes it only when side effects are allowed.
    - id: page
      kind: APICall
      http:
        connection: pager
        method: POST
        url: /alerts
        body: { title: "{{ summary }}", source: "{{ customer }}" }
      routes: { default: ticket, error: ticket }

    - id: ticket
      kind: Response
      response:
        customer: "{{ customer }}"
        summary: "{{ summary }}"
        urgency: "{{ urgency }}"
        alert: "{{ steps.page.id | default: nil }}"
---
kind: Connection
metadata:
  name: pager
spec:
  type: http
  url: ${PAGER_URL:-http://127.0.0.1:8787}
  headers:
    Authorization: Bearer ${PAGER_TOKEN:-}
---
kind: Tests
metadata:
  name: tickets
spec:
  workflow: tickets
  cases:
    - id: makes-a-ticket
      input: { customer: Example Ltd, message: The export button does nothing. }
      mocks:
        page: { result: { id: 7 } }
      expected:
        when: output.customer == "Example Ltd" and output.summary != ""

    - id: pages-when-urgent
      input: { customer: Example Ltd, message: Nobody can log in. }
      mocks:
        extract: { result: { urgency: urgent, summary: Login is down } }
        page: { result: { id: 7 } }
      expected:
        equals: { customer: Example Ltd, summary: Login is down, urgency: urgent, alert: 7 }

    - id: outlives-the-pager
      input: { customer: Example Ltd, message: Nobody can log in. }
      mocks:
        extract: { result: { urgency: urgent, summary: Login is down } }
        page: { error: resource_unavailable }
      expected:
        when: output.alert == nil
        must_call: [ticket]
