package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

// field is a struct field that a settings key fills. Its tags are the schema:
//
//	json:"key"     the key
//	setting:"-"    not for users to set
//	oneof:"a b"    the words it may be
//	range:"0 10"   the least and the most it may be
//	scope:"…"      which files may set it (see Settings)
//
// If its type has a Check method, that has the last word.
type field struct {
	value reflect.Value
	tag   reflect.StructTag
}

// fieldsOf maps the keys of the struct that target points to, embedded structs included.
func fieldsOf[T any](target *T) map[string]field {
	value := reflect.ValueOf(target).Elem()
	fields := map[string]field{}
	for _, f := range reflect.VisibleFields(value.Type()) {
		if key, _, _ := strings.Cut(f.Tag.Get("json"), ","); key != "" && key != "-" && f.Tag.Get("setting") != "-" {
			fields[key] = field{value.FieldByIndex(f.Index), f.Tag}
		}
	}
	return fields
}

// set replaces the field's value, or on an error leaves it as it was.
func (f field) set(raw json.RawMessage) error {
	fresh := reflect.New(f.value.Type())
	if err := decode(raw, fresh); err != nil {
		return err
	}
	value := fresh.Elem()
	if words := strings.Fields(f.tag.Get("oneof")); len(words) > 0 && !slices.Contains(words, value.String()) {
		return fmt.Errorf("must be %s, not %.40q", anyOf(words), value.String())
	}
	var least, most float64
	if _, err := fmt.Sscan(f.tag.Get("range"), &least, &most); err == nil {
		if n := value.Convert(reflect.TypeFor[float64]()).Float(); n < least || n > most {
			return fmt.Errorf("must be from %.0f to %.0f, not %s", least, most, raw)
		}
	}
	if checker, ok := value.Interface().(interface{ Check() error }); ok {
		if err := checker.Check(); err != nil {
			return err
		}
	}
	f.value.Set(value)
	return nil
}

// decode is json.Unmarshal with errors in a user's words, and with no null taken for a zero.
func decode(raw json.RawMessage, target reflect.Value) error {
	want := target.Type().Elem()
	if kindOf(raw) == "null" {
		return fmt.Errorf("must be %s, not null", describe(want))
	}
	// To JavaScript, and so to pi-roost's files, 700.0 and 7e2 are whole numbers.
	if n, err := strconv.ParseFloat(string(raw), 64); err == nil {
		raw = strconv.AppendFloat(nil, n, 'f', -1, 64)
	}
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.DisallowUnknownFields()
	err := dec.Decode(target.Interface())
	typeErr, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case err == nil:
		return nil
	case !ok:
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	case typeErr.Field != "":
		return fmt.Errorf("%s must be %s", typeErr.Field, describe(typeErr.Type))
	case kindOf(raw) == "an array" && want.Kind() == reflect.Slice:
		return fmt.Errorf("every element must be %s", describe(want.Elem()))
	case kindOf(raw) == "a number":
		return fmt.Errorf("must be %s, not %.40s", describe(want), raw)
	}
	return fmt.Errorf("must be %s, not %s", describe(want), kindOf(raw))
}

func describe(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "true or false"
	case reflect.Int, reflect.Int64:
		return "a whole number"
	case reflect.Float64:
		return "a number"
	case reflect.Slice:
		if t.Elem().Kind() == reflect.String {
			return "an array of strings"
		}
		return "an array"
	}
	return "an object"
}

// kindOf names the type of a valid JSON value.
func kindOf(raw json.RawMessage) string {
	switch bytes.TrimSpace(raw)[0] {
	case '"':
		return "a string"
	case '[':
		return "an array"
	case '{':
		return "an object"
	case 't', 'f':
		return "a boolean"
	case 'n':
		return "null"
	}
	return "a number"
}

func anyOf(words []string) string {
	last := len(words) - 1
	return `"` + strings.Join(words[:last], `", "`) + `" or "` + words[last] + `"`
}
