// Runs as distributions over actions.

function sharesCard(view) {
  const { references, shares, names, listed } = view;
  const labels = clippedApart(shares.map(([name]) => name), 17);
  const [right, row] = [296, Math.min(44, Math.max(22, 280 / shares.length))];
  const [left, thick] = [12 + 6.2 * Math.min(17, Math.max(...shares.map(([name]) => name.length))), row * 0.36];
  const bottom = row * shares.length + 4;
  const x = axis([0, 100 * Math.max(...shares.flatMap(([, each]) => each), ...listed.flatMap((own) => own?.shares ?? []))], left, right, { count: 3 });
  const bar = (values, y, style) => values.length > 0 && [
    box(`${style}-bar`, left, y, x(100 * mean(values)) - left, thick),
    words(338, y + thick / 2 + 3.5, percent(mean(values)), "end", `${style}-text small`),
  ];
  const marks = shares.map((_, index) =>
    followingPointer((run) => listed[run] && [x(100 * listed[run].shares[index]), row * index + 1.5 * thick + 4]));
  return card(html("b", {}, "Share of each action"),
    plot(340, bottom + 34, `The share of each action in ${OLD} and ${NEW} runs`,
      shares.map(([name, each], index) => svg("g", {}, svg("title", {}, name),
        words(left - 6, row * index + thick + 7, labels[index], "end", "strong"),
        bar(each.slice(0, references), row * index + 2, "old"), bar(each.slice(references), row * index + thick + 4, "new"))),
      marks, bottomAxis(x, left, right, bottom), words((left + right) / 2, bottom + 30, "percent")),
    key(["old-bar", PATCH, OLD], names.length > references && ["new-bar", PATCH, NEW],
      flagged.length > 0 && ["pointer", "M11 1l5 5l-5 5l-5-5z", "the chosen run"]));
}

function matrixCard(view) {
  const { references, distances, names, listed } = view;
  const [left, top, side] = [30, 18, 280];
  const [cell, most] = [side / names.length, Math.max(...distances.flat(), ...listed.flatMap((own) => own?.distances ?? []))];
  const heat = (share, x, y, width, height, ...rest) =>
    fill(box("heat", x, y, width, height, ...rest), { "fill-opacity": share }, []);
  const cells = distances.map((row, a) => row.map((distance, b) =>
    heat(distance / (most || 1), left + b * cell, top + a * cell, cell, cell,
      svg("title", {}, `${names[a]} and ${names[b]}: ${distance.toFixed(3)}`))));
  const split = references * cell;
  const label = (text, middle, style) => [
    words(left + middle, 11, text, "middle", style),
    fill(words(-top - middle, left - 8, text, "middle", style), { transform: "rotate(-90)" }, []),
  ];
  // The chosen run has a column of its own, since it need not be among those of the matrix.
  const column = svg("g", { class: "chosen-column" });
  choice.follow((run) => column.replaceChildren(...(listed[run]?.distances ?? []).map((distance, other) =>
    heat(distance / (most || 1), left + side + 9, top + other * cell, 12, cell,
      svg("title", {}, `${runNames[run]} and ${names[other]}: ${distance.toFixed(3)}`)))));
  const mark = [column, followingPointer((run) => listed[run] && [left + side + 15, 8])];
  const ramp = Array.from({ length: 20 }, (_, step) => heat(step / 19, 100 + 7 * step, top + side + 10, 7, 10));
  return card(html("b", {}, "Distance between every two runs"),
    plot(340, top + side + 40, `A heat map of distances between runs, up to ${most.toFixed(3)}`,
      cells, box("frame", left, top, side, side), shape("frame", `M${left + split} ${top}v${side}M${left} ${top + split}h${side}`),
      references > 0 && label(OLD, split / 2, "old-text"), names.length > references && label(NEW, (split + side) / 2, "new-text"),
      mark, ramp, words(94, top + side + 19, "0", "end"), words(246, top + side + 19, most.toFixed(3), "start"),
      words(170, top + side + 35, "Jensen-Shannon distance")));
}

function separationCard({ within, across, roc, references, listed }) {
  if (within.length + across.length === 0) return null;
  const typical = listed.map((own) => own && references > 0 ? quantile(own.distances.slice(0, references), 0.5) : null);
  const [drawing, distance] = histograms("Distances within pairs of runs",
    { values: within, name: `two ${OLD} runs` }, { values: across, name: `one ${OLD}, one ${NEW}` },
    extent([0, ...within, ...across, ...typical]));
  drawing.append(followingPointer((run) => typical[run] != null && [distance(typical[run]), 46]));
  const title = html("b", {}, "How well distance tells them apart");
  if (!roc) return card(title, drawing);
  drawing.append(shape("parting", `M${distance(roc.threshold)} 14V80`));
  const [x, y] = [axis([0, 1], 90, 270, { count: 2 }), axis([0, 1], 160, 8, { count: 2 })];
  const story = `ROC curve: area ${roc.area.toFixed(2)}, best threshold ${roc.threshold.toPrecision(2)}`;
  return card(title, drawing, html("h4", {}, story),
    plot(340, 196, story, leftAxis(y, 90, 270), shape("parting", through([[x(0), y(0)], [x(1), y(1)]])),
      shape("new-line", through(roc.curve.map(([alarms, caught]) => [x(alarms), y(caught)]))),
      bottomAxis(x, 90, 270, 160), words(180, 192, "share of false alarms"),
      fill(words(-84, 52, "share caught"), { transform: "rotate(-90)" }, [])),
    aside("The pairs share runs, so this describes them and is no test."));
}

const actionsViews = () => data.actions.map((view, place) =>
  section(`actions-${place}`, `Actions: ${view.tracker}`,
    html("div", { class: "cards" }, sharesCard(view), matrixCard(view), separationCard(view))));
