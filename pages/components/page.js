// Scrolls each long text to its first highlight, once: evidence may be an hour into a transcript.
window.evidenceScroller ??= new MutationObserver(() => {
  for (const box of document.querySelectorAll(".jb-scroll:not([data-scrolled])")) {
    const mark = box.querySelector("mark");
    if (mark) box.scrollTop = mark.offsetTop - box.clientHeight / 3;
    box.dataset.scrolled = "";
  }
  // A page that is waiting for the reviewer's name puts the caret there.
  const [asking, name] = [".jb-asking:not([data-asked])", ".st-key-person input"].map((one) => document.querySelector(one));
  if (asking && name) {
    asking.dataset.asked = "";
    name.focus();
  }
});
window.evidenceScroller.observe(document.body, { childList: true, subtree: true });

// Where keys mark and save, a field lets go once it is filled. Otherwise those keys are typed into it, unnoticed.
// The reader's own fields are left alone: a note's next sentence would be taken for shortcuts.
window.leaveField ??= ({ type, key, target }) => {
  const chosen = type === "pointerup" && target.closest('[role="option"]');
  if ((key === "Enter" || key === "Escape" || chosen) && /\/(spot_check|patient)$/.test(location.pathname)) {
    setTimeout(() => document.activeElement.matches("input:not(.jb-reader *)") && document.activeElement.blur(), 100);
  }
};
for (const kind of ["keyup", "pointerup"]) document.addEventListener(kind, window.leaveField, true);

// The / key goes to the field that finds a patient.
window.findPatient ??= (event) => {
  const field = document.querySelector(".st-key-patient_id input");
  if (event.key === "/" && field && !event.target.matches("input, textarea")) {
    event.preventDefault();
    field.focus();
  }
};
document.addEventListener("keydown", window.findPatient);
