// Package match finds the controls that a few words describe, by their roles,
// names and labels. It returns all that fit equally well, and never breaks a tie.
package match

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/troupe-project/troupe/internal/web"
)

// Attributes are those that Controls reads.
var Attributes = []string{"href", "placeholder", "title", "name", "id"}

// Controls returns the controls that fit a description best.
func Controls(text string, controls []web.Element) []web.Element {
	verbatim := where(controls, func(e web.Element) bool { return strings.EqualFold(e.Name, strings.TrimSpace(text)) })
	if len(verbatim) > 0 || LooksLikeSelector(text) {
		return oneIfSameLink(verbatim)
	}
	// From the surest reading to the loosest.
	for _, d := range readings(text) {
		for _, fits := range []func(web.Element) bool{d.isName, d.isHint} {
			if found := d.among(controls, fits); len(found) > 0 {
				return d.pick(found)
			}
		}
	}
	for _, d := range readings(text) {
		if found := d.among(controls, d.isPartOfName); len(found) > 0 {
			return d.pick(found)
		}
	}
	return nil
}

func (d description) among(controls []web.Element, fits func(web.Element) bool) []web.Element {
	return where(controls, func(e web.Element) bool { return (d.roles == nil || slices.Contains(d.roles, e.Role)) && fits(e) })
}

func where(controls []web.Element, fits func(web.Element) bool) []web.Element {
	return slices.DeleteFunc(slices.Clone(controls), func(e web.Element) bool { return !fits(e) })
}

func (d description) isName(e web.Element) bool {
	if len(d.words) == 0 {
		return d.roles != nil
	}
	return slices.Equal(wordsOf(e.Name), d.words)
}

// isHint matches what else names a control: its shown text, its placeholder, or its name in the form.
func (d description) isHint(e web.Element) bool {
	hints := []string{e.Text, attribute(e, "placeholder"), attribute(e, "title")}
	if e.Editable || e.Name == "" {
		hints = append(hints, attribute(e, "name"), attribute(e, "id"))
	}
	return len(d.words) > 0 && slices.ContainsFunc(hints, func(hint string) bool { return slices.Equal(wordsOf(hint), d.words) })
}

// isPartOfName takes "email" for "Email address". A role must be given for words from
// within a name, and for what acts when clicked: "delete" is not "Delete account".
// Nothing counts after a negation: "the save button" is not "Don't save".
func (d description) isPartOfName(e web.Element) bool {
	if d.roles == nil && !slices.Contains(takeValues, e.Role) {
		return false
	}
	name := wordsOf(e.Name)
	for at := 0; len(d.words) > 0 && at+len(d.words) <= len(name); at++ {
		if slices.Equal(name[at:at+len(d.words)], d.words) {
			return true
		}
		if d.roles == nil || slices.Contains(negations, name[at]) {
			break
		}
	}
	return false
}

func (d description) pick(found []web.Element) []web.Element {
	switch {
	case d.ordinal == 0:
		return oneIfSameLink(found)
	case d.ordinal == last:
		return found[len(found)-1:]
	case d.ordinal <= len(found):
		return found[d.ordinal-1 : d.ordinal]
	default:
		return nil
	}
}

// oneIfSameLink sees no doubt in links that all lead to one page, as in a header and a footer.
func oneIfSameLink(found []web.Element) []web.Element {
	if len(found) < 2 {
		return found
	}
	frameOf := func(e web.Element) string { return e.Ref[:strings.LastIndex(e.Ref, "e")+1] }
	href := attribute(found[0], "href")
	differs := func(e web.Element) bool { return attribute(e, "href") != href || frameOf(e) != frameOf(found[0]) }
	if href == "" || href[0] == '#' || strings.HasPrefix(strings.ToLower(href), "javascript:") || slices.ContainsFunc(found, differs) {
		return found
	}
	return found[:1]
}

func attribute(e web.Element, name string) string {
	if value := e.Attributes[name]; value != nil {
		return *value
	}
	return ""
}

// Nearest returns the controls that may be meant by a description that fits none:
// those that share words with it, the likeliest first, or else all of its role, if those are few.
func Nearest(text string, controls []web.Element, few int) []web.Element {
	const forRole, forWord = 1, 2
	d, scores := withRole(text, withoutArticle(wordsOf(text))), map[string]int{}
	for _, e := range controls {
		for _, word := range wordsOf(e.Name) {
			if slices.Contains(d.words, word) {
				scores[e.Ref] += forWord
			}
		}
		if d.roles == nil || slices.Contains(d.roles, e.Role) {
			scores[e.Ref] += forRole
		}
	}
	near := where(controls, func(e web.Element) bool { return scores[e.Ref] >= forWord })
	slices.SortStableFunc(near, func(a, b web.Element) int { return scores[b.Ref] - scores[a.Ref] })
	if ofRole := where(controls, func(e web.Element) bool { return scores[e.Ref] == forRole }); len(near)+len(ofRole) <= few {
		return append(near, ofRole...)
	}
	return near
}

// Label names an element in a message.
func Label(e web.Element) string {
	return fmt.Sprintf("%s %.100q", cmp.Or(e.Role, e.Tag), cmp.Or(e.Name, e.Text))
}

// Same reports whether two texts have the same words.
func Same(a, b string) bool { return slices.Equal(wordsOf(a), wordsOf(b)) }

// wordsOf drops case and punctuation. Signs that carry meaning, as in C++, -5 or 1.5, stay.
func wordsOf(text string) (words []string) {
	text = strings.ReplaceAll(strings.ReplaceAll(strings.ToLower(text), "'", ""), "’", "")
	for _, field := range strings.Fields(text) {
		if len(field) > 1 && field[0] == '-' && unicode.IsDigit(rune(field[1])) {
			words = append(words, "-")
		}
		runes, start := []rune(field), 0
		for at := range len(runes) + 1 {
			if at < len(runes) && isWithinWord(runes, at) {
				continue
			}
			if at > start {
				words = append(words, string(runes[start:at]))
			}
			start = at + 1
		}
	}
	return words
}

func isWithinWord(runes []rune, at int) bool {
	r := runes[at]
	betweenDigits := at > 0 && at+1 < len(runes) && unicode.IsDigit(runes[at-1]) && unicode.IsDigit(runes[at+1])
	return betweenDigits || r == '+' || r == '#' || unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark, unicode.Sc)
}
