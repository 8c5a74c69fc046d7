package cli

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/cmd/troupe/drive"
)

type sample struct {
	Text     string   `json:"text" rule:"required"`
	Index    int      `json:"index" default:"3"`
	FullPage bool     `json:"full_page" cli:"flag"`
	Files    []string `json:"file"`
}

func parseSample(args ...string) (any, error) {
	function := drive.Define("try_it", "", func(*drive.Session, context.Context, sample) (drive.Result, error) { return drive.Result{}, nil })
	call, err := family{functions: []*drive.Function{function}, options: commonOptions}.parse(append([]string{"--json", "try-it"}, args...))
	if err != nil {
		return nil, err
	}
	return call.words.arguments(function)
}

func TestSpellingsOfArguments(t *testing.T) {
	for line, want := range map[string]sample{
		"a":                               {Text: "a", Index: 3},
		"-5 -1":                           {Text: "-5", Index: -1},
		"--full-page a --index=2":         {Text: "a", Index: 2, FullPage: true},
		"--index 2 --full_page true a":    {Text: "a", Index: 2, FullPage: true},
		"a --full-page False":             {Text: "a", Index: 3},
		"a --no-full-page":                {Text: "a", Index: 3},
		"--text=x=y 0 [1] b":              {Text: "x=y", Files: []string{"[1]", "b"}},
		"--file f --file g -- --index 07": {Text: "--index", Index: 7, Files: []string{"f", "g"}},
	} {
		got, err := parseSample(strings.Fields(line)...)
		require.NoError(t, err, line)
		require.Equal(t, want, got, line)
	}
}

func TestTextArrivesAsItWasGiven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.StringMatching(`(--|-h|null|true|"|\[|\{|=| |1){0,4}`)).Draw(t, "text")
		for _, args := range [][]string{{"--", text}, {"--text=" + text}, {"--text", text}} {
			got, err := parseSample(args...)
			require.NoError(t, err)
			require.Equal(t, sample{Text: text, Index: 3}, got)
		}
	})
}
