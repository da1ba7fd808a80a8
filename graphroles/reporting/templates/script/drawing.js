// A node amid its neighbours. Those that send to it come first, on the left.

const [RING, CENTRE, DOT, WHISKER, MOST_WHISKERS] = [74, 10, 6.5, 22, 7];

function neighboursOf(node) {
  const found = new Map();
  for (const { other, leaves } of dealingsOf(node)) {
    found.set(other, { other, ...found.get(other), [leaves ? "receives" : "sends"]: true });
  }
  const side = (each) => Boolean(each.receives) - Boolean(each.sends);
  return [...found.values()].sort((a, b) => side(a) - side(b) || columns.group[a.other] - columns.group[b.other]);
}

const at = (radius, angle) => [radius * Math.cos(angle), radius * Math.sin(angle)];
const line = (from, to) => `M${from}L${to}`;

function Dot({ node, place: [cx, cy], r }) {
  return html`<a href="#node=${node}" tabindex="-1">
    <circle cx=${cx} cy=${cy} r=${r} fill=${colourOf(node)}><title>${described(node)}</title></circle>
  </a>`;
}

function Spoke({ other, sends, receives, angle, whiskers, spread }) {
  const [inner, outer] = [at(CENTRE + 2, angle), at(RING - DOT - 1, angle)];
  const tips = range(whiskers).map((step) => at(RING + WHISKER, angle + ((step + 0.5) / whiskers - 0.5) * spread));
  const kind = data.directed ? "spoke directed" : "spoke";
  return html`
    <path class="onward" d=${tips.map((tip) => line(at(RING, angle), tip)).join("")} />
    ${sends && html`<path class=${kind} d=${line(outer, inner)} />`}
    ${receives && html`<path class=${kind} d=${line(inner, outer)} />`}
    <${Dot} node=${other} place=${at(RING, angle)} r=${DOT} />`;
}

function Drawing({ node }) {
  const around = neighboursOf(node);
  const sector = (2 * Math.PI) / around.length;
  const first = Math.PI - (sector * Math.max(around.filter((each) => each.sends).length - 1, 0)) / 2;
  const angles = new Map(around.map(({ other }, step) => [other, first + step * sector]));
  const among = [...angles.keys()].flatMap((one) => dealingsOf(one).map(({ other }) => [one, other])).filter(([, other]) => angles.has(other));
  const chord = (pair) => line(...pair.toSorted().map((end) => at(RING, angles.get(end))));
  const drawnLinks = (one) => new Set([one, ...among.filter((pair) => pair.includes(one)).flat()]).size;
  const degree = columns.degree[node];
  return html`<figure class="drawing">
    <svg viewBox="-100 -100 200 200" role="img" aria-label="${columns.id[node]} and its neighbours">
      <path class="among" d=${[...new Set(among.map(chord))].join("")} />
      ${around.map((each) => {
        const whiskers = Math.min(Math.max(columns.degree[each.other] - drawnLinks(each.other), 0), MOST_WHISKERS);
        return html`<${Spoke} ...${each} angle=${angles.get(each.other)} whiskers=${whiskers} spread=${Math.min(0.7 * sector, 0.5)} />`;
      })}
      <${Dot} node=${node} place=${[0, 0]} r=${CENTRE} />
    </svg>
    <figcaption>
      <${NodeLink} node=${node} /><br />
      ${degree < 0 ? "some of its neighbours" : (around.length < degree ? `${around.length} of ` : "") + counted(degree, "neighbour")}
      ${around.some(({ other }) => columns.degree[other] < 0) && ", whose other links weren't all read"}
    </figcaption>
  </figure>`;
}
