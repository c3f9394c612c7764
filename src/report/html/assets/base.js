// The page's data, and making elements. Users' text only ever becomes a text node.
"use strict";

const data = JSON.parse(document.getElementById("data").textContent);
const flagged = data.runs.filter((run) => run.id !== undefined);
/** What the two sides of every plot are called. */
const [OLD, NEW] = data.has_baseline ? ["approved", "new"] : ["unflagged", "flagged"];

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter((child) => child));
  return element;
}

const html = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const section = (id, title, ...children) =>
  html("section", { id }, html("h2", {}, title), ...children);
const card = (title, ...children) =>
  html("figure", {}, html("figcaption", {}, title), ...children);
const aside = (text) => html("p", { class: "aside" }, text);
const quoted = (text) => text.replace(/`([^`]*)`/g, "“$1”");
const bullets = (lines) =>
  lines.length > 0 && html("ul", {}, lines.map((line) => html("li", {}, quoted(line))));

/** Contents that are made when they are first asked for, so that the page opens at once. */
function folded(title, make) {
  const details = html("details", { ontoggle: () => details.children[1] ?? fill(details, {}, [make()]) }, html("summary", {}, title));
  return details;
}

/** The same function, which makes each result once. */
function remembered(make) {
  const made = new Map();
  return (item) => made.get(item) ?? made.set(item, make(item)).get(item);
}

/** A labelled menu, which reports the place of the choice. */
function menu(label, names, first, onchange) {
  const select = html("select", { onchange: () => onchange(select.selectedIndex) },
    names.map((name) => html("option", {}, name)));
  select.selectedIndex = first;
  return html("label", {}, label, select);
}

/** A command with a button that copies it or, if the browser refuses, selects it. */
function command(purpose, text) {
  const code = html("code", {}, text);
  const button = html("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.onclick = async () => {
    getSelection().selectAllChildren(code);
    try {
      await navigator.clipboard.writeText(text);
      button.textContent = "Copied";
    } catch {
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  };
  return html("div", { class: "command" }, html("span", {}, purpose), button, code);
}

/** Each flagged run's name, with as many of its parameters as tell it from the others. */
const runNames = flagged.map((run, place) => {
  let namesakes = flagged.filter((other) => other !== run && other.name === run.name);
  const marks = run.params.flatMap(([name, value]) => {
    const before = namesakes.length;
    namesakes = namesakes.filter((other) => other.params.some((own) => own[0] === name && own[1] === value));
    return namesakes.length < before ? [`${name}=${value}`] : [];
  });
  return [run.name, ...marks, ...(namesakes.length > 0 ? [`no. ${place + 1}`] : [])].join(", ");
});

/** The chosen run, as its place among the flagged ones. The address keeps it, for a reload or a link. */
const choice = {
  run: 0,
  followers: [],
  follow(show) {
    this.followers.push(show);
    show(this.run);
  },
  set(run) {
    this.run = run;
    this.followers.forEach((show) => show(run));
    history.replaceState(null, "", `#${new URLSearchParams({ run: runNames[run] })}`);
  },
};
onhashchange = () => {
  const named = runNames.indexOf(new URLSearchParams(location.hash.slice(1)).get("run"));
  if (named >= 0) choice.set(named);
};
onhashchange();

/** The value that a place from 0 to 9,999 on a scale stands for. */
const unplace = ([low, high], place) => low * (1 - place / 9999) + high * (place / 9999);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.round(share * (values.length - 1))];
const extent = (values) =>
  values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);

/** Names cut to a length, each keeping the place where it parts from the name most like it. */
function clippedApart(names, most) {
  const all = names.map((name) => [...name]);
  const cut = (letters, room) => (letters.length > room ? `${letters.slice(0, room - 1).join("")}…` : letters.join(""));
  const short = all.map((own) => {
    if (own.length <= most) return own.join("");
    const parting = all.reduce((latest, other) => Math.max(latest, own.findIndex((letter, at) => letter !== other[at])), 0);
    if (parting < most - 2) return cut(own, most);
    const head = Math.floor(most / 3);
    const room = most - head - 1;
    return `${own.slice(0, head).join("")}…${cut(own.slice(Math.min(parting - 2, own.length - room)), room)}`;
  });
  const isShared = (place) => short.some((text, other) => text === short[place] && names[other] !== names[place]);
  return short.map((text, place) => (isShared(place) ? `${cut([...text], most - 3)} ${place + 1}` : text));
}

const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;
