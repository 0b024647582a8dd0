// Packs files into a ZIP without compressing them, so that many can be sent as one request.

const MOST_FILES = 0xffff;
const MOST_BYTES = 0xffffffff;

const REMAINDERS = Uint32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = value & 1 ? 0xedb88320 ^ (value >>> 1) : value >>> 1;
  return value;
});

function crc32(bytes) {
  let sum = ~0;
  for (let at = 0; at < bytes.length; at++) sum = REMAINDERS[(sum ^ bytes[at]) & 255] ^ (sum >>> 8);
  return ~sum;
}

const short = (value) => [value & 255, (value >>> 8) & 255];
const long = (value) => [...short(value), ...short(value >>> 16)];

/** Resolves with a Blob that holds each [path, File]. The files are read one at a time, and are not kept in memory. */
export async function zipped(files) {
  const size = files.reduce((sum, [path, file]) => sum + file.size + 6 * path.length + 100, 0);
  if (files.length > MOST_FILES || size > MOST_BYTES) throw new Error("At most 65,535 files and 4 GB can be sent.");
  const [parts, directory] = [[], []];
  let offset = 0;
  for (const [path, file] of files) {
    const name = [...new TextEncoder().encode(path)];
    const sum = crc32(new Uint8Array(await file.arrayBuffer()));
    // Version 2.0, UTF-8 names, stored, midnight of 1 January 1980; then the sum, both sizes, and the name's length.
    const facts = [[20, 0x800, 0, 0, 33].map(short), [sum, file.size, file.size].map(long), long(name.length)];
    const header = Uint8Array.from([long(0x04034b50), facts, name].flat(3));
    directory.push(
      Uint8Array.from([long(0x02014b50), short(20), facts, Array(10).fill(0), long(offset), name].flat(3)),
    );
    parts.push(header, file);
    offset += header.length + file.size;
  }
  const listed = directory.reduce((sum, entry) => sum + entry.length, 0);
  const end = [long(0x06054b50), long(0), short(files.length), short(files.length), long(listed), long(offset), 0, 0];
  return new Blob([...parts, ...directory, Uint8Array.from(end.flat())], { type: "application/zip" });
}
