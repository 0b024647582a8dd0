// Calls to the HTTP API.

export const query = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value));
export const visitFace = (visit) => visit.has_face && `/api/visits/${encodeURIComponent(visit.track)}/face`;
export const caseFace = (id) => id && `/api/cases/${encodeURIComponent(id)}/face`;

/** A file goes as it is, and any other body as JSON. A refusal throws its reason, with the whole `answer`. */
export async function call(method, path, body) {
  const json = body && !(body instanceof Blob);
  const request = json ? { body: JSON.stringify(body), headers: { "content-type": "application/json" } } : { body };
  const response = await fetch(`/api/${path}`, { method, ...request }).catch(() => {
    throw new Error("facecase does not answer.");
  });
  if (response.status === 401) location.replace("/sign-in");
  const answer = await response.json().catch(() => null);
  if (!response.ok) throw Object.assign(new Error(answer?.detail ?? response.statusText), { answer });
  if (method !== "GET") dispatchEvent(new Event("changed"));
  return answer;
}

export const get = (path, values = {}) => call("GET", `${path}?${query(values)}`);

/** Hands a stream's messages to `listener` until `signal` ends it. A tab out of sight holds no stream open. */
export function follow(path, signal, listener) {
  let source, retry;
  function connect() {
    source?.close();
    clearTimeout(retry);
    if (document.hidden || signal.aborted) return;
    source = new EventSource(`/api/${path}`);
    source.onmessage = (message) => listener(JSON.parse(message.data));
    source.onerror = () => {
      clearTimeout(retry);
      if (source.readyState === EventSource.CLOSED) retry = setTimeout(connect, 3000);
    };
  }
  document.addEventListener("visibilitychange", connect, { signal });
  signal.addEventListener("abort", connect);
  connect();
}
