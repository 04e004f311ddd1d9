// Run by Node when the book is built. Saves the memory of a Python that has done its imports.
import { readFileSync, writeFileSync } from "node:fs";
import { boot } from "./boot.js";

const read = (name) => readFileSync(new URL(name, import.meta.url), "utf8");

let faults;
try {
  const pyodide = await boot(JSON.parse(read("python.json")), {
    indexURL: import.meta.dirname,
    _makeSnapshot: true,
  });
  const cells = JSON.stringify(read("cells.json"));
  faults = pyodide.runPython(`import lpai_bridge; lpai_bridge.warm_up(${cells})`);
  writeFileSync(new URL("snapshot.bin", import.meta.url), pyodide.makeMemorySnapshot());
} catch (error) {
  faults = error.message; // Node itself would print a megabyte of Pyodide's source
}
if (faults) {
  console.error(faults);
  process.exitCode = 1;
}
