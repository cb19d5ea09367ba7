export const ERROR_CODES = [
  "resource_denied",
  "resource_unavailable",
  "side_effects_not_approved",
  "timeout",
  "budget_exceeded",
  "invalid_graph",
  "invalid_input",
  "parse_error",
  "node_error",
  "cancelled",
] as const;

export type ErrorCode = (typeof ERROR_CODES)[number];
