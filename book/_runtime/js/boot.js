// Starts Pyodide with lpaikit in it: in Node for the snapshot, and in the page's worker.
import createModule from "./pyodide.asm.js";
import { loadPyodide } from "./pyodide.js";

const SITE_PACKAGES = "/book";

export async function boot(files, options) {
  const pyodide = await loadPyodide({
    async createPyodideModule(settings) {
      const module = await createModule(settings);
      // Pyodide does not make room for a snapshot that is larger than its first memory.
      const needed = options._loadSnapshot?.byteLength;
      if (needed > module.HEAP8.length) module.growMemory(needed);
      return module;
    },
    // lpaikit finds a team's lpaikit.toml in the working folder, which is HOME.
    env: { HOME: SITE_PACKAGES, PYTHONDONTWRITEBYTECODE: "1" },
    _sysExecutable: "python",
    ...options,
  });
  // A snapshot holds memory and no files, so they are written at every start.
  for (const [name, text] of Object.entries(await files)) {
    const path = `${SITE_PACKAGES}/${name}`;
    pyodide.FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    pyodide.FS.writeFile(path, text);
  }
  return pyodide;
}
