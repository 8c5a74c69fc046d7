package params_test

import (
	"net/url"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/params"
)

type item struct {
	Name  string `json:"name" rule:"required"`
	Items []item `json:"items,omitempty"`
}

type request struct {
	Text  string            `json:"text"`
	Count int               `json:"count" rule:"min=-5,max=5"`
	Flag  *bool             `json:"flag"`
	List  []string          `json:"list"`
	Env   map[string]string `json:"env"`
	Since time.Time         `json:"since"`
	Items []item            `json:"items"`
	Where string            `json:"-" query:"text2"`
}

func bind(query, body string) (request, error) {
	values, _ := url.ParseQuery(query)
	bound, err := params.Bind(reflect.TypeFor[request](), params.Input{Query: values, Body: []byte(body)})
	value, _ := bound.(request)
	return value, err
}

func TestFormsThatAreRead(t *testing.T) {
	noon := time.Date(2026, 10, 5, 12, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		query, body string
		want        request
	}{
		{"flag&count=-5&text=5", "", request{Flag: new(true), Count: -5, Text: "5"}},
		{"flag=0&list=a&list=b", "", request{Flag: new(false), List: []string{"a", "b"}}},
		{`list=["a","b"]&env=A=1=2&env=B=`, "", request{List: []string{"a", "b"}, Env: map[string]string{"A": "1=2", "B": ""}}},
		{"text=query&count=1", "\uFEFF" + `{"text":"body","count":"2","flag":null,"text2":"no","other":1}`, request{Text: "body", Count: 2}},
		{"since=2026-10-05T12:00", "", request{Since: noon}},
	} {
		got, err := bind(c.query, c.body)
		require.NoError(t, err)
		assert.Equal(t, c.want, got)
	}
	got, err := bind("since=2026-10-05T14:00:00.000+02:00", "")
	require.NoError(t, err)
	assert.True(t, noon.Equal(got.Since))
}

func TestErrorsNameTheWholePath(t *testing.T) {
	for body, want := range map[string]string{
		`{"items":[{"name":"a"},{"name":"b","items":[{}]}]}`: "Missing required parameter: items[1].items[0].name",
		`{"list":["a",1]}`: "list[1] must be a string",
		`{"count":1.5}`:    "count must be a whole number",
		`{"count":6}`:      "count must be -5 to 5",
		`{"flag":"true"}`:  "flag must be true or false",
		`{"env":{"A":[]}}`: "env.A must be a string",
	} {
		_, err := bind("", body)
		assert.EqualError(t, err, want)
	}
}

func TestWhatIsEncodedIsBoundUnchanged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"null", "[1]", `"q"`, "true", "{}"}))
		want := request{
			Text: text.Draw(t, "text"), Where: text.Draw(t, "where"), Count: rapid.IntRange(-5, 5).Draw(t, "count"),
			Flag: rapid.Ptr(rapid.Bool(), true).Draw(t, "flag"), List: rapid.SliceOfN(text, 1, 3).Draw(t, "list"),
			Env: rapid.MapOfN(text, text, 1, 3).Draw(t, "env"), Items: []item{{Name: text.Draw(t, "name")}},
		}
		input, err := params.Encode(rapid.SampledFrom([]string{"GET", "POST"}).Draw(t, "method"), want)
		require.NoError(t, err)
		got, err := bind(input.Query.Encode(), string(input.Body))
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}

func FuzzBind(f *testing.F) {
	f.Add("count=1&env=A=1&list=[", `{"items":[{"name":"a","items":null}],"since":"2026-01-01"}`)
	f.Fuzz(func(t *testing.T, query, body string) {
		if _, err := bind(query, body); err != nil {
			assert.True(t, fault.Validation.Is(err), "%v", err)
		}
	})
}
