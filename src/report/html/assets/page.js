// The signal and its evidence, then each view.

function headerView() {
  const { name, signal, moved, findings, certainty, next } = data.summary;
  const mark = { green: "✓", amber: "!", red: "✕" }[signal];
  const row = ([metric, place, values, size], index) => html("tr", {},
    html("th", { scope: "row" }, html("a", { href: `#metric-${index}` }, metric)),
    html("td", {}, place), html("td", {}, values.replace("->", "→")), html("td", {}, size));
  const headings = ["Moved most", "Where", "Before → after", "Shift [95% interval]"];
  const offered = next.filter(([, text]) => !flagged.some((run) => run.replay === text));
  return html("header", { class: signal },
    html("p", { class: "test" }, html("span", { class: "signal" }, `${mark} ${signal.toUpperCase()}`), name),
    html("h1", {}, quoted(data.sentence)), aside(certainty),
    html("div", { class: findings.join("").length > 160 ? "evidence long" : "evidence" },
      moved.length > 0 && html("table", {},
        html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text)))),
        html("tbody", {}, moved.map(row))),
      findings.length + offered.length > 0 &&
        html("div", {}, bullets(findings), offered.map(([purpose, text]) => command(purpose, text)))));
}

const side = runsView();
const views = html("div", {}, sweepView(), agentsView(), actionsViews(), metricsView());
document.getElementById("plain").replaceWith(
  headerView(),
  html("main", { class: side && views.firstChild ? "split" : "" }, side, views),
  html("footer", {}, data.left_out.length > 0 && section("left-out", "Left out", bullets(data.left_out)),
    aside("Written by simwarden.")));
