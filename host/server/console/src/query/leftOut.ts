// The rows that a query did not use, and those that never reached it from its streams.

import type { QueryDetails, Reject } from "../api/queries";
import { sum } from "../parts/units";
import { streams } from "../shell/overview";

export interface LeftOut {
  late: number;
  malformed: number;
  rejects: Reject[];
  warnings: string[];
  /** Those with malformed pushes, whose rows no query sees. */
  streams: string[];
}

export function leftOut(query: QueryDetails): LeftOut {
  const { sources, rejects, warnings } = query;
  const spoilt = streams.value.filter((it) => it.malformed > 0 && it.queries.includes(query.name));
  return {
    late: sum(sources.map((it) => it.late)),
    malformed: sum([...sources, ...spoilt].map((it) => it.malformed)),
    rejects,
    warnings,
    streams: spoilt.map((it) => it.name),
  };
}
