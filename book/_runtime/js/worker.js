// The page's Python. Requests are answered in order; widget messages go out as they are made.
const here = (name) => new URL(name, import.meta.url).href;
const fail = (error) => postMessage({ fatal: error.message ?? String(error) });

// Pyodide waits for ever, in silence, for a file that is missing or has the wrong content type.
const plainFetch = fetch;
globalThis.fetch = async (url) => {
  const response = await plainFetch(url).catch(() => null);
  if (response?.ok) return response;
  const name = String(url).split("/").pop();
  fail(`${name} could not be loaded${response ? ` (HTTP ${response.status})` : ""}`);
  return new Promise(() => {});
};
WebAssembly.instantiateStreaming = async (response, imports) =>
  WebAssembly.instantiate(await (await response).arrayBuffer(), imports).catch((error) => {
    fail(error);
    throw error;
  });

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
  const memory = snapshot();
  const files = fetch(here("python.json")).then((response) => response.json());
  const { boot } = await import("./boot.js");
  const pyodide = await boot(files, { indexURL: here("."), _loadSnapshot: await memory });
  const bridge = pyodide.pyimport("lpai_bridge");
  bridge.connect((message) => postMessage({ message }));
  return (request, buffers) => bridge.handle(JSON.stringify(request), pyodide.toPy(buffers));
}

const started = start();
started.catch(fail);
onmessage = ({ data: { request, buffers } }) =>
  started.then((handle) => postMessage({ reply: handle(request, buffers) })).catch(fail);
