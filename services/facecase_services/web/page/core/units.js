// Draws a face's grid of units, in the coordinates of the aligned 112-pixel face.

import { h } from "./dom.js";

/** The matrix that takes points of the aligned face into a picture: the inverse of the fit that aligned it. */
export function placement(landmarks) {
  const template = [
    [38.2946, 51.6963],
    [73.5318, 51.5014],
    [56.0252, 71.7366],
    [41.5493, 92.3655],
    [70.7299, 92.2041],
  ];
  const centre = (points) => [0, 1].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  const [[fromX, fromY], [toX, toY]] = [centre(landmarks), centre(template)];
  let [a, b, spread] = [0, 0, 0];
  landmarks.forEach((point, index) => {
    const [x, y, u, v] = [point[0] - fromX, point[1] - fromY, template[index][0] - toX, template[index][1] - toY];
    [a, b, spread] = [a + x * u + y * v, b + x * v - y * u, spread + x * x + y * y];
  });
  [a, b] = [a / spread, b / spread];
  return new DOMMatrix([a, b, -b, a, toX - a * fromX + b * fromY, toY - b * fromX - a * fromY]).inverse();
}

/** One tile a unit. `look(row, column)` gives its attributes, or nothing to leave it clear. */
export function tiles(grid, [left, top, right, bottom], look) {
  const [width, height] = [(right - left) / grid[0].length, (bottom - top) / grid.length];
  return grid.flatMap((units, row) =>
    units.map((_, column) => {
      const attributes = look(row, column);
      const place = { x: left + column * width + 0.4, y: top + row * height + 0.4, rx: 1.6 };
      return attributes && h("rect", { ...place, width: width - 0.8, height: height - 0.8, ...attributes });
    }),
  );
}

export const HIDDEN = { class: "unit hidden-unit" };
