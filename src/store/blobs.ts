import type { Db } from './db.js';
import type { Tables } from './tables.js';

/** Original documents, so that the tree can be rebuilt after their input folder is gone. */
export class Blobs {
  constructor(private readonly db: Db) {}

  async get(digest: string): Promise<Uint8Array | undefined> {
    const query = this.db.query.selectFrom('blobs').select('bytes').where('digest', '=', digest);
    return (await query.executeTakeFirst())?.bytes;
  }

  add(blobs: readonly Tables['blobs'][]): Promise<void> {
    return this.db.insert(
      'blobs',
      blobs.map(({ digest, bytes }) => ({ digest, bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length) })),
    );
  }

  async remove(digests: readonly string[]): Promise<void> {
    if (digests.length > 0) await this.db.query.deleteFrom('blobs').where(this.db.oneOf('digest', digests)).execute();
  }
}
