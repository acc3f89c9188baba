// Renders the page from each state that the server sends.

import { subscribeToState } from "./api.js";
import { App } from "./components/app.js";
import { html, render } from "./ui.js";

let latestState = null;
let previousClickTarget = null;

function renderApp(state, connectionError) {
  latestState = state;
  render(html`<${App} state=${state} connectionError=${connectionError} />`, document.body);
}

/** The second click of a double click would repeat a command, or hit whatever the first click displayed. */
function suppressDoubleClick(event) {
  const isRepeatable = event.target === previousClickTarget && event.target.closest("[data-repeatable], input, label");
  if (event.detail > 1 && !isRepeatable) {
    event.preventDefault();
    event.stopPropagation();
  } else {
    previousClickTarget = event.target;
  }
}

addEventListener("click", suppressDoubleClick, { capture: true });
document.body.replaceChildren();
renderApp(null, null);
subscribeToState(
  (state) => renderApp(state, null),
  (error) => renderApp(latestState, error),
);
