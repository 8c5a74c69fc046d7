package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/troupe-project/troupe/internal/bom"
	"github.com/troupe-project/troupe/internal/fault"
	"github.com/troupe-project/troupe/internal/home"
	"github.com/troupe-project/troupe/internal/web"
)

// What is used unless something else is set.
const (
	DefaultURL  = "https://api.openai.com/v1"
	DefaultName = "gpt-5"
)

// Model is a model at an endpoint, and the key for it.
type Model struct {
	URL  string `json:"url"`
	Name string `json:"model"`
	Key  string `json:"key"`
}

func env(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(os.Getenv(name)); value != "" {
			return value
		}
	}
	return ""
}

// Find returns the model of troupe's own variables, else the saved one, else
// that of OpenAI's variables. Without a key it fails with NoModel.
func Find() (*Model, error) {
	m := Model{URL: env("TROUPE_MODEL_URL"), Key: env("TROUPE_MODEL_KEY")}
	if m.Key == "" {
		saved, err := load()
		if err != nil {
			return nil, err
		}
		// A saved key goes only to the endpoint that it was saved for.
		if saved.Key != "" && (m.URL == "" || m.URL == saved.URL) {
			m = saved
		}
	}
	m = Model{
		URL:  cmp.Or(m.URL, env("OPENAI_BASE_URL"), DefaultURL),
		Name: cmp.Or(env("TROUPE_MODEL"), m.Name, env("OPENAI_MODEL"), DefaultName),
		Key:  cmp.Or(m.Key, env("OPENAI_API_KEY")),
	}
	if m.Key == "" {
		return nil, fault.NoModel.New("The browser agent needs a model key. Run: troupe auth (or set TROUPE_MODEL_KEY)")
	}
	return &m, m.check()
}

func (m Model) check() error {
	if !web.HasScheme(m.URL, "https") && !web.HasScheme(m.URL, "http") {
		return fault.Usage.New("the model's URL must be like %s", DefaultURL)
	}
	if m.Key == "" || strings.ContainsFunc(m.Key, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return fault.Usage.New("the model key must be one word of ASCII; for an endpoint that wants none, any word will do")
	}
	return nil
}

// File is where Save keeps the model.
func File(dir home.Dir) string { return dir.Path("model.json") }

func load() (m Model, err error) {
	dir, err := home.Find()
	if err != nil {
		return m, err
	}
	data, err := os.ReadFile(File(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err == nil && json.Unmarshal(bom.Decode(data), &m) != nil {
		err = fault.Failed.New("%s is not valid JSON; write it anew with `troupe auth`", File(dir))
	}
	return m, err
}

// Save keeps the model in the home folder, for its owner alone.
func (m Model) Save(dir home.Dir) error {
	if err := cmp.Or(m.check(), dir.Create()); err != nil {
		return err
	}
	data, _ := json.MarshalIndent(m, "", "  ")
	return renameio.WriteFile(File(dir), append(data, '\n'), 0o600, renameio.WithStaticPermissions(0o600))
}
