// Each metric over time, and its distribution before and after.

/** Several binned traces as columns of values, in bins as wide as the widest. */
function columns(traces, width) {
  const all = [];
  for (const [own, bins] of traces) {
    const sums = [];
    bins.forEach((value, bin) => value !== null && (sums[Math.floor((bin * own) / width)] ??= []).push(value));
    sums.forEach((values, bin) => (all[bin] ??= []).push(mean(values)));
  }
  return Array.from(all, (column) => column ?? null);
}

/** The first bin from which the new runs' median stays outside the band for a while. */
function departure(band, medians) {
  const both = band.flatMap((three, bin) => three && medians[bin] != null
    ? [{ bin, isOut: medians[bin] < three[0] - 1 || medians[bin] > three[2] + 1 }] : []);
  return both.find((_, index) => both.slice(index, index + 3).every(({ isOut }) => isOut))?.bin;
}

/** A step as the time that its file gave it. */
function timeOf(step, { origin, unit, is_date: isDate }) {
  const time = origin + unit * step;
  if (!isDate) return numeral(Number(time.toFixed(Math.min(20, Math.max(0, 3 - Math.floor(Math.log10(unit)))))));
  const date = new Date(1000 * Math.round(time)).toJSON() ?? "";
  return date.slice(0, unit < 60 ? 19 : unit < 0.9 * 86400 ? 16 : 10).replace("T", " ");
}

function courseView(metric) {
  const { scale, traces, last_step: last, is_count: isCount, time_scale: times } = metric.course;
  const sample = traces.filter((trace, run) => trace && data.runs[run].is_sample);
  const healthy = traces.filter((trace, run) => trace && run >= flagged.length);
  const width = metric.course.band?.[0] ?? Math.max(1, ...healthy.map(([own]) => own));
  const band = metric.course.band?.[1] ?? (data.has_baseline ? [] : columns(healthy, width)
    .map((column) => column && [0.05, 0.5, 0.95].map((share) => quantile(column, share))));
  const medians = data.has_baseline && sample.every(([own]) => own <= width)
    ? columns(sample, width).map((column) => column && quantile(column, 0.5)) : [];

  const [right, top, bottom] = [326, 18, 150];
  const y = axis(scale, bottom, top, { margin: 0.04 });
  const left = roomFor(y);
  const x = axis([0, last], left, right, { isWhole: true });
  if (times) x.ticks = x.ticks.map(([step]) => [step, timeOf(step, times)]);
  const points = ([own, bins]) => bins.flatMap((value, bin) => value === null ? [] :
    [[x((bin * own + Math.min((bin + 1) * own - 1, last)) / 2), y(unplace(scale, value))]]);
  const edge = (which) => points([width, band.map((three) => three && three[which])]);

  const marks = [];
  if (metric.is_telling && metric.window) {
    const [from, to] = metric.window.map((step) => x(Math.min(step, last)));
    marks.push(box("window", from - 1, top, to - from + 2, bottom - top));
  }
  const parting = metric.moved ? departure(band, medians) : undefined;
  let story = "";
  if (parting !== undefined || (metric.moved && metric.window)) {
    const step = parting === undefined ? metric.window[0] : parting * width;
    const span = parting === undefined ? [step, metric.window[1]] : [step, step + width - 1];
    const end = Math.min(span[1], last);
    const when = times ? `at ${timeOf(step, times)}${end > step ? ` to ${timeOf(end, times)}` : ""}`
      : `in ${end > step ? `steps ${step}-${end}` : `step ${step}`}`;
    story = `${parting === undefined ? "differs most" : "leaves the band"} ${when}`;
    const [at, room] = [x(step), 6 * story.length];
    marks.push(shape("parting", `M${at} ${top - 4}V${bottom}`),
      words(Math.max(left - 2, Math.min(at - room / 2, right - room)), 10, story, "start", "strong"));
  }

  const [halo, own] = [shape("halo", ""), shape("chosen", "")];
  choice.follow((run) => {
    const d = flagged[run] && traces[run] ? through(points(traces[run])) : "";
    [halo, own].forEach((line) => line.setAttribute("d", d));
  });
  const drawn = data.has_baseline ? traces : traces.slice(0, flagged.length);
  return plot(340, 184, `${metric.name} over time. ${story}`,
    leftAxis(y, left, right), marks,
    shape("band", through([...edge(0), ...edge(2).reverse()])),
    drawn.map((trace) => trace && shape("trace", through(points(trace)))),
    shape("old-line", through(edge(1))),
    shape("new-line", through(points([width, medians]))),
    halo, own, bottomAxis(x, left, right, bottom),
    words((left + right) / 2, 180, `${times ? "time" : "step"} (the lines are ${isCount ? "counts per step" : "means"})`));
}

function spreadView({ name, spread }) {
  const { scale, before, after, own, label } = spread;
  if (before.length + after.length === 0) return aside(`No run has a value for: ${label}`);
  const side = (places, title) => ({
    values: places.map((place) => unplace(scale, place)),
    name: `${places.length} ${title}`,
  });
  const [drawing, x] = histograms(`${name}: ${label}`, side(before, OLD), side(after, NEW), scale);
  const mark = shape("pointer", "");
  drawing.append(mark);
  choice.follow((run) => {
    const isShown = flagged[run] && own[run] !== null;
    mark.setAttribute("d", isShown ? `M${x(unplace(scale, own[run]))} 40l6 6l-6 6l-6-6z` : "");
  });
  return [html("h4", {}, `Each run: ${label}`), drawing];
}

/** Twins share their luck, so a shift that the histograms hide can be plain here. */
function shiftsView({ name, spread: { shifts } }) {
  if (shifts.length === 0) return null;
  const [lower, higher] = [-1, 1].map((sign) => shifts.filter((shift) => Math.sign(shift) === sign).length);
  const story = `${Math.max(lower, higher)} of ${shifts.length} are ${lower > higher ? "lower" : "higher"}`;
  const x = axis(extent([0, ...shifts]), 14, 326, { margin: 0.04 });
  return [
    html("h4", {}, `Change from twin: ${story}`),
    plot(340, 46, `${name}: ${story} than their twins`,
      shape("parting", `M${x(0)} 0V27`),
      shape("new-dot", dots(shifts.map((shift, index) => [x(shift), 6 + ((index * 0.618) % 1) * 15]))),
      bottomAxis(x, 14, 326, 27)),
  ];
}

function metricCard(metric, place) {
  const title = [html("b", {}, metric.name), metric.moved && html("span", { class: "moved" }, metric.moved)];
  const figure = card(title, metric.course && courseView(metric), spreadView(metric), shiftsView(metric));
  figure.id = `metric-${place}`;
  return figure;
}

function metricsView() {
  if (data.metrics.length === 0) return null;
  const telling = data.metrics.filter((metric) => metric.is_telling).length;
  const first = data.metrics.length <= 6 || telling > 3 || telling === 0 ? 6 : 3;
  const cards = (from, to) => html("div", { class: "cards" },
    data.metrics.slice(from, to).map((metric, index) => metricCard(metric, from + index)));
  const rest = data.metrics.length - first;
  // The rest are drawn when they are asked for, so that the page opens at once.
  const more = rest > 0 && html("details", { ontoggle: () => more.children[1] ?? more.append(cards(first)) },
    html("summary", {}, `${rest} more metric${rest > 1 ? "s" : ""}`));
  return section("metrics", "Metrics",
    key(["band", PATCH, `90% of ${OLD} runs`], ["old-line", STROKE, "their median"],
      (data.has_baseline || flagged.length > 0) && ["trace", STROKE, `${NEW} runs`], data.has_baseline && ["new-line", STROKE, "their median"],
      flagged.length > 0 && ["pointer", "M1 6h20M11 1l5 5l-5 5l-5-5z", "the chosen run"],
      data.metrics.some((metric) => metric.is_telling && metric.window) && ["window", PATCH, "the clearest steps"]),
    cards(0, first), more);
}
