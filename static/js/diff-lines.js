// The lines of the diff on the page. A comment finds its line by the rule of `place` in diff_comments.py.
const LINES_ABOVE = 3;
const QUOTED_CHARACTERS = 200;

const signOf = (row) => (row.matches(".added") ? "+" : row.matches(".removed") ? "-" : " ");
const quoteOf = (row) => signOf(row) + [...row.querySelector("code").textContent].slice(0, QUOTED_CHARACTERS).join("");
const lineOf = (row) => Number(row.firstElementChild.dataset.line);
const readSame = (one, other) => other !== undefined && (one[0] === "-") === (other[0] === "-") && one.slice(1).trim() === other.slice(1).trim();
const rowsOf = (path) => [...document.querySelectorAll(`.diff-file[data-path="${CSS.escape(path)}"] .diff-row`)];

function linesAbove(row) {
  const lines = [];
  for (let each = row; lines.length < LINES_ABOVE && (each = each.previousElementSibling); ) {
    if (each.matches(".diff-row:not(.removed)")) lines.unshift(quoteOf(each));
  }
  return lines;
}

/** Where a row is. The lines above it are quoted only if another row reads the same. */
export function placeOf(row) {
  const [{ path }, quote] = [row.closest("[data-path]").dataset, quoteOf(row)];
  const hasTwin = rowsOf(path).some((other) => other !== row && readSame(quote, quoteOf(other)));
  return { path, line: Math.max(lineOf(row), 1), quote, above: hasTwin ? linesAbove(row) : [] };
}

export function rowAt({ path, line, quote, above }) {
  if (!quote) return rowsOf(path).findLast((row) => lineOf(row) === line);
  const alike = (row) => linesAbove(row).reverse().filter((text, index) => readSame(text, above.at(-1 - index))).length;
  const ranked = rowsOf(path)
    .filter((row) => readSame(quote, quoteOf(row)))
    .map((row) => ({ row, alike: alike(row), distance: Math.abs(lineOf(row) - line) }));
  return ranked.sort((a, b) => b.alike - a.alike || a.distance - b.distance)[0]?.row;
}

/** A row, and the comments under it. */
export function threadOf(row) {
  const thread = [row];
  while (thread.at(-1).nextElementSibling?.matches(".diff-comment")) thread.push(thread.at(-1).nextElementSibling);
  return thread;
}
