// A GGUF model of a few kilobytes that llama.cpp really runs. Whatever it is asked, it says one word twice.
const [U16, U32, I32, F32, STRING, ARRAY] = [2, 4, 5, 6, 8, 9];
const WIDTH = 32;
const ALIGNMENT = 32;

const bytesOf = (Type, values) => Buffer.from(Type.from(values).buffer);
const u32 = (value) => bytesOf(Uint32Array, [value]);
const u64 = (value) => bytesOf(BigUint64Array, [BigInt(value)]);
const string = (text) => Buffer.concat([u64(Buffer.byteLength(text)), Buffer.from(text)]);
const padded = (bytes) => Buffer.concat([bytes], Math.ceil(bytes.length / ALIGNMENT) * ALIGNMENT);
const encode = { [U16]: (value) => bytesOf(Uint16Array, [value]), [U32]: u32, [I32]: u32, [F32]: (value) => bytesOf(Float32Array, [value]), [STRING]: string };

function field(key, type, value) {
  const rest = Array.isArray(value) ? [u32(ARRAY), u32(type), u64(value.length), ...value.map(encode[type])] : [u32(type), encode[type](value)];
  return Buffer.concat([string(key), ...rest]);
}

export const tinyModel = (word = 'loom') => file(...contents(word));

/** The same model in `count` files, as llama-gguf-split writes them. */
export function tinyShards(count) {
  const [fields, tensors] = contents('loom');
  return Array.from({ length: count }, (_, number) => {
    const split = [field('split.no', U16, number), field('split.count', U16, count), field('split.tensors.count', I32, tensors.length)];
    return file(number === 0 ? [...fields, ...split] : split, tensors.filter((_, at) => at % count === number));
  });
}

function contents(word) {
  const byteTokens = Array.from({ length: 256 }, (_, byte) => `<0x${byte.toString(16).toUpperCase().padStart(2, '0')}>`);
  const tokens = ['<unk>', '<s>', '</s>', ...byteTokens, `▁${word}▁${word}`];
  const fields = [
    field('general.architecture', STRING, 'llama'),
    field('llama.context_length', U32, 8192),
    field('llama.embedding_length', U32, WIDTH),
    field('llama.feed_forward_length', U32, WIDTH),
    field('llama.block_count', U32, 1),
    field('llama.attention.head_count', U32, 1),
    field('llama.attention.layer_norm_rms_epsilon', F32, 1e-5),
    field('tokenizer.ggml.model', STRING, 'llama'),
    field('tokenizer.ggml.tokens', STRING, tokens),
    field('tokenizer.ggml.token_type', I32, [2, 3, 3, ...byteTokens.map(() => 6), 1]),
  ];
  // The block adds nothing. An embedding says only whether its token is the reply, which decides on the next token.
  const [end, reply] = [tokens.indexOf('</s>'), tokens.length - 1];
  const embedding = (at) => Number(at % WIDTH === (Math.floor(at / WIDTH) === reply ? 1 : 0));
  const vocabulary = [WIDTH, tokens.length];
  const tensors = [
    ['token_embd', vocabulary, embedding],
    ['output', vocabulary, (at) => (at === WIDTH * reply || at === WIDTH * end + 1 ? 16 : 0)],
    ...['output_norm', 'blk.0.attn_norm', 'blk.0.ffn_norm'].map((name) => [name, [WIDTH], () => 1]),
    ...['attn_q', 'attn_k', 'attn_v', 'attn_output', 'ffn_gate', 'ffn_up', 'ffn_down'].map((name) => [`blk.0.${name}`, [WIDTH, WIDTH], () => 0]),
  ];
  return [fields, tensors];
}

function file(fields, tensors) {
  const header = [Buffer.from('GGUF'), u32(3), u64(tensors.length), u64(fields.length), ...fields];
  let data = Buffer.alloc(0);
  for (const [name, shape, weight] of tensors) {
    header.push(string(`${name}.weight`), u32(shape.length), ...shape.map(u64), u32(0), u64(data.length));
    const weights = Array.from({ length: shape.reduce((a, b) => a * b) }, (_, at) => weight(at));
    data = padded(Buffer.concat([data, bytesOf(Float32Array, weights)]));
  }
  return Buffer.concat([padded(Buffer.concat(header)), data]);
}
