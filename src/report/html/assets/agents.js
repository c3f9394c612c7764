// A flagged run's agents, played beside those of a healthy one.

/** A film's frames, each with a map from agent to position. */
const framesOf = ({ frames, scales }) => frames.map(([step, flat]) => {
  const agents = new Map();
  for (let at = 0; at < flat.length; at += 3) {
    agents.set(flat[at], [unplace(scales[0], flat[at + 1]), unplace(scales[1], flat[at + 2])]);
  }
  return { step, agents };
});

/** Each agent's move into a frame. A leap over half the world is taken for a wrap round its edge. */
function movesInto(frames, index, world) {
  const isShort = (from, to) => [0, 1].every((own) => Math.abs(to[own] - from[own]) <= (world[own][1] - world[own][0]) / 2);
  return [...frames[index].agents].flatMap(([agent, to]) => {
    const from = frames[index - 1]?.agents.get(agent);
    return from && isShort(from, to) && (from[0] !== to[0] || from[1] !== to[1]) ? [[from, to]] : [];
  });
}

/** How often the agents moved in each direction, over the whole run. */
function compass(moves, style) {
  const [sectors, radius] = [Array(12).fill(0), 34];
  const turn = (2 * Math.PI) / sectors.length;
  for (const [from, to] of moves) {
    sectors[(Math.round(Math.atan2(to[1] - from[1], to[0] - from[0]) / turn) + 12) % 12] += 1;
  }
  const tip = (sector, size) => [40 + size * Math.cos(sector * turn), 40 - size * Math.sin(sector * turn)];
  const wedges = sectors.map((count, sector) => {
    const size = radius * Math.sqrt(count / Math.max(1, ...sectors));
    return count ? `${through([[40, 40], tip(sector - 0.5, size), tip(sector + 0.5, size)])}z` : "";
  });
  const share = (own, sign) => percent(moves.filter(([from, to]) => Math.sign(to[own] - from[own]) === sign).length / moves.length);
  return html("div", { class: "compass" },
    plot(80, 80, "The directions of the moves", shape("grid", "M40 2v76M2 40h76"), shape(`${style}-bar`, wedges.join(""))),
    html("p", {}, moves.length === 0 ? "No agent moves between frames." : ["All moves in this one run", html("br", {}),
      html("b", {}, `↑ ${share(1, 1)}  ↓ ${share(1, -1)}  ← ${share(0, -1)}  → ${share(0, 1)}`)]));
}

function stage(film, title, style, world) {
  const frames = framesOf(film);
  const moves = frames.map((_, index) => movesInto(frames, index, world));
  const y = axis(world[1], 272, 18, { margin: 0.02 });
  const left = roomFor(y);
  const x = axis(world[0], left, 326, { margin: 0.02 });
  const pixel = ([a, b]) => [x(a), y(b)];
  const [trails, heads] = [shape(`trail ${style}`, ""), shape(`${style}-head`, "")];
  const [axes, note] = [clippedApart(data.scene.axes, 30), words(326, 11, "", "end")];
  const show = (step) => {
    const index = Math.max(0, frames.findLastIndex((frame) => frame.step <= step));
    const recent = moves.slice(Math.max(0, index - 5), index + 1).flat();
    trails.setAttribute("d", recent.map((move) => through(move.map(pixel))).join(""));
    const origins = new Map(moves[index].map(([from, to]) => [to, from]));
    heads.setAttribute("d", [...frames[index].agents.values()].map((position) => {
      const [to, from] = [position, origins.get(position)].map((own) => own && pixel(own));
      if (!from) return `M${pair(to)}m-2-2h4v4h-4z`;
      const angle = Math.atan2(to[1] - from[1], to[0] - from[0]);
      return `${through([0, 2.5, -2.5].map((off) => [to[0] + 5 * Math.cos(angle + off), to[1] + 5 * Math.sin(angle + off)]))}z`;
    }).join(""));
    const shown = frames[index].agents.size;
    note.textContent = `${shown}${film.population > shown ? ` of up to ${film.population}` : ""} agents, step ${frames[index].step}`;
  };
  const figure = card(html("b", { class: `${style}-text` }, title),
    plot(340, 306, `The agents of ${title}`, leftAxis(y, left, 326), box("frame", left, 18, 326 - left, 254),
      bottomAxis(x, left, 326, 272), words(2, 11, axes[1], "start"), words(183, 303, axes[0]), note, trails, heads),
    compass(moves.flat(), style));
  return { figure, show };
}

/** What stands in for the film of a listed run that has none. */
function unfilmed(place) {
  const filmed = flagged.filter((run) => run.film !== null).length;
  const { replay } = flagged[place];
  return fill(card(html("b", {}, `Not filmed: ${runNames[place]}`),
    aside(`The page holds films of ${filmed} of the listed runs.${replay ? " A replay of this one writes a page that plays it." : ""}`),
    replay && command("Replay", replay)), { class: "is-chosen" }, []);
}

function agentsView() {
  if (!data.scene) return null;
  const { reference, films, is_approved: isApproved } = data.scene;
  const all = [reference, ...films].filter((film) => film);
  const world = [0, 1].map((own) => extent(all.flatMap((film) => film.scales[own])));
  const stageOf = remembered((place) => {
    const run = flagged.findIndex((own) => own.film === place);
    const role = place === data.twin_film ? "Its new twin" : data.has_baseline ? "New" : "Run";
    return stage(films[place], `${role}: ${runNames[run] ?? data.reference_name ?? "the first"}`, "new", world);
  });
  const fixed = reference ? [stage(reference, `${isApproved ? "Approved" : "Unflagged"}: ${data.reference_name}`, "old", world)] : [];
  if (data.twin_film !== null) fixed.push(stageOf(data.twin_film));
  let stages = fixed;
  const steps = [...new Set(all.flatMap((film) => film.frames.map(([step]) => step)))].sort((a, b) => a - b);

  const readout = html("output", {});
  const slider = html("input", { type: "range", min: 0, max: steps.length - 1, "aria-label": "Step" });
  const seek = (place) => {
    slider.value = place;
    readout.textContent = `step ${steps[place]}`;
    slider.setAttribute("aria-valuetext", readout.textContent);
    stages.forEach(({ show }) => show(steps[place]));
  };
  let timer = null;
  const play = (isOn) => {
    clearInterval(timer);
    timer = isOn ? setInterval(() => seek((slider.valueAsNumber + 1) % steps.length), 120) : null;
    button.textContent = isOn ? "Pause" : "Play";
  };
  const button = html("button", { type: "button", onclick: () => play(timer === null) }, "Play");
  slider.oninput = () => (play(false), seek(slider.valueAsNumber));
  const cards = html("div", { class: "cards" });
  slider.value = Math.floor(steps.length / 2);
  choice.follow((place) => {
    const run = flagged[place];
    stages = [...new Set(run?.film == null ? fixed : [...fixed, stageOf(run.film)])];
    stages.forEach(({ figure }) => figure.classList.toggle("is-chosen", run?.film != null && figure === stageOf(run.film).figure));
    cards.replaceChildren(...stages.map(({ figure }) => figure), ...(run?.film === null ? [unfilmed(place)] : []));
    seek(slider.valueAsNumber);
  });
  return section("agents", "Agents", html("div", { class: "controls" }, button, slider, readout), cards);
}
