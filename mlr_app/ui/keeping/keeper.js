// Keeps this tab's choices in sessionStorage and its file in IndexedDB, for the next session.

import * as copies from "./copies.js";

const KEY = "mlr-lab";
const TRANSFER = new URL("file", import.meta.url);
const YEAR_SECONDS = 365 * 24 * 60 * 60;

const pairs = () => location.search.slice(1).split("&");
const isStreamlits = (pair) => /^embed(_options)?=/.test(pair);

let latest; // what Streamlit last rendered with
let offeredTo; // the session that has been sent what was kept
let failedFor; // the digest of a file that could not be kept
let copying = Promise.resolve();

// A duplicated tab shares its original's copy, and makes it again if the other deletes it.
const siblings = new BroadcastChannel(KEY);
siblings.onmessage = () => kept()?.secret === latest.data.secret && copyFile();

// Streamlit reconnects in silence, perhaps to an empty session, which the next click would find.
const app = document.querySelector(".stApp");
new MutationObserver(() => {
  if (app.dataset.testConnectionState !== "CONNECTED") return;
  offeredTo = undefined;
  latest.setTriggerValue("reconnected", true);
}).observe(app, { attributeFilter: ["data-test-connection-state"] });

export default function render(component) {
  latest = component;
  const { data } = component;
  const work = kept();
  const isStranger = work && work.secret !== data.secret;
  if (data.isWaiting || (isStranger && !data.hasAnswered)) offer(work, data.secret);
  else keep(work, data);
}

function kept() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null; // storage is switched off, which `keep` reports
  }
}

async function offer(work, secret) {
  if (offeredTo === secret) return;
  offeredTo = secret;
  try {
    const body = work?.digest && (await copies.load(work.tab, work.digest));
    if (body) await fetch(TRANSFER, { method: "PUT", headers: { "X-Tab": secret }, body });
  } catch {
    // The session finds that the file is missing, and says so.
  }
  const query = pairs().filter((pair) => !isStreamlits(pair));
  latest.setTriggerValue("found", { state: work?.state ?? null, query: query.join("&") });
}

function keep(work, { secret, state, digest, query, cookie }) {
  showLink(query);
  if (state || work) {
    document.cookie = `${cookie}=1; max-age=${YEAR_SECONDS}; path=/; samesite=strict`;
    const tab = work?.tab ?? crypto.getRandomValues(new Uint32Array(4)).join("-");
    try {
      sessionStorage.setItem(KEY, JSON.stringify({ tab, secret, state, digest }));
    } catch {
      return fail(work);
    }
  }
  copyFile();
}

/** Streamlit's own way would add an entry to the browser's history for every change. */
function showLink(query) {
  const address = new URL(location);
  address.search = [query, ...pairs().filter(isStreamlits)].filter(Boolean).join("&");
  if (address.href !== location.href) history.replaceState(history.state, "", address);
}

function copyFile() {
  copying = copying
    .then(async () => {
      const [{ secret, digest, hasFile }, work] = [latest.data, kept()];
      if (work && work.secret !== secret) return;
      if (await copies.tidy(work?.tab, digest)) siblings.postMessage("deleted");
      if (!hasFile || failedFor === digest || (await copies.load(work.tab, digest))) return;
      const headers = { "X-Tab": secret, "X-Digest": digest };
      const response = await fetch(TRANSFER, { headers }).catch(() => null); // the next run retries
      if (response?.ok) await copies.save(work.tab, digest, await response.blob());
    })
    .catch(() => latest.data.hasFile && fail());
}

/** Older choices must not come back in place of those that could not be kept. */
function fail(outdated) {
  if (outdated) sessionStorage.setItem(KEY, JSON.stringify({ ...outdated, state: "lost" }));
  if (failedFor !== latest.data.digest) latest.setTriggerValue("failed", true);
  failedFor = latest.data.digest;
}
