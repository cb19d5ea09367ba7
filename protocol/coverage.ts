/** Which steps the tests reached, and which routes they took. Lines and columns count from 1. */
export interface RouteCoverage {
  signal: string;
  /** Steps, or `END`. */
  to: string[];
  /** Its step's, if the route is not written out. */
  line: number;
  column: number;
  count: number;
}

export interface StepCoverage {
  id: string;
  line: number;
  column: number;
  count: number;
  routes: RouteCoverage[];
}

export interface WorkflowCoverage {
  workflow: string;
  /** Absolute. */
  file: string;
  steps: StepCoverage[];
}

export interface Share {
  covered: number;
  total: number;
}

function sharesOf(steps: StepCoverage[]): { steps: Share; routes: Share } {
  const share = (all: { count: number }[]): Share => ({
    covered: all.filter(({ count }) => count > 0).length,
    total: all.length,
  });
  return { steps: share(steps), routes: share(steps.flatMap(({ routes }) => routes)) };
}

export function describeShares(all: StepCoverage[]): string {
  const { steps, routes } = sharesOf(all);
  return `${steps.covered} of ${steps.total} steps, ${routes.covered} of ${routes.total} routes`;
}
