// The story so far, and the table talk.

import { byId, capitalised, element, refill, tell } from "./dom.js";

const STYLED_KINDS = ["phase", "scored", "ended", "chose", "drew"];

// A list follows its newest line, unless the reader has scrolled back.
function following(list) {
  let [isAtEnd, height] = [true, 0];
  const follow = () => {
    height = list.clientHeight;
    if (isAtEnd) list.scrollTop = list.scrollHeight;
  };
  list.addEventListener("scroll", () => {
    if (height && list.clientHeight === height) isAtEnd = list.scrollHeight - list.scrollTop - height < 40;
  });
  new ResizeObserver(follow).observe(list);
  new MutationObserver(follow).observe(list, { childList: true });
  return list;
}

const [story, talk] = [following(byId("events")), following(byId("lines"))];
let unread = 0;

// A bare "chooses" line is needed only if the rules do not go on to tell what came of it.
function hideChoices() {
  for (let line = story.lastElementChild; line?.className === "chose"; line = line.previousElementSibling) {
    line.hidden = true;
  }
}

export function addEvents({ events_from: kept, events }) {
  while (story.children.length > kept) story.lastElementChild.remove();
  for (const { kind, text } of events) {
    if (kind !== "chose" && kind !== "phase") hideChoices();
    story.append(element("li", { class: STYLED_KINDS.includes(kind) && kind }, capitalised(text)));
  }
}

// A connection's first update has all the talk, and each later one what is new.
export function addTalk(lines, cast, isFirst) {
  const fresh = isFirst ? lines.slice(talk.children.length) : lines;
  for (const { from, to, text } of fresh) {
    const listener = to && ` to ${to === cast.you ? "you" : cast.shortName(to)}, in private`;
    const speaker = element("b", {}, element("bdi", {}, cast.shortName(from)));
    const words = element("bdi", {}, text);
    talk.append(element("li", { class: to && "private" }, cast.emblem({ owner: from }), speaker, listener, ": ", words));
  }
  unread += fresh.filter(({ from }) => from !== cast.you).length;
  showUnread();
}

export function showUnread() {
  if (talk.offsetParent) unread = 0;
  tell(byId("unread"), unread && String(unread));
}

export function listListeners(cast) {
  const choice = byId("listener");
  const others = Object.keys(cast.seats).filter((player) => player !== cast.you);
  const entries = [["", "To all"], ...others.map((player) => [player, `To ${cast.shortName(player)}`])];
  if (choice.textContent === entries.map(([, text]) => text).join("")) return;
  const option = ([value, text]) => Object.assign(new Option(text, value), { selected: value === choice.value });
  refill(choice, entries.map(option));
}
