package config

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
)

// CheckHost accepts an SSH destination, [user@]host, that neither ssh nor a shell can take for anything else.
func CheckHost(name string) error {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
	for part := range strings.SplitSeq(name, "@") {
		if part == "" || len(name) > 255 || !strings.Contains(letters, part[:1]) || strings.Trim(part, letters+".-") != "" {
			return fmt.Errorf("%.60q cannot name a machine: use [user@]host, in letters, digits, . _ and -\n"+
				"hint: for a port or an IPv6 address, give it a Host entry in ~/.ssh/config", name)
		}
	}
	return nil
}

// readHosts keeps the good names of a list.
func (r *reader) readHosts(key string, value json.RawMessage) error {
	var names []string
	if err := decode(value, reflect.ValueOf(&names)); err != nil {
		return err
	}
	r.settings.Hosts = nil
	for _, name := range names {
		if r.report(key, CheckHost(name)) {
			r.settings.Hosts = append(r.settings.Hosts, name)
		}
	}
	return nil
}
