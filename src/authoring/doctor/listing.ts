import { estimateTokens } from '../../format/estimate-tokens.ts';
import type { HostListing } from '../../hosts/index.ts';

export interface ListedSkill {
  name: string;
  description: string;
  path: string;
  location: string;
}

export interface Placement {
  state: 'described' | 'name-only' | 'absent';
  tokens: number;
}

/** Works out which skills fit in a host's budget, taking them in the host's order. */
export function fitListing(listing: HostListing, offers: readonly ListedSkill[]): Placement[] {
  const { policy, budget, descriptionLength, entry, bareEntry = entry } = listing;
  const size = (text: string): number => (budget?.unit === 'tokens' ? estimateTokens(text) : text.length);
  const [wholeOf, bareOf] = [fillerOf(entry, descriptionLength), fillerOf(bareEntry)];
  const texts = offers.map((offer) => ({ whole: wholeOf(offer), bare: bareOf(offer) }));
  const described = (text: string): Placement => ({ state: 'described', tokens: estimateTokens(text) });
  const named = (text: string): Placement => ({ state: 'name-only', tokens: estimateTokens(text) });
  const left: Placement = { state: 'absent', tokens: 0 };
  const room = new Room(budget ? budget.size - (budget.builtIn ?? 0) : Infinity);

  switch (policy) {
    case 'whole':
      return texts.map(({ whole }) => described(whole));
    case 'names-only':
      return texts.map(({ bare }) => (room.take(size(bare)) ? named(bare) : left));
    case 'names-first':
      for (const { bare } of texts) room.left -= size(bare);
      return texts.map(({ whole, bare }) => (room.take(size(whole) - size(bare)) ? described(whole) : named(bare)));
    case 'alphabetical': {
      const names = new Room(listing.namesBudget ?? 0);
      return texts.map(({ whole, bare }) => {
        if (room.takeOrClose(size(whole))) return described(whole);
        return names.takeOrClose(size(bare)) ? named(bare) : left;
      });
    }
  }
}

class Room {
  left: number;

  constructor(size: number) {
    this.left = size;
  }

  take(size: number): boolean {
    if (size > this.left) return false;
    this.left -= size;
    return true;
  }

  /** After the first entry that does not fit, not even a smaller one is taken. */
  takeOrClose(size: number): boolean {
    this.left -= size;
    return this.left >= 0;
  }
}

function fillerOf(template: string, descriptionLength?: number): (offer: ListedSkill) => string {
  // The parts alternate between literal text and field names.
  const parts = template.split(/\{(name|description|path|location)\}/);
  const valueOf = (offer: ListedSkill, field: keyof ListedSkill): string =>
    field === 'description' ? offer.description.slice(0, descriptionLength) : offer[field];
  return (offer) =>
    parts.reduce((text, part, at) => text + (at % 2 ? valueOf(offer, part as keyof ListedSkill) : part), '');
}
