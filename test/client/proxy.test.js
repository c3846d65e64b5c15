import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { connect } from 'node:net';
import { memorySource, openSkills } from 'skillway';
import { connectTo } from 'skillway/client';
import { createServer } from 'skillway/server';
import { expect, onTestFinished, test, vi } from 'vitest';
import { skillText } from '../support/folders.js';

test('MCP and web sources go through the proxy, but not to loopback or what NO_PROXY lists', async () => {
  const server = createServer({
    skills: memorySource({ 'tides/SKILL.md': skillText('tides') }),
    allowedHosts: ['skills.invalid'],
  });
  const { port, url } = await server.listen({ port: 0 });
  const asked = new Set();
  const proxy = createHttpServer().on('connect', (request, socket) => {
    asked.add(request.url);
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket
      .on('error', () => {})
      .pipe(connect(port, '127.0.0.1').on('error', () => {}))
      .pipe(socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    proxy.close();
    return server.close();
  });
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
  vi.stubEnv('http_proxy', `127.0.0.1:${proxy.address().port}`);

  for (const source of [url, 'http://skills.invalid/mcp', 'http://skills.invalid/']) {
    const skills = await openSkills(source, { cache: false });
    expect((await skills.load('tides')).body).toContain('Do it.');
    await skills.close();
  }
  expect([...asked]).toEqual(['skills.invalid:80']);

  const direct = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new Error('went direct'));
  onTestFinished(() => direct.mockRestore());
  for (const listed of ['*', 'a.test, .invalid', 'SKILLS.invalid:80']) {
    vi.stubEnv('NO_PROXY', listed);
    await expect(connectTo('http://skills.invalid/mcp')).rejects.toThrow('went direct');
  }
  vi.stubEnv('NO_PROXY', 'kills.invalid,skills.invalid:81');
  await (await connectTo('http://skills.invalid/mcp')).close();
});
