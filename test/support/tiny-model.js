// An embedding model small enough for a test to make. It looks each token's vector up in a table.

/** The words of a group mean the same to the model. Every other word is spelled out in faint letters. */
const GROUPS = [
  'bread loaf dough sourdough baguette',
  'tide waves harbour ocean shore',
  'invoice bill payment receipt',
  'knot rope hitch twine',
];
const LETTERS = 'abcdefghijklmnopqrstuvwxyz0123456789'.split('');
const SPECIAL = ['[UNK]', '[CLS]', '[SEP]'];
const WIDTH = 64;

const varint = (value) => (value < 128 ? [value] : [(value & 127) | 128, ...varint(value >>> 7)]);

/** A Protocol Buffers message from `[field number, value]` pairs. The numbers are those of onnx.proto. */
function message(...fields) {
  return Buffer.concat(
    fields.flatMap(([number, value]) => {
      if (typeof value === 'number') return Buffer.from([...varint(number << 3), ...varint(value)]);
      const bytes = Buffer.from(value);
      return [Buffer.from([...varint((number << 3) | 2), ...varint(bytes.length)]), bytes];
    }),
  );
}

const [FLOAT, INT64] = [1, 7];

function tensorInfo(name, type, dimensions) {
  const shape = message(...dimensions.map((size) => [1, message([typeof size === 'number' ? 1 : 2, size])]));
  return message([1, name], [2, message([1, message([1, type], [2, shape])])]);
}

function onnxOf(table) {
  const weights = new Uint8Array(Float32Array.from(table.flat()).buffer);
  const graph = message(
    [1, message([1, 'table'], [1, 'input_ids'], [2, 'last_hidden_state'], [4, 'Gather'])],
    [2, 'tiny'],
    [5, message([1, table.length], [1, WIDTH], [2, FLOAT], [8, 'table'], [9, weights])],
    [11, tensorInfo('input_ids', INT64, ['batch', 'tokens'])],
    [12, tensorInfo('last_hidden_state', FLOAT, ['batch', 'tokens', WIDTH])],
  );
  return message([1, 8], [7, graph], [8, message([2, 13])]);
}

/** The files of the model, by path. Another `seed` gives another model. */
export function tinyModel({ seed = 1 } = {}) {
  const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647 - 0.5;
  const direction = (length) => Array.from({ length: WIDTH }, () => random() * length);
  const common = direction(0.5);
  const faint = (token) => [token, direction(0.5).map((value, at) => value + common[at])];
  const entries = [
    ...[...SPECIAL, ...LETTERS, ...LETTERS.map((letter) => `##${letter}`)].map(faint),
    ...GROUPS.flatMap((group) => {
      const meaning = direction(50);
      return group.split(' ').map((word) => [word, meaning]);
    }),
  ];
  const tokenizer = {
    added_tokens: SPECIAL.map((content, id) => ({ id, content, special: true })),
    normalizer: { type: 'BertNormalizer', lowercase: true },
    pre_tokenizer: { type: 'BertPreTokenizer' },
    post_processor: { type: 'BertProcessing', cls: ['[CLS]', 1], sep: ['[SEP]', 2] },
    decoder: null,
    model: {
      type: 'WordPiece',
      unk_token: '[UNK]',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(entries.map(([token], id) => [token, id])),
    },
  };
  return {
    'onnx/model.onnx': onnxOf(entries.map(([, vector]) => vector)),
    'tokenizer.json': JSON.stringify(tokenizer),
    '1_Pooling/config.json': JSON.stringify({ pooling_mode_mean_tokens: true, pooling_mode_cls_token: false }),
  };
}
