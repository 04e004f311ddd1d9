// Replaces each explorer's still picture with its widget, once that is ready.
import * as controls from "./controls.js";
import { onEachStart, python, STOPPED } from "./python.js";

python();
const library = import("./manager.js");
library.catch(() => {}); // reported by each explorer
if (document.readyState === "loading") {
  await new Promise((parsed) => document.addEventListener("readystatechange", parsed));
}

class Explorer {
  #view = null;

  constructor(element) {
    this.element = element;
    this.mount = element.querySelector(".lpai-mount");
    this.status = element.querySelector(":scope > .lpai-status");
    new MutationObserver(() => {
      controls.linkToPages(this.mount);
      controls.openFoldsToKeyboard(this.mount);
    }).observe(this.mount, { childList: true, subtree: true });
  }

  say(text, isFault = false) {
    this.status.textContent = text;
    this.status.classList.toggle("lpai-fault", isFault);
  }

  async start(session, managed) {
    this.#view?.remove();
    this.#view = null;
    this.element.dataset.state = "starting";
    this.say("Starting Python in your browser. Until then, this is a still picture.");
    let manager;
    const onMessage = (message) => manager.receive(message, send);
    const send = async (content, buffers) => {
      try {
        const { error } = await session.ask({ type: "comm_msg", content }, { buffers, onMessage });
        this.say(error ? `That change failed. ${error}` : "", Boolean(error));
      } catch (error) {
        this.#fail(error);
      }
    };
    try {
      manager = await managed;
      const { source } = this.element.dataset;
      const reply = await session.ask({ type: "explore", source }, { onMessage });
      if (reply.error) throw new Error(reply.error);
      this.uploadLimit = reply.uploadLimit;
      const view = await manager.show(reply.model, this.mount);
      if (session.ended) {
        view.remove();
        throw new Error(session.ended);
      }
      this.#view = view;
      this.element.dataset.state = "live";
      this.say("");
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail({ message }) {
    if (message === STOPPED) return; // the next session has already taken over
    this.element.dataset.state = "failed";
    this.say(`This is a still picture, because the live version could not run: ${message}`, true);
  }
}

const explorers = [...document.querySelectorAll(".lpai-live")].map((e) => new Explorer(e));

function mend(view) {
  controls.nameControl(view);
  controls.keepTextPrivate(view);
  view.displayed?.then(() => {
    const owner = explorers.find(({ mount }) => mount.contains(view.el));
    if (!owner || !view.fileInput) return;
    controls.limitUpload(view, owner.uploadLimit, (text) => {
      owner.say(text, true);
      owner.status.scrollIntoView({ block: "nearest" });
    });
  });
}

onEachStart((session) => {
  const managed = library.then(
    ({ Manager }) => new Manager(mend),
    () => Promise.reject(new Error("widgets.js could not be loaded")),
  );
  for (const explorer of explorers) explorer.start(session, managed);
});
