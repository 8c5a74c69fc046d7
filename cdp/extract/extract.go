// Package extract reads a page as HTML, plain text or Markdown, on any engine.
package extract

import (
	"context"
	"embed"
	"slices"
	"strings"

	"codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/dom"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/cdp/pagescript"
	"github.com/troupe-project/troupe/internal/fault"
)

//go:embed page.js
var script embed.FS

var library = pagescript.Library("extract", script, "page.js")

func read(ctx context.Context, page driver.Surface, function string) (text string, err error) {
	err = page.MainFrame().Call(ctx, driver.Call{Library: library(), Function: function}, &text)
	return text, err
}

// HTML returns the top document as it is now.
func HTML(ctx context.Context, page driver.Surface) (string, error) { return read(ctx, page, "html") }

// Text returns the visible text, of the whole page or of its main content.
func Text(ctx context.Context, page driver.Surface, mainContent bool) (string, error) {
	if !mainContent {
		return read(ctx, page, "text")
	}
	root, err := visibleTree(ctx, page, true)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = readability.Article{Node: root}.RenderText(&text)
	return text.String(), err
}

// Markdown returns what is visible, of the whole page or of its main content.
func Markdown(ctx context.Context, page driver.Surface, mainContent bool) (string, error) {
	root, err := visibleTree(ctx, page, mainContent)
	if err != nil {
		return "", err
	}
	for _, node := range slices.AppendSeq([]*html.Node{root}, root.Descendants()) {
		if dom.NodeName(node) == "table" {
			prepareTable(node)
		}
	}
	convert := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(),
		// Aligned columns would repeat the longest cell's length in every row.
		table.NewTablePlugin(table.WithCellPaddingBehavior(table.CellPaddingBehaviorMinimal)),
	))
	// The cells of a table that Markdown cannot hold would otherwise run together.
	for _, cell := range []string{"th", "td"} {
		convert.Register.RendererFor(cell, converter.TagTypeBlock, renderCell, converter.PriorityStandard)
	}
	markdown, err := convert.ConvertNode(root)
	return string(markdown), err
}

func renderCell(ctx converter.Context, w converter.Writer, cell *html.Node) converter.RenderStatus {
	ctx.RenderChildNodes(ctx, w, cell)
	if cell.NextSibling != nil {
		_ = w.WriteByte(' ')
	}
	return converter.RenderSuccess
}

func visibleTree(ctx context.Context, page driver.Surface, mainContent bool) (*html.Node, error) {
	visible, err := read(ctx, page, "visibleHTML")
	if err != nil {
		return nil, err
	}
	root, err := html.Parse(strings.NewReader(visible))
	if err != nil {
		return nil, fault.NotSupported.New("the page cannot be converted (%w); read it as plain text", err)
	}
	if mainContent {
		return mainOf(root), nil
	}
	return root, nil
}

// mainOf returns what the page marks as its main content, or else what looks like an article.
func mainOf(root *html.Node) *html.Node {
	isMain := isA("main", "main")
	if marked := dom.FindAllNodes(root, isMain); len(marked) > 0 && len(dom.FindAllNodes(marked[0], isMain)) == len(marked)-1 {
		for _, menu := range dom.FindAllNodes(marked[0], isA("nav", "navigation")) {
			dom.RemoveNode(menu)
		}
		if strings.TrimSpace(dom.CollectText(marked[0])) != "" {
			return marked[0]
		}
	}
	if article, err := readability.FromDocument(root, nil); err == nil && article.Node != nil {
		return article.Node
	}
	// A page with nothing like an article is all main content.
	return root
}

func isA(tag, role string) func(*html.Node) bool {
	return func(node *html.Node) bool {
		return dom.NodeName(node) == tag || dom.GetAttributeOr(node, "role", "") == role
	}
}
