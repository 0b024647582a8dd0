// What was dropped or chosen, as a list of files with a guess at whom each shows.

const isHidden = (name) => /^(\.|__MACOSX$|@eaDir$|Thumbs\.db$|desktop\.ini$)/i.test(name);

export const isPhoto = (file) =>
  /^(image|video)\//.test(file.type) || /\.(heic|heif|pgm|ppm|tiff?|avif|mkv)$/i.test(file.name);

/** The name in a file's name. A bare count, or one that a camera chose, has none. */
function nameIn(file) {
  const stem = file.name.replace(/\.[^.]*$/, "");
  if (/^(\d{1,3}$|(IMG|DSC[FN]?|PXL|_MG|_DSC)[-_]?\d{4}|(Screenshot|WhatsApp Image)[ _]\d{4})/i.test(stem)) return "";
  return stem;
}

/**
 * As on the command line, a photo in people/Ada/ is Ada's, and so is people/Ada.jpg. Where people's own folders are
 * dropped instead, the folder gives the name: if several come together, or if the file's name says nothing.
 */
function guess({ file, folders }, several) {
  if (folders.length > 1) return folders[1];
  return (several && folders[0]) || nameIn(file) || (folders[0] ?? "");
}

async function walk(entry, folders) {
  if (isHidden(entry.name)) return [];
  if (entry.isFile) return [{ file: await new Promise((...settle) => entry.file(...settle)), folders }];
  const [reader, found] = [entry.createReader(), []];
  for (let batch; (batch = await new Promise((...settle) => reader.readEntries(...settle))).length;) {
    for (const inner of batch) found.push(...(await walk(inner, [...folders, entry.name])));
  }
  return found;
}

function labelled(found) {
  const several = new Set(found.map(({ folders }) => folders[0]).filter(Boolean)).size > 1;
  const photo = (one) => ({
    file: one.file,
    path: [...one.folders, one.file.name].join("/"),
    name: guess(one, several),
  });
  return found.map(photo).sort((one, other) => one.path.localeCompare(other.path, undefined, { numeric: true }));
}

export const chosenFiles = (files) =>
  labelled(files.filter((file) => !isHidden(file.name)).map((file) => ({ file, folders: [] })));

/** A drop's entries can be taken only while its event lasts, so that comes before the first wait. */
export async function droppedFiles({ items, files }) {
  const entries = [...items].map((item) => item.webkitGetAsEntry()).filter(Boolean);
  if (!entries.length) return chosenFiles([...files]);
  return labelled((await Promise.all(entries.map((entry) => walk(entry, [])))).flat());
}
