"""tabula-py reads a PDF's table in each of its modes, and converts it to a file."""

import sys
from pathlib import Path

import tabula

pdf = sys.argv[1]
for mode in ({"lattice": True}, {"stream": True, "area": [15, 15, 105, 265]}):
    (table,) = tabula.read_pdf(pdf, pages="all", **mode)
    print(table, table.dtypes.to_dict())
print(tabula.read_pdf(pdf, pages=1, output_format="json")[0]["data"][2])
tabula.convert_into(pdf, "stock.csv", pages="all")
print(Path("stock.csv").read_text())
