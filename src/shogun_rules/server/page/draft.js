// Steps that a player puts together before anyone sees them, such as an offer or a plan.
// The server looks ahead through them, and nothing happens in the game until they are confirmed.

export class Draft {
  // Each has `question`, `text`, `action` and `token`.
  steps = [];
  // Those that came after a step that is being changed. They are taken again where they still fit.
  later = [];
  // The server's look ahead through `steps`.
  ahead = null;

  // `home` is the question at which the draft is complete, if there is one. `undo` is how many steps
  // that have been taken it replaces.
  constructor(connection, { home = null, undo = 0 }) {
    Object.assign(this, { connection, home, undo });
  }

  get #act() {
    return { tokens: this.steps.map(({ token }) => token), undo: this.undo };
  }

  get complete() {
    const { prompt } = this.ahead;
    return !prompt || (this.steps.length > 0 && prompt.source === this.home);
  }

  get prompt() {
    return this.complete ? null : this.ahead.prompt;
  }

  // Whether there is nothing to read over: it is one step, or it comes to nothing that is told.
  get needsNoConfirming() {
    const { final, events } = this.ahead;
    const isSilent = this.home && !final && events.every(({ kind }) => kind === "chose");
    return this.complete && !this.undo && (this.steps.length === 1 || isSilent);
  }

  async #lookAhead(steps) {
    const tokens = steps.map(({ token }) => token);
    this.ahead = await this.connection.send("preview", { tokens, undo: this.undo });
    this.steps = steps;
  }

  #add(prompt, { text, token, action }) {
    return this.#lookAhead([...this.steps, { question: prompt.text, text, token, action: action.text }]);
  }

  async choose(prompt, option) {
    await this.#add(prompt, option);
    this.later.shift();
    await this.#takeLater();
  }

  async #takeLater() {
    while (this.later.length && !this.complete) {
      const option = this.prompt.options.find(({ action }) => action.text === this.later[0].action);
      if (!option) return;
      await this.#add(this.prompt, option);
      this.later.shift();
    }
    this.later = [];
  }

  // Ask the question of this step again.
  async change(number) {
    const later = [...this.steps.slice(number), ...this.later];
    await this.#lookAhead(this.steps.slice(0, number));
    this.later = later;
  }

  // Start from these steps, which have no tokens yet.
  async retake(steps) {
    await this.#lookAhead([]);
    this.later = [...steps];
    await this.#takeLater();
  }

  // The game has moved on. Keep as many steps as still fit.
  async refresh() {
    try {
      await this.#lookAhead(this.steps);
    } catch (refusal) {
      if (refusal.condition === "offline") throw refusal;
      await this.retake(this.steps);
    }
  }

  confirm() {
    return this.connection.send("act", this.#act);
  }
}
