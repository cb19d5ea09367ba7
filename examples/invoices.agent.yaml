kind: Workflow
metadata:
  name: invoices
  description: Extracts the number and total from 200 invoices. One that cannot be read is listed, and stops no other.
spec:
  input:
    type: object
    properties:
      count: { type: integer, default: 200, description: How many invoices to make up }
  steps:
    - id: samples
      kind: Faker
      faker:
        count: "{{ count }}"
        seed: 7
        fields:
          number: row_number
          company: company
          date: date
          total: { min: 10, max: 900, decimals: 2 }

    - id: documents
      kind: Functional
      script:
        language: javascript
        code: |
          // Every 25th is smudged, as a scan may be.
          return previous.map(({ number, company, date, total }) => ({
            name: `invoice-${number}.txt`,
            text: `${company}\nInvoice ${number} of ${date}\nTotal: ${number % 25 ? total.toFixed(2) : "###"} EUR`,
          }));

    - id: read
      kind: Map
      map:
        over: steps.documents
        concurrency: 8
        on_error: collect
        steps:
          # For documents with no fixed form, use an Agent with an "output.schema" here.
          - id: fields
            kind: Extract
            extract:
              from: "{{ item.text }}"
              pattern: '(?s)Invoice (?P<number>\d+).*Total: (?P<total>\d+\.\d\d)'

    - id: report
      kind: Functional
      script:
        language: javascript
        code: |
          const good = steps.read.filter(({ ok }) => ok);
          const cents = good.reduce((sum, { result }) => sum + Math.round(result.total * 100), 0);
          const failed = steps.read.filter(({ ok }) => !ok);
          return {
            read: good.length,
            total: cents / 100,
            failed: failed.map(({ item, error }) => ({ name: item.name, reason: error.code })),
          };
---
kind: Tests
metadata:
  name: invoices
spec:
  workflow: invoices
  cases:
    - id: keeps-each-failure
      input: { count: 200 }
      expected:
        when: output.read == 192 and output.failed.size == 8 and output.failed[0].name == "invoice-25.txt"

    - id: adds-up-what-it-can-read
      input: {}
      mocks:
        documents:
          result:
            - { name: a.txt, text: "Invoice 1, Total: 0.10" }
            - { name: b.txt, text: A blank page }
            - { name: c.txt, text: "Invoice 3, Total: 0.20" }
      expected:
        equals: { read: 2, total: 0.3, failed: [{ name: b.txt, reason: parse_error }] }
