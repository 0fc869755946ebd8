// The panel with the player's question: its options, the draft, undo, and at last the result.

import { button, byId, element, listed, refill, signed, tell } from "./dom.js";
import { Draft } from "./draft.js";
import { Options } from "./options.js";

export class Turn {
  #update = null;
  #draft = null;
  #busy = false;
  // Whether the game has moved on since the draft last looked ahead.
  #moved = false;
  #catchingUp = null;

  constructor(connection, page) {
    Object.assign(this, { connection, page });
    this.options = new Options((option) => this.#do(() => this.#choose(option)));
    byId("undo").addEventListener("click", (event) => event.detail < 2 && this.undo());
  }

  follow(update) {
    const old = this.#update;
    this.#update = update;
    const isSameStage = ["round", "phase"].every((key) => old?.view[key] === update.view[key]);
    const mayGoOn = isSameStage && update.block && (update.prompt || update.undo_token);
    if (this.#draft && !mayGoOn) this.#draft = null;
    this.#moved = Boolean(this.#draft);
    if (this.#busy) return;
    if (!this.#draft) this.#draw(true);
    else this.#catchingUp ??= this.#catchUp(true).finally(() => (this.#catchingUp = null));
  }

  async #catchUp(byOthers) {
    while (this.#moved && this.#draft) {
      this.#moved = false;
      await this.#draft.refresh().catch(report);
    }
    if (!this.#draft?.ahead) this.#draft = null;
    this.#draw(byOthers);
  }

  // What the player asks for, one thing at a time: a click meanwhile does nothing.
  async #do(work) {
    if (this.#busy) return;
    const hadFocus = byId("turn").contains(document.activeElement);
    this.#busy = true;
    byId("turn").ariaBusy = "true";
    tell(byId("refusal"), "");
    await this.#catchingUp;
    await work().catch(report);
    await this.#catchUp(false);
    this.#busy = false;
    byId("turn").ariaBusy = "false";
    if (hadFocus) byId("question").focus({ preventScroll: true });
  }

  // In a turn of one's own, each step is taken at once. Where all act at once, steps go into a draft.
  async #choose(option) {
    const { block, prompt } = this.#update;
    if (!block || !(prompt || this.#draft)) return this.connection.send("act", { token: option.token });
    const asked = this.#draft?.prompt ?? prompt;
    const draft = (this.#draft ??= new Draft(this.connection, { home: block === "negotiate" && prompt.source }));
    await draft.choose(asked, option);
    if (this.#draft && draft.needsNoConfirming) await this.#confirm().catch((refusal) => this.#discard(refusal));
  }

  async #confirm() {
    await this.#draft.confirm();
    this.#draft = null;
  }

  async #discard(refusal) {
    this.#draft = null;
    if (refusal) report(refusal);
    await this.connection.send("preview"); // It puts the board back as it is.
  }

  undo() {
    if (this.#draft) return this.back();
    const { undo_token: token, block, view } = this.#update;
    if (!token || view.result) return;
    this.#do(async () => {
      if (block !== "together") return this.connection.send("undo", { token });
      const { steps } = await this.connection.send("draft");
      this.#draft = new Draft(this.connection, { undo: steps.length });
      await this.#draft.retake(steps);
    });
  }

  back() {
    const draft = this.#draft;
    if (this.options.showAll() || !draft) return;
    this.#do(async () => {
      if (draft.steps.length <= (draft.undo ? 0 : 1)) return this.#discard();
      await draft.change(draft.steps.length - 1);
      draft.later = [];
    });
  }

  #draw(byOthers) {
    const [draft, { view, block, undo_token: canUndo }] = [this.#draft, this.#update];
    const prompt = draft ? draft.prompt : this.#update.prompt;
    const isYours = Boolean(prompt || draft);
    byId("turn").className = `sheet ${isYours ? "yours" : view.result ? "over" : ""}`;
    tell(byId("question"), prompt?.text ?? (draft ? "Read it over, and confirm." : this.#waiting(view)));
    tell(byId("undo"), draft ? "Back" : canUndo && !view.result && (block === "together" ? "Change" : "Undo"));
    document.title = `${isYours ? "● Your turn · " : ""}${this.page.title}`;
    this.options.show(prompt, byOthers);
    this.#drawDraft(draft);
    refill(byId("closing"), draft ? this.#draftButtons(draft) : view.result && this.#result(view.result));
    byId("closing").hidden = !byId("closing").children.length;
  }

  #waiting({ result, to_act: waitedFor }) {
    const { cast } = this.page;
    if (!result) return `Waiting for ${listed(waitedFor.map((player) => cast.name(player)))}…`;
    const winners = result.winners.map((player) => (player === cast.you ? "you" : cast.name(player)));
    if (winners.length === 1) return winners[0] === "you" ? "You win!" : `${winners[0]} wins.`;
    return winners.length ? `The win is shared by ${listed(winners)}.` : "Nobody wins.";
  }

  #drawDraft(draft) {
    const list = byId("draft");
    const step = ({ question, text }, number) => {
      const words = [element("span", { class: "faint" }, question), element("b", {}, text)];
      const change = () => this.#do(async () => this.#draft?.change(number));
      const looks = { title: "Change this step", "data-key": `step ${number}` };
      // A plan is read over question by question. An offer's last question sums it up.
      const inFull = draft.complete && (!draft.home || number === draft.steps.length - 1);
      const entry = element("li", { class: inFull && "in-full" }, button(words, change, looks));
      return signed([number, question, text, inFull], entry);
    };
    refill(list, draft?.steps.map(step));
    list.hidden = !list.children.length;
    list.classList.toggle("complete", Boolean(draft?.complete));
    list.scrollTop = list.scrollHeight;
  }

  #draftButtons(draft) {
    const confirm = (event) => event.detail < 2 && this.#do(async () => this.#draft?.complete && this.#confirm());
    const discard = () => this.#do(() => this.#discard());
    return [
      draft.complete && signed("confirm", button("Confirm", confirm, { class: "primary", "data-key": "confirm" })),
      signed("discard", button("Discard", discard, { "data-key": "discard" })),
    ];
  }

  #result({ text, scores, winners }) {
    const { cast } = this.page;
    const standing = ([player, score]) =>
      element("li", {}, cast.emblem({ owner: player }), cast.name(player), element("b", {}, score));
    const byRank = ([a, first], [b, second]) => second - first || winners.includes(b) - winners.includes(a);
    const standings = cast.art.score_name ? Object.entries(scores).sort(byRank) : [];
    const link = { class: "button primary", href: `${location.pathname}/replay`, target: "_blank" };
    return [
      element("p", { class: "standings" }, text),
      element("ol", { class: "standings" }, standings.map(standing)),
      element("a", { ...link, "data-key": "replay" }, "Watch the replay"),
    ];
  }
}

export function report(refusal) {
  if (refusal instanceof Error) reportError(refusal);
  else tell(byId("refusal"), refusal.text);
}
