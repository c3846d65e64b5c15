import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { openSkills } from 'skillway';
import { describe, expect, it } from 'vitest';
import { opened } from '../support/catalog.js';
import { folder } from '../support/folders.js';
import { tinyModel } from '../support/tiny-model.js';
import { cachedVectors, library, listening, project, recordingModel, vectorOf } from './support.js';

async function embedded(embeddings, options) {
  const cache = folder();
  const skills = await opened(library(), { embeddings, cache, buildVectors: 'on-request', ...options });
  await skills.embed();
  return { skills, vectors: cachedVectors(cache) };
}

describe('a folder', () => {
  const prompts = { 'config_sentence_transformers.json': '{"prompts": {"query": "rope ", "document": "twine "}}' };

  it.each([
    [{ '1_Pooling/config.json': '{"pooling_mode_cls_token": true}' }, '?pooling=cls'],
    [{ '1_Pooling/config.json': '\uFEFF{"pooling_mode": "lasttoken"}' }, '?pooling=last'],
    [prompts, '?query=rope+&passage=twine+'],
  ])('is used as %j says, or as the user does with %s', async (files, settings) => {
    const plain = folder(tinyModel());
    const [usual, byModel, byUser] = await Promise.all(
      [plain, folder({ ...tinyModel(), ...files }), plain + settings].map((model) => embedded(model)),
    );
    expect(byModel.vectors.equals(byUser.vectors)).toBe(true);
    expect(byModel.vectors.equals(usual.vectors)).toBe(false);
  });

  it('says so when it has to assume the pooling', async () => {
    const notices = [];
    await embedded(folder({ ...tinyModel(), '1_Pooling/config.json': '{}' }), {
      onNotice: (line) => notices.push(line),
    });
    expect(notices).toEqual([expect.stringContaining('?pooling=cls')]);
  });

  it('finds a skill by meaning, with narrower vectors and for a request of any length', async () => {
    const { skills } = await embedded(`${folder(tinyModel())}?width=48`);
    expect(skills.searchMode.settings).toContain('48 dimensions');
    expect((await skills.search('ocean '.repeat(10_000)))[0].skill.id).toBe('sailing');
  });

  it.each([
    [{ 'onnx/model.onnx': 'not a model' }, 'failed'],
    [{ 'onnx/model.onnx': 'version https://git-lfs.github.com/spec/v1\n' }, 'Git LFS pointer'],
    [{ 'tokenizer.json': '{' }, 'failed'],
    [{ '1_Pooling/config.json': '{"pooling_mode_max_tokens": true}' }, 'max_tokens'],
    [{ 'modules.json': '[{"type": "sentence_transformers.models.Dense"}]' }, 'Dense layers'],
  ])('with %j is an error when the catalog opens', async (files, message) => {
    const embeddings = folder({ ...tinyModel(), ...files });
    await expect(openSkills(library(), { embeddings, cache: false })).rejects.toThrow(message);
  });
});

it.each([
  ['minilm', 'bad-embeddings'],
  ['acme/tiny?pool=mean', 'bad-embeddings'],
  ['acme/tiny?file=../x.onnx', 'bad-embeddings'],
  [{ modelId: 'a language model' }, 'bad-embeddings'],
  ['./no-such-folder', 'embedding-model-unusable'],
  ['nobody:model', 'unknown-provider'],
])('refuses %j', async (embeddings, code) => {
  await expect(openSkills(library(), { embeddings })).rejects.toMatchObject({ code });
});

describe('a provider', () => {
  it.each(['v2', 'v3', 'v4'])('of specification %s embeds a request once, however it is routed', async (version) => {
    const model = { ...recordingModel(), specificationVersion: version };
    const { skills } = await embedded(model);
    model.texts.length = 0;
    await skills.route('draft a note and then bake');
    expect(model.texts).toEqual(['draft a note and then bake']);
  });

  it('that fails on a request is an error, not a search by words', async () => {
    const { skills } = await embedded(recordingModel(([text]) => text === 'loaf' && Promise.reject(new Error('No.'))));
    await expect(skills.search('loaf')).rejects.toMatchObject({ code: 'embedding-failed' });
  });

  it('is never called for a catalog that may build nothing', async () => {
    const model = recordingModel();
    const skills = await opened(library(), { embeddings: model, buildVectors: 'never' });
    expect([(await skills.search('loaf'))[0].skill.id, model.texts]).toEqual(['baking', []]);
  });

  it.each([
    ['openai:small', 'OPENAI_BASE_URL'],
    ['ollama:small:latest', 'SKILLWAY_EMBEDDINGS_URL'],
  ])('is named as %s, and reached at %s', async (model, variable) => {
    const calls = [];
    const server = createServer(async (request, response) => {
      const body = await json(request);
      calls.push({ url: request.url, ...body });
      response.end(JSON.stringify({ data: body.input.map((text) => ({ embedding: vectorOf(text) })) }));
    });
    const { json: run } = project({ [variable]: await listening(server), OPENAI_API_KEY: 'key' });
    const { searchMode } = await run('search', 'a loaf', '--embeddings', `${model}?query=query:+`);
    expect(searchMode).toMatchObject({ by: 'meaning', usesProvider: true });
    expect(calls.at(-1)).toMatchObject({ url: '/v1/embeddings', model: model.slice(7), input: ['query: a loaf'] });
  });
});
