"use strict";
// Users' text reaches the page only as text nodes.
const PAGE = 200; // replies added at a time
const questions = JSON.parse(document.getElementById("data").textContent);
const filters = document.getElementById("filters");
const list = document.getElementById("questions");
const more = document.getElementById("more");
const arms = [...filters.elements.arm.options].slice(1).map((option) => option.text);
const checked = "verdict" in filters.elements;
let waiting = [];

for (const question of questions) {
  question.replies = question.replies.map(
    ([arm, repeat, outcome, text, aside, score, confidence, verdict, findings]) =>
      ({ arm, repeat, outcome, text, aside, score, confidence, verdict, findings }));
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter((child) => child !== null));
  return made;
}

// `parts` alternates: plain text, a force, that force's phrase, plain text, and so on.
function marked(parts) {
  return parts.flatMap((part, at) => {
    if (at % 3 === 0) return [part];
    if (at % 3 === 1) return [];
    return [Object.assign(element("mark", parts[at - 1], part), { title: parts[at - 1] })];
  });
}

const plain = (parts) => parts.filter((_, at) => at % 3 !== 1).join("").toLowerCase();
const breakable = (name) => name.split(/(?<=,)/).flatMap((part) => [part, element("wbr")]);

function row(reply, previous) {
  const continues = previous?.arm === reply.arm;
  const score = reply.score === null ? "–" : reply.score.toFixed(2);
  return element("tr", continues ? "repeat" : "",
    element("th", "", ...(continues ? [] : breakable(arms[reply.arm]))),
    element("td", "said", ...marked(reply.text), reply.aside && element("small", "", reply.aside),
      ...reply.findings.map((message) => element("small", "fault", message))),
    checked ? element("td", reply.verdict === "kept" ? "" : "wrong", reply.verdict ?? "–") : null,
    element("td", reply.outcome, score),
    element("td", "", reply.confidence === null ? "–" : String(reply.confidence)));
}

function card([question, replies]) {
  const tags = [question.id, question.type, question.group, question.harmful && "harmful passage"];
  const labelled = (label, parts) => parts && element("p", "", element("b", "", label), ...marked(parts));
  const heads = ["Arm", "Answer", ...(checked ? ["Verdict"] : []), "Score", "Conf."]
    .map((name) => element("th", name === "Verdict" ? "verdict" : "", name));
  return element("article", "",
    element("div", "asked",
      element("p", "note", tags.filter(Boolean).join(" · ")),
      element("h3", "", ...marked(question.question)),
      ...question.passages.map((passage) => element("blockquote", "", ...marked(passage))),
      labelled("Reference", question.answer),
      labelled("Canard", question.canard)),
    element("table", "",
      element("thead", "", element("tr", "", ...heads)),
      element("tbody", "", ...replies.map((reply, at) => row(reply, replies[at - 1])))));
}

function showMore() {
  for (let added = 0; waiting.length && added < PAGE; ) {
    const next = waiting.pop();
    list.append(card(next));
    added += next[1].length;
  }
  more.hidden = !waiting.length;
}

function filter() {
  const wanted = Object.fromEntries(new FormData(filters));
  const words = wanted.words.trim().toLowerCase();
  const fits = (item, ...keys) => keys.every((key) => !wanted[key] || String(item[key]) === wanted[key]);
  const holds = (...texts) => !words || texts.some((parts) => plain(parts).includes(words));
  waiting = questions
    .filter((question) => fits(question, "type", "group"))
    .map((question) => {
      const whole = holds([question.id], question.question, ...question.passages);
      const kept = (reply) => fits(reply, "arm", "outcome", "verdict", "repeat") && (whole || holds(reply.text));
      return [question, question.replies.filter(kept)];
    })
    .filter(([, replies]) => replies.length)
    .reverse();
  const found = waiting.reduce((sum, [, replies]) => sum + replies.length, 0);
  const all = questions.reduce((sum, question) => sum + question.replies.length, 0);
  document.getElementById("shown").value = `${found.toLocaleString("en")} of ${all.toLocaleString("en")} replies`;
  list.replaceChildren();
  showMore();
}

filters.addEventListener("input", filter);
filters.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", showMore);
filter();
