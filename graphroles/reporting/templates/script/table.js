// A list of nodes that can be sorted, filtered and saved.

// What a spreadsheet would run gets an apostrophe in front, as in files/formulas.py.
const FORMULA = /^'*(?:[=\t\r]|\s*=|\s*[-+@].*[^\p{L}\p{N}_.])/su;
const csvCell = (value) =>
  typeof value === "number" ? value : `"${(FORMULA.test(value) ? `'${value}` : value).replaceAll('"', '""')}"`;

const RANK = { title: "Rank", value: (node) => node + 1, csv: { rank: (node) => node + 1 }, cell: (node) => grouped(node + 1) };
const NODE = {
  title: "Node",
  value: (node) => columns.id[node],
  csv: {
    id: (node) => columns.id[node],
    ...Object.fromEntries(data.shown.map((name, place) => [`node.${name}`, (node) => shownColumns[place][node]])),
  },
  cell: (node) => html`<${NodeLink} node=${node} />`,
};
const SCORE = {
  title: hasRoles ? "Outlier score" : "Score",
  value: scoreOf,
  csv: { [hasRoles ? "outlier_score" : "score"]: scoreOf },
  cell: (node) => html`${scoreOf(node).toFixed(3)}<${Meter} share=${scoreOf(node)} />`,
};
const ROLE = {
  title: data.noun[0].toUpperCase() + data.noun.slice(1),
  value: (node) => columns.group[node],
  csv: { role: (node) => Number(groupOf(node).badge), role_name: (node) => groupOf(node).name },
  cell: (node) => html`<${GroupLink} node=${node} />`,
};
const CLASS = { title: "Class", value: (node) => columns.class[node], csv: { class: (node) => columns.class[node] }, cell: (node) => columns.class[node] };
const REASONS = {
  title: "Reasons",
  value: (node) => reasonsOf(node).join("; "),
  csv: { reasons: (node) => reasonsOf(node).join("; ") },
  cell: (node) => html`<${Reasons} node=${node} />`,
};

const inOrder = new Intl.Collator("en", { numeric: true }).compare;

class NodeTable extends Component {
  state = { filter: "", sorted: null, descending: false, count: this.props.first };
  getters = this.props.fields.flatMap((field) => Object.entries(field.csv));
  rows = this.props.nodes;

  arrange(change) {
    const { filter, sorted, descending } = { ...this.state, ...change };
    const wanted = simplified(filter.trim());
    if (wanted) this.texts ??= this.props.nodes.map((node) => simplified(this.valuesOf(node).filter((x) => typeof x === "string").join("\n")));
    this.rows = this.props.nodes.filter((_, at) => !wanted || this.texts[at].includes(wanted));
    if (sorted) {
      const keyed = this.rows.map((node) => [sorted.value(node), node]);
      keyed.sort(([a], [b]) => (descending ? -1 : 1) * (typeof a === "number" ? a - b : inOrder(a, b)));
      this.rows = keyed.map(([, node]) => node);
    }
    this.setState({ ...change, count: this.props.first });
  }

  valuesOf = (node) => this.getters.map(([, get]) => get(node));

  save = () => {
    const lines = [this.getters.map(([name]) => name), ...this.rows.map(this.valuesOf)];
    const text = lines.map((cells) => `${cells.map(csvCell).join(",")}\r\n`).join("");
    // The byte order mark tells Excel that this is UTF-8.
    const href = URL.createObjectURL(new Blob(["\ufeff", text], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: `${this.props.name}.csv` }).click();
  };

  heading(field) {
    const { sorted, descending } = this.state;
    const sort = () => this.arrange({ sorted: field, descending: sorted === field && !descending });
    return html`<th aria-sort=${sorted === field ? (descending ? "descending" : "ascending") : "none"}>
      <button type="button" onClick=${sort}>${field.title}</button>
    </th>`;
  }

  render({ fields, name, chosen }, { filter, count }) {
    const rows = this.rows.slice(0, count);
    const kind = (field) => Object.keys(field.csv)[0];
    return html`<div class="list">
      <div class="tools">
        <input type="search" placeholder="Filter this list" aria-label="Filter the ${name}" value=${filter} onInput=${({ target }) => this.arrange({ filter: target.value })} />
        <button type="button" class="save" onClick=${this.save}>Save as CSV</button>
      </div>
      <table>
        <thead><tr>${fields.map((field) => this.heading(field))}</tr></thead>
        <tbody>
          ${rows.map((node) => html`<tr key=${node} data-role=${columns.group[node]} aria-current=${node === chosen}>
            ${fields.map((field) => html`<td data-field=${kind(field)}>${field.cell(node)}</td>`)}
          </tr>`)}
        </tbody>
      </table>
      <p>
        <span role="status">${grouped(rows.length)} of ${counted(this.rows.length, "node")}${filter && ` that match “${filter}”`}</span>
        ${rows.length < this.rows.length && html`<button type="button" class="more" onClick=${() => this.setState({ count: count + 100 })}>Show more</button>`}
      </p>
      ${fields.includes(REASONS) && html`<${Terms} texts=${rows.flatMap(reasonsOf)} />`}
    </div>`;
  }
}
