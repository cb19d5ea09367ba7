import { Best, type Scored } from "./best.ts";

/** So many vectors lie interleaved, so that each number of the query is fetched once for them all. */
const LANES = 8;
const PAGE_ROWS = 256;

/** The products of `wanted` with each row of a page. */
function multiply(page: Float32Array, wanted: Float64Array, products: Float64Array): void {
  for (let row = 0, at = 0; row < PAGE_ROWS; row += LANES) {
    let [a, b, c, d, e, f, g, h] = [0, 0, 0, 0, 0, 0, 0, 0];
    for (let column = 0; column < wanted.length; column++, at += LANES) {
      const factor = wanted[column] as number;
      a += (page[at] as number) * factor;
      b += (page[at + 1] as number) * factor;
      c += (page[at + 2] as number) * factor;
      d += (page[at + 3] as number) * factor;
      e += (page[at + 4] as number) * factor;
      f += (page[at + 5] as number) * factor;
      g += (page[at + 6] as number) * factor;
      h += (page[at + 7] as number) * factor;
    }
    products[row] = a;
    products[row + 1] = b;
    products[row + 2] = c;
    products[row + 3] = d;
    products[row + 4] = e;
    products[row + 5] = f;
    products[row + 6] = g;
    products[row + 7] = h;
  }
}

/** Vectors of one width, in memory. It grows by pages, so adding one copies no other. */
export class VectorMatrix {
  readonly ids: number[] = [];
  width = 0;
  private readonly pages: Float32Array[] = [];

  add(id: number, vector: Float32Array): void {
    const row = this.ids.length % PAGE_ROWS;
    this.width = vector.length;
    if (row === 0) this.pages.push(new Float32Array(PAGE_ROWS * this.width));
    const page = this.pages.at(-1) as Float32Array;
    const start = (row - (row % LANES)) * this.width + (row % LANES);
    for (let column = 0; column < vector.length; column++)
      page[start + column * LANES] = vector[column] as number;
    this.ids.push(id);
  }

  /** The greatest products with the query, of the rows whose id `counts`. */
  nearest(query: Float32Array, limit: number, counts: (id: number) => boolean): Scored[] {
    const best = new Best(limit);
    const wanted = Float64Array.from(query);
    const products = new Float64Array(PAGE_ROWS);
    for (const [number, page] of this.pages.entries()) {
      multiply(page, wanted, products);
      // The rows that the last page has yet to fill give 0, which is never taken.
      for (let row = 0; row < PAGE_ROWS; row++) {
        const product = products[row] as number;
        if (!(product > best.least)) continue;
        const id = this.ids[number * PAGE_ROWS + row] as number;
        if (counts(id)) best.offer(id, product);
      }
    }
    return best.found;
  }
}
