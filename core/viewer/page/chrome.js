/** The parts of the page that know nothing of worlds: tabs and keyboard shortcuts. */
import { find, findAs } from "./dom.js";

export function startTabs() {
  const tabs = [...find("tabs").querySelectorAll("button")];
  /** @param {HTMLButtonElement} chosen */
  const choose = (chosen) => {
    /* In a narrow window the panel folds away when its tab is chosen again. */
    const again = chosen.ariaSelected === "true";
    find("panel").classList.toggle("open", !again || !find("panel").classList.contains("open"));
    for (const tab of tabs) {
      tab.ariaSelected = String(tab === chosen);
      tab.tabIndex = tab === chosen ? 0 : -1;
      find(tab.getAttribute("aria-controls") ?? "").hidden = tab !== chosen;
    }
    chosen.focus();
  };
  tabs.forEach((tab, index) => {
    tab.onclick = () => choose(tab);
    tab.onkeydown = ({ key }) => {
      const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
      if (step !== 0) {
        choose(tabs[(index + step + tabs.length) % tabs.length]);
      }
    };
  });
}

/** @param {Record<string, () => void>} actions by key */
export function startShortcuts(actions) {
  const help = () => findAs("keys", HTMLDialogElement).showModal();
  find("keys-button").onclick = help;
  document.addEventListener(
    "keydown",
    (event) => {
      const typing =
        event.target instanceof Element &&
        event.target.closest(
          "dialog, select, textarea, input:not([type=radio], [type=range], [type=checkbox])",
        );
      const action = { "?": help, ...actions }[event.key.toLowerCase()];
      /* Some keyboards need AltGr for brackets. */
      const chord =
        (event.ctrlKey || event.altKey || event.metaKey) && !event.getModifierState("AltGraph");
      if (action && !typing && !chord) {
        event.preventDefault();
        event.stopPropagation();
        action();
      }
    },
    { capture: true },
  );
}
