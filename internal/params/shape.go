// Package params reads, writes and describes the parameters that a struct
// declares in its tags, which package actors/msg explains.
package params

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/troupe-project/troupe/internal/fault"
)

// shape is what the tags of a struct declare.
type shape struct {
	fields []*field
	// validators are the indexes of the embedded structs, and lastly the struct
	// itself, that have a Validate method.
	validators [][]int
	stream     *field
	text       *field
}

type source int

const (
	bodyOrQuery source = iota
	bodyOnly
	queryOnly
	pathOnly
)

type field struct {
	reflect.StructField
	name     string
	source   source
	optional bool // left out of an answer when it is empty
	rules
}

type rules struct {
	required bool
	min, max *float64
	enum     []string
}

type validator interface{ Validate() error }

// nullable is implemented by msg.Nullable.
type nullable interface{ Slot() any }

// takesNumber reports whether t is a string that may be given as a number, as msg.ID may.
func takesNumber(t reflect.Type) bool {
	return t.Kind() == reflect.String && reflect.PointerTo(t).Implements(reflect.TypeFor[json.Unmarshaler]())
}

// Streams reports whether a request takes its body as it arrives.
func Streams(request reflect.Type) bool { return shapeOf(request).stream != nil }

var shapes sync.Map

func shapeOf(t reflect.Type) *shape {
	if known, ok := shapes.Load(t); ok {
		return known.(*shape)
	}
	s := &shape{}
	for _, member := range reflect.VisibleFields(t) {
		switch {
		case member.Anonymous && member.Tag.Get("json") == "":
			s.addValidator(member.Type, member.Index)
		case member.IsExported():
			// The fields of an embedded pointer are left out with it.
			s.addField(member, len(member.Index) > 1 && t.Field(member.Index[0]).Type.Kind() == reflect.Pointer)
		}
	}
	s.addValidator(t, nil)
	shapes.Store(t, s)
	return s
}

func (s *shape) addValidator(t reflect.Type, index []int) {
	if reflect.PointerTo(t).Implements(reflect.TypeFor[validator]()) {
		s.validators = append(s.validators, index)
	}
}

func (s *shape) addField(member reflect.StructField, optional bool) {
	name, options, _ := strings.Cut(member.Tag.Get("json"), ",")
	f := &field{StructField: member, name: cmp.Or(name, member.Name), optional: optional || strings.Contains(options, "omit")}
	f.rules = parseRules(member.Tag.Get("rule"))
	switch query, path, body := member.Tag.Get("query"), member.Tag.Get("path"), member.Tag.Get("body"); {
	case query != "":
		f.name, f.source = query, queryOnly
	case path != "":
		f.name, f.source = path, pathOnly
	case body == "only":
		f.source = bodyOnly
	case body == "stream":
		s.stream = f
	case body == "text":
		s.text = f
	}
	if f.name != "-" {
		s.fields = append(s.fields, f)
	}
}

func parseRules(tag string) rules {
	var r rules
	for rule := range strings.SplitSeq(tag, ",") {
		key, value, _ := strings.Cut(rule, "=")
		number, _ := strconv.ParseFloat(value, 64)
		switch key {
		case "required":
			r.required = true
		case "min":
			r.min = &number
		case "max":
			r.max = &number
		case "enum":
			r.enum = strings.Split(value, "|")
		case "":
		default:
			panic("unknown rule " + rule)
		}
	}
	return r
}

// check applies the rules to a value that was given.
func (r rules) check(name string, value reflect.Value) error {
	switch value.Kind() {
	case reflect.Pointer:
		if value.IsNil() {
			return nil
		}
		return r.check(name, value.Elem())
	case reflect.String:
		if r.enum != nil && !slices.Contains(r.enum, value.String()) {
			return fault.Invalid(name, "must be one of %s", strings.Join(r.enum, ", "))
		}
		return r.checkRange(name, float64(value.Len()), "have a length of")
	case reflect.Slice:
		for i := 0; r.enum != nil && i < value.Len(); i++ {
			if err := (rules{enum: r.enum}).check(indexed(name, i), value.Index(i)); err != nil {
				return err
			}
		}
		return r.checkRange(name, float64(value.Len()), "have a length of")
	default:
		if value.CanInt() || value.CanUint() || value.CanFloat() {
			return r.checkRange(name, value.Convert(reflect.TypeFor[float64]()).Float(), "be")
		}
		return nil
	}
}

func (r rules) checkRange(name string, size float64, verb string) error {
	show := func(bound *float64) string { return strconv.FormatFloat(*bound, 'f', -1, 64) }
	switch {
	case (r.min == nil || size >= *r.min) && (r.max == nil || size <= *r.max):
		return nil
	case r.max == nil:
		return fault.Invalid(name, "must %s at least %s", verb, show(r.min))
	case r.min == nil:
		return fault.Invalid(name, "must %s at most %s", verb, show(r.max))
	default:
		return fault.Invalid(name, "must %s %s to %s", verb, show(r.min), show(r.max))
	}
}

func indexed(name string, i int) string { return name + "[" + strconv.Itoa(i) + "]" }
