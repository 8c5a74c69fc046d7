package shell

import (
	"regexp"
	"strings"
)

// jobLine is a line of bash's job table: the job's number and its command.
var jobLine = regexp.MustCompile(`(?m)^(\[\d+\])[+ -] +\S+ +(.+?)(?: &)?(?:  \(wd: .*\))?\r$`)

// noticesOf matches what bash prints when a job in its table ends, which it does
// in the midst of whatever command is running. It is nil if there is no such job.
func noticesOf(table []byte) *regexp.Regexp {
	var notices []string
	for _, job := range jobLine.FindAllStringSubmatch(strings.ToValidUTF8(string(table), ""), -1) {
		notices = append(notices, regexp.QuoteMeta(job[1])+`[+ -]  [^\r\n]{1,60}`+regexp.QuoteMeta(job[2]))
	}
	if notices == nil {
		return nil
	}
	return regexp.MustCompile(`(?:` + strings.Join(notices, "|") + `)(?:  \(wd: .*\)\r\n\(wd now: .*\))?\r\n`)
}
