// Sends photos to be enrolled. Each is left with its `result`, or with the `refusal` that the user may answer.

import { ApiError, call, query } from "../core/api.js";
import { zipped } from "../roster/zip.js";

// The screen is loaded again once, when all photos are sent.
const post = (path, values, body, photos = 1) =>
  call("POST", `${path}?${query(values)}`, body, { seconds: 120 + 5 * photos, reads: true });

export class Sender {
  /** Whom each name has turned out to mean, so that someone who is forgotten meanwhile is not made again. */
  #ids = new Map();

  /** With a `person_id`, all photos are that person's. */
  constructor(person_id) {
    if (person_id) this.#ids.set("", person_id);
  }

  #owner({ name, answers }) {
    const person_id = !answers?.new && this.#ids.get(name);
    return person_id ? { person_id } : { name };
  }

  #settle(photo, result, refusal) {
    Object.assign(photo, { result, refusal });
    if (result && !photo.answers?.new) this.#ids.set(photo.name, result.person_id);
  }

  /** `answer` is the user's to an earlier refusal: which `face` is meant, `force`, or `new`. */
  async send(photo, answer) {
    photo.answers = { face: "ask", ...photo.answers, ...answer };
    await post("people", { ...this.#owner(photo), ...photo.answers }, photo.file).then(
      (result) => this.#settle(photo, result),
      (refusal) => this.#settle(photo, undefined, refusal),
    );
  }

  /** One person's photos are judged together. Else the first of a folder of assorted faces would become a person. */
  async sendTogether(photos) {
    if (photos.length === 1) return this.send(photos[0]);
    let results;
    try {
      const archive = await zipped(photos.map(({ file }, index) => [`${index}/${file.name}`, file]));
      results = await post("people/photos", { ...this.#owner(photos[0]), face: "ask" }, archive, photos.length);
    } catch (refusal) {
      return photos.forEach((photo) => this.#settle(photo, undefined, refusal));
    }
    const byIndex = new Map(results.map((result) => [parseInt(result.file), result]));
    for (const [index, photo] of photos.entries()) {
      const { enrolled, detail = "it is not a photo", forcible } = byIndex.get(index) ?? {};
      this.#settle(photo, enrolled, enrolled ? undefined : new ApiError(detail, 422, { forcible }));
      if (detail?.includes("several faces")) await this.send(photo); // alone, its refusal shows the faces
    }
  }
}
