// Package extract reads a page as HTML, plain text or Markdown, on any engine.
package extract

import (
	"context"
	_ "embed"
	"strings"

	"codeberg.org/readeck/go-readability/v2"
	"github.com/JohannesKaufmann/html-to-markdown/v2/converter"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/base"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/commonmark"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/strikethrough"
	"github.com/JohannesKaufmann/html-to-markdown/v2/plugin/table"
	"golang.org/x/net/html"

	"github.com/troupe-project/troupe/cdp/driver"
	"github.com/troupe-project/troupe/internal/fault"
)

//go:embed page.js
var source string

var library = &driver.Library{Name: "extract", Source: strings.TrimSuffix(source, ";\n")}

func read(ctx context.Context, page driver.Surface, function string) (text string, err error) {
	err = page.MainFrame().Call(ctx, driver.Call{Library: library, Function: function}, &text)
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
	markdown, err := converter.NewConverter(converter.WithPlugins(
		base.NewBasePlugin(), commonmark.NewCommonmarkPlugin(), strikethrough.NewStrikethroughPlugin(), table.NewTablePlugin(),
	)).ConvertNode(root)
	return string(markdown), err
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
	if !mainContent {
		return root, nil
	}
	// A page with nothing like an article is all main content.
	if article, err := readability.FromDocument(root, nil); err == nil && article.Node != nil {
		return article.Node, nil
	}
	return root, nil
}
