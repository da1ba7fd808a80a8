// Small pieces that the other files share. Preact writes every value as text, never as markup.

const { Component, render } = preact;
const html = htm.bind(preact.h);

const grouped = (number) => number.toLocaleString("en", { maximumSignificantDigits: Number.isInteger(number) ? 21 : 7 });
const counted = (count, word) => `${grouped(count)} ${word}${count === 1 ? "" : "s"}`;
const colourOf = (node) => groupOf(node)?.colour ?? "#b4b8bf";
const simplified = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const described = (node) => [columns.id[node], shownOf(node), groupOf(node)?.name].filter(Boolean).join(" · ");

const Badge = ({ group }) => group && html`<span class="badge" style=${{ "--colour": group.colour }}>${group.badge}</span>`;

const NodeLink = ({ node }) =>
  html`<a class="node" href="#node=${node}"><b>${columns.id[node]}</b> <span>${shownOf(node)}</span></a>`;

function GroupLink({ node }) {
  const group = groupOf(node);
  if (!group) return html`<small>${hasRoles ? `no ${data.noun}` : ""}</small>`;
  const content = html`<${Badge} group=${group} /> <span>${group.name}</span>`;
  return hasRoles
    ? html`<a class="role" href="#role=${columns.group[node]}">${content}</a>`
    : html`<span class="role">${content}</span>`;
}

const Meter = ({ share }) => html`<span class="meter" style=${{ "--share": share }}></span>`;

function Reasons({ node }) {
  const parts = reasonsOf(node).map((reason) => reason.split(/(?=\(typical [^(]*$)/));
  if (!parts.length) return hasRoles && html`<small>No single measure stands out.</small>`;
  return html`<ul class="reasons">${parts.map(([own, usual]) => html`<li>${own}<small>${usual}</small></li>`)}</ul>`;
}

const Query = ({ title, text }) =>
  html`<div class="query"><h3>${title}</h3><button type="button" data-copy>Copy</button><pre>${text}</pre></div>`;

function Terms({ texts }) {
  const used = data.terms.filter(([pattern]) => texts.some((text) => text.match(pattern)));
  return html`<ul class="terms">${used.map(([, name, meaning]) => html`<li><b>${name}:</b> ${meaning}</li>`)}</ul>`;
}
