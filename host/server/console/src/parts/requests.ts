// The life of a request in a view: waiting, done or refused.

import { useEffect, useRef, useState } from "preact/hooks";
import { Problem, pause } from "../api/client";

export const POLL_MILLISECONDS = 1000;

/** The last value outlasts a failure, so that a view goes stale and not blank. */
export interface Loaded<T> {
  value?: T;
  problem?: Problem;
  isWaiting: boolean;
}

type Load<T> = (signal: AbortSignal) => Promise<T>;

/** Loads once `key` has been still for `after` milliseconds, and again `every` so many. */
export function useLoaded<T>(
  key: string,
  load: Load<T>,
  { after = 0, every }: { after?: number; every?: number } = {},
): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({ isWaiting: true });
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const keep = (news: Partial<Loaded<T>>): void => {
      if (!signal.aborted) setLoaded((last) => ({ ...last, isWaiting: false, ...news }));
    };
    const run = async (): Promise<void> => {
      keep({ isWaiting: true });
      await pause(after, signal);
      while (!signal.aborted) {
        await load(signal).then(
          (value) => keep({ value, problem: undefined }),
          (error) => keep({ problem: Problem.of(error) }),
        );
        if (every === undefined) return;
        do await pause(every, signal);
        while (document.hidden && !signal.aborted);
      }
    };
    void run();
    return () => leaving.abort();
  }, [key]);
  return loaded;
}

export interface Action {
  /** Does nothing while other work is under way. The signal aborts if the view is left. */
  run: (work: (signal: AbortSignal) => Promise<unknown>) => void;
  isBusy: boolean;
  problem?: Problem;
}

export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; problem?: Problem }>({ isBusy: false });
  const underWay = useRef<AbortController | null>(null);
  useEffect(() => () => underWay.current?.abort(), []);
  const run: Action["run"] = async (work) => {
    if (underWay.current) return;
    underWay.current = new AbortController();
    setState({ isBusy: true });
    const problem = await work(underWay.current.signal).then(() => undefined, Problem.of);
    underWay.current = null;
    setState({ isBusy: false, problem });
  };
  return { run, ...state };
}
