package dev.lockstep.benchmarks.flink;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.api.common.serialization.SerializationSchema;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * Keeps each key's latest row in Flink's internal form, and writes the survivors as lines when the input ends.
 * A change costs one row copy and one hash map operation: no conversion, no encoding and no I/O.
 */
final class FinalRowsSink implements Sink<RowData> {
    private static final long serialVersionUID = 1;

    private final String path;
    private final SerializationSchema<RowData> format;
    private final RowType rowType;
    private final RowData.FieldGetter[] keyGetters;

    FinalRowsSink(String path, SerializationSchema<RowData> format, RowType rowType, int[] keyColumns) {
        this.path = path;
        this.format = format;
        this.rowType = rowType;
        this.keyGetters = new RowData.FieldGetter[keyColumns.length];
        for (int i = 0; i < keyColumns.length; i++) {
            keyGetters[i] = RowData.createFieldGetter(rowType.getTypeAt(keyColumns[i]), keyColumns[i]);
        }
    }

    @Override
    public SinkWriter<RowData> createWriter(WriterInitContext context) throws IOException {
        try {
            format.open(context.asSerializationSchemaInitializationContext());
        } catch (Exception e) {
            throw new IOException("Cannot open the format of " + path, e);
        }
        return new Writer();
    }

    private final class Writer implements SinkWriter<RowData> {
        private final RowDataSerializer serializer = new RowDataSerializer(rowType);
        private final Map<RowData, RowData> rowsByKey = new HashMap<>();

        @Override
        public void write(RowData change, Context context) {
            if (change.getRowKind() == RowKind.DELETE || change.getRowKind() == RowKind.UPDATE_BEFORE) {
                rowsByKey.remove(key(change));
            } else {
                // Flink reuses the object that it passes.
                RowData row = serializer.copy(change);
                rowsByKey.put(key(row), row);
            }
        }

        private RowData key(RowData row) {
            GenericRowData key = new GenericRowData(keyGetters.length);
            for (int i = 0; i < keyGetters.length; i++) {
                key.setField(i, keyGetters[i].getFieldOrNull(row));
            }
            return key;
        }

        @Override
        public void flush(boolean endOfInput) throws IOException {
            if (!endOfInput) {
                return;
            }
            try (OutputStream file = new BufferedOutputStream(Files.newOutputStream(Path.of(path)))) {
                for (RowData row : rowsByKey.values()) {
                    file.write(format.serialize(row));
                    file.write('\n');
                }
            }
        }

        @Override
        public void close() {
            rowsByKey.clear();
        }
    }
}
