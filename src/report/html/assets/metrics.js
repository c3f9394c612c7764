// Every metric by name, with its state and its plots.

/** Cards that are drawn at once. The others are drawn when they are opened. */
const FIRST_CARDS = 6;
const STATES = {
  moved: "the test found a change",
  "source moved": "it is made from a metric that moved",
  unchanged: "runs differ, and the test found no change",
  identical: "the same in each run here as in its approved twin",
  "not compared": "the test did not judge it",
};

function eachRunView({ name, histogram }) {
  const [drawing, at] = sidesPlot(name, histogram);
  if (!drawing) return aside(`No run has a value for: ${histogram.label}`);
  drawing.append(followingPointer((run) => histogram.marks[run] != null && [at(histogram.marks[run]), 46]));
  return [html("h4", {}, `Each run: ${histogram.label}`), drawing];
}

/** Twins share their luck, so a shift that the histograms hide can be plain here. */
function shiftsView({ name, shifts, listed_shifts: listed }) {
  if (shifts.length === 0) return null;
  const [lower, higher] = [-1, 1].map((sign) => shifts.filter((shift) => Math.sign(shift) === sign).length);
  const story = `${Math.max(lower, higher)} of ${shifts.length} are ${lower > higher ? "lower" : "higher"}`;
  const x = axis(extent([0, ...shifts, ...listed]), 14, 326, { margin: 0.04 });
  return [
    html("h4", {}, `Change from twin: ${story}`),
    plot(340, 46, `${name}: ${story} than their twins`,
      shape("parting", `M${x(0)} 0V27`),
      shape("new-dot", dots(shifts.map((shift, index) => [x(shift), 6 + ((index * 0.618) % 1) * 15]))),
      followingPointer((run) => listed[run] != null && [x(listed[run]), 13]), bottomAxis(x, 14, 326, 27)),
  ];
}

const metricTitle = ({ name, state, moved }) => [html("b", {}, name),
  state && html("span", { class: state === "moved" ? "state moved" : "state", title: STATES[state] }, moved ? `moved ${moved}` : state)];

function metricPlots(metric) {
  if (!metric.histogram) return [aside("The page had no room for this metric's plots.")];
  const { telling_course: telling, course } = metric;
  const usual = () => courseView(metric, course, metric.is_telling && !telling);
  return [
    telling ? courseView(metric, telling, true) : course && usual(), eachRunView(metric), shiftsView(metric),
    telling && course && folded(`Its ${course.label} over time`, usual),
  ];
}

const metricSearch = html("input", { type: "search", placeholder: "part of a name", autocomplete: "off" });

/** Brings one metric to the head of the list. */
function showMetric(name) {
  metricSearch.value = name;
  document.querySelector("#metrics select").selectedIndex = 0;
  metricSearch.oninput();
}

function metricsView() {
  const { metrics } = data;
  if (metrics.length === 0) return null;
  const states = Object.keys(STATES).filter((state) => metrics.some((metric) => metric.state === state));
  const count = (state) => metrics.filter((metric) => metric.state === state).length;
  const filter = menu("State", [`any (${metrics.length})`, ...states.map((state) => `${state} (${count(state)})`)], 0, () => list());
  const cardOf = remembered((metric) => card(metricTitle(metric), metricPlots(metric)));
  const rowOf = remembered((metric) => folded(metricTitle(metric), () => html("figure", {}, metricPlots(metric))));
  const [cards, rows] = [html("div", { class: "cards" }), html("div", { class: "cards rows" })];
  const list = () => {
    const [wanted, state] = [metricSearch.value.trim().toLowerCase(), states[filter.lastChild.selectedIndex - 1]];
    const found = metrics.filter((own) => own.name.toLowerCase().includes(wanted) && (!state || own.state === state))
      .sort((a, b) => (b.name.toLowerCase() === wanted) - (a.name.toLowerCase() === wanted));
    const first = found.filter((own) => wanted || state || own.is_telling || own.course || found.length <= FIRST_CARDS).slice(0, FIRST_CARDS);
    cards.replaceChildren(...first.map(cardOf));
    rows.replaceChildren(...found.filter((own) => !first.includes(own)).map(rowOf));
    if (found.length === 0) cards.append(aside("No metric matches."));
  };
  metricSearch.oninput = list;
  list();
  filter.hidden = states.length === 0;
  const hasNew = data.has_baseline || flagged.length > 0;
  return section("metrics", "Metrics",
    html("div", { class: "controls" }, html("label", {}, "Find", metricSearch), filter),
    states.length > 0 && html("p", { class: "key" }, states.map((state) => html("span", {}, html("b", {}, state), `: ${STATES[state]}`))),
    key(["band", PATCH, `90% of ${OLD} runs`], ["old-line", STROKE, "their median"],
      data.has_baseline && ["new-band", PATCH, `90% of ${NEW} runs`], data.has_baseline && ["new-line", STROKE, "their median"],
      hasNew && data.runs.some((run) => run.has_trace) && ["trace", STROKE, `single ${NEW} runs`],
      flagged.length > 0 && ["pointer", "M1 6h20M11 1l5 5l-5 5l-5-5z", "the chosen run"],
      flagged.some((run) => run.fault_step !== null) && ["fault", "M11 0v12", "where it fails"],
      metrics.some((metric) => metric.is_telling && metric.window) && ["window", PATCH, "the clearest steps"]),
    cards, rows);
}
