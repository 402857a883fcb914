import { useCallback, useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { ApiError, call } from "./client";

const RETRY_MS = 2000;

export interface Loading<T> {
  /** The latest that came, which stays through a failure. */
  data?: T;
  error?: Error;
  reload: () => void;
}

export interface LoadOptions {
  /** Milliseconds between one reply and the next request. */
  every?: number;
  /** Shows the old key's data until the new one's has come. */
  keep?: boolean;
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

/** Waits for the time, and then for the page to be visible. */
export async function pause(milliseconds: number): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  if (document.hidden) await new Promise(requestAnimationFrame);
}

/** Runs `load` whenever `key` changes, and again while the hub is away. Null loads nothing. */
export function useLoad<T>(
  key: string | null,
  load: (signal: AbortSignal) => Promise<T>,
  { every, keep }: LoadOptions = {},
): Loading<T> {
  const [state, setState] = useState<{ key: string | null; data?: T; error?: Error }>({ key });
  const [round, setRound] = useState(0);
  const latest = useRef(load);
  latest.current = load;

  // Before the frame is painted, so that the request is already on its way.
  useLayoutEffect(() => {
    if (key === null) return;
    const control = new AbortController();
    const attempt = async (): Promise<number | undefined> => {
      try {
        const data = await latest.current(control.signal);
        if (!control.signal.aborted) setState({ key, data });
        return every;
      } catch (thrown) {
        const error = asError(thrown);
        if (!control.signal.aborted)
          setState((old) => ({ key, error, data: old.key === key ? old.data : undefined }));
        return every ?? (error instanceof ApiError && error.status === 0 ? RETRY_MS : undefined);
      }
    };
    void (async () => {
      while (!control.signal.aborted) {
        const wait = await attempt();
        if (wait === undefined) return;
        await pause(wait);
      }
    })();
    return () => control.abort();
  }, [key, every, round]);

  const reload = useCallback(() => setRound((count) => count + 1), []);
  if (state.key === key) return { data: state.data, error: state.error, reload };
  return { data: keep && key !== null ? state.data : undefined, reload };
}

export function useGet<T>(path: string | null, options?: LoadOptions): Loading<T> {
  return useLoad(path, (signal) => call<T>("GET", path ?? "", { signal }), options);
}

/** `value`, once it has stayed the same for a moment. */
export function useSettled<T>(value: T, milliseconds = 250): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), milliseconds);
    return () => clearTimeout(timer);
  }, [value, milliseconds]);
  return settled;
}
