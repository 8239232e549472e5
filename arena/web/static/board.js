"use strict";
// Draws a position that is a grid or text. felt.js puts it between the seats.

function drawGrid(match, { rows, last, look, row_names: rowNames, column_names: columnNames }) {
  const drawCell = (number, row, column) => {
    const piece = match.pieces[number - 1];
    const cell = element("td", "", piece && element("span", `piece ${piece.colour}${piece.face ? "" : " disc"}`, piece.face));
    const isLast = last.some(([y, x]) => y === row && x === column);
    cell.dataset.cell = [row, column];
    cell.classList.toggle("last", isLast);
    cell.classList.toggle("dark", (rows.length - row + column) % 2 === 1);
    const name = `${columnNames[column] ?? `column ${column + 1}`} ${rowNames[row] ?? `row ${row + 1}`}`;
    cell.setAttribute("aria-label", `${name}: ${piece ? piece.label || piece.colour : "empty"}${isLast ? ", the last move" : ""}`);
    return cell;
  };
  const heading = (name, scope) => Object.assign(element("th", "", name), { scope });
  const lines = rows.map((cells, row) =>
    element("tr", "", heading(rowNames[row], "row"), ...cells.map((number, column) => drawCell(number, row, column))));
  const foot = element("tr", "", element("th", ""), ...columnNames.map((name) => heading(name, "col")));
  const grid = element("table", `grid ${look}`, ...lines, foot);
  grid.setAttribute("aria-label", "The board");
  grid.style.setProperty("--columns", rows[0].length);
  grid.style.setProperty("--rows", rows.length);
  return grid;
}

function drawBoard(match, { grid, text, status }) {
  return element(
    "div", "position",
    grid && drawGrid(match, grid),
    text && element("pre", "", text),
    status && element("div", "status", status),
  );
}
