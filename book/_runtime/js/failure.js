// Saying why a file did not load, and offering to try again. The page's inline guard.js does the work.
export const { PATIENCE_MS, offerRetry, stalled, whyNot } = globalThis.lpaiGuard;

// As import(), but an error says why. A browser remembers a failed import, so `retry` reloads.
export async function importScript(name) {
  const url = new URL(name, import.meta.url);
  const failure = (reason) => Object.assign(new Error(reason), { retry: () => location.reload() });
  return new Promise((resolve, reject) => {
    setTimeout(() => reject(failure(stalled(name))), PATIENCE_MS);
    import(url).then(resolve, async () => reject(failure(await globalThis.lpaiGuard.whyNoScript(url))));
  });
}
