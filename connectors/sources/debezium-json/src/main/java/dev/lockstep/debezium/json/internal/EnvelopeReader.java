package dev.lockstep.debezium.json.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lockstep.debezium.json.internal.Envelope.Kind;
import dev.lockstep.format.error.ErrorCode;
import dev.lockstep.format.error.Fact;
import dev.lockstep.mysql.ddl.internal.MySqlStatement;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads one {@link Envelope}. It is apart from {@link Event}, so that a file's lines do not pay for these fields. */
final class EnvelopeReader {
    private static final Pattern XID_AND_LSN = Pattern.compile("(\\d+):(\\d{1,18})");
    private static final Pattern PREVIOUS_COMMIT = Pattern.compile("\\[\"(\\d{1,18})\"");

    private static final int MAX_FILE_DIGITS = 8;

    /** Schema registries start a value with one of these, and JSON never does. */
    private static final int LAST_MAGIC_BYTE = 3;

    private interface Member {
        void read(String name) throws IOException;
    }

    private final Map<String, Long> tableCounts = new HashMap<>();
    private String op = "";
    private String status = "";
    private String id = "";
    private String connector = "";
    private String schema = "";
    private String table = "";
    private String snapshot = "";
    private String sequence = "";
    private String database = "";
    private String gtid = "";
    private String file = "";
    private String ddl = "";
    private String countedTable = "";
    private long binlogPosition;
    private long count;
    private long lsn;
    private long totalOrder;
    private long tableOrder;
    private long eventCount;
    private long millis;
    private long sourceMillis;
    private long sourceMicros;
    private @Nullable MySqlStatement statement;
    private boolean isAside;
    private boolean hasOtherField;

    Envelope read(byte @Nullable [] value) {
        if (value != null && value.length > 0) {
            parse(value);
        }
        StreamFaults.requireKnownConnector(connector);
        if (!ddl.isEmpty() && binlogPosition != 0) {
            statement = StatementEffects.read(ddl, database, isOfSnapshot());
        }
        Kind kind = statement == null ? kind() : Kind.CHANGE;
        boolean isMarker = kind == Kind.BEGIN || kind == Kind.END;
        long binlogCommit = BinlogCommits.numberOf(id);
        if (isMarker ? binlogCommit != 0 : connector.equals("mysql") || connector.equals("mariadb")) {
            return ofBinlog(kind, binlogCommit);
        }
        Matcher marked = XID_AND_LSN.matcher(id);
        boolean isMarked = marked.matches();
        if (isMarker && !isMarked) {
            throw ErrorCode.CONNECTOR_SETUP.error(
                    "the transaction's id gives no place in the log of PostgreSQL, MySQL or"
                            + " MariaDB, as with early releases of Debezium; upgrade it, or end the URL with ?transactions=per-event");
        }

        Matcher previous = PREVIOUS_COMMIT.matcher(sequence);
        return envelope(
                kind,
                false,
                isMarked ? marked.group(1) : null,
                isMarker ? Long.parseLong(marked.group(2)) : lsn,
                previous.lookingAt() ? Long.parseLong(previous.group(1)) : 0);
    }

    private Envelope ofBinlog(Kind kind, long commit) {
        if (kind != Kind.CHANGE) {
            return envelope(
                    kind, true, commit == 0 ? null : id, kind == Kind.SNAPSHOT_ROW ? binlogPosition : commit, 0);
        }
        if (commit != 0 || (!op.equals("t") && statement == null)) {
            return envelope(kind, true, commit == 0 ? null : id, commit - 1, 0);
        }

        long lone = gtid.isEmpty()
                ? BinlogCommits.numberOfLone(fileNumber(), binlogPosition)
                : BinlogCommits.numberOf(gtid);
        return envelope(
                kind,
                true,
                lone == 0 ? null : gtid.isEmpty() ? "file=" + file + ",pos=" + binlogPosition : gtid,
                lone - 1,
                0);
    }

    private Envelope envelope(
            Kind kind, boolean isBinlog, @Nullable String transaction, long place, long previousCommit) {
        return new Envelope(
                kind,
                isBinlog,
                transaction,
                place,
                previousCommit,
                binlogPosition == 0 ? 0 : BinlogCommits.place(fileNumber(), binlogPosition),
                sourceMicros != 0 ? sourceMicros : sourceMillis * 1000,
                statement,
                (isBinlog ? database : schema) + '.' + table,
                totalOrder,
                tableOrder,
                snapshot.equals("last"),
                op.equals("d"),
                sourceMicros != 0 ? sourceMicros : millis * 1000,
                eventCount,
                Map.copyOf(tableCounts));
    }

    private void parse(byte[] value) {
        if (value[0] >= 0 && value[0] <= LAST_MAGIC_BYTE) {
            throw ErrorCode.CONNECTOR_SETUP
                    .error("the record is in Avro or another format of a schema registry, and only plain JSON is read")
                    .with(Fact.REMEDY, "value.converter=org.apache.kafka.connect.json.JsonConverter");
        }
        try (JsonParser json = JsonValue.JSON.createParser(value)) {
            json.nextToken();
            readEnvelope(json);
        } catch (IOException e) {
            throw ErrorCode.EVENT_MALFORMED.error("the record is not a JSON envelope", e);
        }
    }

    private void readEnvelope(JsonParser json) throws IOException {
        members(json, name -> {
            switch (name) {
                case "schema" -> {}
                case "payload" -> readEnvelope(json);
                case "op" -> op = json.getValueAsString("");
                case "status" -> status = json.getValueAsString("");
                case "id" -> id = json.getValueAsString("");
                case "ts_ms" -> millis = json.getValueAsLong();
                case "event_count" -> eventCount = json.getValueAsLong();
                case "data_collections" -> readCounts(json);
                case "source" -> readSource(json);
                case "transaction" -> readTransaction(json);
                case "ddl" -> {
                    ddl = json.getValueAsString("");
                    isAside = true;
                }
                case "additional_data" -> isAside = true;
                default -> hasOtherField = true;
            }
        });
    }

    private void readSource(JsonParser json) throws IOException {
        members(json, name -> {
            switch (name) {
                case "connector" -> connector = json.getValueAsString("");
                case "schema" -> schema = json.getValueAsString("");
                case "table" -> table = json.getValueAsString("");
                case "snapshot" -> snapshot = json.getValueAsString("");
                case "sequence" -> sequence = json.getValueAsString("");
                case "db" -> database = json.getValueAsString("");
                case "gtid" -> gtid = json.getValueAsString("");
                case "file" -> file = json.getValueAsString("");
                case "pos" -> binlogPosition = json.getValueAsLong();
                case "lsn" -> lsn = json.getValueAsLong();
                case "ts_ms" -> sourceMillis = json.getValueAsLong();
                case "ts_us" -> sourceMicros = json.getValueAsLong();
                default -> {}
            }
        });
    }

    private void readTransaction(JsonParser json) throws IOException {
        members(json, name -> {
            switch (name) {
                case "id" -> id = json.getValueAsString("");
                case "total_order" -> totalOrder = json.getValueAsLong();
                case "data_collection_order" -> tableOrder = json.getValueAsLong();
                default -> {}
            }
        });
    }

    private void readCounts(JsonParser json) throws IOException {
        if (!json.isExpectedStartArrayToken()) {
            return;
        }
        while (json.nextToken() == JsonToken.START_OBJECT) {
            members(json, name -> {
                switch (name) {
                    case "data_collection" -> countedTable = json.getValueAsString("");
                    case "event_count" -> count = json.getValueAsLong();
                    default -> {}
                }
            });
            tableCounts.put(countedTable, count);
        }
    }

    /** Visits the members of the object at hand, if it is one, and skips whatever a visit leaves unread. */
    private static void members(JsonParser json, Member member) throws IOException {
        if (!json.isExpectedStartObjectToken()) {
            return;
        }
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            json.nextToken();
            member.read(name);
            json.skipChildren();
        }
    }

    private boolean isOfSnapshot() {
        return !snapshot.isEmpty() && !snapshot.equals("false");
    }

    /** The number that ends the name of the binlog's file, or 0. */
    private long fileNumber() {
        int start = file.length();
        while (start > 0 && file.length() - start < MAX_FILE_DIGITS && Character.isDigit(file.charAt(start - 1))) {
            start--;
        }
        return start == file.length() ? 0 : Long.parseLong(file, start, file.length(), 10);
    }

    private Kind kind() {
        if (op.equals("m")) {
            return Kind.MESSAGE;
        } else if (!op.isEmpty() && !table.isEmpty()) {
            // Old releases send snapshot rows as inserts.
            boolean isCopied = op.equals("r") || (op.equals("c") && isOfSnapshot());
            return isCopied ? Kind.SNAPSHOT_ROW : Kind.CHANGE;
        } else if (status.equals("BEGIN") || status.equals("END")) {
            return Kind.valueOf(status);
        } else if (isAside || (!hasOtherField && (op + status + id).isEmpty())) {
            return Kind.NONE;
        }
        throw ErrorCode.CONNECTOR_SETUP
                .error("the record is flattened: it lacks the op and the source of Debezium's envelope")
                .with(Fact.REMEDY, "take ExtractNewRecordState out of the connector's transforms");
    }
}
