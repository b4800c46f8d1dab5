/** Files as one zip, uncompressed, so that a folder goes to the server in one request with its layout. */
/** @import { NamedFile } from "../pages/folders.js" */

const [MAX_FILES, MAX_BYTES] = [65_000, 4e9];
const UTF8_NAMES = 0x800;
const CRC_OF_BYTE = Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

/** @param {File} file */
async function crcOf(file) {
  let crc = -1;
  for (const byte of new Uint8Array(await file.arrayBuffer())) crc = CRC_OF_BYTE[(crc ^ byte) & 0xff] ^ (crc >>> 8);
  return ~crc;
}

/**
 * A zip's headers are little-endian numbers of 16 bits, or of 32 as two of those.
 * @type {(...numbers: number[]) => Uint8Array<ArrayBuffer>}
 */
const words = (...numbers) => Uint8Array.from(numbers.flatMap((number) => [number & 0xff, number >>> 8]));
/** @type {(number: number) => number[]} */
const long = (number) => [number & 0xffff, number >>> 16];

/** @param {NamedFile[]} files */
export async function zipOf(files) {
  if (files.length > MAX_FILES || files.reduce((sum, { file }) => sum + file.size, 0) > MAX_BYTES) {
    throw new Error("That is over 65,000 files or 4 GB. Leave the scans out, or zip the folder and drop the zip.");
  }
  /** @type {BlobPart[][]} */
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const { file, name } of files) {
    const path = new TextEncoder().encode(name);
    const size = long(file.size);
    const facts = [20, UTF8_NAMES, 0, 0, 0, ...long(await crcOf(file)), ...size, ...size, path.length, 0];
    const header = words(...long(0x04034b50), ...facts);
    entries.push(header, path, file);
    directory.push(words(...long(0x02014b50), 20, ...facts, 0, 0, 0, ...long(0), ...long(offset)), path);
    offset += header.length + path.length + file.size;
  }
  const listing = new Blob(directory);
  const end = words(...long(0x06054b50), 0, 0, files.length, files.length, ...long(listing.size), ...long(offset), 0);
  return new File([...entries, listing, end], "upload.zip");
}
