// Enrolment by dropped or chosen photos.

import { ask, modal, toast, withoutRemedy } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { filePicker, thumbnail } from "../core/parts.js";
import { count, facts, sentence } from "../core/words.js";
import { offerEarlierVisits } from "../search/earlier.js";
import { chosenFiles, droppedFiles, isPhoto } from "./dropped.js";
import { Sender } from "./sender.js";

/** Resolves with the photos that are to be enrolled, each with its `name`, or with nothing where the user backs out. */
async function askNames(photos) {
  const skipped = new Set(photos.filter(({ file }) => !isPhoto(file)));
  const rows = (redraw) =>
    photos.map((photo, index) => {
      const onchange = (event) => redraw(event.target.checked ? skipped.delete(photo) : skipped.add(photo));
      const taken = !skipped.has(photo);
      return h(
        ".photo",
        h(
          "label.check",
          h("input", { type: "checkbox", checked: taken, onchange, "aria-label": `Enrol ${photo.path}` }),
          thumbnail(photo.picture),
        ),
        h(
          "label.grow",
          `Who is in ${photo.path}?`,
          h("input", { name: index, value: photo.name, required: true, disabled: !taken, autocomplete: "off" }),
        ),
      );
    });
  const names = await ask(
    `Enrol ${count(photos.length, "file")}`,
    (redraw) => h(".photos", rows(redraw)),
    "Enrol",
    (typed) => typed,
  );
  return names && Object.entries(names).map(([index, name]) => ({ ...photos[index], name: name.trim() }));
}

function summary(photos) {
  const number = (test) => photos.filter(test).length;
  const tally = {
    enrolled: number(({ result }) => result?.new_case),
    "there already": number(({ result }) => result && !result.new_case),
    "not enrolled": number(({ result }) => !result),
  };
  return facts(...Object.entries(tally).map(([what, some]) => some && `${count(some, "photo")} ${what}`));
}

/** A photo that needs a word, with what the user can do about it. */
function outcome(photo, answer) {
  const { refusal, result } = photo;
  const { faces, forcible } = refusal?.answer ?? {};
  const face = (picture, index) =>
    h(
      "button.face-choice",
      { onclick: () => answer({ face: index + 1 }) },
      h("img", { src: `data:image/jpeg;base64,${picture}`, alt: `Face ${index + 1}` }),
    );
  const said = faces
    ? "Which face is meant?"
    : sentence(withoutRemedy(refusal?.message ?? result.note ?? "enrolled it"));
  return h(
    ".photo",
    { key: photo.picture },
    thumbnail(photo.picture),
    h(
      ".grow",
      h("strong", h("bdi", facts(photo.name, photo.path))),
      h("p", { class: refusal && !faces ? "problem" : "muted" }, said),
      h(
        ".row",
        faces?.map(face),
        forcible && h("button.danger", { onclick: () => answer({ force: true }) }, "Enrol anyway"),
        forcible &&
          photo.name &&
          /unlike/.test(refusal.message) &&
          h("button", { onclick: () => answer({ new: true }) }, "Add a namesake"),
        refusal && !refusal.status && h("button", { onclick: () => answer() }, "Try again"),
      ),
    ),
  );
}

/** Shows the progress, and then what needs the user. Closing the dialog stops the work. */
async function enrol(photos, sender) {
  let [done, open] = [0, true];
  const noted = [];
  async function work(close, redraw) {
    for (const theirs of Map.groupBy(photos, (photo) => photo.name.toLowerCase()).values()) {
      await sender.sendTogether(theirs);
      noted.push(...theirs.filter((photo) => photo.refusal || photo.result.note));
      if (!open) return dispatchEvent(new Event("changed"));
      done += theirs.length;
      redraw();
    }
    if (!noted.length) close();
  }
  await modal("Enrolling", (close, redraw) => {
    const answer = (photo) => (values) => sender.send(photo, values).then(redraw);
    const finished = done === photos.length;
    return h(
      ".stack",
      { created: () => work(close, redraw) },
      !finished && h("progress", { max: photos.length, value: done || null, "aria-label": "Photos sent" }),
      h("p", { role: "status" }, finished ? summary(photos) : `Photo ${done + 1} of ${photos.length}…`),
      h(
        ".photos",
        noted.map((photo) => outcome(photo, answer(photo))),
      ),
      h(".row.end", h("button", { onclick: () => close(), class: finished && "primary" }, finished ? "Close" : "Stop")),
    );
  });
  open = false;
  dispatchEvent(new Event("changed"));
  toast(summary(photos));
  await offerEarlierVisits(photos.map(({ result }) => result));
}

async function take(found, person_id) {
  if (!found.length) return toast("There is no photo in that.", "problem");
  const photos = found.map((photo) => ({ ...photo, picture: URL.createObjectURL(photo.file) }));
  try {
    const chosen = person_id ? photos.map((photo) => ({ ...photo, name: "" })) : await askNames(photos);
    if (chosen?.length) await enrol(chosen, new Sender(person_id));
  } finally {
    for (const { picture } of photos) URL.revokeObjectURL(picture);
  }
}

/** Takes photos of the person `person_id`, or else asks whose they are. */
export function dropZone(person_id) {
  const mark = (event) => event.currentTarget.classList.toggle("over", event.type === "dragover");
  async function ondrop(event) {
    mark(event);
    await take(await droppedFiles(event.dataTransfer), person_id);
  }
  const words = [
    h("strong", person_id ? "Drop more photos here" : "Drop photos or a folder here"),
    h("small", "or choose photos"),
  ];
  const picker = filePicker(
    ".drop",
    { multiple: true, accept: "image/*,video/*,.heic,.heif" },
    (files) => take(chosenFiles(files), person_id),
    words,
  );
  return h(".changes", { ondrop, ondragover: mark, ondragleave: mark }, picker);
}
