// The map and the panels. Whatever has `data-names` can be matched to the options that name it.

import { byId, capitalised, element, refill, signed } from "./dom.js";

const MANY_CARDS = 8;
const FEW_OTHERS = 2;
export const WIDE = matchMedia("(min-width: 981px)");
// A bid of 3 has nothing to do with the third square. So a number counts only as a place's `picks`, its second name.
export const namesOf = (node) => node.dataset.names.split(" ").filter((name, n) => n || !name.startsWith("Int:"));
export const namedThings = () => document.querySelectorAll("[data-names]");

export class Board {
  #panels = [];
  #tables = [];
  scores = {};

  constructor(cast) {
    this.cast = cast;
  }

  // Takes in what has changed. The server has escaped all text in the map.
  change({ map, parts, key, panels, tables, scores }) {
    const frame = byId("map");
    if (map !== undefined) {
      frame.innerHTML = map;
      const size = frame.firstElementChild?.viewBox.baseVal;
      byId("frame").hidden = byId("legend").hidden = !size;
      if (size) byId("frame").style.setProperty("--shape", size.width / size.height);
    }
    const drawn = () => frame.querySelectorAll(".area, .place");
    const before = drawn();
    for (const [number, svg] of Object.entries(parts ?? {})) before[number].outerHTML = svg;
    const after = drawn();
    for (const number of Object.keys(parts ?? {})) after[number].classList.add("changed");
    if (key) refill(byId("key"), key.map(({ icon, text }) => element("li", {}, this.cast.emblem({ icon }), text)));
    this.#panels = panels.map((panel, number) => panel ?? this.#panels[number]);
    this.#tables = tables ?? this.#tables;
    this.scores = scores;
  }

  draw(view) {
    const { you } = this.cast;
    const own = this.#panels.filter(({ player }) => player && player === you);
    const others = this.#panels.filter(({ player }) => player && player !== you);
    const shared = this.#panels.filter(({ player }) => !player);
    const panel = (one) => {
      const node = this.#panel(one, view);
      return signed([one, node.firstElementChild.textContent], node);
    };
    const hasRoomAside = WIDE.matches && others.length <= FEW_OTHERS && !byId("frame").hidden;
    refill(byId("near"), own.map(panel), this.#tables.map((grid) => signed(grid, table(grid))), !hasRoomAside && shared.map(panel));
    refill(byId("players"), others.map(panel), hasRoomAside && shared.map(panel));
    refill(byId("scores"), view.players.map((player) => this.#chip(player, view)));
  }

  #chip(player, view) {
    return element(
      "li",
      { class: view.to_act.includes(player) && "acting" },
      this.cast.emblem({ owner: player }),
      player === this.cast.you ? "You" : this.cast.shortName(player),
      this.cast.art.score_name && element("b", {}, this.scores[player] ?? "?"),
    );
  }

  #panel({ player, heading, facts }, view) {
    const style = this.cast.styles.get(player);
    const isWide = facts.some(({ cards }) => cards.length > MANY_CARDS);
    const whose = player ? (player === this.cast.you ? "own" : "other") : "";
    return element(
      "section",
      { class: `sheet panel ${whose} ${isWide ? "wide" : ""}`, ...(style && { "--colour": style.colour }) },
      style ? this.#playerHeading(style, view) : element("header", {}, element("h3", {}, heading)),
      element("ul", { class: "facts" }, facts.map((fact) => this.#fact(fact))),
    );
  }

  #playerHeading({ player, names }, view) {
    const { cast } = this;
    const statuses = [
      player === cast.you && "you",
      cast.seats[player].bot && "bot",
      view.to_act.includes(player) && "to act",
      view.result?.winners.includes(player) && "winner",
    ];
    const unit = cast.art.score_name;
    return element(
      "header",
      { "data-names": names.join(" ") },
      cast.emblem({ owner: player }),
      element(
        "div",
        { class: "row who" },
        element("h3", {}, cast.name(player)),
        statuses.map((status) => status && element("span", { class: "status" }, status)),
      ),
      unit && element("span", { class: "score" }, element("small", {}, unit), " ", this.scores[player] ?? "?"),
    );
  }

  #fact({ label, value, names, cards }) {
    if (!value && !cards.length) {
      return element("li", {}, this.cast.emblem({ icon: "star" }), element("b", {}, label));
    }
    return element(
      "li",
      {},
      element("span", { class: "faint" }, label),
      value && element("b", { "data-names": names.join(" ") }, value),
      cards.map((card) => this.#card(card)),
    );
  }

  #card(card) {
    return element(
      "span",
      { class: "card", "data-names": card.names.join(" ") },
      (card.owner || card.icon || card.colour) && this.cast.emblem(card),
      card.label,
      card.count !== null && card.count !== 1 && element("b", {}, `×${card.count}`),
    );
  }
}

function table([heading, ...rows]) {
  const row = (cells, isHead) =>
    element("tr", {}, cells.map((cell, n) => element(isHead || !n ? "th" : "td", {}, cell)));
  return element(
    "section",
    { class: "sheet panel wide" },
    element("header", {}, element("h3", {}, capitalised(heading[0] || "players"))),
    element(
      "div",
      { class: "scrolling" },
      element("table", {}, row(["", ...heading.slice(1)], true), rows.map((cells) => row(cells, false))),
    ),
  );
}
