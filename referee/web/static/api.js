// The HTTP client.

const RECONNECT_DELAY_MILLISECONDS = 1000;
const PICTURE_POLL_MILLISECONDS = 110;
const NETWORK_ERROR_MESSAGE = "The referee does not answer. Is it still running?";

export class RequestError extends Error {
  /** `status` is the HTTP status, or 0 after a network error. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Uses XMLHttpRequest, because fetch does not report upload progress. */
function sendRequest(method, path, body, contentType, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open(method, `/api/${path}`);
    if (contentType) request.setRequestHeader("Content-Type", contentType);
    if (onProgress) request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onerror = () => reject(new RequestError(NETWORK_ERROR_MESSAGE, 0));
    request.onload = () => {
      const { status, responseText } = request;
      const isJson = responseText && request.getResponseHeader("Content-Type")?.includes("json");
      const payload = isJson ? JSON.parse(responseText) : null;
      if (status < 300) resolve(payload);
      else reject(new RequestError(payload?.error ?? responseText, status));
    };
    request.send(body);
  });
}

export const getJson = (path) => sendRequest("GET", path);
export const postJson = (path, payload = {}) => sendRequest("POST", path, JSON.stringify(payload), "application/json");
export const deleteResource = (path) => sendRequest("DELETE", path);
export const submitCommand = (kind, fields = {}) => postJson("commands", { kind, ...fields });
export const updateSettings = (patch) => submitCommand("update_settings", { patch });
export const uploadPhoto = (path, file, onProgress) =>
  sendRequest("POST", `uploads/${path}`, file, "application/octet-stream", onProgress);

/**
 * Calls `onState` with each state, and `onDisconnect` with a RequestError while the server is unreachable.
 * The stream is closed while the page is hidden: a browser has six connections for all tabs, and a suspended phone
 * drops its connection without an error event.
 */
export function subscribeToState(onState, onDisconnect = () => {}) {
  let eventSource = null;
  let reconnectTimer = null;

  function closeStream() {
    clearTimeout(reconnectTimer);
    eventSource?.close();
    eventSource = null;
  }

  function openStream() {
    closeStream();
    if (document.hidden) return;
    eventSource = new EventSource("/api/events");
    eventSource.onmessage = ({ data }) => onState(JSON.parse(data));
    eventSource.onerror = () => {
      closeStream();
      reconnectTimer = setTimeout(openStream, RECONNECT_DELAY_MILLISECONDS);
      // EventSource hides the status, which tells revoked access from a stopped server.
      getJson("state").catch((error) => eventSource?.readyState !== EventSource.OPEN && onDisconnect(error));
    };
  }

  document.addEventListener("visibilitychange", openStream);
  addEventListener("pageshow", (event) => event.persisted && openStream());
  addEventListener("online", openStream);
  addEventListener("pagehide", closeStream);
  openStream();
}

/** Calls `onUrl` with an object URL for each new live picture. Returns a function that stops the polling. */
export function followLivePicture(onUrl) {
  let isActive = true;
  let revision = "";
  const urls = [];

  async function fetchPicture() {
    const response = await fetch(`/api/live-picture?known_revision=${revision}`);
    if (response.status === 204) return;
    if (!response.ok) throw new RequestError(response.statusText, response.status);
    const blob = await response.blob();
    if (!isActive) return;
    revision = response.headers.get("X-Revision");
    urls.push(URL.createObjectURL(blob));
    onUrl(urls.at(-1));
    // The previous URL stays valid, because it is displayed until the new picture is decoded.
    if (urls.length > 2) URL.revokeObjectURL(urls.shift());
  }

  async function pollPictures() {
    while (isActive) {
      if (!document.hidden) await fetchPicture().catch(() => sleep(RECONNECT_DELAY_MILLISECONDS));
      await sleep(PICTURE_POLL_MILLISECONDS);
    }
    urls.forEach((url) => URL.revokeObjectURL(url));
  }

  pollPictures();
  return () => {
    isActive = false;
  };
}
