// Puts the parts on the page. The address says what the panel shows, so Back and links work.

const byId = (id) => document.getElementById(id);
const panel = byId("panel");
const highlight = document.head.appendChild(document.createElement("style"));
const ranked = range(hasRoles ? columns.reasons.length / data.widths.reasons : data.ranked);
let chosenRole, opener;

function Ranked({ node }) {
  if (!ranked.length) return html`<p>There are none.</p>`;
  const fields = hasRoles ? [NODE, SCORE, ROLE, REASONS] : [RANK, NODE, SCORE, ...(data.hunted ? [] : [CLASS]), REASONS];
  return html`<${NodeTable} name=${hasRoles ? "outliers" : "worklist"} nodes=${ranked} fields=${fields} first=${hasRoles ? 12 : 15} chosen=${node} />`;
}

function clearRole() {
  chosenRole = undefined;
  if (location.hash.startsWith("#role=")) location.hash = "closed";
  else show();
}

function show() {
  const [, kind, number] = location.hash.match(/^#(node|role)=(\d+)$/) ?? [];
  const node = kind === "node" && number < columns.id.length ? Number(number) : undefined;
  const role = kind === "role" && number < data.sizes.length ? Number(number) : undefined;
  const open = node !== undefined || role !== undefined;
  chosenRole = role ?? chosenRole;
  highlight.textContent = chosenRole === undefined ? "" : `@media screen { main [data-role]:not([data-role~="${chosenRole}"]) { opacity: 0.3; } }`;

  const clear = chosenRole !== undefined && html`<button type="button" class="clear" onClick=${clearRole}><${Badge} group=${data.groups[chosenRole]} /> Show all</button>`;
  render(html`<${Search} />${clear}`, byId("search"));
  render(html`<${Ranked} node=${node} />`, byId("ranked"));
  render(html`<${NodeMap} node=${node} role=${chosenRole} />`, byId("map"));
  const details = node !== undefined ? html`<${NodePanel} node=${node} />` : html`<${RolePanel} role=${role} />`;
  render(open && html`<a class="close" href="#closed" aria-label="Close" title="Close">✕</a>${details}`, panel);

  const wasOpen = !panel.hidden;
  if (open && !wasOpen) opener = document.activeElement;
  panel.hidden = !open;
  if (open) {
    panel.scrollTop = 0;
    panel.focus({ preventScroll: true });
  } else if (wasOpen && location.hash === "#closed") {
    opener?.focus({ preventScroll: true });
  }
}

async function copy(button) {
  const text = button.nextElementSibling;
  getSelection().selectAllChildren(text);
  const copied = navigator.clipboard?.writeText(text.textContent) ?? Promise.reject();
  button.textContent = await copied.then(() => "Copied", () => "Selected");
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

addEventListener("hashchange", show);
addEventListener("click", ({ target }) => target.matches("[data-copy]") && copy(target));
addEventListener("keydown", (event) => {
  const typing = event.target.matches("input");
  if (event.key === "Escape" && !typing && !panel.hidden) location.hash = "closed";
  if (event.key === "/" && !typing) {
    event.preventDefault();
    byId("search").querySelector("input").focus();
  }
});

for (const frame of document.querySelectorAll("[data-drawn]")) render(html`<${Drawing} node=${Number(frame.dataset.drawn)} />`, frame);
if (!hasRoles) render(html`<${Legend} />`, byId("legend"));
show();
