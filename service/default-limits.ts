/** Apart from `limits.ts`, so that the command line can show them without loading the service. */
export const DEFAULT_LIMITS = { maxBody: 1_048_576, maxRuns: 100 };
