// What ipywidgets' own markup lacks on a static site.

// Sliders, radio groups and unlabelled fields have no name that a screen reader could say.
export function nameControl(view) {
  const name = () => {
    const [description, ...others] = ["description", "tooltip", "placeholder"].map((key) =>
      view.model.get(key)?.replaceAll("\u200b", "").trim(),
    );
    const label = description || others.find(Boolean);
    if (!label || view.model.has("children") || view.model.get("_view_name") === "HTMLView") return;
    const all = (selector) => view.el.querySelectorAll(selector);
    for (const group of all(".widget-radio-box")) group.role = "radiogroup";
    if (view.buttongroup) view.buttongroup.role = "group";
    for (const readout of all(".widget-readout")) {
      readout.role = "textbox";
      readout.ariaLabel = `${label}, typed`;
    }
    const named = "[role=slider], [role$=group], select, textarea, input:not([type=radio])";
    for (const control of all(named)) control.ariaLabel = label;
  };
  const state = () => {
    const read = view.el.querySelector(".widget-readout")?.textContent;
    // A selection slider's position is an index, which says nothing.
    if (read) view.el.querySelector("[role=slider]")?.setAttribute("aria-valuetext", read);
    const toggles = view.el.matches(".widget-toggle-button") ? [view.el] : view.buttongroup?.children;
    for (const toggle of toggles ?? []) toggle.ariaPressed = toggle.matches(".mod-active");
  };
  const update = () => (name(), state());
  update();
  view.listenTo(view.model, "change", () => queueMicrotask(update));
}

// The view would read the whole file into memory before Python could see its size.
export function limitUpload(view, limit, refuse) {
  const megabytes = (bytes) => `${Math.ceil(bytes / 1e5) / 10} MB`;
  const check = (event) => {
    const file = [...view.fileInput.files].find(({ size }) => size > limit);
    if (!file) return;
    event.stopImmediatePropagation();
    refuse(
      `${file.name} is ${megabytes(file.size)}, over this page's limit of ${megabytes(limit)}, ` +
        "and was not read. Paste the lines around the failure, or run: lpaikit diagnose FILE",
    );
  };
  view.fileInput?.addEventListener("change", check, { capture: true });
}

// A browser's spelling checker may send the text to its maker, and a log is full of odd words.
export function keepTextPrivate(view) {
  if (view.textbox) view.textbox.spellcheck = false;
}

// An accordion's headings answer only to the mouse.
export function openFoldsToKeyboard(element) {
  for (const heading of element.querySelectorAll(".jupyter-widget-Collapse-header:not([role])")) {
    Object.assign(heading, { role: "button", tabIndex: 0 });
    heading.onkeydown = (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      heading.click();
    };
    const fold = heading.parentElement;
    const tell = () => (heading.ariaExpanded = fold.matches(".jupyter-widget-Collapse-open"));
    new MutationObserver(tell).observe(fold, { attributeFilter: ["class"] });
    tell();
  }
}

// Links in a widget are written for JupyterLab, where pages end in .md and .ipynb.
export function linkToPages(element) {
  for (const link of element.querySelectorAll("a[href]")) {
    const href = link.getAttribute("href");
    link.setAttribute("href", href.replace(/^([^:#]*)\.(md|ipynb)(?=#|$)/, "$1.html"));
  }
}
