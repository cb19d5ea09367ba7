kind: Workflow
metadata:
  name: release-notes
  description: Gets a release's changes from an MCP server, and has a remote agent shorten them until they fit a post.
spec:
  input:
    type: string
    description: The release
    examples: ["2.4.0"]
  steps:
    - id: about
      kind: Note
      note: MCP and A2A calls count as writes. These two change nothing, so they say so.

    - id: changes
      kind: MCP
      effect: read
      mcp:
        connection: tracker
        tool: list_changes
        arguments: { release: "{{ input }}" }

    - id: shorten
      kind: Loop
      loop:
        until: previous.size <= 80
        max_iterations: 3
        steps:
          - id: edit
            kind: A2A
            effect: read
            a2a: { connection: copy-editor, message: "Say this in at most 80 characters: {{ previous }}" }
      routes: { default: END, exhausted: cut }

    - id: cut
      kind: Response
      response: "{{ previous | truncate: 80 }}"
---
kind: Connection
metadata:
  name: tracker
spec:
  type: mcp
  url: ${TRACKER_URL:-http://127.0.0.1:8788/mcp}
---
kind: Connection
metadata:
  name: copy-editor
spec:
  type: a2a
  url: ${COPY_EDITOR_URL:-http://127.0.0.1:8789}
---
kind: Tests
metadata:
  name: release-notes
spec:
  workflow: release-notes
  cases:
    - id: fits-in-the-second-round
      input: "2.4.0"
      mocks:
        changes: { result: [Exports are faster, Dark mode] }
        edit:
          - result: &long This release makes every export a great deal faster, and it adds the dark mode that you asked for.
          - result: Faster exports, and dark mode.
      expected:
        equals: Faster exports, and dark mode.

    - id: is-cut-when-it-never-fits
      input: "2.4.0"
      mocks:
        changes: { result: [Exports are faster, Dark mode] }
        edit: { result: *long }
      expected:
        when: output.size == 80
        must_call: [cut]
