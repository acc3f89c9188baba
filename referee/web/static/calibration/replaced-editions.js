// Editions that were replaced or removed, and can be restored.

import { postJson } from "../api.js";
import { useRequest, useResource } from "../hooks.js";
import { html } from "../ui.js";

/** `onRestore` receives the server's confirmation. */
export function ReplacedEditions({ onRestore }) {
  const { data: editions = [] } = useResource("editions");
  const { run, error } = useRequest();
  const restoreEdition = (name) => run(async () => onRestore(await postJson("editions/restore", { name })));
  return html`
    <div class="button-row">
      ${editions
        .filter((edition) => edition.has_replaced_version || edition.is_removed)
        .map(
          ({ name }) => html`
        <button type="button" key=${name}
          onClick=${() => restoreEdition(name)}>Bring back the previous “${name}”</button>`,
        )}
      ${error && html`<p class="message tone-fault" role="alert">${error}</p>`}
    </div>`;
}
