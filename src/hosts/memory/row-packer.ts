import { deflateRawSync, inflateRawSync, type ZlibOptions } from 'node:zlib';
import type { Row } from '../cell/tables/table.ts';

/** A table with fewer rows is small as it is. */
const plainRows = 1000;
const mostSampleLength = 2000;
/** No JSON begins with it. */
const deflated = '\0';

/** Turns rows into text and back. They repeat each other's names, so a few of them are a good dictionary for the rest. */
export class RowPacker {
  /** The latest row with each set of attributes. */
  readonly #samples = new Map<string, string>();
  #count = 0;
  #options: ZlibOptions | undefined;

  pack(row: Row, json: string): string {
    if (this.#options) {
      const packed = Buffer.concat([Buffer.from(deflated), deflateRawSync(json, this.#options)]);
      return packed.toString('latin1');
    }
    this.#samples.set(Object.keys(row).join(), json.slice(0, mostSampleLength));
    if (++this.#count === plainRows) {
      const dictionary = Buffer.from([...this.#samples.values()].join(''));
      // With zlib's defaults, each call would take 270 KB.
      this.#options = { dictionary, windowBits: 13, memLevel: 4, chunkSize: 1024 };
    }
    return json;
  }

  unpack(text: string): Row {
    const json = text.startsWith(deflated)
      ? inflateRawSync(Buffer.from(text, 'latin1').subarray(1), this.#options).toString()
      : text;
    return JSON.parse(json) as Row;
  }
}
