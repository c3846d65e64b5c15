/** Where an installed skill came from, as its lock says. */
export interface Provenance {
  source: string;
  commit?: string;
}

/** A remote caller must learn no path of this machine, so a source on it is cut to its last two names. */
export function publicProvenance(provenance: Provenance | undefined): Provenance | undefined {
  if (!provenance || !/^(git\+)?(file:|[\\/]|[a-z]:[\\/]|\.\.)/i.test(provenance.source)) return provenance;
  return { ...provenance, source: provenance.source.split('#')[0].split(/[\\/]/).slice(-2).join('/') };
}
