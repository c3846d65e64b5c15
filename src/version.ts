import manifest from '#manifest' with { type: 'json' };

export const { version } = manifest;
