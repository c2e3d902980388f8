package dev.lockstep.benchmarks.workload;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Writes a change as the schemaless JSON line of Debezium's PostgreSQL connector under REPLICA IDENTITY FULL.
 * Decimals are numbers and dates are ISO text, the only forms that Flink reads. Transactions show in
 * {@code source.txId} alone, because Flink cannot read BEGIN and END records.
 */
final class DebeziumEncoder {
    private static final JsonFactory JSON = new JsonFactory();
    private static final long FIRST_TRANSACTION_ID = 1_000;
    private static final long FIRST_LSN = 30_000_000;
    private static final long WAL_BYTES_PER_RECORD = 200;
    private static final long FIRST_COMMIT_MICROS =
            Instant.parse("2026-01-01T00:00:00Z").toEpochMilli() * 1_000;
    private static final long MICROS_BETWEEN_COMMITS = 250;
    private static final long CAPTURE_DELAY_MICROS = 40_000;

    private final int rowsPerTransaction;

    DebeziumEncoder(int rowsPerTransaction) {
        this.rowsPerTransaction = rowsPerTransaction;
    }

    /** The line, with its line feed, for the change at a zero-based position of the changelog. */
    byte[] encode(Change change, long position) throws IOException {
        long transaction = position / rowsPerTransaction;
        long commitMicros = FIRST_COMMIT_MICROS + transaction * MICROS_BETWEEN_COMMITS;
        ByteArrayOutputStream line = new ByteArrayOutputStream(2048);
        try (JsonGenerator json = JSON.createGenerator(line)) {
            json.writeStartObject();
            writeRow(json, "before", change.before());
            writeRow(json, "after", change.after());
            writeSource(json, change.table(), position, commitMicros);
            json.writeNullField("transaction");
            json.writeStringField("op", change.before() == null ? "c" : change.after() == null ? "d" : "u");
            json.writeNumberField("ts_ms", (commitMicros + CAPTURE_DELAY_MICROS) / 1_000);
            writeFineTimes(json, commitMicros + CAPTURE_DELAY_MICROS);
            json.writeEndObject();
        }
        line.write('\n');
        return line.toByteArray();
    }

    private void writeSource(JsonGenerator json, String table, long position, long commitMicros) throws IOException {
        long transaction = position / rowsPerTransaction;
        // Each transaction takes one more record in the log: its commit, which ends where the next one begins.
        long lsn = FIRST_LSN + (position + transaction) * WAL_BYTES_PER_RECORD;
        long previousCommitLsn = lsn - (position % rowsPerTransaction) * WAL_BYTES_PER_RECORD;
        json.writeObjectFieldStart("source");
        json.writeStringField("version", "3.7.1.Final");
        json.writeStringField("connector", "postgresql");
        json.writeStringField("name", "bench");
        json.writeNumberField("ts_ms", commitMicros / 1_000);
        json.writeNullField("snapshot");
        json.writeStringField("db", "bench");
        json.writeStringField("sequence", "[\"" + previousCommitLsn + "\",\"" + lsn + "\"]");
        writeFineTimes(json, commitMicros);
        json.writeStringField("schema", "public");
        json.writeStringField("table", table);
        json.writeNumberField("txId", FIRST_TRANSACTION_ID + transaction);
        json.writeNumberField("lsn", lsn);
        json.writeNullField("xmin");
        json.writeNullField("origin");
        json.writeNullField("origin_lsn");
        json.writeEndObject();
    }

    private static void writeFineTimes(JsonGenerator json, long micros) throws IOException {
        json.writeNumberField("ts_us", micros);
        json.writeNumberField("ts_ns", micros * 1_000);
    }

    private static void writeRow(JsonGenerator json, String field, @Nullable Map<String, Object> row)
            throws IOException {
        if (row == null) {
            json.writeNullField(field);
            return;
        }
        json.writeObjectFieldStart(field);
        for (Map.Entry<String, Object> cell : row.entrySet()) {
            json.writeFieldName(cell.getKey());
            if (cell.getValue() instanceof BigDecimal decimal) {
                json.writeNumber(decimal);
            } else if (cell.getValue() instanceof Number integer) {
                json.writeNumber(integer.longValue());
            } else {
                json.writeString(cell.getValue().toString());
            }
        }
        json.writeEndObject();
    }
}
