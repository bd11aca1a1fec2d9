// Copies of users' files, which are too large for sessionStorage. Each belongs to one tab.

const LIFETIME_MS = 7 * 24 * 60 * 60 * 1000;
const [FILES, DATES] = ["files", "dates"];

async function transact(work) {
  const opening = indexedDB.open("mlr-lab");
  opening.onupgradeneeded = () => [FILES, DATES].map((n) => opening.result.createObjectStore(n));
  await new Promise((resolve, reject) => {
    [opening.onsuccess, opening.onerror] = [resolve, () => reject(opening.error)];
  });
  const transaction = opening.result.transaction([FILES, DATES], "readwrite");
  const request = work(transaction.objectStore(FILES), transaction.objectStore(DATES));
  opening.result.close();
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

export const load = (tab, digest) => transact((files) => files.get([tab, digest]));

export const save = (tab, digest, file) =>
  transact((files, dates) => {
    files.put(file, [tab, digest]);
    dates.put(Date.now(), [tab, digest]);
  });

/** Marks the tab's copy as in use, and deletes its others and any that have expired. */
export async function tidy(tab, digest) {
  let hasDeleted = false;
  await transact((files, dates) => {
    dates.openCursor().onsuccess = ({ target: { result: entry } }) => {
      if (!entry) return;
      const [owner, content] = entry.key;
      if (owner === tab && content === digest) entry.update(Date.now());
      else if (owner === tab || Date.now() - entry.value > LIFETIME_MS) {
        files.delete(entry.key);
        entry.delete();
        hasDeleted = true;
      }
      entry.continue();
    };
  });
  return hasDeleted;
}
