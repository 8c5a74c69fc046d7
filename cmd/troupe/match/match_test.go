package match

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/internal/web"
)

// page has a control for each line: role|name|attribute=value. Their refs count from e1.
func page() (controls []web.Element) {
	for i, line := range []string{
		"link|Pricing|href=/pricing", "link|Pricing|href=/pricing", "button|Pricing", "button|Delete", "button|Delete",
		"button|Don’t save", "textbox|Email address", "textbox|First name", "textbox|Name", "textbox||placeholder=Your city",
		"link|More|href=#", "link|More|href=#", "checkbox|I accept the terms", "link|C++|href=/cpp", "link|C#|href=/cs",
		"button|Sign in →", "link|#general|href=/general", "button|保存", "button|Copy link", "button|Pay $10.99", "button|Item 1,000",
	} {
		parts := strings.Split(line+"|", "|")
		name, value, _ := strings.Cut(parts[2], "=")
		controls = append(controls, web.Element{Ref: fmt.Sprint("e", i+1), Role: parts[0], Name: parts[1], Attributes: map[string]*string{name: &value}})
	}
	return controls
}

func TestWhatADescriptionFits(t *testing.T) {
	for description, want := range map[string]string{
		"the pricing link": "e1", "Pricing button": "e3", `button "Pricing"`: "e3", "pricing": "e1 e2 e3",
		"delete": "e4 e5", "the second delete button": "e5", "last Delete": "e5", "the third delete button": "",
		"save": "", "the save button": "", "don't save": "e6", "保存": "e18",
		"the email field": "e7", "the first name field": "e8", "name": "e9", "your city": "e10",
		"More": "e11 e12", "the checkbox": "e13", "the terms checkbox": "e13", "terms": "",
		"the C++ link": "e14", "c": "", "SIGN-IN": "e16", "sign": "", "the sign button": "e16", "email": "e7", "sig": "", "sign out": "", "the blue button": "",
		"#general": "e17", "#delete": "", "the copy link": "e19", "the copy link button": "e19", "the pricing tab": "",
		"the pay $10 button": "", "the pay button": "e20", "the item 1 button": "", "the item 1,000 button": "e21",
	} {
		var refs []string
		for _, e := range Controls(description, page()) {
			refs = append(refs, e.Ref)
		}
		assert.Equal(t, want, strings.Join(refs, " "), description)
	}
}

func TestCandidatesHaveSomethingInCommonWithTheDescription(t *testing.T) {
	for description, want := range map[string]string{"the pricing plans button": "e3 e1 e2", "the phone field": "e7 e8 e9 e10", "the blue button": ""} {
		var refs []string
		for _, e := range Nearest(description, page(), 5) {
			refs = append(refs, e.Ref)
		}
		assert.Equal(t, want, strings.Join(refs, " "), description)
	}
}

func TestOnlyCSSLooksLikeASelector(t *testing.T) {
	for text, want := range map[string]bool{
		"#save": true, ".row > a": true, "input[name=q]": true, "button.primary": true, "Node.js docs": false, "Save.": false, "v1.2": false, "#1": false,
	} {
		assert.Equal(t, want, LooksLikeSelector(text), text)
	}
}

func TestAControlIsAlwaysFoundByItsOwnName(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := strings.TrimSpace(rapid.StringMatching(`(the |first |last |link "|[a-z#."]{0,3} ?|button|\PC){1,5}`).Draw(t, "name"))
		Controls(name, page())
		own := web.Element{Ref: "e99", Role: "button", Name: name}
		require.Contains(t, Controls(name, append(page(), own)), own)
	})
}
