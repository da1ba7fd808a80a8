// Finds nodes by id or by a shown property.

const MOST_MATCHES = 8;
const searched = [columns.id, ...shownColumns].map((column) => column.map(simplified));

// The very text first, then whole values in any case, then beginnings, then parts.
function matchesOf(text) {
  const wanted = simplified(text.trim());
  const tiers = [[], [], [], []];
  for (const column of wanted ? searched : []) {
    column.forEach((value, node) => {
      const place = value.indexOf(wanted);
      if (place < 0) return;
      const tier = tiers[columns.id[node] === text ? 0 : value === wanted ? 1 : place === 0 ? 2 : 3];
      if (tier.length < MOST_MATCHES) tier.push(node);
    });
  }
  return [...new Set(tiers.flat())].slice(0, MOST_MATCHES);
}

class Search extends Component {
  state = { text: "", matches: [], active: 0, open: false };

  type = ({ target: { value } }) => this.setState({ text: value, matches: matchesOf(value), active: 0, open: value !== "" });

  go(node) {
    this.setState({ text: "", matches: [], open: false });
    location.hash = `node=${node}`;
  }

  press = (event) => {
    const { matches, active } = this.state;
    const step = { ArrowDown: 1, ArrowUp: matches.length - 1 }[event.key];
    if (event.key === "Escape") this.setState({ open: false });
    if (!matches.length) return;
    if (event.key === "Enter") this.go(matches[active]);
    if (step === undefined) return;
    event.preventDefault();
    this.setState({ active: (active + step) % matches.length, open: true });
  };

  render(_, { text, matches, active, open }) {
    const hint = `Find a node by ${["id", ...data.shown].join(" or ")}`;
    const absent = data.held < data.total && !matches.some((node) => columns.id[node] === text.trim());
    return html`
      <input type="search" role="combobox" placeholder=${hint} aria-label=${hint} aria-controls="matches" aria-expanded=${open}
        aria-activedescendant=${open && matches.length ? `match-${active}` : null} autocomplete="off" autocapitalize="off" spellcheck=${false}
        value=${text} onInput=${this.type} onKeyDown=${this.press} onBlur=${() => this.setState({ open: false })} />
      <div class="matches" hidden=${!open} onMouseDown=${(event) => event.preventDefault()}>
        <ul id="matches" role="listbox">
          ${matches.map((node, place) => html`<li id="match-${place}" role="option" aria-selected=${place === active} onClick=${() => this.go(node)}>
            <${Badge} group=${groupOf(node)} /> <b>${columns.id[node]}</b> ${shownOf(node)}
          </li>`)}
        </ul>
        ${absent
          ? html`<${Query} title="That id isn't among the ${grouped(data.held)} in this file. Ask for it with:" text=${explainCommand(text.trim())} />`
          : !matches.length && html`<p role="status">No node matches.</p>`}
      </div>`;
  }
}
