// Turns each exercise into an editor. Python starts at the first edit or Check.
import { load, save } from "./progress.js";
import { python, restart, STOPPED } from "./python.js";

const UNSAVED = "This browser cannot save this exercise, so copy your work before you leave.";

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

class Exercise {
  #running = false;

  constructor(element) {
    ({ exercise: this.id, source: this.starter } = element.dataset);
    const saved = load(this.id);
    const name = `exercise-${this.id}`;
    const button = (label, onclick) => make("button", { type: "button", onclick }, label);
    this.editor = make("textarea", {
      id: name,
      value: typeof saved?.source === "string" ? saved.source : this.starter,
      wrap: "off",
      spellcheck: false,
      autocapitalize: "off",
      autocomplete: "off",
      oninput: () => this.#edited(),
      onkeydown: (event) => this.#key(event),
    });
    this.numbers = make("div", { className: "lpai-lines", ariaHidden: "true" });
    this.check = button("Check", () => this.#check());
    this.stop = button("Stop", () => this.#running && restart());
    this.status = element.querySelector(":scope > .lpai-status");
    this.outcome = make("div", { ariaLive: "polite" });
    this.help = make("div");
    const stored = element.querySelector(".lpai-verdict");
    this.help.append(...(stored?.querySelectorAll(":scope > details") ?? []));
    const keys = make("span", {}, "Ctrl+Enter checks. Tab leaves the editor.");
    const reset = button("Reset", () => this.#reset());
    element.replaceChildren(
      make("div", { className: "lpai-bar" }, make("label", { htmlFor: name }, "Your code"), keys),
      make("div", { className: "lpai-editor" }, this.numbers, this.editor),
      make("div", { className: "lpai-actions" }, this.check, this.stop, reset, this.status),
      make("div", { className: "lpai-result" }, this.outcome, this.help),
    );
    this.#setRunning(false);
    this.#fit();
    this.#say(saved?.passed === true ? "✓ You have passed this exercise before." : "");
  }

  #say(text) {
    if (this.status.textContent !== text) this.status.textContent = text;
  }

  // aria-disabled, because a disabled button would drop the keyboard's focus.
  #setRunning(running) {
    this.#running = running;
    this.check.ariaDisabled = running;
    this.stop.ariaDisabled = !running;
  }

  #fit(faulty) {
    const lines = this.editor.value.split("\n");
    this.editor.rows = lines.length + 1;
    const number = (_, at) => make(at + 1 === faulty ? "mark" : "span", {}, at + 1);
    this.numbers.replaceChildren(...lines.map(number));
  }

  #edited() {
    this.#fit();
    const source = this.editor.value === this.starter ? undefined : this.editor.value;
    if (!save(this.id, { source })) this.#say(UNSAVED);
    if (!this.woken) this.woken = python();
  }

  // execCommand is the only way to change the text that leaves undo working.
  #type(text) {
    if (document.execCommand("insertText", false, text)) return;
    this.editor.setRangeText(text, this.editor.selectionStart, this.editor.selectionEnd, "end");
    this.#edited();
  }

  #key(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) return this.#check();
    const line = this.editor.value.slice(0, this.editor.selectionStart).split("\n").pop();
    this.#type(`\n${line.match(/^\s*/)[0]}${/^[^#]*:\s*$/.test(line) ? "    " : ""}`);
  }

  #reset() {
    if (this.editor.value === this.starter) return;
    this.editor.focus();
    this.editor.select();
    this.#type(this.starter);
    this.outcome.replaceChildren();
    this.#say("Back to the starting code. Ctrl+Z brings your version back.");
  }

  async #check() {
    if (this.#running) return;
    const source = this.editor.value;
    this.#setRunning(true);
    this.#say("Running…");
    this.outcome.replaceChildren();
    try {
      const reply = await python().ask({ type: "check", source, exercise: this.id });
      this.#show(reply, source);
      this.#say(save(this.id, reply.passed ? { passed: true } : {}) ? "" : UNSAVED);
    } catch ({ message }) {
      const stopped = message === STOPPED;
      this.#say(stopped ? "Stopped. Your code is unchanged." : `Python could not run: ${message}`);
      if (!stopped) python(); // for the page's explorers, if the reader's code crashed the old one
    } finally {
      this.#setRunning(false);
    }
  }

  #show({ printed, error, line, column, html }, source) {
    this.#fit(line);
    if (printed) this.outcome.append(make("pre", { className: "lpai-printed" }, printed));
    if (error) {
      const box = make("div", { className: "lpai-error" });
      box.append(make("p", {}, make("strong", {}, line ? `✗ Line ${line}. ` : "✗ "), error));
      const text = source.split("\n")[line - 1];
      const caret = column ? `\n${"^".padStart(column)}` : "";
      if (text) box.append(make("pre", { tabIndex: 0 }, text + caret));
      return this.outcome.append(box);
    }
    // The hints stay where they are, as open as the reader left them.
    const verdict = make("div", { innerHTML: html }).firstElementChild;
    const folded = verdict.querySelectorAll(":scope > details");
    for (const details of folded) details.remove();
    if (!this.help.children.length) this.help.append(...folded);
    this.outcome.append(verdict);
  }
}

for (const element of document.querySelectorAll(".lpai-exercise")) new Exercise(element);
