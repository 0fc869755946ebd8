// The host's page: a form for a new table, and the links to every table's seats.

import { button, byId, capitalised, element, moment, refill, spaced, tell } from "./dom.js";

const POLL_MILLISECONDS = 2000;
const BOT_NAMES = { greedy: "Bot: quick", ismcts: "Bot: thinks ahead", random: "Bot: at random" };

// The host's key comes after the # of the address, which a browser never sends. It is kept out of sight.
function takeHostKey() {
  const key = new URLSearchParams(location.hash.slice(1)).get("key");
  if (!key) return;
  localStorage.setItem("host key", key);
  history.replaceState(null, "", location.pathname);
}

async function ask(path, method = "GET", fields = undefined) {
  const key = localStorage.getItem("host key");
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const reply = await fetch(`/api/${path}`, { method, headers, body: JSON.stringify(fields) }).catch(() => {
    throw new Error("The server does not answer.");
  });
  const body = reply.status === 204 ? null : await reply.json();
  if (!reply.ok) throw new Error(body.text);
  return body;
}

const form = byId("new");
const shown = { games: "", tables: "" };
let [catalogue, seating, latestQuestion] = [null, {}, 0];

const chosenGame = () => form.querySelector("[name=game]:checked")?.value;
const chosenVariants = () => [...form.querySelectorAll("[name=variant]:checked")].map((box) => box.value);

function drawGames() {
  const { games, served } = catalogue;
  const wanted = [chosenGame(), served?.rules].find((one) => games.some(({ name }) => name === one));
  const isNew = wanted !== chosenGame();
  const game = ({ name, title }) => {
    const checked = name === (wanted ?? games[0].name);
    const radio = element("input", { type: "radio", name: "game", value: name, checked, "data-key": name });
    return element("label", {}, radio, element("b", {}, title));
  };
  refill(byId("games"), games.map(game));
  drawVariants(isNew ? servedVariants() : chosenVariants());
}

const servedVariants = () => (catalogue.served?.rules === chosenGame() ? catalogue.served.variants : []);

function drawVariants(ticked) {
  const { variants } = catalogue.games.find(({ name }) => name === chosenGame());
  const variant = ({ name, description }) =>
    element(
      "label",
      {},
      element("input", { type: "checkbox", name: "variant", value: name, checked: ticked.includes(name) }),
      element("span", {}, element("b", {}, spaced(name)), " · ", element("span", { class: "faint" }, description)),
    );
  refill(byId("variants"), variants.map(variant));
  byId("house-rules").hidden = !variants.length;
  askSeating();
}

async function askSeating() {
  const [question, submit] = [++latestQuestion, form.querySelector(".primary")];
  const query = new URLSearchParams(chosenVariants().map((name) => ["variant", name]));
  submit.disabled = true;
  const found = await ask(`games/${encodeURIComponent(chosenGame())}?${query}`).catch((error) => error);
  if (question !== latestQuestion) return;
  tell(byId("refusal"), found.message !== catalogue.mistake && found.message);
  if (found instanceof Error) return;
  seating = found.players;
  const chosen = byId("count").value;
  refill(byId("count"), Object.keys(seating).map((count) => new Option(count, count, false, count === chosen)));
  drawSeats();
  submit.disabled = false;
}

const seatRows = () => [...byId("seats").children];

function drawSeats() {
  const old = seatRows().map((row) => [row.querySelector("input").value, row.querySelector("select").value]);
  const seat = (player, number) => {
    const [name, bot] = old[number] ?? ["", ""];
    const bots = catalogue.bots.map((one) => new Option(BOT_NAMES[one] ?? one, one, false, one === bot));
    return element(
      "div",
      { class: "seat", "data-player": player },
      element("b", {}, spaced(player)),
      element("select", { "aria-label": `Who plays ${player}` }, new Option("A person", ""), bots),
      element("input", { value: name, placeholder: "Name", "aria-label": `The name of ${player}` }),
    );
  };
  refill(byId("seats"), seating[byId("count").value].map(seat));
}

async function create(event) {
  event.preventDefault();
  const byPlayer = (control) => {
    const pairs = seatRows().map((row) => [row.dataset.player, row.querySelector(control).value.trim()]);
    return Object.fromEntries(pairs.filter(([, value]) => value));
  };
  event.submitter.disabled = true;
  try {
    await ask("tables", "POST", {
      rules: chosenGame(),
      variants: chosenVariants(),
      players: Number(byId("count").value),
      bots: byPlayer("select"),
      names: byPlayer("input"),
      turn_limit: Number(byId("turn-limit").value) || null,
    });
    tell(byId("refusal"), "");
    await refresh();
    byId("tables").querySelector("a").focus();
  } catch (error) {
    tell(byId("refusal"), error.message);
  }
  event.submitter.disabled = false;
}

async function copy(address, { target }) {
  // Only a secure page may use the clipboard.
  if (!navigator.clipboard) return prompt("Copy this link:", address);
  await navigator.clipboard.writeText(address);
  target.textContent = "Copied";
  setTimeout(() => (target.textContent = "Copy link"), 1500);
}

function links(key, who) {
  const address = new URL(`/seats/${key}`, location.href).href;
  return [
    button("Copy link", (event) => copy(address, event), { "data-key": `copy ${key}` }),
    element("a", { class: "button", href: address, target: "_blank", "aria-label": `Open: ${who}`, "data-key": key }, "Open"),
  ];
}

const change = (...request) => ask(...request).then(refresh, (error) => tell(byId("trouble"), error.message));

function seatEntry(table, player) {
  const [key, { name = player, bot } = {}] = [table.seats[player], table.seated?.[player]];
  const who = name === player ? capitalised(spaced(player)) : `${name} (${spaced(player)})`;
  const swap = () => change(`seats/${key}/${bot ? "return" : "leave"}`, "POST");
  return element(
    "li",
    {},
    element("span", {}, element("b", {}, who), (bot || !key) && element("span", { class: "faint" }, " · bot")),
    key && !table.over && button(bot ? "Give back" : "Seat a bot", swap, { class: "quiet", "data-key": `bot ${key}` }),
    key && links(key, who),
  );
}

function tableEntry(table) {
  const title = [table.title, ...table.variants.map(spaced)].join(" + ");
  const begun = new Date(table.created * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const remove = () => confirm(`Remove this table of ${title} for good?`) && change(`tables/${table.id}`, "DELETE");
  const about = table.seated || table.over ? `${moment(table)} · ${begun}` : begun;
  return element(
    "li",
    { class: "sheet table" },
    element(
      "header",
      {},
      element("div", {}, element("h3", {}, title), element("p", { class: "faint" }, about)),
      button("Remove", remove, { class: "quiet", "data-key": `remove ${table.id}` }),
    ),
    table.fault && element("details", {}, element("summary", {}, "A fault. Its message may tell secrets."),
      element("pre", { class: "problem" }, table.fault)),
    element(
      "ul",
      {},
      table.players.map((player) => seatEntry(table, player)),
      element("li", {}, element("span", {}, "Spectators"), links(table.spectator, "spectators")),
    ),
  );
}

// Draws only what has changed, so that nothing moves under the host's hand.
function ifChanged(part, value, draw) {
  const text = JSON.stringify(value);
  if (shown[part] !== text) draw();
  shown[part] = text;
}

async function refresh() {
  try {
    const [games, { tables }] = await Promise.all([ask("games"), ask("tables")]);
    catalogue = games;
    ifChanged("games", games, drawGames);
    ifChanged("tables", tables, () => refill(byId("tables"), tables.map(tableEntry)));
    byId("mistake").querySelector("pre").textContent = games.mistake;
    [byId("mistake").hidden, form.hidden, byId("listing").hidden] = [!games.mistake, false, !tables.length];
    tell(byId("trouble"), "");
  } catch (error) {
    tell(byId("trouble"), error.message);
  }
}

async function poll() {
  if (!document.hidden) await refresh();
  setTimeout(poll, POLL_MILLISECONDS);
}

byId("games").addEventListener("change", () => drawVariants(servedVariants()));
byId("variants").addEventListener("change", askSeating);
byId("count").addEventListener("change", drawSeats);
form.addEventListener("submit", create);
addEventListener("hashchange", takeHostKey);
takeHostKey();
poll();
