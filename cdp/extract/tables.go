package extract

import (
	"slices"
	"strconv"

	"github.com/JohannesKaufmann/dom"
	"golang.org/x/net/html"
)

// maxSpan is the most that browsers honour.
const maxSpan = 65_534

// prepareTable keeps a table's Markdown in proportion to it. The converter fills
// in the whole grid, however far cells say that they span.
func prepareTable(table *html.Node) {
	var rows [][]*html.Node
	for _, row := range childrenNamed(childrenNamed([]*html.Node{table}, "thead", "tbody", "tfoot"), "tr") {
		rows = append(rows, childrenNamed([]*html.Node{row}, "th", "td"))
	}
	cells := slices.Concat(rows...)
	room := 100 + 20*len(cells)
	if gridSize(rows) > room {
		for _, cell := range cells {
			cell.Attr = nil
		}
	}
	if gridSize(rows) > room {
		table.Attr = []html.Attribute{{Key: "role", Val: "presentation"}}
	}
}

// gridSize returns how many places a table has, empty ones included.
func gridSize(rows [][]*html.Node) int {
	height, widest, width := len(rows), 0, 0
	freedAt := map[int]int{}
	for y, cells := range rows {
		width -= freedAt[y]
		for _, cell := range cells {
			across, end := span(cell, "colspan"), y+span(cell, "rowspan")
			width, height = width+across, max(height, end)
			freedAt[end] += across
		}
		widest = max(widest, width)
	}
	return height * widest
}

func span(cell *html.Node, attribute string) int {
	given, _ := strconv.Atoi(dom.GetAttributeOr(cell, attribute, "1"))
	return min(max(1, given), maxSpan)
}

func childrenNamed(parents []*html.Node, names ...string) (children []*html.Node) {
	for _, parent := range parents {
		for child := range parent.ChildNodes() {
			if slices.Contains(names, dom.NodeName(child)) {
				children = append(children, child)
			}
		}
	}
	return children
}
