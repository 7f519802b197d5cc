// The reviewer's keys and unsaved marks. The server hears of them in messages: see view.py.

const ANSWERS = { Failed: "failed", "Cannot tell": "could_not_tell", "Does not apply": "not_applicable" };
const KEYS = { " ": "read", m: "mark", o: "mark", Delete: "unmark", Backspace: "unmark", s: "save", k: "skip", n: "next" };
const HELP = "↑ ↓ statement · ← → transcript or report · L next lit line · M mark it · Delete unmark";
const placeOf = (mark) => `${mark.source} ${mark.start} ${mark.end}`;

class Reader {
  constructor(parent) {
    this.root = parent.appendChild(element("div", "jb-reader"));
    this.root.onclick = (event) => this.clicked(event);
    this.root.oninput = ({ target }) => target.matches(".jb-note") && this.change({ note: target.value }, 700);
  }

  all = (selector) => [...this.root.querySelectorAll(selector)];
  say = (words) => (this.root.querySelector(".jb-hint").textContent = words);
  isChanged = () => this.draft.marks.length > 0 || this.draft.note.trim() !== "";
  unread = () => this.all("[data-section]").filter((one) => !this.draft.read.includes(one.dataset.section));

  update(data, post) {
    const before = this.data;
    Object.assign(this, { data, post });
    if (data.handled === this.waiting) this.waiting = null;
    const isNew = data.draft.id !== this.draft?.id;
    if (isNew) Object.assign(this, { draft: structuredClone(data.draft), waiting: null, since: Date.now() });
    if (isNew || data.html !== before.html) {
      const questions = this.all(".jb-question").map((one) => one.dataset.cell);
      const passed = questions.slice(0, questions.indexOf(this.cursor?.stop?.dataset.cell) + 1);
      this.root.innerHTML = data.html;
      for (const note of this.all(".jb-note")) note.value = this.draft.note;
      const open = this.all(".jb-question").find((one) => !passed.includes(one.dataset.cell));
      this.cursor = new Cursor(this.root);
      this.cursor.go(open ?? this.all(".jb-question")[0] ?? this.cursor.stops("report")[0]);
    }
    this.paint();
  }

  paint() {
    const { marks, read } = this.draft;
    const names = Object.fromEntries(this.data.checks.map((check) => [check.id, check.name]));
    for (const section of this.all("[data-section]")) {
      const chips = marks.filter((mark) => mark.section === section.dataset.section).map((mark) => {
        const answer = Object.keys(ANSWERS).find((label) => ANSWERS[label] === mark.answer);
        const words = `${answer}: ${names[mark.check] ?? mark.check}${mark.source === "transcript" ? " (a line)" : ""} ✕`;
        const chip = element("button", mark.answer === "failed" ? "jb-bad" : "jb-warn", words);
        return Object.assign(chip, { title: "Remove this mark", onclick: () => this.drop((one) => one === mark) });
      });
      section.querySelector(".jb-marks").replaceChildren(...chips);
      section.classList.toggle("jb-read", read.includes(section.dataset.section));
    }
    for (const stop of this.all("[data-place]")) {
      stop.classList.toggle("jb-marked", marks.some((mark) => this.isOn(mark, stop)));
    }
    const [save] = this.all('[data-do="save"]');
    const ready = this.data.shown.blind ? !this.unread().length : this.isChanged();
    if (save) save.firstChild.data = marks.length ? `Save ${marks.length} mark${marks.length > 1 ? "s" : ""}` : this.data.shown.blind ? "Save: nothing is wrong" : "Save";
    save?.classList.toggle("jb-ready", ready);
    this.root.ariaBusy = Boolean(this.waiting);
    const unmatched = this.cursor.stop?.dataset.lines === "";
    this.say(this.waiting ? "Waiting for the console…" : unmatched ? "No line of the transcript shares this statement's words. It may be put differently, or invented." : HELP);
  }

  isOn(mark, stop) {
    if (placeOf(mark) !== stop.dataset.place) return false;
    const section = this.root.querySelector(`[data-section="${mark.section}"]`);
    return section?.contains(stop) || section?.dataset.transcript === stop.closest(".jb-turn")?.dataset.transcript;
  }

  // The console keeps the draft too, so that a reload or a dropped tunnel loses nothing.
  change(changes, delay = 0) {
    Object.assign(this.draft, changes);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.send("keep"), delay);
    this.paint();
  }

  add = (mark) => this.change({ marks: [...this.draft.marks, mark] });
  drop = (unwanted) => this.waiting || this.change({ marks: this.draft.marks.filter((mark) => !unwanted(mark)) });

  send(action, details = {}) {
    clearTimeout(this.timer);
    const id = crypto.randomUUID();
    const draft = { ...this.draft, seconds: this.draft.seconds + Math.round((Date.now() - this.since) / 1000) };
    this.post("message", { id, do: action, shown: this.data.shown, draft, ...details });
    if (action === "keep") return;
    this.waiting = id;
    this.paint();
  }

  pressed(event) {
    const { key, target } = event;
    if (target.matches(".jb-note") && key === "Escape") target.blur();
    const isTaken = target.matches("input, textarea, [role=option]") || document.querySelector("dialog[open], [role=dialog]");
    if (isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
    if (key === " " && target.matches("button, summary") && target.matches(":focus-visible")) return;
    const name = key.length === 1 ? key.toLowerCase() : key;
    const moves = {
      ArrowDown: () => this.down(event.repeat),
      ArrowUp: () => this.cursor.step(-1),
      ArrowLeft: () => this.cursor.cross("transcript"),
      ArrowRight: () => this.cursor.cross("report"),
      l: () => this.cursor.nextLit(),
      t: () => this.all(".jb-note")[0]?.focus(),
    };
    const choice = this.cursor.stop?.querySelectorAll('[data-do="answer"]')[Number(key) - 1];
    if (!(name in moves || name in KEYS || choice) || (event.shiftKey && key.length === 1)) return;
    event.preventDefault();
    if (name in moves) {
      moves[name]();
      this.paint();
    } else if (!event.repeat) {
      // A key that is held down decides nothing.
      this.act(choice ? "answer" : KEYS[name], choice);
    }
  }

  // Stepping through every statement of a section, a press at a time, counts as reading it.
  down(isHeld) {
    const { section, pane } = this.cursor;
    const isLast = this.cursor.stop === [...section.querySelectorAll(".jb-stop")].at(-1);
    if (pane === "report" && isLast && !isHeld) this.tickRead(section);
    this.cursor.step(1);
  }

  tickRead({ dataset }) {
    if (this.data.shown.blind && dataset.section) this.draft.read = [...new Set([...this.draft.read, dataset.section])];
  }

  clicked({ target, detail }) {
    const button = target.closest("[data-do]");
    const stop = target.closest(".jb-stop");
    if (stop !== this.cursor.stop) this.cursor.go(stop);
    this.paint();
    // The second half of a double click would land on whatever has taken the button's place.
    if (button && detail < 2) this.act(button.dataset.do, button);
    if (detail) button?.blur();
  }

  act(action, button) {
    const { blind, reviewer, queue } = this.data.shown;
    const { section, stop } = this.cursor;
    if (this.waiting) return;
    if (action === "read") {
      if (!button && this.cursor.pageOn()) return;
      this.tickRead(section);
      const next = blind ? this.unread()[0] : section.nextElementSibling;
      this.cursor.go(next?.querySelector(".jb-stop"));
      this.paint();
    } else if (action === "skip" || action === "next") {
      if (queue === null || blind !== (action === "skip")) return;
      if (blind || !this.isChanged()) this.send("next");
      else this.say("Save your marks and note first, or remove them.");
    } else if (!reviewer) this.say("Enter your name first.");
    else if (action === "mark") this.mark(stop, section);
    else if (action === "unmark") this.drop((mark) => (stop.dataset.place ? this.isOn(mark, stop) : !mark.source && mark.section === section.dataset.section));
    else if (action === "tick") this.add({ section: section.dataset.section, check: button.dataset.check, answer: button.dataset.answer });
    else if (action === "answer") this.send("answer", { cell: stop.dataset.cell, choice: button.dataset.choice });
    else if (blind && this.unread().length) {
      this.say(`Not saved. Still to read: ${this.unread().map((one) => one.dataset.name).join(", ")}. Space ticks a section off.`);
    } else if (blind || this.isChanged()) this.send("save");
  }

  mark(stop, section) {
    const [source, start, end] = stop.dataset.place?.split(" ") ?? [];
    const place = source ? { source, start: +start, end: +end } : {};
    const add = (where, check, answer) => this.add({ section: where.dataset.section, check: check.id, answer, ...place });
    const checks = this.data.checks.map((one) => ({ ...one, about: one.dimension + (one.critical ? " · critical" : "") }));
    if (source !== "transcript") {
      if (!section.dataset.section) return this.say("This text is gone, so it cannot be marked.");
      const quoted = source ? stop.textContent : `${section.dataset.name}, as a whole`;
      return pick(this.root, "Which check does it fail?", quoted, checks, ANSWERS, (check, answer) => add(section, check, answer));
    }
    const written = this.all(`[data-section][data-transcript="${stop.parentElement.dataset.transcript}"]`);
    const omissions = checks.filter((one) => one.needs_transcript).sort((a, b) => b.whole_report - a.whole_report);
    const { Failed, "Cannot tell": unsure } = ANSWERS;
    pick(this.root, "This line was left out. Which check fails?", stop.textContent, omissions, { Failed, "Cannot tell": unsure }, (check, answer) => {
      // What the whole report lacks is charged where the judge would charge it.
      const charged = written.filter((one) => !check.whole_report || "wholeReport" in one.dataset);
      if (charged.length === 1) return add(charged[0], check, answer);
      const sections = (charged.length ? charged : written).map((one) => ({ name: one.dataset.name, about: "", text: "", one }));
      pick(this.root, "Which section should hold it?", stop.textContent, sections, { Choose: answer }, ({ one }) => add(one, check, answer));
    });
  }
}

// Streamlit calls this again whenever the data changes.
export default function ({ parentElement, data, setStateValue }) {
  if (!parentElement.reader?.root.isConnected) parentElement.reader = new Reader(parentElement);
  const { reader } = parentElement;
  reader.update(data, setStateValue);
  document.removeEventListener("keydown", window.readerKeys, true);
  window.readerKeys = (event) => reader.root.isConnected && reader.pressed(event);
  document.addEventListener("keydown", window.readerKeys, true);
}
