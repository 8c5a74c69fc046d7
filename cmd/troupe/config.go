package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/spf13/pflag"

	"github.com/troupe-project/troupe/internal/bom"
)

// load sets each flag that the command line left alone from TROUPE_<FLAG>, or
// failing that from the config file, which also has the programs.
func (s *settings) load(flags *pflag.FlagSet) error {
	if err := setFromEnvironment(flags); err != nil {
		return err
	}
	path := s.actors.Home.Path("config.toml")
	keys, err := readConfig(path)
	if err != nil {
		return err
	}
	seen := map[string]string{}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		name := strings.ToLower(strings.ReplaceAll(key, "_", "-"))
		switch {
		case seen[name] != "":
			err = fmt.Errorf("%s and %s are one setting; remove one", seen[name], key)
		case name == programTable:
			s.actors.Terminal.Programs, err = decodePrograms(keys[key])
		default:
			err = setFromConfig(flags, name, keys[key])
		}
		if seen[name] = key; err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func setFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		variable := "TROUPE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if flag.Changed {
			return
		}
		// A flag that may be repeated takes one value from each line.
		for line := range strings.Lines(os.Getenv(variable)) {
			if line = strings.TrimSpace(line); line == "" {
				continue
			}
			if refusal := flags.Set(flag.Name, line); refusal != nil {
				err = fmt.Errorf("%s: %w", variable, refusal)
			}
		}
	})
	return err
}

func readConfig(path string) (keys map[string]any, err error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	err = toml.Unmarshal(bom.Decode(data), &keys)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("%s, line %d: %w; the file is UTF-8 TOML, with lines like listen = \"127.0.0.1:7700\"", path, line, err)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return keys, nil
}

func setFromConfig(flags *pflag.FlagSet, key string, value any) error {
	flag := flags.Lookup(key)
	if flag == nil {
		return fmt.Errorf("%q is not a setting; `troupe serve --help` lists them", key)
	}
	if flag.Changed {
		return nil
	}
	items, isList := value.([]any)
	if !isList {
		items = []any{value}
	}
	if _, takesList := flag.Value.(pflag.SliceValue); isList && !takesList {
		return fmt.Errorf("%s takes one value, not a list", key)
	}
	for _, item := range items {
		if _, isTable := item.(map[string]any); isTable {
			return fmt.Errorf("%s takes a value, not a table; write %s = VALUE", key, key)
		}
		if err := flags.Set(flag.Name, fmt.Sprint(item)); err != nil {
			return err
		}
	}
	return nil
}
