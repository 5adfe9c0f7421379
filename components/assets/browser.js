// What Streamlit does not do by itself. The listeners are added once in a tab.

// A page writes its selection into its own address. That is no step for Back to return to.
function keepHistoryToPages() {
  const push = history.pushState.bind(history);
  history.pushState = (state, title, url) => {
    const [from, to] = [location.href, url].map((address) => new URL(address, location.href));
    const isSamePlace = to.pathname === from.pathname
      && (!from.searchParams.has("s") || from.searchParams.get("s") === to.searchParams.get("s"));
    (isSamePlace ? history.replaceState.bind(history) : push)(state, title, url);
  };
}

// When a click removes an item, the next one's button slides under a second click.
function ignoreSlidClicks() {
  let last = { at: -Infinity };
  addEventListener("click", (event) => {
    if (!event.detail || !event.target.closest?.('[class*="st-key-once_"] button')) return;
    const isStill = Math.hypot(event.clientX - last.x, event.clientY - last.y) < 6;
    if (isStill && event.timeStamp - last.at < 1000) event.stopPropagation();
    else last = { at: event.timeStamp, x: event.clientX, y: event.clientY };
  }, true);
}

// These fields hand over what was typed only when they lose the focus.
function commitOnKeys() {
  addEventListener("keydown", ({ key, target }) => {
    if (key === "Escape" && target.matches?.("textarea")) target.blur();
    const date = key === "Enter" && target.closest?.('[data-testid="stDateInputField"]');
    if (date && target.role === "spinbutton") {
      target.blur();
      // As a click beside it would, this closes the calendar.
      date.closest('[data-testid="stDateInput"]').querySelector("label").dispatchEvent(new PointerEvent("pointerdown", { bubbles: true }));
    }
  }, true);
}

function warnOfUnsavedWords() {
  addEventListener("beforeunload", (event) => {
    const drafts = document.querySelectorAll('[class*="st-key-draft_"] textarea');
    if ([...drafts].some(({ value }) => value.trim())) event.preventDefault();
  });
}

export default function ({ data }) {
  if (data.name !== null) {
    const age = data.name ? 365 * 24 * 3600 : 0;
    document.cookie = `${data.cookie}=${encodeURIComponent(data.name)}; max-age=${age}; path=/; samesite=strict`;
  }
  if (window.isAdjusted) return;
  window.isAdjusted = true;
  keepHistoryToPages();
  ignoreSlidClicks();
  commitOnKeys();
  warnOfUnsavedWords();
}
