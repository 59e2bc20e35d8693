/** The card that explains one position. */
import { ask } from "./api.js";
import { find, make, rounded } from "./dom.js";
import { Latest, placeText } from "./status.js";

/**
 * @typedef {import("./api.js").Place & {stage: string, layer: string, subject?: string,
 *     verdict?: string, reason: string, values: {weight?: number}}} Finding
 * @typedef {{biome?: string, layers: Record<string, number | string>,
 *     units: Record<string, string>, findings: Finding[]}} Explanation
 */

/* With no winner, this many findings are shown, and the rest folded away. */
const FEW = 3;

const work = new Latest();

/** @param {Finding} finding */
function findingRow(finding) {
  const place = placeText({ file: finding.file, line: finding.line });
  return make(
    "li",
    {},
    make("b", {}, finding.subject ?? ""),
    make(
      "span",
      { className: `verdict${finding.verdict === "won" ? " won" : ""}` },
      finding.verdict ?? "",
    ),
    finding.reason,
    make("div", { className: "hint", title: place }, place.split("/").slice(-3).join("/")),
  );
}

/** @param {string} title @param {Finding[]} findings @param {boolean} open */
function stepSection(title, findings, open) {
  const winners = findings.filter((finding) => finding.verdict === "won");
  const ranked = findings.every((finding) => finding.verdict === "blends")
    ? findings.toSorted((a, b) => (b.values.weight ?? 0) - (a.values.weight ?? 0))
    : findings;
  const shown = winners.length > 0 ? winners : ranked.slice(0, FEW);
  const rest = ranked.filter((finding) => !shown.includes(finding));
  const folded = make(
    "details",
    { open, title },
    make(
      "summary",
      {},
      winners.length > 0 ? `Why not the ${rest.length} others` : `${rest.length} more`,
    ),
    make("ul", {}, ...rest.map(findingRow)),
  );
  return make(
    "section",
    {},
    make("h3", {}, title),
    make("ul", {}, ...shown.map(findingRow)),
    rest.length > 0 ? folded : "",
  );
}

/** @param {Explanation} explanation */
function layerSection({ layers, units }) {
  const values = Object.entries(layers).flatMap(([name, value]) => [
    make("dt", {}, name),
    make("dd", {}, `${typeof value === "number" ? rounded(value, 5) : value} ${units[name] ?? ""}`),
  ]);
  return make("section", {}, make("h3", {}, "Layers"), make("dl", {}, ...values));
}

/** @param {number[]} spot @param {Explanation} explanation */
function fill(spot, explanation) {
  const body = find("spot-body");
  const open = [...body.querySelectorAll("details")]
    .filter((details) => details.open)
    .map(({ title }) => title);
  /** @type {Map<string, Finding[]>} */
  const steps = new Map();
  for (const finding of explanation.findings) {
    const title = `${finding.layer}, by the stage “${finding.stage}”`;
    steps.set(title, [...(steps.get(title) ?? []), finding]);
  }
  const summary = ["height", "temperature", "rain"].flatMap((name) => {
    const value = explanation.layers[name];
    return typeof value === "number" ? [`${rounded(value, 3)} ${explanation.units[name]}`] : [];
  });
  find("spot-title").textContent = explanation.biome ?? "This place";
  find("spot-place").textContent = [`At ${spot.join(", ")}`, ...summary].join(" · ");
  body.replaceChildren(
    ...[...steps].map(([title, findings]) => stepSection(title, findings, open.includes(title))),
    layerSection(explanation),
  );
  find("spot").hidden = false;
}

/** @param {import("./api.js").Scene} scene @param {number[]} [spot] without it, the card closes */
export function explain(scene, spot) {
  return work.run(async (signal) => {
    if (spot) {
      fill(spot, await ask("explain", { scene: scene.id, x: spot[0], z: spot[1] }, signal));
    } else {
      find("spot").hidden = true;
    }
  });
}
