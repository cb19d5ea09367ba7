function agent(id: string, prompt: string, routes: string, extra = `    output_key: ${id}_text`): string {
  return `  - id: ${id}
    kind: Agent
    description: Works on the customer's ticket, as ${id}
${extra}
    agent:
      model: default
      system: You are a careful support agent. Answer in two sentences at most.
      prompt: |
        Ticket from {{ customer.name }} ({{ customer.tier | upcase }}), for ${id}:
        ${prompt}
      max_tokens: 300
    routes: { ${routes} }
`;
}

/** Ten steps: a classifier, a router, a fan-out that joins, a loop and an approval. */
function stage(n: number, next: string): string {
  return `  - id: classify_${n}
    kind: Agent
    agent:
      prompt: "Classify, for stage ${n}: {{ message | truncate: 2000 }}"
      output:
        schema:
          type: object
          properties:
            urgency: { type: string, enum: [low, normal, urgent] }
            amount: { type: number }
        map: { urgency: urgency_${n}, amount: amount_${n} }
      retry: { attempts: 2, on: [parse_error] }
  - id: triage_${n}
    kind: Router
    description: Small and calm tickets skip the research
    cases:
      - when: urgency_${n} == "urgent" or amount_${n} > 500
        then: research
      - when: customer.tier == "gold"
        then: research
    routes:
      research: [order_${n}, policy_${n}, tone_${n}]
      default: draft_${n}

  - id: order_${n}
    kind: APICall
    http:
      url: https://shop.example/orders/{{ customer.id }}
      query:
        urgency: "{{ steps.classify_${n}.urgency }}"
        limit: 5
      timeout: 10
    routes:
      default: facts_${n}
      error: facts_${n}

${agent(`policy_${n}`, `Which policy covers {{ amount_${n} }}? {{ message }}`, `default: facts_${n}`)}\
${agent(`tone_${n}`, "Name the tone of: {{ message }}", `default: facts_${n}`)}\
  - id: facts_${n}
    kind: Join
    title: Gather the facts
    description: Waits for the order, the policy and the tone
    group: research
    join:
      require: any
    output_key: facts_${n}_all
    routes:
      default: draft_${n}

  # The draft goes round until the critic is content.
${agent(`draft_${n}`, `Reply, given {{ steps.facts_${n} | default: "no facts" }}.`, `default: critic_${n}, exhausted: approve_${n}`, "    max_visits: 3")}\
${agent(`critic_${n}`, `Say "good" if this is: {{ steps.draft_${n} }}`, `default: good_${n}`)}\
  - id: good_${n}
    kind: Router
    title: Good enough?
    description: |
      The critic's verdict decides whether
      the draft is written again.
    group: writing
    when: critic_${n}_text contains "good"
    routes:
      true: approve_${n}
      false: draft_${n}

  - id: approve_${n}
    kind: HumanInTheLoop
    title: Ask the team
    human:
      message: |
        Send this to {{ customer.name }}?
        {{ steps.draft_${n} | default: "" }}
        {% if amount_${n} > 100 %}It refunds {{ amount_${n} }}.{% endif %}
    routes:
      approved: ${next}
      rejected: END

`;
}

/**
 * A workflow of twelve-line steps, with two faults at its end to show that it was checked: a value out of
 * range, which a JSON Schema finds too, and a name that is set on some paths only, which takes the data flow.
 */
export function workflowOf(steps: number): string {
  const count = steps / 10;
  const stages = Array.from({ length: count }, (_, n) =>
    stage(n, n + 1 < count ? `classify_${n + 1}` : "END"),
  );
  return `kind: Workflow
metadata:
  name: tickets
spec:
  input:
    type: object
    properties:
      message: { type: string }
      customer:
        type: object
        properties: { id: { type: string }, name: { type: string }, tier: { type: string } }
  steps:
${stages.join("").replace(`steps.facts_${count - 1} | default: "no facts"`, `steps.facts_${count - 1}`)}\
  limits:
    max_steps: 0
`;
}
