// The dialogs by name. Each receives `state`, `page`, `actions` and `onClose`, besides the props it was opened with.

import { CalibrationDialog } from "../calibration/dialog.js";
import { MatchCodeDialog } from "./code.js";
import { MatchCorrectionDialog } from "./correction.js";
import { LiveMarkingDialog } from "./marking.js";
import { MenuDialog, SourceDialog } from "./menu.js";
import { PhotoDialog, VerdictDialog } from "./photo.js";
import { BoxColorsDialog, HintDialog, NewMatchDialog, RevealDialog } from "./requests.js";
import { CallLogDialog, ReviewDialog } from "./review.js";
import { RulebookDialog, SettingsDialog } from "./settings.js";
import { SharingDialog } from "./sharing.js";

export const DIALOGS = {
  boxColors: BoxColorsDialog,
  calibration: CalibrationDialog,
  callLog: CallLogDialog,
  code: MatchCodeDialog,
  correction: MatchCorrectionDialog,
  hint: HintDialog,
  marking: LiveMarkingDialog,
  menu: MenuDialog,
  newMatch: NewMatchDialog,
  photo: PhotoDialog,
  reveal: RevealDialog,
  review: ReviewDialog,
  rulebook: RulebookDialog,
  settings: SettingsDialog,
  sharing: SharingDialog,
  source: SourceDialog,
  verdict: VerdictDialog,
};
