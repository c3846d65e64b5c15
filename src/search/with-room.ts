/** `array`, or a larger copy if it holds fewer than `length` items. */
export function withRoom<T extends Uint16Array | Int32Array | Float32Array>(array: T, length: number): T {
  if (length <= array.length) return array;
  const larger = new (array.constructor as new (length: number) => T)(Math.max(length, array.length * 2));
  larger.set(array);
  return larger;
}
