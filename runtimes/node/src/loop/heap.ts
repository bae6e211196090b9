export interface Scheduled {
  due: number;
  /** Decides between those that are due together. */
  order: number;
  /** Its place in the heap, or -1. */
  index: number;
}

/** A binary heap, soonest first, from which any item can be taken. */
export class Heap<Item extends Scheduled> {
  readonly #items: Item[] = [];

  get first(): Item | undefined {
    return this.#items[0];
  }

  add(item: Item): void {
    this.#settle(item, this.#items.push(item) - 1);
  }

  remove(item: Item): void {
    const last = this.#items.pop();
    if (last && last !== item) this.#settle(last, item.index);
    item.index = -1;
  }

  #settle(item: Item, index: number): void {
    const items = this.#items;
    for (;;) {
      const left = items[2 * index + 1];
      const right = items[2 * index + 2];
      const child = left && right && precedes(right, left) ? right : left;
      const parent = index > 0 ? items[(index - 1) >> 1] : undefined;
      const other = parent && precedes(item, parent) ? parent : child;
      if (!other || (other === child && !precedes(child, item))) break;
      items[index] = other;
      [other.index, index] = [index, other.index];
    }
    items[index] = item;
    item.index = index;
  }
}

function precedes(one: Scheduled, other: Scheduled): boolean {
  return one.due < other.due || (one.due === other.due && one.order < other.order);
}
