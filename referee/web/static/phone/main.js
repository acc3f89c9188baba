// Renders the phone's camera page.

import { subscribeToState } from "../api.js";
import { html, render } from "../ui.js";
import { PhoneController } from "./controller.js";
import { canSpeak } from "./voice.js";

const LONG_HEADLINE_LENGTH = 90;

const controller = new PhoneController(document.getElementById("camera"), renderPage);

function getHeadline({ problem, view }) {
  if (problem) return { text: problem.text, tone: "fault" };
  if (!view?.source.has_image) return { text: "Connecting to the referee…", tone: "plain" };
  if (view.is_paused) return { text: "Paused for calibration.", tone: "question" };
  if (view.advice) return { text: view.advice, tone: "question" };
  return view.call ?? { text: "I can see the board.", tone: "good" };
}

function Score({ score: { players, points } }) {
  return html`<p><bdi>${players[0]}</bdi><b class="points">${points[0]} : ${points[1]}</b><bdi>${players[1]}</bdi></p>`;
}

function SpeechToggle({ isSpeaking }) {
  return canSpeak && html`
    <label class="speech-toggle">
      <input type="checkbox" checked=${isSpeaking} onChange=${(event) => controller.setSpeaking(event.target.checked)} />
      Speak the calls here
    </label>`;
}

function Introduction({ problem, isStarting, isSpeaking }) {
  return html`
    <main class="introduction stack">
      <h2>Use this phone as the camera</h2>
      <ol>
        <li>Tap Start, and allow the camera.</li>
        <li>Prop the phone up so that its back sees the whole board, from as high as you can.</li>
        <li>Leave this page open, and play.</li>
      </ol>
      ${problem && html`<p class="message tone-fault" role="alert">${problem.text}</p>`}
      <button class="primary start-button" disabled=${isStarting} onClick=${() => controller.start()}>Start</button>
      <${SpeechToggle} isSpeaking=${isSpeaking} />
      <p class="muted">
        The pictures go only to your computer. <a href="/">Open the full page</a> to enter the code or send photos.
      </p>
    </main>`;
}

function RunningCamera(state) {
  const { view, problem, notice, previewUrl, hasWakeLock, isSpeaking } = state;
  const headline = getHeadline(state);
  const isLong = headline.text.length > LONG_HEADLINE_LENGTH;
  const detail = !problem && (view?.advice ? view.call?.text : (view?.match.question?.text ?? view?.match.prompt));
  return html`
    <main class="running">
      <div class="preview ${problem ? "is-stale" : ""}">
        ${previewUrl && html`<img src=${previewUrl} alt="What the referee sees, with the code hidden" />`}
      </div>
      <div class="status stack">
        <p class="headline message tone-${headline.tone} ${isLong ? "is-long" : ""}" role="status">${headline.text}</p>
        ${detail && detail !== headline.text && html`<p class="muted">${detail}</p>`}
        ${problem?.kind === "replaced" &&
        html`<button class="primary" onClick=${() => controller.start()}>Use this phone</button>`}
        ${notice && html`<p class="message tone-question" role="alert">${notice}</p>`}
        ${!hasWakeLock &&
        html`<p class="message tone-question">The screen may lock. Switch off low power mode or auto-lock.</p>`}
        <div class="button-row">
          <${SpeechToggle} isSpeaking=${isSpeaking} />
          <button onClick=${() => controller.stop()}>Stop</button>
        </div>
      </div>
    </main>`;
}

function renderPage() {
  const { state } = controller;
  render(
    html`
      <header>
        <h1>Mastermind Referee</h1>
        ${state.view && html`<${Score} score=${state.view.match.score} />`}
      </header>
      <${state.isRunning ? RunningCamera : Introduction} ...${state} />`,
    document.getElementById("app"),
  );
}

// The cookie now holds the token, which need not stay visible in the address bar.
history.replaceState(null, "", location.pathname);
renderPage();
subscribeToState(({ view }) => controller.setView(view));
controller.resume();
