const collator = new Intl.Collator(undefined, { numeric: true });
const textOf = (cell) => cell.dataset.value ?? cell.textContent;

// Blanks go last in either direction.
function compare(a, b, direction) {
  const [x, y] = [textOf(a), textOf(b)];
  if (!x || !y) return !x - !y;
  return direction * ("value" in a.dataset ? x - y : collator.compare(x, y));
}

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const cell = (row) => row.cells[heading.cellIndex];
  body.append(...[...body.rows].sort((a, b) => compare(cell(a), cell(b), direction)));
}

for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}
