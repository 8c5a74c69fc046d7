package params

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/troupe-project/troupe/internal/fault"
)

// maxDepth bounds the nesting of a parameter whose type holds itself.
const maxDepth = 128

// maxItems bounds an array or a map, whose items can take a hundred times the room of their JSON.
const maxItems = 100_000

// fill sets a struct's fields from the values that lookup finds, and checks
// them. Errors name the parameter, after prefix.
func (s *shape) fill(target reflect.Value, prefix string, lookup func(*field) (gjson.Result, error)) error {
	for _, f := range s.fields {
		value, err := lookup(f)
		if err != nil {
			return err
		}
		if !value.Exists() || (value.Type == gjson.Null && !isNullable(f.Type)) {
			if f.required {
				return fault.Missing(prefix + f.name)
			}
			continue
		}
		name, slot := prefix+f.name, target.FieldByIndex(f.Index)
		if err := decode(slot, name, value); err != nil {
			return err
		}
		if err := f.check(name, slot); err != nil {
			return err
		}
	}
	for _, index := range s.validators {
		if err := target.FieldByIndex(index).Addr().Interface().(validator).Validate(); err != nil {
			return prefixed(prefix, err)
		}
	}
	return nil
}

// prefixed puts the full name of the parameter in a fault that names only its last part.
func prefixed(prefix string, err error) error {
	f := fault.From(err)
	name, ok := f.Details["parameter"].(string)
	if !ok || prefix == "" {
		return err
	}
	if f.Message == fault.Missing(name).Message {
		return fault.Missing(prefix + name)
	}
	return fault.Invalid(prefix+name, "%s", strings.TrimPrefix(f.Message, name+" "))
}

func decode(target reflect.Value, name string, value gjson.Result) error {
	switch slot := target.Addr().Interface().(type) {
	case nullable:
		inner := reflect.ValueOf(slot.Slot()).Elem()
		if value.Type == gjson.Null {
			return nil
		}
		return decode(inner, name, value)
	case *time.Time:
		return decodeTime(slot, name, value)
	case *json.RawMessage:
		*slot = json.RawMessage(value.Raw)
		return nil
	case *[]byte:
		data, err := base64.StdEncoding.DecodeString(value.Str)
		*slot = data
		return expect(err == nil && value.Type == gjson.String, name, "a base64 string")
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return decode(target.Elem(), name, value)
	case reflect.Struct:
		return decodeStruct(target, name, value)
	case reflect.Slice:
		return decodeSlice(target, name, value)
	case reflect.Map:
		return decodeMap(target, name, value)
	case reflect.Interface:
		if value.Type != gjson.Null {
			target.Set(reflect.ValueOf(value.Value()))
		}
		return nil
	case reflect.String:
		target.SetString(value.String())
		return expect(value.Type == gjson.String || (value.Type == gjson.Number && takesNumber(target.Type())), name, "a string")
	case reflect.Bool:
		target.SetBool(value.Bool())
		return expect(value.IsBool(), name, "true or false")
	default:
		return decodeNumber(target, name, value)
	}
}

func expect(ok bool, name, what string) error {
	if ok {
		return nil
	}
	return fault.Invalid(name, "must be %s", what)
}

// decodeNumber takes a number, or a string that holds one.
func decodeNumber(target reflect.Value, name string, value gjson.Result) error {
	switch digits := value.String(); {
	case target.CanInt():
		number, err := strconv.ParseInt(digits, 10, target.Type().Bits())
		target.SetInt(number)
		return expect(err == nil, name, "a whole number")
	case target.CanUint():
		number, err := strconv.ParseUint(digits, 10, target.Type().Bits())
		target.SetUint(number)
		return expect(err == nil, name, "a whole number, 0 or more")
	default:
		number, err := strconv.ParseFloat(digits, 64)
		target.SetFloat(number)
		return expect(err == nil && !math.IsNaN(number) && !math.IsInf(number, 0), name, "a number")
	}
}

// timeLayouts are the forms of ISO 8601 that are read. One without a zone is UTC.
var timeLayouts = []string{
	time.RFC3339, "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00",
	"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly,
}

func decodeTime(target *time.Time, name string, value gjson.Result) (err error) {
	// The plus of a zone reads as a space when it is not escaped in a query.
	written := strings.ReplaceAll(value.Str, " ", "+")
	for _, layout := range timeLayouts {
		if *target, err = time.Parse(layout, written); err == nil {
			return nil
		}
	}
	return expect(false, name, "an ISO 8601 date or time, like 2026-10-05T12:00:00Z")
}

func decodeStruct(target reflect.Value, name string, value gjson.Result) error {
	if !value.IsObject() {
		return expect(false, name, "a JSON object")
	}
	if strings.Count(name, ".") >= maxDepth {
		return fault.Validation.New("parameters are nested more than %d deep", maxDepth)
	}
	members := value.Map()
	return shapeOf(target.Type()).fill(target, name+".", func(f *field) (gjson.Result, error) {
		return members[f.name], nil
	})
}

func decodeSlice(target reflect.Value, name string, value gjson.Result) error {
	if !value.IsArray() {
		return expect(false, name, "an array")
	}
	if err := checkCount(name, value); err != nil {
		return err
	}
	items := value.Array()
	target.Set(reflect.MakeSlice(target.Type(), len(items), len(items)))
	for i, item := range items {
		if err := decode(target.Index(i), indexed(name, i), item); err != nil {
			return err
		}
	}
	return nil
}

func decodeMap(target reflect.Value, name string, value gjson.Result) error {
	if !value.IsObject() {
		return expect(false, name, "a JSON object")
	}
	if err := checkCount(name, value); err != nil {
		return err
	}
	target.Set(reflect.MakeMap(target.Type()))
	for key, member := range value.Map() {
		item := reflect.New(target.Type().Elem()).Elem()
		if err := decode(item, name+"."+key, member); err != nil {
			return err
		}
		target.SetMapIndex(reflect.ValueOf(key).Convert(target.Type().Key()), item)
	}
	return nil
}

func checkCount(name string, collection gjson.Result) error {
	count := 0
	collection.ForEach(func(_, _ gjson.Result) bool {
		count++
		return count <= maxItems
	})
	if count > maxItems {
		return fault.Invalid(name, "has more than %d items; send fewer at once", maxItems)
	}
	return nil
}
