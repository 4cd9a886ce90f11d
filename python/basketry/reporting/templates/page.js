"use strict";

const FIRST_ROWS = 10;

for (const box of document.querySelectorAll(".table")) {
  const search = box.querySelector("input");
  const body = box.querySelector("tbody");
  const [status, more] = box.querySelector(".more").children;
  const headings = [...box.querySelectorAll("th")];
  const rows = [...body.rows].map((row) => ({
    row,
    items: [...row.querySelectorAll(".item")].map((item) => item.textContent.toLowerCase()),
  }));
  let all = false;
  search.hidden = status.parentElement.hidden = rows.length <= FIRST_ROWS;

  const show = () => {
    const wanted = search.value.trim().toLowerCase();
    let matching = 0;
    for (const { row, items } of rows) {
      const matches = items.some((item) => item.includes(wanted));
      matching += matches;
      row.hidden = !matches || (!all && matching > FIRST_ROWS);
    }
    const shown = all ? matching : Math.min(matching, FIRST_ROWS);
    const which = box.dataset.what + (wanted ? " with such an item" : "");
    status.textContent = matching ? `Showing ${shown} of ${matching} ${which}.` : `No ${which}.`;
    more.hidden = matching <= FIRST_ROWS;
    more.textContent = all ? "Show fewer" : "Show all";
  };

  const sort = (heading, column) => {
    const numeric = heading.classList.contains("number");
    const before = heading.getAttribute("aria-sort");
    const descending = before ? before === "ascending" : numeric;
    const compare = numeric
      ? (a, b) => a.dataset.value - b.dataset.value
      : (a, b) => a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    rows.sort((a, b) => compare(a.row.cells[column], b.row.cells[column]) * (descending ? -1 : 1));
    body.append(...rows.map(({ row }) => row));
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    show();
  };

  headings.forEach((heading, at) => heading.addEventListener("click", () => sort(heading, at)));
  search.addEventListener("input", show);
  more.addEventListener("click", () => {
    all = !all;
    show();
  });
  show();
}
