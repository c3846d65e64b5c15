import { join } from 'node:path';
import { folder } from '../support/folders.js';
import { runPeer } from './peers.js';

/** The paths of a new self-signed certificate for loopback, and of its key. */
export async function makeCertificate() {
  const [certificate, key] = ['server.crt', 'server.key'].map((name) => join(folder(), name));
  const request = 'req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=localhost';
  const names = ['-addext', 'subjectAltName=DNS:localhost,IP:127.0.0.1'];
  const { status, stderr } = await runPeer('openssl', [
    ...request.split(' '),
    ...names,
    '-out',
    certificate,
    '-keyout',
    key,
  ]);
  if (status !== 0) throw new Error(stderr);
  return { certificate, key };
}
