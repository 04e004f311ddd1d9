// The reader's work, kept in this browser only: one localStorage entry for each exercise.
//   key:   lpaikit:<the site's path>:exercise:<id>
//   value: {"format": 1, "source": "...", "passed": true}
// Fields that this version does not know are kept, and an entry in another format is left alone.
const FORMAT = 1;
const SITE = new URL("../../..", import.meta.url).pathname;
const key = (id) => `lpaikit:${SITE}:exercise:${id}`;

// What is saved for the exercise, or null if nothing can be read or saved.
export function load(id) {
  try {
    const entry = JSON.parse(localStorage.getItem(key(id))) ?? { format: FORMAT };
    return entry.format === FORMAT ? entry : null;
  } catch {
    return null;
  }
}

// Returns whether the changes were saved.
export function save(id, changes) {
  const entry = load(id);
  try {
    if (entry) localStorage.setItem(key(id), JSON.stringify({ ...entry, ...changes }));
    return Boolean(entry);
  } catch {
    return false;
  }
}
