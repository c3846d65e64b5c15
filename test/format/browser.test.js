import { fileURLToPath } from 'node:url';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

/** Runs where there is no `require`, `process` or `Buffer`. */
function page(format) {
  const content = '---\nname: kite\ndescription: Flies <high>.\n---\nSee [knots](docs/knots.md).';
  const patch = format.createSkillPatch(content, content.replace('Flies', 'Soars'));
  const patched = format.applySkillPatch(content, patch).content;
  return JSON.stringify({
    description: format.readSkill(new TextEncoder().encode(`\ufeff${patched}`)).header.description,
    problems: format.validateSkillContent(patched),
    links: format.extractResourceLinks(format.extractBody(patched)),
    prompt: format.toPrompt([{ content: patched }]),
  });
}

test('skillway/format bundles for a browser, and runs with web globals only', async () => {
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL('../../src/format/index.ts', import.meta.url))],
    bundle: true,
    platform: 'browser',
    globalName: 'format',
    write: false,
  });
  const result = runInNewContext(`${outputFiles[0].text};(${page.toString()})(format)`, { TextDecoder, TextEncoder });
  expect(JSON.parse(result)).toEqual({
    description: 'Soars <high>.',
    problems: [],
    links: [{ name: 'knots', path: 'docs/knots.md' }],
    prompt: expect.stringContaining('Soars &lt;high&gt;.'),
  });
});
