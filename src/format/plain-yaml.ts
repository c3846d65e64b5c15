// Writes keys and values that every YAML reader takes in the same way.

/** A word that YAML reads as text stays bare. */
export function yamlKey(key: string): string {
  return /^(?!(?:true|false|null)$)[a-z][\w-]*$/i.test(key) ? key : oneLineJson(key);
}

/** JSON is YAML, once the characters that YAML takes for line breaks or refuses are escaped too. */
export function oneLineJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
