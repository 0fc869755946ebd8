// The seat's WebSocket. When it drops, it connects again and asks for what it has missed.

const LONGEST_WAIT = 5000;
const QUIET_MILLISECONDS = 15000;
const NOT_FOUND = 4404;

export class Connection {
  #socket;
  #cursor = "";
  #lastId = 0;
  #waiting = new Map();
  #wait = 250;
  #timer;
  #watchdog;

  // `onMessage` gets every message; `onStatus` gets what is wrong, or "" when all is well.
  constructor(key, onMessage, onStatus) {
    Object.assign(this, { key, onMessage, onStatus });
    // A phone that wakes should not sit out the wait.
    for (const name of ["online", "focus"]) addEventListener(name, () => this.#timer && this.#open());
    this.#open();
  }

  #open() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const address = new URL(`/api/seats/${this.key}/socket`, location.href);
    address.protocol = address.protocol.replace("http", "ws");
    address.search = new URLSearchParams({ picture: 1, since: this.#cursor });
    let trouble = "";
    this.#socket = new WebSocket(address);
    this.#watch();
    this.#socket.onmessage = ({ data }) => {
      this.#watch();
      const message = JSON.parse(data);
      // A reply says nothing of the trouble, which stands until the next update.
      if (message.type !== "reply") trouble = message.type === "trouble" ? message.text : message.trouble;
      if (message.type === "update") [this.#cursor, this.#wait] = [message.cursor, 250];
      this.onStatus(trouble);
      this.onMessage(message);
      if (message.type === "reply") this.#settle(message);
    };
    this.#socket.onclose = ({ code }) => {
      clearTimeout(this.#watchdog);
      const refusal = { condition: "offline", text: "The connection dropped. Check whether that went through." };
      for (const id of [...this.#waiting.keys()]) this.#settle({ id, refusal });
      this.onStatus(trouble || "The connection dropped. Trying again…");
      if (code === NOT_FOUND) return;
      this.#timer = setTimeout(() => this.#open(), this.#wait * (1 + Math.random() / 2));
      this.#wait = Math.min(LONGEST_WAIT, this.#wait * 2);
    };
  }

  // A connection can die unannounced, as when a phone changes its network. So a quiet one is tried.
  #watch() {
    const socket = this.#socket;
    const giveUp = () => {
      const { onclose } = socket;
      socket.onmessage = socket.onclose = null;
      socket.close();
      onclose({});
    };
    clearTimeout(this.#watchdog);
    this.#watchdog = setTimeout(() => {
      this.send("ping").catch(() => {});
      this.#watchdog = setTimeout(giveUp, QUIET_MILLISECONDS);
    }, QUIET_MILLISECONDS);
  }

  #settle({ id, result, refusal }) {
    const waiting = this.#waiting.get(id);
    this.#waiting.delete(id);
    if (refusal) waiting?.reject(refusal);
    else waiting?.resolve(result);
  }

  // Resolves with the command's result, or rejects with the refusal.
  send(command, fields = {}) {
    return new Promise((resolve, reject) => {
      if (this.#socket.readyState !== WebSocket.OPEN) {
        return reject({ condition: "offline", text: "There is no connection just now." });
      }
      this.#waiting.set(++this.#lastId, { resolve, reject });
      this.#socket.send(JSON.stringify({ id: this.#lastId, command, ...fields }));
    });
  }
}
