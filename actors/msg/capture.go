package msg

import (
	"cmp"
	"encoding/json"
	"regexp"
	"strconv"
	"strings"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/web"
)

// Capture is part of the requests that draw a tab.
type Capture struct {
	URL *Address `json:"url,omitempty" doc:"Load this in the tab first."`
	OnTab
	Loading
}

// Destination is the URL that the request loads, if any.
func (c Capture) Destination() *Address { return c.URL }

// Screenshot draws a tab as an image.
type Screenshot struct {
	Capture
	Format string      `json:"format,omitempty" rule:"enum=png|jpeg|base64" doc:"base64 answers {data} with a PNG."`
	Target *web.Target `json:"target,omitempty" doc:"Picture only this element."`
	Picture
	AutoStart
}

// Picture is how a screenshot is taken.
type Picture struct {
	Quality  *int `json:"quality,omitempty" rule:"min=0,max=100" doc:"For JPEG; 80 by default."`
	FullPage bool `json:"fullPage,omitempty"`
}

// PDF prints a tab.
type PDF struct {
	Capture
	Format string `json:"format,omitempty" doc:"Letter (the default), Legal, Tabloid, Ledger, or A0 to A6."`
	Printing
	AutoStart
}

// Printing is how a page is put on its paper.
type Printing struct {
	Landscape       bool    `json:"landscape,omitempty"`
	PrintBackground bool    `json:"printBackground,omitempty"`
	Margin          Margin  `json:"margin,omitempty" doc:"A length in px, in, cm or mm, like 1cm; or a JSON object with top, right, bottom and left."`
	Scale           float64 `json:"scale,omitempty" rule:"min=0.1,max=2"`
	PageRanges      string  `json:"pageRanges,omitempty" doc:"Like 1-5, 8."`
}

// paperSizes are widths and heights in inches.
var paperSizes = map[string][2]float64{
	"letter": {8.5, 11}, "legal": {8.5, 14}, "tabloid": {11, 17}, "ledger": {17, 11},
	"a0": {33.11, 46.81}, "a1": {23.39, 33.11}, "a2": {16.54, 23.39}, "a3": {11.69, 16.54},
	"a4": {8.27, 11.69}, "a5": {5.83, 8.27}, "a6": {4.13, 5.83},
}

// Size returns the paper's width and height in inches, or zeros for an unknown format.
func (p PDF) Size() (width, height float64) {
	size := paperSizes[strings.ToLower(cmp.Or(p.Format, "letter"))]
	return size[0], size[1]
}

var pageRanges = regexp.MustCompile(`^[\d ,-]*$`)

// Validate refuses paper that cannot be printed on.
func (p PDF) Validate() error {
	width, height := p.Size()
	if p.Landscape {
		width, height = height, width
	}
	margins, err := p.Margin.Inches()
	switch {
	case width == 0:
		return fault.Invalid("format", "must be Letter, Legal, Tabloid, Ledger, or A0 to A6")
	case !pageRanges.MatchString(p.PageRanges):
		return fault.Invalid("pageRanges", "must be like 1-5, 8")
	case margins["left"]+margins["right"] >= width || margins["top"]+margins["bottom"] >= height:
		return fault.Invalid("margin", "leaves no room on the page; make it smaller")
	}
	return err
}

// Margin is one length for all sides, or a JSON object with a length for each.
type Margin string

// Inches returns the margin of each side.
func (m Margin) Inches() (map[string]float64, error) {
	invalid := fault.Invalid("margin", `must be a length in px, in, cm or mm, or like {"top":"1cm","left":"20px"}`)
	inches := map[string]float64{"top": 0, "right": 0, "bottom": 0, "left": 0}
	lengths := map[string]ID{"top": ID(m), "right": ID(m), "bottom": ID(m), "left": ID(m)}
	if strings.HasPrefix(string(m), "{") {
		clear(lengths)
		if json.Unmarshal([]byte(m), &lengths) != nil {
			return nil, invalid
		}
	}
	for side, length := range lengths {
		digits := strings.TrimRight(string(length), "pxincm")
		perInch := map[string]float64{"": 96, "px": 96, "in": 1, "cm": 2.54, "mm": 25.4}[string(length[len(digits):])]
		number, err := strconv.ParseFloat(cmp.Or(digits, string(length), "0"), 64)
		if _, isSide := inches[side]; !isSide || err != nil || perInch == 0 || !(number >= 0) {
			return nil, invalid
		}
		inches[side] = number / perInch
	}
	return inches, nil
}
