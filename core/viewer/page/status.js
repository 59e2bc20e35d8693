/** Tells the user what is going on and what is wrong, and runs the work that can go wrong. */
import { Failure, GONE } from "./api.js";
import { find, make } from "./dom.js";

/** @typedef {import("./api.js").Message} Message */

const NOTICE_MILLISECONDS = 5000;

let noticeTimer = 0;
let working = 0;

/** Fires "gone" when the server has closed the scene that was asked about. */
export const troubles = new EventTarget();

/** @param {string} text "" for none @param {boolean} lasting */
export function notify(text, lasting = false) {
  const notice = find("notice");
  notice.hidden = !text;
  notice.textContent = text;
  clearTimeout(noticeTimer);
  noticeTimer = lasting ? 0 : window.setTimeout(() => (notice.hidden = true), NOTICE_MILLISECONDS);
}

/** @param {import("./api.js").Place} place */
export function placeText(place) {
  return [place.file, place.line, place.column].filter(Boolean).join(":");
}

/** @param {Message[]} messages @param {string} consequence of errors, for the title */
export function showMessages(messages, consequence = "") {
  const errors = messages.filter((message) => message.severity === "error").length;
  const count = errors || messages.length;
  const title = `${count} ${errors ? "error" : "warning"}${count > 1 ? "s" : ""}`;
  find("problems").hidden = count === 0;
  find("problems").classList.toggle("failed", errors > 0);
  find("problems-title").textContent = errors && consequence ? `${title}. ${consequence}` : title;
  find("messages").replaceChildren(
    ...messages.map((message) =>
      make(
        "li",
        {},
        make("span", { className: "place" }, message.file ? `${placeText(message)}: ` : ""),
        make("span", { className: message.severity }, `${message.severity}: `),
        message.text,
      ),
    ),
  );
}

/** @param {Failure} failure */
const showFailure = (failure) => showMessages(failure.reply.messages);
/** @param {Failure} failure */
export const notifyFailure = (failure) =>
  notify(failure.message[0].toUpperCase() + failure.message.slice(1));

/**
 * Runs work that talks to the server, with the page marked as busy meanwhile.
 * @param {() => Promise<void>} work
 * @param {(failure: Failure) => void} fail
 */
export async function attempt(work, fail = showFailure) {
  markBusy(1);
  try {
    await work();
  } catch (error) {
    if (error instanceof Failure && error.status === GONE) {
      troubles.dispatchEvent(new Event("gone"));
    } else if (error instanceof Failure) {
      fail(error);
    } else if (!(error instanceof DOMException && error.name === "AbortError")) {
      reportError(error);
    }
  } finally {
    markBusy(-1);
  }
}

/** @param {number} step */
function markBusy(step) {
  working += step;
  find("busy").hidden = working === 0;
  document.body.ariaBusy = String(working > 0);
}

/** Work of which only the latest matters: starting it cancels the run before. */
export class Latest {
  #controller = new AbortController();

  cancel() {
    this.#controller.abort();
  }

  /**
   * @param {(signal: AbortSignal) => Promise<void>} work
   * @param {(failure: Failure) => void} [fail]
   */
  run(work, fail) {
    this.cancel();
    const { signal } = (this.#controller = new AbortController());
    return attempt(() => work(signal), fail);
  }
}

/** @param {string} text */
export async function copy(text) {
  await navigator.clipboard.writeText(text);
  notify("Copied");
}

find("hide-problems").onclick = () => (find("problems").hidden = true);
