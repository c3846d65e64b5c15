/** A handler's value as JSON. Throws for one that JSON would refuse, or would write as an empty object. */
export function jsonOf(value: unknown, author: string): string {
  const malformed = (what: string): Error => new Error(`${author} returned a malformed result: ${what}.`);
  const refuse = (part: object): never => {
    throw malformed(`JSON cannot hold a value of the class ${part.constructor.name}`);
  };
  if (value instanceof Error || isOpaque(value)) refuse(value);
  let json: string | undefined;
  try {
    json = JSON.stringify(value);
  } catch {
    throw malformed('it holds a cycle or a BigInt, which JSON cannot');
  }
  if (json === undefined) throw malformed(value === undefined ? 'nothing' : `a ${typeof value}`);
  // A Map or a Set is written as `{}`, so walk the value again only if the JSON has an empty object.
  if (json.includes('{}')) JSON.stringify(value, (_, part: unknown) => (isOpaque(part) ? refuse(part) : part));
  return json;
}

function isOpaque(value: unknown): value is object {
  return value instanceof Map || value instanceof Set || value instanceof Promise || value instanceof Response;
}

/** Tells a result in the protocol's own shape from data that happens to have one of its keys. */
export function hasOnly(value: object, keys: readonly string[]): boolean {
  return Object.keys(value).every((key) => keys.includes(key));
}
