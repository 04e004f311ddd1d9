// The page's Python. Requests are answered in order; widget messages go out as they are made.
const here = (name) => new URL(name, import.meta.url).href;
const fail = (error) => postMessage({ fatal: error.message ?? String(error) });

// Pyodide would ask for its files only once the snapshot is unpacked, and would wait for ever, in
// silence, for one that is missing or has the wrong content type. So they are fetched here.
const plainFetch = fetch;
const memory = snapshot();
const downloads = new Map();
for (const name of ["pyodide.asm.wasm", "python_stdlib.zip", "python.json", "pyodide-lock.json"]) {
  downloads.set(here(name), download(name));
}
globalThis.fetch = async (url) => new Response(await downloads.get(String(url)));
const compiled = downloads.get(here("pyodide.asm.wasm")).then(WebAssembly.compile);
compiled.catch(fail);
WebAssembly.instantiateStreaming = async (_, imports) => {
  const module = await compiled;
  return { module, instance: await WebAssembly.instantiate(module, imports) };
};

async function download(name) {
  try {
    const response = await plainFetch(here(name));
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    return await response.arrayBuffer();
  } catch (error) {
    fail(`${name} could not be loaded (${error.message})`);
    return new Promise(() => {}); // the page ends this worker
  }
}

// Without its snapshot Python still starts, only more slowly.
async function snapshot() {
  try {
    const { body } = await plainFetch(here("snapshot.bin"));
    return await new Response(body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  } catch {
    return undefined;
  }
}

async function start() {
  const files = fetch(here("python.json")).then((response) => response.json());
  const { boot } = await import("./boot.js");
  const pyodide = await boot(files, { indexURL: here("."), _loadSnapshot: await memory });
  downloads.clear();
  const bridge = pyodide.pyimport("lpai_bridge");
  bridge.connect((message) => postMessage({ message }));
  return (request, buffers) => bridge.handle(JSON.stringify(request), pyodide.toPy(buffers));
}

const started = start();
started.catch(fail);
onmessage = ({ data: { request, buffers } }) =>
  started.then((handle) => postMessage({ reply: handle(request, buffers) })).catch(fail);
