// The flagged runs, and what is known of the chosen one.

/** A run's value against the metric that should have predicted it, among all the runs. */
function relationPlot(own, [name, given]) {
  const y = axis(own.scale, 120, 8, { margin: 0.06, count: 3 });
  const left = roomFor(y);
  const x = axis(given.scale, left, 326, { margin: 0.04 });
  const point = (a, b) => (a === null || b === null ? [] : [[x(unplace(given.scale, a)), y(unplace(own.scale, b))]]);
  const cloud = (side) => dots(given.sides[side].flatMap((a, run) => point(a, own.sides[side][run])));
  return plot(340, 156, `${own.label} against ${name}`, leftAxis(y, left, 326),
    shape("old-dot", cloud(0)), shape("new-dot small-dot", cloud(1)),
    point(given.marks[0], own.marks[0]).map((at) => shape("pointer", diamond(at))),
    bottomAxis(x, left, 326, 120), words((left + 326) / 2, 152, clippedApart([name, ...data.metrics.map((own) => own.name)], 44)[0]));
}

/** A reason, over the plot that shows it. */
function reasonView({ text, histogram, against, given }) {
  const cut = histogram?.beyond > 0 && aside(`Further out, and not drawn: ${histogram.beyond} of the runs.`);
  if (given.length > 0) return html("li", {}, quoted(text), given.map((other) => relationPlot(histogram, other)), cut);
  const [drawing, at] = histogram ? sidesPlot(text, histogram) : [];
  if (drawing) {
    const [own, other] = histogram.marks.map(at);
    drawing.append(shape("parting", `M${other} 14V80`), shape("pointer", diamond([own, 46])),
      words(326, 10, `◆ this run   ┊ ${against}`, "end", "strong"));
  }
  return html("li", {}, quoted(text), drawing, cut);
}

function runsView() {
  if (flagged.length === 0) return null;
  const inputs = flagged.map((_, place) =>
    html("input", { type: "radio", name: "run", autocomplete: "off", onchange: () => choice.set(place) }));
  const list = html("div", { class: "runs", role: "radiogroup", "aria-label": "Flagged runs" },
    flagged.map((run, place) =>
      html("label", {}, inputs[place], html("b", {}, runNames[place]), html("span", {}, run.flag))));
  const details = html("div", { id: "chosen", "aria-live": "polite" });
  const part = (title, body) => body && [html("h3", {}, title), body];
  const reveal = () => {
    const { offsetTop: top, offsetHeight: height } = inputs[choice.run].parentNode;
    list.scrollTop = quantile([top + height - list.clientHeight, list.scrollTop, top], 0.5);
  };
  requestAnimationFrame(reveal);
  choice.follow((place) => {
    const run = flagged[place];
    inputs[place].checked = true;
    reveal();
    const params = run.params.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
    const stepwise = data.metrics.filter(({ course }) => course && !course.windows);
    const standIn = stepwise.some(({ course }) => course.traces[place])
      ? "its line over time has one level for each stretch of steps" : "it has no line in the plots over time";
    details.replaceChildren();
    fill(details, {}, [
      run.replay && command(`Replay ${runNames[place]}`, run.replay),
      part("Violations", bullets(run.violations)),
      part(`Why ${runNames[place]}`, run.reasons.length > 0 && html("ul", { class: "reasons" }, run.reasons.map(reasonView))),
      part("Parameters", params.length > 0 && html("dl", {}, params)),
      !run.has_trace && stepwise.length > 0 && aside(`This run kept no trace, so ${standIn}.`),
    ]);
  });
  return section("runs", `Runs to look at (${flagged.length}${data.flagged_runs > flagged.length ? ` of ${data.flagged_runs}` : ""})`, list, details);
}
