// Streamlit sends a text area's words only when it loses focus, so a reload would lose them. Send them as they are typed.
if (!window.keptBoxes) {
  window.keptBoxes = true;
  let box, timer, since;
  const send = () => {
    clearTimeout(timer);
    box?.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", ctrlKey: true, bubbles: true }));
    box = undefined;
  };
  document.addEventListener("input", ({ target, isComposing }) => {
    if (isComposing || !target.matches('[class*="st-key-kept-"] textarea')) return;
    if (!box) since = Date.now();
    box = target;
    clearTimeout(timer);
    // After a pause, and every two seconds for someone who never pauses.
    timer = setTimeout(send, Date.now() - since > 2000 ? 0 : 250);
  });
  document.addEventListener("focusout", () => (box = undefined));
  window.addEventListener("beforeunload", send);
}
