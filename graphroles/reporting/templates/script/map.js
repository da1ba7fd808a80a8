// The map. A point stands for its anchor, and for the nodes that are nearest to that.

const crowds = new Int32Array(columns.anchor.length);
for (const point of columns.point) crowds[point]++;
const pointsByGroup = data.groups
  .map((_, group) => range(crowds.length).filter((point) => columns.group[columns.anchor[point]] === group))
  .map((points, group) => ({ group, points }))
  .filter(({ points }) => points.length)
  .sort((a, b) => b.points.length - a.points.length);

// In percent, so that the map fits any box and its points keep their size.
const placeOf = (point) => ({ cx: `${5 + 0.09 * columns.x[point]}%`, cy: `${8 + 0.088 * columns.y[point]}%` });
const distance = (point, x, y) => Math.hypot(columns.x[point] - x, columns.y[point] - y);
const least = (items, cost) => items.reduce((best, item) => (cost(item) < cost(best) ? item : best));
const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

function middleOf(points) {
  const [x, y] = [columns.x, columns.y].map((axis) => median(points.map((point) => axis[point])));
  return least(points, (point) => distance(point, x, y));
}

// The groups whose numbers fit on a map so many pixels wide: the chosen one, then the largest.
function tagsFitting(width, chosen) {
  const tags = [];
  for (const { group, points } of pointsByGroup.toSorted((a, b) => (b.group === chosen) - (a.group === chosen))) {
    const point = middleOf(points);
    const near = (axis, other, pixels) => (Math.abs(axis[point] - axis[other]) * width) / 1000 < pixels;
    if (!tags.some((tag) => near(columns.x, tag.point, 36) && near(columns.y, tag.point, 26))) tags.push({ group, point });
  }
  return tags;
}

class Points extends Component {
  shouldComponentUpdate = () => false;

  render({ scale }) {
    const radius = (point) => scale * Math.min((crowds.length > 300 ? 2.6 : 5) + 0.6 * Math.log2(crowds[point]), 12);
    return pointsByGroup.map(
      ({ group, points }) => html`<g data-role=${group} fill=${data.groups[group].colour}>
        ${points.map((point) => html`<circle ...${placeOf(point)} r=${radius(point) + 2 * scale * (points.length < 10)} data-point=${point} />`)}
      </g>`,
    );
  }
}

const Mark = ({ node }) => isHeld(node) && html`<circle class="mark" ...${placeOf(columns.point[node])} r="9" />`;

const Locator = ({ node }) =>
  html`<svg class="locator" role="img" aria-label="Its place on the map"><${Points} scale=${0.5} /><${Mark} node=${node} /></svg>`;

// A finger seldom hits a point, so the nearest one counts.
function pointNear({ target, currentTarget, clientX, clientY }) {
  if (target.dataset.point) return Number(target.dataset.point);
  const box = currentTarget.getBoundingClientRect();
  const away = (point) => {
    const { cx, cy } = placeOf(point);
    return Math.hypot(box.x + (box.width * parseFloat(cx)) / 100 - clientX, box.y + (box.height * parseFloat(cy)) / 100 - clientY);
  };
  const point = least(range(crowds.length), away);
  return away(point) < 24 ? point : undefined;
}

class NodeMap extends Component {
  state = { zoom: 1 };

  choose = (event) => {
    const point = pointNear(event);
    if (point !== undefined) location.hash = `node=${columns.anchor[point]}`;
  };

  zoomTo(zoom) {
    const [frame, factor] = [this.base.querySelector(".frame"), zoom / this.state.zoom];
    const [x, y] = [frame.clientWidth / 2, frame.clientHeight / 2];
    const corner = [(frame.scrollLeft + x) * factor - x, (frame.scrollTop + y) * factor - y];
    this.setState({ zoom }, () => frame.scrollTo(...corner));
  }

  render({ node, role }, { zoom, pointed }) {
    const tags = tagsFitting(zoom * Math.min(innerWidth, 700), role).map(({ group, point }) => {
      const { cx, cy } = placeOf(point);
      return html`<a class="tag" href="#role=${group}" tabindex="-1" data-role=${group} style=${{ left: cx, top: cy }}><${Badge} group=${data.groups[group]} /></a>`;
    });
    return html`<figure class="map">
      <div class="frame">
        <div style=${{ width: `${100 * zoom}%`, height: `${100 * zoom}%` }}>
          <svg role="img" aria-label="A map of the nodes, whose groups the table beside it lists" onClick=${this.choose}
            onPointerOver=${({ target }) => this.setState({ pointed: target.dataset.point })}>
            <${Points} scale=${1} /><${Mark} node=${node} />
          </svg>
          ${hasRoles && tags}
        </div>
      </div>
      <figcaption>
        <span>${pointed && described(columns.anchor[pointed])}</span>
        <label>Zoom <input type="range" min="1" max="6" value=${zoom} onInput=${({ target }) => this.zoomTo(Number(target.value))} /></label>
      </figcaption>
    </figure>`;
  }
}

function Legend() {
  const sizes = data.groups.map((_, group) => columns.group.subarray(0, data.held).filter((each) => each === group).length);
  return html`<table class="legend">
    <thead><tr><th>Colour</th><th>${data.held < data.total ? "In this file" : "Nodes"}</th></tr></thead>
    <tbody>
      ${data.groups.map((group, place) => html`<tr><td><${Badge} group=${group} /> ${group.name}</td><td>${grouped(sizes[place])}</td></tr>`)}
    </tbody>
  </table>`;
}
