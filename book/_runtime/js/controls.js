// What ipywidgets' own markup lacks on a static site.

// Sliders and unlabelled fields have no name that a screen reader could say.
export function nameControl(view) {
  const control = view.el.querySelector("[role=slider]") ?? view.textbox;
  if (!control || view.model.has("children")) return;
  const names = ["description", "tooltip", "placeholder"].map((key) => view.model.get(key));
  control.ariaLabel = names.find(Boolean);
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

// Links in a widget are written for JupyterLab, where pages end in .md and .ipynb.
export function linkToPages(element) {
  for (const link of element.querySelectorAll("a[href]")) {
    const href = link.getAttribute("href");
    link.setAttribute("href", href.replace(/^([^:#]*)\.(md|ipynb)(?=#|$)/, "$1.html"));
  }
}
