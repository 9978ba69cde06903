// Calls to the server, and whether it can be reached.
import { Store } from "./store";

export type Connection = "ok" | "down" | "denied";
export const connection = new Store<Connection>("ok");

export class ApiError extends Error {
  /** `status` is 0 if there was no answer. */
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

export const NOT_FOUND = 404;
/** The server no longer holds the comparison. */
export const GONE = 410;

export const hasStatus = (error: Error | undefined, status: number): boolean =>
  error instanceof ApiError && error.status === status;

async function send<T>(method: string, path: string, body?: object, key?: string): Promise<T> {
  let response: Response;
  try {
    response = await fetch(`/api/${path}`, {
      method,
      headers: { Authorization: `Bearer ${key ?? localStorage.getItem("token") ?? ""}` },
      body: body && JSON.stringify(body),
      keepalive: method === "DELETE",
    });
  } catch {
    connection.set("down");
    throw new ApiError("The server did not answer.", 0);
  }
  connection.set(response.status === 401 ? "denied" : "ok");
  if (response.ok) return (await response.json()) as T;
  const said = (await response.json().catch(() => ({}))) as { error?: string };
  throw new ApiError(said.error ?? response.statusText, response.status);
}

export const get = <T>(path: string) => send<T>("GET", path);
export const post = <T>(path: string, body: object = {}) => send<T>("POST", path, body);
export const remove = (path: string) => send<object>("DELETE", path);

/** Takes the key out of the address, and keeps the token that it buys. Gives the repository's name. */
export async function signIn(): Promise<string> {
  const key = /^#token=([\w-]+)$/.exec(location.hash)?.[1];
  if (key) history.replaceState(null, "", location.pathname + location.search);
  const session = await send<{ token: string; repository: string }>("POST", "session", {}, key);
  localStorage.setItem("token", session.token);
  return session.repository;
}
