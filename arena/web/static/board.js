"use strict";
// Draws a position that is a grid or text. felt.js puts it between the seats.

function drawPiece({ colour, face }) {
  return element("span", `piece ${colour}${face ? "" : " disc"}`, face);
}

// `bottom` is the seat whose name stands below the board.
function drawGrid(match, picture, bottom) {
  const { rows, last, winning, look, near_seat: nearSeat, row_names: rowNames, column_names: columnNames } = picture;
  const facing = (items) => ((nearSeat ?? bottom) === bottom ? items : items.reverse());
  const drawCell = (number, row, column) => {
    const piece = match.pieces[number - 1];
    const cell = element("td", "", piece && drawPiece(piece));
    const [isLast, isWinning] = [last, winning].map((cells) => cells.some(([y, x]) => y === row && x === column));
    cell.dataset.cell = [row, column];
    cell.classList.toggle("last", isLast);
    cell.classList.toggle("winning", isWinning);
    cell.classList.toggle("dark", (rows.length - row + column) % 2 === 1);
    const name = `${columnNames[column] ?? `column ${column + 1}`} ${rowNames[row] ?? `row ${row + 1}`}`;
    const marks = `${isLast ? ", the last move" : ""}${isWinning ? ", decides the match" : ""}`;
    cell.setAttribute("aria-label", `${name}: ${piece ? piece.label || piece.colour : "empty"}${marks}`);
    return cell;
  };
  const heading = (name, scope) => Object.assign(element("th", "", name), { scope });
  const lines = rows.map((cells, row) =>
    element("tr", "", heading(rowNames[row], "row"), ...facing(cells.map((number, column) => drawCell(number, row, column)))));
  const foot = element("tr", "", element("th", ""), ...facing(columnNames.map((name) => heading(name, "col"))));
  const grid = element("table", `grid ${look}`, ...facing(lines), foot);
  [...grid.children].forEach((line, index) => line.style.setProperty("--row", index));
  grid.setAttribute("aria-label", "The board");
  grid.style.setProperty("--columns", rows[0].length);
  grid.style.setProperty("--rows", rows.length);
  return grid;
}

function drawBoard(match, { grid, text, status }, bottom) {
  return element(
    "div", "position",
    grid && drawGrid(match, grid, bottom),
    text && element("pre", "", text),
    status && element("div", "status", status),
  );
}
