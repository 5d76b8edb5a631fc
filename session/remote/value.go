package remote

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"roost/session/store"
	"roost/signals"
)

// Encode writes a value for Decode. It may change what the value points to.
func Encode[T any](value T) (json.RawMessage, error) {
	// Quoted, since JSON has no room for bytes that are not UTF-8.
	rewrite{tagged: map[string]func(string) string{"exact": strconv.Quote}}.value(reflect.ValueOf(&value).Elem())
	return json.Marshal(value)
}

// Decode reads a value from another machine, and makes it fit for use on this one. Its rows name
// the machine, their text is inert, and all other text is Plain. A field's tag may say otherwise:
//
//	far:"session"  it names a session, and so becomes host:S
//	far:"exact"    it arrives byte for byte, and whoever shows it makes it safe
func Decode[T any](host string, data json.RawMessage) (value T, err error) {
	if len(data) == 0 {
		return value, nil
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return *new(T), fmt.Errorf("cannot read what %s answered: %w\nhint: run the same version of roost on both machines", host, err)
	}
	rewrite{host: host, text: Plain, tagged: map[string]func(string) string{
		"session": func(name string) string { return host + ":" + inert(name) },
		"exact":   unquote,
	}}.value(reflect.ValueOf(&value).Elem())
	return value, nil
}

func inert(text string) string { return signals.Inert(text, 4096) }

func unquote(quoted string) string {
	text, _ := strconv.Unquote(quoted) // Encode quoted it
	return text
}

// A rewrite changes the strings in a value, but for the empty ones.
type rewrite struct {
	host   string                         // to mark rows with, if not empty
	text   func(string) string            // nil leaves text alone
	tagged map[string]func(string) string // in place of text, by a field's tag
}

func (r rewrite) value(v reflect.Value) {
	switch v.Kind() {
	case reflect.String:
		if r.text != nil && v.Len() > 0 {
			v.SetString(r.text(v.String()))
		}
	case reflect.Pointer:
		r.value(v.Elem())
	case reflect.Slice:
		for i := 0; i < v.Len() && v.Type().Elem().Kind() != reflect.Uint8; i++ {
			r.value(v.Index(i))
		}
	case reflect.Map:
		fresh := reflect.MakeMap(v.Type())
		for key, element := range v.Seq2() {
			fresh.SetMapIndex(r.copy(key), r.copy(element))
		}
		if r.text != nil && v.Len() > 0 {
			v.Set(fresh)
		}
	case reflect.Struct:
		r.fields(v)
	}
}

func (r rewrite) copy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	r.value(copied)
	return copied
}

func (r rewrite) fields(v reflect.Value) {
	if row, ok := reflect.TypeAssert[*store.Row](v.Addr()); ok && r.host != "" {
		if r.text = inert; row.ID != "" {
			row.Host, row.Unreachable = r.host, false
		}
	}
	for field, value := range v.Fields() {
		inner := r
		if text, ok := r.tagged[field.Tag.Get("far")]; ok {
			inner.text = text
		}
		if field.IsExported() {
			inner.value(value)
		}
	}
}

// Plain returns text with its lines, tabs and colours, and with no other control or direction override.
func Plain(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if rest, csi := strings.CutPrefix(text, "\x1b["); csi {
			if rest = strings.TrimLeft(rest, "0123456789;:"); strings.HasPrefix(rest, "m") {
				out.WriteByte('\x1b')
			}
		} else if r == '\n' || r == '\t' || !unicode.IsControl(r) && (r < utf8.RuneSelf || !unicode.Is(unicode.Bidi_Control, r)) {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}
