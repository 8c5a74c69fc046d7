package extract_test

import (
	"context"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/extract"
)

// shown is a page whose visible HTML is fixed. Real pages are read in the end-to-end tests.
type shown struct {
	driver.Surface
	driver.Frame
	html string
}

func (s shown) MainFrame() driver.Frame { return s }

func (s shown) Call(_ context.Context, _ driver.Call, result any) error {
	*result.(*string) = s.html
	return nil
}

func markdown(t *testing.T, html string, mainContent bool) string {
	text, err := extract.Markdown(t.Context(), shown{html: html}, mainContent)
	require.NoError(t, err)
	return text
}

func TestTablesKeepTheirCellsApart(t *testing.T) {
	assert.Equal(t, "| A |  |\n|---|---|\n| 1 | 2 |\n|  | 3 |", markdown(t, `<table><tr><th colspan=2>A<tr><td rowspan=2>1<td>2<tr><td>3</table>`, false))
	assert.Equal(t, "1 2\n\n- 3", markdown(t, `<table><tr><td>1<td>2<tr><td><ul><li>3</ul></table>`, false))
}

func TestMarkdownStaysInProportionToItsTable(t *testing.T) {
	for _, rows := range []string{
		`<tr><td colspan=2000000000 rowspan=2000000000>end`,
		strings.Repeat(`<tr><td rowspan=400>end`, 400),
		`<tr>` + strings.Repeat(`<td>a`, 400) + strings.Repeat(`<tr><td>end`, 400),
		`<tr><td>` + strings.Repeat("a", 4000) + strings.Repeat(`<tr><td>end`, 400),
	} {
		for _, mainContent := range []bool{false, true} {
			text := markdown(t, "<table role=main>"+rows, mainContent)
			assert.Less(t, len(text), 2*len(rows))
			assert.Equal(t, strings.Count(rows, "end"), strings.Count(text, "end"))
		}
	}
}

func TestMainContentIsWhatThePageMarks(t *testing.T) {
	footer := "<div><p>" + strings.Repeat("A long footer, which reads like an article. ", 30) + "</div>"
	assert.Equal(t, "# Index", markdown(t, "<main><nav>Menu</nav><div role=main><h1>Index</h1></div></main>"+footer, true))
	assert.Contains(t, markdown(t, "<main> </main>"+footer, true), "A long footer")
}
