package agent

import (
	"slices"
	"sort"
	"strings"
)

// maxContextLines is the size of the largest row or item that a search shows whole.
const maxContextLines = 40

// line is one line of a snapshot, with its place in the tree.
type line struct {
	// text ends with a line break, and body is text without that, its indent or a final colon.
	text, body string
	// parent is -1 at the top, and end is the index after the last descendant.
	parent, end int
}

func parseLines(snapshot string) []line {
	var lines []line
	var open []int
	for text := range strings.Lines(snapshot) {
		body := strings.TrimLeft(text, " ")
		depth := min((len(text)-len(body))/2, len(open))
		parent := -1
		if open = append(open[:depth], len(lines)); depth > 0 {
			parent = open[depth-1]
		}
		lines = append(lines, line{text: text, body: strings.TrimRight(body, ":\n"), parent: parent, end: len(lines) + 1})
	}
	for _, child := range slices.Backward(lines) {
		if child.parent >= 0 {
			lines[child.parent].end = max(lines[child.parent].end, child.end)
		}
	}
	return lines
}

func (l line) role() string {
	role, _, _ := strings.Cut(strings.TrimLeft(l.body, "- '"), " ")
	return role
}

func (l line) ref() string {
	if l.role() == "text:" {
		return ""
	}
	_, after, _ := strings.Cut(l.body, " [ref=")
	ref, _, _ := strings.Cut(after, "]")
	return ref
}

// search keeps the lines that hold some text, the row or item that each is in, and their ancestors.
func search(snapshot, text string) string {
	wanted := strings.ToLower(strings.Join(strings.Fields(text), " "))
	unquoted := strings.NewReplacer(`\"`, `"`, `\\`, `\`, "''", "'")
	lines := parseLines(snapshot)
	keep := make([]bool, len(lines))
	for i, l := range lines {
		if body := strings.ToLower(l.body); !strings.Contains(body, wanted) && !strings.Contains(unquoted.Replace(body), wanted) {
			continue
		}
		first, end := surroundings(lines, i)
		for above := lines[first].parent; above >= 0 && !keep[above]; above = lines[above].parent {
			keep[above] = true
		}
		for j := first; j < end; j++ {
			keep[j] = true
		}
	}
	var found strings.Builder
	for i, l := range lines {
		if keep[i] {
			found.WriteString(l.text)
		}
	}
	return found.String()
}

// surroundings returns the lines that belong with a match, such as the buttons in its row.
func surroundings(lines []line, match int) (first, end int) {
	small := func(i int) bool { return i >= 0 && lines[i].end-i <= maxContextLines }
	for i := match; small(i); i = lines[i].parent {
		if role := lines[i].role(); role == "row" || role == "listitem" || role == "article" {
			return i, lines[i].end
		}
	}
	if small(match) {
		return match, lines[match].end
	}
	return match, match + 1
}

// changes lists the lines that were added, changed, moved and removed between two snapshots.
func changes(before, after string) string {
	old, current := parseLines(before), parseLines(after)
	unmatched := map[string][]int{}
	for i := range old {
		key := identityOf(old, i)
		unmatched[key] = append(unmatched[key], i)
	}
	// origins holds the index that each current line had before, or -1.
	origins := make([]int, len(current))
	kept := make([]bool, len(old))
	for i := range current {
		origins[i] = -1
		if key := identityOf(current, i); len(unmatched[key]) > 0 {
			origins[i], unmatched[key] = unmatched[key][0], unmatched[key][1:]
			kept[origins[i]] = true
		}
	}
	groups := map[string][]string{}
	inOrder := longestRise(origins)
	for i, l := range current {
		switch origin := origins[i]; {
		case origin < 0:
			groups["added"] = append(groups["added"], l.body)
		case old[origin].body != l.body:
			groups["changed"] = append(groups["changed"], l.body)
		case !inOrder[i] || parentRef(old, origin) != parentRef(current, i):
			groups["moved"] = append(groups["moved"], l.body)
		}
	}
	for i, l := range old {
		if !kept[i] {
			groups["removed"] = append(groups["removed"], l.body)
		}
	}
	var text strings.Builder
	for _, name := range []string{"added", "changed", "moved", "removed"} {
		if bodies := groups[name]; bodies != nil {
			text.WriteString("- " + name + ":\n  " + strings.Join(bodies, "\n  ") + "\n")
		}
	}
	return text.String()
}

// identityOf is what makes a line the same in two snapshots: its ref, or its words and its parent.
func identityOf(lines []line, i int) string {
	if ref := lines[i].ref(); ref != "" {
		return ref
	}
	return parentRef(lines, i) + lines[i].body
}

func parentRef(lines []line, i int) string {
	if lines[i].parent < 0 {
		return ""
	}
	return lines[lines[i].parent].ref()
}

// longestRise marks a longest increasing subsequence of the values that are not negative.
func longestRise(values []int) []bool {
	var tails []int
	previous := make([]int, len(values))
	for i, value := range values {
		if value < 0 {
			continue
		}
		length := sort.Search(len(tails), func(n int) bool { return values[tails[n]] > value })
		if previous[i] = -1; length > 0 {
			previous[i] = tails[length-1]
		}
		if length == len(tails) {
			tails = append(tails, i)
		}
		tails[length] = i
	}
	marked := make([]bool, len(values))
	if len(tails) > 0 {
		for i := tails[len(tails)-1]; i >= 0; i = previous[i] {
			marked[i] = true
		}
	}
	return marked
}
