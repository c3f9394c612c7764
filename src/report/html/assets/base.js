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

/** The chosen run, as its place among the flagged ones. */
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
  },
};

/** The value that a place from 0 to 9,999 on a scale stands for. */
const unplace = ([low, high], place) => low * (1 - place / 9999) + high * (place / 9999);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.round(share * (values.length - 1))];
const extent = (values) =>
  values.reduce(([low, high], value) => [Math.min(low, value), Math.max(high, value)], [Infinity, -Infinity]);
const clipped = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
const percent = (share) => `${Number((100 * share).toPrecision(2))}%`;
