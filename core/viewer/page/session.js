/** Keeps a scene open for the view, and opens it again whenever the files change. */
import { ask, Failure } from "./api.js";
import { Latest, notify, showMessages, troubles } from "./status.js";
import { settingsOf } from "./view.js";

/** @typedef {import("./api.js").Scene} Scene */

const LAST_GOOD = "The map shows the last good world.";
const RETRY_MILLISECONDS = 1000;

/** @param {EventTarget} target @param {string} name */
const nextEvent = (target, name) =>
  new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

export class Session {
  /** @type {Scene | null} what the page shows */
  scene = null;
  /** @type {Scene | null} the last that was drawn in full without a mistake */
  #good = null;
  #spoilt = false;
  #revision = 0;
  #opening = new Latest();
  #view;
  #adopt;
  #pause;

  /**
   * @param {import("./view.js").View} view
   * @param {(scene: Scene, afresh: boolean) => void} adopt `afresh` if tiles may have been lost
   * @param {() => void} pause stops drawing until the next `adopt`, which frees the connections
   */
  constructor(view, adopt, pause) {
    this.#pause = pause;
    this.#view = view;
    this.#adopt = adopt;
    troubles.addEventListener("gone", () => {
      this.#good = null;
      this.open(true);
    });
  }

  open(afresh = false) {
    const { world, seed } = this.#view;
    this.#pause();
    return this.#opening.run(
      async (signal) => {
        const reply = await ask("scene", { world, seed, set: settingsOf(this.#view) }, signal);
        this.#revision = reply.revision;
        showMessages(reply.scene.warnings);
        this.#show(reply.scene, afresh || this.#spoilt);
      },
      ({ reply }) => {
        this.#revision = reply.revision ?? this.#revision;
        showMessages(reply.messages, LAST_GOOD);
        if (reply.scene && (afresh || !this.scene)) {
          this.#show(reply.scene, true);
        } else if (this.scene) {
          this.#adopt(this.scene, false);
        }
      },
    );
  }

  /** @param {Scene} scene @param {boolean} afresh */
  #show(scene, afresh) {
    this.scene = scene;
    this.#spoilt = false;
    this.#adopt(scene, afresh);
  }

  drawn() {
    this.#good = this.#spoilt ? this.#good : this.scene;
  }

  /**
   * Some mistakes, such as an error in a Lua function, show only once it is called.
   * @param {Failure} failure
   */
  failed(failure) {
    const good = this.#good;
    const better =
      good && good.fingerprint !== this.scene?.fingerprint && good.world === this.scene?.world;
    showMessages(failure.reply.messages, better ? LAST_GOOD : "");
    if (better) {
      this.#show(good, false);
    } else {
      this.#spoilt = true;
    }
  }

  /** A hidden page does not wait, since all tabs share a browser's few connections to a host. */
  async watch() {
    let lost = false;
    for (;;) {
      if (document.hidden) {
        await nextEvent(document, "visibilitychange");
      }
      const waiting = new AbortController();
      document.addEventListener("visibilitychange", () => waiting.abort(), {
        signal: waiting.signal,
      });
      try {
        const { revision } = await ask(
          "changes",
          { revision: lost ? 0 : this.#revision },
          waiting.signal,
        );
        if (lost) {
          notify("");
        }
        if (lost || revision !== this.#revision) {
          this.#revision = revision;
          await this.open(lost);
        }
        lost = false;
      } catch (error) {
        if (!waiting.signal.aborted || error instanceof Failure) {
          lost = true;
          notify(
            "The viewer has stopped. This page carries on when you run “ecotone view” again.",
            true,
          );
          await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
        }
      }
      waiting.abort();
    }
  }
}
