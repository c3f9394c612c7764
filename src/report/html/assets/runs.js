// The flagged runs, and what is known of the chosen one.

function runsView() {
  if (flagged.length === 0) return null;
  const inputs = flagged.map((_, place) =>
    html("input", { type: "radio", name: "run", onchange: () => choice.set(place) }));
  const list = html("div", { class: "runs", role: "radiogroup", "aria-label": "Flagged runs" },
    flagged.map((run, place) =>
      html("label", {}, inputs[place], html("b", {}, run.name), html("span", {}, run.flag))));
  const details = html("div", { id: "chosen", "aria-live": "polite" });
  const part = (title, body) => body && [html("h3", {}, title), body];
  choice.follow((place) => {
    const run = flagged[place];
    inputs[place].checked = true;
    const params = run.params.flatMap(([name, value]) => [html("dt", {}, name), html("dd", {}, value)]);
    details.replaceChildren();
    fill(details, {}, [
      part(`Why ${run.name}`, bullets(run.reasons)),
      part("Violations", bullets(run.violations)),
      part("Parameters", params.length > 0 && html("dl", {}, params)),
      data.metrics.some(({ course }) => course) && !data.metrics.some(({ course }) => course?.traces[place]) &&
        aside("This run kept no trace, so it has no line in the plots over time."),
      run.replay && command("Replay", run.replay),
    ]);
  });
  return section("runs", `Runs to look at (${flagged.length}${data.flagged_runs > flagged.length ? ` of ${data.flagged_runs}` : ""})`, list, details);
}
