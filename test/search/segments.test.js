import { deserialize, serialize } from 'node:v8';
import fc from 'fast-check';
import { createIndex, indexDocuments, SegmentBuilder } from '../../src/search/index.ts';
import { expect, it } from 'vitest';

const WORDS = 'the of help tide tides tidal harbour chart chartPlotter knot C++ .NET 天 气 погода ロープ\n'.split(' ');
const word = fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...WORDS) }, fc.string({ unit: 'binary', maxLength: 4 }));
const text = (maxLength) => fc.array(word, { maxLength }).map((words) => words.join(' '));
const document = fc.record({ name: text(2), description: text(6), triggers: text(2), body: text(30), aside: text(4) });
const entry = fc.record({ document, part: fc.nat(3), dead: fc.boolean() });

function segmentOf(documents) {
  const builder = new SegmentBuilder();
  for (const each of documents) builder.add(each);
  return builder.finish();
}

it('gives results that depend on the live documents alone', () => {
  const entries = fc.array(entry, { maxLength: 120, size: 'max' });
  fc.assert(
    fc.property(entries, text(8), fc.integer({ min: 1, max: 40 }), (all, query, limit) => {
      const live = all.filter(({ dead }) => !dead);
      const parts = [0, 1, 2, 3].map((part) => {
        const members = all.filter((each) => each.part === part).reverse();
        const segment = deserialize(serialize(segmentOf(members.map((each) => each.document))));
        return { segment, ids: Int32Array.from(members, (each) => live.indexOf(each)) };
      });
      const [split, whole] = [createIndex(parts), indexDocuments(live.map((each) => each.document))];
      for (const accept of [undefined, (id) => id % 3 > 0]) {
        expect(split.search(query, { limit, accept })).toEqual(whole.search(query, { limit, accept }));
      }
      expect(split.matchedWords(query, 0)).toEqual(whole.matchedWords(query, 0));
    }),
  );
});

it('finds a document by any text of its own that has a word', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), (description) => {
      const index = indexDocuments([{ name: '', description }]);
      const hasWord = /[\p{L}\p{N}]/u.test(description.normalize('NFKC'));
      if (hasWord) expect(index.search(description, { limit: 1 })).toHaveLength(1);
    }),
  );
});

it('breaks ties by id, and fills the limit from what is accepted', () => {
  const index = indexDocuments(Array.from({ length: 70_000 }, () => ({ name: 'knot', description: '' })));
  const hits = index.search('knot', { limit: 3, accept: (id) => id > 65_534 });
  expect(hits.map(({ id }) => id)).toEqual([65_535, 65_536, 65_537]);
});

it('makes segments whose buffers can be transferred', () => {
  const segment = segmentOf([{ name: 'knots', description: 'Ties a bowline.' }]);
  const transfer = Object.values(segment).flatMap((value) => value.buffer ?? []);
  const index = createIndex([{ segment: structuredClone(segment, { transfer }), ids: Int32Array.of(7) }]);
  expect(index.search('bowline', { limit: 1 })).toMatchObject([{ id: 7 }]);
});
