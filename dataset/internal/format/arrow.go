package format

import (
	"encoding/base64"
	"encoding/json"
	"strings"

	flatbuffers "github.com/google/flatbuffers/go"
	"github.com/parquet-go/parquet-go"
)

// Parquet has no type for a duration or a period. Writers store a count of ticks, and say what
// it is in the file's metadata: pandas in JSON, and Arrow (so also Polars and R) in its own schema.

// The kinds of ticks.
const (
	durations = "durations"
	periods   = "periods"
)

// pandasMetadata is what pandas says of a file. Other writers leave it empty.
type pandasMetadata struct {
	Index   []any `json:"index_columns"` // names, or the description of a range that is not stored
	Columns []struct {
		Name string `json:"field_name"`
		Type string `json:"numpy_type"`
	} `json:"columns"`
}

// readMetadata returns the columns that are a data frame's index, and those that hold ticks.
func readMetadata(file *parquet.File) (index []any, ticks map[string]string) {
	var pandas pandasMetadata
	text, _ := file.Lookup("pandas")
	_ = json.Unmarshal([]byte(text), &pandas) // the values can be read without it

	ticks = map[string]string{}
	for _, column := range pandas.Columns {
		if strings.HasPrefix(column.Type, "timedelta64") {
			ticks[column.Name] = durations
		} else if strings.HasPrefix(column.Type, "period[") {
			ticks[column.Name] = periods
		}
	}
	if text, ok := file.Lookup("ARROW:schema"); ok {
		_ = guard(func() error { return findArrowDurations(text, ticks) }) // likewise
	}
	return pandas.Index, ticks
}

// findArrowDurations reads a schema in Arrow's IPC format. The constants are the places of fields
// in its Message.fbs and Schema.fbs.
func findArrowDurations(encoded string, ticks map[string]string) error {
	const (
		prefixBytes                           = 8 // a marker and a length
		messageHeader, schemaFields           = 8, 6
		fieldName, fieldType, typeOfADuration = 4, 8, 18
	)
	raw, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return err
	}
	raw = raw[prefixBytes:]
	message := flatbuffers.Table{Bytes: raw, Pos: flatbuffers.GetUOffsetT(raw)}
	var schema flatbuffers.Table
	message.Union(&schema, flatbuffers.UOffsetT(message.Offset(messageHeader)))
	fields := flatbuffers.UOffsetT(schema.Offset(schemaFields))
	for i := range schema.VectorLen(fields) {
		field := flatbuffers.Table{Bytes: raw, Pos: schema.Indirect(schema.Vector(fields) + flatbuffers.UOffsetT(i*flatbuffers.SizeUOffsetT))}
		if field.GetByteSlot(fieldType, 0) == typeOfADuration {
			ticks[field.String(field.Pos+flatbuffers.UOffsetT(field.Offset(fieldName)))] = durations
		}
	}
	return nil
}
