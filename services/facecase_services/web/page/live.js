// The cameras as they are now, and the first steps of a new installation.

import { call, follow, get } from "./api.js";
import { ask } from "./dialogs.js";
import { field, fill, h, heading, svg } from "./dom.js";
import { dropZone } from "./enrol.js";
import { HIDDEN, placement, tiles } from "./units.js";
import { visitRow } from "./visits.js";
import { badge, capital, count, facts, who } from "./words.js";

async function addCamera(reload) {
  const fields = [
    field("Name", {
      name: "name",
      required: true,
      pattern: "[A-Za-z0-9_\\-]+",
      placeholder: "front-door",
      title: "Letters, digits, - and _",
    }),
    field("Address", { name: "url", required: true, placeholder: "rtsp://192.168.1.20/stream", autocomplete: "off" }),
    field("User name, if the camera asks for one", { name: "username", autocomplete: "off" }),
    field("Password", { name: "password", type: "password", autocomplete: "new-password" }),
  ];
  if (await ask("Add a camera", fields, "Add", (values) => call("POST", "cameras", values))) reload();
}

async function removeCamera(name, reload) {
  const remove = () => call("DELETE", `cameras/${name}`);
  if (await ask(`Remove ${name}?`, h("p", "Its visits stay."), "Remove", remove, "danger")) reload();
}

function firstSteps(people, cameras, reload) {
  const step = (done, title, text, action) =>
    h(`li.card.stack${done ? ".done" : ""}`, h("h2", title), h("p.muted", done || text), !done && action);
  return h(
    "ol.steps.changes",
    step(
      people && `${count(people, "person is", "people are")} enrolled.`,
      "Enrol a first person",
      "One clear photo is enough. facecase then looks for that face, with or without a mask.",
      dropZone(reload),
    ),
    step(
      cameras && `${count(cameras, "camera is", "cameras are")} set up.`,
      "Add a first camera",
      "You need its RTSP address, which its app or manual gives. Faces show best at head height.",
      h("button.primary", { onclick: () => addCamera(reload) }, "Add a camera"),
    ),
  );
}

function overlay({ size: [width, height], extent, faces }) {
  const shade = ({ decision, landmarks }) => {
    const visible = decision?.occlusion.visible;
    const hidden = (row, column) => !visible[row][column] && HIDDEN;
    return visible && svg("g", { transform: placement(landmarks) }, tiles(visible, extent, hidden));
  };
  const frame = ({ box: [x, y, w, tall], decision }) => {
    const share = (value, whole) => `${(100 * value) / whole}%`;
    const style = { left: share(x, width), top: share(y, height), width: share(w, width), height: share(tall, height) };
    const label = decision && h(y < 0.1 * height ? "bdi.below" : "bdi", who(decision));
    return h(`.box.${decision?.status ?? "unclear"}`, { style }, label);
  };
  return [svg("svg", { viewBox: `0 0 ${width} ${height}` }, faces.map(shade)), faces.map(frame)];
}

function cameraCard({ camera, removable }, reload) {
  const [picture, over, state, health] = [h("img", { alt: "" }), h(".overlay"), h("span"), h("small.grow")];
  const remove = removable && h("button.link.changes", { onclick: () => removeCamera(camera, reload) }, "Remove");
  const element = h(
    "section.card.camera",
    h(".screen", picture, over),
    h("footer.row", h("h2", camera), state, health, remove),
  );
  function update(now) {
    if (now.picture) picture.src = `data:image/jpeg;base64,${now.picture}`;
    if (!now.up) picture.removeAttribute("src");
    const missing = now.up ? "waiting for a picture" : (now.reason ?? "connecting");
    fill(over, now.up && now.picture ? overlay(now) : h("p", capital(missing)));
    fill(state, now.up ? badge("known", "live") : badge("down"));
    const dropping = now.dropped_fps >= 0.5 && `dropping ${Math.round(now.dropped_fps)} a second`;
    fill(health, now.up && facts(now.size.join("×"), now.fps && `${Math.round(now.fps)} fps`, dropping));
  }
  return { element, update };
}

export async function live({ signal, status, reload }) {
  const cameras = await get("cameras");
  const cards = new Map(cameras.map((camera) => [camera.camera, cameraCard(camera, reload)]));
  const update = (camera) => (cards.has(camera.camera) ? cards.get(camera.camera).update(camera) : reload());
  cameras.forEach(update);
  follow("live", signal, update);

  const latest = h("aside.card.entries");
  let due;
  async function showLatest() {
    due = null;
    const { visits } = await get("visits", { limit: 8 }).catch(() => ({ visits: [] }));
    fill(latest, visits.length && [h("h3", "Latest visits"), visits.map(visitRow)]);
  }
  await showLatest();
  follow("events", signal, () => (due ??= setTimeout(showLatest, 400)));

  const add = cameras.length && h("button.changes", { onclick: () => addCamera(reload) }, "Add a camera");
  return h(
    "",
    heading(cameras.length || status.people ? "Live" : "Welcome to facecase", add),
    (status.people === 0 || !cameras.length) && firstSteps(status.people, cameras.length, reload),
    h(
      ".live",
      h(
        ".cameras",
        [...cards.values()].map((card) => card.element),
      ),
      latest,
    ),
  );
}
