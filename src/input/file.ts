import { isUtf8 } from 'node:buffer';
import { codeOf, GreppableError, messageOf, UsageError } from '../model/errors.js';
import type { InputFile } from '../model/input.js';
import { type Limits, MEGABYTE } from '../model/limits.js';

/** Making a streaming decoder costs more than reading a small file. */
const UTF8 = new TextDecoder();

export interface InputOptions {
  encoding?: string | undefined;
  limits: Limits;
}

/** Where a file's bytes come from. */
export interface ByteSource extends Pick<InputFile, 'path' | 'label' | 'size' | 'stamp'> {
  read(): Uint8Array | Promise<Uint8Array>;
  chunks(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export function checkEncoding(encoding: string): void {
  try {
    new TextDecoder(encoding);
  } catch {
    throw new UsageError(`"${encoding}" is not an encoding. Use a name such as utf-8, windows-1252 or utf-16le.`);
  }
}

export function overLimit(label: string, what: string, key: keyof Limits, limits: Limits): GreppableError {
  return new GreppableError(`${label}: ${what} is over limits.${key} (${limits[key]}). Raise that key to read it.`);
}

export function inputFile(source: ByteSource, { encoding = 'utf-8', limits }: InputOptions): InputFile {
  const { path, label, size, stamp } = source;

  const explain = (error: unknown): GreppableError => {
    if (error instanceof GreppableError) return error;
    return new GreppableError(
      codeOf(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA'
        ? `${label} is not valid ${encoding}. Name its encoding with --encoding or the source's "encoding" key, such as windows-1252 or utf-16le.`
        : `${label} cannot be read (${messageOf(error)}). Check the file and its permissions.`,
    );
  };

  async function bytes(): Promise<Uint8Array> {
    if (size > limits.fileMegabytes * MEGABYTE) throw overLimit(label, 'its size', 'fileMegabytes', limits);
    try {
      return await source.read();
    } catch (error) {
      throw explain(error);
    }
  }

  // Always as a stream: otherwise Node 20 reads windows-1252 as Latin-1 and loses € and curly quotes.
  async function* decode(chunks: () => AsyncIterable<Uint8Array> | Iterable<Uint8Array>): AsyncIterable<string> {
    const decoder = new TextDecoder(encoding, { fatal: true });
    try {
      for await (const chunk of chunks()) yield decoder.decode(chunk, { stream: true });
      decoder.decode();
    } catch (error) {
      throw explain(error);
    }
  }

  async function text(): Promise<string> {
    const content = await bytes();
    if (encoding === 'utf-8' && isUtf8(content)) return UTF8.decode(content);
    let whole = '';
    for await (const piece of decode(() => [content])) whole += piece;
    return whole;
  }

  return { path, label, size, stamp, bytes, text, textChunks: () => decode(() => source.chunks()) };
}

/** Hidden files, Office lock files and what macOS adds to a zip. */
export function isClutter(name: string): boolean {
  return name.startsWith('.') || name.startsWith('~$') || name === '__MACOSX' || name === 'Thumbs.db';
}
