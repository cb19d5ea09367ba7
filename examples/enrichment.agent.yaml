# agentgraph run enrichment.agent.yaml --attach inbox/workshop-notes.md --input "winter battery"
kind: Workflow
metadata:
  name: enrichment
  description: Cuts the attached documents into pieces, gives each a title and a vector, and files them for search.
spec:
  input:
    type: string
    description: Something to look up once the pieces are filed
    examples: [winter battery]
  steps:
    - id: read
      kind: ReadAttachment

    - id: pieces
      kind: Split
      split: { text: "{{ steps.read }}", size: 180 }

    - id: vectors
      kind: Embedding
      # For real vectors, name a model such as openai/text-embedding-3-small.
      embedding: { model: mock/embedder, text: "{{ steps.pieces }}" }

    - id: enrich
      kind: Map
      map:
        over: "{{ steps.pieces }}"
        steps:
          - id: title
            kind: Agent
            agent:
              prompt: "Give this passage a title of a few words: {{ item }}"
              max_tokens: 30

          - id: file
            kind: Ingest
            ingest:
              knowledge: notes
              source: "{{ run.attachments.first.name }}#{{ index | plus: 1 }}"
              text: |
                {{ steps.title }}
                {{ item }}

    - id: look_up
      kind: Search
      search: { knowledge: notes, query: "{{ input }}", limit: 1, format: list }

    - id: report
      kind: Response
      response:
        filed: "{{ steps.enrich | map: 'source' }}"
        vectors: "{{ steps.vectors.size }}"
        best_match: "{{ steps.look_up.first.source | default: 'none' }}"
---
kind: Knowledge
metadata:
  name: notes
  description: The pieces that the enrichment workflow has filed.
spec:
  embedding: { model: mock/embedder }
---
kind: Tests
metadata:
  name: enrichment
spec:
  workflow: enrichment
  cases:
    - id: files-each-piece
      input: wet chain
      attachments: [inbox/workshop-notes.md]
      expected:
        when: output.vectors == 3 and output.filed.size == 3 and output.best_match == "workshop-notes.md#2"

    - id: nothing-attached
      description: What the other case filed is not seen here.
      input: wet chain
      expected:
        equals: { filed: [], vectors: 0, best_match: none }
