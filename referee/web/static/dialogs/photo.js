// A photo as the next move of the match, or for a verdict outside it.

import { postJson } from "../api.js";
import { Board } from "../components/board.js";
import { PhotoButton, PhotoPicker, UploadProgress } from "../components/controls.js";
import { Dialog } from "../components/dialog.js";
import { Ruling } from "../components/ruling.js";
import { useLatest, useUpload } from "../hooks.js";
import { html, useEffect, useState } from "../ui.js";
import { CodeDialog } from "./code.js";
import { CorrectionDialog } from "./correction.js";

export function PhotoDialog({ page, onClose }) {
  const openVerdict = (file) => page.openDialog("verdict", { file });

  function sendMove(file) {
    onClose();
    page.sendMovePhoto(file);
  }

  return html`
    <${Dialog} title="Use a photo" onDropFile=${openVerdict} onClose=${onClose}>
      <section class="option stack" aria-labelledby="photo-verdict-title">
        <h3 id="photo-verdict-title">Just give a verdict</h3>
        <p>Checks every answer on any board. The match stays as it is.</p>
        <${PhotoPicker} onFile=${openVerdict} isPrimary />
      </section>
      <section class="option stack" aria-labelledby="photo-move-title">
        <h3 id="photo-move-title">Move the game on</h3>
        <p>Counts as the next position in this match.</p>
        <${PhotoPicker} onFile=${sendMove} />
      </section>
      <p class="muted">Fit every row in the picture. You can also drop a photo on the page.</p>
    <//>`;
}

function Verdict({ verdict, onRevise, children }) {
  const [editor, setEditor] = useState(null);
  const submit = async (kind, fields) => onRevise(await postJson(`verdicts/${verdict.id}`, { kind, ...fields }));
  const editorProps = { board: verdict, submit, onClose: () => setEditor(null) };
  return html`
    <div aria-live="polite">
      <${Ruling} ruling=${verdict.ruling}>
        <button type="button" class="primary" onClick=${() => setEditor({ isCode: true })}>
          ${verdict.is_code_known ? "Retype the code" : "Enter the code"}
        </button>
        ${children}
      <//>
    </div>
    ${verdict.notes.map((note) => html`<p class="message tone-question">${note}</p>`)}
    <div class="two-columns">
      ${
        verdict.rows.length > 0 &&
        html`
        <div class="board-frame"><${Board} board=${verdict}
          onSelect=${(row, hole) => setEditor({ row, hole })} /></div>`
      }
      <img class="picture" src="/api/verdicts/${verdict.id}/picture?revision=${verdict.revision}"
        alt="The photo, with the reading drawn on it" />
    </div>
    ${editor?.isCode && html`<${CodeDialog} title="The code" commandKind="enter_code" ...${editorProps} />`}
    ${editor?.row && html`<${CorrectionDialog} ...${editor} ...${editorProps} />`}`;
}

export function VerdictDialog({ file: initialFile, page, onClose }) {
  const [file, setFile] = useState(initialFile);
  const [verdict, setVerdict] = useState(null);
  const fileRef = useLatest(file);
  const upload = useUpload();
  useEffect(() => {
    setVerdict(null);
    upload.send("verdict", file, (result) => fileRef.current === file && setVerdict(result));
  }, [file]);

  function sendMove() {
    onClose();
    page.sendMovePhoto(file);
  }

  return html`
    <${Dialog} title="Verdict on a photo" isWide error=${upload.error} onDropFile=${setFile} onClose=${onClose}>
      <${UploadProgress} progress=${upload.progress} />
      ${upload.error && html`<${PhotoPicker} onFile=${setFile} isPrimary />`}
      ${
        verdict &&
        html`
        <${Verdict} key=${verdict.id} verdict=${verdict} onRevise=${setVerdict}>
          <${PhotoButton} label="Another photo" onFile=${setFile} />
          <button type="button" onClick=${sendMove}>Use it in the match</button>
        <//>`
      }
    <//>`;
}
