// The page's Python. Requests are answered in order; widget messages go out as they are made.
const here = (name) => new URL(name, import.meta.url).href;
const fail = (error, suspects = []) => postMessage({ fatal: error.message, suspects });
const never = new Promise(() => {}); // after a failure, the page ends this worker

// How each file begins. A proxy's sign-in page does not.
const SIGNATURES = {
  "pyodide.asm.wasm": "\0asm",
  "python_stdlib.zip": "PK",
  "python.json": "{",
  "pyodide-lock.json": "{",
};
const SCRIPTS = ["boot.js", "pyodide.js", "pyodide.asm.js"];

// The page gives up on a download when these reports stop.
const awaited = new Set();
let reportedAt = 0;
function report() {
  reportedAt = performance.now();
  postMessage({ awaited: [...awaited] });
}

async function watched(name, work) {
  awaited.add(name);
  report();
  try {
    return await work();
  } finally {
    awaited.delete(name);
    report();
  }
}

const plainFetch = fetch;
async function open(name) {
  const response = await plainFetch(here(name));
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const transform = (chunk, stream) => {
    if (performance.now() - reportedAt > 1000) report();
    stream.enqueue(chunk);
  };
  return response.body.pipeThrough(new TransformStream({ transform }));
}

async function download(name) {
  try {
    const bytes = await watched(name, async () => new Response(await open(name)).arrayBuffer());
    const beginning = new TextDecoder().decode(bytes.slice(0, 4));
    if (!beginning.startsWith(SIGNATURES[name])) throw new Error("it is damaged");
    return bytes;
  } catch (error) {
    fail(new Error(`${name} could not be loaded (${error.message})`), [name]);
    return never;
  }
}

// Without its snapshot Python still starts, only more slowly.
async function unpackSnapshot() {
  const unpack = async () => {
    const packed = await open("snapshot.bin");
    return new Response(packed.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  };
  return watched("snapshot.bin", unpack).catch(() => undefined);
}

async function importBoot() {
  try {
    return await watched("Python's scripts", () => import("./boot.js"));
  } catch (error) {
    fail(error, SCRIPTS);
    return never;
  }
}

// Pyodide would ask for its files only once the snapshot is unpacked, and would wait for ever, in
// silence, for one that is missing or has the wrong content type. So they are fetched here.
async function startPython() {
  const snapshot = unpackSnapshot();
  const downloads = new Map(Object.keys(SIGNATURES).map((name) => [here(name), download(name)]));
  globalThis.fetch = async (url) => new Response(await downloads.get(String(url)));
  const wasm = downloads.get(here("pyodide.asm.wasm")).then(WebAssembly.compile);
  wasm.catch(fail);
  const files = fetch(here("python.json")).then((response) => response.json());
  const { start } = await importBoot();
  const post = (message) => postMessage({ message });
  const ask = await start({ files, wasm, post, snapshot: await snapshot, indexURL: here(".") });
  downloads.clear();
  return ask;
}

const started = startPython();
started.catch(fail);
onmessage = ({ data: { request, buffers } }) =>
  started.then((ask) => postMessage({ reply: ask(request, buffers) })).catch(fail);
