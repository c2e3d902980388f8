package dev.lockstep.debezium.json.internal.event;

import dev.lockstep.debezium.json.internal.scan.FieldNames;
import dev.lockstep.debezium.json.internal.scan.IntegerField;
import dev.lockstep.debezium.json.internal.scan.JsonScanner;
import dev.lockstep.debezium.json.internal.scan.JsonTemplate;
import dev.lockstep.debezium.json.internal.scan.JsonValue;
import dev.lockstep.debezium.json.internal.scan.TextField;
import dev.lockstep.format.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The {@code source} block of the current event, which says where and when its change was made.
 *
 * <p>The block is nearly half of a line, and usually differs from the previous one only in digits. As long as it matches that
 * one's {@link JsonTemplate}, only the transaction and the time are read again.
 */
public final class SourceBlock {
    /**
     * Where events of several tables alternate, few blocks match. A new template is made only after so many mismatches, since
     * it costs more than a scan.
     */
    private static final int MISMATCHES_PER_TEMPLATE = 32;

    /** A longer block holds the text of a query, which the next one will not repeat. */
    private static final int MAX_TEMPLATE_BYTES = 4096;

    private static final Set<String> FIXED_FIELDS = Set.of("connector", "db", "schema", "table", "snapshot");

    /** Where a field's value lies in its block. */
    private record Place(String name, int from, int to) {
        boolean isReadAgain() {
            return switch (name) {
                case "txid", "gtid", "ts_ms", "ts_us" -> true;
                default -> false;
            };
        }

        boolean mayChangeAt(int offset) {
            return from <= offset && offset < to && !FIXED_FIELDS.contains(name);
        }
    }

    private final FieldNames fields = FieldNames.inLowerCase();
    private final TextField connector = new TextField();
    private final TextField database = new TextField();
    private final TextField schema = new TextField();
    private final TextField table = new TextField();
    private final TextField snapshot = new TextField();
    private final TextField txId = new TextField();
    private final TextField gtid = new TextField();
    private final IntegerField millis = new IntegerField(0);
    private final IntegerField micros = new IntegerField(0);
    /** The template of the block that was last scanned in full, if one was made. */
    private @Nullable JsonTemplate template;

    private Place[] changing = {};
    private int mismatches;
    private boolean present;

    /**
     * The line, the block's start in it, and the offsets in the block of the values that are parsed only on demand. 0 means
     * absent.
     */
    private byte[] line = {};

    private int blockStart;
    private int versionAt;
    private int lsnAt;
    private int sequenceAt;
    private int fileAt;
    private int posAt;
    private int rowAt;

    void clear() {
        present = false;
    }

    void read(JsonScanner json) {
        int start = json.position();
        line = json.buffer();
        blockStart = start;
        if (template != null && template.matches(json.buffer(), start) && readAgain(json, start)) {
            json.moveTo(start + template.length());
        } else {
            json.moveTo(start);
            readAnew(json, mismatches++ % MISMATCHES_PER_TEMPLATE == 0);
        }
        present = true;
    }

    /**
     * Reads the changing fields of a matching block. It gives false for a number with a leading zero, which the full scan then
     * reports.
     */
    private boolean readAgain(JsonScanner json, int start) {
        for (Place place : changing) {
            json.moveTo(start + place.from());
            readField(json, place.name());
            if (json.position() != start + place.to()) {
                return false;
            }
        }
        return true;
    }

    private void readAnew(JsonScanner json, boolean makeTemplate) {
        template = null;
        clearFields();
        int start = json.position();
        int lineBreaks = json.lineBreaks();
        List<Place> places = new ArrayList<>();
        for (String name = fields.first(json); name != null; name = fields.next(json)) {
            int from = json.position();
            readField(json, name);
            if (makeTemplate && from - start < MAX_TEMPLATE_BYTES) {
                places.add(new Place(name, from - start, json.position() - start));
            }
        }
        if (makeTemplate && json.position() - start < MAX_TEMPLATE_BYTES && json.lineBreaks() == lineBreaks) {
            template = new JsonTemplate(json.buffer(), start, json.position(), offset -> mayChangeAt(places, offset));
            changing = places.stream().filter(Place::isReadAgain).toArray(Place[]::new);
        }
    }

    private static boolean mayChangeAt(List<Place> places, int offset) {
        for (Place place : places) {
            if (place.mayChangeAt(offset)) {
                return true;
            }
        }
        return false;
    }

    private void clearFields() {
        connector.clear();
        database.clear();
        schema.clear();
        table.clear();
        snapshot.clear();
        txId.clear();
        gtid.clear();
        millis.clear();
        micros.clear();
        versionAt = 0;
        lsnAt = 0;
        sequenceAt = 0;
        fileAt = 0;
        posAt = 0;
        rowAt = 0;
    }

    private void readField(JsonScanner json, String name) {
        switch (name) {
            case "connector" -> StreamErrors.requireKnownConnector(connector.readText(json, name));
            case "db" -> database.read(json, name);
            case "schema" -> schema.read(json, name);
            case "table" -> table.read(json, name);
            case "snapshot" -> snapshot.read(json, name);
            case "txid" -> txId.read(json, name);
            case "gtid" -> gtid.read(json, name);
            case "ts_ms" -> millis.read(json, name);
            case "ts_us" -> micros.read(json, name);
            case "version" -> versionAt = passValue(json);
            case "lsn" -> lsnAt = passValue(json);
            case "sequence" -> sequenceAt = passValue(json);
            case "file" -> fileAt = passValue(json);
            case "pos" -> posAt = passValue(json);
            case "row" -> rowAt = passValue(json);
            default -> json.skipValue();
        }
    }

    private int passValue(JsonScanner json) {
        int at = json.position() - blockStart;
        json.skipValue();
        return at;
    }

    /** The digits at an offset of the block, or 0. */
    private long numberAt(int offset) {
        long number = 0;
        for (int at = blockStart + offset; present && line[at] >= '0' && line[at] <= '9'; at++) {
            number = number * 10 + line[at] - '0';
        }
        return number;
    }

    /** Whether the event is from MySQL or MariaDB. */
    public boolean isBinlog() {
        return present && posAt != 0;
    }

    /** Whether the block names the connector of MySQL or of MariaDB. */
    boolean namesBinlogConnector() {
        return "mysql".equals(text(connector)) || "mariadb".equals(text(connector));
    }

    /** From a version such as {@code "2.7.4.Final"}. */
    public DebeziumRelease release() {
        long major = present && !isBinlog() && line[blockStart + versionAt] == '"' ? numberAt(versionAt + 1) : 0;
        return major > 0 && major < 10 && line[blockStart + versionAt + 2] == '.'
                ? new DebeziumRelease(major, numberAt(versionAt + 3))
                : DebeziumRelease.LATEST;
    }

    /** PostgreSQL's position of the change, or 0. */
    public long lsn() {
        return numberAt(lsnAt);
    }

    /** Whether the block has PostgreSQL's {@code sequence}, which gives the end of the commit before the event's own. */
    public boolean hasSequence() {
        return present && line[blockStart + sequenceAt] == '"';
    }

    /**
     * The LSN at which the previous commit ended, or 0. It is the first number of {@code sequence}, a JSON array within a
     * string.
     */
    public long previousCommit() {
        return hasSequence() && line[blockStart + sequenceAt + 1] == '['
                ? numberAt(sequenceAt + "\"[\\\"".length())
                : 0;
    }

    /** The number that ends the name of the binlog's file, or 0. */
    public long binlogFile() {
        int dot = 0;
        if (present && line[blockStart + fileAt] == '"') {
            for (int at = fileAt + 1; line[blockStart + at] != '"'; at++) {
                dot = line[blockStart + at] == '.' ? at : dot;
            }
        }
        return dot == 0 ? 0 : numberAt(dot + 1);
    }

    /** The name of the binlog's file, or an empty one. */
    String binlogFileName() {
        JsonValue name = new JsonValue();
        JsonScanner json = new JsonScanner();
        if (!present || line[blockStart + fileAt] != '"') {
            return "";
        }
        json.start(line, blockStart + fileAt, blockStart + fileAt);
        name.read(json);
        return name.string().toString();
    }

    /** The offset of the event in the binlog's file, or 0. */
    public long binlogPosition() {
        return numberAt(posAt);
    }

    /** The row's index within its binlog event. */
    public long binlogRow() {
        return numberAt(rowAt);
    }

    private @Nullable String text(TextField field) {
        return present ? field.text() : null;
    }

    boolean isPresent() {
        return present;
    }

    /** The table's schema. In MySQL that is its database. */
    @Nullable
    public String schema() {
        return text(schema) != null ? text(schema) : text(database);
    }

    public boolean namesTable() {
        return text(table) != null;
    }

    public String table() {
        String name = text(table);
        if (name == null) {
            throw ErrorCode.EVENT_MALFORMED.error("the event names no table in source.table");
        }
        return name;
    }

    /** The database's own id of the transaction. */
    @Nullable
    public String transaction() {
        return text(txId) != null ? text(txId) : text(gtid);
    }

    long micros() {
        if (!present) {
            return 0;
        }
        return micros.value() != 0 ? micros.value() : millis.value() * 1000;
    }

    /** The row's place in a snapshot, in Debezium's words, such as {@code first} or {@code last}. */
    public String snapshot() {
        String place = text(snapshot);
        return place == null ? "false" : place;
    }

    public boolean isSnapshot() {
        return !snapshot().equals("false");
    }
}
