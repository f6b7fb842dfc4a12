// Every page works without this script. It shows progress in place, and saves a few keystrokes.
"use strict";

const pause = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

// Return the element that `selector` finds at `address`, or null while the server is away.
async function fetched(address, selector) {
  try {
    const response = await fetch(address);
    if ([401, 404].includes(response.status)) location.reload();
    if (!response.ok) return null;
    return new DOMParser().parseFromString(await response.text(), "text/html").querySelector(selector);
  } catch {
    return null;
  }
}

// The server holds each request until the answer has moved on.
async function follow(card) {
  while (card.dataset.stage) {
    const next = await fetched(`/turns/${card.dataset.turn}?after=${card.dataset.stage}`, ".card");
    if (!next) {
      await pause(2);
    } else if (!next.isEqualNode(card)) {
      card.replaceWith(next);
      card = next;
      if (location.hash === `#${card.closest(".turn").id}`) card.closest(".turn").scrollIntoView();
    }
  }
}

// Keep a part of the page up to date while a document is being read.
async function refresh(part) {
  const place = [...part.parentNode.querySelectorAll(":scope > div")].indexOf(part) + 1;
  while (part.hasAttribute("data-refresh")) {
    await pause(1);
    const next = await fetched(location.href, `main > div:nth-of-type(${place})`);
    if (next && !next.isEqualNode(part)) {
      part.replaceWith(next);
      part = next;
    }
  }
}

document.querySelectorAll("[data-stage]").forEach(follow);
document.querySelectorAll("[data-refresh]").forEach(refresh);

document.querySelector("#message")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
    event.preventDefault();
    event.target.form.requestSubmit();
  }
});

// A second tap must not ask the question twice.
document.addEventListener("submit", (event) => {
  if (event.target.dataset.sent > Date.now() - 1500) event.preventDefault();
  event.target.dataset.sent = Date.now();
});

document.querySelector("[data-limit]")?.addEventListener("change", ({ target }) => {
  const size = [...target.files].reduce((sum, file) => sum + file.size, 0);
  const limit = Number(target.dataset.limit);
  target.setCustomValidity(size > limit ? `The limit is ${limit / 1e6} MB at a time.` : "");
});

// A page's picture has no height until it is loaded, so the browser's own jump falls short.
addEventListener("load", () => {
  if (location.hash === "#quote") document.querySelector("#quote")?.scrollIntoView({ block: "center" });
});
