// The signal and its evidence, then each view.

const [looks, approvals] = data.commands.map((all) => all.map((advice) => command(advice.purpose, advice.command)));

/** A link within the page, which leaves the chosen run in the address. */
function jump(text, id, prepare = () => {}) {
  const onclick = (event) => {
    event.preventDefault();
    prepare();
    const target = Object.assign(document.getElementById(id), { tabIndex: -1 });
    target.focus({ preventScroll: true });
    target.scrollIntoView();
  };
  return html("a", { href: `#${id}`, onclick }, text);
}

function headerView() {
  const { name, signal, moved, findings, certainty } = data.summary;
  const mark = { green: "✓", amber: "!", red: "✕" }[signal];
  const row = ([metric, place, values, size]) => html("tr", {},
    html("th", { scope: "row" }, jump(metric, "metrics", () => showMetric(metric))),
    html("td", {}, place), html("td", {}, values.replace("->", "→")), html("td", {}, size));
  const headings = ["Moved", "Where", "Before → after", "Shift [95% interval]"];
  const table = moved.length > 0 && html("table", {},
    html("thead", {}, html("tr", {}, headings.map((text) => html("th", { scope: "col" }, text)))),
    html("tbody", {}, moved.map(row)));
  const lines = findings.length + looks.length + approvals.length > 0 && html("div", {}, bullets(findings), looks,
    approvals.length > 0 && aside(["To approve it, look at the evidence, then see ", jump("the end of the page", "approve"), "."]));
  return html("header", { class: signal },
    html("p", { class: "test" }, html("span", { class: "signal" }, `${mark} ${signal.toUpperCase()}`), name),
    html("h1", {}, quoted(data.sentence)), aside(certainty),
    html("div", { class: findings.join("").length > 320 ? "evidence long" : "evidence" },
      data.is_outright ? [lines, table] : [table, lines]));
}

const side = runsView();
const views = html("div", {}, sweepView(), agentsView(), actionsViews(), metricsView());
document.getElementById("plain").replaceWith(
  headerView(),
  html("main", { class: side && views.firstChild ? "split" : "" }, side, views),
  html("footer", {}, approvals.length > 0 && section("approve", "Approving", approvals),
    data.left_out.length > 0 && section("left-out", "Left out", bullets(data.left_out)),
    aside("Written by simwarden.")));
