// The players' names, colours and emblems, and the icons of pieces.

import { capitalised, svgElement } from "./dom.js";

const INK = "#2b2620";

function inkOn(colour) {
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return 0.3 * red + 0.59 * green + 0.11 * blue > 140 ? INK : "#fff";
}

export class Cast {
  seats = {};

  constructor(art, you) {
    Object.assign(this, { art, you });
    this.styles = new Map(art.players.map((style) => [style.player, style]));
  }

  // The story uses the rules' name for a player, so that stands beside their own.
  name(player) {
    const [title, chosen] = [this.styles.get(player).title, this.seats[player]?.name ?? player];
    return chosen === player ? capitalised(title) : `${chosen} (${title})`;
  }

  shortName(player) {
    const chosen = this.seats[player].name;
    return chosen === player ? this.name(player) : chosen;
  }

  emblem({ owner, icon, colour }) {
    const { emblems, icons } = this.art;
    const style = this.styles.get(owner);
    const fill = colour || style?.colour || INK;
    const ink = style ? inkOn(fill) : fill;
    const parts = [];
    if (style) parts.push(svgElement("path", { d: emblems[style.emblem % emblems.length], fill, stroke: "#0007" }));
    if (Object.hasOwn(icons, icon)) {
      const transform = `scale(${style ? 0.92 : 1.5})`;
      parts.push(svgElement("path", { d: icons[icon], fill: ink, "fill-rule": "evenodd", transform }));
    } else if (icon) {
      const looks = { y: 7, fill: ink, "font-size": 20, "font-weight": 700, "text-anchor": "middle" };
      parts.push(svgElement("text", looks, icon.charAt(0).toUpperCase()));
    } else if (!style) parts.push(svgElement("circle", { r: 11, fill, stroke: "#0007", "stroke-width": 1.5 }));
    return svgElement("svg", { class: "emblem", viewBox: "-15 -15 30 30", "aria-hidden": "true" }, parts);
  }
}
