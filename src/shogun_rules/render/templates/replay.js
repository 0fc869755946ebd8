"use strict";
const byId = (id) => document.getElementById(id);
const STEPS_IN_LOG = 80;
const PLAY_MILLISECONDS = 350;

// A frame holds only what changed since the one before.
async function unpacked() {
  const bytes = Uint8Array.from(atob(byId("data").textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const game = await new Response(stream).json();
  game.frames.forEach((frame, n, all) => (all[n] = { ...all[n - 1], ...frame }));
  return game;
}

function drawBoard({ lines, parts }, frame) {
  const fill = (box, part) => {
    if (box.dataset.part === String(part)) return;
    box.dataset.part = part;
    box.innerHTML = part === null ? "" : parts[part].map((line) => lines[line]).join("");
  };
  const [panels, boxes] = [frame.parts.slice(frame.hasMap ? 1 : 0), byId("panels")];
  fill(byId("map"), frame.hasMap ? frame.parts[0] : null);
  while (boxes.children.length > panels.length) boxes.lastElementChild.remove();
  panels.forEach((part, n) => fill(boxes.children[n] ?? boxes.appendChild(document.createElement("div")), part));
}

function tell(frames, now) {
  const items = [];
  for (let n = Math.max(0, now - STEPS_IN_LOG); n <= now; n++) {
    for (const [kind, text] of frames[n].told) {
      const className = n === now ? `${kind} now` : kind;
      items.push(Object.assign(document.createElement("li"), { className, textContent: text }));
    }
  }
  byId("events").replaceChildren(...items);
  byId("events").scrollTop = byId("events").scrollHeight;
}

// Draws the lines once, and returns what moves the cursor.
function scoreChart(frames, go) {
  const chart = byId("chart");
  if (!chart) return () => {};
  const [width, height, left, right, top, bottom] = [304, 190, 30, 294, 10, 168];
  const last = Math.max(1, frames.length - 1);
  const known = frames.flatMap((frame) => frame.scores).filter((score) => score !== null);
  const [least, most] = [known.reduce((a, b) => Math.min(a, b), 0), known.reduce((a, b) => Math.max(a, b), 1)];
  const power = 10 ** Math.floor(Math.log10(Math.max(1, (most - least) / 5)));
  const tick = [1, 2, 5, 10].map((n) => n * power).find((size) => (most - least) / size <= 5);
  const [low, high] = [Math.floor(least / tick) * tick, Math.ceil(most / tick) * tick];
  const x = (step) => left + ((right - left) * step) / last;
  const y = (score) => bottom - ((bottom - top) * (score - low)) / (high - low);
  const add = (name, attributes, textContent = "") => {
    const element = Object.assign(document.createElementNS(chart.namespaceURI, name), { textContent });
    for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
    return chart.appendChild(element);
  };
  chart.setAttribute("viewBox", `0 0 ${width} ${height}`);
  const compact = new Intl.NumberFormat("en", { notation: "compact" });
  for (let score = low; score <= high; score += tick) {
    add("path", { d: `M${left} ${y(score)}H${right}`, stroke: "#e9e3d5" });
    add("text", { x: left - 5, y: y(score) + 4, "text-anchor": "end" }, compact.format(score));
  }
  add("text", { x: 0, y: height - 4 }, "round");
  let free = left + 16;
  frames.forEach((frame, n) => {
    if (n === 0 || frame.round === frames[n - 1].round || x(n) < free) return;
    add("path", { d: `M${x(n)} ${top}V${bottom + 4}`, stroke: "#e9e3d5" });
    add("text", { x: x(n), y: height - 4, "text-anchor": "middle" }, frame.round);
    free = x(n) + 12 + 6 * String(frame.round).length;
  });
  const players = [...document.querySelectorAll("#scores li")];
  players.forEach((player, seat) => {
    let [d, before] = ["", null];
    frames.forEach(({ scores: { [seat]: score } }, n) => {
      if (before === null) d += score === null ? "" : `M${x(n)} ${y(score)}`;
      else if (score !== before || n === last) d += `H${x(n)}V${y(score ?? before)}`;
      before = score;
    });
    const { colour, dashes } = player.dataset;
    add("path", { class: "line", d, fill: "none", stroke: colour, "stroke-width": 2, "stroke-dasharray": dashes || "none" });
  });
  // Each line bears its player's emblem, at a step of its own so that none hides another.
  players.forEach((player, seat) => {
    const step = Math.round((frames.length - 1) * (1 - (0.4 * seat) / players.length));
    const score = frames[step].scores[seat];
    if (score === null) return;
    add("g", { transform: `translate(${x(step) - 8} ${y(score) - 8})` }).append(player.firstElementChild.cloneNode(true));
  });
  const cursor = add("path", { id: "cursor", stroke: "#23201c" });
  chart.addEventListener("click", (event) => {
    const box = chart.getBoundingClientRect();
    go(Math.round(((((event.clientX - box.left) * width) / box.width - left) / (right - left)) * last));
  });
  return (now) => {
    cursor.setAttribute("d", `M${x(now)} ${top - 4}V${bottom + 4}`);
    players.forEach((player, seat) => (player.lastElementChild.textContent = frames[now].scores[seat] ?? "?"));
  };
}

function controls(game) {
  const { frames } = game;
  const last = frames.length - 1;
  const slider = byId("slider");
  const showScores = scoreChart(frames, (step) => go(step));
  let now = 0;
  let player = null;
  let bookmark = null;

  function go(step) {
    now = Math.max(0, Math.min(last, step));
    slider.value = now;
    byId("moment").textContent = frames[now].moment;
    byId("step").textContent = `step ${now} of ${last}`;
    if (byId("verdict")) byId("verdict").hidden = now < last;
    for (const button of document.querySelectorAll(".buttons button")) {
      button.ariaDisabled = now === (/^(start|previous)/.test(button.id) ? 0 : last);
    }
    drawBoard(game, frames[now]);
    tell(frames, now);
    showScores(now);
    if (player && now === last) togglePlay();
    // Browsers limit how often the address may change.
    clearTimeout(bookmark);
    if (location.protocol !== "about:") bookmark = setTimeout(() => history.replaceState(null, "", `#${now}`), 400);
  }

  function togglePlay() {
    player = player ? clearInterval(player) : setInterval(() => go(now + 1), PLAY_MILLISECONDS);
    byId("play").textContent = player ? "Pause" : "Play";
    if (player && now === last && last > 0) go(0);
  }

  // The nearest step, that way, at which `key` has just changed.
  function jump(key, way) {
    let step = now + way;
    while (step > 0 && step < last && frames[step][key] === frames[step - 1][key]) step += way;
    go(step);
  }

  const moves = {
    start: () => go(0),
    end: () => go(last),
    "previous-decision": () => go(now - 1),
    "next-decision": () => go(now + 1),
    "previous-phase": () => jump("moment", -1),
    "next-phase": () => jump("moment", 1),
    "previous-round": () => jump("round", -1),
    "next-round": () => jump("round", 1),
    play: togglePlay,
    slider: (step) => go(step),
    bookmark: () => go(/^#\d+$/.test(location.hash) ? Number(location.hash.slice(1)) : slider.valueAsNumber),
  };
  moves.bookmark();
  document.body.classList.add("ready");
  return moves;
}

// The controls listen from the first moment, and act once the game is unpacked.
const ready = unpacked().then(controls);
const move = (name, value) => ready.then((moves) => moves[name](value));
const KEYS = {
  Home: "start",
  End: "end",
  ArrowLeft: "previous-decision",
  ArrowRight: "next-decision",
  ShiftArrowLeft: "previous-phase",
  ShiftArrowRight: "next-phase",
  PageUp: "previous-round",
  PageDown: "next-round",
};
for (const button of document.querySelectorAll("nav button")) button.addEventListener("click", () => move(button.id));
byId("slider").addEventListener("input", (event) => move("slider", event.target.valueAsNumber));
addEventListener("hashchange", () => move("bookmark"));
addEventListener("keydown", (event) => {
  const name = KEYS[(event.shiftKey ? "Shift" : "") + event.key];
  if (!name || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  move(name);
});
byId("map").addEventListener("click", (event) => {
  const map = event.currentTarget;
  const box = map.getBoundingClientRect();
  map.classList.toggle("zoomed");
  map.scrollLeft = ((event.clientX - box.left) / box.width) * map.scrollWidth - map.clientWidth / 2;
  map.scrollTop = ((event.clientY - box.top) / box.height) * map.scrollHeight - map.clientHeight / 2;
});
