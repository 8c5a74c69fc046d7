package match

import (
	"cmp"
	"slices"
	"strings"
)

// description is "the second pricing link", taken apart.
type description struct {
	words []string
	// roles is nil if any will do.
	roles []string
	// ordinal counts from 1, and is 0 if none was given.
	ordinal int
}

const last = -1

var (
	articles  = []string{"the", "a", "an"}
	negations = []string{"no", "not", "dont", "never", "without", "cancel", "undo"}
	ordinals  = []string{"first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth"}
	fields    = []string{"textbox", "searchbox", "combobox", "spinbutton"}
	lists     = []string{"combobox", "listbox"}
	// takeValues are the roles that a click alone does nothing to.
	takeValues = slices.Concat(fields, lists)
)

// kinds are the words for roles, the longer before those that they end in.
var kinds = []struct {
	words string
	roles []string
}{
	{"radio button", []string{"radio"}}, {"check box", []string{"checkbox"}}, {"menu item", []string{"menuitem"}},
	{"text field", fields}, {"input field", fields}, {"text box", fields}, {"text area", fields}, {"drop down", lists},
	{"link", []string{"link"}}, {"button", []string{"button"}}, {"checkbox", []string{"checkbox"}}, {"radio", []string{"radio"}},
	{"tab", []string{"tab"}}, {"option", []string{"option", "radio"}}, {"slider", []string{"slider"}},
	{"switch", []string{"switch", "checkbox"}}, {"toggle", []string{"switch", "checkbox", "button"}},
	{"field", fields}, {"input", fields}, {"box", append([]string{"checkbox"}, fields...)}, {"textbox", fields}, {"textarea", fields},
	{"dropdown", lists}, {"select", lists}, {"combobox", lists},
}

func withoutArticle(words []string) []string {
	if len(words) > 1 && slices.Contains(articles, words[0]) {
		return words[1:]
	}
	return words
}

// readings are the ways to take a text, the most literal first: "the first name
// field" is a field called First name before it is the first one called Name.
func readings(text string) []description {
	whole := wordsOf(text)
	words := withoutArticle(whole)
	all := []description{{words: whole}, {words: words}, withRole(text, words)}
	if len(words) > 1 && (words[0] == "last" || slices.Contains(ordinals, words[0])) {
		counted := withRole(text, words[1:])
		counted.ordinal = cmp.Or(slices.Index(ordinals, words[0])+1, last)
		all = append(all, counted)
	}
	return all
}

// withRole takes a role from the end of the words, or from their start if the
// text is written as in a snapshot: button "Sign in".
func withRole(text string, words []string) description {
	for _, kind := range kinds {
		if own := strings.Fields(kind.words); strings.HasPrefix(strings.ToLower(text), kind.words+` "`) {
			return description{words: words[len(own):], roles: kind.roles}
		}
	}
	for _, kind := range kinds {
		own := strings.Fields(kind.words)
		if rest := len(words) - len(own); rest >= 0 && slices.Equal(words[rest:], own) {
			return description{words: words[:rest], roles: kind.roles}
		}
	}
	return description{words: words}
}

// Subject is a description without its article and quotes: the text to look for on a page.
func Subject(text string) string {
	return strings.Trim(strings.Join(withoutArticle(strings.Fields(text)), " "), `"'`)
}

// LooksLikeSelector reports whether a description reads as CSS, like #save, .row or input[name=q].
func LooksLikeSelector(text string) bool {
	first, _, _ := strings.Cut(strings.TrimSpace(text), " ")
	at := strings.IndexAny(first, "#.[")
	return at >= 0 && at < len(first)-1 && first[at+1] >= 'A' && first[at+1] <= 'z' && first[:at] == strings.ToLower(first[:at])
}
