// A skill tool's input is only a few strings and numbers. Writing its schema by hand avoids loading a schema library.

type Property = {
  type: 'string' | 'integer';
  description?: string;
  minimum?: number;
};

/** The same schema as plain JSON. */
export type FlatJsonSchema = {
  type: 'object';
  properties: Record<string, Property>;
  required: string[];
  additionalProperties: false;
};

type Checked<Input> = { value: Input; issues?: undefined } | { issues: { message: string }[] };

/** A Standard Schema that can give its JSON Schema, as the MCP SDK and the AI SDK both take. */
export interface FlatSchema<Input> {
  readonly '~standard': {
    readonly version: 1;
    readonly vendor: string;
    readonly types?: { input: unknown; output: Input };
    readonly validate: (value: unknown) => Checked<Input>;
    readonly jsonSchema: Record<'input' | 'output', () => FlatJsonSchema>;
  };
}

export function flatSchema<Input>(
  properties: Record<keyof NoInfer<Input> & string, Property>,
  required: (keyof NoInfer<Input> & string)[],
): FlatSchema<Input> {
  const known: Record<string, Property> = properties;
  const toJson = (): FlatJsonSchema =>
    structuredClone({ type: 'object', properties, required, additionalProperties: false });

  function validate(input: unknown): Checked<Input> {
    // Models send null for an option that they do not want.
    const given = Object.entries(input ?? {})
      .filter(([, value]) => value !== null && value !== undefined)
      .map(([key, value]) => [key, known[key]?.type === 'integer' ? numberIn(value) : value] as const);
    const faults = [
      ...required.filter((key) => !given.some(([name]) => name === key)).map((key) => `"${key}" is required`),
      ...given.flatMap(([key, value]) => faultOf(key, value, Object.hasOwn(known, key) ? known[key] : undefined) ?? []),
    ];
    return faults.length > 0
      ? { issues: faults.slice(0, 5).map((message) => ({ message })) }
      : { value: Object.fromEntries(given) as Input };
  }

  return { '~standard': { version: 1, vendor: 'skillway', validate, jsonSchema: { input: toJson, output: toJson } } };
}

/** Some clients send every number as a string. Anything else is returned as it is. */
export function numberIn(value: unknown): unknown {
  return typeof value === 'string' && /^\s*\d+(\.0*)?\s*$/.test(value) ? Number(value) : value;
}

function faultOf(key: string, value: unknown, property: Property | undefined): string | undefined {
  if (!property) return `${JSON.stringify(key.slice(0, 50))} is not an input of this tool`;
  if (property.type === 'string') return typeof value === 'string' ? undefined : `"${key}" must be a string`;
  const { minimum = 0 } = property;
  return Number.isInteger(value) && Number(value) >= minimum
    ? undefined
    : `"${key}" must be a whole number from ${minimum}`;
}
