// The nodes, as columns.py packs them. A node is its row.

const data = JSON.parse(document.getElementById("data").textContent);
const hasRoles = data.sizes.length > 0;

function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")));
}

async function unpacked({ texts, planes }) {
  const words = texts && (await inflated(texts).json());
  if (!planes) return words;
  const bytes = new Uint8Array(await inflated(planes).arrayBuffer());
  const count = bytes.length / 4;
  const numbers = new Int32Array(count).map(
    (_, at) => bytes[at] | (bytes[count + at] << 8) | (bytes[2 * count + at] << 16) | (bytes[3 * count + at] << 24),
  );
  return words ? Array.from(numbers, (code) => words[code]) : numbers;
}

const columns = Object.fromEntries(
  await Promise.all(Object.entries(data.columns).map(async ([name, packed]) => [name, await unpacked(packed)])),
);
const amounts = columns.amount && new Float32Array(columns.amount.buffer);
const shownColumns = data.shown.map((_, place) => columns[`shown${place}`]);
const firstDealings = [0];
for (const count of columns.dealings) firstDealings.push(firstDealings.at(-1) + count);

const range = (count, start = 0) => Array.from({ length: count }, (_, step) => start + step);
const cellsOf = (name, node, width = data.widths[name]) => [...columns[name].slice(node * width, (node + 1) * width)];

const isHeld = (node) => node < data.held;
const shownOf = (node) => shownColumns.map((column) => column[node]).filter(Boolean).join(" · ");
const groupOf = (node) => data.groups[columns.group[node]];
const scoreOf = (node) => columns.score[node] / data.scoreSteps;
const reasonsOf = (node) => cellsOf("reasons", node).filter(Boolean);
const lookAlikesOf = (node) => cellsOf("alike", node).filter((other) => other >= 0);

function unusualOf(node) {
  const [usual, tenths] = ["usual", "percentile"].map((name) => cellsOf(name, node, data.widths.said));
  return cellsOf("said", node)
    .map((said, at) => ({ said, usual: usual[at], percentile: tenths[at] / 10 }))
    .filter(({ said }) => said);
}

function dealingsOf(node) {
  return range(columns.dealings[node], firstDealings[node]).map((at) => ({
    other: columns.other[at],
    type: data.types[columns.side[at] >> 1] ?? "",
    leaves: columns.side[at] % 2 === 1,
    count: columns.count[at],
    amount: amounts?.[at],
  }));
}

// JSON writes text as Cypher does. The clause has opened the quotation already.
function matchOf(node) {
  const [clause, key] = [columns.match[node], (columns.key ?? columns.id)[node]];
  return clause + (clause.endsWith('"') ? JSON.stringify(key).slice(1) : key);
}

function explainCommand(id) {
  const [before, after] = data.explain;
  if (data.explainsInPython) return before + JSON.stringify(id) + after;
  const word = /^[\w.:@/-]+$/.test(id) ? id : `'${id.replaceAll("'", `'"'"'`)}'`;
  return before + (id.startsWith("-") ? "-- " : "") + word + after;
}
