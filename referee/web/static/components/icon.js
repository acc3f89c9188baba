// Decorative line icons.

import { html } from "../ui.js";

const PATHS = {
  menu: "M4 6h16M4 12h16M4 18h16",
  close: "M6 6l12 12M18 6L6 18",
  phone: "M9 2h6a2 2 0 0 1 2 2v16a2 2 0 0 1-2 2H9a2 2 0 0 1-2-2V4a2 2 0 0 1 2-2zM11 18h2",
  webcam: "M12 2a7 7 0 1 0 0 14 7 7 0 0 0 0-14zM12 7a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM12 16v5M7 21h10",
  photo: "M3 7h4l2-3h6l2 3h4v13H3zM12 9.5a3.5 3.5 0 1 0 0 7 3.5 3.5 0 0 0 0-7z",
  muted: "M3 9h4l5-4v14l-5-4H3zM16 9l6 6M22 9l-6 6",
  plain: "M4 4h16v12H11l-5 4v-4H4z",
  good: "M4 13l5 5L20 6",
  question: "M8 8a4 4 0 1 1 6 3.5c-1.3.8-2 1.5-2 3.5M12 20v.1",
  fault: "M12 4v11M12 20v.1",
};

export const Icon = ({ name }) =>
  html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
