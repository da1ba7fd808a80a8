// All that the file knows of one node, or of one role.

function Verdict({ node }) {
  const known = columns.known?.[node];
  const rank = node < data.ranked && `rank ${grouped(node + 1)}`;
  const [title, ...notes] = hasRoles
    ? ["Outlier score", `0 is the centre of its ${data.noun}, and 1 is far from it`]
    : ["Score", known ? `known as ${known}, and scored as if it weren't` : rank, (!data.hunted && columns.class[node]) && `predicted to be ${columns.class[node]}`];
  return html`
    <p><${GroupLink} node=${node} /></p>
    ${columns.score[node] >= 0 && html`<p class="verdict">${title} <b>${scoreOf(node).toFixed(3)}</b> <small>${notes.filter(Boolean).join("; ")}</small></p>`}
    ${reasonsOf(node).length > 0 && html`<h3>${hasRoles ? `Unlike the rest of its ${data.noun}` : "Reasons"}</h3><${Reasons} node=${node} />`}`;
}

function Unusual({ node }) {
  const found = unusualOf(node);
  return html`
    <h3>Unusual for its kind of node</h3>
    ${found.length
      ? html`<table class="unusual">
          <thead><tr><th>This node</th><th>Median</th><th>Percentile</th></tr></thead>
          <tbody>${found.map(({ said, usual, percentile }) => html`<tr><td>${said}</td><td>${usual}</td><td>${percentile.toFixed(1)}</td></tr>`)}</tbody>
        </table>
        <p class="terms">Its kind is all nodes with its label. The median is theirs, and the percentile says how many in 100 of them lie lower. Equal ones count half.</p>`
      : html`<p>No measure is in the top or bottom tenth.</p>`}
    <${Terms} texts=${[...found.map(({ said }) => said), ...reasonsOf(node)]} />`;
}

function Counterparties({ node }) {
  const dealings = dealingsOf(node).sort((a, b) => a.leaves - b.leaves || (b.amount ?? b.count) - (a.amount ?? a.count));
  return html`
    <h3>Neighbours</h3>
    <${Drawing} node=${node} />
    ${dealings.length > 0 && html`<table class="dealings">
      <thead><tr><th>Link</th><th>Node</th><th>Count</th>${amounts && html`<th>Amount</th>`}</tr></thead>
      <tbody>
        ${dealings.map(({ other, type, leaves, count, amount }) => html`<tr>
          <td>${type} ${data.directed ? (leaves ? "to" : "from") : "with"}</td>
          <td><${Badge} group=${groupOf(other)} /> <${NodeLink} node=${other} /></td>
          <td>${grouped(count)}</td>
          ${amounts && html`<td>${grouped(amount)}</td>`}
        </tr>`)}
      </tbody>
    </table>`}`;
}

function LookAlikes({ node }) {
  const twins = columns.twins?.[node];
  return html`
    <h3>Look-alikes${data.held < data.total && " in this file"}</h3>
    ${twins > 0 && html`<p>The method can't tell it from ${counted(twins, "other node")}.</p>`}
    <ol class="alike">
      ${lookAlikesOf(node).map((other) => html`<li><${Badge} group=${groupOf(other)} /> <${NodeLink} node=${other} /> ${!hasRoles && html`<small>${columns.known[other] ? groupOf(other).name : `score ${scoreOf(other).toFixed(3)}`}</small>`}</li>`)}
    </ol>
    <h3>On the map</h3>
    <${Locator} node=${node} />`;
}

function NodePanel({ node }) {
  const measured = isHeld(node) && columns.degree[node] >= 0;
  const scored = columns.score[node] >= 0;
  return html`
    <h2>${columns.id[node]} <small>${data.labelSets[columns.labels[node]]?.join(", ")}</small></h2>
    <dl>${data.shown.map((name, place) => shownColumns[place][node] && html`<div><dt>${name}</dt><dd>${shownColumns[place][node]}</dd></div>`)}</dl>
    <${Verdict} node=${node} />
    ${measured && html`<${Unusual} node=${node} /><${Counterparties} node=${node} />`}
    ${isHeld(node) && html`<${LookAlikes} node=${node} />`}
    ${!scored && html`<p>The run gave this node no values. It only counted as a neighbour of others.</p>`}
    ${scored && data.held < data.total && html`<${Query} title=${measured ? "All about it" : "This file has no measures of it. Ask for them with"} text=${explainCommand(columns.id[node])} />`}
    ${data.queries.slice(0, scored ? undefined : 1).map(([title, rest]) => html`<${Query} title=${title} text=${`${matchOf(node)}\n${rest}`} />`)}
    <p><small><a href="#cypher">More Cypher, and what it needs</a></small></p>`;
}

function RolePanel({ role }) {
  const group = data.groups[role];
  const members = range(data.held).filter((node) => columns.group[node] === role).reverse();
  const rule = { __html: document.getElementById(`role-${role}`).innerHTML };
  return html`
    <h2 class="role"><${Badge} group=${group} /> <span>${group.name}</span></h2>
    <div dangerouslySetInnerHTML=${rule}></div>
    <h3>${members.length < data.sizes[role] ? "The members in this file" : "Members"}, the most typical first</h3>
    <${NodeTable} key=${role} name="${data.noun}-${group.badge}" nodes=${members} fields=${[NODE, SCORE]} first=${20} />`;
}
