kind: Workflow
metadata:
  name: api-lookup
  description: Looks a parcel up in a carrier's API and, if it is late, searches the web for the reason.
spec:
  input:
    type: string
    description: The customer's message
    examples: ["Where is parcel PK-1042?"]
  steps:
    - id: number
      kind: Extract
      extract: { pattern: '(?i)\bPK-\d+' }
      routes: { default: parcel, parse_error: ask }

    - id: parcel
      kind: APICall
      http: { connection: carrier, url: "/parcels/{{ steps.number | upcase }}" }
      routes: { default: delay, error: sorry }

    - id: delay
      kind: Functional
      script:
        language: typescript
        code: |
          const { promised, expected } = steps.parcel as { promised: string; expected: string };
          const days = Math.round((Date.parse(expected) - Date.parse(promised)) / 86_400_000);
          signal(days > 0 ? "late" : "on_time");
          return { days };
      routes: { late: news, on_time: answer }

    - id: news
      kind: WebSearch
      search:
        connection: web
        query: "delivery delays in {{ steps.parcel.city }}"
        within: month
        max_results: 3
      routes: { default: answer, error: answer }

    - id: answer
      kind: Agent
      agent:
        prompt: |
          Tell the customer that parcel {{ steps.number }} should arrive on {{ steps.parcel.expected }}.
          {% if steps.delay.days > 0 %}Apologise: it is {{ steps.delay.days }} days late.{% endif %}
          {% if steps.news %}If one of these pages explains why, cite it: {{ steps.news }}{% endif %}
      routes: { default: END }

    - id: ask
      kind: Response
      response: Which parcel is it? Its number starts with PK.

    - id: sorry
      kind: Response
      response: "We could not look up {{ steps.number }}."
---
kind: Connection
metadata:
  name: carrier
spec:
  type: http
  url: ${CARRIER_URL:-http://127.0.0.1:8787}
---
kind: Connection
metadata:
  name: web
spec:
  type: search
  # For a hosted engine, write "provider: tavily" or "provider: brave", and an "api_key" in place of the "url".
  provider: searxng
  url: ${SEARXNG_URL:-http://127.0.0.1:8888}
---
kind: Tests
metadata:
  name: api-lookup
spec:
  workflow: api-lookup
  cases:
    - id: on-time
      input: Where is parcel PK-1042?
      mocks:
        parcel: { result: { city: Bergen, promised: "2026-03-02", expected: "2026-03-02" } }
      expected:
        must_call: [answer]
        must_not_call: [news]

    - id: late
      input: pk-7 has not come
      mocks:
        parcel: { result: { city: Bergen, promised: "2026-03-02", expected: "2026-03-05" } }
        news:
          {
            result:
              [{ title: Storm closes roads, url: "https://news.example/storm", snippet: Roads are shut. }],
          }
      expected:
        when: steps.delay.days == 3
        must_call: [news, answer]

    - id: no-number
      input: Where is my parcel?
      expected:
        contains: [Which parcel]

    - id: unknown-parcel
      input: Where is PK-0?
      mocks:
        parcel: { error: resource_denied }
      expected:
        contains: [could not look up PK-0]
