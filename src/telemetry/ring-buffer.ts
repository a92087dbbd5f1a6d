/** The latest items, up to a capacity. Each has a position that counts from the first item ever added. */
export class RingBuffer<Item> {
  readonly #items: Item[] = [];
  #added = 0;

  constructor(private readonly capacity: number) {}

  /** The position that the next item will have. */
  get end(): number {
    return this.#added;
  }

  add(item: Item): void {
    this.#items[this.#added++ % this.capacity] = item;
  }

  /** The items from a position on, as far as they are still held. */
  since(position: number): Item[] {
    const start = Math.max(position, this.#added - this.capacity, 0);
    return Array.from({ length: this.#added - start }, (_, index) => this.#items[(start + index) % this.capacity]!);
  }
}
