// The three ways to show the board: phone, webcam and photos.

import { updateSettings } from "../api.js";
import { html } from "../ui.js";
import { Form, StreamField } from "./controls.js";
import { Icon } from "./icon.js";

const CHOICES = [
  {
    source: "phone",
    icon: "phone",
    title: "Use my phone",
    text: "Scan a code, prop the phone up and play. Nothing to install.",
  },
  { source: "webcam", icon: "webcam", title: "Use a webcam", text: "Point this computer’s camera at the board." },
  { source: "photos", icon: "photo", title: "Play by photos", text: "Send one photo after each guess." },
];

export function SourceChoices({ isLocal, page, runRequest, onChosen = () => {} }) {
  const chooseSource = (source) =>
    runRequest(async () => {
      await updateSettings({ source });
      if (source !== "phone") onChosen();
      else if (isLocal) page.openDialog("sharing", { closesOnCamera: true });
      else location.assign("phone/");
    });
  return html`
    <div class="source-choices">
      ${CHOICES.map(
        ({ source, icon, title, text }, index) => html`
        <button type="button" class=${index === 0 ? "primary" : null} onClick=${() => chooseSource(source)}>
          <${Icon} name=${icon} /><span><b>${title}</b> <span>${text}</span></span>
        </button>`,
      )}
    </div>
    <details class="stream-form">
      <summary>Use a network camera</summary>
      <${Form} class="inline-form" onSubmit=${({ url }) => chooseSource(url.value.trim())}>
        <${StreamField} label="Stream address" name="url" required />
        <button>Connect</button>
      <//>
    </details>`;
}
