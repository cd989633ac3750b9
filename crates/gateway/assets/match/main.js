// The scripts of a match's page. They run after the site's own, which show the visitor's part of the page.
import { onUpdate } from "../live.js";
import "../play.js";
import { showChoices } from "./board.js";
import { restoreDraft } from "./drafts.js";
import { resumeHiddenPlan, showHiddenPlan } from "./hidden-moves.js";
import { playNextMove } from "./next-move.js";
import { showRanges } from "./ranges.js";
import { keepMoveInView } from "./replay.js";
import { showSecrets } from "./secrets.js";

// In this order, since the visitor's hand decides which moves the others may offer.
[showHiddenPlan, showSecrets, showRanges, showChoices, playNextMove, keepMoveInView, restoreDraft].forEach(onUpdate);
resumeHiddenPlan();
