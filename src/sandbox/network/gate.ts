import { type Destination, destinationName } from "../../protocol/shell.ts";
import { Listeners } from "./listeners.ts";

/** Libraries try these on their own and do without them, so nobody is asked. Several would lead out of the sandbox. */
const SYSTEM_SOCKETS =
  /^(\/var)?\/run\/(nscd|systemd|dbus|avahi-daemon|user\/\d+\/(bus|systemd|wayland))|^\/var\/lib\/sss\/|\/\.X11-unix\//;

/** A running command, as the one in whose name a connection is judged. */
export interface Visitor {
  mayReach(destination: Destination): Promise<boolean>;
  remark(text: string): void;
}

/** Where every connection that leaves a session's sandboxes is judged. It goes to the account of the latest command. */
export class Gate {
  readonly listeners = new Listeners();
  readonly #visitors: Visitor[] = [];
  proxyPort = 0;

  /** Returns the function that takes the visitor out again. */
  admit(visitor: Visitor): () => void {
    this.#visitors.push(visitor);
    return () => void this.#visitors.splice(this.#visitors.indexOf(visitor), 1);
  }

  remark(text: string): void {
    this.#visitors.at(-1)?.remark(text);
  }

  async mayReach(destination: Destination): Promise<boolean> {
    const visitor = this.#visitors.at(-1);
    if (!visitor || ("socket" in destination && SYSTEM_SOCKETS.test(destination.socket))) return false;
    if (await visitor.mayReach(destination).catch(() => false)) return true;
    const name = destinationName(destination);
    visitor.remark(`A connection to ${name} was refused: the user has not allowed it.`);
    return false;
  }

  /** A port of this machine. */
  async judgePort(port: number): Promise<"allowed" | "refused" | "closed"> {
    const owner = port === this.proxyPort ? "session" : this.listeners.ownerOf(port);
    if (owner === "nobody") return "closed";
    return owner === "session" || await this.mayReach({ host: "localhost", port }) ? "allowed" : "refused";
  }
}
