// What every page needs. Pages add their own modules.
import "./live.js";
import "./requests.js";
import "./overlays.js";
import "./keys.js";
import "./search.js";
import "./shell.js";
import "./times.js";
import "./transcript.js";
import "./drafts.js";
import "./attachments.js";
import "./approval.js";
import "./leaving.js";
