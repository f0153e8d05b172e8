// The area by role, with the people in it, the route and the waypoint.

import { $, complain, get } from "./dom.js";

const GROUND = { wall: "#18231e", floor: "#46594e", grass: "#35894b", water: "#2d6799", counter: "#5c4a35", obstacle: "#6f8a35", ice: "#9cc7d6" };
const LEDGE = "#7d6844", EXIT = "#a68ad8", PERSON = "#e4ece6", PLAYER = "#ff8273", ROUTE = "#7cc4ff", WAYPOINT = "#f2c95c";
const SMALLEST_TILE = 13, LARGEST_TILE = 36; // CSS pixels; a larger area scrolls with the player

let wanted = null, area = null, latest = null;
new ResizeObserver(draw).observe($("map"));

/** `known` is the scene's area. Without it, the area is fetched. */
export function drawMap(run, scene, known) {
  latest = scene;
  const key = scene && `${run}/${scene.area}`;
  if (known) [wanted, area] = [key, known];
  if (key !== wanted) {
    [wanted, area] = [key, null];
    if (scene) get(`runs/${run}/map`, { area: scene.area }).then((found) => {
      if (key === wanted) area = found;
      draw();
    }, (problem) => { wanted = null; complain(problem); });
  }
  draw();
}

function draw() {
  const canvas = $("map"), pen = canvas.getContext("2d"), scene = latest;
  // Setting a size also clears it.
  [canvas.width, canvas.height] = [canvas.clientWidth * devicePixelRatio, canvas.clientHeight * devicePixelRatio];
  canvas.dataset.area = area ? scene.area : "";
  if (!area) return;
  const [columns, rows] = [area.tiles[0].length, area.tiles.length];
  const fitting = Math.min(canvas.clientWidth / columns, canvas.clientHeight / rows, LARGEST_TILE);
  const size = Math.floor(Math.max(SMALLEST_TILE, fitting) * devicePixelRatio);
  const shift = (room, length, at) =>
    Math.round(length <= room ? (room - length) / 2 : Math.min(0, Math.max(room - length, room / 2 - at)));
  pen.translate(shift(canvas.width, columns * size, scene.cell[0] * size), shift(canvas.height, rows * size, scene.cell[1] * size));
  pen.scale(size, size);

  const square = (x, y, colour) => { pen.fillStyle = colour; pen.fillRect(x + 0.04, y + 0.04, 0.92, 0.92); };
  const tile = (x, y, role) => square(x, y, GROUND[area.roles[role]] ?? LEDGE);
  const dot = ([x, y], radius, colour) => {
    pen.fillStyle = colour;
    pen.beginPath();
    pen.arc(x + 0.5, y + 0.5, radius, 0, 2 * Math.PI);
    pen.fill();
  };
  area.tiles.forEach((row, y) => row.forEach((role, x) => tile(x, y, role)));
  for (const [x, y, role] of scene.altered) tile(x, y, role);
  for (const [x, y] of area.exits) square(x, y, EXIT);
  for (const actor of scene.actors) dot(actor, 0.28, PERSON);
  Object.assign(pen, { strokeStyle: ROUTE, lineWidth: 0.26, lineJoin: "round", lineCap: "round" });
  pen.beginPath();
  for (const [x, y] of scene.route ?? []) pen.lineTo(x + 0.5, y + 0.5);
  pen.stroke();
  if (scene.waypoint) dot(scene.waypoint, 0.4, WAYPOINT);
  dot(scene.cell, 0.48, PLAYER);
}
