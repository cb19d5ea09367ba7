/** The keys of the visits that have begun and not finished, as a tree, so that ending one part costs only that part. */
export class LiveVisits {
  /** By the key of the visit around them, in the order that they began. */
  private readonly nested = new Map<string | undefined, Set<string>>();

  add(key: string, parent: string | undefined): void {
    this.nested.set(parent, (this.nested.get(parent) ?? new Set<string>()).add(key));
  }

  delete(key: string, parent: string | undefined): void {
    const siblings = this.nested.get(parent);
    if (siblings?.delete(key) && siblings.size === 0) this.nested.delete(parent);
  }

  /** The chosen visits of one parent, the latest first, each after those nested in it. */
  within(parent: string | undefined, isChosen: (key: string) => boolean = () => true): string[] {
    const chosen = [...(this.nested.get(parent) ?? [])].filter(isChosen).reverse();
    return chosen.flatMap((key) => [...this.within(key), key]);
  }
}
