// The state of the phone's page, and the life cycle of its camera, wake lock and preview.

import { sleep } from "../api.js";
import { Camera } from "./camera.js";
import { selectCamera, Uploader } from "./uploader.js";
import { cancelSpeech, speakText } from "./voice.js";

const AIMING_PREVIEW_INTERVAL_MS = 120;
const PLAYING_PREVIEW_INTERVAL_MS = 400;
// The pause after a preview, as a multiple of its transfer time, so that it leaves a slow link to the frames.
const PREVIEW_IDLE_FACTOR = 6;
const PREVIEW_TIMEOUT_MS = 3000;
const WATCHDOG_INTERVAL_MS = 1000;
const NOTICE_DURATION_MS = 15000;

const formatCallKey = (call) => `${call.index}:${call.text}`;

/** Storage throws if the browser blocks it. The page then works without remembering. */
function loadFlag(name) {
  try {
    return localStorage.getItem(name) === "true";
  } catch {
    return false;
  }
}

function saveFlag(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    // See loadFlag.
  }
}

export class PhoneController {
  state = {
    view: null,
    isRunning: false,
    isStarting: false,
    isSpeaking: loadFlag("isSpeaking"),
    hasWakeLock: true,
    problem: null,
    notice: null,
    previewUrl: null,
  };
  #camera;
  #onChange;
  #abortController = null;
  #wakeLock = null;
  #noticeTimer = null;

  constructor(video, onChange) {
    this.#camera = new Camera(video);
    this.#onChange = onChange;
    document.addEventListener("visibilitychange", () => this.#handleVisibilityChange());
  }

  #updateState(changes) {
    if (Object.entries(changes).every(([key, value]) => this.state[key] === value)) return;
    this.state = { ...this.state, ...changes };
    this.#onChange();
  }

  #setProblem(problem) {
    if (problem?.text === this.state.problem?.text) return;
    if (problem && this.state.isSpeaking) speakText(problem.text);
    // Reopens the state stream, which an outage can end without an error event.
    if (!problem && this.state.problem.kind === "offline") dispatchEvent(new Event("online"));
    this.#updateState({ problem });
  }

  setView(view) {
    const previousView = this.state.view;
    if (previousView && this.state.isSpeaking) {
      // Indices restart with the referee's process, and are negative for calls that it restored.
      const knownKeys = new Set(previousView.log.map(formatCallKey));
      const newCalls = view.log.filter((call) => call.is_spoken && call.index >= 0 && !knownKeys.has(formatCallKey(call)));
      for (const call of newCalls.reverse()) speakText(call.text);
    }
    this.#updateState({ view });
  }

  setSpeaking(isSpeaking) {
    saveFlag("isSpeaking", isSpeaking);
    if (isSpeaking) speakText("I will speak the calls.");
    else cancelSpeech();
    this.#updateState({ isSpeaking });
  }

  /** Must be called within a tap: iOS allows speech only after an utterance that a gesture started. */
  start() {
    if (this.state.isSpeaking) speakText("Starting the camera.");
    return this.#startStreaming(true);
  }

  /** Continues after a reload, without taking over from a camera that was chosen since. */
  resume() {
    if (loadFlag("isRunning")) this.#startStreaming(false);
  }

  stop() {
    saveFlag("isRunning", false);
    this.#abortController?.abort();
    this.#camera.close();
    this.#updateState({ isRunning: false, problem: null, notice: null });
    this.#wakeLock?.release();
  }

  async #startStreaming(isSelecting) {
    if (this.state.isStarting) return;
    this.#updateState({ isStarting: true });
    try {
      await this.#camera.open();
    } catch (error) {
      this.stop();
      this.#updateState({ isStarting: false, problem: { kind: "camera", text: error.message } });
      return;
    }
    const problem = isSelecting ? await selectCamera() : null;
    const wasRunning = this.state.isRunning;
    this.#updateState({ isStarting: false, isRunning: true, problem });
    if (wasRunning) return;
    saveFlag("isRunning", true);
    this.#abortController = new AbortController();
    const { signal } = this.#abortController;
    new Uploader(this.#camera, (result) => this.#setProblem(result)).run(signal);
    this.#followPreview(signal);
    this.#watchCamera(signal);
    this.#acquireWakeLock();
  }

  async #acquireWakeLock() {
    try {
      this.#wakeLock = await navigator.wakeLock.request("screen");
      this.#wakeLock.onrelease = () => this.#updateState({ hasWakeLock: false });
      this.#updateState({ hasWakeLock: true });
    } catch {
      this.#updateState({ hasWakeLock: false }); // unsupported, or refused in low power mode
    }
  }

  #handleVisibilityChange() {
    if (!this.state.isRunning || document.hidden) return;
    this.#acquireWakeLock();
    this.#updateState({
      notice: "The phone was locked, or this page was hidden, so I saw nothing meanwhile. Keep this page open.",
    });
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => this.#updateState({ notice: null }), NOTICE_DURATION_MS);
  }

  async #watchCamera(signal) {
    while (await sleep(WATCHDOG_INTERVAL_MS).then(() => !signal.aborted)) {
      if (document.hidden || this.#camera.isDelivering) continue;
      try {
        await this.#camera.open();
      } catch (error) {
        this.stop();
        this.#setProblem({ kind: "camera", text: error.message });
        return;
      }
      if (signal.aborted) this.#camera.close();
      else if (!this.#camera.isDelivering) {
        this.#setProblem({ kind: "camera", text: "The camera is paused. End the call, or close the app that uses it." });
      }
    }
  }

  async #followPreview(signal) {
    while (!signal.aborted) {
      const startTime = performance.now();
      if (!document.hidden && !this.state.problem) await this.#fetchPreview();
      const { previewUrl, view } = this.state;
      const isAiming = !previewUrl || (view?.advice && !view.match.rows.length);
      const playingInterval = Math.max(PLAYING_PREVIEW_INTERVAL_MS, PREVIEW_IDLE_FACTOR * (performance.now() - startTime));
      await sleep(isAiming ? AIMING_PREVIEW_INTERVAL_MS : playingInterval);
    }
  }

  async #fetchPreview() {
    try {
      const response = await fetch("/api/phone/preview", { signal: AbortSignal.timeout(PREVIEW_TIMEOUT_MS) });
      if (response.status !== 200) return;
      const previousUrl = this.state.previewUrl;
      this.#updateState({ previewUrl: URL.createObjectURL(await response.blob()) });
      if (previousUrl) URL.revokeObjectURL(previousUrl);
    } catch {
      // The uploader reports a lost connection.
    }
  }
}
