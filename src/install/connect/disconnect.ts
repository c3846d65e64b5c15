import { hostPath, pointerPath } from '../../hosts/index.ts';
import { removeListingCopy } from '../../skills/hook/listing-copy.ts';
import { realPathOf } from '../place.ts';
import { withLedger } from './ledger.ts';
import { recordConnection } from './named-sources.ts';
import { isShimFile } from './shims.ts';
import { allTargets, connectedTargets, namedTargets, serverName, type Target, type WiringOptions } from './targets.ts';
import { unwireHost } from './wire-host.ts';
import { type ConfigChange, Wiring } from './wiring.ts';

export interface Disconnected {
  name: string;
  changes: ConfigChange[];
}

/**
 * Removes what `connect` wrote for the named hosts, or else for all. The ledger may come from someone else's
 * repository, so it is trusted only to confirm paths that `connect` could have written, never to supply one.
 */
export async function disconnect(options: WiringOptions = {}): Promise<Disconnected> {
  const name = serverName(options);
  const targets = namedTargets(options) ?? allTargets(options);
  const changes = await withLedger(options, (ledger) => {
    const wiring = new Wiring(ledger, name, options.force);
    const { connection } = wiring;
    for (const target of targets) unwireHost(wiring, target, name, options.user);

    const remaining = connectedTargets(options, connection);
    // One host's skill folder is often a link to another's, and then they share a pointer.
    const isPointerOf = (some: Target[], file: string): boolean =>
      some.some(
        ({ host }) => realPathOf(hostPath(pointerPath(host, name, options.user))) === realPathOf(hostPath(file)),
      );
    for (const file of Object.keys(connection.files)) {
      const isSpare = isShimFile(file)
        ? remaining.length === 0
        : isPointerOf(targets, file) && !isPointerOf(remaining, file);
      if (isSpare) wiring.takeFile(file);
    }
    if (remaining.length === 0 && !options.dryRun) {
      recordConnection(options.user ? undefined : '.', name).forEach(removeListingCopy);
    }
    return wiring.changes;
  });
  return { name, changes };
}
