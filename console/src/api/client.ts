import { parseJson, writeJson } from "../lib/json";
import { remembered, Store } from "../lib/store";

/** Empty while nobody is signed in. */
export const token = remembered("token", "");
/** When the hub stopped answering, or null while it answers. */
export const unreachableSince = new Store<number | null>(null);
export const signOutReason = new Store("");

export class ApiError extends Error {
  constructor(
    message: string,
    /** Zero if there was no reply. */
    readonly status: number,
    /** The setting that is at fault. */
    readonly key?: string,
  ) {
    super(message);
  }
}

export interface Options {
  /** Text and forms are sent as they are, and anything else as JSON. */
  body?: unknown;
  headers?: Record<string, string>;
  signal?: AbortSignal;
  keepalive?: boolean;
}

interface Refusal {
  Error?: string;
  error_description?: string;
  Parameters?: { Key?: string };
}

// Only in memory, to renew the token for as long as the page is open.
let login: URLSearchParams | null = null;

async function exchange(method: string, path: string, options: Options): Promise<Response> {
  const { body, headers, ...rest } = options;
  const isRaw = body === undefined || typeof body === "string" || body instanceof URLSearchParams;
  try {
    const reply = await fetch(path, {
      ...rest,
      method,
      body: isRaw ? body : writeJson(body),
      cache: "no-store",
      headers: {
        "Accept-Verbosity": "verbose",
        ...(token.value && { Authorization: `Bearer ${token.value}` }),
        ...headers,
      },
    });
    unreachableSince.set(null);
    return reply;
  } catch {
    options.signal?.throwIfAborted();
    unreachableSince.set(unreachableSince.value ?? Date.now());
    throw new ApiError("The hub does not answer", 0);
  }
}

async function renewToken(): Promise<boolean> {
  if (!login) return false;
  const reply = await exchange("POST", "/identity/connect/token", { body: login });
  if (reply.ok) token.set(((await reply.json()) as { access_token: string }).access_token);
  return reply.ok;
}

/** Throws an ApiError unless the reply is a success. */
export async function send(method: string, path: string, options: Options = {}): Promise<Response> {
  let reply = await exchange(method, path, options);
  if (reply.status === 401 && (await renewToken())) reply = await exchange(method, path, options);
  if (reply.ok) return reply;
  if (reply.status === 401) signOut("Your session has ended. Sign in to go on where you were.");
  const refusal = (await reply.json().catch(() => ({}))) as Refusal;
  const message = refusal.Error ?? refusal.error_description ?? `HTTP status ${reply.status}`;
  throw new ApiError(message, reply.status, refusal.Parameters?.Key);
}

export async function jsonOf<T>(reply: Response): Promise<T> {
  return parseJson((await reply.text()) || "null") as T;
}

export async function call<T = void>(method: string, path: string, options?: Options): Promise<T> {
  return jsonOf<T>(await send(method, path, options));
}

/** A path whose inserted values are each one segment. */
export function url(words: TemplateStringsArray, ...values: (string | number)[]): string {
  return String.raw(words, ...values.map(encodeURIComponent));
}

async function obtainToken(path: string, body: unknown): Promise<void> {
  const reply = await call<{ access_token: string }>("POST", path, { body });
  signOutReason.set("");
  token.set(reply.access_token);
}

export async function signInWithSecret(id: string, secret: string): Promise<void> {
  const form = { grant_type: "client_credentials", client_id: id, client_secret: secret };
  await obtainToken("/identity/connect/token", new URLSearchParams(form));
  login = new URLSearchParams(form);
}

export async function signInWithCode(code: string): Promise<void> {
  await obtainToken("/weir/v1/sign-in", { code });
  login = null;
}

export function signOut(reason = ""): void {
  login = null;
  signOutReason.set(reason);
  token.set("");
}

// Another tab has signed out.
token.subscribe(() => {
  if (!token.value) login = null;
});
