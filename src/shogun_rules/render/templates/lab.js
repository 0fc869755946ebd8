const find = document.getElementById("find");
const onlyReal = document.getElementById("only-real");
const rows = [...document.querySelectorAll("#details tbody tr")];

function filter() {
  const words = find.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const label = row.cells[0].textContent.toLowerCase();
    const unwanted = onlyReal?.checked && !row.classList.contains("real");
    row.hidden = unwanted || !words.every((word) => label.includes(word));
  }
  for (const section of document.querySelectorAll("#details section")) {
    section.hidden = !section.querySelector("tbody tr:not([hidden])");
  }
  document.getElementById("shown").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} rows`;
}

document.getElementById("details").addEventListener("input", filter);
filter();
