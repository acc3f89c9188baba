// Marking the corners of a board that is not detected.

import { submitCommand } from "../api.js";
import { Form, TextField } from "../components/controls.js";
import { Dialog } from "../components/dialog.js";
import { useCommand } from "../hooks.js";
import { html, useState } from "../ui.js";

const CORNER_COUNT = 4;
const OFFSETS_BY_KEY = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const FINE_STEP_FRACTION = 0.005;
const COARSE_STEP_FRACTION = 0.05;

const clampFraction = (value) => Math.min(1, Math.max(0, value));
const getPositionStyle = ([x, y]) => ({ left: `${x * 100}%`, top: `${y * 100}%` });

/** `submit` receives `corners` as fractions of the picture's width and height, `hole_count` and `row_count`. */
export function MarkingDialog({ pictureUrl, submit, onClose }) {
  const [corners, setCorners] = useState([]);
  const [cursor, setCursor] = useState([0.5, 0.5]);
  const [hasPicture, setHasPicture] = useState(true);
  const { send, error } = useCommand(submit, onClose);
  const addCorner = (corner) => setCorners((marked) => [...marked, corner].slice(0, CORNER_COUNT));

  function handleClick({ currentTarget, clientX, clientY }) {
    const { left, top, width, height } = currentTarget.getBoundingClientRect();
    addCorner([(clientX - left) / width, (clientY - top) / height].map(clampFraction));
  }

  function handleKeyDown(event) {
    const offset = OFFSETS_BY_KEY[event.key];
    const step = event.shiftKey ? COARSE_STEP_FRACTION : FINE_STEP_FRACTION;
    if (offset) setCursor(cursor.map((value, axis) => clampFraction(value + offset[axis] * step)));
    else if (event.key === "Enter") addCorner(cursor);
    else return;
    event.preventDefault();
  }

  const sendMarking = ({ holes, rows }) =>
    send({ corners, hole_count: holes.valueAsNumber, row_count: rows.valueAsNumber });
  return html`
    <${Dialog} title="Mark the corners" isWide error=${hasPicture ? error : "There is no picture to mark."}
      onClose=${onClose}>
      <p>Tap the four large holes at the corners of the guess rows, in any order. <b
        role="status">${corners.length} of ${CORNER_COUNT} marked.</b></p>
      ${
        hasPicture &&
        html`
        <div class="marking-area" tabindex="0" role="application" onClick=${handleClick} onKeyDown=${handleKeyDown}
          aria-label="Corner marking: arrow keys move, faster with Shift, and Enter marks">
          <img src=${pictureUrl} alt="The picture as a line drawing" draggable=${false}
            onError=${() => setHasPicture(false)} />
          <span class="cursor" style=${getPositionStyle(cursor)} />
          ${corners.map((corner) => html`<span class="corner" style=${getPositionStyle(corner)} />`)}
        </div>`
      }
      <${Form} class="inline-form" onSubmit=${sendMarking}>
        <${TextField} label="Holes in a row" name="holes" type="number" min="3" max="6" defaultValue="4" required />
        <${TextField} label="Rows" name="rows" type="number" min="2" max="30" defaultValue="10" required />
        <button type="button" data-repeatable disabled=${corners.length === 0}
          onClick=${() => setCorners(corners.slice(0, -1))}>Take one back</button>
        <button class="primary" disabled=${corners.length < CORNER_COUNT}>Use these corners</button>
      <//>
    <//>`;
}

export function LiveMarkingDialog({ onClose }) {
  const [pictureUrl] = useState(() => `/api/marking-picture?time=${Date.now()}`);
  return html`<${MarkingDialog} pictureUrl=${pictureUrl} submit=${(marking) => submitCommand("set_marking", marking)}
    onClose=${onClose} />`;
}
