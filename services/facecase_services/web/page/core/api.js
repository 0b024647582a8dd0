// Requests to the HTTP API. Each has a deadline and none is held open, so any number of windows can share the few
// connections that a browser allows.

export const query = (values) =>
  new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) =>
      [value]
        .flat()
        .filter(Boolean)
        .map((one) => [name, one]),
    ),
  );

export const visitFace = (visit) => visit.has_face && `/api/visits/${encodeURIComponent(visit.id)}/face`;
export const caseFace = (id) => id && `/api/cases/${encodeURIComponent(id)}/face`;

/** `status` and `answer` are the server's. Without a `status` no answer came, and a change may still have been made. */
export class ApiError extends Error {
  constructor(message, status, answer) {
    super(message);
    Object.assign(this, { status, answer });
  }
}

const SLOWEST_UPLOAD = 50_000; // bytes a second

/**
 * A file or FormData is sent as it is, and any other body as JSON. `seconds` is the deadline, to which an upload's
 * time is added. Unless the request only `reads`, the screen is loaded again afterwards.
 */
export async function call(
  method,
  path,
  body,
  { reads = method === "GET", seconds = method === "GET" ? 10 : 60 } = {},
) {
  const json = body && !(body instanceof Blob || body instanceof FormData);
  const request = json ? { body: JSON.stringify(body), headers: { "content-type": "application/json" } } : { body };
  const signal = AbortSignal.timeout(Math.round(1000 * (seconds + (body?.size ?? 0) / SLOWEST_UPLOAD)));
  let response, answer;
  try {
    response = await fetch(`/api/${path}`, { method, signal, ...request });
    const isJson = response.headers.get("content-type")?.includes("json");
    answer = isJson ? await response.json() : await response.blob();
  } catch {
    throw new ApiError(
      reads ? "facecase does not answer." : "facecase did not answer. Check whether the change was made.",
    );
  } finally {
    if (!reads) dispatchEvent(new Event("changed"));
  }
  if (response.status === 401) location.replace(`/sign-in${location.hash}`);
  if (response.ok) return answer;
  throw new ApiError(
    answer.detail ?? `facecase could not do that (error ${response.status}).`,
    response.status,
    answer,
  );
}

export const get = (path, values = {}, options = {}) => call("GET", `${path}?${query(values)}`, undefined, options);

export const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** Runs `work` again and again, `seconds` apart, until `signal` ends it. It rests while the window is out of sight. */
export async function repeat(seconds, signal, work) {
  while (!signal?.aborted) {
    if (document.hidden)
      await new Promise((wake) => document.addEventListener("visibilitychange", wake, { once: true }));
    else await work().then(() => pause(seconds));
  }
}
