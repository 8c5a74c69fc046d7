package agent

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/internal/web"
)

func TestExcerptsCoverASnapshotExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(rapid.StringMatching(`- [a漢😀 ]{1,20}`), 1, 20).Draw(t, "lines")
		seen := &observation{reading: &reading{shown: strings.Join(lines, "\n") + "\n"}}
		options := web.SnapshotOptions{MaxChars: rapid.IntRange(1, 60).Draw(t, "maxChars")}
		var read []string
		for more := true; more; {
			part, err := seen.excerpt(options)
			require.NoError(t, err)
			require.True(t, utf8.ValidString(part.Text))
			require.LessOrEqual(t, part.Chars, options.MaxChars)
			read, options.Offset, more = append(read, strings.Split(part.Text, "\n")...), part.NextOffset, part.Truncated
		}
		if options.MaxChars >= len("- ")+20 {
			require.Equal(t, lines, read, "lines that fit stay whole")
		}
		require.Equal(t, strings.Join(lines, ""), strings.Join(read, ""))
	})
}

func TestChangesAccountForEveryLine(t *testing.T) {
	write := func(refs []int) string {
		var text strings.Builder
		for _, ref := range refs {
			fmt.Fprintf(&text, "- button [ref=e%d]\n", ref)
		}
		return text.String()
	}
	rapid.Check(t, func(t *rapid.T) {
		refs := rapid.SliceOfDistinct(rapid.IntRange(1, 12), rapid.ID)
		before, after := refs.Draw(t, "before"), refs.Draw(t, "after")
		report := changes(write(before), write(after))
		require.Equal(t, slices.Equal(before, after), report == "")
		reported := func(ref int) bool { return strings.Contains(report, fmt.Sprintf("=e%d]", ref)) }
		require.Equal(t, write(slices.DeleteFunc(before, reported)), write(slices.DeleteFunc(after, reported)), "what is not reported is the same")
	})
}

func TestSearchReadsThroughQuotes(t *testing.T) {
	const quoted = "  - 'button \"Note: it''s \\\"on\\\"\" [ref=e2]'\n"
	snapshot := "- main [ref=e1]:\n" + quoted + "  - text: other\n"
	assert.Equal(t, "- main [ref=e1]:\n"+quoted, search(snapshot, `IT'S  "on"`))
	assert.Empty(t, search(snapshot, "absent"))
}
