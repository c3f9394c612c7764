// Axes, keys and histograms.

/** Maps a range of values onto pixels, with round ticks. */
function axis([low, high], from, to, { isLog = false, count = 4, margin = 0, isWhole = false } = {}) {
  // Scaled down, so that the widest range does not overflow.
  const warp = isLog ? Math.log10 : (value) => value / 4;
  let [start, end] = [warp(low), warp(high)];
  const slack = (end - start) * margin || (end > start ? 0 : Math.abs(start) / 10 || 0.25);
  [start, end] = [start - slack, end + slack];
  const at = (value) => from + ((warp(value) - start) / (end - start)) * (to - from);
  const rough = Math.max(((end - start) / count) * (isLog ? 1 : 4), isLog || isWhole ? 1 : 1e-300);
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((factor) => 1.25 * factor * decade >= rough);
  const first = Math.ceil((start / step) * (isLog ? 1 : 4) - 1e-9);
  const values = Array.from({ length: 2 * count + 1 }, (_, index) => (first + index) * step)
    .map((value) => (isLog ? 10 ** value : value))
    .filter((value) => warp(value) <= end + 1e-9 * (end - start));
  at.ticks = [...new Set(values)].map((value) => [value, numeral(value)]);
  return at;
}

function numeral(value) {
  const round = Number(value.toPrecision(14));
  const [plain, short] = [String(round), round.toExponential().replace("+", "")];
  return (plain.length > 6 && short.length < plain.length ? short : plain).replace("-", "−");
}

/** The room that the labels of a vertical axis need. */
const roomFor = (y) => 12 + 6.5 * Math.max(2, ...y.ticks.map(([, text]) => text.length));

const plot = (width, height, label, ...children) =>
  svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label }, ...children);
const words = (x, y, text, anchor = "middle", style = "") =>
  svg("text", { x, y, "text-anchor": anchor, class: style }, text);
const shape = (style, d) => svg("path", { class: style, d });
const box = (style, x, y, width, height, ...children) =>
  svg("rect", { class: style, x, y, width, height }, ...children);
const pair = ([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`;
/** A line through points. A lone point is drawn as a dot. */
const through = (points) => (points.length ? `M${points.map(pair).join("L")}h0` : "");
const dots = (points) => points.map((point) => `M${pair(point)}h0`).join("");
const crosses = (points) => points.map((point) => `M${pair(point)}m-3-3l6 6m0-6l-6 6`).join("");
const diamond = (point) => `M${pair(point)}m0-6l6 6l-6 6l-6-6z`;

/** The mark of the chosen run, at the point that `locate` gives for it, if any. */
function followingPointer(locate) {
  const mark = shape("pointer", "");
  choice.follow((run) => mark.setAttribute("d", locate(run) ? diamond(locate(run)) : ""));
  return mark;
}

function bottomAxis(x, left, right, y) {
  const longest = Math.max(0, ...x.ticks.map(([, text]) => text.length));
  const every = Math.ceil((x.ticks.length * (6.5 * longest + 6)) / (right - left + 20));
  return svg("g", {},
    shape("frame", `M${left} ${y}H${right}${x.ticks.map(([value]) => `M${x(value)} ${y}v4`).join("")}`),
    x.ticks.map(([value, text, title], index) => {
      const inside = Math.max(3.3 * text.length, Math.min(x(value), right + 12 - 3.3 * text.length));
      return index % every === 0 && fill(words(inside, y + 16, text), {}, [title && svg("title", {}, title)]);
    }));
}

const leftAxis = (y, left, right) =>
  svg("g", {}, y.ticks.map(([value, text, title]) => [shape("grid", `M${left} ${y(value)}H${right}`),
    fill(words(left - 6, y(value) + 4, text, "end"), {}, [title && svg("title", {}, title)])]));

/** A key, from entries of a style, a path in a box of 22 by 12, and a meaning. */
const key = (...entries) =>
  html("p", { class: "key" }, entries.filter((entry) => entry).map(([style, d, meaning]) =>
    html("span", {}, svg("svg", { viewBox: "0 0 22 12", "aria-hidden": true }, shape(style, d)), meaning)));
const [STROKE, PATCH] = ["M1 6h20", "M1 1h20v10H1z"];

/** Two histograms, back to back. Returns the drawing and its axis. */
function histograms(label, upper, lower, range) {
  const [left, right, middle, tall] = [14, 326, 46, 29];
  const x = axis(range, left, right, { margin: 0.03 });
  const bins = Math.max(upper.values.length, lower.values.length) > 100 ? 39 : 24;
  const width = (right - left) / bins;
  const shares = [upper, lower].map(({ values }) => {
    const own = Array(bins).fill(0);
    values.forEach((value) => (own[Math.min(bins - 1, Math.floor((x(value) - left) / width))] += 1));
    return own.map((count) => count / Math.max(1, ...own));
  });
  const bars = (side, sign) => shares[side].map((share, bin) => share === 0 ? "" :
    `M${left + bin * width + 0.5} ${middle + sign}v${sign * Math.max(2, share * tall)}h${width - 1}V${middle + sign}z`);
  const drawing = plot(340, 112, label,
    shape("grid", `M${left} ${middle}H${right}`),
    shape("old-bar", bars(0, -1).join("")),
    shape("new-bar", bars(1, 1).join("")),
    upper.values.length > 0 && words(left, 10, `▲ ${upper.name}`, "start", "old-text"),
    lower.values.length > 0 && words(left, 89, `▼ ${lower.name}`, "start", "new-text"),
    bottomAxis(x, left, right, 93));
  return [drawing, x];
}

/** The histograms of both sides' runs, and the pixel of a place. Nothing if no run has a value. */
function sidesPlot(name, { label, scale, sides }) {
  const [before, after] = [OLD, NEW].map((title, side) => {
    const values = sides[side].filter((place) => place !== null).map((place) => unplace(scale, place));
    return { values, name: `${values.length} ${title}` };
  });
  if (before.values.length + after.values.length === 0) return [];
  const [drawing, x] = histograms(`${name}: ${label}`, before, after, scale);
  return [drawing, (place) => x(unplace(scale, place))];
}
