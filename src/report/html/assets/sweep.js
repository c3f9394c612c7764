// The map of a sweep's parameters.

function parameterAxis(own, from, to, count) {
  if (own.levels.length > 0) {
    const at = axis([-0.5, own.levels.length - 0.5], from, to);
    const every = Math.ceil(own.levels.length / 10);
    at.ticks = own.levels.map((level, place) => [place, clipped(level, 12)]).filter(([place]) => place % every === 0);
    return Object.assign(at, { reach: 0.45 * Math.abs(at(1) - at(0)), title: own.name });
  }
  const values = [...own.points, ...own.flagged, own.smallest].filter((value) => value !== null);
  const [low, high] = values.length > 0 ? extent(values) : [0, 1];
  const isLog = low > 0 && high >= 100 * low && quantile(values, 0.5) < high / 5;
  const levels = [...new Set(values)];
  const isGrid = levels.length <= 12 && values.length > 2 * levels.length;
  const margin = isGrid ? 0.5 / levels.length : 0.03;
  const at = axis([low, high], from, to, { isLog, count, margin, isWhole: values.every(Number.isInteger) });
  const pixels = levels.map(at).sort((a, b) => a - b);
  const gap = pixels.reduce((least, pixel, index) => (index ? Math.min(least, pixel - pixels[index - 1]) : least), 40);
  return Object.assign(at, { reach: isGrid ? 0.4 * gap : 0, title: own.name + (isLog ? " (log scale)" : "") });
}

function drawMap(across, up, width) {
  const { failures, rule } = data.sweep;
  const [top, bottom, right] = [24, up ? 310 : 120, width - 14];
  const y = up && parameterAxis(up, bottom, top, 6);
  const left = up ? roomFor(y) : 14;
  const x = parameterAxis(across, left, right, width > 500 ? 8 : 4);
  // Runs at one level are spread over its width, so that they do not hide each other.
  const scatter = (index, step) => 1.6 * ((index * step) % 1) - 0.8;
  const place = (a, b, index) => (a === null || b === null ? [] : [[
    x(a) + (index ? x.reach * scatter(index, 0.7549) : 0),
    (up ? y(b) : 72) + (index ? (up ? y.reach : 50) * scatter(index, 0.5698) : 0),
  ]]);
  const points = (from, to) =>
    across.points.slice(from, to).flatMap((a, index) => place(a, up?.points[from + index], from + index + 1));

  const stretches = (own, at, start, end) => (own?.inside ?? [[null, null]]).map(([low, high]) => {
    const reach = Math.sign(end - start) * Math.max(at?.reach ?? 0, 3);
    const ends = [low === null ? start : at(low) - reach, high === null ? end : at(high) + reach];
    return extent(ends.map((pixel) => quantile([start, pixel, end], 0.5)));
  });
  const region = (across.inside || up?.inside) && stretches(across, x, left, right).flatMap(([a, b]) =>
    stretches(up, y, bottom, top).map(([c, d]) => box("region", a, c, b - a, d - c)));

  const ring = (point) => `M${pair(point)}m-8 0a8 8 0 1 0 16 0a8 8 0 1 0-16 0`;
  const pins = flagged.map((_, run) => place(across.flagged[run], up?.flagged[run]));
  const targets = pins.map((own, run) => own.map((point) =>
    svg("path", { class: "target", d: ring(point), onclick: () => choice.set(run) }, svg("title", {}, flagged[run].id))));
  const star = (point) => `M${pair(point)}m0-10l3 7l7 .5l-5.5 5l2 7.5l-6.5-4l-6.5 4l2-7.5l-5.5-5l7-.5z`;
  return plot(width, bottom + 38, `The runs by ${across.name}${up ? ` and ${up.name}` : ""}. ${rule ?? ""}`,
    up && [leftAxis(y, left, right), words(2, 12, clipped(y.title, 50), "start", "strong")], region,
    shape("old-dot", dots(points(failures))), shape("cross", crosses(points(0, failures))),
    shape("ring", (pins[choice.run] ?? []).map(ring).join("")),
    shape("pointer", place(across.smallest, up?.smallest).map(star).join("")), targets,
    bottomAxis(x, left, right, bottom), words((left + right) / 2, bottom + 33, clipped(x.title, 50), "middle", "strong"));
}

function sweepView() {
  if (!data.sweep) return null;
  const { axes, rule, smallest, failures } = data.sweep;
  const [chosen, holder] = [[0, 1], html("div", { class: "map" })];
  const draw = () => holder.replaceChildren(drawMap(axes[chosen[0]], axes[chosen[1]], innerWidth < 640 ? 340 : 860));
  const pick = (label, which) => menu(label, axes.map((own) => own.name), which, (place) => {
    chosen[which] = place;
    draw();
  });
  choice.follow(draw);
  matchMedia("(width < 640px)").onchange = draw;
  return section("sweep", "Parameter space",
    key(["old-dot", "M11 6h0", "unflagged"], failures > 0 && ["cross", crosses([[11, 6]]), "flagged"],
      rule && ["region", PATCH, rule], flagged.length > 0 && ["ring", "M6 6a5 5 0 1 0 10 0a5 5 0 1 0-10 0", "the chosen run"],
      smallest && ["pointer", "M11 0l2 4h4l-3 3l1 5l-4-3l-4 3l1-5l-3-3h4z", "the smallest case"]),
    html("figure", {}, axes.length > 2 && html("div", { class: "controls" }, pick("Across", 0), pick("Up", 1)), holder));
}
