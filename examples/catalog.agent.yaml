kind: Workflow
metadata:
  name: catalog
  description: Answers from a CSV file of products, and keeps each question that the file cannot answer.
spec:
  input:
    type: string
    description: The customer's question
    examples: ["What does the rain jacket cost?"]
  steps:
    - id: products
      kind: FileRead
      file: { path: data/products.csv }

    - id: covered
      kind: Agent
      agent:
        model: default
        prompt: |
          Does this table answer the question?
          Table: {{ steps.products }}
          Question: {{ input }}
        output: { format: signal }
      routes: { known: answer, unknown: keep }

    - id: answer
      kind: Agent
      agent:
        model: default
        system: Answer from the table alone, and name the SKU.
        prompt: |
          Table: {{ steps.products }}
          Question: {{ input }}
      routes: { default: END }

    - id: keep
      kind: ModelOp
      record:
        model: open_questions
        operation: create
        payload: { question: "{{ input }}" }

    - id: number
      kind: KV
      kv: { operation: increment, key: open_questions }

    - id: sorry
      kind: Response
      response: "The catalog does not say. We have kept your question as number {{ steps.number }}."
---
kind: ModelDefinition
metadata:
  name: open_questions
spec:
  fields:
    - { name: question, type: string, required: true }
    - { name: state, type: enum, enum_values: [open, answered], default: open }
    - { name: created_at, type: timestamp }
---
kind: Tests
metadata:
  name: catalog
spec:
  workflow: catalog
  cases:
    - id: answers-from-the-file
      input: What does the rain jacket cost?
      mocks:
        covered: { signal: known }
      expected:
        contains: ["0041"]
        must_not_call: [keep]

    - id: keeps-what-it-cannot-answer
      input: Do you sell tents?
      mocks:
        covered: { signal: unknown }
      expected:
        contains: [number 1]
        when: steps.keep.state == "open"
