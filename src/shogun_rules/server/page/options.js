// The buttons for a question's options, and their ties to things on the board.

import { namedThings, namesOf } from "./board.js";
import { button, byId, element, refill, signed } from "./dom.js";

const FEW = 6;
const MANY = 16;
// An option that has just appeared, changed or moved by another's doing cannot have been read yet.
const READING_MILLISECONDS = 500;

// For each argument, the names by which a thing on the board may stand for it.
const namesByArgument = ({ action: { types, data } }) =>
  Object.entries(types).map(([parameter, type]) => [`${type}:${data[parameter]}`, `${parameter}=${data[parameter]}`]);

const namedBy = (option) => namesByArgument(option).flat();

const names = (option, wanted) => namedBy(option).some((name) => wanted.includes(name));

// In a long menu, options that differ only in their last word share a row.
function grouped(options) {
  const groups = new Map();
  for (const option of options) {
    const stem = options.length > FEW ? option.text.slice(0, option.text.lastIndexOf(" ") + 1) : "";
    const key = stem ? `${option.action.name} ${stem}` : option.token;
    if (!groups.has(key)) groups.set(key, { stem, options: [] });
    groups.get(key).options.push(option);
  }
  return [...groups.values()];
}

export class Options {
  #prompt = null;
  // The names of the thing that was clicked, if several options name it.
  #picked = null;
  #unread = new Set();

  constructor(choose) {
    this.choose = (option) => this.#unread.has(option.token) || choose(option);
    byId("filter").addEventListener("input", () => this.#draw());
    byId("show-all").addEventListener("click", () => this.showAll());
    byId("options").addEventListener("keydown", moveFocus);
    document.addEventListener("click", (event) => {
      const thing = event.target.closest?.(".open");
      if (thing && event.detail < 2) this.#pick(namesOf(thing));
    });
    // Several places may pick the same thing, as the squares of a column do. They light up together.
    byId("map").addEventListener("pointerover", ({ target }) => {
      const place = target.closest(".place.open, .area.open");
      mark("pointed", place ? namesOf(place) : (this.#picked ?? []));
    });
    byId("map").addEventListener("pointerleave", () => mark("pointed", this.#picked ?? []));
  }

  // `byOthers` says that the player did nothing to bring this about.
  show(prompt, byOthers) {
    const old = this.#prompt;
    this.#prompt = prompt;
    if (byOthers && old && prompt) this.#holdNew(old, prompt);
    if (!byOthers || old?.text !== prompt?.text) {
      [this.#picked, byId("filter").value] = [null, ""];
      byId("answers").scrollTop = 0;
    }
    this.#draw();
    this.#drawUnavailable(prompt?.unavailable ?? []);
  }

  #holdNew(old, prompt) {
    const moved = prompt.options.filter(({ token }, n) => token !== old.options[n]?.token);
    for (const { token } of moved) this.#unread.add(token);
    if (!moved.length) return;
    setTimeout(() => {
      for (const { token } of moved) this.#unread.delete(token);
      this.#draw();
    }, READING_MILLISECONDS);
  }

  // Says whether the options were narrowed.
  showAll() {
    const wasNarrowed = Boolean(this.#picked || byId("filter").value);
    [this.#picked, byId("filter").value] = [null, ""];
    this.#draw();
    return wasNarrowed;
  }

  #pick(wanted) {
    const matching = this.#prompt.options.filter((option) => names(option, wanted));
    // A click that says only part of an option must not take it: the player may not have meant the rest.
    const isWhole = (option) => namesByArgument(option).every((own) => own.some((name) => wanted.includes(name)));
    if (matching.length === 1 && isWhole(matching[0])) return this.choose(matching[0]);
    this.#picked = wanted;
    this.#draw();
  }

  #draw() {
    const all = this.#prompt?.options ?? [];
    const words = byId("filter").value.toLowerCase().split(" ");
    const shown = all
      .filter((option) => !this.#picked || names(option, this.#picked))
      .filter(({ text }) => words.every((word) => text.toLowerCase().includes(word)));
    byId("filter").hidden = all.length < MANY;
    byId("show-all").hidden = shown.length === all.length;
    byId("narrowing").hidden = byId("filter").hidden && byId("show-all").hidden;
    const signature = ({ options }) => options.map(({ token }) => [token, this.#unread.has(token)]);
    refill(byId("options"), grouped(shown).map((group) => signed(signature(group), this.#group(group))));
    this.markBoard();
  }

  #group({ stem, options }) {
    if (options.length === 1) return this.#button(options[0], options[0].text);
    const buttons = options.map((option) => this.#button(option, option.text.slice(stem.length)));
    const heading = element("span", { "aria-hidden": "true" }, stem);
    return element("div", { class: "row kin" }, heading, element("div", { class: "row" }, buttons));
  }

  #button(option, text) {
    const point = () => mark("pointed", namedBy(option));
    const stopPointing = () => mark("pointed", []);
    // The second click of a double click would land on the next question.
    return button(text, (event) => event.detail < 2 && this.choose(option), {
      "aria-label": text !== option.text && option.text,
      "data-key": option.action.text,
      disabled: this.#unread.has(option.token),
      onpointerenter: point,
      onfocus: point,
      onpointerleave: stopPointing,
      onblur: stopPointing,
    });
  }

  markBoard() {
    mark("open", (this.#prompt?.options ?? []).flatMap(namedBy));
    mark("pointed", this.#picked ?? []);
    // A question's values have no types, so a place is matched by its row alone.
    const subjects = Object.values(this.#prompt?.data ?? {});
    for (const place of document.querySelectorAll("#map .place, #map .area")) {
      place.classList.toggle("subject", subjects.includes(place.dataset.names.split(/[: ]/)[1]));
    }
  }

  #drawUnavailable(options) {
    const details = byId("unavailable");
    details.hidden = !options.length;
    details.firstElementChild.textContent = `Not possible now (${options.length})`;
    const entry = ({ text, refusal }) => element("li", {}, element("b", {}, text), refusal.text);
    refill(details.lastElementChild, options.map(entry));
  }
}

function mark(className, wanted) {
  const set = new Set(wanted);
  // If the player holds a card, an option means that one, and not another player's like it.
  const held = new Set([...document.querySelectorAll(".own .card[data-names]")].flatMap(namesOf));
  for (const thing of namedThings()) {
    const isOthers = thing.matches(".other .card");
    thing.classList.toggle(className, namesOf(thing).some((name) => set.has(name) && !(isOthers && held.has(name))));
  }
}

function moveFocus(event) {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step) return;
  const buttons = [...byId("options").querySelectorAll("button:enabled")];
  buttons.at((buttons.indexOf(event.target) + step) % buttons.length)?.focus();
  event.preventDefault();
}
