// A shard on disk: its checksum, the length of a JSON table of contents, that table, then the bytes of each array.
// Arrays are written from and read into their own memory, so a large index is never held twice.
import { open } from 'node:fs/promises';
import { crc32 } from 'node:zlib';
import type { Segment } from '../search/index.ts';
import type { PackedShard } from './shard.ts';

const ARRAY_TYPES = { Uint8Array, Uint16Array, Uint32Array, Int32Array, Float32Array };

type Contents = [key: string, value: number | [type: keyof typeof ARRAY_TYPES, length: number]][];

const checksumOf = (parts: NodeJS.ArrayBufferView[]): number =>
  parts.reduce((sum, part) => (part.byteLength > 0 ? crc32(part, sum) : sum), 0);

export async function writeShard(path: string, { records, segment }: PackedShard): Promise<void> {
  const values = Object.entries({ records, ...segment });
  const contents = values.map(([key, value]) => [
    key,
    typeof value === 'number' ? value : [value.constructor.name, value.length],
  ]);
  const table = Buffer.from(JSON.stringify(contents));
  const arrays = values.flatMap(([, value]) => (typeof value === 'number' ? [] : [value]));
  const file = await open(path, 'wx');
  try {
    await file.writev([Uint32Array.of(checksumOf([table, ...arrays]), table.length), table, ...arrays]);
  } finally {
    await file.close();
  }
}

/** Throws on a file that is not whole. */
export async function readShard(path: string): Promise<PackedShard> {
  const file = await open(path);
  try {
    let { size: left } = await file.stat();
    const take = async (
      type: keyof typeof ARRAY_TYPES,
      length: number,
    ): Promise<InstanceType<(typeof ARRAY_TYPES)[typeof type]>> => {
      left -= length * ARRAY_TYPES[type].BYTES_PER_ELEMENT;
      if (!(left >= 0)) throw new RangeError('The shard is cut short.');
      const array = new ARRAY_TYPES[type](length);
      await file.readv([array]);
      return array;
    };
    const [checksum, tableLength] = await take('Uint32Array', 2);
    const parts = [await take('Uint8Array', tableLength)];
    const values: Record<string, unknown> = {};
    for (const [key, value] of JSON.parse(new TextDecoder().decode(parts[0])) as Contents) {
      if (typeof value !== 'number') parts.push(await take(...value));
      values[key] = typeof value === 'number' ? value : parts.at(-1);
    }
    if (checksumOf(parts) !== checksum) throw new RangeError('The shard is damaged.');
    const { records, ...segment } = values;
    return { records: records as Uint8Array, segment: segment as unknown as Segment };
  } finally {
    await file.close();
  }
}
