// The files of another app's export. A zip may be larger than the memory, so only one piece of one entry is read at a time.
import { BlobReader, configure, ZipReader } from '@zip.js/zip.js/lib/zip-core-custom.js';
import { dataUri } from '../site/images';

// The browser's DecompressionStream inflates.
configure({ useWebWorkers: false });

class ExportedFile {
  constructor(
    readonly path: string,
    readonly bytes: number,
    private readonly writeTo: (stream: WritableStream) => Promise<unknown>,
  ) {}

  pieces() {
    const reader = this.through(new TextDecoderStream()).getReader();
    return { next: async () => (await reader.read()).value, close: () => void reader.cancel().catch(() => {}) };
  }

  async dataUri(): Promise<string> {
    return dataUri(await new Response(this.through(new TransformStream<Uint8Array>())).blob());
  }

  private through<T>({ readable, writable }: { readable: ReadableStream<T>; writable: WritableStream }): ReadableStream<T> {
    // The reader learns of a failure from its stream.
    this.writeTo(writable)
      .catch((error: unknown) => writable.abort(error))
      .catch(() => {});
    return readable;
  }
}

export const picked = (file: File) => new ExportedFile(file.name, file.size, (stream) => file.stream().pipeTo(stream));

export async function unzipped(zip: File): Promise<ExportedFile[]> {
  const entries = await new ZipReader(new BlobReader(zip)).getEntries();
  return entries.flatMap((entry) => (entry.directory ? [] : new ExportedFile(entry.filename, entry.uncompressedSize, (stream) => entry.getData(stream))));
}
