// Where the reviewer is: one stop in the report or in the transcript, and the lines that bear on it.

class Cursor {
  constructor(root) {
    this.root = root;
    this.last = {};
  }

  get pane() {
    return this.stop?.closest("[data-pane]").dataset.pane;
  }

  // The section stays chosen while the cursor is in the transcript.
  get section() {
    return this.last.report?.closest(".jb-section");
  }

  stops(pane = this.pane) {
    return [...this.root.querySelectorAll(`[data-pane="${pane}"] .jb-stop`)];
  }

  go(stop) {
    if (!stop) return;
    this.stop?.removeAttribute("aria-current");
    this.stop = stop;
    this.last[this.pane] = stop;
    stop.ariaCurrent = "true";
    if (this.pane === "report") this.light(stop);
    // A finding is shown beneath the end of the text that it is about.
    reveal(stop.matches(".jb-heading") ? this.section : stop, stop.matches(".jb-card") ? 130 : 8);
  }

  step(by) {
    const stops = this.stops();
    this.go(stops[stops.indexOf(this.stop) + by]);
  }

  cross(pane) {
    this.go(this.last[pane] ?? this.stops(pane)[0]);
  }

  // Scrolls on if the end of the section is not in view yet, and says whether it did.
  pageOn() {
    const pane = this.section.parentElement;
    const hidden = this.section.getBoundingClientRect().bottom - pane.getBoundingClientRect().bottom;
    if (hidden > 12) pane.scrollTop += Math.min(hidden, 0.8 * pane.clientHeight);
    return hidden > 12;
  }

  // Goes to the next of the lines that bear on the chosen statement.
  nextLit() {
    const lit = [...this.root.querySelectorAll(".jb-lit")];
    this.go(lit[(lit.indexOf(this.stop) + 1) % lit.length]);
  }

  // A section's heading lights the lines of all its statements.
  light(stop) {
    const holders = stop.matches(".jb-heading") ? this.section.querySelectorAll("span[data-lines]") : [stop];
    const ids = [...holders].flatMap((one) => one.dataset.lines?.split(" ") ?? []);
    const lines = ids.filter(Boolean).map((id) => document.getElementById(id));
    for (const line of this.root.querySelectorAll(".jb-lit")) line.classList.remove("jb-lit");
    for (const line of lines) line.classList.add("jb-lit");
    if (lines.length) reveal((this.last.transcript = lines[0]));
  }
}

// Scrolls only the pane, and only if it must, so that the text does not jump about while it is read.
function reveal(target, leastAbove = 8) {
  const pane = target.closest("[data-pane]");
  const [inner, outer] = [target.getBoundingClientRect(), pane.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - Math.max(leastAbove, (outer.height - inner.height) / 3);
  }
}
