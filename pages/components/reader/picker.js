// A list to choose from by typing, with the arrows, or with the mouse. Users' text goes in as text, never as HTML.

function element(name, className, ...children) {
  const made = Object.assign(document.createElement(name), { className });
  made.append(...children);
  return made;
}

// `options` are {name, about, text, ...}. `answers` maps each button's label to its answer: Enter gives the first,
// and Shift+Enter the second. `chosen(option, answer)` is called unless the list is dismissed.
function pick(parent, title, quoted, options, answers, chosen) {
  const filter = Object.assign(element("input", ""), { placeholder: "Type to narrow the list", ariaLabel: title });
  const list = Object.assign(element("div", "jb-options"), { role: "listbox" });
  const buttons = element("div", "jb-row");
  const dialog = element("dialog", "jb-picker", element("strong", "", title));
  dialog.append(element("div", "jb-quote jb-muted", quoted), filter, list, buttons);
  let listed = [];
  let at = 0;

  const finish = (answer) => {
    if (!listed[at]) return;
    dialog.close();
    dialog.remove();
    chosen(listed[at], answer);
  };
  const move = (to) => {
    at = Math.max(0, Math.min(to, listed.length - 1));
    [...list.children].forEach((row, n) => (row.ariaSelected = n === at));
    list.children[at]?.scrollIntoView({ block: "nearest" });
  };
  const narrow = () => {
    const words = filter.value.toLowerCase().split(" ");
    const within = (...texts) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
    const named = options.filter((one) => within(one.name));
    listed = [...new Set([...named, ...options.filter((one) => within(one.name, one.about, one.text))])];
    list.replaceChildren(
      ...listed.map((one, n) => {
        const head = element("div", "", element("strong", "", one.name), element("span", "jb-muted", ` ${one.about}`));
        const row = element("div", "", head, element("div", "jb-muted", one.text));
        return Object.assign(row, { role: "option", onclick: () => move(n) });
      }),
    );
    move(0);
  };

  Object.entries(answers).forEach(([label, answer], n) => {
    const keys = ["Enter", "Shift+Enter"].slice(n, n + 1).map((key) => element("kbd", "", key));
    buttons.append(Object.assign(element("button", "", label, ...keys), { onclick: () => finish(answer) }));
  });
  buttons.append(Object.assign(element("button", "", "Cancel", element("kbd", "", "Esc")), { onclick: () => dialog.close() }));
  filter.oninput = narrow;
  dialog.onclose = () => dialog.remove();
  dialog.onkeydown = (event) => {
    event.stopPropagation();
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const entered = event.key === "Enter" && !event.target.matches("button");
    if (step || entered) event.preventDefault();
    if (step) move(at + step);
    if (entered && !event.repeat) finish(Object.values(answers)[+event.shiftKey]);
  };
  parent.append(dialog);
  dialog.showModal();
  narrow();
}
