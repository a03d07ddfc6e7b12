// The rows that the page holds of an endless result. Both kinds are bounded, however fast it is.

export const LATEST_ROWS = 10_000;
const SAMPLED_ROWS = 3000;

/** Rows may be long, so their text has a limit as well. */
const MOST_CHARACTERS = 16 << 20;

export interface Row {
  offset: number;
  line: string;
}

/** From 0 to 1, with no period: every nth row could always be of the same key. */
function lot(offset: number): number {
  const mixed = Math.imul(offset ^ (offset >>> 15), 0x2c1b3c6d);
  return (Math.imul(mixed ^ (mixed >>> 12), 0x297a2d39) >>> 0) / 2 ** 32;
}

/** The last rows that fit both limits. */
function lastOf(rows: Row[], most: number): Row[] {
  let characters = 0;
  const cut = rows.findLastIndex(({ line }, at) => {
    characters += line.length;
    return at < rows.length - most || (characters > MOST_CHARACTERS && at < rows.length - 1);
  });
  return rows.slice(cut + 1);
}

export class RowWindow {
  /** For the table, oldest first. Each list is replaced and never changed. */
  latest: Row[] = [];
  /** For the chart: an even share of every row seen. */
  sample: Row[] = [];
  share = 1;

  add(lines: string[], firstOffset: number): void {
    const rows = lines.map((line, at) => ({ offset: firstOffset + at, line }));
    this.latest = lastOf(this.latest.concat(rows), LATEST_ROWS);
    let sample = this.sample.concat(this.sampled(rows));
    while (sample.length > SAMPLED_ROWS) {
      this.share /= 2;
      sample = this.sampled(sample);
    }
    this.sample = lastOf(sample, SAMPLED_ROWS);
  }

  private sampled(rows: Row[]): Row[] {
    // A line is a slice of its chunk, all of which it would keep alive.
    const own = ({ offset, line }: Row): Row => ({ offset, line: structuredClone(line) });
    return rows.filter((it) => lot(it.offset) < this.share).map(own);
  }
}
