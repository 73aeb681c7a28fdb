// Calls to the server.

export const { root, user, project } = document.body.dataset;
let { token } = document.body.dataset;
const STALE_TOKEN = 419;
const GATEWAY_TIMEOUT = 504;
const PATIENCE_MS = 20000;

/** Resolves to { status, data, timedOut }. The status is 0 where no answer came. */
export async function call(path, body, mayRenew = true) {
  try {
    const response = await fetch(`${root}/api${path}`, {
      method: body ? "POST" : "GET",
      headers: { "Content-Type": "application/json", "X-CSRFToken": token },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.status === STALE_TOKEN && mayRenew) {
      const session = await call("/session");
      if (session.status !== 200) return session;
      // Someone else may have signed in here since. This page's edits are not theirs.
      if (session.data.user !== user) return { status: 401, data: { error: "You have been signed out." } };
      token = session.data.token;
      return await call(path, body, false);
    }
    // A proxy's own error page is not JSON.
    const isJson = response.ok || response.headers.get("Content-Type")?.includes("json");
    const data = isJson ? await response.json() : { error: `The server answered ${response.status}.` };
    return { status: response.status, data, timedOut: response.status === GATEWAY_TIMEOUT };
  } catch (error) {
    return { status: 0, data: { error: "The server cannot be reached." }, timedOut: error.name === "TimeoutError" };
  }
}

export const treePath = (tweet, layer, projectId = project) =>
  `/projects/${projectId}/tweets/${tweet}/${encodeURIComponent(layer)}`;
export const editorUrl = (tweet, layer, projectId = project) =>
  `${root}/projects/${projectId}/tweets/${tweet}?layer=${encodeURIComponent(layer)}`;
export const newId = () =>
  Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
