// The map of a sweep's parameters.

function parameterAxis(own, from, to, count) {
  if (own.levels.length > 0) {
    const at = axis([-0.5, own.levels.length - 0.5], from, to);
    const every = Math.ceil(own.levels.length / 16);
    const labels = clippedApart(own.levels, to > from ? Math.max(8, Math.floor((to - from) / 7 / own.levels.length) - 1) : 16);
    at.ticks = own.levels.map((level, place) => [place, labels[place], level]).filter(([place]) => place % every === 0);
    return Object.assign(at, { reach: 0.45 * Math.abs(at(1) - at(0)), note: "" });
  }
  const values = [...own.points, own.smallest].filter((value) => value !== null);
  const [low, high] = values.length > 0 ? extent(values) : [0, 1];
  const isLog = low > 0 && high >= 100 * low && quantile(values, 0.5) < high / 5;
  const levels = [...new Set(values)];
  const isGrid = levels.length <= 12 && values.length > 2 * levels.length;
  const margin = isGrid ? 0.5 / levels.length : 0.03;
  const at = axis([low, high], from, to, { isLog, count, margin, isWhole: values.every(Number.isInteger) });
  const pixels = levels.map(at).sort((a, b) => a - b);
  const gap = pixels.reduce((least, pixel, index) => (index ? Math.min(least, pixel - pixels[index - 1]) : least), 40);
  return Object.assign(at, { reach: isGrid ? 0.4 * gap : 0, note: isLog ? " (log scale)" : "" });
}

/** Moves each point to the nearest free spot, so that every one can be seen and clicked. */
function setApart(points) {
  const taken = [];
  return points.map((point) => {
    for (let turn = 0; point; turn += 1) {
      const [radius, angle] = [2 * Math.sqrt(turn), 2.4 * turn];
      const spot = [point[0] + radius * Math.cos(angle), point[1] + radius * Math.sin(angle)];
      if (taken.every((other) => separation(other, spot) >= 7)) return taken[taken.push(spot) - 1];
    }
    return null;
  });
}

const separation = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);
const meets = (own, run) => own.points[run] !== null &&
  own.inside.some(([low, high]) => own.points[run] >= (low ?? -Infinity) && own.points[run] <= (high ?? Infinity));

/** `hidden` are the other axes on which the region has a condition. `pick` is given a clicked run. */
function drawMap([across, up], hidden, width, pick) {
  const { axes, unlisted, rule } = data.sweep;
  const titles = clippedApart(axes.map((own) => own.name), 40);
  const title = (own, at) => titles[axes.indexOf(own)] + at.note;
  const [top, bottom, right] = [24, up ? 310 : 120, width - 14];
  const y = up && parameterAxis(up, bottom, top, 6);
  const left = up ? roomFor(y) : 14;
  const x = parameterAxis(across, left, right, width > 500 ? 8 : 4);
  // Runs at one level are spread over its width, so that they do not hide each other.
  const scatter = (index, step) => 1.6 * ((index * step) % 1) - 0.8;
  const place = (a, b, index) => (a === null || b === null ? null : [
    x(a) + (index ? x.reach * scatter(index, 0.7549) : 0),
    (up ? y(b) : 72) + (index ? (up ? y.reach : 50) * scatter(index, 0.5698) : 0),
  ]);
  const spots = across.points.map((a, run) => place(a, up?.points[run], run + 1));
  spots.splice(0, flagged.length, ...setApart(spots.slice(0, flagged.length)));
  const failures = flagged.length + unlisted.length;
  const layer = (style, draw, from, to) => [false, true].map((isMet) => shape(isMet ? style : `${style} faded`,
    draw(spots.filter((spot, run) => spot && run >= from && run < to && hidden.every((own) => meets(own, run)) === isMet))));

  const stretches = (own, at, start, end) => (own?.inside ?? [[null, null]]).map(([low, high]) => {
    const reach = Math.sign(end - start) * Math.max(at?.reach ?? 0, 3);
    const ends = [low === null ? start : at(low) - reach, high === null ? end : at(high) + reach];
    return extent(ends.map((pixel) => quantile([start, pixel, end], 0.5)));
  });
  const region = (across.inside || up?.inside) && stretches(across, x, left, right).flatMap(([a, b]) =>
    stretches(up, y, bottom, top).map(([c, d]) => box("region", a, c, b - a, d - c)));

  const ring = shape("ring", "");
  const showRing = (run) => ring.setAttribute("d",
    flagged[run] && spots[run] ? `M${pair(spots[run])}m-8 0a8 8 0 1 0 16 0a8 8 0 1 0-16 0` : "");
  const star = (point) => `M${pair(point)}m0-10l3 7l7 .5l-5.5 5l2 7.5l-6.5-4l-6.5 4l2-7.5l-5.5-5l7-.5z`;
  const smallest = place(across.smallest, up?.smallest);
  const drawing = plot(width, bottom + 38, `The runs by ${across.name}${up ? ` and ${up.name}` : ""}. ${rule ?? ""}`,
    up && [leftAxis(y, left, right), words(2, 12, title(up, y), "start", "strong")], region,
    layer("old-dot", dots, failures, Infinity), layer("new-dot small-dot", dots, flagged.length, failures),
    smallest && shape("star", star(smallest)), layer("cross", crosses, 0, flagged.length), ring,
    bottomAxis(x, left, right, bottom), words((left + right) / 2, bottom + 33, title(across, x), "middle", "strong"));

  // A cross is drawn over the dots, so it takes every click that falls on it.
  const runAt = ({ clientX, clientY }) => {
    const { x: a, y: b } = new DOMPoint(clientX, clientY).matrixTransform(drawing.getScreenCTM().inverse());
    const near = spots.slice(0, failures).flatMap((spot, run) => (spot ? [{ run, away: separation(spot, [a, b]) }] : []))
      .filter(({ away }) => away < 10).sort((one, other) => one.away - other.away);
    return (near.find(({ run, away }) => run < flagged.length && away < 4.5) ?? near[0])?.run;
  };
  drawing.onclick = (event) => runAt(event) !== undefined && pick(runAt(event));
  drawing.onmousemove = (event) => (drawing.style.cursor = runAt(event) === undefined ? "" : "pointer");
  return { drawing, showRing };
}

function sweepView() {
  if (!data.sweep) return null;
  const { axes, rule, smallest, unlisted } = data.sweep;
  const [chosen, holder] = [[0, 1], html("div", { class: "map" })];
  const [slice, readout] = [html("p", { class: "slice" }), html("p", { class: "aside readout", "aria-live": "polite" })];
  const pick = (run) => {
    if (run < flagged.length) return choice.set(run);
    const values = axes.filter((own) => own.points[run] !== null).map((own) => `${own.name}=${own.levels[own.points[run]] ?? own.points[run]}`);
    readout.textContent = `Flagged, and not among the ${flagged.length} listed: ${unlisted[run - flagged.length]} (${values.join(", ")})`;
  };
  let map;
  const draw = () => {
    const hidden = axes.filter((own, place) => own.inside && !chosen.includes(place));
    map = drawMap(chosen.map((place) => axes[place]), hidden, innerWidth < 640 ? 340 : 860, pick);
    map.showRing(choice.run);
    holder.replaceChildren(map.drawing);
    slice.textContent = hidden.length === 0 ? "" :
      `The region also needs ${hidden.map((own) => own.condition).join(" and ")}, which these axes do not show. Runs that do not meet that are faded.`;
  };
  const axisMenu = (label, which) => menu(label, axes.map((own) => own.name), which, (place) => {
    chosen[which] = place;
    draw();
  });
  draw();
  choice.follow((run) => {
    map.showRing(run);
    readout.textContent = flagged[run] ? `Chosen: ${flagged[run].id}` : "";
  });
  matchMedia("(width < 640px)").onchange = draw;
  return section("sweep", "Parameter space",
    key(["old-dot", "M11 6h0", "unflagged"], unlisted.length > 0 && ["new-dot small-dot", "M11 6h0", "flagged"],
      flagged.length > 0 && ["cross", crosses([[11, 6]]), "listed: click to choose"],
      rule && ["region", PATCH, rule], flagged.length > 0 && ["ring", "M6 6a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "the chosen run"],
      smallest && ["star", "M11 0l2 4h4l-3 3l1 5l-4-3l-4 3l1-5l-3-3h4z", "the smallest case"]),
    html("figure", {}, axes.length > 2 && html("div", { class: "controls" }, axisMenu("Across", 0), axisMenu("Up", 1)), slice, holder, readout));
}
