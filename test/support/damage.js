import fc from 'fast-check';

// Half of the places are near the start, where a file says how to read the rest.
const place = fc.oneof(fc.nat(300), fc.noBias(fc.nat()));
const splice = fc.tuple(place, fc.oneof(fc.nat(4), fc.nat()), fc.uint8Array({ maxLength: 4 }));
const flip = fc.tuple(place, fc.nat(7));

/** Functions that give a damaged copy of a file's bytes: a bit flipped, or a part replaced, added or cut off. */
export const damage = fc.oneof(
  flip.map(
    ([at, bit]) =>
      (bytes) =>
        bytes.with(at % bytes.length, bytes[at % bytes.length] ^ (1 << bit)),
  ),
  splice.map(([at, removed, added]) => (bytes) => {
    const start = at % bytes.length;
    return Buffer.concat([bytes.subarray(0, start), added, bytes.subarray(start + removed)]);
  }),
);
