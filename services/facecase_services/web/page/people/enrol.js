// Enrolment by dropped or chosen photos.

import { call, query } from "../core/api.js";
import { ask, tell, toast } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field, filePicker } from "../core/parts.js";
import { count, facts } from "../core/words.js";

/** A guess for the user to correct. A name with digits in it is most likely a camera's. */
const nameOf = (file) => (/\d{3}/.test(file.name) ? "" : file.name.replace(/\.[^.]*$/, ""));

/** Resolves with a name for each file, or with nothing where the user backs out. */
function askNames(files) {
  const row = (file, index) => field(`Who is in ${file.name}?`, { name: index, value: nameOf(file), required: true });
  return ask(`Enrol ${count(files.length, "photo")}`, files.map(row), "Enrol", (names) => names);
}

async function askFace(file, faces) {
  const option = (picture, index) =>
    h(
      "label.face-choice",
      h("input", { type: "radio", name: "face", value: index + 1, required: true }),
      h("img", { src: `data:image/jpeg;base64,${picture}`, alt: `Face ${index + 1}` }),
    );
  const chosen = await ask(`Which face in ${file.name}?`, h(".row", faces.map(option)), "Enrol", (values) => values);
  if (!chosen) throw new Error("no face was chosen");
  return chosen.face;
}

/** Sends one photo. Where it shows several faces, the user says which is meant. */
function send(file, owner) {
  return call("POST", `people?${query(owner)}`, file).catch(async (error) => {
    if (!error.answer?.faces) throw error;
    return send(file, { ...owner, face: await askFace(file, error.answer.faces) });
  });
}

async function enrol(files, person_id) {
  const names = person_id ? {} : await askNames(files);
  if (!names) return false;
  const notes = [];
  const tally = { enrolled: 0, "there already": 0, refused: 0 };
  const ids = new Map(); // by name, so that someone who is forgotten meanwhile is not made again
  for (const [index, file] of files.entries()) {
    toast(`Enrolling photo ${index + 1} of ${files.length}…`);
    const name = names[index];
    const owner = ids.has(name) ? { person_id: ids.get(name) } : { person_id, name };
    const result = await send(file, owner).catch((error) => ({ note: error.message }));
    if (result.person_id) ids.set(name, result.person_id);
    tally[result.new_case ? "enrolled" : result.case ? "there already" : "refused"] += 1;
    if (result.note) notes.push(h("li", h("strong", file.name), `: ${result.note}`));
  }
  const summary = facts(
    ...Object.entries(tally).map(([what, number]) => number && `${count(number, "photo")} ${what}`),
  );
  toast(summary);
  if (notes.length) await tell(summary, h("ul", notes));
  return true;
}

/** Takes photos of the person `person_id`, or else asks whose they are. */
export function dropZone(person_id) {
  const take = (files) => files.length && enrol(files, person_id);
  const words = [h("strong", person_id ? "Drop more photos here" : "Drop photos here"), h("small", "or choose them")];
  const ondrop = (event) => take([...event.dataTransfer.files]);
  return h(".changes", { ondrop }, filePicker(".drop", { multiple: true, accept: "image/*,.heic,.heif" }, take, words));
}
