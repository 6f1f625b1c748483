// Keys for the queue. Every page works without this script.

const cards = [...document.querySelectorAll("[data-review]")];

function goTo(card) {
  card.focus({ preventScroll: true });
  card.scrollIntoView();
  // So that a reload, or coming back from another page, finds the same card.
  const address = new URL(location);
  address.pathname = new URL(document.querySelector("header [aria-current]").href).pathname;
  address.searchParams.delete("done");
  address.searchParams.set("at", card.dataset.review);
  address.hash = "current";
  history.replaceState(null, "", address);
}

function controlFor(key, card) {
  const selector = `[aria-keyshortcuts="${CSS.escape(key)}"]`;
  return (key === "u" ? document : card)?.querySelector(selector);
}

document.addEventListener("keydown", (event) => {
  const card = event.target.closest("[data-review]");
  if (card && event.key === "Escape") {
    card.querySelectorAll("details").forEach((each) => (each.open = false));
    card.focus({ preventScroll: true });
  }
  // A key that is held down would go on to answer cards that nobody has seen.
  const isPlain = !(event.repeat || event.ctrlKey || event.altKey || event.metaKey);
  if (!isPlain || event.target.matches("input, textarea, select")) return;

  const previous = cards[cards.indexOf(card) - 1];
  if (event.key === "p" && previous) goTo(previous);
  const control = controlFor(event.key, card);
  if (!control) return;
  event.preventDefault();
  // The focus stays behind when one scrolls. A card is not answered unseen.
  const shown = control.closest("article")?.getBoundingClientRect();
  if (shown && (shown.bottom < 0 || shown.top > innerHeight)) return goTo(card);
  control.click();
  const revealed = control.closest("details[open]")?.querySelector("textarea, button");
  revealed?.focus();
  revealed?.setSelectionRange?.(revealed.value.length, revealed.value.length);
});

document.addEventListener("click", (event) => {
  // The second click of a double click may land on the next card.
  if (event.detail > 1 && event.target.closest("button, summary")) event.preventDefault();

  const card = event.target.closest("[data-review]");
  const following = card?.nextElementSibling;
  if (following && event.target.matches("[rel=next]")) {
    event.preventDefault();
    goTo(following);
  }
});

document.documentElement.classList.add("has-keys");
document.getElementById("current")?.focus({ preventScroll: true });
