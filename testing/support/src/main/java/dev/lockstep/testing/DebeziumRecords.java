package dev.lockstep.testing;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes the records that Debezium's PostgreSQL connector would, for tables with the columns {@code id} and {@code amount}. */
public final class DebeziumRecords {
    /** The topic of BEGIN and END, after the prefix. */
    public static final String TRANSACTIONS = "transaction";

    private static final long LSNS_PER_TRANSACTION = 100_000;

    /** A row's change. An insert has no old amount, and a delete no new one. */
    public record Edit(
            String table,
            int id,
            @Nullable Long before,
            @Nullable Long after) {}

    /** A record's value, with its topic after the prefix and a number that chooses its partition. */
    public record Entry(String topic, int key, String value) {}

    private DebeziumRecords() {}

    public static List<Entry> snapshot(List<Edit> inserts) {
        List<Entry> records = new ArrayList<>();
        for (Edit row : inserts) {
            String mark = records.size() == inserts.size() - 1 ? "last" : records.isEmpty() ? "first" : "true";
            records.add(event(row, "r", "'snapshot':'" + mark + "','lsn':1", "null"));
        }
        return records;
    }

    /** The BEGIN, the events and the END of a transaction, whose number counts from 1 and is its id. */
    public static List<Entry> transaction(int number, List<Edit> edits) {
        long previousCommit = (number - 1) * LSNS_PER_TRANSACTION;
        List<Entry> records = new ArrayList<>();
        Map<String, Integer> counts = new TreeMap<>();
        records.add(marker("'status':'BEGIN','id':'" + number + ":" + (previousCommit + 2) + "'"));
        for (Edit edit : edits) {
            int order = records.size();
            long lsn = previousCommit + 1 + order;
            records.add(event(
                    edit,
                    edit.before() == null ? "c" : edit.after() == null ? "d" : "u",
                    "'txId':" + number + ",'lsn':" + lsn + ",'sequence':'[\\'" + previousCommit + "\\',\\'" + lsn
                            + "\\']'",
                    "{'id':'" + number + ":" + lsn + "','total_order':" + order + ",'data_collection_order':"
                            + counts.merge(edit.table(), 1, Integer::sum) + "}"));
        }
        String tables = counts.entrySet().stream()
                .map(count ->
                        "{'data_collection':'public." + count.getKey() + "','event_count':" + count.getValue() + "}")
                .collect(Collectors.joining(","));
        records.add(marker("'status':'END','id':'" + number + ":" + number * LSNS_PER_TRANSACTION + "','event_count':"
                + edits.size() + ",'data_collections':[" + tables + "]"));
        return records;
    }

    private static Entry marker(String fields) {
        return new Entry(TRANSACTIONS, 0, json("{" + fields + ",'ts_ms':1000}"));
    }

    private static Entry event(Edit edit, String op, String source, String transaction) {
        return new Entry(
                "public." + edit.table(),
                edit.id(),
                json("{'before':" + row(edit.id(), edit.before()) + ",'after':" + row(edit.id(), edit.after())
                        + ",'source':{'connector':'postgresql','ts_ms':1000,'schema':'public','table':'" + edit.table()
                        + "'," + source + "},'transaction':" + transaction + ",'op':'" + op + "'}"));
    }

    private static String row(int id, @Nullable Long amount) {
        return amount == null ? "null" : "{'id':" + id + ",'amount':" + amount + "}";
    }

    private static String json(String withApostrophes) {
        return withApostrophes.replace('\'', '"');
    }
}
