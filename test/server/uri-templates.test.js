import { connect } from 'skillway/testing';
import { expect, test } from 'vitest';
import { signedIn, tokens } from '../access/company.js';
import { serve } from './faces.js';

const template = (uriTemplate, rest) => ({
  uriTemplate,
  name: 'found',
  handler: (uri, variables) => ({ contents: [{ uri, text: JSON.stringify(variables) }] }),
  ...rest,
});
const variablesAt = (client, uri) =>
  client.readResource({ uri }).then(
    ({ contents }) => JSON.parse(contents[0].text),
    ({ code }) => code,
  );

test.each([
  ['s://find{?q,n}', 's://find', {}],
  ['s://find{?q,n}', 's://find?n=2', { n: '2' }],
  ['s://find{?q,n}', 's://find?n=2&q=a%26b=c', { q: 'a&b=c', n: '2' }],
  ['s://find{?q,n}', 's://find?q=', { q: '' }],
  ['s://find{?q,n}', 's://finder?q=1', -32_602],
  ['s://find{?q}{&tag*}', 's://find?tag=a&tag=b', { tag: 'a,b' }],
  ['s://find?all=1{&q}', 's://find?q=x&all=1', { q: 'x' }],
  ['s://{+path}{?q}', 's://a/b?q=c/d', { path: 'a/b', q: 'c/d' }],
  ['s://item/{id}{?q}', 's://item/7?z=1', -32_602],
])('%s reads %s as %j', async (uriTemplate, uri, expected) => {
  const client = await connect(serve({ resources: [template(uriTemplate)] }));
  expect(await variablesAt(client, uri)).toEqual(expected);
});

test("a policy's exclusion takes a URI out of a template, however it is spelt", async () => {
  const uri = 'book://of/{name}{?year}';
  const { url } = await serve({
    resources: [template(uri, { complete: { name: () => ['rent', 'wages'] } })],
    tokens: `${tokens.support} a support, ${tokens.finance} b finance`,
    policy: {
      version: 1,
      rules: [
        { groups: '*', resources: ['book://*', '!book://of/wages'] },
        { groups: 'finance', resources: 'book://*' },
      ],
    },
  }).listen({ port: 0 });
  const [support, finance] = [await signedIn(url, tokens.support), await signedIn(url, tokens.finance)];
  for (const hidden of ['wages', 'w%61ges', 'wages?year=2020'])
    expect(await variablesAt(support, `book://of/${hidden}`)).toBe(-32_602);
  expect(await variablesAt(support, 'book://of/rent')).toEqual({ name: 'rent' });
  expect(await variablesAt(finance, 'book://of/wages')).toEqual({ name: 'wages' });
  const asked = { ref: { type: 'ref/resource', uri }, argument: { name: 'name', value: '' } };
  expect((await support.complete(asked)).completion.values).toEqual(['rent']);
});
