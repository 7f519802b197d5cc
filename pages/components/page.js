// Scrolls each long text to its first highlight, once: evidence may be an hour into a transcript.
window.evidenceScroller ??= new MutationObserver(() => {
  for (const box of document.querySelectorAll(".jb-scroll:not([data-scrolled])")) {
    const mark = box.querySelector("mark");
    if (mark) box.scrollTop = mark.offsetTop - box.clientHeight / 3;
    box.dataset.scrolled = "";
  }
});
window.evidenceScroller.observe(document.body, { childList: true, subtree: true });

// On Spot-check, a field lets go once it is filled. Otherwise the key that fails a check is typed into it, unnoticed.
// A note keeps hold through Enter, since its next sentence would be taken for shortcuts.
window.leaveField ??= ({ type, key, target }) => {
  const entered = key === "Enter" && !target.closest('[class*="st-key-note-"]');
  const chosen = type === "pointerup" && target.closest('[role="option"]');
  if ((entered || chosen || key === "Escape") && location.pathname.endsWith("/spot_check")) {
    setTimeout(() => document.activeElement.matches("input") && document.activeElement.blur(), 100);
  }
};
for (const kind of ["keyup", "pointerup"]) document.addEventListener(kind, window.leaveField, true);
