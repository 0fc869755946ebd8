// A seat's page. It knows no game: all that it shows comes from the server's updates.

import { Board, WIDE } from "./board.js";
import { Cast } from "./cast.js";
import { Connection } from "./connection.js";
import { byId, element, moment, refill, spaced, tell } from "./dom.js";
import { addEvents, addTalk, listListeners, showUnread } from "./logs.js";
import { Turn, report } from "./turn.js";

const SHORT_SECONDS = 20;

const page = { title: "", cast: null, board: null, update: null, isFirstUpdate: true, deadline: null };
const key = location.pathname.split("/")[2];
const connection = new Connection(key, receive, (text) => tell(byId("connection"), text));
const turn = new Turn(connection, page);

function receive(message) {
  if (message.type === "hello") greet(message);
  else if (message.type === "update") follow(message);
  else if (message.result?.picture) {
    page.board.change(message.result.picture);
    page.board.draw(page.update.view);
    turn.options.markBoard();
  }
}

function greet({ player, title, variants, art }) {
  page.title = [title, ...variants.map(spaced)].join(" + ");
  page.cast = Object.assign(new Cast(art, player), { seats: page.cast?.seats ?? {} });
  page.board = new Board(page.cast);
  page.isFirstUpdate = true;
  byId("title").textContent = page.title;
  byId("you").hidden = byId("say").hidden = player === null;
}

function follow(update) {
  const { cast, board } = page;
  const { view, seats, player } = (page.update = update);
  cast.seats = seats;
  if (update.picture) board.change(update.picture);
  board.draw(view);
  byId("moment").textContent = `${moment({ ...view, over: view.result })}${player ? "" : " · Watching"}`;
  if (player) {
    refill(byId("you"), cast.emblem({ owner: player }), element("span", {}, cast.shortName(player)));
    byId("you").ariaLabel = `Your seat: ${cast.name(player)}`;
    listListeners(cast);
  }
  addEvents(update);
  addTalk(update.talk, cast, page.isFirstUpdate);
  page.isFirstUpdate = false;
  setClock(update);
  turn.follow(update);
}

// The device's own clock may be wrong, so only the time that is left counts.
function setClock({ deadline, turn_deadlines: turns, player, now }) {
  const end = deadline ?? turns[player] ?? Math.min(...Object.values(turns));
  page.deadline = Number.isFinite(end) ? Date.now() + (end - now) * 1000 : null;
  drawClock();
}

function drawClock() {
  const left = Math.max(0, Math.ceil((page.deadline - Date.now()) / 1000));
  tell(byId("clock"), page.deadline && `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`);
  byId("clock").classList.toggle("short", left <= SHORT_SECONDS);
}

// On a wide screen the board is always there, and the tabs are for the story and the talk.
function showTab(tab) {
  const { dataset } = document.body;
  dataset.tab = tab;
  if (tab === "story" || tab === "talk") dataset.log = tab;
  const shown = WIDE.matches ? dataset.log : tab;
  for (const button of byId("tabs").children) button.ariaPressed = String(button.dataset.tab === shown);
  showUnread();
}

function say(event) {
  event.preventDefault();
  const words = byId("words");
  const text = words.value;
  words.value = "";
  connection.send("talk", { text, to: byId("listener").value || null }).catch((refusal) => {
    words.value ||= text;
    report(refusal);
  });
}

function openSettings() {
  const { name, bot } = page.cast.seats[page.cast.you];
  [byId("name").value, byId("away").checked] = [name, Boolean(bot)];
  byId("settings").showModal();
}

function saveSettings() {
  const [{ name, bot }, away] = [page.cast.seats[page.cast.you], byId("away").checked];
  if (byId("name").value !== name) connection.send("rename", { name: byId("name").value }).catch(report);
  if (away !== Boolean(bot)) connection.send(away ? "leave" : "return").catch(report);
}

function zoom() {
  const map = byId("map");
  byId("zoom").ariaPressed = String(map.classList.toggle("zoomed"));
  (map.querySelector(".subject, .place.open") ?? map.firstElementChild).scrollIntoView({
    block: "nearest",
    inline: "center",
  });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || byId("settings").open) return;
  if (event.target.matches("input, select") && !(event.key === "Escape" && event.target.id === "filter")) return;
  if (event.key === "Escape") turn.back();
  else if (event.key === "u") turn.undo();
  else if (event.key === "t") {
    showTab("talk");
    byId("words").focus();
  } else if (event.key === "ArrowDown" && event.target.id === "question") {
    byId("turn").querySelector("#options button:enabled, .primary")?.focus();
  } else return;
  event.preventDefault();
}

byId("rules").href = `${location.pathname}/rules`;
byId("say").addEventListener("submit", say);
byId("you").addEventListener("click", openSettings);
byId("settings").addEventListener("submit", saveSettings);
byId("zoom").addEventListener("click", zoom);
for (const button of byId("tabs").children) button.addEventListener("click", () => showTab(button.dataset.tab));
addEventListener("keydown", onKey);
WIDE.addEventListener("change", () => {
  showTab(document.body.dataset.tab);
  if (page.update) page.board.draw(page.update.view);
  turn.options.markBoard();
});
setInterval(drawClock, 250);
showTab("board");
