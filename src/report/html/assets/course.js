// A metric over time.

/** A step as the time that its file gave it, if it had one. */
function timeOf(step) {
  if (!data.time_scale) return String(step);
  const { origin, unit, is_date: isDate } = data.time_scale;
  const time = origin + unit * step;
  if (!isDate) return numeral(Number(time.toFixed(Math.min(20, Math.max(0, 3 - Math.floor(Math.log10(unit)))))));
  const date = new Date(1000 * Math.round(time)).toJSON() ?? "";
  return date.slice(0, unit < 60 ? 19 : unit < 0.9 * 86400 ? 16 : 10).replace("T", " ");
}

function stretchOf([first, last]) {
  const end = Math.min(last, data.last_step);
  return end > first ? `${timeOf(first)}${data.time_scale ? " to " : "-"}${timeOf(end)}` : timeOf(first);
}

/** The first and last step of a bin. */
const stepsOf = (width, bin) => [bin * width, Math.min((bin + 1) * width - 1, data.last_step)];
const filledBins = ([, bins]) => bins.flatMap((value, bin) => (value === null ? [] : [bin]));

/** An axis of the steps that have values, with ticks at round times. */
function stepAxis(series, left, right) {
  const range = extent(series.flatMap((own) => filledBins(own).flatMap((bin) => stepsOf(own[0], bin))));
  const x = axis(range[0] <= 0.05 * range[1] ? [0, range[1]] : range, left, right, { isWhole: true });
  const { origin, unit, is_date: isDate } = data.time_scale ?? { origin: 0, unit: 1 };
  const times = axis(range.map((step) => origin + unit * step), left, right, { isWhole: Number.isInteger(unit) });
  if (isDate) x.ticks = x.ticks.map(([step]) => [step, timeOf(step)]);
  else if (data.time_scale) x.ticks = times.ticks.map(([time, text]) => [(time - origin) / unit, text]);
  return Object.assign(x, {
    ofBin: (width, bin) => x(mean(stepsOf(width, bin))),
    ofSteps: (steps) => steps.map((step) => quantile([left, x(Math.min(step, data.last_step)), right], 0.5)),
  });
}

/** An axis that gives each window with values the same room. */
function windowAxis(series, windows, left, right) {
  const [first, last] = extent(series.flatMap(filledBins));
  const x = axis([first - 0.5, last + 0.5], left, right);
  const label = ([from, to]) => (last - first > 4 && to > from ? `≤${timeOf(Math.min(to, data.last_step))}` : stretchOf([from, to]));
  x.ticks = windows.map((own, bin) => [bin, label(own)]).slice(first, last + 1);
  const binOf = (step) => quantile([first, windows.findLastIndex(([from]) => from <= step), last], 0.5);
  return Object.assign(x, {
    ofBin: (_, bin) => x(bin),
    ofSteps: ([from, to]) => [x(binOf(from) - 0.5), x(binOf(to) + 0.5)],
  });
}

/**
 * The filled bins of a series, in stretches with no gap. Empty bins are no gap if they come from a
 * schedule: no value is missing, no other run has one there, and such leaps are usual.
 */
function unbroken(own, series, hasMissing) {
  const shared = new Set(series.filter(([width]) => width === own[0]).flatMap(filledBins));
  const known = [...shared].sort((a, b) => a - b);
  const leaps = known.slice(1).map((bin, index) => bin - known[index]);
  const reach = hasMissing ? 1 : quantile(leaps, 0.49) + (own[0] > 1 ? 1 : 0);
  const parts = [];
  known.forEach((bin, index) => {
    if (own[1][bin] == null) return;
    if (own[1][known[index - 1]] == null || leaps[index - 1] > reach) parts.push([]);
    parts.at(-1).push(bin);
  });
  return parts;
}

/** The steps from which the new runs' median stays outside the approved band for a while. */
function departure([before, after]) {
  if (!before || !after || before[0] !== after[0]) return null;
  const both = before[1].flatMap((three, bin) => three && after[1][bin]
    ? [{ bin, isOut: after[1][bin][1] < three[0] - 1 || after[1][bin][1] > three[2] + 1 }] : []);
  const first = both.find((_, index) => both.slice(index, index + 3).every(({ isOut }) => isOut));
  return first ? stepsOf(before[0], first.bin) : null;
}

/** The step from which a change is plain, and that in words, where the verdict gives no onset. */
function plainestAt({ window }, leaving) {
  const span = leaving ?? window;
  if (!span) return [];
  const when = data.time_scale ? "at" : Math.min(span[1], data.last_step) > span[0] ? "in steps" : "in step";
  return [span[0], `${leaving ? "leaves the band" : "differs most"} ${when} ${stretchOf(span)}`];
}

/** `isTelling` says whether this is the plot of what moved, or of what makes a run odd. */
function courseView(metric, course, isTelling) {
  const { scale, traces, windows, label } = course;
  // Flagged runs are few and unlike each other, so they get lines and no band.
  const bands = course.bands.slice(0, data.has_baseline ? 2 : 1);
  const series = [...bands, ...traces].filter((own) => own);
  const [right, top, bottom] = [326, 18, 150];
  const y = axis(scale, bottom, top, { margin: 0.04 });
  const left = roomFor(y);
  const x = windows ? windowAxis(series, windows, left, right) : stepAxis(series, left, right);
  const partsOf = (own) => unbroken(own, series, course.has_missing || Boolean(windows));
  const points = (own, bins, read) => bins.map((bin) => [x.ofBin(own[0], bin), y(unplace(scale, read(own[1][bin])))]);
  const line = (own, read = (place) => place) => (own ? partsOf(own).map((bins) => through(points(own, bins, read))).join("") : "");
  const area = (own) => (own ? partsOf(own).map((bins) =>
    `${through([...points(own, bins, ([low]) => low), ...points(own, bins, (three) => three[2]).reverse()])}z`).join("") : "");

  const marks = [];
  if (isTelling && metric.window) {
    const [from, to] = x.ofSteps(metric.window);
    marks.push(box("window", from - 1, top, to - from + 2, bottom - top));
  }
  const [step, story] = metric.onset ?? (isTelling && metric.moved ? plainestAt(metric, windows ? null : departure(bands)) : []);
  if (story) {
    const [at, room] = [mean(x.ofSteps([step, step])), 6 * story.length];
    marks.push(shape("parting", `M${at} ${top - 4}V${bottom}`),
      words(Math.max(2, Math.min(at - room / 2, right - room)), 10, story, "start", "strong"));
  }

  const [halo, own, fault] = [shape("halo", ""), shape("chosen", ""), shape("fault", "")];
  choice.follow((run) => {
    [halo, own].forEach((path) => path.setAttribute("d", line(flagged[run] && traces[run])));
    const step = flagged[run]?.fault_step;
    fault.setAttribute("d", step == null ? "" : `M${mean(x.ofSteps([step, step]))} ${bottom}V${top}`);
  });
  const drawn = traces.filter((trace, run) => trace && (data.has_baseline || run < flagged.length) && (windows || data.runs[run].has_trace));
  const unit = data.time_scale ? "time" : "step";
  return [html("h4", {}, `Over time: ${label}`),
    fill(plot(340, 184, `${metric.name}: ${label} over time. ${story ?? ""}`,
      leftAxis(y, left, right), marks, shape("band", area(bands[0])), shape("new-band", area(bands[1])),
      drawn.map((trace) => shape("trace", line(trace))),
      shape("new-line", line(bands[1], (three) => three[1])), shape("old-line", line(bands[0], (three) => three[1])),
      fault, halo, own, bottomAxis(x, left, right, bottom),
      words((left + right) / 2, 180, windows ? `stretches of ${data.time_scale ? "time" : "steps"}` : unit)), { class: "course" }, [])];
}
