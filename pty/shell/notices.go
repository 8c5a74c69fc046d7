package shell

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var (
	// jobLine is a line of bash's job table: the job's number and its command.
	jobLine = regexp.MustCompile(`(?m)^(\[\d+\])[+ -] +\S+ +(.+?)(?: &)?(?:  \(wd: .*\))?\r$`)
	// noticeStart is how each line of a notice begins.
	noticeStart = regexp.MustCompile(`\[\d+\][+ -]  |\(wd now: `)
	// Output without any of these is spared the patterns, which are slower than a terminal.
	telltales = []string{"]+  ", "]-  ", "]   ", "(wd now: "}
)

// notices removes what bash prints when a job in its table ends, which it does
// in the midst of whatever command is running. The zero value removes nothing.
type notices struct {
	pattern *regexp.Regexp
	// held may be a notice whose line end is yet to come: a terminal passes that on apart.
	held []byte
}

func noticesOf(table []byte) notices {
	var jobs []string
	for _, job := range jobLine.FindAllStringSubmatch(strings.ToValidUTF8(string(table), ""), -1) {
		jobs = append(jobs, regexp.QuoteMeta(job[1])+`[+ -]  [^\r\n]{1,60}`+regexp.QuoteMeta(job[2]))
	}
	if jobs == nil {
		return notices{}
	}
	return notices{pattern: regexp.MustCompile(`(?:` + strings.Join(jobs, "|") + `)(?:  \(wd: .*\))?\r\n|\(wd now: .*\)\r\n`)}
}

func (n *notices) remove(p []byte) []byte {
	if n.pattern == nil {
		return p
	}
	p, n.held = append(n.held, p...), nil
	if !slices.ContainsFunc(telltales, func(telltale string) bool { return bytes.Contains(p, []byte(telltale)) }) {
		return p
	}
	lastLine := max(bytes.LastIndexByte(p, '\n')+1, len(p)-heldLimit)
	if start := noticeStart.FindIndex(p[lastLine:]); start != nil {
		p, n.held = p[:lastLine+start[0]], bytes.Clone(p[lastLine+start[0]:])
	}
	return n.pattern.ReplaceAll(p, nil)
}
