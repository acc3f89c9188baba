// The lifetime of one dialog's calibration draft.

import { deleteResource, getJson, postJson, sleep } from "../api.js";
import { useEffect, useState } from "../ui.js";

const POLL_MILLISECONDS = 800;
const EXPIRED_STATUS = 410;

/**
 * Opens a draft, polls it while the page is visible, which keeps refereeing paused, and closes it on unmount.
 * `wasReopened` is true once the server has lost the draft, as it does in a restart.
 */
export function useDraft() {
  const [draft, setDraft] = useState(null);
  const [connectionError, setConnectionError] = useState(null);
  const [wasReopened, setWasReopened] = useState(false);
  // The response to a poll can arrive after the response to a later edit.
  const updateDraft = (next) =>
    setDraft((current) => (current?.id === next.id && current.revision > next.revision ? current : next));

  useEffect(() => {
    let isActive = true;
    let draftId = null;

    async function refreshDraft() {
      try {
        const next = await (draftId ? getJson(`drafts/${draftId}`) : postJson("drafts"));
        draftId = next.id;
        updateDraft(next);
        setConnectionError(null);
      } catch (error) {
        if (error.status !== EXPIRED_STATUS) return setConnectionError(error.message);
        draftId = null;
        setDraft(null);
        setWasReopened(true);
      }
    }

    // If this request fails, the pause times out on the server.
    const closeDraft = () => draftId && deleteResource(`drafts/${draftId}`).catch(() => {});
    (async () => {
      while (isActive) {
        if (!document.hidden) await refreshDraft();
        if (isActive) await sleep(POLL_MILLISECONDS);
      }
      // A poll that was in flight at unmount may have opened the draft or renewed its pause.
      closeDraft();
    })();
    return () => {
      isActive = false;
      closeDraft();
    };
  }, []);

  return { draft, updateDraft, connectionError, wasReopened };
}
